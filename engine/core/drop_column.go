package core

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core/define"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
)

// dropColumns runs an ALTER TABLE of DROP COLUMN actions. Plans and rows know a column by its
// place, so a narrower table with a new ID takes the old one's name, rows and grants in one entry.
func (d *definition) dropColumns(old *catalog.Object, actions []cql.AlterAction) error {
	o, kept, notices, err := define.DropColumns(old, actions)
	if d.Notices = append(d.Notices, notices...); err != nil || len(kept) == len(old.Columns) {
		return err
	}
	ids := []catalog.ID{old.ID}
	if dependants := slices.DeleteFunc(d.cat.Dependants(ids...), func(o *catalog.Object) bool { return o.ID == old.ID }); len(dependants) > 0 {
		return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop a column of %s because other objects depend on it", define.Describe(old)).
			WithDetail("%s", define.Dependence(d.cat, dependants, ids)).WithHint("Drop them first, and create them again afterwards.")
	}
	if d.txn.wrote(old.ID) {
		return sqlerr.Unsupported("dropping a column in the transaction that has written to its table", "Commit first.")
	}
	o.ID = d.cat.NextID()
	roles := d.cat.Roles().Clone()
	for _, g := range d.cat.Roles().GrantsOn(old.ID) {
		roles.Grant(o.ID, g.To, g.Privileges, 0)
	}
	return d.sequence(func(e *journal.Entry) error {
		rows := new(vec.Chunk)
		rows.Pick(d.state.Table(old.ID).Contents(), kept)
		e.Defines, e.Drops, e.Roles = []journal.Define{{Object: o, Rows: rows}}, ids, roles.Dropping(ids)
		return nil
	})
}

func isDropColumn(action cql.AlterAction) bool {
	_, is := action.(*cql.DropColumn)
	return is
}
