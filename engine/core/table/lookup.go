package table

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Lookup returns a copy of the rows whose key columns equal some row of values,
// which are distinct.
func (t *Table) Lookup(key []int, values *vec.Chunk) *state.Pinned {
	unique := t.unique(key)
	if unique < 0 {
		return t.Bag.Lookup(key, values)
	}
	x := t.indexes[unique]
	return x.gather(values, func(rows *vec.Chunk, i int) (*vec.Chunk, int) { return x.rows, x.find(rows, i) })
}

// Lookup is Table.Lookup by a unique key, of base as the draft would leave it.
func (d *Draft) Lookup(base *Table, key []int, values *vec.Chunk) *state.Pinned {
	unique := base.unique(key)
	return base.indexes[unique].gather(values, func(rows *vec.Chunk, i int) (*vec.Chunk, int) { return d.Find(base, unique, rows, i) })
}

func (t *Table) unique(key []int) int {
	return slices.IndexFunc(t.indexes, func(x *index) bool { return slices.Equal(x.columns, key) })
}

// gather copies the row that find gives for each value of x's key, if it gives one.
func (x *index) gather(values *vec.Chunk, find func(rows *vec.Chunk, i int) (*vec.Chunk, int)) *state.Pinned {
	wanted := &vec.Chunk{Cols: make([]*vec.Vector, len(x.rows.Cols)), N: values.N}
	for i, k := range x.columns {
		wanted.Cols[k] = values.Cols[i]
	}
	found := vec.NewChunk(x.rows.Types())
	for i := range values.N {
		if rows, at := find(wanted, i); rows != nil && at >= 0 {
			found.AppendRow(rows, at)
		}
	}
	return state.PinnedOf(found)
}
