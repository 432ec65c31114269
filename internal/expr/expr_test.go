package expr_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

func TestFold(t *testing.T) {
	for sql, want := range map[string]string{
		"i + 2 * 3":                    "i + 6",
		"f > 1 AND true":               "f > 1",
		"b OR 1 < 2":                   "true",
		"i + NULL":                     "NULL",
		"i + 1 / 0":                    "i + (1 / 0)",
		"i = ANY ('{1,2}')":            "i IN (1, 2)",
		"i <> ALL (ARRAY[1, 1 + 1])":   "NOT (i IN (1, 2))",
		"coalesce(NULL, i, 1, j::int)": "coalesce(i, 1)",
		"random() < 1 + 1":             "random() < 2",
		"s = 'it''s' AND (b OR i < j)": "s = 'it''s' AND (b OR i < j)",
		"a[1] + n IS NULL":             "(a[1]::numeric + n) IS NULL",

		"CASE WHEN false THEN 1 WHEN b THEN 2 WHEN true THEN 3 END": "CASE WHEN b THEN 2 ELSE 3 END",
	} {
		if got := expr.Fold(bound(sql), new(funcs.Env)).String(); got != want {
			t.Errorf("%s: got %s, want %s", sql, got, want)
		}
	}
}

func TestFoldStatement(t *testing.T) {
	env := &funcs.Env{Now: 1}
	if e, err := expr.FoldStatement(bound("now()"), env); err != nil || e.Op != expr.OpConst || e.Value.Word != 1 {
		t.Errorf("now() became %s, %v", e, err)
	}
	if e := expr.Fold(bound("now()"), env); e.Op != expr.OpCall {
		t.Errorf("Fold computed now() as %s", e)
	}
	for sql, fails := range map[string]bool{"CASE WHEN b THEN 1 / 0 END": true, "CASE WHEN false THEN 1 / 0 END": false} {
		if _, err := expr.FoldStatement(bound(sql), env); (err != nil) != fails {
			t.Errorf("%s: got %v", sql, err)
		}
	}
}

func TestParametersTakeTheTypeOfTheirUse(t *testing.T) {
	for sql, want := range map[string]string{
		"$1":                        "[text]",
		"j = $1 AND s LIKE $2":      "[bigint text]",
		"$2::date IS NULL OR $1":    "[boolean date]",
		"i = ANY ($1)":              "[integer[]]",
		"f IN ($1, $2)":             "[double precision double precision]",
		"$1 BETWEEN i AND j":        "[integer]",
		"coalesce($1, n)":           "[numeric]",
		"$1::varchar(3) || $2":      "[character varying text]",
		"(i, s) = ($1, $2)":         "[integer text]",
		"$1 IS NULL OR i + $1 > $2": "[integer integer]",
	} {
		b := newBinder(columns...)
		if _, err := b.parse(sql); err != nil || fmt.Sprint(b.Params) != want {
			t.Errorf("%s: got %v (%v), want %s", sql, b.Params, err, want)
		}
	}
	e := bound("$1 + 1")
	if v, err := expr.Evaluate(e, &funcs.Env{Params: []types.Value{types.IntValue(41)}}); err != nil || v.Word != 42 {
		t.Errorf("got %v, %v", v, err)
	}
	if _, err := expr.Evaluate(e, new(funcs.Env)); err == nil || sqlerr.From(err).Code != sqlerr.UndefinedParameter {
		t.Errorf("an unbound parameter gave %v", err)
	}
}

