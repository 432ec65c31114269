package number

import (
	"math/bits"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/numeric"
)

type decimal = numeric.Decimal

// shortcut computes an operator on the words of two small values. It reports
// false if either is not small, or the result is not.
type shortcut func(a, b int64) (word int64, ok bool)

func registerNumericOperators(r *funcs.Registry) {
	binary := func(impl funcs.Impl, names ...string) { define(r, types.Numeric, 2, impl, names...) }
	binary(arithmetic(addWords, decimal.Add), "+")
	binary(arithmetic(subtractWords, decimal.Sub), "-")
	binary(arithmetic(multiplyWords, decimal.Mul), "*")
	binary(try2(decimal.Div), "/")
	binary(try2(decimal.Mod), "%", "mod")
	binary(try2(decimal.Pow), "^", "power", "pow")
	define(r, types.Numeric, 1, pure1(decimal.Neg), "-")
	define(r, types.Numeric, 1, pure1(func(d decimal) decimal { return d }), "+")
	define(r, types.Numeric, 1, pure1(decimal.Abs), "@", "abs")
}

func registerNumericFunctions(r *funcs.Registry) {
	unary := func(impl funcs.Impl, names ...string) { define(r, types.Numeric, 1, impl, names...) }
	binary := func(impl funcs.Impl, names ...string) { define(r, types.Numeric, 2, impl, names...) }
	unary(pure1(signNumeric), "sign")
	unary(pure1(decimal.Trim), "trim_scale")
	unary(pure1(func(d decimal) decimal { return d.Trunc(0) }), "trunc")
	unary(try1(func(d decimal) (decimal, error) { return d.Round(0).Checked() }), "round")
	unary(try1(func(d decimal) (decimal, error) { return d.Ceil().Checked() }), "ceil", "ceiling")
	unary(try1(func(d decimal) (decimal, error) { return d.Floor().Checked() }), "floor")
	unary(try1(decimal.Sqrt), "sqrt")
	unary(try1(decimal.Exp), "exp")
	unary(try1(decimal.Ln), "ln")
	unary(try1(func(d decimal) (decimal, error) { return d.Log(numeric.FromInt64(10)) }), "log", "log10")
	binary(try2(func(base, d decimal) (decimal, error) { return d.Log(base) }), "log")
	binary(try2(decimal.Quo), "div")
	binary(try2(func(a, b decimal) (decimal, error) { return a.GCD(b), nil }), "gcd")
	binary(try2(decimal.LCM), "lcm")
	r.Func("round", funcs.Args{types.Numeric, types.Int4}, types.Numeric, toScale(decimal.Round))
	r.Func("trunc", funcs.Args{types.Numeric, types.Int4}, types.Numeric, toScale(decimal.Trunc))
	r.Func("scale", funcs.Args{types.Numeric}, types.Int4, scaleOf(func(d decimal) decimal { return d }))
	r.Func("min_scale", funcs.Args{types.Numeric}, types.Int4, scaleOf(decimal.Trim))
	r.Func("factorial", funcs.Args{types.Int8}, types.Numeric, yielding(func(c *funcs.Call, i int) (decimal, error) {
		return numeric.Factorial(c.In[0].Words[i])
	}))
}

// argument returns row i of a numeric argument.
func argument(c *funcs.Call, k, i int) decimal { return numeric.Decode(c.In[k].Bytes(i)) }

// setRow computes row i, if it is wanted.
func setRow(c *funcs.Call, i int, f func(c *funcs.Call, i int) (decimal, error)) {
	if c.Out.Words[i] = 0; !c.Wanted(i) {
		return
	}
	d, err := f(c, i)
	if err != nil {
		c.Fail(i, err)
	} else if word, ok := d.Word(); ok {
		c.Out.Words[i] = word
	} else {
		c.Buf = d.Append(c.Buf[:0])
		c.SetBytes(i, c.Buf)
	}
}

