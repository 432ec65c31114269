package plan

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/aggs"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/types"
)

// Strategy is how an Aggregate follows its input. All give the same result.
type Strategy uint8

// The strategies.
const (
	// Retracting takes rows that leave in any order.
	Retracting Strategy = iota
	// InOrder takes rows that leave each group in the order they came.
	InOrder
	// Accumulating takes rows that never leave.
	Accumulating
	// Panes reads a Slid Window directly, which then holds one partial result
	// for each group and pane in place of events. Every call can merge.
	Panes
	// Periods reads a Calendar or CalendarOn Window through nothing but filters
	// and projections. It starts afresh with each period, so no row is kept.
	Periods
	// Bars reads a Slid Window that tumbles, directly. The window then holds each
	// group's finished row, and all of those leave when it moves, even unchanged ones.
	Bars
)

// AggregateBeneath returns the aggregation that n only filters, if that reads the
// window of n directly.
func (n *Bounds) AggregateBeneath() (*Aggregate, *Window) {
	input := n.Input
	for f, ok := input.(*Filter); ok; f, ok = input.(*Filter) {
		input = f.Input
	}
	if a, ok := input.(*Aggregate); ok {
		if w, ok := a.Input.(*Window); ok && w.ID == n.Window {
			return a, w
		}
	}
	return nil, nil
}

// OverBars reports whether every row of n's input leaves whenever its window moves.
func (n *Bounds) OverBars() bool {
	a, _ := n.AggregateBeneath()
	return a != nil && a.Strategy == Bars
}

// Aggregate gives a row for each group: its Keys, then its Calls. DISTINCT is
// an Aggregate without calls.
type Aggregate struct {
	Input Node
	Keys  []Binding
	Calls []AggCall
	// Always is set if there is no GROUP BY, so that the one group has a row even
	// when it is empty.
	Always   bool
	Strategy Strategy
}

// Columns implements Node.
func (n *Aggregate) Columns() []Column {
	cols := bound(n.Keys)
	for _, c := range n.Calls {
		cols = append(cols, c.Column)
	}
	return cols
}

// Inputs implements Node.
func (n *Aggregate) Inputs() []*Node { return []*Node{&n.Input} }

// Exprs implements Node.
func (n *Aggregate) Exprs() []**expr.Expr {
	es := places{}.bindings(n.Keys)
	for i := range n.Calls {
		es = es.call(&n.Calls[i])
	}
	return es
}

// AggCall is one call of an aggregate.
type AggCall struct {
	Column
	Func *aggs.Func
	Args []*expr.Expr
	// Direct are the constant arguments of an ordered-set aggregate, whose
	// WITHIN GROUP expression is both its one argument and its Order.
	Direct   []*expr.Expr
	Distinct bool
	Filter   *expr.Expr
	// Order is the order in which the aggregate sees rows. Ties, and all rows if
	// it is empty, go in the order they entered.
	Order []SortKey
}

// Spec returns how to make the call's accumulator, and the expressions that give
// the Args of its changes.
func (c AggCall) Spec(leaving aggs.Leaving, env *funcs.Env) (aggs.Spec, []*expr.Expr) {
	spec := aggs.Spec{Func: c.Func, Leaving: leaving, Distinct: c.Distinct, Env: env}
	inputs := slices.Clone(c.Args)
	for _, k := range c.Order {
		direction := state.Direction{Descending: k.Descending, NullsFirst: k.NullsFirst}
		spec.Order = append(spec.Order, aggs.SortKey{Type: k.Expr.Type, Direction: direction})
		if c.Func.Ordered {
			inputs = append(inputs, k.Expr)
		}
	}
	for _, e := range c.Direct {
		v, err := expr.Evaluate(e, env)
		if err != nil {
			// It will fail again for each row, like any other argument.
			v, inputs = types.Null, append(inputs, e)
		}
		spec.Direct = append(spec.Direct, v)
	}
	return spec, inputs
}

// Over adds a column for each of Calls, PostgreSQL's window functions, which
// see the whole of their partition.
type Over struct {
	Input     Node
	Partition []*expr.Expr
	Order     []SortKey
	Calls     []OverCall
}

// Columns implements Node.
func (n *Over) Columns() []Column {
	cols := with(n.Input.Columns())
	for _, c := range n.Calls {
		cols = append(cols, c.Column)
	}
	return cols
}

// Inputs implements Node.
func (n *Over) Inputs() []*Node { return []*Node{&n.Input} }

// Exprs implements Node.
func (n *Over) Exprs() []**expr.Expr {
	es := places{}.list(n.Partition).order(n.Order)
	for i := range n.Calls {
		c := &n.Calls[i]
		es = es.list(c.Args).each(&c.Filter, &c.Frame.Start.Offset, &c.Frame.End.Offset)
	}
	return es
}

// OverFunc is a function that exists only with OVER.
type OverFunc uint8

// The window functions. Aggregated means that the call is of an aggregate.
const (
	Aggregated OverFunc = iota
	RowNumber
	Rank
	DenseRank
	PercentRank
	CumeDist
	Ntile
	Lag
	Lead
	FirstValue
	LastValue
	NthValue
)

// OverCall is one call with OVER. Counts and offsets among Args are integers,
// and the default of lag or lead has the type of the result.
type OverCall struct {
	Column
	Func   OverFunc
	Agg    *aggs.Func
	Args   []*expr.Expr
	Filter *expr.Expr
	Frame  Frame
}

// Frame is the rows of a partition that a call sees.
type Frame struct {
	Unit       FrameUnit
	Start, End FrameBound
	Exclude    FrameExclusion
}

// FrameUnit is what a frame's offsets count.
type FrameUnit uint8

// The units.
const (
	FrameRange FrameUnit = iota
	FrameRows
	FrameGroups
)

// FrameBound is one end of a frame.
type FrameBound struct {
	Kind BoundKind
	// Offset is set for Preceding and Following. In a ROWS or GROUPS frame it is
	// a constant bigint. In a RANGE frame it is the bound itself for the current
	// row: the one sort key plus or minus the offset, in a type that the key has
	// been cast to.
	Offset *expr.Expr
}

// BoundKind says where a frame starts or ends.
type BoundKind uint8

// The kinds of bound.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// FrameExclusion is a frame's EXCLUDE clause.
type FrameExclusion uint8

// The exclusions.
const (
	ExcludeNothing FrameExclusion = iota
	ExcludeCurrentRow
	ExcludeGroup
	ExcludeTies
)
