package aggs

import (
	"math"

	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/numeric"
	"github.com/freshet-sql/freshet/internal/vec"
)

// spread is a variance or a standard deviation.
type spread struct {
	// sample is 1 for a sample, which has one degree of freedom less.
	sample int64
	root   bool
}

func (s spread) ofFloats(m *moments, c *moment) (types.Value, error) {
	v, err := m.comoment(c, axisY, axisY, c.n-s.sample)
	if s.root && !v.Null {
		v = types.FloatValue(math.Sqrt(v.Float()))
	}
	return v, err
}

// numericSpreads is the spread of integers and numerics, from the sums of the
// values and of their squares.
type numericSpreads struct {
	numericSums
	squares cells[numeric.Decimal]
	spread
}

func (s spread) openNumeric(Spec) states { return &numericSpreads{spread: s} }

func (s *numericSpreads) grow(slots int) {
	s.numericSums.grow(slots)
	s.squares.grow(slots)
}

func (s *numericSpreads) reset() {
	s.numericSums.reset()
	s.squares.reset()
}

func (s *numericSpreads) size() (rows, bytes int) {
	_, sums := s.numericSums.size()
	_, squares := s.squares.size()
	return 0, sums + squares
}

func (s *numericSpreads) update(in Changes, out *Results) { updateByRow(s, in, out) }

func (s *numericSpreads) change(slot int32, args []*vec.Vector, i int, sign int64) {
	x := numeric.Decode(args[0].Bytes(i))
	s.addAny(&s.cell[slot], x, sign)
	if x.IsFinite() {
		s.addSquare(slot, signed(x.Mul(x), sign))
	}
}

func (s *numericSpreads) addSquare(slot int32, square numeric.Decimal) {
	sum := &s.squares.cell[slot]
	if *sum = sum.Add(square); sum.IsZero() {
		*sum = numeric.Decimal{}
	}
}

func (s *numericSpreads) result(slot int32, out *Results) {
	if c := &s.cell[slot]; c.n > s.sample {
		out.put(s.value(s.of(c.n, s.total(c), s.squares.cell[slot])))
	} else {
		out.Values.AppendNull()
	}
}

func (s spread) of(n int64, sum, squares numeric.Decimal) (numeric.Decimal, error) {
	if !sum.IsFinite() {
		return numeric.NaN(), nil
	}
	count, squared := numeric.FromInt64(n), sum.Mul(sum)
	scatter := count.Mul(squares.Round(squared.Scale())).Sub(squared)
	if scatter.Sign() <= 0 {
		return numeric.Decimal{}, nil
	}
	variance, err := scatter.Div(count.Mul(numeric.FromInt64(n - s.sample)))
	if err != nil || !s.root {
		return variance, err
	}
	return variance.SqrtRound(variance.Scale())
}

func (s *numericSpreads) save(w *snap.Writer, slot int32) {
	s.numericSums.save(w, slot)
	s.saveDecimal(w, s.squares.cell[slot])
}

func (s *numericSpreads) merge(r *snap.Reader, slot int32, sign int64) {
	s.numericSums.merge(r, slot, sign)
	s.addSquare(slot, readDecimal(r, sign))
}
