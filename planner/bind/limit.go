package bind

import (
	"slices"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/plan"
)

// sortAndLimit applies ORDER BY, LIMIT and OFFSET. A continuous result has no
// order of its own: there ORDER BY is for LIMIT, and for the rows of each step.
func (b *binder) sortAndLimit(r *result, order []plan.SortKey, q *cql.Query, sc *scope) {
	var subqueries stage
	top := &plan.TopN{
		Order:    slices.Clone(order),
		Limit:    b.clause(sc, "LIMIT", &subqueries).rowCount(q.Limit, sqlerr.InvalidRowCountInLimit),
		Offset:   b.clause(sc, "OFFSET", &subqueries).rowCount(q.Offset, sqlerr.InvalidRowCountInOffset),
		WithTies: q.WithTies,
	}
	r.order = order
	if top.Limit != nil || top.Offset != nil {
		if !q.WithTies && (order != nil || b.continuous) {
			top.Order = tieBroken(order, r.cols)
		}
		b.settle(&r.relation)
		if !varies(top.Limit) && !varies(top.Offset) {
			top.Input, r.node = r.node, top
			return
		}
		b.limitByNumber(&r.relation, top, &subqueries)
	}
	if order != nil && !b.continuous {
		r.node = &plan.TopN{Input: r.node, Order: slices.Clone(top.Order)}
	}
}

func varies(count *expr.Expr) bool { return count != nil && count.Op != expr.OpConst }

// rowCount binds LIMIT or OFFSET, and evaluates it unless it reads a subquery or
// an outer query. It returns nil if there is none.
func (c clause) rowCount(x cql.Expr, negative sqlerr.Code) *expr.Expr {
	if x == nil {
		return nil
	}
	count := expr.Apply(notNegative(c.name, negative), types.Int8, c.convert(c.rowless(x), types.Int8, c.name))
	if readsColumn(count) {
		return count
	}
	if v := c.evaluate(count); !v.Null {
		return bigint(v.Word)
	}
	return nil
}

// notNegative returns a function that passes the count of a clause on, or fails.
func notNegative(clause string, code sqlerr.Code) *funcs.Func {
	return &funcs.Func{
		Signature: funcs.Signature{Name: "not_negative", Args: funcs.Args{types.Int8}, Result: types.Int8},
		Impl: funcs.Try1(func(_ *funcs.Call, n int64) (int64, error) {
			if n < 0 {
				return 0, sqlerr.New(code, "%s must not be negative", clause)
			}
			return n, nil
		}),
	}
}

// limitByNumber does the work of a TopN whose counts are not constants, by
// numbering the rows and filtering on that.
func (b *binder) limitByNumber(r *relation, top *plan.TopN, subqueries *stage) {
	over := &plan.Over{Input: r.node, Order: top.Order}
	number := func(name string, f plan.OverFunc) *expr.Expr {
		call := plan.OverCall{Column: b.plan.NewColumn(name, types.Int8), Func: f, Frame: defaultFrame}
		over.Calls = append(over.Calls, call)
		return call.Ref()
	}
	place, offset := number("row_number", plan.RowNumber), bigint(0)
	if top.Offset != nil {
		offset = expr.Coalesce(top.Offset, offset)
	}
	cond := expr.Compare(expr.Gt, place, offset)
	if top.WithTies {
		place = number("rank", plan.Rank)
	}
	if top.Limit != nil {
		cond = expr.And(cond, expr.Not(expr.IsTrue(expr.Compare(expr.Gt, b.operator("-", place, offset, 0), top.Limit))))
	}
	r.node = over
	b.filter(r, subqueries, cond)
}

// rowless binds an expression that must not read the columns of its own query.
func (c clause) rowless(x cql.Expr) *expr.Expr {
	c.scope.used = false
	e := c.expr(x)
	if c.scope.used {
		failAt(x.Pos(), sqlerr.InvalidColumnReference, "argument of %s must not contain variables", c.name)
	}
	return e
}
