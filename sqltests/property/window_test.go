package property

import (
	"fmt"
	"slices"
	"time"
)

// window is a window's text and its definition.
type window struct {
	sql string
	// holds returns the contents, in any order, from all the events so far.
	holds func(s sight) []*row
	// bounds, if the window has them, returns window_start and window_end.
	bounds func(s sight) []value
	// next, if set, returns a time after t and no later than the next tick.
	next func(s sight, t int64) int64
	// evaluations counts those of a window that slides.
	evaluations func(s sight) int
	// pending is set for a window that outlasts its stream, and reports whether
	// it has events that it has yet to show.
	pending         func(s sight) bool
	slides, instant bool
	// session is set if holds gives each row its own bounds.
	session bool
	// shown is set once the query reads the bounds.
	shown bool
	// reach is the longest that an event can matter, or 0 if time does not bound it.
	reach int64
	// speakers are the forms that its events come from.
	speakers []*form
	// fills is set if the window is evaluated even when it stays empty.
	fills bool
}

// sight is what a window has seen.
type sight struct {
	// sources are its stream's events, and events the same with their element_time.
	sources, events []*row
	// expired and finished are the last instants whose expiries, and whose
	// evaluations, have run.
	expired, finished int64
	// Once the streams have closed, flowing is set while a form beneath the window
	// has more to say.
	flowing bool

	contents    []*row
	edges       []value
	evaluations int
	// fed, evaluated and changed tell what happened in the last step.
	fed, evaluated, changed bool
}

// windowed puts a stream under a window.
func windowed(stream *term, w *window) *term {
	t := &term{sql: stream.sql + w.sql, columns: append(slices.Clip(stream.columns), column{name: "element_time", kind: timestamp})}
	if w.bounds != nil || w.session {
		t.columns = append(t.columns, column{name: "window_start", kind: timestamp, bound: w}, column{name: "window_end", kind: timestamp, bound: w, edge: 1})
	}
	w.speakers = stream.speakers
	t.traits = traits{streamed: true, instant: w.instant, ordered: stream.ordered, leaves: stream.leaves}
	t.feet = feet{windows: []*window{w}, buried: union(stream.windows, stream.buried), inner: stream.inner, speakers: stream.speakers, joinsOnce: stream.joinsOnce}
	if t.stream = w.sql == ""; t.stream && len(stream.windows) > 0 {
		t.feet = stream.feet // a subquery without a window is part of the query around it
	}
	t.eval = func(r *run) []*row {
		s := w.step(r, r.rows(stream))
		if r.windows[w] = s; w.bounds == nil {
			return s.contents
		}
		return each(s.contents, func(x *row) *row { return x.with(slices.Concat(x.values, s.edges)) })
	}
	return t
}

// step brings a window to the step in hand, given all its stream's events.
func (w *window) step(r *run, events []*row) sight {
	s, ok := r.windows[w]
	if !ok {
		s = sight{expired: dawn, finished: dawn, edges: make([]value, 2)}
	}
	old := s
	if s.fed = len(events) > len(s.sources); s.fed {
		fresh := only(events, func(x *row) bool { return !slices.Contains(old.sources, x) })
		s.sources = slices.Concat(s.sources, fresh)
		s.events = slices.Concat(s.events, each(fresh, func(x *row) *row { return x.with(append(slices.Clip(x.values), microsOf(x.time))) }))
	}
	if r.step.time != dawn && (!r.draining || w.pending != nil || s.flowing || s.fed) {
		s.expired, s.finished = r.expired, max(s.finished, r.step.time-1)
		if r.step.phase == evaluationPhase {
			s.finished = r.step.time
		} else if s.expired < r.step.time {
			s.expired = r.step.time - 1
		}
		// A session ends with the first event at its end, even one made of a table's change.
		if w.session && len(s.events) > 0 && lastN(s.events, 1)[0].time == r.step.time {
			s.expired = r.step.time
		}
	}
	if len(s.events) > 0 {
		if s.contents = w.holds(s); w.bounds != nil {
			s.edges = w.bounds(s)
		}
		if w.slides {
			s.evaluations = w.evaluations(s)
		}
	}
	s.evaluated = s.evaluations > old.evaluations
	s.changed = w.shown && !slices.Equal(s.edges, old.edges) ||
		!slices.EqualFunc(s.contents, old.contents, func(a, b *row) bool { return a == b || w.session && a.time == b.time })
	return s
}

