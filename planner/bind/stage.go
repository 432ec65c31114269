package bind

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/planner/plan"
)

// stage collects the nodes that some expressions need beneath them: one for each
// subquery, for each window of OVER, and for each depth of set-returning calls.
// The expressions read their results as columns.
type stage struct {
	steps []step
	// phases has the phase of each column that is not there from the start.
	phases map[expr.ColumnID]int
}

// step is a node whose input is not yet set. Steps run in the order of their
// phases: subqueries as early as they can, then window functions, then sets.
type step struct {
	node  plan.Node
	phase int
	// streamed is as in the relation of a subquery.
	streamed bool
	pos      int
}

const overPhase = 1

// ready returns the phase after which expressions can be computed.
func (s *stage) ready(es ...*expr.Expr) int {
	phase := 0
	for _, e := range es {
		for _, id := range e.Columns() {
			phase = max(phase, s.phases[id])
		}
	}
	return phase
}

func (s *stage) provide(phase int, cols ...plan.Column) {
	if s.phases == nil {
		s.phases = map[expr.ColumnID]int{}
	}
	for _, c := range cols {
		s.phases[c.ID] = phase
	}
}

// addSet adds a set-returning call, which runs beside the others of its depth, and
// returns its columns.
func (s *stage) addSet(call plan.SetCall) []plan.Column {
	phase := max(s.ready(call.Args...), overPhase) + 1
	s.provide(phase, call.Cols...)
	for _, st := range s.steps {
		expand, ok := st.node.(*plan.Expand)
		if !ok || st.phase != phase {
			continue
		}
		for _, c := range expand.Calls {
			if c.Func == call.Func && sameExprs(c.Args, call.Args) {
				return c.Cols
			}
		}
		expand.Calls = append(expand.Calls, call)
		return call.Cols
	}
	s.steps = append(s.steps, step{node: &plan.Expand{Calls: []plan.SetCall{call}}, phase: phase})
	return call.Cols
}

func sameExprs(a, b []*expr.Expr) bool { return slices.EqualFunc(a, b, sameExpr) }

func sameExpr(a, b *expr.Expr) bool { return a == b || a != nil && b != nil && a.Equal(b) }

func sameOrder(a, b []plan.SortKey) bool {
	return slices.EqualFunc(a, b, func(x, y plan.SortKey) bool {
		return x.Descending == y.Descending && x.NullsFirst == y.NullsFirst && x.Expr.Equal(y.Expr)
	})
}

// rewrite replaces each expression of the stage, those within subqueries too.
func (s *stage) rewrite(f func(*expr.Expr) *expr.Expr) {
	visit := func(n plan.Node) bool {
		for _, place := range n.Exprs() {
			*place = f(*place)
		}
		return true
	}
	for _, st := range s.steps {
		visit(st.node)
		if apply, ok := st.node.(*plan.Apply); ok {
			plan.Walk(apply.Subquery, visit)
		}
	}
}

// attach puts a stage's nodes on top of r.
func (b *binder) attach(r *relation, s *stage) {
	slices.SortStableFunc(s.steps, func(x, y step) int { return x.phase - y.phase })
	for _, st := range s.steps {
		switch n := st.node.(type) {
		case *plan.Apply:
			n.Probe = b.meet(r, st.streamed)
		case *plan.Over:
			if b.continuous && r.isStream() {
				r.node = b.perEvent(r.node, n, st.pos)
				continue
			}
			if !r.isStream() {
				b.settle(r)
			}
		}
		*st.node.Inputs()[0], r.node = r.node, st.node
	}
}

// filter keeps the rows of r that meet a condition, whose subqueries are in s.
func (b *binder) filter(r *relation, s *stage, cond *expr.Expr) {
	cond = b.findBands(r, s, cond)
	b.attach(r, s)
	r.node = &plan.Filter{Input: r.node, Cond: cond}
}
