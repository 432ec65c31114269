package engine_test

import (
	"context"
	"database/sql"
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/freshet-sql/freshet/engine"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type fixture struct {
	*engine.Conn
	t      testing.TB
	engine *engine.Engine
}

func open(t testing.TB, o engine.Options, setup string) fixture {
	t.Helper()
	e, err := engine.Open(o)
	must(t, err)
	t.Cleanup(func() { must(t, e.Close()) })
	f := fixture{t: t, engine: e}.another(engine.ConnOptions{})
	f.exec(setup)
	return f
}

func (f fixture) another(o engine.ConnOptions) fixture {
	conn, err := f.engine.Connect(o)
	must(f.t, err)
	f.t.Cleanup(func() { must(f.t, conn.Close()) })
	return fixture{conn, f.t, f.engine}
}

func (f fixture) exec(sql string, args ...any) int64 {
	f.t.Helper()
	n, err := f.Exec(f.t.Context(), sql, args...)
	must(f.t, err)
	return n
}

// one scans the single value of a query.
func (f fixture) one(dest any, sql string, args ...any) error {
	rows, err := f.Query(f.t.Context(), sql, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	if !rows.Next() {
		return errors.Join(rows.Err(), errors.New("no row"))
	}
	return rows.Scan(dest)
}

func (f fixture) want(sql, want string) {
	f.t.Helper()
	var got string
	if must(f.t, f.one(&got, sql)); got != want {
		f.t.Errorf("%s\n got %s\nwant %s", sql, got, want)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantCode returns where the error arose.
func wantCode(t *testing.T, err error, code string) string {
	t.Helper()
	e, ok := errors.AsType[*engine.Error](err)
	if !ok || e.Code != code {
		t.Fatalf("got %v, want SQLSTATE %s", err, code)
	}
	return e.Where
}

func TestValuesComeBackAsTheyWent(t *testing.T) {
	type label string
	f := open(t, engine.Options{}, "")
	instant := time.Date(2026, 3, 1, 23, 4, 5, 123456000, time.UTC)
	for _, c := range []struct {
		typ   string
		value any
	}{
		{"bool", true}, {"int2", int16(-5)}, {"int4", 7}, {"int4", int32(7)}, {"int8", int64(math.MinInt64)}, {"int8", uint32(9)},
		{"float8", 0.1}, {"float8", math.Inf(-1)}, {"float8", 1e300}, {"float4", float32(0.1)},
		{"numeric", "1.50"}, {"numeric", 12}, {"numeric", 2.5},
		{"text", ""}, {"text", "é'\\"}, {"text", label("x")}, {"bytea", []byte{0, 255}}, {"bytea", []byte{}}, {"jsonb", []byte(`{"a": 1}`)},
		{"timestamp", instant}, {"timestamptz", instant}, {"date", time.Date(1969, 7, 20, 0, 0, 0, 0, time.UTC)},
		{"interval", -26*time.Hour - time.Microsecond},
		{"int4[]", []int{1, 2}}, {"text[]", []*string{nil, new("NULL"), new(`a,"b`)}}, {"int4[]", []int{}}, {"int4[]", []int(nil)},
		{"int4", (*int)(nil)}, {"int4", new(3)}, {"text", sql.NullString{}}, {"int8", sql.NullInt64{Int64: 4, Valid: true}},
	} {
		typ := reflect.TypeOf(c.value)
		f.exec("DROP TABLE IF EXISTS t; CREATE TABLE t (x " + c.typ + ")")
		values := reflect.Append(reflect.Zero(reflect.SliceOf(typ)), reflect.ValueOf(c.value))
		_, err := f.Append(t.Context(), "t", engine.Column{Name: "x", Values: values.Interface()})
		must(t, err)
		bound, appended := reflect.New(typ), reflect.New(typ)
		must(t, f.one(bound.Interface(), "SELECT $1::"+c.typ, c.value))
		must(t, f.one(appended.Interface(), "SELECT x FROM t"))
		if !reflect.DeepEqual(bound.Elem().Interface(), c.value) || !reflect.DeepEqual(appended.Elem().Interface(), c.value) {
			t.Errorf("%s %#v came back as %#v when bound and %#v when appended", c.typ, c.value, bound.Elem(), appended.Elem())
		}
	}
}

func TestScanRefusesWhatDoesNotFit(t *testing.T) {
	f := open(t, engine.Options{}, "")
	for _, c := range []struct {
		expr string
		dest any
		code string
	}{
		{"300", new(int8), "42804"}, {"-1", new(uint), "42804"}, {"1.5", new(int), "42804"}, {"'1'", new(int), "42804"},
		{"1e300::float8", new(float32), "42804"}, {"1", new(bool), "42804"}, {"interval '1 month'", new(time.Duration), "42804"},
		{"1", new(time.Duration), "42804"},
		{"timestamp 'infinity'", new(time.Time), "42804"}, {"NULL::int", new(int), "22004"}, {"ARRAY[NULL::int]", new([]int), "22004"},
		{"1", 0, "22023"}, {"1", (*int)(nil), "22023"},
	} {
		t.Run(c.expr, func(t *testing.T) { wantCode(t, f.one(c.dest, "SELECT "+c.expr), c.code) })
	}
}

func TestAppend(t *testing.T) {
	f := open(t, engine.Options{}, "CREATE STREAM s (ts bigint, n smallint, tag text DEFAULT 'none') WITH (time = 'ts', on_late = 'reject')")
	const size = 5000
	ts, n, nulls := make([]int64, size), make([]int, size), make([]bool, size)
	for i := range ts {
		ts[i], n[i], nulls[i] = int64(i), 1, i%2 == 1
	}
	ts[4000] = 0
	var warnings []engine.Notice
	told := f.another(engine.ConnOptions{OnNotice: func(n engine.Notice) { warnings = append(warnings, n) }})
	columns := []engine.Column{{Name: "n", Values: n, Nulls: nulls}, {Name: "ts", Values: ts}}
	taken, err := told.Append(t.Context(), "public.S", columns...)
	if must(t, err); taken != size-1 || len(warnings) != 1 || warnings[0].Severity != "WARNING" {
		t.Errorf("took %d rows, with notices %v", taken, warnings)
	}
	const summary = "SELECT concat_ws(' ', count(*), sum(n), min(tag)) FROM s"
	f.want(summary, "4999 2499 none")

	n[4500] = 40000
	_, err = f.Append(t.Context(), "s", columns...)
	if where := wantCode(t, err, "22003"); where != "column n, index 4500" {
		t.Errorf("where: %q", where)
	}
	for code, columns := range map[string][]engine.Column{
		"22023": {{Name: "ts", Values: ts}, {Name: "n", Values: n[1:]}},
		"42703": {{Name: "nope", Values: ts}},
		"23502": {{Name: "n", Values: []int{1}}},
		"22021": {{Name: "tag", Values: []string{"\xff"}}},
		"42804": {{Name: "tag", Values: []struct{}{{}}}},
	} {
		_, err = f.Append(t.Context(), "s", columns...)
		wantCode(t, err, code)
	}
	f.want(summary, "4999 2499 none")
}

func TestConnectionIsBusyWhileRowsAreOpen(t *testing.T) {
	f := open(t, engine.Options{}, "CREATE TABLE t (n int)")
	rows, err := f.Query(t.Context(), "INSERT INTO t VALUES (1), (2) RETURNING n::numeric(3, 1) AS m")
	must(t, err)
	if got := rows.Fields(); !reflect.DeepEqual(got, []engine.Field{{Name: "m", Type: "numeric(3,1)"}}) {
		t.Errorf("fields: %v", got)
	}
	_, err = f.Exec(t.Context(), "SELECT 1")
	wantCode(t, err, "55006")
	must(t, rows.Close())
	f.want("SELECT count(*) FROM t", "2")

	rows, err = f.Query(t.Context(), "SELECT 1")
	must(t, err)
	must(t, f.Close())
	if rows.Next() {
		t.Error("a row came from a closed connection")
	}
	wantCode(t, rows.Err(), "08003")
}

func TestStatementsFollowDefinitions(t *testing.T) {
	f := open(t, engine.Options{}, "CREATE TABLE t (x int); INSERT INTO t VALUES (1)")
	f.want("SELECT x FROM t", "1")
	f.exec("DROP TABLE t; CREATE TABLE t AS SELECT 'a' AS x")
	f.want("SELECT x FROM t", "a")
}

func TestSubscriptionEndsWithItsContextOrEngine(t *testing.T) {
	f := open(t, engine.Options{}, "CREATE STREAM s (n int); SET TIME ZONE -3")
	ctx, cancel := context.WithCancel(t.Context())
	cancelled, err := f.Subscribe(ctx, "SUBSCRIBE s")
	must(t, err)
	stopped, err := f.Subscribe(t.Context(), "SUBSCRIBE s")
	must(t, err)
	_, err = f.Subscribe(t.Context(), "INSERT INTO s VALUES (1)")
	wantCode(t, err, "42601")

	go cancel()
	if cancelled.Next() || !errors.Is(cancelled.Err(), context.Canceled) {
		t.Errorf("after a cancel: %v", cancelled.Err())
	}
	go f.engine.Close()
	if stopped.Next() {
		t.Error("a row came from nowhere")
	}
	wantCode(t, stopped.Err(), "57P01")
}

func TestConcurrentUpdatesLoseNothing(t *testing.T) {
	f := open(t, engine.Options{}, "CREATE TABLE t (k int PRIMARY KEY, n int); INSERT INTO t VALUES (0, 0)")
	var wg sync.WaitGroup
	for _, sql := range []string{"UPDATE t SET n = n + $1", "INSERT INTO t VALUES (0, $1) ON CONFLICT (k) DO UPDATE SET n = t.n + excluded.n"} {
		for range 2 {
			conn := f.another(engine.ConnOptions{})
			wg.Go(func() {
				for range 100 {
					if _, err := conn.Exec(t.Context(), sql, 1); err != nil {
						t.Error(err)
					}
				}
			})
		}
	}
	wg.Wait()
	f.want("SELECT n FROM t", "400")
}

func TestFiles(t *testing.T) {
	dir := t.TempDir()
	const setup = "CREATE TABLE t (n int); INSERT INTO t VALUES (1), (2)"
	f := open(t, engine.Options{Files: dir}, setup)
	f.exec("COPY t TO 't.csv' (FORMAT csv, HEADER); COPY t FROM 't.csv' (FORMAT csv, HEADER)")
	f.want("SELECT sum(n) FROM t", "6")
	data, err := os.ReadFile(filepath.Join(dir, "t.csv"))
	if must(t, err); string(data) != "n\n1\n2\n" {
		t.Errorf("wrote %q", data)
	}
	_, err = f.Exec(t.Context(), "COPY t FROM 'missing.csv'")
	wantCode(t, err, "58P01")
	_, err = f.Exec(t.Context(), "COPY t TO '../t.csv'")
	wantCode(t, err, "42501")
	_, err = open(t, engine.Options{}, setup).Exec(t.Context(), "COPY t FROM '"+strings.ReplaceAll(dir, "'", "''")+"/t.csv'")
	wantCode(t, err, "42501")
}

const benchmarkSetup = `
	CREATE STREAM s (ts bigint, sym text, price float8) WITH (time = 'ts', time_unit = 'ns', retention = '0');
	CREATE MATERIALIZED VIEW v AS SELECT sym, sum(price) FROM s [ROWS 1000] GROUP BY sym`

func BenchmarkInsert(b *testing.B) {
	f := open(b, engine.Options{}, benchmarkSetup)
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		f.exec("INSERT INTO s VALUES ($1, $2, $3)", i, "A", 1.5)
	}
}

func BenchmarkAppend(b *testing.B) {
	f := open(b, engine.Options{}, benchmarkSetup)
	const size = 8192
	ts, sym, price := make([]int64, size), make([]string, size), make([]float64, size)
	for i := range sym {
		sym[i], price[i] = string(rune('A'+i%26)), float64(i)
	}
	b.ReportAllocs()
	for now := int64(0); b.Loop(); {
		for i := range ts {
			ts[i], now = now, now+2
		}
		_, err := f.Append(b.Context(), "s",
			engine.Column{Name: "ts", Values: ts}, engine.Column{Name: "sym", Values: sym}, engine.Column{Name: "price", Values: price})
		must(b, err)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*size), "ns/event")
}
