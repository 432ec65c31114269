//go:build unix

package outsidetest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/freshet-sql/freshet/engine"
	"github.com/freshet-sql/freshet/internal/testserver"
)

func postgresCards(t *testing.T) backend {
	pg := testserver.Postgres(t)
	pg.Exec("CREATE TABLE cards (id int PRIMARY KEY, name text, lim text)")
	return backend{
		Server: pg.Server, options: "connector = 'postgres', table = 'cards', url = '" + pg.URL + "'",
		put: func(id int, name, limit string) {
			pg.Exec(fmt.Sprintf("DELETE FROM cards WHERE id = %d; INSERT INTO cards VALUES (%[1]d, '%s', '%s')", id, name, limit))
		},
		remove: func(id int) { pg.Exec(fmt.Sprintf("DELETE FROM cards WHERE id = %d", id)) },
	}
}

func redisCards(t *testing.T) backend {
	r := testserver.Redis(t)
	return backend{
		Server: r.Server, options: "connector = 'redis', key = 'card:{id}', url = '" + r.URL + "'",
		put:    func(id int, name, limit string) { r.Do("HSET", fmt.Sprint("card:", id), "name", name, "lim", limit) },
		remove: func(id int) { r.Do("DEL", fmt.Sprint("card:", id)) },
	}
}

const (
	payments = "CREATE STREAM pay (n int, card int);"
	enriched = "CREATE STREAM rich AS SELECT n, c.name FROM pay LEFT JOIN cards c ON c.id = card;"
	counts   = "SELECT hits, misses FROM freshet.connectors"
)

func TestCaches(t *testing.T) {
	for name, start := range map[string]func(*testing.T) backend{"postgres": postgresCards, "redis": redisCards} {
		t.Run(name, func(t *testing.T) {
			b := start(t)
			for id := 1; id <= 5; id++ {
				b.put(id, fmt.Sprint("holder ", id), fmt.Sprint(10*id))
			}
			t.Run("expiry", func(t *testing.T) { testExpiry(t, b) })
			t.Run("eviction", func(t *testing.T) { testEviction(t, b) })
			t.Run("invalid", func(t *testing.T) { testInvalid(t, b) })
			t.Run("like a table", func(t *testing.T) { testLikeTable(t, b) })
			t.Run("checkpoint", func(t *testing.T) { testCheckpoint(t, b) })
			t.Run("latest", func(t *testing.T) { testLatest(t, b) })
			t.Run("takeover", func(t *testing.T) { testTakeover(t, b) })
			t.Run("outage", func(t *testing.T) { testOutage(t, b) })
		})
	}
}

func testExpiry(t *testing.T, b backend) {
	d := open(t, manual, payments+b.cache(", ttl = '1 minute', miss_ttl = '5 seconds'")+enriched+
		"CREATE MATERIALIZED VIEW last3 AS SELECT c.name, count(*) FROM pay [ROWS 3] JOIN cards c ON c.id = card GROUP BY 1")
	name := func(card int) string { return fmt.Sprintf("SELECT max(name) FROM cards WHERE id = %d", card) }
	b.put(20, "old", "1")
	d.want(name(20), "old")
	d.want(name(21), "-")
	d.want(counts, "0,2")
	b.put(20, "new", "1")
	b.put(21, "late", "1")
	d.exec("INSERT INTO pay VALUES (1, 20), (2, 21), (3, 20)")
	d.want(counts, "6,2")
	d.exec("ADVANCE CLOCK BY '5 seconds'; INSERT INTO pay VALUES (4, 21), (5, 20)")
	d.want("SELECT * FROM rich", "1,old; 2,-; 3,old; 4,late; 5,old")
	d.exec("ADVANCE CLOCK BY '55 seconds'; INSERT INTO pay VALUES (6, 20)")
	// An event keeps its answer, and leaves with it.
	d.want("SELECT * FROM last3 ORDER BY 1", "late,1; new,1; old,1")
	b.remove(20)
	d.exec("ADVANCE CLOCK BY '1 minute'; INSERT INTO pay VALUES (7, 20), (8, NULL)")
	d.want("SELECT * FROM last3", "new,1")
	d.want("SELECT * FROM rich WHERE n > 5", "6,new; 7,-; 8,-")
	d.want("SELECT state, hit_rate > 0, last_error FROM freshet.connectors", "ok,t,-")
}

