package exec

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/aggs"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/planner/plan"
)

// merger spares a view the changes that nobody would see: with no reader, its last
// aggregation need only give each group's row at the end of a round.
type merger struct {
	// top is nil if the plan does not allow that.
	top aggregation
	// alone is set if nothing beneath top depends on where steps begin and end.
	alone, on bool
}

// aggregation is the operator of a plan.Aggregate.
type aggregation interface{ Merge(on bool) }

// Merge says whether only the rows of the query's result matter from now on, and not
// the steps by which it comes to them.
func (q *Query) Merge(on bool) {
	if m := &q.merger; m.top != nil && m.on != on {
		m.on = on
		m.top.Merge(on)
	}
}

func (m *merger) stepless() bool { return m.on && m.alone }

func (q *Query) mergerOf(p *plan.Plan) merger {
	root, ok := p.Root.(*plan.ToStream)
	if !ok || root.Emit != plan.Net {
		return merger{}
	}
	// A result whose windows slide speaks at their steps alone.
	if ws, _ := pacers(root); slices.ContainsFunc(ws, func(w *plan.Window) bool { return w.Spec.Slides() }) {
		return merger{}
	}
	for n := plan.Node(root); !slices.ContainsFunc(n.Exprs(), seesSteps); {
		switch n = plan.InputsOf(n)[0]; n := n.(type) {
		case *plan.Project, *plan.Filter, *plan.Bounds:
			continue
		case *plan.Aggregate:
			// A user's aggregate may well fail in one step and not in the next.
			if !slices.ContainsFunc(n.Calls, func(c plan.AggCall) bool { return !aggs.Is(c.Func.Name) }) {
				return merger{top: q.stats[n].op.(aggregation), alone: !regroups(n.Input)}
			}
		}
		break
	}
	return merger{}
}

// seesSteps reports whether a row that lasts for one step could leave a trace by e.
func seesSteps(e **expr.Expr) bool { return (*e).Fallible() || (*e).Contains(expr.OpStepTime) }

func regroups(n plan.Node) bool {
	return plan.Has(n, func(n plan.Node) bool {
		switch n.(type) {
		case *plan.Aggregate, *plan.TopN, *plan.Over:
			return true
		}
		return false
	})
}
