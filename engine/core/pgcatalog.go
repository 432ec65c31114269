package core

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/catalog/pgcatalog"
	"github.com/freshet-sql/freshet/engine/core/activity"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/bind"
)

// postgres is what an engine shows of itself in PostgreSQL's terms.
type postgres struct {
	lister   *pgcatalog.Lister
	activity activity.Board
	started  int64
}

// Listing returns the definitions as pg_catalog shows them.
func (c *Core) Listing() *pgcatalog.Listing { return c.postgres.lister.At(c.Catalog()) }

// Activity returns the board of the engine's sessions.
func (c *Core) Activity() *activity.Board { return &c.postgres.activity }

// Started returns the time at which the engine opened.
func (c *Core) Started() int64 { return c.postgres.started }

// registerPostgres adds pg_catalog and information_schema to the system relations.
func (c *Core) registerPostgres() []*catalog.Object {
	lister := pgcatalog.NewLister(pgcatalog.Engine{Size: c.size, WindowFunctions: bind.WindowFunctions})
	c.postgres.lister = lister
	for _, o := range pgcatalog.Relations() {
		if o.Kind == catalog.Table {
			c.system[o.ID] = SystemRelation{object: o, Rows: func(cat *catalog.Catalog, out *vec.Chunk) { lister.At(cat).Rows(o, out) }}
		}
	}
	return pgcatalog.Relations()
}

// size returns what a table, a stream's history or a materialized view holds.
func (c *Core) size(id catalog.ID) (rows, bytes int64) {
	_ = c.locked(func() error { // An engine that has closed holds nothing.
		rows, bytes = c.state.Size(id)
		return nil
	})
	return rows, bytes
}
