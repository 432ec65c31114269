package bind

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

// clause binds the expressions of one place in a statement.
type clause struct {
	*binder
	scope *scope
	// name is the place, as errors call it.
	name string
	// stage is nil where subqueries are not allowed.
	stage *stage
	// grouping is nil where aggregates are not allowed, and selection where window
	// functions are not.
	grouping  *grouping
	selection *selection
	// sets allows set-returning functions.
	sets bool
	// pattern is set in the DEFINE and MEASURES of MATCH_RECOGNIZE.
	pattern *navigator
}

// clause returns a clause that allows nothing but subqueries, and those only
// with a stage.
func (b *binder) clause(sc *scope, name string, s *stage) clause {
	return clause{binder: b, scope: sc, name: name, stage: s}
}

// expr binds an expression. A literal's type is left open.
func (c clause) expr(x cql.Expr) *expr.Expr {
	c.spend(1)
	e := c.form(x)
	if e.Func != nil {
		c.checkRepeatable(e.Func.Name, e.Func.Volatility, x.Pos())
	}
	return placed(e, x.Pos())
}

// checkRepeatable refuses, in a continuous query, what a rerun would answer otherwise.
func (b *binder) checkRepeatable(name string, v funcs.Volatility, pos int) {
	if b.continuous && v > funcs.Zoned {
		unsupported(pos, name+"() in a continuous query",
			"A continuous query depends on its input alone. For the time, use a window or element_time.")
	}
}

func (c clause) form(x cql.Expr) *expr.Expr {
	if c.pattern != nil {
		if e := c.pattern.form(c, x); e != nil {
			return e
		}
	}
	r := &c.resolver
	switch x := x.(type) {
	case *cql.Literal:
		return literal(x)
	case *cql.Param:
		return c.param(x)
	case *cql.ColumnRef:
		return c.columnRef(x)
	case *cql.Unary:
		return c.operator(x.Op, nil, c.expr(x.X), x.Pos())
	case *cql.Binary:
		return c.binary(x)
	case *cql.Logical:
		return c.logical(x)
	case *cql.Not:
		return expr.Not(c.condition(x.X, "NOT"))
	case *cql.Is:
		return c.is(x)
	case *cql.IsDistinct:
		return negated(!x.Not, must(r.NotDistinct(c.expr(x.Left), c.expr(x.Right), x.Pos())))
	case *cql.Between:
		return negated(x.Not, must(r.Between(c.expr(x.X), c.expr(x.Low), c.expr(x.High), x.Symmetric, x.Pos())))
	case *cql.InList:
		return negated(x.Not, must(r.In(c.expr(x.X), each(x.List, c.expr), x.Pos())))
	case *cql.Quantified:
		return c.quantified(x)
	case *cql.Subquery:
		return c.subquery(x)
	case *cql.Case:
		return c.choice(x)
	case *cql.Cast:
		return c.cast(x)
	case *cql.Collate:
		return c.collate(x)
	case *cql.Call:
		return c.call(x)
	case *cql.Array:
		return must(r.Array(each(x.Elems, c.expr), types.Unknown, x.Pos()))
	case *cql.Row:
		return expr.Row(c.spread(x.Fields), nil)
	case *cql.Index:
		return must(r.Index(c.expr(x.X), c.expr(x.Index), x.Pos()))
	case *cql.Slice:
		return must(r.Slice(c.expr(x.X), c.optional(x.Low), c.optional(x.High), x.Pos()))
	case *cql.Field:
		if x.Star {
			unsupported(x.Pos(), "row expansion with * in an expression", "Name the field, as in (value).field.")
		}
		return must(r.Field(c.expr(x.X), x.Name, x.Pos()))
	}
	panic(failure{sqlerr.New(sqlerr.SyntaxError, "%s is not allowed in this context", cql.Format(x)).At(x.Pos())})
}

func (c clause) optional(x cql.Expr) *expr.Expr {
	if x == nil {
		return nil
	}
	return c.expr(x)
}

// value binds an expression that nothing gives a type, so that a literal is text.
func (c clause) value(x cql.Expr) *expr.Expr { return c.resolver.Settle(c.expr(x)) }

// key binds an expression whose values are compared with an operator of some kind.
func (c clause) key(x cql.Expr, operator string) *expr.Expr {
	e := c.value(x)
	checkComparable(e.Type, operator, x.Pos())
	return e
}

// condition binds the boolean argument of a construct.
func (c clause) condition(x cql.Expr, construct string) *expr.Expr {
	return must(c.resolver.Boolean(c.expr(x), construct))
}

