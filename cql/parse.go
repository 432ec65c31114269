package cql

import (
	"errors"
	"io"
	"strings"
)

// Parsed is a statement and its place in the text. The tree's strings share
// memory with that text.
type Parsed struct {
	Statement Statement
	// text[Start:End] is the statement, without its semicolon and without the
	// comments around it. Positions in the tree count from the start of text.
	Start, End int
	// Params is the highest n of any $n that the client must supply.
	Params int
}

// Parse reads statements that are separated by semicolons, and leaves out empty
// ones. After an error it returns none, so nothing of a bad text is run.
func Parse(text string) ([]Parsed, error) {
	var all []Parsed
	for script := NewScript(text); ; {
		parsed, err := script.Next()
		if errors.Is(err, io.EOF) {
			return all, nil
		}
		if err != nil {
			return nil, err
		}
		all = append(all, parsed)
	}
}

// Script reads statements one at a time, and never looks past the semicolon of
// the one that it returns.
type Script struct {
	text string
	off  int
}

// NewScript starts at the beginning of text, after any byte order mark.
func NewScript(text string) *Script {
	return &Script{text: text, off: len(text) - len(strings.TrimPrefix(text, "\uFEFF"))}
}

// Offset returns where the next statement will be looked for.
func (s *Script) Offset() int { return s.off }

// MoveTo sets the Offset.
func (s *Script) MoveTo(offset int) { s.off = offset }

// Next returns the next statement, or [io.EOF] after the last. It does not move
// past an error.
func (s *Script) Next() (Parsed, error) {
	parsed, err := run(lexer{src: s.text, off: s.off}, func(p *parser) Parsed {
		for p.accept(";") {
		}
		if p.tok.kind == endToken {
			return Parsed{}
		}
		start := p.tok.start
		statement := p.statement()
		if !p.atStatementEnd() {
			p.fail("the end of the statement")
		}
		s.off = p.tok.end
		return Parsed{Statement: statement, Start: start, End: p.prevEnd, Params: p.params}
	})
	if err == nil && parsed.Statement == nil {
		err = io.EOF
	}
	return parsed, err
}

// ParseExpr reads one expression.
func ParseExpr(text string) (Expr, error) { return parseWhole(text, (*parser).expr) }

// ParseTypeName reads the name of a type, such as "numeric(5, 2)[]".
func ParseTypeName(text string) (*TypeName, error) { return parseWhole(text, (*parser).typeName) }

// ParseObjectName reads a name that may be quoted and qualified. As in
// PostgreSQL's regclass, a reserved word needs no quotes.
func ParseObjectName(text string) (ObjectName, error) {
	return parseWhole(text, func(p *parser) ObjectName { return p.objectNameFrom(p.label()) })
}

// ParseColumnDefs reads names with their types: "ts timestamp, sym text".
func ParseColumnDefs(text string) ([]ColumnDef, error) {
	return parseWhole(text, func(p *parser) []ColumnDef {
		return commaList(p, func() ColumnDef {
			name := p.label()
			return ColumnDef{Loc: name.Loc, Name: name.Name, Type: p.typeName()}
		})
	})
}

func parseWhole[T any](text string, production func(*parser) T) (T, error) {
	return run(lexer{src: text}, func(p *parser) T {
		result := production(p)
		p.expectEnd()
		return result
	})
}

// run applies a production, and turns the parser's way out into an error.
func run[T any](l lexer, production func(*parser) T) (result T, err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case bailout:
			err = r.err
		default:
			panic(r)
		}
	}()
	p := &parser{lex: l}
	p.next()
	return production(p), nil
}
