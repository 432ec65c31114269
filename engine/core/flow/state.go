// Package flow applies the log. It decides what each entry does to streams,
// tables and running queries, and in what order queries are visited. It is not
// API.
//
// A State is a pure function of its entries: nothing here reads a clock, starts
// a goroutine or refuses an input. Nothing here is safe for concurrent use
// either, except where it says so; package core holds the lock.
package flow

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/history"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/engine/core/order"
	"github.com/freshet-sql/freshet/engine/core/table"
	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner"
)

// Config is what a State needs from outside.
type Config struct {
	// System are the relations that the engine answers by itself.
	System []*catalog.Object
	// Schema returns the planner's view of a catalog.
	Schema func(*catalog.Catalog) planner.Schema
	// Files reads the objects that stand for files.
	Files exec.Store
	// Shelf, if set, takes histories out of memory.
	Shelf *history.Shelf
	// Budget, if set, is told what the queries keep.
	Budget *exec.Budget
	// Staged reads the events that an entry names.
	Staged func(name string) ([]journal.Events, error)
	// In a cluster, these say which engine this is and whether its clock is manual.
	Role        Role
	Partition   int
	ManualClock bool
}

// State is everything that the log has built.
type State struct {
	config  Config
	catalog *catalog.Catalog
	nodes   map[catalog.ID]*node
	member  *membership // nil on a single server
	sources map[catalog.ID]*Source

	position int64 // of the last entry, from 1
	part     int64 // how many of its parts have been settled
	clock    int64
	arrival  int64 // the number of the next arrival-time event or table change
	done     map[string]bool
	lost     error

	clocked    []*Query // those that the clock moves
	subscribed []*Query // those of subscriptions
	dirty      agenda
	serial     int
	building   *Query
	lookups    []*Lookup
	scale      scale

	// wiring counts the changes of who reads what, and siftings the calls of sift.
	wiring, siftings int64
	// sieving is set while an entry gives streams events or moves their frontiers.
	sieving bool
	holding []*sieve

	idling, aging []*node // streams with an idle_timeout, and with a retention by time
	grown         []*node // streams that may have outgrown their retention

	rejected       map[catalog.ID]int64 // how many rows of freshet.rejects have named each object
	rejects, spare *vec.Chunk
	unlogged       *vec.Chunk // the rejects of subscriptions

	upserts  []*upsert
	stepwise map[catalog.ID]bool // see markStepwise

	run      vec.Chunk
	numbered order.Numbered
	times    []int64
	changes  vec.Batch
	open     [1]int64
}

// node is what an object holds, and who reads it.
type node struct {
	object *catalog.Object
	// A stream has a history; a table and a materialized view have rows.
	history *history.History
	rows    *table.Table
	// One of these fills it, unless it is a table.
	stream *stream
	query  *Query
	// routers write to a stream or a table.
	routers []*Query
	// outbox is set for a sink, and sinks are those that read it.
	outbox *outbox
	sinks  []*node

	readers []reader
	sieve   *sieve
	cursors []*Cursor
	grown   bool
	// whole is set while a history is rebuilt for a paused stream, whatever its retention.
	whole   bool
	read    bool // a plan has pinned it
	traffic Traffic

	// In a partition, changes are those of a view that wait to be merged.
	share   Share
	changes *history.History
}

// reader is one input of a query.
type reader struct {
	query *Query
	input int
}

// New returns the state before the first entry.
func New(c Config) *State {
	s := &State{config: c, nodes: map[catalog.ID]*node{}, stepwise: map[catalog.ID]bool{}, clock: vec.Dawn, arrival: exec.FirstArrival, done: map[string]bool{}}
	s.catalog, s.rejected = new(catalog.Catalog).With(c.System...), map[catalog.ID]int64{}
	s.sources = map[catalog.ID]*Source{}
	s.scale.weights = map[*Query]int64{}
	s.rejects, s.spare, s.unlogged = NewRejects(), NewRejects(), NewRejects()
	if c.Role != Alone {
		s.member = &membership{Ledger: Ledger{Receipts: map[string]Kept{}}}
	}
	s.define(journal.Define{Object: Rejects})
	return s
}

// Catalog returns the definitions, which any goroutine may read.
func (s *State) Catalog() *catalog.Catalog { return s.catalog }

