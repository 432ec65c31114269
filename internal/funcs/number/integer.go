package number

import (
	"math"
	"math/bits"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

var errDivideByZero = sqlerr.New(sqlerr.DivisionByZero, "division by zero")

func registerIntegers(r *funcs.Registry) {
	for _, t := range integers {
		define(r, t, 1, funcs.Try1(absInteger), "abs", "@")
		define(r, t, 2, funcs.Try2(modInteger), "mod")
	}
	for _, t := range []types.Type{types.Int4, types.Int8} {
		define(r, t, 2, funcs.Try2(gcdInteger), "gcd")
		define(r, t, 2, funcs.Try2(lcmInteger), "lcm")
	}
}

func greatest(t types.Type) int64 { return math.MaxInt64 >> (64 - 8*t.Size()) }

func magnitude(n int64) uint64 { return uint64(max(n, -n)) }

func natural(t types.Type, n uint64) (int64, error) {
	if n > math.MaxInt16 && n > uint64(greatest(t)) {
		return 0, outOfRange(t)
	}
	return int64(n), nil
}

func absInteger(c *funcs.Call, n int64) (int64, error) { return natural(c.Result, magnitude(n)) }

func modInteger(_ *funcs.Call, a, b int64) (int64, error) {
	if b == 0 {
		return 0, errDivideByZero
	}
	return a % b, nil
}

func gcd(a, b uint64) uint64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func gcdInteger(c *funcs.Call, a, b int64) (int64, error) {
	return natural(c.Result, gcd(magnitude(a), magnitude(b)))
}

func lcmInteger(c *funcs.Call, a, b int64) (int64, error) {
	if a == 0 || b == 0 {
		return 0, nil
	}
	x, y := magnitude(a), magnitude(b)
	over, multiple := bits.Mul64(x/gcd(x, y), y)
	if over != 0 {
		return 0, outOfRange(c.Result)
	}
	return natural(c.Result, multiple)
}