func testEviction(t *testing.T, b backend) {
	const scan = "SELECT count(c.id) FROM generate_series(1, 200) i LEFT JOIN cards c ON c.id = i AND i <= 5"
	for size, check := range map[string]string{"1000": "hits = 200", "10": "hits <= 10", "'2 kB'": "hits <= 13"} {
		d := open(t, manual, b.cache(", max_size = "+size))
		d.want(scan, "5")
		d.want(scan, "5")
		d.want("SELECT hits + misses, "+check+" FROM freshet.connectors", "400,t")
	}
}

func testInvalid(t *testing.T, b backend) {
	b.put(30, "odd", "plenty")
	d := open(t, manual, payments+b.cache("")+enriched+"INSERT INTO pay VALUES (1, 1), (2, 30), (3, 2)")
	d.want("SELECT object, detail, data->'n' FROM freshet.rejects",
		`rich,cache "cards": invalid row for key (30): column "lim": invalid input syntax for type integer: "plenty",2`)
	d.want("SELECT * FROM rich", "1,holder 1; 3,holder 2")
	d.fails("SELECT * FROM cards WHERE id = 30", "22000", "plenty")
}

// queries name the reference data REF, and give the same with a cache as with a table.
var queries = []string{
	"SELECT n, r.* FROM s JOIN REF r ON r.id = k",
	"SELECT n, r.* FROM s LEFT JOIN REF r ON r.id = k AND v < r.lim",
	"SELECT n, name FROM s [NOW], REF r WHERE r.id = k + 1 AND lim > 20",
	"SELECT n, name FROM REF r RIGHT JOIN s [ROWS 4] ON r.id = k",
	"SELECT n, name FROM REF r JOIN s [RANGE 5 SECONDS] ON r.id = k::bigint * 1000000000 - 1999999998",
	"SELECT n, name FROM s JOIN REF r ON r.id = k / 2.0",
	"SELECT name, sum(v) FROM s [ROWS 5] JOIN REF r ON r.id = k WHERE v > 10 GROUP BY 1",
	"SELECT name, max(v) FROM s [RANGE 7 SECONDS] LEFT JOIN REF r ON r.id = k WHERE v > 10 GROUP BY 1",
	"SELECT window_end, name, count(*) FROM s [RANGE 10 SECONDS SLIDE 5 SECONDS] JOIN REF r ON r.id = k GROUP BY name",
	"SELECT name, n FROM s [PARTITION BY k ROWS 2] LEFT JOIN REF r ON r.id = k AND lim <> 30",
	"SELECT name, count(*) FROM s [PARTITION BY k SESSION 3 SECONDS] JOIN REF r ON r.id = k GROUP BY 1",
	"SELECT name, count(*) FROM s [CurrentHour] JOIN REF r ON r.id = k GROUP BY 1",
	"SELECT n, name FROM s LOOKUP LEFT JOIN REF r ON r.id = k AND v < lim",
	"SELECT n, name FROM s [ROWS 3] LOOKUP JOIN REF r ON r.id = k",
	"SELECT n, a.name, b.name AS b FROM s [ROWS 3] JOIN REF a ON a.id = k LEFT JOIN REF b ON b.id = a.lim / 10 + 1",
	"SELECT n, name FROM s JOIN next USING (k) JOIN REF r ON r.id = next.then_k",
	"SELECT n, name, then_k FROM s [ROWS 2] JOIN next USING (k) JOIN REF r ON r.id = s.k",
	"SELECT s.n, u.n AS m, name FROM s [ROWS 2] JOIN REF r ON r.id = s.k JOIN u [RANGE 4 SECONDS] ON u.k = s.k",
	"SELECT a.n, b.n AS m, name FROM s [ROWS 2] a JOIN s [ROWS 3] b ON a.n = b.n + 1 JOIN REF r ON r.id = b.k",
	"SELECT n, loud FROM s LEFT JOIN (SELECT id, coalesce(upper(name), '?') AS loud FROM REF WHERE lim > 10) r ON r.id = k",
	"SELECT n FROM s [ROWS 3] WHERE EXISTS (SELECT FROM REF WHERE id = k AND lim > v)",
	"SELECT n FROM s WHERE NOT EXISTS (SELECT FROM REF WHERE id = k)",
	"SELECT n FROM s WHERE k IN (SELECT id FROM REF)",
	"SELECT name, total FROM RSTREAM(SELECT k, sum(v) AS total FROM s [RANGE 4 SECONDS SLIDE 4 SECONDS] GROUP BY k) t JOIN REF r ON r.id = k",
}

