package rank

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/vec"
)

// shortlist spares a top-N the rows that cannot reach it, where each step replaces
// the whole of its input. Of the rows that enter together it keeps the first n and
// their ties, and so the same ones when they leave together.
//
// State: none. Cost: one comparison for most rows.
type shortlist struct {
	order  ordering
	n      int
	sorter sorter
	rows   []int32
	out    *vec.Batch
}

// apply returns the rows of b that are kept, in their order, good until the next call.
func (s *shortlist) apply(b *vec.Batch) *vec.Batch {
	s.rows = s.rows[:0]
	for lo, hi := 0, 0; lo < b.N; lo = hi {
		end := b.StepEnd(lo)
		for hi = lo + 1; hi < end && b.Sign[hi] == b.Sign[lo]; {
			hi++
		}
		s.choose(&b.Chunk, int32(lo), int32(hi))
	}
	s.out.Select(b, s.rows)
	return s.out
}

func (s *shortlist) choose(c *vec.Chunk, lo, hi int32) {
	const slack = 16
	from, bar, pruneAt := len(s.rows), int32(none), 2*s.n+slack
	for row := lo; row < hi; row++ {
		if bar != none && s.order.compare(c, row, c, bar) > 0 {
			continue
		}
		if s.rows = append(s.rows, row); len(s.rows)-from == pruneAt {
			bar = s.prune(c, from)
			pruneAt = 2*(len(s.rows)-from) + slack
		}
	}
	if len(s.rows)-from > s.n {
		s.prune(c, from)
	}
	slices.Sort(s.rows[from:])
}

// prune cuts the rows from a place on to their first n and its ties, and returns the nth.
func (s *shortlist) prune(c *vec.Chunk, from int) int32 {
	s.sorter.sort(c, s.order, s.rows[from:])
	last := from + s.n - 1
	s.rows = s.rows[:last+s.order.run(c, s.rows[last:])]
	return s.rows[last]
}
