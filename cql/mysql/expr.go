package mysql

import (
	"encoding/hex"
	"math/big"
	"strconv"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/opcode"
	driver "github.com/pingcap/tidb/pkg/parser/test_driver" // the parser's values without the rest of TiDB

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

// place moves to a node, if it has a position.
func (r *reader) place(n ast.Node) {
	if offset := n.OriginTextPosition(); offset > 0 {
		r.at = r.draft.token(offset).pos()
	}
}

// enter goes down into a node, until its result is called.
func (r *reader) enter(n ast.Node) (leave func()) {
	r.place(n)
	at := r.at
	if r.depth++; r.depth > cql.MaxDepth {
		fail(at, errTooDeep)
	}
	return func() { r.depth, r.at = r.depth-1, at }
}

func (r *reader) str(s string) *cql.Literal {
	return &cql.Literal{Loc: r.loc(), Kind: cql.StringLiteral, Text: s}
}

func (r *reader) integer(n int64) *cql.Literal {
	return &cql.Literal{Loc: r.loc(), Kind: cql.IntLiteral, Text: strconv.FormatInt(n, 10)}
}

func (r *reader) cast(e cql.Expr, to string) cql.Expr {
	return &cql.Cast{Loc: r.loc(), X: e, Type: r.typeName(to)}
}

func (r *reader) call(name string, args ...cql.Expr) *cql.Call {
	return &cql.Call{Loc: r.loc(), Name: cql.ObjectName{Loc: r.loc(), Name: name}, Args: args}
}

// typed calls one of the functions whose meaning depends on their arguments' types.
func (r *reader) typed(name string, args ...cql.Expr) *cql.Call {
	c := r.call(name, args...)
	c.Name.Schema = "mysql"
	return c
}

// value converts an expression, of which a condition is 1 or 0. Nil stays nil.
func (r *reader) value(n ast.ExprNode) cql.Expr {
	if n == nil {
		return nil
	}
	defer r.enter(n)()
	if cond := r.predicate(n); cond != nil {
		return r.cast(cond, "int4")
	}
	return r.scalar(n)
}

// condition converts an expression, of which any number but 0 is true. Nil stays nil.
func (r *reader) condition(n ast.ExprNode) cql.Expr {
	if n == nil {
		return nil
	}
	defer r.enter(n)()
	if cond := r.predicate(n); cond != nil {
		return cond
	}
	return r.typed("truth", r.scalar(n))
}

// number converts an operand of arithmetic.
func (r *reader) number(n ast.ExprNode) cql.Expr {
	if v, ok := n.(*driver.ValueExpr); ok && v.Kind() == driver.KindBinaryLiteral {
		return &cql.Literal{Loc: r.loc(), Kind: cql.IntLiteral, Text: new(big.Int).SetBytes(v.GetBytes()).String()}
	}
	return r.typed("number", r.value(n))
}

func isNumber(e cql.Expr) bool {
	l, ok := e.(*cql.Literal)
	return ok && (l.Kind == cql.IntLiteral || l.Kind == cql.NumericLiteral)
}

// compared returns e as it is compared with another: as a number, if that is one.
func (r *reader) compared(e, other cql.Expr) cql.Expr {
	if isNumber(other) && !isNumber(e) {
		return r.typed("number", e)
	}
	return e
}

var comparisons = map[opcode.Op]string{opcode.EQ: "=", opcode.NE: "<>", opcode.LT: "<", opcode.LE: "<=", opcode.GT: ">", opcode.GE: ">="}

// predicate converts an expression that is a condition by its form, or returns nil.
func (r *reader) predicate(n ast.ExprNode) cql.Expr {
	loc := r.loc()
	negated := func(not bool, e cql.Expr) cql.Expr {
		if not {
			return &cql.Not{Loc: loc, X: e}
		}
		return e
	}
	switch n := n.(type) {
	case *ast.ParenthesesExpr:
		return r.predicate(n.Expr)
	case *ast.BinaryOperationExpr:
		return r.binaryPredicate(n)
	case *ast.UnaryOperationExpr:
		if n.Op == opcode.Not || n.Op == opcode.Not2 {
			return negated(true, r.condition(n.V))
		}
	case *ast.IsNullExpr:
		return &cql.Is{Loc: loc, X: r.value(n.Expr), Not: n.Not, Test: cql.IsNull}
	case *ast.IsTruthExpr:
		return &cql.Is{Loc: loc, X: r.condition(n.Expr), Not: n.Not, Test: []cql.Test{cql.IsFalse, cql.IsTrue}[n.True]}
	case *ast.BetweenExpr:
		x, low := r.value(n.Expr), r.value(n.Left)
		return &cql.Between{Loc: loc, X: r.compared(x, low), Low: low, High: r.value(n.Right), Not: n.Not}
	case *ast.PatternInExpr:
		x, list := r.value(n.Expr), each(n.List, r.value)
		if n.Sel != nil {
			return negated(n.Not, &cql.Quantified{Loc: loc, Left: x, Op: "=", Query: r.query(n.Sel)})
		}
		return &cql.InList{Loc: loc, X: r.compared(x, list[0]), Not: n.Not, List: list}
	case *ast.CompareSubqueryExpr:
		r.refuse(comparisons[n.Op] == "", "<=> with ANY or ALL", "Use EXISTS.")
		return &cql.Quantified{Loc: loc, Left: r.value(n.L), Op: comparisons[n.Op], All: n.All, Query: r.query(n.R)}
	case *ast.ExistsSubqueryExpr:
		return negated(n.Not, &cql.Subquery{Loc: loc, Kind: cql.ExistsSubquery, Query: r.query(n.Sel)})
	case *ast.PatternLikeOrIlikeExpr:
		like := &cql.Binary{Loc: loc, Op: "~~", Left: r.cast(r.value(n.Expr), "text"), Right: r.value(n.Pattern)}
		if n.Escape != '\\' {
			like.Right = r.call("like_escape", like.Right, r.str(string(rune(n.Escape))))
		}
		if !n.IsLike {
			like.Op = "~~*"
		}
		return negated(n.Not, like)
	case *ast.PatternRegexpExpr:
		return negated(n.Not, &cql.Binary{Loc: loc, Op: "~", Left: r.cast(r.value(n.Expr), "text"), Right: r.value(n.Pattern)})
	}
	return nil
}

func (r *reader) binaryPredicate(n *ast.BinaryOperationExpr) cql.Expr {
	switch loc := r.loc(); {
	case n.Op == opcode.LogicAnd:
		return &cql.Logical{Loc: loc, Op: cql.And, Left: r.condition(n.L), Right: r.condition(n.R)}
	case n.Op == opcode.LogicOr:
		return &cql.Logical{Loc: loc, Op: cql.Or, Left: r.condition(n.L), Right: r.condition(n.R)}
	case n.Op == opcode.LogicXor:
		return &cql.Binary{Loc: loc, Op: "<>", Left: r.condition(n.L), Right: r.condition(n.R)}
	case n.Op == opcode.NullEQ || comparisons[n.Op] != "":
		left, right := r.value(n.L), r.value(n.R)
		if left, right = r.compared(left, right), r.compared(right, left); n.Op == opcode.NullEQ {
			return &cql.IsDistinct{Loc: loc, Left: left, Right: right, Not: true}
		}
		return &cql.Binary{Loc: loc, Op: comparisons[n.Op], Left: left, Right: right}
	}
	return nil
}

// arithmetic spells out the operators on numbers. Those on bits work on 64 of
// them, and give no negative number.
var arithmetic = map[opcode.Op]string{
	opcode.Plus: "$1 + $2", opcode.Minus: "$1 - $2", opcode.Mul: "$1 * $2", opcode.Div: "mysql.divide($1, $2)",
	opcode.IntDiv: "div($1::numeric, nullif($2, 0)::numeric)::int8", opcode.Mod: "mysql.remainder($1, $2)",
	opcode.And: "mysql.unsigned($1::int8 & $2::int8)", opcode.Or: "mysql.unsigned($1::int8 | $2::int8)",
	opcode.Xor:        "mysql.unsigned($1::int8 # $2::int8)",
	opcode.LeftShift:  "mysql.unsigned(($1::int8 << $2::int4) * ($2 BETWEEN 0 AND 63)::int4)",
	opcode.RightShift: "div(mysql.unsigned($1::int8), mysql.unsigned(1::int8 << $2::int4)) * ($2 BETWEEN 0 AND 63)::int4",
}

// scalar converts an expression that is no predicate.
func (r *reader) scalar(n ast.ExprNode) cql.Expr {
	switch n := n.(type) {
	case *driver.ValueExpr:
		return r.literal(n)
	case *driver.ParamMarkerExpr:
		t := r.draft.token(n.Offset)
		r.params = max(r.params, r.draft.params[t.start])
		return &cql.Param{Loc: cql.Loc(t.pos()), Number: r.draft.params[t.start]}
	case *ast.ColumnNameExpr:
		return r.reference(n.Name)
	case *ast.ValuesExpr:
		return &cql.ColumnRef{Loc: r.loc(), Parts: []string{"excluded", n.Column.Name.Name.L}}
	case *ast.ParenthesesExpr:
		return r.scalar(n.Expr)
	case *ast.BinaryOperationExpr:
		return r.expand(arithmetic[n.Op], r.number(n.L), r.number(n.R))
	case *ast.UnaryOperationExpr:
		return r.unary(n)
	case *ast.RowExpr:
		return &cql.Row{Loc: r.loc(), Fields: each(n.Values, r.value)}
	case *ast.SubqueryExpr:
		return &cql.Subquery{Loc: r.loc(), Query: r.query(n)}
	case *ast.CaseExpr:
		when := r.value
		if n.Value == nil {
			when = r.condition
		}
		return &cql.Case{Loc: r.loc(), Operand: r.value(n.Value), Else: r.value(n.ElseClause), Whens: each(n.WhenClauses, func(w *ast.WhenClause) cql.When {
			return cql.When{Loc: r.loc(), Cond: when(w.Expr), Then: r.value(w.Result)}
		})}
	case *ast.FuncCastExpr:
		return r.conversion(n)
	case *ast.FuncCallExpr:
		return r.function(n)
	case *ast.AggregateFuncExpr:
		return r.aggregate(n)
	case *ast.WindowFuncExpr:
		return r.windowFunction(n)
	case *ast.SetCollationExpr:
		r.refuse(!strings.HasSuffix(strings.ToLower(n.Collate), "bin"), "collation "+n.Collate, "Text compares by its bytes. Use LOWER() to ignore case.")
		return r.value(n.Expr)
	case *ast.VariableExpr:
		r.refuse(true, "a variable", "Use a parameter, a subquery or a window function.")
	}
	r.refuse(true, "this expression of MySQL's", "SET dialect = 'postgres' goes back to the default.")
	return nil
}

func (r *reader) unary(n *ast.UnaryOperationExpr) cql.Expr {
	x := r.value(n.V)
	switch l, _ := x.(*cql.Literal); {
	case n.Op == opcode.Plus:
		return x
	case n.Op == opcode.BitNeg:
		return r.expand("mysql.unsigned(~ mysql.number($1)::int8)", x)
	case isNumber(x) && l.Text[0] != '-':
		return &cql.Literal{Loc: r.loc(), Kind: l.Kind, Text: "-" + l.Text}
	}
	return &cql.Unary{Loc: r.loc(), Op: "-", X: r.typed("number", x)}
}

func (r *reader) reference(c *ast.ColumnName) cql.Expr {
	name := c.Name.L
	if c.Table.L != "" {
		return &cql.ColumnRef{Loc: r.loc(), Parts: parts(c.Schema, c.Table, c.Name)}
	}
	if e := r.aliases[name]; e != nil {
		r.shares = true
		return e
	}
	return &cql.ColumnRef{Loc: r.loc(), Parts: parts(ast.NewCIStr(r.qualifier), c.Name)}
}

func (r *reader) literal(n *driver.ValueExpr) cql.Expr {
	switch n.Kind() {
	case driver.KindNull:
		return &cql.Literal{Loc: r.loc(), Kind: cql.NullLiteral}
	case driver.KindInt64:
		return r.integer(n.GetInt64())
	case driver.KindUint64:
		return &cql.Literal{Loc: r.loc(), Kind: cql.IntLiteral, Text: strconv.FormatUint(n.GetUint64(), 10)}
	case driver.KindMysqlDecimal:
		return &cql.Literal{Loc: r.loc(), Kind: cql.NumericLiteral, Text: n.GetMysqlDecimal().String()}
	case driver.KindFloat32, driver.KindFloat64:
		return r.cast(r.str(strconv.FormatFloat(n.GetFloat64(), 'g', -1, 64)), "float8")
	case driver.KindBinaryLiteral:
		return r.cast(r.str(`\x`+hex.EncodeToString(n.GetBytes())), "bytea")
	}
	if err := types.CheckText(n.GetBytes()); err != nil {
		fail(r.at, sqlerr.From(err))
	}
	return r.str(n.GetString())
}
