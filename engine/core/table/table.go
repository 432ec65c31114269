// Package table holds the rows of tables and materialized views, and the changes
// that a transaction has not yet committed. It decides whether a change keeps a
// table's keys unique. It is not API.
package table

import (
	"slices"
	"strings"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Table is rows in the order they were written, with an index for each unique key.
//
// State: the rows, and a copy of them for each index. Cost: a hash lookup for
// each index and row that changes.
type Table struct {
	*state.Bag
	indexes []*index
	version int64
}

// New returns an empty table.
func New(o *catalog.Object) *Table {
	t := &Table{Bag: state.NewBag(o.Types())}
	for _, u := range o.Uniques {
		t.indexes = append(t.indexes, newIndex(o, u.Columns))
	}
	return t
}

// Redefined returns the rows of t as a table of a new definition, whose added
// columns hold fill. It fails if they break one of its keys.
func (t *Table) Redefined(o *catalog.Object, fill []types.Value) (*Table, error) {
	rows := Widened(t.Contents(), o, fill)
	next := New(o)
	next.version = t.version + 1
	for i := range rows.N {
		for k, x := range next.indexes {
			if x.find(rows, i) >= 0 {
				return nil, sqlerr.New(sqlerr.UniqueViolation, "could not create unique index %q", o.Uniques[k].Name).
					WithDetail("Key %s is duplicated.", keyText(o, k, rows, i))
			}
		}
		next.add(rows, i)
	}
	return next, nil
}

// Widened returns rows with the last columns of o, which hold fill, added.
func Widened(rows *vec.Chunk, o *catalog.Object, fill []types.Value) *vec.Chunk {
	wide := &vec.Chunk{Cols: slices.Clip(rows.Cols), N: rows.N}
	for _, v := range fill {
		wide.Cols = append(wide.Cols, vec.Repeat(o.Columns[len(wide.Cols)].Type, v, rows.N))
	}
	return wide
}

// Version returns a number that grows with each change.
func (t *Table) Version() int64 { return t.version }

// Change takes rows out and puts rows in. A Draft has checked that it can.
func (t *Table) Change(removed, added *vec.Chunk) {
	t.version++
	for i := range removed.N {
		t.remove(removed, i)
	}
	t.Add(added, 0, added.N)
	for _, x := range t.indexes {
		for i := range added.N {
			x.add(added, i)
		}
	}
}

func (t *Table) add(rows *vec.Chunk, i int) {
	t.Add(rows, i, i+1)
	for _, x := range t.indexes {
		x.add(rows, i)
	}
}

func (t *Table) remove(rows *vec.Chunk, i int) bool {
	if t.Len() == 0 || !t.Remove(rows, i) {
		return false
	}
	for _, x := range t.indexes {
		x.remove(rows, i)
	}
	return true
}

// index finds rows by a unique key. A row whose key has a null is not in it.
type index struct {
	columns []int
	keys    *state.Keys
	rows    *vec.Chunk // by slot

	picked, key vec.Chunk
	slots       []int32
}

func newIndex(o *catalog.Object, columns []int) *index {
	x := &index{columns: columns, rows: vec.NewChunk(o.Types())}
	x.picked.Pick(x.rows, columns)
	x.keys = state.NewKeys(x.picked.Types())
	return x
}

// load makes x.key the key of a row, and reports whether it has no null.
func (x *index) load(rows *vec.Chunk, i int) bool {
	x.picked.Pick(rows, x.columns)
	x.key.View(&x.picked, i, i+1)
	return !slices.ContainsFunc(x.key.Cols, func(v *vec.Vector) bool { return v.IsNull(0) })
}

// find returns the place in x.rows of the row that shares a row's key, or -1.
func (x *index) find(rows *vec.Chunk, i int) int {
	if x.keys.Len() == 0 || !x.load(rows, i) {
		return -1
	}
	x.slots = x.keys.Find(&x.key, x.slots)
	return int(x.slots[0])
}

func (x *index) add(rows *vec.Chunk, i int) {
	if x.load(rows, i) {
		x.slots = x.keys.Assign(&x.key, x.slots)
		x.rows.Extend(x.keys.Cap())
		x.rows.SetRow(int(x.slots[0]), rows, i)
	}
}

func (x *index) remove(rows *vec.Chunk, i int) {
	if slot := x.find(rows, i); slot >= 0 {
		x.keys.Free(int32(slot))
		x.rows.Clear(slot)
	}
}

func keyText(o *catalog.Object, unique int, rows *vec.Chunk, i int) string {
	var key vec.Chunk
	key.Pick(rows, o.Uniques[unique].Columns)
	var names []string
	for _, c := range o.Uniques[unique].Columns {
		names = append(names, o.Columns[c].Name)
	}
	return "(" + strings.Join(names, ", ") + ")=" + RowText(&key, i)
}

// maxShown is how much of a value a message shows.
const maxShown = 64

// RowText writes a row for a message.
func RowText(rows *vec.Chunk, i int) string {
	values := make([]string, len(rows.Cols))
	for k, v := range rows.Cols {
		values[k] = "null"
		if !v.IsNull(i) {
			values[k] = string(types.AppendText(nil, v.Type, v.Value(i), time.UTC))
		}
		if len(values[k]) > maxShown {
			values[k] = strings.ToValidUTF8(values[k][:maxShown], "") + "..."
		}
	}
	return "(" + strings.Join(values, ", ") + ")"
}
