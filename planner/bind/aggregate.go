package bind

import (
	"slices"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/aggs"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/planner/plan"
)

const inAggregate = "the arguments of an aggregate"

// aggregate binds a call of an aggregate, and returns the column that has its result.
func (c clause) aggregate(x *cql.Call) *expr.Expr {
	var subqueries stage
	call, read := c.clause(c.scope, inAggregate, &subqueries).aggregateCall(x)
	home := c
	if len(subqueries.steps) == 0 {
		home = c.home(read)
	}
	if home.grouping == nil {
		failAt(x.Pos(), sqlerr.GroupingError, "aggregate functions are not allowed in %s", home.name)
	}
	return home.grouping.add(call, &subqueries).Ref()
}

// aggregateCall binds an aggregate in the clause of its arguments. It also returns
// what the call computes for each row.
func (c clause) aggregateCall(x *cql.Call) (call plan.AggCall, read []*expr.Expr) {
	if aggs.IsOrderedSet(x.Name.Name) {
		call = c.orderedSet(x)
	} else {
		call = c.plainAggregate(x)
	}
	read = slices.Concat(call.Args, sortedOn(call.Order))
	if x.Filter != nil {
		c.name = "FILTER"
		call.Filter = c.condition(x.Filter, "FILTER")
		read = append(read, call.Filter)
	}
	return call, read
}

func (c clause) plainAggregate(x *cql.Call) plan.AggCall {
	if x.WithinGroup {
		failAt(x.Pos(), sqlerr.WrongObjectType, "%s is not an ordered-set aggregate, so it cannot have WITHIN GROUP", x.Name.Name)
	}
	args := c.aggregateArguments(x)
	call := c.resolveAggregate(x.Name.Name, args, x.Pos())
	call.Distinct, call.Order = x.Distinct, c.order(x.OrderBy)
	if !x.Distinct {
		return call
	}
	for _, arg := range call.Args {
		checkComparable(arg.Type, "equality", arg.Pos)
	}
	for i, key := range call.Order {
		j := slices.IndexFunc(args, key.Expr.Equal)
		if j < 0 {
			failAt(key.Expr.Pos, sqlerr.InvalidColumnReference, "in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list")
		}
		call.Order[i].Expr = call.Args[j]
	}
	return call
}

func (c clause) aggregateArguments(x *cql.Call) []*expr.Expr {
	call := c.arguments(x)
	if call.Names != nil || call.Variadic {
		unsupported(x.Pos(), "a named or VARIADIC argument of "+call.Name, "Give the arguments in their order.")
	}
	if call.Name == "count" && len(x.Args) == 0 && !x.Star {
		failAt(x.Pos(), sqlerr.WrongObjectType, "count(*) must be used to call a parameterless aggregate function")
	}
	return call.Args
}

func (b *binder) resolveAggregate(name string, args []*expr.Expr, pos int) plan.AggCall {
	f, args, err := b.anyAggregate(expr.Call{Name: name, Args: args, Pos: pos})
	check(err, pos)
	return plan.AggCall{Column: b.plan.NewColumn(name, f.Result), Func: f, Direct: args[:f.Direct], Args: args[f.Direct:]}
}

// aggCall calls an aggregate that the text does not name.
func (b *binder) aggCall(name string, args ...*expr.Expr) plan.AggCall {
	return b.resolveAggregate(name, args, 0)
}

func (c clause) orderedSet(x *cql.Call) plan.AggCall {
	name := x.Name.Name
	if !x.WithinGroup {
		failAt(x.Pos(), sqlerr.WrongObjectType, "WITHIN GROUP is required for ordered-set aggregate %s", name)
	}
	direct := c.aggregateArguments(x)
	if slices.ContainsFunc(direct, readsColumn) {
		unsupported(x.Pos(), "a column in the direct argument of "+name, "Use a constant.")
	}
	order := c.order(x.OrderBy)
	call := c.resolveAggregate(name, slices.Concat(direct, sortedOn(order)), x.Pos())
	if len(call.Direct) != len(direct) {
		failAt(x.Pos(), sqlerr.UndefinedFunction, "ordered-set aggregate %s takes %d direct arguments, not %d", name, len(call.Direct), len(direct))
	}
	for i := range order {
		order[i].Expr = call.Args[i]
	}
	call.Order = order
	return call
}

func sortedOn(order []plan.SortKey) []*expr.Expr {
	return each(order, func(k plan.SortKey) *expr.Expr { return k.Expr })
}

// add returns the column of a call, which it shares with an equal one.
func (g *grouping) add(call plan.AggCall, subqueries *stage) plan.Column {
	for _, c := range g.calls {
		if sameCall(c, call) {
			return c.Column
		}
	}
	g.calls = append(g.calls, call)
	g.input.steps = append(g.input.steps, subqueries.steps...)
	return call.Column
}

func sameCall(a, b plan.AggCall) bool {
	return a.Func.Name == b.Func.Name && a.Distinct == b.Distinct && sameExprs(a.Args, b.Args) &&
		sameExprs(a.Direct, b.Direct) && sameExpr(a.Filter, b.Filter) && sameOrder(a.Order, b.Order)
}
