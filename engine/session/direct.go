package session

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner"
)

// directInsert is a prepared INSERT whose values are all parameters of their
// columns' types. It is how programs send events, and runs without the planner.
type directInsert struct {
	target *catalog.Object
	// params has, for each column and row, the parameter's place, or -1 for null.
	params [][]int
	rows   *vec.Chunk
}

// newDirectInsert returns nil for a statement that needs more than that.
func newDirectInsert(stmt cql.Statement, w *planner.Write) *directInsert {
	insert, ok := stmt.(*cql.Insert)
	if !ok || insert.OnConflict != nil || insert.Returning != nil || insert.Source == nil {
		return nil
	}
	q := insert.Source
	values, ok := q.Body.(*cql.Values)
	if !ok || q.OrderBy != nil || q.Limit != nil || q.Offset != nil {
		return nil
	}
	d := &directInsert{target: w.Target, params: make([][]int, len(w.Target.Columns)), rows: vec.NewChunk(w.Target.Types())}
	for j, column := range w.Target.Columns {
		place := j
		if insert.Columns != nil {
			place = slices.IndexFunc(insert.Columns, func(name cql.Ident) bool { return name.Name == column.Name })
		}
		for _, row := range values.Rows {
			param, ok := -1, column.Default == nil
			if place >= 0 && place < len(row) {
				param, ok = paramOfType(row[place], w.Params, column.Type)
			}
			if !ok {
				return nil
			}
			d.params[j] = append(d.params[j], param)
		}
	}
	d.rows.N = len(values.Rows)
	return d
}

func paramOfType(x cql.Expr, params []types.Type, want types.Type) (int, bool) {
	param, ok := x.(*cql.Param)
	if !ok {
		return 0, false
	}
	t := params[param.Number-1]
	// JDBC declares every string as varchar.
	return param.Number - 1, t.Base() == want.Base() || t == types.Varchar && want == types.Text
}

func (d *directInsert) insert(txn *core.Txn, args []types.Value) (err error) {
	for j, column := range d.rows.Cols {
		column.Reset()
		for _, param := range d.params[j] {
			v := types.Null
			if param >= 0 {
				v = args[param]
			}
			if column.Type.Mod != 0 && !v.Null {
				if v, err = types.Fit(nil, column.Type, v, false); err != nil {
					return err
				}
			}
			column.Append(v)
		}
	}
	return txn.Insert(d.target, d.rows)
}
