package windows

import (
	"math/bits"

	"github.com/freshet-sql/freshet/internal/vec"
)

// Heeder is a window to which the time of an event can matter though its query does
// not admit it. It lets the query be spared all other such events.
type Heeder interface {
	// Heed appends the places of those that matter among the events to come next, of
	// which some will be admitted. It also returns a time before which no further
	// event matters, unless the window is due by then. With stepless, all that counts is
	// what the window holds after the last.
	Heed(events *Instants, admitted []int32, stepless bool, dst []int32) (rows []int32, next int64)
}

// Heed implements Heeder: an expiry is one step with the first event of its instant.
func (w *rangeWindow) Heed(events *Instants, admitted []int32, stepless bool, dst []int32) ([]int32, int64) {
	if w.clocked {
		return dst, vec.Never
	}
	if stepless {
		return append(dst, int32(events.closing)), vec.Never
	}
	stays := add(events.last(), 1-w.size)
	heed := func(entered int64) {
		if at := events.from(entered + w.size); events.times[at] == entered+w.size {
			dst = append(dst, int32(at))
		}
	}
	w.unfoldBefore(stays)
	held := w.queue.Rows().Time
	for i := 0; i < len(held) && held[i] < stays; i++ {
		heed(held[i])
	}
	for i := 0; i < len(admitted) && events.times[admitted[i]] < stays; i++ {
		heed(events.times[admitted[i]])
	}
	return dst, vec.Never
}

// Heed implements Heeder: a pane with any event in it is evaluated.
func (w *slidWindow) Heed(events *Instants, _ []int32, _ bool, dst []int32) ([]int32, int64) {
	return events.firsts(dst, func(t int64) int64 { return w.paneEnd(w.tick(t)) })
}

// Heed implements Heeder: any event begins its period.
func (w *calendarWindow) Heed(events *Instants, _ []int32, _ bool, dst []int32) ([]int32, int64) {
	return events.firsts(dst, func(t int64) int64 { return w.nanos(w.around(w.micros(t)).end) })
}

// Instants is the times of a run of events, in which many windows look for theirs.
type Instants struct {
	times []int64
	// closing is the first event of the last instant.
	closing int
	// starts has the first event of each stretch of 1 << shift nanoseconds, once needed.
	starts []int32
	shift  int
}

// Reset takes at least one time, and shares their memory.
func (x *Instants) Reset(times []int64) {
	x.times, x.closing, x.starts = times, before(times, times[len(times)-1]), x.starts[:0]
}

func (x *Instants) last() int64 { return x.times[len(x.times)-1] }

// from returns the first event at or after a time, which must not be past the last.
func (x *Instants) from(t int64) int {
	if t <= x.times[0] {
		return 0
	}
	if len(x.starts) == 0 {
		x.index()
	}
	stretch := x.stretch(t)
	lo, hi := int(x.starts[stretch]), int(x.starts[stretch+1])
	return lo + before(x.times[lo:hi], t)
}

func (x *Instants) stretch(t int64) int { return int(uint64(t-x.times[0]) >> x.shift) }

func (x *Instants) index() {
	x.shift = bits.Len64(uint64(x.last()-x.times[0]) / uint64(len(x.times)))
	for i, t := range x.times {
		for stretch := x.stretch(t); len(x.starts) <= stretch; {
			x.starts = append(x.starts, int32(i))
		}
	}
	x.starts = append(x.starts, int32(len(x.times)))
}

// firsts appends the first event of each period that has any, given where the period
// of a time ends. It also returns the end of the last.
func (x *Instants) firsts(dst []int32, end func(int64) int64) ([]int32, int64) {
	for at := 0; ; {
		next := end(x.times[at])
		if dst = append(dst, int32(at)); next > x.last() {
			return dst, next
		}
		at = max(x.from(next), at+1)
	}
}
