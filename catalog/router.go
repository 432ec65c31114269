package catalog

import (
	"maps"
	"slices"

	"github.com/freshet-sql/freshet/cql"
)

// Routing says where a router sends the events of its Query.
type Routing struct {
	// Statement has the branches. Its name is the one that it was created with.
	Statement *cql.CreateRouter
	// Refs fixes what the names of the targets and of the branches' functions meant.
	Refs map[string]Ref
	// Targets has each target once, in the order of the text.
	Targets []ID
}

// Reads reports whether o's query, or its body, names the given object. A router
// needs its targets, but does not read them.
func (o *Object) Reads(id ID) bool {
	if o.Routing != nil {
		return Names(o.Query.Refs, id)
	}
	return o.Kind != Source && o.Kind != Sink && o.Needs(id)
}

// Feeds reports whether o is a router that writes to the given object.
func (o *Object) Feeds(id ID) bool { return o.Routing != nil && slices.Contains(o.Routing.Targets, id) }

// Downstream returns what the rows of the given objects reach, through queries and
// through those targets of routers that pass. Each comes after all that reach it.
func (c *Catalog) Downstream(passes func(target *Object) bool, ids ...ID) []*Object {
	return c.reachable(ids, func(from, to *Object) bool { return to.Reads(from.ID) || from.Feeds(to.ID) && passes(to) })
}

// AnyTarget lets Downstream pass through every target.
func AnyTarget(*Object) bool { return true }

func (c *Catalog) routerDefinition(o *Object) string {
	s, refs := *o.Routing.Statement, maps.Clone(o.Routing.Refs)
	s.Create = cql.Create{Name: cql.ObjectName{Name: o.Name}}
	maps.Copy(refs, o.Query.Refs)
	return c.text(&s, refs)
}

// followTargets gives a router's targets the names that they have now.
func (c *Catalog) followTargets(s *cql.CreateRouter, refs map[string]Ref) {
	for _, branch := range append(slices.Clip(s.Branches), cql.RouterBranch{Targets: s.Else}) {
		for i := range branch.Targets {
			table := cql.TableRef{Name: branch.Targets[i].Name}
			c.followRename(&table, refs)
			branch.Targets[i].Name = table.Name
		}
	}
}
