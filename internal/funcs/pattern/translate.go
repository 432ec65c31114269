package pattern

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

func invalid(reason string) error {
	return sqlerr.New(sqlerr.InvalidRegularExpression, "invalid regular expression: %s", reason)
}

func unsupported(what string) error {
	return sqlerr.Unsupported(what+" in a regular expression",
		"Patterns are matched in linear time, which rules this out. Use several simpler patterns.")
}

// options are what the flags of a pattern say.
type options struct {
	global, ignoreCase, expanded, literal bool
	// lineDot keeps . and [^…] from matching a newline; lineAnchors lets ^ and $ match at one.
	lineDot, lineAnchors bool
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
		case 'b', 'e':
			return sqlerr.Unsupported("the basic or extended syntax of regular expressions", "Leave the flag out.")
		default:
			return sqlerr.New(sqlerr.InvalidParameterValue, `invalid regular expression option: "%c"`, flag)
		}
	}
	return nil
}

// preference is whether a part of a pattern wants the longest match or the shortest.
type preference uint8

const (
	indifferent preference = iota
	longest
	shortest
)

// maxDepth bounds the recursion; Go's parser has the same limit.
const maxDepth = 1000

// translator rewrites one of PostgreSQL's patterns in the syntax of Go.
type translator struct {
	options
	rest string
	out  []byte
	// lazy makes every quantifier reluctant.
	lazy bool
	// greedy is set once a greedy quantifier is met.
	greedy bool
	// looksBack is set if a match depends on the text before it.
	looksBack bool
	// afterWord is set while the last atom may be a character of a word.
	afterWord bool
}

var embeddedFlags = regexp.MustCompile(`^\(\?([a-zA-Z]+)\)`)

// translate reads the whole pattern, and returns its preference.
func (t *translator) translate() (preference, error) {
	if !t.literal {
		t.literal = t.accept("***=")
	}
	if !t.literal {
		t.accept("***:")
		if m := embeddedFlags.FindStringSubmatch(t.rest); m != nil {
			if t.rest = t.rest[len(m[0]):]; strings.Contains(m[1], "g") || t.apply(m[1]) != nil {
				return 0, invalid("invalid embedded option")
			}
		}
	}
	if t.ignoreCase {
		t.emit("(?i)")
	}
	if t.literal {
		t.emit(regexp.QuoteMeta(t.rest))
		return indifferent, nil
	}
	p, err := t.alternatives(0)
	if err == nil && t.rest != "" {
		err = invalid("parentheses () not balanced")
	}
	return p, err
}

func (t *translator) emit(s string) { t.out = append(t.out, s...) }

func (t *translator) accept(prefix string) (ok bool) {
	t.rest, ok = strings.CutPrefix(t.rest, prefix)
	return ok
}

func (t *translator) next() rune {
	c, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	return c
}

func (t *translator) skipComments() {
	for {
		switch {
		case t.accept("(?#"):
			_, t.rest, _ = strings.Cut(t.rest, ")")
		case t.expanded && t.accept("#"):
			_, t.rest, _ = strings.Cut(t.rest, "\n")
		case t.expanded && t.rest != "" && unicode.IsSpace(rune(t.rest[0])) && t.rest[0] < utf8.RuneSelf:
			t.next()
		default:
			return
		}
	}
}

// alternatives reads up to a closing parenthesis. A choice prefers the longest
// match, and a sequence what its first part with a preference does.
func (t *translator) alternatives(depth int) (preference, error) {
	if depth > maxDepth {
		return 0, invalid("regular expression is too complex")
	}
	whole := indifferent
	for t.skipComments(); t.rest != "" && t.rest[0] != ')'; t.skipComments() {
		if t.accept("|") {
			t.emit("|")
			whole = longest
			continue
		}
		p, err := t.piece(depth)
		if err != nil {
			return 0, err
		}
		if whole == indifferent {
			whole = p
		}
	}
	return whole, nil
}

// piece reads a constraint, or an atom and its quantifier.
func (t *translator) piece(depth int) (preference, error) {
	if ok, err := t.constraint(); ok {
		return indifferent, err
	}
	p, err := t.atom(depth)
	if err != nil {
		return 0, err
	}
	t.skipComments()
	if !t.atQuantifier() {
		return p, nil
	}
	return t.quantifier(p)
}

