package number

import (
	"math"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/funcs/number/precise"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/numeric"
)

const radiansPerDegree = math.Pi / 180

var (
	errOverflow  = sqlerr.New(sqlerr.NumericValueOutOfRange, "value out of range: overflow")
	errUnderflow = sqlerr.New(sqlerr.NumericValueOutOfRange, "value out of range: underflow")
	errDomain    = sqlerr.New(sqlerr.NumericValueOutOfRange, "input is out of range")
)

func registerFloats(r *funcs.Registry) {
	unary := func(impl funcs.Impl, names ...string) { define(r, types.Float8, 1, impl, names...) }
	define(r, types.Float4, 1, overFloats(math.Abs), "abs", "@")
	unary(overFloats(math.Abs), "abs", "@")
	unary(overFloats(math.Ceil), "ceil", "ceiling")
	unary(overFloats(math.Floor), "floor")
	unary(overFloats(math.RoundToEven), "round")
	unary(overFloats(math.Trunc), "trunc")
	unary(overFloats(signFloat), "sign")
	unary(funcs.Try1(sqrtFloat), "sqrt", "|/")
	unary(funcs.Pure1(math.Cbrt), "cbrt", "||/")
	unary(funcs.Try1(expFloat), "exp")
	unary(logarithm(precise.Log), "ln")
	unary(logarithm(precise.Log10), "log", "log10")
	unary(conversion(func(x float64) float64 { return x / radiansPerDegree }), "degrees")
	unary(conversion(func(x float64) float64 { return x * radiansPerDegree }), "radians")
	define(r, types.Float8, 2, funcs.Try2(powFloat), "power", "pow", "^")
	define(r, types.Float8, 0, funcs.Try0(func(*funcs.Call) (float64, error) { return math.Pi, nil }).Safe(), "pi")
}

func registerTrigonometry(r *funcs.Registry) {
	unary := func(name string, impl funcs.Impl) { define(r, types.Float8, 1, impl, name) }
	const finite = math.MaxFloat64
	for _, unit := range []precise.Unit{precise.Radians, precise.Degrees} {
		suffix, tan := "", unit.Tan
		cot := func(x float64) float64 { return 1 / unit.Tan(x) }
		if unit == precise.Degrees {
			// Adding zero takes the sign from a zero.
			suffix, tan = "d", func(x float64) float64 { return unit.Tan(x) + 0 }
			cot = func(x float64) float64 { return 1/unit.Tan(x) + 0 }
		}
		unary("sin"+suffix, within(-finite, finite, unit.Sin))
		unary("cos"+suffix, within(-finite, finite, unit.Cos))
		unary("tan"+suffix, within(-finite, finite, tan))
		unary("cot"+suffix, within(-finite, finite, cot))
		unary("asin"+suffix, within(-1, 1, unit.Asin))
		unary("acos"+suffix, within(-1, 1, unit.Acos))
		unary("atan"+suffix, funcs.Pure1(unit.Atan))
		define(r, types.Float8, 2, funcs.Pure2(unit.Atan2), "atan2"+suffix)
	}
	unary("sinh", funcs.Pure1(precise.Sinh))
	unary("cosh", funcs.Pure1(precise.Cosh))
	unary("tanh", funcs.Pure1(precise.Tanh))
	unary("asinh", funcs.Pure1(math.Asinh))
	unary("acosh", within(1, math.Inf(1), math.Acosh))
	unary("atanh", within(-1, 1, math.Atanh))
}

// overFloats adapts a function that is quick and cannot fail.
func overFloats(f func(float64) float64) funcs.Impl {
	return funcs.Vectorized(func(c *funcs.Call) {
		out := c.Out.Floats()
		for i, x := range c.In[0].Floats()[:len(out)] {
			out[i] = f(x)
		}
	}).Safe()
}

// within adapts a function that is defined from least to most, and for NaN.
func within(least, most float64, f func(float64) float64) funcs.Impl {
	return funcs.Try1(func(_ *funcs.Call, x float64) (float64, error) {
		if x < least || x > most {
			return 0, errDomain
		}
		return f(x), nil
	})
}

func logarithm(f func(float64) float64) funcs.Impl {
	return funcs.Try1(func(_ *funcs.Call, x float64) (float64, error) {
		switch {
		case x == 0:
			return 0, numeric.ErrLogOfZero
		case x < 0:
			return 0, numeric.ErrLogOfNegative
		}
		return f(x), nil
	})
}

// conversion adapts a change of unit.
func conversion(f func(float64) float64) funcs.Impl {
	return funcs.Try1(func(_ *funcs.Call, x float64) (float64, error) {
		return inRange(f(x), x == 0 || math.IsInf(x, 0))
	})
}

// inRange refuses a result of infinity or zero, unless it is exact.
func inRange(result float64, exact bool) (float64, error) {
	switch {
	case !exact && math.IsInf(result, 0):
		return 0, errOverflow
	case !exact && result == 0:
		return 0, errUnderflow
	}
	return result, nil
}

func signFloat(x float64) float64 { return float64(funcs.Bit(x > 0) - funcs.Bit(x < 0)) }

func sqrtFloat(_ *funcs.Call, x float64) (float64, error) {
	if x < 0 {
		return 0, numeric.ErrNegativeRoot
	}
	return math.Sqrt(x), nil
}

func expFloat(_ *funcs.Call, x float64) (float64, error) {
	return inRange(precise.Exp(x), math.IsInf(x, 0))
}

func powFloat(_ *funcs.Call, x, y float64) (float64, error) {
	switch {
	case x == 0 && y < 0:
		return 0, numeric.ErrPowerOfZero
	case x < 0 && y != math.Trunc(y) && !math.IsNaN(y):
		return 0, numeric.ErrComplexPower
	}
	return inRange(precise.Pow(x, y), x == 0 || math.IsInf(x, 0) || math.IsInf(y, 0))
}
