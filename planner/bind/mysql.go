package bind

import (
	"bytes"
	"encoding/hex"
	"math/big"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

// mysqlSchema holds the forms with which package cql/mysql spells the parts of
// MySQL's meaning that depend on types.
const mysqlSchema = "mysql"

// mysqlArity has the number of arguments of each.
var mysqlArity = map[string]int{
	"truth": 1, "number": 1, "addend": 1, "signed": 1, "unsigned": 1, "moment": 1, "hex": 1, "bytes": 1,
	"divide": 2, "remainder": 2, "round": 2, "trunc": 2, "add_days": 2,
}

// numberPrefix finds the sign and the digits that a text starts with.
const numberPrefix = `^\s*([-+]?)(\d*\.?\d*(?:[eE][-+]?\d+)?).*$`

// mysqlForms builds them at one position.
type mysqlForms struct {
	clause
	pos int
}

func (m mysqlForms) to(t types.Type, e *expr.Expr) *expr.Expr {
	if e.Type == t {
		return e
	}
	return must(m.resolver.Cast(e, t, m.pos))
}

func (m mysqlForms) fn(name string, args ...*expr.Expr) *expr.Expr {
	return m.scalar(expr.Call{Name: name, Args: args, Pos: m.pos})
}

func (m mysqlForms) op(a *expr.Expr, symbol string, b *expr.Expr) *expr.Expr {
	return m.operator(symbol, a, b, m.pos)
}

func (m mysqlForms) shared(e *expr.Expr, body func(*expr.Expr) *expr.Expr) *expr.Expr {
	return must(expr.Share(e, func(e *expr.Expr) (*expr.Expr, error) { return body(e), nil }))
}

func quoted(s string) *expr.Expr { return expr.Const(types.Unknown, types.TextValue(s)) }

func textual(t types.Type) bool {
	return t == types.Unknown || t == types.Text || t.Kind == types.KindVarchar || t.Kind == types.KindChar
}

func (c clause) mysqlCall(x *cql.Call) *expr.Expr {
	name, m := x.Name.Name, mysqlForms{c, x.Pos()}
	if n, ok := mysqlArity[name]; !ok || n != len(x.Args) || x.Over != nil {
		failAt(x.Pos(), sqlerr.UndefinedFunction, "function mysql.%s with these arguments does not exist", name)
	}
	checkPlain(x)
	if name == "bytes" {
		return c.adapted(x, catalog.Column{Type: types.Bytea})
	}
	args := each(x.Args, c.expr)
	if len(args) == 2 {
		return m.binary(name, args[0], args[1])
	}
	return m.unary(name, args[0])
}

func (m mysqlForms) unary(name string, a *expr.Expr) *expr.Expr {
	switch {
	case name == "truth" && a.Type == types.Bool, name == "addend" && a.Type.IsInteger(), name == "moment" && !textual(a.Type):
		return a
	case name == "truth":
		return m.op(m.number(a), "<>", integer(0))
	case name == "moment":
		return m.to(types.Timestamp, a)
	case name == "signed" && textual(a.Type):
		return m.to(types.Int8, m.fn("regexp_replace", m.to(types.Text, a), quoted(`^\s*([-+]?)(\d*).*$`), quoted(`\10\2`)))
	case name == "signed":
		return m.to(types.Int8, m.number(a))
	case name == "unsigned":
		wrap := m.to(types.Numeric, quoted("18446744073709551616"))
		return m.op(m.op(a, "+", wrap), "%", wrap)
	case name == "hex" && textual(a.Type):
		return m.unary(name, m.fn("convert_to", m.to(types.Text, a), quoted("UTF8")))
	case name == "hex" && a.Type == types.Bytea:
		return m.fn("upper", m.fn("encode", a, quoted("hex")))
	case name == "hex":
		return m.fn("upper", m.fn("to_hex", m.to(types.Int8, m.number(a))))
	}
	return m.number(a)
}

// number widens a number as MySQL's arithmetic does. Text is the number that it
// starts with, or 0.
func (m mysqlForms) number(a *expr.Expr) *expr.Expr {
	switch {
	case a.Type == types.Bool:
		return m.to(types.Int8, m.to(types.Int4, a))
	case a.Type.IsInteger(), a.Type == types.Unknown && a.IsNullConst():
		return m.to(types.Int8, a)
	case a.Type.IsFloat(), a.Type == types.Unknown && a.Op == expr.OpParam:
		return m.to(types.Float8, a)
	case textual(a.Type):
		return m.to(types.Float8, m.fn("regexp_replace", m.to(types.Text, a), quoted(numberPrefix), quoted(`\10\2`)))
	case a.Type.Kind != types.KindNumeric:
		fail(sqlerr.Unsupported("a value of type "+a.Type.Base().String()+" as a number",
			"Write a time in quotes. For arithmetic use INTERVAL, DATEDIFF or TIMESTAMPDIFF.").At(m.pos))
	}
	return a
}

func (m mysqlForms) binary(name string, a, b *expr.Expr) *expr.Expr {
	float := a.Type.IsFloat() || b.Type.IsFloat()
	switch name {
	case "add_days":
		if sum := m.op(m.unary("moment", a), "+", b); a.Type != types.Date {
			return sum
		}
		return m.to(types.Date, m.op(a, "+", b))
	case "round", "trunc":
		if rounded := m.fn(name, m.to(types.Numeric, a), b); a.Type.Kind != types.KindNumeric {
			return m.to(a.Type, rounded)
		}
		return m.fn(name, a, b)
	}
	b = m.fn("nullif", b, integer(0)) // a division by zero gives null
	switch {
	case name == "remainder" && float:
		return m.to(types.Float8, m.op(m.to(types.Numeric, a), "%", m.to(types.Numeric, b)))
	case name == "remainder":
		return m.op(a, "%", b)
	case float:
		return m.op(a, "/", b)
	}
	// An exact quotient has four more digits than its dividend.
	return m.shared(m.to(types.Numeric, a), func(a *expr.Expr) *expr.Expr {
		return m.fn("round", m.op(a, "/", b), m.op(m.fn("scale", a), "+", integer(4)))
	})
}

// adapted binds a value that goes into a column. There mysql.bytes('hex') is
// bytes, a number or a literal, as the column's type has it.
func (c clause) adapted(x cql.Expr, to catalog.Column) *expr.Expr {
	call, ok := x.(*cql.Call)
	if !ok || call.Name.Schema != mysqlSchema || call.Name.Name != "bytes" || len(call.Args) != 1 {
		return c.expr(x)
	}
	digits, ok := call.Args[0].(*cql.Literal)
	if !ok {
		failAt(x.Pos(), sqlerr.InvalidParameterValue, "mysql.bytes takes a literal")
	}
	raw, err := hex.DecodeString(digits.Text)
	switch {
	case err != nil:
		failAt(x.Pos(), sqlerr.InvalidParameterValue, "mysql.bytes takes hexadecimal digits")
	case to.Type == types.Bytea:
		return expr.Const(types.Bytea, types.TextValue(string(raw)))
	case to.Type.IsInteger() && len(raw) <= 8:
		return literal(&cql.Literal{Kind: cql.IntLiteral, Text: new(big.Int).SetBytes(raw).String()}).At(x.Pos())
	case bytes.HasPrefix(raw, []byte("0000-00-00")) && (to.Type == types.Date || to.Type.Kind == types.KindTimestamp):
		return expr.Null(to.Type)
	}
	check(types.CheckText(raw), x.Pos())
	return quoted(string(raw)).At(x.Pos())
}
