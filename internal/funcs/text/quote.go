package text

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/keyword"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

func registerQuoting(r *funcs.Registry) {
	r.Func("quote_ident", funcs.Args{text}, text, funcs.Pure1(keyword.Quote))
	for _, t := range []types.Type{text, funcs.AnyElement} {
		r.Func("quote_literal", funcs.Args{t}, text, funcs.Append1(quoteValue)).Is(funcs.Zoned)
		r.Func("quote_nullable", funcs.Args{t}, text, funcs.Append1(quoteValue)).Is(funcs.Zoned).OnNull()
	}
	r.Func("parse_ident", funcs.Args{text, types.Bool}, types.ArrayOf(text), funcs.Append2(parseIdent)).
		Named("str", "strict").Defaults(types.BoolValue(true))
}

func quoteValue(c *funcs.Call, dst []byte, v types.Value) ([]byte, error) {
	if v.Null {
		return append(dst, "NULL"...), nil
	}
	c.Buf = appendCast(c, c.Buf[:0], 0, v)
	return appendLiteral(dst, c.Buf), nil
}

func appendLiteral(dst, s []byte) []byte {
	if bytes.IndexByte(s, '\\') >= 0 {
		dst = append(dst, 'E')
	}
	dst = append(dst, '\'')
	for _, b := range s {
		if b == '\'' || b == '\\' {
			dst = append(dst, b)
		}
		dst = append(dst, b)
	}
	return append(dst, '\'')
}

const whiteSpace = " \t\n\r\f"

func parseIdent(c *funcs.Call, dst []byte, s string, strict bool) ([]byte, error) {
	for rest, more := s, true; more; {
		c.Buf, rest = appendIdent(c.Buf[:0], strings.TrimLeft(rest, whiteSpace))
		rest, more = strings.CutPrefix(strings.TrimLeft(rest, whiteSpace), ".")
		if len(c.Buf) == 0 || strict && !more && rest != "" {
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, `string is not a valid identifier: "%s"`, s)
		}
		dst = types.AppendArray(dst, text, types.BytesValue(c.Buf))
	}
	return dst, nil
}

// appendIdent appends the name that s starts with, or nothing if there is none.
func appendIdent(dst []byte, s string) (_ []byte, rest string) {
	if strings.HasPrefix(s, `"`) {
		for {
			part, after, closed := strings.Cut(s[1:], `"`)
			if !closed {
				return dst[:0], ""
			}
			if dst, s = append(dst, part...), after; !strings.HasPrefix(s, `"`) {
				return dst, s
			}
			dst = append(dst, '"')
		}
	}
	for i := range len(s) {
		switch b := s[i]; {
		case b >= 'A' && b <= 'Z':
			dst = append(dst, b+'a'-'A')
		case b >= 'a' && b <= 'z', b == '_', b >= utf8.RuneSelf, i > 0 && (b >= '0' && b <= '9' || b == '$'):
			dst = append(dst, b)
		default:
			return dst, s[i:]
		}
	}
	return dst, ""
}
