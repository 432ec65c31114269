package match_test

import (
	"cmp"
	"context"
	"flag"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/internal/aggs"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/rowpattern"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner"
	"github.com/freshet-sql/freshet/planner/plan"
)

// TestMain fixes the seed and the number of checks, unless flags give others.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "2000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

var stream = &catalog.Object{
	ID: 7, Schema: "public", Name: "s", Kind: catalog.Stream, Origins: []catalog.ID{7},
	Timing: &catalog.Timing{Type: types.Int8, Unit: 1},
	Columns: []catalog.Column{
		{Name: "t", Type: types.Int8}, {Name: "k", Type: types.Int8}, {Name: "id", Type: types.Int8}, {Name: "v", Type: types.Int4},
	},
}

// world is a schema and a store with the one stream, which has no history.
type world struct{ planner.Schema }

func (world) Relation(_, name string) *catalog.Object {
	if name == stream.Name {
		return stream
	}
	return nil
}
func (world) RelationByID(catalog.ID) *catalog.Object                 { return stream }
func (world) Permit(catalog.Privilege, *catalog.Object) error         { return nil }
func (world) RelationNames() []string                                 { return nil }
func (world) Routines(string) []*catalog.Object                       { return nil }
func (world) Native(string) ([]*funcs.Func, []*aggs.Func)             { return nil, nil }
func (world) Open(*catalog.Object, []int, int64) (exec.Reader, error) { return history{}, nil }
func (world) Progress(*catalog.Object) (exec.Progress, error)         { return history{}.Progress(), nil }

type history struct{}

func (history) Next() (*vec.Batch, error) { return nil, nil }
func (history) Progress() exec.Progress   { return exec.Progress{Time: vec.Dawn} }
func (history) Close()                    {}

func planned(sql string) (*plan.Plan, error) {
	parsed, err := cql.Parse(sql)
	if err != nil {
		return nil, err
	}
	return planner.Query(parsed[0].Statement.(*cql.Query), planner.Options{Schema: world{}, Env: new(funcs.Env), Mode: planner.DerivedStream})
}

type fataler interface{ Fatal(...any) }

func must(t fataler, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

// runner feeds a query, and collects its rows, each after its time.
type runner struct {
	*exec.Query
	t        fataler
	plan     *plan.Plan
	rows     [][]int64
	rejected []*sqlerr.Error
}

func start(t fataler, p *plan.Plan) *runner {
	r := &runner{t: t, plan: p}
	r.renew()
	must(t, r.Backfill(context.Background(), world{}, r.emit))
	return r
}

func startSQL(t fataler, sql string) *runner {
	p, err := planned(sql)
	must(t, err)
	return start(t, p)
}

func (r *runner) renew() {
	var err error
	r.Query, err = exec.New(r.plan, exec.Options{Env: new(funcs.Env), Reject: func(row exec.Rejected) { r.rejected = append(r.rejected, row.Err) }})
	must(r.t, err)
}

func (r *runner) restart() {
	data := r.Snapshot()
	r.renew()
	must(r.t, r.Restore(data))
}

func (r *runner) emit(b *vec.Batch) {
	for i := range b.N {
		row := []int64{b.Time[i]}
		for _, v := range b.Cols {
			if row = append(row, v.Words[i]); v.IsNull(i) {
				row[len(row)-1] = null
			}
		}
		r.rows = append(r.rows, row)
	}
}

func batchOf(events []event) *vec.Batch {
	b := vec.NewBatch([]types.Type{types.Int8, types.Int8, types.Int8, types.Int4})
	for _, e := range events {
		b.Append(types.IntValue(e.time), types.IntValue(e.key), types.IntValue(e.id), types.Value{Word: e.v, Null: e.v == null})
		b.Mark(vec.Stamp{Time: e.time, Step: exec.Cause(stream.ID, e.id)}, 1)
	}
	return b
}

func (r *runner) push(events []event) {
	r.Push(0, batchOf(events))
	r.advance(events[len(events)-1].time, false)
}

func (r *runner) advance(time int64, closed bool) {
	r.Advance(0, exec.Progress{Time: time, Closed: closed})
	r.Run(r.emit)
}

// expected returns the model's rows by key, or false if it gives up.
func expected(q *query, events []event, steps int) (map[int64][][]int64, bool) {
	partitions, want := map[int64][]event{}, map[int64][][]int64{}
	for _, e := range events {
		partitions[e.key] = append(partitions[e.key], e)
	}
	for key, partition := range partitions {
		want[key] = q.model(partition, events[len(events)-1].time, &steps)
	}
	return want, steps >= 0
}

func compare(t fataler, q *query, got [][]int64, want map[int64][][]int64) {
	for key, rows := range want {
		mine := slices.DeleteFunc(slices.Clone(got), func(row []int64) bool { return row[1] != key })
		if q.skip == "TO NEXT ROW" && !q.numbered { // a match need not wait for those before it
			slices.SortFunc(mine, slices.Compare)
			slices.SortFunc(rows, slices.Compare)
		}
		if !slices.EqualFunc(mine, rows, slices.Equal) {
			t.Fatal(q.sql(), "\n got ", mine, "\nwant ", rows)
		}
	}
	if !slices.IsSortedFunc(got, func(a, b []int64) int { return cmp.Compare(a[0], b[0]) }) {
		t.Fatal(q.sql(), "\ntime goes back in ", got)
	}
}

// TestAgreesWithBacktracking compares both the rows and the times that they are given at.
func TestAgreesWithBacktracking(t *testing.T) {
	checked, matched := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		q, events := drawQuery(t), drawEvents(t)
		p, err := planned(q.sql())
		if err != nil && sqlerr.From(err).Code == sqlerr.InvalidParameterValue {
			return // it can match nothing, or skips nowhere
		}
		must(t, err)
		want, ok := expected(q, events, 100_000)
		if !ok {
			return
		}
		end := events[len(events)-1].time
		whole := start(t, p)
		whole.push(events)
		whole.advance(end, true)
		compare(t, q, whole.rows, want)

		cut := start(t, p)
		for part := range slices.Chunk(events, rapid.IntRange(1, 5).Draw(t, "batch")) {
			if oneOf(t, "tick", false, true) {
				cut.advance(part[0].time, false)
			}
			switch cut.push(part); oneOf(t, "then", "go on", "restart", "snapshot") {
			case "restart":
				cut.restart()
			case "snapshot":
				cut.Snapshot()
			}
		}
		cut.advance(end, true)
		if !slices.EqualFunc(cut.rows, whole.rows, slices.Equal) {
			t.Fatal(q.sql(), "\nin parts ", cut.rows, "\n   whole ", whole.rows)
		}
		checked, matched = checked+1, matched+min(len(whole.rows), 1)
	})
	if t.Logf("%d queries were checked, and %d gave rows", checked, matched); 2*matched < checked || checked == 0 {
		t.Error("too few queries give rows")
	}
}

