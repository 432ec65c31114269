package file_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/freshet-sql/freshet/connectors/file"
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

func TestWaysOfSavingOneTable(t *testing.T) {
	const clean = "day,unit_name,price\n2024-01-15,café,1234.5\n2024-02-01,b,\n"
	const want = "day:date unit_name:text price:float8 /2024-01-15|café|1234.5|/2024-02-01|b||"
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = w.Write([]byte(clean))
	_ = w.Close()
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, content := range map[string]string{
		"clean":            clean,
		"byte-order mark":  "\ufeff" + clean,
		"gzip":             zipped.String(),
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
		want    string // a part of the result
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

		{"a\n01/02/2026\n", nil, "line 2, column a) Give date_order"},
		{"01/02/2026\n", []string{"columns=a date"}, "line 1, column a) Give date_order"},
		{"a;b\n1,234;x\n", nil, "Give the decimal mark"},
		{"a;b,c\nx;y,z\n", nil, "Give delimiter"},
		{"b,c\n1,2\n", []string{"columns=a int, b int"}, `the header has no column "a"`},
		{"a,b\n1,2\n\n3\n4,5\n", nil, `line 4: "3"`},
		{"a,b\n\"x\"y,1\n", nil, "text follows the closing quote"},
		{"a\n\xcf\xf0\xe8\xe2\xe5\xf2\n", nil, "Name its encoding"},
		{many("123456789") + "1.5\n", nil, `line 116511, column v: "1.5") Give the types: columns => 'v float8'.`},
		{many("123456789") + "007\n", nil, "columns => 'v text'"},
		{many("2024-01-15") + "2024-01-15 10:00:00\n", nil, "columns => 'v timestamp'"},
		{many("2024-01-15 10:00:00") + "2024-01-15 10:00:00+02\n", nil, "columns => 'v timestamptz'"},
		{"a,b,c\nx,y,1\nz,y,2\nTotal,,3\n", nil, "line 4 looks like a row of totals"},
		{"a,b\ns,kg\n1,2\n3,4\n", nil, "header => false, skip => 2"},
		{"", nil, "the file is empty"},
		{"PK\x03\x04", nil, "0A000"},
		{"a\n", []string{"colums=a int"}, `Did you mean "columns"?`},
		{"a\n", []string{"tim=a"}, `Did you mean "time"?`},
	} {
		if got := read(save(t, c.content), c.options...); !strings.Contains(got, c.want) {
			t.Errorf("%.60q %v\n got %.300s\nwant %s", c.content, c.options, got, c.want)
		}
	}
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
