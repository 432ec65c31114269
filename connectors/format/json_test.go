package format_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/freshet-sql/freshet/connectors/format"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/jsonb"
	"github.com/freshet-sql/freshet/internal/vec"
)

var event = []types.Field{
	{Name: "a", Type: types.Int4}, {Name: "b", Type: types.Text}, {Name: "c", Type: types.Float8},
	{Name: "d", Type: types.TimestampTZ}, {Name: "e", Type: types.Numeric}, {Name: "f", Type: types.JSONB},
}

func TestDecodeJSON(t *testing.T) {
	for _, c := range []struct{ input, want string }{
		{"", ""},
		{`{"a":1,"b":"x"}` + "\n\n" + ` { "b" : "\u00e9\n" , "z" : [{"}":1}], "a" : "2" }` + "\r\n{}", "1:1|x 3:2|é\n 4:∅|∅"},
		{`{"a":null,"a":1,"b":{"x": 1}}`, `1:1|{"x": 1}`},
		{`{"a":1,"A":2,"B":"x"}`, "1:1|x"},
		{`[{"a":1},{"a":2},` + "\n" + `{"a":3}]`, "1:1|∅ 1:2|∅ 2:3|∅"},
		{"{\n \"a\": 1\n}\n\n{\n \"a\": 2\n}\n", "1:1|∅ 5:2|∅"},
		{`[{"a":1},`, "1:1|∅ 22P04 the JSON array does not end ()"},
		{`{"a":1}` + "\n" + `{"a":1.5}`, `1:1|∅ 22P02 invalid input syntax for type integer: "1.5" (, line 2, column a: "1.5")`},
		{`{"a":01}`, `22P02 invalid input syntax for type json (, line 1: "{"a":01}")`},
		{`{"a":1,}`, `22P02 invalid input syntax for type json (, line 1: "{"a":1,}")`},
		{`{"a":1,` + "\n" + `{"a":2}`, `22P02 invalid input syntax for type json (, line 1: "{"a":1,")`},
		{"7\n", `22023 expected a JSON object, but found a JSON number (, line 1: "7")`},
	} {
		o := format.Defaults(format.JSON)
		o.Layout = format.LayoutOf([]byte(c.input))
		if got := decode(strings.NewReader(c.input), pair, o); got != c.want {
			t.Errorf("%q\n got %q\nwant %q", c.input, got, c.want)
		}
		if got := decode(iotest.OneByteReader(strings.NewReader(c.input)), pair, o); got != c.want {
			t.Errorf("%q, a byte at a time: got %q", c.input, got)
		}
	}
}

func TestABrokenLineOfJSONSpoilsOnlyItself(t *testing.T) {
	o := format.Defaults(format.JSON)
	var rejected []string
	o.Reject = func(bad format.BadRow) { rejected = append(rejected, fmt.Sprintf("%d:%s", bad.Line, bad.Text)) }
	got := decode(strings.NewReader("{\"a\":1}\n{\"b\":null,\"a\":\n{\"a\":3,\"b\":\"x\"}\nnot json\n{\"a\":5}\n"), pair, o)
	if want := []string{`2:{"b":null,"a":`, "4:not json"}; got != "1:1|∅ 3:3|x 5:5|∅" || !slices.Equal(rejected, want) {
		t.Errorf("got %q, and rejected %q", got, rejected)
	}
}

