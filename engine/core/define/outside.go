package define

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner"
)

// IsOutside reports whether a statement creates a cache, or a table that has a connector.
func IsOutside(stmt *cql.CreateRelation) bool {
	return stmt.Kind == cql.CacheObject || stmt.Kind == cql.TableObject && find(stmt.Options, "connector") >= 0
}

// Outside fills in such an object. Its options are its connector's to check. A table
// that lists no columns is left for Inferred to finish.
func Outside(o *catalog.Object, stmt *cql.CreateRelation, po planner.Options) error {
	o.Options = stmt.Options
	if o.Kind == catalog.Table && len(stmt.Columns) == 0 {
		return nil
	}
	for _, def := range stmt.Columns {
		if o.Kind == catalog.Cache && def.Default != nil {
			return sqlerr.Unsupported("a default in a cache", "Use coalesce in the query.").At(def.Pos())
		}
		if err := addColumn(o, def, po); err != nil {
			return err
		}
	}
	for _, c := range stmt.Constraints {
		if o.Kind == catalog.Cache && (c.Kind == cql.Check || c.Kind == cql.Unique) {
			return sqlerr.Unsupported(string(c.Kind)+" in a cache", "A cache has a primary key, and may have NOT NULL.").At(c.Pos())
		}
	}
	if err := addConstraints(o, stmt.Constraints, po); err != nil || o.Kind == catalog.Table || o.Key != nil {
		return err
	}
	return sqlerr.New(sqlerr.InvalidTableDefinition, "a cache needs columns and a primary key").At(stmt.Name.Pos()).
		WithHint("Rows are looked up by that key: CREATE CACHE c (id integer PRIMARY KEY, name text) WITH (...).")
}

// Inferred gives a table the columns that its connector has found.
func Inferred(o *catalog.Object, fields []types.Field, stmt *cql.CreateRelation, po planner.Options) error {
	for _, f := range fields {
		if err := appendColumn(o, catalog.Column{Name: f.Name, Type: f.Type}); err != nil {
			return err
		}
	}
	return addConstraints(o, stmt.Constraints, po)
}

// alterOutside refuses what cannot change of an object that has a connector.
func alterOutside(o *catalog.Object, action cql.AlterAction) error {
	switch a := action.(type) {
	case *cql.Rename:
		if a.Column.Name != "" {
			return sqlerr.Unsupported("renaming a column that a connector fills", "It is found by its name. Give it another in a view.")
		}
	case *cql.AddColumn, *cql.AddConstraint:
		if o.Kind == catalog.Cache {
			return sqlerr.Unsupported("changing the columns or the constraints of a cache", "Drop it, and create it again.")
		}
	}
	return nil
}
