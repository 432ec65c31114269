package aggs

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/aggs/exact"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/numeric"
)

// decimals writes and reads numeric values through one buffer.
type decimals struct {
	buf []byte
}

func (d *decimals) value(x numeric.Decimal, err error) (types.Value, error) {
	d.buf = x.Append(d.buf[:0])
	return types.BytesValue(d.buf), err
}

func (d *decimals) putSum(out *Results, sum numeric.Decimal, n int64, r reading) {
	if r == asMean {
		out.put(d.value(sum.Div(numeric.FromInt64(n))))
	} else {
		out.put(d.value(sum.Checked()))
	}
}

func (d *decimals) saveDecimal(w *snap.Writer, x numeric.Decimal) {
	d.buf = x.Append(d.buf[:0])
	w.Bytes(d.buf)
}

func readDecimal(r *snap.Reader, sign int64) numeric.Decimal {
	if b := r.Bytes(); len(b) > 0 {
		return signed(numeric.Decode(b), sign)
	}
	return numeric.Decimal{}
}

func signed(x numeric.Decimal, sign int64) numeric.Decimal {
	if sign < 0 {
		return x.Neg()
	}
	return x
}

// numericSums is sum and avg of numerics. A sum shows as many digits as the
// values that are still present, so those are counted by scale.
//
// Short values of the scale that a group began with are summed in 128 bits.
// Others go to a spill.
type numericSums struct {
	cells[numericSum]
	spills  pool[numericSpill]
	reading reading
	decimals
}

// numericSum stands for sum / 10^scale + its spill's rest.
type numericSum struct {
	sum   exact.Int128
	n     int64
	scale int32
	spill int32
}

type numericSpill struct {
	rest numeric.Decimal
	// scales counts the finite values whose scale is not the sum's.
	scales []scaleCount
	nonFinite
}

type scaleCount struct {
	scale int
	n     int64
}

func openNumericSum(r reading) func(Spec) states {
	return func(Spec) states { return &numericSums{reading: r} }
}

func (s *numericSums) reset() {
	s.cells.reset()
	s.spills.empty()
}

func (s *numericSums) size() (rows, bytes int) {
	_, bytes = s.cells.size()
	return 0, bytes + s.spills.bytes()
}

func (s *numericSums) update(in Changes, out *Results) {
	n, arg := len(in.Slots), in.Args[0]
	cell, words, signs, marks := s.cell, arg.Words[:n], in.Signs[:n], in.Marks[:n]
	for i, slot := range in.Slots {
		if sign := int64(signs[i]); sign != 0 {
			c := &cell[slot]
			coef, scale, small := numeric.FromWord(words[i])
			if small && c.n == 0 {
				c.scale = int32(scale)
			}
			if small && scale == int(c.scale) && c.spill == 0 {
				c.sum, c.n = c.sum.AddTimes(coef, sign), c.n+sign
			} else {
				s.addAny(c, numeric.Decode(arg.Bytes(i)), sign)
			}
		}
		if marks[i] {
			s.result(slot, out)
		}
	}
}

func (s *numericSums) addAny(c *numericSum, x numeric.Decimal, sign int64) {
	if sp := s.spillOf(c); x.IsFinite() {
		sp.rest = sp.rest.Add(signed(x, sign))
		s.countScale(c, x.Scale(), sign)
	} else {
		sp.count(x.Sign(), sign)
		c.n += sign
	}
	s.release(c)
}

func (s *numericSums) spillOf(c *numericSum) *numericSpill {
	if c.spill == 0 {
		c.spill = s.spills.take()
	}
	return &s.spills.item[c.spill]
}

// countScale counts n more finite values.
func (s *numericSums) countScale(c *numericSum, scale int, n int64) {
	if c.n == 0 {
		c.scale = int32(scale)
	}
	if c.n += n; scale == int(c.scale) {
		return
	}
	sp := s.spillOf(c)
	i := slices.IndexFunc(sp.scales, func(k scaleCount) bool { return k.scale == scale })
	if i < 0 {
		sp.scales = append(sp.scales, scaleCount{scale, n})
	} else if sp.scales[i].n += n; sp.scales[i].n == 0 {
		sp.scales = slices.Delete(sp.scales, i, i+1)
	}
}

// release gives back a spill that is no longer needed.
func (s *numericSums) release(c *numericSum) {
	if c.spill == 0 {
		return
	}
	sp := &s.spills.item[c.spill]
	if len(sp.scales) > 0 || !sp.none() {
		return
	}
	word, _ := sp.rest.Round(int(c.scale)).Word()
	coef, _, small := numeric.FromWord(word)
	switch {
	case c.n == 0:
		c.sum = exact.Int128{}
	case small:
		c.sum = c.sum.AddTimes(coef, 1)
	default:
		return
	}
	sp.rest = numeric.Decimal{}
	s.spills.give(c.spill)
	c.spill = 0
}

// parts returns the sum of the finite values, and how many have c's own scale.
func (s *numericSums) parts(c *numericSum) (sum numeric.Decimal, own int64) {
	sum, own = numeric.FromInt128(c.sum.Hi, c.sum.Lo, int(c.scale)), c.n
	if c.spill == 0 {
		return sum, own
	}
	sp, scale := &s.spills.item[c.spill], 0
	own -= sp.nans + sp.positive + sp.negative
	for _, k := range sp.scales {
		own, scale = own-k.n, max(scale, k.scale)
	}
	if own > 0 {
		scale = max(scale, int(c.scale))
	}
	return sum.Add(sp.rest).Round(scale), own
}

func (s *numericSums) total(c *numericSum) numeric.Decimal {
	if c.spill != 0 {
		switch direction, ok := s.spills.item[c.spill].sum(); {
		case ok && direction == 0:
			return numeric.NaN()
		case ok:
			return numeric.Inf(direction)
		}
	}
	sum, _ := s.parts(c)
	return sum
}

func (s *numericSums) result(slot int32, out *Results) {
	if c := &s.cell[slot]; c.n > 0 {
		s.putSum(out, s.total(c), c.n, s.reading)
	} else {
		out.Values.AppendNull()
	}
}

// save writes the count and scale of each scale present, a 0, the sum, and the
// counts of the other values.
func (s *numericSums) save(w *snap.Writer, slot int32) {
	c := &s.cell[slot]
	var sp numericSpill
	if c.spill != 0 {
		sp = s.spills.item[c.spill]
	}
	sum, own := s.parts(c)
	if own > 0 {
		w.Int(own)
		w.Int(int64(c.scale))
	}
	for _, k := range sp.scales {
		w.Int(k.n)
		w.Len(k.scale)
	}
	w.Int(0)
	s.saveDecimal(w, sum)
	sp.save(w)
}

func (s *numericSums) merge(r *snap.Reader, slot int32, sign int64) {
	c := &s.cell[slot]
	sp := s.spillOf(c)
	for n := r.Int(); n > 0; n = r.Int() {
		s.countScale(c, int(r.Int()), sign*n)
	}
	sp.rest = sp.rest.Add(readDecimal(r, sign))
	c.n -= sp.nans + sp.positive + sp.negative
	sp.merge(r, sign)
	c.n += sp.nans + sp.positive + sp.negative
	s.release(c)
}
