//go:build unix

package cluster_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/freshet-sql/freshet/internal/testserver"
	"github.com/freshet-sql/freshet/internal/testserver/natsserver"
)

var (
	seed   = flag.Uint64("seed", 1, "the seed of TestChaos's queries, events and faults")
	rounds = flag.Int("rounds", 2, "how many rounds of faults TestChaos has")
)

// chaos is three nodes on three NATS servers, and one server that is fed what they have kept.
type chaos struct {
	*testing.T
	nats, nodes []*testserver.Server
	single      string
	// down is the node that is killed or paused, or -1, and commits counts those acknowledged.
	down    atomic.Int32
	commits atomic.Int64
	// reads are the queries whose results are compared, and streams the ones that are subscribed to.
	reads, streams []string
}

// TestChaos writes through any node while nodes and NATS servers are killed, paused and
// restarted. Views, streams and what subscribers get must be as on one server.
func TestChaos(t *testing.T) {
	t.Parallel()
	c := startChaos(t)
	c.define(rand.New(rand.NewPCG(*seed, 1)))
	ctx, stop := context.WithCancel(t.Context())
	var writing, reading sync.WaitGroup
	defer reading.Wait()
	defer writing.Wait()
	defer stop()
	writing.Go(func() { c.write(ctx, rand.New(rand.NewPCG(*seed, 2))) })
	got := make([][]string, len(c.streams))
	for i, name := range c.streams {
		reading.Go(func() { got[i] = c.subscribe(name, rand.New(rand.NewPCG(*seed, uint64(10+i)))) })
	}
	r := rand.New(rand.NewPCG(*seed, 3))
	for round := range *rounds {
		c.disturb(round, r)
	}
	stop()
	writing.Wait()
	c.compare(r)
	c.both(r, "CLOSE STREAM s")
	c.compare(r)
	reading.Wait()
	for i, name := range c.streams {
		slices.Sort(got[i])
		if d := difference(got[i], must(run(c.single, deadline, "SELECT element_time, '+', * FROM "+name))); d != "" {
			t.Errorf("the subscriber of %s has %s", name, d)
		}
	}
	t.Logf("%d commits of %s events", c.commits.Load(), must(run(c.single, deadline, "SELECT count(*) FROM s"))[0])
}

func startChaos(t *testing.T) *chaos {
	c := &chaos{T: t, single: startSingle(t, false)}
	c.down.Store(-1)
	var urls []string
	for _, config := range must(natsserver.ClusterConfigs(3)) {
		path := filepath.Join(t.TempDir(), "nats.conf")
		if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
			t.Fatal(err)
		}
		s := natsserver.Start(t, "--config", path)
		logOnFailure(t, "NATS", s.Server)
		c.nats, urls = append(c.nats, s.Server), append(urls, s.URL)
	}
	for range 3 {
		c.nodes = append(c.nodes, startNode(t, strings.Join(urls, ","), false))
	}
	return c
}

