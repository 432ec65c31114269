package file_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/freshet-sql/freshet/connectors/file"
	"github.com/freshet-sql/freshet/connectors/format/parquet"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

func save(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "data.csv")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// read shows a file's columns and then its rows, or else the error. Options are name=value.
func read(path string, options ...string) string {
	text, err := show(path, options)
	if err != nil {
		e := sqlerr.From(err)
		return fmt.Sprintf("%s %s (%s) %s", e.Code, e.Message, e.Where, e.Hint)
	}
	return text
}

func show(path string, options []string) (string, error) {
	var list []cql.Option
	for _, o := range options {
		name, value, _ := strings.Cut(o, "=")
		list = append(list, cql.Option{Name: name, Value: value})
	}
	f, err := file.Open(path, list, "time")
	if err != nil {
		return "", err
	}
	var out []byte
	var all []int
	for i, field := range f.Fields() {
		out, all = fmt.Appendf(out, "%s:%s ", field.Name, field.Type.Name()), append(all, i)
	}
	r, err := f.Read(all)
	if err != nil {
		return "", err
	}
	defer r.Close()
	for {
		c, err := r.Next()
		if c == nil {
			return string(out), err
		}
		for i := range c.N {
			out = append(out, '/')
			for _, v := range c.Cols {
				if !v.IsNull(i) {
					out = types.AppendText(out, v.Type, v.Value(i), nil)
				}
				out = append(out, '|')
			}
		}
	}
}

func zip(content string) string {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = w.Write([]byte(content))
	_ = w.Close()
	return zipped.String()
}

