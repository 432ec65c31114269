package route

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Index finds who wants a row, by one of its values. Takers are numbered from 0.
type Index struct {
	keys   *state.Keys
	takers [][]int // by slot

	added  *vec.Chunk
	values vec.Chunk
	slots  []int32
}

// Found is the rows that each taker wants.
type Found struct {
	Rows [][]int32
	// Some lists the takers that have any.
	Some []int
}

// Reset leaves no rows to any of so many takers.
func (f *Found) Reset(takers int) {
	for _, i := range f.Some {
		f.Rows[i] = f.Rows[i][:0]
	}
	f.Rows, f.Some = vec.Extended(f.Rows, takers), f.Some[:0]
}

// NewIndex returns an index of values of one type, which nobody wants yet.
func NewIndex(t types.Type) *Index {
	ts := []types.Type{t}
	return &Index{keys: state.NewKeys(ts), added: vec.NewChunk(ts)}
}

// Add says that a taker wants the rows that have a value.
func (x *Index) Add(taker int, value types.Value) {
	x.added.Reset()
	x.added.Append(value)
	x.slots = x.keys.Assign(x.added, x.slots)
	x.takers = vec.Extended(x.takers, x.keys.Cap())
	if takers := &x.takers[x.slots[0]]; !slices.Contains(*takers, taker) {
		*takers = append(*takers, taker)
	}
}

// Find gives each taker its rows among the first n of a column, in order.
func (x *Index) Find(values *vec.Vector, n int, found *Found) {
	x.values.Cols, x.values.N = append(x.values.Cols[:0], values), n
	x.slots = x.keys.Find(&x.values, x.slots)
	for row, slot := range x.slots {
		if slot < 0 {
			continue
		}
		for _, i := range x.takers[slot] {
			if found.Rows[i] = append(found.Rows[i], int32(row)); len(found.Rows[i]) == 1 {
				found.Some = append(found.Some, i)
			}
		}
	}
}
