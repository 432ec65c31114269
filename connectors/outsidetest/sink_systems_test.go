//go:build unix

package outsidetest

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/freshet-sql/freshet/engine"
	"github.com/freshet-sql/freshet/internal/testserver"
	"github.com/freshet-sql/freshet/internal/testserver/kafkaserver"
	"github.com/freshet-sql/freshet/internal/testserver/natsserver"
)

// systems are the servers that sinks write to.
type systems struct {
	t     *testing.T
	pg    *testserver.PostgresServer
	nats  *natsserver.Server
	kafka *kafkaserver.Server
}

const toNATS, toKafka = "connector = 'nats', url = '${NATS_URL}'", "connector = 'kafka', brokers = '${BROKERS}'"

func TestSinkSystems(t *testing.T) {
	s := systems{t, testserver.Postgres(t), natsserver.Start(t), kafkaserver.Start(t, kfake.SeedTopics(1, "keyed", "killed"))}
	t.Setenv("POSTGRES_URL", s.pg.URL)
	t.Setenv("NATS_URL", s.nats.URL)
	t.Setenv("BROKERS", s.kafka.Addr)
	run := func(name string, test func(systems)) {
		t.Run(name, func(t *testing.T) { test(systems{t, s.pg, s.nats, s.kafka}) })
	}
	run("append", systems.testAppend)
	run("mirror", systems.testMirror)
	run("subjects", systems.testSubjects)
	run("records", systems.testRecords)
	run("unlogged", systems.testUnlogged)
	run("kills", systems.testKills)
}

// selected returns the rows of a query in PostgreSQL, as db.rows does.
func (s systems) selected(sql string) string {
	s.t.Helper()
	conn, err := pgconn.Connect(s.t.Context(), s.pg.URL)
	must(s.t, err)
	result := conn.ExecParams(s.t.Context(), sql, nil, nil, nil, nil).Read()
	must(s.t, result.Err)
	must(s.t, conn.Close(s.t.Context()))
	var lines []string
	for _, row := range result.Rows {
		texts := slices.Repeat([]string{"-"}, len(row))
		for i, v := range row {
			if v != nil {
				texts[i] = string(v)
			}
		}
		lines = append(lines, strings.Join(texts, ","))
	}
	return strings.Join(lines, "; ")
}

func (s systems) want(what, got, want string) {
	s.t.Helper()
	if got != want {
		s.t.Errorf("%s\n got %.500s\nwant %.500s", what, got, want)
	}
}

func (s systems) wantSelected(sql, want string) {
	s.t.Helper()
	s.want(sql, s.selected(sql), want)
}

func (s systems) testAppend() {
	var columns, values, texts []string
	for i, sample := range append(samples, [2]string{"text", awkward}) {
		columns, values, texts = append(columns, fmt.Sprintf(`"c ""%d" %s`, i, sample[0])), append(values, "$v$"+sample[1]+"$v$"), append(texts, sample[1])
	}
	list := "(" + strings.Join(columns, ", ") + ")"
	s.pg.Exec(`CREATE SCHEMA "o'ut"; CREATE TABLE "o'ut".copied ` + list + "; CREATE TABLE keyed " + list + `; ALTER TABLE keyed ADD UNIQUE ("c ""2");
		CREATE TABLE small (id serial, n smallint CHECK (n <> 5))`)
	d := open(s.t, manual, "CREATE STREAM s "+list+`; CREATE STREAM ns (n int);
		CREATE SINK copied FROM s WITH (`+inPostgres+`, table = '"o''ut".copied');
		CREATE SINK keyed FROM s WITH (`+inPostgres+`, table = 'keyed', key = 'c "2');
		CREATE SINK small FROM ns WITH (`+inPostgres+`, table = 'small');
		INSERT INTO s VALUES (`+strings.Join(values, ", ")+`); INSERT INTO s SELECT * FROM s; INSERT INTO s DEFAULT VALUES;
		INSERT INTO ns VALUES (1), (2), (70000), (4), (5), (6), (7)`)
	d.await(lags, "0")
	row := strings.Join(texts, ",")
	s.wantSelected(`SELECT * FROM "o'ut".copied`, row+"; "+row+"; -"+strings.Repeat(",-", len(samples)))
	s.wantSelected("SELECT * FROM keyed", row)
	s.wantSelected("SELECT n FROM small ORDER BY id", "1; 2; 4; 6; 7")
	d.want("SELECT object, data->'n' FROM freshet.rejects ORDER BY 1, 2", "keyed,-; small,5; small,70000")

	d.fails("CREATE SINK x FROM ns WITH ("+inPostgres+", table = 'missing')", "42P01", `CREATE TABLE "missing" (n integer)`)
	d.fails("CREATE SINK x FROM ns WITH ("+inPostgres+", table = 'keyed')", "42703", `column "n"`)
	d.fails("CREATE SINK x FROM ns WITH ("+inPostgres+", table = 'small', key = 'n')", "42P10", "unique")
	d.fails("CREATE SINK x FROM ns WITH ("+inPostgres+", table = 'small', key = 'm')", "42703", "not a column")
	d.fails("CREATE SINK x FROM ns WITH ("+inPostgres+", table = 'small', password = 'wrong')", "08001", "password")
	d.fails("CREATE TABLE t (n int); CREATE SINK x FROM t WITH ("+inPostgres+", table = 'small')", "42P16", "no primary key")

	// What is wrong with the table, and not with a row, is waited out.
	s.pg.Exec("ALTER TABLE small RENAME TO away")
	d.exec("INSERT INTO ns VALUES (8)")
	d.await("SELECT state, lag, last_error LIKE '%does not exist' FROM freshet.connectors WHERE name = 'small'", "failing,1,t")
	s.pg.Exec("ALTER TABLE away RENAME TO small")
	d.await(lags, "0")
	s.wantSelected("SELECT count(*), max(n) FROM small", "6,8")
}

