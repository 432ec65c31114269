package core

import (
	"math"
	"math/bits"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

var errDivisionByZero = sqlerr.New(sqlerr.DivisionByZero, "division by zero")

// integer describes one of the integer types.
type integer struct {
	types.Type
	bits     int
	overflow error
}

var integers = []integer{
	{types.Int2, 16, sqlerr.New(sqlerr.NumericValueOutOfRange, "smallint out of range")},
	{types.Int4, 32, sqlerr.New(sqlerr.NumericValueOutOfRange, "integer out of range")},
	{types.Int8, 64, sqlerr.New(sqlerr.NumericValueOutOfRange, "bigint out of range")},
}

// wrap drops the bits of n that the type does not have.
func (t integer) wrap(n int64) int64 {
	spare := uint(64-t.bits) & 63
	return n << spare >> spare
}

// operand is a vector's values or one constant, so that a loop need not know which.
type operand[T int64 | float64] struct {
	values []T
	mask   int // 0 for a constant, and otherwise all ones
}

func (o operand[T]) at(i int) T { return o.values[i&o.mask] }

// binary returns the kernel that gives a loop its two operands.
func binary[T int64 | float64](s *funcs.Site, view func(*funcs.Call, int) []T, scalar func(types.Value) T,
	loop func(c *funcs.Call, a, b operand[T]),
) funcs.Kernel {
	var operands [2]operand[T]
	for k := range operands {
		if v, ok := s.TakeConst(k); ok {
			operands[k].values = []T{scalar(v)}
		} else {
			operands[k].mask = -1
		}
	}
	return func(c *funcs.Call) {
		for k := range operands {
			if operands[k].mask != 0 {
				operands[k].values = view(c, k)
			}
		}
		loop(c, operands[0], operands[1])
	}
}

func onWords(loop func(c *funcs.Call, a, b operand[int64])) funcs.Impl {
	view := func(c *funcs.Call, k int) []int64 { return c.In[k].Words }
	word := func(v types.Value) int64 { return v.Word }
	return funcs.Impl{Bind: func(s *funcs.Site) funcs.Kernel { return binary(s, view, word, loop) }, Fallible: true, Cheap: true}
}

func registerIntegers(r *funcs.Registry) {
	for i, left := range integers {
		for j, right := range integers {
			t := integers[max(i, j)]
			r.Operator("+", left.Type, right.Type, t.Type, onWords(t.add))
			r.Operator("-", left.Type, right.Type, t.Type, onWords(t.subtract))
			r.Operator("*", left.Type, right.Type, t.Type, onWords(t.multiply))
			r.Operator("/", left.Type, right.Type, t.Type, onWords(t.divide).SafeIf(positive))
			r.Operator("%", left.Type, right.Type, t.Type, onWords(remainder).SafeIf(positive))
		}
		registerBits(r, left)
		r.Prefix("-", left.Type, left.Type, funcs.Vectorized(left.negate))
		r.Prefix("+", left.Type, left.Type, funcs.Relabel)
	}
}

func positive(v types.Value) bool { return v.Word > 0 }

func registerBits(r *funcs.Registry, t integer) {
	r.Operator("&", t.Type, t.Type, t.Type, onWords(bitAnd).Safe())
	r.Operator("|", t.Type, t.Type, t.Type, onWords(bitOr).Safe())
	r.Operator("#", t.Type, t.Type, t.Type, onWords(bitXor).Safe())
	r.Prefix("~", t.Type, t.Type, funcs.Pure1(func(a int64) int64 { return ^a }))
	// The count wraps, as it does on the machines that PostgreSQL runs on.
	counts := int64(max(t.bits, 32) - 1)
	r.Operator("<<", t.Type, types.Int4, t.Type, funcs.Pure2(func(a, n int64) int64 { return t.wrap(a << (n & counts)) }))
	r.Operator(">>", t.Type, types.Int4, t.Type, funcs.Pure2(func(a, n int64) int64 { return a >> (n & counts) }))
}

// magnitude has as many bits as n needs besides its sign. The loops below gather
// these, and look for an overflow row by row only if there might be one.
func magnitude(n int64) uint64 { return uint64(n ^ n>>63) }

// check fails the rows whose results do not fit the type, or wrapped in 64 bits.
func (t integer) check(c *funcs.Call, a, b operand[int64], wrapped func(a, b, result int64) bool) {
	for i, result := range c.Out.Words {
		if t.wrap(result) != result || wrapped(a.at(i), b.at(i), result) {
			c.Fail(i, t.overflow)
		}
	}
}

func (t integer) add(c *funcs.Call, a, b operand[int64]) {
	var seen uint64
	out := c.Out.Words
	for i := range out {
		x, y := a.at(i), b.at(i)
		out[i], seen = x+y, seen|magnitude(x)|magnitude(y)
	}
	if bits.Len64(seen) >= t.bits-1 {
		t.check(c, a, b, func(a, b, sum int64) bool { return (a^sum)&(b^sum) < 0 })
	}
}

func (t integer) subtract(c *funcs.Call, a, b operand[int64]) {
	var seen uint64
	out := c.Out.Words
	for i := range out {
		x, y := a.at(i), b.at(i)
		out[i], seen = x-y, seen|magnitude(x)|magnitude(y)
	}
	if bits.Len64(seen) >= t.bits-1 {
		t.check(c, a, b, func(a, b, difference int64) bool { return (a^b)&(a^difference) < 0 })
	}
}

func (t integer) multiply(c *funcs.Call, a, b operand[int64]) {
	var seenA, seenB uint64
	out := c.Out.Words
	for i := range out {
		x, y := a.at(i), b.at(i)
		out[i], seenA, seenB = x*y, seenA|magnitude(x), seenB|magnitude(y)
	}
	if bits.Len64(seenA)+bits.Len64(seenB) >= t.bits-1 {
		t.check(c, a, b, func(a, b, product int64) bool {
			return a != 0 && (product/a != b || a == -1 && b == math.MinInt64)
		})
	}
}

func (t integer) divide(c *funcs.Call, a, b operand[int64]) {
	out, least := c.Out.Words, int64(-1)<<(t.bits-1)
	for i := range out {
		switch x, y := a.at(i), b.at(i); {
		case y == 0:
			c.Fail(i, errDivisionByZero)
		case y == -1 && x == least:
			c.Fail(i, t.overflow)
		default:
			out[i] = x / y
		}
	}
}

func remainder(c *funcs.Call, a, b operand[int64]) {
	out := c.Out.Words
	for i := range out {
		if y := b.at(i); y == 0 {
			c.Fail(i, errDivisionByZero)
		} else {
			out[i] = a.at(i) % y
		}
	}
}

func (t integer) negate(c *funcs.Call) {
	out, least := c.Out.Words, int64(-1)<<(t.bits-1)
	for i, x := range c.In[0].Words[:len(out)] {
		if out[i] = -x; x == least {
			c.Fail(i, t.overflow)
		}
	}
}

func bitAnd(c *funcs.Call, a, b operand[int64]) {
	out := c.Out.Words
	for i := range out {
		out[i] = a.at(i) & b.at(i)
	}
}

func bitOr(c *funcs.Call, a, b operand[int64]) {
	out := c.Out.Words
	for i := range out {
		out[i] = a.at(i) | b.at(i)
	}
}

func bitXor(c *funcs.Call, a, b operand[int64]) {
	out := c.Out.Words
	for i := range out {
		out[i] = a.at(i) ^ b.at(i)
	}
}
