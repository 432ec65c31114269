package flow

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Lookup is a place in a query where events wait for a cache. Until the query has
// caught up, only the goroutine that runs it may look at the Stage.
type Lookup struct {
	*exec.Stage
	// Asked is the sequencer's note that an answer is on its way.
	Asked bool
	// Released counts the events that have had their answers.
	Released int64

	query *Query
	index int
}

// Live reports whether the lookup's query has caught up, and runs.
func (s *State) Live(l *Lookup) bool {
	return l.query.build == nil && l.query.err == nil && slices.Contains(s.lookups, l)
}

// Lookups returns a query's lookups, each after those that feed it.
func (q *Query) Lookups() []*Lookup { return q.lookups }

func (s *State) attachLookups(q *Query) {
	if q.run == nil {
		return // it has failed
	}
	for i, stage := range q.run.Stages() {
		q.lookups = append(q.lookups, &Lookup{Stage: stage, query: q, index: i})
	}
	s.lookups = append(s.lookups, q.lookups...)
}

// Unasked returns a live lookup that has events and no answer on its way, or nil.
func (s *State) Unasked() *Lookup {
	for _, l := range s.lookups {
		if q := l.query; q.build == nil && q.err == nil && !l.Asked && l.Waiting() > 0 {
			return l
		}
	}
	return nil
}

// Upstream returns the live lookups that the given objects depend on, each after
// those that feed it.
func (s *State) Upstream(objects []*catalog.Object) []*Lookup {
	var found []*Lookup
	feeding := map[*node]bool{}
	for _, o := range objects {
		if n := s.nodes[o.ID]; n != nil {
			feeding[n] = true
			for q := range n.feeders {
				upstream(q, feeding)
			}
		}
	}
	for _, l := range s.lookups {
		q := l.query
		// Any query may write to freshet.rejects.
		feeds := feeding[q.out] || feeding[s.nodes[Rejects.ID]] || slices.ContainsFunc(q.targets, func(n *node) bool { return feeding[n] })
		if feeds && q.build == nil && q.err == nil {
			found = append(found, l)
		}
	}
	slices.SortStableFunc(found, func(a, b *Lookup) int { return a.query.compare(b.query) })
	return found
}

// Answer puts in e the answer for a lookup's first events. The log knows nothing
// of a subscription, so its answer takes effect at once.
func (s *State) Answer(e *journal.Entry, l *Lookup, events int, rows *vec.Chunk) {
	q := l.query
	a := journal.Answer{Query: q.out.object.ID, Building: q.build != nil, Lookup: l.index, Events: events, Rows: rows}
	if q.out.anonymous() {
		s.answer(q, a)
	} else {
		e.Answers = append(e.Answers, a)
	}
}

func (s *State) applyAnswer(a journal.Answer) {
	if a.Building {
		s.answer(s.building, a)
	} else {
		s.answer(s.nodes[a.Query].query, a)
	}
}

func (s *State) answer(q *Query, a journal.Answer) {
	if q.build != nil {
		a.Rows = a.Rows.Clone()
		q.build.answers = append(q.build.answers, a)
	} else {
		s.release(q, a)
	}
	s.mark(q)
	s.settle()
}

func (s *State) release(q *Query, a journal.Answer) {
	if q.err == nil && q.lookups[a.Lookup].Waiting() < a.Events {
		// A read, which is not logged, had the query learn the time.
		s.mark(q)
		s.settle()
	}
	if q.err == nil {
		defer s.contain(q)
		q.release(a)
	}
}

func (q *Query) release(a journal.Answer) {
	l := q.lookups[a.Lookup]
	l.Answer(a.Events, a.Rows)
	l.Released += int64(a.Events)
}

// Replaced returns the lookups of the query whose place q will take, and whether that
// is of a stream, whose events must go on from where they are.
func (s *State) Replaced(q *Query) ([]*Lookup, bool) {
	n := s.nodes[q.out.object.ID]
	if n == nil || n.query == nil || n.query.err != nil {
		return nil, false
	}
	return n.query.lookups, n.object.Kind == catalog.Stream
}

// WaitingAt returns how many events wait for a cache, in all queries.
func (s *State) WaitingAt(cache catalog.ID) (events int64) {
	for _, l := range s.lookups {
		if q := l.query; l.Cache.ID == cache && q.build == nil && q.err == nil {
			events += int64(l.Waiting())
		}
	}
	return events
}
