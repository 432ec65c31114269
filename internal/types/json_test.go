package types

import (
	"testing"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

func TestFromJSONAndBack(t *testing.T) {
	for _, c := range []struct {
		t            Type
		member, want string
	}{
		{Int4, ` 12 `, `12`}, {Int4, `"12"`, `12`}, {Int4, `1.5`, "22P02"}, {Int4, `null`, `null`}, {Int4, ``, `null`},
		{Text, `"a\n\u00e9"`, `"a\né"`}, {Text, `{"a": 1}`, `"{\"a\": 1}"`}, {Text, `"\u0000"`, "22P05"},
		{Float8, `"NaN"`, `"NaN"`}, {Numeric, `1.50`, `1.50`}, {Bool, `true`, `true`}, {Bytea, `"\\x0aff"`, `"\\x0aff"`},
		{TimestampTZ, `"2024-01-02 03:04:05+01"`, `"2024-01-02T02:04:05+00:00"`},
		{JSONB, `{"b":1,"a":"x"}`, `{"a": "x", "b": 1}`}, {JSON, `"x"`, `"x"`},
		{ArrayOf(Text), `["a\tb", null, "a longer one"]`, `["a\tb",null,"a longer one"]`},
		{ArrayOf(Numeric), `[1.5, "2"]`, `[1.5,2]`}, {ArrayOf(Int4), `"{1,2}"`, `[1,2]`}, {ArrayOf(Int4), `[[1]]`, "0A000"},
	} {
		v, err := FromJSON(make([]byte, 0, 256), c.t, []byte(c.member), nil)
		got := ""
		if err != nil {
			got = string(sqlerr.From(err).Code)
		} else {
			got = string(AppendJSON(nil, c.t, v, nil))
		}
		if got != c.want {
			t.Errorf("%s as %s: got %s, want %s", c.member, c.t, got, c.want)
		}
	}
}

func TestAppendJSONObjectNamesRecordFields(t *testing.T) {
	inner := []Field{{Name: "n", Type: Int4}, {Name: "s", Type: Text}}
	record := BytesValue(AppendRecord(nil, Of(inner), []Value{IntValue(1), Null}))
	fields := []Field{{Name: "named", Type: Type{Kind: KindRecord, Row: &RowType{Fields: inner}}}, {Name: `a"b`, Type: Record}}
	const want = `{"named":{"n":1,"s":null},"a\"b":{"f1":1,"f2":null}}`
	if got := string(AppendJSONObject(nil, fields, []Value{record, record}, nil)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
