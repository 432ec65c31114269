package aggs

import (
	"math"

	"github.com/freshet-sql/freshet/internal/aggs/exact"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

var errFloatOverflow = sqlerr.New(sqlerr.NumericValueOutOfRange, "value out of range: overflow")

// negativeZero is the word of -0.
const negativeZero = math.MinInt64

// floatSums is sum and avg of floats. A sum is exact, and rounded when read.
//
// Two floats hold it while its digits span no more than their 106 bits, as with
// nearly all real data. Only what they cannot hold goes to a spill, which is
// given back as soon as they can again.
type floatSums struct {
	cells[floatSum]
	spills  pool[floatSpill]
	reading reading

	calc  exact.Calc
	total exact.Dyadic
}

// floatSum stands for hi + lo + its spill's rest.
type floatSum struct {
	hi, lo float64
	n      int64
	spill  int32
}

type floatSpill struct {
	rest exact.Dyadic
	nonFinite
	// negativeZeros are counted because a sum of nothing else is -0.
	negativeZeros int64
}

func openFloatSum(r reading) func(Spec) states {
	return func(Spec) states { return &floatSums{reading: r} }
}

func (s *floatSums) reset() {
	s.cells.reset()
	s.spills.empty()
}

func (s *floatSums) size() (rows, bytes int) {
	_, bytes = s.cells.size()
	for i := range s.spills.item {
		bytes += s.spills.item[i].rest.Size()
	}
	return 0, bytes + s.spills.bytes()
}

func (s *floatSums) update(in Changes, out *Results) {
	n := len(in.Slots)
	cell, words, signs, marks := s.cell, in.Args[0].Words[:n], in.Signs[:n], in.Marks[:n]
	for i, slot := range in.Slots {
		if sign, word := int64(signs[i]), words[i]; sign != 0 {
			c := &cell[slot]
			c.n += sign
			hi, err := exact.TwoSum(c.hi, math.Float64frombits(uint64(word^sign&negativeZero)))
			if lo, lost := exact.TwoSum(c.lo, err); lost == 0 && word != negativeZero && c.spill == 0 {
				c.hi, c.lo = hi, lo
			} else {
				s.addAny(c, math.Float64frombits(uint64(word)), sign)
			}
		}
		if marks[i] {
			s.result(slot, out)
		}
	}
}

// addAny adds or subtracts any float.
func (s *floatSums) addAny(c *floatSum, x float64, sign int64) {
	switch {
	case x-x != 0:
		s.spillOf(c).count(direction(x), sign)
	case x == 0 && math.Signbit(x):
		s.spillOf(c).negativeZeros += sign
	default:
		s.addFinite(c, x*float64(sign))
	}
	s.release(c)
}

func direction(x float64) int {
	switch {
	case x > 0:
		return 1
	case x < 0:
		return -1
	}
	return 0
}

func nonFiniteFloat(direction int) float64 {
	if direction == 0 {
		return math.NaN()
	}
	return math.Inf(direction)
}

func (s *floatSums) addFinite(c *floatSum, x float64) {
	hi, err := exact.TwoSum(c.hi, x)
	lo, lost := exact.TwoSum(c.lo, err)
	if lost == 0 {
		c.hi, c.lo = hi, lo
		return
	}
	s.calc.AddFloat(&s.spillOf(c).rest, x)
	s.rebalance(c)
}

// rebalance moves the leading digits of a sum that has a spill to hi and lo. It
// leaves the whole sum in total.
func (s *floatSums) rebalance(c *floatSum) {
	rest := &s.spills.item[c.spill].rest
	s.total.Set(s.calc.AddFloat(s.calc.AddFloat(rest, c.hi), c.lo))
	if c.hi, c.lo = s.calc.Float64(rest), 0; math.IsInf(c.hi, 0) {
		c.hi = 0
		return
	}
	c.lo = s.calc.Float64(s.calc.AddFloat(rest, -c.hi))
	s.calc.AddFloat(rest, -c.lo)
}

func (s *floatSums) spillOf(c *floatSum) *floatSpill {
	if c.spill == 0 {
		c.spill = s.spills.take()
	}
	return &s.spills.item[c.spill]
}

// release gives back a spill that holds nothing.
func (s *floatSums) release(c *floatSum) {
	if c.spill == 0 {
		return
	}
	if c.n == 0 {
		s.rebalance(c)
	}
	if sp := &s.spills.item[c.spill]; sp.rest.Sign() == 0 && sp.none() && sp.negativeZeros == 0 {
		s.spills.give(c.spill)
		c.spill = 0
	}
}

func (s *floatSums) result(slot int32, out *Results) {
	c := &s.cell[slot]
	sum := c.hi + c.lo
	switch {
	case c.n == 0:
		out.Values.AppendNull()
	case s.reading == asTerms:
		out.Values.Append(types.BytesValue(s.terms(c)))
	case c.spill != 0 || s.reading == asReal || sum-sum != 0:
		out.put(s.readAny(c))
	case s.reading == asMean:
		out.Values.AppendWord(types.FloatValue(sum / float64(c.n)).Word)
	default:
		out.Values.AppendWord(types.FloatValue(sum).Word)
	}
}

func (s *floatSums) readAny(c *floatSum) (types.Value, error) {
	defer s.release(c)
	sp := s.spillOf(c)
	if direction, ok := sp.sum(); ok {
		return types.FloatValue(nonFiniteFloat(direction)), nil
	}
	if sp.negativeZeros == c.n && s.reading != asMean {
		return types.IntValue(negativeZero), nil
	}
	s.rebalance(c)
	if s.reading == asReal {
		return finite(float64(s.calc.Float32(&s.total)))
	}
	sum := s.calc.Float64(&s.total)
	if s.reading == asMean {
		sum /= float64(c.n)
	}
	return finite(sum)
}

// finite returns a result that was computed from finite numbers.
func finite(f float64) (types.Value, error) {
	if math.IsInf(f, 0) {
		return types.Null, errFloatOverflow
	}
	return types.FloatValue(f), nil
}

func (s *floatSums) save(w *snap.Writer, slot int32) {
	c := &s.cell[slot]
	w.Int(c.n)
	w.Int(types.FloatValue(c.hi).Word)
	w.Int(types.FloatValue(c.lo).Word)
	w.Bool(c.spill != 0)
	if c.spill != 0 {
		sp := &s.spills.item[c.spill]
		s.calc.Save(w, &sp.rest)
		sp.save(w)
		w.Int(sp.negativeZeros)
	}
}

func (s *floatSums) merge(r *snap.Reader, slot int32, sign int64) {
	c := &s.cell[slot]
	c.n += sign * r.Int()
	for range 2 {
		s.addFinite(c, types.IntValue(r.Int()).Float()*float64(sign))
	}
	if r.Bool() {
		sp := s.spillOf(c)
		s.calc.Merge(r, &sp.rest, sign)
		sp.merge(r, sign)
		sp.negativeZeros += sign * r.Int()
	}
	s.release(c)
}
