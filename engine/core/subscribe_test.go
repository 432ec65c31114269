package core

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/vec"
)

func (c *client) trySubscribe(sql string) (*Subscription, error) {
	parsed, err := cql.Parse("SUBSCRIBE " + sql)
	if err != nil {
		return nil, err
	}
	return c.core.Subscribe(context.Background(), parsed[0].Statement.(*cql.Subscribe), c.options().Env, nil)
}

func (c *client) subscribe(sql string) *Subscription {
	c.Helper()
	s, err := c.trySubscribe(sql)
	if err != nil {
		c.Fatal(err)
	}
	c.Cleanup(s.Close)
	return s
}

// has checks the rows that wait, without their time column.
func (c *client) has(s *Subscription, want string) {
	c.Helper()
	var got []string
	for {
		rows, err := s.Fetch(context.Background(), 2, false)
		if err != nil {
			c.Fatal(err)
		}
		if rows == nil {
			break
		}
		got = append(got, text(&vec.Chunk{Cols: append(rows.Cols[:1:1], rows.Cols[2:]...), N: rows.N}))
	}
	if strings.Join(got, ", ") != want {
		c.Errorf("got %q, want %q", got, want)
	}
}

// drain reads to the end, checking that no row is missed or repeated.
func drain(s *Subscription) (count int64, err error) {
	for last := int64(0); ; {
		rows, err := s.Next(context.Background())
		if rows == nil {
			return count, err
		}
		for _, seq := range rows.Cols[0].Words {
			if count++; last != 0 && seq != last+1 {
				return count, fmt.Errorf("row %d follows row %d", seq, last)
			}
			last = seq
		}
	}
}

func (c *client) ends(s *Subscription, rows int64) {
	c.Helper()
	if n, err := drain(s); n != rows || err != nil {
		c.Errorf("ended after %d rows with %v, want %d", n, err, rows)
	}
}

func TestSubscribeToAStream(t *testing.T) {
	c := manual(t)
	c.do(votes)
	next, resumed, filtered := c.subscribe("s"), c.subscribe("s WITH (after = 1)"), c.subscribe("SELECT k FROM s WHERE t % 2 = 1")
	c.do("INSERT INTO s VALUES (4, 'c'); ALTER STREAM s ADD COLUMN n int; INSERT INTO s VALUES (5, 'd', 0)")
	c.has(next, "4 + 4 c, 5 + 5 d")
	c.has(resumed, "2 + 2 b, 3 + 3 a, 4 + 4 c, 5 + 5 d")
	c.has(filtered, "1 + d")
	c.ends(c.subscribe("s WITH (after = 0, limit = 2)"), 2)
	c.ends(c.subscribe("s WITH (after = 0, timeout = '0')"), 5)

	c.do("ALTER STREAM s SET (retention = '1 second'); INSERT INTO s VALUES (7, 'e'), (9, 'f'); CLOSE STREAM s")
	_, err := c.trySubscribe("s WITH (after = 5)")
	c.isError(err, "55000", "after = 6")
	_, err = c.trySubscribe("SELECT count(*) FROM s")
	c.isError(err, "55000", "history = 'partial'")
	c.has(c.subscribe("SELECT count(*) FROM s WITH (history = 'partial')"), "1 + 1")
	c.ends(next, 2)
	c.ends(filtered, 2)
}

func TestSubscribeToARelation(t *testing.T) {
	c := manual(t)
	c.do(votes + accounts + "CREATE MATERIALIZED VIEW m AS SELECT k, count(*) FROM s GROUP BY k")
	view, later, table := c.subscribe("m"), c.subscribe("m WITH (snapshot = false)"), c.subscribe("SELECT id, v FROM t")
	top := c.subscribe("SELECT k, count(*) FROM s [ROWS 3] GROUP BY k ORDER BY k")
	c.has(top, "1 + a 2, 2 + b 1")
	c.do("INSERT INTO s VALUES (4, 'b'); UPDATE t SET v = 0 WHERE id = 2")
	c.has(view, "1 + b 1, 2 + a 2, 3 - b 1, 4 + b 2")
	c.has(later, "1 - b 1, 2 + b 2")
	c.has(table, "1 + 1 10, 2 + 2 20, 3 - 2 20, 4 + 2 0")

	c.do("INSERT INTO s VALUES (5, 'c'); DROP MATERIALIZED VIEW m")
	n, err := drain(view)
	c.isError(err, "42P01", "was dropped")
	if n != 1 {
		t.Errorf("%d rows before the end, want 1", n)
	}
	_, err = c.trySubscribe("t WITH (after = 1)")
	c.isError(err, "22023", "named stream")
	_ = c.core.Close()
	_, err = drain(table)
	c.isError(err, "57P01", "shutting down")
}

func TestRejectsOfASubscriptionAreRecorded(t *testing.T) {
	c := manual(t)
	c.do(votes)
	c.subscribe("SELECT 1 / (t - 4) FROM s")
	c.want("INSERT INTO s VALUES (4, 'a'); SELECT object, detail FROM freshet.rejects", "subscription division by zero")
}

func TestSlowAndPromptSubscribers(t *testing.T) {
	c := manual(t)
	c.do("CREATE STREAM s (v text) WITH (retention = '0')")
	slow, slowQuery, prompt := c.subscribe("s"), c.subscribe("SELECT v FROM s"), c.subscribe("s")
	const overflow = "INSERT INTO s SELECT repeat('x', 1 << 20) FROM generate_series(1, 33)"
	c.do("INSERT INTO s VALUES ('first')")
	c.has(slow, "1 + first")
	for range 2 {
		c.do(overflow)
		for rows := (&vec.Chunk{}); rows != nil; {
			var err error
			if rows, err = prompt.Fetch(context.Background(), 100, false); err != nil {
				t.Fatal(err)
			}
		}
	}
	_, err := drain(slow)
	c.isError(err, "53400", "WITH (after = 1)")
	_, err = drain(slowQuery)
	c.isError(err, "53400", "Subscribe again")
}

func TestTheRealClockWakesQueries(t *testing.T) {
	c := open(t, Options{})
	c.do("CREATE STREAM s (v int); CREATE STREAM gone AS DSTREAM(SELECT v FROM s [RANGE 2 MILLISECONDS])")
	c.do("CREATE STREAM e (t int) WITH (time = 't', lateness = '3 ms', idle_timeout = '1 ms')")
	expired, released := c.subscribe("gone WITH (limit = 1)"), c.subscribe("e WITH (limit = 1)")
	c.do("INSERT INTO s VALUES (1)")
	c.ends(expired, 1)
	c.do("INSERT INTO e VALUES (1)")
	c.ends(released, 1)
}

func TestSource(t *testing.T) {
	c := open(t, Options{})
	c.do("CREATE STREAM s (ts timestamptz, v float8) WITH (time = 'ts')")
	events := c.subscribe("s WITH (limit = 5)")
	c.do("CREATE SOURCE g INTO s WITH (connector = 'generator', rate = 1000)")
	c.ends(events, 5)
	c.fails("DROP STREAM s", "2BP01", "source g")
	c.want("DROP SOURCE g; TRUNCATE s; SELECT count(*) FROM s", "0")
}
