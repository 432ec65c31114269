package order

import "github.com/freshet-sql/freshet/internal/vec"

// Spread sums up the times of events in arrival order.
type Spread struct {
	least, greatest int64
	// disorder is the most by which an event is before one that came earlier.
	disorder uint64
}

// NoSpread is that of no events.
var NoSpread = Spread{least: vec.Never, greatest: vec.Dawn}

// Add takes the next times.
func (s *Spread) Add(times []int64) {
	for _, t := range times {
		s.least, s.greatest = min(s.least, t), max(s.greatest, t)
		s.disorder = max(s.disorder, uint64(s.greatest-t))
	}
}

// AdmitAll is Admit for events that it can tell are all in time. Otherwise it
// reports false, and leaves f alone.
func (f *Frontier) AdmitAll(s Spread, lateness, limit int64) bool {
	switch {
	case s == NoSpread:
		return true
	case s.least < f.Time || s.greatest > limit || s.disorder > uint64(lateness):
		return false
	}
	f.Admit([]int64{s.greatest}, lateness, limit)
	return true
}
