// Package jsonb checks, normalizes, searches and edits JSON text. It is not API.
//
// A json value is its text as written. A jsonb value is its canonical text,
// which is what PostgreSQL prints: keys ordered by length and then by bytes, the
// last of equal keys kept, numbers as numeric shows them, the fewest escapes,
// and a space after each comma and colon. So a part of a jsonb value is itself
// one, and reading a member is a scan that copies nothing.
//
// Only Validate and Parse take unchecked text. All else needs valid JSON, and
// says so if it must be canonical.
package jsonb

import (
	"bytes"
	"cmp"
	"slices"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types/numeric"
)

const (
	// MaxDepth is the deepest nesting of arrays and objects.
	MaxDepth = 2000
	// maxSize stops a short text from growing without bound, as 1e100000 does.
	maxSize = 1<<27 - 1
)

var (
	errDepth = sqlerr.New(sqlerr.StatementTooComplex, "JSON is nested more than %d deep", MaxDepth)
	errSize  = sqlerr.New(sqlerr.ProgramLimitExceeded, "a JSON value exceeds the limit of 128 MiB")
)

func syntaxError(format string, args ...any) error {
	return sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid input syntax for type json").WithDetail(format, args...)
}

// Validate returns an error unless text is one JSON value.
func Validate(text []byte) error {
	p := parser{text: text}
	_, err := p.document(nil)
	return err
}

// Parse appends the canonical text of a JSON value. dst must not overlap text.
func Parse(dst, text []byte) ([]byte, error) {
	p := parser{text: text, write: true, limit: len(dst) + maxSize}
	out, err := p.document(dst)
	if err != nil {
		return dst, err
	}
	return out, nil
}

// parser checks text by recursive descent, and may also write it canonically.
type parser struct {
	text  []byte
	pos   int
	depth int
	write bool
	limit int
}

func (p *parser) document(dst []byte) ([]byte, error) {
	dst, err := p.value(dst)
	if p.peek(); err == nil && p.pos < len(p.text) {
		err = p.expected("end of input")
	}
	return dst, err
}

// peek skips white space and returns the next byte, or 0 at the end.
func (p *parser) peek() byte {
	if p.pos = SkipSpace(p.text, p.pos); p.pos == len(p.text) {
		return 0
	}
	return p.text[p.pos]
}

func (p *parser) accept(c byte) bool {
	if p.peek() != c {
		return false
	}
	p.pos++
	return true
}

func (p *parser) expected(what string) error {
	rest := p.text[p.pos:]
	if len(rest) == 0 {
		return syntaxError("The input string ended unexpectedly.")
	}
	const shown = 40
	return syntaxError("Expected %s, but found %q.", what, string(rest[:min(max(scalarEnd(rest, 0), 1), shown)]))
}

func (p *parser) emit(dst []byte, s string) []byte {
	if p.write {
		return append(dst, s...)
	}
	return dst
}

func (p *parser) value(dst []byte) ([]byte, error) {
	switch c := p.peek(); {
	case c == '"':
		return p.string(dst)
	case c == '-' || isDigit(c):
		return p.number(dst)
	case c == '[' || c == '{':
		return p.container(dst, c)
	}
	end := scalarEnd(p.text, p.pos)
	for _, word := range [...]string{"true", "false", "null"} {
		if string(p.text[p.pos:end]) == word {
			p.pos = end
			return p.emit(dst, word), nil
		}
	}
	return nil, p.expected("JSON value")
}

func (p *parser) container(dst []byte, open byte) (out []byte, err error) {
	if p.depth++; p.depth > MaxDepth {
		return nil, errDepth
	}
	p.pos++
	if open == '[' {
		out, err = p.array(dst)
	} else {
		out, err = p.object(dst)
	}
	p.depth--
	return out, err
}

func (p *parser) array(dst []byte) (_ []byte, err error) {
	dst = p.emit(dst, "[")
	for first := true; !p.accept(']'); first = false {
		if !first {
			if !p.accept(',') {
				return nil, p.expected(`"," or "]"`)
			}
			dst = p.emit(dst, ", ")
		}
		if dst, err = p.value(dst); err != nil {
			return nil, err
		}
	}
	return p.emit(dst, "]"), nil
}

// member is where a key and its value have been written.
type member struct{ start, keyEnd, end int }

