package cql

import (
	"errors"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// mark stands before the place that an error points at.
const mark = "‸"

func asError(t testing.TB, err error) *sqlerr.Error {
	t.Helper()
	var e *sqlerr.Error
	if !errors.As(err, &e) {
		t.Fatalf("got %v, want an SQL error", err)
	}
	return e
}

// marked shows the surroundings of an error.
func marked(text string, err error) string {
	at := min(max(sqlerr.From(err).Position-1, 0), len(text))
	return text[max(at-120, 0):at] + mark + text[at:min(at+120, len(text))]
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		text string
		code sqlerr.Code
		says string // a part of "message / hint"
	}{
		{"SELECT 1 FROM‸", "42601", "syntax error at end of input / Expected a stream, a table or a subquery."},
		{"SELECT 1 +‸;", "42601", `syntax error at or near ";" / Expected an expression.`},
		{"‸SELEC 1", "42601", "Did you mean SELECT?"},
		{"‸CRAETE TABLE t (a int)", "42601", "Did you mean CREATE?"},
		{"CREATE ‸STRAEM s (a int)", "42601", "Did you mean STREAM?"},
		{"SELECT * ‸FORM t", "42601", "Did you mean FROM?"},
		{"SELECT a FORM ‸t", "42601", `Did you mean FROM instead of "FORM"?`},
		{"SELECT a FROM t WERE ‸a = 1", "42601", `Did you mean WHERE instead of "WERE"?`},
		{"SELECT a, ‸FROM t", "42601", "Expected an expression."},
		{"SELECT f(a ‸b)", "42601", `Expected "," or ")".`},
		{"SELECT a FROM t ORDER ‸a", "42601", "Expected BY."},
		{"SELECT a OR b AND ‸FROM t", "42601", "Expected an expression."},
		{"SELECT 1 ‸year", "42601", "Write AS"},
		{"SELECT ‸`a` FROM t", "42601", "double quotes"},
		{"CREATE TABLE ‸`t` (a int)", "42601", "double quotes"},
		{"CREATE TABLE t (‸order int)", "42601", `write "order"`},
		{"SELECT 1 < 2 ‸= true", "42601", "do not chain"},
		{"SELECT INTERVAL ‸5 MINUTE", "42601", "INTERVAL '5 minutes'"},
		{"SELECT 1 ‸LIMIT 5, 10", "42601", "LIMIT #,# syntax"},
		{"(SELECT 1 ORDER BY 1) ‸ORDER BY 1", "42601", "multiple ORDER BY clauses"},
		{"VALUES (1), (‸1, 2)", "42601", "same length"},
		{"SELECT f(a => 1, ‸2)", "42601", "positional argument"},
		{"SELECT * FROM ‸a.b.c.d", "42601", "too many dotted names"},
		{"SELECT * FROM (t‸)", "42601", "Expected JOIN."},
		{"SELECT * FROM a JOIN b‸", "42601", "ON or USING"},
		{"SELECT ‸$0", "42P02", "no parameter $0"},
		{"SELECT 1::float(‸54)", "22023", "less than 54 bits"},
		{"SELECT sum(a) OVER (ROWS BETWEEN CURRENT ROW AND ‸1 PRECEDING)", "42P20", "cannot have preceding rows"},
		{"SELECT sum(a) OVER (RANGE 5 ‸SECONDS PRECEDING)", "42601", "as an interval"},

		{"SELECT ‸'abc", "42601", `unterminated quoted string at or near "'abc"`},
		{`SELECT ‸"abc`, "42601", "unterminated quoted identifier"},
		{`SELECT ‸""`, "42601", "zero-length"},
		{"SELECT ‸$a$ b", "42601", "unterminated dollar-quoted"},
		{"SELECT ‸/* /* */", "42601", "unterminated /* comment"},
		{"SELECT ‸12ab", "42601", "trailing junk"},
		{"SELECT 'a' ‸'b'", "42601", "syntax error"},
		{"SELECT ‸'\xff'", "22021", "0xff"},
		{`SELECT ‸E'\0'`, "22021", "0x00"},
		{`SELECT ‸E'\u12'`, "22025", "invalid Unicode escape"},
		{`SELECT ‸E'\ud83d'`, "42601", "surrogate pair"},
		{`SELECT ‸U&'\+110000'`, "42601", "escape value"},
		{`SELECT ‸U&'a' UESCAPE '+'`, "42601", "escape character"},

		{"SELECT * FROM s [RANGE 5 ‸FORTNIGHTS]", "42601", "HOURS or DAYS"},
		{"SELECT * FROM s [RANGE 5 ‸SECNDS]", "42601", "Did you mean SECONDS?"},
		{"SELECT * FROM s [RANGE 5‸]", "42601", "SECONDS"},
		{"SELECT * FROM s [‸RNAGE 5 SECONDS]", "42601", "Did you mean RANGE?"},
		{"SELECT * FROM s [ROWS ‸0]", "22023", "at least 1"},
		{"SELECT * FROM s [ROWS 2 SLIDE ‸-1]", "22023", "at least 1"},
		{"SELECT * FROM s [EVERY ‸0 ROWS]", "22023", "at least 1"},
		{"SELECT * FROM s [ROWS ‸99999999999999999999]", "22003", "out of range"},
		{"SELECT * FROM s [NOW] ‸[NOW]", "42601", "one window"},
		{"SELECT * FROM s [RANGE 1 DAY SLIDE 1 DAY FILL ‸CLOSED RIGHT]", "42601", "in that order"},
		{"SELECT * FROM s ‸[PARTITION BY k RANGE 1 DAY]", "0A000", "GROUP BY"},
		{"SELECT * FROM s ‸latest WHERE true", "42601", "only after AS"},
		{"SELECT * FROM a ‸RIGHT ASOF JOIN b ON true", "0A000", "inner or LEFT"},
		{"DSTREAM(SELECT 1) ‸DIFFERENCE USING (a)", "42601", "ISTREAM"},
		{"SELECT * FROM s MATCH_RECOGNIZE (PATTERN (a‸{3,2}))", "22023", "upper bound"},
		{"SELECT * FROM s MATCH_RECOGNIZE (PATTERN (a ‸{- b -}))", "0A000", "exclusion"},
		{"CREATE STREAM s (a int) WITH (time = 'a', ‸time = 'b')", "22023", "more than once"},
		{"COPY t FROM STDIN CSV ‸BINARY", "42601", "conflicting or redundant"},
		{"REPLAY a BY ts‸", "42601", "Expected INTO."},
		{"CREATE FUNCTION f() RETURNS int AS $$ SELECT 1 + ‸) $$", "42601", "Expected an expression."},
		{"CREATE FUNCTION f() RETURNS int AS $$ BEGIN END $$ LANGUAGE ‸plpgsql", "0A000", "RETURN"},

		{"‸VACUUM t", "0A000", "VACUUM is not supported"},
		{"GRANT ALL ON t TO u ‸WITH GRANT OPTION", "0A000", "GRANT OPTION"},
		{"‸CREATE TRIGGER g", "0A000", "CREATE ROUTER"},
		{"‸DROP SCHEMA s", "0A000", "public"},
		{"‸REFRESH MATERIALIZED VIEW v", "0A000", "always up to date"},
		{"ALTER TABLE t ‸DROP CONSTRAINT a", "0A000", "ADD COLUMN"},
		{"CREATE TABLE t (a int ‸REFERENCES u)", "0A000", "REFERENCES"},
		{"SELECT * FROM t ‸FOR UPDATE", "0A000", "locks"},
		{"SELECT 1 ‸INTO t", "0A000", "CREATE TABLE"},
		{"WITH d AS (‸DELETE FROM t) SELECT 1", "0A000", "statement of its own"},
		{"COPY t FROM ‸PROGRAM 'ls'", "0A000", "client"},
	} {
		text := strings.Replace(c.text, mark, "", 1)
		_, err := Parse(text)
		if err == nil {
			t.Errorf("%s: no error", text)
			continue
		}
		e := asError(t, err)
		if says := e.Message + " / " + e.Hint; e.Code != c.code || marked(text, e) != c.text || !strings.Contains(says, c.says) {
			t.Errorf("got %s at %s: %s\nwant %s at %s: %s", e.Code, marked(text, e), says, c.code, c.text, c.says)
		}
	}
}

