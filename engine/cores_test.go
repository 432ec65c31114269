package engine_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/engine"
)

// Events have tied times, null keys, long keys, and a gap that empties every window.
const keyedEvents = `
	CREATE STREAM a (t bigint, k text, v integer) WITH (time = 't');
	CREATE STREAM b (t bigint, k text, v integer) WITH (time = 't');
	CREATE VIEW events AS
	SELECT n / 3 + 5000 * (n / 4000) AS t, CASE WHEN n % 97 > 0 THEN repeat('k', n * n % 11) || n * n % 23 END AS k, n * 7 % 10 AS v
	FROM generate_series(1, 7000) n;
	INSERT INTO a SELECT * FROM events;
	INSERT INTO b SELECT t + 1, k, v FROM events WHERE v > 3`

var keyedQueries = []string{
	"ISTREAM(SELECT k, count(*), max(v) FROM a [RANGE 20 MILLISECONDS] GROUP BY k)",
	"DSTREAM(SELECT k, v % 2, v, sum(t) FROM a [RANGE 1 SECOND] WHERE v > 1 GROUP BY k, v)",
	"ISTREAM(SELECT window_end, k, sum(v) FROM a [RANGE 90 MILLISECONDS SLIDE 10 MILLISECONDS] GROUP BY k)",
	"DSTREAM(SELECT k, sum(v) AS total FROM a [RANGE 90 MILLISECONDS SLIDE 10 MILLISECONDS] GROUP BY k ORDER BY total DESC)",
	"ISTREAM(SELECT k, avg(v) FROM a [PARTITION BY k ROWS 3] GROUP BY k)",
	"ISTREAM(SELECT window_start, k, count(*) FROM a [PARTITION BY k SESSION 30 MILLISECONDS] GROUP BY k)",
	"ISTREAM(SELECT window_start, k, count(*) FROM a [CurrentHour] GROUP BY k)",
	"ISTREAM(SELECT k, sum(v) OVER (PARTITION BY k ROWS 4 PRECEDING) FROM a)",
	"ISTREAM(SELECT a.k, a.v, b.v FROM a [RANGE 30 MILLISECONDS] LEFT JOIN b [RANGE 40 MILLISECONDS] ON a.k = b.k)",
	`ISTREAM(SELECT * FROM a MATCH_RECOGNIZE (PARTITION BY k MEASURES timed_out() AS late, MATCH_NUMBER() AS n ALL ROWS PER MATCH
		PATTERN (x up+) WITHIN 20 MILLISECONDS INCLUDE TIMEOUTS DEFINE up AS v > PREV(v)))`,
	"ISTREAM(SELECT a.k, a.v, b.v FROM a ASOF LEFT JOIN b ON a.k = b.k)",
	"ISTREAM(SELECT a.k, a.t, b.t FROM a LEFT JOIN b ON a.k = b.k AND b.t BETWEEN a.t AND a.t + 5)",
}

func TestAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	f := open(t, engine.Options{ManualClock: true}, keyedEvents)
	for _, change := range []string{"", "CLOSE STREAM a; CLOSE STREAM b"} {
		f.exec(change)
		for _, query := range keyedQueries {
			digest := "SELECT count(*) || ' rows, ' || md5(string_agg(element_time || r::text, ',')) FROM " + query + " r"
			var want string
			runtime.GOMAXPROCS(1)
			must(t, f.one(&want, digest))
			for _, cores := range []int{2, 5} {
				runtime.GOMAXPROCS(cores)
				f.want(digest, want)
			}
		}
	}
}

func TestWorkersEndWithTheirQuery(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	f := open(t, engine.Options{ManualClock: true}, keyedEvents)
	f.want("SELECT count(*) FROM (SELECT * FROM "+keyedQueries[0]+" r LIMIT 3) first", "3")
	var v int
	err := f.one(&v, "SELECT sum(1 / (max - 9)) FROM "+keyedQueries[0]+" r")
	if err == nil || !strings.Contains(err.Error(), "division by zero") {
		t.Errorf("got %v, want a division by zero", err)
	}
}