func (s systems) testMirror() {
	// A step is one transaction, so a key whose row changes is never deleted on the way.
	s.pg.Exec(`CREATE TABLE totals (k text PRIMARY KEY, total bigint, born serial)`)
	const view = " MATERIALIZED VIEW totals AS SELECT k, sum(v) AS total FROM s [ROWS %d] GROUP BY k;"
	d := open(s.t, manual, "CREATE STREAM s (k text, v int); CREATE"+fmt.Sprintf(view, 3)+`INSERT INTO s VALUES ('a', 1), ('b', 2);
		CREATE SINK mirror FROM totals WITH (`+inPostgres+", table = 'totals', batch_rows = 1)")
	check := func(sql, want string) {
		s.t.Helper()
		d.exec(sql)
		d.await(lags, "0")
		s.wantSelected("SELECT k, total FROM totals ORDER BY k", want)
	}
	check("", "a,1; b,2")
	born := s.selected("SELECT born FROM totals WHERE k = 'b'")
	check("INSERT INTO s VALUES ('b', 3), ('c', 4)", "b,5; c,4")
	s.wantSelected("SELECT born FROM totals WHERE k = 'b'", born)
	check("CREATE OR REPLACE"+fmt.Sprintf(view, 4), "a,1; b,5; c,4")
	check("INSERT INTO s VALUES (NULL, 1), ('', 1), ('', 1), ('', 1), ('', 1)", ",4")
	check("TRUNCATE s", "")
}

// stream makes one of JetStream with the least duplicate window, which then cannot be
// what keeps a row from arriving twice.
func (s systems) stream(name string) {
	_, err := s.nats.Connect().CreateStream(s.t.Context(), jetstream.StreamConfig{
		Name: name, Subjects: []string{name + ".>"}, Duplicates: 100 * time.Millisecond, MaxMsgSize: 1000,
	})
	must(s.t, err)
}

// messages returns the subjects and the payloads that a stream has.
func (s systems) messages(name string) (subjects, payloads []string) {
	stream, err := s.nats.Connect().Stream(s.t.Context(), name)
	must(s.t, err)
	consumer, err := stream.CreateConsumer(s.t.Context(), jetstream.ConsumerConfig{AckPolicy: jetstream.AckNonePolicy})
	must(s.t, err)
	for left := int(stream.CachedInfo().State.Msgs); left > len(subjects); {
		batch, err := consumer.Fetch(min(left-len(subjects), 1000))
		must(s.t, err)
		for m := range batch.Messages() {
			subjects, payloads = append(subjects, m.Subject()), append(payloads, string(m.Data()))
		}
		must(s.t, batch.Error())
	}
	return subjects, payloads
}

func (s systems) testSubjects() {
	s.stream("by")
	d := open(s.t, manual, "CREATE STREAM s (n int, k text, pad text); CREATE SINK k FROM s WITH ("+toNATS+", subject = 'by.{k}.n{n}', format = 'csv')")
	d.exec(`INSERT INTO s VALUES (1, $1, NULL), (2, 'a', repeat('x', 2000)), (3, '', NULL), (4, 'a', repeat('x', 2000000)), (5, NULL, NULL),
		(6, repeat('k', 5000), NULL), (7, 'é', 'z')`, awkward)
	d.await(lags, "0")
	subjects, payloads := s.messages("by")
	s.want("subjects", strings.Join(subjects, " "), `by.%2E%2E/a%2Eb%20%2A%3E%20'q'%20"r",%20\N%0D%0AX-Evil:%20{n}%25.n1 by.%.n3 by.%00.n5 by.é.n7`)
	s.want("payloads", strings.Join(payloads[1:], " "), `3,"", 5,, 7,é,z`)
	d.want("SELECT data->'n' FROM freshet.rejects", "2; 4; 6")
	d.fails("CREATE SINK x FROM s WITH ("+toNATS+", subject = 'nowhere')", "42704", "nats stream add")
	d.fails("CREATE SINK x FROM s WITH ("+toNATS+", subject = 'by.*')", "22023", "wildcard")
	d.fails("CREATE SINK x FROM s WITH ("+toNATS+", subject = 'by.{kk}')", "22023", "not a column")
}

