package number

import (
	"math"
	"math/rand/v2"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

func registerRandom(r *funcs.Registry) {
	uniform := funcs.Try0(func(*funcs.Call) (float64, error) { return rand.Float64(), nil }).Safe()
	r.Func("random", nil, types.Float8, uniform).Is(funcs.Volatile)
	for _, t := range []types.Type{types.Int4, types.Int8} {
		r.Func("random", funcs.Args{t, t}, t, funcs.Try2(randomBetween)).Named("min", "max").Is(funcs.Volatile)
	}
	normal := funcs.Pure2(func(mean, stddev float64) float64 { return mean + stddev*rand.NormFloat64() })
	r.Func("random_normal", funcs.Args{types.Float8, types.Float8}, types.Float8, normal).
		Named("mean", "stddev").Defaults(types.FloatValue(0), types.FloatValue(1)).Is(funcs.Volatile)
	r.Func("setseed", funcs.Args{types.Float8}, types.Void, funcs.Try0(func(*funcs.Call) (int64, error) {
		return 0, sqlerr.Unsupported("setseed", "For repeatable values, derive them from a row's key, as with md5.")
	})).Is(funcs.Volatile)
}

func randomBetween(_ *funcs.Call, least, most int64) (int64, error) {
	switch span := uint64(most - least); {
	case least > most:
		return 0, sqlerr.New(sqlerr.InvalidParameterValue, "lower bound must be less than or equal to upper bound")
	case span == math.MaxUint64:
		return int64(rand.Uint64()), nil
	default:
		return least + int64(rand.Uint64N(span+1)), nil
	}
}
