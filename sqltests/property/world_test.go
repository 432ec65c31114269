package property

import (
	"cmp"
	"math"
	"regexp"
	"slices"
)

// object is a stream, a table or a view.
type object struct {
	name    string
	create  string // the statement
	columns []column
	stream  bool
	// ordered is set if the dialect fixes the order of a stream's events.
	ordered  bool
	lateness int64
	// body is a plain view's query, and form that of a continuous one.
	body *term
	form *form
	// inputs are the objects that it reads, plain views expanded, and origins the
	// base streams beneath it, both in the order in which they take a tie.
	inputs, origins []*object
}

func (o *object) isTable() bool { return !o.stream && o.body == nil && o.form == nil }

var objectName = regexp.MustCompile(`\b[stq]\d\b`)

// link finds an object's inputs and origins in the text of its query, where the
// one named last takes a tie.
func (o *object) link(query string, objects []*object) {
	for _, name := range slices.Backward(objectName.FindAllString(query, -1)) {
		in := objects[slices.IndexFunc(objects, func(o *object) bool { return o.name == name })]
		if o.origins = union(o.origins, in.origins); in.body != nil {
			o.inputs = union(o.inputs, in.inputs)
		} else {
			o.inputs = union(o.inputs, []*object{in})
		}
	}
}

func union[T comparable](a, b []T) []T {
	return slices.Concat(a, only(b, func(x T) bool { return !slices.Contains(a, x) }))
}

// world is the model's server.
type world struct {
	// giveUp abandons a scenario that has grown too large, and does not return.
	giveUp  func()
	arrival bool
	clock   int64
	seq     int
	feeds   map[*object]*feed
	runs    map[*object]*run
	order   []*run
	// contents has the rows of each relation, and said all the steps of each stream.
	contents map[*object][]*row
	said     map[*object][]change
}

// feed is a base stream.
type feed struct {
	frontier int64
	waiting  []change
	closed   bool
}

func newWorld(s *scenario, giveUp func()) *world {
	w := &world{
		giveUp: giveUp, arrival: s.arrival, clock: s.start, feeds: map[*object]*feed{}, runs: map[*object]*run{},
		contents: map[*object][]*row{}, said: map[*object][]change{},
	}
	for _, o := range s.objects {
		switch {
		case o.form != nil:
			w.runs[o] = newRun(o, w)
			w.runs[o].advance()
			w.order = append(w.order, w.runs[o])
		case o.body != nil:
		case o.stream:
			w.feeds[o] = &feed{frontier: dawn}
		default:
			w.contents[o] = s.initial[o]
		}
	}
	return w
}

// settle lets every query take the steps that are ready.
func (w *world) settle() {
	for _, r := range w.order {
		r.advance()
	}
}

func (w *world) publish(o *object, c change) {
	if o.stream {
		w.said[o] = append(w.said[o], c)
	} else {
		w.contents[o] = c.rows
	}
	for _, r := range w.order {
		if slices.Contains(r.object.inputs, o) {
			r.receive(o, c)
		}
	}
}

// promise returns the earliest step that an object may still publish.
func (w *world) promise(o *object) moment {
	f, r := w.feeds[o], w.runs[o]
	switch {
	case r != nil && !r.ended:
		return r.promise()
	case f == nil || f.closed:
		return moment{time: never}
	case w.arrival:
		return moment{time: w.clock, phase: eventPhase, seq: math.MaxInt}
	}
	return moment{time: f.frontier, phase: eventPhase, origin: o, seq: math.MaxInt}
}

// reached returns the greatest time of an object that has closed.
func (w *world) reached(o *object) int64 {
	if r := w.runs[o]; r != nil {
		return r.now
	}
	if f := w.feeds[o]; f != nil {
		return f.frontier
	}
	return dawn
}

func (w *world) insert(o *object, event *row) {
	w.seq++
	if w.arrival {
		w.publish(o, change{moment{w.clock, eventPhase, nil, w.seq}, []*row{{event.values, w.clock, true}}})
		return
	}
	f := w.feeds[o]
	f.waiting = append(f.waiting, change{moment{event.time, eventPhase, o, w.seq}, []*row{event}})
	slices.SortStableFunc(f.waiting, func(a, b change) int { return cmp.Compare(a.time, b.time) })
	w.release(o, event.time-o.lateness)
}

func (w *world) release(o *object, frontier int64) {
	f := w.feeds[o]
	for f.frontier = max(f.frontier, frontier); len(f.waiting) > 0 && f.waiting[0].time <= f.frontier; f.waiting = f.waiting[1:] {
		w.publish(o, f.waiting[0])
	}
}

func (w *world) close(o *object) {
	f := w.feeds[o]
	if f.closed = true; w.arrival {
		f.frontier = w.clock
	} else if len(f.waiting) > 0 {
		w.release(o, f.waiting[len(f.waiting)-1].time)
	}
}

func (w *world) setTable(o *object, rows []*row) {
	w.seq++
	c := change{moment{time: dawn, phase: tablePhase, seq: w.seq}, rows}
	if w.arrival {
		c.phase = eventPhase
	}
	w.publish(o, c)
}
