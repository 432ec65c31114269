// Package plan is the typed logical plan: what package planner makes of a query
// and package exec runs. It is not API.
//
// A plan is a tree; no node is in it twice. Columns have IDs that are unique in
// the plan, and an expression may name any column of its node's inputs.
//
// Every node's result is a bag of rows that changes in steps, and a stream is a
// result whose rows only enter. Each stream that a query reads as a relation is
// under a Window, an unbounded one if the text has none. A Window's input is
// always a stream: a Scan, a ToStream, or filters, projections, unions and
// probing joins of unbounded windows.
package plan

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

// Plan is a whole query.
type Plan struct {
	// Root gives the query's columns, in order. In a continuous query it is a
	// ToStream. In a one-shot query it is a relation, and each topmost Window
	// gives what it holds now.
	Root       Node
	Continuous bool
	// TimeType is the type of the result's element_time.
	TimeType types.Type
	// Params are the types of $1, $2 and so on.
	Params []types.Type
	// Origins has one for each column of a one-shot query.
	Origins []types.Origin `stored:"-"`
	// Refs are the relations that the text names, and Notices what its author
	// should be told.
	Refs    map[string]catalog.Ref
	Notices []sqlerr.Notice

	lastID expr.ColumnID `stored:"-"`
}

// NewColumn returns a column with an ID that the plan has not used.
func (p *Plan) NewColumn(name string, t types.Type) Column {
	p.lastID++
	return Column{ID: p.lastID, Name: name, Type: t}
}

// Node is one operator of a plan.
type Node interface {
	// Columns returns the columns of the node's result.
	Columns() []Column
	// Inputs returns the places that hold the node's inputs, so that a rewrite
	// can replace them.
	Inputs() []*Node
	// Exprs returns the places that hold its expressions, leaving out nil ones.
	Exprs() []**expr.Expr
}

// Column is one column of a node's result. The zero Column stands for an
// optional column that nothing reads.
type Column struct {
	ID   expr.ColumnID
	Name string
	Type types.Type
}

// Binding is a column and the expression that gives it. It keeps an input
// column's ID only if the expression is that column.
type Binding struct {
	Column
	Expr *expr.Expr
}

// Bindings gives each column the value in the same place.
func Bindings(columns []Column, values []*expr.Expr) []Binding {
	bindings := make([]Binding, len(columns))
	for i, c := range columns {
		bindings[i] = Binding{Column: c, Expr: values[i]}
	}
	return bindings
}

// SortKey is one term of an ordering.
type SortKey struct {
	Expr       *expr.Expr
	Descending bool
	NullsFirst bool
}

// Scan reads a stream, a table or a materialized view.
type Scan struct {
	Object *catalog.Object
	// Cols are the columns read, and Ordinals their places in the object.
	Cols     []Column
	Ordinals []int
	// Position orders scans as the query's text does, with views written out.
	// Of two events at one time, that of the later scan goes first.
	Position int
	// Pos is where the statement names a cache, or the view that reads it.
	Pos int
	// Aside is set for a stream or a view that does not count for the query's time.
	// Its rows go in the order of the log, and Time has the times of its events.
	Aside bool
	Time  Column
	// During and Lookup, in a one-shot query, say which events or rows the
	// conditions above can pass. The scan may still give others. Either all of a
	// plan's scans of one object have the same one, or none has.
	During *Span
	Lookup *KeyLookup
	// Keys are the ordinals by which a Keyed ToStream's events are dealt out.
	Keys []int
}

// Columns implements Node.
func (n *Scan) Columns() []Column { return with(n.Cols, n.Time) }

// Inputs implements Node.
func (n *Scan) Inputs() []*Node { return nil }

// Exprs implements Node.
func (n *Scan) Exprs() []**expr.Expr { return nil }

// Values is constant rows.
type Values struct {
	Cols []Column
	Rows [][]*expr.Expr
}

// Columns implements Node.
func (n *Values) Columns() []Column { return n.Cols }

// Inputs implements Node.
func (n *Values) Inputs() []*Node { return nil }

// Exprs implements Node.
func (n *Values) Exprs() []**expr.Expr {
	var es places
	for _, row := range n.Rows {
		es = es.list(row)
	}
	return es
}

// Filter passes the rows for which Cond is true.
type Filter struct {
	Input Node
	Cond  *expr.Expr
}

// Columns implements Node.
func (n *Filter) Columns() []Column { return n.Input.Columns() }

// Inputs implements Node.
func (n *Filter) Inputs() []*Node { return []*Node{&n.Input} }

// Exprs implements Node.
func (n *Filter) Exprs() []**expr.Expr { return places{&n.Cond} }

// Project computes one row from each row.
type Project struct {
	Input    Node
	Bindings []Binding
}

// Columns implements Node.
func (n *Project) Columns() []Column { return bound(n.Bindings) }

// Inputs implements Node.
func (n *Project) Inputs() []*Node { return []*Node{&n.Input} }

// Exprs implements Node.
func (n *Project) Exprs() []**expr.Expr { return places{}.bindings(n.Bindings) }

// Union is UNION ALL. Each input has the types of Cols, in their order. The
// other set operations are aggregations of a Union.
type Union struct {
	Parts []Node
	Cols  []Column
}

// Columns implements Node.
func (n *Union) Columns() []Column { return n.Cols }

// Inputs implements Node.
func (n *Union) Inputs() []*Node {
	ins := make([]*Node, len(n.Parts))
	for i := range n.Parts {
		ins[i] = &n.Parts[i]
	}
	return ins
}

// Exprs implements Node.
func (n *Union) Exprs() []**expr.Expr { return nil }

// Expand joins each row to the rows that set-returning functions give for it.
// Several calls run side by side, the shorter padded with nulls. Its columns
// are the input's, each call's, and Ordinality.
type Expand struct {
	Input      Node
	Calls      []SetCall
	Ordinality Column
	// Outer keeps a row for which the calls give nothing.
	Outer bool
}

// Columns implements Node.
func (n *Expand) Columns() []Column {
	cols := with(n.Input.Columns())
	for _, c := range n.Calls {
		cols = append(cols, c.Cols...)
	}
	return with(cols, n.Ordinality)
}

// Inputs implements Node.
func (n *Expand) Inputs() []*Node { return []*Node{&n.Input} }

// Exprs implements Node.
func (n *Expand) Exprs() []**expr.Expr {
	var es places
	for _, c := range n.Calls {
		es = es.list(c.Args)
	}
	return es
}

// SetCall is one call of a set-returning function.
type SetCall struct {
	Func *funcs.SetFunc
	Args []*expr.Expr
	Cols []Column
}

// TopN keeps, of each partition in its order, Limit rows after the first
// Offset. In a one-shot query its result is sorted by Partition and Order,
// stably; with no limit that is a plain sort, and with no order the first rows
// that come.
type TopN struct {
	Input     Node
	Partition []*expr.Expr
	Order     []SortKey
	// Limit and Offset are constant bigints; nil or null means none.
	Limit, Offset *expr.Expr
	WithTies      bool
}

// Columns implements Node.
func (n *TopN) Columns() []Column { return n.Input.Columns() }

// Inputs implements Node.
func (n *TopN) Inputs() []*Node { return []*Node{&n.Input} }

// Exprs implements Node.
func (n *TopN) Exprs() []**expr.Expr {
	return places{}.list(n.Partition).order(n.Order).each(&n.Limit, &n.Offset)
}
