package flow

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/history"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/engine/core/order"
	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// Image is a State between two entries, as plain data that a checkpoint holds.
// Subscriptions are not part of it. It stays good while entries are applied.
type Image struct {
	Position, Part, Clock, Arrival int64
	NextID                         catalog.ID
	Objects                        []*catalog.Object
	Roles                          *catalog.Roles
	Nodes                          []*NodeImage
	Done                           []string
	Sources                        []journal.Reading

	Member *MemberImage
	// Files are those that the histories name.
	Files []*history.File `stored:"-"`
}

// NodeImage is what one object holds.
type NodeImage struct {
	ID      catalog.ID
	History *history.Image
	Rows    []*vec.Chunk
	Stream  *StreamImage
	Query   *QueryImage
	// Routers are those that write to it, in the order in which they came to.
	Routers []catalog.ID
	// Mark is that of a sink's last delivery.
	Mark int64

	pinned *state.Pinned `stored:"-"`
}

// StreamImage is the time of a stream that is written to, and the events that wait.
type StreamImage struct {
	Frontier     order.Frontier
	Closed       bool
	Heard, Moved int64
	Waiting      *vec.Chunk
	Times        []int64
	Merging      *vec.Batch
}

// QueryImage is a running query. It has its plan, so that a planner that has
// changed need not arrive at the same operators.
type QueryImage struct {
	Plan      *plan.Plan
	Operators []byte
	Err       *sqlerr.Error

	Progress             exec.Progress
	Due, Clock, Arrival  int64
	Failures             int64
	Depth, Serial        int
	Clocked, Eager, Mute bool
}

// Position returns that of the last entry.
func (s *State) Position() int64 { return s.position }

// Image returns the state, in which no query may be building. It copies what
// operators hold, and only pins the rest until Gather is called.
func (s *State) Image() *Image {
	for _, o := range s.catalog.Objects() {
		if n := s.nodes[o.ID]; n != nil && n.query != nil && s.asleep(n.query) {
			s.mark(n.query) // once restored, it would not know that it lags
		}
	}
	s.settle()
	m := &Image{Position: s.position, Part: s.part, Clock: s.clock, Arrival: s.arrival, NextID: s.catalog.NextID(), Done: slices.Sorted(maps.Keys(s.done))}
	m.Roles = s.catalog.Roles()
	m.Sources = s.sourceImages()
	for _, o := range s.catalog.Objects() {
		if !o.System() {
			m.Objects = append(m.Objects, o)
		}
		if n := s.nodes[o.ID]; n != nil {
			m.Nodes = append(m.Nodes, m.node(n))
		}
	}
	if s.member != nil {
		s.saveMember(m)
	}
	return m
}

func (m *Image) node(n *node) *NodeImage {
	saved := &NodeImage{ID: n.object.ID}
	for _, q := range n.routers {
		saved.Routers = append(saved.Routers, q.out.object.ID)
	}
	if n.outbox != nil {
		saved.Mark = n.outbox.mark
	}
	if n.history != nil {
		var files []*history.File
		saved.History, files = n.history.Image()
		m.Files = append(m.Files, files...)
	}
	if n.rows != nil {
		saved.pinned = n.rows.Pin().Reader(AllColumns(n.object))
	}
	if st := n.stream; st != nil {
		saved.Stream = &StreamImage{Frontier: st.frontier, Closed: st.closed, Heard: st.heard, Moved: st.moved}
		if held := st.merging; held != nil {
			saved.Stream.Merging = vec.NewBatch(held.Types())
			saved.Stream.Merging.AppendChanges(held, 0, held.N)
		}
		if st.waiting != nil {
			saved.Stream.Waiting, saved.Stream.Times = st.waiting.Waiting()
		}
	}
	if q := n.query; q != nil {
		saved.Query = &QueryImage{
			Err: q.err, Progress: kept(q.progress), Due: q.due, Clock: q.clock, Arrival: q.arrival, Failures: q.failures,
			Depth: q.depth, Serial: q.serial, Clocked: q.clocked, Eager: q.eager, Mute: q.mute,
		}
		if q.err == nil {
			saved.Query.Plan, saved.Query.Operators = q.plan, q.run.Snapshot()
		}
	}
	return saved
}

