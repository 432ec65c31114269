package rank

import (
	"github.com/freshet-sql/freshet/exec/basic"
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// cut is a one-shot LIMIT and OFFSET without an order. It keeps no row.
type cut struct {
	span
	seen int
	out  vec.Batch
}

// Run implements op.Operator.
func (c *cut) Run(in []*vec.Batch, _ op.Round) *vec.Batch {
	b := in[0]
	c.out.ViewChanges(b, min(max(c.from-c.seen, 0), b.N), min(max(c.to-c.seen, 0), b.N))
	c.seen += b.N
	return &c.out
}

// Sated implements op.Sated.
func (c *cut) Sated() bool { return c.seen >= c.to }

// sorted is a one-shot TopN. Its result is sorted by partition, then by order.
//
// State: every row; with a limit, about twice the offset and limit of each partition.
// Cost: a sort of what it keeps. With a limit and no partitions, most rows cost
// one comparison.
type sorted struct {
	*layout
	span
	widen  *basic.Project
	sorter sorter
	// rows are the candidates. Those that tie are in the order they came.
	rows, spare *vec.Chunk
	// pruneAt is the number of candidates at which the hopeless are dropped.
	pruneAt int
	// bar is the candidate that a new row must beat, or none.
	bar    int32
	picked []int32
	// result is the candidates that are yet to be given.
	result []int32
	out    *vec.Batch
}

func newSorted(l *layout, s span, c op.Config) *sorted {
	return &sorted{
		layout: l, span: s, widen: l.widener(c), bar: none, pruneAt: 2*s.to + vec.ChunkRows,
		rows: vec.NewChunk(l.types()), spare: vec.NewChunk(l.types()), out: vec.NewBatch(plan.Types(l.input)),
	}
}

// Run implements op.Operator.
func (s *sorted) Run(in []*vec.Batch, r op.Round) *vec.Batch {
	s.take(in[0], r)
	return s.page()
}

// sortingBytes is what a row takes beside its values while it is sorted.
const sortingBytes = 36

// Size returns the candidates, and their bytes.
func (s *sorted) Size() (rows, bytes int) { return s.rows.N, s.rows.Size() + sortingBytes*s.rows.N }

// take adds the rows of a round, and after the last sets result.
func (s *sorted) take(b *vec.Batch, r op.Round) {
	s.add(&s.widen.Apply(b).Chunk)
	if !r.Partial {
		s.result = s.choose(s.from)
		s.sorter = sorter{}
	} else if s.rows.N >= s.pruneAt {
		s.prune()
	}
}

func (s *sorted) add(c *vec.Chunk) {
	if s.bar == none {
		s.rows.AppendRange(c, 0, c.N)
		return
	}
	s.picked = s.picked[:0]
	for i := range int32(c.N) {
		if order := s.order.compare(c, i, s.rows, s.bar); order < 0 || order == 0 && s.ties {
			s.picked = append(s.picked, i)
		}
	}
	s.rows.AppendRows(c, s.picked)
}

func (s *sorted) prune() {
	s.spare.Reset()
	s.spare.AppendRows(s.rows, s.choose(0))
	s.rows, s.spare = s.spare, s.rows
	s.pruneAt = 2*s.rows.N + vec.ChunkRows
	if len(s.partition.columns) == 0 {
		s.bar = int32(s.rows.N - 1)
	}
}

// choose returns, in order, each partition's candidates from a place to the limit.
func (s *sorted) choose(from int) []int32 {
	s.picked = vec.Sequence(s.picked, 0, s.rows.N)
	s.sorter.sort(s.rows, s.partition.then(s.order), s.picked)
	chosen := s.picked[:0]
	for rest := s.picked; len(rest) > 0; {
		part := rest[:s.partition.run(s.rows, rest)]
		rest = rest[len(part):]
		to := min(s.to, len(part))
		if s.ties {
			to += s.order.run(s.rows, part[to-1:]) - 1
		}
		chosen = append(chosen, part[min(from, to):to]...)
	}
	return chosen
}

func (s *sorted) page() *vec.Batch {
	n := min(len(s.result), vec.ChunkRows)
	s.out.Reset()
	s.narrow(&s.out.Chunk, s.rows, s.result[:n])
	s.out.MarkRest(vec.Initial, 1)
	s.result = s.result[n:]
	return s.out
}

// More implements op.Paged.
func (s *sorted) More() *vec.Batch {
	if len(s.result) == 0 {
		return nil
	}
	return s.page()
}

// Sated implements op.Sated.
func (s *sorted) Sated() bool { return s.to == 0 }
