package jsonfn

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/jsonb"
)

func registerAccess(r *funcs.Registry, t types.Type) {
	for _, form := range []struct {
		arrow, suffix string
		result        types.Type
	}{{">", "", t}, {">>", "_text", types.Text}} {
		r.Operator("-"+form.arrow, t, types.Text, form.result, funcs.Prepare(field))
		r.Operator("-"+form.arrow, t, types.Int4, form.result, funcs.Try2(element))
		r.Operator("#"+form.arrow, t, textArray, form.result, funcs.Try2(atPath))
		r.Func(t.Name()+"_extract_path"+form.suffix, funcs.Args{t, types.Text}, form.result, funcs.TryN(atSteps)).Variadic()
	}
	r.Func(t.Name()+"_typeof", funcs.Args{t}, types.Text, funcs.Pure1(func(v []byte) string { return jsonb.KindOf(v).String() }))
	r.Func(t.Name()+"_array_length", funcs.Args{t}, types.Int4, funcs.Try1(arrayLength))
}

func canonical(c *funcs.Call) bool { return c.Args[0].Kind == types.KindJSONB }

func field(s *funcs.Site) funcs.Impl {
	if key, ok := s.TakeConst(1); ok {
		return funcs.Try1(func(c *funcs.Call, v []byte) ([]byte, error) {
			return part(c, jsonb.Field(v, key.Bytes, canonical(c)))
		})
	}
	return funcs.Try2(func(c *funcs.Call, v, key []byte) ([]byte, error) {
		return part(c, jsonb.Field(v, key, canonical(c)))
	})
}

func element(c *funcs.Call, v []byte, i int64) ([]byte, error) {
	// PostgreSQL holds a lone jsonb scalar as an array of one, and that shows here.
	if canonical(c) && jsonb.KindOf(v) < jsonb.Array && (i == 0 || i == -1) {
		return part(c, v)
	}
	return part(c, jsonb.Index(v, int(i)))
}

// follow returns what a path leads to. Of json's members with one name, the last that leads anywhere counts.
func follow(c *funcs.Call, v []byte, path []types.Value) (found []byte) {
	switch {
	case len(path) == 0 || v == nil:
		return v
	case path[0].Null:
		return nil
	case canonical(c) || jsonb.KindOf(v) != jsonb.Object:
		return follow(c, jsonb.Step(v, path[0].Bytes, canonical(c)), path[1:])
	}
	for key, member := range jsonb.Members(v) {
		if bytes.Equal(jsonb.Unquote(key), path[0].Bytes) {
			if end := follow(c, member, path[1:]); end != nil {
				found = end
			}
		}
	}
	return found
}

func atPath(c *funcs.Call, v, path []byte) ([]byte, error) {
	var short [8]types.Value
	return part(c, jsonb.Trim(follow(c, v, slices.AppendSeq(short[:0], types.Elements(types.Text, path)))))
}

func atSteps(c *funcs.Call, args []types.Value) ([]byte, error) {
	return part(c, follow(c, args[0].Bytes, args[1:]))
}

func arrayLength(_ *funcs.Call, v []byte) (int64, error) {
	switch jsonb.KindOf(v) {
	case jsonb.Array:
		return int64(jsonb.Len(v)), nil
	case jsonb.Object:
		return 0, invalid("cannot get array length of a non-array")
	}
	return 0, invalid("cannot get array length of a scalar")
}

// registerSearch adds the ways to look into a value that only jsonb has.
func registerSearch(r *funcs.Registry) {
	j := types.JSONB
	r.Operator("@>", j, j, types.Bool, funcs.Pure2(jsonb.Contains))
	r.Operator("<@", j, j, types.Bool, funcs.Pure2(func(a, b []byte) bool { return jsonb.Contains(b, a) }))
	for _, test := range []struct {
		symbol, name string
		keys         types.Type
		f            func(v, keys []byte) bool
	}{
		{"?", "jsonb_exists", types.Text, jsonb.Has},
		{"?|", "jsonb_exists_any", textArray, func(v, keys []byte) bool { return someKey(v, keys, true) }},
		{"?&", "jsonb_exists_all", textArray, func(v, keys []byte) bool { return !someKey(v, keys, false) }},
	} {
		r.Operator(test.symbol, j, test.keys, types.Bool, funcs.Pure2(test.f))
		r.Func(test.name, funcs.Args{j, test.keys}, types.Bool, funcs.Pure2(test.f))
	}

	// A subscript is one step of a path, whatever its type.
	r.Func("jsonb_subscript", funcs.Args{j, types.Text}, j, funcs.TryN(atSteps))
	r.Func("jsonb_subscript", funcs.Args{j, types.Int4}, j, funcs.Try2(func(c *funcs.Call, v []byte, i int64) ([]byte, error) {
		c.Buf = strconv.AppendInt(c.Buf[:0], i, 10)
		return part(c, jsonb.Step(v, c.Buf, true))
	}))
}

// someKey reports whether one of keys, nulls aside, is present, or is absent.
func someKey(v, keys []byte, present bool) bool {
	for key := range types.Elements(types.Text, keys) {
		if !key.Null && jsonb.Has(v, key.Bytes) == present {
			return true
		}
	}
	return false
}
