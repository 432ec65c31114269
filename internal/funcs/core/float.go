package core

import (
	"math"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

var (
	errOverflow  = sqlerr.New(sqlerr.NumericValueOutOfRange, "value out of range: overflow")
	errUnderflow = sqlerr.New(sqlerr.NumericValueOutOfRange, "value out of range: underflow")
)

var floats = []types.Type{types.Float4, types.Float8}

func registerFloats(r *funcs.Registry) {
	for i, left := range floats {
		for j, right := range floats {
			t := floats[max(i, j)]
			r.Operator("+", left, right, t, onFloats(addFloats, checkSum))
			r.Operator("-", left, right, t, onFloats(subtractFloats, checkSum))
			r.Operator("*", left, right, t, onFloats(multiplyFloats, checkProduct))
			r.Operator("/", left, right, t, onFloats(divideFloats, checkQuotient))
		}
		r.Prefix("-", left, left, funcs.Vectorized(negateFloats).Safe())
		r.Prefix("+", left, left, funcs.Relabel)
	}
}

// onFloats runs a loop in double precision, and then checks the results that are
// zero or not finite. Rounding twice gives a real the same result as rounding once.
func onFloats(loop func(out []float64, a, b operand[float64]), check func(a, b, result float64) error) funcs.Impl {
	view := func(c *funcs.Call, k int) []float64 { return c.In[k].Floats() }
	checked := func(c *funcs.Call, a, b operand[float64]) {
		out := c.Out.Floats()
		loop(out, a, b)
		if c.Result.Kind == types.KindFloat4 {
			for i, f := range out {
				out[i] = float64(float32(f))
			}
		}
		for i := nextUnusual(c.Out.Words, 0); i < len(out); i = nextUnusual(c.Out.Words, i+1) {
			if err := check(a.at(i), b.at(i), out[i]); err != nil {
				c.Fail(i, err)
			} else if math.IsNaN(out[i]) {
				out[i] = math.NaN() // so that all NaNs are held the same way
			}
		}
	}
	bind := func(s *funcs.Site) funcs.Kernel { return binary(s, view, types.Value.Float, checked) }
	return funcs.Impl{Bind: bind, Fallible: true, Cheap: true}
}

// nextUnusual finds the next float from i on that is zero, infinite or NaN.
func nextUnusual(words []int64, i int) int {
	const infinity = 0x7ff << 53 // without its sign
	for i < len(words) && uint64(words[i])<<1-1 < infinity-1 {
		i++
	}
	return i
}

func addFloats(out []float64, a, b operand[float64]) {
	for i := range out {
		out[i] = a.at(i) + b.at(i)
	}
}

func subtractFloats(out []float64, a, b operand[float64]) {
	for i := range out {
		out[i] = a.at(i) - b.at(i)
	}
}

func multiplyFloats(out []float64, a, b operand[float64]) {
	for i := range out {
		out[i] = a.at(i) * b.at(i)
	}
}

func divideFloats(out []float64, a, b operand[float64]) {
	for i := range out {
		out[i] = a.at(i) / b.at(i)
	}
}

func negateFloats(c *funcs.Call) {
	out := c.Out.Floats()
	for i, f := range c.In[0].Floats()[:len(out)] {
		if out[i] = -f; math.IsNaN(f) {
			out[i] = f
		}
	}
}

func checkSum(a, b, result float64) error {
	if math.IsInf(result, 0) && !math.IsInf(a, 0) && !math.IsInf(b, 0) {
		return errOverflow
	}
	return nil
}

func checkProduct(a, b, result float64) error {
	if result == 0 && a != 0 && b != 0 {
		return errUnderflow
	}
	return checkSum(a, b, result)
}

func checkQuotient(a, b, result float64) error {
	switch {
	case b == 0 && !math.IsNaN(a):
		return errDivisionByZero
	case result == 0 && a != 0 && !math.IsInf(b, 0):
		return errUnderflow
	}
	return checkSum(a, b, result)
}
