package cql

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/keyword"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// prefixed reads E'…', B'…', X'…', N'…', U&'…' or U&"…", if one starts here.
func (l *lexer) prefixed(t *token) bool {
	letter, next := lower(l.src[l.off]), l.at(l.off+1)
	switch {
	case letter == 'e' && next == '\'':
		l.off++
		l.escapeString(t)
	case (letter == 'b' || letter == 'x') && next == '\'':
		l.off++
		if l.plainString(t); t.kind == stringToken {
			t.kind, t.text = bitsToken, string(rune(letter))+t.text
		}
	case letter == 'n' && next == '\'':
		// N'x' is the typed literal NCHAR 'x'.
		l.off++
		t.kind, t.category, t.text, t.key = wordToken, keyword.ColumnKeyword, "nchar", "nchar"
	case letter == 'u' && next == '&' && (l.at(l.off+2) == '\'' || l.at(l.off+2) == '"'):
		l.off += 2
		l.unicodeQuoted(t)
	default:
		return false
	}
	return true
}

// closingQuote finds the end of the quoted text that opens at l.off, or returns
// -1. It also reports whether a doubled quote lies within.
func (l *lexer) closingQuote(backslashes bool) (end int, doubled bool) {
	quote := l.src[l.off]
	for i := l.off + 1; i < len(l.src); i++ {
		switch c := l.src[i]; {
		case c == quote && l.at(i+1) == quote:
			doubled = true
			i++
		case c == quote:
			return i, doubled
		case c == '\\' && backslashes:
			i++
		}
	}
	return -1, false
}

// piece reads one pair of quotes into t.text. With backslashes, the text is left
// as it was written.
func (l *lexer) piece(t *token, backslashes bool) bool {
	quote := l.src[l.off : l.off+1]
	end, doubled := l.closingQuote(backslashes)
	if end < 0 {
		l.off = len(l.src)
		if quote == `"` {
			l.failNear(t, "unterminated quoted identifier")
		} else {
			l.failNear(t, "unterminated quoted string")
		}
		return false
	}
	t.text, l.off = l.src[l.off+1:end], end+1
	if doubled && !backslashes {
		t.text = strings.ReplaceAll(t.text, quote+quote, quote)
	}
	return true
}

// continues moves to the next quote if only white space with a line break, and
// line comments, lie before it: the string then goes on.
func (l *lexer) continues() bool {
	newline := false
	for i := l.off; ; {
		switch c := l.at(i); {
		case isSpace(c):
			newline = newline || c == '\n' || c == '\r'
			i++
		case c == '-' && l.at(i+1) == '-':
			i = l.lineEnd(i)
		case c == '\'' && newline:
			l.off = i
			return true
		default:
			return false
		}
	}
}

func (l *lexer) plainString(t *token) {
	if !l.piece(t, false) {
		return
	}
	if l.continues() {
		text := []byte(t.text)
		for more := true; more; more = l.continues() {
			if !l.piece(t, false) {
				return
			}
			text = append(text, t.text...)
		}
		t.text = string(text)
	}
	t.kind = stringToken
	l.checkEncoding(t, t.text)
}

func (l *lexer) escapeString(t *token) {
	var u unescaper
	for more := true; more; more = l.continues() {
		if !l.piece(t, true) {
			return
		}
		u.backslashes(t.text)
	}
	t.kind = stringToken
	l.finishEscapes(t, &u)
}

func (l *lexer) finishEscapes(t *token, u *unescaper) {
	u.endPair()
	if u.err != nil {
		l.fail(t, u.err)
		return
	}
	t.text = string(u.out)
	l.checkEncoding(t, t.text)
}

// quotedName leaves the name whole: a duration in double quotes is no name, so
// the parser truncates.
func (l *lexer) quotedName(t *token) {
	if !l.piece(t, false) {
		return
	}
	t.kind = quotedToken
	if t.text == "" {
		l.failNear(t, "zero-length delimited identifier")
		return
	}
	l.checkEncoding(t, t.text)
}

func (l *lexer) unicodeQuoted(t *token) {
	if l.src[l.off] == '"' {
		l.quotedName(t)
	} else {
		l.plainString(t)
	}
	if t.kind == errorToken {
		return
	}
	escape, ok := l.unicodeEscapeChar()
	if !ok {
		l.failNear(t, "invalid Unicode escape character")
		return
	}
	var u unescaper
	u.unicode(t.text, escape)
	l.finishEscapes(t, &u)
}

// unicodeEscapeChar reads an optional UESCAPE 'c'.
func (l *lexer) unicodeEscapeChar() (escape byte, ok bool) {
	const keyword = "uescape"
	ahead := *l
	ahead.skipSpace()
	end := ahead.off + len(keyword)
	if end > len(l.src) || !strings.EqualFold(l.src[ahead.off:end], keyword) || isNameChar(l.at(end)) {
		return '\\', true
	}
	l.off = end
	l.skipSpace()
	var t token
	if l.at(l.off) == '\'' {
		l.plainString(&t)
	}
	if t.kind != stringToken || len(t.text) != 1 {
		return 0, false
	}
	c := t.text[0]
	return c, !isHex(c) && !isSpace(c) && c != '+' && c != '\'' && c != '"'
}

