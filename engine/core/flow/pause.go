package flow

import (
	"cmp"
	"maps"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/engine/core/table"
	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
)

// One large write can take a query far past the budget, so a pause must fall within an
// entry. But what state weighs depends on how it lies in memory, so a replay could not
// find that point again. The entry that follows therefore says where it was, and a
// replay reads that one first.

// scale weighs the running queries, and keeps the pauses that the log is yet to hear of.
type scale struct {
	weights map[*Query]int64
	total   int64
	// stale are the queries that may have changed since they were weighed.
	stale []*Query

	// limit and known are for the next entry alone.
	limit    int64
	known    []journal.Pause
	unlogged []journal.Pause
}

// Ration lets the next entry pause the largest queries while all keep more than limit bytes.
func (s *State) Ration(limit int64) { s.scale.limit = limit }

// Foresee gives the pauses that fell within the next entry when it was first applied.
func (s *State) Foresee(pauses []journal.Pause) { s.scale.known = pauses }

// Pauses returns those that the next entry must have.
func (s *State) Pauses() []journal.Pause { return s.scale.unlogged }

func (s *State) reweigh(q *Query) {
	if s.config.Budget != nil {
		s.scale.stale = append(s.scale.stale, q)
	}
}

func (q *Query) weight() int64 {
	if q.err != nil || q.build != nil {
		return 0
	}
	_, bytes := q.run.Size()
	return int64(bytes + q.resultSize())
}

func (q *Query) resultSize() int {
	if q.out.rows == nil {
		return 0
	}
	return q.out.rows.Size()
}

func (c *scale) set(q *Query, weight int64) {
	if c.total += weight - c.weights[q]; weight == 0 {
		delete(c.weights, q)
	} else {
		c.weights[q] = weight
	}
}

func (c *scale) remove(q *Query) {
	c.set(q, 0)
	c.stale = without(c.stale, q)
}

// applyPauses begins an entry. Its pauses have happened, unless they were not foreseen.
func (s *State) applyPauses(pauses []journal.Pause) {
	s.scale.unlogged = nil
	for _, p := range pauses {
		s.pause(p)
	}
}

// economize ends each part of an entry.
func (s *State) economize() {
	c := &s.scale
	for _, p := range c.known {
		if p.Part == s.part {
			s.pause(p)
		}
	}
	for s.config.Budget != nil {
		for _, q := range c.stale {
			c.set(q, q.weight())
		}
		clear(c.stale)
		c.stale = c.stale[:0]
		if s.config.Budget.Running.Store(c.total); c.limit == 0 || c.total <= c.limit {
			return
		}
		s.shed(slices.MaxFunc(slices.Collect(maps.Keys(c.weights)), func(a, b *Query) int {
			return cmp.Or(cmp.Compare(c.weights[a], c.weights[b]), a.serial-b.serial)
		}))
	}
}

func (s *State) shed(q *Query) {
	p := journal.Pause{Query: q.out.object.ID, Part: s.part, Bytes: s.scale.weights[q], Budget: s.config.Budget.Limit}
	if s.reweigh(q); q.out.anonymous() {
		s.fail(q, overBudget("the subscription has ended", p).WithHint("Keep less, with a window or fewer groups, or raise --max-memory."))
		return
	}
	s.scale.unlogged = append(s.scale.unlogged, p)
	s.pause(p)
}

func overBudget(what string, p journal.Pause) *sqlerr.Error {
	return sqlerr.New(sqlerr.OutOfMemory, "%s: its state reached %s, and all queries share a budget of %s", what, exec.Amount(p.Bytes), exec.Amount(p.Budget))
}

// pause stops a query, and frees its state. Subscribers are told; the named queries that
// read it wait, as they would for a quiet stream.
func (s *State) pause(p journal.Pause) {
	n := s.nodes[p.Query]
	s.sift()
	s.refresh(n) // so that it stops at the same time, whoever has read it
	if s.settle(); n.query.err != nil {
		return
	}
	o, q := n.object, n.query
	q.err = overBudget(o.Kind.String()+" \""+o.Name+"\" is paused", p).
		WithHint("Make room or raise --max-memory, and then ALTER %s %s RESUME. Or replace it with a query that keeps less.", o.Kind.Keyword(), cql.QuoteIdent(o.Name))
	// It keeps no more than a checkpoint would.
	s.deafen(q)
	q.plan, q.run, q.inputs, q.lookups, q.member, q.clocked, q.due = nil, nil, nil, nil, nil, false, vec.Never
	s.markStepwise()
	n.endCursors(q.err)
	awaited := len(n.sinks) > 0
	for _, r := range n.readers {
		if r.query.out.anonymous() {
			s.fail(r.query, q.err)
		} else {
			awaited = true
		}
	}
	// Those that wait will need to hear how its rows have changed.
	if n.rows != nil && !awaited {
		n.rows = table.New(o)
	}
}

func (q *Query) paused() bool { return q.err != nil && q.err.Code == sqlerr.OutOfMemory }

// Paused reports whether an object's query has been paused.
func (s *State) Paused(id catalog.ID) bool {
	n := s.nodes[id]
	return n != nil && n.query != nil && n.query.paused()
}

// emitMissed has a stream that was paused at some point say what the history of its
// new query has after that.
func (s *State) emitMissed(n, built *node, since exec.Progress) {
	var view, missed vec.Batch
	clocked := onClock(n.object.Origins)
	for seq := built.history.First(); seq < built.history.Next(); seq += int64(view.N) {
		if s.lost = built.history.Read(&view, seq, vec.ChunkRows); s.lost != nil {
			return
		}
		from := 0
		for from < view.N && !since.Awaits(view.Time[from], view.Step[from], clocked) {
			from++
		}
		missed.ViewChanges(&view, from, view.N)
		s.emit(n, &missed)
	}
	built.history.Clear()
	built.release()
}
