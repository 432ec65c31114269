package engine_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/engine"
)

// Each query is run twice: with conditions that an index finds, and with ones that
// say the same and that it does not.
var selectingQueries = []string{
	"SELECT count(*) AS n, max(v) AS m FROM s [RANGE 7 SECONDS] WHERE {k = 1}",
	"SELECT v AS n, count(*) AS m FROM s [RANGE 3 SECONDS] WHERE v > 1 AND {k = 2} GROUP BY v",
	"SELECT count(*) AS n, extract(epoch FROM window_end) AS m FROM s [RANGE 4 SECONDS SLIDE 2 SECONDS] WHERE {k = 3}",
	"SELECT count(DISTINCT v) AS n, extract(epoch FROM window_end) AS m FROM s [RANGE 2 SECONDS SLIDE 5 SECONDS CLOSED RIGHT] WHERE {k = 30}",
	"SELECT count(*) AS n, extract(epoch FROM window_start) AS m FROM s [CurrentHour] WHERE {k = 4}",
	"SELECT count(*) AS n, sum(v) AS m FROM s WHERE {k = 99}",
	"SELECT k AS n, v AS m FROM s [NOW] WHERE {v = 3}",
	"SELECT s.v AS n, r.x AS m FROM s [RANGE 5 SECONDS] JOIN r ON r.v = s.v WHERE {k = 5}",
	"SELECT count(*) AS n, sum(v) AS m FROM (SELECT * FROM s WHERE {k = 1}) x [ROWS 3]",
	"SELECT count(*) AS n, sum(v) AS m FROM s [RANGE 2 SECONDS] WHERE {k = 6} AND 10 / v > 2",
}

func TestIndexedFiltersChangeNoResult(t *testing.T) {
	for seed := range uint64(6) {
		rng, eventTime := rand.New(rand.NewPCG(seed, 0)), seed%3 > 0
		stream := "CREATE STREAM s (t bigint, k integer, v integer)"
		if eventTime {
			stream += fmt.Sprintf(" WITH (time = 't', lateness = '%d seconds')", seed%3-1)
		}
		f := open(t, engine.Options{ManualClock: true}, stream+"; CREATE TABLE r (v integer, x integer)")
		spellings := map[string]*strings.Replacer{
			"a": strings.NewReplacer("{", "", "}", ""),
			"b": strings.NewReplacer("{", "NOT (NOT (", "}", ") OR t < 0)"),
		}
		for name, spelling := range spellings {
			for i, query := range selectingQueries {
				f.exec(fmt.Sprintf(`CREATE STREAM %[1]s%[2]d AS CHANGES(%[3]s);
					CREATE MATERIALIZED VIEW %[1]s_late%[2]d AS SELECT count(*) FROM %[1]s%[2]d [RANGE 4 SECONDS]`, name, i, spelling.Replace(query)))
				// With a reader, a view has to take every step.
				if f.exec(fmt.Sprintf("CREATE MATERIALIZED VIEW %s_view%d AS %s", name, i, spelling.Replace(query))); name == "b" {
					f.exec(fmt.Sprintf("CREATE STREAM reader%[1]d AS CHANGES(SELECT * FROM b_view%[1]d)", i))
				}
			}
		}
		same := func(sql string, i int) {
			t.Helper()
			var want string
			must(t, f.one(&want, strings.NewReplacer("@", "b", "#", fmt.Sprint(i)).Replace(sql)))
			f.want(strings.NewReplacer("@", "a", "#", fmt.Sprint(i)).Replace(sql), want)
		}
		now := 0
		for range 60 {
			switch n := rng.IntN(12); {
			case n == 0:
				f.exec(fmt.Sprintf("INSERT INTO r VALUES (%d, %d)", rng.IntN(5), now))
			case n < 3 && eventTime:
				now += 1000 * rng.IntN(6)
				f.exec(fmt.Sprint("ADVANCE STREAM s TO ", now))
				now += 1000
			case n < 6 && !eventTime:
				f.exec(fmt.Sprintf("ADVANCE CLOCK BY INTERVAL '%d seconds'", []int{1, 1, 2, 5, 3600}[rng.IntN(5)]))
			default:
				f.exec("INSERT INTO s VALUES " + someEvents(rng, &now))
			}
			for i := range selectingQueries {
				same("SELECT coalesce(string_agg(r::text, ' ' ORDER BY n, m), '') FROM @_view# r", i)
			}
			i := rng.IntN(len(selectingQueries))
			same("SELECT count(*) || ' ' || (SELECT * FROM @_late#) FROM @#", i)
			same("SELECT coalesce(now::text, '') FROM freshet.queries WHERE name = '@_late#'", i)
		}
		f.exec("CLOSE STREAM s")
		for i := range selectingQueries {
			same("SELECT coalesce(string_agg(element_time || r::text, ' '), '') FROM @# r", i)
			same("SELECT count(*)::text FROM freshet.rejects WHERE object = '@#'", i)
			// Their steps line up with those of the stream.
			same("SELECT count(*)::text FROM CHANGES(SELECT (SELECT count(*) FROM @#) + (SELECT count(*) FROM s)) r", i)
		}
	}
}

func someEvents(rng *rand.Rand, now *int) string {
	count := []int{1, 1, 1, 3, 3, 20, 20, 100}[rng.IntN(8)]
	if rng.IntN(40) == 0 {
		count = 3000
	}
	var rows []string
	for range count {
		if *now += 1000 * (rng.IntN(4) / 3); rng.IntN(300) == 0 {
			*now += 3_600_000
		}
		rows = append(rows, fmt.Sprintf("(%d, nullif(%d, 0), %d)", *now, rng.IntN(12), rng.IntN(5)))
	}
	return strings.Join(rows, ", ")
}
