package flow

import (
	"cmp"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/history"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/engine/core/partitions"
	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// Share is what the node of a partitioned object has beside the rest. What its fields
// point to is replaced, and never changed.
type Share struct {
	// In a partition, Held is the number of the first event or change that is kept for
	// merging, or 0 if none is.
	Held int64
	// At home, Copy is how far the node has come as a merged copy. Posted and Closed are
	// what partitions have been told of a stream's time.
	Copy   *journal.Copy
	Posted int64
	Closed bool
}

func newCopy() Share {
	return Share{Copy: &journal.Copy{Progress: exec.Progress{Time: vec.Dawn}, Last: vec.Dawn}, Posted: vec.Dawn}
}

// struck reports whether an event has come at the frontier.
func (st *stream) struck() bool {
	return st.frontier.Time == st.frontier.Greatest && st.frontier.Time != vec.Dawn
}

// mayTrim returns the number of the first event that must stay.
func (s *Share) mayTrim() int64 { return cmp.Or(s.Held, vec.Never) }

// startFeed has a partition keep a node's rows until they are merged. Those of a view are
// its changes, after the rows that it has now.
func (s *State) startFeed(n *node) {
	if n.history != nil {
		n.share.Held = n.history.First()
		return
	}
	n.share.Held, n.changes = 1, history.New(n.object.Types(), 1)
	n.changes.Shelf = s.config.Shelf
	n.changes.Append(marked(n.rows.Contents(), vec.Stamp{Time: vec.Dawn}, 1), s.turn())
}

func (s *State) take(t journal.Trim) {
	n := s.nodes[t.Stream]
	if n.share.Held = t.First; n.changes != nil {
		n.changes.Trim(t.First)
		n.changes.Release(t.First)
	}
	s.grow(n)
}

// Held returns the number of the first row of an object that is kept for merging, or 0.
func (s *State) Held(id catalog.ID) int64 {
	if n := s.nodes[id]; n != nil {
		return n.share.Held
	}
	return 0
}

// Unmerged counts the rows that are kept for merging, from a number on.
func (s *State) Unmerged(id catalog.ID, from int64) int64 {
	n := s.nodes[id]
	return cmp.Or(n.changes, n.history).Next() - from
}

// Feed returns about so many of the rows that are kept for merging, from a number on, or
// with 0 from the first. It gives whole instants.
func (s *State) Feed(id catalog.ID, from int64, limit int) (f partitions.Feed, err error) {
	if held := s.Held(id); held == 0 || from != 0 && from < held {
		return f, sqlerr.New(sqlerr.SerializationFailure, "the rows to merge are not kept")
	}
	n := s.current(id)
	h := cmp.Or(n.changes, n.history)
	f = partitions.Feed{Rows: vec.NewBatch(n.object.Types()), First: cmp.Or(from, n.share.Held), Progress: kept(s.progress(n))}
	if f.Progress.Struck = f.Progress.Struck || onClock(n.object.Origins); n.query != nil {
		f.Err = n.query.err
	}
	if last, ok := h.Pin().Dropped(); ok && from == 0 && n.changes == nil {
		f.Dropped = &last
	}
	var view vec.Batch
	for seq := f.First; seq < h.Next() && !f.More; seq += int64(view.N) {
		if err := h.Read(&view, seq, vec.ChunkRows); err != nil {
			return f, err
		}
		end := view.N
		if got := f.Rows.N; got >= limit {
			for end = 0; end < view.N && view.Time[end] == f.Rows.Time[got-1]; {
				end++
			}
		}
		if f.Rows.AppendChanges(&view, 0, end); end < view.N {
			f.More, f.Until = true, view.Time[end]
		}
	}
	return f, nil
}

// Copy returns how far the home engine has merged an object, and the origin of the
// copy's rows. The first stage of a query has the negative of its ID.
func (s *State) Copy(id catalog.ID) (*journal.Copy, catalog.ID) {
	if n := s.nodes[id]; n != nil && n.share.Copy != nil {
		return n.share.Copy, n.object.Origins[0]
	}
	return nil, 0
}

// PlanOf returns that of an object's query, or nil if none runs here.
func (s *State) PlanOf(id catalog.ID) *plan.Plan {
	if n := s.nodes[id]; n != nil && n.query != nil {
		return n.query.plan
	}
	return nil
}

func (s *State) place(p *journal.Placed) {
	n := s.newNode(cmp.Or(p.Partial, p.Object))
	if n.share = newCopy(); p.Top == nil {
		s.put(n, p.Object)
		return
	}
	s.nodes[p.Partial.ID] = n
	s.publish(s.beginPlan(p.Object, p.Top))
}

// beginPlan is begin with a plan that was made elsewhere.
func (s *State) beginPlan(o *catalog.Object, p *plan.Plan) (q *Query) {
	q = &Query{out: s.newNode(o.Clone()), build: &build{}, due: vec.Never}
	defer s.contain(q)
	if s.config.Role == Partition && o.Query.Stage > 0 {
		s.startFeed(q.out)
	}
	env, err := envOf(o)
	if err == nil {
		err = s.start(q, p, env, o.Query.History == catalog.NoHistory)
	}
	if err != nil {
		q.plan, q.err = p, sqlerr.From(err)
	}
	return q
}

func (s *State) addMerged(m *journal.Merged) {
	n := s.nodes[m.Object]
	n.share.Copy = new(m.Copy)
	if m.Dropped != nil {
		n.history.Skip(&vec.Batch{Chunk: vec.Chunk{N: 1}, Time: []int64{*m.Dropped}})
	}
	if s.part++; m.Rows.N > 0 {
		n.store(m.Rows, s.turn())
		s.grow(n)
		s.deliver(n, m.Rows)
	}
	if s.moved(n); m.Copy.Err != nil {
		s.failReaders(n, m.Copy.Err)
	}
}

// Elsewhere says what other engines have pinned of an object, for Gap to judge.
func (p *Pins) Elsewhere(pl *plan.Plan, o *catalog.Object, e partitions.Extent) {
	pin := &pinned{progress: e.Progress}
	if pin.narrow(pl, o.ID); o.Kind == catalog.Stream {
		pin.events = history.Counted(e.Events, e.Dropped)
	}
	p.pinned[o.ID] = pin
}

// Extent returns what has been pinned of an object.
func (p *Pins) Extent(id catalog.ID) partitions.Extent {
	pin := p.pinned[id]
	e := partitions.Extent{Progress: pin.progress, Dropped: vec.Dawn}
	if pin.events != nil {
		e.Events = pin.events.Len()
		e.Dropped, _ = pin.events.Dropped()
	}
	return e
}

// Last returns the number of the last row that the cursor has passed.
func (c *Cursor) Last() int64 { return c.next - 1 }