// Events have distinct even times. So an odd range makes no expiry at an event's time, where
// the rows of a stream may differ. A view's are the same with any.
func (c *chaos) define(r *rand.Rand) {
	window := func(odd int) string {
		slide := 20 * (1 + r.IntN(10))
		return []string{
			"", fmt.Sprintf("[RANGE %d MILLISECONDS]", 2*r.IntN(200)+2+odd), fmt.Sprintf("[PARTITION BY k ROWS %d]", 1+r.IntN(5)),
			fmt.Sprintf("[RANGE %d MILLISECONDS SLIDE %d MILLISECONDS]", slide*(1+r.IntN(3)), slide),
		}[r.IntN(4)]
	}
	query := func(key string, odd int) string {
		calls := []string{"count(*) AS n", "sum(v) AS total", "min(v) AS least", "max(ts) AS latest", "avg(v * 0.1::float8) AS mean"}
		r.Shuffle(len(calls), func(i, j int) { calls[i], calls[j] = calls[j], calls[i] })
		return fmt.Sprintf("SELECT %s AS key, %s FROM s %s WHERE v >= %d GROUP BY 1", key, strings.Join(calls[:1+r.IntN(4)], ", "), window(odd), r.IntN(50))
	}
	c.both(r, "CREATE STREAM s (ts bigint, k int, v int) WITH (time = 'ts', partition_by = 'k', partitions = 4)")
	c.both(r, "CREATE TABLE t AS SELECT k, 0::bigint AS w FROM generate_series(0, 19) k")
	c.reads = []string{"SELECT * FROM s", "SELECT * FROM t"}
	create := func(kind, body string) {
		name := fmt.Sprint("q", len(c.reads))
		c.Log(name, body)
		c.both(r, fmt.Sprintf("CREATE %s %s AS %s", kind, name, body))
		if c.reads = append(c.reads, "SELECT * FROM "+name); kind == "STREAM" {
			c.streams = append(c.streams, name)
		}
	}
	for _, key := range []string{"k", "k", "v % 3"} {
		create("MATERIALIZED VIEW", query(key, r.IntN(2)))
		create("STREAM", []string{"ISTREAM", "DSTREAM"}[r.IntN(2)]+"("+query(key, 1)+")")
	}
	create("STREAM", "SELECT ts, k, v + w AS x FROM s JOIN t USING (k)")
	create("MATERIALIZED VIEW", "SELECT k, sum(v) AS total FROM s "+window(0)+" GROUP BY k ORDER BY total DESC, k LIMIT 3")
	create("MATERIALIZED VIEW", "SELECT count(DISTINCT v) FROM s [ROWS 40]")
}

// anyNode returns the URL of one that is up.
func (c *chaos) anyNode(r *rand.Rand) string {
	for {
		if i := r.IntN(len(c.nodes)); i != int(c.down.Load()) {
			return c.nodes[i].URL
		}
	}
}

// insist runs a statement that may run twice, until it is acknowledged.
func (c *chaos) insist(r *rand.Rand, sql string) []string {
	for end := time.Now().Add(deadline); ; time.Sleep(50 * time.Millisecond) {
		rows, err := run(c.anyNode(r), impatience, sql)
		if err == nil || codeOf(err) == "42P07" {
			return rows
		}
		if !disturbed(err) || time.Now().After(end) {
			c.Errorf("%s: %v", sql, err)
			return nil
		}
	}
}

// impatience is how long a client waits before it tries another node.
const impatience = 7 * time.Second

// disturbed reports whether faults can lead to an error.
func disturbed(err error) bool {
	return slices.Contains([]string{"", "08006", "08007", "40001", "57P01"}, codeOf(err))
}

func (c *chaos) both(r *rand.Rand, sql string) {
	c.insist(r, sql)
	must(run(c.single, deadline, sql))
}

func (c *chaos) write(ctx context.Context, r *rand.Rand) {
	for now := 0; ctx.Err() == nil && !c.Failed(); {
		if r.IntN(8) == 0 {
			c.both(r, fmt.Sprintf("UPDATE t SET w = %d WHERE k = %d AND w < %[1]d", now, r.IntN(20)))
		}
		before, rows := now, make([]string, 1+r.IntN(30))
		for i := range rows {
			now += 2 * (1 + r.IntN(6))
			rows[i] = fmt.Sprintf("(%d, %d, %d)", now, r.IntN(20), r.IntN(100))
		}
		_, err := run(c.anyNode(r), impatience, "INSERT INTO s VALUES "+strings.Join(rows, ", "))
		switch {
		case err == nil:
			c.commits.Add(1)
		case !disturbed(err):
			c.Errorf("an insert: %v", err)
		default:
			// Any partition may have kept its rows. What is still on its way will now be late.
			c.insist(r, fmt.Sprint("ADVANCE STREAM s TO ", now))
			kept := c.insist(r, fmt.Sprintf("SELECT format('(%%s, %%s, %%s)', ts, k, v) FROM s WHERE ts > %d", before))
			c.Logf("%d of %d rows were kept after: %v", len(kept), len(rows), err)
			rows = slices.DeleteFunc(rows, func(row string) bool { return !slices.Contains(kept, row) })
		}
		if len(rows) > 0 {
			must(run(c.single, deadline, "INSERT INTO s VALUES "+strings.Join(rows, ", ")))
		}
		if err != nil {
			must(run(c.single, deadline, fmt.Sprint("ADVANCE STREAM s TO ", now)))
		}
		if r.IntN(25) == 0 {
			c.compare(r)
		}
	}
}

