package bind

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/planner/plan"
)

// banded returns the join of two streams as a stream, if its conditions hold their
// times within a band.
func (b *binder) banded(left, right plan.Node, kind plan.JoinKind, conds []*expr.Expr) (relation, bool) {
	n := &plan.StreamJoin{Join: plan.Join{Left: left, Right: right, Kind: kind}, Matching: plan.InBand}
	if len(conds) == 0 || !runsAlone(left) || !runsAlone(right) || !allWithin(conds, columnsOf(left, right)) {
		return relation{}, false
	}
	t := b.timesOf(n, conds, true)
	// An outer join on equal times is an ordinary one, which pads a row at once.
	if !t.band.Bounded() || !t.ranged && kind != plan.Inner {
		return relation{}, false
	}
	n.Band = t.band
	setCondition(n, t.rest)
	r := b.events(n)
	r.node.(*plan.Window).AboveJoin = true
	return r, true
}

// repeatableWithin reports whether e reads only some columns, and always gives the
// same for a row.
func repeatableWithin(e *expr.Expr, has func(expr.ColumnID) bool) bool {
	return plan.Within(e, has) && e.Volatility() < funcs.Volatile
}

func allWithin(es []*expr.Expr, has func(expr.ColumnID) bool) bool {
	return !slices.ContainsFunc(es, func(e *expr.Expr) bool { return !repeatableWithin(e, has) })
}

// runsAlone reports whether n is a stream that can run in steps, with no outer query.
func runsAlone(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Window:
		return plan.AppendOnly(n)
	case *plan.Filter, *plan.Project, *plan.Expand, *plan.Running:
		return !readsOuter(n) && runsAlone(plan.InputsOf(n)[0])
	case *plan.Union:
		return !slices.ContainsFunc(n.Parts, func(part plan.Node) bool { return !runsAlone(part) })
	case *plan.Join:
		return n.Probe && plan.Within(n.Cond, columnsOf(n)) && runsAlone(n.Left)
	case *plan.Apply:
		return n.Probe && runsAlone(n.Input)
	}
	return false
}

// findBands makes streams of the joins and the EXISTS subqueries to which a
// condition on r gives a band. It returns the condition that is left.
func (b *binder) findBands(r *relation, s *stage, cond *expr.Expr) *expr.Expr {
	conds := cond.Conjuncts()
	if joined, rest, ok := b.bandJoins(r.node, conds); ok {
		*r, conds = joined, rest
	}
	s.steps = slices.DeleteFunc(s.steps, func(st step) bool {
		apply, ok := st.node.(*plan.Apply)
		if !ok || apply.Kind != plan.Exists || !r.isStream() {
			return false
		}
		for i, e := range conds {
			kind := plan.Semi
			if e.IsNot() {
				kind, e = plan.Anti, e.Args[0]
			}
			if e.Op == expr.OpColumn && e.Column == apply.Result.ID && b.bandExists(r, apply.Subquery, kind) {
				conds = slices.Concat(conds[:i], conds[i+1:])
				return true
			}
		}
		return false
	})
	return expr.And(conds...)
}

// bandJoins returns a tree of joins as a stream, if conds give each join of two
// streams in it a band, and the conditions that it has not taken.
func (b *binder) bandJoins(n plan.Node, conds []*expr.Expr) (r relation, rest []*expr.Expr, ok bool) {
	j, ok := n.(*plan.Join)
	if !ok || j.Probe {
		return r, conds, false
	}
	left := j.Left
	if j.Kind == plan.Inner || j.Kind == plan.Left {
		if r, rest, ok = b.bandJoins(left, conds); ok {
			if left, conds = r.node, rest; !readsStream(j.Right) {
				r.node = &plan.Join{Left: left, Right: j.Right, Kind: j.Kind, Cond: j.Cond, Probe: b.continuous}
				return r, conds, true
			}
		}
	}
	if j.Kind != plan.Inner {
		return r, conds, false
	}
	own, has := slices.Clone(j.Cond.Conjuncts()), columnsOf(j)
	rest = nil
	for _, e := range conds {
		if repeatableWithin(e, has) {
			own = append(own, e)
		} else {
			rest = append(rest, e)
		}
	}
	r, ok = b.banded(left, j.Right, plan.Inner, own)
	return r, rest, ok
}

func readsStream(n plan.Node) bool {
	_, found := n.(*plan.Window)
	return found || slices.ContainsFunc(plan.InputsOf(n), readsStream)
}

// bandExists joins r to a subquery that only filters a stream, and reports whether
// it could, because the filter has a band.
func (b *binder) bandExists(r *relation, subquery plan.Node, kind plan.JoinKind) bool {
	switch n := subquery.(type) {
	case *plan.Project:
		return b.bandExists(r, n.Input, kind)
	case *plan.Filter:
		if joined, ok := b.banded(r.node, n.Input, kind, n.Cond.Conjuncts()); ok {
			*r = joined
			return true
		}
	}
	return false
}
