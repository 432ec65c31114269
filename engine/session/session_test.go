package session_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/engine/session"
	textio "github.com/freshet-sql/freshet/internal/funcs/core"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// client drives a session, and writes down all that it is told.
type client struct {
	*session.Session
	t     *testing.T
	core  *core.Core
	stdin io.Reader
	// waiting is called before each wait for a subscription.
	waiting func()
	heard   []string
}

func open(t *testing.T, setup string) *client {
	t.Helper()
	c, err := core.Open(core.Options{ManualClock: true})
	must(t, err)
	t.Cleanup(func() { must(t, c.Close()) })
	first := connect(t, c)
	if said := first.simple(setup); strings.Contains(said, "ERROR") {
		t.Fatal(said)
	}
	return first
}

func connect(t *testing.T, engine *core.Core) *client {
	t.Helper()
	c := &client{t: t, core: engine, waiting: func() {}}
	var err error
	c.Session, err = session.New(engine, session.Options{Client: c})
	must(t, err)
	t.Cleanup(c.Close)
	return c
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (c *client) Notice(n sqlerr.Notice)                        { c.hear("NOTICE " + n.Message) }
func (c *client) CopyIn(bool, int) (io.Reader, error)           { return c.stdin, nil }
func (c *client) CopyOut(bool, int) (session.CopyWriter, error) { return stdout{c}, nil }
func (c *client) Flush() error                                  { c.waiting(); return nil }
func (c *client) hear(s string)                                 { c.heard = append(c.heard, s) }

type stdout struct{ *client }

func (stdout) Close() error { return nil }

func (o stdout) WriteRows(data []byte, ends []int) error {
	start := 0
	for _, end := range ends {
		o.hear(string(data[start:end]))
		start = end
	}
	return nil
}

func (c *client) failed(err error) bool {
	if err != nil {
		e := sqlerr.From(err)
		c.hear(strings.TrimSpace(fmt.Sprint("ERROR ", e.Code, " ", e.Where)))
	}
	return err != nil
}

func (c *client) said() string {
	defer func() { c.heard = nil }()
	return strings.Join(c.heard, "; ")
}

func (c *client) finish(ctx context.Context, p *session.Portal) bool {
	for {
		rows, err := p.Next(ctx, 0)
		if c.failed(err) {
			return false
		}
		if rows == nil {
			c.hear(p.Tag())
			return true
		}
		for i := range rows.N {
			cells := make([]string, len(rows.Cols))
			for j, column := range rows.Cols {
				if cells[j] = "NULL"; !column.IsNull(i) {
					cells[j] = string(textio.AppendText(nil, column.Type, column.Value(i), c.Env()))
				}
			}
			c.hear(strings.Join(cells, " "))
		}
	}
}

func (c *client) simple(sql string) string { return c.simpleIn(c.t.Context(), sql) }

func (c *client) simpleIn(ctx context.Context, sql string) string {
	statements, err := c.Parse(sql)
	c.failed(err)
	for _, st := range statements {
		if p, err := c.Start(ctx, st); c.failed(err) || !c.finish(ctx, p) {
			break
		}
	}
	return c.said()
}

// extended is Parse, Bind and Execute, without a Sync.
func (c *client) extended(sql string, args ...string) string {
	ctx := c.t.Context()
	if st, err := c.Prepare(ctx, "", sql, nil); !c.failed(err) {
		var raw [][]byte
		for _, arg := range args {
			raw = append(raw, []byte(arg))
		}
		if p, err := c.Bind(ctx, "", st, raw, nil, nil); !c.failed(err) {
			c.finish(ctx, p)
		}
	}
	return c.said()
}

func (c *client) equal(got, want string) {
	c.t.Helper()
	if got != want {
		c.t.Errorf("\n got %q\nwant %q", got, want)
	}
}

func (c *client) expect(sql, want string) {
	c.t.Helper()
	c.equal(c.simple(sql), want)
}

func TestDescribe(t *testing.T) {
	c := open(t, "CREATE STREAM s (ts timestamp, sym varchar(4)) WITH (time = 'ts'); PREPARE p AS SELECT 1 AS one")
	for sql, want := range map[string]string{
		"":                                    "[] none",
		"SELECT":                              "[] []",
		"SELECT $1, sym FROM s WHERE ts > $2": "[text timestamp] [?column? text sym varchar]",
		"INSERT INTO s VALUES ($2, $1)":       "[varchar timestamp] none",
		"ADVANCE STREAM s TO $1":              "[timestamp] none",
		"ADVANCE CLOCK BY $1":                 "[interval] none",
		"SHOW timezone":                       "[] [TimeZone text]",
		"EXECUTE p":                           "[] [one int4]",
		"EXPLAIN SELECT 1 + $1":               "[int4] [QUERY PLAN text]",
		"DECLARE c CURSOR FOR SUBSCRIBE SELECT sym FROM s WHERE ts > $1": "[timestamp] none",
		"SUBSCRIBE s": "[] [seq int8 time timestamp op text ts timestamp sym varchar]",
	} {
		st, err := c.Prepare(t.Context(), "", sql, nil)
		must(t, err)
		params, columns, err := c.Describe(t.Context(), st)
		must(t, err)
		var paramNames, columnNames []string
		for _, p := range params {
			paramNames = append(paramNames, p.Name())
		}
		for _, f := range columns {
			columnNames = append(columnNames, f.Name, f.Type.Name())
		}
		if got := fmt.Sprint(paramNames, columnNames); columns != nil {
			c.equal(got, want)
		} else {
			c.equal(fmt.Sprint(paramNames, " none"), want)
		}
	}
	c.equal(c.extended("SELECT $2::int"), "ERROR 42P18")
	c.equal(c.extended("SELECT 1; SELECT 2"), "ERROR 42601")
	c.equal(c.extended("SELECT $1::int", "x"), "ERROR 22P02 parameter $1")
	c.equal(c.extended("SELECT $1::int"), "ERROR 08P01")
}

func TestStatementsUpToSyncAreOneTransaction(t *testing.T) {
	c := open(t, "CREATE TABLE t (n int)")
	other := connect(t, c.core)
	c.equal(c.extended("INSERT INTO t VALUES ($1)", "1"), "INSERT 0 1")
	c.equal(c.extended("SELECT 1 / (n - 1) FROM t"), "ERROR 22012")
	c.equal(c.extended("INSERT INTO t VALUES ($1), ($2)", "2", "3"), "INSERT 0 2")
	other.expect("SELECT n FROM t", "SELECT 0")
	must(t, c.Sync(t.Context()))
	other.expect("SELECT n FROM t", "2; 3; SELECT 2")
}

func TestBindKeepsNothing(t *testing.T) {
	c := open(t, "")
	st, err := c.Prepare(t.Context(), "", "SELECT $1, $2, $3", []types.Type{types.Text, types.Int2, types.Text})
	must(t, err)
	text := []byte("a long argument")
	p, err := c.Bind(t.Context(), "", st, [][]byte{text, {1, 0}, nil}, []int16{0, 1, 0}, nil)
	must(t, err)
	clear(text)
	c.finish(t.Context(), p)
	c.equal(c.said(), "a long argument 256 NULL; SELECT 1")
}

func TestPortalIsSuspendedAndFetched(t *testing.T) {
	c := open(t, "BEGIN")
	st, err := c.Prepare(t.Context(), "", "SELECT generate_series(1, 5)", nil)
	must(t, err)
	p, err := c.Bind(t.Context(), "p", st, nil, nil, nil)
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	rows, err := p.Next(ctx, 2)
	if must(t, err); rows.N != 2 {
		t.Fatalf("got %d rows", rows.N)
	}
	cancel()
	c.expect("FETCH 1 p", "3; FETCH 1")
	p.Suspend()
	c.finish(t.Context(), p)
	c.equal(c.said(), "4; 5; SELECT 2")
	c.expect("FETCH p; COMMIT; FETCH p", "FETCH 0; COMMIT; ERROR 34000")
}

func TestConflictsBetweenBlocks(t *testing.T) {
	c := open(t, "CREATE TABLE t (k int PRIMARY KEY, n int); INSERT INTO t VALUES (1, 0)")
	other := connect(t, c.core)
	c.expect("BEGIN; UPDATE t SET n = n + 1", "BEGIN; UPDATE 1")
	other.expect("UPDATE t SET n = n + 10", "UPDATE 1")
	c.expect("COMMIT", "ERROR 40001")
	c.expect("SELECT n FROM t", "10; SELECT 1")
}

func TestCancellation(t *testing.T) {
	c := open(t, "CREATE STREAM s (n int); CREATE TABLE t (n bigint)")
	ctx, cancel := context.WithCancel(t.Context())
	c.waiting = cancel
	c.equal(c.simpleIn(ctx, "SUBSCRIBE s"), "ERROR 57014")
	c.expect("SET statement_timeout = 1", "SET")
	c.expect("INSERT INTO t SELECT count(*) FROM generate_series(1, 1e15::bigint)", "ERROR 57014")
	c.expect("SUBSCRIBE s", "ERROR 57014")
	connect(t, c.core).expect("SELECT count(*) FROM t", "0; SELECT 1")
}

func TestPanicEndsOneStatement(t *testing.T) {
	c := open(t, "CREATE STREAM s (n int); BEGIN")
	c.waiting = func() { panic("a bug") }
	c.expect("SUBSCRIBE s", "ERROR XX000")
	c.equal(string(c.Status()), "E")
	c.expect("COMMIT; SELECT 1", "ROLLBACK; 1; SELECT 1")
}

func TestFetchWaitsForOneRow(t *testing.T) {
	c := open(t, "CREATE STREAM s (n int); BEGIN; DECLARE c CURSOR FOR SUBSCRIBE SELECT n FROM s")
	writer, done := connect(t, c.core), make(chan string)
	c.waiting = func() { go func() { done <- writer.simple("INSERT INTO s VALUES (7)") }() }
	c.expect("FETCH 100 c", "1 2000-01-01 00:00:00+00 + 7; FETCH 1")
	c.equal(<-done, "INSERT 0 1")
}

func TestNoticesAndTags(t *testing.T) {
	c := open(t, "CREATE STREAM s (n int)")
	c.expect("COMMIT", "NOTICE there is no transaction in progress; COMMIT")
	c.expect("START TRANSACTION; INSERT INTO s VALUES (1); TABLE s; END",
		`START TRANSACTION; INSERT 0 1; NOTICE stream "s" does not show this transaction's writes until it commits; SELECT 0; COMMIT`)
	c.expect("SET client_min_messages = warning; DROP TABLE IF EXISTS t", "SET; DROP TABLE")
	c.expect("CREATE TABLE t AS TABLE s; CREATE INDEX ON t (n); CREATE OR REPLACE VIEW v AS TABLE t; COMMENT ON VIEW v IS 'x'; TRUNCATE t",
		"SELECT 1; CREATE INDEX; CREATE VIEW; COMMENT; TRUNCATE TABLE")
	c.expect("ADVANCE CLOCK BY 1 SECOND; CLOSE STREAM s; ALTER STREAM s RENAME TO r", "ADVANCE CLOCK; CLOSE STREAM; ALTER STREAM")
}

func TestHistoryWarnsOfDroppedRows(t *testing.T) {
	c := open(t, "CREATE STREAM s (n int); INSERT INTO s VALUES (0), (2), (0)")
	c.expect("ISTREAM(SELECT 4 / n FROM s)", "2; NOTICE 2 rows were left out for errors such as: division by zero; SELECT 1")
	c.expect("SELECT count(*) FROM ISTREAM(SELECT 4 / (n - 2) AS q FROM s) AS e WHERE q < 0",
		"2; NOTICE 1 row was left out: division by zero; SELECT 1")
	c.expect("ISTREAM(SELECT 4 / n FROM s WHERE n > 0)", "2; SELECT 1")
}

func TestExplainAnalyzeCreatesNothing(t *testing.T) {
	c := open(t, "CREATE STREAM s (n int); INSERT INTO s VALUES (1), (2), (2), (3)")
	said := c.simple("EXPLAIN ANALYZE CREATE MATERIALIZED VIEW v AS SELECT n, count(*) FROM s [ROWS 3] GROUP BY n")
	if !strings.Contains(said, "state_rows=3 ") || !strings.Contains(said, "state_rows=2 ") {
		t.Errorf("the window's 3 rows and the 2 groups are not in: %s", said)
	}
	c.expect("SHOW MATERIALIZED VIEWS", "SHOW")
}

func TestReportedSettings(t *testing.T) {
	engine := open(t, "CREATE USER ann").core
	c := &client{t: t}
	var err error
	c.Session, err = session.New(engine, session.Options{Client: c, User: "ann", Settings: map[string]string{
		"TimeZone": "Asia/Tokyo", "options": `-c application_name=my\ app --statement-timeout=1h`,
	}})
	must(t, err)
	defer c.Close()
	changes := func() (list string) {
		for _, s := range c.Changes() {
			list += s.Name + "=" + s.Value + ";"
		}
		return list
	}
	if first := changes(); !strings.Contains(first, "application_name=my app;") || !strings.Contains(first, "session_authorization=ann;") {
		t.Errorf("at the start: %s", first)
	}
	c.expect("BEGIN; SET LOCAL TIME ZONE 'UTC'; SHOW statement_timeout", "BEGIN; SET; 1h; SHOW")
	c.equal(changes(), "TimeZone=UTC;")
	c.expect("COMMIT; RESET ALL", "COMMIT; RESET")
	c.equal(changes(), "TimeZone=Asia/Tokyo;")

	for want, o := range map[sqlerr.Code]session.Options{
		"3D000": {Database: "postgres"},
		"0A000": {Settings: map[string]string{"client_encoding": "LATIN1"}},
		"42601": {Settings: map[string]string{"options": "-x"}},
	} {
		if _, err := session.New(engine, o); err == nil || sqlerr.From(err).Code != want {
			t.Errorf("%v: got %v, want %s", o, err, want)
		}
	}
}
