package group_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/exec/group"
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/aggs"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// fields are the input's columns, with the values that each is drawn from.
var fields = []struct {
	name   string
	typ    types.Type
	values string
}{
	{"k", types.Text, "a|b|a rather long key|NULL"},
	{"price", types.Numeric, "1.50|2.00|2.50"},
	{"i", types.Int4, "0|1|2|3|-7|NULL"},
	{"big", types.Int8, "9223372036854775807|-9223372036854775808|5|NULL"},
	{"f", types.Float8, "0.1|0.1|3|3|-2.5|-0|1e-300|1e100|1e100|7|7|Infinity|NaN|NULL"},
	{"d", types.Numeric, "1|1|2.50|2.50|-0.125|12345678901234567890123456789012345678901.5|NaN|NULL"},
	{"same", types.Numeric, "1|1.0|1.00|2|2.0"},
	{"s", types.Text, "x|y|the long text, one|the long text, two|NULL"},
	{"iv", types.Interval, "1 day|1 mon 3 hours|-5 seconds|2000000000 days|NULL"},
	{"b", types.Bool, "true|false|NULL"},
	{"seq", types.Int8, "0"}, // a script numbers its rows
}

var env = new(funcs.Env)

func inputColumns() []plan.Column {
	var columns []plan.Column
	for i, f := range fields {
		columns = append(columns, plan.Column{ID: expr.ColumnID(i + 1), Name: f.name, Type: f.typ})
	}
	return columns
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// term reads a column's name, a number, or a quotient of two terms.
func term(columns []plan.Column, text string) *expr.Expr {
	if left, right, ok := strings.Cut(text, "/"); ok {
		return must((&expr.Resolver{Env: env}).Operator("/", term(columns, left), term(columns, right), 0))
	}
	if i := slices.Index(plan.Names(columns), text); i >= 0 {
		return columns[i].Ref()
	}
	if n, err := types.Parse(nil, types.Int4, []byte(text), nil); err == nil {
		return expr.Const(types.Int4, n)
	}
	return expr.Const(types.Float8, must(types.Parse(nil, types.Float8, []byte(text), nil)))
}

// aggregate builds a plan. A call is a name and its arguments, among which may
// be "distinct", "if:" and a filter, and "by:" and a descending sort key.
func aggregate(input plan.Node, strategy plan.Strategy, keys string, calls ...string) *plan.Aggregate {
	n, columns := &plan.Aggregate{Input: input, Strategy: strategy, Always: keys == ""}, input.Columns()
	for _, key := range strings.Fields(keys) {
		e := term(columns, key)
		n.Keys = append(n.Keys, plan.Binding{Column: plan.Column{ID: 100, Name: key, Type: e.Type}, Expr: e})
	}
	for _, text := range calls {
		words := strings.Fields(text)
		c, call := plan.AggCall{}, expr.Call{Name: words[0]}
		for _, word := range words[1:] {
			switch prefix, rest, _ := strings.Cut(word, ":"); prefix {
			case "distinct":
				c.Distinct = true
			case "if":
				c.Filter = term(columns, rest)
			case "by":
				c.Order = append(c.Order, plan.SortKey{Expr: term(columns, rest), Descending: true})
			default:
				call.Args = append(call.Args, term(columns, word))
			}
		}
		f, args, err := aggs.Resolve(&expr.Resolver{Env: env}, call)
		c.Func, c.Direct, c.Args = must(f, err), args[:f.Direct], args[f.Direct:]
		if strategy == plan.Retracting && f.Ordered && !c.Distinct && slices.Contains(plan.Names(columns), "seq") {
			c.Order = append(c.Order, plan.SortKey{Expr: term(columns, "seq")})
		}
		c.Column = plan.Column{ID: 200, Name: text, Type: f.Result}
		n.Calls = append(n.Calls, c)
	}
	return n
}

func randomRow(r *rand.Rand) []types.Value {
	var row []types.Value
	for _, f := range fields {
		values := strings.Split(f.values, "|")
		if text := values[r.IntN(len(values))]; text == "NULL" {
			row = append(row, types.Null)
		} else {
			row = append(row, must(types.Parse(nil, f.typ, []byte(text), nil)))
		}
	}
	return row
}

func rowText(c *vec.Chunk, i int) string {
	var parts []string
	for _, v := range c.Cols {
		if v.IsNull(i) {
			parts = append(parts, "NULL")
		} else {
			parts = append(parts, string(types.AppendText(nil, v.Type, v.Value(i), nil)))
		}
	}
	return strings.Join(parts, " | ")
}

// change is a row of an operator's output.
type change struct {
	at   vec.Stamp
	sign int8
	row  string
}

func (c change) String() string { return fmt.Sprintf("%d %+d %s", c.at.Time, c.sign, c.row) }

func appendChanges(dst []change, b *vec.Batch) []change {
	for i := range b.N {
		dst = append(dst, change{b.Stamp(i), b.Sign[i], rowText(&b.Chunk, i)})
	}
	return dst
}

var lenient = op.Config{Env: env, Reject: func(*vec.Batch, []string, []expr.Failure) {}}

// recompute returns the result for some rows, from a one-shot query.
func recompute(n *plan.Aggregate, rows [][]types.Value) []string {
	c := lenient
	c.Once = true
	a, b := group.New(n, c), vec.NewBatch(plan.Types(n.Input.Columns()))
	for _, row := range rows {
		b.Append(row...)
	}
	b.MarkRest(vec.Stamp{}, 1)
	a.Run([]*vec.Batch{b}, op.Round{Partial: true})
	b.Reset()
	var result []string
	for out := a.Run([]*vec.Batch{b}, op.Round{}); out != nil; out = a.More() {
		for i := range out.N {
			result = append(result, rowText(&out.Chunk, i))
		}
	}
	return result
}

// view is the result that some changes add up to.
type view []string

// advance applies the changes up to a step, and returns the rest.
func (v *view) advance(t *testing.T, changes []change, through vec.Stamp) []change {
	t.Helper()
	for ; len(changes) > 0 && !through.Before(changes[0].at); changes = changes[1:] {
		c := changes[0]
		switch i := slices.Index(*v, c.row); {
		case c.sign > 0:
			*v = append(*v, c.row)
		case i < 0:
			t.Fatalf("a row left that had not entered: %v", c)
		default:
			*v = slices.Delete(*v, i, i+1)
		}
	}
	return changes
}

func (v *view) expect(t *testing.T, at vec.Stamp, want []string) {
	t.Helper()
	got := slices.Sorted(slices.Values(*v))
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Fatalf("at %v\n got %q\nwant %q", at, got, want)
	}
}

// copyState restores to from a snapshot of from.
func copyState[T op.Stateful](t *testing.T, from, to T) T {
	t.Helper()
	var w snap.Writer
	from.Snapshot(&w)
	r := snap.NewReader(w.Data())
	if to.Restore(r); r.Err() != nil {
		t.Fatal(r.Err())
	}
	return to
}
