package durable

import (
	"fmt"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

const budget = 256 << 10

func within(bytes int64, fs vfs.FS) core.Options {
	o := on(fs)
	o.MaxMemory = bytes
	return o
}

func (s *server) fails(sql string, code sqlerr.Code, mention string) {
	s.Helper()
	_, err := s.try(sql)
	wantError(s, err, code, mention)
}

// load is one entry, in the middle of which a query that keeps each key passes the budget.
func load(from int) string {
	return fmt.Sprintf("INSERT INTO s (t, k) SELECT n / 250, n FROM generate_series(%d, %d) n", from, from+12499)
}

const statuses = "SELECT name, status, waiting_for FROM freshet.queries"

// An engine without a budget runs beside the one that pauses. Each restart must find the
// pause where it was, whatever its own budget, and a resumed query must make up for it.
func TestPausedQueriesResumeWhereTheyStopped(t *testing.T) {
	for name, c := range map[string]struct{ timing, kind, query string }{
		"view":               {"", "MATERIALIZED VIEW", "AS SELECT k, count(*) FROM s GROUP BY k"},
		"stream":             {"", "STREAM", "AS SELECT k, count(*) FROM s GROUP BY k"},
		"event time":         {"WITH (time = 't', time_unit = 's')", "STREAM", "AS CHANGES(SELECT k, count(*) FROM s [RANGE 60 SECONDS] GROUP BY k)"},
		"slid":               {"WITH (time = 't', time_unit = 's')", "STREAM", "AS SELECT k, count(*) FROM s [RANGE 60 SECONDS SLIDE 2 SECONDS] GROUP BY k"},
		"selected":           {"", "STREAM", "AS SELECT k, count(*) FROM s WHERE c = 1 GROUP BY k"},
		"stream, no history": {"", "STREAM", "WITH (retention = '0 bytes') AS SELECT k, count(*) FROM s GROUP BY k"},
	} {
		t.Run(name, func(t *testing.T) {
			fs := vfs.NewMem()
			s, twin := open(t, within(budget, fs)), open(t, core.Options{})
			both := func(sql string) { s.do(sql); twin.do(sql) }
			both(fmt.Sprintf(`CREATE STREAM s (t int, k int, c int DEFAULT 1) %s; CREATE %s keyed %s; CREATE MATERIALIZED VIEW small AS SELECT count(*) FROM s;
				CREATE MATERIALIZED VIEW reader AS SELECT count(*) AS n, sum(k), sum(count) AS counts FROM keyed`, c.timing, c.kind, c.query))
			both(load(0))
			both("CREATE MATERIALIZED VIEW passing AS SELECT count(*) FROM s WHERE c = 2;" + load(12500) + "; DROP MATERIALIZED VIEW passing")
			s.want("SELECT name, status FROM freshet.queries", "keyed paused\nsmall running\nreader running")
			s.want("TABLE small", "25000")
			s.fails("TABLE keyed", sqlerr.OutOfMemory, "is paused")
			s.fails("EXPLAIN "+c.kind+" keyed", sqlerr.OutOfMemory, "is paused")
			resume := fmt.Sprintf("ALTER %s keyed RESUME", c.kind)
			if c.timing == "" {
				s.fails(resume, sqlerr.OutOfMemory, "would pass the budget")
			}
			const seen = statuses + "; TABLE reader; SELECT name, events FROM freshet.streams"
			before := s.do(seen)
			for _, o := range []core.Options{on(fs), within(budget*64, fs)} {
				s.close()
				s = open(t, o)
				s.want(seen, before)
				s.do("CHECKPOINT")
			}
			s.do(resume)
			both(load(25000))
			s.want(seen, twin.do(seen))
			s.close()
			open(t, on(fs)).want(seen, twin.do(seen))
		})
	}
}

func TestAPausedRouterGoesOnWithTheNextEvent(t *testing.T) {
	s := open(t, core.Options{MaxMemory: budget})
	s.do("CREATE STREAM s (t int, k int); CREATE STREAM out (k int); CREATE ROUTER r AS INSERT INTO out SELECT DISTINCT k FROM s;" + load(0))
	s.want(statuses, "r paused")
	s.do("ALTER ROUTER r RESUME; INSERT INTO s VALUES (0, -1)")
	s.want(statuses+"; SELECT min(k), max(k) = count(*) - 2 FROM out", "r running s\n-1 t")
}

func TestStatementsPastTheBudgetFailAlone(t *testing.T) {
	s := open(t, core.Options{MaxMemory: budget})
	s.do("CREATE STREAM s (t int, k int); BEGIN; DECLARE c CURSOR WITH HOLD FOR SUBSCRIBE (SELECT count(DISTINCT k) FROM s) WITH (snapshot = false); COMMIT;" + load(0) + ";" + load(12500))
	var err error
	for i := 0; i < 1000 && err == nil; i++ {
		_, err = s.try("MOVE 1000 c")
	}
	wantError(t, err, sqlerr.OutOfMemory, "subscription has ended")
	const endless = "generate_series(1, 1e15::bigint) n"
	for _, sql := range []string{
		"SELECT n FROM " + endless + " ORDER BY n DESC", "SELECT count(*) FROM " + endless + " GROUP BY n", "SELECT array_agg(n) FROM " + endless,
		"SELECT count(DISTINCT n) FROM " + endless, "SELECT rank() OVER (ORDER BY n) FROM " + endless, "SELECT count(*) FROM s a JOIN s b USING (k)",
		"SELECT count(*) FROM s [ROWS 1000000]", "SELECT count(*) FROM ISTREAM(SELECT k, count(*) FROM s GROUP BY k) e",
		"CREATE TABLE x AS SELECT n FROM " + endless, "DECLARE x SCROLL CURSOR WITH HOLD FOR SELECT n FROM " + endless,
		"CREATE MATERIALIZED VIEW x AS TABLE s", "EXPLAIN ANALYZE CREATE STREAM x AS SELECT DISTINCT k FROM s",
	} {
		if _, err := s.try(sql); err == nil || sqlerr.From(err).Code != sqlerr.OutOfMemory {
			t.Errorf("%s: %v", sql, err)
		}
	}
	// Each has given back what it held.
	s.want("SELECT count(DISTINCT k % 1000) FROM s; SELECT k FROM s ORDER BY k DESC LIMIT 1; SHOW MATERIALIZED VIEWS", "1000\n24999")
}
