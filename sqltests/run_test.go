package sqltests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const pairs = "VALUES (2, 'b'), (1, 'a')\n----\n"

func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// outcome returns all that a run of text complains of.
func outcome(t *testing.T, text string, o Options) string {
	t.Helper()
	report, err := Run(t.Context(), write(t, "a.slt", text), o)
	if err != nil {
		return err.Error()
	}
	var failures strings.Builder
	for _, f := range report.Failures {
		failures.WriteString(f.String() + "\n")
	}
	return failures.String()
}

func TestVerdicts(t *testing.T) {
	for _, c := range []struct{ text, complaint string }{
		{"query\n" + pairs + "2   b\n1\ta", ""},
		{"\uFEFF# note\r\nquery IT # note\r\n# note\r\nSELECT NULL, ''\r\n----\r\nNULL (empty)\r\n", ""},
		{"query\nVALUES (' '), (E'a\\n\\nb'), ('# c')\n----\n(empty)\na b\n# c", ""},
		{"query\nSELECT '[1]'::jsonb\n#> '{0}'\n----\n1", ""},
		{"query rowsort\n" + pairs + "1 a\n2 b", ""},
		{"query IT rowsort\n" + pairs + "1\na\n2\nb", ""},
		{"query IT valuesort\n" + pairs + "1\n2\na\nb", ""},
		{"query I nosort\nVALUES (1), (2)\n----\n2 values hashing to 6ddb4095eb719e2a9f0a3f95677d24e0", ""},
		{"query\nCOPY (SELECT 1, 2) TO STDOUT\n----\n1 2", ""},
		{"statement error (22012)\nSELECT 1/0\n\nquery error by z.ro\nSELECT 1/0\n\nstatement error\nSELECT 1/0", ""},
		{"statement error (57014)\nCREATE TABLE t (v int); COPY t FROM STDIN", ""},

		{"\n\nquery\n" + pairs + "2 b\n1 c", "a.slt:3: wrong result"},
		{"query\n" + pairs + "2 b\n1 c", "     2 b\n    -1 c\n    +1 a\n"},
		{"query\n" + pairs + "1 a\n2 b", "wrong result"},
		{"query\n" + pairs + "2\nb\n1\na", "wrong result"},
		{"query\nSELECT 1", "wrong result"},
		{"query I nosort\nVALUES (2), (1)\n----\n2 values hashing to 6ddb4095eb719e2a9f0a3f95677d24e0", "wrong result"},
		{"query II\nSELECT 1\n----\n1", "expected 2 columns, got 1"},
		{"query I nosort x\nSELECT 1\n\nquery I nosort x\nSELECT 1\n\nquery I nosort x\nSELECT 2", "a.slt:7: the result differs"},
		{"statement count 2\nSELECT 1", "expected a count of 2, got 1"},
		{"statement ok\nSELECT 1/0", "ERROR 22012"},
		{"statement error\nSELECT 1", "the statement succeeded"},
		{"statement error (42601)\nSELECT 1/0", "expected error 42601"},
		{"statement error overflow\nSELECT 1/0", `matching "overflow"`},

		{"\nSELECT 1", "a.slt:2: expected statement, query or hash-threshold"},
		{"statement fine\nSELECT 1", "a.slt:1: expected ok"},
		{"statement count few\nSELECT 1", "needs a number"},
		{"statement error (\nSELECT 1", "a.slt:1: error parsing regexp"},
		{"statement ok\nSELECT 1\n----\n1", "only a query"},
		{"query rowsrot\nSELECT 1", `found "rowsrot"`},
		{"query\n----\n1", "has no SQL"},
		{"hash-threshold", "needs a number"},
	} {
		if got := outcome(t, c.text, Options{}); !strings.Contains(got, c.complaint) || c.complaint == "" && got != "" {
			t.Errorf("%q: got %q, want %q", c.text, got, c.complaint)
		}
	}
}

func TestUpdate(t *testing.T) {
	for before, after := range map[string]string{
		"\uFEFF# é \r\nquery \r\nSELECT  1\r\n----\r\n2\r\n3\r\n\r\n\r\n# end": "\uFEFF# é \r\nquery \r\nSELECT  1\r\n----\r\n1\r\n\r\n\r\n# end",

		"query\nSELECT 1, 2\n----\n1    2\n\nquery\nSELECT 3": "query\nSELECT 1, 2\n----\n1    2\n\nquery\nSELECT 3\n----\n3",
		"query\nSELECT 1 WHERE false\n----\n1\n":              "query\nSELECT 1 WHERE false\n----\n",
		"statement  count 9 # 9\nSELECT 1\n":                  "statement  count 1 # 9\nSELECT 1\n",
		"query IT rowsort\n" + pairs + "1\nx\n":               "query IT rowsort\n" + pairs + "1\na\n2\nb\n",
		"query\nSELECT 1/0\n----\n1\n":                        "query\nSELECT 1/0\n----\n1\n",

		"hash-threshold 1\nquery I\nVALUES (1), (2)\n----\n": "hash-threshold 1\nquery I\nVALUES (1), (2)\n----\n2 values hashing to 6ddb4095eb719e2a9f0a3f95677d24e0\n",
	} {
		path := write(t, "a.slt", before)
		if _, err := Run(t.Context(), path, Options{Update: true}); err != nil {
			t.Fatal(err)
		}
		if got, err := os.ReadFile(path); err != nil || string(got) != after {
			t.Errorf("got %q, %v\nwant %q", got, err, after)
		}
	}
}

func TestInit(t *testing.T) {
	const text = "query\nSELECT * FROM t\n----\n1"
	if got := outcome(t, text, Options{Init: write(t, "app.sql", "CREATE TABLE t (v int);\nINSERT INTO t VALUES (1)")}); got != "" {
		t.Error(got)
	}
	if got := outcome(t, text, Options{Init: write(t, "app.sql", "SELECT 'éééééééé',\nno")}); !strings.Contains(got, "app.sql:2: ERROR 42703") {
		t.Error(got)
	}
}

func TestURL(t *testing.T) {
	var l link
	if err := l.startServer(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = l.disconnect(t.Context()) }()
	url := l.server.URL()
	for _, text := range []string{"statement ok\nCREATE TABLE t (v int)", "statement ok\nDROP TABLE t"} {
		if got := outcome(t, text, Options{URL: url}); got != "" {
			t.Error(got)
		}
	}
}

func TestTimeout(t *testing.T) {
	path := write(t, "a.slt", "query\nCREATE STREAM s (v int); SUBSCRIBE s\n\nstatement ok\nSELECT 1")
	report, err := Run(t.Context(), path, Options{Timeout: time.Second})
	if err != nil || len(report.Failures) != 1 || report.Failures[0].Problem != "timed out after 1s" || report.Skipped != 1 {
		t.Errorf("got %+v, %v", report, err)
	}
}
