package aggs_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/freshet-sql/freshet/internal/aggs"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/numeric"
	"github.com/freshet-sql/freshet/internal/vec"
)

// single drives one group of an aggregate, a row at a time.
type single struct {
	*aggs.Accumulator
	f *aggs.Func
}

func open(t *testing.T, name string, leaving aggs.Leaving, args ...types.Type) single {
	t.Helper()
	call := expr.Call{Name: name}
	for i, arg := range args {
		call.Args = append(call.Args, expr.Col(expr.ColumnID(i+1), "x", arg))
	}
	f, _, err := aggs.Resolve(&expr.Resolver{Env: new(funcs.Env)}, call)
	if err != nil {
		t.Fatal(err)
	}
	return drive(f, leaving)
}

func drive(f *aggs.Func, leaving aggs.Leaving) single {
	a := aggs.New(aggs.Spec{Func: f, Leaving: leaving, Env: new(funcs.Env)})
	a.Grow(1)
	return single{a, f}
}

// change returns the text of the result after a row, or the SQLSTATE.
func (s single) change(sign int8, args ...types.Value) string {
	row, out := vec.NewChunk(s.f.Args), &aggs.Results{Values: vec.New(s.f.Result)}
	row.Append(args...)
	s.Update(aggs.Changes{Slots: []int32{0}, Signs: []int8{sign}, Args: row.Cols, Marks: []bool{true}}, out)
	if len(out.Failures) > 0 {
		return string(out.Failures[0].Err.Code)
	}
	return text(s.f.Result, out.Values.Value(0))
}

func text(t types.Type, v types.Value) string {
	if v.Null {
		return "NULL"
	}
	return string(types.AppendText(nil, t, v, nil))
}

func floatText(t types.Type, f float64) string {
	if math.IsInf(f, 0) {
		return string(sqlerr.NumericValueOutOfRange)
	}
	return text(t, types.FloatValue(f))
}

// churn adds and removes random values, and calls check with those present.
func churn[T any](seed uint64, draw func(*rand.Rand) T, check func(present []T, x T, sign int8)) {
	r := rand.New(rand.NewPCG(seed, 1))
	var present []T
	for range 600 {
		if len(present) > 1+r.IntN(12) {
			i := r.IntN(len(present))
			x := present[i]
			present = append(present[:i], present[i+1:]...)
			check(present, x, -1)
		} else {
			present = append(present, draw(r))
			check(present, present[len(present)-1], 1)
		}
	}
}

func sumOf[T any](xs []T, term func(T) *big.Rat) *big.Rat {
	sum := new(big.Rat)
	for _, x := range xs {
		sum.Add(sum, term(x))
	}
	return sum
}

func rat(f float64) *big.Rat { return new(big.Rat).SetFloat64(f) }

func TestFloatSumsRoundOnce(t *testing.T) {
	for seed, draw := range []func(*rand.Rand) float64{
		func(r *rand.Rand) float64 { return float64(r.IntN(20000)) / 100 },
		func(r *rand.Rand) float64 { return math.Ldexp(r.NormFloat64(), r.IntN(200)-100) },
		func(r *rand.Rand) float64 { return math.Ldexp(r.Float64()-0.5, r.IntN(2090)-1070) + 0x1p-1074 },
		func(r *rand.Rand) float64 {
			return []float64{1e308, -1e308, math.MaxFloat64, 1, 0x1p-53, 5e-324}[r.IntN(6)]
		},
	} {
		sum := open(t, "sum", aggs.AnyOrder, types.Float8)
		churn(uint64(seed), draw, func(present []float64, x float64, sign int8) {
			exact, _ := sumOf(present, rat).Float64()
			if got, want := sum.change(sign, types.FloatValue(x)), floatText(types.Float8, exact); got != want {
				t.Fatalf("sum of %v = %s, want %s", present, got, want)
			}
		})
	}
}

