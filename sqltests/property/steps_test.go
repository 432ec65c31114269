package property

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

const (
	dawn  = math.MinInt64 // the time before a stream's first event
	never = math.MaxInt64
)

// phase orders the steps of one instant.
type phase uint8

const (
	tablePhase phase = iota // a table's change waits for nothing
	tickPhase
	eventPhase
	evaluationPhase
)

// moment names a step in a way that all queries share.
type moment struct {
	time  int64
	phase phase
	// origin is the base stream of an event on event time.
	origin *object
	// seq is the place in the log of an event or of a table's change.
	seq int
}

// change is what an object tells its readers of one step: a stream's new events,
// or the whole contents of a relation.
type change struct {
	moment
	rows []*row
}

// run is a continuous query of the model.
type run struct {
	object  *object
	world   *world
	queues  map[*object][]change
	inputs  map[*object][]*row // as of the step in hand
	now     int64
	expired int64  // the last instant whose expiries have run
	next    moment // what it waits for
	ended   bool
	// draining is set once all inputs have closed.
	draining bool
	// trial is set for a copy that only looks ahead.
	trial bool

	step    moment
	stepped []*object // the inputs that change in the step
	spoke   []*form   // in the step, innermost first
	results map[*term][]*row
	memory
	// deferred are the forms for which the instant's tick and evaluation are one step.
	deferred []*form
}

func newRun(o *object, w *world) *run {
	r := &run{object: o, world: w, queues: map[*object][]change{}, inputs: map[*object][]*row{}, now: dawn, expired: dawn, memory: newMemory()}
	for _, in := range o.inputs {
		r.inputs[in], r.queues[in] = w.contents[in], slices.Clone(w.said[in])
	}
	r.take(moment{time: dawn})
	if w.arrival {
		// A query that has no window need not wait for an event.
		r.now, r.expired = w.clock, w.clock
		r.take(moment{time: w.clock, phase: eventPhase})
	}
	return r
}

// receive queues an input's change. That of a table, or of a view that has ended,
// takes place at now.
func (r *run) receive(from *object, c change) {
	if c.time = max(c.time, r.now); len(from.origins) == 0 {
		c.time = r.now
	}
	r.queues[from] = append(r.queues[from], c)
}

func (r *run) compare(a, b moment) int {
	rank := func(m moment) int { return slices.Index(r.object.origins, m.origin) }
	return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.phase, b.phase), rank(a)-rank(b), cmp.Compare(a.seq, b.seq))
}

// promise returns the earliest step that the query may still tell its readers of.
func (r *run) promise() moment {
	if r.expired < r.now {
		return moment{time: r.now, phase: tickPhase}
	}
	return r.next
}

// least returns the earliest step that any input has or may yet have, other than
// a tick at now, and whether it is sure to be the next.
func (r *run) least() (least moment, sure bool) {
	least = moment{time: never}
	for _, in := range r.object.inputs {
		queue := r.queues[in]
		if len(queue) > 0 && queue[0].moment == (moment{time: r.now, phase: tickPhase}) {
			if queue = queue[1:]; len(queue) > 0 && queue[0].phase == tablePhase && queue[0].time == r.now {
				return r.queues[in][0].moment, true
			}
		}
		m, has := r.world.promise(in), len(queue) > 0
		if has {
			m = queue[0].moment
		}
		if c := r.compare(m, least); c < 0 || c == 0 && !has {
			least, sure = m, has
		}
	}
	return least, sure
}

// advance takes every step that is ready.
func (r *run) advance() {
	for {
		next, sure := r.least()
		r.next = next
		switch {
		case next.time == never && r.ended:
			return
		case next.time == never:
			r.close()
		case next.time > r.now:
			r.finishInstant()
			r.now = min(next.time, r.nextTick())
		case r.world.arrival && r.expired < r.now:
			r.take(moment{time: r.now, phase: tickPhase})
		case !sure:
			return
		case next.phase == evaluationPhase:
			r.finishInstant()
		default:
			r.take(next)
		}
	}
}

