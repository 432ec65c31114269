package text

import (
	"math"
	"strconv"
	"strings"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/funcs/core"
	"github.com/freshet-sql/freshet/internal/keyword"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

const percentHint = `For a single "%" use "%%".`

var (
	errUnterminated   = badFormat("unterminated format() type specifier").WithHint("%s", percentHint)
	errTooFew         = badFormat("too few arguments for format()")
	errArgumentZero   = badFormat("format specifies argument 0, but arguments are numbered from 1")
	errWidthPosition  = badFormat(`width argument position must be ended by "$"`)
	errNumberRange    = sqlerr.New(sqlerr.NumericValueOutOfRange, "number is out of range")
	errNullIdentifier = sqlerr.New(sqlerr.NullValueNotAllowed, "null values cannot be formatted as an SQL identifier")
)

func badFormat(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidParameterValue, format, args...)
}

func registerFormatting(r *funcs.Registry) {
	r.Operator("||", funcs.AnyNonArray, text, text, funcs.AppendN(concatCasts)).Is(funcs.Zoned)
	r.Operator("||", text, funcs.AnyNonArray, text, funcs.AppendN(concatCasts)).Is(funcs.Zoned)
	r.Func("concat", funcs.Args{funcs.Any}, text, funcs.AppendN(concat)).Variadic().OnNull().Is(funcs.Zoned)
	r.Func("concat_ws", funcs.Args{text, funcs.Any}, text, funcs.AppendN(concatWith)).Variadic().OnNull().Is(funcs.Zoned)
	r.Func("format", funcs.Args{text}, text, funcs.AppendN(format)).Is(funcs.Zoned)
	r.Func("format", funcs.Args{text, funcs.Any}, text, funcs.AppendN(format)).Variadic().OnNull().Is(funcs.Zoned)
	for name, base := range map[string]int{"to_bin": 2, "to_oct": 8, "to_hex": 16} {
		r.Func(name, funcs.Args{integer}, text, inBase(base, math.MaxUint32))
		r.Func(name, funcs.Args{types.Int8}, text, inBase(base, math.MaxUint64))
	}
}

func inBase(base int, mask uint64) funcs.Impl {
	return funcs.Append1(func(_ *funcs.Call, dst []byte, n int64) ([]byte, error) {
		return strconv.AppendUint(dst, uint64(n)&mask, base), nil
	}).Safe()
}

// appendCast appends argument k as a cast to text gives it, which for two types
// is not how they print.
func appendCast(c *funcs.Call, dst []byte, k int, v types.Value) []byte {
	switch c.Args[k].Base() {
	case types.Bool:
		return strconv.AppendBool(dst, v.Bool())
	case types.Char:
		return append(dst, strings.TrimRight(funcs.String(v.Bytes), " ")...)
	}
	return core.AppendText(dst, c.Args[k], v, c.Env)
}

func concatCasts(c *funcs.Call, dst []byte, args []types.Value) ([]byte, error) {
	return appendCast(c, appendCast(c, dst, 0, args[0]), 1, args[1]), nil
}

func concat(c *funcs.Call, dst []byte, args []types.Value) ([]byte, error) {
	return appendJoined(c, dst, args, 0, nil)
}

func concatWith(c *funcs.Call, dst []byte, args []types.Value) ([]byte, error) {
	if args[0].Null {
		return nil, funcs.ErrNull
	}
	return appendJoined(c, dst, args, 1, args[0].Bytes)
}

func appendJoined(c *funcs.Call, dst []byte, args []types.Value, first int, separator []byte) ([]byte, error) {
	var pending []byte
	for k := first; k < len(args); k++ {
		if args[k].Null {
			continue
		}
		dst, pending = core.AppendText(append(dst, pending...), c.Args[k], args[k], c.Env), separator
		if err := checkSize(int64(len(dst))); err != nil {
			return nil, err
		}
	}
	return dst, nil
}

// formatter reads the specifiers of format(): %[position$][-][width]type.
type formatter struct {
	call *funcs.Call
	args []types.Value
	rest string
	// last is the argument that was used last.
	last int
}

