package streamjoin

import (
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// positional joins the n-th event of one side to the n-th of the other, at the
// step of whichever comes last.
//
// State: the events by which one side is ahead. Cost: two copies of each event.
type positional struct {
	queues [2]*state.Queue
	pairs  pairs
	result *assembler
}

func newPositional(n *plan.StreamJoin) *positional {
	j := &positional{result: resultAssembler(n)}
	for side, input := range plan.InputsOf(n) {
		j.queues[side] = state.NewQueue(plan.Types(input.Columns()))
	}
	return j
}

func (j *positional) Run(in []*vec.Batch, round op.Round) *vec.Batch {
	for side, q := range j.queues {
		q.Push(in[side], 0, in[side].N)
	}
	l, r := j.queues[left].Rows(), j.queues[right].Rows()
	j.pairs.reset()
	for i := range min(l.N, r.N) {
		at := l.Stamp(i)
		if at.Before(r.Stamp(i)) {
			at = r.Stamp(i)
		}
		j.pairs.add(int32(i), int32(i), at)
	}
	out := j.result.assemble(&j.pairs, &l.Chunk, &r.Chunk)
	for _, q := range j.queues {
		if q.Pop(out.N); round.Closed {
			q.Pop(q.Len())
		}
	}
	return out
}

func (j *positional) Size() (rows, bytes int) {
	return j.queues[left].Len() + j.queues[right].Len(), j.queues[left].Size() + j.queues[right].Size()
}

func (j *positional) Snapshot(w *snap.Writer) {
	for _, q := range j.queues {
		q.Snapshot(w)
	}
}

func (j *positional) Restore(r *snap.Reader) {
	for _, q := range j.queues {
		q.Restore(r)
	}
}