// duration writes nanoseconds in the largest unit that divides them.
func duration(d int64) string {
	units := []time.Duration{24 * time.Hour, time.Hour, time.Minute, time.Second, time.Millisecond, time.Microsecond, 1}
	at := slices.IndexFunc(units, func(u time.Duration) bool { return d%int64(u) == 0 })
	return fmt.Sprintf("%d %sS", d/int64(units[at]), []string{"DAY", "HOUR", "MINUTE", "SECOND", "MILLISECOND", "MICROSECOND", "NANOSECOND"}[at])
}

// after returns the first time past t that is one of the distances from an event.
func after(distances ...int64) func(sight, int64) int64 {
	return func(s sight, t int64) int64 {
		next := int64(never)
		for _, e := range s.events {
			for _, d := range distances {
				if e.time+d > t {
					next = min(next, e.time+d)
				}
			}
		}
		return next
	}
}

func unbounded(sql string) *window {
	return &window{sql: sql, holds: func(s sight) []*row { return s.events }}
}

func ranged(size int64) *window {
	return &window{
		sql: "RANGE " + duration(size), next: after(size), reach: size,
		holds: func(s sight) []*row { return only(s.events, func(e *row) bool { return e.time > s.expired-size }) },
	}
}

func instant() *window {
	w := ranged(1)
	w.sql, w.instant = "NOW", true
	return w
}

// ofEachKey returns the events that keep leaves of each partition, in their order.
func ofEachKey(events []*row, partition []int, keep func([]*row) []*row) []*row {
	kept := slices.Concat(each(groups(events, keyAt(partition)), keep)...)
	return only(events, func(e *row) bool { return slices.Contains(kept, e) })
}

// counted is ROWS n, with SLIDE m unless that is 0.
func counted(partition []int, n, m int) *window {
	w := &window{sql: fmt.Sprintf("ROWS %d", n), slides: m > 0}
	if w.slides {
		w.sql += fmt.Sprintf(" SLIDE %d", m)
	}
	w.holds = func(s sight) []*row {
		return ofEachKey(s.events, partition, func(g []*row) []*row { return lastN(g[:len(g)-len(g)%max(m, 1)], n) })
	}
	w.evaluations = func(s sight) (sum int) {
		for _, g := range groups(s.events, keyAt(partition)) {
			sum += len(g) / m
		}
		return sum
	}
	return w
}

// lastOf keeps each key's last n of the events that another window holds.
func lastOf(partition []int, n int, of *window) *window {
	w := *of
	w.sql = fmt.Sprintf("ROWS %d %s", n, of.sql)
	w.holds = func(s sight) []*row {
		return ofEachKey(of.holds(s), partition, func(g []*row) []*row { return lastN(g, n) })
	}
	return &w
}

// sessions is SESSION gap.
func sessions(partition []int, gap int64) *window {
	w := &window{sql: "SESSION " + duration(gap), session: true, next: after(gap, gap+1), reach: gap + 1}
	w.holds = func(s sight) (out []*row) {
		keys := groups(s.events, keyAt(partition))
		for _, e := range s.events {
			key := keys[slices.IndexFunc(keys, func(g []*row) bool { return slices.Contains(g, e) })]
			lo := slices.Index(key, e)
			hi := lo
			for lo > 0 && key[lo].time-key[lo-1].time < gap {
				lo--
			}
			for hi+1 < len(key) && key[hi+1].time-key[hi].time < gap {
				hi++
			}
			if key[hi].time+gap == s.expired {
				out = append(out, e.with(append(slices.Clip(e.values), microsOf(key[lo].time), microsOf(s.expired))))
			}
		}
		return out
	}
	w.pending = func(s sight) bool { return len(s.events) > 0 && lastN(s.events, 1)[0].time+gap > s.expired }
	return w
}

// measure is a column that a window follows, and how much one of its units counts.
type measure struct {
	name  string
	place int
	unit  int64
}

func (m measure) of(e *row) int64 {
	if t, ok := e.values[m.place].(micros); ok {
		return int64(t) * 1000
	}
	return e.values[m.place].(int64) * m.unit
}

// known returns the events whose column is not null, and its greatest value.
func (m measure) known(events []*row) ([]*row, int64) {
	events = only(events, func(e *row) bool { return e.values[m.place] != nil })
	return events, slices.Max(append(each(events, m.of), dawn))
}

// rangeOn is RANGE ON a column, with the size written as given.
func rangeOn(m measure, size int64, written string) *window {
	return &window{sql: "RANGE " + written + " ON " + m.name, holds: func(s sight) []*row {
		events, greatest := m.known(s.events)
		return only(events, func(e *row) bool { return m.of(e) > greatest-size })
	}}
}
