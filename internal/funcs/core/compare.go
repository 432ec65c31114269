package core

import (
	"bytes"
	"cmp"
	"math"
	"math/bits"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/numeric"
	"github.com/freshet-sql/freshet/internal/vec"
)

// outcomes is the set of orderings for which a comparison is true. Bit 0 is for
// less, bit 1 for equal and bit 2 for greater.
type outcomes int64

const (
	less outcomes = 1 << iota
	equal
	greater
)

// holds returns the comparison's word for an ordering of -1, 0 or 1.
func (o outcomes) holds(order int64) int64 { return int64(o) >> uint((order+1)&3) & 1 }

var comparisons = map[string]*funcs.Func{
	"=":  strict(funcs.FormOperator, "=", cheap(equal.bind)),
	"<>": strict(funcs.FormOperator, "<>", cheap((less | greater).bind)),
	"<":  strict(funcs.FormOperator, "<", cheap(less.bind)),
	"<=": strict(funcs.FormOperator, "<=", cheap((less | equal).bind)),
	">":  strict(funcs.FormOperator, ">", cheap(greater.bind)),
	">=": strict(funcs.FormOperator, ">=", cheap((greater | equal).bind)),

	"IS NOT DISTINCT FROM": onNull(funcs.FormOperator, "IS NOT DISTINCT FROM", cheap(bindNotDistinct)),
}

// Comparison returns the operator that compares two values held the same way,
// or nil if the symbol is not that of a comparison.
func Comparison(symbol string) *funcs.Func { return comparisons[symbol] }

// The functions that give one of their arguments.
var (
	NullIf   = funcs.Intrinsic(onNull(funcs.FormFunction, "nullif", cheap(bindNullIf)))
	Greatest = funcs.Intrinsic(onNull(funcs.FormFunction, "greatest", cheap(greater.bindExtreme)))
	Least    = funcs.Intrinsic(onNull(funcs.FormFunction, "least", cheap(less.bindExtreme)))
)

// isRaw reports whether t's values are bytes that compare as they are.
func isRaw(t types.Type) bool { return IsPlainText(t) || t == types.Bytea || t == types.UUID }

// bind picks the kernel, which does not read a constant word's vector.
func (o outcomes) bind(s *funcs.Site) funcs.Kernel {
	for k, o := range []outcomes{o, o&equal | o&less<<2 | o&greater>>2} {
		v, ok := s.Const(1 - k)
		if !ok {
			continue
		}
		if kernel := o.against(k, s.Args[k], v); kernel != nil {
			s.TakeConst(1 - k)
			return kernel
		}
	}
	compare := o.vectors(s.Args[0])
	return func(c *funcs.Call) { compare(c, c.In[0], c.In[1]) }
}

// against returns a kernel that compares argument k with a constant, or nil.
// Each comparison with a word is a test for a range, or for its complement.
func (o outcomes) against(k int, t types.Type, v types.Value) funcs.Kernel {
	var flip int64
	if o&greater != 0 {
		o, flip = o^(less|equal|greater), 1
	}
	switch {
	case t.IsFloat():
		return o.floatRange(k, v.Float(), flip)
	case isRaw(t) && o == equal && len(v.Bytes) <= vec.MaxShort:
		v.Word = vec.Short(v.Bytes)
	case t.IsBytes() || v.Word == math.MinInt64:
		return nil
	}
	low, high := v.Word, v.Word-funcs.Bit(o == less)
	if o != equal {
		low = math.MinInt64
	}
	return func(c *funcs.Call) {
		out, low, span, flip := c.Out.Words, low, uint64(high-low), flip
		for i, w := range c.In[k].Words[:len(out)] {
			out[i] = funcs.Bit(uint64(w-low) <= span) ^ flip
		}
	}
}

// floatRange relies on NaN being in no range, and so above every number.
func (o outcomes) floatRange(k int, f float64, flip int64) funcs.Kernel {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return nil
	}
	low, high := f, f
	if o&less != 0 {
		low = math.Inf(-1)
	}
	if o&equal == 0 {
		high = math.Nextafter(f, low)
	}
	return func(c *funcs.Call) {
		out, low, high, flip := c.Out.Words, low, high, flip
		for i, x := range c.In[k].Floats()[:len(out)] {
			out[i] = funcs.Bit(x >= low)&funcs.Bit(x <= high) ^ flip
		}
	}
}

// vectors returns the loop that compares two vectors of type t into c.Out. What
// it writes for a row with a null is 0 or 1.
func (o outcomes) vectors(t types.Type) func(c *funcs.Call, a, b *vec.Vector) {
	switch {
	case t.IsFloat():
		return o.floats
	case !t.IsBytes():
		return o.words
	case isRaw(t):
		return o.raw
	case t.Base() == types.Numeric:
		return o.numerics
	}
	return func(c *funcs.Call, a, b *vec.Vector) {
		for i := range c.Out.Words {
			c.Out.Words[i] = o.row(c, a, b, i)
		}
	}
}

