package streamjoin

import (
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// pairs lists rows to be, each a row of either side or none, and a step.
type pairs struct {
	rows         [2][]int32
	times, steps []int64
}

func (p *pairs) len() int { return len(p.times) }

func (p *pairs) add(l, r int32, s vec.Stamp) {
	p.rows[left] = append(p.rows[left], l)
	p.rows[right] = append(p.rows[right], r)
	p.times = append(p.times, s.Time)
	p.steps = append(p.steps, s.Step)
}

func (p *pairs) stamp(i int) vec.Stamp { return vec.Stamp{Time: p.times[i], Step: p.steps[i]} }

func (p *pairs) reset() {
	p.rows[left], p.rows[right], p.times, p.steps = p.rows[left][:0], p.rows[right][:0], p.times[:0], p.steps[:0]
}

// assembler makes batches of pairs.
type assembler struct {
	parts [2]*vec.Chunk
	signs []int8
	out   vec.Batch
}

func newAssembler(l, r []plan.Column) *assembler {
	return &assembler{parts: [2]*vec.Chunk{vec.NewChunk(plan.Types(l)), vec.NewChunk(plan.Types(r))}}
}

// resultAssembler returns the assembler of a join's result.
func resultAssembler(n *plan.StreamJoin) *assembler {
	l := n.Left.Columns()
	return newAssembler(l, n.Columns()[len(l):])
}

// assemble returns pairs of rows of two chunks, whose first columns it takes.
func (a *assembler) assemble(p *pairs, l, r *vec.Chunk) *vec.Batch {
	a.parts[left].Gather(l, p.rows[left])
	a.parts[right].Gather(r, p.rows[right])
	for len(a.signs) < p.len() {
		a.signs = append(a.signs, 1)
	}
	a.out.Cols = append(append(a.out.Cols[:0], a.parts[left].Cols...), a.parts[right].Cols...)
	a.out.N, a.out.Time, a.out.Step, a.out.Sign = p.len(), p.times, p.steps, a.signs[:p.len()]
	return &a.out
}

// residual is the part of a join's condition that is neither its keys nor its band.
type residual struct {
	program *expr.Program
	rows    *assembler
	names   []string
	reject  func(*vec.Batch, []string, []expr.Failure)

	whole    pairs
	verdicts []int64
}

// newResidual returns nil if there is no such part.
func newResidual(n *plan.StreamJoin, c op.Config) *residual {
	if n.Cond == nil {
		return nil
	}
	both := (&plan.Join{Left: n.Left, Right: n.Right}).Columns()
	return &residual{
		program: expr.Compile(n.Cond, plan.IDs(both), c.Env), rows: newAssembler(n.Left.Columns(), n.Right.Columns()),
		names: plan.Names(both), reject: c.Reject,
	}
}

// test tries the condition on those of p that have a row of each side. A pair for
// which it fails is rejected, and is no match.
func (t *residual) test(p *pairs, l, r *vec.Chunk) {
	if t == nil {
		return
	}
	t.whole.reset()
	for i, row := range p.rows[left] {
		if row != none && p.rows[right][i] != none {
			t.whole.add(row, p.rows[right][i], p.stamp(i))
		}
	}
	if t.whole.len() == 0 {
		return
	}
	b := t.rows.assemble(&t.whole, l, r)
	v, failures := t.program.Eval(b)
	if t.verdicts = v.Words; len(failures) > 0 {
		t.reject(b, t.names, failures)
	}
}

// next reports whether the next pair that was tested is a match.
func (t *residual) next() bool {
	if t == nil {
		return true
	}
	match := t.verdicts[0] != 0
	t.verdicts = t.verdicts[1:]
	return match
}

// single finishes a join in which each left event has one candidate at most.
type single struct {
	// candidates has an entry for each left event, unless it has none and the join
	// is an inner one.
	candidates pairs
	outer      bool
	residual   *residual
	result     *assembler
	kept       pairs
}

func newSingle(n *plan.StreamJoin, c op.Config) single {
	return single{outer: n.Kind == plan.Left, residual: newResidual(n, c), result: resultAssembler(n)}
}

// offer notes a left event's candidate, which may be none.
func (s *single) offer(l, r int32, at vec.Stamp) {
	if r != none || s.outer {
		s.candidates.add(l, r, at)
	}
}

func (s *single) finish(l, r *vec.Chunk) *vec.Batch {
	p := &s.candidates
	if s.residual == nil {
		return s.result.assemble(p, l, r)
	}
	s.residual.test(p, l, r)
	s.kept.reset()
	for i, row := range p.rows[right] {
		if row != none && !s.residual.next() {
			row = none
		}
		if row != none || s.outer {
			s.kept.add(p.rows[left][i], row, p.stamp(i))
		}
	}
	return s.result.assemble(&s.kept, l, r)
}
