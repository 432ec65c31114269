package bind

import (
	"slices"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/plan"
)

// nested binds a query that stands in an expression.
func (c clause) nested(q *cql.Query, pos int) result {
	if c.stage == nil {
		unsupported(pos, "a subquery in "+c.name, "Compute its value first, and write that in its place.")
	}
	around := c.scope.clause
	c.scope.clause = &c
	r := c.query(q, c.scope)
	c.scope.clause = around
	return r
}

// apply adds a subquery to the stage, and returns its result.
func (c clause) apply(kind plan.ApplyKind, r result, cond *expr.Expr) *expr.Expr {
	apply := &plan.Apply{Subquery: c.exactly(r), Kind: kind, Cond: cond}
	switch kind {
	case plan.Scalar:
		apply.Result = c.plan.NewColumn(r.cols[0].Name, r.cols[0].Type)
	case plan.Exists:
		apply.Result = c.plan.NewColumn("exists", types.Bool)
	default:
		apply.Result = c.plan.NewColumn("any", types.Bool)
	}
	phase := 0
	if cond != nil {
		phase = c.stage.ready(cond)
		c.stage.provide(phase, apply.Result)
	}
	c.stage.steps = append(c.stage.steps, step{node: apply, phase: phase, streamed: r.streamed})
	return apply.Result.Ref()
}

func (c clause) subquery(x *cql.Subquery) *expr.Expr {
	r := c.nested(x.Query, x.Pos())
	if x.Kind == cql.ExistsSubquery {
		return c.apply(plan.Exists, r, nil)
	}
	if len(r.cols) != 1 {
		failAt(x.Pos(), sqlerr.SyntaxError, "subquery must return only one column")
	}
	if x.Kind == cql.ScalarSubquery {
		return c.apply(plan.Scalar, r, nil)
	}
	if r.cols[0].Type.Array {
		unsupported(x.Pos(), "an array of arrays", "Arrays have one dimension. Use jsonb_agg for nested lists.")
	}
	c.settle(&r.relation)
	call := c.aggCall("array_agg", r.cols[0].Ref())
	call.Order = r.order
	r.node, r.cols = &plan.Aggregate{Input: r.node, Calls: []plan.AggCall{call}, Always: true}, []plan.Column{call.Column}
	return expr.Coalesce(c.apply(plan.Scalar, r, nil), expr.Const(call.Type, types.BytesValue(nil)))
}

func (c clause) quantified(x *cql.Quantified) *expr.Expr {
	left := c.expr(x.Left)
	if x.Query == nil {
		return must(c.resolver.Quantified(x.Op, left, c.expr(x.Array), x.All, x.Pos()))
	}
	r := c.nested(x.Query, x.Pos())
	cond := c.operator(x.Op, left, comparand(x.Left, left, r, x.Pos()), x.Pos())
	if cond.Type != types.Bool {
		failAt(x.Pos(), sqlerr.DatatypeMismatch, "row comparison operator must yield type boolean, not type %s", cond.Type.Base())
	}
	if x.All && cond.Comparison() == expr.Ne {
		return expr.Not(c.apply(plan.Any, r, expr.Compare(expr.Eq, cond.Args[0], cond.Args[1])))
	}
	return negated(x.All, c.apply(plan.Any, r, negated(x.All, cond)))
}

// comparand returns a subquery's row in the shape of what it is compared with.
func comparand(written cql.Expr, left *expr.Expr, r result, pos int) *expr.Expr {
	_, isRow := written.(*cql.Row)
	width := 1
	if isRow {
		width = len(left.Args)
	}
	switch {
	case len(r.cols) > width:
		failAt(pos, sqlerr.SyntaxError, "subquery has too many columns")
	case len(r.cols) < width:
		failAt(pos, sqlerr.SyntaxError, "subquery has too few columns")
	case isRow:
		return expr.Row(plan.Refs(r.cols), nil)
	}
	return r.cols[0].Ref()
}

// binary binds an infix operator. A row may be compared with a subquery's one row.
func (c clause) binary(x *cql.Binary) *expr.Expr {
	left := c.expr(x.Left)
	_, isRow := x.Left.(*cql.Row)
	sub, ok := x.Right.(*cql.Subquery)
	if !isRow || !ok || sub.Kind != cql.ScalarSubquery {
		return c.operator(x.Op, left, c.expr(x.Right), x.Pos())
	}
	r := c.nested(sub.Query, sub.Pos())
	row := c.binding("row", comparand(x.Left, left, r, x.Pos()))
	c.settle(&r.relation)
	r.node, r.cols = &plan.Project{Input: r.node, Bindings: []plan.Binding{row}}, []plan.Column{row.Column}
	fields := each(fieldsOf(c.apply(plan.Scalar, r, nil), x.Pos()), func(f target) *expr.Expr { return f.expr })
	return c.operator(x.Op, left, expr.Row(fields, nil), x.Pos())
}

// home returns the clause that an aggregate of some expressions belongs to: that
// of the innermost query whose columns they read.
func (c clause) home(es []*expr.Expr) clause {
	var ids []expr.ColumnID
	for _, e := range es {
		ids = append(ids, e.Columns()...)
	}
	for sc := c.scope; sc != nil; sc = sc.parent {
		switch {
		case !slices.ContainsFunc(ids, sc.has):
		case sc == c.scope:
			return c
		case sc.clause == nil:
			return c.clause(sc, "FROM clause of their own query level", nil)
		default:
			return *sc.clause
		}
	}
	return c
}
