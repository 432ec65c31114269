package bind

import (
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/plan"
)

// hypothetical binds rank(values) WITHIN GROUP (ORDER BY keys) and its like: the
// place that one more row would have. It counts the rows that sort before that one.
func (c clause) hypothetical(x *cql.Call, kind plan.OverFunc) *expr.Expr {
	if kind != plan.Rank && kind != plan.DenseRank && kind != plan.PercentRank && kind != plan.CumeDist {
		failAt(x.Pos(), sqlerr.WrongObjectType, "window function %s cannot have WITHIN GROUP", x.Name.Name)
	}
	if c.grouping == nil {
		failAt(x.Pos(), sqlerr.GroupingError, "aggregate functions are not allowed in %s", c.name)
	}
	subqueries := new(stage)
	inner := c.clause(c.scope, inAggregate, subqueries)
	values, order := inner.aggregateArguments(x), inner.order(x.OrderBy)
	if len(values) != len(order) {
		failAt(x.Pos(), sqlerr.UndefinedFunction, "%s needs as many direct arguments as ordering columns", x.Name.Name)
	}
	filter := expr.Bool(true)
	if x.Filter != nil {
		filter = inner.condition(x.Filter, "FILTER")
	}
	count := func(cond *expr.Expr, distinct ...*expr.Expr) *expr.Expr {
		call := c.aggCall("count", distinct...)
		call.Filter, call.Distinct = expr.And(filter, cond), distinct != nil
		column := c.grouping.add(call, subqueries)
		subqueries = new(stage)
		return column.Ref()
	}
	plusOne := func(e *expr.Expr) *expr.Expr { return c.operator("+", e, bigint(1), x.Pos()) }
	ratio := func(part, whole *expr.Expr) *expr.Expr {
		return c.operator("/", must(c.resolver.Coerce(part, types.Float8, funcs.Implicit)), whole, x.Pos())
	}
	before := c.sortsBefore(order, values, kind == plan.CumeDist)
	switch kind {
	case plan.Rank:
		return plusOne(count(before))
	case plan.DenseRank:
		return plusOne(count(before, expr.Row(sortedOn(order), nil)))
	case plan.PercentRank:
		return ratio(count(before), c.function("greatest", count(expr.Bool(true)), bigint(1)))
	default:
		return ratio(plusOne(count(before)), plusOne(count(expr.Bool(true))))
	}
}

// sortsBefore returns the condition that a row sorts before some values, or with ties that it does not sort after.
func (b *binder) sortsBefore(order []plan.SortKey, values []*expr.Expr, ties bool) *expr.Expr {
	if len(order) == 0 {
		return expr.Bool(ties)
	}
	pair := b.unify("WITHIN GROUP", []*expr.Expr{order[0].Expr, values[0]})
	key, value, symbol := pair[0], pair[1], "<"
	if order[0].Descending {
		symbol = ">"
	}
	byNulls := expr.And(expr.Not(expr.IsNull(key)), expr.IsNull(value))
	if order[0].NullsFirst {
		byNulls = expr.And(expr.IsNull(key), expr.Not(expr.IsNull(value)))
	}
	tied := must(b.resolver.NotDistinct(key, value, value.Pos))
	return expr.Or(b.operator(symbol, key, value, value.Pos), byNulls, expr.And(tied, b.sortsBefore(order[1:], values[1:], ties)))
}