func TestMessagesAreTakenWholeOrNotAtAll(t *testing.T) {
	for kind, cases := range map[format.Kind][][2]string{
		format.JSON: {
			{`{"a":1,"b":"more than a word"}`, "1"}, {`[{"a":9},{"a":"x"}]`, `column "a": invalid input syntax for type integer: "x"`},
			{"", "the message is empty"}, {`{"a":9}]`, "invalid input syntax for type json"}, {"[]", "0"},
			{"[{\"a\":2,\"b\":\"y\"},\n{\"a\":3}]", "2"},
		},
		format.CSV: {
			{"1,more than a word", "1"}, {"9,\nx,y", `column "a": invalid input syntax for type integer: "x"`},
			{`9,"x`, "unterminated CSV quoted field"}, {"9", `missing data for column "b"`}, {"2,y\r\n3,\r\n", "2"},
		},
	} {
		m := format.NewMessages(pair, format.Defaults(kind))
		for range 2 {
			m.Reset()
			for _, c := range cases {
				n, err := m.Add([]byte(c[0]))
				got := fmt.Sprint(n)
				if err != nil {
					got = err.Error()
				}
				if got != c[1] {
					t.Errorf("%q: got %s, want %s", c[0], got, c[1])
				}
				m.Rows()
			}
			if rows := m.Rows(); rows.N != 3 || show(rows, 0)+" "+show(rows, 1)+" "+show(rows, 2) != "1|more than a word 2|y 3|∅" {
				t.Errorf("format %d: wrong rows", kind)
			}
			if kind == format.JSON && !slices.Equal(m.Absent(1), []int32{2}) {
				t.Errorf("absent from rows %v", m.Absent(1))
			}
		}
	}
}

const eventJSON = `{"a":17,"b":"more than a word","c":21.5,"d":"2026-01-05T10:00:00.123Z","e":1.25,"f":{"x":[1,"é"]},"g":true}`

func TestMessagesAllocateNothing(t *testing.T) {
	for kind, text := range map[format.Kind]string{format.JSON: eventJSON, format.CSV: "17,é,21.5,2026-01-05T10:00:00Z,1.25,"} {
		m, message := format.NewMessages(event, format.Defaults(kind)), []byte(text)
		if n := testing.AllocsPerRun(3, func() {
			m.Reset()
			for range 1000 {
				if _, err := m.Add(message); err != nil {
					t.Fatal(err)
				}
			}
		}); n > 0 {
			t.Errorf("format %d: %v allocations", kind, n)
		}
	}
}

// FuzzJSON checks that a message reads as it does by the SQL functions on json, and
// that the sizes of reads do not change what a decoder gives.
func FuzzJSON(f *testing.F) {
	for _, seed := range []string{eventJSON, `{"a":-0,"c":1.,"e":1e3}`, "[{\"b\":\"\\\"\"},\n{}]", "{\"d\":\"2026-01-05 10:00:00+01\"}\n{\"a\"", "{\n\"a\":1}7"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		o, text := format.Defaults(format.JSON), []byte(input)
		o.Layout = format.LayoutOf(text)
		want := decode(strings.NewReader(input), event, o)
		if got := decode(iotest.OneByteReader(strings.NewReader(input)), event, o); got != want || strings.Contains(want, string(sqlerr.InternalError)+" internal") {
			t.Fatalf("got %q, want %q", got, want)
		}
		m := format.NewMessages(event, o)
		n, err := m.Add(text)
		if jsonb.Validate(text) != nil || jsonb.KindOf(text) != jsonb.Object {
			if n == 1 && jsonb.KindOf(text) == jsonb.Object && text[0] == '{' {
				t.Fatal("took an invalid object")
			}
			return
		}
		row := make([]types.Value, len(event))
		for i, field := range event {
			row[i] = types.Null
			for key, value := range jsonb.Members(text) {
				name := string(jsonb.Unquote(key))
				if name != format.ColumnName(name) {
					return
				}
				if name == field.Name {
					var bad error
					if row[i], bad = types.FromJSON(nil, field.Type, value, nil); bad != nil {
						if err == nil {
							t.Fatalf("missed %v", bad)
						}
						return
					}
				}
			}
		}
		plain := vec.NewChunk(types.Of(event))
		if plain.Append(row...); err != nil || !plain.Identical(0, m.Rows(), 0) {
			t.Fatalf("got %v, want %s", err, show(plain, 0))
		}
	})
}