func (p *parser) object(dst []byte) (_ []byte, err error) {
	var room [16]member
	members := room[:0]
	dst = p.emit(dst, "{")
	for first := true; !p.accept('}'); first = false {
		if !first {
			if !p.accept(',') {
				return nil, p.expected(`"," or "}"`)
			}
			dst = p.emit(dst, ", ")
		}
		var m member
		if dst, m, err = p.member(dst); err != nil {
			return nil, err
		}
		if p.write {
			members = append(members, m)
		}
	}
	return p.emit(sortMembers(dst, members), "}"), nil
}

func (p *parser) member(dst []byte) (_ []byte, m member, err error) {
	if p.peek() != '"' {
		return nil, m, p.expected("string")
	}
	m.start = len(dst)
	if dst, err = p.string(dst); err != nil {
		return nil, m, err
	}
	if m.keyEnd = len(dst); !p.accept(':') {
		return nil, m, p.expected(`":"`)
	}
	dst, err = p.value(p.emit(dst, ": "))
	m.end = len(dst)
	return dst, m, err
}

// sortMembers orders the members that end dst, and keeps the last of equal keys.
func sortMembers(dst []byte, members []member) []byte {
	order := func(a, b member) int { return compareKeys(dst[a.start:a.keyEnd], dst[b.start:b.keyEnd]) }
	sorted := true
	for i := 1; i < len(members) && sorted; i++ {
		sorted = order(members[i-1], members[i]) < 0
	}
	if sorted {
		return dst
	}
	start, end := members[0].start, len(dst)
	slices.SortFunc(members, func(a, b member) int { return cmp.Or(order(a, b), b.start-a.start) })
	for _, m := range slices.CompactFunc(members, func(a, b member) bool { return order(a, b) == 0 }) {
		dst = append(append(dst, dst[m.start:m.end]...), ", "...)
	}
	return append(dst[:start], dst[end:len(dst)-len(", ")]...)
}

// compareKeys orders two quoted keys as an object stores them.
func compareKeys(a, b []byte) int {
	a, b = Unquote(a), Unquote(b)
	if len(a) != len(b) {
		return len(a) - len(b)
	}
	return bytes.Compare(a, b)
}

func (p *parser) string(dst []byte) ([]byte, error) {
	text, start := p.text, p.pos
	escaped := false
	var high byte
	i := start + 1
	for ; i < len(text) && text[i] != '"'; i++ {
		high |= text[i]
		if text[i] < ' ' {
			return nil, syntaxError("Character with value 0x%02x must be escaped.", text[i])
		}
		if text[i] == '\\' {
			_, n := escape(text[i:])
			if n == 0 {
				return nil, syntaxError("Escape sequence %q is invalid.", string(text[i:min(i+2, len(text))]))
			}
			escaped, i = true, i+n-1
		}
	}
	if p.pos = i; i == len(text) {
		return nil, p.expected(`"\""`)
	}
	p.pos++
	switch s := text[start:p.pos]; {
	case high >= utf8.RuneSelf && !utf8.Valid(s):
		return nil, sqlerr.New(sqlerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8"`)
	case !p.write:
		return dst, nil
	case escaped:
		return appendRequoted(dst, s)
	default:
		return append(dst, s...), nil
	}
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func (p *parser) number(dst []byte) ([]byte, error) {
	s := p.text[p.pos:scalarEnd(p.text, p.pos)]
	valid, exponent := scanNumber(s)
	if !valid {
		return nil, p.expected("JSON value")
	}
	p.pos += len(s)
	const surelyFits = 1000
	switch {
	case !p.write:
		return dst, nil
	case !exponent && len(s) < surelyFits && !bytes.HasPrefix(s, []byte("-0")):
		return append(dst, s...), nil
	}
	d, err := numeric.Parse(s)
	if err != nil {
		return nil, err
	}
	if dst = d.AppendText(dst); len(dst) > p.limit {
		return nil, errSize
	}
	return dst, nil
}

// scanNumber reports whether all of s is a JSON number, and whether it has an exponent.
func scanNumber(s []byte) (valid, exponent bool) {
	i := 0
	accept := func(a, b byte) bool {
		ok := i < len(s) && (s[i] == a || s[i] == b)
		if ok {
			i++
		}
		return ok
	}
	digits := func() bool {
		start := i
		for i < len(s) && isDigit(s[i]) {
			i++
		}
		return i > start
	}
	accept('-', '-')
	valid = (accept('0', '0') || digits()) && (!accept('.', '.') || digits())
	if exponent = accept('e', 'E'); exponent {
		accept('+', '-')
		valid = valid && digits()
	}
	return valid && i == len(s), exponent
}
