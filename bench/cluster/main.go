//go:build linux

// Command cluster compares clusters of one, two and three nodes with a single server: the
// CPU time for each event beyond that of idling, each node's share of that and of the state, and how long the
// partitions of a killed node go unserved. All processes run on this machine.
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/freshet-sql/freshet/bench/rig"
	"github.com/freshet-sql/freshet/internal/testserver/natsserver"
)

var (
	events     = flag.Int("events", 4_000_000, "how many events to send")
	batch      = flag.Int("batch", 100_000, "how many events a COPY has")
	partitions = flag.Int("partitions", 11, "how many partitions the stream has")
)

const schema = `
CREATE STREAM trades (ts bigint, sym text, price float8, size int) WITH (time = 'ts', partition_by = 'sym', partitions = %d);
CREATE MATERIALIZED VIEW recent AS
SELECT sym, count(*), avg(price), max(price), sum(size) FROM trades [RANGE 10 MINUTES] GROUP BY sym;
CREATE MATERIALIZED VIEW volume AS SELECT sum(size) FROM trades [RANGE 1 MINUTE SLIDE 1 MINUTE]`

var ctx = context.Background()

func main() {
	flag.Parse()
	dir := rig.Must(os.MkdirTemp("", "freshet-cluster-"))
	defer func() { rig.Check(os.RemoveAll(dir)) }()
	batches := generate()
	fmt.Printf("%-10s %14s %14s %9s  %-14s %-14s %s\n", "", "nodes ns/event", "NATS ns/event", "idle ms/s", "share of CPU", "share of state", "failover")
	single := rig.Start("--data", filepath.Join(dir, "single"))
	rig.Run(single.URL, fmt.Sprintf(schema, *partitions))
	spent, want := load([]*rig.Server{single}, nil, batches)
	single.End(os.Kill)
	fmt.Printf("%-10s %14.0f\n", "one server", spent[0])
	for nodes := 1; nodes <= 3; nodes++ {
		measure(filepath.Join(dir, strconv.Itoa(nodes)), nodes, batches, want)
	}
}

func generate() (batches [][]byte) {
	r := rand.New(rand.NewPCG(1, 1))
	for i := range *events {
		if i%*batch == 0 {
			batches = append(batches, nil)
		}
		last := &batches[len(batches)-1]
		*last = fmt.Appendf(*last, "%d,S%d,%.2f,%d\n", i, r.IntN(10_000), 100*r.Float64(), 1+r.IntN(500))
	}
	return batches
}

func measure(dir string, count int, batches [][]byte, want string) {
	brokers, url := startNATS(dir)
	var nodes []*rig.Server
	defer func() {
		for _, node := range nodes {
			node.End(os.Kill)
		}
		for _, broker := range brokers {
			rig.Check(broker.Process.Kill())
			_ = broker.Wait() // It has been killed.
		}
	}()
	for range count {
		nodes = append(nodes, rig.Start("--cluster", url))
	}
	rig.Run(nodes[0].URL, fmt.Sprintf(schema, *partitions))
	conn := rig.Connect(nodes[0].URL)
	defer rig.Close(conn)
	await(conn, fmt.Sprintf(`SELECT count(*) = %d AND max(n) - min(n) <= 1 AND bool_and(serving)
		FROM (SELECT count(*) AS n, bool_and(state = 'serving') AS serving FROM freshet.partitions GROUP BY owner) owners`, count))
	idle := idling(nodes, brokers)
	began := time.Now()
	spent, got := load(nodes, brokers, batches)
	for i := range spent { // or a slow machine would make each event look dearer
		spent[i] -= idle[i] * time.Since(began).Seconds() / float64(*events)
	}
	if got != want {
		panic("the cluster's result is " + got + ", and one server's " + want)
	}
	state := make([]float64, count)
	for i, node := range nodes {
		rig.Check(conn.QueryRow(ctx, "SELECT coalesce(sum(state_bytes), 0)::float8 FROM freshet.partitions WHERE strpos($1, '@' || owner || '/') > 0", node.URL).Scan(&state[i]))
	}
	failover := ""
	if count > 1 {
		var home string
		rig.Check(conn.QueryRow(ctx, "SELECT owner FROM freshet.partitions WHERE partition IS NULL").Scan(&home))
		at := slices.IndexFunc(nodes, func(s *rig.Server) bool { return strings.Contains(s.URL, "@"+home+"/") })
		began := time.Now()
		nodes[at].End(os.Kill)
		nodes = slices.Delete(nodes, at, at+1)
		if got := result(nodes[0]); got != want {
			panic("after a failover the result is " + got + ", and not " + want)
		}
		failover = time.Since(began).Round(100 * time.Millisecond).String()
	}
	fmt.Printf("%-10s %14.0f %14.0f %9.0f  %-14s %-14s %s\n", fmt.Sprint("nodes: ", count),
		sum(spent[:count]), sum(spent[count:]), sum(idle)/1e6, shares(spent[:count]), shares(state), failover)
}

