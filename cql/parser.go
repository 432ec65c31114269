package cql

import (
	"slices"
	"strconv"
	"strings"

	"github.com/freshet-sql/freshet/internal/keyword"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// parser is a recursive-descent parser with a method for each production. A
// method starts at its production's first token, unless it says otherwise, and
// stops at the first token that is not part of it. The first error ends the
// parse, by a panic that run recovers.
type parser struct {
	lex     lexer
	tok     token
	prevEnd int // where the token before tok ended
	// base is added to positions while a function's quoted body is parsed.
	base int

	// tried holds the keys that were looked for at tok, for the hint of an error.
	tried []string
	// bareAlias is the last word taken as an alias without AS. If an error
	// follows at once, it was likely a misspelt keyword.
	bareAlias token

	// depth counts the brackets and other constructs that are open. height is
	// the length of the longest chain in what the current scope has parsed.
	depth, height int

	params    int  // the highest $n
	inPattern bool // within MATCH_RECOGNIZE
	literals  slab[Literal]
}

// next moves on by one token. Brackets are counted here, so that no production
// that recurses inside them can forget to.
func (p *parser) next() {
	switch p.tok.key {
	case "(", "[":
		p.enter()
	case ")", "]":
		p.leave()
	}
	p.prevEnd, p.tried = p.tok.end, p.tried[:0]
	p.lex.scan(&p.tok)
	if p.tok.kind == errorToken {
		p.lex.err.Position += p.base
		p.raise(p.lex.err)
	}
}

func (p *parser) loc() Loc { return Loc(p.base + p.tok.start + 1) }

// take consumes the current token, and returns its position.
func (p *parser) take() Loc {
	loc := p.loc()
	p.next()
	return loc
}

// takeText consumes the current token, and returns its value.
func (p *parser) takeText() string {
	text := p.tok.text
	p.next()
	return text
}

// peek returns the n-th token after the current one.
func (p *parser) peek(n int) token {
	l := p.lex
	var t token
	for range n {
		l.scan(&t)
	}
	return t
}

// is reports whether the current token is a given keyword or symbol.
func (p *parser) is(key string) bool {
	if p.tok.key == key {
		return true
	}
	p.tried = append(p.tried, key)
	return false
}

func (p *parser) isAny(keys ...string) bool { return slices.ContainsFunc(keys, p.is) }

// isSeq reports whether the next tokens are keys.
func (p *parser) isSeq(keys ...string) bool {
	if !p.is(keys[0]) {
		return false
	}
	for i := 1; i < len(keys); i++ {
		if p.peek(i).key != keys[i] {
			return false
		}
	}
	return true
}

// accept consumes first if it is there, and then requires the rest.
func (p *parser) accept(first string, rest ...string) bool {
	if !p.is(first) {
		return false
	}
	p.next()
	p.expect(rest...)
	return true
}

// acceptSeq consumes keys if all of them are there, and otherwise nothing.
func (p *parser) acceptSeq(keys ...string) bool {
	return p.isSeq(keys...) && p.accept(keys[0], keys[1:]...)
}

// acceptAny consumes one of keys.
func (p *parser) acceptAny(keys ...string) bool {
	return p.isAny(keys...) && p.accept(p.tok.key)
}

// acceptBeforeName consumes an optional keyword that could itself be the name
// that must follow it.
func (p *parser) acceptBeforeName(key string) bool {
	return p.is(key) && p.peek(1).isName() && p.accept(key)
}

func (p *parser) expect(keys ...string) {
	for _, key := range keys {
		if !p.is(key) {
			p.fail(spell(key))
		}
		p.next()
	}
}

// expectAny consumes one of keys, and returns it.
func (p *parser) expectAny(keys ...string) string {
	if !p.isAny(keys...) {
		p.fail(alternatives(keys))
	}
	return p.takeText()
}

func (p *parser) expectEnd() {
	if p.tok.kind != endToken {
		p.fail("the end of the text")
	}
}

func (p *parser) atStatementEnd() bool { return p.tok.kind == endToken || p.tok.key == ";" }

// acceptPhrase consumes one of the constants that spell their own keywords, and
// returns it, or "".
func acceptPhrase[T ~string](p *parser, phrases ...T) T {
	for _, phrase := range phrases {
		first, _, _ := strings.Cut(string(phrase), " ")
		if !strings.EqualFold(first, p.tok.key) {
			p.tried = append(p.tried, first)
		} else if p.acceptSeq(strings.Fields(strings.ToLower(string(phrase)))...) {
			return phrase
		}
	}
	return ""
}

func expectPhrase[T ~string](p *parser, phrases ...T) T {
	phrase := acceptPhrase(p, phrases...)
	if phrase == "" {
		p.fail(alternatives(phrases))
	}
	return phrase
}

// enter and leave surround recursion that no bracket encloses.
func (p *parser) enter() {
	if p.depth++; p.depth > MaxDepth {
		p.tooDeep()
	}
}

func (p *parser) leave() { p.depth-- }

// beginChain and endChain surround a loop that builds a tree without recursing,
// and link counts each level that it adds. A chain's length includes that of the
// longest chain among its operands, so parentheses do not hide it.
func (p *parser) beginChain() (outer int) {
	outer, p.height = p.height, 0
	return outer
}

func (p *parser) endChain(outer int) { p.height = max(p.height, outer) }

func (p *parser) link() {
	if p.height++; p.height > MaxDepth {
		p.tooDeep()
	}
}

func (p *parser) tooDeep() {
	p.raise(sqlerr.New(sqlerr.StatementTooComplex, "statement is nested more than %d levels deep", MaxDepth).
		WithHint("Write a long chain of ORs as IN (...), or split the statement with views."))
}

func commaList[T any](p *parser, item func() T) []T {
	list := []T{item()}
	for p.accept(",") {
		list = append(list, item())
	}
	return list
}

// parenList reads (item, …).
func parenList[T any](p *parser, item func() T) []T {
	p.expect("(")
	list := commaList(p, item)
	p.closeList()
	return list
}

// parenListOrEmpty reads (item, …) or ().
func parenListOrEmpty[T any](p *parser, item func() T) []T {
	if p.acceptSeq("(", ")") {
		return nil
	}
	return parenList(p, item)
}

func (p *parser) closeList() {
	if !p.accept(")") {
		p.fail(`"," or ")"`)
	}
}

func inParens[T any](p *parser, item func() T) T {
	p.expect("(")
	result := item()
	p.expect(")")
	return result
}

// isLabel reports whether t may follow AS or a dot, as any word may.
func (t token) isLabel() bool { return t.kind == wordToken || t.kind == quotedToken }

// isName reports whether t may name a column or a relation.
func (t token) isName() bool {
	return t.kind == quotedToken || t.category == keyword.Unreserved || t.category == keyword.ColumnKeyword
}

// isFuncName reports whether t may name a function or a type.
func (t token) isFuncName() bool {
	return t.kind == quotedToken || t.category == keyword.Unreserved || t.category == keyword.FunctionKeyword
}

func (t token) isNumber() bool { return t.kind == intToken || t.kind == numericToken }

func (p *parser) label() Ident {
	if !p.tok.isLabel() {
		p.fail("a name")
	}
	return Ident{Loc: p.loc(), Name: truncateName(p.takeText())}
}

func (p *parser) name() Ident {
	if p.tok.kind == wordToken && !p.tok.isName() {
		p.failHint(`Expected a name. %s is a reserved word; as a name, write "%s".`, spell(p.tok.key), p.tok.key)
	}
	return p.label()
}

func (p *parser) nameList() []Ident { return parenList(p, p.name) }

func (p *parser) optNameList() []Ident {
	if p.is("(") {
		return p.nameList()
	}
	return nil
}

// dotted reads the .name parts that follow first.
func (p *parser) dotted(first string) []string {
	parts := []string{first}
	for p.accept(".") {
		parts = append(parts, p.label().Name)
	}
	return parts
}

func (p *parser) objectName() ObjectName { return p.objectNameFrom(p.name()) }

func (p *parser) objectNameFrom(first Ident) ObjectName {
	return p.qualify(first.Loc, p.dotted(first.Name))
}

func (p *parser) qualify(loc Loc, parts []string) ObjectName {
	var padded [3]string
	if len(parts) > len(padded) {
		p.errorAt(loc, sqlerr.SyntaxError, "improper qualified name (too many dotted names): %s", strings.Join(parts, "."))
	}
	copy(padded[len(padded)-len(parts):], parts)
	return ObjectName{Loc: loc, Catalog: padded[0], Schema: padded[1], Name: padded[2]}
}

func (p *parser) stringLiteral() *Literal {
	if p.tok.kind != stringToken {
		p.fail("a string in single quotes")
	}
	return p.literal(StringLiteral)
}

// literal consumes the current token as a constant.
func (p *parser) literal(kind LiteralKind) *Literal {
	l := &p.literals.take(1)[0]
	l.Loc, l.Kind, l.Text = p.loc(), kind, p.tok.text
	p.next()
	return l
}

func (p *parser) atSignedNumber() bool {
	return p.tok.isNumber() || p.tok.key == "-" || p.tok.key == "+"
}

func (p *parser) signedNumber() string {
	sign := ""
	if p.accept("-") {
		sign = "-"
	} else {
		p.accept("+")
	}
	if !p.tok.isNumber() {
		p.fail("a number")
	}
	return sign + p.takeText()
}

// integer reads a whole number, perhaps with a sign, that fits in so many bits.
func (p *parser) integer(bits int) int64 {
	loc, digits := p.loc(), p.tok
	if p.isAny("-", "+") {
		digits = p.peek(1)
	}
	if digits.kind != intToken {
		p.fail("a whole number")
	}
	text := p.signedNumber()
	n, err := strconv.ParseInt(text, 10, bits)
	if err != nil {
		p.errorAt(loc, sqlerr.NumericValueOutOfRange, "value %q is out of range", text)
	}
	return n
}

// slab hands out pieces of blocks that grow, so that a long VALUES list costs an
// allocation for each block and not for each value.
type slab[T any] struct {
	free []T
	size int
}

func (s *slab[T]) take(n int) []T {
	if len(s.free) < n {
		s.size = min(2*s.size+2, 2048)
		s.free = make([]T, max(n, s.size))
	}
	piece := s.free[:n:n]
	s.free = s.free[n:]
	return piece
}
