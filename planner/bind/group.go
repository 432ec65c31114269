package bind

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/windows"
)

// grouping is the keys and the aggregates of one SELECT.
type grouping struct {
	keys []groupKey
	// sets has the keys of each grouping set, and set is the column that tells them
	// apart, if there are several.
	sets  [][]int
	set   plan.Column
	calls []plan.AggCall
	// input is the stage of the keys and of the aggregates' arguments.
	input stage
}

type groupKey struct {
	target
	// result is the key's column in the groups.
	result plan.Column
}

// groupBy binds the keys of GROUP BY.
func (sel *selection) groupBy(s *cql.Select) {
	g := &sel.grouping
	g.sets = sel.groupingSets(s.GroupBy, s.GroupDistinct)
	if len(g.sets) > 1 {
		g.set = sel.plan.NewColumn("grouping_set", types.Int4)
	}
	for i := range sel.targets {
		if t := &sel.targets[i]; t.expr == nil {
			t.expr = g.written(t.written)
		}
	}
}

// written returns the key that has the same text as x, or nil. A subquery or a
// set-returning call is then not bound a second time.
func (g *grouping) written(x cql.Expr) *expr.Expr {
	for _, k := range g.keys {
		if k.written != nil && cql.Equal(k.written, x) {
			return k.expr
		}
	}
	return nil
}

// groupKey binds one key, and returns its place among the keys. A name is first
// a column of FROM, and only then one of the select list.
func (sel *selection) groupKey(x cql.Expr) int {
	g := &sel.grouping
	t := target{name: cql.ColumnName(x), written: x}
	if !sel.isInputColumn(x) {
		if i := sel.targetFor(x, "GROUP BY"); i >= 0 {
			t = sel.targets[i]
		}
	}
	if t.expr == nil {
		t.expr = g.written(t.written)
	}
	if t.expr == nil {
		c := sel.clause(sel.scope, "GROUP BY", &g.input)
		c.sets = true
		t.expr = c.value(t.written)
	}
	checkComparable(t.expr.Type, "equality", x.Pos())
	if i := g.find(t.expr); i >= 0 {
		return i
	}
	g.keys = append(g.keys, groupKey{target: t})
	checkWidth(len(g.keys), x.Pos())
	return len(g.keys) - 1
}

func (sel *selection) isInputColumn(x cql.Expr) bool {
	ref, ok := x.(*cql.ColumnRef)
	if !ok || len(ref.Parts) != 1 {
		return false
	}
	_, n := named(sel.scope.columns, ref.Parts[0])
	return n > 0
}

func (g *grouping) find(e *expr.Expr) int {
	return slices.IndexFunc(g.keys, func(k groupKey) bool { return k.expr.Equal(e) })
}

// inEverySet reports whether no grouping set leaves key i out.
func (g *grouping) inEverySet(i int) bool {
	return i >= 0 && !slices.ContainsFunc(g.sets, func(set []int) bool { return !slices.Contains(set, i) })
}

// regrouper rewrites expressions of a SELECT's rows as expressions of its groups.
type regrouper struct {
	*selection
	// input has the columns of the rows.
	input map[expr.ColumnID]bool
	// moved has the column above the aggregate for each bound of a slid or a
	// calendar window, which is the same in all rows and so need not be a key.
	moved map[expr.ColumnID]plan.Column
	// bounded is set once a window's bound has been read.
	bounded bool
}

// group puts the aggregate on r, and rewrites all that comes after it. It returns
// the rewritten HAVING.
func (sel *selection) group(r *result, having *expr.Expr, havingStage *stage) *expr.Expr {
	g := &sel.grouping
	sel.attach(&r.relation, &g.input)
	sel.settle(&r.relation)
	re := &regrouper{selection: sel, input: map[expr.ColumnID]bool{}, moved: map[expr.ColumnID]plan.Column{}}
	for _, c := range r.node.Columns() {
		re.input[c.ID] = true
	}
	above := re.moveBounds()
	for i := range g.keys {
		re.nameKey(i)
	}
	for i := range sel.targets {
		sel.targets[i].expr = re.regroup(sel.targets[i].expr)
	}
	sel.list.rewrite(re.regroup)
	r.unstamped = !re.bounded && slices.ContainsFunc(sel.scope.bounds, func(b bounds) bool {
		return b.window.Spec.Kind == windows.Slid || b.window.Spec.Kind == windows.RowsSlid
	})
	havingStage.rewrite(re.regroup)
	if having != nil {
		having = re.regroup(having)
	}
	r.node = re.aggregation(r.node)
	for _, b := range above {
		b.Input, r.node = r.node, b
	}
	return having
}

