package join

import (
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// store is the state of a join: the rows of each side, under one set of keys. A
// key is kept while either side has a row of it.
type store struct {
	keys   *state.Keys
	keyers [2]*keyer
	tables [2]*table
	// vacated lists the keys that may have no rows left, and listed marks them.
	vacated []int32
	listed  []bool
}

func newStore(n *plan.Join, c op.Config) store {
	ts := make([]types.Type, len(n.Keys))
	for i, key := range n.Keys {
		ts[i] = key.Right.Type
	}
	s := store{keys: state.NewKeys(ts)}
	for side, input := range n.Inputs() {
		s.keyers[side], s.tables[side] = newKeyer(n, side, c), newTable(plan.Types((*input).Columns()))
	}
	return s
}

// take gives each change of a side a row slot and a key slot. Those that have no
// key are left to the caller to free.
func (s *store) take(side int, in *vec.Batch) {
	t, k := s.tables[side], s.keyers[side]
	t.admit(&in.Chunk)
	if in.N == 0 {
		t.keys = t.keys[:0]
		return
	}
	keys := k.eval(in)
	t.keys = s.keys.Assign(keys, t.keys)
	s.listed = vec.Extended(s.listed, s.keys.Cap())
	for _, t := range s.tables {
		t.chains = vec.Extended(t.chains, s.keys.Cap())
	}
	for _, f := range k.failures {
		s.vacate(t.keys[f.Row])
		t.keys[f.Row], t.dead = skipped, append(t.dead, t.slots[f.Row])
	}
	for col, v := range keys.Cols {
		if !k.strict[col] {
			continue
		}
		for i, null := range v.Nulls {
			if null && t.keys[i] >= 0 {
				s.vacate(t.keys[i])
				t.keys[i] = noKey
			}
		}
	}
	clear(keys.Cols) // they may be the input's, and as large as a burst
}

// remove applies change i of a side, which leaves and has a key. It returns the
// slot of the stored row, or none if there is no such row.
func (s *store) remove(side, i int) int32 {
	t := s.tables[side]
	key := t.keys[i]
	slot := t.remove(t.slots[i], key)
	if t.chains[key].n == 0 {
		s.vacate(key)
	}
	return slot
}

// vacate notes that a key may have no rows. It goes only at the end of the
// round, because later changes already have its slot.
func (s *store) vacate(key int32) {
	if !s.listed[key] {
		s.listed[key], s.vacated = true, append(s.vacated, key)
	}
}

// sweep ends a round: it frees the rows that have left, and the keys without rows.
func (s *store) sweep() {
	l, r := s.tables[left], s.tables[right]
	for _, key := range s.vacated {
		if s.listed[key] = false; l.chains[key].n == 0 && r.chains[key].n == 0 {
			s.keys.Free(key)
		}
	}
	s.vacated = s.vacated[:0]
	if s.keys.Len() == 0 && s.keys.Cap() > 4*vec.ChunkRows {
		s.keys = state.NewKeys(s.keys.Rows().Types())
		s.vacated, s.listed, l.chains, r.chains = nil, nil, nil, nil
	}
	l.sweep()
	r.sweep()
}

func (s *store) held() int { return s.tables[left].slab.Len() + s.tables[right].slab.Len() }

// Size implements op.Stateful.
func (s *store) Size() (rows, bytes int) {
	if s.keys.Len() > 0 {
		bytes = s.keys.Size()
	}
	return s.held(), bytes + s.tables[left].size() + s.tables[right].size()
}

// Snapshot implements op.Stateful. For each side it writes the rows, and then
// for each its number of matches and whether it is shown alone.
func (s *store) Snapshot(w *snap.Writer) {
	for _, t := range s.tables {
		slots := t.stored()
		w.Rows(t.slab.Rows(), slots)
		for _, slot := range slots {
			w.Int(int64(t.links[slot].matches))
			w.Bool(t.links[slot].alone)
		}
	}
}

// Restore implements op.Stateful.
func (s *store) Restore(r *snap.Reader) {
	for side, t := range s.tables {
		rows := &vec.Batch{Chunk: *r.Chunk(t.slab.Rows().Types())}
		rows.MarkRest(vec.Initial, 1)
		var piece vec.Batch
		for lo := 0; lo < rows.N; lo += vec.ChunkRows {
			piece.ViewChanges(rows, lo, min(lo+vec.ChunkRows, rows.N))
			s.take(side, &piece)
			for i, slot := range t.slots {
				if t.keys[i] >= 0 {
					t.insert(slot, t.keys[i])
				}
				t.links[slot].matches, t.links[slot].alone = int32(r.Int()), r.Bool()
			}
		}
	}
}