// Gather copies in the rows of tables and views. It needs no lock.
func (m *Image) Gather() {
	for _, n := range m.Nodes {
		for n.pinned != nil {
			if rows := n.pinned.Next(); rows != nil {
				n.Rows = append(n.Rows, rows.Clone())
			} else {
				n.pinned = nil
			}
		}
	}
}

// Restore gives a new State the contents of an image, whose Files it sets.
func (s *State) Restore(m *Image) error {
	s.position, s.part, s.clock, s.arrival = m.Position, m.Part, m.Clock, m.Arrival
	s.catalog = s.catalog.With(m.Objects...).Reserving(m.NextID).WithRoles(m.Roles)
	s.noteDone(m.Done)
	var running []*NodeImage
	for _, saved := range m.Nodes {
		n := s.restoreNode(saved)
		if n.history != nil {
			_, files := n.history.Image()
			m.Files = append(m.Files, files...)
		}
		if n.outbox != nil {
			s.connectSink(n) // what it reads is older
		}
		if saved.Query != nil {
			running = append(running, saved)
		}
	}
	for _, r := range m.Sources {
		s.noteReading(r)
		s.findHold(s.nodes[r.Stream])
	}
	if s.member != nil {
		s.restoreMember(m)
	}
	// Readers hear of their inputs in the order in which they began.
	slices.SortFunc(running, func(a, b *NodeImage) int { return cmp.Compare(a.Query.Serial, b.Query.Serial) })
	for _, saved := range running {
		if err := s.restoreQuery(s.nodes[saved.ID], saved.Query); err != nil {
			return fmt.Errorf("the query of %q: %w", s.nodes[saved.ID].object.Name, err)
		}
	}
	s.restoreRouters(m)
	for _, saved := range running {
		s.mark(s.nodes[saved.ID].query) // to learn which input it waits for
	}
	s.settle()
	return nil
}

func (s *State) restoreRouters(m *Image) {
	for _, saved := range m.Nodes {
		n := s.nodes[saved.ID]
		for _, id := range saved.Routers {
			n.routers = append(n.routers, s.nodes[id].query)
		}
	}
	for _, q := range s.routers() {
		for _, id := range q.out.object.Routing.Targets {
			q.targets = append(q.targets, s.nodes[id])
		}
		s.compile(q)
	}
	s.markStepwise()
}

func (s *State) restoreNode(saved *NodeImage) *node {
	o := s.catalog.ByID(saved.ID)
	n := s.newNode(o)
	if o.Kind == catalog.Sink {
		n = s.newSink(o)
		n.outbox.mark = saved.Mark
	}
	if old := s.nodes[o.ID]; old != nil {
		s.forget(old)
	}
	if saved.History != nil {
		n.history = saved.History.Restore(o.Types(), s.config.Shelf)
	}
	for _, rows := range saved.Rows {
		n.rows.Change(&vec.Chunk{}, rows)
	}
	if st := saved.Stream; st != nil {
		n.stream = newStream(o)
		n.stream.frontier, n.stream.closed, n.stream.heard, n.stream.moved = st.Frontier, st.Closed, st.Heard, st.Moved
		if n.stream.merging = st.Merging; len(st.Times) > 0 {
			n.stream.waiting.Add(st.Waiting, st.Times, vec.Dawn)
		}
	}
	s.put(n, o)
	return n
}

func (s *State) restoreQuery(n *node, m *QueryImage) error {
	q := &Query{
		out: n, err: m.Err, progress: m.Progress, due: m.Due, clock: m.Clock, arrival: m.Arrival, failures: m.Failures,
		depth: m.Depth, clocked: m.Clocked, eager: m.Eager, mute: m.Mute,
	}
	n.query, q.emit = q, func(b *vec.Batch) { s.emit(q.out, b) }
	if m.Plan != nil {
		env, err := envOf(n.object)
		if err == nil {
			err = s.instantiate(q, m.Plan, env)
		}
		if err == nil {
			err = q.run.Restore(m.Operators)
		}
		if err != nil {
			return err
		}
	}
	s.attach(q)
	return nil
}
