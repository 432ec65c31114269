package regex

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

func invalid(reason string) error {
	return sqlerr.New(sqlerr.InvalidRegularExpression, "invalid regular expression: %s", reason)
}

var errTooComplex = invalid("regular expression is too complex")

// options are what the flags of a pattern say.
type options struct {
	global, ignoreCase, expanded, literal bool
	// lineDot keeps . and [^…] from matching a newline; lineAnchors lets ^ and $ match at one.
	lineDot, lineAnchors bool
	syntax               syntax
}

func (o *options) apply(flags string) error {
	for _, flag := range flags {
		switch flag {
		case 'g':
			o.global = true
		case 'i', 'c':
			o.ignoreCase = flag == 'i'
		case 'x', 't':
			o.expanded = flag == 'x'
		case 'q':
			o.literal = true
		case 'n', 'm', 'p', 'w', 's':
			o.lineDot, o.lineAnchors = flag != 's' && flag != 'w', flag != 's' && flag != 'p'
		case 'b':
			o.syntax, o.literal = basic, false
		case 'e':
			o.syntax, o.literal = extended, false
		default:
			return sqlerr.New(sqlerr.InvalidParameterValue, `invalid regular expression option: "%c"`, flag)
		}
	}
	return nil
}

// maxDepth bounds the nesting of parentheses.
const maxDepth = 1000

type parser struct {
	options
	rest string
	// groups has each capturing group that has been opened, and nil for one not yet closed.
	groups []*node
	// looking is set within a look-ahead or a look-behind, where nothing is captured.
	looking bool
	looks   int
	depth   int
}

// pattern reads the whole pattern.
func (p *parser) pattern() (*node, error) {
	if p.literal = p.literal || p.accept("***="); !p.literal {
		if p.accept("***:") {
			p.syntax = advanced
		}
		if err := p.embeddedFlags(); err != nil {
			return nil, err
		}
	}
	if p.literal {
		whole := &node{op: opSequence}
		for _, c := range p.rest {
			whole.add(p.character(c))
		}
		return whole, nil
	}
	p.rest = p.syntax.rewritten(p.rest)
	whole, err := p.alternatives()
	if err == nil && p.rest != "" {
		err = invalid("parentheses () not balanced")
	}
	return whole, err
}

func (p *parser) embeddedFlags() error {
	if p.syntax != advanced || len(p.rest) < 3 || p.rest[:2] != "(?" || !unicode.IsLetter(rune(p.rest[2])) {
		return nil
	}
	flags, rest, closed := strings.Cut(p.rest[2:], ")")
	if p.rest = rest; !closed || strings.Contains(flags, "g") || p.apply(flags) != nil {
		return invalid("invalid embedded option")
	}
	return nil
}

func (p *parser) accept(prefix string) (ok bool) {
	p.rest, ok = strings.CutPrefix(p.rest, prefix)
	return ok
}

func (p *parser) next() rune {
	c, size := utf8.DecodeRuneInString(p.rest)
	p.rest = p.rest[size:]
	return c
}

func (p *parser) skipComments() {
	for {
		switch {
		case p.accept("(?#"):
			_, p.rest, _ = strings.Cut(p.rest, ")")
		case p.expanded && p.accept("#"):
			_, p.rest, _ = strings.Cut(p.rest, "\n")
		case p.expanded && p.rest != "" && unicode.IsSpace(rune(p.rest[0])) && p.rest[0] < utf8.RuneSelf:
			p.next()
		default:
			return
		}
	}
}

// alternatives reads up to a closing parenthesis. A choice prefers the longest match.
func (p *parser) alternatives() (*node, error) {
	if p.depth++; p.depth > maxDepth {
		return nil, errTooComplex
	}
	choice := &node{op: opChoice, traits: longest}
	for more := true; more; more = p.accept("|") {
		var pieces []piece
		for p.skipComments(); p.rest != "" && (p.rest[0] != ')' || p.syntax == extended && p.depth == 1) && p.rest[0] != '|'; p.skipComments() {
			next, err := p.piece()
			if err != nil {
				return nil, err
			}
			if pieces = append(pieces, next); len(pieces) > maxSize {
				return nil, errTooComplex
			}
		}
		b := branch(pieces)
		choice.add(b)
		choice.traits |= (choice.traits | b.traits).inherited()
	}
	if p.depth--; len(choice.parts) == 1 {
		return choice.parts[0], nil
	}
	return choice, nil
}

// piece reads a constraint, or an atom and its quantifier.
func (p *parser) piece() (piece, error) {
	if n, err := p.constraint(); n != nil || err != nil {
		return piece{atom: n, least: 1, most: 1}, err
	}
	atom, err := p.atom()
	if err != nil {
		return piece{}, err
	}
	if p.skipComments(); !p.atQuantifier() {
		return piece{atom: atom, least: 1, most: 1}, nil
	}
	return p.quantified(atom)
}