func asParquet(t *testing.T, csv string) string {
	t.Helper()
	f, err := file.Open(save(t, csv), nil)
	if err != nil {
		t.Fatal(err)
	}
	r, err := f.Read([]int{0, 1, 2})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	var out bytes.Buffer
	w := parquet.NewWriter(&out, f.Fields())
	rows, err := r.Next()
	if err := errors.Join(err, w.Write(rows), w.Close()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestWaysOfSavingOneTable(t *testing.T) {
	const clean = "day,unit_name,price\n2024-01-15,café,1234.5\n2024-02-01,b,\n"
	const want = "day:date unit_name:text price:float8 /2024-01-15|café|1234.5|/2024-02-01|b||"
	const lines = `{"day":"2024-01-15","unit_name":"café","price":1234.5}` + "\n" + `{"unit_name":"b","day":"2024-02-01"}` + "\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, content := range map[string]string{
		"clean":            clean,
		"byte-order mark":  "\ufeff" + clean,
		"gzip":             zip(clean),
		"UTF-16":           utf16,
		"Windows-1252":     replace("é", "\xe9"),
		"CRLF":             replace("\n", "\r\n"),
		"CR":               replace("\n", "\r"),
		"mixed breaks":     replace("price\n", "price\r\n"),
		"no last break":    strings.TrimSpace(clean),
		"blank rows":       "\n" + replace("\n", "\n\n,,\n"),
		"tabs":             replace(",", "\t"),
		"bars":             replace(",", "|"),
		"spaces":           replace(",", ", "),
		"trailing commas":  replace("\n", ",\n"),
		"decimal comma":    replace(",", ";", "1234.5", "1.234,5"),
		"thousands":        replace("1234.5", `"1,234.5"`),
		"separator line":   "sep=;\n" + replace(",", ";"),
		"titles":           "Prices\nSaved on May 1, 2024\n\n" + clean,
		"padded title":     "Prices,,\n" + clean,
		"header case":      replace("unit_name", "Unit Name"),
		"all quoted":       `"` + strings.TrimSuffix(replace(",", `","`, "\n", "\"\n\""), `"`),
		"day first":        replace("2024-01-15", "15/01/2024", "2024-02-01", "01/02/2024"),
		"month first":      replace("2024-01-15", "1/15/24", "2024-02-01", "2/1/24"),
		"dotted dates":     replace("2024-01-15", "15.01.2024", "2024-02-01", "01.02.2024"),
		"month names":      replace("2024-01-15", "15-Jan-2024", "2024-02-01", `"Feb 1, 2024"`),
		"a word for nulls": replace("b,", "b,N/A"),
		"UTF-16, no mark":  utf16[2:],
		"UTF-16 in gzip":   zip(utf16),
		"comment rows":     "# Exported: 2024-05-01\n# Source: shop\n" + clean,
		"two-row header":   "Details,,Values\n" + clean,
		"year first":       replace("2024-01-15", "2024/01/15", "2024-02-01", "2024/2/1"),
		"exponent":         replace("1234.5", "1.2345e3"),
		"JSON Lines":       lines,
		"JSON, CRLF":       "\ufeff" + strings.ReplaceAll(lines, "\n", "\r\n\r\n"),
		"JSON in gzip":     zip(lines),
		"JSON, 1252":       strings.Replace(lines, "é", "\xe9", 1),
		"JSON, day first":  strings.NewReplacer("2024-01-15", "15/01/2024", "2024-02-01", "01/02/2024").Replace(lines),
		"JSON, name case":  strings.ReplaceAll(lines, "unit_name", "Unit Name"),
		"JSON array":       "[" + strings.Replace(lines, "\n", ",", 1) + "]",
		"indented JSON":    strings.NewReplacer("{", "{\n ", ",", ",\n ").Replace(lines),
		"Parquet":          asParquet(t, clean),
		"Parquet in gzip":  zip(asParquet(t, clean)),
	} {
		path := save(t, content)
		if got := read(path); got != want {
			t.Errorf("%s: got %s", name, got)
		}
		if got := read(path, "columns=day date, unit_name text, price float8"); got != want {
			t.Errorf("%s, with columns: got %s", name, got)
		}
	}
}

func TestReading(t *testing.T) {
	many := func(row string) string { return "v\n" + strings.Repeat(row+"\n", 1<<20/len(row)+1) }
	for _, c := range []struct {
		content string
		options []string
		want    string // a part of the result, whose end is $
	}{
		{"a,b,c,d,e,f\ntrue,1,1.5,10:30,2024-01-15 10:30,2024-01-15T10:30:00+01:00\n", nil, "a:bool b:int8 c:float8 d:time e:timestamp f:timestamptz /t|1|1.5|10:30:00|2024-01-15 10:30:00|2024-01-15 09:30:00+00|"},
		{"zip,card,phone,v\n01234,12345678901234567890,+4930123456,1.2.10\n", nil, "zip:text card:text phone:text v:text"},
		{"1,x\n2,y\n", nil, "column1:int8 column2:text /1|x|/2|y|"},
		{",a,A\n0,x,y\n", nil, "column1:int8 a:text a_2:text /0|x|y|"},
		{"a,b\n5\" disk,1\n3\" disk,2\n", nil, `/5" disk|1|/3" disk|2|`},
		{"a,b\n1,2\n", []string{"header=false"}, "/a|b|/1|2|"},
		{"x,b,a\n0,1,2\n", []string{"columns=a int, b text"}, "a:int4 b:text /2|1|"},
		{"p,q\n1,2\n", []string{"columns=a int, b int"}, "a:int4 b:int4 /1|2|"},
		{"a\n-999\n1\n", []string{"null=-999"}, "a:int8 /|/1|"},
		{"a\n2024-01-15 10:00\n", []string{"columns=a timestamptz", "timezone=Europe/Paris"}, "/2024-01-15 09:00:00+00|"},
		{"a\n01/02/2026\n", []string{"date_order=dmy"}, "/2026-02-01|"},
		{"a;b\n1,234;x\n", []string{"decimal=,"}, "/1.234|x|"},
		{"a;b\n1.234;0,5\n", nil, "/1234|0.5|"},
		{"a\n1\u00a0200\n", nil, "a:int8 /1200|"},
		{"", []string{"columns=a int"}, "a:int4 "},
		{"a\n12.0\n", []string{"columns=a int"}, "/12|"},
		{"Mag Type,x\nml,1\n", []string{"columns=x int, magtype text"}, "/1|ml|"},
		{"a\n2024-01-15T10:00:00+05:30\n", []string{"columns=a timestamp"}, "/2024-01-15 04:30:00|"},
		{"a,b\n x ,1\n", nil, "/ x |1|"},
		{"a,b\n x ,1\n", []string{"trim=true"}, "/x|1|"},
		{"a,b\nx,1\nTotal,1\n,\n", []string{"footer=true"}, "b:int8 /x|1|$"},
		{"a,b\nx,1\nTotal,1\n", []string{"footer=false"}, "/x|1|/Total|1|"},
		{"a,b\nTotal,1\nx,1\n", nil, "/Total|1|/x|1|"},
		{"a\n\xcf\xf0\xe8\n", []string{"encoding=WIN1251"}, "/При|"},
		{`{"a":"007","b":{"c":[1]},"A":1.5,"t":"10:30","n":null}`, nil, `a:text b:jsonb a_2:float8 t:time n:text /007|{"c": [1]}|1.5|10:30:00||`},
		{`{"b":"1,5","x":1}` + "\n" + `{"b":1.234,"a":[1]}`, []string{"columns=a int[], b float8"}, "/|1.5|/{1}|1.234|"},
		{asParquet(t, "a,b,c\n1,2024-01-15,1.5\n"), []string{"columns=c numeric, b timestamp"}, "/1.5|2024-01-15 00:00:00|"},

		{"a\n01/02/2026\n", nil, "line 2, column a) Give date_order"},
		{"01/02/2026\n", []string{"columns=a date"}, "line 1, column a) Give date_order"},
		{"a;b\n1,234;x\n", nil, "Give the decimal mark"},
		{"a;b,c\nx;y,z\n", nil, "Give delimiter"},
		{"b,c\n1,2\n", []string{"columns=a int, b int"}, `the header has no column "a"`},
		{"a,b\n1,2\n\n3\n4,5\n", nil, `line 4: "3"`},
		{"a,b\n\"x\"y,1\n", nil, "text follows the closing quote"},
		{"a\n\xcf\xf0\xe8\xe2\xe5\xf2\n", nil, "Name its encoding"},
		{"a\nMa\xb3gorzata\n", nil, "Name its encoding"},
		{"a\nPawe\xb3\n", nil, "Name its encoding"},
		{"a\nDvo\xf8\xe1k\n", nil, "Name its encoding"},
		{"a\nPetrovi\xe6\n", nil, "Name its encoding"},
		{"a\nDvo\xf8\xe1k\n", []string{"encoding=windows-1250"}, "/Dvořák|"},
		{"a\nS\xf8ren 5 m\xb3 \xa3each\n", []string{"encoding=windows-1252"}, "/Søren 5 m³ £each|"},
		{"a\nS\xf8ren 5 m\xb3/h \xa35 c\x9cur cos\xec \xc8ve \xbfQu\xe9? tr\xe6\n", nil, "/Søren 5 m³/h £5 cœur così Ève ¿Qué? træ|"},
		{many("123456789") + "1.5\n", nil, `line 116511, column v: "1.5") Give the types: columns => 'v float8'.`},
		{many("123456789") + "007\n", nil, "columns => 'v text'"},
		{many("2024-01-15") + "2024-01-15 10:00:00\n", nil, "columns => 'v timestamp'"},
		{many("2024-01-15 10:00:00") + "2024-01-15 10:00:00+02\n", nil, "columns => 'v timestamptz'"},
		{"a,b,c\nx,y,1\nz,y,2\nTotal,,3\n", nil, "line 4 looks like a row of totals"},
		{"a,b\ns,kg\n1,2\n3,4\n", nil, "header => false, skip => 2"},
		{"", nil, "the file is empty"},
		{"PK\x03\x04", nil, "0A000"},
		{"a,b\n1.5,x\n#DIV/0!,y\n", nil, `line 3, column a: "#DIV/0!"`},
		{"a,b\n,-\nx,1\ny,2\n", []string{"columns=a text, b int"}, "line 2 looks like a second header"},
		{zip("a\n1\n")[:15], nil, "not yet completely written"},
		{`{"a":"01/02/2026"}`, nil, "line 1, column a) Give date_order"},
		{`{"x":1}`, []string{"columns=a int"}, "no member that is named like a column"},
		{`{"a":1}` + "\n" + `{"a":`, nil, `line 2: "{"a":"`},
		{asParquet(t, "a,b,c\n1,2,x\n"), []string{"columns=c int"}, "row 1, column c"},
		{asParquet(t, "a,b,c\n1,2,x\n"), []string{"columns=d int"}, `the file has no column "d"`},
		{"a\n", []string{"colums=a int"}, `Did you mean "columns"?`},
		{"a\n", []string{"tim=a"}, `Did you mean "time"?`},
	} {
		if got := read(save(t, c.content), c.options...); !strings.Contains(got+"$", c.want) {
			t.Errorf("%.60q %v\n got %.300s\nwant %s", c.content, c.options, got, c.want)
		}
	}
}

// What decides may come long after the sample. Each file has a header, many of one row, and a last.
func TestLateEvidence(t *testing.T) {
	for _, c := range []struct{ columns, header, row, last, want string }{
		{"a text", "a", "plain", "caf\xe9", "/café|$"},
		{"a text", "a", "caf\xe9", "naïve", "/café|/naïve|$"},
		{"a text", "a", "plain", "\xe4\xe0", "Name the file's encoding"},
		{"a text", "a", "café", "caf\xe9", "Name the file's encoding"},
		{"a date", "a", "01/02/2026", "01/13/2026", "/2026-01-02|/2026-01-13|$"},
		{"a date", "a", "01/01/2026", "01/02/2026", "Give date_order"},
		{"a date", "a", "13/01/2026", "01/14/2026", "22008"},
		{"a date, b int", "a,b", ",1", "01/02/2026,1", "Give date_order"},
		{"a date, b date", "a,b", ",01/13/2026", "01/02/2026,", "/2026-01-02||$"},
		{"a float8, b int", "a;b", "1;2", "1,5;2", "/1.5|2|$"},
		{"a float8, b int", "a;b", "1;2", "1.234;2", "give its decimal mark"},
		{"a float8, b float8", "a;b", "1;0,5", "1.234;2", "/1234|2|$"},
		{"a float8, b int", "a\tb", "1.234\t2", "0,5\t2", "give its decimal mark"},
		{"a float8, b int", "a,b", "1,2", `"1,234",2`, "give its decimal mark"},
		{"a text, b int", "a,b", "x,1", "Total,9000", "line 20002 looks like a row of totals"},
		{"", `{"a":1}`, `{"a":1}` + strings.Repeat(" ", 50), `{"a":1,"b":2}`, "columns => 'a int8, b text'"},
	} {
		var options []string
		if c.columns != "" {
			options = append(options, "columns="+c.columns)
		}
		got := read(save(t, c.header+"\n"+strings.Repeat(c.row+"\n", 20_000)+c.last+"\n"), options...) + "$"
		if !strings.Contains(got, c.want) {
			t.Errorf("%q, then %q\n got %s\nwant %s", c.row, c.last, got[max(len(got)-300, 0):], c.want)
		}
	}
}

// FuzzFile checks that no file, read with or without columns, causes a panic or an internal error.
func FuzzFile(f *testing.F) {
	for _, seed := range []string{
		"Title\n\nA;B c\n1.234,5;13/01/2026\nTotal;1\n", "\xff\xfea\x00,\x00b\x00\n\x00", "sep=|\n\"a\"|b\r\xe9|2\r",
		`[{"a":1,"b":"2026-01-05"},{"a":{"b":2}}]`, "{\"a\":1}\n{\"A\":", zip("a,b\n1,2\n"),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		path := save(t, content)
		for _, options := range [][]string{nil, {"columns=a float8, b date"}, {"footer=true", "skip=1"}} {
			if _, err := show(path, options); err != nil && sqlerr.From(err).Code == sqlerr.InternalError {
				t.Fatal(err)
			}
		}
	})
}

func TestAPipeIsSampledManyTimesAndReadOnce(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "pipe")
	if err := os.Symlink(fmt.Sprintf("/dev/fd/%d", r.Fd()), path); err != nil {
		t.Skip("no way to name a pipe:", err)
	}
	defer r.Close()
	const rows = 200_000
	go func() {
		_, _ = w.WriteString("n\n" + strings.Repeat("1234567\n", rows))
		_ = w.Close()
	}()
	if _, err := file.Open(path, nil); err != nil {
		t.Fatal(err)
	}
	if got := strings.Count(read(path), "/1234567|"); got != rows {
		t.Errorf("%d rows, want %d", got, rows)
	}
	if got := read(path); !strings.HasPrefix(got, "55000") {
		t.Errorf("a second read gave %.100s", got)
	}
}