func randomEvents(n int, keys int64) []event {
	random, events := rand.New(rand.NewPCG(1, 2)), make([]event, n)
	for i := range events {
		events[i] = event{time: int64(i), key: random.Int64N(keys), id: int64(i), v: random.Int64N(10)}
	}
	return events
}

// TestLongInput has enough events for each store to be collected many times.
func TestLongInput(t *testing.T) {
	row := func(v int) rowpattern.Pattern { return rowpattern.Pattern{Variable: v} }
	v := navigation("LAST", "", 0, 0, "")
	q := &query{
		pattern: rowpattern.Pattern{Kind: rowpattern.Sequence, Items: []rowpattern.Pattern{
			row(0), {Kind: rowpattern.Repeat, Items: []rowpattern.Pattern{row(1)}, Min: 1, Max: rowpattern.Endless}, row(2),
		}},
		defines: [3][]comparison{
			{{v, navigation("LAST", "", 0, 2, ""), "<>"}},
			{{aggregate("sum($v)", "b", ""), constant(25), "<"}},
			{{v, navigation("FIRST", "a", 0, 0, ""), "<"}},
		},
		measures: []value{aggregate("sum($v)", "u", ""), classifier(0)},
		rows:     "ALL ROWS PER MATCH", skip: "TO LAST", target: "b", within: 150, timeouts: true, numbered: true,
	}
	events := randomEvents(50_000, 20)
	want, _ := expected(q, events, 1<<30)
	r := startSQL(t, q.sql())
	for part := range slices.Chunk(events, 700) {
		r.push(part)
		if _, bytes := r.Size(); bytes > 3<<20 {
			t.Fatalf("the state has %d bytes", bytes)
		}
	}
	r.advance(events[len(events)-1].time, true)
	compare(t, q, r.rows, want)
}

func TestWithinLetsKeysGo(t *testing.T) {
	r := startSQL(t, "SELECT * FROM s MATCH_RECOGNIZE (PARTITION BY id PATTERN (a b) WITHIN 100 NANOSECONDS DEFINE b AS v > PREV(v))")
	for part := range slices.Chunk(randomEvents(100_000, 1), 1000) {
		r.push(part)
		if rows, bytes := r.Size(); rows != 100 || bytes > 3<<20 {
			t.Fatalf("the state has %d rows and %d bytes", rows, bytes)
		}
	}
	r.advance(200_000, false)
	if rows, _ := r.Size(); rows != 0 {
		t.Errorf("%d rows outlive WITHIN", rows)
	}
}

