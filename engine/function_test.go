package engine_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/engine"
)

func TestGoFunctionsRunInQueries(t *testing.T) {
	repeat := engine.Func2("again", func(s string, n int64) (string, error) {
		if n == 0 {
			return "", errors.New("never")
		}
		return strings.Repeat(s, int(n)), nil // panics if n is negative
	})
	backwards := engine.Aggregate("backwards", []string(nil),
		func(seen []string, s string) ([]string, error) { return append([]string{s}, seen...), nil },
		func(seen []string) (string, error) { return strings.Join(seen, " "), nil })
	f := open(t, engine.Options{Functions: []engine.Function{repeat, backwards}}, `
		CREATE STREAM s (word text, n integer);
		CREATE MATERIALIZED VIEW v AS SELECT backwards(again(word, n)) FROM s [ROWS 5];
		INSERT INTO s VALUES ('a', 1), ('b', 2), ('c', 0), ('d', -1), ('e', NULL), ('f', 3)`)
	f.want("SELECT * FROM v", "fff bb")
	f.want("SELECT count(*)::text FROM freshet.rejects WHERE object = 'v'", "2")
	f.want("SELECT backwards(word) OVER (ROWS 1 PRECEDING) FROM s OFFSET 2", "c b")
	wantCode(t, f.one(new(string), "SELECT again('x', 0)"), "38000")
	_, err := f.Exec(t.Context(), "CREATE FUNCTION again(x integer) RETURNS integer RETURN x")
	wantCode(t, err, "42723")
}

func TestGoFunctionsNeedNamesOfTheirOwn(t *testing.T) {
	same := func(n int64) (int64, error) { return n, nil }
	for _, functions := range [][]engine.Function{{engine.Func1("sum", same)}, {engine.Func1("f", same), engine.Func1("f", same)}} {
		_, err := engine.Open(engine.Options{Functions: functions})
		wantCode(t, err, "42723")
	}
}
