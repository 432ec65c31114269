package cql

import (
	"strings"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// precedence is how tightly an operator binds. The parser and the printer share it.
type precedence uint8

const (
	precNone precedence = iota
	precOr
	precAnd
	precNot
	precIs      // does not associate
	precCompare // does not associate
	precLike    // also BETWEEN and IN; does not associate
	precOther   // any operator without a level of its own
	precAdd
	precMultiply
	precPower
	precTimeZone
	precCollate
	precSign
	precCast
	precPrimary
)

func operatorPrecedence(op string) precedence {
	switch op {
	case "=", "<>", "<", "<=", ">", ">=":
		return precCompare
	case "+", "-":
		return precAdd
	case "*", "/", "%":
		return precMultiply
	case "^":
		return precPower
	}
	return precOther
}

// exprMode says which keywords end an expression instead of continuing it.
type exprMode uint8

const (
	fullExpr exprMode = iota
	// narrowExpr stands before AND, IN, NOT NULL and the like, as in BETWEEN x AND y.
	// It has symbolic operators, casts and IS DISTINCT FROM only.
	narrowExpr
	// labelledExpr may be followed by a bare label, which can be a word such as AND.
	labelledExpr
)

func (p *parser) expr() Expr { return p.operators(precOr, fullExpr) }

func (p *parser) narrowExpr() Expr { return p.operators(precOr, narrowExpr) }

func (p *parser) exprList() []Expr { return commaList(p, p.expr) }

// exprAfter reads the expression of an optional clause.
func (p *parser) exprAfter(keyword string) Expr {
	if p.accept(keyword) {
		return p.expr()
	}
	return nil
}

// operators reads an operand, and the operators that bind at least as tightly as least.
func (p *parser) operators(least precedence, mode exprMode) Expr {
	outer := p.beginChain()
	inner := mode
	if mode == labelledExpr {
		inner = fullExpr // a label follows the whole expression, never an operand
	}
	x := p.prefix(inner)
	for prec := p.infixPrecedence(mode); prec >= least; prec = p.infixPrecedence(mode) {
		x = p.infix(x, prec, inner)
		p.link()
	}
	p.endChain(outer)
	return x
}

// rightOperand reads what follows an operator of precedence prec.
func (p *parser) rightOperand(prec precedence, mode exprMode) Expr {
	x := p.operators(prec+1, mode)
	if precIs <= prec && prec <= precLike && p.infixPrecedence(mode) == prec {
		p.failHint("These operators do not chain. Add parentheses, or join two conditions with AND.")
	}
	return x
}

func (p *parser) prefix(mode exprMode) Expr {
	prec := p.prefixPrecedence(mode)
	if prec == precNone {
		return p.primary()
	}
	p.enter()
	defer p.leave()
	if prec == precNot {
		return &Not{Loc: p.take(), X: p.operators(precNot, mode)}
	}
	loc, op := p.loc(), p.operator()
	x := p.operators(prec+1, mode)
	if l, ok := x.(*Literal); ok && op == "-" && (l.Kind == IntLiteral || l.Kind == NumericLiteral) {
		return p.negate(loc, l)
	}
	return &Unary{Loc: loc, Op: op, X: x}
}

func (p *parser) negate(sign Loc, number *Literal) *Literal {
	at := sign.Pos() - 1 - p.base
	if digits, negative := strings.CutPrefix(number.Text, "-"); negative {
		number.Text = digits
	} else if strings.HasPrefix(p.lex.src[at+1:], number.Text) && p.lex.src[at] == '-' {
		number.Text = p.lex.src[at : at+1+len(digits)] // saves an allocation
	} else {
		number.Text = "-" + digits
	}
	number.Loc = sign
	return number
}

func (p *parser) prefixPrecedence(mode exprMode) precedence {
	switch key := p.tok.key; {
	case key == "":
	case key == "-" || key == "+":
		return precSign
	case key == "not" && mode != narrowExpr:
		return precNot
	case p.tok.kind == operatorToken && operatorPrecedence(key) == precOther, key == "operator" && p.peek(1).key == "(":
		return precOther
	}
	return precNone
}

// infixPrecedence returns precNone if the current token continues no expression.
func (p *parser) infixPrecedence(mode exprMode) precedence {
	switch {
	case p.tok.kind == operatorToken:
		return operatorPrecedence(p.tok.key)
	case p.tok.key == "::":
		return precCast
	case p.tok.kind != wordToken:
		return precNone
	}
	prec := p.keywordPrecedence()
	switch {
	case prec == precNone:
	case mode == narrowExpr && prec != precOther && !p.isSeq("is", "distinct") && !p.isSeq("is", "not", "distinct"):
		return precNone
	case mode == labelledExpr && !p.tok.needsAs && p.peek(1).endsSelectItem():
		return precNone
	}
	return prec
}

func (p *parser) keywordPrecedence() precedence {
	switch p.tok.key {
	case "or":
		return precOr
	case "and":
		return precAnd
	case "is", "isnull", "notnull":
		return precIs
	case "between", "in", "like", "ilike", "similar", "not":
		if p.atPredicate() {
			return precLike
		}
	case "operator":
		if p.peek(1).key == "(" {
			return precOther
		}
	case "at":
		if p.peek(1).key == "time" {
			return precTimeZone
		}
	case "collate":
		return precCollate
	}
	return precNone
}

// atPredicate tells NOT IN from NOT NULL, and SIMILAR TO from SUBSTRING's SIMILAR.
func (p *parser) atPredicate() bool {
	switch p.tok.key {
	case "similar":
		return p.peek(1).key == "to"
	case "not":
		key := p.peek(1).key
		return key == "between" || key == "in" || key == "like" || key == "ilike" || key == "similar"
	}
	return true
}

func (p *parser) infix(left Expr, prec precedence, mode exprMode) Expr {
	switch prec {
	case precOr:
		return &Logical{Loc: p.take(), Op: Or, Left: left, Right: p.rightOperand(prec, mode)}
	case precAnd:
		return &Logical{Loc: p.take(), Op: And, Left: left, Right: p.rightOperand(prec, mode)}
	case precIs:
		return p.isTest(left, mode)
	case precLike:
		return p.predicate(left, mode)
	case precTimeZone:
		loc := p.take()
		p.expect("time", "zone")
		return newCall(loc, "timezone", p.rightOperand(prec, mode), left)
	case precCollate:
		return &Collate{Loc: p.take(), X: left, Collation: p.objectName()}
	case precCast:
		return &Cast{Loc: p.take(), X: left, Type: p.typeName()}
	}
	loc, op := p.loc(), p.operator()
	if p.atQuantifier() {
		return p.quantified(loc, left, op)
	}
	return &Binary{Loc: loc, Op: op, Left: left, Right: p.rightOperand(prec, mode)}
}

// operator reads a symbol, or OPERATOR([schema.]symbol).
func (p *parser) operator() string {
	if !p.accept("operator", "(") {
		return p.takeText()
	}
	if p.tok.isName() {
		if schema := p.name(); schema.Name != "pg_catalog" {
			p.errorAt(schema, sqlerr.UndefinedFunction, "schema %q has no operators", schema.Name)
		}
		p.expect(".")
	}
	if p.tok.kind != operatorToken {
		p.fail("an operator")
	}
	op := p.takeText()
	p.expect(")")
	return op
}

func (p *parser) atQuantifier() bool {
	return p.tok.key == "any" || p.tok.key == "some" || p.tok.key == "all"
}

func (p *parser) quantified(loc Loc, left Expr, op string) Expr {
	q := &Quantified{Loc: loc, Left: left, Op: op, All: p.takeText() == "all"}
	p.expect("(")
	q.Array, q.Query = p.exprOrQuery()
	p.expect(")")
	return q
}

func (p *parser) isTest(x Expr, mode exprMode) Expr {
	loc := p.loc()
	if word := p.takeText(); word != "is" {
		return &Is{Loc: loc, X: x, Not: word == "notnull", Test: IsNull}
	}
	not := p.accept("not")
	if p.accept("distinct", "from") {
		return &IsDistinct{Loc: loc, Left: x, Not: not, Right: p.rightOperand(precIs, mode)}
	}
	if test := acceptPhrase(p, IsNull, IsTrue, IsFalse, IsUnknown); test != "" {
		return &Is{Loc: loc, X: x, Not: not, Test: test}
	}
	p.refuse(noXML, "document")
	call := newCall(loc, "is_normalized", x)
	if p.isAny(normalForms...) {
		call.Args = append(call.Args, p.normalForm())
	}
	if !p.accept("normalized") {
		p.fail("NULL, TRUE, FALSE, UNKNOWN or DISTINCT FROM")
	}
	return negated(not, call)
}

func negated(not bool, x Expr) Expr {
	if not {
		return &Not{Loc: Loc(x.Pos()), X: x}
	}
	return x
}

// predicate reads [NOT] BETWEEN, IN, LIKE, ILIKE or SIMILAR TO, and what follows.
func (p *parser) predicate(x Expr, mode exprMode) Expr {
	loc, not := p.loc(), p.accept("not")
	bang := ""
	if not {
		bang = "!"
	}
	switch p.takeText() {
	case "between":
		b := &Between{Loc: loc, X: x, Not: not}
		b.Symmetric = !p.accept("asymmetric") && p.accept("symmetric")
		b.Low = p.narrowExpr()
		p.expect("and")
		b.High = p.rightOperand(precLike, mode)
		return b
	case "in":
		return p.in(loc, x, not)
	case "like":
		return p.like(loc, x, bang+"~~", mode)
	case "ilike":
		return p.like(loc, x, bang+"~~*", mode)
	}
	p.expect("to")
	return &Binary{Loc: loc, Op: bang + "~", Left: x, Right: newCall(loc, "similar_to_escape", p.patternAndEscape(mode)...)}
}

func (p *parser) like(loc Loc, x Expr, op string, mode exprMode) Expr {
	if p.atQuantifier() {
		return p.quantified(loc, x, op)
	}
	args := p.patternAndEscape(mode)
	if len(args) == 1 {
		return &Binary{Loc: loc, Op: op, Left: x, Right: args[0]}
	}
	return &Binary{Loc: loc, Op: op, Left: x, Right: newCall(loc, "like_escape", args...)}
}

func (p *parser) patternAndEscape(mode exprMode) []Expr {
	args := []Expr{p.rightOperand(precLike, mode)}
	if p.accept("escape") {
		args = append(args, p.rightOperand(precLike, mode))
	}
	return args
}

func (p *parser) in(loc Loc, x Expr, not bool) Expr {
	p.expect("(")
	first, query := p.exprOrQuery()
	if query != nil {
		p.expect(")")
		return negated(not, &Quantified{Loc: loc, Left: x, Op: "=", Query: query})
	}
	return &InList{Loc: loc, X: x, Not: not, List: p.restOfList(first)}
}

// restOfList reads on from the first item of a list, through the closing parenthesis.
func (p *parser) restOfList(first Expr) []Expr {
	list := []Expr{first}
	for p.accept(",") {
		list = append(list, p.expr())
	}
	p.closeList()
	return list
}

// exprOrQuery reads what follows an opening parenthesis, and returns one result.
// Only the token after the inner pair tells ((SELECT 1) + 1) from
// ((SELECT 1) UNION …), so that pair is read as an expression, and may then turn
// out to be the start of a query.
func (p *parser) exprOrQuery() (Expr, *Query) {
	if p.atQuery() {
		return nil, p.query()
	}
	x := p.expr()
	if sub, ok := x.(*Subquery); ok && sub.Kind == ScalarSubquery && p.continuesQuery() {
		return nil, p.queryFrom(sub.Query)
	}
	return x, nil
}
