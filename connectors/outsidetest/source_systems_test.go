//go:build unix

package outsidetest

import (
	"crypto/x509"
	"encoding/binary"
	"encoding/pem"
	"fmt"
	"hash/crc32"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/freshet-sql/freshet/engine"
	"github.com/freshet-sql/freshet/internal/testserver"
	"github.com/freshet-sql/freshet/internal/testserver/kafkaserver"
	"github.com/freshet-sql/freshet/internal/testserver/natsserver"
)

func TestNATSSource(t *testing.T) {
	t.Parallel()
	b := startNATS(t)
	stream, err := b.js.Stream(t.Context(), "EVENTS")
	must(t, err)
	b.publish(numbered(1, 2)...)
	second, err := stream.GetMsg(t.Context(), 2)
	must(t, err)
	d := open(t, manual, byArrival+b.source(", start = 'latest'"))
	b.publish(numbered(3, 3)...)
	_, err = b.js.PublishMsg(t.Context(), &nats.Msg{Subject: "other.a", Data: []byte("x"), Header: nats.Header{"Site": {"north"}}})
	must(t, err)
	d.await(allNumbers, "3")
	d.exec(`CREATE STREAM raw (topic text, "offset" int, site text, payload bytea);
		CREATE SOURCE raw_feed INTO raw WITH (connector = 'nats', url = '` + b.server.URL + `', stream = 'EVENTS', format = 'bytes',
		start = '` + second.Time.Add(time.Microsecond).Format("2006-01-02 15:04:05.999999Z07") + `')
		AS SELECT topic, "offset", headers->>'Site', substr(payload, 1, 1) FROM message`)
	d.await("SELECT * FROM raw", `events,3,-,\x7b; other.a,4,north,\x78`)
	d.exec("DROP SOURCE raw_feed; ALTER SOURCE feed PAUSE")

	b.publish(numbered(5, 6)...)
	must(t, stream.Purge(t.Context(), jetstream.WithPurgeSequence(6)))
	d.exec("ALTER SOURCE feed RESUME")
	d.await(allNumbers, "3; 6")
	d.want(reasons, "gap")

	// The new stream has more messages than the old one had.
	d.exec("ALTER SOURCE feed PAUSE")
	must(t, b.js.DeleteStream(t.Context(), "EVENTS"))
	_, err = b.js.CreateStream(t.Context(), eventsStream)
	must(t, err)
	b.publish(numbered(11, 18)...)
	d.exec("ALTER SOURCE feed RESUME")
	d.await(allNumbers, "3; 6; 11; 12; 13; 14; 15; 16; 17; 18")
	d.want(reasons, "gap; gap")

	// The largest message that the server takes.
	b.publish(`{"n": 19` + strings.Repeat(" ", int(b.js.Conn().MaxPayload())-9) + "}")
	d.await("SELECT max(n) FROM s", "19")

	_, err = b.js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "JOBS", Subjects: []string{"jobs"}, Retention: jetstream.WorkQueuePolicy})
	must(t, err)
	create := "CREATE SOURCE bad INTO s WITH (connector = 'nats', url = '" + b.server.URL + "', "
	d.fails(create+"subject = 'jobs')", "0A000", "limits retention")
	d.fails(create+"subject = 'nowhere')", "42704", "nats stream add")
	d.fails(create+"stream = 'NONE')", "42704", "NONE")
	d.fails(create+"stream = 'EVENTS', subject = 'evnets')", "42704", "events, other.>")
	d.fails(create+"subject = '*')", "22023", "EVENTS, JOBS")
	d.fails(strings.Replace(create, testserver.User+":", "nobody:", 1)+"subject = 'events')", "28000", "sign-in")
	b.crash()
	d.fails(create+"subject = 'events')", "08001", "cannot reach NATS")
}