var anchors = []struct {
	text  string
	holds anchor
}{
	{"^", textStart}, {`\A`, textStart}, {"$", textEnd}, {`\Z`, textEnd}, {`\y`, wordEdge}, {`\Y`, notWordEdge},
	{`\m`, wordStart}, {"[[:<:]]", wordStart}, {`\M`, wordEnd}, {"[[:>:]]", wordEnd},
}

func (p *parser) constraint() (*node, error) {
	switch {
	case p.lineAnchors && p.accept("^"):
		return &node{op: opAnchor, anchor: lineStart, size: 1}, nil
	case p.lineAnchors && p.accept("$"):
		return &node{op: opAnchor, anchor: lineEnd, size: 1}, nil
	}
	for _, a := range anchors {
		if p.accept(a.text) {
			return &node{op: opAnchor, anchor: a.holds, size: 1}, nil
		}
	}
	for _, opening := range []string{"(?=", "(?!", "(?<=", "(?<!"} {
		if p.accept(opening) {
			outside := p.looking
			p.looking = true
			body, err := p.enclosed()
			if err != nil {
				return nil, err
			}
			p.looking = outside
			p.looks++
			n := &node{op: opLook, number: p.looks - 1, behind: opening[2] == '<', negated: strings.HasSuffix(opening, "!"), size: 1}
			return n.add(body), nil
		}
	}
	return nil, nil
}

func (p *parser) enclosed() (*node, error) {
	n, err := p.alternatives()
	if err == nil && !p.accept(")") {
		err = invalid("parentheses () not balanced")
	}
	return n, err
}

func (p *parser) atom() (*node, error) {
	if p.atQuantifier() {
		return nil, invalid("quantifier operand invalid")
	}
	set := &charSet{fold: p.ignoreCase}
	var err error
	switch c := p.next(); c {
	case '(':
		return p.group()
	case '[':
		err = p.bracket(set)
	case '.':
		p.negate(set)
	case '\\':
		if number, ok := p.referenceNumber(); ok {
			return p.reference(number)
		}
		var m member
		m, err = p.escape()
		set.add(m)
	default:
		return p.character(c), nil
	}
	return &node{op: opCharacter, set: set, size: 1}, err
}

func (p *parser) character(c rune) *node {
	return &node{op: opCharacter, set: &charSet{fold: p.ignoreCase, ranges: [][2]rune{{c, c}}}, size: 1}
}

func (p *parser) group() (*node, error) {
	if p.accept("?:") || p.looking {
		return p.enclosed()
	}
	p.groups = append(p.groups, nil)
	number := len(p.groups)
	body, err := p.enclosed()
	if err != nil {
		return nil, err
	}
	p.groups[number-1] = (&node{op: opCapture, number: number, traits: body.traits | captures}).add(body)
	return p.groups[number-1], nil
}

// referenceNumber reads the digits after a backslash, unless they are a character's in octal.
func (p *parser) referenceNumber() (int, bool) {
	rest := strings.TrimLeft(p.rest, "0123456789")
	digits := p.rest[:len(p.rest)-len(rest)]
	number, err := strconv.Atoi(digits)
	if err != nil || digits[0] == '0' || len(digits) > 1 && number > len(p.groups) {
		return 0, false
	}
	p.rest = rest
	return number, true
}

func (p *parser) reference(number int) (*node, error) {
	if p.looking || number > len(p.groups) || p.groups[number-1] == nil {
		return nil, invalid("invalid backreference number")
	}
	return (&node{op: opReference, number: number, traits: refers}).add(p.groups[number-1]), nil
}

func (p *parser) atQuantifier() bool {
	return p.rest != "" && strings.IndexByte("*+?", p.rest[0]) >= 0 ||
		len(p.rest) > 1 && p.rest[0] == '{' && p.rest[1] >= '0' && p.rest[1] <= '9'
}

func (p *parser) quantified(atom *node) (q piece, err error) {
	q = piece{atom: atom, most: unbounded, prefers: longest}
	switch p.next() {
	case '+':
		q.least = 1
	case '?':
		q.most = 1
	case '{':
		if q.least, err = p.count(); !p.accept(",") {
			q.most, q.prefers = q.least, 0
		} else if err == nil && p.rest != "" && p.rest[0] != '}' {
			q.most, err = p.count()
		}
		switch {
		case err == nil && p.rest == "":
			return q, invalid("braces {} not balanced")
		case err != nil || q.least > q.most || !p.accept("}"):
			return q, invalid("invalid repetition count(s)")
		}
	}
	if p.accept("?") && q.prefers != 0 {
		q.prefers = shortest
	}
	return q, nil
}

func (p *parser) count() (int, error) {
	rest := strings.TrimLeft(p.rest, "0123456789")
	n, err := strconv.ParseUint(p.rest[:len(p.rest)-len(rest)], 10, 8)
	p.rest = rest
	return int(n), err
}
