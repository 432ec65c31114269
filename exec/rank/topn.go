package rank

import (
	"slices"

	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// topN is a continuous TopN. Its result is the rows that are among the first
// offset+limit of their partition, and not among the first offset. Each step
// gives the rows that it took out of the result, then those that it put in.
//
// State: every row; or offset+limit rows of each partition if rows only enter; or
// those that its shortlist lets through.
// Cost: O(1) for a row that enters or leaves far from the edge, and O(log n) for
// one that crosses it, both amortised.
type topN struct {
	store
	// skipped is nil if there is no offset.
	taken, skipped *prefix
	prefixes       []*prefix
	appendOnly     bool
	shortlist      *shortlist // may be nil
	// restates is set if rows that differ can tie, so that an operator above can
	// tell which of two identical rows has left.
	restates func(slot int32) bool

	crossed, gained []int32
	step            vec.Stamp
	// emitted has the slot of each row of out.
	emitted []int32
	out     *vec.Batch
}

func newTopN(n *plan.TopN, l *layout, s span, c op.Config) *topN {
	t := &topN{store: newStore(l, c), appendOnly: plan.AppendOnly(n.Input), out: vec.NewBatch(plan.Types(l.input))}
	t.taken = &prefix{store: &t.store, n: s.to, ties: s.ties, moved: t.cross}
	t.prefixes = []*prefix{t.taken}
	if len(n.Partition) == 0 && s.to < endless && plan.SlidingBeneath(n.Input) != nil {
		t.shortlist = &shortlist{order: l.order, n: s.to, out: vec.NewBatch(l.types())}
	}
	if s.from > 0 {
		t.skipped = &prefix{store: &t.store, n: s.from, moved: t.cross}
		t.prefixes = append(t.prefixes, t.skipped)
	} else if !s.ties && !l.total() {
		t.restates = func(slot int32) bool { return t.entries[slot].shown && t.hasTwin(slot) }
	}
	return t
}

// Run implements op.Operator.
func (t *topN) Run(in []*vec.Batch, _ op.Round) *vec.Batch {
	t.out.Reset()
	if in[0].N == 0 || t.taken.n == 0 {
		return t.out
	}
	rows := t.widen.Apply(in[0])
	if t.shortlist != nil {
		rows = t.shortlist.apply(rows)
	}
	t.begin(rows)
	for _, p := range t.prefixes {
		p.grow()
	}
	t.emitted = t.emitted[:0]
	t.play(t)
	t.narrow(&t.out.Chunk, t.slab.Rows(), t.emitted)
	if t.end() {
		for _, p := range t.prefixes {
			p.nodes, p.edges = nil, nil
		}
	}
	return t.out
}

func (t *topN) wants(slot, partition int32) bool {
	e := &t.taken.edges[partition]
	if !t.appendOnly || int(e.count) < t.taken.n {
		return true
	}
	order := t.order.compare(t.slab.Rows(), slot, t.slab.Rows(), e.top[within])
	return order < 0 || order == 0 && t.taken.ties
}

func (t *topN) enter(slot int32) {
	for _, p := range t.prefixes {
		p.add(slot)
	}
}

func (t *topN) leave(slot int32, step vec.Stamp) {
	t.step = step
	t.show(slot, false)
	t.forget(slot)
}

func (t *topN) forget(slot int32) {
	for _, p := range t.prefixes {
		p.remove(slot)
	}
}

func (t *topN) cross(slot int32) { t.crossed = append(t.crossed, slot) }

func (t *topN) settle(partitions []int32, step vec.Stamp) {
	t.step = step
	for _, home := range partitions {
		from := len(t.crossed)
		t.taken.trim(&t.taken.edges[home], t.restates)
		if t.restates != nil {
			// A row that leaves is taken for the oldest like it. Where it is not,
			// its ties leave with it, and enter again in their order.
			for _, slot := range t.crossed[from:] {
				t.show(slot, false)
			}
		}
		t.taken.fill(&t.taken.edges[home])
		if t.skipped != nil {
			t.skipped.trim(&t.skipped.edges[home], nil)
			t.skipped.fill(&t.skipped.edges[home])
		}
	}
	t.emitCrossed()
	if t.appendOnly {
		for _, home := range partitions {
			t.dropBeyond(&t.taken.edges[home])
		}
	}
}

func (t *topN) emitCrossed() {
	t.gained = t.gained[:0]
	for _, slot := range t.crossed {
		switch {
		case !t.holds(slot):
		case t.taken.has(slot) && (t.skipped == nil || !t.skipped.has(slot)):
			t.gained = append(t.gained, slot)
		default:
			t.show(slot, false)
		}
	}
	t.crossed = t.crossed[:0]
	if len(t.gained) > 1 {
		slices.SortFunc(t.gained, t.compare)
	}
	for _, slot := range t.gained {
		t.show(slot, true)
	}
}

func (t *topN) dropBeyond(e *edge) {
	for e.top[beyond] != none {
		slot := e.top[beyond]
		t.forget(slot)
		t.drop(slot)
	}
}

// show puts a row into the result or takes it out, unless that is so already.
func (t *topN) show(slot int32, shown bool) {
	if t.entries[slot].shown == shown {
		return
	}
	t.entries[slot].shown = shown
	t.emitted = append(t.emitted, slot)
	if shown {
		t.out.Mark(t.step, 1)
	} else {
		t.out.Mark(t.step, -1)
	}
}

// Size implements op.Stateful.
func (t *topN) Size() (rows, bytes int) { return t.size(nodeBytes * len(t.prefixes)) }

// Restore implements op.Stateful.
func (t *topN) Restore(r *snap.Reader) { t.Run(t.saved(r), op.Round{}) }
