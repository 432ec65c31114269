//go:build unix

package outsidetest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/engine"
	"github.com/freshet-sql/freshet/internal/testserver"
)

func TestServers(t *testing.T) {
	pg, redis := testserver.Postgres(t), testserver.Redis(t)
	t.Setenv("POSTGRES_URL", pg.URL)
	t.Setenv("REDIS_URL", redis.URL)
	t.Run("example", func(t *testing.T) { testExample(t, pg, redis) })
	t.Run("types", func(t *testing.T) { testTypes(t, pg, redis) })
	t.Run("keys", func(t *testing.T) { testKeys(t, pg, redis) })
	t.Run("mistakes", func(t *testing.T) { testMistakes(t, pg, redis) })
	t.Run("refresh", func(t *testing.T) { testRefresh(t, pg) })
	t.Run("restart", func(t *testing.T) { testRestart(t, pg, redis) })
}

const (
	inPostgres = "connector = 'postgres', url = '${POSTGRES_URL}'"
	inRedis    = "connector = 'redis', url = '${REDIS_URL}'"
)

func testExample(t *testing.T, pg *testserver.PostgresServer, redis *testserver.RedisServer) {
	file := func(name string) string {
		text, err := os.ReadFile(filepath.Join(examples, name))
		must(t, err)
		return string(text)
	}
	pg.Exec(file("seed.psql"))
	for line := range strings.Lines(file("seed.redis")) {
		var command []any
		for word := range strings.FieldsSeq(line) {
			command = append(command, word)
		}
		redis.Do(command...)
	}
	for _, home := range []string{"local", "postgres", "redis"} {
		open(t, engine.Options{}, file("1-readings.sql")+file("2-"+home+".sql")+file("3-alerts.sql")+file("4-feed.sql")).
			want("SELECT * FROM alerts", "2026-01-05 10:01:00,kiln,62.5,60; 2026-01-05 10:02:00,boiler,75,70; 2026-01-05 10:02:00,dryer,52,50")
	}
}

