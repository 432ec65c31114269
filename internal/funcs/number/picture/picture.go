// Package picture writes and reads numbers by the templates of to_char and
// to_number, such as 'FM9,999.00'. The locale is always C.
package picture

import (
	"strings"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// symbol is one element of a template, named by its spelling.
type symbol string

const (
	literal    symbol = ""
	digit      symbol = "9"
	zero       symbol = "0" // a digit that is shown even if it is a leading or trailing zero
	point      symbol = "."
	comma      symbol = ","
	currency   symbol = "L"
	anchored   symbol = "S"  // a sign next to the digits
	minus      symbol = "MI" // these three are signs at a fixed place
	plus       symbol = "PL"
	eitherSign symbol = "SG"
	brackets   symbol = "PR"
	roman      symbol = "RN"
	ordinal    symbol = "TH"
	shift      symbol = "V"
	exponent   symbol = "EEEE"
	fillMode   symbol = "FM"
	ignored    symbol = "B"
)

// spellings lists longer words before those that they begin with. Each may also
// be written in lower case.
var spellings = []struct {
	text   string
	symbol symbol
}{
	{"9", digit}, {"0", zero}, {".", point}, {"D", point}, {",", comma}, {"G", comma}, {"L", currency},
	{"SG", eitherSign}, {"SP", ignored}, {"S", anchored}, {"MI", minus}, {"PL", plus}, {"PR", brackets},
	{"RN", roman}, {"TH", ordinal}, {"V", shift}, {"EEEE", exponent}, {"FM", fillMode}, {"B", ignored}, {"C", ignored},
}

type element struct {
	symbol symbol
	text   string // as written; one character of a literal
}

// Picture is a parsed template.
type Picture struct {
	elements []element
	seen     map[symbol]bool
	// The digits before the point, after it, and after V.
	whole, fraction, shifted int
	// Digits from firstZero on are never blank, and those before zerosEnd are
	// never dropped. firstZero is negative if no 0 comes before the point.
	firstZero, zerosEnd int
	// digitsBeforeSign counts those that come before S.
	digitsBeforeSign int
}

// Parse reads a template.
func Parse(template string) (*Picture, error) {
	p := &Picture{seen: map[symbol]bool{}, firstZero: -1}
	for quoted := false; template != ""; {
		if template[0] == '"' {
			quoted, template = !quoted, template[1:]
			continue
		}
		e := element{}
		if !quoted {
			e = keyword(template)
		}
		if e.symbol == literal {
			if len(template) > 1 && template[0] == '\\' && (quoted || template[1] == '"') {
				template = template[1:]
			}
			_, size := utf8.DecodeRuneInString(template)
			e.text = template[:size]
		} else if err := p.note(e.symbol); err != nil {
			return nil, err
		}
		p.elements, template = append(p.elements, e), template[len(e.text):]
	}
	return p, nil
}

func keyword(template string) element {
	for _, s := range spellings {
		if text := template[:min(len(s.text), len(template))]; text == s.text || text == strings.ToLower(s.text) {
			return element{s.symbol, text}
		}
	}
	return element{}
}

func (p *Picture) has(symbols ...symbol) bool {
	for _, s := range symbols {
		if p.seen[s] {
			return true
		}
	}
	return false
}

func (p *Picture) note(s symbol) error {
	if problem := p.conflict(s); problem != "" {
		return sqlerr.New(sqlerr.SyntaxError, "%s", problem)
	}
	p.seen[s] = true
	switch {
	case s == anchored:
		p.digitsBeforeSign = p.whole
		if p.has(point) {
			p.digitsBeforeSign = -1
		}
	case s != digit && s != zero:
	case s == digit && p.has(shift):
		p.shifted++
	case p.has(point):
		p.fraction++
	default:
		if s == zero && p.firstZero < 0 {
			p.firstZero = p.whole
		}
		p.whole++
	}
	if s == zero {
		p.zerosEnd = p.whole + p.fraction
	}
	return nil
}

// conflict says why s cannot follow the symbols seen so far, if it cannot.
func (p *Picture) conflict(s symbol) string {
	switch placed := s == minus || s == plus || s == eitherSign; {
	case (s == exponent || s == anchored) && p.has(s):
		return `cannot use "` + string(s) + `" twice`
	case p.has(exponent):
		return `"EEEE" must be the last pattern used`
	case (s == digit || s == zero) && p.has(brackets):
		return `"` + string(s) + `" must be ahead of "PR"`
	case s == point && p.has(point):
		return "multiple decimal points"
	case s == point && p.has(shift), s == shift && p.has(point):
		return `cannot use "V" and decimal point together`
	case s == anchored && p.has(plus, minus, eitherSign, brackets):
		return `cannot use "S" and "PL"/"MI"/"SG"/"PR" together`
	case placed && p.has(anchored):
		return `cannot use "S" and "` + string(s) + `" together`
	case s == brackets && p.has(anchored, plus, minus, eitherSign):
		return `cannot use "PR" and "S"/"PL"/"MI"/"SG" together`
	case s == exponent && p.has(fillMode, anchored, brackets, minus, plus, eitherSign, roman, shift):
		return `"EEEE" is incompatible with other formats`
	}
	return ""
}
