package cql

import (
	"os"
	"strings"
	"testing"
)

// The expected groupings are PostgreSQL 15's; testdata/precedence.sql records them.
func TestPrecedence(t *testing.T) {
	data, err := os.ReadFile("testdata/precedence.txt")
	if err != nil {
		t.Fatal(err)
	}
	var forms, answers, tails []string
	for line := range strings.Lines(string(data)) {
		form, letters, _ := strings.Cut(strings.TrimSpace(line), "\t")
		forms, answers = append(forms, form), append(answers, letters)
		if tail, ok := strings.CutPrefix(form, "_"); ok {
			tails = append(tails, strings.Replace(tail, " _", " c", 1))
		}
	}
	for i, form := range forms {
		head, open := strings.CutSuffix(form, "_")
		head, middle := strings.Replace(head, "_ ", "a ", 1), ""
		if open {
			middle = "b"
		}
		for j, tail := range tails {
			checkGrouping(t, head, middle, tail, answers[i][j])
		}
	}
}

func checkGrouping(t *testing.T, head, middle, tail string, answer byte) {
	t.Helper()
	plain := head + middle + tail
	left, right := "("+head+middle+")"+tail, head+"("+middle+tail+")"
	got, err := ParseExpr(plain)
	switch {
	case !strings.Contains("LRE", string(rune(answer))):
		t.Errorf("%s: PostgreSQL's reading was not recorded", plain)
	case (err != nil) != (answer == 'E'):
		t.Errorf("%s: error %v, but PostgreSQL says %c", plain, err, answer)
	case answer == 'L' && !Equal(got, mustParseExpr(t, left)), answer == 'R' && !Equal(got, mustParseExpr(t, right)):
		t.Errorf("%s is read as %s, but PostgreSQL says %c", plain, Format(got), answer)
	}
	checkRoundTrip(t, mustParse(t, "SELECT "+left)[0].Statement)
	if middle != "" {
		checkRoundTrip(t, mustParse(t, "SELECT "+right)[0].Statement)
	}
}

// The expected names are PostgreSQL 15's.
func TestColumnName(t *testing.T) {
	for text, want := range map[string]string{
		"t.a": "a", "a[1]": "a", "(r).f": "f", "a::int": "a", "1::int": "int4", "1::int::text": "text", "true": "?column?",
		"a + 1": "?column?", "pg_catalog.now()": "now", "trim(a)": "btrim", "extract(day FROM a)": "extract",
		"a AT TIME ZONE 'UTC'": "timezone", "current_date": "current_date", "interval '1' day": "interval",
		"CASE WHEN a THEN b END": "case", "CASE WHEN a THEN b ELSE c END": "c", "(SELECT 1 AS x)": "x",
		"(SELECT 1)::text": "?column?", "(VALUES (1))": "column1", "EXISTS (SELECT)": "exists", "ARRAY[1]": "array",
		"(1, 2)": "row", `a COLLATE "C"`: "a",
	} {
		if got := ColumnName(mustParseExpr(t, text)); got != want {
			t.Errorf("%s is named %s, want %s", text, got, want)
		}
	}
}
