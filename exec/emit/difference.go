package emit

import (
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// difference is DIFFERENCE USING: it counts the result's rows by some of their
// columns, to tell which gained rows have values that were not there before.
type difference struct {
	columns []int
	keys    *state.Keys
	counts  []int64 // by slot; -1 for a slot that is free

	picked vec.Chunk
	slots  []int32
	fresh  []int32
}

func newDifference(columns []int, ts []types.Type) *difference {
	keyTypes := make([]types.Type, len(columns))
	for i, k := range columns {
		keyTypes[i] = ts[k]
	}
	return &difference{columns: columns, keys: state.NewKeys(keyTypes)}
}

// begin starts a round over rows.
func (d *difference) begin(rows *vec.Chunk) {
	d.picked.Pick(rows, d.columns)
	d.assign(&d.picked)
}

func (d *difference) assign(keys *vec.Chunk) {
	d.slots = d.keys.Assign(keys, d.slots)
	d.counts = vec.Extended(d.counts, d.keys.Cap())
	for _, slot := range d.slots {
		d.counts[slot] = max(d.counts[slot], 0)
	}
}

// step applies one step, and returns the gained rows that are new.
func (d *difference) step(lost, gained []int32) []int32 {
	d.fresh = d.fresh[:0]
	for _, row := range gained {
		if d.counts[d.slots[row]] == 0 {
			d.fresh = append(d.fresh, row)
		}
	}
	for _, row := range gained {
		d.counts[d.slots[row]]++
	}
	for _, row := range lost {
		d.counts[d.slots[row]]--
	}
	return append(gained[:0], d.fresh...)
}

// end frees the keys that the round has left without rows.
func (d *difference) end() {
	for _, slot := range d.slots {
		if d.counts[slot] == 0 {
			d.counts[slot] = -1
			d.keys.Free(slot)
		}
	}
}

func (d *difference) snapshot(w *snap.Writer) {
	var slots []int32
	for slot, count := range d.counts {
		if count > 0 {
			slots = append(slots, int32(slot))
		}
	}
	w.Rows(d.keys.Rows(), slots)
	for _, slot := range slots {
		w.Int(d.counts[slot])
	}
}

func (d *difference) restore(r *snap.Reader) {
	d.assign(r.Chunk(d.keys.Rows().Types()))
	for _, slot := range d.slots {
		d.counts[slot] = r.Int()
	}
}