func TestLimits(t *testing.T) {
	for _, c := range []struct {
		clauses, message string
		events           int
	}{
		{"PATTERN ((a | b)+ c) DEFINE c AS sum(a.id * a.id) < 0", "10000 partial matches in one partition", 100},
		{"AFTER MATCH SKIP TO NEXT ROW PATTERN ((a b)+ c) DEFINE c AS v < 0", "change variable", 3000},
		// One partial match stands for all that began later.
		{"PATTERN (a+ c) DEFINE c AS v < 0", "", 30_000},
	} {
		r := startSQL(t, "SELECT * FROM s MATCH_RECOGNIZE (PARTITION BY k "+c.clauses+")")
		r.push(randomEvents(c.events, 1))
		if got := len(r.rejected) > 0; got != (c.message != "") ||
			got && (r.rejected[0].Code != sqlerr.ProgramLimitExceeded || !strings.Contains(r.rejected[0].Message, c.message)) {
			t.Errorf("%s: rejected %v", c.clauses, r.rejected)
		}
	}
}

func TestManyPartitionsExplodeTogether(t *testing.T) {
	r := startSQL(t, "SELECT * FROM s MATCH_RECOGNIZE (PARTITION BY k PATTERN ((a | b)+ c) DEFINE c AS LAST(a.id, 4) < 0)")
	r.push(randomEvents(13_000, 1000))
	if rows, _ := r.Size(); rows > 2_000_000+100*1000 || !slices.ContainsFunc(r.rejected, func(e *sqlerr.Error) bool { return strings.Contains(e.Message, "2000000") }) {
		t.Errorf("%d partial matches are kept, and %d events were rejected", rows, len(r.rejected))
	}
}

func TestNotices(t *testing.T) {
	for clauses, want := range map[string]string{
		"PATTERN (a b{1,5})":           "",
		"PATTERN (a b+)":               "WITHIN",
		"PARTITION BY k PATTERN (a b)": "WITHIN",
		"PARTITION BY k PATTERN (a b+) WITHIN 1 HOUR DEFINE b AS v > PREV(v)":    "",
		"PARTITION BY k PATTERN (a b+) WITHIN 1 HOUR DEFINE b AS v > PREV(v, 2)": "PREV",
		"PARTITION BY k MEASURES MATCH_NUMBER() AS n PATTERN (a) WITHIN 1 HOUR":  "keys",
	} {
		p, err := planned("SELECT * FROM s MATCH_RECOGNIZE (" + clauses + ")")
		must(t, err)
		if len(p.Notices) != min(len(want), 1) || want != "" && !strings.Contains(p.Notices[0].Hint, want) {
			t.Errorf("%s: notices %v", clauses, p.Notices)
		}
	}
}

func TestErrorsPointAtTheirCause(t *testing.T) {
	for _, marked := range []string{
		"PATTERN (^a* b?)",
		"PATTERN (a) DEFINE ^b AS true",
		"PATTERN (a) DEFINE a AS v > ^b.v",
		"AFTER MATCH SKIP TO LAST ^c PATTERN (a b)",
		"AFTER MATCH SKIP TO FIRST ^a PATTERN (a+ b)",
		"MEASURES sum(a.v + ^b.v) AS m PATTERN (a b)",
		"MEASURES PREV(v, ^v) AS m PATTERN (a)",
		"ORDER BY ^v PATTERN (a)",
	} {
		before, after, _ := strings.Cut("SELECT * FROM s MATCH_RECOGNIZE ("+marked+")", "^")
		if _, err := planned(before + after); err == nil || sqlerr.From(err).Position != len(before)+1 {
			t.Errorf("%s: %#v", marked, err)
		}
	}
}

func BenchmarkMatch(b *testing.B) {
	for _, c := range [][2]string{
		{"Fixed", "PATTERN (a b c d) DEFINE b AS b.v > a.v, c AS c.v > b.v, d AS d.v < c.v"},
		{"Greedy", "PATTERN (a b+ d+) DEFINE b AS v < PREV(v), d AS v > PREV(v)"},
		{"Dependent", "PATTERN (a b+ d) DEFINE b AS v < a.v, d AS v >= a.v"},
		{"Aggregate", "PATTERN (a b+ d) DEFINE b AS sum(b.v) < 15"},
	} {
		b.Run(c[0], func(b *testing.B) {
			const n = 200_000
			events := batchOf(randomEvents(n, 1000))
			for b.Loop() {
				r := startSQL(b, "SELECT * FROM s MATCH_RECOGNIZE (PARTITION BY k MEASURES a.v AS a, d.v AS d "+c[1]+")")
				var part vec.Batch
				for lo := 0; lo < n; lo += 2000 {
					part.ViewChanges(events, lo, lo+2000)
					r.Push(0, &part)
					r.Advance(0, exec.Progress{Time: part.Time[part.N-1]})
					r.Run(func(*vec.Batch) {})
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/event")
		})
	}
}