// dollar reads $1, $tag$…$tag$, or a lone $.
func (l *lexer) dollar(t *token) {
	if isDigit(l.at(l.off + 1)) {
		l.off++
		l.skipDigits()
		t.kind, t.text = paramToken, l.src[t.start+1:l.off]
		l.refuseJunk(t, "trailing junk after parameter")
		return
	}
	end := l.off + 1
	for isNameChar(l.at(end)) && l.at(end) != '$' {
		end++
	}
	if l.at(end) != '$' {
		l.symbol(t, 1)
		return
	}
	tag := l.src[l.off : end+1]
	text, rest, closed := strings.Cut(l.src[end+1:], tag)
	l.off = len(l.src) - len(rest)
	if !closed {
		l.failNear(t, "unterminated dollar-quoted string")
		return
	}
	t.kind, t.text = stringToken, text
	l.checkEncoding(t, text)
}

// unescaper collects the value of a string with escapes, and its first error.
type unescaper struct {
	out  []byte
	high rune // the first half of a surrogate pair, while the second is due
	err  *sqlerr.Error
}

func (u *unescaper) fail(err *sqlerr.Error) {
	if u.err == nil {
		u.err = err
	}
}

func (u *unescaper) endPair() {
	if u.high != 0 {
		u.fail(sqlerr.New(sqlerr.SyntaxError, "invalid Unicode surrogate pair"))
	}
}

func (u *unescaper) add(c byte) {
	u.endPair()
	u.out = append(u.out, c)
}

// addCodePoint takes n hexadecimal digits from the start of s, if it has them.
func (u *unescaper) addCodePoint(s string, n int) bool {
	if countWhile(s, n, isHex) < n {
		return false
	}
	value, err := strconv.ParseInt(s[:n], 16, 32)
	r := rune(value)
	switch {
	case err != nil || r == 0 || r > utf8.MaxRune:
		u.fail(sqlerr.New(sqlerr.SyntaxError, "invalid Unicode escape value"))
	case !utf16.IsSurrogate(r):
		u.endPair()
		u.out = utf8.AppendRune(u.out, r)
	case u.high == 0:
		u.high = r
	default:
		if pair := utf16.DecodeRune(u.high, r); pair != utf8.RuneError {
			u.out, u.high = utf8.AppendRune(u.out, pair), 0
		}
		u.endPair()
	}
	return true
}

// backslashes decodes the inside of E'…'.
func (u *unescaper) backslashes(s string) {
	for i := 0; i < len(s) && u.err == nil; i++ {
		switch s[i] {
		case '\\':
			i += u.backslash(s[i+1:])
		case '\'':
			u.add('\'')
			i++
		default:
			u.add(s[i])
		}
	}
}

// backslash decodes the escape at the start of s, and returns its length.
func (u *unescaper) backslash(s string) int {
	c := s[0]
	if n := countWhile(s, 3, isOctal); n > 0 {
		u.addByte(s[:n], 8)
		return n
	}
	if n := countWhile(s[1:], 2, isHex); c == 'x' && n > 0 {
		u.addByte(s[1:1+n], 16)
		return 1 + n
	}
	if lower(c) == 'u' {
		n := 4
		if c == 'U' {
			n = 8
		}
		if !u.addCodePoint(s[1:], n) {
			u.fail(sqlerr.New(sqlerr.InvalidEscapeSequence, "invalid Unicode escape").
				WithHint(`Unicode escapes must be \uXXXX or \UXXXXXXXX.`))
		}
		return 1 + n
	}
	if i := strings.IndexByte("bfnrt", c); i >= 0 {
		c = "\b\f\n\r\t"[i]
	}
	u.add(c)
	return 1
}

// addByte takes up to three digits that are known to be valid. \777 wraps.
func (u *unescaper) addByte(digits string, base int) {
	value, _ := strconv.ParseUint(digits, base, 16)
	u.add(byte(value & 0xff))
}

// unicode decodes the inside of U&'…'.
func (u *unescaper) unicode(s string, escape byte) {
	for i := 0; i < len(s) && u.err == nil; i++ {
		switch rest := s[i+1:]; {
		case s[i] != escape:
			u.add(s[i])
		case rest != "" && rest[0] == escape:
			u.add(escape)
			i++
		case u.addCodePoint(rest, 4):
			i += 4
		case rest != "" && rest[0] == '+' && u.addCodePoint(rest[1:], 6):
			i += 7
		default:
			u.fail(sqlerr.New(sqlerr.SyntaxError, "invalid Unicode escape").
				WithHint(`Unicode escapes must be \XXXX or \+XXXXXX.`))
		}
	}
}

// countWhile counts the leading bytes of s that pass test, up to limit.
func countWhile(s string, limit int, test func(byte) bool) int {
	n := 0
	for n < min(limit, len(s)) && test(s[n]) {
		n++
	}
	return n
}

func isOctal(c byte) bool { return '0' <= c && c <= '7' }
func isHex(c byte) bool   { return isDigit(c) || 'a' <= lower(c) && lower(c) <= 'f' }
