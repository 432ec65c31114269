//go:build unix

package outsidetest

import (
	"fmt"
	"testing"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/freshet-sql/freshet/internal/testserver"
	"github.com/freshet-sql/freshet/internal/testserver/kafkaserver"
	"github.com/freshet-sql/freshet/internal/testserver/natsserver"
)

// broker is a server with a topic named events.
type broker struct {
	options string
	// publish returns once the broker has the payloads.
	publish     func(payloads ...string)
	crash, back func()
}

func (b broker) source(more string) string {
	return "CREATE SOURCE feed INTO s WITH (" + b.options + more + ")"
}

type natsBroker struct {
	broker
	server *natsserver.Server
	js     jetstream.JetStream
}

var eventsStream = jetstream.StreamConfig{Name: "EVENTS", Subjects: []string{"events", "other.>"}}

func startNATS(t *testing.T, args ...string) *natsBroker {
	b := &natsBroker{server: natsserver.Start(t, args...)}
	b.js = b.server.Connect()
	_, err := b.js.CreateStream(t.Context(), eventsStream)
	must(t, err)
	b.options = "connector = 'nats', subject = 'events', url = '" + b.server.URL + "'"
	b.crash, b.back = b.server.Kill, func() { b.server.Start(); b.js = b.server.Connect() }
	b.publish = func(payloads ...string) {
		var acks []jetstream.PubAckFuture
		for _, p := range payloads {
			ack, err := b.js.PublishAsync("events", []byte(p), jetstream.WithStallWait(time.Minute))
			must(t, err)
			acks = append(acks, ack)
		}
		for _, ack := range acks {
			select {
			case <-ack.Ok():
			case err := <-ack.Err():
				t.Fatal(err)
			}
		}
	}
	return b
}

type kafkaBroker struct {
	broker
	t      *testing.T
	server *kafkaserver.Server
	client *kgo.Client
}

// startKafka's publish deals its payloads out to the partitions in turn.
func startKafka(t *testing.T, partitions int32) *kafkaBroker {
	b := &kafkaBroker{t: t, server: kafkaserver.Start(t, kfake.SeedTopics(partitions, "events"))}
	connect := func() {
		b.client = b.server.Connect(kgo.DefaultProduceTopic("events"), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerLinger(0))
	}
	connect()
	b.options = "connector = 'kafka', topic = 'events', brokers = '" + b.server.Addr + "'"
	b.crash, b.back = b.server.Stop, func() { b.server.Start(); connect() }
	b.publish = func(payloads ...string) { b.produce(func(i int) int32 { return int32(i) % partitions }, payloads) }
	return b
}

func (b *kafkaBroker) produce(partition func(i int) int32, payloads []string) {
	b.t.Helper()
	records := make([]*kgo.Record, len(payloads))
	for i, p := range payloads {
		records[i] = &kgo.Record{Partition: partition(i), Value: []byte(p)}
	}
	must(b.t, b.client.ProduceSync(b.t.Context(), records...).FirstErr())
}

func (b *kafkaBroker) to(partition int32, payloads ...string) {
	b.t.Helper()
	b.produce(func(int) int32 { return partition }, payloads)
}

type mqttBroker struct {
	broker
	t      *testing.T
	server *testserver.Server
}

// startMQTT's crash is a shutdown, since Mosquitto itself loses what it had not saved.
func startMQTT(t *testing.T) *mqttBroker {
	b := &mqttBroker{t: t, server: testserver.Mosquitto(t)}
	b.options = "connector = 'mqtt', topic = 'events/#', url = '" + b.server.URL + "'"
	b.crash, b.back = b.server.Stop, b.server.Start
	b.publish = func(payloads ...string) { b.send("events", false, payloads...) }
	return b
}

func (b *mqttBroker) connect(id string) (client paho.Client, resumed bool) {
	b.t.Helper()
	client = paho.NewClient(paho.NewClientOptions().AddBroker(b.server.URL).SetClientID(id).SetCleanSession(id == "").SetAutoReconnect(false))
	token := client.Connect()
	token.Wait()
	must(b.t, token.Error())
	return client, token.(*paho.ConnectToken).SessionPresent()
}

func (b *mqttBroker) send(topic string, retained bool, payloads ...string) {
	b.t.Helper()
	client, _ := b.connect("")
	defer client.Disconnect(1000)
	for _, p := range payloads {
		token := client.Publish(topic, 1, retained, p)
		token.Wait()
		must(b.t, token.Error())
	}
}

// numbered returns the payloads {"n": from} to {"n": to}.
func numbered(from, to int) (payloads []string) {
	for n := from; n <= to; n++ {
		payloads = append(payloads, fmt.Sprintf(`{"n": %d}`, n))
	}
	return payloads
}

const (
	// byNumber is a stream whose time is n, in milliseconds.
	byNumber  = "CREATE STREAM s (n bigint) WITH (time = 'n', lateness = '0');"
	byArrival = "CREATE STREAM s (n bigint);"

	allNumbers = "SELECT n FROM s"
	feedStatus = "SELECT state, events, lag FROM freshet.connectors WHERE name = 'feed'"
	feedState  = "SELECT state FROM freshet.connectors WHERE name = 'feed'"
	reasons    = "SELECT reason FROM freshet.rejects"
)
