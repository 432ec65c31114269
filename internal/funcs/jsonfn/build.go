package jsonfn

import (
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/jsonb"
)

func registerBuilders(r *funcs.Registry, t types.Type) {
	name := t.Name()
	r.Func("to_"+name, funcs.Args{funcs.AnyElement}, t, built(toJSON)).Is(funcs.Zoned)
	r.Func(name+"_build_array", nil, t, built(buildArray))
	r.Func(name+"_build_array", funcs.Args{funcs.Any}, t, built(buildArray)).Variadic().OnNull().Is(funcs.Zoned)
	r.Func(name+"_build_object", nil, t, built(buildObject))
	r.Func(name+"_build_object", funcs.Args{funcs.Any}, t, built(buildObject)).Variadic().OnNull().Is(funcs.Zoned)
	r.Func(name+"_object", funcs.Args{textArray}, t, built(objectOfTexts))
	r.Func(name+"_object", funcs.Args{textArray, textArray}, t, built(objectOfTexts))
	r.Func(name+"_strip_nulls", funcs.Args{t}, t, built(func(_ *funcs.Call, dst []byte, args []types.Value) ([]byte, error) {
		return jsonb.StripNulls(dst, args[0].Bytes), nil
	}))
}

func registerJSONOnly(r *funcs.Registry) {
	for name, t := range map[string]types.Type{"row_to_json": types.Record, "array_to_json": funcs.AnyArray} {
		r.Func(name, funcs.Args{t}, types.JSON, built(toJSON)).Is(funcs.Zoned)
		r.Func(name, funcs.Args{t, types.Bool}, types.JSON, built(toJSONLines)).Is(funcs.Zoned)
	}
}

func toJSON(c *funcs.Call, dst []byte, args []types.Value) ([]byte, error) {
	return types.AppendJSON(dst, c.Args[0], args[0], c.Env.Location()), nil
}

// toJSONLines breaks the line after each top-level item, if args[1] is true.
func toJSONLines(c *funcs.Call, dst []byte, args []types.Value) ([]byte, error) {
	if !args[1].Bool() {
		return toJSON(c, dst, args)
	}
	c.Buf = types.AppendJSON(c.Buf[:0], c.Args[0], args[0], c.Env.Location())
	separator := ""
	if dst = append(dst, c.Buf[0]); c.Args[0].Array {
		for e := range jsonb.Elements(c.Buf) {
			dst, separator = append(append(dst, separator...), e...), ",\n "
		}
		return append(dst, ']'), nil
	}
	for key, v := range jsonb.Members(c.Buf) {
		dst, separator = append(append(dst, separator...), key...), ",\n "
		dst = append(append(dst, ':'), v...)
	}
	return append(dst, '}'), nil
}

func comma(dst []byte, first bool) []byte {
	if first {
		return dst
	}
	return append(dst, ", "...)
}

func buildArray(c *funcs.Call, dst []byte, args []types.Value) ([]byte, error) {
	dst = append(dst, '[')
	for i, v := range args {
		dst = types.AppendJSON(comma(dst, i == 0), c.Args[i], v, c.Env.Location())
	}
	return append(dst, ']'), nil
}

func buildObject(c *funcs.Call, dst []byte, args []types.Value) ([]byte, error) {
	if len(args)%2 != 0 {
		return dst, invalid("argument list must have even number of elements").
			WithHint("The arguments must be keys and values in turn.")
	}
	dst = append(dst, '{')
	for i := 0; i < len(args); i += 2 {
		switch t := c.Args[i]; {
		case args[i].Null:
			return dst, invalid("argument %d: key must not be null", i+1)
		case t.HasElements() || t.Kind == types.KindRecord || t.Kind == types.KindJSON || t.Kind == types.KindJSONB:
			return dst, invalid("key value must be scalar, not array, composite, or json")
		}
		dst = appendKey(comma(dst, i == 0), c, c.Args[i], args[i])
		dst = types.AppendJSON(append(dst, " : "...), c.Args[i+1], args[i+1], c.Env.Location())
	}
	return append(dst, '}'), nil
}

// appendKey appends a scalar's JSON, in quotes if it is a number or a boolean.
func appendKey(dst []byte, c *funcs.Call, t types.Type, v types.Value) []byte {
	start := len(dst)
	dst = types.AppendJSON(append(dst, '"'), t, v, c.Env.Location())
	if dst[start+1] == '"' {
		return append(dst[:start], dst[start+1:]...)
	}
	return append(dst, '"')
}

// objectOfTexts takes one array of keys and values in turn, or one of each.
func objectOfTexts(_ *funcs.Call, dst []byte, args []types.Value) ([]byte, error) {
	keys, others := args[0].Bytes, args[len(args)-1].Bytes
	values, n := &others, types.ArrayLen(types.Text, keys)
	switch {
	case len(args) == 1 && n%2 != 0:
		return dst, sqlerr.New(sqlerr.ArraySubscriptError, "array must have even number of elements")
	case len(args) == 1:
		values = &keys
	case n != types.ArrayLen(types.Text, others):
		return dst, sqlerr.New(sqlerr.ArraySubscriptError, "mismatched array dimensions")
	}
	dst = append(dst, '{')
	for first := true; len(keys) > 0; first = false {
		var key, v types.Value
		if key, keys = types.CutElement(types.Text, keys); key.Null {
			return dst, sqlerr.New(sqlerr.NullValueNotAllowed, "null value not allowed for object key")
		}
		v, *values = types.CutElement(types.Text, *values)
		dst = append(jsonb.AppendString(comma(dst, first), key.Bytes), " : "...)
		dst = types.AppendJSON(dst, types.Text, v, nil)
	}
	return append(dst, '}'), nil
}
