package array

import (
	"fmt"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
)

func registerShape(r *funcs.Registry) {
	one := funcs.Args{funcs.AnyArray}
	withDimension := funcs.Args{funcs.AnyArray, types.Int4}
	r.Func("cardinality", one, types.Int4, funcs.Try1(cardinality).Safe())
	r.Func("array_ndims", one, types.Int4, funcs.Try1(countDimensions).Safe())
	r.Func("array_dims", one, types.Text, funcs.Append1(appendDimensions).Safe())
	r.Func("array_length", withDimension, types.Int4, measure(func(lower, upper int) int { return upper - lower + 1 }))
	r.Func("array_lower", withDimension, types.Int4, measure(func(lower, _ int) int { return lower }))
	r.Func("array_upper", withDimension, types.Int4, measure(func(_, upper int) int { return upper }))
}

func bounds(t types.Type, array []byte) (lower, upper int) {
	return t.LowerBound(), t.LowerBound() + types.ArrayLen(t.Elem(), array) - 1
}

// dimensionless reports whether an array is empty. An empty int2vector or
// oidvector still has its dimension.
func dimensionless(t types.Type, array []byte) bool { return len(array) == 0 && t.Array }

func cardinality(c *funcs.Call, array []byte) (int64, error) {
	return int64(types.ArrayLen(elemOf(c), array)), nil
}

func countDimensions(c *funcs.Call, array []byte) (int64, error) {
	if dimensionless(c.Args[0], array) {
		return 0, funcs.ErrNull
	}
	return 1, nil
}

func appendDimensions(c *funcs.Call, dst, array []byte) ([]byte, error) {
	if dimensionless(c.Args[0], array) {
		return nil, funcs.ErrNull
	}
	lower, upper := bounds(c.Args[0], array)
	return fmt.Appendf(dst, "[%d:%d]", lower, upper), nil
}

func measure(f func(lower, upper int) int) funcs.Impl {
	return funcs.Try2(func(c *funcs.Call, array []byte, dimension int64) (int64, error) {
		if dimension != 1 || dimensionless(c.Args[0], array) {
			return 0, funcs.ErrNull
		}
		return int64(f(bounds(c.Args[0], array))), nil
	}).Safe()
}
