package cql

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

func mustParseExpr(t *testing.T, text string) Expr {
	t.Helper()
	x, err := ParseExpr(text)
	if err != nil {
		t.Fatalf("%v: %s", err, marked(text, err))
	}
	return x
}

func TestStrings(t *testing.T) {
	for text, want := range map[string]string{
		`'a''b\n'`:                  `a'b\n`,
		"'a' -- c\n  'b'\n'c'":      "abc",
		`E'\'''\b\f\n\r\t\q\\'`:     "''\b\f\n\r\tq\\",
		`e'\101\x41\x4g\xg'`:        "AA\x04gxg",
		`E'\303\251\u00e9'`:         "éé",
		`E'\ud83d\ude00\U0001F600'`: "😀😀",
		"E'a'\n'\\t'":               "a\t",
		`U&'\00e9\\\+01F600'`:       `é\😀`,
		`u&'!00e9\' UESCAPE '!'`:    `é\`,
		`$$'$a$$`:                   `'$a`,
		`$a$$$$b$ $a$`:              `$$$b$ `,
		"/* a /* b */ */ '--' --":   "--",
	} {
		if got := mustParseExpr(t, text); !Equal(got, &Literal{Kind: StringLiteral, Text: want}) {
			t.Errorf("%s is %s, want %q", text, Format(got), want)
		}
	}
}

func TestNames(t *testing.T) {
	long := strings.Repeat("a", 62)
	for text, want := range map[string]string{
		"AbÉ": "abÉ", `"Ab"`: "Ab", long + "BC": long + "b", `"` + long + `é"`: long, `U&"\0041"`: "A",
	} {
		if got := mustParseExpr(t, text); !Equal(got, &ColumnRef{Parts: []string{want}}) {
			t.Errorf("%s is %s, want %q", text, Format(got), want)
		}
	}
}

func TestScriptStopsAtAnError(t *testing.T) {
	const text = "\uFEFF;; /* a */ SELECT ';', $3 -- b\n; PREPARE p AS SELECT $1;'oops"
	script := NewScript(text)
	for _, want := range []string{"SELECT ';', $3 takes 3", "PREPARE p AS SELECT $1 takes 0"} {
		parsed, err := script.Next()
		if got := fmt.Sprintf("%s takes %d", text[parsed.Start:parsed.End], parsed.Params); err != nil || got != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	if _, err := script.Next(); asError(t, err).Position != strings.Index(text, "'oops")+1 {
		t.Errorf("%v: %s", err, marked(text, err))
	}
	if _, err := NewScript(" ; -- nothing").Next(); !errors.Is(err, io.EOF) {
		t.Errorf("an empty script gives %v", err)
	}
}

func TestFragments(t *testing.T) {
	typ, err := ParseTypeName("Character Varying(5) ARRAY")
	if err != nil || !Equal(typ, &TypeName{Name: "varchar", Mods: []int{5}, Array: true}) {
		t.Errorf("type: %+v, %v", typ, err)
	}
	name, err := ParseObjectName(`Public."T"`)
	if err != nil || !Equal(name, ObjectName{Schema: "public", Name: "T"}) {
		t.Errorf("name: %+v, %v", name, err)
	}
	columns, err := ParseColumnDefs("ts timestamp, end numeric(5, 2)")
	if err != nil || len(columns) != 2 || Format(columns[1]) != `"end" numeric(5, 2)` {
		t.Errorf("columns: %+v, %v", columns, err)
	}
	if _, err := ParseTypeName("int; SELECT 1"); asError(t, err).Position != 4 {
		t.Errorf("text after a type: %v", err)
	}
}

func TestInspect(t *testing.T) {
	var seen []string
	Inspect(mustParse(t, "SELECT a + f(b ORDER BY c), (SELECT d) FROM s [PARTITION BY e ROWS 1] WHERE g")[0].Statement, func(n Node) bool {
		if ref, ok := n.(*ColumnRef); ok {
			seen = append(seen, ref.Parts...)
		}
		_, isSubquery := n.(*Subquery)
		return !isSubquery
	})
	if want := []string{"a", "b", "c", "e", "g"}; !slices.Equal(seen, want) {
		t.Errorf("saw %v, want %v", seen, want)
	}
}

func TestEqual(t *testing.T) {
	x := mustParseExpr(t, "a + f(1, b)")
	for text, want := range map[string]bool{
		"(A)+F( 1,b )": true, "a + f(1)": false, "a + f(1, c)": false, "a - f(1, b)": false, "a + f(1, b) OVER ()": false, "a": false,
	} {
		if Equal(x, mustParseExpr(t, text)) != want {
			t.Errorf("Equal to %s is not %v", text, want)
		}
	}
}

func TestDurations(t *testing.T) {
	for _, c := range []struct {
		text string
		want time.Duration
		code sqlerr.Code
	}{
		{text: "1 NANOSECOND", want: 1},
		{text: "0.1 seconds", want: 100 * time.Millisecond},
		{text: "010 days", want: 240 * time.Hour},
		{text: "-1e3 MICROSECONDS", want: -time.Millisecond},
		{text: "INTERVAL '90' MINUTE", want: 90 * time.Minute},
		{text: `INTERVAL "2 0:0:0.0" DAY TO SECOND`, want: 48 * time.Hour},
		{text: `"0 12:0:0.5"`, want: 12*time.Hour + 500*time.Millisecond},
		{text: "0.5 NANOSECONDS", code: "22023"},
		{text: "200000 DAYS", code: "22023"},
		{text: "1e999999999 DAYS", code: "22023"},
		{text: "INTERVAL '1 month'", code: "22023"},
		{text: "INTERVAL 'soon'", code: "22007"},
	} {
		d, err := parseWhole(c.text, (*parser).duration)
		if err != nil {
			t.Fatal(err)
		}
		got, err := d.Nanoseconds()
		if got != int64(c.want) || (err != nil || c.code != "") && (asError(t, err).Code != c.code || asError(t, err).Position != 1) {
			t.Errorf("%s is %v, %v; want %v, %q", c.text, time.Duration(got), err, c.want, c.code)
		}
	}
}

func longInsert(rows int) string {
	var b strings.Builder
	b.WriteString("INSERT INTO trades VALUES ('2026-01-05 10:00:00', 'A', 1.5, 1, NULL)")
	for i := range rows - 1 {
		fmt.Fprintf(&b, ", ('2026-01-05 10:00:%02d', 'SYM%d', %d.25, -%d, NULL)", i%60, i%100, i%1000, i)
	}
	return b.String()
}

func TestLongInsertAllocatesByTheBlock(t *testing.T) {
	const rows = 10000
	text := longInsert(rows)
	if n := testing.AllocsPerRun(1, func() { mustParse(t, text) }); n > rows/50 {
		t.Errorf("%v allocations for %d rows", n, rows)
	}
}

func BenchmarkParseInsert(b *testing.B) {
	text := longInsert(180_000) // 10 MB
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		mustParse(b, text)
	}
}
