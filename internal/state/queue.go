package state

import (
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Queue holds changes, first in and first out. What waits is always contiguous:
// it moves to the front once as many rows have been popped as are left.
type Queue struct {
	rows, spare *vec.Batch
	head        int
	view        vec.Batch
}

// NewQueue returns an empty queue of rows with the given types.
func NewQueue(ts []types.Type) *Queue { return &Queue{rows: vec.NewBatch(ts), spare: vec.NewBatch(ts)} }

// Len returns the number of rows that wait.
func (q *Queue) Len() int { return q.rows.N - q.head }

// Size returns the bytes that the queue takes.
func (q *Queue) Size() int {
	if q.Len() == 0 {
		return 0
	}
	return q.rows.Size() + 17*q.rows.N
}

// Push adds the changes of b from lo up to hi. It ends the life of what Rows
// has returned.
func (q *Queue) Push(b *vec.Batch, lo, hi int) {
	if q.head > 0 && q.head >= q.Len() {
		q.spare.Reset()
		q.spare.AppendChanges(q.rows, q.head, q.rows.N)
		q.rows, q.spare, q.head = q.spare, q.rows, 0
	}
	q.rows.AppendChanges(b, lo, hi)
}

// Splice puts other changes in the place of those that wait from lo up to hi. Like
// Push, it ends the life of what Rows has returned.
func (q *Queue) Splice(lo, hi int, others ...*vec.Batch) {
	q.spare.Reset()
	q.spare.AppendChanges(q.rows, q.head, q.head+lo)
	for _, b := range others {
		q.spare.AppendChanges(b, 0, b.N)
	}
	q.spare.AppendChanges(q.rows, q.head+hi, q.rows.N)
	q.rows, q.spare, q.head = q.spare, q.rows, 0
	if cap(q.spare.Sign) > 16*max(q.Len(), vec.ChunkRows) {
		q.spare = vec.NewBatch(q.rows.Types())
	}
}

// Rows returns a read-only view of what waits, oldest first. The next call of
// Rows rewrites the view, but its values stay good until the next Push.
func (q *Queue) Rows() *vec.Batch {
	q.view.ViewChanges(q.rows, q.head, q.rows.N)
	return &q.view
}

// Stamp returns the step of the i-th row that waits.
func (q *Queue) Stamp(i int) vec.Stamp { return q.rows.Stamp(q.head + i) }

// Pop drops the n oldest rows. The memory of a burst is given up when it has
// nearly all gone.
func (q *Queue) Pop(n int) {
	q.head += n
	if cap(q.rows.Sign) > 16*max(q.Len(), vec.ChunkRows) {
		old, ts := q.rows, q.rows.Types()
		q.rows, q.spare = vec.NewBatch(ts), vec.NewBatch(ts)
		q.rows.AppendChanges(old, q.head, old.N)
		q.head = 0
	}
}

// Snapshot writes what waits.
func (q *Queue) Snapshot(w *snap.Writer) { w.Batch(q.Rows()) }

// Restore reads changes into an empty queue.
func (q *Queue) Restore(r *snap.Reader) { q.rows, q.head = r.Batch(q.rows.Types()), 0 }

// Lengthen adds n items, of any value, to a slice whose owner drops items from its
// front. The slice moves through room, and back to its start when it reaches the end.
func Lengthen[T any](items, room []T, n int) (longer, newRoom []T) {
	need := len(items) + n
	if spacious := 16*max(need, vec.ChunkRows) < cap(room); spacious || need > cap(items) {
		if spacious || 2*need > cap(room) {
			room = make([]T, 0, 3*need)
		}
		items = append(room, items...)
	}
	return items[:need], room
}
