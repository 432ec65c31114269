package core

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/journal"
)

// recording is a log that keeps copies of its entries.
type recording struct {
	journal.Memory
	entries []*journal.Entry
	hook    func(*journal.Entry)
	err     error
}

func (r *recording) Replay(_ int64, apply func(*journal.Entry) error) error {
	for _, e := range r.entries {
		if err := apply(e); err != nil {
			return err
		}
	}
	return nil
}

func (r *recording) Append(e *journal.Entry) error {
	if r.err != nil {
		return r.err
	}
	own := *e
	own.Frontiers, own.Trims, own.Changes, own.Events = slices.Clone(e.Frontiers), slices.Clone(e.Trims), nil, nil
	for _, c := range e.Changes {
		own.Changes = append(own.Changes, journal.Change{Table: c.Table, Removed: c.Removed.Clone(), Added: c.Added.Clone()})
	}
	for _, v := range e.Events {
		own.Events = append(own.Events, journal.Events{Stream: v.Stream, Rows: v.Rows.Clone(), Times: slices.Clone(v.Times)})
	}
	if r.entries = append(r.entries, &own); r.hook != nil {
		r.hook(e)
	}
	return nil
}

// sameAfterReplay compares everything that c holds with what its log leads to.
func sameAfterReplay(c *client, log *recording) {
	c.Helper()
	c.core.mu.Lock()
	c.core.options.ManualClock = true // from here on, reads do not move the clock
	entries := slices.Clone(log.entries)
	c.core.mu.Unlock()
	replayed := open(c.TB, Options{ManualClock: true, Log: &recording{entries: entries}})
	for _, o := range c.core.Catalog().Objects() {
		query := fmt.Sprintf("SELECT * FROM %s.%s", o.Schema, o.Name)
		if o.Kind == catalog.Stream {
			query = fmt.Sprintf("SELECT element_time, * FROM %s.%s", o.Schema, o.Name)
		} else if o.System() {
			continue
		}
		replayed.want(query, c.do(query))
	}
}

const workload = `CREATE STREAM e (t int, k int) WITH (time = 't', time_unit = 's', lateness = '3 seconds', on_late = 'reject',
		idle_timeout = '5 seconds', retention = '1 minute');
	CREATE STREAM a (k int); CREATE TABLE t (k int PRIMARY KEY, v int); INSERT INTO t SELECT generate_series(0, 4), 0;
	CREATE MATERIALIZED VIEW total AS SELECT sum(v) FROM t;`

var continuous = []string{
	"SELECT k, count(*) FROM e [RANGE 10 SECONDS] GROUP BY k",
	"SELECT k, sum(10 / k) FROM e [RANGE 10 SECONDS SLIDE 5 SECONDS] GROUP BY k",
	"SELECT k, v FROM e [NOW] JOIN t USING (k)",
	"SELECT sum(v) FROM a [RANGE 3 SECONDS] JOIN t USING (k)",
	"SELECT k, sum FROM a [ROWS 3], total",
	"SELECT count(*) FROM freshet.rejects [RANGE 1 MINUTE]",
}

func write(r *rand.Rand, now int) string {
	switch r.IntN(3) {
	case 0:
		return fmt.Sprintf("INSERT INTO e VALUES (%d, %d), (%d, %d)", now-r.IntN(6), r.IntN(5), now-r.IntN(6), r.IntN(5))
	case 1:
		return fmt.Sprintf("INSERT INTO a VALUES (%d)", r.IntN(5))
	}
	return fmt.Sprintf("UPDATE t SET v = v + 1 WHERE k = %d", r.IntN(5))
}

func create(r *rand.Rand) string {
	query := continuous[r.IntN(len(continuous))]
	if r.IntN(2) == 0 {
		return fmt.Sprintf("CREATE OR REPLACE STREAM d%d WITH (history = 'partial') AS CHANGES(%s)", r.IntN(6), query)
	}
	return fmt.Sprintf("CREATE OR REPLACE MATERIALIZED VIEW m%d WITH (history = 'partial') AS %s", r.IntN(6), query)
}

func TestStateIsAFunctionOfTheLog(t *testing.T) {
	for seed := range uint64(10) {
		r, log := rand.New(rand.NewPCG(seed, 0)), &recording{}
		c := open(t, Options{ManualClock: true, Log: log})
		c.do(workload)
		for now := range 300 {
			switch n := r.IntN(100); {
			case n < 10:
				c.do(create(r))
			case n < 25:
				c.do(fmt.Sprintf("ADVANCE CLOCK BY %d SECONDS", 1+r.IntN(3)))
			case n < 30:
				c.do("SELECT * FROM freshet.queries")
			case n < 32:
				c.subscribe("SELECT count(*) FROM a [RANGE 1 SECOND], total")
			case n < 33:
				c.do("TRUNCATE e CASCADE")
			default:
				c.do(write(r, now))
			}
		}
		sameAfterReplay(c, log)
	}
}

func TestConcurrentUse(t *testing.T) {
	const writers, writes = 4, 150
	log := &recording{}
	c := open(t, Options{Log: log})
	c.do(workload + "CREATE STREAM marks (n int)")
	follower := c.subscribe("marks")
	var work, readers sync.WaitGroup
	run := func(seed, times int, statement func(r *rand.Rand, i int) string) {
		c, r := c.other(), rand.New(rand.NewPCG(uint64(seed), 1))
		work.Go(func() {
			for i := range times {
				if _, err := c.try(statement(r, i)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	for w := range writers {
		run(w, writes, func(r *rand.Rand, i int) string {
			return "UPDATE t SET v = v + 1000 WHERE k = 0; INSERT INTO marks VALUES (1); " + write(r, i)
		})
	}
	run(10, 40, func(r *rand.Rand, _ int) string { return create(r) })
	run(11, 20, func(_ *rand.Rand, i int) string {
		return fmt.Sprintf("CREATE MATERIALIZED VIEW marks%d AS SELECT count(*) FROM marks", i)
	})
	run(12, 100, func(*rand.Rand, int) string { // fails unless both are read at one point
		return "SELECT 1 / ((SELECT sum(v) FROM t) = sum)::int, (SELECT count(*) FROM e) FROM total"
	})
	readers.Go(func() { c.ends(follower, writers*writes) })
	for range 5 {
		s := c.subscribe("SELECT count(*) FROM marks [ROWS 7]")
		readers.Go(func() {
			if _, err := drain(s); err != nil {
				t.Error(err)
			}
		})
	}
	work.Wait()
	c.do("CLOSE STREAM marks; CLOSE STREAM a; CLOSE STREAM e")
	readers.Wait()

	c.want("SELECT v / 1000 FROM t WHERE k = 0", fmt.Sprint(writers*writes))
	for i := range 20 {
		c.want(fmt.Sprintf("SELECT * FROM marks%d", i), fmt.Sprint(writers*writes))
	}
	sameAfterReplay(c, log)
}

func TestAnEntryThatTheLogRefusesDoesNotHappen(t *testing.T) {
	log := &recording{}
	c := open(t, Options{ManualClock: true, Log: log})
	c.do(votes)
	log.err = errors.New("no room")
	c.fails("INSERT INTO s VALUES (9, 'x')", "XX000", "no room")
	log.err = nil
	c.want("INSERT INTO s VALUES (4, 'y'); SELECT max(t) FROM s", "4")
}
