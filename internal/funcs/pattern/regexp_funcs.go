package pattern

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

func registerRegexps(r *funcs.Registry) {
	text, integer, texts := types.Text, types.Int4, types.ArrayOf(types.Text)
	none, zero, one := types.TextValue(""), types.IntValue(0), types.IntValue(1)
	three := funcs.Args{text, text, text}
	flagged := func(d funcs.Decl) { d.Named("string", "pattern", "flags").Defaults(none) }

	flagged(r.Func("regexp_like", three, types.Bool, scalar("regexp_like", 2, regexpLike)))
	flagged(r.Func("regexp_match", three, texts, scalar("regexp_match", 2, regexpMatch)))
	flagged(r.Func("regexp_split_to_array", three, texts, scalar("regexp_split_to_array", 2, splitToArray)))
	flagged(r.Set("regexp_split_to_table", three, text, rows("regexp_split_to_table", splitToRows)))
	flagged(r.Set("regexp_matches", three, texts, rows("", regexpMatches)))
	r.Func("regexp_count", funcs.Args{text, text, integer, text}, integer, scalar("regexp_count", 3, regexpCount)).
		Named("string", "pattern", "start", "flags").Defaults(one, none)
	r.Func("regexp_instr", funcs.Args{text, text, integer, integer, integer, text, integer}, integer, scalar("regexp_instr", 5, regexpInstr)).
		Named("string", "pattern", "start", "N", "endoption", "flags", "subexpr").Defaults(one, one, zero, none, zero)
	r.Func("regexp_substr", funcs.Args{text, text, integer, integer, text, integer}, text, scalar("regexp_substr", 4, regexpSubstr)).
		Named("string", "pattern", "start", "N", "flags", "subexpr").Defaults(one, one, none, zero)
	r.Func("regexp_replace", funcs.Args{text, text, text, text}, text, scalar("", 3, regexpReplace)).
		Named("string", "pattern", "replacement", "flags").Defaults(none)
	r.Func("regexp_replace", funcs.Args{text, text, text, integer, integer, text}, text, scalar("", 5, regexpReplaceAt)).
		Named("string", "pattern", "replacement", "start", "N", "flags").Defaults(one, none)
	r.Func("substring", funcs.Args{text, text}, text, funcs.Prepare(substring))
	r.Func("substring", three, text, funcs.Prepare(substringSimilar))
}

func matching(flags string, negated bool) funcs.Impl {
	return funcs.Prepare(func(*funcs.Site) funcs.Impl {
		var patterns cache
		return funcs.Try2(func(_ *funcs.Call, s, pattern string) (bool, error) {
			r, err := patterns.get(pattern, flags)
			return err == nil && r.re.MatchString(s) != negated, err
		})
	})
}

// search is a call whose first arguments are a text and a pattern.
type search struct {
	*regex
	s    string
	args []types.Value
	buf  *[]byte
}

// open compiles a call's pattern. A function that gives its name refuses the flag g.
func (c *cache) open(name string, args []types.Value, flags int, buf *[]byte) (search, error) {
	r, err := c.get(funcs.String(args[1].Bytes), funcs.String(args[flags].Bytes))
	if err == nil && r.global && name != "" {
		err = sqlerr.New(sqlerr.InvalidParameterValue, `%s() does not support the "global" option`, name)
	}
	*buf = (*buf)[:0]
	return search{regex: r, s: funcs.String(args[0].Bytes), args: args, buf: buf}, err
}

func scalar[R funcs.Scalar](name string, flags int, f func(search) (R, error)) funcs.Impl {
	return funcs.Prepare(func(*funcs.Site) funcs.Impl {
		var patterns cache
		return funcs.TryN(func(c *funcs.Call, args []types.Value) (result R, _ error) {
			q, err := patterns.open(name, args, flags, &c.Buf)
			if err != nil {
				return result, err
			}
			return f(q)
		})
	})
}

func rows(name string, f func(search, *vec.Chunk) error) func(*funcs.Site) funcs.Generator {
	return func(site *funcs.Site) funcs.Generator {
		var patterns cache
		var buf []byte
		return funcs.Rows(func(_ *funcs.Site, args []types.Value, out *vec.Chunk) error {
			q, err := patterns.open(name, args, 2, &buf)
			if err != nil {
				return err
			}
			return f(q, out)
		})(site)
	}
}

func checkAtLeast(name string, value, least int64) error {
	if value < least {
		return badParameter(name, value)
	}
	return nil
}

func badParameter(name string, value int64) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, "invalid value for parameter %q: %d", name, value)
}

// from returns the matches from the character at start on, which is counted from 1.
func (q search) from(start int64) (iter.Seq[match], error) {
	at := 0
	for n := start; n > 1 && at <= len(q.s); n-- {
		_, size := utf8.DecodeRuneInString(q.s[at:])
		at += max(size, 1)
	}
	return q.all(q.s, at), checkAtLeast("start", start, 1)
}

// nth returns the span of a group of the match that the third and fourth arguments pick, or nil.
func (q search) nth(group int64) (match, error) {
	matches, err := q.from(q.args[2].Word)
	n := q.args[3].Word
	switch {
	case err != nil:
		return nil, err
	case n < 1:
		return nil, badParameter("n", n)
	case group < 0:
		return nil, badParameter("subexpr", group)
	case group == 1 && q.re.NumSubexp() == 0:
		group = 0
	}
	for m := range matches {
		if n--; n > 0 {
			continue
		}
		if _, ok := m.group(q.s, int(group)); ok {
			return m[2*group:], nil
		}
		break
	}
	return nil, nil
}

