package flow

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// restart plans and backfills again all the queries that depend on some objects.
func (s *State) restart(ids []catalog.ID, why string, afresh bool) {
	dependants := s.catalog.Dependants(ids...)
	if afresh {
		dependants = s.downstream(ids)
	}
	var views []catalog.ID
	for _, o := range dependants {
		if o.Inlined() || afresh {
			views = append(views, o.ID)
		}
		if afresh && o.Running() {
			s.detach(s.nodes[o.ID].query)
		} else if afresh && o.Kind == catalog.Stream {
			s.empty(s.nodes[o.ID])
		}
	}
	changed := append(views, ids...)
	s.endSubscriptions(changed, sqlerr.ObjectNotInPrerequisiteState, why)
	for _, o := range dependants {
		// One that reads the change only through another query gets it from that.
		if !o.Running() || !afresh && !slices.ContainsFunc(changed, o.Reads) {
			continue
		}
		if o = s.catalog.ByID(o.ID); o.Routing == nil {
			q := s.begin(o)
			s.finish(q)
			s.swap(q, afresh)
		} else if retimed := s.connect(s.startRouter(o).query); !afresh {
			s.retime(retimed)
		}
		s.settle()
	}
}

func (s *State) publish(q *Query) {
	if q.plan == nil {
		s.lost = q.err // it had one when this was logged, so the program now lacks a function
		return
	}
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
	old, oldRows, oldQuery := n.query, n.rows, n.object.Query
	sameColumns := slices.Equal(n.object.Fields(), o.Fields())
	// Readers can carry on if rows keep coming in the same order of time.
	seamless := !afresh && sameColumns && (old.err == nil || old.paused()) && slices.Equal(n.object.Origins, o.Origins)

	s.detach(old)
	n.query, q.out, n.rows = q, n, built.rows
	switch {
	case o.Kind != catalog.Stream || seamless:
	case sameColumns:
		if err := n.takeHistory(built, s.turn()); err != nil {
			s.lost = err
		}
	default:
		n.endCursors(ended(o, sqlerr.ObjectNotInPrerequisiteState, "was replaced"))
		n.history, n.cursors = built.history, nil
	}
	s.put(n, o)
	deepen(q)
	slices.SortFunc(s.dirty, (*Query).compare) // depths have changed
	if len(n.sinks) > 0 && o.Kind != catalog.Stream && (!seamless || q.err != nil) {
		s.exportDifference(n, oldRows.Contents())
	}
	switch {
	case q.err != nil:
		s.failReaders(n, q.err)
	case seamless && o.Kind == catalog.Stream && old.paused():
		s.emitMissed(n, built, old.progress)
	case seamless && o.Kind != catalog.Stream:
		step := s.swapStep(old, q)
		lost, gained := Difference(oldRows.Contents(), n.rows.Contents())
		s.deliverRows(n, lost, step, -1)
		s.deliverRows(n, gained, step, 1)
	case seamless && o.Query == oldQuery:
		s.emitDifference(old, q)
	case !seamless && !afresh:
		s.restart([]catalog.ID{o.ID}, "was replaced", true)
	}
}

// takeHistory puts another node's events in the place of n's. Their numbers go
// on from n's, so that no subscriber sees one twice.
func (n *node) takeHistory(from *node, turn int64) error {
	n.history.Clear()
	var view vec.Batch
	for seq := from.history.First(); seq < from.history.Next(); seq += int64(view.N) {
		if err := from.history.Read(&view, seq, vec.ChunkRows); err != nil {
			return err
		}
		n.store(&view, turn)
	}
	n.release()
	return nil
}

// Difference returns the rows that only before has, and those that only after has.
func Difference(before, after *vec.Chunk) (lost, gained *vec.Chunk) {
	left, gained := state.NewBag(before.Types()), vec.NewChunk(after.Types())
	left.Add(before, 0, before.N)
	for i := range after.N {
		if !left.Remove(after, i) {
			gained.AppendRow(after, i)
		}
	}
	return left.Contents(), gained
}

// swapStep returns a new step in which q takes over from old.
func (s *State) swapStep(old, q *Query) vec.Stamp {
	step := vec.Stamp{Time: vec.Dawn, Step: s.nextCause(1)}
	if len(q.out.object.Origins) > 0 {
		step.Time = max(old.progress.Time, q.progress.Time)
	}
	return step
}

// emitDifference makes a derived stream say what its result has lost and gained
// by the replacement of a view that is written out in its plan.
func (s *State) emitDifference(old, q *Query) {
	n, root := q.out, q.plan.Root.(*plan.ToStream)
	step := s.swapStep(old, q)
	if step.Time == vec.Dawn || q.progress.Closed || Forgetful(q.plan) && plan.AppendOnly(root.Input) {
		return // it has yet to speak, has finished, or only passes events on
	}
	before, after := s.resultOf(old), s.resultOf(q)
	if before == nil || after == nil {
		return
	}
	lost, gained := Difference(before, after)
	out := vec.NewBatch(n.object.Types())
	add := func(op string, rows *vec.Chunk) {
		if rows = sorted(q, rows); root.Op.Used() {
			rows.Cols = slices.Insert(rows.Cols, 0, vec.Repeat(root.Op.Type, types.TextValue(op), rows.N))
		}
		out.AppendRange(rows, 0, rows.N)
	}
	switch root.Emit {
	case plan.Rstream:
		add("+", after)
	case plan.Dstream:
		add("-", lost)
	case plan.Changes:
		add("-", lost)
		add("+", gained)
	default:
		add("+", novel(gained, before, plan.Places(root.Output, root.Difference)))
	}
	out.MarkRest(step, 1)
	s.emit(n, out)
}

// novel applies DIFFERENCE USING: it returns the rows whose columns no row of
// before has, or all if there are no columns.
func novel(rows, before *vec.Chunk, columns []int) *vec.Chunk {
	if len(columns) == 0 {
		return rows
	}
	var key vec.Chunk
	key.Pick(before, columns)
	known, kept := state.NewKeys(key.Types()), vec.NewChunk(rows.Types())
	known.Assign(&key, nil)
	key.Pick(rows, columns)
	for i, slot := range known.Find(&key, nil) {
		if slot < 0 {
			kept.AppendRow(rows, i)
		}
	}
	return kept
}

// resultOf computes the present result of a derived stream's query, which the
// query itself need not keep. It returns nil if that fails.
func (s *State) resultOf(of *Query) *vec.Chunk {
	p, root := *of.plan, *of.plan.Root.(*plan.ToStream)
	root.Emit, root.Op, root.Difference, p.Root = plan.Net, plan.Column{}, nil, &root
	q := anonymous(&p)
	if s.start(q, &p, of.env, of.out.object.Query.History == catalog.NoHistory) != nil {
		return nil
	}
	s.finish(q)
	s.detach(q)
	if q.err != nil {
		return nil
	}
	return q.out.rows.Contents()
}
