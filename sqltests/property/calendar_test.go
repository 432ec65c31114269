package property

import (
	"fmt"
	"slices"
	"time"
	_ "time/tzdata" // the zones must not depend on the machine
)

const (
	hour = int64(time.Hour)
	day  = 24 * hour
)

// slide is RANGE size SLIDE step with its options.
type slide struct {
	size, step, offset int64
	closedRight, fill  bool
	zone               *time.Location
	// arrival is set on arrival time, where an instant's ticks precede its events.
	arrival bool
}

// local returns the instant at which a zone's clocks show a time.
func local(wall int64, zone *time.Location) int64 {
	if zone == nil {
		return wall
	}
	t := time.Unix(0, wall).UTC()
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), zone).UnixNano()
}

// span returns the bounds of the window at boundary number n.
func (s slide) span(n int64) (start, end int64) {
	wall := n*s.step + s.offset
	return local(wall-s.size, s.zone), local(wall, s.zone)
}

// due returns the instant at which boundary n is evaluated.
func (s slide) due(n int64) int64 {
	_, end := s.span(n)
	return end - int64(count(!s.closedRight))
}

// lastBy returns the last boundary that is due by t.
func (s slide) lastBy(t int64) int64 {
	n := floorDiv(t-s.offset, s.step) + 2
	for s.due(n) > t {
		n--
	}
	return n
}

// place returns the last instant that an event is in time for.
func (s slide) place(e *row) int64 { return e.time + int64(count(s.closedRight && e.afterTicks)) }

func (s slide) at(events []*row, n int64) []*row {
	start, end := s.span(n)
	return only(events, func(e *row) bool {
		if s.closedRight {
			return s.place(e) > start && s.place(e) <= end
		}
		return e.time >= start && e.time < end
	})
}

func (s slide) lastRun(v sight) int64 {
	if s.closedRight && s.arrival {
		return s.lastBy(v.expired)
	}
	return s.lastBy(v.finished)
}

// evaluated lists the boundaries at which the window has been evaluated.
func (s slide) evaluated(v sight) (boundaries []int64) {
	held := false
	for n, last := s.lastBy(s.place(v.events[0])-1)+1, s.lastRun(v); n <= last; n++ {
		holds := len(s.at(v.events, n)) > 0
		if holds || held || s.fill {
			boundaries = append(boundaries, n)
		}
		held = holds
	}
	return boundaries
}

func (s slide) sql() string {
	sql := fmt.Sprintf("RANGE %s SLIDE %s", duration(s.size), duration(s.step))
	if s.offset != 0 {
		sql += " OFFSET " + duration(s.offset)
	}
	if s.closedRight {
		sql += " CLOSED RIGHT"
	}
	if s.zone != nil {
		sql += " TIME ZONE '" + s.zone.String() + "'"
	}
	if s.fill {
		sql += " FILL"
	}
	return sql
}

func (s slide) window() *window {
	return &window{
		sql: s.sql(), slides: true, fills: s.fill, reach: s.size + 2*s.step,
		holds:       func(v sight) []*row { return s.at(v.events, s.lastRun(v)) },
		evaluations: func(v sight) int { return len(s.evaluated(v)) },
		next:        func(_ sight, t int64) int64 { return s.due(s.lastBy(t) + 1) },
		bounds: func(v sight) []value {
			for _, n := range lastN(s.evaluated(v), 1) {
				return edges(s.span(n))
			}
			return make([]value, 2)
		},
		pending: func(v sight) bool {
			for _, e := range lastN(v.events, 1) {
				for n := s.lastRun(v) + 1; n <= s.lastBy(e.time+s.size)+1; n++ {
					if len(s.at(v.events, n)) > 0 {
						return true
					}
				}
			}
			return false
		},
	}
}

func edges(start, end int64) []value { return []value{microsOf(start), microsOf(end)} }

var periods = []string{"Hour", "Day", "Month", "Year"}

// calendar is CurrentHour or its like.
type calendar struct {
	period string
	offset int64
	zone   *time.Location
}

// span returns the period that t is in.
func (c calendar) span(t int64) (start, end int64) {
	utc := time.Unix(0, t).UTC()
	boundary := func(n int) int64 {
		y, m, d, h := utc.Year(), utc.Month(), utc.Day(), 0
		switch c.period {
		case "Hour":
			h = utc.Hour() + n
		case "Day":
			d += n
		case "Month":
			m, d = m+time.Month(n), 1
		default:
			y, m, d = y+n, 1, 1
		}
		return local(time.Date(y, m, d, h, 0, 0, 0, time.UTC).UnixNano()+c.offset, c.zone)
	}
	n := 0
	for boundary(n) > t {
		n--
	}
	for boundary(n+1) <= t {
		n++
	}
	return boundary(n), boundary(n + 1)
}

func (c calendar) options() (sql string) {
	if c.offset != 0 {
		sql += " OFFSET " + duration(c.offset)
	}
	if c.zone != nil {
		sql += " TIME ZONE '" + c.zone.String() + "'"
	}
	return sql
}

func (c calendar) window() *window {
	return &window{
		sql:   "Current" + c.period + c.options(),
		reach: []int64{hour, 25 * hour, 32 * day, 367 * day}[slices.Index(periods, c.period)],
		holds: func(s sight) []*row {
			start, _ := c.span(s.expired)
			return only(s.events, func(e *row) bool { return e.time >= start })
		},
		bounds: func(s sight) []value { return edges(c.span(s.expired)) },
		next: func(_ sight, t int64) int64 {
			_, end := c.span(t)
			return end
		},
	}
}

// on is the calendar window that follows a column.
func (c calendar) on(m measure) *window {
	return &window{
		sql: "Current" + c.period + " ON " + m.name + c.options(),
		holds: func(s sight) []*row {
			events, greatest := m.known(s.events)
			return only(events, func(e *row) bool {
				_, end := c.span(m.of(e))
				return greatest < end
			})
		},
		bounds: func(s sight) []value {
			if events, greatest := m.known(s.events); len(events) > 0 {
				return edges(c.span(greatest))
			}
			return make([]value, 2)
		},
	}
}
