package windows

import (
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/internal/vec"
)

// grid places the boundaries of a slid window. It counts in ticks, which are
// nanoseconds, or local days if the window has a zone. The window of boundary b
// holds the ticks from b - size up to b. A boundary of vec.Never does not come.
type grid struct {
	size, slide int64
	// endPhase and startPhase are what the ends and the starts of windows leave
	// over when divided by slide.
	endPhase, startPhase int64
	days                 *calendar
	// lag is 1 if an event at a boundary belongs to the window that ends there.
	lag int64
	// early is set if a window is evaluated before the events of its boundary.
	early bool
}

func newGrid(s Spec, clocked bool) grid {
	g := grid{size: s.Range, slide: s.Slide, endPhase: datetime.FloorMod(s.Offset, s.Slide), early: s.ClosedRight && clocked}
	if s.Zone != nil {
		days := newCalendar(Day, s)
		g.size, g.slide, g.endPhase, g.days = max(s.Range/nanosPerDay, 1), max(s.Slide/nanosPerDay, 1), 0, &days
	}
	if s.ClosedRight && !clocked {
		g.lag = 1
	}
	g.startPhase = datetime.FloorMod(g.endPhase-g.size, g.slide)
	return g
}

// tick returns the tick that an event belongs to.
func (g *grid) tick(t int64) int64 {
	t = add(t, -g.lag)
	if g.days == nil {
		return t
	}
	return g.days.number(g.days.micros(t))
}

// time returns when a tick begins.
func (g *grid) time(tick int64) int64 {
	if g.days == nil || tick == vec.Never {
		return tick
	}
	return g.days.nanos(g.days.start(tick))
}

// after returns the first tick after x that has the given phase.
func (g *grid) after(x, phase int64) int64 {
	return add(x, g.slide-datetime.FloorMod(datetime.FloorMod(x, g.slide)-phase, g.slide))
}

// stay returns the first boundary whose window holds tick x, and the first
// later one that does not. They are equal if no window holds it.
func (g *grid) stay(x int64) (enters, leaves int64) {
	return g.after(x, g.endPhase), g.after(add(x, g.size), g.endPhase)
}

// paneEnd returns the first event time that is past the pane of tick x.
func (g *grid) paneEnd(x int64) int64 {
	return add(g.time(min(g.after(x, g.endPhase), g.after(x, g.startPhase))), g.lag)
}

// mark returns the evaluation of a boundary.
func (g *grid) mark(boundary int64) Mark {
	m := Mark{Start: g.time(add(boundary, -g.size)), End: g.time(boundary)}
	if m.At = vec.EndOf(m.End - 1 + g.lag); g.early {
		m.At = vec.Stamp{Time: m.End}
	}
	return m
}

// events returns the event times that an evaluation holds.
func (g *grid) events(m Mark) span {
	if m.Start == vec.Dawn {
		return span{vec.Dawn, m.End + g.lag}
	}
	return span{m.Start + g.lag, m.End + g.lag}
}

// Panes cuts time at the starts and the ends of a slid window's evaluations, so
// that the events of a pane enter together and leave together. There are at
// most two panes to a slide.
type Panes struct{ grid grid }

// Pane is a stretch of time between two cuts.
type Pane struct {
	// End is the first event time that belongs to a later pane.
	End int64
	// Done is the step by which all of the pane's events have come.
	Done vec.Stamp
	// Held is false in a gap between windows.
	Held bool
}

// Panes returns the panes of a Slid window.
func (c Config) Panes() Panes { return Panes{newGrid(c.Spec, c.Clocked)} }

// At returns the pane of an event's time.
func (p Panes) At(t int64) Pane { return p.grid.pane(t) }

func (g *grid) pane(t int64) Pane {
	x := g.tick(t)
	enters, leaves := g.stay(x)
	end := g.paneEnd(x)
	return Pane{End: end, Done: vec.EndOf(end - 1), Held: enters < leaves}
}

// Earliest returns a time before which no event is in the window, at now or
// later. It reports false if time alone does not bound the window.
func (s Spec) Earliest(now int64) (int64, bool) {
	switch s.Kind {
	case Range, RowsRange:
		return add(now, 1-s.Range), true
	case Slid, RowsSlid:
		g := newGrid(s, false)
		last := g.after(add(g.tick(now), -g.slide), g.endPhase)
		if last > g.tick(now) {
			return vec.Dawn, true
		}
		return g.time(add(last, -g.size)), true
	case Calendar:
		c := newCalendar(s.Period, s)
		return c.nanos(c.around(c.micros(now)).start), true
	}
	return vec.Dawn, false
}
