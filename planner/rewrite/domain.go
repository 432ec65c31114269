package rewrite

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/windows"
)

// domain decorrelates any subquery, at the price of reading the outer rows
// again. The subquery is computed once for each distinct value of the outer
// columns, which go along with its rows, and are joined on afterwards.
type domain struct {
	lateral
	source plan.Node
	outer  []plan.Column
}

// values returns the distinct values of the outer columns, as new columns.
func (d domain) values() (plan.Node, []plan.Column) {
	rows := d.copy(d.source)
	if d.probe {
		// An event probes in its own step, so its values are needed no longer.
		d.lastWindow++
		rows = &plan.Window{Input: rows, ID: d.lastWindow, Spec: windows.Spec{Kind: windows.Range, Range: 1}, Keep: d.outer, Domain: true}
	}
	for _, c := range d.outer {
		if !c.Type.Comparable() {
			d.fail(sqlerr.Unsupported("a subquery of this shape that reads an outer column of type "+c.Type.String(),
				"Cast the column to jsonb or text in the outer query."))
		}
	}
	columns := d.fresh()
	return &plan.Aggregate{Input: rows, Keys: plan.Bindings(columns, plan.Refs(d.outer))}, columns
}

func (d domain) fresh() []plan.Column {
	columns := make([]plan.Column, len(d.outer))
	for i, c := range d.outer {
		columns[i] = d.plan.NewColumn(c.Name, c.Type)
	}
	return columns
}

// bind makes the expressions of n read the given columns for the outer ones.
func (d domain) bind(n plan.Node, columns []plan.Column) {
	substitute(n, definitions(plan.Bindings(d.outer, plan.Refs(columns))))
}

// push returns the rows of n for every value of the domain, and the columns that
// say which value each row is for.
func (d domain) push(n plan.Node) (plan.Node, []plan.Column) {
	if !setOf(d.outer).reads(n) {
		values, columns := d.values()
		return &plan.Join{Left: values, Right: n}, columns
	}
	switch n := n.(type) {
	case *plan.Values:
		union := &plan.Union{Cols: n.Cols}
		for _, row := range n.Rows {
			own := make([]plan.Column, len(n.Cols))
			for i, c := range n.Cols {
				own[i] = d.plan.NewColumn(c.Name, c.Type)
			}
			union.Parts = append(union.Parts, &plan.Project{Input: &plan.Values{Rows: [][]*expr.Expr{nil}}, Bindings: plan.Bindings(own, row)})
		}
		return d.push(union)
	case *plan.Union:
		return n, d.pushParts(n, &n.Cols)
	case *plan.Recursion:
		d.carry(&n.Step, n.ID)
		return n, d.pushParts(n, &n.Cols)
	case *plan.Join:
		return d.pushJoin(n)
	case *plan.Aggregate:
		if n.Always {
			groups, results := d.withoutEmptyGroup(n)
			groups, own := d.push(groups)
			values, columns := d.values()
			joined := &plan.Join{Left: values, Right: groups, Kind: plan.Left, Cond: conjunction(sameAs(columns, own))}
			return results(joined, columns), columns
		}
	case *plan.Window:
		if n.Spec.Kind == windows.Unbounded && plan.AppendOnly(n.Input) {
			return d.push(n.Input)
		}
	}
	return d.pushUnary(n)
}

// pushParts pushes into inputs whose columns are matched by place with n's, and adds
// the domain's columns to all of them.
func (d domain) pushParts(n plan.Node, own *[]plan.Column) []plan.Column {
	for _, input := range n.Inputs() {
		kept := (*input).Columns()
		part, columns := d.push(*input)
		*input = &plan.Project{Input: part, Bindings: passing(slices.Concat(kept, columns))}
	}
	columns := d.fresh()
	*own = slices.Concat(*own, columns)
	return columns
}

// carry makes the step of a recursion read, of the round before, only the rows that
// were for the same outer values.
func (d domain) carry(n *plan.Node, recursion int) {
	for _, input := range (*n).Inputs() {
		d.carry(input, recursion)
	}
	if p, ok := (*n).(*plan.Previous); ok && p.Recursion == recursion {
		own, carried := p.Cols, d.fresh()
		p.Cols = slices.Concat(own, carried)
		*n = &plan.Project{Input: filtered(p, sameAs(d.outer, carried)), Bindings: passing(own)}
	}
}

func (d domain) pushUnary(n plan.Node) (plan.Node, []plan.Column) {
	input := n.Inputs()[0]
	var columns []plan.Column
	*input, columns = d.push(*input)
	d.bind(n, columns)
	switch n := n.(type) {
	case *plan.Filter, *plan.Expand, *plan.Bounds:
	case *plan.Project:
		n.Bindings = slices.Concat(n.Bindings, passing(columns))
	case *plan.Aggregate:
		n.Keys = slices.Concat(n.Keys, passing(columns))
	case *plan.TopN:
		n.Partition = append(plan.Refs(columns), n.Partition...)
	case *plan.Over:
		n.Partition = append(plan.Refs(columns), n.Partition...)
	default:
		d.fail(sqlerr.Unsupported("a reference to the outer query beneath a window or a stream operator",
			"Apply the window first, and put the condition on the outer query in the WHERE clause above it."))
	}
	return n, columns
}

func (d domain) pushJoin(n *plan.Join) (plan.Node, []plan.Column) {
	outer := setOf(d.outer)
	keepsLeft, keepsRight := n.Kind != plan.Inner && n.Kind != plan.Right, n.Kind == plan.Right || n.Kind == plan.Full
	inRight := keepsRight || outer.reads(n.Right)
	inLeft := keepsLeft || outer.reads(n.Left) || !inRight
	var left, right []plan.Column
	if inLeft {
		n.Left, left = d.push(n.Left)
	}
	if inRight {
		n.Right, right = d.push(n.Right)
	}
	n.Probe = false
	columns := left
	if !inLeft || n.Kind == plan.Right {
		columns = right
	}
	d.bind(n, columns)
	if inLeft && inRight {
		n.Cond = conjunction(append(sameAs(left, right), n.Cond))
	}
	if n.Kind != plan.Full {
		return n, columns
	}
	either := make([]*expr.Expr, len(left))
	for i := range either {
		either[i] = expr.Coalesce(left[i].Ref(), right[i].Ref())
	}
	columns = d.fresh()
	return extended(n, plan.Bindings(columns, either)...), columns
}
