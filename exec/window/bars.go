package window

import (
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/windows"
)

// BarBounds is Bounds for an input whose rows all leave, and then others enter,
// whenever the window moves, and that changes at no other time. From a window that
// forgets, they only enter.
//
// State: the bounds. Cost: a word for each change.
type BarBounds struct {
	node   *plan.Bounds
	window *Operator
	shown  windows.Mark
	added  *vec.Chunk
	out    vec.Batch
}

// NewBarBounds returns the operator for n, which runs after that of its window.
func NewBarBounds(n *plan.Bounds, w *Operator) *BarBounds {
	return &BarBounds{node: n, window: w, added: vec.NewChunk(plan.Types(n.Columns()[len(n.Input.Columns()):]))}
}

// Run implements op.Operator.
func (b *BarBounds) Run(in []*vec.Batch, _ op.Round) *vec.Batch {
	b.added.Reset()
	changes := in[0]
	for _, m := range b.window.marks {
		b.take(changes, m.At, -1)
		b.shown = m
		b.take(changes, m.At, 1)
	}
	b.out.ShareMarks(changes)
	b.out.Cols = append(append(b.out.Cols[:0], changes.Cols...), b.added.Cols...)
	return &b.out
}

// take gives the present bounds to the next changes that have a step and a sign.
func (b *BarBounds) take(changes *vec.Batch, at vec.Stamp, sign int8) {
	end := b.added.N
	for end < changes.N && changes.Sign[end] == sign && changes.Stamp(end) == at {
		end++
	}
	appendBounds(b.node, b.added.Cols, boundOf(b.shown.Start), boundOf(b.shown.End), end-b.added.N)
	b.added.N = end
}

func boundOf(nanos int64) types.Value { return types.IntValue(vec.Micros(nanos)) }

// Size implements op.Stateful.
func (b *BarBounds) Size() (rows, bytes int) { return 0, 0 }

// Snapshot implements op.Stateful.
func (b *BarBounds) Snapshot(w *snap.Writer) {
	w.Int(b.shown.Start)
	w.Int(b.shown.End)
}

// Restore implements op.Stateful.
func (b *BarBounds) Restore(r *snap.Reader) { b.shown.Start, b.shown.End = r.Int(), r.Int() }
