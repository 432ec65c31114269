package bind

import (
	"slices"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/plan"
)

// PostgreSQL's limits.
const (
	maxGroupingSets = 4096
	maxCubeItems    = 12
	maxGroupingArgs = 31
)

// groupingSets returns the sets that a GROUP BY stands for: one, for a plain list.
func (sel *selection) groupingSets(items []cql.Expr, distinct bool) [][]int {
	sets := [][]int{nil}
	for _, item := range items {
		choices := sel.setsOf(item)
		checkSets(len(sets)*len(choices), item.Pos())
		var product [][]int
		for _, set := range sets {
			for _, choice := range choices {
				product = append(product, slices.Compact(slices.Sorted(slices.Values(slices.Concat(set, choice)))))
			}
		}
		sets = product
	}
	if distinct {
		slices.SortStableFunc(sets, slices.Compare)
		sets = slices.CompactFunc(sets, slices.Equal)
	}
	return sets
}

func checkSets(n, pos int) {
	if n > maxGroupingSets {
		failAt(pos, sqlerr.StatementTooComplex, "too many grouping sets present (maximum %d)", maxGroupingSets)
	}
}

func (sel *selection) setsOf(item cql.Expr) [][]int {
	x, ok := item.(*cql.GroupingSet)
	if !ok {
		return [][]int{sel.keysOf(item)}
	}
	var sets [][]int
	if x.Kind == cql.GroupingSets {
		for _, inner := range x.Items {
			sets = append(sets, sel.setsOf(inner)...)
			checkSets(len(sets), inner.Pos())
		}
		return sets
	}
	parts := each(x.Items, sel.keysOf)
	if x.Kind == cql.Rollup {
		checkSets(len(parts)+1, x.Pos())
		for n := len(parts); n >= 0; n-- {
			sets = append(sets, slices.Concat(parts[:n]...))
		}
		return sets
	}
	if len(parts) > maxCubeItems {
		failAt(x.Pos(), sqlerr.TooManyColumns, "CUBE is limited to %d elements", maxCubeItems)
	}
	sets = [][]int{nil}
	for _, part := range slices.Backward(parts) {
		sets = append(each(sets, func(set []int) []int { return slices.Concat(part, set) }), sets...)
	}
	return sets
}

// keysOf binds a key, or a list of keys in parentheses.
func (sel *selection) keysOf(x cql.Expr) []int {
	if list, ok := x.(*cql.Row); ok {
		return slices.Concat(each(list.Fields, sel.keysOf)...)
	}
	return []int{sel.groupKey(x)}
}

// groupingCall binds grouping(…), which has a bit for each key that a row's set leaves out.
func (c clause) groupingCall(x *cql.Call) *expr.Expr {
	checkPlain(x)
	if len(x.Args) > maxGroupingArgs {
		failAt(x.Pos(), sqlerr.TooManyArguments, "GROUPING must have fewer than %d arguments", maxGroupingArgs+1)
	}
	args := each(x.Args, c.value)
	home := c.home(args)
	g := home.grouping
	if g == nil {
		failAt(x.Pos(), sqlerr.GroupingError, "grouping operations are not allowed in %s", home.name)
	}
	masks := make([]types.Value, len(g.sets))
	for _, arg := range args {
		key := g.find(arg)
		if key < 0 {
			failAt(arg.Pos, sqlerr.GroupingError, "arguments to GROUPING must be grouping expressions of the associated query level")
		}
		for i, set := range g.sets {
			masks[i].Word <<= 1
			if !slices.Contains(set, key) {
				masks[i].Word++
			}
		}
	}
	if len(masks) == 1 {
		return integer(0)
	}
	return must(c.resolver.Index(expr.Const(types.ArrayOf(types.Int4), types.BytesValue(types.AppendArray(nil, types.Int4, masks...))), g.set.Ref(), x.Pos()))
}

// aggregateSets groups by several sets in one pass. Each row is repeated for each
// set, numbered from 1, with nulls for the keys that the set leaves out.
func (sel *selection) aggregateSets(input plan.Node) plan.Node {
	g := &sel.grouping
	repeated := sel.series(input, integer(1), integer(len(g.sets)))
	number := repeated.Calls[0].Cols[0].Ref()
	node := &plan.Aggregate{Input: repeated, Keys: []plan.Binding{{Column: g.set, Expr: number}}, Calls: g.calls}
	for i, k := range g.keys {
		value := k.expr
		if !g.inEverySet(i) {
			having := g.numbers(func(set []int) bool { return slices.Contains(set, i) })
			value = expr.Case(must(sel.resolver.In(number, having, 0)), value, expr.Null(value.Type))
		}
		node.Keys = append(node.Keys, plan.Binding{Column: k.result, Expr: value})
	}
	if empty := g.numbers(func(set []int) bool { return len(set) == 0 }); empty != nil {
		sel.seed(node, empty)
	}
	return node
}

// numbers returns the numbers of the sets that match.
func (g *grouping) numbers(match func(set []int) bool) []*expr.Expr {
	var numbers []*expr.Expr
	for i, set := range g.sets {
		if match(set) {
			numbers = append(numbers, integer(i+1))
		}
	}
	return numbers
}

// seed sees that the sets with no keys have a group even when there are no rows.
// It adds a row for each to the input, which every call's filter leaves out.
func (b *binder) seed(node *plan.Aggregate, sets []*expr.Expr) {
	for i := range node.Calls {
		if call := &node.Calls[i]; call.Filter == nil {
			call.Filter = expr.Bool(true)
		}
	}
	constant := map[**expr.Expr]bool{}
	for _, call := range node.Calls {
		for i := range call.Direct {
			constant[&call.Direct[i]] = true
		}
	}
	rows, union := &plan.Project{Input: node.Input}, &plan.Union{}
	for _, place := range node.Exprs() {
		if constant[place] {
			continue
		}
		e := *place
		i := slices.IndexFunc(rows.Bindings, func(other plan.Binding) bool { return other.Expr.Equal(e) })
		if i < 0 {
			i = len(rows.Bindings)
			rows.Bindings = append(rows.Bindings, b.binding(e.String(), e))
			union.Cols = append(union.Cols, b.plan.NewColumn(e.String(), e.Type))
		}
		*place = union.Cols[i].Ref()
	}
	seeds := &plan.Values{Cols: b.copies(union.Cols)}
	for _, number := range sets {
		row := each(union.Cols, func(c plan.Column) *expr.Expr { return expr.Null(c.Type) })
		row[0] = number
		seeds.Rows = append(seeds.Rows, row)
	}
	union.Parts, node.Input = []plan.Node{rows, seeds}, union
}
