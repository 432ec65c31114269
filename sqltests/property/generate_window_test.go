package property

import (
	"slices"
	"strconv"
	"time"
)

// window draws a window for a stream, with its brackets.
func (g *generator) window(stream *term) *window {
	w := g.bareWindow(stream)
	if w.sql != "" {
		w.sql = " [" + w.sql + "]"
	}
	g.reach += w.reach
	g.restless = g.restless || w.fills
	return w
}

func (g *generator) bareWindow(stream *term) *window {
	keys := only(g.some(len(stream.columns), 1, 2), func(at int) bool { return !stream.columns[at].hidden })
	partitioned := func(w *window) *window {
		w.sql = partitionBy(stream.columns, keys) + w.sql
		return w
	}
	// A count of events means something only if their order is fixed.
	switch n := g.below(20); {
	case n == 2 || n == 3:
		return unbounded(pick(g.dice, "", "", "", "RANGE UNBOUNDED", "ROWS UNBOUNDED"))
	case n == 4 || n == 5:
		return instant()
	case n >= 6 && n <= 9:
		return g.slide().window()
	case n >= 10 && n <= 12 && stream.ordered:
		if g.oneIn(2) {
			keys = nil
		}
		return partitioned(counted(keys, 1+g.below(4), pick(g.dice, 0, 0, 0, 1, 2, 3)))
	case n == 13 && stream.ordered && len(keys) > 0:
		return partitioned(lastOf(keys, 1+g.below(3), ranged(g.size())))
	case n == 14 && stream.ordered && len(keys) > 0:
		return partitioned(lastOf(keys, 1+g.below(3), g.slide().window()))
	case n == 15 && len(keys) > 0:
		return partitioned(sessions(keys, g.size()))
	case n == 16 && len(g.scale.periods) > 0:
		return g.calendar().window()
	case n == 17 || n == 18:
		if w := g.windowOn(stream); w != nil {
			return w
		}
	}
	return ranged(g.size())
}

// size draws a duration. One of a nanosecond would be [NOW] under another name.
func (g *generator) size() int64 { return max(2, g.scale.unit*pick[int64](g.dice, 2, 1, 3, 4, 6, 9)) }

func (g *generator) slide() slide {
	s := slide{size: g.size(), step: g.size(), closedRight: g.oneIn(3), fill: g.oneIn(5), arrival: g.arrival}
	if g.oneIn(2) {
		s.step = s.size
	}
	if g.oneIn(4) {
		s.offset = g.scale.unit * pick[int64](g.dice, 1, 2, 5)
	}
	if g.scale.unit == 6*hour && g.oneIn(2) {
		s.size, s.step, s.zone = day*int64(1+g.below(3)), day*int64(1+g.below(2)), g.zone()
	}
	return s
}

var zones = each([]string{"America/New_York", "Europe/Paris", "Asia/Kolkata"}, func(name string) *time.Location {
	zone, err := time.LoadLocation(name)
	if err != nil {
		panic(err)
	}
	return zone
})

func (g *generator) zone() *time.Location { return pick(g.dice, zones...) }

func (g *generator) calendar() calendar {
	c := calendar{period: pick(g.dice, g.scale.periods...)}
	if g.oneIn(2) {
		c.zone = g.zone()
	}
	if g.oneIn(3) {
		if c.offset = 6 * hour; c.period == "Hour" {
			c.offset = hour / 3
		}
	}
	return c
}

// windowOn draws a window that follows a column, if the stream has a fit one.
func (g *generator) windowOn(stream *term) *window {
	k := pick(g.dice, integer, timestamp)
	at := slices.IndexFunc(stream.columns, func(c column) bool { return c.kind == k })
	if at < 0 {
		return nil
	}
	m := measure{stream.columns[at].name, at, 1}
	switch {
	case k == integer && stream.columns[at].stored && g.oneIn(3):
		// In any time_unit these are moments from the epoch, on either side of it.
		return calendar{period: pick(g.dice, periods...)}.on(measure{stream.columns[at+1].name, at + 1, 1})
	case k == integer:
		size := 1 + g.below(3)
		return rangeOn(m, int64(size), strconv.Itoa(size))
	case len(g.scale.periods) > 0 && g.oneIn(2):
		return g.calendar().on(m)
	}
	size := g.size()
	return rangeOn(m, size, duration(size))
}