func (t *translator) constraint() (bool, error) {
	switch {
	case t.lineAnchors && t.accept("^"):
		t.emit("(?m:^)")
	case t.lineAnchors && t.accept("$"):
		t.emit("(?m:$)")
	case t.accept("^") || t.accept(`\A`):
		t.emit(`\A`)
	case t.accept("$") || t.accept(`\Z`):
		t.emit(`\z`)
	case t.accept(`\y`):
		t.emit(`\b`)
	case t.accept(`\Y`):
		t.emit(`\B`)
	case t.accept(`\m`) || t.accept("[[:<:]]"):
		return true, t.wordEdge(startsWord(t.rest))
	case t.accept(`\M`) || t.accept("[[:>:]]"):
		return true, t.wordEdge(t.afterWord)
	default:
		return false, nil
	}
	t.looksBack = true
	return true, nil
}

// wordEdge writes the start or the end of a word as a plain boundary, which is
// the same thing beside an atom that matches part of a word.
func (t *translator) wordEdge(besideWord bool) error {
	if !besideWord {
		return sqlerr.Unsupported(`\m or \M away from a word in a regular expression`, `Use \y, which matches at either end of a word.`)
	}
	t.emit(`\b`)
	t.looksBack = true
	return nil
}

func startsWord(pattern string) bool {
	c, _ := utf8.DecodeRuneInString(pattern)
	return c == '(' || c == '[' || c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c) ||
		strings.HasPrefix(pattern, `\w`) || strings.HasPrefix(pattern, `\d`)
}

func (t *translator) atom(depth int) (preference, error) {
	start := t.rest
	defer func() { t.afterWord = startsWord(start) }()
	if t.atQuantifier() {
		return 0, invalid("quantifier operand invalid")
	}
	switch c := t.next(); {
	case c == '(':
		return t.group(depth)
	case c == '[':
		return indifferent, t.bracket()
	case c == '\\':
		class, err := t.escape()
		t.emit("[" + class + "]")
		return indifferent, err
	case c == '.' && t.lineDot:
		t.emit(".")
	case c == '.':
		t.emit("(?s:.)")
	default:
		t.emit(quoted(c))
	}
	return indifferent, nil
}

func quoted(c rune) string { return fmt.Sprintf(`\x{%x}`, c) }

func (t *translator) group(depth int) (preference, error) {
	switch {
	case t.accept("?=") || t.accept("?!") || t.accept("?<=") || t.accept("?<!"):
		return 0, unsupported("looking ahead or behind")
	case t.accept("?:"):
		t.emit("(?:")
	default:
		t.emit("(")
	}
	p, err := t.alternatives(depth + 1)
	if err == nil && !t.accept(")") {
		err = invalid("parentheses () not balanced")
	}
	t.emit(")")
	return p, err
}

func (t *translator) atQuantifier() bool {
	return t.rest != "" && strings.IndexByte("*+?", t.rest[0]) >= 0 ||
		len(t.rest) > 1 && t.rest[0] == '{' && t.rest[1] >= '0' && t.rest[1] <= '9'
}

func (t *translator) quantifier(ofAtom preference) (preference, error) {
	q := string(t.next())
	if q == "{" {
		bounds, rest, closed := strings.Cut(t.rest, "}")
		if !closed {
			return 0, invalid("braces {} not balanced")
		}
		if t.rest, q = rest, "{"+bounds+"}"; !validBounds(bounds) {
			return 0, invalid("invalid repetition count(s)")
		}
	}
	reluctant := t.accept("?")
	if q == "{1,1}" && reluctant {
		t.shorten()
	}
	if t.emit(q); reluctant || t.lazy {
		t.emit("?")
	}
	switch {
	case q[0] == '{' && !strings.Contains(q, ","):
		return ofAtom, nil
	case reluctant:
		return shortest, nil
	}
	t.greedy = true
	return longest, nil
}

// shorten makes the group that was just written match as little as it can, which
// is what {1,1}? after it means.
func (t *translator) shorten() {
	start := len(t.out) - 1
	for depth := 0; ; start-- {
		switch t.out[start] {
		case ')':
			depth++
		case '(':
			depth--
		}
		if depth == 0 {
			break
		}
	}
	t.out = append(t.out[:start:start], greedyRepeat.ReplaceAll(t.out[start:], []byte("$1?"))...)
}

// greedyRepeat can be this simple because literals are written as numbers.
var greedyRepeat = regexp.MustCompile(`([*+]|,\d*\})\??`)

func validBounds(bounds string) bool {
	from, to, _ := strings.Cut(bounds, ",")
	least, err := strconv.ParseUint(from, 10, 8)
	if err != nil || to == "" {
		return err == nil
	}
	most, err := strconv.ParseUint(to, 10, 8)
	return err == nil && least <= most
}
