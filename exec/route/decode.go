package route

import (
	"bytes"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/jsonb"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// decoder reads columns out of JSON objects, by name.
type decoder struct {
	payload *expr.Program
	kind    types.Kind
	object  *catalog.Object
	columns []int
	env     *funcs.Env
	out     *vec.Chunk
	buf     []byte
}

func newDecoder(p plan.Delivery, object *catalog.Object, layout []expr.ColumnID, env *funcs.Env) *decoder {
	return &decoder{
		payload: expr.Compile(p.Decode, layout, env), kind: p.Decode.Type.Kind,
		object: object, columns: p.Decoded, env: env,
		out: vec.NewChunk(object.Types()), buf: make([]byte, 0, 256),
	}
}

// decode replaces the columns that it reads. Where an object has no member for
// one, the value stays.
func (d *decoder) decode(events *vec.Batch, cols []*vec.Vector, found *faults) {
	payloads, failures := d.payload.Eval(events)
	found.addAll(failures)
	d.out.Reset()
	for i := range events.N {
		payload := payloads.Value(i)
		if err := d.validate(payload); err != nil {
			found.add(i, "malformed", d.failure(err, ""))
			payload.Bytes = nil
		}
		for _, j := range d.columns {
			column, v := &d.object.Columns[j], cols[j].Value(i)
			if member := d.member(payload.Bytes, column.Name); member != nil {
				var err error
				if v, err = types.FromJSON(d.buf, column.Type, member, d.env.Location()); err != nil {
					v = types.Null
					found.add(i, "malformed", d.failure(err, "."+column.Name))
				}
			}
			d.out.Cols[j].Append(v)
		}
	}
	for _, j := range d.columns {
		cols[j] = d.out.Cols[j]
	}
}

// member returns the member of a column's name, or else one that differs from it only
// in case and is no other column's.
func (d *decoder) member(object []byte, name string) []byte {
	if object == nil {
		return nil
	}
	if exact := jsonb.Field(object, funcs.Bytes(name), d.kind == types.KindJSONB); exact != nil {
		return exact
	}
	for key, value := range jsonb.Members(object) {
		if key = jsonb.Unquote(key); bytes.EqualFold(key, funcs.Bytes(name)) && d.object.Column(string(key)) < 0 {
			return value
		}
	}
	return nil
}

func (d *decoder) validate(payload types.Value) (err error) {
	if payload.Null {
		return sqlerr.New(sqlerr.NullValueNotAllowed, "the payload is null")
	}
	if d.kind == types.KindBytea {
		err = types.CheckText(payload.Bytes)
	}
	if err == nil && d.kind != types.KindJSON && d.kind != types.KindJSONB {
		err = jsonb.Validate(payload.Bytes)
	}
	if err == nil && jsonb.KindOf(payload.Bytes) != jsonb.Object {
		return sqlerr.New(sqlerr.InvalidParameterValue, "the payload is a JSON %s, not an object", jsonb.KindOf(payload.Bytes))
	}
	return err
}

func (d *decoder) failure(err error, column string) *sqlerr.Error {
	cause := sqlerr.From(err)
	return sqlerr.New(cause.Code, "cannot decode %s%s: %s", d.object.Name, column, cause.Message)
}
