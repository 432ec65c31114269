package cql

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// tableExpr reads an item of FROM, with its joins.
func (p *parser) tableExpr() TableExpr {
	outer := p.beginChain()
	defer p.endChain(outer)
	return p.joins(p.tablePrimary())
}

func (p *parser) atJoin() bool {
	return p.isAny("join", "inner", "left", "right", "full", "cross", "natural", "lookup", "asof", "positional", "gated")
}

// joins reads the joins and gates that follow t.
func (p *parser) joins(t TableExpr) TableExpr {
	for p.atJoin() {
		if p.is("gated") {
			t = p.gate(t)
		} else {
			t = p.join(t)
		}
		p.link()
	}
	return t
}

// joinedRight reads the right side of a join that has a condition. Until that
// comes, further joins belong to the right side.
func (p *parser) joinedRight() TableExpr {
	outer := p.beginChain()
	defer p.endChain(outer)
	t := p.tablePrimary()
	if p.atJoin() {
		p.enter()
		t = p.joins(t)
		p.leave()
	}
	return t
}

func (p *parser) join(left TableExpr) TableExpr {
	j := &Join{Loc: p.loc(), Left: left}
	p.joinKeywords(j)
	if j.Natural || j.Kind == CrossJoin || j.Mode == PositionalJoin {
		j.Right = p.tablePrimary()
		return j
	}
	j.Right = p.joinedRight()
	if j.Mode == LookupJoin && p.acceptSeq("latest", "by") {
		j.LatestBy = p.columnRef()
	}
	switch {
	case p.accept("on"):
		j.On = p.expr()
	case p.accept("using"):
		j.Using = p.nameList()
		if p.accept("as") {
			j.UsingAlias = p.name().Name
		}
	case p.tok.key == "latest":
		p.failHint("LATEST BY belongs to LOOKUP JOIN.")
	default:
		p.fail("ON or USING")
	}
	return j
}

// joinKeywords reads through JOIN. LOOKUP and ASOF may stand before or after LEFT.
func (p *parser) joinKeywords(j *Join) {
	j.Natural = p.accept("natural")
	j.Mode = acceptPhrase(p, LookupJoin, AsOfJoin, PositionalJoin)
	j.Kind = acceptPhrase(p, InnerJoin, LeftJoin, RightJoin, FullJoin, CrossJoin)
	switch j.Kind {
	case "":
		j.Kind = InnerJoin
	case LeftJoin, RightJoin, FullJoin:
		p.accept("outer")
	}
	if j.Mode == "" {
		j.Mode = acceptPhrase(p, LookupJoin, AsOfJoin, PositionalJoin)
	}
	if j.Natural && (j.Kind == CrossJoin || j.Mode != "") {
		p.failHint("NATURAL goes with inner, LEFT, RIGHT and FULL joins only.")
	}
	p.expect("join")
	switch {
	case j.Mode == "" || j.Kind == InnerJoin:
	case j.Mode == PositionalJoin:
		p.unsupported(j, "POSITIONAL "+string(j.Kind)+" JOIN", "A POSITIONAL JOIN is always inner: it waits for both events.")
	case j.Kind != LeftJoin:
		p.unsupported(j, string(j.Mode)+" "+string(j.Kind)+" JOIN", "This join is inner or LEFT: the left side's events drive it.")
	}
}

func (p *parser) gate(data TableExpr) TableExpr {
	g := &Gate{Loc: p.take(), Data: data}
	p.expect("by")
	g.Control = p.tablePrimary()
	g.On = p.exprAfter("on")
	g.When = p.requiredExpr("when")
	if p.accept("lockout") {
		g.Lockout = p.duration()
	}
	return g
}

// tablePrimary reads a source with its alias, brackets and row patterns.
func (p *parser) tablePrimary() TableExpr {
	outer := p.beginChain()
	defer p.endChain(outer)
	t := p.aliasAndBrackets(p.tableSource())
	for p.is("match_recognize") {
		t = p.aliasAndBrackets(p.matchRecognize(t))
		p.link()
	}
	if ref, ok := t.(*TableRef); ok && p.is("tablesample") {
		ref.Sample = &TableSample{Loc: p.take(), Method: p.name().Name, Percent: inParens(p, p.expr)}
		p.refuse("For the same rows each time, filter on a hash of the key.", "repeatable")
	}
	p.refuse("It follows a relation's name. Thin a stream with [EVERY n ROWS], or filter with random().", "tablesample")
	return t
}

// aliasAndBrackets reads an alias before, between or after any brackets.
func (p *parser) aliasAndBrackets(source TableExpr) TableExpr {
	w := &Windowed{}
	_, isFunc := source.(*FuncTable)
	alias := p.optAlias(isFunc)
	for p.is("[") {
		p.bracket(w)
		if alias == nil {
			alias = p.optAlias(isFunc)
		}
	}
	if alias != nil {
		source = withAlias(source, alias)
	}
	if w.Loc == 0 {
		return source
	}
	w.Source = source
	return w
}

