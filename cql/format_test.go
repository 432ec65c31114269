package cql

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the golden files")

var corpusFiles = []string{"queries", "statements"}

func readCorpus(t testing.TB, name string) (string, []Parsed) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".sql"))
	if err != nil {
		t.Fatal(err)
	}
	return string(data), mustParse(t, string(data))
}

func mustParse(t testing.TB, text string) []Parsed {
	t.Helper()
	all, err := Parse(text)
	if err != nil {
		t.Fatalf("%v: %s", err, marked(text, err))
	}
	return all
}

// checkRoundTrip prints a statement, and expects the same tree back.
func checkRoundTrip(t testing.TB, s Statement) {
	t.Helper()
	text := Format(s)
	if again := mustParse(t, text); len(again) != 1 || !Equal(s, again[0].Statement) {
		t.Errorf("parses back to another tree:\n%s", text)
	}
}

// checkNodes expects every node to print, and to point into its statement.
func checkNodes(t testing.TB, parsed Parsed) {
	t.Helper()
	Inspect(parsed.Statement, func(n Node) bool {
		if _, ok := n.(formatter); !ok {
			t.Errorf("%T does not print", n)
		}
		leftOut := Equal(n, &Ident{}) || Equal(n, &ObjectName{})
		if !leftOut && (n.Pos() <= parsed.Start || n.Pos() > parsed.End) {
			t.Errorf("%T %s is at %d, outside %d to %d", n, Format(n), n.Pos(), parsed.Start, parsed.End)
		}
		return true
	})
}

// The golden files show what each statement was understood as.
func TestCorpus(t *testing.T) {
	for _, name := range corpusFiles {
		var printed strings.Builder
		_, all := readCorpus(t, name)
		for _, parsed := range all {
			checkRoundTrip(t, parsed.Statement)
			checkNodes(t, parsed)
			printed.WriteString(Format(parsed.Statement) + ";\n")
		}
		golden := filepath.Join("testdata", name+".golden")
		if *update {
			if err := os.WriteFile(golden, []byte(printed.String()), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(golden); err != nil || string(want) != printed.String() {
			t.Errorf("%s differs (%v); run go test -update, and review the change", golden, err)
		}
	}
}

func TestQuoteIdent(t *testing.T) {
	for name, want := range map[string]string{
		"abc_1": "abc_1", "stream": "stream", "year": "year", "Abc": `"Abc"`, "1a": `"1a"`, `a"b`: `"a""b"`,
		"select": `"select"`, "time": `"time"`, "left": `"left"`, "é": `"é"`, "": `""`,
	} {
		if got := QuoteIdent(name); got != want {
			t.Errorf("QuoteIdent(%q) = %s, want %s", name, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range corpusFiles {
		text, all := readCorpus(f, name)
		for _, parsed := range all {
			f.Add(text[parsed.Start:parsed.End])
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		all, err := Parse(text)
		if err != nil {
			if e := asError(t, err); e.Position < 1 || e.Position > len(text)+1 {
				t.Errorf("%v is at %d", err, e.Position)
			}
		}
		for _, parsed := range all {
			checkRoundTrip(t, parsed.Statement)
		}
	})
}
