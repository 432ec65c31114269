package cql

import (
	"strings"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

func (p *parser) routineName() ObjectName {
	if p.tok.isFuncName() {
		return p.objectNameFrom(p.label())
	}
	return p.objectName()
}

// funcParams reads a parameter list. An aggregate spells an empty one (*).
func (p *parser) funcParams() []FuncParam {
	if p.acceptSeq("(", "*", ")") {
		return nil
	}
	return parenListOrEmpty(p, p.funcParam)
}

func (p *parser) funcParam() FuncParam {
	param := FuncParam{Loc: p.loc()}
	p.paramMode()
	if p.atParamName() {
		param.Name = p.label().Name
		p.paramMode()
	}
	param.Type = p.typeName()
	if p.acceptAny("default", "=") {
		param.Default = p.expr()
	}
	p.refuse("Sort the input of an ordinary aggregate: agg(x ORDER BY y).", "order", "by")
	return param
}

func (p *parser) paramMode() {
	p.accept("in")
	if p.isAny("out", "inout", "variadic") {
		p.unsupported(p.loc(), "parameter mode "+spell(p.tok.key), "A function takes input parameters, and returns one value.")
	}
}

// atParamName tells "time timestamp" from "time with time zone": a word is the
// parameter's name unless a type that starts with it ends the parameter.
func (p *parser) atParamName() bool {
	if !p.atKeywordType() && !p.tok.isFuncName() {
		return p.tok.isName()
	}
	ahead := parser{lex: p.lex, tok: p.tok, base: p.base}
	ahead.typeName()
	return ahead.tok.isLabel() && !ahead.isAny("default", "order")
}

func (p *parser) createFunction(s *CreateFunction) Statement {
	outer := p.params
	s.Params = p.funcParams()
	p.refuse("A function returns one value. Use a view for a set of rows.", "returns", "table")
	if !p.isSeq("returns", "null") && p.accept("returns") {
		s.Returns = p.typeName()
	}
	// A quoted body is read last, since a LANGUAGE after it may say that it is not SQL.
	var quoted token
	for more := true; more; {
		switch {
		case p.functionAttribute(s):
		case s.Body != nil || quoted.kind == stringToken:
			more = false
		case p.accept("as"):
			quoted = p.tok
			p.stringLiteral()
		case p.accept("return"):
			s.Body = p.expr()
		case p.accept("begin", "atomic"):
			s.Body = p.bodyStatement()
			p.expect(";", "end")
		case p.atStatementEnd():
			p.raise(sqlerr.New(sqlerr.InvalidFunctionDefinition, "no function body specified").WithHint("Add RETURN and an expression."))
		default:
			p.fail("RETURN and an expression")
		}
	}
	if s.Body == nil {
		s.Body = p.quotedBody(quoted)
	}
	if s.Returns == nil {
		p.errorAt(s.Name, sqlerr.InvalidFunctionDefinition, "function result type must be specified")
	}
	p.params = outer
	return s
}

// functionAttribute reads one attribute, if there is one. Those that only advise
// PostgreSQL's planner are dropped: the body shows what the function does.
func (p *parser) functionAttribute(s *CreateFunction) bool {
	switch {
	case p.accept("language"):
		if loc, language := p.loc(), p.plainValue(); !strings.EqualFold(language, "sql") {
			p.unsupported(loc, "language "+QuoteIdent(language), "Write the body as an SQL expression: RETURN a * b.")
		}
	case p.accept("strict"), p.accept("returns", "null", "on", "null", "input"):
		s.Strict = true
	case p.accept("called", "on", "null", "input"):
		s.Strict = false
	case p.accept("parallel"):
		p.expectAny("safe", "restricted", "unsafe")
	case p.accept("security"):
		p.expectAny("invoker", "definer")
	case p.accept("cost"):
		p.signedNumber()
	default:
		return p.acceptAny("immutable", "stable", "volatile", "leakproof") || p.accept("not", "leakproof")
	}
	return true
}

// quotedBody parses the text of a string. Positions are exact up to its first escape.
func (p *parser) quotedBody(t token) Expr {
	raw := p.lex.src[t.start:t.end]
	opening := strings.IndexByte(raw, '\'') + 1
	if raw[0] == '$' {
		opening = (len(raw) - len(t.text)) / 2
	}
	body := &parser{lex: lexer{src: t.text}, base: t.start + opening}
	body.next()
	x := body.bodyStatement()
	body.accept(";")
	if body.tok.kind != endToken {
		body.fail("the end of the function's body, which is one expression")
	}
	return x
}

// bodyStatement reads RETURN x or a query, as an expression.
func (p *parser) bodyStatement() Expr {
	if p.accept("return") {
		return p.expr()
	}
	if p.isAny("insert", "update", "delete") {
		p.unsupported(p.loc(), "a function that writes", noProcedures)
	}
	q := p.query()
	if s, ok := q.Body.(*Select); ok && len(s.Items) == 1 && Equal(q, &Query{Body: &Select{Items: s.Items}}) {
		if ref, ok := s.Items[0].Expr.(*ColumnRef); !ok || !ref.Star {
			return s.Items[0].Expr
		}
	}
	return &Subquery{Loc: q.Loc, Query: q}
}

func (p *parser) createAggregate(s *CreateAggregate) Statement {
	s.Params = p.funcParams()
	p.expect("(")
	for more := true; more; more = p.accept(",") {
		if s.StateType == nil && p.accept("stype", "=") {
			s.StateType = p.typeName()
		} else if p.peek(2).isLabel() && p.acceptSeq("mstype", "=") {
			loc := p.loc()
			s.Options = append(s.Options, Option{Loc: loc, Name: "mstype", ValueLoc: loc, Value: Format(p.typeName())})
		} else {
			s.Options = append(s.Options, p.namedOption())
		}
	}
	p.closeList()
	p.distinctOptions(append([]Option{{Name: "stype"}}, s.Options...))
	if s.StateType == nil {
		p.errorAt(s.Name, sqlerr.InvalidFunctionDefinition, "aggregate stype must be specified")
	}
	return s
}