func withAlias(t TableExpr, alias *Alias) TableExpr {
	switch t := t.(type) {
	case *TableRef:
		t.Alias = alias
	case *DerivedTable:
		t.Alias = alias
	case *FuncTable:
		t.Alias = alias
	case *Join:
		t.Alias = alias
	case *MatchRecognize:
		t.Alias = alias
	default:
		loc := Loc(t.Pos())
		return &DerivedTable{Loc: loc, Query: &Query{Loc: loc, Body: selectAll(loc, t)}, Alias: alias}
	}
	return t
}

// tableSource reads a name, a call, a stream operator or parentheses.
func (p *parser) tableSource() TableExpr {
	loc, lateral := p.loc(), p.accept("lateral")
	switch {
	case p.acceptSeq("rows", "from"):
		calls := inParens(p, func() []*Call { return commaList(p, func() *Call { return p.call(p.objectName()) }) })
		return p.funcTable(calls[0], calls[1:]...)
	case isStreamOp(p.tok.key) && p.atQuery():
		return &DerivedTable{Loc: loc, Lateral: lateral, Query: p.queryPrimary()}
	case p.is("(") && lateral:
		return &DerivedTable{Loc: loc, Lateral: true, Query: inParens(p, p.query)}
	case p.is("("):
		return p.parenTable()
	case p.tok.key == "only" && !lateral:
		name := p.relationName()
		return &TableRef{Loc: name.Loc, Name: name}
	case !p.tok.isLabel():
		p.fail("a stream, a table or a subquery")
	}
	if call := p.optSpecialTableCall(); call != nil {
		return p.funcTable(call)
	}
	var name ObjectName
	if p.tok.isFuncName() && p.peek(1).key == "(" {
		name = p.objectNameFrom(p.label())
	} else {
		name = p.objectName()
	}
	if lateral || p.is("(") {
		return p.funcTable(p.call(name))
	}
	p.accept("*")
	return &TableRef{Loc: name.Loc, Name: name}
}

// optSpecialTableCall reads a form such as COALESCE(…) or CURRENT_DATE as an item of FROM.
func (p *parser) optSpecialTableCall() *Call {
	loc, x := p.loc(), p.specialCall()
	call, ok := x.(*Call)
	if x != nil && !ok {
		p.errorAt(loc, sqlerr.SyntaxError, "this expression cannot stand in FROM")
	}
	return call
}

func (p *parser) funcTable(call *Call, beside ...*Call) TableExpr {
	return &FuncTable{Loc: call.Loc, Call: call, Beside: beside, Ordinality: p.acceptSeq("with", "ordinality")}
}

// relationName reads a name, and drops the marks of inheritance: ONLY t, t *.
func (p *parser) relationName() ObjectName {
	if p.accept("only") && p.is("(") {
		return inParens(p, p.objectName)
	}
	name := p.objectName()
	p.accept("*")
	return name
}

// parenTable reads (query) or (join). See exprOrQuery for how they are told apart.
func (p *parser) parenTable() TableExpr {
	loc := p.take()
	var t TableExpr
	if p.atQuery() && !isStreamOp(p.tok.key) {
		t = &DerivedTable{Loc: loc, Query: p.query()}
	} else {
		t = p.tableExpr()
		if d, ok := t.(*DerivedTable); ok && d.Alias == nil && !d.Lateral && p.continuesQuery() {
			d.Loc, d.Query = loc, p.queryFrom(d.Query)
		} else if !isBareJoin(t) {
			p.fail("JOIN")
		}
	}
	p.expect(")")
	return t
}

// isBareJoin reports whether t is a join or a gate, and has no alias.
func isBareJoin(t TableExpr) bool {
	_, isGate := t.(*Gate)
	j, isJoin := t.(*Join)
	return isGate || isJoin && j.Alias == nil
}

// optAlias reads an alias. That of a function may define columns with their types.
func (p *parser) optAlias(ofFunction bool) *Alias {
	a := &Alias{Loc: p.loc()}
	switch as := p.accept("as"); {
	case as && ofFunction && p.is("("):
	case as:
		a.Loc, a.Name = p.loc(), p.name().Name
	case !p.tok.isName():
		return nil
	case slices.Contains(aliasOnlyAfterAs, p.tok.key):
		if next := p.peek(1); next.endsSelectItem() || next.key == "using" || next.key == "[" {
			p.failHint("%s is an alias only after AS.", spell(p.tok.key))
		}
		return nil
	default:
		p.bareAlias = p.tok
		a.Name = p.name().Name
	}
	if !p.is("(") {
		return a
	}
	if after := p.peek(2).key; a.Name != "" && (!ofFunction || after == "," || after == ")") {
		a.Columns = p.nameList()
		return a
	}
	a.Types = parenList(p, func() *TypeName {
		a.Columns = append(a.Columns, p.name())
		return p.typeName()
	})
	return a
}
