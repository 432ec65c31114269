package expr_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

var (
	columns = []types.Field{
		{Name: "i", Type: types.Int4}, {Name: "j", Type: types.Int8}, {Name: "f", Type: types.Float8},
		{Name: "n", Type: types.Numeric}, {Name: "s", Type: types.Text}, {Name: "b", Type: types.Bool},
		{Name: "a", Type: types.ArrayOf(types.Int4)},
	}
	layout  = []expr.ColumnID{0, 1, 2, 3, 4, 5, 6}
	samples = [][]string{
		{"0", "1", "-7", "12"}, {"0", "2", "-1", "5000000000"}, {"0.25", "1.5", "-2", "NaN"}, {"1.0", "1", "-2.50", "1e3"},
		{"", "12", "a", "longer than seven"}, {"t", "f"}, {"{}", "{1,NULL}", "{0,12,3}"},
	}
)

func bound(sql string) *expr.Expr { return must(newBinder(columns...).parse(sql)) }

func randomBatch(rng *rand.Rand, n int, nulls bool) *vec.Batch {
	in := vec.NewBatch(types.Of(columns))
	for k, column := range in.Cols {
		for range n {
			if text := samples[k][rng.IntN(len(samples[k]))]; nulls && rng.IntN(5) == 0 {
				column.AppendNull()
			} else {
				column.Append(must(types.Parse(nil, column.Type, []byte(text), nil)))
			}
		}
	}
	in.N = n
	return in
}

// steady lists expressions that fail for none of the samples.
var steady = []string{
	"i", "7", "i + j", "i * 3 - 1", "j % 10", "f * 2 + f", "i < j", "f > 1", "n > 1", "n * 1e30 > n", "s = 'a'", "s < 'b'", "s <> 'longer than seven'",
	"i > 0 AND f < 2 AND s = 'a'", "b OR i = 1 OR NOT b", "i <> 0 AND j / i > 0", "i = 0 OR b AND j / i > 0",
	"CASE WHEN i = 0 THEN 0 ELSE j / i END", "CASE s WHEN '12' THEN s::int WHEN 'a' THEN i END",
	"CASE WHEN b THEN s WHEN i > 0 THEN upper(s) ELSE 'something long' END", "coalesce(i, j, 0)", "coalesce(s, n::text)",
	"i IN (1, 12, NULL)", "n IN (1, -2.5)", "s IN ('a', 'longer than seven')", "i IN (0, j)", "i = ANY (a)", "j < ALL (a)",
	"nullif(s, 'a')", "greatest(i, j)", "least(n, 1)", "i IS DISTINCT FROM j", "s IS NULL", "a[2]", "a::text[]", "ARRAY[i, 1]",
	"(i, s) < (1, 'b')", "ROW(i, s)", "i::text || s", "s::varchar(2)", "s LIKE '%r_t%'", "s LIKE 'a%'", "substr(s, 2, 9)",
	"format('%5s %L', i, s)", "md5(s)", "lpad(s, 9, 'xy')",
}

var failing = []string{
	"j / i", "s::int", "j::int + 1", "coalesce(j / i, s::int)", "b AND s::int > 0", "j / i IS NULL", "f / i",
	"CASE WHEN j / i > 0 THEN 1 ELSE s::int END", "CASE WHEN b THEN 1 / 0 END", "(n * 1e100)::float4",
}

