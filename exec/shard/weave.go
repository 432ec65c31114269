package shard

import (
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Weaver merges runs of rows that are each in step order, and within a step in
// the order of some columns.
type Weaver struct {
	order   state.Order
	columns []int

	all, out    *vec.Batch
	ends        []int // of the runs in all
	keys        vec.Chunk
	rows, spare []int32
}

// NewWeaver returns a Weaver for rows of the given types.
func NewWeaver(ts []types.Type, columns []int, order state.Order) *Weaver {
	return &Weaver{order: order, columns: columns, all: vec.NewBatch(ts), out: vec.NewBatch(ts)}
}

// Add copies in one run: the rows of b from lo up to hi.
func (w *Weaver) Add(b *vec.Batch, lo, hi int) {
	if len(w.ends) == 0 {
		w.all.Reset()
	}
	w.all.AppendChanges(b, lo, hi)
	w.ends = append(w.ends, w.all.N)
}

// Weave returns the rows that were added since its last call, in order. They are
// good until the next Add.
func (w *Weaver) Weave() *vec.Batch {
	w.keys.Pick(&w.all.Chunk, w.columns)
	w.rows, w.spare = vec.Sequence(w.rows, 0, w.all.N), vec.Sized(w.spare, w.all.N)
	for len(w.ends) > 1 {
		lo, merged := 0, w.ends[:0]
		for i := 0; i < len(w.ends); i += 2 {
			mid, hi := w.ends[i], w.ends[min(i+1, len(w.ends)-1)]
			w.merge(w.spare[lo:hi], w.rows[lo:mid], w.rows[mid:hi])
			lo, merged = hi, append(merged, hi)
		}
		w.ends, w.rows, w.spare = merged, w.spare, w.rows
	}
	w.ends = w.ends[:0]
	w.out.Select(w.all, w.rows)
	return w.out
}

func (w *Weaver) merge(dst, a, b []int32) {
	times, steps := w.all.Time, w.all.Step
	i, j := 0, 0
	for i < len(a) && j < len(b) {
		// Which run goes next follows no pattern, so it is decided without a branch.
		x, y := a[i], b[j]
		second := int32(funcs.Bit(times[y] < times[x]))
		if times[y] == times[x] {
			second = int32(funcs.Bit(steps[y] < steps[x] ||
				steps[y] == steps[x] && w.order.Compare(&w.keys, int(y), &w.keys, int(x)) < 0))
		}
		dst[i+j] = x + (y-x)*second
		i, j = i+int(1-second), j+int(second)
	}
	copy(dst[i+j:], a[i:])
	copy(dst[len(a)+j:], b[j:])
}
