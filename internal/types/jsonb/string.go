package jsonb

import (
	"bytes"
	"encoding/hex"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// The bytes with a short escape, and the letters of those escapes.
const (
	escapedBytes  = "\"\\\b\f\n\r\t/"
	escapeLetters = `"\bfnrt/`
)

// AppendString appends s as a JSON string in canonical form.
func AppendString(dst, s []byte) []byte { return append(appendEscaped(append(dst, '"'), s), '"') }

func appendEscaped(dst, s []byte) []byte {
	from := 0
	for i, c := range s {
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		dst, from = append(dst, s[from:i]...), i+1
		if k := strings.IndexByte(escapedBytes, c); k >= 0 {
			dst = append(dst, '\\', escapeLetters[k])
		} else {
			dst = hex.AppendEncode(append(dst, `\u00`...), s[i:i+1])
		}
	}
	return append(dst, s[from:]...)
}

// escape returns the UTF-16 unit of the escape that s starts with, and its
// length, which is 0 if it is malformed.
func escape(s []byte) (r rune, n int) {
	if len(s) < 2 || s[0] != '\\' {
		return 0, 0
	}
	if k := strings.IndexByte(escapeLetters, s[1]); k >= 0 {
		return rune(escapedBytes[k]), 2
	}
	var unit [2]byte
	if s[1] != 'u' || len(s) < 6 {
		return 0, 0
	}
	if _, err := hex.Decode(unit[:], s[2:6]); err != nil {
		return 0, 0
	}
	return rune(unit[0])<<8 | rune(unit[1]), 6
}

// character is escape with surrogate pairs joined. It refuses what text cannot
// hold, and then returns the replacement character.
func character(s []byte) (r rune, n int, err error) {
	r, n = escape(s)
	switch {
	case r == 0:
		return utf8.RuneError, max(n, 1), sqlerr.New(sqlerr.UntranslatableCharacter, "unsupported Unicode escape sequence").
			WithDetail(`\u0000 cannot be converted to text.`)
	case !utf16.IsSurrogate(r):
		return r, n, nil
	}
	low, m := escape(s[n:])
	if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
		return r, n, syntaxError("Unicode surrogates must come in pairs, the high one first.")
	}
	return r, n + m, nil
}

// appendUnquoted appends the characters of a JSON string. It goes on past one
// that text cannot hold, and reports the first such.
func appendUnquoted(dst, quoted []byte) (_ []byte, first error) {
	s := quoted[1 : len(quoted)-1]
	for {
		i := bytes.IndexByte(s, '\\')
		if i < 0 {
			return append(dst, s...), first
		}
		r, n, err := character(s[i:])
		if first == nil {
			first = err
		}
		dst, s = utf8.AppendRune(append(dst, s[:i]...), r), s[i+n:]
	}
}

func appendRequoted(dst, quoted []byte) ([]byte, error) {
	start := len(dst)
	dst, err := appendUnquoted(dst, quoted)
	end := len(dst)
	dst = AppendString(dst, dst[start:end])
	return append(dst[:start], dst[end:]...), err
}

// Unquote returns the characters of a JSON string. They are part of quoted
// unless it has escapes. One that text cannot hold becomes U+FFFD.
func Unquote(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	s, _ := appendUnquoted(nil, quoted)
	return s
}

// AppendText appends a value as ->> gives it: a string's characters, or the
// JSON text of anything else.
func AppendText(dst, v []byte) ([]byte, error) {
	if v = Trim(v); KindOf(v) == String {
		return appendUnquoted(dst, v)
	}
	return append(dst, v...), nil
}
