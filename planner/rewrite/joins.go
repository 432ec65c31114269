package rewrite

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/planner/plan"
)

// joinKey returns cond as an equality of an expression of each side, if it is one.
func joinKey(cond *expr.Expr, left, right columnSet) (plan.JoinKey, bool) {
	key, ok := plan.KeyOf(cond, left.has, right.has)
	return key, ok && !isVolatile(cond)
}

// setCondition divides conds between the keys of n and its residual condition.
func setCondition(n *plan.Join, conds []*expr.Expr) {
	left, right := setOf(n.Left.Columns()), setOf(n.Right.Columns())
	var rest []*expr.Expr
	for _, cond := range conds {
		if key, ok := joinKey(cond, left, right); ok {
			n.Keys = append(n.Keys, key)
		} else {
			rest = append(rest, cond)
		}
	}
	n.Cond = conjunction(rest)
}

func (p pusher) pushJoin(n *plan.Join, conds []*expr.Expr) plan.Node {
	left, right := setOf(n.Left.Columns()), setOf(n.Right.Columns())
	n.Kind = narrowedKind(n.Kind, conds, left, right)
	if n.Kind == plan.Inner {
		return p.orderJoins(n, conds)
	}
	// A WHERE condition goes to a side that is never padded, and an ON condition
	// to a side whose unmatched rows are dropped.
	var toLeft, toRight []*expr.Expr
	on := n.Cond.Conjuncts()
	movable := func(s columnSet) func(*expr.Expr) bool {
		return func(e *expr.Expr) bool { return s.covers(e) && !isVolatile(e) }
	}
	switch n.Kind {
	case plan.Right:
		toRight, conds = split(conds, right.covers)
		toLeft, on = split(on, movable(left))
	case plan.Full:
	default:
		toLeft, conds = split(conds, left.covers)
		toRight, on = split(on, movable(right))
	}
	n.Left, n.Right = p.push(n.Left, toLeft), p.push(n.Right, toRight)
	setCondition(n, on)
	return filtered(n, conds)
}

// narrowedKind returns the kind of join that is left once conds have thrown away
// the padded rows that cannot meet them.
func narrowedKind(kind plan.JoinKind, conds []*expr.Expr, left, right columnSet) plan.JoinKind {
	rejects := func(side columnSet) bool {
		return slices.ContainsFunc(conds, func(e *expr.Expr) bool { return side.meets(e) && e.RejectsNull(side.has) })
	}
	switch {
	case kind == plan.Full && rejects(left):
		return narrowedKind(plan.Left, conds, left, right)
	case kind == plan.Full && rejects(right):
		return plan.Right
	case kind == plan.Left && rejects(right), kind == plan.Right && rejects(left):
		return plan.Inner
	}
	return kind
}

// orderJoins rebuilds a tree of inner joins so that each has a key wherever the
// conditions allow. Otherwise the text's order stands, as nothing is known of
// sizes: a stream's are not even fixed.
func (p pusher) orderJoins(n *plan.Join, above []*expr.Expr) plan.Node {
	parts, conds := flatten(n, n.Probe)
	fixed, conds := split(append(conds, above...), isVolatile)
	for i, part := range parts {
		var own []*expr.Expr
		own, conds = split(conds, setOf(part.Columns()).covers)
		parts[i] = p.push(part, own)
	}
	// A one-shot join keeps its right side, and a stream is the likeliest to be large.
	if i := slices.IndexFunc(parts, plan.Grows); p.once && i > 0 {
		parts = slices.Concat(parts[i:i+1], parts[:i], parts[i+1:])
	}
	parts = cachesLast(parts)
	tree := parts[0]
	for parts = parts[1:]; len(parts) > 0; {
		next := nextPart(setOf(tree.Columns()), parts, conds)
		join := &plan.Join{Left: tree, Right: parts[next], Probe: n.Probe}
		var own []*expr.Expr
		own, conds = split(conds, setOf(join.Columns()).covers)
		setCondition(join, own)
		tree, parts = join, slices.Delete(parts, next, next+1)
	}
	return filtered(tree, append(conds, fixed...))
}

// flatten returns the inputs and the conditions of a tree of inner joins.
func flatten(n plan.Node, probe bool) ([]plan.Node, []*expr.Expr) {
	j, ok := n.(*plan.Join)
	if !ok || j.Kind != plan.Inner || j.Probe != probe {
		return []plan.Node{n}, nil
	}
	parts, conds := flatten(j.Left, probe)
	right, more := []plan.Node{j.Right}, []*expr.Expr(nil)
	if !probe {
		right, more = flatten(j.Right, false)
	}
	return append(parts, right...), slices.Concat(conds, more, j.Cond.Conjuncts())
}

// nextPart returns the first part that a key ties to the columns joined so far,
// else the first that any condition does, else the first.
func nextPart(joined columnSet, parts []plan.Node, conds []*expr.Expr) int {
	tied := -1
	for i, part := range parts {
		own := setOf(part.Columns())
		for _, cond := range conds {
			if _, ok := joinKey(cond, joined, own); ok {
				return i
			}
			if tied < 0 && own.meets(cond) && joined.meets(cond) {
				tied = i
			}
		}
	}
	return max(tied, 0)
}
