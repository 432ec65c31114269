package bind

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/plan"
)

// target is an entry of a select list, or a value that only ordering needs.
type target struct {
	name string
	// written is nil for a column that a star stands for.
	written cql.Expr
	// expr is nil until the entry is bound.
	expr *expr.Expr
}

// selection is one SELECT while it is bound. Its expressions are first bound
// over the columns of FROM; if it turns out to be grouped, they are then
// rewritten over the groups.
type selection struct {
	*binder
	scope    *scope
	windows  map[string]*cql.WindowSpec
	grouping grouping
	// targets begin with the query's columns, of which there are width.
	targets []target
	width   int
	// list is the stage of the targets.
	list stage
}

// selectFrom binds a SELECT, with its query's ORDER BY and LIMIT, over its FROM.
func (b *binder) selectFrom(src source, s *cql.Select, q *cql.Query, outer *scope) result {
	sel := &selection{binder: b, scope: &scope{parent: outer, namespace: src.namespace}, windows: namedWindows(s.Windows)}
	r := result{relation: src.relation}
	b.where(&r.relation, sel.scope, s.Where)
	sel.targets = sel.in("the select list").targets(s.Items, len(s.From) > 0 || s.Pos() == 0)
	sel.width = len(sel.targets)
	sel.groupBy(s)
	for i := range sel.targets {
		if t := &sel.targets[i]; t.expr == nil {
			t.expr = sel.in("the select list").expr(t.written)
		}
	}
	var having *expr.Expr
	var havingStage stage
	if s.Having != nil {
		c := b.clause(sel.scope, "HAVING", &havingStage)
		c.grouping = &sel.grouping
		having = c.condition(s.Having, "HAVING")
	}
	order := sel.orderBy(q, s)
	on := sel.distinctOn(s, order)
	r.literals = sel.settleTargets()
	written := slices.Clone(sel.targets[:sel.width])

	if s.GroupBy != nil || having != nil || len(sel.grouping.calls) > 0 {
		having = sel.group(&r, having, &havingStage)
	} else if order == nil && !s.Distinct && on == nil && len(sel.list.steps) == 0 && src.natural != nil {
		r.node = &plan.TopN{Input: r.node, Order: src.natural}
	}
	if having != nil {
		b.filter(&r.relation, &havingStage, having)
	}
	b.attach(&r.relation, &sel.list)
	cols := sel.project(&r)
	for i, t := range written {
		if t.expr.Op == expr.OpColumn {
			b.origins[cols[i].ID] = b.origins[t.expr.Column]
		}
	}
	keys := sortKeys(order, cols)
	if s.Distinct {
		b.settle(&r.relation)
		r.node = distinct(r.node, r.cols, s.Pos())
	} else if on != nil {
		b.settle(&r.relation)
		r.node = firstOfEach(r, each(on, func(i int) *expr.Expr { return cols[i].Ref() }), keys)
	}
	b.sortAndLimit(&r, keys, q, sel.scope)
	return r
}

// where applies a WHERE clause, which may be nil.
func (b *binder) where(r *relation, sc *scope, cond cql.Expr) {
	if cond == nil {
		return
	}
	var subqueries stage
	e := b.clause(sc, "WHERE", &subqueries).condition(cond, "WHERE")
	if sc.escaped && r.instant != nil {
		b.settle(r) // what reads an outer query must stay above the window
	}
	b.filter(r, &subqueries, e)
}

// in returns a clause of the select list or ORDER BY, where everything is allowed.
func (sel *selection) in(name string) clause {
	return clause{binder: sel.binder, scope: sel.scope, name: name, stage: &sel.list, grouping: &sel.grouping, selection: sel, sets: true}
}

// targets writes out the stars of a select list. It leaves the rest unbound.
func (c clause) targets(items []cql.SelectItem, hasFrom bool) []target {
	var ts []target
	for _, item := range items {
		if ref, ok := item.Expr.(*cql.ColumnRef); ok && len(ref.Parts) == 0 && !hasFrom {
			failAt(ref.Pos(), sqlerr.SyntaxError, "SELECT * with no tables specified is not valid")
		}
		if fields, ok := c.star(item.Expr); ok {
			c.spend(len(fields))
			ts = append(ts, fields...)
		} else {
			ts = append(ts, target{name: cmp.Or(item.Alias, cql.ColumnName(item.Expr)), written: item.Expr})
		}
		checkWidth(len(ts), item.Pos())
	}
	return ts
}

// settleTargets makes text of the columns that are bare literals, and returns those.
func (sel *selection) settleTargets() []*expr.Expr {
	var literals []*expr.Expr
	for i := range sel.width {
		t := &sel.targets[i]
		if t.expr.Op == expr.OpParam {
			t.expr = sel.resolver.Param(t.expr.Param, t.expr.Pos) // another use may have typed it
		}
		if t.expr.Type != types.Unknown {
			continue
		}
		if literals == nil {
			literals = make([]*expr.Expr, sel.width)
		}
		literals[i] = t.expr
		if t.expr.Op == expr.OpParam {
			t.expr = expr.Null(types.Text) // a plan with parameters is not run
		} else {
			t.expr = sel.resolver.Settle(t.expr)
		}
	}
	return literals
}

// project computes the targets, and returns their columns.
func (sel *selection) project(r *result) []plan.Column {
	project := &plan.Project{Input: r.node, Bindings: each(sel.targets, func(t target) plan.Binding { return sel.binding(t.name, t.expr) })}
	cols := project.Columns()
	if r.time.Used() {
		project.Bindings = append(project.Bindings, plan.Binding{Column: r.time, Expr: r.time.Ref()})
	}
	r.node, r.cols = project, slices.Clip(cols[:sel.width])
	return cols
}

// targetFor returns the entry of the select list that a bare name or a position
// in a clause stands for, or -1.
func (sel *selection) targetFor(x cql.Expr, clause string) int {
	switch x := x.(type) {
	case *cql.Literal:
		return position(x, sel.width, clause)
	case *cql.ColumnRef:
		if len(x.Parts) == 1 && !x.Star {
			return sel.targetNamed(x.Parts[0], x.Pos(), clause)
		}
	}
	return -1
}

func position(x *cql.Literal, width int, clause string) int {
	e := literal(x)
	if e.Type != types.Int4 {
		failAt(x.Pos(), sqlerr.SyntaxError, "non-integer constant in %s", clause)
	}
	if e.Value.Word < 1 || e.Value.Word > int64(width) {
		failAt(x.Pos(), sqlerr.InvalidColumnReference, "%s position %d is not in select list", clause, e.Value.Word)
	}
	return int(e.Value.Word) - 1
}

func (sel *selection) targetNamed(name string, pos int, clause string) int {
	found := -1
	for i, t := range sel.targets[:sel.width] {
		switch {
		case t.name != name:
		case found < 0:
			found = i
		case !t.same(sel.targets[found]):
			failAt(pos, sqlerr.AmbiguousColumn, "%s %q is ambiguous", clause, name)
		}
	}
	return found
}

func (t target) same(u target) bool {
	return t.expr != nil && sameExpr(t.expr, u.expr) || t.written != nil && cql.Equal(t.written, u.written)
}