// close runs to the greatest time that an input reached, and on while a slid
// window or a session has more to say.
func (r *run) close() {
	last := r.now
	for _, in := range r.object.inputs {
		last = max(last, r.world.reached(in))
	}
	for r.finishInstant(); r.now < last; r.finishInstant() {
		r.now = min(last, r.nextTick())
	}
	for r.draining = true; r.object.form.settle(r); r.finishInstant() {
		r.now = r.nextTick()
	}
	r.ended = true
}

func (r *run) nextTick() int64 {
	next := int64(never)
	for w, s := range r.windows {
		if len(s.events) > 0 && w.next != nil {
			next = min(next, w.next(s, r.now))
		}
	}
	return next
}

// finishInstant runs what is left of now: its expiries if no event took them,
// and its evaluations. On event time a result for which both happen has one tick.
func (r *run) finishInstant() {
	if r.now == dawn {
		return
	}
	if r.expired < r.now {
		for more := !r.world.arrival; more; {
			more = r.deferOneMore()
		}
		r.take(moment{time: r.now, phase: tickPhase})
	}
	r.take(moment{time: r.now, phase: evaluationPhase})
	r.deferred = nil
}

// deferOneMore tries out the rest of the instant, and defers the innermost form
// that would speak twice.
func (r *run) deferOneMore() bool {
	if !r.mayEvaluate() {
		return false
	}
	trial := r.clone()
	trial.take(moment{time: r.now, phase: tickPhase})
	first := trial.spoke
	trial.take(moment{time: r.now, phase: evaluationPhase})
	for _, f := range first {
		if slices.Contains(trial.spoke, f) {
			r.deferred = append(r.deferred, f)
			return true
		}
	}
	return false
}

// mayEvaluate spares most instants the trial.
func (r *run) mayEvaluate() bool {
	for w, s := range r.windows {
		if w.slides && w.next != nil && w.next(s, r.now-1) == r.now || w.instant && len(r.forms) > 1 {
			return true
		}
	}
	return slices.ContainsFunc(r.object.inputs, func(in *object) bool {
		return slices.ContainsFunc(r.queues[in], func(c change) bool { return c.time == r.now && c.phase == evaluationPhase })
	})
}

// take runs one step.
func (r *run) take(m moment) {
	r.step, r.stepped, r.spoke, r.results = m, nil, nil, map[*term][]*row{}
	if m.phase != tablePhase && m.time > r.expired {
		r.expired = m.time
		r.admit(moment{time: m.time, phase: tickPhase})
	}
	r.admit(m)
	if rows, ok := r.object.form.step(r); ok && !r.trial {
		r.world.publish(r.object, change{m, rows})
	}
}

// admit gives the query its inputs' changes of one step.
func (r *run) admit(m moment) {
	for _, in := range r.object.inputs {
		if queue := r.queues[in]; len(queue) > 0 && queue[0].moment == m {
			r.queues[in], r.stepped = queue[1:], append(r.stepped, in)
			if in.stream {
				r.inputs[in] = slices.Concat(r.inputs[in], queue[0].rows)
			} else {
				r.inputs[in] = queue[0].rows
			}
		}
	}
}

// waits reports whether any change has reached the query and not been taken.
func (r *run) waits() bool {
	return slices.ContainsFunc(r.object.inputs, func(in *object) bool { return len(r.queues[in]) > 0 })
}

func (r *run) clone() *run {
	c := *r
	c.trial, c.queues, c.inputs = true, maps.Clone(r.queues), maps.Clone(r.inputs)
	c.memory = memory{maps.Clone(r.windows), maps.Clone(r.forms), maps.Clone(r.answers)}
	return &c
}

// memory is all that a run remembers. Slices in it are replaced, never changed.
type memory struct {
	windows map[*window]sight
	forms   map[*form]said
	answers map[question][]*row
}

type question struct {
	term  *term
	event *row
}

func newMemory() memory {
	return memory{map[*window]sight{}, map[*form]said{}, map[question][]*row{}}
}

// once returns the rows that answer gave when a term first saw an event.
func (r *run) once(t *term, event *row, answer func() []*row) []*row {
	rows, ok := r.answers[question{t, event}]
	if !ok {
		rows = answer()
		r.answers[question{t, event}] = rows
	}
	return rows
}