func testLikeTable(t *testing.T, b backend) {
	for _, timing := range []string{" WITH (time = 'ts')", ""} {
		d := open(t, manual, b.cache(", ttl = '3 seconds'")+`
			CREATE STREAM s (ts timestamp, n int, k int, v int)`+timing+`; CREATE STREAM u (ts timestamp, n int, k int, v int)`+timing+`;
			CREATE TABLE next (k int, then_k int); INSERT INTO next VALUES (1, 2), (2, 7), (3, 3);
			CREATE TABLE local (id int PRIMARY KEY, name text, lim int);
			INSERT INTO local SELECT i, 'holder ' || i, 10 * i FROM generate_series(1, 5) i`)
		random, n := rand.New(rand.NewPCG(4, 4)), 0
		feed := func() {
			for range 15 {
				var rows []string
				for range 1 + random.IntN(4) {
					n++
					rows = append(rows, fmt.Sprintf("('2026-01-01'::timestamp + '%d s', %d, nullif(%d, 0), %d)", n*2/3, n, random.IntN(8), random.IntN(60)))
				}
				d.exec(fmt.Sprintf("INSERT INTO %c VALUES %s; ADVANCE CLOCK BY '%d s'", "ssu"[random.IntN(3)], strings.Join(rows, ", "), random.IntN(3)))
			}
		}
		both := func(check func(cached, local string)) {
			for _, q := range queries {
				check(strings.ReplaceAll(q, "REF", "cards"), strings.ReplaceAll(q, "REF", "local"))
			}
		}
		const all = "SELECT element_time, q::text FROM %s q ORDER BY 1, 2"
		feed()
		var pairs [][2]string
		both(func(cached, local string) {
			names := [2]string{fmt.Sprint("cached", len(pairs)), fmt.Sprint("local", len(pairs))}
			d.exec(fmt.Sprintf("CREATE STREAM %s AS CHANGES(%s); CREATE STREAM %s AS CHANGES(%s)", names[0], cached, names[1], local))
			pairs = append(pairs, names)
		})
		// Without CHANGES, a condition may be tried at the lookup.
		for _, q := range []string{queries[0], queries[2], "SELECT n, name FROM s JOIN REF r ON r.id = k WHERE 100 / (v % 7 + lim - 12) > 2"} {
			names := [2]string{fmt.Sprint("cached", len(pairs)), fmt.Sprint("local", len(pairs))}
			d.exec(fmt.Sprintf("CREATE STREAM %s AS %s; CREATE STREAM %s AS %s", names[0], strings.ReplaceAll(q, "REF", "cards"), names[1], strings.ReplaceAll(q, "REF", "local")))
			pairs = append(pairs, names)
		}
		feed()
		both(func(cached, local string) {
			const sorted = "SELECT q::text FROM (%s) q ORDER BY 1"
			d.want(fmt.Sprintf(sorted, cached), d.rows(fmt.Sprintf(sorted, local)))
			d.want(fmt.Sprintf(all, "CHANGES("+cached+")"), d.rows(fmt.Sprintf(all, "CHANGES("+local+")")))
		})
		d.exec("CLOSE STREAM s; CLOSE STREAM u")
		for _, names := range pairs {
			got, want := d.rows(fmt.Sprintf(all, names[0])), d.rows(fmt.Sprintf(all, names[1]))
			if got != want || want == "" {
				t.Errorf("%s%s\n got %s\nwant %s", d.rows("SHOW CREATE "+names[0]), timing, got, want)
			}
		}
	}
}

// testLatest shows that a cache has one row for a key, which is the latest by any column.
func testLatest(t *testing.T, b backend) {
	d := open(t, manual, payments+b.cache("")+`CREATE STREAM latest AS SELECT n, name FROM pay LOOKUP LEFT JOIN cards LATEST BY lim ON id = card;
		INSERT INTO pay VALUES (1, 2), (2, 9), (3, NULL)`)
	d.want("SELECT * FROM latest", "1,holder 2; 2,-; 3,-")
	d.fails("SELECT * FROM pay LOOKUP JOIN cards ON true", "0A000", "use a table")
}

