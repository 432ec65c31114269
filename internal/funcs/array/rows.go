package array

import (
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

func registerRows(r *funcs.Registry) {
	open := func(s *funcs.Site) funcs.Generator { return &unnester{elem: s.Args[0].Elem()} }
	r.Set("unnest", funcs.Args{funcs.AnyArray}, funcs.AnyElement, open)
	// Drivers call this one, from information_schema, to list a key's columns.
	numbered := []types.Field{{Name: "x", Type: funcs.AnyElement}, {Name: "n", Type: types.Int4}}
	r.Table("_pg_expandarray", funcs.Args{funcs.AnyArray}, numbered, open)
	r.Set("generate_subscripts", funcs.Args{funcs.AnyArray, types.Int4}, types.Int4, funcs.Rows(subscripts))
	r.Set("generate_subscripts", funcs.Args{funcs.AnyArray, types.Int4, types.Bool}, types.Int4, funcs.Rows(subscripts))
}

// unnester yields each element, and its number if there is a column for that.
type unnester struct {
	elem  types.Type
	rest  []byte
	count int64
}

func (u *unnester) Start(args []types.Value) error {
	u.rest, u.count = args[0].Bytes, 0
	return nil
}

func (u *unnester) Next(out *vec.Chunk, limit int) (bool, error) {
	for ; limit > 0 && len(u.rest) > 0; limit-- {
		var v types.Value
		v, u.rest = types.CutElement(u.elem, u.rest)
		u.count++
		out.Append(v, types.IntValue(u.count))
	}
	return len(u.rest) > 0, nil
}

func subscripts(s *funcs.Site, args []types.Value, out *vec.Chunk) error {
	if args[1].Word != 1 {
		return nil
	}
	lower, upper := bounds(s.Args[0], args[0].Bytes)
	backward := len(args) > 2 && args[2].Bool()
	for i := range upper - lower + 1 {
		subscript := lower + i
		if backward {
			subscript = upper - i
		}
		out.Append(types.IntValue(int64(subscript)))
	}
	return nil
}
