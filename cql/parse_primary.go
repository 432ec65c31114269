package cql

import (
	"math"
	"strconv"
	"strings"

	"github.com/freshet-sql/freshet/internal/keyword"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// primary reads an operand: an expression with no operator outside its brackets.
func (p *parser) primary() Expr {
	switch p.tok.kind {
	case intToken:
		return p.literal(IntLiteral)
	case numericToken:
		return p.literal(NumericLiteral)
	case stringToken:
		return p.literal(StringLiteral)
	case bitsToken:
		return p.literal(BitsLiteral)
	case paramToken:
		return p.indirection(p.param())
	case wordToken:
		if x := p.keywordExpr(); x != nil {
			return x
		}
		return p.namedExpr()
	case quotedToken:
		return p.namedExpr()
	}
	if !p.is("(") {
		p.fail("an expression")
	}
	return p.parenExpr()
}

func (p *parser) param() *Param {
	// The protocol counts parameters in 16 bits.
	n, err := strconv.Atoi(p.tok.text)
	if err != nil || n < 1 || n > math.MaxUint16 {
		p.errorAt(p.loc(), sqlerr.UndefinedParameter, "there is no parameter $%s", p.tok.text)
	}
	p.params = max(p.params, n)
	return &Param{Loc: p.take(), Number: n}
}

// keywordExpr reads an operand that starts with a keyword, or returns nil.
func (p *parser) keywordExpr() Expr {
	switch p.tok.key {
	case "null":
		p.tok.text = ""
		return p.literal(NullLiteral)
	case "true", "false":
		return p.literal(BoolLiteral)
	case "default":
		return &Default{Loc: p.take()}
	case "case":
		return p.caseExpr()
	case "cast":
		return p.cast()
	case "array":
		loc := p.take()
		if p.is("(") {
			return &Subquery{Loc: loc, Kind: ArraySubquery, Query: inParens(p, p.query)}
		}
		return p.array(loc)
	case "running", "final":
		if p.inPattern && p.peek(1).isFuncName() && p.peek(2).key == "(" {
			semantics := acceptPhrase(p, Running, Final)
			call := p.call(p.objectNameFrom(p.label()))
			call.Semantics = semantics
			return call
		}
	}
	if p.atKeywordTypedLiteral() {
		return p.keywordTypedLiteral()
	}
	if p.tok.category == keyword.Unreserved {
		return nil
	}
	return p.specialCall()
}

func (p *parser) cast() Expr {
	c := &Cast{Loc: p.take()}
	p.expect("(")
	c.X = p.expr()
	p.expect("as")
	c.Type = p.typeName()
	p.expect(")")
	return c
}

func (p *parser) caseExpr() Expr {
	p.enter()
	defer p.leave()
	c := &Case{Loc: p.take()}
	if !p.is("when") {
		c.Operand = p.expr()
	}
	for len(c.Whens) == 0 || p.is("when") {
		when := When{Loc: p.loc()}
		p.expect("when")
		when.Cond = p.expr()
		p.expect("then")
		when.Then = p.expr()
		c.Whens = append(c.Whens, when)
	}
	c.Else = p.exprAfter("else")
	p.expect("end")
	return c
}

// array reads the brackets after ARRAY.
func (p *parser) array(loc Loc) Expr {
	a := &Array{Loc: loc}
	p.expect("[")
	if p.is("[") {
		a.Elems = commaList(p, func() Expr { return p.array(p.loc()) })
	} else if !p.is("]") {
		a.Elems = p.exprList()
	}
	p.expect("]")
	return a
}

// parenExpr reads (x), (query) or (a, b).
func (p *parser) parenExpr() Expr {
	loc := p.take()
	x, query := p.exprOrQuery()
	if query != nil {
		x = &Subquery{Loc: loc, Query: query}
	} else if p.is(",") {
		return p.overlaps(&Row{Loc: loc, Fields: p.restOfList(x)})
	}
	p.expect(")")
	return p.indirection(x)
}

// overlaps reads an optional OVERLAPS (c, d) after a row.
func (p *parser) overlaps(left *Row) Expr {
	if p.tok.key != "overlaps" {
		return left
	}
	loc := p.take()
	right := p.loc()
	p.accept("row")
	fields := parenList(p, p.expr)
	if len(left.Fields) != 2 {
		p.errorAt(left, sqlerr.SyntaxError, "wrong number of parameters on left side of OVERLAPS expression")
	}
	if len(fields) != 2 {
		p.errorAt(right, sqlerr.SyntaxError, "wrong number of parameters on right side of OVERLAPS expression")
	}
	return newCall(loc, "overlaps", append(left.Fields, fields...)...)
}

// indirection reads the subscripts and field selections after x.
func (p *parser) indirection(x Expr) Expr {
	for {
		switch p.tok.key {
		case "[":
			x = p.subscript(x)
		case ".":
			loc := p.take()
			if p.accept("*") {
				return &Field{Loc: loc, X: x, Star: true}
			}
			x = &Field{Loc: loc, X: x, Name: p.label().Name}
		default:
			return x
		}
		p.link()
	}
}

func (p *parser) subscript(x Expr) Expr {
	loc := p.take()
	var low Expr
	if !p.is(":") {
		low = p.expr()
	}
	if !p.accept(":") {
		p.expect("]")
		return &Index{Loc: loc, X: x, Index: low}
	}
	slice := &Slice{Loc: loc, X: x, Low: low}
	if !p.is("]") {
		slice.High = p.expr()
	}
	p.expect("]")
	return slice
}

// namedExpr reads a column, a call, or a literal of a type with an ordinary name.
func (p *parser) namedExpr() Expr {
	first := p.tok
	if first.category == keyword.Reserved {
		p.fail("an expression")
	}
	ref := p.dottedRef(p.label())
	callable := !ref.Star && (len(ref.Parts) > 1 || first.isFuncName())
	switch {
	case callable && p.tok.key == "(":
		call := p.call(p.qualify(ref.Loc, ref.Parts))
		if p.tok.kind == stringToken {
			return p.typedLiteral(p.callAsType(call))
		}
		return call
	case callable && p.tok.kind == stringToken:
		return p.typedLiteral(p.namedType(p.qualify(ref.Loc, ref.Parts)))
	case !first.isName():
		p.failHint(`%s is a reserved word; as a name, write "%s".`, spell(first.key), first.key)
	case first.key == "interval" && p.tok.isNumber():
		p.failHint("Put the interval in quotes, as in INTERVAL '5 minutes'.")
	case ref.Star:
		return ref
	}
	return p.indirection(ref)
}

func (p *parser) dottedRef(first Ident) *ColumnRef {
	ref := &ColumnRef{Loc: first.Loc, Parts: []string{first.Name}}
	for !ref.Star && p.accept(".") {
		if ref.Star = p.accept("*"); !ref.Star {
			ref.Parts = append(ref.Parts, p.label().Name)
		}
	}
	return ref
}

// columnRef reads a column's name, where no other expression may stand.
func (p *parser) columnRef() *ColumnRef {
	first := p.name()
	return &ColumnRef{Loc: first.Loc, Parts: p.dotted(first.Name)}
}

// callAsType reinterprets timestamptz(3) once a string has followed it.
func (p *parser) callAsType(call *Call) *TypeName {
	t := p.namedType(call.Name)
	for _, arg := range call.Args {
		if l, ok := arg.(*Literal); ok && l.Kind == IntLiteral {
			if mod, err := strconv.ParseInt(l.Text, 10, 32); err == nil {
				t.Mods = append(t.Mods, int(mod))
			}
		}
	}
	if len(t.Mods) == 0 || len(t.Mods) != len(call.Args) || !call.isPlain() {
		p.fail("an operator or a comma")
	}
	return t
}

func (p *parser) typedLiteral(t *TypeName) *Cast {
	return &Cast{Loc: t.Loc, Type: t, X: p.stringLiteral()}
}

// atKeywordTypedLiteral tells TIME '10:00' from a column that is named time.
func (p *parser) atKeywordTypedLiteral() bool {
	if _, ok := keywordTypes[p.tok.key]; !ok {
		return false
	}
	switch next := p.peek(1); {
	case p.tok.key == "double":
		return next.key == "precision"
	case p.tok.key == "national":
		return strings.HasPrefix(next.key, "char") && next.category == keyword.ColumnKeyword
	case next.key == "with" || next.key == "without":
		return p.peek(2).key == "time"
	default:
		return next.kind == stringToken || next.key == "(" || next.key == "varying"
	}
}

func (p *parser) keywordTypedLiteral() Expr {
	c := p.typedLiteral(p.keywordType())
	if c.Type.Name == "interval" && c.Type.Mods == nil {
		c.Type.Fields, c.Type.Mods = p.intervalFields()
	}
	return c
}
