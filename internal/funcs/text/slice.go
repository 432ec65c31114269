package text

import (
	"strings"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

var (
	errNegativeLength = sqlerr.New(sqlerr.SubstringError, "negative substring length not allowed")
	errFieldZero      = sqlerr.New(sqlerr.InvalidParameterValue, "field position must not be zero")
)

// registerSlicing adds what text and bytea have in common.
func registerSlicing(r *funcs.Registry, t types.Type, u unit) {
	r.Func("length", funcs.Args{t}, integer, funcs.Pure1(u.length))
	r.Func("octet_length", funcs.Args{t}, integer, funcs.Pure1(octets.length))
	r.Func("bit_length", funcs.Args{t}, integer, funcs.Pure1(func(s string) int64 { return 8 * int64(len(s)) }))
	r.Func("position", funcs.Args{t, t}, integer, funcs.Pure2(u.position))
	for _, name := range []string{"substr", "substring"} {
		r.Func(name, funcs.Args{t, integer}, t, funcs.Pure2(u.from))
		r.Func(name, funcs.Args{t, integer, integer}, t,
			funcs.Try3(u.substring).SafeIf(func(count types.Value) bool { return count.Word >= 0 }))
	}
	r.Func("overlay", funcs.Args{t, t, integer, integer}, t, funcs.Append4(u.overlay))
	r.Func("overlay", funcs.Args{t, t, integer}, t,
		funcs.Append3(func(c *funcs.Call, dst []byte, s, placed string, start int64) ([]byte, error) {
			return u.overlay(c, dst, s, placed, start, u.length(placed))
		}))
	r.Operator("||", t, t, t, funcs.Append2(func(_ *funcs.Call, dst, a, b []byte) ([]byte, error) {
		if err := checkSize(int64(len(a) + len(b))); err != nil {
			return nil, err
		}
		return append(append(dst, a...), b...), nil
	}))
}

func registerParts(r *funcs.Registry) {
	for _, name := range []string{"char_length", "character_length"} {
		r.Func(name, funcs.Args{text}, integer, funcs.Pure1(characters.length))
	}
	r.Func("octet_length", funcs.Args{types.Char}, integer, funcs.Pure1(octets.length))
	r.Func("strpos", funcs.Args{text, text}, integer, funcs.Pure2(characters.position))
	r.Func("starts_with", funcs.Args{text, text}, types.Bool, funcs.Pure2(strings.HasPrefix))
	r.Operator("^@", text, text, types.Bool, funcs.Pure2(strings.HasPrefix))
	r.Func("left", funcs.Args{text, integer}, text, funcs.Pure2(left))
	r.Func("right", funcs.Args{text, integer}, text, funcs.Pure2(right))
	r.Func("split_part", funcs.Args{text, text, integer}, text,
		funcs.Try3(splitPart).SafeIf(func(n types.Value) bool { return n.Word != 0 }))
	space := types.TextValue(" ")
	r.Func("btrim", funcs.Args{text, text}, text, funcs.Pure2(strings.Trim)).Defaults(space)
	r.Func("ltrim", funcs.Args{text, text}, text, funcs.Pure2(strings.TrimLeft)).Defaults(space)
	r.Func("rtrim", funcs.Args{text, text}, text, funcs.Pure2(strings.TrimRight)).Defaults(space)
	r.Func("ltrim", funcs.Args{bytea, bytea}, bytea, funcs.Pure2(trimBytesLeft))
	r.Func("rtrim", funcs.Args{bytea, bytea}, bytea, funcs.Pure2(trimBytesRight))
	r.Func("btrim", funcs.Args{bytea, bytea}, bytea,
		funcs.Pure2(func(s, set string) string { return trimBytesLeft(trimBytesRight(s, set), set) }))
}

func (u unit) position(s, part string) int64 {
	i := strings.Index(s, part)
	if i < 0 {
		return 0
	}
	return u.length(s[:i]) + 1
}

func (u unit) from(s string, start int64) string {
	_, tail := u.cut(s, start-1)
	return tail
}

func (u unit) substring(_ *funcs.Call, s string, start, count int64) (string, error) {
	if count < 0 {
		return "", errNegativeLength
	}
	head, _ := u.cut(u.from(s, start), start+count-max(start, 1))
	return head, nil
}

func (u unit) overlay(_ *funcs.Call, dst []byte, s, placed string, start, count int64) ([]byte, error) {
	if start < 1 {
		return nil, errNegativeLength
	}
	if end := start + count; end != int64(int32(end)) {
		return nil, sqlerr.New(sqlerr.NumericValueOutOfRange, "integer out of range")
	}
	head, _ := u.cut(s, start-1)
	return append(append(append(dst, head...), placed...), u.from(s, start+count)...), nil
}

func left(s string, n int64) string {
	if n < 0 {
		n += characters.length(s)
	}
	head, _ := characters.cut(s, n)
	return head
}

func right(s string, n int64) string {
	if n >= 0 {
		n -= characters.length(s)
	}
	_, tail := characters.cut(s, -n)
	return tail
}

func splitPart(_ *funcs.Call, s, separator string, n int64) (string, error) {
	switch {
	case n == 0:
		return "", errFieldZero
	case separator == "" && (n == 1 || n == -1):
		return s, nil
	case separator == "":
		return "", nil
	case n < 0:
		n += int64(strings.Count(s, separator)) + 2
	}
	for part := range strings.SplitSeq(s, separator) {
		if n--; n == 0 {
			return part, nil
		}
	}
	return "", nil
}

func trimBytesLeft(s, set string) string {
	for s != "" && strings.IndexByte(set, s[0]) >= 0 {
		s = s[1:]
	}
	return s
}

func trimBytesRight(s, set string) string {
	for s != "" && strings.IndexByte(set, s[len(s)-1]) >= 0 {
		s = s[:len(s)-1]
	}
	return s
}
