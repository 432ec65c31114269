package define

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// DropColumns returns a table without some columns and the constraints on them, and
// the former place of each column that is left.
func DropColumns(old *catalog.Object, actions []cql.AlterAction) (o *catalog.Object, kept []int, notices []sqlerr.Notice, _ error) {
	if old.Kind != catalog.Table || old.Attached() || old.Detached {
		return nil, nil, nil, sqlerr.Unsupported("dropping a column of anything but a plain table", "Create the "+old.Kind.String()+" anew.").
			At(actions[0].Pos())
	}
	o = old.Clone()
	for _, action := range actions {
		drop, ok := action.(*cql.DropColumn)
		if !ok {
			return nil, nil, nil, sqlerr.Unsupported("DROP COLUMN among other changes", "Write it as a statement of its own.").At(action.Pos())
		}
		switch i, err := Column(o, drop.Column); {
		case err != nil && drop.IfExists:
			notices = append(notices, Skipping(sqlerr.From(err)))
		case err != nil:
			return nil, nil, nil, err
		case len(o.Columns) == 1:
			return nil, nil, nil, sqlerr.Unsupported("dropping a table's only column", "Drop the table.").At(drop.Pos())
		default:
			dropColumn(o, i)
		}
	}
	for _, c := range o.Columns {
		kept = append(kept, old.Column(c.Name))
	}
	return o, kept, notices, nil
}

func dropColumn(o *catalog.Object, place int) {
	o.Checks = slices.DeleteFunc(o.Checks, func(c catalog.Check) (reads bool) {
		columnRefs(c.Cond, func(_ *cql.ColumnRef, name string) { reads = reads || name == o.Columns[place].Name })
		return reads
	})
	// moved returns a key's new places, or nil if it goes with the column.
	moved := func(key []int) (places []int) {
		for _, i := range key {
			if i == place {
				return nil
			}
			if i > place {
				i--
			}
			places = append(places, i)
		}
		return places
	}
	for i, u := range o.Uniques {
		o.Uniques[i].Columns = moved(u.Columns)
	}
	o.Uniques = slices.DeleteFunc(o.Uniques, func(u catalog.Unique) bool { return u.Columns == nil })
	o.Key, o.Columns = moved(o.Key), slices.Delete(o.Columns, place, place+1)
}
