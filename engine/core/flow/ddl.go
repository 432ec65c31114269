package flow

import (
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
	if e.Begin != nil {
		s.building = s.begin(e.Begin)
	}
	for _, d := range e.Defines {
		s.define(d)
	}
	if len(e.Drops) > 0 {
		s.drop(e.Drops)
	}
}

// put makes an object a node's definition, or that of no node.
func (s *State) put(n *node, o *catalog.Object) {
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
	old, n := s.catalog.ByID(o.ID), s.nodes[o.ID]
	switch {
	case n != nil:
		alter(n, d)
	case o.Kind == catalog.Table:
		if n = newNode(o); d.Rows != nil {
			n.rows.Add(d.Rows, 0, d.Rows.N)
		}
	case o.Kind == catalog.Stream:
		n = newNode(o)
		n.stream = newStream(o)
	}
	s.put(n, o)
	if o.Kind == catalog.View && old != nil && old.Query != o.Query && !sameQuery(old.Query, o.Query) {
		s.restart([]catalog.ID{o.ID}, "was replaced", false)
	}
}

func sameQuery(a, b *catalog.Query) bool {
	for name, ref := range a.Refs {
		if other := b.Refs[name]; other.ID != ref.ID || !slices.Equal(other.Columns, ref.Columns) {
			return false
		}
	}
	return a.Zone == b.Zone && cql.Equal(a.Body, b.Body)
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
	}
}

func (s *State) drop(ids []catalog.ID) {
	s.endSubscriptions(ids, sqlerr.UndefinedTable, "was dropped")
	for _, id := range ids {
		if n := s.nodes[id]; n != nil {
			n.endCursors(ended(n.object, sqlerr.UndefinedTable, "was dropped"))
			if n.query != nil {
				s.detach(n.query)
			}
			s.forget(n)
		}
	}
	s.catalog = s.catalog.Without(ids...)
}

func (s *State) truncate(ids []catalog.ID) {
	for _, id := range ids {
		n := s.nodes[id]
		n.stream = newStream(n.object)
		n.history.Clear()
		n.release()
	}
	s.restart(ids, "was truncated", true)
}

// restart plans and backfills again all the queries that depend on some objects.
func (s *State) restart(ids []catalog.ID, why string, afresh bool) {
	dependants := s.catalog.Dependants(ids...)
	var views []catalog.ID
	for _, o := range dependants {
		if o.Kind == catalog.View || afresh {
			views = append(views, o.ID)
		}
		if afresh && o.Running() {
			s.detach(s.nodes[o.ID].query)
		}
	}
	changed := append(views, ids...)
	s.endSubscriptions(changed, sqlerr.ObjectNotInPrerequisiteState, why)
	for _, o := range dependants {
		// One that reads the change only through another query gets it from that.
		if o.Running() && (afresh || slices.ContainsFunc(changed, o.Needs)) {
			q := s.begin(s.catalog.ByID(o.ID))
			s.finish(q)
			s.swap(q, afresh)
			s.settle()
		}
	}
}

func (s *State) publish(q *Query) {
	s.finish(q)
	if s.nodes[q.out.object.ID] != nil {
		s.swap(q, false)
		return
	}
	q.out.query = q
	s.put(q.out, q.out.object)
}

// swap puts a finished query in the place of the one that has its object's ID.
// With afresh, the caller restarts those that read it.
func (s *State) swap(q *Query, afresh bool) {
	built := q.out
	o := built.object
	n := s.nodes[o.ID]
	old, oldRows := n.query, n.rows
	sameColumns := slices.Equal(n.object.Fields(), o.Fields())
	// Readers can carry on if rows keep coming in the same order of time.
	seamless := !afresh && sameColumns && old.err == nil && slices.Equal(n.object.Origins, o.Origins)

	s.detach(old)
	n.query, q.out, n.rows = q, n, built.rows
	switch {
	case o.Kind != catalog.Stream || seamless:
	case sameColumns:
		n.takeHistory(built, s.position)
	default:
		n.endCursors(ended(o, sqlerr.ObjectNotInPrerequisiteState, "was replaced"))
		n.history, n.cursors = built.history, nil
	}
	s.put(n, o)
	deepen(q)
	slices.SortFunc(s.dirty, (*Query).compare) // depths have changed
	switch {
	case q.err != nil:
		s.failReaders(n, q.err)
	case seamless && o.Kind != catalog.Stream:
		s.deliverDifference(n, oldRows.Contents(), max(old.progress.Time, q.progress.Time))
	case !seamless && !afresh:
		s.restart([]catalog.ID{o.ID}, "was replaced", true)
	}
}

// takeHistory puts another node's events in the place of n's. Their numbers go
// on from n's, so that no subscriber sees one twice.
func (n *node) takeHistory(from *node, position int64) {
	n.history.Clear()
	var view vec.Batch
	for seq := from.history.First(); seq < from.history.Next(); seq += int64(view.N) {
		from.history.Read(&view, seq, vec.ChunkRows)
		n.store(&view, position)
	}
	n.release()
}

// deliverDifference gives a view's readers, as one step, the change from old to
// what it holds now.
func (s *State) deliverDifference(n *node, old *vec.Chunk, time int64) {
	if len(n.object.Origins) == 0 {
		time = vec.Dawn
	}
	step := vec.Stamp{Time: time, Step: s.nextCause(1)}
	lost, gained := newNode(n.object).rows, vec.NewChunk(n.object.Types())
	lost.Add(old, 0, old.N)
	rows := n.rows.Contents()
	for i := range rows.N {
		if !lost.Remove(rows, i) {
			gained.AppendRow(rows, i)
		}
	}
	s.deliverRows(n, lost.Contents(), step, -1)
	s.deliverRows(n, gained, step, 1)
}

func ended(o *catalog.Object, code sqlerr.Code, why string) *sqlerr.Error {
	return sqlerr.New(code, "the subscription has ended: %s %q %s", o.Kind, o.Name, why)
}

// endSubscriptions ends those whose queries name one of the given objects.
func (s *State) endSubscriptions(ids []catalog.ID, code sqlerr.Code, why string) {
	for _, q := range s.subscribed {
		for _, id := range ids {
			if q.names(id) {
				s.fail(q, ended(s.catalog.ByID(id), code, why))
			}
		}
	}
}

func (q *Query) names(id catalog.ID) bool {
	return (&catalog.Object{Query: &catalog.Query{Refs: q.plan.Refs}}).Needs(id)
}