func literal(x *cql.Literal) *expr.Expr {
	switch x.Kind {
	case cql.NullLiteral:
		return expr.Null(types.Unknown)
	case cql.BoolLiteral:
		return expr.Bool(x.Text == "true")
	case cql.StringLiteral:
		return expr.Const(types.Unknown, types.TextValue(x.Text))
	case cql.BitsLiteral:
		unsupported(x.Pos(), "a bit string", `Use an integer, or bytea as in '\x1F'.`)
	}
	if n, err := strconv.ParseInt(x.Text, 10, 64); err == nil {
		if n == int64(int32(n)) {
			return integer(int(n))
		}
		return bigint(n)
	}
	v, err := types.Parse(nil, types.Numeric, []byte(x.Text), nil)
	check(err, x.Pos())
	return expr.Const(types.Numeric, v)
}

// param returns a parameter's value, or the parameter while there are no values.
func (b *binder) param(x *cql.Param) *expr.Expr {
	i := x.Number - 1
	switch {
	case i < 0 || i >= maxParams:
	case i < len(b.formals):
		return b.formals[i].Ref()
	case b.opts.Describe:
		if b.mentioned == nil {
			b.mentioned = map[int]bool{}
		}
		b.mentioned[x.Number] = true
		return b.resolver.Param(x.Number, x.Pos())
	case i < len(b.opts.Params) && i < len(b.opts.Env.Params):
		return expr.Const(b.opts.Params[i], b.opts.Env.Params[i])
	}
	panic(failure{sqlerr.New(sqlerr.UndefinedParameter, "there is no parameter $%d", x.Number).At(x.Pos())})
}

func (c clause) columnRef(x *cql.ColumnRef) *expr.Expr {
	pos := x.Pos()
	if x.Star {
		if len(x.Parts) == 0 {
			failAt(pos, sqlerr.SyntaxError, "* is not allowed in this context")
		}
		return wholeRow(c.scope.mustTable(x.Parts, pos), pos)
	}
	qualifier, name := x.Parts[:len(x.Parts)-1], x.Parts[len(x.Parts)-1]
	if len(qualifier) > 0 {
		t := c.scope.mustTable(qualifier, pos)
		col, ok := findColumn(t.columns, name, pos)
		if !ok {
			fail(noColumn(t.name+"."+name, name, t.columns).At(pos))
		}
		return col.Ref()
	}
	if col, ok := c.scope.column(name, pos); ok {
		return col.Ref()
	}
	if t := c.scope.table(x.Parts, pos); t != nil {
		return wholeRow(t, pos)
	}
	panic(failure{noColumn(`"`+name+`"`, name, c.scope.reachable()).At(pos)})
}

// wholeRow returns a table's row as a record. Where an outer join may have left
// the row out, a row of nothing but nulls is null.
func wholeRow(t *table, pos int) *expr.Expr {
	fields := starOf(t.columns, pos)
	if t.scalar {
		return fields[0].expr
	}
	row := expr.Row(each(fields, func(f target) *expr.Expr { return f.expr }), each(fields, func(f target) string { return f.name }))
	if !t.nullable {
		return row
	}
	return expr.Case(expr.IsNull(row), expr.Null(row.Type), row)
}

// star returns what x stands for, if it is *, t.* or (record).*.
func (c clause) star(x cql.Expr) ([]target, bool) {
	switch x := x.(type) {
	case *cql.ColumnRef:
		if x.Star && len(x.Parts) == 0 {
			return starOf(c.scope.columns, x.Pos()), true
		}
		if x.Star {
			return starOf(c.scope.mustTable(x.Parts, x.Pos()).columns, x.Pos()), true
		}
	case *cql.Field:
		if x.Star {
			return fieldsOf(c.expr(x.X), x.Pos()), true
		}
	}
	return nil, false
}

func starOf(cols []column, pos int) []target {
	return each(shown(cols), func(c column) target { return target{name: c.Name, expr: c.Ref().At(pos)} })
}

func fieldsOf(record *expr.Expr, pos int) []target {
	if record.Type.Row == nil || record.Type.Array {
		failAt(pos, sqlerr.WrongObjectType, "type %s is not composite", record.Type.Base())
	}
	fields := make([]target, len(record.Type.Row.Fields))
	for i, f := range record.Type.Row.Fields {
		fields[i] = target{name: f.Name, expr: expr.FieldAt(record, i).At(pos)}
	}
	return fields
}

// spread binds a list in which a star stands for its columns.
func (c clause) spread(list []cql.Expr) []*expr.Expr {
	es := make([]*expr.Expr, 0, len(list))
	for _, x := range list {
		fields, ok := c.star(x)
		if !ok {
			es = append(es, c.expr(x))
		}
		for _, f := range fields {
			es = append(es, f.expr)
		}
	}
	checkWidth(len(es), 0)
	return es
}

