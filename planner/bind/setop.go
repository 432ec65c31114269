package bind

import (
	"slices"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/plan"
)

// setOp binds UNION, INTERSECT or EXCEPT. Each starts from a Union of the two
// sides, which has one more column where it must: the events' time, or the side.
func (b *binder) setOp(op *cql.SetOp, outer *scope) result {
	return b.combined(op, [2]result{b.query(op.Left, outer), b.query(op.Right, outer)})
}

func checkSides(op *cql.SetOp, sides [2]result) {
	if len(sides[0].cols) != len(sides[1].cols) {
		failAt(op.Right.Pos(), sqlerr.SyntaxError, "each %s query must have the same number of columns", op.Op)
	}
}

func (b *binder) combined(op *cql.SetOp, sides [2]result) result {
	checkSides(op, sides)
	var values [2][]*expr.Expr
	var r result
	for i, c := range sides[0].cols {
		pair := b.unify(string(op.Op), []*expr.Expr{sides[0].value(i), placed(sides[1].value(i), op.Right.Pos())})
		values[0], values[1] = append(values[0], pair[0]), append(values[1], pair[1])
		r.cols = append(r.cols, b.plan.NewColumn(c.Name, pair[0].Type))
	}
	r.streamed = sides[0].streamed || sides[1].streamed
	plain := op.Op == cql.Union && op.All
	union := &plan.Union{Cols: slices.Clone(r.cols)}
	var isLeft plan.Column
	switch {
	case plain && sides[0].isStream() && sides[1].isStream():
		times := b.sameTimeType(sides[0].time.Ref(), sides[1].time.Ref())
		r.time = b.plan.NewColumn(elementTime, times[0].Type)
		values[0], values[1], union.Cols = append(values[0], times[0]), append(values[1], times[1]), append(union.Cols, r.time)
	case op.Op != cql.Union:
		isLeft = b.plan.NewColumn("is_left", types.Bool)
		values[0], values[1] = append(values[0], expr.Bool(true)), append(values[1], expr.Bool(false))
		union.Cols = append(union.Cols, isLeft)
	}
	for i := range sides {
		b.settle(&sides[i].relation)
		b.addPart(union, sides[i].node, values[i])
	}
	switch {
	case plain:
		r.node = union
	case op.Op == cql.Union:
		r.node = distinct(union, r.cols, op.Pos())
	default:
		r.node = b.compareSides(op, distinct(union, r.cols, op.Pos()), isLeft)
	}
	return r
}

// placed gives an expression a position if it has none.
func placed(e *expr.Expr, pos int) *expr.Expr {
	if e.Pos != 0 {
		return e
	}
	return e.At(pos)
}

// addPart adds values of a node's rows to a union. A chain of unions stays flat.
func (b *binder) addPart(union *plan.Union, n plan.Node, values []*expr.Expr) {
	same := slices.EqualFunc(n.Columns(), values, func(c plan.Column, e *expr.Expr) bool {
		return e.Op == expr.OpColumn && e.Column == c.ID
	})
	if inner, ok := n.(*plan.Union); ok && same {
		union.Parts = append(union.Parts, inner.Parts...)
		return
	}
	if !same {
		project := &plan.Project{Input: n}
		for i, e := range values {
			project.Bindings = append(project.Bindings, b.binding(union.Cols[i].Name, e))
		}
		n = project
	}
	union.Parts = append(union.Parts, n)
}

// sameTimeType gives two streams' times one type. A timestamp is taken as UTC.
func (b *binder) sameTimeType(left, right *expr.Expr) [2]*expr.Expr {
	times := [2]*expr.Expr{left, right}
	for i, t := range times {
		if left.Type != right.Type && t.Type == types.Timestamp {
			times[i] = b.function("timezone", text("UTC"), t)
		}
	}
	return times
}

// distinct returns each different row of some columns once.
func distinct(n plan.Node, cols []plan.Column, pos int) *plan.Aggregate {
	for _, c := range cols {
		checkComparable(c.Type, "equality", pos)
	}
	return &plan.Aggregate{Input: n, Keys: kept(cols)}
}

func checkComparable(t types.Type, operator string, pos int) {
	if !t.Comparable() {
		fail(sqlerr.New(sqlerr.UndefinedFunction, "could not identify an %s operator for type %s", operator, t.Base()).
			WithHint("Cast the value to a type that has one, such as jsonb or text.").At(pos))
	}
}

// compareSides finishes INTERSECT or EXCEPT by counting each row on either side.
func (b *binder) compareSides(op *cql.SetOp, rows *plan.Aggregate, isLeft plan.Column) plan.Node {
	for _, side := range []*expr.Expr{isLeft.Ref(), expr.Not(isLeft.Ref())} {
		call := b.aggCall("count")
		call.Filter = side
		rows.Calls = append(rows.Calls, call)
	}
	left, right := rows.Calls[0].Ref(), rows.Calls[1].Ref()
	switch {
	case op.All && op.Op == cql.Intersect:
		return b.series(rows, bigint(1), b.function("least", left, right))
	case op.All:
		return b.series(rows, bigint(1), b.operator("-", left, right, 0))
	case op.Op == cql.Intersect:
		return &plan.Filter{Input: rows, Cond: expr.And(expr.Compare(expr.Gt, left, bigint(0)), expr.Compare(expr.Gt, right, bigint(0)))}
	}
	return &plan.Filter{Input: rows, Cond: expr.Compare(expr.Eq, right, bigint(0))}
}

// series repeats each row of n for the numbers from first to last.
func (b *binder) series(n plan.Node, first, last *expr.Expr) *plan.Expand {
	call := b.setCall(expr.Call{Name: "generate_series", Args: []*expr.Expr{first, last}})
	return &plan.Expand{Input: n, Calls: []plan.SetCall{call}}
}
