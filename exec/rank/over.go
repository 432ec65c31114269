package rank

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// over is a continuous Over. After a step it evaluates again the partitions that
// changed, and gives the rows whose results differ. A row for which a call fails
// is rejected, and left out while the failure lasts.
//
// State: every row, with its results.
// Cost: the size of each partition that a step changes. If all calls only look
// back by rows, just what follows the first changed row is evaluated.
type over struct {
	store
	evaluator *evaluator
	names     []string
	reject    func(*vec.Batch, []string, []expr.Failure)

	// lists are by partition. results and failing are by slot.
	lists   []list
	results *vec.Chunk
	failing []bool
	longest int

	sorter                 sorter
	added                  []int32
	lost, gained, computed []int32
	out, rejected          *vec.Batch
}

// list is the slots of a partition: some in order, then those that the step added.
type list struct {
	slots  []int32
	sorted int
	// holed is set if some have left.
	holed bool
}

func newOver(n *plan.Over, e *evaluator, c op.Config) *over {
	return &over{
		store: newStore(e.layout, c), evaluator: e, names: plan.Names(e.input), reject: c.Reject,
		results: vec.NewChunk(e.results.Types()),
		out:     vec.NewBatch(plan.Types(n.Columns())), rejected: vec.NewBatch(plan.Types(e.input)),
	}
}

// Run implements op.Operator.
func (o *over) Run(in []*vec.Batch, _ op.Round) *vec.Batch {
	o.out.Reset()
	if in[0].N == 0 {
		return o.out
	}
	o.begin(o.widen.Apply(in[0]))
	o.lists = vec.Extended(o.lists, len(o.partitions))
	o.failing = vec.Extended(o.failing, len(o.entries))
	o.results.Extend(len(o.entries))
	o.longest = 0
	o.play(o)
	if o.end() {
		o.lists, o.failing, o.results = nil, nil, vec.NewChunk(o.results.Types())
	}
	return o.out
}

func (o *over) wants(_, _ int32) bool { return true }

func (o *over) enter(slot int32) {
	l := &o.lists[o.entries[slot].partition]
	l.slots, o.failing[slot] = append(l.slots, slot), false
}

func (o *over) leave(slot int32, _ vec.Stamp) {
	o.lists[o.entries[slot].partition].holed = true
	if o.entries[slot].shown {
		o.lost = append(o.lost, slot)
	}
}

func (o *over) settle(partitions []int32, step vec.Stamp) {
	o.emit(o.lost, step, -1)
	for _, slot := range o.lost {
		o.results.Clear(int(slot))
	}
	for _, p := range partitions {
		l := &o.lists[p]
		from := o.arrange(l)
		if !o.evaluator.backward {
			from = 0
		}
		o.evaluator.reset()
		o.evaluator.evaluate(o.slab.Rows(), l.slots, from)
		o.update(l.slots[from:], step)
		o.longest = max(o.longest, len(l.slots))
		if len(l.slots) == 0 && cap(l.slots) > vec.ChunkRows {
			l.slots = nil
		}
	}
	o.lost = o.lost[:0]
}

// arrange puts a list in order again, and returns the first place that changed.
func (o *over) arrange(l *list) int {
	old, first := l.slots[:l.sorted], l.sorted
	o.added = append(o.added[:0], l.slots[l.sorted:]...)
	if l.holed {
		left := func(slot int32) bool { return !o.holds(slot) }
		if i := slices.IndexFunc(old, left); i >= 0 {
			first = i
		}
		old, o.added = slices.DeleteFunc(old, left), slices.DeleteFunc(o.added, left)
	}
	o.sorter.sort(o.slab.Rows(), o.order, o.added)
	l.slots = l.slots[:len(old)+len(o.added)]
	for i := len(o.added) - 1; i >= 0; i-- {
		at, _ := slices.BinarySearchFunc(old, o.added[i], o.compare)
		copy(l.slots[at+i+1:], old[at:])
		l.slots[at+i], old, first = o.added[i], old[:at], min(first, at)
	}
	l.sorted, l.holed = len(l.slots), false
	return first
}

// update takes the evaluator's results, which are for slots, and emits those
// that are new.
func (o *over) update(slots []int32, step vec.Stamp) {
	results, failures := o.evaluator.results, o.evaluator.failures
	slices.SortStableFunc(failures, func(a, b expr.Failure) int { return cmp.Compare(a.Row, b.Row) })
	failures = slices.CompactFunc(failures, func(a, b expr.Failure) bool { return a.Row == b.Row })
	o.lost, o.gained, o.computed = o.lost[:0], o.gained[:0], o.computed[:0]
	for i, slot := range slots {
		e, fails := &o.entries[slot], len(failures) > 0 && int(failures[0].Row) == i
		if e.shown && !fails && o.results.Identical(int(slot), results, i) {
			continue
		}
		if e.shown {
			o.lost = append(o.lost, slot)
		}
		if fails {
			o.fail(slot, failures[0], step)
			failures = failures[1:]
		} else {
			o.gained, o.computed = append(o.gained, slot), append(o.computed, int32(i))
		}
		e.shown, o.failing[slot] = !fails, fails
	}
	o.emit(o.lost, step, -1)
	for i, slot := range o.gained {
		o.results.SetRow(int(slot), results, int(o.computed[i]))
	}
	o.emit(o.gained, step, 1)
}

// fail rejects a row, unless it was failing already.
func (o *over) fail(slot int32, f expr.Failure, step vec.Stamp) {
	if o.failing[slot] {
		return
	}
	o.rejected.Reset()
	o.narrow(&o.rejected.Chunk, o.slab.Rows(), []int32{slot})
	o.rejected.Mark(step, 1)
	o.reject(o.rejected, o.names, []expr.Failure{{Err: f.Err}})
}

func (o *over) emit(slots []int32, step vec.Stamp, sign int8) {
	if len(slots) == 0 {
		return
	}
	for i, v := range o.out.Cols {
		if i < len(o.input) {
			v.AppendRows(o.slab.Rows().Cols[i], slots)
		} else {
			v.AppendRows(o.results.Cols[i-len(o.input)], slots)
		}
	}
	o.out.N += len(slots)
	o.out.MarkRest(step, sign)
}

// Fanout implements op.Multiplying.
func (o *over) Fanout() int { return 2 * o.longest }

// Size implements op.Stateful.
func (o *over) Size() (rows, bytes int) { return o.size(5 + 8*len(o.results.Cols)) }

// Restore implements op.Stateful.
func (o *over) Restore(r *snap.Reader) {
	reject := o.reject
	o.reject = func(*vec.Batch, []string, []expr.Failure) {}
	o.Run(o.saved(r), op.Round{})
	o.reject = reject
}