func startNATS(dir string) (brokers []*exec.Cmd, url string) {
	rig.Check(os.MkdirAll(dir, 0o700))
	var urls []string
	for i, config := range rig.Must(natsserver.ClusterConfigs(3)) {
		listener := rig.Must(net.Listen("tcp", "127.0.0.1:0"))
		address, path := listener.Addr().String(), filepath.Join(dir, strconv.Itoa(i))
		rig.Check(listener.Close())
		rig.Check(os.WriteFile(path+".conf", fmt.Appendf(nil, "listen: %q\n%s", address, config), 0o600))
		broker := rig.Must(natsserver.Command("--config", path+".conf", "--store_dir", path))
		rig.Check(broker.Start())
		for conn, err := net.Dial("tcp", address); err != nil || conn.Close() != nil; conn, err = net.Dial("tcp", address) {
			time.Sleep(50 * time.Millisecond)
		}
		brokers, urls = append(brokers, broker), append(urls, "nats://"+address)
	}
	return brokers, strings.Join(urls, ",")
}

func await(conn *pgx.Conn, condition string) {
	for holds := false; !holds; time.Sleep(200 * time.Millisecond) {
		rig.Check(conn.QueryRow(ctx, condition).Scan(&holds))
	}
}

// load sends each batch through the next server. It returns the nanoseconds of CPU that
// each server and then each broker has spent for an event, and the result.
func load(servers []*rig.Server, brokers []*exec.Cmd, batches [][]byte) (spent []float64, _ string) {
	var conns []*pgx.Conn
	for _, s := range servers {
		conns = append(conns, rig.Connect(s.URL))
		defer rig.Close(conns[len(conns)-1])
	}
	spent = cpus(servers, brokers)
	for i, data := range batches {
		rig.Must(conns[i%len(conns)].PgConn().CopyFrom(ctx, bytes.NewReader(data), "COPY trades FROM STDIN (FORMAT csv)"))
	}
	got := result(servers[0])
	for i, now := range cpus(servers, brokers) {
		spent[i] = (now - spent[i]) / float64(*events)
	}
	return spent, got
}

func result(s *rig.Server) (text string) {
	conn := rig.Connect(s.URL)
	defer rig.Close(conn)
	rig.Check(conn.QueryRow(ctx, "SELECT concat_ws(' ', sum(count), sum(avg), sum(max), (SELECT sum FROM volume)) FROM recent").Scan(&text))
	return text
}

// idling returns the nanoseconds of CPU that each process takes in a second without events.
func idling(servers []*rig.Server, brokers []*exec.Cmd) []float64 {
	rates, began := cpus(servers, brokers), time.Now()
	time.Sleep(5 * time.Second)
	for i, now := range cpus(servers, brokers) {
		rates[i] = (now - rates[i]) / time.Since(began).Seconds()
	}
	return rates
}

func cpus(servers []*rig.Server, brokers []*exec.Cmd) (times []float64) {
	for _, s := range servers {
		times = append(times, cpu(s.Pid()))
	}
	for _, broker := range brokers {
		times = append(times, cpu(broker.Process.Pid))
	}
	return times
}

// cpu returns the nanoseconds that a process has run for. Linux counts hundredths of a second.
func cpu(pid int) float64 {
	stat := rig.Must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)))
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	return float64(rig.Must(strconv.Atoi(fields[11]))+rig.Must(strconv.Atoi(fields[12]))) * 1e7
}

func sum(xs []float64) (total float64) {
	for _, x := range xs {
		total += x
	}
	return total
}

func shares(xs []float64) string {
	var parts []string
	for _, x := range xs {
		parts = append(parts, fmt.Sprintf("%.0f%%", 100*x/sum(xs)))
	}
	return strings.Join(parts, " ")
}
