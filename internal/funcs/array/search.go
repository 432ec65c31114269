package array

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

// sortAbove is the size in bytes of two arrays beyond which sorting one of them
// is quicker than comparing all pairs.
const sortAbove = 256

func registerSearches(r *funcs.Registry) {
	array, element := funcs.AnyCompatibleArray, funcs.AnyCompatible
	r.Func("array_position", funcs.Args{array, element}, types.Int4, comparing(funcs.TryN(position))).OnNull()
	r.Func("array_position", funcs.Args{array, element, types.Int4}, types.Int4, comparing(funcs.TryN(position))).OnNull()
	r.Func("array_positions", funcs.Args{array, element}, types.ArrayOf(types.Int4), comparing(funcs.Append2(positions))).OnNull()
	relation := func(symbol string, holds func(m *matcher, a, b []byte) bool) {
		r.Operator(symbol, funcs.AnyArray, funcs.AnyArray, types.Bool, comparing(funcs.Prepare(func(s *funcs.Site) funcs.Impl {
			m := &matcher{elem: s.Args[0].Elem()}
			return funcs.Pure2(func(a, b []byte) bool { return holds(m, a, b) })
		})))
	}
	relation("@>", func(m *matcher, a, b []byte) bool { return !m.some(b, a, false) })
	relation("<@", func(m *matcher, a, b []byte) bool { return !m.some(a, b, false) })
	relation("&&", func(m *matcher, a, b []byte) bool { return m.some(a, b, true) })
}

func contains(elem types.Type, array []byte, wanted types.Value) bool {
	for v := range types.Elements(elem, array) {
		if same(elem, v, wanted) {
			return true
		}
	}
	return false
}

// matcher looks for the elements of one array in another.
type matcher struct {
	elem   types.Type
	sorted []types.Value
}

// some reports whether one of the needles is in the haystack or, if present is
// false, is not in it. A null is in no array.
func (m *matcher) some(needles, haystack []byte, present bool) bool {
	has := func(v types.Value) bool { return contains(m.elem, haystack, v) }
	if min(len(needles), len(haystack)) > sortAbove {
		compare := func(a, b types.Value) int { return types.CompareNullsLast(m.elem, a, b) }
		m.sorted = slices.AppendSeq(m.sorted[:0], types.Elements(m.elem, haystack))
		slices.SortFunc(m.sorted, compare)
		has = func(v types.Value) bool {
			_, found := slices.BinarySearchFunc(m.sorted, v, compare)
			return found
		}
	}
	for v := range types.Elements(m.elem, needles) {
		if (!v.Null && has(v)) == present {
			return true
		}
	}
	return false
}

func position(c *funcs.Call, args []types.Value) (int64, error) {
	subscript, first := int64(c.Args[0].LowerBound()), int64(0)
	if len(args) > 2 && len(args[0].Bytes) > 0 && (!args[1].Null || contains(elemOf(c), args[0].Bytes, args[1])) {
		if args[2].Null {
			return 0, sqlerr.New(sqlerr.NullValueNotAllowed, "initial position must not be null")
		}
		first = args[2].Word
	}
	for v := range types.Elements(elemOf(c), args[0].Bytes) {
		if subscript >= first && same(elemOf(c), v, args[1]) {
			return subscript, nil
		}
		subscript++
	}
	return 0, funcs.ErrNull
}

func positions(c *funcs.Call, dst []byte, array, wanted types.Value) ([]byte, error) {
	if array.Null {
		return nil, funcs.ErrNull
	}
	subscript := int64(c.Args[0].LowerBound())
	for v := range types.Elements(elemOf(c), array.Bytes) {
		if same(elemOf(c), v, wanted) {
			dst = types.AppendArray(dst, types.Int4, types.IntValue(subscript))
		}
		subscript++
	}
	return dst, nil
}
