package array

import (
	"bytes"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// The last argument of each function here is optional: the text of a null.
func registerText(r *funcs.Registry) {
	for _, arity := range []int{2, 3} {
		texts := funcs.Args{types.Text, types.Text, types.Text}[:arity]
		r.Func("array_to_string", funcs.Args{funcs.AnyArray, types.Text, types.Text}[:arity], types.Text, funcs.AppendN(join)).
			OnNull().Is(funcs.Zoned)
		r.Func("string_to_array", texts, types.ArrayOf(types.Text), funcs.AppendN(splitToArray)).OnNull()
		r.Set("string_to_table", texts, types.Text, funcs.Rows(splitToRows)).OnNull()
	}
}

func nullText(args []types.Value) types.Value {
	if len(args) < 3 {
		return types.Null
	}
	return args[2]
}

func join(c *funcs.Call, dst []byte, args []types.Value) ([]byte, error) {
	if args[0].Null || args[1].Null {
		return nil, funcs.ErrNull
	}
	var separator []byte
	null := nullText(args)
	for v := range types.Elements(elemOf(c), args[0].Bytes) {
		switch {
		case !v.Null:
			dst = types.AppendText(append(dst, separator...), elemOf(c), v, c.Env.Location())
		case !null.Null:
			dst = append(append(dst, separator...), null.Bytes...)
		default:
			continue
		}
		if separator = args[1].Bytes; len(dst) > vec.MaxValueSize {
			return nil, vec.ErrValueSize
		}
	}
	return dst, nil
}

// split yields the parts of a text between its separators. A null separator
// parts every character, and an empty one parts nothing.
func split(args []types.Value, yield func(types.Value)) {
	text, separator, null := args[0].Bytes, args[1], nullText(args)
	emit := func(part []byte) {
		if !null.Null && bytes.Equal(part, null.Bytes) {
			yield(types.Null)
		} else {
			yield(types.BytesValue(part))
		}
	}
	switch {
	case len(text) == 0:
	case !separator.Null && len(separator.Bytes) == 0:
		emit(text)
	default:
		for part := range bytes.SplitSeq(text, separator.Bytes) {
			emit(part)
		}
	}
}

func splitToArray(_ *funcs.Call, dst []byte, args []types.Value) ([]byte, error) {
	if args[0].Null {
		return nil, funcs.ErrNull
	}
	split(args, func(part types.Value) { dst = types.AppendArray(dst, types.Text, part) })
	return dst, nil
}

func splitToRows(_ *funcs.Site, args []types.Value, out *vec.Chunk) error {
	split(args, func(part types.Value) { out.Append(part) })
	return nil
}