func TestRealSumsRoundOnce(t *testing.T) {
	sum := open(t, "sum", aggs.AnyOrder, types.Float4)
	draw := func(r *rand.Rand) float64 { return []float64{1, -1, 0x1p-24, 0x1p-100, -0x1p-100, 0x1p127}[r.IntN(6)] }
	churn(1, draw, func(present []float64, x float64, sign int8) {
		exact, _ := sumOf(present, rat).Float32()
		if got, want := sum.change(sign, types.FloatValue(x)), floatText(types.Float4, float64(exact)); got != want {
			t.Fatalf("sum of %v = %s, want %s", present, got, want)
		}
	})
}

func TestIntegerSumsPassBigint(t *testing.T) {
	sum := open(t, "sum", aggs.AnyOrder, types.Int8)
	draw := func(r *rand.Rand) int64 {
		return []int64{math.MinInt64, math.MaxInt64, -1, 0, r.Int64(), 1 << 47}[r.IntN(6)]
	}
	churn(1, draw, func(present []int64, x int64, sign int8) {
		want := sumOf(present, func(n int64) *big.Rat { return big.NewRat(n, 1) }).RatString()
		if got := sum.change(sign, types.IntValue(x)); got != want {
			t.Fatalf("sum of %v = %s, want %s", present, got, want)
		}
	})
}

func TestNumericSumsShowTheScaleOfWhatIsPresent(t *testing.T) {
	sum := open(t, "sum", aggs.AnyOrder, types.Numeric)
	draw := func(r *rand.Rand) numeric.Decimal {
		return numeric.New(int64(r.Uint64())>>r.IntN(64), []int{2, 2, 2, 2, 0, 5, 60}[r.IntN(7)])
	}
	churn(1, draw, func(present []numeric.Decimal, x numeric.Decimal, sign int8) {
		scale := 0
		total := sumOf(present, func(d numeric.Decimal) *big.Rat {
			scale = max(scale, d.Scale())
			r, _ := new(big.Rat).SetString(string(d.AppendText(nil)))
			return r
		})
		if got, want := sum.change(sign, types.BytesValue(x.Append(nil))), total.FloatString(scale); got != want {
			t.Fatalf("sum = %s, want %s", got, want)
		}
	})
}

func TestMomentsDoNotCancel(t *testing.T) {
	variance := open(t, "var_pop", aggs.AnyOrder, types.Float8)
	covariance := open(t, "covar_pop", aggs.AnyOrder, types.Float8, types.Float8)
	draw := func(r *rand.Rand) [2]float64 {
		return [2]float64{[]float64{1e9, 1e9, 1e9, 1e9, 1e100, 0}[r.IntN(6)] + r.Float64(), 1e12 - r.Float64()}
	}
	comoment := func(present [][2]float64, a, b int) string {
		n := big.NewRat(int64(len(present)), 1)
		deviation := func(p [2]float64, axis int) *big.Rat {
			mean := sumOf(present, func(q [2]float64) *big.Rat { return rat(q[axis]) })
			return mean.Sub(rat(p[axis]), mean.Quo(mean, n))
		}
		sum := sumOf(present, func(p [2]float64) *big.Rat { return new(big.Rat).Mul(deviation(p, a), deviation(p, b)) })
		f, _ := sum.Quo(sum, n).Float64()
		return floatText(types.Float8, f)
	}
	churn(1, draw, func(present [][2]float64, p [2]float64, sign int8) {
		y, x := types.FloatValue(p[0]), types.FloatValue(p[1])
		if got, want := variance.change(sign, y), comoment(present, 0, 0); got != want {
			t.Fatalf("var_pop of %v = %s, want %s", present, got, want)
		}
		if got, want := covariance.change(sign, y, x), comoment(present, 0, 1); got != want {
			t.Fatalf("covar_pop of %v = %s, want %s", present, got, want)
		}
	})
}

