package flow

import (
	"maps"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
)

func (s *State) applyDDL(e *journal.Entry) {
	if len(e.Truncates) > 0 {
		s.truncate(e.Truncates)
	}
	if q := s.building; q != nil && (e.Publish || e.Abandon || e.Begin != nil) {
		if s.building = nil; e.Publish {
			s.publish(q)
		} else {
			s.detach(q)
		}
	}
	if e.Begin != nil && e.Cluster != nil {
		s.building = s.beginPlan(e.Begin, e.Cluster.Plan)
	} else if e.Begin != nil {
		s.building = s.begin(e.Begin)
	}
	for _, d := range e.Defines {
		s.define(d)
	}
	if len(e.Drops) > 0 {
		s.drop(e.Drops)
	}
	if e.Roles != nil {
		s.catalog = s.catalog.WithRoles(e.Roles)
	}
	if e.Publish || e.Abandon || e.Begin != nil || len(e.Truncates)+len(e.Defines)+len(e.Drops) > 0 {
		s.markStepwise()
		s.wiring++
	}
}

// put makes an object a node's definition, or that of no node.
func (s *State) put(n *node, o *catalog.Object) {
	if s.catalog.ByID(o.ID) == nil {
		s.catalog = s.catalog.WithRoles(s.catalog.Roles().Creating(o))
	}
	s.catalog = s.catalog.With(o)
	if n == nil {
		return
	}
	s.forget(n)
	n.object, s.nodes[o.ID] = o, n
	if o.Policy == nil {
		return
	}
	s.grow(n)
	if o.Policy.IdleTimeout > 0 {
		s.idling = append(s.idling, n)
	}
	if o.Policy.RetainFor != catalog.NoLimit {
		s.aging = append(s.aging, n)
	}
}

func (s *State) forget(n *node) {
	delete(s.nodes, n.object.ID)
	s.idling, s.aging = without(s.idling, n), without(s.aging, n)
}

func (s *State) define(d journal.Define) {
	o := d.Object
	if s.follows() {
		s.mirror(d)
		return
	}
	if o.Routing != nil {
		s.defineRouter(o)
		return
	}
	old, n := s.catalog.ByID(o.ID), s.nodes[o.ID]
	switch {
	case n != nil:
		alter(n, d)
	case o.Kind == catalog.Sink:
		n = s.startSink(o)
	case o.Kind == catalog.Table || o.Detached:
		if n = s.newNode(o); d.Rows != nil {
			n.rows.Change(&vec.Chunk{}, d.Rows)
		}
	case o.Kind == catalog.Stream:
		n = s.newNode(o)
		n.stream = newStream(o)
	}
	s.put(n, o)
	if old == nil {
		return
	}
	for _, q := range s.routers() {
		s.compile(q) // it may write to the object, or call it
	}
	if !sameRoutine(old.Routine, o.Routine) || o.Kind == catalog.View && old.Query != o.Query && !sameQuery(old.Query, o.Query) {
		s.restart([]catalog.ID{o.ID}, "was replaced", false)
	}
}

func sameQuery(a, b *catalog.Query) bool {
	return a.Zone == b.Zone && sameRefs(a.Refs, b.Refs) && cql.Equal(a.Body, b.Body)
}

func sameRefs(a, b map[string]catalog.Ref) bool {
	return maps.EqualFunc(a, b, func(x, y catalog.Ref) bool { return x.ID == y.ID && slices.Equal(x.Columns, y.Columns) })
}

// sameRoutine reports whether a function or an aggregate has only been renamed or
// commented on.
func sameRoutine(a, b *catalog.Routine) bool {
	if a == nil || b == nil {
		return a == b
	}
	if a.Zone != b.Zone || !sameRefs(a.Refs, b.Refs) {
		return false
	}
	if a.Function != nil {
		return cql.Equal(a.Function, b.Function)
	}
	return cql.Equal(a.Aggregate, b.Aggregate)
}

// alter gives what a node holds the columns and keys of a new definition.
func alter(n *node, d journal.Define) {
	o := d.Object
	if o.Kind == catalog.Table && (len(d.Fill) > 0 || len(o.Uniques) != len(n.object.Uniques)) {
		rows, err := n.rows.Redefined(o, d.Fill)
		if err != nil {
			panic(err) // the sequencer has tried it
		}
		n.rows = rows
	}
	if n.stream == nil {
		return
	}
	for i, v := range d.Fill {
		t := o.Columns[len(n.object.Columns)+i].Type
		n.history.Widen(t, v)
		if n.stream.waiting != nil {
			n.stream.waiting.Widen(t, v)
		}
		if held := n.stream.merging; held != nil {
			held.Cols = append(held.Cols, vec.Repeat(t, v, held.N))
		}
	}
}

func (s *State) drop(ids []catalog.ID) {
	s.endSubscriptions(ids, sqlerr.UndefinedTable, "was dropped")
	s.dropSources(ids)
	for _, id := range ids {
		if n := s.nodes[id]; n != nil {
			n.endCursors(ended(n.object, sqlerr.UndefinedTable, "was dropped"))
			if n.query != nil {
				targets := n.query.targets
				s.detach(n.query)
				for _, target := range targets {
					s.passTime(target) // its other routers may be further on
				}
			}
			if n.outbox != nil && n.outbox.from != nil {
				n.outbox.from.sinks = without(n.outbox.from.sinks, n)
			}
			s.forget(n)
		}
	}
	s.catalog = s.catalog.Without(ids...).WithRoles(s.catalog.Roles().Dropping(ids))
}

func (s *State) truncate(ids []catalog.ID) {
	for _, id := range ids {
		s.empty(s.nodes[id])
	}
	s.restart(ids, "was truncated", true)
}

// empty takes its events and its time from a stream that is written to.
func (s *State) empty(n *node) {
	n.stream = newStream(n.object)
	s.rewindSources(n)
	n.history.Clear()
	n.release()
	for _, q := range n.routers {
		s.mark(q)
	}
}
