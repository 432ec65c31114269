package cql

import (
	"strings"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/keyword"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// maxNameLen is the number of bytes of a name that count.
const maxNameLen = 63

type tokenKind uint8

const (
	endToken      tokenKind = iota
	errorToken              // the lexer's err says why
	wordToken               // a keyword, or a name without quotes
	quotedToken             // a name in double quotes
	stringToken             // any form of string constant
	bitsToken               // B'…' or X'…'
	intToken                // digits
	numericToken            // a number with a point or an exponent
	paramToken              // $n; text is n
	operatorToken           // a run of operator characters
	symbolToken             // punctuation, or a character with no meaning
)

type token struct {
	// text is the token's value: folded, unquoted and unescaped.
	text string
	// key is text for a word, an operator or a symbol, and otherwise empty, so
	// that one comparison finds a keyword and never takes a string for it.
	key        string
	start, end int // 0-based offsets
	kind       tokenKind
	category   keyword.Category // of a word
	needsAs    bool             // a word that is not a bare label
}

// lexer reads one token at a time and keeps none, so a copy of it looks ahead.
// A bad token is only reported if the parser reaches it.
type lexer struct {
	src string
	off int
	err *sqlerr.Error
}

// at returns the byte at offset i, or 0 past the end.
func (l *lexer) at(i int) byte {
	if i < len(l.src) {
		return l.src[i]
	}
	return 0
}

func (l *lexer) scan(t *token) {
	closed := l.skipSpace()
	*t = token{start: l.off}
	switch c := l.at(l.off); {
	case !closed:
		l.off = len(l.src)
		l.failNear(t, "unterminated /* comment")
	case l.off == len(l.src):
	case c == ',' || c == '(' || c == ')':
		l.symbol(t, 1)
	case isDigit(c) || c == '.' && isDigit(l.at(l.off+1)):
		l.number(t)
	case c == '\'':
		l.plainString(t)
	case c == '"':
		l.quotedName(t)
	case isNameStart(c):
		if !l.prefixed(t) {
			l.word(t)
		}
	case c == '$':
		l.dollar(t)
	case isOperatorChar(c):
		l.operator(t)
	case c == ':' && (l.at(l.off+1) == ':' || l.at(l.off+1) == '='), c == '.' && l.at(l.off+1) == '.':
		l.symbol(t, 2)
	default:
		l.symbol(t, 1)
	}
	t.end = l.off
}

// skipSpace skips white space and comments. It stops at a comment that never
// ends, and returns false.
func (l *lexer) skipSpace() bool {
	for {
		switch c := l.at(l.off); {
		case isSpace(c):
			l.off++
		case c == '-' && l.at(l.off+1) == '-':
			l.off = l.lineEnd(l.off)
		case c == '/' && l.at(l.off+1) == '*':
			if !l.skipBlockComment() {
				return false
			}
		default:
			return true
		}
	}
}

func (l *lexer) lineEnd(from int) int {
	if n := strings.IndexAny(l.src[from:], "\n\r"); n >= 0 {
		return from + n
	}
	return len(l.src)
}

func (l *lexer) skipBlockComment() bool {
	depth := 0
	for i := l.off; i+1 < len(l.src); i++ {
		switch l.src[i : i+2] {
		case "/*":
			depth++
			i++
		case "*/":
			depth--
			i++
		}
		if depth == 0 {
			l.off = i + 1
			return true
		}
	}
	return false
}

func (l *lexer) symbol(t *token, n int) {
	t.kind, t.text = symbolToken, l.src[l.off:l.off+n]
	t.key = t.text
	l.off += n
}

func (l *lexer) word(t *token) {
	for isNameChar(l.at(l.off)) {
		l.off++
	}
	raw := l.src[t.start:l.off]
	if !l.checkEncoding(t, raw) {
		return
	}
	raw = truncateName(raw)
	var buf [maxNameLen]byte
	folded := buf[:len(raw)]
	for i := range folded {
		folded[i] = lower(raw[i])
	}
	t.kind, t.category, t.text = wordToken, keyword.Unreserved, raw
	if k, ok := keyword.Lookup(string(folded)); ok {
		t.text, t.category, t.needsAs = k.Word, k.Category, !k.BareLabel
	} else if string(folded) != raw {
		t.text = string(folded)
	}
	t.key = t.text
}

func truncateName(name string) string {
	if len(name) <= maxNameLen {
		return name
	}
	n := maxNameLen
	for n > 0 && !utf8.RuneStart(name[n]) {
		n--
	}
	return name[:n]
}

func (l *lexer) skipDigits() {
	for isDigit(l.at(l.off)) {
		l.off++
	}
}

func (l *lexer) number(t *token) {
	t.kind = intToken
	l.skipDigits()
	if l.at(l.off) == '.' && l.at(l.off+1) != '.' {
		t.kind = numericToken
		l.off++
		l.skipDigits()
	}
	if lower(l.at(l.off)) == 'e' {
		digits := l.off + 1
		if c := l.at(digits); c == '+' || c == '-' {
			digits++
		}
		if isDigit(l.at(digits)) {
			t.kind, l.off = numericToken, digits
			l.skipDigits()
		}
	}
	t.text = l.src[t.start:l.off]
	l.refuseJunk(t, "trailing junk after numeric literal")
}

func (l *lexer) refuseJunk(t *token, message string) {
	if !isNameStart(l.at(l.off)) {
		return
	}
	for isNameChar(l.at(l.off)) {
		l.off++
	}
	l.failNear(t, message)
	l.err.Hint = "Put a space between a number and the word after it."
}

// operator takes the longest run of operator characters that starts no comment.
// So that a*-b means what it does in standard SQL, the run may end in + or -
// only if it has a character that the standard's operators lack.
func (l *lexer) operator(t *token) {
	end := l.off + 1
	for end-l.off <= 2*maxNameLen && isOperatorChar(l.at(end)) &&
		!strings.HasPrefix(l.src[end:], "--") && !strings.HasPrefix(l.src[end:], "/*") {
		end++
	}
	op := l.src[l.off:end]
	if len(op) > 1 && !strings.ContainsAny(op, "~!@#%^&|?") {
		op = op[:max(1, len(strings.TrimRight(op, "+-")))]
	}
	l.symbol(t, len(op))
	switch {
	case len(op) > maxNameLen:
		l.failNear(t, "operator too long")
	case op == "!=":
		t.kind, t.text, t.key = operatorToken, "<>", "<>"
	case op != "=>":
		t.kind = operatorToken
	}
}

// fail turns t into a bad token.
func (l *lexer) fail(t *token, err *sqlerr.Error) {
	t.kind, t.key, l.err = errorToken, "", err.At(t.start+1)
}

func (l *lexer) failNear(t *token, message string) {
	l.fail(t, errorNear(message, l.src[t.start:l.off]))
}

// errorNear quotes the offending text, but not all of a string that ran away.
func errorNear(message, text string) *sqlerr.Error {
	const limit = 200
	if len(text) > limit {
		text = text[:limit] + "..."
	}
	text = strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", `\0`), "?")
	return sqlerr.New(sqlerr.SyntaxError, `%s at or near "%s"`, message, text)
}

// checkEncoding fails t unless text is UTF-8 without a zero byte.
func (l *lexer) checkEncoding(t *token, text string) bool {
	for i := 0; i < len(text); i++ {
		if c := text[i]; c != 0 && c < utf8.RuneSelf {
			continue
		}
		_, size := utf8.DecodeRuneInString(text[i:])
		if size == 1 {
			l.fail(t, sqlerr.New(sqlerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8": 0x%02x`, text[i]))
			return false
		}
		i += size - 1
	}
	return true
}

func isSpace(c byte) bool     { return c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\f' }
func isDigit(c byte) bool     { return '0' <= c && c <= '9' }
func isLetter(c byte) bool    { return 'a' <= lower(c) && lower(c) <= 'z' }
func isNameStart(c byte) bool { return isLetter(c) || c == '_' || c >= utf8.RuneSelf }
func isNameChar(c byte) bool  { return isNameStart(c) || isDigit(c) || c == '$' }

// isOperatorChar leaves out the backtick. PostgreSQL allows it in operators but
// has none that uses it, and as a stray symbol it gets a better error.
func isOperatorChar(c byte) bool { return strings.IndexByte("+-*/<>=~!@#%^&|?", c) >= 0 }

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}