// samples have a type, and a value as PostgreSQL prints it.
var samples = [][2]string{
	{"boolean", "t"}, {"smallint", "-32768"}, {"integer", "7"}, {"bigint", "9223372036854775807"}, {"real", "0.1"},
	{"double precision", "0.30000000000000004"}, {"numeric(8,3)", "12.500"}, {"text", `é "q" \ {a,b}`}, {"character varying(5)", "abc"},
	{"character(4)", "ab  "}, {"bytea", `\x00ff`}, {"date", "2026-02-03"}, {"time without time zone", "10:11:12.5"},
	{"timestamp without time zone", "2026-02-03 04:05:06.789"}, {"timestamp with time zone", "2026-02-03 04:05:06+00"},
	{"interval", "1 mon 2 days 03:00:00"}, {"uuid", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"}, {"json", `{"b": [1, 2]}`},
	{"jsonb", `{"a": null}`}, {"integer[]", "{1,NULL,3}"}, {"text[]", `{"a b",c}`},
}

func testTypes(t *testing.T, pg *testserver.PostgresServer, redis *testserver.RedisServer) {
	columns, literals, row, hash := "id integer", "1", "1", []any{"HSET", "hash:1"}
	for i, s := range samples {
		columns, literals, row = fmt.Sprintf("%s, c%d %s", columns, i, s[0]), literals+", '"+s[1]+"'", row+","+s[1]
		hash = append(hash, fmt.Sprint("c", i), strings.Replace(s[1], `\x00ff`, "\x00\xff", 1))
	}
	nulls := "2" + strings.Repeat(",-", len(samples))
	pg.Exec("CREATE TABLE every (" + columns + "); INSERT INTO every VALUES (" + literals + "); INSERT INTO every VALUES (2)")
	pg.Exec("ALTER ROLE postgres SET datestyle = 'German'; ALTER ROLE postgres SET intervalstyle = 'sql_standard'; ALTER ROLE postgres SET extra_float_digits = 0")
	d := open(t, manual, "CREATE TABLE copy WITH ("+inPostgres+", table = 'public.Every')")
	d.want("SELECT * FROM copy", row+"; "+nulls)
	d.want("SHOW CREATE copy", "CREATE TABLE copy ("+columns+") WITH ("+inPostgres+", table = 'public.Every')")
	redis.Do(hash...)
	redis.Do("HSET", "hash:2", "other", "x")
	redis.Do("SET", "json:1", d.rows("SELECT to_json(c) FROM copy c WHERE id = 1"))
	redis.Do("SET", "json:2", `{"c0": null}`)
	for name, options := range map[string]string{
		"p": inPostgres + ", table = 'every'", "h": inRedis + ", key = 'hash:{id}'", "j": inRedis + ", key = 'json:{id}', format = 'json'",
	} {
		d.exec("CREATE CACHE " + name + " (" + columns + ", PRIMARY KEY (id)) WITH (" + options + ")")
		d.want("SELECT c.* FROM generate_series(1, 3) i JOIN "+name+" c ON id = i", row+"; "+nulls)
	}
	for i, s := range samples {
		if s[0] != "json" {
			d.exec(fmt.Sprintf("CREATE CACHE k%d (c%[1]d %s PRIMARY KEY, id int) WITH (%s, table = 'every')", i, s[0], inPostgres))
			d.want(fmt.Sprintf("SELECT k.id FROM copy JOIN k%d k USING (c%[1]d)", i), "1")
		}
	}
	d.exec("CREATE TABLE foreign_types WITH (" + inPostgres + ", query = 'SELECT ''10.0.0.0/8''::cidr AS net; ')")
	d.want("SELECT net, pg_typeof(net) FROM foreign_types", "10.0.0.0/8,text")

	redis.Do("SET", "hash:3", "a string")
	redis.Do("SET", "json:3", "[1]")
	d.exec("ADVANCE CLOCK BY '1 hour'")
	d.fails("SELECT * FROM h WHERE id = 3", "22000", "another kind of value")
	d.fails("SELECT * FROM j WHERE id = 3", "22000", "not a JSON object")
}

func testKeys(t *testing.T, pg *testserver.PostgresServer, redis *testserver.RedisServer) {
	odd := []string{"o'neil'); --", `a "b" \ {region}, c`, "NULL", "", "two\r\nlines *"}
	pg.Exec("CREATE TYPE region AS ENUM ('eu', 'us'); CREATE TABLE people (region region, name text, n int)")
	d := open(t, manual, `CREATE STREAM visits (name text);
		CREATE CACHE p (region text, name text, n int, PRIMARY KEY (region, name)) WITH (`+inPostgres+`, table = 'people');
		CREATE CACHE r (region text, name text, n int, PRIMARY KEY (region, name)) WITH (`+inRedis+`, key = '{{region}}:{name}');
		CREATE CACHE by_number (n text PRIMARY KEY, name text) WITH (`+inPostgres+`, table = 'people');
		CREATE CACHE by_region (region text PRIMARY KEY) WITH (`+inPostgres+`, table = 'people')`)
	for i, name := range odd {
		pg.Exec(fmt.Sprintf("INSERT INTO people VALUES ('eu', $t$%s$t$, %d)", name, i))
		redis.Do("HSET", "{eu}:"+name, "n", i)
		d.exec("INSERT INTO visits VALUES ($1)", name)
	}
	for _, cache := range []string{"p", "r"} {
		d.want("SELECT n FROM visits v JOIN "+cache+" c ON c.name = v.name AND region = 'eu'", "0; 1; 2; 3; 4")
		d.want("SELECT n FROM visits v JOIN "+cache+" c ON c.name = v.name AND region = v.name", "")
		d.fails("SELECT n FROM visits JOIN "+cache+" USING (name)", "0A000", "use a table")
	}
	for range 4 { // a prepared query keeps part of its plan from its second run on
		d.want("SELECT name FROM by_number WHERE n = '2'", "NULL")
	}
	// A key that PostgreSQL's column cannot hold spoils no other.
	d.want("SELECT c.name FROM (VALUES ('two'), ('2')) v (n) LEFT JOIN by_number c USING (n)", "-; NULL")
	d.fails("SELECT * FROM by_region WHERE region = 'eu'", "22000", "more than one row")
}

func testMistakes(t *testing.T, pg *testserver.PostgresServer, redis *testserver.RedisServer) {
	table := func(options string) string { return "CREATE TABLE t WITH (" + options + ")" }
	cache := func(options string) string { return "CREATE CACHE t (id int PRIMARY KEY) WITH (" + options + ")" }
	d := open(t, manual, "CREATE STREAM s (id int); CREATE TABLE own (id int)")
	for _, c := range [][3]string{
		{table("connector = 'postgress'"), "0A000", "postgres"},
		{table(inPostgres), "22023", `needs the option "table"`},
		{table(inPostgres + ", tabel = 'x'"), "22023", `Did you mean "table"`},
		{table(inPostgres + ", table = 'x', query = 'y'"), "22023", "cannot both"},
		{table(inPostgres + ", table = 'a; b'"), "22023", "a table's name"},
		{table(inPostgres + ", table = 'nowhere'"), "42P01", "nowhere"},
		{table(inPostgres + ", query = 'SELECT 1', refresh = 'often'"), "22023", "a duration"},
		{table(inPostgres + ", query = 'SELECT pg_sleep(5)::text', timeout = '200 ms'"), "08006", "timeout"},
		{table(inPostgres + ", query = 'SELECT 1', password = 'not-open-sesame'"), "08001", "authentication failed"},
		{table("connector = 'postgres', table = 'x', url = '${NO_SUCH_VARIABLE}'"), "22023", "NO_SUCH_VARIABLE"},
		{table("connector = 'postgres', table = 'x', url = '" + pg.URL + "&connect_timeout=soon'"), "22023", "connection string"},
		{table(inPostgres + ", table = '${REDIS_URL}'"), "22023", "a table's name"},
		{"CREATE TABLE t (id int PRIMARY KEY) WITH (" + inPostgres + ", query = 'VALUES (1)')", "42703", "id"},
		{"CREATE TABLE t (id int PRIMARY KEY) WITH (" + inPostgres + ", query = 'SELECT unnest(ARRAY[1, 1]) AS id')", "23505", "(id)=(1)"},
		{cache("ttl = '1 s'"), "22023", "connector"},
		{cache(inRedis + ", key = 'k'"), "22023", `does not use column "id"`},
		{cache(inRedis + ", key = '{idd}'"), "22023", "idd"},
		{cache(inRedis + ", key = '{id}', max_size = 0"), "22023", "number of keys"},
		{cache(inRedis + ", key = '{id}', password = 'not-open-sesame'"), "08001", "WRONGPASS"},
		{cache("connector = 'redis', key = '{id}', url = '" + redis.URL + "/x/y'"), "22023", "not a Redis URL"},
		{"CREATE CACHE t (id int) WITH (" + inRedis + ", key = '{id}')", "42P16", "primary key"},
		{"REFRESH TABLE own", "42809", "no connector"},
	} {
		d.fails(c[0], c[1], c[2])
	}
	d.exec(cache("connector = 'redis', key = '{id}', url = '" + redis.URL + "'"))
	d.exec("CREATE TABLE u WITH (connector = 'postgres', query = 'SELECT 1 AS id', url = '" + pg.URL + "', password = '" + testserver.Password + "')")
	for _, sql := range []string{"SHOW CREATE t", "SHOW CREATE u"} {
		if text := d.rows(sql); strings.Contains(text, testserver.Password) || !strings.Contains(text, ":********@") {
			t.Errorf("%s gave %s", sql, text)
		}
	}
	d.want("SELECT reloptions FROM pg_class WHERE relname IN ('t', 'u')", "-; -")
	for _, name := range []string{"t", "u"} {
		for _, write := range []string{"INSERT INTO %s VALUES (1)", "UPDATE %s SET id = 2", "DELETE FROM %s", "TRUNCATE %s", "CREATE ROUTER r AS INSERT INTO %s SELECT id FROM s"} {
			d.fails(fmt.Sprintf(write, name), "42809", "")
		}
	}
	for _, query := range []string{"SELECT * FROM t", "SELECT 1 FROM s JOIN t ON s.id < t.id", "SELECT 1 FROM s FULL JOIN t USING (id)", "SELECT 1 FROM t LEFT JOIN s USING (id)"} {
		d.fails(query, "0A000", "use a table")
	}
	d.fails("CREATE MATERIALIZED VIEW v AS SELECT id FROM own JOIN t USING (id)", "0A000", "each event")
	d.fails("ALTER CACHE t SET (tll = '1 s')", "22023", "ttl")

	redis.Do("HSET", "5", "any", "thing")
	d.exec("CREATE STREAM known (id int); CREATE ROUTER r AS INSERT INTO known SELECT id FROM s JOIN t USING (id); INSERT INTO s VALUES (4), (5)")
	d.want("SELECT * FROM known", "5")
	d.fails("DROP CACHE t", "2BP01", "router r")
	d.exec("DROP CACHE t CASCADE; DROP TABLE u")
	d.want("SELECT count(*) FROM freshet.connectors", "0")
}

func testRefresh(t *testing.T, pg *testserver.PostgresServer) {
	pg.Exec("CREATE TABLE limits (id int, max int); INSERT INTO limits VALUES (1, 10), (2, 20), (3, 30)")
	const create = "CREATE TABLE limits (id int PRIMARY KEY, max int) WITH (" + inPostgres + ", table = 'limits', refresh = '%s');"
	const status = "SELECT state, last_refresh::time, last_error IS NOT NULL FROM freshet.connectors"
	d := open(t, manual, fmt.Sprintf(create, "10 seconds")+
		"CREATE STREAM changes AS CHANGES(SELECT * FROM limits ORDER BY id); CREATE STREAM sums AS SELECT sum(max) FROM limits")
	live := open(t, engine.Options{}, fmt.Sprintf(create, "20 ms"))
	pg.Exec("UPDATE limits SET max = 25 WHERE id = 2; DELETE FROM limits WHERE id = 3; INSERT INTO limits VALUES (4, 1)")
	live.await("SELECT sum(max) FROM limits", "36")
	d.exec("ADVANCE CLOCK BY '9 seconds'")
	d.want("SELECT * FROM sums", "60")
	d.exec("ADVANCE CLOCK BY '1 second'; REFRESH TABLE limits")
	d.want("SELECT * FROM changes OFFSET 3", "-,2,20; -,3,30; +,2,25; +,4,1")
	d.want("SELECT * FROM sums", "60; 36")

	pg.Kill()
	d.exec("ADVANCE CLOCK BY '10 seconds'")
	d.want(status, "failing,00:00:10,t")
	d.fails("REFRESH TABLE limits", "08001", "cannot reach PostgreSQL")
	pg.Start()
	pg.Exec("INSERT INTO limits VALUES (4, 2)")
	d.fails("REFRESH TABLE limits", "23505", "(id)=(4)")
	d.want("SELECT * FROM limits ORDER BY id", "1,10; 2,25; 4,1")
	pg.Exec("DELETE FROM limits WHERE max = 1")
	d.exec("REFRESH TABLE limits")
	d.want(status, "ok,00:00:20,t")
	live.await("SELECT sum(max) FROM limits", "37")
}

// testRestart opens a copy of a running engine's folder, as a crash would leave it,
// and then the folder that a clean stop leaves.
func testRestart(t *testing.T, pg *testserver.PostgresServer, redis *testserver.RedisServer) {
	pg.Exec("CREATE TABLE rates (n int); INSERT INTO rates VALUES (1)")
	redis.Do("HSET", "card:1", "name", "before")
	stopped, crashed := t.TempDir(), t.TempDir()
	d := open(t, engine.Options{Data: stopped}, payments+`INSERT INTO pay VALUES (1, 1);
		CREATE TABLE rates WITH (`+inPostgres+`, table = 'rates', refresh = '20 ms');
		CREATE CACHE cards (id int PRIMARY KEY, name text) WITH (`+inRedis+`, key = 'card:{id}', ttl = '0');`+enriched+`
		CREATE MATERIALIZED VIEW recent AS SELECT name, count(*) FROM pay [ROWS 2] JOIN cards ON id = card GROUP BY 1;
		INSERT INTO pay VALUES (2, 1)`)
	d.want("SELECT * FROM rich, recent", "1,before,before,2; 2,before,before,2")
	redis.Do("HSET", "card:1", "name", "after")
	pg.Stop()
	redis.Stop()
	d.exec("INSERT INTO pay VALUES (3, 1)")
	must(t, os.CopyFS(crashed, os.DirFS(stopped)))
	must(t, d.engine.Close())

	engines := []db{open(t, engine.Options{Data: stopped}, ""), open(t, engine.Options{Data: crashed}, "")}
	for _, d := range engines {
		d.want("SELECT * FROM rich", "1,before; 2,before")
		d.want("SELECT * FROM rates", "1")
	}
	pg.Start()
	redis.Start()
	pg.Exec("UPDATE rates SET n = 2")
	for _, d := range engines {
		d.await("SELECT * FROM rich", "1,before; 2,before; 3,after")
		d.await("SELECT * FROM recent ORDER BY 1", "after,1; before,1")
		d.await("SELECT * FROM rates", "2")
	}
}

func TestFile(t *testing.T) {
	dir := t.TempDir()
	save := func(text string) { must(t, os.WriteFile(filepath.Join(dir, "sensors.csv"), []byte(text), 0o600)) }
	save("id,place\n1,kiln\n2,press\n")
	d := open(t, engine.Options{ManualClock: true, Files: dir}, `
		CREATE TABLE inferred WITH (connector = 'file', path = 'sensors.csv');
		CREATE TABLE sensors (place text, id int PRIMARY KEY) WITH (connector = 'file', path = 'sensors.csv', refresh = '1 minute')`)
	d.want("SELECT id + 1, place FROM inferred", "2,kiln; 3,press")
	save("id;place\n1;kiln\n3;dryer\n")
	d.exec("ADVANCE CLOCK BY '1 minute'")
	d.want("SELECT * FROM sensors", "kiln,1; dryer,3")
	save("id,place\none,kiln\n")
	d.fails("REFRESH TABLE sensors", "22P02", "one")
	d.want("SELECT * FROM sensors", "kiln,1; dryer,3")
	d.fails("CREATE TABLE t WITH (connector = 'file', path = '../sensors.csv')", "42501", "outside")
}
