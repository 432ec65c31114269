// Package group runs GROUP BY and DISTINCT. It decides which group a row belongs
// to and when a group's row changes; package aggs computes the values. It is not API.
//
// The work goes a column at a time. A round finds its rows' slots once and marks
// the last row of each step and group. Each accumulator then makes one pass, and
// gives its result at the marks.
package group

import (
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/aggs"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// Aggregate keeps a row for each group. In a step that changes a group's row,
// the old row leaves and the new one enters, where the group's last input row
// stood. A group has no row while one of its aggregates fails.
//
// State: for each group that has rows, its key, what its aggregates keep, and those
// of their results that are slow to compute. Cost: a hash lookup a row, and that of the aggregates.
type Aggregate struct {
	table
	output
	// input is nil if the rows are the partial results that a Panes gives.
	input  *input
	always bool
	// merging is set while only the result at the end of a round matters.
	merging bool

	groups  []group
	started bool
	// clock counts the steps seen, so that a group can tell whether one is new to it.
	clock    int64
	restarts []vec.Stamp

	// paged counts the groups that a one-shot query has been given; it is
	// negative until its input has ended.
	paged int
	page  []int32

	marks       []bool
	part, blank vec.Batch
	partialKeys vec.Chunk
}

type group struct {
	rows int64
	// seen is the clock of the step in which the group was last met.
	seen int64
	// row is, during a round, the group's latest row of values.
	row int32
	// shown is set if the group has an output row.
	shown bool
}

const groupSize = 24

// New returns the operator for n. If the strategy is Panes, and the query is
// continuous, its input is the rows of a [Panes] as they enter and leave the window.
func New(n *plan.Aggregate, c op.Config) *Aggregate {
	a := &Aggregate{table: newTable(n, leaving(n.Strategy, c.Once), c.Env), always: n.Always, paged: -1}
	a.output = newOutput(n, a.calls, c)
	if n.Strategy != plan.Panes || c.Once {
		a.input = newInput(n, a.calls, c)
	}
	return a
}

func leaving(s plan.Strategy, once bool) aggs.Leaving {
	switch {
	case once || s == plan.Accumulating || s == plan.Periods:
		return aggs.Never
	case s == plan.InOrder || s == plan.Panes:
		return aggs.InOrder
	}
	return aggs.AnyOrder
}

// Restart gives the steps of the next round, in order, at which all earlier rows
// leave at once, before the step's own rows enter. It is for the strategy Periods.
func (a *Aggregate) Restart(at []vec.Stamp) { a.restarts = append(a.restarts, at...) }

// Merge says whether later rounds may change each group once, in the last of its steps.
func (a *Aggregate) Merge(merging bool) { a.merging = merging }

// fewRows is a round that is not worth merging.
const fewRows = 64

// Run implements op.Operator.
func (a *Aggregate) Run(in []*vec.Batch, r op.Round) *vec.Batch {
	a.out.Reset()
	b := in[0]
	if a.config.Once {
		return a.runOnce(b, r)
	}
	since, afresh, lo := vec.Initial, !a.started, 0
	for _, at := range a.restarts {
		hi := lo
		for hi < b.N && b.Stamp(hi).Before(at) {
			hi++
		}
		a.part.ViewChanges(b, lo, hi)
		a.run(&a.part, since, afresh)
		a.restart(at)
		since, afresh, lo = at, true, hi
	}
	if lo > 0 {
		a.part.ViewChanges(b, lo, b.N)
		b = &a.part
	}
	a.run(b, since, afresh)
	a.started, a.restarts = true, a.restarts[:0]
	return a.out
}

// run takes rows among which there is no restart. If afresh is set, there have
// been none since a given step.
func (a *Aggregate) run(b *vec.Batch, since vec.Stamp, afresh bool) {
	if b.N > 0 && a.input != nil {
		b = a.input.read(b)
	}
	if afresh && a.always && (b.N == 0 || b.Stamp(0) != since) {
		a.showEmpty(since)
	}
	if b.N == 0 {
		return
	}
	keys := a.keysOf(b)
	slots := a.assign(keys)
	a.grow()
	a.mark(b, slots)
	a.count(b.Sign, slots)
	a.begin(&a.table)
	for i, c := range a.calls {
		if a.input != nil {
			c.Update(a.input.changes(i, slots, a.marks), &a.results[i])
		} else {
			partials := b.Cols[len(a.partialKeys.Cols)+i:]
			c.Merge(aggs.Changes{Slots: slots, Signs: b.Sign, Args: partials, Marks: a.marks}, &a.results[i])
		}
	}
	a.emit(&a.table, a.groups, b, keys)
	a.free()
}

func (a *Aggregate) keysOf(b *vec.Batch) *vec.Chunk {
	if a.input != nil {
		return &a.input.keys.values
	}
	a.partialKeys = vec.Chunk{Cols: b.Cols[:len(a.keys.Rows().Cols)], N: b.N}
	return &a.partialKeys
}

func (a *Aggregate) grow() {
	a.groups = vec.Extended(a.groups, a.keys.Cap())
	a.last.Extend(len(a.groups))
}

// mark flags the last row of each step and group, and lists the groups touched.
func (a *Aggregate) mark(b *vec.Batch, slots []int32) {
	n := len(slots)
	a.marks = vec.Sized(a.marks, n)
	groups, marks, times, steps := a.groups, a.marks[:n], b.Time[:n], b.Step[:n]
	vec.Warm(groups, slots)
	touched, found := vec.Sized(a.touched, n), 0
	before, clock := a.clock, a.clock
	time, step := times[n-1], ^steps[n-1]
	tick := funcs.Bit(!a.merging || n <= fewRows)
	clock += 1 - tick
	for i := n - 1; i >= 0; i-- {
		// These conditions follow no pattern, so the loop is written without branches.
		clock += tick & funcs.Bit(times[i]^time|(steps[i]^step) != 0)
		time, step = times[i], steps[i]
		g := &groups[slots[i]]
		touched[found] = slots[i]
		found += int(funcs.Bit(g.seen <= before))
		marks[i], g.seen = g.seen != clock, clock
	}
	a.clock, a.touched = clock, touched[:found]
}

// count follows the number of each group's rows, and lists a verdict for each mark.
func (a *Aggregate) count(signs []int8, slots []int32) {
	n, first, fewest := len(slots), len(a.touched), funcs.Bit(!a.always)
	groups, marks := a.groups, a.marks[:n]
	verdicts, present := vec.Sized(a.verdicts, n), vec.Sized(a.present, first+n)
	touched, shown := a.touched, 0
	for i, slot := range touched {
		if groups[slot].shown {
			touched[i], touched[shown] = touched[shown], slot
			shown++
		}
	}
	for i, slot := range touched {
		groups[slot].row, present[i] = int32(i), i < shown
	}
	found := 0
	for i, slot := range slots {
		g := &groups[slot]
		if g.rows += int64(signs[i]); marks[i] {
			verdicts[found] = verdict{slot: slot, step: int32(i), before: g.row}
			g.row, present[first+found] = int32(first+found), g.rows >= fewest
			found++
		}
	}
	a.shown, a.verdicts, a.present = shown, verdicts[:found], present[:first+found]
}

// free forgets the groups that the round left empty. It waits until then because
// the slots of all its rows were found beforehand.
func (a *Aggregate) free() {
	if a.always {
		return
	}
	for _, slot := range a.touched {
		if a.groups[slot].rows == 0 {
			a.keys.Free(slot)
			a.last.Clear(int(slot))
		}
	}
	if a.keys.Len() == 0 {
		a.clear()
	}
}

func (a *Aggregate) clear() {
	a.reset()
	a.groups = a.groups[:0]
	a.last.Reset()
}

// showEmpty gives the only group the row that it has without input.
func (a *Aggregate) showEmpty(at vec.Stamp) {
	slots := a.assign(&vec.Chunk{N: 1})
	a.grow()
	a.blank.Reset()
	a.blank.Mark(at, 0)
	a.mark(&a.blank, slots)
	a.count(a.blank.Sign, slots)
	a.begin(&a.table)
	a.compute(&a.table, slots)
	a.emit(&a.table, a.groups, &a.blank, a.keys.Rows())
}

// restart retracts every group. No group has been freed since the last restart,
// so the slots are in order of age. A row that is always there stays for the
// next one to replace.
func (a *Aggregate) restart(at vec.Stamp) {
	if a.always {
		a.reset()
		a.groups[0].rows = 0
		return
	}
	a.touched = a.touched[:0]
	for slot, g := range a.groups {
		if g.shown {
			a.touched = append(a.touched, int32(slot))
		}
	}
	a.shown, a.rows = len(a.touched), vec.Sequence(a.rows, 0, len(a.touched))
	a.begin(&a.table)
	a.appendRows(a.out, a.touched, a.values, a.rows)
	a.out.MarkRest(at, -1)
	a.clear()
}

// Size implements op.Stateful.
func (a *Aggregate) Size() (rows, bytes int) {
	rows, bytes = a.size()
	if a.always && rows > 0 && len(a.groups) == 1 && a.groups[0].rows == 0 {
		rows-- // the one group, which stays when its last row has left
	}
	return rows, bytes + groupSize*len(a.groups) + a.last.Size()
}

// Snapshot implements op.Stateful. Output rows are not written, as they follow
// from the rest.
func (a *Aggregate) Snapshot(w *snap.Writer) {
	var slots []int32
	for slot, g := range a.groups {
		if g.rows > 0 || a.always {
			slots = append(slots, int32(slot))
		}
	}
	w.Bool(a.started)
	a.snapshot(w, slots)
	for _, slot := range slots {
		w.Int(a.groups[slot].rows)
	}
}

// Restore implements op.Stateful.
func (a *Aggregate) Restore(r *snap.Reader) {
	a.started = r.Bool()
	slots := a.restore(r)
	a.grow()
	a.begin(&a.table)
	a.compute(&a.table, slots)
	for i, slot := range slots {
		a.groups[slot] = group{rows: r.Int(), shown: true}
		for k, v := range a.last.Cols {
			v.SetRow(int(slot), a.values.Cols[a.kept[k]], i)
		}
	}
	for _, f := range a.failed() {
		a.groups[slots[f.Row]].shown = false
	}
}