func TestKafkaSource(t *testing.T) {
	t.Parallel()
	b := startKafka(t, 1)
	b.publish(numbered(1, 1)...)
	d := open(t, manual, byArrival+b.source(", start = 'latest'"))
	writer := b.server.Connect(kgo.TransactionalID("writer"), kgo.DefaultProduceTopic("events"))
	for i, outcome := range []kgo.TransactionEndTry{kgo.TryAbort, kgo.TryCommit, kgo.TryAbort} {
		must(t, writer.BeginTransaction())
		must(t, writer.ProduceSync(t.Context(), kgo.StringRecord(numbered(2+i, 2+i)[0])).FirstErr())
		must(t, writer.EndTransaction(t.Context(), outcome))
	}
	d.await(feedStatus, "ok,1,0")
	d.want(allNumbers, "3")

	more := kmsg.NewPtrCreatePartitionsRequest()
	more.Topics = []kmsg.CreatePartitionsRequestTopic{{Topic: "events", Count: 2}}
	_, err := more.RequestWith(t.Context(), b.client)
	must(t, err)
	b.crash()
	b.back()
	b.to(1, numbered(5, 5)...)
	d.await(allNumbers, "3; 5")

	d.exec("ALTER SOURCE feed PAUSE")
	b.to(1, numbered(6, 7)...)
	must(t, b.server.Cluster.DeleteRecords("events", 1, 2))
	d.exec("ALTER SOURCE feed RESUME")
	d.await(allNumbers, "3; 5; 7")
	d.want("SELECT detail FROM freshet.rejects", "Kafka removed offsets 1 to 1 of events/1 before they were read")

	must(t, b.server.Cluster.DeleteTopic("events"))
	d.await("SELECT last_error FROM freshet.connectors", `Kafka has no topic "events"`)
	must(t, b.server.Cluster.CreateTopic("events", 1, nil))
	b.crash()
	b.back()
	b.to(0, numbered(8, 8)...)
	d.await(allNumbers, "3; 5; 7; 8")
	d.want(reasons, "gap; gap")
}

func TestMQTTSource(t *testing.T) {
	t.Parallel()
	b, o := startMQTT(t), engine.Options{Data: t.TempDir()}
	b.send("events/old", true, numbered(1, 1)...)
	d := open(t, o, "CREATE STREAM s (n int, topic text);"+b.source(", client_id = 'reader'")+" AS SELECT (payload->'n')::int, topic FROM message")
	b.send("events/a/b", true, numbered(2, 2)...)
	d.await("SELECT * FROM s", "2,events/a/b")

	// A stop in good order repeats nothing.
	b.publish(numbered(3, 200)...)
	d.exec("ALTER SOURCE feed PAUSE; ALTER SOURCE feed RESUME")
	must(t, d.engine.Close())
	b.publish(numbered(201, 210)...)
	d = open(t, o, "")
	d.await("SELECT count(*), max(n) FROM s", "209,210")

	b.server.Kill() // it has saved nothing
	d.await(feedState, "failing")
	b.server.Start()
	d.await(reasons, "gap")
	d.await(feedStatus, "ok,209,0")
	b.publish(numbered(211, 211)...)
	d.await("SELECT max(n) FROM s", "211")

	d.exec("DROP SOURCE feed")
	client, resumed := b.connect("reader")
	if client.Disconnect(1000); resumed {
		t.Error("the session has outlived its source")
	}
	d.fails(strings.Replace(b.source(""), testserver.User+":", "nobody:", 1), "28000", "sign-in")
}

func TestSourcesOverTLS(t *testing.T) {
	t.Parallel()
	web := httptest.NewTLSServer(nil) // for its certificate, which is good for 127.0.0.1
	web.Close()
	key, err := x509.MarshalPKCS8PrivateKey(web.TLS.Certificates[0].PrivateKey)
	must(t, err)
	dir := t.TempDir()
	certFile, keyFile := filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")
	cert := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw})
	must(t, os.WriteFile(certFile, cert, 0o600))
	must(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))

	n := natsserver.Start(t, "--tls", "--tlscert", certFile, "--tlskey", keyFile)
	_, err = n.Connect(nats.RootCAs(certFile)).CreateStream(t.Context(), eventsStream)
	must(t, err)
	web.TLS.NextProtos = nil
	k := kafkaserver.Start(t, kfake.SeedTopics(1, "events"), kfake.TLS(web.TLS), kfake.EnableSASL(),
		kfake.Superuser("SCRAM-SHA-512", testserver.User, testserver.Password))
	m := testserver.Mosquitto(t, "certfile "+certFile, "keyfile "+keyFile)

	d := open(t, engine.Options{Files: dir}, byArrival)
	for i, options := range []string{
		"connector = 'nats', subject = 'events', url = '" + n.Addr() + "'",
		"connector = 'kafka', topic = 'events', sasl = 'scram-sha-512', brokers = '" + k.Addr + "'",
		"connector = 'mqtt', topic = 'events', url = 'mqtt://" + m.Addr() + "'",
	} {
		create := fmt.Sprintf("CREATE SOURCE feed%d INTO s WITH (%s, user = '%s', password = '%s', ", i, options, testserver.User, testserver.Password)
		d.fails(create+"tls = true)", "08001", "certificate")
		d.exec(create + []string{"tls_ca = 'cert.pem')", "tls_ca = '" + string(cert) + "')"}[i%2])
	}
	d.await("SELECT count(*) FROM freshet.connectors WHERE state = 'ok' AND lag = 0", "3")
	if shown := d.rows("SHOW CREATE feed1"); strings.Contains(shown, testserver.Password) {
		t.Errorf("SHOW CREATE gives %s", shown)
	}
}

