package windows

import (
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/vec"
)

// fifo is the state of a window whose rows leave in the order they came.
//
// A window works only on its oldest and its newest rows. So a shared one folds those
// between them out of its queue, into blocks that equal windows have in common:
//
//	queue[:gap] | folded[0] | folded[1] | ... | queue[gap:]
type fifo struct {
	output
	queue  *state.Queue
	shared bool

	folded                  []*block
	gap                     int // at least 1 while any are folded
	foldedRows, foldedBytes int
}

func newFIFO(c Config) fifo {
	return fifo{output: output{out: vec.NewBatch(c.Columns)}, queue: state.NewQueue(c.Columns), shared: c.Shared}
}

// pop drops the n oldest rows, and with them the queue's view of its old memory.
func (f *fifo) pop(n int) {
	f.queue.Pop(n)
	f.queue.Rows()
	f.gap = max(f.gap-n, 0)
}

// fold may move rows that come before a place out of the queue, and counts them.
func (f *fifo) fold(limit int) int {
	if len(f.folded) == 0 {
		f.gap = blockRows
	}
	if !f.shared || limit-f.gap < 2*blockRows {
		return 0
	}
	rows, end := f.queue.Rows(), f.gap
	for n := blockLength(rows.Time[end:limit]); n > 0; n = blockLength(rows.Time[end:limit]) {
		b := newBlock(rows, end, end+n)
		f.folded, end = append(f.folded, b), end+n
		f.count(b, 1)
	}
	f.queue.Splice(f.gap, end)
	f.queue.Rows()
	return end - f.gap
}

func (f *fifo) count(b *block, sign int) {
	f.foldedRows, f.foldedBytes = f.foldedRows+sign*b.N, f.foldedBytes+sign*(b.Size()+8*b.N)
}

// unfold brings rows back until those before the gap are enough, which
// must leave one that stays. It returns how many it has brought.
func (f *fifo) unfold(enough func(rows int, last int64) bool) int {
	if len(f.folded) == 0 {
		return 0
	}
	back, brought := make([]*vec.Batch, 0, 16), 0
	for last := f.queue.Stamp(f.gap - 1).Time; len(f.folded) > 0 && !enough(f.gap+brought, last); {
		b := f.folded[0]
		f.folded[0], f.folded = nil, f.folded[1:]
		back, brought, last = append(back, &b.Batch), brought+b.N, b.Time[b.N-1]
		f.count(b, -1)
	}
	if brought > 0 {
		f.queue.Splice(f.gap, f.gap, back...)
	}
	f.gap += brought
	return brought
}

// unfoldBefore brings back all rows that are earlier than a time.
func (f *fifo) unfoldBefore(time int64) int {
	return f.unfold(func(_ int, last int64) bool { return last >= time })
}

// held returns the number of rows, folded ones included.
func (f *fifo) held() int { return f.queue.Len() + f.foldedRows }

// timeOf returns the time of the i-th of them.
func (f *fifo) timeOf(i int) int64 {
	if i < f.gap {
		return f.queue.Stamp(i).Time
	}
	for _, b := range f.folded {
		if i < f.gap+b.N {
			return b.Time[i-f.gap]
		}
		i -= b.N
	}
	return f.queue.Stamp(i).Time
}

// whole returns all the rows, good until the window next changes.
func (f *fifo) whole() *vec.Batch {
	rows := f.queue.Rows()
	if len(f.folded) == 0 {
		return rows
	}
	all := vec.NewBatch(rows.Types())
	all.AppendChanges(rows, 0, f.gap)
	for _, b := range f.folded {
		all.AppendChanges(&b.Batch, 0, b.N)
	}
	all.AppendChanges(rows, f.gap, rows.N)
	return all
}

func (f *fifo) Contents() *vec.Chunk    { return f.whole().Clone() }
func (f *fifo) Size() (rows, bytes int) { return f.held(), f.queue.Size() + f.foldedBytes }
func (f *fifo) Snapshot(w *snap.Writer) { w.Batch(f.whole()) }

func (f *fifo) Restore(r *snap.Reader) {
	f.queue.Restore(r)
	f.fold(f.queue.Len())
}
