package aggs

import (
	endian "encoding/binary"
	"math"

	"github.com/freshet-sql/freshet/internal/types"
)

// A float sum that is taken in two stages is still rounded once: the first stage gives
// its exact value as terms, each the nearest float to what the earlier ones leave.

// Terms returns the aggregate that gives the sum of floats of a type as terms.
func Terms(arg types.Type) *Func {
	return &Func{Name: "terms", Args: []types.Type{arg}, Result: types.Bytea, Mergeable: true, strict: true, open: openFloatSum(asTerms)}
}

// SumOfTerms returns the aggregate that adds up results of Terms, as a float of a type.
func SumOfTerms(result types.Type) *Func {
	r := asDouble
	if result == types.Float4 {
		r = asReal
	}
	open := func(Spec) states { return &termSums{floatSums{reading: r}} }
	return &Func{Name: "sum_of_terms", Args: []types.Type{types.Bytea}, Result: result, strict: true, open: open}
}

// terms returns the same bytes for equal sums, however they came about.
func (s *floatSums) terms(c *floatSum) (terms []byte) {
	defer s.release(c)
	sp := s.spillOf(c)
	if direction, ok := sp.sum(); ok {
		return endian.LittleEndian.AppendUint64(nil, math.Float64bits(nonFiniteFloat(direction)))
	}
	if sp.negativeZeros == c.n {
		return endian.LittleEndian.AppendUint64(nil, 1<<63)
	}
	for s.rebalance(c); len(terms) == 0 || s.total.Sign() != 0; {
		term := max(min(s.calc.Float64(&s.total), math.MaxFloat64), -math.MaxFloat64)
		terms = endian.LittleEndian.AppendUint64(terms, math.Float64bits(term))
		s.calc.AddFloat(&s.total, -term)
	}
	return terms
}

// termSums is floatSums for rows that have several floats each.
type termSums struct{ floatSums }

func (s *termSums) update(in Changes, out *Results) {
	for i, slot := range in.Slots {
		if c, sign := &s.cell[slot], int64(in.Signs[i]); sign != 0 {
			for terms := in.Args[0].Bytes(i); len(terms) > 0; terms = terms[8:] {
				c.n += sign
				s.addAny(c, math.Float64frombits(endian.LittleEndian.Uint64(terms)), sign)
			}
		}
		if in.Marks[i] {
			s.result(slot, out)
		}
	}
}
