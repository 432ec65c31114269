package rewrite

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/windows"
)

// pusher moves conditions down the plan.
//
//	Filter px > 10 AND o.id = p.id        Join on o.id = p.id
//	  Join                          =>      Window [RANGE …] admits px > 10
//	    Window [RANGE …]                    Window [ROWS 3]
//	    Window [ROWS 3]
//
// None goes into a count window, where a filtered event still takes up a place.
type pusher struct {
	// once is set above the windows of a one-shot query.
	once bool
	// everyStep is set in an RSTREAM, where even a filtered event's expiry speaks.
	everyStep bool
}

// push returns the rows of n that meet conds.
func (p pusher) push(n plan.Node, conds []*expr.Expr) plan.Node {
	if f, ok := n.(*plan.Filter); ok {
		return p.push(f.Input, slices.Concat(f.Cond.Conjuncts(), conds))
	}
	fixed, conds := split(conds, isVolatile)
	switch n := n.(type) {
	case *plan.Join:
		return filtered(p.pushJoin(n, conds), fixed)
	case *plan.StreamJoin:
		conds = p.pushStreamJoin(n, conds)
	case *plan.Window:
		conds = p.pushWindow(n, conds)
	case *plan.Union:
		for i, part := range n.Parts {
			down, _ := inlined(conds, plan.Bindings(n.Cols, plan.Refs(part.Columns())))
			n.Parts[i] = pinned(p.push(part, down))
		}
		conds = nil
	case *plan.ToStream:
		n.Input = pusher{everyStep: n.Emit == plan.Rstream}.push(n.Input, nil)
	default:
		var down []*expr.Expr
		down, conds = passable(n, conds)
		for _, input := range n.Inputs() {
			*input = p.push(*input, down)
		}
	}
	return filtered(n, append(conds, fixed...))
}

func isVolatile(e *expr.Expr) bool { return e.Volatility() == funcs.Volatile }

// passable returns the conditions that can go beneath a node of one input, as
// they read there, and those that must stay above it.
func passable(n plan.Node, conds []*expr.Expr) (down, stay []*expr.Expr) {
	switch n := n.(type) {
	case *plan.Project:
		return inlined(conds, n.Bindings)
	case *plan.Aggregate:
		if len(n.Keys) > 0 {
			keys := slices.DeleteFunc(slices.Clone(n.Keys), func(k plan.Binding) bool { return k.Type.HasAliases() })
			return inlined(conds, keys)
		}
	case *plan.Expand:
		return split(conds, setOf(n.Input.Columns()).covers)
	case *plan.Bounds:
		return split(conds, setOf(n.Input.Columns()).covers)
	case *plan.TopN:
		if n.Limit == nil && n.Offset == nil {
			return conds, nil
		}
		return split(conds, bareColumns(n.Partition).covers)
	case *plan.Running:
		return split(conds, bareColumns(n.Partition).covers)
	case *plan.Over:
		limitRanks(n, conds)
		return split(conds, bareColumns(n.Partition).covers)
	}
	return nil, conds
}

// maxInlined is the largest expression that a projection is written into. It
// keeps views on views from doubling an expression at each level.
const maxInlined = 256

// inlined returns the conditions that can be written in terms of the expressions
// of bindings, so written, and the others.
func inlined(conds []*expr.Expr, bindings []plan.Binding) (down, stay []*expr.Expr) {
	by := definitions(bindings)
	for _, cond := range conds {
		if e, ok := inline(cond, by); ok {
			down = append(down, e)
		} else {
			stay = append(stay, cond)
		}
	}
	return down, stay
}

func inline(e *expr.Expr, by map[expr.ColumnID]*expr.Expr) (*expr.Expr, bool) {
	grown := false
	for _, id := range e.Columns() {
		def := by[id]
		if def == nil || isVolatile(def) {
			return nil, false
		}
		grown = grown || len(def.Args) > 0
	}
	out, size := e.Substitute(by), 0
	if grown && e.Op != expr.OpColumn {
		out.Walk(func(*expr.Expr) bool { size++; return size <= maxInlined })
	}
	return out, size <= maxInlined
}

// bareColumns returns those of es that are columns whose equal values are alike.
func bareColumns(es []*expr.Expr) columnSet {
	s := columnSet{}
	for _, e := range es {
		if e.Op == expr.OpColumn && !e.Type.HasAliases() {
			s[e.Column] = true
		}
	}
	return s
}

// pushWindow gives n the conditions that it can apply as events enter, and
// returns the others.
func (p pusher) pushWindow(n *plan.Window, conds []*expr.Expr) []*expr.Expr {
	kind, kept := n.Spec.Kind, setOf(n.Keep)
	eventwise := kind == windows.Unbounded || isInstant(n)
	admits := eventwise || kind == windows.Slid || (kind == windows.Range || kind == windows.Calendar) && !p.everyStep
	down, stay := split(conds, func(e *expr.Expr) bool {
		// In a one-shot query, an event that has left the window must not fail it.
		return admits && kept.covers(e) && (!p.once || kind == windows.Unbounded || !e.Fallible())
	})
	// A window that is written above a join has a step for each of the join's rows.
	if eventwise && joins(n.Input) && (p.once || n.AboveJoin) {
		n.Input = pusher{}.push(n.Input, down)
		return stay
	}
	n.Input = pusher{}.push(n.Input, nil)
	n.Admit = conjunction(append(n.Admit.Conjuncts(), down...))
	return stay
}

func isInstant(n *plan.Window) bool { return n.Spec.Kind == windows.Range && n.Spec.Range == 1 }

// joins reports whether n is a join, but for filters and projections.
func joins(n plan.Node) bool {
	switch plan.BeneathRowwise(n).(type) {
	case *plan.Join, *plan.StreamJoin:
		return true
	}
	return false
}
