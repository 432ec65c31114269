package aggs

import (
	"github.com/freshet-sql/freshet/internal/aggs/exact"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/internal/types/numeric"
	"github.com/freshet-sql/freshet/internal/vec"
)

// reading is what is made of a sum and its count.
type reading uint8

const (
	asBigint reading = iota
	asNumeric
	asReal
	asDouble
	asInterval
	asMean
	asTerms
)

var errBigintRange = sqlerr.New(sqlerr.NumericValueOutOfRange, "bigint out of range")

// integerSums is sum and avg of integers.
type integerSums struct {
	cells[integerSum]
	reading reading
	decimals
}

type integerSum struct {
	sum exact.Int128
	n   int64
}

func openIntegerSum(r reading) func(Spec) states {
	return func(Spec) states { return &integerSums{reading: r} }
}

func (s *integerSums) update(in Changes, out *Results) {
	n := len(in.Slots)
	cell, words, signs, marks := s.cell, in.Args[0].Words[:n], in.Signs[:n], in.Marks[:n]
	for i, slot := range in.Slots {
		c, sign := &cell[slot], int64(signs[i])
		c.sum, c.n = c.sum.AddTimes(words[i], sign), c.n+sign
		if marks[i] {
			s.result(slot, out)
		}
	}
}

func (s *integerSums) result(slot int32, out *Results) {
	c := &s.cell[slot]
	sum, fits := c.sum.Int64()
	word, small := numeric.SmallWord(sum, 0)
	switch {
	case c.n == 0:
		out.Values.AppendNull()
	case s.reading == asNumeric && fits && small:
		out.Values.AppendWord(word)
	case s.reading != asBigint:
		s.putSum(out, numeric.FromInt128(c.sum.Hi, c.sum.Lo, 0), c.n, s.reading)
	case fits:
		out.Values.AppendWord(sum)
	default:
		out.put(types.Null, errBigintRange)
	}
}

func (s *integerSums) save(w *snap.Writer, slot int32) {
	w.Int(s.cell[slot].n)
	s.cell[slot].sum.Save(w)
}

func (s *integerSums) merge(r *snap.Reader, slot int32, sign int64) {
	s.cell[slot].n += sign * r.Int()
	s.cell[slot].sum.Merge(r, sign)
}

// intervalSums is sum and avg of intervals.
type intervalSums struct {
	cells[intervalSum]
	reading reading
	buf     []byte
}

type intervalSum struct {
	months, days, n int64
	micros          exact.Int128
}

func openIntervalSum(r reading) func(Spec) states {
	return func(Spec) states { return &intervalSums{reading: r} }
}

func (s *intervalSums) update(in Changes, out *Results) { updateByRow(s, in, out) }

func (s *intervalSums) change(slot int32, args []*vec.Vector, i int, sign int64) {
	c, iv := &s.cell[slot], datetime.DecodeInterval(args[0].Bytes(i))
	c.months += sign * int64(iv.Months)
	c.days += sign * int64(iv.Days)
	c.micros = c.micros.AddTimes(iv.Micros, sign)
	c.n += sign
}

func (s *intervalSums) result(slot int32, out *Results) {
	c := &s.cell[slot]
	micros, fits := c.micros.Int64()
	iv := datetime.Interval{Months: int32(c.months), Days: int32(c.days), Micros: micros}
	var err error
	switch {
	case c.n == 0:
		out.Values.AppendNull()
		return
	case !fits || int64(iv.Months) != c.months || int64(iv.Days) != c.days:
		err = datetime.ErrIntervalRange
	case s.reading == asMean:
		iv, err = iv.Div(float64(c.n))
	}
	s.buf = iv.Encode(s.buf[:0])
	out.put(types.BytesValue(s.buf), err)
}

func (s *intervalSums) save(w *snap.Writer, slot int32) {
	c := &s.cell[slot]
	w.Int(c.n)
	w.Int(c.months)
	w.Int(c.days)
	c.micros.Save(w)
}

func (s *intervalSums) merge(r *snap.Reader, slot int32, sign int64) {
	c := &s.cell[slot]
	c.n += sign * r.Int()
	c.months += sign * r.Int()
	c.days += sign * r.Int()
	c.micros.Merge(r, sign)
}

// nonFinite counts the values that are kept out of a sum.
type nonFinite struct {
	nans, positive, negative int64
}

// count adds n infinities of a direction, or n NaNs if the direction is 0.
func (c *nonFinite) count(direction int, n int64) {
	switch {
	case direction > 0:
		c.positive += n
	case direction < 0:
		c.negative += n
	default:
		c.nans += n
	}
}

// sum returns the direction of the values' sum, and whether there are any.
func (c *nonFinite) sum() (direction int, present bool) {
	switch {
	case c.nans > 0 || c.positive > 0 && c.negative > 0:
		return 0, true
	case c.positive > 0:
		return 1, true
	}
	return -1, c.negative > 0
}

func (c *nonFinite) none() bool { return *c == nonFinite{} }

func (c *nonFinite) save(w *snap.Writer) {
	w.Int(c.nans)
	w.Int(c.positive)
	w.Int(c.negative)
}

func (c *nonFinite) merge(r *snap.Reader, sign int64) {
	c.nans += sign * r.Int()
	c.positive += sign * r.Int()
	c.negative += sign * r.Int()
}