// rowwise returns the Impl of a kernel that is too slow to run on unwanted rows.
func rowwise(kernel funcs.Kernel) funcs.Impl {
	return funcs.Impl{Bind: func(*funcs.Site) funcs.Kernel { return kernel }, Fallible: true}
}

// yielding is [funcs.Each] for a numeric result.
func yielding(f func(c *funcs.Call, i int) (decimal, error)) funcs.Impl {
	return rowwise(func(c *funcs.Call) {
		for i := range c.N {
			setRow(c, i, f)
		}
	})
}

func pure1(f func(decimal) decimal) funcs.Impl {
	return yielding(func(c *funcs.Call, i int) (decimal, error) { return f(argument(c, 0, i)), nil }).Safe()
}

func try1(f func(decimal) (decimal, error)) funcs.Impl {
	return yielding(func(c *funcs.Call, i int) (decimal, error) { return f(argument(c, 0, i)) })
}

func try2(f func(a, b decimal) (decimal, error)) funcs.Impl {
	return yielding(func(c *funcs.Call, i int) (decimal, error) { return f(argument(c, 0, i), argument(c, 1, i)) })
}

func arithmetic(quick shortcut, general func(a, b decimal) decimal) funcs.Impl {
	slow := func(c *funcs.Call, i int) (decimal, error) {
		return general(argument(c, 0, i), argument(c, 1, i)).Checked()
	}
	return rowwise(func(c *funcs.Call) {
		out := c.Out.Words
		a, b := c.In[0].Words[:len(out)], c.In[1].Words[:len(out)]
		for i := range out {
			var ok bool
			if out[i], ok = quick(a[i], b[i]); !ok {
				setRow(c, i, slow)
			}
		}
	})
}

// scaleFactors are those by which a small coefficient can grow inside an int64.
var scaleFactors = [...]int64{1, 10, 100, 1000, 10000}

// alignWords returns the coefficients of two small values at one scale.
func alignWords(a, b int64) (x, y int64, scale int, ok bool) {
	x, xScale, xOK := numeric.FromWord(a)
	y, yScale, yOK := numeric.FromWord(b)
	scale = max(xScale, yScale)
	if !xOK || !yOK || scale-min(xScale, yScale) >= len(scaleFactors) {
		return 0, 0, 0, false
	}
	return x * scaleFactors[scale-xScale], y * scaleFactors[scale-yScale], scale, true
}

func addWords(a, b int64) (int64, bool) {
	x, y, scale, aligned := alignWords(a, b)
	word, ok := numeric.SmallWord(x+y, scale)
	return word, ok && aligned
}

func subtractWords(a, b int64) (int64, bool) {
	x, y, scale, aligned := alignWords(a, b)
	word, ok := numeric.SmallWord(x-y, scale)
	return word, ok && aligned
}

func multiplyWords(a, b int64) (int64, bool) {
	x, xScale, xOK := numeric.FromWord(a)
	y, yScale, yOK := numeric.FromWord(b)
	word, ok := numeric.SmallWord(x*y, xScale+yScale)
	return word, ok && xOK && yOK && bits.Len64(magnitude(x))+bits.Len64(magnitude(y)) < 64
}

func toScale(f func(decimal, int) decimal) funcs.Impl {
	return yielding(func(c *funcs.Call, i int) (decimal, error) {
		return f(argument(c, 0, i), int(c.In[1].Words[i])).Checked()
	})
}

func scaleOf(f func(decimal) decimal) funcs.Impl {
	return funcs.Each(func(c *funcs.Call, i int) (int64, error) {
		d := argument(c, 0, i)
		if !d.IsFinite() {
			return 0, funcs.ErrNull
		}
		return int64(f(d).Scale()), nil
	}).Safe()
}

func signNumeric(d decimal) decimal {
	if d.IsNaN() {
		return d
	}
	return numeric.FromInt64(int64(d.Sign()))
}
