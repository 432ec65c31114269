//go:build unix

package outsidetest

import (
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/freshet-sql/freshet/engine"
)

func TestBadMessages(t *testing.T) {
	t.Parallel()
	b := startKafka(t, 1)
	b.publish(`{"n": 1, "v": 5}`, `{"n": 2`, `{"n": "x"}`, `{"v": 1}`, `[{"n": 3, "v": 1}, {"n": 4, "v": -1}]`, "\xff\x00",
		`[{"n": 5, "v": null}, {"n": 7, "extra": [1]}]`, `{"n": 6}`, `[]`, `{"n": 8, "v": 2}`)
	d := open(t, manual, "CREATE STREAM s (n bigint, v int DEFAULT 9 CHECK (v > 0)) WITH (time = 'n', lateness = '0');"+b.source(""))
	d.await("SELECT * FROM s", "1,5; 5,-; 7,9; 8,2")
	d.want("SELECT data->'offset', object, reason, data->>'payload' FROM freshet.rejects WHERE reason <> 'late' ORDER BY 1",
		`1,feed,malformed,{"n": 2; 2,feed,malformed,{"n": "x"}; 3,feed,error,{"v": 1}; `+
			`4,feed,error,[{"n": 3, "v": 1}, {"n": 4, "v": -1}]; 5,feed,malformed,\xff00`)
	d.want("SELECT object, data FROM freshet.rejects WHERE reason = 'late'", `s,{"n": 6, "v": 9}`)
	d.want(feedStatus, "ok,4,0")

	must(t, b.server.Cluster.CreateTopic("lines", 1, nil))
	must(t, b.client.ProduceSync(t.Context(), &kgo.Record{Topic: "lines", Value: []byte("a;b\n1;\"x;y\"\n2;z")}).FirstErr())
	d.exec(`CREATE STREAM c (a int, b text); CREATE SOURCE lines INTO c WITH (connector = 'kafka', topic = 'lines',
		brokers = '` + b.server.Addr + `', format = 'csv', delimiter = ';', header = true)`)
	d.await("SELECT * FROM c", "1,x;y; 2,z")
}

func TestSourceQuery(t *testing.T) {
	t.Parallel()
	b, o := startKafka(t, 2), engine.Options{ManualClock: true, Data: t.TempDir()}
	produce := func(r kgo.Record) { must(t, b.client.ProduceSync(t.Context(), &r).FirstErr()) }
	produce(kgo.Record{
		Partition: 1, Key: []byte("pump"), Headers: []kgo.RecordHeader{{Key: "site", Value: []byte("it's north")}},
		Value: []byte(`{"batch": {"readings": [{"n": 1}, {"n": -5}, {"n": 2}]}}`),
	})
	b.to(1, `{"batch": {"readings": [{"n": 3}, {"n": "many"}]}}`, `not json`, `{"batch": {"readings": [{"n": 4}]}}`)
	produce(kgo.Record{Partition: 1, Key: []byte("a tombstone")})
	d := open(t, o, `CREATE STREAM s (n int, at text, key text, site text, unit text DEFAULT 'C');
		CREATE FUNCTION scaled(n int) RETURNS int RETURN n * 10;`+b.source("")+` AS
		SELECT key, scaled((r->>'n')::int) AS n, headers->>'site' AS site, concat_ws('/', topic, partition, m.offset) AS at
		FROM message m, jsonb_array_elements(payload->'batch'->'readings') r WHERE (r->>'n')::int > 0`)
	d.await("SELECT * FROM s", "10,events/1/0,pump,it's north,C; 20,events/1/0,pump,it's north,C; 40,events/1/3,-,-,C")
	d.await("SELECT data->'offset', reason FROM freshet.rejects ORDER BY 1", "1,error; 2,malformed")
	d.fails("DROP FUNCTION scaled", "2BP01", "source feed")
	d.exec(`ALTER STREAM s RENAME COLUMN n TO m; ALTER STREAM s ADD COLUMN extra int DEFAULT 7; ALTER STREAM s RENAME TO message;
		CREATE OR REPLACE FUNCTION scaled(n int) RETURNS int RETURN n * 100`)
	must(t, d.engine.Close())
	b.to(1, `{"batch": {"readings": [{"n": 5}]}}`)
	d = open(t, o, "")
	d.await("SELECT m, extra FROM message", "10,7; 20,7; 40,7; 500,7")
	if shown := d.rows("SHOW CREATE feed"); !strings.Contains(shown, "FROM message") {
		t.Errorf("SHOW CREATE gives %s", shown)
	}

	d.exec("DROP SOURCE feed; CREATE STREAM s (n int, line text); CREATE TABLE t (n int);" +
		b.source(", format = 'text'") + ` AS SELECT "offset", upper(payload) FROM message WHERE payload LIKE 'not%' AND published < '2200-01-01'`)
	d.await("SELECT * FROM s", "2,NOT JSON")
	d.exec("DROP SOURCE feed")
	for query, code := range map[string]string{
		"SELECT count(*) FROM message": "0A000", "SELECT DISTINCT partition FROM message": "0A000", "SELECT n FROM t": "0A000",
		"SELECT n FROM message, t": "0A000", "SELECT partition FROM message LIMIT 1": "0A000", "SELECT 1": "0A000",
		"SELECT paylod FROM message": "42703", "SELECT key FROM message": "42804", "SELECT 1, 2, 3 FROM message": "42601",
		"SELECT 1 AS line, key AS nn FROM message": "42804",
	} {
		d.fails(b.source("")+" AS "+query, code, "")
	}
}

