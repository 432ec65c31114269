package windows

import (
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/internal/vec"
)

// periodRows is the rows of one calendar period, which all leave together.
type periodRows struct {
	fifo
	calendar
	forget bool
	// current is the period last marked, in microseconds.
	current span
	marks   []Mark
}

func newPeriodRows(c Config) periodRows {
	return periodRows{fifo: newFIFO(c), calendar: newCalendar(c.Period, c.Spec), forget: c.Forget, current: span{vec.Dawn, vec.Dawn}}
}

func (p *periodRows) begin() {
	p.out.Reset()
	p.fold(p.queue.Len())
	p.marks = recycled(p.marks, 0)
}

// turn empties the window and starts the period that holds ts.
func (p *periodRows) turn(ts int64, at vec.Stamp) {
	p.unfoldBefore(vec.Never)
	p.emitRange(p.queue.Rows(), 0, p.queue.Len(), at, -1)
	p.pop(p.queue.Len())
	p.current = p.around(ts)
	p.marks = append(p.marks, Mark{At: at, Start: p.nanos(p.current.start), End: p.nanos(p.current.end)})
}

func (p *periodRows) enter(rows *vec.Batch, lo, hi int) {
	if lo == hi {
		return
	}
	p.out.AppendChanges(rows, lo, hi)
	if !p.forget {
		p.queue.Push(rows, lo, hi)
	}
}

func (p *periodRows) Snapshot(w *snap.Writer) {
	p.fifo.Snapshot(w)
	w.Int(p.current.start)
	w.Int(p.current.end)
}

func (p *periodRows) Restore(r *snap.Reader) {
	p.fifo.Restore(r)
	p.current = span{r.Int(), r.Int()}
}

// calendarWindow implements [CurrentDay] and its like. It marks the end of a
// period that had events, and the first event of one that it has not marked.
//
// State: the period's events, unless it may forget them. Cost: a copy of each.
type calendarWindow struct {
	periodRows
	everyPeriod bool
	// ticking is set if the end of the current period is a step.
	ticking bool
}

func (w *calendarWindow) Advance(in Events, through vec.Stamp) (*vec.Batch, []Mark) {
	w.begin()
	row := 0
	for i := 0; i < len(in.Times); {
		at := vec.Stamp{Time: in.Times[i], Step: in.Steps[i]}
		w.tickThrough(at)
		if ts := w.micros(at.Time); ts >= w.current.end {
			w.turn(ts, at)
		}
		w.ticking = true
		end := w.nanos(w.current.end)
		next := row + before(in.Rows.Time[row:], end)
		w.enter(in.Rows, row, next)
		row, i = next, i+max(before(in.Times[i:], end), 1)
	}
	w.tickThrough(through)
	return w.handOver(w.queue.Len()), w.marks
}

func (w *calendarWindow) tickThrough(through vec.Stamp) {
	for at, ok := w.Due(); ok && !through.Before(at); at, ok = w.Due() {
		w.turn(w.current.end, at)
		w.ticking = w.everyPeriod
	}
}

func (w *calendarWindow) Due() (vec.Stamp, bool) {
	end := w.nanos(w.current.end)
	return vec.Stamp{Time: end}, w.ticking && end != vec.Never
}

func (w *calendarWindow) Horizon(next int64) int64 {
	if !w.everyPeriod {
		return vec.Never
	}
	if at, ok := w.Due(); ok {
		next = min(next, at.Time)
	}
	return add(next, vec.ChunkRows*datetime.MicrosPerHour*nanosPerMicro)
}

func (w *calendarWindow) Pending() (int64, bool) { return 0, false }

func (w *calendarWindow) Snapshot(s *snap.Writer) {
	w.periodRows.Snapshot(s)
	s.Bool(w.ticking)
}

func (w *calendarWindow) Restore(r *snap.Reader) {
	w.periodRows.Restore(r)
	w.ticking = r.Bool()
}

// unitOf returns the nanoseconds that one of a window's ON column counts.
func unitOf(c Config) int64 {
	switch c.On.Kind {
	case types.KindDate:
		return nanosPerDay
	case types.KindTime, types.KindTimestamp, types.KindTimestampTZ:
		return nanosPerMicro
	}
	return max(c.Unit, 1)
}

// calendarOnWindow implements [CurrentDay ON col] and its like. It marks each
// event that begins a later period.
//
// State: the period's events, unless it may forget them. Cost: a copy of each.
type calendarOnWindow struct {
	periodRows
	untimed
	unit int64
}

func (w *calendarOnWindow) Advance(in Events, _ vec.Stamp) (*vec.Batch, []Mark) {
	w.begin()
	from := 0 // the rows from here to the current one enter
	for lo, hi := 0, 0; lo < in.Rows.N; lo = hi {
		hi = in.Rows.StepEnd(lo)
		least, greatest := int64(vec.Never), int64(vec.Dawn)
		for i := lo; i < hi; i++ {
			ts := w.timestamp(in.On, i)
			least, greatest = min(least, ts), max(greatest, ts)
		}
		if greatest >= w.current.end && greatest != vec.Dawn {
			w.enter(in.Rows, from, lo)
			from = lo
			w.turn(greatest, in.Rows.Stamp(lo))
		}
		for i := lo; i < hi && !w.holds(least); i++ {
			if !w.holds(w.timestamp(in.On, i)) {
				w.enter(in.Rows, from, i)
				from = i + 1
			}
		}
	}
	w.enter(in.Rows, from, in.Rows.N)
	return w.handOver(w.queue.Len()), w.marks
}

func (w *calendarOnWindow) holds(ts int64) bool { return ts >= w.current.start && ts != vec.Dawn }

// timestamp returns an ON value in the calendar's microseconds, or vec.Dawn for
// a null.
func (w *calendarOnWindow) timestamp(on *vec.Vector, i int) int64 {
	ts := on.Words[i]
	switch {
	case on.IsNull(i):
		return vec.Dawn
	case w.unit < nanosPerMicro:
		return w.micros(times(ts, w.unit))
	case w.unit > nanosPerMicro:
		ts = times(ts, w.unit/nanosPerMicro)
	}
	// A boundary between two microseconds has passed only at the later one.
	return min(max(ts, -maxMicros), maxMicros) - min(w.rest, 1)
}
