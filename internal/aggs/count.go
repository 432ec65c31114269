package aggs

import (
	"math/bits"

	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/vec"
)

// counts is count and regr_count.
type counts struct{ cells[int64] }

func openCount(Spec) states { return new(counts) }

func (c *counts) update(in Changes, out *Results) {
	cell, signs, marks := c.cell, in.Signs[:len(in.Slots)], in.Marks[:len(in.Slots)]
	for i, slot := range in.Slots {
		n := cell[slot] + int64(signs[i])
		cell[slot] = n
		if marks[i] {
			out.Values.AppendWord(n)
		}
	}
}

func (c *counts) result(slot int32, out *Results) { out.Values.AppendWord(c.cell[slot]) }

func (c *counts) save(w *snap.Writer, slot int32) { w.Int(c.cell[slot]) }

func (c *counts) merge(r *snap.Reader, slot int32, sign int64) { c.cell[slot] += sign * r.Int() }

// bitCounts is bool_and, bit_or and their like. A slot has the number of its
// rows, then for each bit the number in which it is set.
type bitCounts struct {
	cells[int64]
	width int
	isSet func(ones, rows int64) bool
}

func inAll(ones, rows int64) bool { return ones == rows }
func inSome(ones, _ int64) bool   { return ones > 0 }
func inOdd(ones, _ int64) bool    { return ones&1 != 0 }

func openBits(width int, isSet func(ones, rows int64) bool) func(Spec) states {
	return func(Spec) states { return &bitCounts{width: width, isSet: isSet} }
}

func (b *bitCounts) grow(slots int) { b.cells.grow(slots * (b.width + 1)) }

func (b *bitCounts) of(slot int32) []int64 { return b.cell[int(slot)*(b.width+1):][:b.width+1] }

func (b *bitCounts) update(in Changes, out *Results) { updateByRow(b, in, out) }

func (b *bitCounts) change(slot int32, args []*vec.Vector, i int, sign int64) {
	c := b.of(slot)
	c[0] += sign
	for word := uint64(args[0].Words[i]); word != 0; word &= word - 1 {
		c[1+bits.TrailingZeros64(word)] += sign
	}
}

func (b *bitCounts) result(slot int32, out *Results) {
	c := b.of(slot)
	if c[0] == 0 {
		out.Values.AppendNull()
		return
	}
	var word int64
	for bit, ones := range c[1:] {
		if b.isSet(ones, c[0]) {
			word |= 1 << bit
		}
	}
	out.Values.AppendWord(word)
}

func (b *bitCounts) save(w *snap.Writer, slot int32) {
	for _, n := range b.of(slot) {
		w.Int(n)
	}
}

func (b *bitCounts) merge(r *snap.Reader, slot int32, sign int64) {
	c := b.of(slot)
	for i := range c {
		c[i] += sign * r.Int()
	}
}

// spelling holds the value with which each group last stopped being empty.
type spelling struct {
	counts
	values *vec.Vector
}

func openSpelling(s Spec) states { return &spelling{values: vec.New(s.Func.Result)} }

func (s *spelling) grow(slots int) {
	s.counts.grow(slots)
	s.values.Extend(slots)
}

func (s *spelling) reset() {
	s.counts.reset()
	s.values.Reset()
}

func (s *spelling) size() (rows, bytes int) { return 0, 8*len(s.cell) + s.values.Size() }

func (s *spelling) update(in Changes, out *Results) { updateByRow(s, in, out) }

func (s *spelling) change(slot int32, args []*vec.Vector, i int, sign int64) {
	if s.cell[slot] == 0 {
		s.values.SetRow(int(slot), args[0], i)
	}
	s.cell[slot] += sign
}

func (s *spelling) result(slot int32, out *Results) { out.Values.AppendRow(s.values, int(slot)) }

func (s *spelling) save(w *snap.Writer, slot int32) {
	w.Value(s.values.Type, s.values.Value(int(slot)))
	s.counts.save(w, slot)
}

func (s *spelling) merge(r *snap.Reader, slot int32, sign int64) {
	if v := r.Value(s.values.Type); s.cell[slot] == 0 {
		s.values.Set(int(slot), v)
	}
	s.counts.merge(r, slot, sign)
}