// logical binds a whole chain of AND or of OR at once.
func (c clause) logical(x *cql.Logical) *expr.Expr {
	operands := []cql.Expr{x.Right}
	for {
		left, ok := x.Left.(*cql.Logical)
		if !ok || left.Op != x.Op {
			break
		}
		x, operands = left, append(operands, left.Right)
	}
	operands = append(operands, x.Left)
	slices.Reverse(operands)
	args := each(operands, func(operand cql.Expr) *expr.Expr { return c.condition(operand, string(x.Op)) })
	if x.Op == cql.And {
		return expr.And(args...)
	}
	return expr.Or(args...)
}

func (c clause) is(x *cql.Is) *expr.Expr {
	if x.Test == cql.IsNull {
		e := c.expr(x.X)
		if e.Op != expr.OpParam { // a later use may still give it a type
			e = c.resolver.Settle(e)
		}
		if x.Not {
			return expr.IsNotNull(e)
		}
		return expr.IsNull(e)
	}
	construct := "IS "
	if x.Not {
		construct = "IS NOT "
	}
	e := c.condition(x.X, construct+string(x.Test))
	switch x.Test {
	case cql.IsTrue:
		return negated(x.Not, expr.IsTrue(e))
	case cql.IsFalse:
		return negated(x.Not, expr.IsFalse(e))
	}
	return negated(x.Not, expr.IsNull(e))
}

func negated(not bool, e *expr.Expr) *expr.Expr {
	if not {
		return expr.Not(e)
	}
	return e
}

func (c clause) choice(x *cql.Case) *expr.Expr {
	if c.sets {
		c.sets, c.name = false, "CASE"
	}
	operand := c.optional(x.Operand)
	whens := each(x.Whens, func(w cql.When) expr.When {
		cond := c.expr(w.Cond)
		if operand == nil {
			cond = must(c.resolver.Boolean(cond, "CASE/WHEN"))
		}
		return expr.When{Cond: cond, Then: c.expr(w.Then)}
	})
	return must(c.resolver.Case(operand, whens, c.optional(x.Else), x.Pos()))
}

func (c clause) cast(x *cql.Cast) *expr.Expr {
	to := must(Type(x.Type))
	var e *expr.Expr
	if array, ok := x.X.(*cql.Array); ok && to.Array {
		e = must(c.resolver.Array(each(array.Elems, c.expr), to, array.Pos()))
	} else {
		e = c.expr(x.X)
	}
	return must(c.resolver.Cast(e, to, x.Pos()))
}

// collate accepts the collations that sort as Freshet does.
func (c clause) collate(x *cql.Collate) *expr.Expr {
	e := c.expr(x.X)
	if t := e.Type.Elem(); t != types.Unknown && t.Category() != types.Text.Category() {
		failAt(x.Pos(), sqlerr.DatatypeMismatch, "collations are not supported by type %s", e.Type.Base())
	}
	switch strings.ToLower(x.Collation.Name) {
	case "c", "posix", "default", "ucs_basic", "c.utf8", "c.utf-8", "pg_c_utf8":
	default:
		unsupported(x.Pos(), fmt.Sprintf("collation %q", x.Collation.Name), `Text sorts by its bytes, as in the "C" collation.`)
	}
	return e
}

func (b *binder) operator(symbol string, left, right *expr.Expr, pos int) *expr.Expr {
	return must(b.resolver.Operator(symbol, left, right, pos))
}

// function calls a built-in function that the text does not name.
func (b *binder) function(name string, args ...*expr.Expr) *expr.Expr {
	return must(b.resolver.Call(expr.Call{Name: name, Args: args}))
}

func (b *binder) unify(construct string, es []*expr.Expr) []*expr.Expr {
	return must(b.resolver.Unify(construct, es))
}

// convert coerces the argument of a construct as if it were stored in a column.
func (b *binder) convert(e *expr.Expr, to types.Type, construct string) *expr.Expr {
	if !expr.CanCoerce(e.Type, to, funcs.Assignment) {
		failAt(e.Pos, sqlerr.DatatypeMismatch, "argument of %s must be type %s, not type %s", construct, to.Base(), e.Type.Base())
	}
	return must(b.resolver.Coerce(e, to, funcs.Assignment))
}

// evaluate returns the value of an expression that reads no column. It is null
// if that needs a parameter which has no value yet.
func (b *binder) evaluate(e *expr.Expr) types.Value {
	if e.Op == expr.OpConst {
		return e.Value
	}
	if e.Contains(expr.OpParam) {
		return types.Null
	}
	return must(expr.Evaluate(e, b.opts.Env)).Clone()
}

func integer(n int) *expr.Expr  { return expr.Const(types.Int4, types.IntValue(int64(n))) }
func bigint(n int64) *expr.Expr { return expr.Const(types.Int8, types.IntValue(n)) }
func text(s string) *expr.Expr  { return expr.Const(types.Text, types.TextValue(s)) }
