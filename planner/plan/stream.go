package plan

import (
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/windows"
)

// Window shows the events of a stream that Spec holds. Its columns are Keep,
// Seq, Start and End.
type Window struct {
	Input Node
	// ID is unique in the plan; a Bounds refers to it.
	ID        int
	Spec      windows.Spec
	Partition []*expr.Expr
	On        *expr.Expr
	// Keep are the input's columns that the window holds and shows.
	Keep []Column
	// Admit is a condition pushed down into the window: an event that fails it
	// is not stored, though it still is a step. Only an Unbounded, Range, Slid or
	// Calendar window takes one.
	Admit *expr.Expr
	// Seq numbers the events, for aggregates that must know their order.
	Seq Column
	// Start and End are a session's window_start and window_end: both or neither.
	Start, End Column
	// AboveJoin is set for a [NOW] window that has been put above the joins of its
	// events, and for the unwritten one above a band join. An event that they drop is
	// still a step of the result.
	AboveJoin bool
	// Domain is set for a [NOW] window that only holds the outer values for a
	// correlated subquery. The query's text does not have it, so it makes no step.
	Domain bool
}

// Columns implements Node.
func (n *Window) Columns() []Column { return with(n.Keep, n.Seq, n.Start, n.End) }

// Inputs implements Node.
func (n *Window) Inputs() []*Node { return []*Node{&n.Input} }

// Exprs implements Node.
func (n *Window) Exprs() []**expr.Expr { return places{}.list(n.Partition).each(&n.On, &n.Admit) }

// Bounds adds to each row the window_start and window_end of a slid or calendar
// Window somewhere beneath it, which are null before its first evaluation. When
// they move, every row changes. Above an Aggregate they count as grouped.
type Bounds struct {
	Input      Node
	Window     int
	Start, End Column
}

// Columns implements Node.
func (n *Bounds) Columns() []Column { return with(n.Input.Columns(), n.Start, n.End) }

// Inputs implements Node.
func (n *Bounds) Inputs() []*Node { return []*Node{&n.Input} }

// Exprs implements Node.
func (n *Bounds) Exprs() []**expr.Expr { return nil }

// Emit is what a ToStream makes of a result.
type Emit uint8

// The ways to emit.
const (
	// Net gives each step's net changes as signed rows, the initial step's too.
	// It is the root of a materialized view and of a subscription to a relation.
	Net Emit = iota
	Istream
	Dstream
	Rstream
	Changes
)

// ToStream turns a changing result into a stream. Its columns are Op, for
// Changes, and then Output. Its input's time steps are those of the topmost
// Windows and the relations that are scanned outside them.
type ToStream struct {
	Input Node
	Emit  Emit
	Op    Column
	// Output are the input's columns that make up the result. Changes are netted
	// on all of them, so none may be pruned unless rows only enter.
	Output []Column
	// Order sorts the rows of each step, and may read other columns of the input.
	Order []SortKey
	// Difference is the columns of DIFFERENCE USING.
	Difference []expr.ColumnID
	// Keyed is set if each key's rows can be computed apart, from the events that
	// have it in the Keys of the scans. Order then sorts any step of several keys.
	Keyed bool
}

// Columns implements Node.
func (n *ToStream) Columns() []Column { return append(with(nil, n.Op), n.Output...) }

// Inputs implements Node.
func (n *ToStream) Inputs() []*Node { return []*Node{&n.Input} }

// Exprs implements Node.
func (n *ToStream) Exprs() []**expr.Expr { return places{}.order(n.Order) }
