package rewrite

import (
	"math"
	"slices"

	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/plan"
)

// ranksOf returns the functions of n by column, or nil unless all of them only number
// the rows, which later rows then cannot affect.
func ranksOf(n *plan.Over) map[expr.ColumnID]plan.OverFunc {
	ranks := map[expr.ColumnID]plan.OverFunc{}
	for _, call := range n.Calls {
		if call.Func != plan.RowNumber && call.Func != plan.Rank && call.Func != plan.DenseRank {
			return nil
		}
		ranks[call.ID] = call.Func
	}
	return ranks
}

func keepFirst(n *plan.Over, rows int64, ties bool) {
	n.Input = &plan.TopN{
		Input: n.Input, Partition: slices.Clone(n.Partition), Order: slices.Clone(n.Order),
		Limit: expr.Const(types.Int8, types.IntValue(rows)), WithTies: ties,
	}
}

// limitRanks puts a top-N beneath n if conds ask only for its first places, so
// that a change costs those places and not the whole partition.
func limitRanks(n *plan.Over, conds []*expr.Expr) {
	ranks := ranksOf(n)
	for _, cond := range conds {
		column, limit, ok := upperBound(cond)
		if f, ranked := ranks[column]; ok && ranked && f != plan.DenseRank {
			keepFirst(n, max(limit, 0), f == plan.Rank)
			return
		}
	}
}

// limitLeaderboards does the same for each LIMIT of rows in the order of their ranks.
// That changes the order in which rows leave in a step, so it is done only where none
// is seen to, or all leave at once. live is as in chooseStrategies.
func limitLeaderboards(n plan.Node, live bool) {
	switch n.(type) {
	case *plan.Window, *plan.ToStream:
		live = true
	}
	for _, input := range plan.InputsOf(n) {
		limitLeaderboards(input, live)
	}
	switch n := n.(type) {
	case *plan.ToStream:
		if top, ok := plan.BeneathRowwise(n.Input).(*plan.TopN); ok && (n.Emit == plan.Istream || n.Emit == plan.Rstream) {
			if over, rows := leaderboard(top); over != nil && !isCut(over) {
				keepFirst(over, rows, true)
			}
		}
	case *plan.TopN:
		if over, rows := leaderboard(n); over != nil && (!live || plan.SlidingBeneath(over.Input) != nil) {
			keepFirst(over, rows, true)
		}
	}
}

func isCut(n *plan.Over) bool {
	top, ok := n.Input.(*plan.TopN)
	return ok && top.Limit != nil
}

// leaderboard returns the Over, if there is one, of which top needs only the first so many rows.
func leaderboard(top *plan.TopN) (*plan.Over, int64) {
	rows, ok := lastPlace(top)
	if !ok || len(top.Partition) > 0 || len(top.Order) == 0 {
		return nil, 0
	}
	order, input := slices.Clone(top.Order), top.Input
	for p, ok := input.(*plan.Project); ok; p, ok = input.(*plan.Project) {
		// A row that fails would make room for the next.
		if slices.ContainsFunc(p.Bindings, func(b plan.Binding) bool { return unsteady(b.Expr) }) {
			return nil, 0
		}
		for i := range order {
			if order[i].Expr, ok = inline(order[i].Expr, definitions(p.Bindings)); !ok {
				return nil, 0
			}
		}
		input = p.Input
	}
	over, ok := input.(*plan.Over)
	if !ok || len(over.Partition) > 0 || slices.ContainsFunc(order, unsteadyKey) || !followsRanks(order, over) {
		return nil, 0
	}
	return over, rows
}

func unsteady(e *expr.Expr) bool { return e.Fallible() || isVolatile(e) }

func unsteadyKey(k plan.SortKey) bool { return unsteady(k.Expr) }

// lastPlace returns the sum of a top-N's offset and limit, if it is not huge.
func lastPlace(top *plan.TopN) (rows int64, ok bool) {
	for _, count := range []*expr.Expr{top.Limit, top.Offset} {
		if count == nil {
			continue
		}
		if count.Op != expr.OpConst || count.Value.Null || count.Value.Word > math.MaxInt32 {
			return 0, false
		}
		rows += count.Value.Word
	}
	return rows, top.Limit != nil
}

// followsRanks reports whether n only ranks rows, and order never puts one of a later
// rank first.
func followsRanks(order []plan.SortKey, n *plan.Over) bool {
	ranks, first := ranksOf(n), order[0]
	if ranks == nil || len(n.Order) == 0 || slices.ContainsFunc(n.Order, unsteadyKey) {
		return false
	}
	if _, ranked := ranks[first.Expr.Column]; ranked && first.Expr.Op == expr.OpColumn {
		return !first.Descending
	}
	return len(order) >= len(n.Order) && slices.EqualFunc(order[:len(n.Order)], n.Order, func(a, b plan.SortKey) bool {
		return a.Expr.Equal(b.Expr) && a.Descending == b.Descending && a.NullsFirst == b.NullsFirst
	})
}

// upperBound returns the column and the number of a condition that holds only if
// the one is at most the other.
func upperBound(cond *expr.Expr) (expr.ColumnID, int64, bool) {
	comparison := cond.Comparison()
	if comparison == "" {
		return 0, 0, false
	}
	column, bound := cond.Args[0], cond.Args[1]
	if column.Op != expr.OpColumn {
		column, bound, comparison = bound, column, comparison.Commute()
	}
	ok := column.Op == expr.OpColumn && bound.Op == expr.OpConst && bound.Type.IsInteger() &&
		(comparison == expr.Eq || comparison == expr.Le || comparison == expr.Lt)
	return column.Column, bound.Value.Word, ok
}
