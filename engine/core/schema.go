package core

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/planner"
)

// schema is a catalog as the planner sees it.
type schema struct {
	cat    *catalog.Catalog
	files  *fileStore
	native Native
	// read are the files named so far. One that is named twice is one stream.
	read []fileCall
}

// Schema returns the planner's view of the catalog as it is now, for one plan of the
// server's own. It checks no privilege.
func (c *Core) Schema() planner.Schema { return c.schemaOf(c.Catalog()) }

func (c *Core) schemaOf(cat *catalog.Catalog) planner.Schema {
	return &schema{cat: cat, files: &c.files, native: c.options.Native}
}

func (s *schema) Relation(schema, name string) *catalog.Object { return s.cat.Find(schema, name) }
func (s *schema) RelationByID(id catalog.ID) *catalog.Object   { return s.cat.ByID(id) }
func (s *schema) RelationNames() []string                      { return s.cat.Names() }

// Permit allows everything: stored definitions were checked when they were made.
func (*schema) Permit(catalog.Privilege, *catalog.Object) error { return nil }

func (s *schema) Call(call planner.TableCall) (*catalog.Object, error) {
	if call.Name == "live" {
		return nil, sqlerr.Unsupported("freshet.live in a definition", "Select from freshet.live first, and then name its view here.")
	}
	for _, earlier := range s.read {
		if earlier.same(call) {
			return earlier.object, nil
		}
	}
	o, err := s.files.object(call)
	if err == nil {
		s.read = append(s.read, fileCall{call, o})
	}
	return o, err
}

type fileCall struct {
	planner.TableCall
	object *catalog.Object
}

func (f fileCall) same(call planner.TableCall) bool {
	return f.Name == call.Name && slices.Equal(f.Args, call.Args) &&
		slices.EqualFunc(f.Options, call.Options, func(a, b cql.Option) bool { return a.Name == b.Name && a.Value == b.Value })
}
