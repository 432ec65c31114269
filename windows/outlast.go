package windows

// Outlasts reports whether a window goes on after its stream has closed.
func (s Spec) Outlasts() bool { return s.Kind == Slid || s.Kind == RowsSlid || s.Kind == Session }

// Until returns the last time at which a window that outlasts its stream, on event time,
// holds an event of the given time. It reports false if it never does.
func (s Spec) Until(event int64) (int64, bool) {
	if s.Kind == Session {
		at, ok := expiry(event, s.Range)
		return at.Time, ok
	}
	g := newGrid(s, false)
	enters, leaves := g.stay(g.tick(event))
	return g.mark(add(leaves, -g.slide)).At.Time, enters < leaves
}
