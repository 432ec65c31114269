package bind_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/bind"
	"github.com/freshet-sql/freshet/planner/plan"
)

func TestViewKeepsItsMeaning(t *testing.T) {
	s := newSchema(t)
	s.define(catalog.View, "pairs", "SELECT *, pay AS again FROM dept, (SELECT pay FROM emp) e")
	dept := s.Relation("", "dept")
	dept.Name, dept.Columns = "renamed", append(dept.Columns, catalog.Column{Name: "pay", Type: types.Bool})
	s.add(catalog.Table, "dept", "other int")

	p, cols, err := s.bind("SELECT * FROM pairs", bind.Options{Schema: s})
	s.check(err)
	if got, want := plan.Names(cols), []string{"id", "name", "pay", "again"}; !slices.Equal(got, want) {
		t.Errorf("columns are %v, want %v", got, want)
	}
	if got, want := outline(p.Root), "Inner(renamed#0, emp#1)"; got != want {
		t.Errorf("plan is %s, want %s", got, want)
	}
	if _, ok := p.Refs["pairs"]; !ok || len(p.Refs) != 1 {
		t.Errorf("refs are %v, want the view alone", p.Refs)
	}
}

func TestLimits(t *testing.T) {
	var doubling strings.Builder
	doubling.WriteString("WITH w0 AS (SELECT 1)")
	for i := range 40 {
		fmt.Fprintf(&doubling, ", w%d AS (SELECT 1 FROM w%d a, w%[2]d b)", i+1, i)
	}
	tests := map[string]struct {
		query string
		want  sqlerr.Code
	}{
		"doubling": {doubling.String() + " SELECT * FROM w40", sqlerr.StatementTooComplex},
		"wide":     {"SELECT 1" + strings.Repeat(", 1", 1600), sqlerr.TooManyColumns},
		"stars":    {"SELECT *" + strings.Repeat(", *", 800) + " FROM dept", sqlerr.TooManyColumns},
		"sets":     {"SELECT 1 FROM dept GROUP BY id" + strings.Repeat(", ROLLUP (id)", 13), sqlerr.StatementTooComplex},
		"from":     {"SELECT 1 FROM dept" + strings.Repeat(", (SELECT)", 2000), sqlerr.StatementTooComplex},
	}
	s := newSchema(t)
	for name, test := range tests {
		if _, _, err := s.bind(test.query, bind.Options{Schema: s}); err == nil || sqlerr.From(err).Code != test.want {
			t.Errorf("%s: got %v, want %s", name, err, test.want)
		}
	}
}

func TestHints(t *testing.T) {
	s := newSchema(t)
	for query, want := range map[string]string{
		"SELECT nami FROM dept":      `"name"`,
		"SELECT * FROM clikcs":       `"clicks"`,
		"SELECT dept.id FROM dept d": `alias "d"`,
		"SELECT cuont(*) FROM dept":  `"count"`,
		"ISTREAM(SELECT now())":      "element_time",
	} {
		if _, _, err := s.bind(query, bind.Options{Schema: s}); err == nil || !strings.Contains(sqlerr.From(err).Hint, want) {
			t.Errorf("%s: got %#v, want a hint with %s", query, err, want)
		}
	}
}

// An INSERT of constants skips the plan, and must still convert as one would.
func TestInsertOfConstants(t *testing.T) {
	s := newSchema(t)
	object := s.add(catalog.Table, "t", "i int2, f float8, n numeric(4,1), c varchar(3), d date")
	var err error
	object.Columns[4].Default, err = cql.ParseExpr("DATE '2026-01-01' + 4")
	s.check(err)
	o := bind.Options{Schema: s, Params: []types.Type{types.Int2}, Env: &funcs.Env{Params: []types.Value{types.IntValue(7)}}}
	for values, want := range map[string]string{
		"(1, 2, 3.25, 'abc', '2020-02-29')": "1 2 3.3 abc 2020-02-29",
		"(1.5, -0.0, '1', 12, DEFAULT)":     "2 0 1.0 12 2026-01-05",
		"($1, $1, $1 + 1, 'a' || 'b')":      "7 7 8.0 ab 2026-01-05",
		"(40000)":                           "22003",
		"('1.5')":                           "22P02",
		"(1, 1, 1000)":                      "22003",
		"(1, 1, 1, 'long')":                 "22001",
		"($2)":                              "42P02",
	} {
		w, err := bind.Modify(s.parse("INSERT INTO t VALUES "+values), o)
		var got []string
		if err != nil {
			got = append(got, string(sqlerr.From(err).Code))
		} else {
			for i, v := range w.Rows.Row(nil, 0) {
				got = append(got, string(types.AppendText(nil, object.Columns[i].Type, v, nil)))
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", values, got, want)
		}
	}
}