// records returns those of a topic's one partition, up to the first that last picks.
func (s systems) records(topic string, last func(*kgo.Record) bool) (records []*kgo.Record) {
	client := s.kafka.Connect(kgo.ConsumeTopics(topic))
	defer client.Close()
	ctx, cancel := context.WithTimeout(s.t.Context(), time.Minute)
	defer cancel()
	for !slices.ContainsFunc(records, last) {
		fetches := client.PollFetches(ctx)
		must(s.t, fetches.Err())
		records = append(records, fetches.Records()...)
	}
	return records
}

func (s systems) testRecords() {
	d := open(s.t, manual, "CREATE STREAM s (k text, pad text); CREATE SINK k FROM s WITH ("+toKafka+", topic = 'keyed', key = 'k')")
	// The first attempt fails in a way that the client does not try again.
	s.kafka.Cluster.ControlKey(int16(kmsg.Produce), func(request kmsg.Request) (kmsg.Response, error, bool) {
		response := request.ResponseKind().(*kmsg.ProduceResponse)
		for _, topic := range request.(*kmsg.ProduceRequest).Topics {
			response.Topics = append(response.Topics, kmsg.ProduceResponseTopic{Topic: topic.Topic, TopicID: topic.TopicID,
				Partitions: []kmsg.ProduceResponseTopicPartition{{ErrorCode: kerr.TopicAuthorizationFailed.Code}}})
		}
		return response, nil, true
	})
	d.exec("INSERT INTO s VALUES ('a', NULL)")
	d.await("SELECT lag, last_error LIKE '%AUTHORIZATION%' FROM freshet.connectors", "0,t")
	d.exec("INSERT INTO s VALUES ('b', NULL), ('big', repeat('x', 2000000)), ('{k}', 'z')")
	d.await(lags, "0")
	var got []string
	for _, r := range s.records("keyed", func(r *kgo.Record) bool { return string(r.Key) == "{k}" }) {
		_, number, _ := strings.Cut(string(r.Headers[0].Value), "-")
		got = append(got, fmt.Sprintf("%s=%s %s %s", r.Headers[0].Key, number, r.Key, r.Value))
	}
	s.want("records", strings.Join(got, "; "),
		`idempotency-key=1 a {"k":"a","pad":null}; idempotency-key=2 b {"k":"b","pad":null}; idempotency-key=4 {k} {"k":"{k}","pad":"z"}`)
	d.want("SELECT data->>'k' FROM freshet.rejects", "big")
	d.fails("CREATE SINK x FROM s WITH ("+toKafka+", topic = 'missing')", "42704", "no topic")
	d.fails("CREATE SINK x FROM s WITH ("+toKafka+", topic = 'keyed', key = 'kk')", "22023", "a column")
}

// testUnlogged restarts an engine whose rows have arrived, but which has not logged that.
func (s systems) testUnlogged() {
	s.stream("once")
	s.pg.Exec("CREATE TABLE once (n int)")
	dir, crashed, backup := s.t.TempDir(), s.t.TempDir(), s.t.TempDir()
	const pause, resume = "ALTER SINK p PAUSE; ALTER SINK n PAUSE;", "ALTER SINK p RESUME; ALTER SINK n RESUME;"
	d := open(s.t, engine.Options{Data: dir}, "CREATE STREAM s (n int); CREATE SINK p FROM s WITH ("+inPostgres+", table = 'once');"+
		"CREATE SINK n FROM s WITH ("+toNATS+", subject = 'once.n', format = 'csv'); INSERT INTO s VALUES (1)")
	d.await(lags, "0")
	d.exec(pause + "CHECKPOINT")
	must(s.t, os.CopyFS(backup, os.DirFS(dir)))
	d.exec("INSERT INTO s VALUES (2), (3)")
	must(s.t, os.CopyFS(crashed, os.DirFS(dir)))
	d.exec(resume)
	d.await(lags, "0")
	must(s.t, d.engine.Close())
	js, probes := s.nats.Connect(), 0
	eventually(s.t, "the duplicate window to pass", func() bool {
		ack, err := js.Publish(s.t.Context(), "once.n", []byte("probe"), jetstream.WithMsgID("probe"))
		if must(s.t, err); !ack.Duplicate {
			probes++
		}
		return probes == 2
	})

	d = open(s.t, engine.Options{Data: crashed}, "INSERT INTO s VALUES (4);"+resume)
	d.await(lags, "0")
	s.wantSelected("SELECT n FROM once", "1; 2; 3; 4")
	_, payloads := s.messages("once")
	s.want("messages", strings.Join(payloads, " "), "1 2 3 probe probe 4")
	open(s.t, engine.Options{Data: backup}, "ALTER SINK p RESUME").
		await("SELECT state, last_error LIKE '%restoring a backup%' FROM freshet.connectors WHERE name = 'p'", "failing,t")
}
