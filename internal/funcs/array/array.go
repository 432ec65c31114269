// Package array holds PostgreSQL's functions and operators on arrays, which
// here have one dimension and start at subscript 1. It is not API.
package array

import (
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

// Register adds the package's functions and operators to r.
func Register(r *funcs.Registry) {
	registerShape(r)
	registerBuilders(r)
	registerSearches(r)
	registerText(r)
	registerRows(r)
}

// elemOf returns the type of the elements of a call's first argument.
func elemOf(c *funcs.Call) types.Type { return c.Args[0].Elem() }

// comparing returns impl, or for elements that have no equality a function that fails.
func comparing(impl funcs.Impl) funcs.Impl {
	return funcs.Prepare(func(s *funcs.Site) funcs.Impl {
		elem := s.Args[0].Elem()
		if elem.Comparable() {
			return impl
		}
		err := sqlerr.New(sqlerr.UndefinedFunction, "could not identify an equality operator for type %s", elem)
		return funcs.Try0(func(*funcs.Call) (int64, error) { return 0, err })
	})
}

// same is IS NOT DISTINCT FROM.
func same(t types.Type, a, b types.Value) bool { return types.CompareNullsLast(t, a, b) == 0 }
