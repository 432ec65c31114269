package pattern

import (
	"strings"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

var errSeparators = sqlerr.New(sqlerr.InvalidUseOfEscapeCharacter,
	"SQL regular expression may not contain more than two escape-double-quote separators")

// separators are what the two escaped double quotes of a pattern become. The part
// before them matches as little as it can, and the part between as much.
var separators = [...]string{"){1,1}?(", "){1,1}(?:"}

// appendSimilar turns a pattern of SIMILAR TO into a regular expression.
func appendSimilar(_ *funcs.Call, dst []byte, pattern, escape string) ([]byte, error) {
	if utf8.RuneCountInString(escape) > 1 {
		return nil, errLongEscape
	}
	dst = append(dst, "^(?:"...)
	escaped, depth, quotes := false, 0, 0
	for _, c := range pattern {
		switch {
		case escaped && c == '"' && depth == 0:
			if quotes == len(separators) {
				return nil, errSeparators
			}
			dst, escaped = append(dst, separators[quotes]...), false
			quotes++
		case escaped:
			dst, escaped = utf8.AppendRune(append(dst, '\\'), c), false
		case strings.ContainsRune(escape, c):
			escaped = true
		case c == '[' || depth > 0 && c != '\\':
			dst = utf8.AppendRune(dst, c)
			depth += int(funcs.Bit(c == '[') - funcs.Bit(c == ']'))
		default:
			dst = appendSimilarRune(dst, c)
		}
	}
	return append(dst, ")$"...), nil
}

func appendSimilarRune(dst []byte, c rune) []byte {
	switch c {
	case '%':
		return append(dst, ".*"...)
	case '_':
		return append(dst, '.')
	case '(':
		return append(dst, "(?:"...)
	case '\\', '.', '^', '$':
		return append(dst, '\\', byte(c))
	}
	return utf8.AppendRune(dst, c)
}
