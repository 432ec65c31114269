package windows

import (
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/vec"
)

// fifo is the state of a window whose rows leave in the order they came.
type fifo struct {
	output
	queue *state.Queue
}

func newFIFO(c Config) fifo {
	return fifo{output: output{out: vec.NewBatch(c.Columns)}, queue: state.NewQueue(c.Columns)}
}

// pop drops the n oldest rows, and with them the queue's view of its old memory.
func (f *fifo) pop(n int) {
	f.queue.Pop(n)
	f.queue.Rows()
}

func (f *fifo) Contents() *vec.Chunk    { return f.queue.Rows().Clone() }
func (f *fifo) Size() (rows, bytes int) { return f.queue.Len(), f.queue.Size() }
func (f *fifo) Snapshot(w *snap.Writer) { f.queue.Snapshot(w) }
func (f *fifo) Restore(r *snap.Reader)  { f.queue.Restore(r) }

// unboundedWindow implements [RANGE UNBOUNDED].
//
// State: every event, unless it may forget them. Cost: a copy of each.
type unboundedWindow struct {
	fifo
	untimed
	forget bool
}

func (w *unboundedWindow) Advance(in Events, _ vec.Stamp) (*vec.Batch, []Mark) {
	if !w.forget {
		w.queue.Push(in.Rows, 0, in.Rows.N)
	}
	return in.Rows, nil
}

// rangeWindow implements [RANGE T] and [NOW].
//
// State: the events of the last T. Cost: a constant for each event.
type rangeWindow struct {
	fifo
	size int64
}

func (w *rangeWindow) Advance(in Events, through vec.Stamp) (*vec.Batch, []Mark) {
	held := w.queue.Len()
	w.queue.Push(in.Rows, 0, in.Rows.N)
	rows := w.queue.Rows()
	gone := w.expired(rows.Time, through)
	w.interleave(rows, gone, held)
	w.out.Gather(&rows.Chunk, w.picks)
	w.pop(gone)
	return w.handOver(w.queue.Len()), nil
}

// expired returns how many of the times have left by a step.
func (w *rangeWindow) expired(times []int64, at vec.Stamp) int {
	return before(times, add(lastExpired(at), 1-w.size))
}

// interleave lists, in step order, the expiries of the rows before gone and the
// entries of those from fresh on.
func (w *rangeWindow) interleave(rows *vec.Batch, gone, fresh int) {
	picks, time, step, sign := w.room(gone + rows.N - fresh)
	from, steps, size, old := rows.Time, rows.Step, w.size, 0
	for i := range picks {
		if old < gone {
			t := from[old] + size
			if fresh == len(from) || t < from[fresh] || t == from[fresh] && steps[fresh] >= 0 {
				picks[i], time[i], step[i], sign[i] = int32(old), t, 0, -1
				old++
				continue
			}
		}
		picks[i], time[i], step[i], sign[i] = int32(fresh), from[fresh], steps[fresh], 1
		fresh++
	}
}

func (w *rangeWindow) Due() (vec.Stamp, bool) {
	if w.queue.Len() == 0 {
		return vec.Stamp{}, false
	}
	return expiry(w.queue.Stamp(0).Time, w.size)
}

func (w *rangeWindow) Horizon(int64) int64 {
	if w.queue.Len() <= roundRows {
		return vec.Never
	}
	return add(w.queue.Stamp(roundRows).Time, w.size)
}

func (w *rangeWindow) Pending() (int64, bool) { return 0, false }

// slidWindow implements [RANGE T SLIDE S].
//
// State: the rows that it shows, then those that wait for a boundary. Cost: a
// constant for each row, and two searches for each evaluation.
type slidWindow struct {
	fifo
	schedule
	shown int
}

func (w *slidWindow) Advance(in Events, through vec.Stamp) (*vec.Batch, []Mark) {
	w.out.Reset()
	w.push(in.Rows)
	marks := w.run(in.Times, through)
	rows, gone := w.queue.Rows(), 0
	for _, m := range marks {
		held := w.events(m)
		lo, hi := before(rows.Time, held.start), before(rows.Time, held.end)
		w.emitRange(rows, gone, min(lo, w.shown), m.At, -1)
		w.emitRange(rows, max(lo, w.shown), hi, m.At, 1)
		gone, w.shown = lo, hi
	}
	w.pop(gone)
	w.shown -= gone
	return w.handOver(w.queue.Len()), marks
}

// push keeps the rows that some window will hold.
func (w *slidWindow) push(rows *vec.Batch) {
	if w.size >= w.slide {
		w.queue.Push(rows, 0, rows.N)
		return
	}
	for lo := 0; lo < rows.N; {
		pane := w.pane(rows.Time[lo])
		hi := lo + max(before(rows.Time[lo:], pane.End), 1)
		if pane.Held {
			w.queue.Push(rows, lo, hi)
		}
		lo = hi
	}
}

func (w *slidWindow) Horizon(next int64) int64 {
	horizon := w.schedule.Horizon(next)
	if at, ok := w.Due(); ok && w.queue.Len() > roundRows {
		_, leaves := w.stay(w.tick(w.queue.Stamp(roundRows).Time))
		horizon = min(horizon, max(w.time(leaves), at.Time))
	}
	return horizon
}

func (w *slidWindow) Contents() *vec.Chunk {
	rows := vec.NewChunk(w.out.Types())
	rows.AppendRange(&w.queue.Rows().Chunk, 0, w.shown)
	return rows
}

func (w *slidWindow) Snapshot(s *snap.Writer) {
	w.queue.Snapshot(s)
	w.snapshot(s)
	s.Int(int64(w.shown))
}

func (w *slidWindow) Restore(r *snap.Reader) {
	w.queue.Restore(r)
	w.restore(r)
	w.shown = min(int(r.Int()), w.queue.Len())
}