// Each row of a batch must get what the expression gives for its values as constants.
func TestBatchesAgreeWithConstants(t *testing.T) {
	rng, env := rand.New(rand.NewPCG(1, 2)), new(funcs.Env)
	for _, sql := range slices.Concat(steady, failing) {
		e := bound(sql)
		program := expr.Compile(e, layout, env)
		for round, n := range []int{40, 0, 1, 150, 3, 60} {
			in := randomBatch(rng, n, round%3 == 0)
			out, failures := program.Eval(in)
			if out.Len() != n {
				t.Fatalf("%s: %d values for %d rows", sql, out.Len(), n)
			}
			for i := range n {
				row := map[expr.ColumnID]*expr.Expr{}
				for k, column := range in.Cols {
					row[layout[k]] = expr.Const(column.Type, column.Value(i))
				}
				constant := e.Substitute(row)
				want, err := expr.Evaluate(constant, env)
				failed := len(failures) > 0 && int(failures[0].Row) == i
				if failed {
					failures = failures[1:]
				}
				if failed != (err != nil) || !out.Value(i).Identical(want) || out.IsNull(i) && out.Words[i] != 0 {
					t.Fatalf("%s: got %v (failed: %t), want %v (%v)", constant, out.Value(i), failed, want, err)
				}
			}
			if len(failures) > 0 {
				t.Fatalf("%s: failures out of order: %v", sql, failures)
			}
		}
	}
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	in := randomBatch(rand.New(rand.NewPCG(3, 4)), 500, true)
	for _, sql := range steady {
		program := expr.Compile(bound(sql), layout, new(funcs.Env))
		if _, failures := program.Eval(in); len(failures) > 0 {
			t.Errorf("%s: %v", sql, failures[0].Err)
		}
		if n := testing.AllocsPerRun(5, func() { program.Eval(in) }); n != 0 {
			t.Errorf("%s: %v allocations a batch", sql, n)
		}
	}
}

func integers(values ...int64) *vec.Batch {
	in := vec.NewBatch([]types.Type{types.Int4})
	for _, n := range values {
		in.Append(types.IntValue(n))
	}
	return in
}

func TestSelectLeavesOutFailedRows(t *testing.T) {
	rows, failures := expr.Compile(bound("6 / i > 2 OR i = 0"), layout[:1], new(funcs.Env)).Select(integers(1, 0, 3, 2), nil)
	if !slices.Equal(rows, []int32{0, 3}) || len(failures) != 1 || failures[0].Row != 1 || failures[0].Err.Code != sqlerr.DivisionByZero {
		t.Errorf("got rows %v and failures %v", rows, failures)
	}
}

func TestEffectsHappenOnlyWhereReached(t *testing.T) {
	for sql, want := range map[string]string{
		"i > 1 AND note(i) > 0":                         "[2 3]",
		"i > 1 OR note(i) > 0":                          "[1]",
		"CASE WHEN i = 2 THEN note(i) ELSE 0 END":       "[2]",
		"coalesce(nullif(i, 3), note(i))":               "[3]",
		"CASE note(i) WHEN 3 THEN 1 WHEN 2 THEN 2 END":  "[1 2 3]",
		"note(i) BETWEEN 2 AND 3":                       "[1 2 3]",
		"note(i) IN (0, i, 9)":                          "[1 2 3]",
		"i < 3 AND (i = 1 OR note(i) = ANY (ARRAY[i]))": "[2]",
	} {
		var seen []int64
		r := funcs.NewRegistry()
		r.Func("note", funcs.Args{types.Int4}, types.Int4, funcs.Pure1(func(n int64) int64 {
			seen = append(seen, n)
			return n
		})).Is(funcs.Volatile)
		b := newBinder(columns...)
		b.Lookup = r.Funcs
		expr.Compile(must(b.parse(sql)), layout[:1], b.Env).Eval(integers(1, 2, 3))
		if got := fmt.Sprint(seen); got != want {
			t.Errorf("%s: called for %s, want %s", sql, got, want)
		}
	}
}

func TestStepTimeIsFloored(t *testing.T) {
	in := &vec.Batch{Chunk: vec.Chunk{N: 4}, Time: []int64{1999, 0, -1, -1000}}
	out, _ := expr.Compile(expr.StepTime(types.Timestamp), nil, new(funcs.Env)).Eval(in)
	if want := []int64{1, 0, -1, -1}; !slices.Equal(out.Words, want) {
		t.Errorf("got %v, want %v", out.Words, want)
	}
}

func BenchmarkEval(b *testing.B) {
	in := randomBatch(rand.New(rand.NewPCG(5, 6)), vec.ChunkRows, false)
	for _, sql := range []string{
		"i + j", "f * 2", "j % 10", "f > 1", "n > 1", "s = 'a'", "i > 0 AND f < 2", "i IN (1, 12)",
		"CASE WHEN b THEN i ELSE 0 END", "s LIKE 'a%'", "upper(s)",
	} {
		b.Run(sql, func(b *testing.B) {
			program := expr.Compile(bound(sql), layout, new(funcs.Env))
			for b.Loop() {
				program.Eval(in)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*in.N), "ns/row")
		})
	}
}
