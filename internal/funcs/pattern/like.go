// Package pattern holds LIKE, SIMILAR TO and the functions of regular expressions.
//
// Regular expressions are translated for Go's regexp, which matches in linear
// time. It has no back references and no look-around, so those are refused, and
// its word boundaries know only ASCII letters. Where a match can be divided
// among groups in several ways, an earlier alternative wins, not a longer one.
package pattern

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

var (
	errTrailingEscape = sqlerr.New(sqlerr.InvalidEscapeSequence, "LIKE pattern must not end with escape character")
	errLongEscape     = sqlerr.New(sqlerr.InvalidEscapeSequence, "invalid escape string").
				WithHint("Escape string must be empty or one character.")
)

// Register adds the family's functions and operators.
func Register(r *funcs.Registry) {
	for _, t := range []types.Type{types.Text, types.Char} { // the padding of char(n) is matched too
		r.Operator("~~", t, types.Text, types.Bool, like{}.impl())
		r.Operator("!~~", t, types.Text, types.Bool, like{negated: true}.impl())
		r.Operator("~~*", t, types.Text, types.Bool, like{folded: true}.impl())
		r.Operator("!~~*", t, types.Text, types.Bool, like{folded: true, negated: true}.impl())
		r.Operator("~", t, types.Text, types.Bool, matching("", false))
		r.Operator("!~", t, types.Text, types.Bool, matching("", true))
		r.Operator("~*", t, types.Text, types.Bool, matching("i", false))
		r.Operator("!~*", t, types.Text, types.Bool, matching("i", true))
	}
	r.Operator("~~", types.Bytea, types.Bytea, types.Bool, like{binary: true}.impl())
	r.Operator("!~~", types.Bytea, types.Bytea, types.Bool, like{binary: true, negated: true}.impl())
	r.Func("like_escape", funcs.Args{types.Text, types.Text}, types.Text, funcs.Append2(like{}.rewriteEscapes))
	r.Func("like_escape", funcs.Args{types.Bytea, types.Bytea}, types.Bytea, funcs.Append2(like{binary: true}.rewriteEscapes))
	r.Func("similar_to_escape", funcs.Args{types.Text, types.Text}, types.Text, funcs.Append2(appendSimilar)).
		Defaults(types.TextValue(`\`))
	registerRegexps(r)
}

// like is one of the LIKE operators.
type like struct {
	negated, folded, binary bool
}

func (l like) impl() funcs.Impl {
	return funcs.Prepare(func(s *funcs.Site) funcs.Impl {
		if pattern, ok := s.Const(1); ok && !l.folded {
			if test, part := simpleTest(pattern.Text()); test != nil {
				s.TakeConst(1)
				return funcs.Pure1(func(s string) bool { return test(s, part) != l.negated })
			}
		}
		return funcs.Try2(func(_ *funcs.Call, s, pattern string) (bool, error) {
			matched, err := l.match(s, pattern)
			return matched != l.negated, err
		})
	}).SafeIf(func(pattern types.Value) bool { return !strings.HasSuffix(pattern.Text(), `\`) })
}

// simpleTest recognizes a pattern whose only wildcards are a % at either end.
func simpleTest(pattern string) (test func(s, part string) bool, part string) {
	part, openStart := strings.CutPrefix(pattern, "%")
	part, openEnd := strings.CutSuffix(part, "%")
	switch {
	case strings.ContainsAny(part, `%_\`):
		return nil, ""
	case openStart && openEnd:
		return strings.Contains, part
	case openStart:
		return strings.HasSuffix, part
	case openEnd:
		return strings.HasPrefix, part
	}
	return func(s, part string) bool { return s == part }, part
}

// next returns the first character of s, as it is compared, and what follows.
func (l like) next(s string) (rune, string) {
	c, size := rune(s[0]), 1
	if c >= utf8.RuneSelf && !l.binary {
		c, size = utf8.DecodeRuneInString(s)
	}
	if l.folded {
		c = unicode.ToLower(c)
	}
	return c, s[size:]
}

// match goes back only to the latest %, since an earlier one could do no more.
func (l like) match(s, pattern string) (bool, error) {
	var retryText, retryPattern string
	for s != "" {
		if strings.HasPrefix(pattern, "%") {
			if pattern = pattern[1:]; pattern == "" {
				return true, nil
			}
			retryText, retryPattern = s, pattern
			continue
		}
		if pattern == `\` {
			return false, errTrailingEscape
		}
		if pattern != "" {
			want, restOfPattern := l.next(strings.TrimPrefix(pattern, `\`))
			if got, rest := l.next(s); got == want || pattern[0] == '_' {
				s, pattern = rest, restOfPattern
				continue
			}
		}
		if retryText == "" {
			return false, nil
		}
		_, retryText = l.next(retryText)
		s, pattern = retryText, retryPattern
	}
	return strings.TrimLeft(pattern, "%") == "", nil
}

// rewriteEscapes turns a pattern with an ESCAPE of its own into one that uses backslashes.
func (l like) rewriteEscapes(_ *funcs.Call, dst []byte, pattern, escape string) ([]byte, error) {
	if escape != "" {
		if _, rest := l.next(escape); rest != "" {
			return nil, errLongEscape
		}
	}
	for escaped := false; pattern != ""; {
		_, rest := l.next(pattern)
		switch c := pattern[:len(pattern)-len(rest)]; {
		case escaped:
			dst, escaped = append(dst, c...), false
		case c == escape:
			dst, escaped = append(dst, '\\'), true
		case c == `\`:
			dst = append(dst, `\\`...)
		default:
			dst = append(dst, c...)
		}
		pattern = rest
	}
	return dst, nil
}
