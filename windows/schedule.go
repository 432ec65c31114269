package windows

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/vec"
)

// schedule decides at which boundaries a slid window is evaluated. It sees the
// times of events, and none of their rows.
//
// State: two boundaries. Cost: a search for each pane that has events, and a
// constant for each evaluation.
type schedule struct {
	grid
	fill bool
	// next is the boundary to evaluate next. It is vec.Never while the window
	// waits for an event.
	next int64
	// empties is the first boundary that holds none of the events so far.
	empties int64
	marks   []Mark
}

func newSchedule(c Config) schedule {
	return schedule{grid: newGrid(c.Spec, c.Clocked), fill: c.Fill, next: vec.Never, empties: vec.Dawn}
}

// run takes the times of events, and returns the evaluations up to through.
func (s *schedule) run(times []int64, through vec.Stamp) []Mark {
	s.marks = recycled(s.marks, 0)
	for len(times) > 0 {
		x := s.tick(times[0])
		for s.next <= x && s.next != vec.Never {
			s.evaluate()
		}
		enters, leaves := s.stay(x)
		if enters < leaves {
			s.empties = leaves
		}
		if enters < leaves || s.fill {
			s.next = min(s.next, enters)
		}
		times = times[max(before(times, s.paneEnd(x)), 1):]
	}
	for at, ok := s.Due(); ok && !through.Before(at); at, ok = s.Due() {
		s.evaluate()
	}
	return s.marks
}

func (s *schedule) evaluate() {
	m := s.mark(s.next)
	s.marks = append(s.marks, m)
	if s.next >= s.empties && !s.fill {
		s.next = vec.Never
		return
	}
	// A zone that skips a day has two boundaries at one time.
	for s.time(s.next) == m.End {
		s.next = add(s.next, s.slide)
	}
}

// before returns how many of the times are less than t. Those must come first.
func before(times []int64, t int64) int {
	n, _ := slices.BinarySearch(times, t)
	return n
}

func (s *schedule) Due() (vec.Stamp, bool) {
	if s.time(s.next) == vec.Never {
		return vec.Stamp{}, false
	}
	return s.mark(s.next).At, true
}

func (s *schedule) Horizon(next int64) int64 {
	const fewMarksPerEvent = 4
	if !s.fill && s.size/s.slide <= fewMarksPerEvent {
		return vec.Never
	}
	if at, ok := s.Due(); ok {
		next = min(next, at.Time)
	}
	slide := s.slide
	if s.days != nil {
		slide *= nanosPerDay
	}
	return Later(next, slide, vec.ChunkRows)
}

func (s *schedule) Pending() (int64, bool) {
	at, ok := s.Due()
	return at.Time, ok && s.next < s.empties
}

func (s *schedule) snapshot(w *snap.Writer) {
	w.Int(s.next)
	w.Int(s.empties)
}

func (s *schedule) restore(r *snap.Reader) { s.next, s.empties = r.Int(), r.Int() }
