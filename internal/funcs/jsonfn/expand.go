package jsonfn

import (
	"errors"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/jsonb"
	"github.com/freshet-sql/freshet/internal/vec"
)

func registerExpansion(r *funcs.Registry, t types.Type) {
	args, key := funcs.Args{t}, types.Field{Name: "key", Type: types.Text}
	for suffix, result := range map[string]types.Type{"": t, "_text": types.Text} {
		value := types.Field{Name: "value", Type: result}
		name := t.Name() + "_array_elements" + suffix
		r.Table(name, args, []types.Field{value}, expand(name, jsonb.Array))
		name = t.Name() + "_each" + suffix
		r.Table(name, args, []types.Field{key, value}, expand(name, jsonb.Object))
	}
	name := t.Name() + "_object_keys"
	r.Set(name, args, types.Text, expand(name, jsonb.Object))
}

// expand gives a row for each element of an array, or for each member of an
// object: its key, and its value if there is a second column.
func expand(name string, kind jsonb.Kind) func(*funcs.Site) funcs.Generator {
	return func(s *funcs.Site) funcs.Generator {
		var w rowWriter
		return funcs.Rows(func(_ *funcs.Site, args []types.Value, out *vec.Chunk) error {
			v := args[0].Bytes
			w.out, w.err = out, nil
			switch actual := jsonb.KindOf(v); {
			case actual != kind:
				return invalid("cannot call %s on a JSON %s", name, actual).WithHint("It needs an %s.", kind)
			case kind == jsonb.Array:
				for e := range jsonb.Elements(v) {
					w.write(e, nil)
				}
			default:
				for key, value := range jsonb.Members(v) {
					w.write(key, value)
				}
			}
			return w.err
		})(s)
	}
}

// rowWriter appends pieces of a document as rows, and keeps the first error.
type rowWriter struct {
	out *vec.Chunk
	buf []byte
	err error
}

func (w *rowWriter) write(first, second []byte) {
	pieces := [...][]byte{first, second}
	for k, col := range w.out.Cols {
		b, err := partAs(col.Type, &w.buf, pieces[k])
		if err == nil {
			col.AppendBytes(b)
			continue
		}
		if col.AppendNull(); w.err == nil && !errors.Is(err, funcs.ErrNull) {
			w.err = err
		}
	}
	w.out.N++
}
