package cql

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/keyword"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

func newCall(loc Loc, name string, args ...Expr) *Call {
	return &Call{Loc: loc, Name: ObjectName{Loc: loc, Name: name}, Args: args}
}

// isPlain reports whether c has nothing but a name and positional arguments.
func (c *Call) isPlain() bool {
	return !c.Star && !c.Distinct && !c.Variadic && c.OrderBy == nil && c.Filter == nil && c.Over == nil &&
		c.Semantics == "" && !slices.ContainsFunc(c.Args, isNamedArg)
}

func isNamedArg(x Expr) bool {
	_, ok := x.(*NamedArg)
	return ok
}

// call reads what follows a function's name.
func (p *parser) call(name ObjectName) *Call {
	c := &Call{Loc: name.Loc, Name: name}
	p.expect("(")
	if c.Star = p.accept("*"); !c.Star && !p.is(")") {
		c.Distinct = !p.accept("all") && p.accept("distinct")
		p.arguments(c)
		c.OrderBy = p.optOrderBy()
	}
	p.closeList()
	if p.isSeq("within", "group") {
		p.withinGroup(c)
	}
	if p.acceptSeq("filter", "(") {
		p.expect("where")
		c.Filter = p.expr()
		p.expect(")")
	}
	if p.accept("over") {
		if p.is("(") {
			c.Over = p.windowSpec()
		} else {
			c.Over = &WindowSpec{Loc: p.loc(), Base: p.name().Name, Bare: true}
		}
	}
	return c
}

func (p *parser) arguments(c *Call) {
	for more := true; more; more = !c.Variadic && p.accept(",") {
		c.Variadic = p.accept("variadic")
		c.Args = p.appendArgument(c.Args)
	}
}

func (p *parser) appendArgument(args []Expr) []Expr {
	if p.tok.isLabel() {
		if next := p.peek(1).key; next == "=>" || next == ":=" {
			name := p.label()
			p.next()
			return append(args, &NamedArg{Loc: name.Loc, Name: name.Name, Value: p.expr()})
		}
	}
	loc, x := p.loc(), p.expr()
	if len(args) > 0 && isNamedArg(args[len(args)-1]) {
		p.errorAt(loc, sqlerr.SyntaxError, "positional argument cannot follow named argument")
	}
	return append(args, x)
}

func (p *parser) withinGroup(c *Call) {
	switch {
	case c.OrderBy != nil:
		p.errorAt(p.loc(), sqlerr.SyntaxError, "cannot use multiple ORDER BY clauses with WITHIN GROUP")
	case c.Distinct:
		p.errorAt(p.loc(), sqlerr.SyntaxError, "cannot use DISTINCT with WITHIN GROUP")
	}
	p.expect("within", "group", "(", "order", "by")
	c.OrderBy, c.WithinGroup = commaList(p, p.orderItem), true
	p.closeList()
}

// specialCall reads a call-like form that has a syntax of its own, or returns nil.
func (p *parser) specialCall() Expr {
	word := p.tok.key
	if _, ok := valueFunctions[word]; ok {
		return p.valueFunction()
	}
	if p.isSeq("collation", "for") {
		loc := p.take()
		p.next()
		return newCall(loc, "pg_collation_for", inParens(p, p.expr))
	}
	if p.tok.category != keyword.ColumnKeyword || p.peek(1).key != "(" {
		return nil
	}
	switch word {
	case "exists":
		return &Subquery{Loc: p.take(), Kind: ExistsSubquery, Query: inParens(p, p.query)}
	case "row":
		return p.overlaps(&Row{Loc: p.take(), Fields: parenListOrEmpty(p, p.expr)})
	case "treat":
		p.unsupported(p.loc(), "TREAT", "Use CAST.")
	}
	if strings.HasPrefix(word, "xml") {
		p.refuse(noXML, word)
	}
	arguments := p.specialArguments(word)
	if arguments == nil {
		return nil
	}
	c := newCall(p.take(), word)
	p.next()
	arguments(c)
	p.expect(")")
	return c
}

// specialArguments returns the production for what lies inside a special form's
// parentheses, or nil.
func (p *parser) specialArguments(word string) func(*Call) {
	switch word {
	case "coalesce", "greatest", "least", "grouping":
		return func(c *Call) { c.Args = p.exprList() }
	case "nullif":
		return p.nullifArguments
	case "extract":
		return p.extractArguments
	case "position":
		return p.positionArguments
	case "substring":
		return p.substringArguments
	case "overlay":
		return p.overlayArguments
	case "trim":
		return p.trimArguments
	case "normalize":
		return p.normalizeArguments
	}
	return nil
}

func (p *parser) valueFunction() Expr {
	word := p.tok.key
	c := newCall(p.take(), word)
	switch {
	case p.tok.key != "(":
	case word == "current_schema":
		return p.call(c.Name)
	case valueFunctions[word]:
		p.next()
		if p.tok.kind != intToken {
			p.failHint("Write %s without parentheses, or give a precision.", spell(word))
		}
		c.Args = []Expr{p.literal(IntLiteral)}
		p.expect(")")
	}
	return c
}

// requiredExpr reads a keyword or symbol, and the expression after it.
func (p *parser) requiredExpr(key string) Expr {
	p.expect(key)
	return p.expr()
}

func (p *parser) nullifArguments(c *Call) { c.Args = []Expr{p.expr(), p.requiredExpr(",")} }

func (p *parser) extractArguments(c *Call) {
	if p.tok.kind != stringToken && !p.tok.isName() {
		p.fail("a field such as YEAR or EPOCH")
	}
	c.Args = []Expr{p.literal(StringLiteral), p.requiredExpr("from")}
}