func regexpLike(q search) (bool, error) { return q.re.MatchString(q.s), nil }

func regexpCount(q search) (n int64, _ error) {
	matches, err := q.from(q.args[2].Word)
	for range matches {
		n++
	}
	return n, err
}

func regexpInstr(q search) (int64, error) {
	end := q.args[4].Word
	if end != 0 && end != 1 {
		return 0, badParameter("endoption", end)
	}
	m, err := q.nth(q.args[6].Word)
	if m == nil {
		return 0, err
	}
	return int64(utf8.RuneCountInString(q.s[:m[end]])) + 1, nil
}

func regexpSubstr(q search) (types.Value, error) {
	m, err := q.nth(q.args[5].Word)
	return q.value(m, 0), err
}

func (q search) value(m match, group int) types.Value {
	s, ok := m.group(q.s, group)
	return types.Value{Null: !ok, Bytes: funcs.Bytes(s)}
}

// groups returns the array of a match's groups, or of itself if it has none.
func (q search) groups(m match) (types.Value, error) {
	*q.buf = (*q.buf)[:0]
	for k := min(1, q.re.NumSubexp()); k <= q.re.NumSubexp(); k++ {
		if *q.buf = types.AppendArray(*q.buf, types.Text, q.value(m, k)); len(*q.buf) > vec.MaxValueSize {
			return types.Null, vec.ErrValueSize
		}
	}
	return types.BytesValue(*q.buf), nil
}

func regexpMatch(q search) (types.Value, error) {
	if m := q.find(q.s, 0); m != nil {
		return q.groups(m)
	}
	return types.Null, nil
}

func regexpMatches(q search, out *vec.Chunk) error {
	for m := range q.all(q.s, 0) {
		v, err := q.groups(m)
		if err != nil {
			return err
		}
		if out.Append(v); !q.global {
			break
		}
	}
	return nil
}

// split yields the parts between matches. An empty match at either end, or right
// after another, parts nothing.
func (q search) split(yield func(types.Value)) {
	done := 0
	for m := range q.all(q.s, 0) {
		if m[1] > done && m[0] < len(q.s) {
			yield(types.BytesValue(q.args[0].Bytes[done:m[0]]))
			done = m[1]
		}
	}
	yield(types.BytesValue(q.args[0].Bytes[done:]))
}

func splitToArray(q search) ([]byte, error) {
	q.split(func(v types.Value) { *q.buf = types.AppendArray(*q.buf, types.Text, v) })
	return *q.buf, nil
}

func splitToRows(q search, out *vec.Chunk) error {
	q.split(func(v types.Value) { out.Append(v) })
	return nil
}

func regexpReplace(q search) ([]byte, error) { return q.replace(1, funcs.Bit(!q.global)) }

func regexpReplaceAt(q search) ([]byte, error) { return q.replace(q.args[3].Word, q.args[4].Word) }

// replace replaces the nth match from start on, or every one if nth is 0.
func (q search) replace(start, nth int64) ([]byte, error) {
	matches, err := q.from(start)
	if err == nil {
		err = checkAtLeast("n", nth, 0)
	}
	if err != nil {
		return nil, err
	}
	dst, done, seen := *q.buf, 0, int64(0)
	for m := range matches {
		if seen++; seen < nth {
			continue
		}
		if dst, done = q.expand(append(dst, q.s[done:m[0]]...), m), m[1]; len(dst) > vec.MaxValueSize {
			return nil, vec.ErrValueSize
		}
		if seen == nth {
			break
		}
	}
	*q.buf = append(dst, q.s[done:]...)
	return *q.buf, nil
}

// expand appends the replacement, in which \1 to \9 are groups and \& is the match.
func (q search) expand(dst []byte, m match) []byte {
	for rest := funcs.String(q.args[2].Bytes); len(dst) <= vec.MaxValueSize; {
		before, after, found := strings.Cut(rest, `\`)
		if dst, rest = append(dst, before...), after; !found {
			break
		}
		k := -1
		if rest != "" {
			k = strings.IndexByte("&123456789", rest[0])
		}
		if k < 0 {
			dst, rest = append(dst, '\\'), strings.TrimPrefix(rest, `\`)
			continue
		}
		group, _ := m.group(q.s, k)
		dst, rest = append(dst, group...), rest[1:]
	}
	return dst
}

// firstGroup returns what the first group matches, or the pattern if it has none.
func (c *cache) firstGroup(s, pattern string) (types.Value, error) {
	r, err := c.get(pattern, "")
	if err != nil {
		return types.Null, err
	}
	return search{regex: r, s: s}.value(r.find(s, 0), min(1, r.re.NumSubexp())), nil
}

func substring(*funcs.Site) funcs.Impl {
	var patterns cache
	return funcs.Try2(func(_ *funcs.Call, s, pattern string) (types.Value, error) { return patterns.firstGroup(s, pattern) })
}

func substringSimilar(*funcs.Site) funcs.Impl {
	var patterns cache
	return funcs.Try3(func(c *funcs.Call, s, pattern, escape string) (_ types.Value, err error) {
		if c.Buf, err = appendSimilar(c, c.Buf[:0], pattern, escape); err != nil {
			return types.Null, err
		}
		return patterns.firstGroup(s, funcs.String(c.Buf))
	})
}
