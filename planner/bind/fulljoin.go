package bind

import (
	"slices"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/planner/plan"
)

// fullJoinOnSubqueries finishes a FULL JOIN whose condition has subqueries, which no
// join operator can run. It is the LEFT JOIN, and then the rows of the right side that
// match nothing, for which the text is bound a second time.
func (b *binder) fullJoinOnSubqueries(j *cql.Join, at reach, left, right relation, cond *expr.Expr, subqueries *stage, ns *namespace) relation {
	b.settle(&left)
	b.settle(&right)
	cols := slices.Concat(left.node.Columns(), right.node.Columns())
	r := b.combineOnSubqueries(left, right, pairing{kind: plan.Left, cond: cond}, subqueries)
	union := &plan.Union{Cols: b.copies(cols)}
	b.addPart(union, r.node, plan.Refs(cols))

	b.path = append(b.path, j.On.Pos())
	b.spend(queryWeight)
	absent, alone := b.fromItem(j.Left, at), b.fromItem(j.Right, at)
	var again stage
	cond = b.joinCondition(j, at, absent.merge(alone.namespace, j.Right.Pos()), &again)
	b.path = b.path[:len(b.path)-1]
	b.settle(&absent.relation)
	b.settle(&alone.relation)
	nulls := each(absent.node.Columns(), func(c plan.Column) *expr.Expr { return expr.Null(c.Type) })
	b.filter(&absent.relation, &again, cond)
	matched := &plan.Apply{Input: alone.node, Subquery: absent.node, Kind: plan.Exists, Result: b.binding("exists", cond).Column}
	b.addPart(union, &plan.Filter{Input: matched, Cond: expr.Not(matched.Result.Ref())}, append(nulls, plan.Refs(alone.node.Columns())...))

	if ns.bounds != nil {
		unsupported(j.On.Pos(), "a subquery in the condition of a FULL JOIN of slid, calendar or session windows", "Put each window in a subquery in FROM.")
	}
	ids := plan.IDs(cols)
	renumbered := func(c column) column {
		c.ID = union.Cols[slices.Index(ids, c.ID)].ID
		return c
	}
	ns.columns = each(ns.columns, renumbered)
	for _, t := range ns.tables {
		t.columns = each(t.columns, renumbered)
	}
	r.node = union
	return r
}
