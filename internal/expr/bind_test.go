package expr_test

import (
	"fmt"
	"strconv"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

// binder lets tests write expressions as SQL. Errors unwind it by panicking.
type binder struct {
	expr.Resolver
	columns []types.Field
}

func newBinder(columns ...types.Field) *binder {
	return &binder{Resolver: expr.Resolver{Env: new(funcs.Env)}, columns: columns}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(sqlerr.From(err))
	}
	return v
}

func (b *binder) parse(sql string) (e *expr.Expr, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = sqlerr.Recovered(p)
		}
	}()
	return b.Settle(b.bind(must(cql.ParseExpr(sql)))), nil
}

func (b *binder) all(xs []cql.Expr) []*expr.Expr {
	es := make([]*expr.Expr, len(xs))
	for i, x := range xs {
		es[i] = b.bind(x)
	}
	return es
}

func negatedIf(not bool, e *expr.Expr) *expr.Expr {
	if not {
		return expr.Not(e)
	}
	return e
}

func (b *binder) bind(x cql.Expr) *expr.Expr {
	switch x := x.(type) {
	case nil:
		return nil
	case *cql.Literal:
		return literal(x).At(x.Pos())
	case *cql.Param:
		return b.Param(x.Number, x.Pos())
	case *cql.ColumnRef:
		return b.column(x.Parts[0]).At(x.Pos())
	case *cql.Unary:
		return must(b.Operator(x.Op, nil, b.bind(x.X), x.Pos()))
	case *cql.Binary:
		return must(b.Operator(x.Op, b.bind(x.Left), b.bind(x.Right), x.Pos()))
	case *cql.Cast:
		return b.cast(x)
	case *cql.Call:
		return b.call(x)
	case *cql.Case:
		var whens []expr.When
		for _, w := range x.Whens {
			whens = append(whens, expr.When{Cond: b.bind(w.Cond), Then: b.bind(w.Then)})
		}
		return must(b.Case(b.bind(x.Operand), whens, b.bind(x.Else), x.Pos()))
	case *cql.Array:
		return must(b.Array(b.all(x.Elems), types.Unknown, x.Pos()))
	case *cql.Row:
		return expr.Row(b.all(x.Fields), nil)
	case *cql.Index:
		return must(b.Index(b.bind(x.X), b.bind(x.Index), x.Pos()))
	case *cql.Slice:
		return must(b.Slice(b.bind(x.X), b.bind(x.Low), b.bind(x.High), x.Pos()))
	case *cql.Field:
		return must(b.Field(b.bind(x.X), x.Name, x.Pos()))
	}
	return b.predicate(x)
}

func (b *binder) predicate(x cql.Expr) *expr.Expr {
	boolean := func(x cql.Expr, construct string) *expr.Expr { return must(b.Boolean(b.bind(x), construct)) }
	switch x := x.(type) {
	case *cql.Logical:
		if x.Op == cql.And {
			return expr.And(boolean(x.Left, "AND"), boolean(x.Right, "AND"))
		}
		return expr.Or(boolean(x.Left, "OR"), boolean(x.Right, "OR"))
	case *cql.Not:
		return expr.Not(boolean(x.X, "NOT"))
	case *cql.Is:
		switch {
		case x.Test == cql.IsTrue:
			return negatedIf(x.Not, expr.IsTrue(boolean(x.X, "IS TRUE")))
		case x.Test == cql.IsFalse:
			return negatedIf(x.Not, expr.IsFalse(boolean(x.X, "IS FALSE")))
		case x.Not:
			return expr.IsNotNull(b.bind(x.X))
		}
		return expr.IsNull(b.bind(x.X))
	case *cql.IsDistinct:
		return negatedIf(!x.Not, must(b.NotDistinct(b.bind(x.Left), b.bind(x.Right), x.Pos())))
	case *cql.Between:
		return negatedIf(x.Not, must(b.Between(b.bind(x.X), b.bind(x.Low), b.bind(x.High), x.Symmetric, x.Pos())))
	case *cql.InList:
		return negatedIf(x.Not, must(b.In(b.bind(x.X), b.all(x.List), x.Pos())))
	case *cql.Quantified:
		return must(b.Quantified(x.Op, b.bind(x.Left), b.bind(x.Array), x.All, x.Pos()))
	}
	panic(fmt.Sprintf("cannot bind %T", x))
}

func literal(x *cql.Literal) *expr.Expr {
	switch x.Kind {
	case cql.NullLiteral:
		return expr.Null(types.Unknown)
	case cql.BoolLiteral:
		return expr.Bool(x.Text == "true")
	case cql.StringLiteral:
		return expr.Const(types.Unknown, types.TextValue(x.Text))
	default:
	}
	switch n, err := strconv.ParseInt(x.Text, 10, 64); {
	case err != nil:
		return expr.Const(types.Numeric, must(types.Parse(nil, types.Numeric, []byte(x.Text), nil)))
	case n != int64(int32(n)):
		return expr.Const(types.Int8, types.IntValue(n))
	default:
		return expr.Const(types.Int4, types.IntValue(n))
	}
}

// column numbers the columns from 0.
func (b *binder) column(name string) *expr.Expr {
	for i, c := range b.columns {
		if c.Name == name {
			return expr.Col(expr.ColumnID(i), name, c.Type)
		}
	}
	panic("no column " + name)
}

func (b *binder) cast(x *cql.Cast) *expr.Expr {
	var mods []int64
	for _, m := range x.Type.Mods {
		mods = append(mods, int64(m))
	}
	t := must(types.Lookup(x.Type.Name, mods))
	t.Array = x.Type.Array
	if array, ok := x.X.(*cql.Array); ok {
		return must(b.Cast(must(b.Array(b.all(array.Elems), t, x.Pos())), t, x.Pos()))
	}
	return must(b.Cast(b.bind(x.X), t, x.Pos()))
}

func (b *binder) call(x *cql.Call) *expr.Expr {
	call := expr.Call{Name: x.Name.Name, Variadic: x.Variadic, Pos: x.Pos()}
	for _, arg := range x.Args {
		name := ""
		if named, ok := arg.(*cql.NamedArg); ok {
			name, arg = named.Name, named.Value
		}
		call.Args, call.Names = append(call.Args, b.bind(arg)), append(call.Names, name)
	}
	return must(b.Call(call))
}