func TestNATSLimits(t *testing.T) {
	t.Parallel()
	config := filepath.Join(t.TempDir(), "nats.conf")
	must(t, os.WriteFile(config, []byte("jetstream { limits { max_request_batch: 10 } }"), 0o600))
	b := startNATS(t, "--config", config)
	limited := eventsStream
	limited.MaxConsumers, limited.ConsumerLimits.InactiveThreshold = 1, 5*time.Second
	_, err := b.js.UpdateStream(t.Context(), limited)
	must(t, err)
	b.publish(numbered(1, 100)...)
	d := open(t, manual, byArrival+b.source(""))
	d.await("SELECT events, last_error FROM freshet.connectors", "100,-")
}

// TestKafkaLogsThatChange has the broker answer as Kafka does after compaction, and after an unclean election.
func TestKafkaLogsThatChange(t *testing.T) {
	t.Parallel()
	b := startKafka(t, 1)
	b.publish(numbered(1, 1)...)
	b.publish(numbered(2, 2)...)
	d := open(t, manual, byArrival+b.source(""))
	d.await(feedStatus, "ok,2,0")
	d.exec("ALTER SOURCE feed PAUSE")
	cluster, id := b.server.Cluster, b.server.Cluster.TopicInfo("events").TopicID
	cluster.ControlKey(kmsg.OffsetForLeaderEpoch.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		response := request.ResponseKind().(*kmsg.OffsetForLeaderEpochResponse)
		response.Topics = []kmsg.OffsetForLeaderEpochResponseTopic{
			{Topic: "events", Partitions: []kmsg.OffsetForLeaderEpochResponseTopicPartition{{EndOffset: 1}}},
		}
		return response, nil, true
	})
	d.exec("ALTER SOURCE feed RESUME")
	d.await(allNumbers, "1; 2; 2") // offset 1 stands for a new record
	d.want(reasons, "gap")

	d.exec("ALTER SOURCE feed PAUSE")
	b.publish(numbered(3, 3)...)
	empty := (&kmsg.RecordBatch{FirstOffset: 2, Length: 49, Magic: 2, ProducerID: -1}).AppendTo(nil)
	binary.BigEndian.PutUint32(empty[17:], crc32.Checksum(empty[21:], crc32.MakeTable(crc32.Castagnoli)))
	cluster.ControlKey(kmsg.Fetch.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		if topics := request.(*kmsg.FetchRequest).Topics; len(topics) == 0 || topics[0].Partitions[0].FetchOffset != 2 {
			return nil, nil, false
		}
		p := kmsg.NewFetchResponseTopicPartition()
		p.HighWatermark, p.LastStableOffset, p.RecordBatches = 3, 3, empty
		response := request.ResponseKind().(*kmsg.FetchResponse)
		response.Topics = []kmsg.FetchResponseTopic{{Topic: "events", TopicID: id, Partitions: []kmsg.FetchResponseTopicPartition{p}}}
		return response, nil, true
	})
	d.exec("ALTER SOURCE feed RESUME")
	d.await(feedStatus, "ok,3,0")
	d.want(allNumbers, "1; 2; 2")
}