func TestTraces(t *testing.T) {
	type step struct {
		sign int8
		x    types.Value
		want string
	}
	f, half := types.FloatValue, types.FloatValue(0.5)
	digits := aggs.Define("digits", funcs.Args{types.Float8}, types.Text, aggs.Fold{
		State: types.Float8, Initial: f(9), Strict: true,
		Open: func([]types.Type, *funcs.Env) aggs.Steps {
			return aggs.Steps{
				Next: func(state types.Value, args []types.Value) (types.Value, error) {
					return f(10*state.Float() + args[0].Float()), nil
				},
				Final: func(state types.Value) (types.Value, error) {
					return types.TextValue("#" + text(types.Float8, state)), nil
				},
			}
		},
	})
	for name, c := range map[string]struct {
		single
		steps []step
	}{
		"non-finite values leave no trace": {open(t, "avg", aggs.AnyOrder, types.Float8), []step{
			{1, f(0.1), "0.1"}, {1, f(math.Inf(1)), "Infinity"}, {1, f(math.Inf(-1)), "NaN"}, {-1, f(math.Inf(1)), "-Infinity"},
			{1, f(math.NaN()), "NaN"}, {-1, f(math.Inf(-1)), "NaN"}, {-1, f(math.NaN()), "0.1"}, {-1, f(0.1), "NULL"},
		}},
		"ema starts from its first value": {open(t, "ema", aggs.InOrder, types.Float8, types.Float8), []step{
			{1, f(8), "8"}, {1, types.Null, "8"}, {1, f(4), "6"}, {1, f(2), "4"}, {-1, f(8), "3"},
		}},
		"first sees nulls": {open(t, "first", aggs.InOrder, types.Float8), []step{
			{1, types.Null, "NULL"}, {1, f(2), "NULL"}, {1, f(1), "NULL"}, {-1, types.Null, "2"}, {-1, f(2), "1"},
		}},
		"last sees nulls": {open(t, "last", aggs.AnyOrder, types.Float8), []step{
			{1, f(2), "2"}, {1, f(1), "1"}, {1, types.Null, "NULL"}, {-1, types.Null, "1"}, {-1, f(1), "2"},
		}},
		"the least bigint is a max": {open(t, "max", aggs.Never, types.Int8), []step{
			{0, types.IntValue(1), "NULL"}, {1, types.IntValue(math.MinInt64), "-9223372036854775808"}, {1, types.IntValue(0), "0"},
		}},
		"NaN is a min, and the newer zero shows": {open(t, "min", aggs.Never, types.Float8), []step{
			{1, f(math.NaN()), "NaN"}, {1, f(0), "0"}, {1, f(math.Copysign(0, -1)), "-0"}, {1, f(0), "0"}, {1, f(-1), "-1"},
		}},
		"median interpolates": {open(t, "median", aggs.AnyOrder, types.Float8), []step{
			{1, f(9), "9"}, {1, f(2), "5.5"}, {1, f(2), "2"}, {-1, f(2), "5.5"},
		}},
		"a defined fold": {drive(digits, aggs.InOrder), []step{
			{0, f(0), "#9"}, {1, f(3), "#93"}, {1, f(3), "#933"}, {1, f(4), "#9334"}, {-1, f(3), "#934"},
		}},
	} {
		for i, s := range c.steps {
			if got := c.change(s.sign, s.x, half); got != s.want {
				t.Errorf("%s: step %d gives %s, want %s", name, i, got, s.want)
			}
		}
	}
}

func TestRefusedArguments(t *testing.T) {
	for _, c := range []struct {
		name string
		arg  types.Type
		want sqlerr.Code
	}{
		{"array_agg", types.ArrayOf(types.Int4), sqlerr.FeatureNotSupported},
		{"mode", types.JSON, sqlerr.UndefinedFunction},
		{"max", types.ArrayOf(types.JSON), sqlerr.UndefinedFunction},
		{"sum", types.Unknown, sqlerr.AmbiguousFunction},
	} {
		call := expr.Call{Name: c.name, Args: []*expr.Expr{expr.Null(c.arg)}}
		if _, _, err := aggs.Resolve(&expr.Resolver{Env: new(funcs.Env)}, call); err == nil || sqlerr.From(err).Code != c.want {
			t.Errorf("%s(%s) gives %v, want %s", c.name, c.arg, err, c.want)
		}
	}
}
