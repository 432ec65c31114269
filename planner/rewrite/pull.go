package rewrite

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/planner/plan"
)

// puller takes the conditions on outer columns out of a subquery, to become the
// condition of a join. It leaves the nodes that it is given as they are.
//
//	Aggregate max(pay)                    Aggregate max(pay) by dept
//	  Filter dept = outer.dept      =>      Scan emp
//	    Scan emp                          with the condition dept = outer.dept
type puller struct {
	plan  *plan.Plan
	outer columnSet
}

// pull returns n without outer columns, and the conditions that it has lost. It
// reports false if n reads them in a way that no condition stands for.
func (p puller) pull(n plan.Node) (plan.Node, []*expr.Expr, bool) {
	if !p.outer.reads(n) {
		return n, nil, true
	}
	switch n := n.(type) {
	case *plan.Filter:
		input, conds, ok := p.pull(n.Input)
		correlated, own := split(n.Cond.Conjuncts(), p.outer.meets)
		return filtered(input, own), append(conds, correlated...), ok
	case *plan.Join:
		return p.pullJoin(n)
	}
	inputs := plan.InputsOf(n)
	if len(inputs) != 1 || slices.ContainsFunc(n.Exprs(), func(e **expr.Expr) bool { return p.outer.meets(*e) }) {
		return nil, nil, false
	}
	input, conds, ok := p.pull(inputs[0])
	if !ok {
		return nil, nil, false
	}
	return p.pullThrough(n, input, conds)
}

// pullThrough returns a copy of n over a new input, with conds moved above it.
func (p puller) pullThrough(n, input plan.Node, conds []*expr.Expr) (plan.Node, []*expr.Expr, bool) {
	switch n := n.(type) {
	case *plan.Project:
		read := columnSet{}
		read.add(expr.And(conds...))
		for _, b := range n.Bindings {
			delete(read, b.ID)
		}
		return &plan.Project{Input: input, Bindings: slices.Concat(n.Bindings, passing(read.only(input.Columns())))}, conds, true
	case *plan.Expand:
		c := *n
		c.Input = input
		return &c, conds, true
	case *plan.Bounds:
		c := *n
		c.Input = input
		return &c, conds, true
	case *plan.TopN:
		keys, ok := p.keys(conds, input)
		c := *n
		c.Input, c.Partition = input, append(innerSides(keys), n.Partition...)
		return &c, conds, ok
	case *plan.Over:
		keys, ok := p.keys(conds, input)
		c := *n
		c.Input, c.Partition = input, append(innerSides(keys), n.Partition...)
		return &c, conds, ok
	case *plan.Aggregate:
		keys, ok := p.keys(conds, input)
		c := *n
		c.Input, c.Keys = input, slices.Clone(n.Keys)
		conds, _ = split(conds, p.outer.covers)
		for _, k := range keys {
			column := p.plan.NewColumn("key", k.Right.Type)
			if k.Right.Op == expr.OpColumn {
				column.Name = k.Right.Name
			}
			c.Keys = append(c.Keys, plan.Binding{Column: column, Expr: k.Right})
			k.Right = column.Ref()
			conds = append(conds, k.Cond())
		}
		return &c, conds, ok && !n.Always
	}
	return nil, nil, false
}

// keys returns conds as equalities of outer and inner expressions, by which rows
// can be grouped. A condition on outer columns alone needs no key.
func (p puller) keys(conds []*expr.Expr, input plan.Node) ([]plan.JoinKey, bool) {
	var keys []plan.JoinKey
	inner := setOf(input.Columns())
	for _, cond := range conds {
		if key, ok := joinKey(cond, p.outer, inner); ok {
			keys = append(keys, key)
		} else if !p.outer.covers(cond) {
			return nil, false
		}
	}
	return keys, true
}

func innerSides(keys []plan.JoinKey) []*expr.Expr {
	es := make([]*expr.Expr, len(keys))
	for i, k := range keys {
		es[i] = k.Right
	}
	return es
}

func (p puller) pullJoin(n *plan.Join) (plan.Node, []*expr.Expr, bool) {
	left, conds, ok := p.pull(n.Left)
	c := *n
	c.Left = left
	if n.Kind != plan.Inner {
		preserved := n.Kind != plan.Right && n.Kind != plan.Full
		return &c, conds, ok && preserved && !p.outer.reads(n.Right) && !p.outer.meets(n.Cond)
	}
	right, more, rightOK := p.pull(n.Right)
	correlated, own := split(n.Cond.Conjuncts(), p.outer.meets)
	c.Right, c.Cond = right, conjunction(own)
	return &c, slices.Concat(conds, more, correlated), ok && rightOK
}
