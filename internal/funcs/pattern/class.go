package pattern

import (
	"regexp/syntax"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// classes has the members of each named class, as they go between brackets.
var classes = map[string]string{
	"alnum": `\pL\p{Nd}`, "alpha": `\pL`, "ascii": `[:ascii:]`, "blank": `[:blank:]`, "cntrl": `\p{Cc}`, "digit": `\d`,
	"graph": `\pL\pM\pN\pP\pS`, "lower": `\p{Ll}`, "print": `\pL\pM\pN\pP\pS\p{Zs}`, "punct": `\pP\pS`,
	"space": `[:space:]`, "upper": `\p{Lu}`, "word": `\pL\p{Nd}_`, "xdigit": `[:xdigit:]`,
}

// nonWord lists the ranges of \W, since brackets cannot hold the negation of a union.
var nonWord = sync.OnceValue(func() string {
	parsed, err := syntax.Parse("[^"+classes["word"]+"]", syntax.Perl)
	if err != nil {
		panic(err)
	}
	var b strings.Builder
	for i := 0; i < len(parsed.Rune); i += 2 {
		b.WriteString(quoted(parsed.Rune[i]) + "-" + quoted(parsed.Rune[i+1]))
	}
	return b.String()
})

// bracket reads what follows an opening bracket.
func (t *translator) bracket() error {
	t.emit("[")
	if t.accept("^") {
		if t.emit("^"); t.lineDot {
			t.emit(`\n`)
		}
	}
	for first := true; first || !t.accept("]"); first = false {
		member, err := t.member()
		if err != nil {
			return err
		}
		if t.emit(member); strings.HasPrefix(t.rest, "-]") || !t.accept("-") {
			continue
		}
		last, err := t.member()
		if err != nil {
			return err
		}
		if !isSingle(member) || !isSingle(last) {
			return invalid("invalid character range")
		}
		t.emit("-" + last)
	}
	t.emit("]")
	return nil
}

func isSingle(member string) bool {
	return strings.HasPrefix(member, `\x{`) && !strings.Contains(member, "-")
}

func (t *translator) member() (string, error) {
	switch {
	case t.rest == "":
		return "", invalid("brackets [] not balanced")
	case t.accept(`\`):
		return t.escape()
	case t.accept("[.") || t.accept("[="):
		c := t.next()
		if !t.accept(".]") && !t.accept("=]") {
			return "", unsupported("a named collating element")
		}
		return quoted(c), nil
	case t.accept("[:"):
		name, rest, closed := strings.Cut(t.rest, ":]")
		if t.rest = rest; !closed {
			return "", invalid("brackets [] not balanced")
		}
		if class, ok := classes[name]; ok {
			return class, nil
		}
		return "", invalid("invalid character class")
	}
	return quoted(t.next()), nil
}

// escape reads what follows a backslash, and returns it as members of a class.
func (t *translator) escape() (string, error) {
	const letters, controls = "abBefnrtv", "\a\b\\\x1b\f\n\r\t\v"
	if t.rest == "" {
		return "", invalid(`invalid escape \ sequence`)
	}
	c := t.next()
	if i := strings.IndexRune(letters, c); i >= 0 {
		return quoted(rune(controls[i])), nil
	}
	switch c {
	case 'd', 'D':
		return `\` + string(c), nil
	case 's':
		return classes["space"], nil
	case 'S':
		return "[:^space:]", nil
	case 'w':
		return classes["word"], nil
	case 'W':
		return nonWord(), nil
	case 'c':
		return quoted(t.next() & 0x1f), nil
	case 'u':
		return t.code(16, 4, 4)
	case 'U':
		return t.code(16, 8, 8)
	case 'x':
		return t.code(16, 1, 8)
	case '0':
		return t.code(8, 0, 2)
	}
	switch {
	case c >= '1' && c <= '9':
		return "", unsupported("a back reference")
	case c < unicode.MaxASCII && unicode.IsLetter(c):
		return "", invalid(`invalid escape \ sequence`)
	}
	return quoted(c), nil
}

// code reads the number of a character.
func (t *translator) code(base, fewest, most int) (string, error) {
	n, digits := uint64(0), 0
	for ; digits < most && t.rest != ""; digits++ {
		d, err := strconv.ParseUint(t.rest[:1], base, 8)
		if err != nil {
			break
		}
		n, t.rest = n*uint64(base)+d, t.rest[1:]
	}
	if digits < fewest || n > unicode.MaxRune {
		return "", invalid(`invalid escape \ sequence`)
	}
	return quoted(rune(n)), nil
}