func TestPauseAndAlterSource(t *testing.T) {
	t.Parallel()
	b, o := startKafka(t, 1), engine.Options{ManualClock: true, Data: t.TempDir()}
	b.publish(numbered(1, 2)...)
	d := open(t, o, byNumber+b.source(""))
	d.await(allNumbers, "1; 2")
	d.exec("ALTER SOURCE feed PAUSE")
	b.publish(numbered(3, 4)...)
	must(t, d.engine.Close())
	d = open(t, o, "INSERT INTO s VALUES (9)") // it waits for the source
	d.want(feedStatus, "paused,2,-")
	d.want(allNumbers, "1; 2")
	d.exec("ALTER SOURCE feed SET (idle_after = '0'); ALTER SOURCE feed RESUME")
	d.await(allNumbers, "1; 2; 3; 4; 9")

	d.exec("CLOSE STREAM s")
	b.publish(numbered(5, 5)...)
	d.await("SELECT state, last_error FROM freshet.connectors", `failing,stream "s" is closed`)
	d.exec("TRUNCATE s")
	d.await(allNumbers, "5")
	d.want(reasons, "")
	d.fails("ALTER SOURCE feed SET (topic = 'other')", "0A000", "fixed")
	d.fails("ALTER SOURCE feed SET (format = 'xml')", "22023", "'json', 'csv'")
	d.fails("ALTER STREAM s RESET (lateness)", "22023", "must state its lateness")
}

func TestCatchingUpMakesNothingLate(t *testing.T) {
	t.Parallel()
	b := startKafka(t, 3) // the last stays empty
	// So many events are ahead that their partition is left unread for a while.
	var early, far []string
	for n := 0; n < 200_000; n += 1000 {
		far = append(far, strings.Join(numbered(1_000_001+n, 1_001_000+n), "\n"))
		early = append(early, strings.Join(numbered(1+n, 500+n), "\n"))
	}
	b.to(0, far...)
	b.to(1, early...)
	d := open(t, manual, byNumber+b.source(", idle_after = '0'"))
	d.await("SELECT count(*) FROM s", "300000")
	d.want(reasons, "")
}

func TestSourcesWaitForEachOther(t *testing.T) {
	t.Parallel()
	b, other := startKafka(t, 2), startKafka(t, 1)
	other.publish(numbered(1, 2)...)
	b.to(0, numbered(10, 11)...)
	d := open(t, manual, byNumber+"CREATE SOURCE other INTO s WITH ("+other.options+", paused = true, idle_after = '0');"+b.source(", idle_after = '1 hour'"))
	d.await(feedStatus, "ok,2,0")
	b.to(1, numbered(5, 5)...)
	d.await(feedStatus, "ok,3,0")
	d.want(allNumbers, "")
	d.exec("ALTER SOURCE other RESUME")
	d.await(allNumbers, "1; 2; 5")
	b.to(0, numbered(9, 9)...) // it is late for its own partition
	d.await(reasons, "late")
	d.exec("ALTER SOURCE feed SET (idle_after = '0')")
	d.await(allNumbers, "1; 2; 5; 10; 11")
}

func TestIdleTimeoutWaitsForSources(t *testing.T) {
	t.Parallel()
	b, o := startKafka(t, 1), engine.Options{ManualClock: true, Data: t.TempDir()}
	b.publish(numbered(1000, 1000)...)
	d := open(t, o, "CREATE STREAM s (n bigint) WITH (time = 'n', lateness = '1 second', idle_timeout = '1 minute');"+b.source(""))
	d.await(feedStatus, "ok,1,0")
	b.crash()
	d.await(feedState, "failing")
	d.exec("ADVANCE CLOCK BY '1 hour'")
	must(t, d.engine.Close())
	d = open(t, o, "ADVANCE CLOCK BY '1 hour'")
	b.back()
	d.await(feedStatus, "ok,1,0")
	b.publish(numbered(500, 500)...)
	d.await(feedStatus, "ok,2,0")
	d.want(allNumbers, "")
	d.exec("ADVANCE CLOCK BY '1 minute'")
	d.await(allNumbers, "500; 1000")
}

func TestSourceMistakes(t *testing.T) {
	t.Parallel()
	d := open(t, manual, "CREATE STREAM s (n bigint); CREATE STREAM timed (n bigint) WITH (time = 'n')")
	for _, c := range [][3]string{
		{"connector = 'kafak'", "0A000", "kafka"},
		{"connector = 'kafka', brokers = '127.0.0.1:1', topics = 't'", "22023", `"topic"`},
		{"connector = 'kafka', brokers = '127.0.0.1:1', topic = 't', start = 'soon'", "22023", "'earliest'"},
		{"connector = 'kafka', brokers = '127.0.0.1:1', topic = 't', format = 'bytes'", "22023", "FROM message"},
		{"connector = 'kafka', brokers = '127.0.0.1:1', topic = 't', tls_ca = 'ca.pem'", "42501", "files"},
		{"connector = 'nats', url = 'nats://127.0.0.1:1'", "22023", `"subject"`},
		{"connector = 'nats', url = '${NO_SUCH_URL}', subject = 's'", "22023", "NO_SUCH_URL"},
		{"connector = 'mqtt', url = 'unix:///socket', topic = 't'", "22023", "not an MQTT URL"},
		{"connector = 'mqtt', url = 'mqtt://127.0.0.1:1', topic = 'a/#/b'", "22023", "topic filters"},
	} {
		d.fails("CREATE SOURCE feed INTO s WITH ("+c[0]+")", c[1], c[2])
	}
	d.fails("CREATE SOURCE feed INTO timed WITH (connector = 'mqtt', url = 'mqtt://127.0.0.1:1', topic = 't')", "22023", "must state its lateness")
}
