package bind

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/plan"
)

// query binds a query whose free names belong to outer.
func (b *binder) query(q *cql.Query, outer *scope) result {
	b.spend(queryWeight)
	check(b.opts.Env.Err(), 0)
	sc := b.with(q.With, outer)
	var r result
	switch body := q.Body.(type) {
	case *cql.Select:
		r = b.selectFrom(b.from(body.From, sc), body, q, sc)
	case *cql.Values:
		r = b.sorted(b.values(body, sc), q, sc)
	case *cql.SetOp:
		r = b.sorted(b.setOp(body, sc), q, sc)
	case *cql.StreamOp:
		stream := b.streamOp(body, sc)
		r = b.sorted(result{relation: b.events(stream), cols: stream.Columns()}, q, sc)
	}
	b.checkUnused(sc, outer)
	return r
}

func sortsOrLimits(q *cql.Query) bool { return q.OrderBy != nil || q.Limit != nil || q.Offset != nil }

// sorted applies ORDER BY and LIMIT to a body that is not a SELECT.
func (b *binder) sorted(r result, q *cql.Query, outer *scope) result {
	if !sortsOrLimits(q) {
		return r
	}
	all := &cql.Select{Items: []cql.SelectItem{{Expr: &cql.ColumnRef{Star: true}}}}
	return b.selectFrom(sourceOf(r, &table{}), all, q, outer)
}

// cte is one query of a WITH clause.
type cte struct {
	*cql.CTE
	// scope is what its text can see.
	scope        *scope
	used, inside bool
	// shared is the ID under which its uses share their rows, if they must.
	shared expr.ColumnID
	// recursive is set if it can see its own name, and self while that name has a meaning.
	recursive bool
	self      *selfReference
}

// with returns outer with the names of a WITH clause, which may be nil.
func (b *binder) with(w *cql.With, outer *scope) *scope {
	if w == nil {
		return outer
	}
	sc := &scope{parent: outer}
	declared := map[string]bool{}
	for i := range w.CTEs {
		c := &cte{CTE: &w.CTEs[i], scope: sc, recursive: w.Recursive}
		if declared[c.Name] {
			failAt(c.Pos(), sqlerr.DuplicateAlias, "WITH query name %q specified more than once", c.Name)
		}
		declared[c.Name] = true
		if !w.Recursive {
			c.scope = &scope{parent: outer, ctes: sc.ctes}
		}
		sc.ctes = append(sc.ctes, c)
	}
	return sc
}

// checkUnused looks for mistakes in the CTEs that sc adds to outer, if no use has.
func (b *binder) checkUnused(sc, outer *scope) {
	if sc == outer {
		return
	}
	for _, c := range slices.Backward(sc.ctes) {
		if !c.used {
			b.useCTE(c, c.Pos())
		}
	}
}

func (s *scope) cte(name string) (*cte, *scope) {
	for ; s != nil; s = s.parent {
		for _, c := range s.ctes {
			if c.Name == name {
				return c, s
			}
		}
	}
	return nil, nil
}

// useCTE writes a CTE out. It also reports whether it reads an outer query's column.
func (b *binder) useCTE(c *cte, pos int) (r result, correlated bool) {
	if c.inside {
		return c.named(b.recur(c, pos)), false
	}
	c.used, c.inside = true, true
	b.path = append(b.path, pos)
	sc := &scope{parent: c.scope}
	r = b.cteQuery(c, sc)
	b.path, c.inside = b.path[:len(b.path)-1], false
	if !sc.escaped && !b.continuous && !r.time.Used() && plan.NeedsSharing(r.node) {
		c.shared = cmp.Or(c.shared, b.plan.NewColumn(c.Name, types.Void).ID)
		r.node = &plan.Shared{Input: b.exactly(r), ID: c.shared}
	}
	return c.named(r), sc.escaped
}

// named gives a result the names of c's column list.
func (c *cte) named(r result) result {
	if len(c.Columns) > len(r.cols) {
		failAt(c.Pos(), sqlerr.InvalidColumnReference, "WITH query %q has %d columns available but %d columns specified",
			c.Name, len(r.cols), len(c.Columns))
	}
	r.cols = slices.Clone(r.cols)
	for i, name := range c.Columns {
		r.cols[i].Name = name.Name
	}
	return r
}

// row is one row of VALUES, and the subqueries that it reads.
type row struct {
	exprs []*expr.Expr
	stage stage
}

func (b *binder) values(v *cql.Values, outer *scope) result {
	sc := &scope{parent: outer}
	rows := make([]row, len(v.Rows))
	for i, written := range v.Rows {
		rows[i].exprs = b.clause(sc, "VALUES", &rows[i].stage).spread(written)
		if len(rows[i].exprs) != len(rows[0].exprs) {
			failAt(written[0].Pos(), sqlerr.SyntaxError, "VALUES lists must all be the same length")
		}
	}
	checkWidth(len(rows[0].exprs), v.Pos())
	cols := make([]plan.Column, len(rows[0].exprs))
	for j := range cols {
		cells := b.unify("VALUES", each(rows, func(r row) *expr.Expr { return r.exprs[j] }))
		for i := range rows {
			rows[i].exprs[j] = cells[i]
		}
		cols[j] = b.plan.NewColumn(fmt.Sprintf("column%d", j+1), cells[0].Type)
	}
	return result{relation: b.rows(cols, rows), cols: cols}
}

// rows returns the relation of some rows, whose expressions have the types of cols.
func (b *binder) rows(cols []plan.Column, rows []row) relation {
	var r relation
	var parts []plan.Node
	var constants *plan.Values
	for _, row := range rows {
		if len(row.stage.steps) > 0 || slices.ContainsFunc(row.exprs, readsColumn) {
			part := relation{node: unit()}
			b.attach(&part, &row.stage)
			r.streamed = r.streamed || part.streamed
			bindings := each(row.exprs, func(e *expr.Expr) plan.Binding { return b.binding("?column?", e) })
			parts, constants = append(parts, &plan.Project{Input: part.node, Bindings: bindings}), nil
			continue
		}
		if constants == nil {
			constants = &plan.Values{Cols: b.copies(cols)}
			parts = append(parts, constants)
		}
		constants.Rows = append(constants.Rows, row.exprs)
	}
	r.node = &plan.Union{Parts: parts, Cols: cols}
	if len(parts) > 1 {
		return r
	}
	switch only := parts[0].(type) {
	case *plan.Values:
		only.Cols = cols
	case *plan.Project:
		for i, c := range cols {
			only.Bindings[i].Column = c
		}
	}
	r.node = parts[0]
	return r
}

// copies returns new columns with the names and types of others.
func (b *binder) copies(cols []plan.Column) []plan.Column {
	return each(cols, func(c plan.Column) plan.Column { return b.plan.NewColumn(c.Name, c.Type) })
}

func readsColumn(e *expr.Expr) bool { return e.Contains(expr.OpColumn) }

func checkWidth(columns, pos int) {
	if columns > maxColumns {
		failAt(pos, sqlerr.TooManyColumns, "target lists can have at most %d entries", maxColumns)
	}
}
