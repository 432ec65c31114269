// Package number holds PostgreSQL's mathematical functions, and the operators
// and casts of type numeric. It is not API.
package number

import (
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

var integers = []types.Type{types.Int2, types.Int4, types.Int8}

// Register adds the package's functions, operators and casts to r.
func Register(r *funcs.Registry) {
	registerIntegers(r)
	registerFloats(r)
	registerTrigonometry(r)
	registerNumericOperators(r)
	registerNumericFunctions(r)
	registerCasts(r)
	registerBuckets(r)
	registerRandom(r)
	registerSeries(r)
	registerFormats(r)
}

// define adds a function under several names. Its result and all its arguments
// have type t.
func define(r *funcs.Registry, t types.Type, arity int, impl funcs.Impl, names ...string) {
	for _, name := range names {
		switch isSymbol := name[0] < 'a' || name[0] > 'z'; {
		case !isSymbol:
			r.Func(name, funcs.Args{t, t}[:arity], t, impl)
		case arity == 1:
			r.Prefix(name, t, t, impl)
		default:
			r.Operator(name, t, t, t, impl)
		}
	}
}

func outOfRange(t types.Type) error {
	return sqlerr.New(sqlerr.NumericValueOutOfRange, "%s out of range", t)
}
