package regex

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// charSet is the characters that an atom matches.
type charSet struct {
	ranges        [][2]rune
	classes       []func(rune) bool
	negated, fold bool
}

func (s *charSet) has(c rune) bool {
	return (s.lists(c) || s.fold && (s.lists(unicode.ToLower(c)) || s.lists(unicode.ToUpper(c)))) != s.negated
}

func (s *charSet) lists(c rune) bool {
	return slices.ContainsFunc(s.ranges, func(r [2]rune) bool { return r[0] <= c && c <= r[1] }) ||
		slices.ContainsFunc(s.classes, func(class func(rune) bool) bool { return class(c) })
}

// member is a class, or else one character.
type member struct {
	class func(rune) bool
	char  rune
}

func (s *charSet) add(m member) {
	if m.class != nil {
		s.classes = append(s.classes, m.class)
	} else {
		s.ranges = append(s.ranges, [2]rune{m.char, m.char})
	}
}

func isDigit(c rune) bool        { return c >= '0' && c <= '9' }
func isAlphanumeric(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }
func isWord(c rune) bool         { return c == '_' || isAlphanumeric(c) }
func isSpace(c rune) bool {
	return unicode.IsSpace(c) && !strings.ContainsRune("\u00a0\u2007\u202f", c)
}
func isGraphic(c rune) bool { return unicode.IsGraphic(c) && !isSpace(c) }

var classes = map[string]func(rune) bool{
	"alnum": isAlphanumeric, "alpha": unicode.IsLetter, "cntrl": unicode.IsControl, "digit": isDigit, "graph": isGraphic,
	"lower": unicode.IsLower, "print": unicode.IsGraphic, "space": isSpace, "upper": unicode.IsUpper, "word": isWord,
	"ascii":  func(c rune) bool { return c <= unicode.MaxASCII },
	"blank":  func(c rune) bool { return c == ' ' || c == '\t' },
	"punct":  func(c rune) bool { return isGraphic(c) && !isAlphanumeric(c) },
	"xdigit": func(c rune) bool { return unicode.Is(unicode.ASCII_Hex_Digit, c) },
}

var shorthands = map[rune]func(rune) bool{'d': isDigit, 's': isSpace, 'w': isWord}

func (p *parser) negate(set *charSet) {
	if set.negated = true; p.lineDot {
		set.add(member{char: '\n'})
	}
}

// bracket reads what follows an opening bracket.
func (p *parser) bracket(set *charSet) error {
	if p.accept("^") {
		p.negate(set)
	}
	for first := true; first || !p.accept("]"); first = false {
		low, err := p.member()
		if err != nil {
			return err
		}
		if strings.HasPrefix(p.rest, "-]") || !p.accept("-") {
			set.add(low)
			continue
		}
		high, err := p.member()
		if err != nil {
			return err
		}
		if low.class != nil || high.class != nil || low.char > high.char || strings.HasPrefix(p.rest, "-") && !strings.HasPrefix(p.rest, "-]") {
			return invalid("invalid character range")
		}
		set.ranges = append(set.ranges, [2]rune{low.char, high.char})
	}
	return nil
}

func (p *parser) member() (member, error) {
	switch {
	case p.rest == "":
		return member{}, invalid("brackets [] not balanced")
	case p.accept(`\`):
		if _, ok := p.referenceNumber(); ok {
			return member{}, errEscape
		}
		return p.escape()
	case p.accept("[.") || p.accept("[="):
		c := p.next()
		if !p.accept(".]") && !p.accept("=]") {
			return member{}, sqlerr.Unsupported("a named collating element in a regular expression", "Write the character itself.")
		}
		return member{char: c}, nil
	case p.accept("[:"):
		name, rest, closed := strings.Cut(p.rest, ":]")
		if p.rest = rest; !closed {
			return member{}, invalid("brackets [] not balanced")
		}
		if p.ignoreCase && (name == "upper" || name == "lower") {
			name = "alpha"
		}
		if class, ok := classes[name]; ok {
			return member{class: class}, nil
		}
		return member{}, invalid("invalid character class")
	}
	return member{char: p.next()}, nil
}

var errEscape = invalid(`invalid escape \ sequence`)

// escape reads what follows a backslash.
func (p *parser) escape() (member, error) {
	const letters, controls = "abBefnrtv", "\a\b\\\x1b\f\n\r\t\v"
	switch {
	case p.rest == "" || p.rest == "c":
		return member{}, errEscape
	case p.rest[0] >= '0' && p.rest[0] <= '3':
		return p.code(8, 1, 3)
	case isDigit(rune(p.rest[0])):
		return p.code(8, 1, 2)
	}
	c := p.next()
	if i := strings.IndexRune(letters, c); i >= 0 {
		return member{char: rune(controls[i])}, nil
	}
	switch c {
	case 'd', 's', 'w':
		return member{class: shorthands[c]}, nil
	case 'D', 'S', 'W':
		class := shorthands[unicode.ToLower(c)]
		return member{class: func(c rune) bool { return !class(c) }}, nil
	case 'c':
		return member{char: p.next() & 0x1f}, nil
	case 'u':
		return p.code(16, 4, 4)
	case 'U':
		return p.code(16, 8, 8)
	case 'x':
		return p.code(16, 1, 8)
	}
	if c < unicode.MaxASCII && unicode.IsLetter(c) {
		return member{}, errEscape
	}
	return member{char: c}, nil
}

// code reads the number of a character.
func (p *parser) code(base, fewest, most int) (member, error) {
	n, digits := uint64(0), 0
	for ; digits < most && p.rest != ""; digits++ {
		d, err := strconv.ParseUint(p.rest[:1], base, 8)
		if err != nil {
			break
		}
		n, p.rest = n*uint64(base)+d, p.rest[1:]
	}
	if digits < fewest || n > unicode.MaxRune {
		return member{}, errEscape
	}
	return member{char: rune(n)}, nil
}
