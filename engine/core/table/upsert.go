package table

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Upsert adds row i to the table that o defines, in place of any that has its
// primary key, which it appends to replaced. If the row would break another key,
// nothing changes.
func (t *Table) Upsert(o *catalog.Object, rows *vec.Chunk, i int, replaced *vec.Chunk) *sqlerr.Error {
	var old *vec.Chunk
	at := -1
	for k, x := range t.indexes {
		switch slot := x.find(rows, i); {
		case slot < 0:
		case k == 0 && o.Key != nil:
			old, at = x.rows, slot
		case old == nil || !old.Identical(at, x.rows, slot):
			return duplicate(o, k, rows, i)
		}
	}
	if old != nil {
		replaced.AppendRow(old, at)
		t.remove(replaced, replaced.N-1)
	}
	t.version++
	t.add(rows, i)
	return nil
}