// moveBounds returns the nodes that give the windows' bounds to the groups.
func (re *regrouper) moveBounds() []*plan.Bounds {
	var above []*plan.Bounds
	for _, b := range re.scope.bounds {
		if b.window.Spec.Kind != windows.Session {
			cols := re.copies([]plan.Column{b.start, b.end})
			re.moved[b.start.ID], re.moved[b.end.ID] = cols[0], cols[1]
			above = append(above, &plan.Bounds{Window: b.window.ID, Start: cols[0], End: cols[1]})
		}
	}
	return above
}

// nameKey gives key i its column.
func (re *regrouper) nameKey(i int) {
	k := &re.grouping.keys[i]
	plain := k.expr.Op == expr.OpColumn && re.input[k.expr.Column] && len(re.grouping.sets) == 1
	switch moved, isBound := re.moved[k.expr.Column]; {
	case plain && isBound:
		k.result = moved
	case plain:
		k.result = plan.Column{ID: k.expr.Column, Name: k.expr.Name, Type: k.expr.Type}
	default:
		k.result = re.plan.NewColumn(k.name, k.expr.Type)
	}
}

func (re *regrouper) regroup(whole *expr.Expr) *expr.Expr {
	g := &re.grouping
	re.bounded = re.bounded || slices.ContainsFunc(whole.Columns(), func(id expr.ColumnID) bool { return re.moved[id].Used() })
	return whole.Replace(func(e *expr.Expr) *expr.Expr {
		// A constant key is the entry that was named, not each equal constant.
		if i := g.find(e); i >= 0 && (e.Op != expr.OpConst || e == g.keys[i].expr) {
			return g.keys[i].result.Ref()
		}
		if e.Op != expr.OpColumn || !re.input[e.Column] {
			return nil
		}
		if moved, ok := re.moved[e.Column]; ok {
			return moved.Ref()
		}
		return re.implied(e).Ref()
	})
}

// implied adds as a key a column that counts as grouped: a session's bound, or a
// column of a table whose primary key is grouped.
func (re *regrouper) implied(e *expr.Expr) plan.Column {
	g := &re.grouping
	t := re.scope.owner(e.Column)
	isBound := slices.ContainsFunc(re.scope.bounds, func(b bounds) bool { return b.start.ID == e.Column || b.end.ID == e.Column })
	if !isBound && !g.determines(t) {
		name := e.Name
		if t != nil {
			name = t.name + "." + name
		}
		failAt(e.Pos, sqlerr.GroupingError, "column %q must appear in the GROUP BY clause or be used in an aggregate function", name)
	}
	i := len(g.keys)
	g.keys = append(g.keys, groupKey{target: target{name: e.Name, expr: e}})
	for j, set := range g.sets {
		g.sets[j] = append(slices.Clip(set), i)
	}
	re.nameKey(i)
	return g.keys[i].result
}

// determines reports whether a table's primary key is among the keys.
func (g *grouping) determines(t *table) bool {
	if t == nil || t.object == nil || t.object.Kind != catalog.Table || len(t.object.Key) == 0 {
		return false
	}
	return !slices.ContainsFunc(t.object.Key, func(i int) bool { return i >= len(t.columns) || !g.inEverySet(g.find(t.columns[i].Ref())) })
}

// aggregation returns the node that makes the groups.
func (re *regrouper) aggregation(input plan.Node) plan.Node {
	g := &re.grouping
	if len(g.sets) > 1 {
		return re.aggregateSets(input)
	}
	node := &plan.Aggregate{Input: input, Calls: g.calls, Always: len(g.keys) == 0}
	for _, k := range g.keys {
		if k.result != re.moved[k.expr.Column] {
			node.Keys = append(node.Keys, plan.Binding{Column: k.result, Expr: k.expr})
		}
	}
	return node
}
