package rewrite

import (
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/planner/plan"
)

// pushStreamJoin moves beneath n what it can of conds and of its own condition,
// and returns the rest of conds. Only a band join lets a condition into its right
// side: elsewhere a right row that fails it still hides those before it.
func (p pusher) pushStreamJoin(n *plan.StreamJoin, conds []*expr.Expr) []*expr.Expr {
	var down [2][]*expr.Expr
	for side, input := range plan.InputsOf(n) {
		covers := setOf(input.Columns()).covers
		inBand := n.Matching == plan.InBand
		if n.Matching != plan.Positional && (side == 0 || inBand) && !n.Kind.Pads(side != 0) && (side == 0 || n.Kind != plan.Semi) {
			down[side], conds = split(conds, covers)
		}
		if inBand && !n.Kind.Pads(side == 0) {
			own, rest := split(n.Cond.Conjuncts(), covers)
			down[side], n.Cond = append(own, down[side]...), conjunction(rest)
		}
	}
	n.Left, n.Right = p.push(n.Left, down[0]), p.push(n.Right, down[1])
	return conds
}
