package jsonfn

import (
	"strings"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/jsonb"
	"github.com/freshet-sql/freshet/internal/vec"
)

// RecordFunc returns json[b]_to_record or json[b]_to_recordset for the columns
// that a query defines, or nil for any other name. No registry can hold them,
// because each call has columns of its own.
func RecordFunc(name string, columns []types.Field) *funcs.SetFunc {
	typeName, shape, _ := strings.Cut(name, "_to_")
	t, ok := map[string]types.Type{"json": types.JSON, "jsonb": types.JSONB}[typeName]
	if !ok || shape != "record" && shape != "recordset" {
		return nil
	}
	return &funcs.SetFunc{
		Signature:  funcs.Signature{Name: name, Args: funcs.Args{t}, Result: types.Record},
		Columns:    columns,
		Volatility: funcs.Zoned,
		OnNull:     shape == "record",
		Open: func(s *funcs.Site) funcs.Generator {
			r := &recordReader{name: name, columns: columns, many: shape == "recordset", buf: make([]byte, 0, 256)}
			return funcs.Rows(r.rows)(s)
		},
	}
}

type recordReader struct {
	name    string
	columns []types.Field
	many    bool
	buf     []byte
}

func (r *recordReader) rows(s *funcs.Site, args []types.Value, out *vec.Chunk) error {
	switch v := args[0]; {
	case v.Null:
		return r.row(s, []byte("{}"), out)
	case !r.many:
		return r.row(s, v.Bytes, out)
	case jsonb.KindOf(v.Bytes) != jsonb.Array:
		return invalid("cannot call %s on a non-array", r.name)
	}
	for object := range jsonb.Elements(args[0].Bytes) {
		if err := r.row(s, object, out); err != nil {
			return err
		}
	}
	return nil
}

func (r *recordReader) row(s *funcs.Site, object []byte, out *vec.Chunk) error {
	if kind := jsonb.KindOf(object); kind != jsonb.Object {
		return invalid("%s cannot make a record of a JSON %s", r.name, kind).WithHint("It needs an object.")
	}
	for k, column := range r.columns {
		member := jsonb.Field(object, funcs.Bytes(column.Name), s.Args[0].Kind == types.KindJSONB)
		v, err := types.FromJSON(r.buf, column.Type, member, s.Env.Location())
		if err != nil {
			return err
		}
		out.Cols[k].Append(v)
	}
	out.N++
	return nil
}
