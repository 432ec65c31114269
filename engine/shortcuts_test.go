package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/engine"
)

// Each query has an expression to wrap, between « and », or a clause to add, between ‹ and ›.
// Neither changes its result, and both keep the planner from a shortcut.
var shortcuts = []string{
	// Rows that show their bounds are not retracted.
	"ISTREAM(SELECT «window_end» AS e, k, min(v) FROM a [RANGE 50 MILLISECONDS SLIDE 50 MILLISECONDS] GROUP BY k ORDER BY k)",
	"ISTREAM(SELECT «window_start» AS s, k, max(v) FROM a [RANGE 90 MILLISECONDS SLIDE 20 MILLISECONDS] GROUP BY k HAVING count(*) > 2 ORDER BY k)",
	// A limit reaches beneath ranks.
	`RSTREAM(SELECT k, sum(v) AS total, row_number() OVER (ORDER BY sum(v) DESC, k) AS place
		FROM a [RANGE 90 MILLISECONDS SLIDE 30 MILLISECONDS] GROUP BY k ORDER BY «sum(v)» DESC, k LIMIT 4 OFFSET 2)`,
	`ISTREAM(SELECT k, v, dense_rank() OVER w AS place, rank() OVER w FROM a [ROWS 30] WINDOW w AS (ORDER BY v)
		ORDER BY «dense_rank() OVER w», k LIMIT 5)`,
	`DSTREAM(SELECT * FROM (SELECT k, v, rank() OVER w FROM a [ROWS 5] WINDOW w AS (ORDER BY v DESC) ORDER BY «rank() OVER w» LIMIT 2) best)`,
	`DSTREAM(SELECT * FROM (SELECT window_end, k, rank() OVER w FROM a [RANGE 50 MILLISECONDS SLIDE 50 MILLISECONDS] GROUP BY k
		WINDOW w AS (ORDER BY count(*)) ORDER BY «rank() OVER w» LIMIT 5) best)`,
	// Only the best of a window's groups are kept. Their counts tie.
	`RSTREAM(SELECT * FROM (SELECT window_end, k, count(*) AS n FROM a [RANGE 200 MILLISECONDS SLIDE 100 MILLISECONDS] GROUP BY k ‹LIMIT 1000›) bars
		ORDER BY n DESC, k LIMIT 3)`,
	`RSTREAM(SELECT * FROM (SELECT * FROM (SELECT window_end, k, count(*) AS n FROM a [RANGE 100 MILLISECONDS SLIDE 100 MILLISECONDS] GROUP BY k ‹LIMIT 1000›) bars
		ORDER BY n FETCH FIRST 2 ROWS WITH TIES) least ORDER BY k)`,
}

func TestShortcutsChangeNoResult(t *testing.T) {
	short := strings.NewReplacer("«", "", "»", "", "‹LIMIT 1000›", "")
	long := strings.NewReplacer("«", "greatest(", "»", ", NULL)", "‹", "", "›", "")
	f := open(t, engine.Options{ManualClock: true}, keyedEvents+"; CLOSE STREAM a")
	for _, query := range shortcuts {
		digest := "SELECT count(*) || ' rows, ' || md5(string_agg(element_time || r::text, ',')) FROM " + query + " r"
		var want string
		must(t, f.one(&want, long.Replace(digest)))
		f.want(short.Replace(digest), want)
	}
}

func TestLeaderboardKeepsItsPlacesAlone(t *testing.T) {
	const groups = 5000
	f := open(t, engine.Options{ManualClock: true}, fmt.Sprintf(`
		CREATE STREAM s (t bigint, k integer) WITH (time = 't');
		CREATE MATERIALIZED VIEW best AS
		SELECT window_start, k, rank() OVER (ORDER BY sum(k) DESC) AS place FROM s [RANGE 1 SECOND SLIDE 1 SECOND] GROUP BY k ORDER BY place LIMIT 2;
		CREATE STREAM bars AS SELECT window_start, k, count(*) FROM s [RANGE 1 SECOND SLIDE 1 SECOND] GROUP BY k;
		INSERT INTO s SELECT 0, k FROM generate_series(1, %d) k;
		CLOSE STREAM s`, groups))
	f.want("SELECT string_agg(k || ':' || place, ' ' ORDER BY place) FROM best", "5000:1 4999:2")
	// The view's window holds each group once, and the stream's none.
	f.want(fmt.Sprintf("SELECT (state_rows BETWEEN %d AND %[1]d + 10)::text FROM freshet.queries WHERE name = 'best'", groups), "true")
	f.want("SELECT state_rows FROM freshet.queries WHERE name = 'bars'", "0")
}

func TestBarThatKeepsFailingIsRejectedOnce(t *testing.T) {
	f := open(t, engine.Options{ManualClock: true}, `
		CREATE STREAM s (t bigint, k text, v integer) WITH (time = 't', time_unit = 's');
		CREATE STREAM bars AS SELECT window_end, k, sum(v) FROM s [RANGE 1 SECOND SLIDE 1 SECOND] GROUP BY k HAVING 1 / sum(v) > 0;
		INSERT INTO s SELECT t, 'a', 0 FROM generate_series(1, 4) t;
		CLOSE STREAM s`)
	f.want("SELECT count(*) FROM freshet.rejects", "1")
}
