package format_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/freshet-sql/freshet/connectors/format"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

var pair = []types.Field{{Name: "a", Type: types.Int4}, {Name: "b", Type: types.Text}}

func copyOptions(list string, from bool, fields []types.Field) (format.Options, error) {
	parsed, err := cql.Parse("COPY t FROM STDIN (" + list + ")")
	if err != nil {
		return format.Options{}, err
	}
	return format.CopyOptions(parsed[0].Statement.(*cql.Copy).Options, from, "t", fields)
}

func mustOptions(t testing.TB, list string, from bool, fields []types.Field) format.Options {
	t.Helper()
	o, err := copyOptions(list, from, fields)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

// decode lists each row as line:value|value, and then any error.
func decode(r io.Reader, fields []types.Field, o format.Options) string {
	var out []string
	d := format.NewDecoder(r, fields, o)
	for {
		c, err := d.Next()
		if err != nil {
			e := sqlerr.From(err)
			out = append(out, fmt.Sprintf("%s %s (%s)", e.Code, e.Message, e.Where))
		}
		if c == nil {
			return strings.Join(out, " ")
		}
		for i := range c.N {
			out = append(out, fmt.Sprintf("%d:%s", d.Line(i), show(c, i)))
		}
	}
}

func show(c *vec.Chunk, row int) string {
	values := make([]string, len(c.Cols))
	for k, v := range c.Cols {
		if values[k] = "∅"; !v.IsNull(row) {
			values[k] = string(types.AppendText(nil, v.Type, v.Value(row), nil))
		}
	}
	return strings.Join(values, "|")
}

func TestCopyFrom(t *testing.T) {
	for _, c := range []struct{ options, input, want string }{
		{"format csv", "", ""},
		{"format csv", "1,x\n,\n 2 ,\"\"", "1:1|x 2:∅|∅ 3:2|"},
		{"format csv", "1,\"a\nb\"\n2,a\"b,\"\"\"c\n", "1:1|a\nb 3:2|ab,\"c"},
		{"format csv", "1,x\r\n2,\"y\r\"\r\n3,z", "1:1|x 2:2|y\r 3:3|z"},
		{"format csv", "1,x\r2,y\r", "1:1|x 2:2|y"},
		{"format csv", "1,x\n\\.\n2,y\n", "1:1|x"},
		{"format csv", "1,x\n2,y\r\n", `1:1|x 22P04 unquoted carriage return found in data (COPY t, line 2: "2,y")`},
		{"format csv", "1,x\r\n2,y\n", `1:1|x 22P04 unquoted newline found in data (COPY t, line 2: "2,y")`},
		{"format csv", "1,\"x\n", `22P04 unterminated CSV quoted field (COPY t, line 1: "1,"x")`},
		{"format csv", "1\n", `22P04 missing data for column "b" (COPY t, line 1: "1")`},
		{"format csv", "\n", `22P04 missing data for column "b" (COPY t, line 1: "")`},
		{"format csv", "z,x,\n", `22P04 extra data after last expected column (COPY t, line 1: "z,x,")`},
		{"format csv", "z,x\n", `22P02 invalid input syntax for type integer: "z" (COPY t, line 1, column a: "z")`},
		{"format csv, header", "p,q,r\n1,x\n", "2:1|x"},
		{"format csv, header match", "a,\"b\"\n1,x\n", "2:1|x"},
		{"format csv, header match", "a,c\n", `22P04 column name mismatch in header line field 2: got "c", expected "b" (COPY t, line 1: "a,c")`},
		{"format csv, null '0', delimiter ';'", "0;0\n\"0\";\n", "1:∅|∅ 2:0|"},
		{"format csv, null 'not known'", "1,not known\n", "1:1|∅"},
		{"format csv, force_null (a), force_not_null (b)", "\"\",\n", "1:∅|"},
		{`format csv, quote '''', escape '\'`, `1,'a\'b\\c\d'`, `1:1|a'b\c\d`},
		{"format text", "1\ta\\tb\\101\\x41\\\\\\q\n\\N\t\\\\N\n2\t\n", "1:1|a\tbAA\\q 2:∅|\\N 3:2|"},
		{"format text", "1\ta\\\nb\n2\tc\n\\.\n", "1:1|a\nb 3:2|c"},
		{"format text", "1\ta\\.b\n", "22P04 end-of-copy marker corrupt (COPY t, line 1: \"1\ta\\.b\")"},
		{"format binary", "1,x\n", "22P04 COPY file signature not recognized (COPY t, line 1)"},
		{"format binary", "PGCOPY\n\xff\r\n\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x01", "22P04 row field count is 1, expected 2 (COPY t, line 1)"},
	} {
		o := mustOptions(t, c.options, true, pair)
		for _, r := range []io.Reader{strings.NewReader(c.input), iotest.OneByteReader(strings.NewReader(c.input))} {
			if got := decode(r, pair, o); got != c.want {
				t.Errorf("(%s) %q\n got %q\nwant %q", c.options, c.input, got, c.want)
			}
		}
	}
}

func TestBadOptions(t *testing.T) {
	for list, want := range map[string]sqlerr.Code{
		"format xml": "22023", "delimter ','": "42601", "quote '|'": "0A000", "format binary, null 'x'": "42601",
		"format binary, header": "0A000", "delimiter 'ab'": "0A000", "delimiter 'a'": "22023", "header maybe": "42601",
		`format csv, delimiter '"'`: "22023", "format csv, force_quote *": "0A000", "format csv, force_null (z)": "42P10",
	} {
		if _, err := copyOptions(list, true, pair); err == nil || sqlerr.From(err).Code != want {
			t.Errorf("(%s) gave %v, want %s", list, err, want)
		}
	}
}

func TestBadRowsAreHandedOver(t *testing.T) {
	o := mustOptions(t, "format csv", true, pair)
	var rejected []string
	o.Reject = func(r format.BadRow) {
		rejected = append(rejected, fmt.Sprintf("%d:%s:%s", r.Line, r.Text, r.Err.Code))
	}
	got := decode(strings.NewReader("1,a\n,,\n2,b\nx,\"\n\"\n3,\xff\n4,d\n"), pair, o)
	if want := "1:1|a 3:2|b 7:4|d"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := strings.Join(rejected, " "), "2:,,:22P04 4:x,\"\n\":22P02 6:3,\xff:22021"; got != want {
		t.Errorf("rejected %q, want %q", got, want)
	}
}

func TestASlowFeedIsNotKeptWaiting(t *testing.T) {
	for _, background := range []bool{false, true} {
		r, w := io.Pipe()
		o := format.Defaults(format.CSV)
		o.Background = background
		d := format.NewDecoder(r, pair, o)
		for range 20 {
			go func() { _, _ = w.Write([]byte("1,x\n")) }()
			if c, err := d.Next(); err != nil || c.N != 1 {
				t.Fatalf("got %v, %v", c, err)
			}
		}
		lost := errors.New("lost")
		w.CloseWithError(lost)
		if _, err := d.Next(); !errors.Is(err, lost) {
			t.Errorf("got %v, want the reader's error", err)
		}
	}
}

func TestALineHasALimit(t *testing.T) {
	input := "1,x\n2,\"" + strings.Repeat("xxxxxxx\n", format.MaxLine/8+1)
	got := decode(strings.NewReader(input), pair, mustOptions(t, "format csv", true, pair))
	if want := "1:1|x 54000 a row exceeds the limit of 64 MiB (COPY t, line 2)"; got != want {
		t.Errorf("got %.200q, want %q", got, want)
	}
}

// choppy gives its input in pieces of random size.
type choppy struct {
	io.Reader
	random *rand.Rand
}

func (c choppy) Read(p []byte) (int, error) {
	return c.Reader.Read(p[:min(len(p), 1+c.random.IntN(1<<c.random.IntN(16)))])
}

func randomRows(random *rand.Rand, n int) *vec.Chunk {
	pieces := []string{"a", "word ", "é", ",", "\t", "\n", "\r", `"`, `\`, `\.`, `\N`, "'", ";"}
	rows := vec.NewChunk(types.Of(pair))
	for range n {
		var text []byte
		for range random.IntN(6) {
			text = append(text, pieces[random.IntN(1+random.IntN(len(pieces)))]...)
		}
		row := []types.Value{types.IntValue(int64(int32(random.Uint32()) >> random.IntN(32))), types.BytesValue(text)}
		if k := random.IntN(20); k < len(row) {
			row[k] = types.Null
		}
		rows.Append(row...)
	}
	return rows
}

func encode(rows *vec.Chunk, fields []types.Field, o format.Options) []byte {
	e := format.NewEncoder(fields, o)
	data := e.AppendHeader(nil)
	for i := range rows.N {
		data = e.AppendRow(data, rows, i)
	}
	return e.AppendTrailer(data)
}

func TestRowsComeBackHoweverTheInputIsCut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	rows := randomRows(random, 40_000)
	for _, list := range []string{"format text", "format csv, header", `format csv, escape '\', delimiter ';', null 'a'`, "format binary"} {
		o := mustOptions(t, list, true, pair)
		data := encode(rows, pair, o)
		whole := decode(bytes.NewReader(data), pair, o)
		for mode := range 3 {
			o.ReadAhead, o.Background = mode == 1, mode == 2
			if decode(choppy{bytes.NewReader(data), random}, pair, o) != whole {
				t.Errorf("(%s) in mode %d: the rows or their lines depend on the cuts", list, mode)
			}
		}
		d, n := format.NewDecoder(bytes.NewReader(data), pair, o), 0
		for c, _ := d.Next(); c != nil; c, _ = d.Next() {
			for i := range c.N {
				if !c.Identical(i, rows, n+i) {
					t.Fatalf("(%s): row %d is %q, want %q", list, n+i, show(c, i), show(rows, n+i))
				}
			}
			n += c.N
		}
		if n != rows.N {
			t.Errorf("(%s): %d rows, want %d", list, n, rows.N)
		}
	}
}

func TestCopyTo(t *testing.T) {
	rows := vec.NewChunk(types.Of(pair))
	rows.Append(types.IntValue(1), types.TextValue("a,\"\t\\"))
	rows.Append(types.Null, types.TextValue(""))
	for list, want := range map[string]string{
		"format text, header":         "a\tb\n1\ta,\"\\t\\\\\n\\N\t\n",
		"format csv":                  "1,\"a,\"\"\t\\\"\n,\"\"\n",
		"format csv, force_quote (a)": "\"1\",\"a,\"\"\t\\\"\n,\"\"\n",
	} {
		if got := encode(rows, pair, mustOptions(t, list, false, pair)); string(got) != want {
			t.Errorf("(%s): got %q, want %q", list, got, want)
		}
	}
	want := `{"a":1,"b":"a,\"\t\\"}` + "\n" + `{"a":null,"b":""}` + "\n"
	if got := encode(rows, pair, format.Defaults(format.JSON)); string(got) != want {
		t.Errorf("JSON: got %q, want %q", got, want)
	}
}

// FuzzDecode checks that no input causes a panic, and that neither the quick paths
// nor the sizes of reads change the result.
func FuzzDecode(f *testing.F) {
	f.Add("1,x,2.5,2024-01-15 23:30:00.001\n,\"a\"\"\n\",,\r\n", uint8(1))
	f.Add("1\tx\\n\t-0.5\t2024-01-15T23:30:00+01\n\\.\n", uint8(0))
	f.Add("PGCOPY\n\xff\r\n\x00\x00\x00\x00\x00\x00\x00\x00\x00\xff\xff", uint8(2))
	f.Add(" ,\r\n1, \"a\" ,2,\n", uint8(13))
	fields := append(pair[:2:2], types.Field{Name: "c", Type: types.Float8}, types.Field{Name: "d", Type: types.TimestampTZ})
	f.Fuzz(func(t *testing.T, input string, mode uint8) {
		o := format.Defaults(format.Kind(mode & 3 % 3))
		o.Loose = o.Kind == format.CSV && mode&4 != 0
		o.Trim, o.Header = o.Loose && mode&8 != 0, format.Header(mode>>4&1)
		want := decode(strings.NewReader(input), fields, o)
		if strings.Contains(want, string(sqlerr.InternalError)+" internal") {
			t.Fatal(want)
		}
		o.Columns = make([]format.Column, len(fields))
		for i := range o.Columns {
			o.Columns[i].AlwaysParse = true
		}
		// Whether bytes after a binary trailer are seen depends on when they come.
		if got := decode(iotest.OneByteReader(strings.NewReader(input)), fields, o); got != want && !strings.Contains(want, "after EOF marker") {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
