package flow

import (
	"cmp"
	"container/heap"
	"slices"

	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// Query is a continuous query: that of a materialized view, of a derived stream,
// of a router or of a subscription.
type Query struct {
	plan   *plan.Plan
	env    *funcs.Env
	run    *exec.Query
	inputs []*node // nil for a file
	out    *node
	emit   func(*vec.Batch)
	// targets are those of a router.
	targets []*node
	// build is set until the query has caught up. All that the State then does is
	// to note what the query has missed.
	build *build

	lookups  []*Lookup
	progress exec.Progress
	due      int64
	err      *sqlerr.Error

	// depth is greater than that of each query that it reads.
	depth, serial int
	dirty         bool
	// clocked is set if the clock moves it, and eager if every move matters to it.
	clocked, eager bool
	// clock and arrival are those of the State at the last visit.
	clock, arrival int64

	// selection is set if a sieve could serve it. alarms are those of the members of
	// sieves that it is or reads, as of wiring; sifted is the State's count at its last visit.
	selection      *plan.Selection
	member         *sieve
	alarms         []*int64
	wiring, sifted int64

	rejects  *vec.Chunk
	failures int64
	// mute is set if it reads freshet.rejects, which it must then not write to.
	mute bool
}

func (q *Query) compare(r *Query) int { return cmp.Or(q.depth-r.depth, q.serial-r.serial) }

// agenda is a heap of the queries to visit, in dependency order.
type agenda []*Query

func (a agenda) Len() int           { return len(a) }
func (a agenda) Swap(i, j int)      { a[i], a[j] = a[j], a[i] }
func (a agenda) Less(i, j int) bool { return a[i].compare(a[j]) < 0 }
func (a *agenda) Push(q any)        { *a = append(*a, q.(*Query)) }
func (a *agenda) Pop() any {
	last := len(*a) - 1
	q := (*a)[last]
	(*a)[last], *a = nil, (*a)[:last]
	return q
}

// mark puts a query on the agenda. The clock visits only those that are due, so
// the queries that it reads may first have to learn the time.
func (s *State) mark(q *Query) {
	if q.dirty {
		return
	}
	q.dirty = true
	heap.Push(&s.dirty, q)
	for _, n := range q.inputs {
		if n != nil {
			s.refresh(n)
		}
	}
}

// refresh marks the queries that fill a node, if they have not heard the time.
func (s *State) refresh(n *node) {
	for q := range n.feeders {
		if q.clocked && (q.clock != s.clock || q.arrival != s.arrival) || s.asleep(q) {
			s.mark(q)
		}
	}
}

// feeders yields the queries that fill a node.
func (n *node) feeders(yield func(*Query) bool) {
	if n.query != nil {
		yield(n.query)
	}
	for _, q := range n.routers {
		if !yield(q) {
			return
		}
	}
}

// moved tells a node's readers that its progress may have changed.
func (s *State) moved(n *node) {
	for _, r := range s.unsifted(n, nil) {
		s.mark(r.query)
	}
	for _, sink := range n.sinks {
		sink.outbox.signal()
	}
	for _, c := range n.cursors {
		if s.progress(n).Closed {
			c.signal()
		}
	}
}

// settle visits queries until none has anything to do. Their rejects are events
// too, but those that read them make no more.
func (s *State) settle() {
	for len(s.dirty) > 0 || s.rejects.N > 0 {
		for len(s.dirty) > 0 {
			q := heap.Pop(&s.dirty).(*Query)
			q.dirty = false
			s.visit(q)
		}
		s.applyUpserts()
		if rows := s.rejects; rows.N > 0 {
			s.rejects, s.spare = s.spare, rows
			s.addRejects(rows)
			rows.Reset()
		}
	}
}

func (s *State) push(r reader, b *vec.Batch) {
	q := r.query
	switch {
	case q.err != nil:
		return
	case q.build != nil:
		q.build.push(r.input, b)
	default:
		defer s.contain(q)
		q.out.traffic.In += int64(b.N)
		q.run.Push(r.input, b)
	}
	s.mark(q)
}

func (s *State) visit(q *Query) {
	if q.member != nil && q.member.holding {
		q.setAlarms(vec.Dawn) // it cannot be told the time before it has the events
		return
	}
	q.clock, q.arrival, q.sifted = s.clock, s.arrival, s.siftings
	s.reweigh(q)
	switch {
	case q.err != nil:
		return
	case q.build != nil:
		s.noteRound(q)
		return
	}
	defer s.contain(q)
	for i, n := range q.inputs {
		if timed(n) {
			q.run.Advance(i, s.progress(n))
		}
	}
	q.run.SetClock(s.clockProgress())
	q.run.Merge(q.out.unwatched())
	q.run.Run(q.emit)
	q.noteProgress()
	q.setAlarms(q.due)
	s.takeRejects(q)
	s.moved(q.out)
	for _, n := range q.targets {
		s.passTime(n)
	}
}

// unwatched reports whether only a node's present rows can be seen, and not its changes.
func (n *node) unwatched() bool {
	return n.history == nil && n.changes == nil && len(n.readers)+len(n.sinks) == 0
}

func timed(n *node) bool { return n != nil && len(n.object.Origins) > 0 }

func (q *Query) noteProgress() {
	p := q.run.Progress()
	p.Open = append(q.progress.Open[:0], p.Open...)
	q.progress, q.due = p, vec.Never
	if due, ok := q.run.Due(); ok {
		q.due = due
	}
}

// contain turns a panic in a query into the failure of that query.
func (s *State) contain(q *Query) {
	if r := recover(); r != nil {
		s.fail(q, q.failure(sqlerr.Recovered(r)))
	}
}

func (q *Query) failure(cause *sqlerr.Error) *sqlerr.Error {
	o := q.out.object
	if q.out.anonymous() {
		return cause
	}
	return sqlerr.New(cause.Code, "%s %q has failed: %s", o.Kind, o.Name, cause.Message).
		WithHint("Start it again with CREATE OR REPLACE, or drop it.")
}

// fail stops a query and all that read it.
func (s *State) fail(q *Query, err *sqlerr.Error) {
	if q.err != nil {
		return
	}
	q.err, q.due = err, vec.Never
	if q.build != nil {
		return
	}
	q.run = nil
	s.reweigh(q)
	s.failReaders(q.out, err)
}

func (s *State) failReaders(n *node, err *sqlerr.Error) {
	n.endCursors(err)
	for _, r := range n.readers {
		s.fail(r.query, err)
	}
}

// attach makes a query hear of its inputs.
func (s *State) attach(q *Query) {
	s.wiring++
	for i, n := range q.inputs {
		if n != nil {
			n.readers = append(n.readers, reader{q, i})
			q.mute = q.mute || n.object == Rejects
		}
	}
	if q.clocked {
		s.clocked = append(s.clocked, q)
	}
	s.attachLookups(q)
	s.serial++
	q.serial = s.serial
	deepen(q)
}

// deepen puts a query after its inputs, and its readers after it.
func deepen(q *Query) {
	for _, n := range q.inputs {
		if n == nil {
			continue
		}
		for feeder := range n.feeders {
			q.depth, q.mute = max(q.depth, feeder.depth+1), q.mute || feeder.mute
		}
	}
	for _, n := range append(slices.Clip(q.targets), q.out) {
		for _, r := range n.readers {
			if r.query.depth <= q.depth || q.mute && !r.query.mute {
				deepen(r.query)
			}
		}
	}
}

func (s *State) detach(q *Query) {
	s.disconnect(q)
	s.deafen(q)
}

// deafen undoes attach.
func (s *State) deafen(q *Query) {
	s.wiring++
	for _, n := range q.inputs {
		if n != nil {
			n.readers = slices.DeleteFunc(n.readers, func(r reader) bool { return r.query == q })
		}
	}
	s.scale.remove(q)
	s.clocked = without(s.clocked, q)
	s.lookups = slices.DeleteFunc(s.lookups, func(l *Lookup) bool { return l.query == q })
	if q.dirty {
		heap.Remove(&s.dirty, slices.Index(s.dirty, q))
		q.dirty = false
	}
}
