package state

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/vec"
)

// bagLookup finds a bag's rows by some of their columns. It catches up with the
// bag when it is asked, so a bag that nobody reads by key pays nothing.
//
// State: the keys, and a link for each row. Cost: a hash lookup for each row that
// has come, or been packed, since the last call.
type bagLookup struct {
	columns []int
	keys    *Keys
	// newest, by slot, and older, by row, link the rows of a key. Rows count from 1.
	newest, older []int32
	slots         []int32
}

func (l *bagLookup) reset() {
	l.keys.Reset()
	l.newest, l.older = l.newest[:0], l.older[:0]
}

func (l *bagLookup) catchUp(rows *vec.Chunk) {
	var all, part vec.Chunk
	for len(l.older) < rows.N {
		all.Pick(rows, l.columns)
		part.View(&all, len(l.older), min(rows.N, len(l.older)+vec.ChunkRows))
		l.slots = l.keys.Assign(&part, l.slots)
		l.newest = vec.Extended(l.newest, l.keys.Cap())
		for _, slot := range l.slots {
			l.older = append(l.older, l.newest[slot])
			l.newest[slot] = int32(len(l.older))
		}
	}
}

func (b *Bag) lookupBy(columns []int) *bagLookup {
	for _, l := range b.lookups {
		if slices.Equal(l.columns, columns) {
			return l
		}
	}
	var key vec.Chunk
	key.Pick(b.rows, columns)
	l := &bagLookup{columns: columns, keys: NewKeys(key.Types())}
	b.lookups = append(b.lookups, l)
	return l
}

// Lookup returns a copy of the rows whose given columns equal some row of values.
// Like Pin, it counts as a change of the bag.
func (b *Bag) Lookup(columns []int, values *vec.Chunk) *Pinned {
	l := b.lookupBy(columns)
	l.catchUp(b.rows)
	var found []int32
	l.slots = l.keys.Find(values, l.slots)
	for _, slot := range l.slots {
		if slot < 0 {
			continue
		}
		for link := &l.newest[slot]; *link != 0; {
			if row := *link - 1; b.gone.has(int(row)) {
				*link = l.older[row]
			} else {
				found, link = append(found, row), &l.older[row]
			}
		}
	}
	slices.Sort(found)
	rows := vec.NewChunk(b.rows.Types())
	rows.AppendRows(b.rows, slices.Compact(found))
	return PinnedOf(rows)
}

// PinnedOf returns rows that will not change as if they were pinned.
func PinnedOf(rows *vec.Chunk) *Pinned { return &Pinned{rows: *rows, live: rows.N} }
