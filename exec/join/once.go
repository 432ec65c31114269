package join

import (
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// once is the join of a one-shot query, whose right side is complete before its
// left comes. Output is in the left's order, with unmatched right rows last. Each
// page is a bounded piece of work, and may be empty, so that a huge join can be
// cancelled or cut short.
//
// State: the right rows. None is freed, so their slots are in order of entry.
// Cost: that of a probe.
type once struct {
	prober
	// ending is set in the last round, and tail is then the next right row to
	// look at.
	ending bool
	tail   int
}

func (o *once) Run(in []*vec.Batch, r op.Round) *vec.Batch {
	t := o.tables[right]
	o.take(right, in[right])
	for i, key := range t.keys {
		if key >= 0 {
			t.insert(t.slots[i], key)
		} else if key == skipped {
			t.links[t.slots[i]].gone = true
		}
	}
	o.begin(in[left])
	o.ending = !r.Partial && keepsUnmatched(o.kind, right)
	if page := o.More(); page != nil {
		return page
	}
	o.out.Reset()
	return o.out
}

// More implements op.Paged.
func (o *once) More() *vec.Batch {
	o.shown.reset()
	switch {
	case o.row < o.in.N:
		return o.joinPage()
	case o.ending && o.tail < o.tables[right].slab.Cap():
		return o.unmatchedPage()
	}
	return nil
}

func (o *once) joinPage() *vec.Batch {
	o.piece(o.in.N)
	if o.matched && !showsPairs(o.kind) { // the rest of its chain cannot matter
		o.finish(o.row)
		o.row, o.partner = o.row+1, none
	}
	if o.kind == plan.Right || o.kind == plan.Full {
		for _, slot := range o.shown[right] {
			if slot != none {
				o.tables[right].links[slot].matches = 1
			}
		}
	}
	return o.output()
}

func (o *once) unmatchedPage() *vec.Batch {
	t := o.tables[right]
	for end := min(o.tail+vec.ChunkRows, t.slab.Cap()); o.tail < end; o.tail++ {
		if l := t.links[o.tail]; l.matches == 0 && !l.gone {
			o.shown.add(none, int32(o.tail))
		}
	}
	o.out.Reset()
	o.shown.gather(&o.out.Chunk, o.rows())
	o.out.MarkRest(vec.Initial, 1)
	return o.out
}