func (c *chaos) compare(r *rand.Rand) {
	for _, sql := range c.reads {
		if d := difference(c.insist(r, sql), must(run(c.single, deadline, sql))); d != "" {
			c.Errorf("%s gives %s", sql, d)
		}
	}
}

// subscribe returns all that a client gets who goes on, through any node, after the last row that it has.
func (c *chaos) subscribe(name string, r *rand.Rand) (rows []string) {
	for !c.Failed() {
		err := func() error {
			ctx, cancel := context.WithCancel(c.Context())
			defer cancel()
			go func() {
				for ctx.Err() == nil && !c.Failed() {
					time.Sleep(time.Second)
				}
				cancel()
			}()
			conn, err := pgconn.Connect(ctx, c.anyNode(r))
			if err != nil {
				return err
			}
			defer func() { _ = conn.Close(ctx) }() // It may be broken.
			results := conn.Exec(ctx, fmt.Sprintf("SUBSCRIBE %s WITH (after = %d)", name, len(rows)))
			for results.NextResult() {
				for result := results.ResultReader(); result.NextRow(); {
					if rows = append(rows, line(result.Values()[1:])); string(result.Values()[0]) != strconv.Itoa(len(rows)) {
						c.Errorf("row %d of %s has seq %s", len(rows), name, result.Values()[0])
					}
				}
			}
			return results.Close()
		}()
		if err == nil {
			break
		} else if !disturbed(err) {
			c.Errorf("the subscriber of %s: %v", name, err)
		}
	}
	return rows
}

// progress waits for some more commits.
func (c *chaos) progress(n int64) {
	goal := c.commits.Load() + n
	eventually(c.T, "more commits", func() error {
		if c.commits.Load() < goal && !c.Failed() {
			return errors.New("too few have come")
		}
		return nil
	})
}

// disturb has a node fail, or a NATS server, or both, until the cluster has gone on without them.
func (c *chaos) disturb(round int, r *rand.Rand) {
	c.progress(int64(3 + r.IntN(10)))
	node, broker := []string{"", "kill", "pause", "stop"}[r.IntN(4)], []string{"", "kill", "pause"}[r.IntN(3)]
	engine := fmt.Sprint("coalesce(partition, 4) = ", r.IntN(5))
	switch {
	case round == 0:
		node, broker, engine = "kill", "", "partition IS NULL"
	case round == 1:
		node, broker = "pause", "kill"
	case node == "" && broker == "":
		node = "kill"
	}
	var victim int
	eventually(c.T, "finding an owner", func() (err error) {
		victim, err = ownerOf(c.nodes, c.nodes[r.IntN(3)], engine)
		return err
	})
	if node != "" {
		c.down.Store(int32(victim))
	}
	began, mendNode, mendBroker := time.Now(), harm(c.nodes[victim], node), harm(c.nats[r.IntN(3)], broker)
	c.progress(2)
	c.Logf("round %d (node: %q, NATS: %q): writes went on after %v", round, node, broker, time.Since(began).Round(100*time.Millisecond))
	c.progress(int64(r.IntN(10)))
	mendNode()
	mendBroker()
	eventually(c.T, "the node's return", func() error {
		_, err := run(c.nodes[victim].URL, deadline, "SELECT 1")
		return err
	})
	c.down.Store(-1)
	c.progress(5)
}

// harm returns what undoes it.
func harm(s *testserver.Server, how string) func() {
	switch how {
	case "kill":
		s.Kill()
	case "stop":
		s.Stop()
	case "pause":
		s.Pause()
		return s.Resume
	default:
		return func() {}
	}
	return s.Start
}