func format(c *funcs.Call, dst []byte, args []types.Value) ([]byte, error) {
	if args[0].Null {
		return nil, funcs.ErrNull
	}
	f := formatter{call: c, args: args, rest: funcs.String(args[0].Bytes)}
	for {
		before, after, found := strings.Cut(f.rest, "%")
		if dst, f.rest = append(dst, before...), after; !found {
			return dst, nil
		}
		if f.accept("%") {
			dst = append(dst, '%')
			continue
		}
		var err error
		if dst, err = f.specifier(dst); err != nil {
			return nil, err
		}
	}
}

func (f *formatter) accept(prefix string) (ok bool) {
	f.rest, ok = strings.CutPrefix(f.rest, prefix)
	return ok
}

// number reads digits, and returns -1 if there are none.
func (f *formatter) number() (int, error) {
	rest := strings.TrimLeft(f.rest, "0123456789")
	digits := f.rest[:len(f.rest)-len(rest)]
	if f.rest = rest; digits == "" {
		return -1, nil
	}
	n, err := strconv.ParseInt(digits, 10, 32)
	if err != nil {
		return 0, errNumberRange
	}
	return int(n), nil
}

// position reads n$, and returns -1 if that is not what follows.
func (f *formatter) position() (int, error) {
	start := f.rest
	n, err := f.number()
	if err == nil && (n < 0 || !f.accept("$")) {
		n, f.rest = -1, start
	}
	return n, err
}

// take moves on to the argument at a position, or to the next if that is -1.
func (f *formatter) take(position int) (types.Value, error) {
	if f.last++; position >= 0 {
		f.last = position
	}
	switch {
	case f.last == 0:
		return types.Null, errArgumentZero
	case f.last >= len(f.args):
		return types.Null, errTooFew
	}
	return f.args[f.last], nil
}

func (f *formatter) width() (int64, error) {
	if !f.accept("*") {
		n, err := f.number()
		return int64(max(n, 0)), err
	}
	position, err := f.position()
	if err != nil {
		return 0, err
	}
	if n, _ := f.number(); n >= 0 {
		return 0, errWidthPosition
	}
	v, err := f.take(position)
	if err != nil || v.Null {
		return 0, err
	}
	v, err = types.Parse(nil, integer, f.show(v), nil)
	return v.Word, err
}

// show returns the text of the argument last taken, in the call's buffer.
func (f *formatter) show(v types.Value) []byte {
	c := f.call
	if c.Buf = c.Buf[:0]; !v.Null {
		c.Buf = core.AppendText(c.Buf, c.Args[f.last], v, c.Env)
	}
	return c.Buf
}

func (f *formatter) specifier(dst []byte) ([]byte, error) {
	position, err := f.position()
	if err != nil {
		return nil, err
	}
	flushLeft := false
	for f.accept("-") {
		flushLeft = true
	}
	width, err := f.width()
	if err != nil {
		return nil, err
	}
	start := len(dst)
	if dst, err = f.convert(dst, position); err != nil {
		return nil, err
	}
	missing := max(max(width, -width)-characters.length(funcs.String(dst[start:])), 0)
	if err := checkSize(int64(len(dst)) + missing); err != nil {
		return nil, err
	}
	end := len(dst)
	if dst = appendRepeated(dst, " ", missing); !flushLeft && width > 0 {
		copy(dst[start+int(missing):], dst[start:end])
		appendRepeated(dst[:start], " ", missing)
	}
	return dst, nil
}

func (f *formatter) convert(dst []byte, position int) ([]byte, error) {
	var kind string
	switch kind, f.rest = characters.cut(f.rest, 1); kind {
	case "s", "I", "L":
	case "":
		return nil, errUnterminated
	default:
		return nil, badFormat(`unrecognized format() type specifier "%s"`, kind).WithHint("%s", percentHint)
	}
	v, err := f.take(position)
	switch {
	case err != nil:
		return nil, err
	case kind == "s":
		return append(dst, f.show(v)...), nil
	case kind == "L" && v.Null:
		return append(dst, "NULL"...), nil
	case kind == "L":
		return appendLiteral(dst, f.show(v)), nil
	case v.Null:
		return nil, errNullIdentifier
	}
	return append(dst, keyword.Quote(funcs.String(f.show(v)))...), nil
}
