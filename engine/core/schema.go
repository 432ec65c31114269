package core

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/planner"
)

// schema is a catalog as the planner sees it.
type schema struct {
	cat   *catalog.Catalog
	files *fileStore
}

// Schema returns the planner's view of the catalog as it is now.
func (c *Core) Schema() planner.Schema { return c.schemaOf(c.Catalog()) }

func (c *Core) schemaOf(cat *catalog.Catalog) planner.Schema { return &schema{cat, &c.files} }

func (s *schema) Relation(schema, name string) *catalog.Object { return s.cat.Find(schema, name) }
func (s *schema) RelationByID(id catalog.ID) *catalog.Object   { return s.cat.ByID(id) }
func (s *schema) RelationNames() []string                      { return s.cat.Names() }

func (s *schema) Call(call planner.TableCall) (*catalog.Object, error) {
	if call.Name == "live" {
		return nil, sqlerr.Unsupported("freshet.live", "Use CREATE MATERIALIZED VIEW, and select from the view.")
	}
	return s.files.object(call)
}
