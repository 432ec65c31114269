package catalog

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

const (
	// Database is the name of the one database.
	Database = "freshet"
	// Public is the schema of everything that users create.
	Public = "public"
	// FirstUserID is the least ID of an object that a user creates.
	FirstUserID ID = 16384
)

// Catalog is all the definitions at one point of the log. It never changes:
// With and Without return new ones. The zero Catalog is empty.
type Catalog struct {
	objects  []*Object // by ID
	named    map[qualified]*Object
	routines map[string][]*Object
	lastID   ID
	roles    *Roles
}

type qualified struct{ schema, name string }

// holding returns a catalog that has other objects.
func (c *Catalog) holding(objects []*Object, lastID ID) *Catalog {
	c = &Catalog{objects: objects, named: make(map[qualified]*Object, len(objects)), routines: map[string][]*Object{}, lastID: lastID, roles: c.roles}
	for _, o := range objects {
		if o.Routine != nil {
			c.routines[o.Name] = append(c.routines[o.Name], o)
		} else {
			c.named[qualified{o.Schema, o.Name}] = o
		}
		c.lastID = max(c.lastID, o.ID)
	}
	return c
}

// With returns a catalog that has the given objects, in place of any with their IDs.
func (c *Catalog) With(objects ...*Object) *Catalog {
	all := slices.Clone(c.objects)
	for _, o := range objects {
		if i, found := search(all, o.ID); found {
			all[i] = o
		} else {
			all = slices.Insert(all, i, o)
		}
	}
	return c.holding(all, c.lastID)
}

// Without returns a catalog that lacks the given objects.
func (c *Catalog) Without(ids ...ID) *Catalog {
	gone := func(o *Object) bool { return slices.Contains(ids, o.ID) }
	return c.holding(slices.DeleteFunc(slices.Clone(c.objects), gone), c.lastID)
}

func search(objects []*Object, id ID) (int, bool) {
	return slices.BinarySearchFunc(objects, id, func(o *Object, id ID) int { return cmp.Compare(o.ID, id) })
}

// NextID returns an ID that no object has ever had.
func (c *Catalog) NextID() ID { return max(c.lastID+1, FirstUserID) }

// Reserving returns a catalog in which no new object gets an ID below next.
func (c *Catalog) Reserving(next ID) *Catalog { return c.holding(c.objects, max(c.lastID, next-1)) }

// Objects returns every object, oldest first. The caller must not change the list.
func (c *Catalog) Objects() []*Object { return c.objects }

// ByID returns the object that has an ID, or nil.
func (c *Catalog) ByID(id ID) *Object {
	if i, found := search(c.objects, id); found {
		return c.objects[i]
	}
	return nil
}

// Find returns the object that has a name, or nil. An empty schema means
// pg_catalog and then public.
func (c *Catalog) Find(schema, name string) *Object {
	if schema != "" {
		return c.named[qualified{schema, name}]
	}
	if o := c.named[qualified{"pg_catalog", name}]; o != nil {
		return o
	}
	return c.named[qualified{Public, name}]
}

// Resolve is Find for a name in a statement, which fails if nothing has it.
func (c *Catalog) Resolve(name cql.ObjectName) (*Object, error) {
	if name.Catalog != "" && name.Catalog != Database {
		return nil, sqlerr.Unsupported("a reference to another database", "The only database is "+Database+".").At(name.Pos())
	}
	if o := c.Find(name.Schema, name.Name); o != nil {
		return o, nil
	}
	written := name.Name
	if name.Schema != "" {
		written = name.Schema + "." + written
	}
	return nil, sqlerr.New(sqlerr.UndefinedTable, "relation %q does not exist", written).
		At(name.Pos()).Suggest(written, c.Names())
}

// Names returns every relation's name, as a statement would write it.
func (c *Catalog) Names() []string {
	var names []string
	for _, o := range c.objects {
		if o.Schema != Public && o.Schema != "pg_catalog" {
			names = append(names, o.Schema+"."+o.Name)
		} else if o.Routine == nil {
			names = append(names, o.Name)
		}
	}
	return names
}

// OfKind returns the users' objects of one kind, in order of name.
func (c *Catalog) OfKind(kind cql.ObjectKind) []*Object {
	var list []*Object
	for _, o := range c.objects {
		if !o.System() && o.Kind.Keyword() == kind {
			list = append(list, o)
		}
	}
	slices.SortStableFunc(list, func(a, b *Object) int { return cmp.Compare(a.Name, b.Name) })
	return list
}

// Dependants returns what needs the given objects, directly or not. Each comes
// after all that it needs.
func (c *Catalog) Dependants(ids ...ID) []*Object {
	return c.reachable(ids, func(from, to *Object) bool { return to.Needs(from.ID) })
}

// reachable returns what edges lead to from the given objects, each after all that lead to it.
func (c *Catalog) reachable(ids []ID, edge func(from, to *Object) bool) []*Object {
	var list []*Object
	seen := map[ID]bool{}
	var visit func(from *Object)
	visit = func(from *Object) {
		for _, o := range slices.Backward(c.objects) {
			if !seen[o.ID] && edge(from, o) {
				seen[o.ID] = true
				visit(o)
				list = append(list, o)
			}
		}
	}
	for _, id := range ids {
		if o := c.ByID(id); o != nil {
			visit(o)
		}
	}
	slices.Reverse(list)
	return list
}