func TestDepthLimit(t *testing.T) {
	for _, c := range []struct{ start, open, middle, close string }{
		{"SELECT ", "(", "1", ")"},
		{"SELECT ", "1 + (", "1", ")"},
		{"SELECT ", "f(", "1", ")"},
		{"SELECT ", "(SELECT ", "1", ")"},
		{"SELECT ARRAY", "[", "1", "]"},
		{"SELECT ", "NOT ", "a", ""},
		{"SELECT ", "- ", "a", ""},
		{"SELECT ", "CASE WHEN a THEN ", "1", " END"},
		{"SELECT ", "", "1", " + 1"},
		{"SELECT ", "", "a", " OR a = 1"},
		{"SELECT ", "", "a", "::int"},
		{"SELECT ", "", "a", "[1]"},
		{"", "", "SELECT 1", " UNION SELECT 1"},
		{"", "(", "SELECT 1", ")"},
		{"", "ISTREAM(", "SELECT 1", ")"},
		{"", "WITH a AS (", "SELECT 1", ") SELECT 1"},
		{"SELECT * FROM ", "", "t", " JOIN t ON true"},
		{"SELECT * FROM ", "t JOIN ", "t", " ON true"},
		{"SELECT * FROM ", "(SELECT * FROM ", "t", ") q"},
		{"SELECT * FROM ", "", "t", " MATCH_RECOGNIZE (PATTERN (a))"},
		{"SELECT 1 GROUP BY ", "GROUPING SETS (", "a", ")"},
	} {
		nested := func(n int) string {
			return c.start + strings.Repeat(c.open, n) + c.middle + strings.Repeat(c.close, n)
		}
		checkRoundTrip(t, mustParse(t, nested(MaxDepth-1))[0].Statement)
		for _, n := range []int{MaxDepth + 2, 50 * MaxDepth} {
			if _, err := Parse(nested(n)); asError(t, err).Code != sqlerr.StatementTooComplex {
				t.Errorf("%s, %d deep: %v", nested(2), n, err)
			}
		}
	}
}

func TestParenthesesDoNotHideAChain(t *testing.T) {
	text := strings.Repeat("(", 100) + "1" + strings.Repeat(strings.Repeat(" + 1", 100)+")", 100)
	if _, err := ParseExpr(text); asError(t, err).Code != sqlerr.StatementTooComplex {
		t.Error(err)
	}
}

func TestLongListsAreNotNesting(t *testing.T) {
	const n = 5 * MaxDepth
	mustParse(t, "SELECT a IN (0"+strings.Repeat(", (1 + 1)", n)+"), CASE"+strings.Repeat(" WHEN a = 1 THEN -a", n)+" END")
	mustParse(t, "VALUES (0)"+strings.Repeat(", (1 + 1)", n))
	mustParse(t, strings.Repeat("SELECT 1 + 1 UNION SELECT 2;", n))
}
