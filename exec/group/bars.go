package group

import (
	"slices"

	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// bars finishes the groups of a pane that is a whole window.
type bars struct {
	output
	panes *Panes
	step  vec.Batch
}

// NewBars returns Panes for the strategy Bars. They give the rows of n itself, so
// nothing is left to do behind the window.
func NewBars(n *plan.Aggregate, c op.Config, clocked bool) *Panes {
	p := NewPanes(n, c, clocked)
	b := &bars{output: newOutput(n, p.calls, c), panes: p}
	p.out, p.give = b.out, b.give
	return p
}

func (b *bars) give(all []int32) {
	t := &b.panes.table
	b.step.Reset()
	b.step.Mark(b.panes.pane.Done, 1)
	b.out.Reserve(len(all))
	for slots := range slices.Chunk(all, vec.ChunkRows) {
		b.begin(t)
		b.compute(t, slots)
		b.verdicts, b.present = vec.Sized(b.verdicts, len(slots)), vec.Sized(b.present, len(slots))
		for i, slot := range slots {
			b.verdicts[i], b.present[i] = verdict{slot: slot}, true
		}
		b.reject(t, &b.step)
		b.slots, b.rows = b.slots[:0], b.rows[:0]
		for i, slot := range slots {
			if b.present[i] {
				b.slots, b.rows = append(b.slots, slot), append(b.rows, int32(i))
			}
		}
		t.appendRows(b.out, b.slots, b.values, b.rows)
	}
}