// row compares one row of any type that is held as bytes.
func (o outcomes) row(c *funcs.Call, a, b *vec.Vector, i int) int64 {
	if !c.Wanted(i) || a.IsNull(i) || b.IsNull(i) {
		return 0
	}
	return o.holds(int64(types.Compare(c.Args[0], types.BytesValue(a.Bytes(i)), types.BytesValue(b.Bytes(i)))))
}

// widening has the powers of ten by which a coefficient that fits a numeric's
// word can be multiplied without overflow.
var widening = [...]int64{1, 10, 100, 1000, 10000}

func (o outcomes) numerics(c *funcs.Call, a, b *vec.Vector) {
	out := c.Out.Words
	for i := range out {
		x, scaleX, smallX := numeric.FromWord(a.Words[i])
		y, scaleY, smallY := numeric.FromWord(b.Words[i])
		byX, byY := max(scaleY-scaleX, 0), max(scaleX-scaleY, 0)
		if !smallX || !smallY || byX+byY >= len(widening) {
			out[i] = o.row(c, a, b, i)
			continue
		}
		x, y = x*widening[byX], y*widening[byY]
		out[i] = o.holds(funcs.Bit(x > y) - funcs.Bit(x < y))
	}
}

func (o outcomes) words(c *funcs.Call, a, b *vec.Vector) {
	out := c.Out.Words
	ys := b.Words[:len(out)]
	for i, x := range a.Words[:len(out)] {
		out[i] = o.holds(funcs.Bit(x > ys[i]) - funcs.Bit(x < ys[i]))
	}
}

func (o outcomes) floats(c *funcs.Call, a, b *vec.Vector) {
	out := c.Out.Words
	ys := b.Floats()[:len(out)]
	for i, x := range a.Floats()[:len(out)] {
		y := ys[i]
		out[i] = o.holds(funcs.Bit(x > y) - funcs.Bit(x < y) + funcs.Bit(math.IsNaN(x)) - funcs.Bit(math.IsNaN(y)))
	}
}

func (o outcomes) raw(c *funcs.Call, a, b *vec.Vector) {
	out := c.Out.Words
	ys := b.Words[:len(out)]
	for i, x := range a.Words[:len(out)] {
		if x|ys[i] < 0 {
			out[i] = o.holds(int64(bytes.Compare(a.Bytes(i), b.Bytes(i))))
			continue
		}
		// Reversed, a short word has its first byte highest and its length last.
		p, q := bits.ReverseBytes64(uint64(x)), bits.ReverseBytes64(uint64(ys[i]))
		out[i] = o.holds(funcs.Bit(p > q) - funcs.Bit(p < q))
	}
}

func bindNotDistinct(s *funcs.Site) funcs.Kernel {
	compare := equal.vectors(s.Args[0])
	return func(c *funcs.Call) {
		a, b := c.In[0], c.In[1]
		compare(c, a, b)
		if len(a.Nulls)+len(b.Nulls) == 0 {
			return
		}
		for i := range c.N {
			if a.IsNull(i) || b.IsNull(i) {
				c.Out.Words[i] = funcs.Bit(a.IsNull(i) == b.IsNull(i))
			}
		}
	}
}

func bindNullIf(s *funcs.Site) funcs.Kernel {
	compare := equal.vectors(s.Args[0])
	return func(c *funcs.Call) {
		a, b := c.In[0], c.In[1]
		compare(c, a, b)
		for i, same := range c.Out.Words {
			if same != 0 && !b.IsNull(i) {
				c.SetNull(i)
			} else {
				copyRow(c, a, i)
			}
		}
	}
}

func copyRow(c *funcs.Call, from *vec.Vector, i int) {
	switch w := from.Words[i]; {
	case from.IsNull(i):
		c.SetNull(i)
	case w < 0 && from.HasHeap():
		c.Out.Words[i] = c.Out.Store(from.Bytes(i))
	default:
		c.Out.Words[i] = w
	}
}

// bindExtreme is greatest or least, which pass over nulls.
func (o outcomes) bindExtreme(s *funcs.Site) funcs.Kernel {
	t := s.Result
	order := func(a, b *vec.Vector, i int) int { return cmp.Compare(a.Words[i], b.Words[i]) }
	if t.IsBytes() || t.IsFloat() {
		order = func(a, b *vec.Vector, i int) int { return types.Compare(t, a.Value(i), b.Value(i)) }
	}
	return func(c *funcs.Call) {
		for i := range c.N {
			best := c.In[0]
			for _, in := range c.In[1:] {
				if !in.IsNull(i) && c.Wanted(i) && (best.IsNull(i) || o.holds(int64(order(in, best, i))) != 0) {
					best = in
				}
			}
			copyRow(c, best, i)
		}
	}
}