// Clock returns the time of the last entry.
func (s *State) Clock() int64 { return s.clock }

// Table returns the rows of a table that exists.
func (s *State) Table(id catalog.ID) *table.Table { return s.nodes[id].rows }

// Apply makes the next entry happen. When it returns, every query has run as
// far as it can.
func (s *State) Apply(e *journal.Entry) {
	s.applyPauses(e.Pauses)
	if s.position, s.part = s.position+1, 0; s.member != nil {
		s.openEntry(e)
		defer s.closeEntry(e)
	}
	s.moveClock(e.Clock)
	if len(e.Changes) > 0 {
		s.changeTables(e.Changes)
		s.settle()
	}
	s.sieving = true
	s.freeze(e.Readings)
	if s.addParts(e.Events); s.lost != nil {
		return
	}
	s.sift()
	s.noteDone(e.Done)
	for _, a := range e.Answers {
		s.applyAnswer(a)
	}
	s.part++
	for _, r := range e.Readings {
		s.applyReading(r)
	}
	for _, f := range e.Frontiers {
		s.moveFrontier(f)
	}
	for _, id := range e.Closes {
		s.closeStream(s.nodes[id])
	}
	s.sift()
	s.sieving = false
	s.settle()
	for _, t := range e.Trims {
		n := s.nodes[t.Stream]
		n.history.Trim(t.First)
		n.release()
	}
	for _, d := range e.Deliveries {
		s.applyDelivery(d)
	}
	s.applyDDL(e)
	s.settle()
	s.economize()
	s.scale.limit, s.scale.known = 0, nil
}

func (s *State) applyEvents(e *journal.Events) {
	if e.Rows.N > 1 && s.stepwise[e.Stream] {
		one := journal.Events{Stream: e.Stream, Rows: &vec.Chunk{}}
		for i := range e.Rows.N {
			if one.Rows.View(e.Rows, i, i+1); len(e.Times) > 0 {
				one.Times = e.Times[i : i+1]
			}
			s.applyEvents(&one)
		}
		return
	}
	if slices.ContainsFunc(s.holding, func(v *sieve) bool { return v.stream.object.ID != e.Stream || v.full() }) {
		s.sift()
	}
	s.part++
	s.addEvents(e)
	s.settle()
	s.economize()
}

// partBits is the room that a turn has for the parts of an entry.
const partBits = 16

// turn places what is happening in the log, more finely than the position does:
// the events that one entry gives to several streams reach queries one after another.
func (s *State) turn() int64 { return s.position<<partBits | min(s.part, 1<<partBits-1) }

func (s *State) moveClock(clock int64) {
	if clock <= s.clock {
		return
	}
	s.clock = clock
	for _, q := range s.clocked {
		if q.due <= clock || q.eager {
			s.mark(q)
		}
	}
}

// nextCause takes the next place in the order of arrival.
func (s *State) nextCause(count int) int64 {
	s.arrival += int64(count)
	return exec.Cause(catalog.Arrival, s.arrival-int64(count))
}

func (s *State) changeTables(changes []journal.Change) {
	step := vec.Stamp{Time: vec.Dawn, Step: s.nextCause(1)}
	for _, c := range changes {
		n := s.nodes[c.Table]
		n.rows.Change(c.Removed, c.Added)
		s.deliverRows(n, c.Removed, step, -1)
		s.deliverRows(n, c.Added, step, 1)
	}
}

func (s *State) deliverRows(n *node, rows *vec.Chunk, step vec.Stamp, sign int8) {
	if rows.N == 0 || len(n.readers)+len(n.sinks) == 0 {
		return
	}
	b := &s.changes
	b.Chunk, b.Time, b.Step, b.Sign = *rows, b.Time[:0], b.Step[:0], b.Sign[:0]
	b.MarkRest(step, sign)
	s.deliver(n, b)
	if b.Chunk = (vec.Chunk{}); len(b.Sign) > vec.ChunkRows {
		*b = vec.Batch{}
	}
}

// store keeps a batch of a node's rows.
func (n *node) store(b *vec.Batch, turn int64) {
	switch {
	case n.history == nil:
		if n.rows.Apply(b); n.changes != nil {
			n.changes.Append(b, turn)
		}
	case n.object.Policy.RetainBytes == 0 && !n.whole && n.share.Held == 0 && !slices.ContainsFunc(n.cursors, (*Cursor).reading):
		n.history.Skip(b)
	default:
		n.history.Append(b, turn)
		for _, c := range n.cursors {
			c.note(history.Size(b), turn>>partBits)
		}
	}
}

