//go:build unix

// Command nats measures how fast a NATS source reads JSON events, against a bare
// consumer of the same subject, which only counts them.
package main

import (
	"context"
	"flag"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/freshet-sql/freshet/bench/rig"
	"github.com/freshet-sql/freshet/internal/testserver/natsserver"
)

var (
	messages = flag.Int("messages", 1_000_000, "how many messages to read")
	rounds   = flag.Int("rounds", 5, "how many rounds to take the median of")
)

const stream = `CREATE STREAM trades (ts timestamp, symbol text, price float8, size int) WITH (time = 'ts', lateness = '1 second');
	CREATE MATERIALIZED VIEW bars AS SELECT symbol, max(price), sum(size) FROM trades [RANGE 1 MINUTE SLIDE 1 MINUTE] GROUP BY symbol`

const query = ` AS SELECT (payload->>'ts')::timestamp, payload->>'symbol', (payload->>'price')::float8, (payload->>'size')::int FROM message`

func main() {
	flag.Parse()
	dir := rig.Must(os.MkdirTemp("", "freshet-bench-"))
	defer func() { rig.Check(os.RemoveAll(dir)) }()
	url, stop := startNATS(dir)
	defer stop()
	conn := rig.Must(nats.Connect(url, nats.RetryOnFailedConnect(true), nats.ReconnectWait(20*time.Millisecond), nats.MaxReconnects(1000)))
	defer conn.Close()
	js := rig.Must(jetstream.New(conn, jetstream.WithDefaultTimeout(time.Minute)))
	publish(js)
	readers := []struct {
		name string
		read func() (wall, cpu time.Duration)
	}{
		{"bare consumer", func() (time.Duration, time.Duration) { return bare(js) }},
		{"source, durable, with a view", func() (time.Duration, time.Duration) { return source(dir, url, "") }},
		{"the same, AS SELECT", func() (time.Duration, time.Duration) { return source(dir, url, query) }},
	}
	walls, cpus := make([][]time.Duration, len(readers)), make([][]time.Duration, len(readers))
	for range *rounds {
		for i, r := range readers {
			wall, cpu := r.read()
			walls[i], cpus[i] = append(walls[i], wall), append(cpus[i], cpu)
		}
	}
	fmt.Printf("%-30s %12s %12s %16s\n", "", "messages/s", "times bare", "CPU ns/message")
	for i, r := range readers {
		fmt.Printf("%-30s %12.0f %12.2f %16d\n", r.name, float64(*messages)/median(walls[i]).Seconds(),
			median(walls[i]).Seconds()/median(walls[0]).Seconds(), int(median(cpus[i]))/(*messages))
	}
}

func median(ds []time.Duration) time.Duration { return slices.Sorted(slices.Values(ds))[len(ds)/2] }

func startNATS(dir string) (url string, stop func()) {
	listener := rig.Must(net.Listen("tcp", "127.0.0.1:0"))
	host, port, err := net.SplitHostPort(listener.Addr().String())
	rig.Check(err)
	rig.Check(listener.Close())
	cmd := rig.Must(natsserver.Command("--addr", host, "--port", port, "--jetstream", "--store_dir", dir))
	rig.Check(cmd.Start())
	return "nats://" + net.JoinHostPort(host, port), func() {
		rig.Check(cmd.Process.Kill())
		_ = cmd.Wait() // it was killed
	}
}

func publish(js jetstream.JetStream) {
	rig.Must(js.CreateStream(context.Background(), jetstream.StreamConfig{Name: "TRADES", Subjects: []string{"trades"}}))
	start := time.Date(2020, time.January, 6, 9, 30, 0, 0, time.UTC)
	for i := range *messages {
		payload := fmt.Appendf(nil, `{"ts":"%s","symbol":"S%03d","price":%d.%02d,"size":%d}`,
			start.Add(time.Duration(i)*time.Millisecond).Format("2006-01-02T15:04:05.000"), i*7%500, 100+i%37, i%100, 1+i%900)
		rig.Must(js.PublishAsync("trades", payload, jetstream.WithStallWait(time.Minute)))
	}
	<-js.PublishAsyncComplete()
}

func ownCPU() time.Duration {
	var usage syscall.Rusage
	rig.Check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// bare reads as fast as the client can: without acknowledgements, and far ahead.
func bare(js jetstream.JetStream) (wall, cpu time.Duration) {
	began, used := time.Now(), ownCPU()
	consumer := rig.Must(js.CreateConsumer(context.Background(), "TRADES", jetstream.ConsumerConfig{
		FilterSubject: "trades", AckPolicy: jetstream.AckNonePolicy, MemoryStorage: true,
	}))
	left, done := *messages, make(chan struct{})
	pulling := rig.Must(consumer.Consume(func(jetstream.Msg) {
		if left--; left == 0 {
			close(done)
		}
	}, jetstream.PullMaxBytes(4<<20)))
	defer pulling.Stop()
	<-done
	return time.Since(began), ownCPU() - used
}

// source reads into a new server, whose CPU time includes its start.
func source(dir, url, query string) (wall, cpu time.Duration) {
	data := filepath.Join(dir, "freshet")
	defer func() { rig.Check(os.RemoveAll(data)) }()
	server := rig.Start("--data", data)
	defer func() { cpu = server.End(os.Kill) }()
	rig.Run(server.URL, stream)
	conn, ctx, began := rig.Connect(server.URL), context.Background(), time.Now()
	defer rig.Close(conn)
	rig.Must(conn.Exec(ctx, "CREATE SOURCE feed INTO trades WITH (connector = 'nats', subject = 'trades', url = '"+url+"')"+query))
	for events := 0; events < *messages; time.Sleep(10 * time.Millisecond) {
		var failure *string
		rig.Check(conn.QueryRow(ctx, "SELECT events, last_error FROM freshet.connectors").Scan(&events, &failure))
		if failure != nil {
			panic(*failure)
		}
	}
	return time.Since(began), 0
}