func TestErrors(t *testing.T) {
	for sql, want := range map[string]string{
		"1 + lenght(s)":         `42883 at 5: function lenght(text) does not exist; Did you mean "length"?`,
		"i = s":                 "42883 at 3: operator does not exist: integer = text; No operator",
		"'1' + '2'":             "42725 at 5: operator is not unique: unknown + unknown; Could not",
		"i + 'x'":               `22P02 at 5: invalid input syntax for type integer: "x"`,
		"CAST(b AS date)":       "42846 at 1: cannot cast type boolean to date",
		"coalesce(i, s)":        "42804 at 13: COALESCE types integer and text cannot be matched",
		"concat(VARIADIC a)":    "0A000 at 17: VARIADIC with a computed array",
		"to_tsvector(s)":        "0A000 at 1: the function to_tsvector is not supported; Use",
		"jsonb_to_record('{}')": "42601 at 1: a column definition list is required",
		`'a' ~ '[[.tab.]]'`:     "0A000 at 0: a named collating element",
	} {
		e, err := newBinder(columns...).parse(sql)
		if err == nil {
			_, err = expr.Evaluate(e, new(funcs.Env))
		}
		if err == nil {
			t.Fatalf("%s did not fail", sql)
		}
		s := sqlerr.From(err)
		if got := fmt.Sprintf("%s at %d: %s; %s", s.Code, s.Position, s.Message, s.Hint); !strings.HasPrefix(got, want) {
			t.Errorf("%s:\n got %s\nwant %s", sql, got, want)
		}
	}
}

func TestAssignmentDoesNotCutText(t *testing.T) {
	b := newBinder()
	e := must(b.Coerce(expr.Const(types.Unknown, types.TextValue("abc")), must(types.Lookup("varchar", []int64{2})), funcs.Assignment))
	if _, err := expr.Evaluate(e, b.Env); err == nil || sqlerr.From(err).Code != sqlerr.StringDataRightTruncation {
		t.Errorf("got %v", err)
	}
}

func TestProperties(t *testing.T) {
	isI := func(id expr.ColumnID) bool { return id == 0 }
	for _, c := range []struct {
		sql                     string
		fallible, null, rejects bool
		comparison              expr.Comparison
	}{
		{sql: "i = j", null: true, rejects: true, comparison: expr.Eq},
		{sql: "i % 2 <= 1", null: true, rejects: true, comparison: expr.Le},
		{sql: "j / i > 1", fallible: true, null: true, rejects: true, comparison: expr.Gt},
		{sql: "i IS NOT DISTINCT FROM j", comparison: expr.NotDistinct},
		{sql: "i > 0 AND s LIKE 'a%'", rejects: true},
		{sql: "i > 0 OR b"},
		{sql: "NOT (i > 0 AND b)"},
		{sql: "i IS NOT NULL", rejects: true},
		{sql: "i <> ALL (a)"},
		{sql: "coalesce(i, 0) IN (0, 1)"},
	} {
		e := bound(c.sql)
		if e.Fallible() != c.fallible || e.NullIfNull(isI) != c.null || e.RejectsNull(isI) != c.rejects || e.Comparison() != c.comparison {
			t.Errorf("%+v: got %t %t %t %q", c, e.Fallible(), e.NullIfNull(isI), e.RejectsNull(isI), e.Comparison())
		}
	}
}

func TestEqual(t *testing.T) {
	distinct := []string{"i + 1", "i + 2", "j + 1", "i::text", "a::text[]", "s::varchar(2)", "s::varchar(3)", "ROW(i, s)", "1.0", "1.00"}
	for i, a := range distinct {
		for j, b := range distinct {
			if bound(a).Equal(bound(" "+b)) != (i == j) {
				t.Errorf("%s and %s: got %t", a, b, i != j)
			}
		}
	}
}

func TestRepeatedOperandsDoNotMultiply(t *testing.T) {
	sql := "i"
	for range 100 {
		sql = "CASE " + sql + " WHEN 1 THEN 2 WHEN 2 THEN 1 END"
	}
	out, _ := expr.Compile(bound(sql), layout[:1], new(funcs.Env)).Eval(integers(1, 2))
	if out.Words[0] != 1 || out.Words[1] != 2 {
		t.Errorf("got %v", out.Words)
	}
}
