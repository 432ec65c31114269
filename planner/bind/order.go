package bind

import (
	"slices"
	"strconv"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/planner/plan"
)

// ordering is an item of ORDER BY, and the target that it sorts on.
type ordering struct {
	cql.OrderItem
	target int
}

func sortKey(item cql.OrderItem, e *expr.Expr) plan.SortKey {
	return plan.SortKey{Expr: e, Descending: item.Desc, NullsFirst: item.Nulls == cql.NullsFirst || item.Nulls == "" && item.Desc}
}

func sortKeys(order []ordering, cols []plan.Column) []plan.SortKey {
	return each(order, func(o ordering) plan.SortKey { return sortKey(o.OrderItem, cols[o.target].Ref()) })
}

// order binds an ORDER BY that cannot name the select list: an aggregate's or a window's.
func (c clause) order(items []cql.OrderItem) []plan.SortKey {
	return each(items, func(item cql.OrderItem) plan.SortKey { return sortKey(item, c.key(item.Expr, "ordering")) })
}

func (sel *selection) orderBy(q *cql.Query, s *cql.Select) []ordering {
	setOp, _ := q.Body.(*cql.SetOp)
	return each(q.OrderBy, func(item cql.OrderItem) ordering {
		i := sel.sortTarget(item.Expr, "ORDER BY", "ordering")
		switch {
		case i < sel.width:
		case s.Distinct:
			failAt(item.Expr.Pos(), sqlerr.InvalidColumnReference, "for SELECT DISTINCT, ORDER BY expressions must appear in select list")
		case setOp != nil && sel.targets[i].name != elementTime:
			unsupported(item.Expr.Pos(), "an expression in the ORDER BY of "+string(setOp.Op),
				"Name a result column, or move the "+string(setOp.Op)+" into FROM.")
		}
		return ordering{OrderItem: item, target: i}
	})
}

// sortTarget returns the target that an item of ORDER BY or DISTINCT ON stands
// for, which it adds if the select list lacks it.
func (sel *selection) sortTarget(x cql.Expr, clause, operator string) int {
	i := sel.targetFor(x, clause)
	if i < 0 {
		t := target{name: cql.ColumnName(x), written: x}
		if i = slices.IndexFunc(sel.targets, t.same); i < 0 {
			t.expr = sel.grouping.written(x)
			if t.expr == nil {
				t.expr = sel.in(clause).value(x)
			}
			if i = slices.IndexFunc(sel.targets, t.same); i < 0 {
				i, sel.targets = len(sel.targets), append(sel.targets, t)
				checkWidth(len(sel.targets)-sel.width, x.Pos())
			}
		}
	}
	t := &sel.targets[i]
	t.expr = sel.resolver.Settle(t.expr)
	checkComparable(t.expr.Type, operator, x.Pos())
	return i
}

// distinctOn returns the targets of DISTINCT ON, with which ORDER BY must begin.
func (sel *selection) distinctOn(s *cql.Select, order []ordering) []int {
	on := each(s.DistinctOn, func(x cql.Expr) int { return sel.sortTarget(x, "DISTINCT ON", "equality") })
	other := slices.IndexFunc(order, func(o ordering) bool { return !slices.Contains(on, o.target) })
	for i, t := range on {
		if other >= 0 && !slices.ContainsFunc(order[:other], func(o ordering) bool { return o.target == t }) {
			failAt(s.DistinctOn[i].Pos(), sqlerr.InvalidColumnReference, "SELECT DISTINCT ON expressions must match initial ORDER BY expressions")
		}
	}
	return on
}

// firstOfEach keeps the first row of each partition.
func firstOfEach(r result, partition []*expr.Expr, order []plan.SortKey) plan.Node {
	within := slices.DeleteFunc(tieBroken(order, r.cols), func(k plan.SortKey) bool { return slices.ContainsFunc(partition, k.Expr.Equal) })
	return &plan.TopN{Input: r.node, Partition: partition, Order: within, Limit: bigint(1)}
}

// tieBroken returns an order that goes on with the columns that it lacks.
func tieBroken(order []plan.SortKey, cols []plan.Column) []plan.SortKey {
	full := slices.Clone(order)
	for _, c := range cols {
		if !slices.ContainsFunc(order, func(k plan.SortKey) bool { return k.Expr.Column == c.ID }) {
			full = append(full, plan.SortKey{Expr: c.Ref()})
		}
	}
	return full
}

// naturalOrder returns a materialized view's ORDER BY over the columns that are
// read from it, or nil if it sorts on anything else.
func naturalOrder(q *cql.Query, cols []plan.Column) []plan.SortKey {
	var keys []plan.SortKey
	for _, item := range q.OrderBy {
		i := outputOf(q, item.Expr, cols)
		if i < 0 || i >= len(cols) {
			return nil
		}
		keys = append(keys, sortKey(item, cols[i].Ref()))
	}
	return keys
}

// outputOf returns the place of the output that an item of a query's ORDER BY is, or -1.
func outputOf(q *cql.Query, x cql.Expr, cols []plan.Column) int {
	if number, ok := x.(*cql.Literal); ok {
		n, _ := strconv.Atoi(number.Text) // anything else gives 0
		return n - 1
	}
	var items []cql.SelectItem
	if s, ok := q.Body.(*cql.Select); ok && len(s.Items) == len(cols) {
		items = s.Items
	}
	if ref, ok := x.(*cql.ColumnRef); ok && len(ref.Parts) == 1 {
		if i := slices.IndexFunc(items, func(item cql.SelectItem) bool { return item.Alias == ref.Parts[0] }); i >= 0 {
			return i
		}
		if i := slices.Index(plan.Names(cols), ref.Parts[0]); i >= 0 {
			return i
		}
	}
	return slices.IndexFunc(items, func(item cql.SelectItem) bool { return cql.Equal(item.Expr, x) })
}
