package cql

import "github.com/freshet-sql/freshet/internal/sqlerr"

func (p *parser) matchRecognize(source TableExpr) *MatchRecognize {
	m := &MatchRecognize{Loc: p.take(), Source: source}
	outer := p.inPattern
	p.inPattern = true
	p.expect("(")
	m.PartitionBy = p.optPartitionBy()
	m.OrderBy = p.optOrderBy()
	if p.accept("measures") {
		m.Measures = commaList(p, p.measure)
	}
	m.Rows = p.rowsPerMatch()
	if p.accept("after", "match", "skip") {
		p.afterMatch(m)
	}
	p.expect("pattern")
	m.Pattern = inParens(p, p.pattern)
	if p.accept("within") {
		m.Within = p.duration()
		m.IncludeTimeouts = p.accept("include", "timeouts")
	} else if p.tok.key == "include" {
		p.failHint("INCLUDE TIMEOUTS follows WITHIN and a duration.")
	}
	if p.accept("subset") {
		m.Subsets = commaList(p, p.subset)
	}
	if p.accept("define") {
		m.Define = commaList(p, p.definition)
	}
	p.expect(")")
	p.inPattern = outer
	return m
}

func (p *parser) measure() SelectItem {
	item := SelectItem{Loc: p.loc(), Expr: p.expr()}
	p.expect("as")
	item.Alias = p.label().Name
	return item
}

func (p *parser) rowsPerMatch() RowsPerMatch {
	if p.accept("one", "row", "per", "match") || !p.accept("all", "rows", "per", "match") {
		return OneRowPerMatch
	}
	switch {
	case p.accept("omit", "empty", "matches"):
		return AllRowsOmitEmpty
	case p.accept("with", "unmatched", "rows"):
		return AllRowsWithUnmatched
	}
	p.accept("show", "empty", "matches")
	return AllRowsPerMatch
}

// afterMatch starts after AFTER MATCH SKIP.
func (p *parser) afterMatch(m *MatchRecognize) {
	if p.expectAny("past", "to") == "past" {
		p.expect("last", "row")
		return
	}
	if p.acceptSeq("next", "row") {
		m.Skip = SkipToNextRow
		return
	}
	// In SKIP TO first PATTERN (…), first is the variable.
	m.Skip = SkipToLast
	if p.isAny("first", "last") && p.peek(2).key != "(" && p.takeText() == "first" {
		m.Skip = SkipToFirst
	}
	m.SkipTo = p.name()
}

func (p *parser) subset() Subset {
	s := Subset{Loc: p.loc(), Name: p.name().Name}
	p.expect("=")
	s.Vars = p.nameList()
	return s
}

func (p *parser) definition() Definition {
	return Definition{Loc: p.loc(), Name: p.name().Name, Cond: p.requiredExpr("as")}
}

// acceptChar consumes one character of an operator. The lexer reads the "+?|" of
// a+?|b as one token, and in a pattern it is three.
func (p *parser) acceptChar(c string) bool {
	if p.tok.kind != operatorToken || p.lex.src[p.tok.start] != c[0] {
		return false
	}
	p.tok.end = p.tok.start + 1
	p.lex.off = p.tok.end
	p.next()
	return true
}

func (p *parser) pattern() Pattern {
	if p.is(")") {
		return &PatternSeq{Loc: p.loc()}
	}
	alt := &PatternAlt{Loc: p.loc(), Items: []Pattern{p.patternSeq()}}
	for p.acceptChar("|") {
		alt.Items = append(alt.Items, p.patternSeq())
	}
	if len(alt.Items) == 1 {
		return alt.Items[0]
	}
	return alt
}

func (p *parser) patternSeq() Pattern {
	seq := &PatternSeq{Loc: p.loc()}
	for len(seq.Items) == 0 || p.tok.isLabel() || p.isAny("(", "{", "^", "$") {
		seq.Items = append(seq.Items, p.quantifier(p.patternPrimary()))
	}
	if len(seq.Items) == 1 {
		return seq.Items[0]
	}
	return seq
}

func (p *parser) patternPrimary() Pattern {
	switch {
	case p.is("("):
		return inParens(p, p.pattern)
	case p.isAny("^", "$"):
		p.unsupported(p.loc(), "an anchor in a row pattern", "Test for the first row in DEFINE, with PREV(column) IS NULL.")
	case p.isSeq("{", "-"):
		p.unsupported(p.loc(), "an exclusion in a row pattern", "Filter the output on a measure of CLASSIFIER().")
	case p.isSeq("permute", "("):
		p.unsupported(p.loc(), "PERMUTE", "List the orders as alternatives: (a b | b a).")
	case !p.tok.isLabel():
		p.fail("a pattern variable")
	}
	return &PatternVar{Loc: p.loc(), Name: p.name().Name}
}

// quantifier reads the optional *, +, ? or {n,m} after x.
func (p *parser) quantifier(x Pattern) Pattern {
	r := &PatternRepeat{Loc: p.loc(), X: x, Max: -1}
	switch {
	case p.acceptChar("*"):
	case p.acceptChar("+"):
		r.Min = 1
	case p.acceptChar("?"):
		r.Max = 1
	case p.is("{") && p.peek(1).key != "-":
		p.bounds(r)
	default:
		return x
	}
	r.Reluctant = p.acceptChar("?")
	return r
}

func (p *parser) bounds(r *PatternRepeat) {
	p.next()
	if !p.is(",") {
		r.Min = p.repetitions()
	}
	if !p.accept(",") {
		r.Max = r.Min
	} else if !p.is("}") {
		r.Max = p.repetitions()
	}
	p.expect("}")
	if r.Max == 0 || r.Max > 0 && r.Max < r.Min {
		p.errorAt(r, sqlerr.InvalidParameterValue, "a quantifier's upper bound must be positive, and no less than its lower bound")
	}
}

func (p *parser) repetitions() int {
	if p.tok.kind != intToken {
		p.fail("a number of repetitions")
	}
	return int(p.integer(32))
}
