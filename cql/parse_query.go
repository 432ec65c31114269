package cql

import (
	"strings"

	"github.com/freshet-sql/freshet/internal/keyword"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

func isStreamOp(key string) bool {
	return key == "istream" || key == "dstream" || key == "rstream" || key == "changes"
}

func isQueryKeyword(key string) bool { return key == "select" || key == "with" || key == "table" }

// atQuery reports whether a query starts here, other than by a parenthesis.
// VALUES and the stream operators may also be names, so they need a look ahead.
func (p *parser) atQuery() bool { return startsQuery(p.tok, p.lex) }

// atParenQuery reports whether a query starts here with a parenthesis, where the
// alternative is a list of names.
func (p *parser) atParenQuery() bool {
	if p.tok.key != "(" {
		return false
	}
	l := p.lex
	var t token
	l.scan(&t)
	return t.key == "(" || startsQuery(t, l)
}

// startsQuery looks at t, and at what the lexer has after it.
func startsQuery(t token, l lexer) bool {
	first := t.key
	if first != "values" && !isStreamOp(first) {
		return isQueryKeyword(first)
	}
	if l.scan(&t); t.key != "(" || first == "values" {
		return t.key == "("
	}
	for t.key == "(" {
		l.scan(&t)
	}
	return isQueryKeyword(t.key) || t.key == "values" || isStreamOp(t.key)
}

// continuesQuery reports whether a parenthesized query that has just ended is
// the start of all that the enclosing parentheses hold.
func (p *parser) continuesQuery() bool {
	switch p.tok.key {
	case ")", "union", "intersect", "except", "order", "limit", "offset", "fetch", "for":
		return true
	}
	return false
}

func (p *parser) query() *Query { return p.queryAfter(p.optWith()) }

// queryAfter reads the query that follows a WITH clause, which may be nil.
func (p *parser) queryAfter(with *With) *Query {
	outer := p.beginChain()
	q := p.queryFrom(p.queryPrimary())
	p.endChain(outer)
	if with != nil {
		if q.With != nil {
			p.errorAt(with, sqlerr.SyntaxError, "multiple WITH clauses not allowed")
		}
		q.Loc, q.With = with.Loc, with
	}
	return q
}

// queryFrom reads the rest of the query that starts with first.
func (p *parser) queryFrom(first *Query) *Query {
	q := p.intersections(first)
	for p.isAny("union", "except") {
		q = p.setOp(q, func() *Query {
			outer := p.beginChain()
			defer p.endChain(outer)
			return p.intersections(p.queryPrimary())
		})
	}
	if p.is("order") {
		p.once(q.OrderBy != nil, "ORDER BY")
		q.OrderBy = p.optOrderBy()
	}
	p.limits(q)
	if p.tok.key == "for" {
		p.unsupported(p.loc(), "locking rows with FOR UPDATE or FOR SHARE", "Leave the clause out: a query sees one point of the log, and takes no locks.")
	}
	return q
}

func (p *parser) intersections(q *Query) *Query {
	for p.is("intersect") {
		q = p.setOp(q, p.queryPrimary)
	}
	return q
}

func (p *parser) setOp(left *Query, right func() *Query) *Query {
	op := &SetOp{Loc: p.loc(), Op: acceptPhrase(p, Union, Except, Intersect), Left: left}
	op.All = !p.accept("distinct") && p.accept("all")
	op.Right = right()
	p.link()
	return &Query{Loc: left.Loc, Body: op}
}

// once refuses a clause that the query already has.
func (p *parser) once(seen bool, clause string) {
	if seen {
		p.errorAt(p.loc(), sqlerr.SyntaxError, "multiple %s clauses not allowed", clause)
	}
}

func (p *parser) queryPrimary() *Query {
	q := &Query{Loc: p.loc()}
	switch {
	case p.is("("):
		return inParens(p, p.query)
	case p.is("select"):
		q.Body = p.selectBody()
	case p.is("values"):
		q.Body = p.values()
	case p.accept("table"):
		name := p.relationName()
		q.Body = selectAll(q.Loc, &TableRef{Loc: name.Loc, Name: name})
	default:
		q.Body = p.streamOp()
	}
	return q
}

func selectAll(loc Loc, from TableExpr) *Select {
	star := SelectItem{Loc: loc, Expr: &ColumnRef{Loc: loc, Star: true}}
	return &Select{Loc: loc, Items: []SelectItem{star}, From: []TableExpr{from}}
}

func (p *parser) streamOp() *StreamOp {
	op := &StreamOp{Loc: p.loc(), Op: acceptPhrase(p, IStream, DStream, RStream, Changes)}
	if op.Op == "" {
		p.fail("a query")
	}
	op.Query = inParens(p, p.query)
	if p.isSeq("difference", "using") {
		if op.Op != IStream {
			p.failHint("DIFFERENCE USING follows ISTREAM(...) only.")
		}
		p.expect("difference", "using")
		op.DifferenceUsing = p.nameList()
	}
	return op
}

func (p *parser) optWith() *With {
	if !p.is("with") {
		return nil
	}
	return &With{Loc: p.take(), Recursive: p.acceptBeforeName("recursive"), CTEs: commaList(p, p.cte)}
}

func (p *parser) cte() CTE {
	c := CTE{Loc: p.loc(), Name: p.name().Name, Columns: p.optNameList()}
	p.expect("as")
	if !p.accept("not", "materialized") {
		p.accept("materialized")
	}
	p.expect("(")
	if p.isAny("insert", "update", "delete") {
		p.unsupported(p.loc(), "a data-modifying statement in WITH", "Run it as a statement of its own, inside BEGIN and COMMIT.")
	}
	c.Query = p.query()
	p.expect(")")
	const hint = "Carry the path or the depth in a column of the query."
	p.refuse(hint, "search")
	p.refuse(hint, "cycle")
	return c
}

func (p *parser) selectBody() *Select {
	s := &Select{Loc: p.take()}
	if p.accept("all") || !p.accept("distinct") {
		if !p.tok.endsSelectItem() || p.is(",") {
			s.Items = p.selectItems()
		}
	} else {
		if s.Distinct = !p.accept("on"); !s.Distinct {
			s.DistinctOn = parenList(p, p.expr)
		}
		s.Items = p.selectItems()
	}
	if p.tok.key == "into" {
		p.unsupported(p.loc(), "SELECT INTO", "Use CREATE TABLE name AS SELECT ....")
	}
	if p.accept("from") {
		s.From = commaList(p, p.tableExpr)
	}
	s.Where = p.exprAfter("where")
	if p.accept("group", "by") {
		s.GroupDistinct = !p.accept("all") && p.accept("distinct")
		s.GroupBy = commaList(p, p.groupItem)
	}
	s.Having = p.exprAfter("having")
	if p.accept("window") {
		s.Windows = commaList(p, p.namedWindow)
	}
	return s
}

// endsSelectItem reports whether t can follow an entry of a select list.
func (t token) endsSelectItem() bool {
	switch t.key {
	case ",", ")", ";", "from", "into", "where", "group", "having", "window", "union", "intersect", "except",
		"order", "limit", "offset", "fetch", "for", "with", "on", "returning":
		return true
	}
	return t.kind == endToken
}

func (p *parser) selectItems() []SelectItem { return commaList(p, p.selectItem) }

func (p *parser) selectItem() SelectItem {
	item := SelectItem{Loc: p.loc()}
	if p.accept("*") {
		item.Expr = &ColumnRef{Loc: item.Loc, Star: true}
		return item
	}
	item.Expr = p.operators(precOr, labelledExpr)
	switch {
	case p.accept("as"):
		item.Alias = p.label().Name
	case p.tok.isLabel() && !p.tok.needsAs:
		p.bareAlias = p.tok
		item.Alias = p.label().Name
	case p.tok.category == keyword.Unreserved:
		p.failHint("Write AS before this column name.")
	}
	return item
}

func (p *parser) groupItem() Expr {
	loc := p.loc()
	switch {
	case p.acceptSeq("(", ")"):
		return &Row{Loc: loc}
	case p.isSeq("rollup", "("), p.isSeq("cube", "("):
		return &GroupingSet{Loc: loc, Kind: acceptPhrase(p, Rollup, Cube), Items: parenList(p, p.expr)}
	case p.acceptSeq("grouping", "sets"):
		return &GroupingSet{Loc: loc, Kind: GroupingSets, Items: parenList(p, p.groupItem)}
	}
	return p.expr()
}

func (p *parser) namedWindow() NamedWindow {
	w := NamedWindow{Loc: p.loc(), Name: p.name().Name}
	p.expect("as")
	w.Spec = p.windowSpec()
	return w
}

func (p *parser) values() *Values {
	v := &Values{Loc: p.take()}
	first := parenList(p, p.expr)
	v.Rows = [][]Expr{first}
	var cells slab[Expr]
	for p.accept(",") {
		p.expect("(")
		loc, row := p.loc(), cells.take(len(first))[:0]
		for more := true; more; more = p.accept(",") {
			row = append(row, p.expr())
		}
		p.closeList()
		if len(row) != len(first) {
			p.errorAt(loc, sqlerr.SyntaxError, "VALUES lists must all be the same length")
		}
		if len(v.Rows) == cap(v.Rows) {
			// append alone grows a long slice by a quarter, and so copies it five times over.
			v.Rows = append(make([][]Expr, 0, 2*len(v.Rows)), v.Rows...)
		}
		v.Rows = append(v.Rows, row)
	}
	return v
}

func (p *parser) optOrderBy() []OrderItem {
	if p.accept("order", "by") {
		return commaList(p, p.orderItem)
	}
	return nil
}

func (p *parser) orderItem() OrderItem {
	item := OrderItem{Loc: p.loc(), Expr: p.expr()}
	if p.accept("using") {
		if p.tok.kind == operatorToken && !p.isAny("<", ">") {
			p.errorAt(p.loc(), sqlerr.WrongObjectType, "operator %s is not a valid ordering operator", p.tok.text)
		}
		item.Desc = p.expectAny("<", ">") == ">"
	} else {
		item.Desc = !p.accept("asc") && p.accept("desc")
	}
	if p.accept("nulls") {
		item.Nulls = NullsOrder("NULLS " + strings.ToUpper(p.expectAny("first", "last")))
	}
	return item
}

// limits reads LIMIT or FETCH, and OFFSET, in either order.
func (p *parser) limits(q *Query) {
	for {
		switch {
		case p.is("limit"):
			p.once(q.Limit != nil, "LIMIT")
			q.Limit = p.limit()
		case p.is("fetch"):
			p.once(q.Limit != nil, "LIMIT")
			p.fetchFirst(q)
		case p.is("offset"):
			p.once(q.Offset != nil, "OFFSET")
			q.Offset = p.requiredExpr("offset")
			p.acceptAny("row", "rows")
		default:
			return
		}
	}
}

func (p *parser) limit() Expr {
	loc := p.take()
	if p.is("all") {
		return &Literal{Loc: p.take(), Kind: NullLiteral}
	}
	count := p.expr()
	if p.tok.key == "," {
		p.raise(sqlerr.New(sqlerr.SyntaxError, "LIMIT #,# syntax is not supported").
			WithHint("Use separate LIMIT and OFFSET clauses.").At(loc.Pos()))
	}
	return count
}

func (p *parser) fetchFirst(q *Query) {
	loc := p.take()
	p.expectAny("first", "next")
	if p.isAny("row", "rows") {
		q.Limit = &Literal{Loc: loc, Kind: IntLiteral, Text: "1"}
	} else {
		q.Limit = p.operators(precPrimary, narrowExpr)
	}
	p.expectAny("rows", "row")
	if q.WithTies = p.accept("with", "ties"); !q.WithTies {
		p.expect("only")
	} else if q.OrderBy == nil {
		p.errorAt(loc, sqlerr.SyntaxError, "WITH TIES cannot be specified without ORDER BY clause")
	}
}