// testCheckpoint crashes an engine that has a checkpoint of waiting events, and their
// answers in the log after it. The answers must come back from there.
func testCheckpoint(t *testing.T, b backend) {
	dir, waiting, answered := t.TempDir(), t.TempDir(), t.TempDir()
	b.put(40, "first", "1")
	d := open(t, engine.Options{Data: dir}, payments+b.cache(", ttl = '0'")+enriched+
		"CREATE MATERIALIZED VIEW last2 AS SELECT name, count(*) FROM pay [ROWS 2] JOIN cards ON id = card GROUP BY 1; INSERT INTO pay VALUES (1, 40)")
	d.want("SELECT * FROM last2, rich", "first,1,1,first")
	b.put(40, "second", "1")
	b.Kill()
	d.exec("INSERT INTO pay VALUES (2, 40); CHECKPOINT; INSERT INTO pay VALUES (3, 1)")
	d.await("SELECT state, waiting FROM freshet.connectors", "failing,4")
	must(t, os.CopyFS(waiting, os.DirFS(dir)))
	b.Start()
	d.await("SELECT waiting FROM freshet.connectors", "0")
	must(t, os.CopyFS(answered, os.DirFS(dir)))
	b.put(40, "third", "1")

	d = open(t, engine.Options{Data: answered}, "")
	d.want("SELECT * FROM rich", "1,first; 2,second; 3,holder 1")
	d.want("SELECT * FROM last2 ORDER BY 1", "holder 1,1; second,1")
	d.want(counts, "0,0")
	open(t, engine.Options{Data: waiting}, "").await("SELECT * FROM rich", "1,first; 2,third; 3,holder 1")
}

// inOrder counts the events of rich, and those that are out of place or lack their name.
const inOrder = `SELECT count(*), count(*) FILTER (WHERE n <> place OR name IS DISTINCT FROM 'holder ' || 1 + n % 5)
	FROM (SELECT *, row_number() OVER () AS place FROM rich) r`

// flood inserts numbered events until it is stopped, and then says how many.
func flood(d db) (stop func() int) {
	stopped, done, writer := make(chan struct{}), make(chan int), d.another()
	go func() {
		for n := 0; ; n++ {
			select {
			case <-stopped:
				done <- n
				return
			case <-time.After(time.Millisecond):
			}
			if _, err := writer.Exec(d.t.Context(), "INSERT INTO pay VALUES ($1, $2)", n+1, 1+(n+1)%5); err != nil {
				d.t.Error(err)
			}
		}
	}()
	return sync.OnceValue(func() int { close(stopped); return <-done })
}

func testTakeover(t *testing.T, b backend) {
	d := open(t, engine.Options{}, payments+b.cache("")+enriched)
	stop := flood(d)
	defer stop()
	for i := range 10 {
		d.await(fmt.Sprintf("SELECT count(*) > %d FROM rich", 10*i), "t")
		d.exec(strings.Replace(enriched, "CREATE", "CREATE OR REPLACE", 1))
	}
	events := stop()
	d.want(inOrder, fmt.Sprintf("%d,0", events))
}

func testOutage(t *testing.T, b backend) {
	d := open(t, engine.Options{}, payments+b.cache(", ttl = '0'")+enriched+"CREATE MATERIALIZED VIEW total AS SELECT count(*) FROM pay")
	subscription, err := d.another().Subscribe(t.Context(), "SUBSCRIBE SELECT n FROM pay JOIN cards ON id = card WITH (limit = 60)")
	must(t, err)
	stop := flood(d)
	defer stop()
	d.await("SELECT count(*) > 20 FROM rich", "t")
	b.Kill()
	d.await("SELECT status, waiting_for, error LIKE 'cannot reach %' FROM freshet.queries WHERE name = 'rich'", "waiting,cards,t")
	d.await("SELECT state, waiting > 100 FROM freshet.connectors", "failing,t")
	d.want("SELECT count > (SELECT count(*) FROM rich) FROM total", "t")
	d.fails("SELECT * FROM cards WHERE id = 1", "08001", "cannot reach")
	d.fails("CREATE STREAM late AS SELECT n FROM pay JOIN cards ON id = card", "08001", "cannot reach")
	d.exec("ALTER CACHE cards SET (timeout = '30 seconds')") // the events go on waiting, for its new connector
	b.Start()
	d.await("SELECT state, last_error_at IS NOT NULL FROM freshet.connectors", "ok,t")
	events := stop()
	d.await(inOrder, fmt.Sprintf("%d,0", events))
	rows, err := read(subscription)
	if must(t, err); !strings.HasSuffix(rows, ",+,60") {
		t.Errorf("the subscription gave %s", rows)
	}
}
