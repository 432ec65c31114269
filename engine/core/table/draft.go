package table

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Draft is the net change that a transaction will make to a table. Its methods
// take the table as it is committed, which others may change between calls.
type Draft struct {
	// Object is the definition that its rows follow.
	Object *catalog.Object
	// Cleared is set if the draft starts by removing every row.
	Cleared        bool
	removed, added *Table
}

// NewDraft returns a draft that changes nothing.
func NewDraft(o *catalog.Object) *Draft { return &Draft{Object: o, removed: New(o), added: New(o)} }

// Redefined returns the draft for a new definition, as Table.Redefined does.
func (d *Draft) Redefined(o *catalog.Object, fill []types.Value) (*Draft, error) {
	removed, err := d.removed.Redefined(o, fill)
	if err != nil {
		return nil, err
	}
	added, err := d.added.Redefined(o, fill)
	return &Draft{Object: o, Cleared: d.Cleared, removed: removed, added: added}, err
}

// Added returns the rows that the draft adds.
func (d *Draft) Added() *vec.Chunk { return d.added.Contents() }

// Change takes the rows of before out and puts those of after in. If that would
// break a key it changes nothing.
func (d *Draft) Change(base *Table, before, after *vec.Chunk) error {
	move(before, before.N, d.added, d.removed)
	for i := range after.N {
		for k := range d.Object.Uniques {
			if rows, _ := d.Find(base, k, after, i); rows != nil {
				move(after, i, d.added, d.removed)
				move(before, before.N, d.removed, d.added)
				return duplicate(d.Object, k, after, i)
			}
		}
		if !d.removed.remove(after, i) {
			d.added.add(after, i)
		}
	}
	return nil
}

// Undo reverses the last Change.
func (d *Draft) Undo(before, after *vec.Chunk) {
	move(after, after.N, d.added, d.removed)
	move(before, before.N, d.removed, d.added)
}

// move cancels each of the first n rows against from, or else adds it to to.
func move(rows *vec.Chunk, n int, from, to *Table) {
	for i := range n {
		if !from.remove(rows, i) {
			to.add(rows, i)
		}
	}
}

func duplicate(o *catalog.Object, unique int, rows *vec.Chunk, i int) *sqlerr.Error {
	return sqlerr.New(sqlerr.UniqueViolation, "duplicate key value violates unique constraint %q", o.Uniques[unique].Name).
		WithDetail("Key %s already exists.", keyText(o, unique, rows, i))
}

// Find returns where the row is that shares a unique key with row i, or nil.
func (d *Draft) Find(base *Table, unique int, rows *vec.Chunk, i int) (*vec.Chunk, int) {
	x := d.added.indexes[unique]
	if slot := x.find(rows, i); slot >= 0 {
		return x.rows, slot
	}
	return d.findCommitted(base, unique, rows, i)
}

func (d *Draft) findCommitted(base *Table, unique int, rows *vec.Chunk, i int) (*vec.Chunk, int) {
	x := base.indexes[unique]
	if slot := x.find(rows, i); slot >= 0 && !d.Cleared && d.removed.indexes[unique].find(rows, i) < 0 {
		return x.rows, slot
	}
	return nil, 0
}

// Rows returns what the draft removes from base and adds to it.
func (d *Draft) Rows(base *Table) (removed, added *vec.Chunk) {
	if d.Cleared {
		return base.Contents().Clone(), d.added.Contents()
	}
	return d.removed.Contents(), d.added.Contents()
}

// Check says whether the draft still fits a table that others have changed.
func (d *Draft) Check(base *Table) error {
	if d.Cleared {
		return nil
	}
	if !d.present(base) {
		return sqlerr.New(sqlerr.SerializationFailure, "could not serialize access due to concurrent update").
			WithDetail("Another transaction changed a row of table %q that this one changes.", d.Object.Name).
			WithHint("Run the transaction again.")
	}
	added := d.added.Contents()
	for k := range d.Object.Uniques {
		for i := range added.N {
			if rows, _ := d.findCommitted(base, k, added, i); rows != nil {
				return duplicate(d.Object, k, added, i)
			}
		}
	}
	return nil
}

// present reports whether base has every row that the draft removes.
func (d *Draft) present(base *Table) bool {
	removed := d.removed.Contents()
	if removed.N == 0 {
		return true
	}
	if d.Object.Key == nil {
		missing, rows := d.pendingRemovals(), base.Contents()
		for i := 0; i < rows.N && missing.Len() > 0; i++ {
			missing.Remove(rows, i)
		}
		return missing.Len() == 0
	}
	x := base.indexes[0]
	for i := range removed.N {
		if slot := x.find(removed, i); slot < 0 || !x.rows.Identical(slot, removed, i) {
			return false
		}
	}
	return true
}

func (d *Draft) pendingRemovals() *state.Bag {
	bag, removed := state.NewBag(d.Object.Types()), d.removed.Contents()
	bag.Add(removed, 0, removed.N)
	return bag
}

// Over returns the pinned rows of a table as the draft would leave them.
func (d *Draft) Over(base *state.Pinned) *state.Pinned {
	result, removed := state.NewBag(d.Object.Types()), d.pendingRemovals()
	for rows := base.Next(); rows != nil && !d.Cleared; rows = base.Next() {
		for i := range rows.N {
			if removed.Len() == 0 || !removed.Remove(rows, i) {
				result.Add(rows, i, i+1)
			}
		}
	}
	added := d.added.Contents()
	result.Add(added, 0, added.N)
	return result.Pin()
}
