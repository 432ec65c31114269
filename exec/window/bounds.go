package window

import (
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/windows"
)

// Bounds adds window_start and window_end to each row. When the window moves,
// every row leaves with the old bounds, unless it is Unretracted, and enters with the new.
//
// State: the input's rows. Cost: their number, for each move.
type Bounds struct {
	node       *plan.Bounds
	window     *Operator
	once       bool
	width      int
	rows       *state.Bag
	start, end types.Value
	out        *vec.Batch
}

// NewBounds returns the operator for n, which runs after that of its window.
func NewBounds(n *plan.Bounds, w *Operator, c op.Config) *Bounds {
	input := plan.Types(n.Input.Columns())
	return &Bounds{
		node: n, window: w, once: c.Once, width: len(input), rows: state.NewBag(input),
		start: types.Null, end: types.Null, out: vec.NewBatch(plan.Types(n.Columns())),
	}
}

// Run implements op.Operator.
func (b *Bounds) Run(in []*vec.Batch, _ op.Round) *vec.Batch {
	b.out.Reset()
	changes, at := in[0], 0
	if b.once {
		if b.window.marked {
			b.move(b.window.bounds)
		}
		b.pass(changes, 0, changes.N)
		return b.out
	}
	for _, m := range b.window.marks {
		from := at
		for at < changes.N && changes.Stamp(at).Before(m.At) {
			at++
		}
		b.pass(changes, from, at)
		b.rows.ApplyRange(changes, from, at)
		if !b.window.options.Unretracted {
			b.show(m.At, -1)
		}
		if from = at; at < changes.N && changes.Stamp(at) == m.At {
			at = changes.StepEnd(at)
		}
		b.rows.ApplyRange(changes, from, at)
		b.move(m)
		b.show(m.At, 1)
	}
	b.pass(changes, at, changes.N)
	b.rows.ApplyRange(changes, at, changes.N)
	return b.out
}

func (b *Bounds) move(m windows.Mark) {
	b.start, b.end = boundOf(m.Start), boundOf(m.End)
}

// pass emits some changes with the present bounds.
func (b *Bounds) pass(changes *vec.Batch, lo, hi int) {
	b.add(&changes.Chunk, lo, hi)
	b.out.AppendMarks(changes, lo, hi)
}

// show emits every row with the present bounds.
func (b *Bounds) show(s vec.Stamp, sign int8) {
	contents := b.rows.Contents()
	b.add(contents, 0, contents.N)
	b.out.MarkRest(s, sign)
}

func (b *Bounds) add(rows *vec.Chunk, lo, hi int) {
	for k, v := range rows.Cols {
		b.out.Cols[k].AppendRange(v, lo, hi)
	}
	appendBounds(b.node, b.out.Cols[b.width:], b.start, b.end, hi-lo)
	b.out.N += hi - lo
}

// appendBounds adds some rows to the columns that n adds.
func appendBounds(n *plan.Bounds, added []*vec.Vector, start, end types.Value, rows int) {
	if n.Start.Used() {
		added[0].AppendCopies(start, rows)
	}
	if n.End.Used() {
		added[len(added)-1].AppendCopies(end, rows)
	}
}

// Size implements op.Stateful.
func (b *Bounds) Size() (rows, bytes int) { return b.rows.Len(), b.rows.Size() }

// Snapshot implements op.Stateful.
func (b *Bounds) Snapshot(w *snap.Writer) {
	w.Value(types.Timestamp, b.start)
	w.Value(types.Timestamp, b.end)
	b.rows.Snapshot(w)
}

// Restore implements op.Stateful.
func (b *Bounds) Restore(r *snap.Reader) {
	b.start, b.end = r.Value(types.Timestamp), r.Value(types.Timestamp)
	b.rows.Restore(r)
}
