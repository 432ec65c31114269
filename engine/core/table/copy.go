package table

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// Copy is a table at one version, which may be read while the table changes.
type Copy struct {
	Version int64
	pinned  *state.Pinned
}

// Copy returns the table as it is now.
func (t *Table) Copy() *Copy { return &Copy{Version: t.version, pinned: t.Pin()} }

// Rows returns the rows, given the table's definition.
func (c *Copy) Rows(o *catalog.Object) *vec.Chunk {
	all := make([]int, len(o.Columns))
	for i := range all {
		all[i] = i
	}
	rows, reader := vec.NewChunk(o.Types()), c.pinned.Reader(all)
	for more := reader.Next(); more != nil; more = reader.Next() {
		rows.AppendRange(more, 0, more.N)
	}
	return rows
}

// CheckKeys says whether rows could be all that a table holds.
func CheckKeys(o *catalog.Object, rows *vec.Chunk) error {
	for k, u := range o.Uniques {
		x := newIndex(o, u.Columns)
		for i := range rows.N {
			if x.find(rows, i) >= 0 {
				return sqlerr.New(sqlerr.UniqueViolation, "duplicate key value violates unique constraint %q", u.Name).
					WithDetail("Key %s is duplicated.", keyText(o, k, rows, i))
			}
			x.add(rows, i)
		}
	}
	return nil
}

// Answers returns what a detached cache, which keeps its rows as a table does, has for keys.
func (t *Table) Answers(cache *catalog.Object, keys *vec.Chunk) *vec.Chunk {
	x, answers := t.indexes[0], vec.NewChunk(plan.AnswerTypes(cache))
	x.slots = x.keys.Find(keys, x.slots)
	for _, slot := range x.slots {
		answers.Cols[plan.AnswerFound].Append(types.BoolValue(slot >= 0))
		answers.Cols[plan.AnswerProblem].AppendNull()
	}
	for k, v := range x.rows.Cols {
		answers.Cols[plan.AnswerRow+k].AppendRows(v, x.slots)
	}
	answers.N = keys.N
	return answers
}