// emit stores a batch, and hands it to the node's readers.
func (s *State) emit(n *node, b *vec.Batch) {
	if b.N == 0 {
		return
	}
	if n.share.Copy != nil {
		s.postEvents(n, b)
		return
	}
	n.store(b, s.turn())
	s.grow(n)
	s.deliver(n, b)
}

func (s *State) grow(n *node) {
	if n.history != nil && !n.grown {
		n.grown, s.grown = true, append(s.grown, n)
	}
}

func (s *State) deliver(n *node, b *vec.Batch) {
	for _, sink := range n.sinks {
		s.export(sink, b)
	}
	n.traffic.Out += int64(b.N)
	for _, r := range s.unsifted(n, b) {
		s.push(r, b)
	}
}

// progress returns what may still come of a node. It is good until the next call.
func (s *State) progress(n *node) exec.Progress {
	switch st := n.stream; {
	case n.query != nil:
		return n.query.progress
	case n.share.Copy != nil:
		return n.share.Copy.Progress
	case st == nil:
		return exec.Progress{Time: vec.Dawn}
	case st.closed:
		p := exec.Progress{Time: max(st.frontier.Time, st.frontier.Greatest), Closed: true}
		if s.config.Role == Partition && st.frontier.Greatest != vec.Dawn {
			p.Last = new(st.frontier.Greatest)
		}
		return p
	case st.waiting == nil:
		if p, ok := routedProgress(n); ok {
			return p
		}
		return s.clockProgress()
	default:
		s.open[0] = exec.Cause(n.object.ID, n.history.Next())
		return exec.Progress{Time: st.frontier.Time, Open: s.open[:], Struck: s.config.Role == Partition && st.struck()}
	}
}

func (s *State) clockProgress() exec.Progress {
	s.open[0] = exec.Cause(catalog.Arrival, s.arrival)
	return exec.Progress{Time: s.clock, Open: s.open[:]}
}

// Clocked reports whether the server's clock moves an object's time.
func Clocked(o *catalog.Object) bool {
	return slices.Contains(o.Origins, catalog.Arrival) || o.Running() && len(o.Origins) == 0
}

// AppendTrims appends the trims that retention calls for.
func (s *State) AppendTrims(dst []journal.Trim) []journal.Trim {
	for _, n := range s.aging {
		s.grow(n)
	}
	for _, n := range s.grown {
		n.grown = false
		if s.nodes[n.object.ID] != n {
			continue
		}
		if first := min(s.firstToKeep(n), n.share.mayTrim()); first > n.history.First() {
			dst = append(dst, journal.Trim{Stream: n.object.ID, First: first})
		}
	}
	clear(s.grown)
	s.grown = s.grown[:0]
	return dst
}

func (s *State) firstToKeep(n *node) int64 {
	h, policy := n.history, n.object.Policy
	if policy.RetainFor != catalog.NoLimit {
		now := s.progress(n)
		if !now.Closed && len(n.object.Origins) == 1 && Clocked(n.object) {
			now.Time = s.clock // its query is visited only when it has something to do
		}
		return h.Excess(catalog.NoLimit, order.Earlier(now.Time, policy.RetainFor))
	}
	if h.Bytes(h.First()) <= policy.RetainBytes {
		return h.First()
	}
	// Trimming a little more saves an entry for each insert.
	return h.Excess(policy.RetainBytes-policy.RetainBytes/32, vec.Dawn)
}

// Wake returns the next time after which the clock should be moved, or vec.Never.
func (s *State) Wake() int64 {
	wake := int64(vec.Never)
	for _, q := range s.clocked {
		// What was due earlier waits for a stream, not for the clock.
		if q.due >= s.clock {
			wake = min(wake, q.due)
		}
	}
	for _, n := range s.idling {
		if n.mayIdle() && n.stream.hold == vec.Never {
			wake = min(wake, n.stream.nextIdleMove(n.object.Policy))
		}
	}
	return wake
}

// without returns a list that lacks x.
func without[T comparable](list []T, x T) []T {
	return slices.DeleteFunc(list, func(y T) bool { return y == x })
}
