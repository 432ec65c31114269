package windows

import (
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/vec"
)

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
	size    int64
	clocked bool
}

func (w *rangeWindow) Advance(in Events, through vec.Stamp) (*vec.Batch, []Mark) {
	stays := add(lastExpired(through), 1-w.size)
	w.fold(w.queue.Len())
	w.unfoldBefore(stays)
	held := w.queue.Len()
	w.queue.Push(in.Rows, 0, in.Rows.N)
	rows := w.queue.Rows()
	gone := before(rows.Time, stays)
	w.interleave(rows, gone, held)
	w.out.Gather(&rows.Chunk, w.picks)
	w.pop(gone)
	return w.handOver(w.queue.Len()), nil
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
	if w.held() <= roundRows {
		return vec.Never
	}
	return add(w.timeOf(roundRows), w.size)
}

func (w *rangeWindow) Pending() (int64, bool) { return 0, false }

// lastRowsWindow implements [ROWS n] with no partition and no slide.
//
// State: the last n events. Cost: a constant for each event.
type lastRowsWindow struct {
	fifo
	untimed
	n int64
}

func (w *lastRowsWindow) Advance(in Events, _ vec.Stamp) (*vec.Batch, []Mark) {
	w.fold(w.queue.Len())
	excess := int64(w.held()+in.Rows.N) - w.n
	w.unfold(func(rows int, _ int64) bool { return int64(rows) > excess })
	fresh, gone := w.queue.Len(), 0
	w.queue.Push(in.Rows, 0, in.Rows.N)
	rows := w.queue.Rows()
	picks, time, step, sign := w.room(in.Rows.N + int(max(excess, 0)))
	n := 0
	for lo, hi := fresh, 0; lo < rows.N; lo = hi {
		hi = rows.StepEnd(lo)
		stays := int(max(excess-int64(rows.N-hi), 0))
		for ; gone < min(stays, lo); gone, n = gone+1, n+1 {
			picks[n], time[n], step[n], sign[n] = int32(gone), rows.Time[lo], rows.Step[lo], -1
		}
		// The rest of those that do not stay came in this very step.
		for i := max(stays, lo); i < hi; i, n = i+1, n+1 {
			picks[n], time[n], step[n], sign[n] = int32(i), rows.Time[lo], rows.Step[lo], 1
		}
		gone = stays
	}
	w.room(n)
	w.out.Gather(&rows.Chunk, w.picks)
	w.pop(gone)
	return w.handOver(w.queue.Len()), nil
}

// slidWindow implements [RANGE T SLIDE S].
//
// State: the rows that it shows, unless it forgets them, then those that wait for a
// boundary. Cost: a constant for each row, and two searches for each evaluation.
type slidWindow struct {
	fifo
	schedule
	shown  int // of the rows in the queue; those folded away are shown too
	forget bool
}

func (w *slidWindow) Advance(in Events, through vec.Stamp) (*vec.Batch, []Mark) {
	marks := w.run(in.Times, through)
	if w.forget && w.held() == 0 && len(marks) == 1 && allAt(in.Rows, marks[0].At) {
		return in.Rows, marks
	}
	w.out.Reset()
	w.push(in.Rows)
	if w.shown -= w.fold(w.shown); len(marks) > 0 {
		w.shown += w.unfoldBefore(w.events(marks[len(marks)-1]).start)
	}
	rows, gone := w.queue.Rows(), 0
	for _, m := range marks {
		held := w.events(m)
		lo, hi := before(rows.Time, held.start), before(rows.Time, held.end)
		w.emitRange(rows, gone, min(lo, w.shown), m.At, -1)
		w.emitRange(rows, max(lo, w.shown), hi, m.At, 1)
		if gone, w.shown = lo, hi; w.forget {
			gone = hi
		}
	}
	w.pop(gone)
	w.shown -= gone
	return w.handOver(w.queue.Len()), marks
}

func allAt(rows *vec.Batch, at vec.Stamp) bool {
	return rows.N > 0 && rows.Stamp(0) == at && rows.Stamp(rows.N-1) == at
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
	if at, ok := w.Due(); ok && w.held() > roundRows {
		_, leaves := w.stay(w.tick(w.timeOf(roundRows)))
		horizon = min(horizon, max(w.time(leaves), at.Time))
	}
	return horizon
}

func (w *slidWindow) Contents() *vec.Chunk {
	rows := vec.NewChunk(w.out.Types())
	rows.AppendRange(&w.whole().Chunk, 0, w.shown+w.foldedRows)
	return rows
}

func (w *slidWindow) Snapshot(s *snap.Writer) {
	w.fifo.Snapshot(s)
	w.snapshot(s)
	s.Int(int64(w.shown + w.foldedRows))
}

func (w *slidWindow) Restore(r *snap.Reader) {
	w.queue.Restore(r)
	w.restore(r)
	w.shown = min(int(r.Int()), w.queue.Len())
	w.shown -= w.fold(w.shown)
}
