package bind

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/windows"
)

// relation is a plan under construction.
type relation struct {
	node plan.Node
	// time is the column of node that holds element_time. It is there as long as
	// the rows are the events of a bare or [NOW] stream.
	time plan.Column
	// instant is set for [NOW] events whose window is not yet in the plan.
	instant *instant
	// streamed is set if a stream is read other than through a view's result.
	streamed bool
}

// instant is a [NOW] window that waits for its place. An event must be joined
// once before it enters the window, so that it leaves as it came.
type instant struct {
	// window is the unbounded one that the events come through.
	window *plan.Window
	joined bool
}

// result is a bound query.
type result struct {
	relation
	// cols are the query's columns. The node may have others.
	cols []plan.Column
	// literals has, for each column that is a bare string, NULL or parameter, that
	// expression. The column is text, but UNION and INSERT may read it otherwise.
	literals []*expr.Expr
	// order is a continuous query's ORDER BY.
	order []plan.SortKey
	// unstamped is set for an aggregate of a slid window that shows neither bound.
	unstamped bool
}

// value returns column i, with a literal's type still open.
func (r result) value(i int) *expr.Expr {
	if r.literals != nil && r.literals[i] != nil {
		return r.literals[i]
	}
	return r.cols[i].Ref()
}

// isStream reports whether the rows are events that never leave.
func (r *relation) isStream() bool { return r.time.Used() && r.instant == nil }

// settle ends r's time as a stream, before an operator that reads it as a relation.
func (b *binder) settle(r *relation) {
	if in := r.instant; in != nil {
		if in.joined {
			in.window = b.newWindow(r.node)
			r.node, in.window.AboveJoin = in.window, true
		}
		in.window.Spec = windows.Spec{Kind: windows.Range, Range: 1}
	}
	r.time, r.instant = plan.Column{}, nil
}

// meet prepares r for a join that keeps it on the left. It reports whether each
// of its rows is joined once.
func (b *binder) meet(r *relation, streamed bool) (probe bool) {
	if !r.time.Used() || streamed {
		b.settle(r)
		r.streamed = r.streamed || streamed
		return false
	}
	if r.instant != nil && b.continuous {
		r.instant.joined = true
	}
	return b.continuous
}

// exactly returns a relation that has the query's columns and no others.
func (b *binder) exactly(r result) plan.Node {
	b.settle(&r.relation)
	if slices.Equal(r.node.Columns(), r.cols) {
		return r.node
	}
	return &plan.Project{Input: r.node, Bindings: kept(r.cols)}
}

// binding gives an expression a new column.
func (b *binder) binding(name string, e *expr.Expr) plan.Binding {
	return plan.Binding{Column: b.plan.NewColumn(name, e.Type), Expr: e}
}

// kept returns bindings that pass columns on as they are.
func kept(cols []plan.Column) []plan.Binding {
	return each(cols, func(c plan.Column) plan.Binding { return plan.Binding{Column: c, Expr: c.Ref()} })
}

// extend adds columns to a node's.
func extend(n plan.Node, more ...plan.Binding) plan.Node {
	if len(more) == 0 {
		return n
	}
	return &plan.Project{Input: n, Bindings: append(kept(n.Columns()), more...)}
}

// unit returns one row of no columns.
func unit() *plan.Values { return &plan.Values{Rows: [][]*expr.Expr{{}}} }

func isUnit(n plan.Node) bool {
	v, ok := n.(*plan.Values)
	return ok && len(v.Cols) == 0 && len(v.Rows) == 1
}

func each[T, U any](list []T, f func(T) U) []U {
	if len(list) == 0 {
		return nil
	}
	out := make([]U, len(list))
	for i, x := range list {
		out[i] = f(x)
	}
	return out
}
