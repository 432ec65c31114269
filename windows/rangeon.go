package windows

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/numeric"
	"github.com/freshet-sql/freshet/internal/vec"
)

// rangeOnWindow implements [RANGE T ON col]. Rows that come in the order of col
// are on the timeline, whose newest has the greatest value and so never leaves.
// The others, the stragglers, are in a heap with the least value on top.
//
// State: the rows that it shows. Cost: a constant for a row that comes in order,
// and the logarithm of the number of stragglers for one that does not.
type rangeOnWindow struct {
	store
	untimed
	on         types.Type
	near       func(v, greatest types.Value) bool
	stragglers []int32
}

func newRangeOn(c Config) *rangeOnWindow {
	return &rangeOnWindow{store: newStore(c.Columns, c.On), on: c.On, near: nearness(c)}
}

// nearness returns the test of whether a value is greater than the greatest,
// less the window's width. The greatest itself passes, even if it is infinite
// or so large that the width is lost in rounding.
func nearness(c Config) func(v, greatest types.Value) bool {
	var width types.Value
	if c.Width != nil {
		width = *c.Width
	} else {
		width = types.IntValue((c.Range-1)/unitOf(c) + 1)
	}
	switch {
	case c.On.IsFloat():
		return func(v, greatest types.Value) bool {
			x, top := v.Float(), greatest.Float()
			return types.CompareFloats(x, top) == 0 || x > top-width.Float()
		}
	case c.On.Kind == types.KindNumeric:
		size := numeric.Decode(width.Bytes)
		return func(v, greatest types.Value) bool {
			x, top := numeric.Decode(v.Bytes), numeric.Decode(greatest.Bytes)
			return x.Cmp(top) == 0 || x.Cmp(top.Sub(size)) > 0
		}
	}
	return func(v, greatest types.Value) bool { return uint64(greatest.Word-v.Word) < uint64(width.Word) }
}

func (w *rangeOnWindow) values() *vec.Vector { return w.slab.Rows().Cols[len(w.out.Cols)] }

func (w *rangeOnWindow) less(a, b int32) bool {
	on := w.values()
	return types.Compare(w.on, on.Value(int(a)), on.Value(int(b))) < 0
}

func (w *rangeOnWindow) holds(slot int32) bool {
	on := w.values()
	return w.near(on.Value(int(slot)), on.Value(int(w.newest)))
}

func (w *rangeOnWindow) Advance(in Events, _ vec.Stamp) (*vec.Batch, []Mark) {
	slots := w.admit(&in.Rows.Chunk, in.Rows.Time)
	if len(slots) > 0 {
		state.Scatter(w.values(), in.On, slots)
	}
	for i, slot := range slots {
		if in.On.IsNull(i) || !w.place(slot) {
			w.drop(slot)
			continue
		}
		at := in.Rows.Stamp(i)
		for !w.holds(w.oldest) {
			w.retract(w.oldest, at)
			w.unlink(w.oldest)
		}
		for len(w.stragglers) > 0 && !w.holds(w.stragglers[0]) {
			w.retract(w.popStraggler(), at)
		}
		w.show(slot, at)
	}
	return w.finish(), nil
}

// place keeps a row, unless it is too far behind.
func (w *rangeOnWindow) place(slot int32) bool {
	switch {
	case w.newest == none || !w.less(slot, w.newest):
		w.link(slot)
	case w.holds(slot):
		w.pushStraggler(slot)
	default:
		return false
	}
	return true
}

// pushStraggler and popStraggler keep the heap by hand, because container/heap
// would allocate for each slot that it boxes.
func (w *rangeOnWindow) pushStraggler(slot int32) {
	h := append(w.stragglers, slot)
	for i := len(h) - 1; i > 0 && w.less(h[i], h[(i-1)/2]); i = (i - 1) / 2 {
		h[i], h[(i-1)/2] = h[(i-1)/2], h[i]
	}
	w.stragglers = h
}

func (w *rangeOnWindow) popStraggler() int32 {
	h, n := w.stragglers, len(w.stragglers)-1
	least := h[0]
	h[0] = h[n]
	for i, child := 0, 1; child < n; i, child = child, 2*child+1 {
		if child+1 < n && w.less(h[child+1], h[child]) {
			child++
		}
		if !w.less(h[child], h[i]) {
			break
		}
		h[i], h[child] = h[child], h[i]
	}
	w.stragglers = h[:n]
	return least
}

func (w *rangeOnWindow) held() []int32 {
	slots := slices.Clone(w.stragglers)
	for slot := w.oldest; slot != none; slot = w.rows[slot].newer {
		slots = append(slots, slot)
	}
	return slots
}

func (w *rangeOnWindow) Contents() *vec.Chunk    { return w.contents(w.held()) }
func (w *rangeOnWindow) Snapshot(s *snap.Writer) { s.Rows(w.slab.Rows(), w.inOrder(w.held())) }

func (w *rangeOnWindow) Restore(r *snap.Reader) {
	rows := r.Chunk(w.slab.Rows().Types())
	for _, slot := range w.admit(rows, make([]int64, rows.N)) {
		w.place(slot)
	}
	w.fresh = nil
}
