package pattern

import (
	"cmp"
	"iter"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/regex"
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
	r.Func("substring", three, text, funcs.Prepare(substringSimilar)).OnNull()
}

func matching(flags string, negated bool) funcs.Impl {
	return funcs.Prepare(func(*funcs.Site) funcs.Impl {
		var patterns cache
		return funcs.Try2(func(_ *funcs.Call, s, pattern string) (bool, error) {
			r, err := patterns.get(pattern, flags)
			if err != nil {
				return false, err
			}
			found := r.Matches(s)
			return found != negated, r.Err()
		})
	})
}

// search is a call whose first arguments are a text and a pattern.
type search struct {
	*regex.Regex
	s    string
	args []types.Value
	buf  *[]byte
}

// open compiles a call's pattern. A function that gives its name refuses the flag g.
func (c *cache) open(name string, args []types.Value, flags int, buf *[]byte) (search, error) {
	if err := checkNumbers(name, args); err != nil {
		return search{}, err
	}
	letters := funcs.String(args[flags].Bytes)
	if global, err := regex.IsGlobal(letters); err == nil && global && name != "" {
		return search{}, sqlerr.New(sqlerr.InvalidParameterValue, `%s() does not support the "global" option`, name)
	}
	r, err := c.get(funcs.String(args[1].Bytes), letters)
	*buf = (*buf)[:0]
	return search{Regex: r, s: funcs.String(args[0].Bytes), args: args, buf: buf}, err
}

func scalar[R funcs.Scalar](name string, flags int, f func(search) (R, error)) funcs.Impl {
	return funcs.Prepare(func(*funcs.Site) funcs.Impl {
		var patterns cache
		return funcs.TryN(func(c *funcs.Call, args []types.Value) (result R, _ error) {
			q, err := patterns.open(name, args, flags, &c.Buf)
			if err != nil {
				return result, err
			}
			result, err = f(q)
			return result, cmp.Or(err, q.Err())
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
			err = f(q, out)
			return cmp.Or(err, q.Err())
		})(site)
	}
}

// number is an integer argument and its range.
type number struct {
	place       int
	name        string
	least, most int64
}

// numbers has the integer arguments of each function. The one without a name is regexp_replace.
var numbers = map[string][]number{
	"regexp_count":  {{2, "start", 1, math.MaxInt32}},
	"regexp_instr":  {{2, "start", 1, math.MaxInt32}, {3, "n", 1, math.MaxInt32}, {4, "endoption", 0, 1}, {6, "subexpr", 0, math.MaxInt32}},
	"regexp_substr": {{2, "start", 1, math.MaxInt32}, {3, "n", 1, math.MaxInt32}, {5, "subexpr", 0, math.MaxInt32}},
	"":              {{3, "start", 1, math.MaxInt32}, {4, "n", 0, math.MaxInt32}},
}

func checkNumbers(function string, args []types.Value) error {
	if function == "" && len(args) < 6 {
		return nil
	}
	for _, n := range numbers[function] {
		if v := args[n.place].Word; v < n.least || v > n.most {
			return sqlerr.New(sqlerr.InvalidParameterValue, "invalid value for parameter %q: %d", n.name, v)
		}
	}
	return nil
}

// from returns the matches from the character at start on, which is counted from 1.
func (q search) from(start int64) iter.Seq[regex.Match] {
	at := 0
	for n := start; n > 1 && at <= len(q.s); n-- {
		_, size := utf8.DecodeRuneInString(q.s[at:])
		at += max(size, 1)
	}
	return q.All(q.s, at)
}

// nth returns the span of a group of the match that the third and fourth arguments pick, or nil.
func (q search) nth(group int64) regex.Match {
	n := q.args[3].Word
	if group == 1 && q.Groups == 0 {
		group = 0
	}
	for m := range q.from(q.args[2].Word) {
		if n--; n > 0 {
			continue
		}
		if _, ok := m.Group(q.s, int(group)); ok {
			return m[2*group:]
		}
		break
	}
	return nil
}

func regexpLike(q search) (bool, error) { return q.Matches(q.s), nil }

func regexpCount(q search) (n int64, _ error) {
	for range q.from(q.args[2].Word) {
		n++
	}
	return n, nil
}

func regexpInstr(q search) (int64, error) {
	m, end := q.nth(q.args[6].Word), q.args[4].Word
	if m == nil {
		return 0, nil
	}
	return int64(utf8.RuneCountInString(q.s[:m[end]])) + 1, nil
}

func regexpSubstr(q search) (types.Value, error) {
	return q.value(q.nth(q.args[5].Word), 0), nil
}

func (q search) value(m regex.Match, group int) types.Value {
	s, ok := m.Group(q.s, group)
	return types.Value{Null: !ok, Bytes: funcs.Bytes(s)}
}

// groups returns the array of a match's groups, or of itself if it has none.
func (q search) groups(m regex.Match) (types.Value, error) {
	*q.buf = (*q.buf)[:0]
	for k := min(1, q.Groups); k <= q.Groups; k++ {
		if *q.buf = types.AppendArray(*q.buf, types.Text, q.value(m, k)); len(*q.buf) > vec.MaxValueSize {
			return types.Null, vec.ErrValueSize
		}
	}
	return types.BytesValue(*q.buf), nil
}

func regexpMatch(q search) (types.Value, error) {
	if m := q.Find(q.s); m != nil {
		return q.groups(m)
	}
	return types.Null, nil
}

func regexpMatches(q search, out *vec.Chunk) error {
	for m := range q.All(q.s, 0) {
		v, err := q.groups(m)
		if err != nil {
			return err
		}
		if out.Append(v); !q.Global {
			break
		}
	}
	return nil
}

// split yields the parts between matches. An empty match at either end, or right
// after another, parts nothing.
func (q search) split(yield func(types.Value)) {
	done := 0
	for m := range q.All(q.s, 0) {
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

func regexpReplace(q search) ([]byte, error) { return q.replace(1, funcs.Bit(!q.Global)) }

func regexpReplaceAt(q search) ([]byte, error) { return q.replace(q.args[3].Word, q.args[4].Word) }

// replace replaces the nth match from start on, or every one if nth is 0.
func (q search) replace(start, nth int64) ([]byte, error) {
	dst, done, seen := *q.buf, 0, int64(0)
	for m := range q.from(start) {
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
func (q search) expand(dst []byte, m regex.Match) []byte {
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
		group, _ := m.Group(q.s, k)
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
	m := r.Find(s)
	return search{Regex: r, s: s}.value(m, min(1, r.Groups)), r.Err()
}

func substring(*funcs.Site) funcs.Impl {
	var patterns cache
	return funcs.Try2(func(_ *funcs.Call, s, pattern string) (types.Value, error) { return patterns.firstGroup(s, pattern) })
}

// substringSimilar checks its pattern even for a null text, unless that is a constant.
func substringSimilar(site *funcs.Site) funcs.Impl {
	var patterns cache
	never := len(site.Consts) > 0 && site.Consts[0] != nil && site.Consts[0].Null
	return funcs.Try3(func(c *funcs.Call, s, pattern, escape types.Value) (_ types.Value, err error) {
		if never || pattern.Null || escape.Null {
			return types.Null, nil
		}
		if c.Buf, err = appendSimilar(c, c.Buf[:0], funcs.String(pattern.Bytes), funcs.String(escape.Bytes)); err != nil || s.Null {
			return types.Null, err
		}
		return patterns.firstGroup(funcs.String(s.Bytes), funcs.String(c.Buf))
	})
}