func (p *parser) positionArguments(c *Call) {
	needle := p.narrowExpr()
	p.expect("in")
	c.Args = []Expr{p.narrowExpr(), needle}
}

func (p *parser) substringArguments(c *Call) {
	if !p.ordinaryArguments(c) {
		return
	}
	if p.accept("similar") {
		c.Args = append(c.Args, p.expr(), p.requiredExpr("escape"))
		return
	}
	from, length := p.exprAfter("from"), p.exprAfter("for")
	if from == nil && length != nil {
		if from = p.exprAfter("from"); from == nil {
			// Without the cast, a quoted length would choose the regular-expression form.
			from = &Literal{Loc: c.Loc, Kind: IntLiteral, Text: "1"}
			length = &Cast{Loc: c.Loc, X: length, Type: &TypeName{Loc: c.Loc, Name: "int4"}}
		}
	}
	c.Args = appendPresent(c.Args, from, length)
}

func (p *parser) overlayArguments(c *Call) {
	if p.ordinaryArguments(c) && p.accept("placing") {
		c.Args = appendPresent(c.Args, p.expr(), p.requiredExpr("from"), p.exprAfter("for"))
	}
}

// ordinaryArguments reads arguments with commas between them, and reports
// whether there was only one, which keywords may then follow.
func (p *parser) ordinaryArguments(c *Call) bool {
	if !p.is(")") {
		p.arguments(c)
	}
	return len(c.Args) == 1 && c.isPlain()
}

func appendPresent(list []Expr, optional ...Expr) []Expr {
	for _, x := range optional {
		if x != nil {
			list = append(list, x)
		}
	}
	return list
}

func (p *parser) trimArguments(c *Call) {
	switch {
	case p.accept("leading"):
		c.Name.Name = "ltrim"
	case p.accept("trailing"):
		c.Name.Name = "rtrim"
	default:
		p.accept("both")
		c.Name.Name = "btrim"
	}
	if !p.is("from") {
		c.Args = p.exprList()
	}
	if len(c.Args) <= 1 && p.accept("from") {
		c.Args = append(p.exprList(), c.Args...)
	}
}

var normalForms = []string{"nfc", "nfd", "nfkc", "nfkd"}

func (p *parser) normalForm() Expr {
	return &Literal{Loc: p.loc(), Kind: StringLiteral, Text: strings.ToUpper(p.expectAny(normalForms...))}
}

func (p *parser) normalizeArguments(c *Call) {
	c.Args = []Expr{p.expr()}
	if p.accept(",") {
		c.Args = append(c.Args, p.normalForm())
	}
}

// windowSpec reads ([base] [PARTITION BY …] [ORDER BY …] [frame]).
func (p *parser) windowSpec() *WindowSpec {
	w := &WindowSpec{Loc: p.loc()}
	p.expect("(")
	if p.tok.isName() && !p.isAny(windowSpecWords...) {
		p.bareAlias = p.tok
		w.Base = p.name().Name
	}
	w.PartitionBy = p.optPartitionBy()
	w.OrderBy = p.optOrderBy()
	loc := p.loc()
	if mode := acceptPhrase(p, FrameRows, FrameRange, FrameGroups); mode != "" {
		w.Frame = p.frame(loc, mode)
	}
	p.expect(")")
	return w
}

// windowSpecWords start a clause of a window definition, so name no base window.
var windowSpecWords = []string{"partition", "rows", "range", "groups"}

func (p *parser) optPartitionBy() []Expr {
	if p.accept("partition", "by") {
		return p.exprList()
	}
	return nil
}

// frame starts after ROWS, RANGE or GROUPS.
func (p *parser) frame(loc Loc, mode FrameMode) *Frame {
	f := &Frame{Loc: loc, Mode: mode}
	between := p.accept("between")
	f.Start = p.frameBound()
	f.End = FrameBound{Loc: f.Start.Loc, Kind: CurrentRow}
	if between {
		p.expect("and")
		f.End = p.frameBound()
	}
	switch {
	case f.Start.Kind == UnboundedFollowing:
		p.errorAt(f.Start, sqlerr.WindowingError, "frame start cannot be UNBOUNDED FOLLOWING")
	case f.End.Kind == UnboundedPreceding:
		p.errorAt(f.End, sqlerr.WindowingError, "frame end cannot be UNBOUNDED PRECEDING")
	case f.Start.Kind <= f.End.Kind:
	case !between:
		p.errorAt(f.End, sqlerr.WindowingError, "frame starting from following row cannot end with current row")
	case f.Start.Kind == CurrentRow:
		p.errorAt(f.End, sqlerr.WindowingError, "frame starting from current row cannot have preceding rows")
	default:
		p.errorAt(f.End, sqlerr.WindowingError, "frame starting from following row cannot have preceding rows")
	}
	if p.accept("exclude") && !p.accept("no", "others") {
		f.Exclude = expectPhrase(p, ExcludeCurrentRow, ExcludeGroup, ExcludeTies)
	}
	return f
}

func (p *parser) frameBound() FrameBound {
	b := FrameBound{Loc: p.loc()}
	switch {
	case p.acceptSeq("unbounded", "preceding"):
		b.Kind = UnboundedPreceding
	case p.acceptSeq("unbounded", "following"):
		b.Kind = UnboundedFollowing
	case p.acceptSeq("current", "row"):
		b.Kind = CurrentRow
	default:
		b.Offset, b.Kind = p.expr(), Following
		if _, ok := durationUnit(p.tok.key); ok {
			p.failHint("Write a frame's offset as an interval: RANGE INTERVAL '5 seconds' PRECEDING.")
		}
		if p.expectAny("preceding", "following") == "preceding" {
			b.Kind = Preceding
		}
	}
	return b
}
