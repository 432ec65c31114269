package jsonfn

import (
	"testing"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// What PostgreSQL answers for the registered functions is replayed by the
// tests of package builtin.

func TestRecordFunc(t *testing.T) {
	columns := []types.Field{{Name: "a", Type: types.Int4}, {Name: "b", Type: types.ArrayOf(types.Text)}}
	for _, c := range []struct {
		name string
		arg  types.Value
		want string
	}{
		{"json_to_record", types.TextValue(` {"b":["x",1],"a":0,"a":"2","c":3}`), `{"a":2,"b":["x","1"]}`},
		{"json_to_record", types.Null, `{"a":null,"b":null}`},
		{"jsonb_to_record", types.TextValue(`[]`), "22023"},
		{"jsonb_to_record", types.TextValue(`{"a": true}`), "22P02"},
		{"jsonb_to_recordset", types.TextValue(`[{"a": 1}, {"b": []}]`), `{"a":1,"b":null}{"a":null,"b":[]}`},
		{"jsonb_to_recordset", types.TextValue(`[1]`), "22023"},
		{"jsonb_to_recordset", types.TextValue(`{}`), "22023"},
	} {
		f, out := RecordFunc(c.name, columns), vec.NewChunk(types.Of(columns))
		g := f.Open(&funcs.Site{Env: &funcs.Env{}, Args: f.Args})
		if err := g.Start([]types.Value{c.arg}); err != nil {
			t.Fatal(err)
		}
		var got []byte
		if _, err := g.Next(out, vec.ChunkRows); err != nil {
			got = []byte(sqlerr.From(err).Code)
		}
		for i := range out.N {
			got = types.AppendJSONObject(got, columns, out.Row(nil, i), nil)
		}
		if string(got) != c.want {
			t.Errorf("%s(%s) gave %s, want %s", c.name, c.arg.Bytes, got, c.want)
		}
	}
	if RecordFunc("json_to_tsvector", columns) != nil {
		t.Error("json_to_tsvector was taken for a function of records")
	}
}
