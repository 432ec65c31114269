package bind

import (
	"maps"
	"slices"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/aggs"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/plan"
)

// overFunc is a function that exists only with OVER.
type overFunc struct {
	kind       plan.OverFunc
	signatures []*funcs.Signature
}

func overloads(kind plan.OverFunc, result types.Type, args ...funcs.Args) overFunc {
	return overFunc{kind, each(args, func(a funcs.Args) *funcs.Signature { return &funcs.Signature{Args: a, Result: result} })}
}

func shift(kind plan.OverFunc) overFunc {
	value := funcs.AnyCompatible
	return overloads(kind, value, funcs.Args{value}, funcs.Args{value, types.Int4}, funcs.Args{value, types.Int4, value})
}

var overFuncs = map[string]overFunc{
	"row_number":   overloads(plan.RowNumber, types.Int8, nil),
	"rank":         overloads(plan.Rank, types.Int8, nil),
	"dense_rank":   overloads(plan.DenseRank, types.Int8, nil),
	"percent_rank": overloads(plan.PercentRank, types.Float8, nil),
	"cume_dist":    overloads(plan.CumeDist, types.Float8, nil),
	"ntile":        overloads(plan.Ntile, types.Int4, funcs.Args{types.Int4}),
	"lag":          shift(plan.Lag),
	"lead":         shift(plan.Lead),
	"first_value":  overloads(plan.FirstValue, funcs.AnyCompatible, funcs.Args{funcs.AnyCompatible}),
	"last_value":   overloads(plan.LastValue, funcs.AnyCompatible, funcs.Args{funcs.AnyCompatible}),
	"nth_value":    overloads(plan.NthValue, funcs.AnyCompatible, funcs.Args{funcs.AnyCompatible, types.Int4}),
}

// WindowFunctions returns the functions that are called with OVER alone, in order of name.
func WindowFunctions() []funcs.Signature {
	var list []funcs.Signature
	for _, name := range slices.Sorted(maps.Keys(overFuncs)) {
		for _, s := range overFuncs[name].signatures {
			list = append(list, funcs.Signature{Name: name, Args: s.Args, Result: s.Result})
		}
	}
	return list
}

// namedWindows returns the definitions of a WINDOW clause, each whole.
func namedWindows(list []cql.NamedWindow) map[string]*cql.WindowSpec {
	if list == nil {
		return nil
	}
	defined := map[string]*cql.WindowSpec{}
	for _, w := range list {
		if defined[w.Name] != nil {
			failAt(w.Pos(), sqlerr.WindowingError, "window %q is already defined", w.Name)
		}
		defined[w.Name] = inherit(w.Spec, defined)
	}
	return defined
}

// inherit returns a window with what it takes from the one that it names.
func inherit(w *cql.WindowSpec, defined map[string]*cql.WindowSpec) *cql.WindowSpec {
	if w.Base == "" {
		return w
	}
	base := defined[w.Base]
	switch {
	case base == nil:
		failAt(w.Pos(), sqlerr.UndefinedObject, "window %q does not exist", w.Base)
	case w.Bare:
		return base
	case w.PartitionBy != nil:
		failAt(w.Pos(), sqlerr.WindowingError, "cannot override PARTITION BY clause of window %q", w.Base)
	case w.OrderBy != nil && base.OrderBy != nil:
		failAt(w.Pos(), sqlerr.WindowingError, "cannot override ORDER BY clause of window %q", w.Base)
	case base.Frame != nil:
		fail(sqlerr.New(sqlerr.WindowingError, "cannot copy window %q because it has a frame clause", w.Base).
			WithHint("Omit the parentheses in this OVER clause.").At(w.Pos()))
	}
	return &cql.WindowSpec{Loc: w.Loc, PartitionBy: base.PartitionBy, OrderBy: slices.Concat(base.OrderBy, w.OrderBy), Frame: w.Frame}
}

// over binds a call with OVER, and returns the column that has its result.
func (c clause) over(x *cql.Call) *expr.Expr {
	if c.selection == nil {
		code := sqlerr.WindowingError
		if c.name == inAggregate {
			code = sqlerr.GroupingError
		}
		failAt(x.Pos(), code, "window functions are not allowed in %s", c.name)
	}
	w := inherit(x.Over, c.selection.windows)
	c.selection, c.sets, c.name = nil, false, "the arguments or the window of a window function"
	call := c.overCall(x)
	node := &plan.Over{
		Partition: each(w.PartitionBy, func(key cql.Expr) *expr.Expr { return c.key(key, "equality") }),
		Order:     c.order(w.OrderBy),
	}
	for i := len(node.Order) - 1; i > 0; i-- { // A key that is repeated says nothing more.
		if slices.ContainsFunc(node.Order[:i], func(k plan.SortKey) bool {
			return k.Expr.Equal(node.Order[i].Expr) && k.Descending == node.Order[i].Descending
		}) {
			node.Order = slices.Delete(node.Order, i, i+1)
		}
	}
	call.Frame = c.frame(w.Frame, node.Order)
	return c.stage.addOver(node, call, x.Pos()).Ref()
}

func (c clause) overCall(x *cql.Call) plan.OverCall {
	name := x.Name.Name
	f, windowOnly := overFuncs[name]
	switch {
	case x.Distinct:
		unsupported(x.Pos(), "DISTINCT in a window function", "Aggregate in a subquery with GROUP BY, and join to it.")
	case x.OrderBy != nil || aggs.IsOrderedSet(name):
		unsupported(x.Pos(), "an ordered aggregate as a window function", "Order the rows in the OVER clause.")
	case windowOnly && x.Filter != nil:
		unsupported(x.Pos(), "FILTER on "+name, "Only an aggregate takes FILTER.")
	case windowOnly:
		choice := must(c.resolver.Choose(c.arguments(x), f.signatures))
		return plan.OverCall{Column: c.plan.NewColumn(name, choice.Result), Func: f.kind, Args: choice.Args}
	case !c.isAggregate(name):
		c.scalar(c.arguments(x)) // a function that does not exist is the better complaint
		failAt(x.Pos(), sqlerr.WrongObjectType, "OVER specified, but %s is not a window function nor an aggregate function", name)
	}
	agg := c.resolveAggregate(name, c.aggregateArguments(x), x.Pos())
	call := plan.OverCall{Column: agg.Column, Agg: agg.Func, Args: agg.Args}
	if x.Filter != nil {
		call.Filter = c.condition(x.Filter, "FILTER")
	}
	return call
}

// addOver adds a call, to an equal window if there is one, and returns its column.
func (s *stage) addOver(node *plan.Over, call plan.OverCall, pos int) plan.Column {
	i := slices.IndexFunc(s.steps, func(st step) bool {
		other, ok := st.node.(*plan.Over)
		return ok && sameExprs(other.Partition, node.Partition) && sameOrder(other.Order, node.Order)
	})
	if i >= 0 {
		node = s.steps[i].node.(*plan.Over)
	} else {
		s.steps = append(s.steps, step{node: node, phase: overPhase, pos: pos})
	}
	for _, other := range node.Calls {
		if other.Name == call.Name && sameExprs(other.Args, call.Args) && sameExpr(other.Filter, call.Filter) && sameFrame(other.Frame, call.Frame) {
			return other.Column
		}
	}
	node.Calls = append(node.Calls, call)
	s.provide(overPhase, call.Column)
	return call.Column
}
