package aggs_test

import (
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/internal/aggs"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

var record = flag.String("record", "", "rewrite "+answersFile+" from the PostgreSQL at this URL, through psql")

const answersFile = "testdata/postgres.txt"

// column is a type and its values, apart by "|". "~" is a null.
type column struct {
	typ    types.Type
	values string
}

// probe is one call of an aggregate over some rows.
type probe struct {
	name     string
	args     []column
	direct   *column
	distinct bool
	// descending sorts by the first argument.
	descending bool
}

var (
	numbers = []column{
		{types.Int2, "32767|32767|-3|~|1"},
		{types.Int4, "1|2|2|~|7|2147483647"},
		{types.Int4, "5"},
		{types.Int4, "~"},
		{types.Int8, "9223372036854775807|9223372036854775807|-9223372036854775808|12"},
		{types.Float4, "0.5|1.25|-3|~"},
		{types.Float8, "0.1|2.5|2.5|-7e3|~|40"},
		{types.Float8, "-0|-0"},
		{types.Float8, "1|Infinity"},
		{types.Float8, "-Infinity|Infinity|3"},
		{types.Float8, "NaN|2"},
		{types.Numeric, "1.50|2|~|-0.125|2|100000"},
		{types.Numeric, "0.0001|0.0003"},
		{types.Numeric, "4.0|4.0"},
		{types.Numeric, "123456789012345678901234567890123456789012.5|-1|3.25"},
		{types.Numeric, "1|Infinity"},
		{types.Numeric, "NaN|1"},
		{types.Interval, "1 mon|3 days 04:00:00|-00:00:01.5|~"},
	}
	others = []column{
		{types.Bool, "true|false|~"},
		{types.Text, "pear|apple pie with cream|~|apple pie with custard|pear|"},
		{types.Varchar, "b|a"},
		{types.Date, "2024-03-01|1999-12-31|~"},
		{types.Time, "10:00|09:30:00.25"},
		{types.Timestamp, "2024-03-01 10:00|-infinity"},
		{types.TimestampTZ, "2024-03-01 10:00+02|2024-03-01 09:00+00"},
	}
	pairs = [][]column{
		{{types.Float8, "1|4|9|~|16.5"}, {types.Int4, "1|2|3|4|5"}},
		{{types.Numeric, "3|2|1"}, {types.Numeric, "1|2|3"}},
		{{types.Float8, "2|2"}, {types.Float8, "1|3"}},
		{{types.Float8, "1|3"}, {types.Float8, "2|2"}},
		{{types.Float8, "NaN|3"}, {types.Float8, "2|2"}},
		{{types.Float8, "1|3"}, {types.Float8, "Infinity|2"}},
		{{types.Float8, "1"}, {types.Float8, "2"}},
		{{types.Float8, "~"}, {types.Float8, "2"}},
	}
)

func probes() []probe {
	var ps []probe
	each := func(names string, like probe, columns ...column) {
		for _, like.name = range strings.Fields(names) {
			for _, c := range columns {
				like.args = []column{c}
				ps = append(ps, like)
			}
		}
	}
	both := func(names string, args ...column) {
		for _, name := range strings.Fields(names) {
			ps = append(ps, probe{name: name, args: args})
		}
	}
	all := slices.Concat(numbers, others)
	each("sum avg var_pop var_samp stddev_pop stddev", probe{}, numbers...)
	each("sum", probe{}, others[1], column{types.Float8, "1e308|1e308"}, column{types.Interval, "2147483647 days|1 day"})
	each("min max", probe{}, slices.Concat(numbers, others[1:])...)
	each("min max", probe{}, column{types.Numeric, "1.0|1.00"}, column{types.ArrayOf(types.Int4), "{1,2}|{1}|{0,9}"})
	each("count array_agg json_agg jsonb_agg mode", probe{}, all...)
	each("json_agg", probe{}, column{types.ArrayOf(types.Int4), "{1,2}|~|{3}"}, column{types.JSON, `{"a":  1}|[]`})
	each("count sum avg array_agg", probe{distinct: true}, numbers[1], numbers[6], numbers[11])
	each("array_agg mode", probe{descending: true}, numbers[0], others[1])
	each("bool_and bool_or every", probe{}, others[0], column{types.Bool, "true|true"}, column{types.Bool, "~"})
	each("bit_and bit_or bit_xor", probe{}, numbers[:5]...)
	for _, fraction := range []column{
		{types.Float8, "0.3"}, {types.Float8, "1"}, {types.Float8, "1.5"}, {types.Float8, "~"},
		{types.ArrayOf(types.Float8), "{0,0.5,NULL,0.9}"},
	} {
		each("percentile_cont percentile_disc", probe{direct: &fraction}, numbers[1], numbers[3], numbers[11], numbers[17], others[1])
		each("percentile_cont percentile_disc", probe{direct: &fraction, descending: true}, numbers[6])
	}
	for _, p := range pairs {
		both("corr covar_pop covar_samp regr_count regr_avgx regr_avgy regr_sxx regr_syy regr_sxy regr_slope regr_intercept regr_r2", p...)
	}
	both("string_agg", column{types.Text, "~|a||b|c"}, column{types.Text, "1|2|3|~|5"})
	both("string_agg", column{types.Bytea, `\x01|\x02`}, column{types.Bytea, `\xff|\xfe`})
	for _, keys := range []column{{types.Text, `bb|a"|bb`}, {types.Numeric, "1.50|2|3"}, {types.JSON, "1|2|3"}} {
		both("json_object_agg jsonb_object_agg", keys, column{types.Int4, "1|~|3"})
	}
	both("jsonb_object_agg", column{types.Text, "~"}, column{types.Int4, "1"})
	both("json_object_agg", column{types.Text, "~"}, column{types.Int4, "1"})
	return ps
}

func (c column) literals() []string {
	var list []string
	for v := range strings.SplitSeq(c.values, "|") {
		list = append(list, strings.Replace("'"+v+"'", "'~'", "NULL", 1))
	}
	return list
}

func (p probe) sql() string {
	var arrays []string
	for _, c := range p.args {
		arrays = append(arrays, strings.Join(c.literals(), ","))
	}
	names := []string{"x", "y"}[:len(p.args)]
	args := make([]string, len(p.args))
	for i, c := range p.args {
		args[i] = names[i] + "::" + c.typ.String()
	}
	call, order := strings.Join(args, ", "), ""
	if p.descending {
		order = " DESC"
	}
	switch {
	case p.direct != nil:
		call = p.direct.literals()[0] + "::" + p.direct.typ.String()
		fallthrough
	case p.name == "mode":
		call = strings.TrimPrefix(call, args[0]) + ") WITHIN GROUP (ORDER BY " + args[0] + order
	case p.descending:
		call += " ORDER BY " + args[0] + order
	case p.distinct:
		call = "DISTINCT " + call
	}
	return fmt.Sprintf("%s(%s) FROM unnest(ARRAY[%s]) t(%s)", p.name, call, strings.Join(arrays, "], ARRAY["), strings.Join(names, ", "))
}

func (c column) vector(t *testing.T) *vec.Vector {
	t.Helper()
	v := vec.New(c.typ)
	for text := range strings.SplitSeq(c.values, "|") {
		if text == "~" {
			v.AppendNull()
			continue
		}
		x, err := types.Parse(nil, c.typ, []byte(text), nil)
		if err != nil {
			t.Fatal(err)
		}
		v.Append(x)
	}
	return v
}

// answer returns the result's type and text, or the SQLSTATE.
func (p probe) answer(t *testing.T, leaving aggs.Leaving) string {
	t.Helper()
	env, call, rows := new(funcs.Env), expr.Call{Name: p.name}, new(vec.Batch)
	if p.direct != nil {
		call.Args = append(call.Args, expr.Const(p.direct.typ, p.direct.vector(t).Value(0)))
	}
	for i, c := range p.args {
		call.Args = append(call.Args, expr.Col(expr.ColumnID(i+1), "x", c.typ))
		rows.Cols = append(rows.Cols, c.vector(t))
	}
	rows.N = rows.Cols[0].Len()
	rows.MarkRest(vec.Initial, 1)
	f, args, err := aggs.Resolve(&expr.Resolver{Env: env}, call)
	if err != nil {
		return string(sqlerr.From(err).Code)
	}
	spec := aggs.Spec{Func: f, Leaving: leaving, Distinct: p.distinct, Env: env}
	in := aggs.Changes{Slots: make([]int32, rows.N), Signs: rows.Sign}
	for i, arg := range args {
		v, _ := expr.Compile(arg, []expr.ColumnID{1, 2}, env).Eval(rows)
		if i < f.Direct {
			spec.Direct = append(spec.Direct, v.Value(0))
		} else {
			in.Args = append(in.Args, v)
		}
	}
	if p.descending {
		spec.Order = []aggs.SortKey{{Type: f.Args[0], Direction: state.Direction{Descending: true, NullsFirst: true}}}
		in.Args = append(in.Args, in.Args[0])
	}
	a, out := aggs.New(spec), &aggs.Results{Values: vec.New(f.Result)}
	a.Grow(1)
	a.Update(in, nil)
	a.Results([]int32{0}, out)
	switch {
	case len(out.Failures) > 0:
		return string(out.Failures[0].Err.Code)
	case out.Values.IsNull(0):
		return f.Result.String() + ": ~"
	}
	return f.Result.String() + ": " + strings.ReplaceAll(string(types.AppendText(nil, f.Result, out.Values.Value(0), nil)), "\n", `\n`)
}

func recordAnswers(t *testing.T) {
	t.Helper()
	script := `SET TIME ZONE 'UTC';
CREATE FUNCTION pg_temp.answer(q text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE a text;
BEGIN
  EXECUTE format('SELECT pg_typeof(v) || '': '' || CASE WHEN v IS NULL THEN ''~'' ELSE concat(v) END FROM (SELECT %s) s(v)', q) INTO a;
  RETURN q || ' => ' || replace(a, E'\n', '\n');
EXCEPTION WHEN OTHERS THEN RETURN q || ' => ' || SQLSTATE;
END $$;
`
	for _, p := range probes() {
		script += "SELECT pg_temp.answer($q$" + p.sql() + "$q$);\n"
	}
	psql := exec.CommandContext(t.Context(), "psql", "-XqAt", "-v", "ON_ERROR_STOP=1", *record)
	psql.Stdin, psql.Stderr = strings.NewReader(script), os.Stderr
	out, err := psql.Output()
	if err == nil {
		err = os.WriteFile(answersFile, out, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// agree lets floats differ in their last digits, since PostgreSQL rounds at each row.
func agree(got, want string) bool {
	x, errX := strconv.ParseFloat(strings.TrimPrefix(got, "double precision: "), 64)
	y, errY := strconv.ParseFloat(strings.TrimPrefix(want, "double precision: "), 64)
	return got == want || errX == nil && errY == nil && strings.Contains(got, ":") && math.Abs(x-y) < 1e-14*math.Abs(y)
}

func TestAgainstPostgreSQL(t *testing.T) {
	if *record != "" {
		recordAnswers(t)
	}
	data, err := os.ReadFile(answersFile)
	if err != nil {
		t.Fatal(err)
	}
	answers := map[string]string{}
	for line := range strings.SplitSeq(string(data), "\n") {
		query, answer, _ := strings.Cut(line, " => ")
		answers[query] = answer
	}
	for _, p := range probes() {
		for _, leaving := range []aggs.Leaving{aggs.Never, aggs.InOrder, aggs.AnyOrder} {
			if got, want := p.answer(t, leaving), answers[p.sql()]; !agree(got, want) {
				t.Errorf("%s, leaving %d\n got %s\nwant %s", p.sql(), leaving, got, want)
				break
			}
		}
	}
}
