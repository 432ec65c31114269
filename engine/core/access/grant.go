package access

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// grantable is what one kind of object takes.
type grantable struct {
	kind       string
	privileges catalog.Privilege
	// idle are privileges that guard nothing here, and open those that everyone has.
	idle, open []string
}

var (
	relations = grantable{kind: "relation", privileges: catalog.OnRelations, idle: []string{"references", "trigger"}}
	schemas   = grantable{kind: "schema", privileges: catalog.Create, open: []string{"usage"}}
	databases = grantable{kind: "database", privileges: catalog.Create, idle: []string{"temp", "temporary"}, open: []string{"connect"}}
)

func (g grantable) listed(s *cql.Grant) (set catalog.Privilege, _ error) {
	if s.Privileges == nil {
		return g.privileges, nil
	}
	for _, name := range s.Privileges {
		switch p, word := catalog.PrivilegeNamed(name.Name), strings.ToUpper(name.Name); {
		case !cql.PrivilegeWord(name.Name):
			return 0, sqlerr.New(sqlerr.SyntaxError, "unrecognized privilege type %q", name.Name).At(name.Pos()).WithHint("A %s takes %s.", g.kind, g.privileges)
		case p&g.privileges != 0:
			set |= p
		case slices.Contains(g.open, name.Name) && s.Revoke:
			return 0, sqlerr.Unsupported("revoking "+word, "Every role has it. Keep a user out with ALTER ROLE ... NOLOGIN.").At(name.Pos())
		case !slices.Contains(g.open, name.Name) && !slices.Contains(g.idle, name.Name):
			return 0, sqlerr.New(sqlerr.InvalidGrantOperation, "invalid privilege type %s for %s", word, g.kind).
				At(name.Pos()).WithHint("A relation takes %s, and schema public takes CREATE.", catalog.OnRelations)
		}
	}
	return set, nil
}

func (c *change) grant(s *cql.Grant) error {
	what := relations
	switch s.On {
	case cql.OnSchemas:
		what = schemas
	case cql.OnDatabases:
		what = databases
	}
	give, err := what.listed(s)
	if err != nil {
		return err
	}
	var take catalog.Privilege
	if s.Revoke {
		give, take = 0, give
	}
	objects, err := c.objects(s)
	if err != nil {
		return err
	}
	for _, name := range s.Roles {
		to := catalog.Everyone
		if name.Name != cql.PublicRole {
			role, err := c.find(name)
			if err != nil {
				return err
			}
			to = role.ID
		}
		for _, id := range objects {
			c.roles.Grant(id, to, give, take)
		}
		if s.On == cql.OnNewRelations {
			if err := c.grantDefault(s.Creators, to, give, take); err != nil {
				return err
			}
		}
	}
	return nil
}

// objects returns what a statement grants on now, if its role may do that.
func (c *change) objects(s *cql.Grant) (ids []catalog.ID, _ error) {
	var named []*catalog.Object
	for _, name := range s.Objects {
		switch written := cql.Format(name); {
		case s.On == cql.OnRelations:
			o, err := c.cat.Resolve(name)
			if err != nil {
				return nil, err
			}
			if !o.Relation() || o.System() && o.Kind != catalog.Stream {
				return nil, sqlerr.New(sqlerr.WrongObjectType, "%s %q takes no privileges", o.Kind, o.Name).At(name.Pos()).
					WithHint("Grant them on a stream, a table, a view or a cache. Everyone may read the server's own tables.")
			}
			named = append(named, o)
		case s.On == cql.OnDatabases && written != catalog.Database:
			return nil, sqlerr.New(sqlerr.InvalidCatalogName, "database %q does not exist", written).At(name.Pos())
		case s.On != cql.OnDatabases && written != catalog.Public:
			return nil, sqlerr.New(sqlerr.InvalidSchemaName, "schema %q does not exist or takes no privileges", written).
				At(name.Pos()).WithHint("Objects live in schema public.")
		}
	}
	switch s.On {
	case cql.OnSchemas, cql.OnDatabases:
		return []catalog.ID{catalog.OnSchema}, c.superuser("grant or revoke privileges on the schema or the database")
	case cql.OnAllRelations:
		named = slices.DeleteFunc(slices.Clone(c.cat.Objects()), func(o *catalog.Object) bool { return o.System() || !o.Relation() })
	}
	for _, o := range named {
		if err := c.cat.PermitOwner(c.actor.Role, o); err != nil {
			return nil, err
		}
		ids = append(ids, o.ID)
	}
	return ids, nil
}

func (c *change) grantDefault(creators []cql.Ident, to catalog.RoleID, give, take catalog.Privilege) error {
	if creators == nil {
		creators = []cql.Ident{{Name: cql.CurrentUser}}
	}
	r := c.roles
	for _, name := range creators {
		creator, err := c.find(name)
		if err != nil {
			return err
		}
		if err := MustActFor(r, c.actor.Role, creator); err != nil {
			return err
		}
		i := slices.IndexFunc(r.Defaults, func(d catalog.Default) bool { return d.Creator == creator.ID && d.To == to })
		if i < 0 {
			i, r.Defaults = len(r.Defaults), append(r.Defaults, catalog.Default{Creator: creator.ID, To: to})
		}
		if r.Defaults[i].Privileges = r.Defaults[i].Privileges&^take | give; r.Defaults[i].Privileges == 0 {
			r.Defaults = slices.Delete(r.Defaults, i, i+1)
		}
	}
	return nil
}

// MustActFor fails unless a role is another, a member of it, or a superuser.
func MustActFor(roles *catalog.Roles, role catalog.RoleID, other *catalog.Role) error {
	if roles.ActsFor(role, other.ID) {
		return nil
	}
	return sqlerr.New(sqlerr.InsufficientPrivilege, "must be member of role %q", other.Name)
}

// warnOfRouters tells of each router whose owner loses an input. A view is closed to
// readers by that, but what a router writes is no longer its input's.
func (c *change) warnOfRouters() {
	after := c.cat.WithRoles(c.roles)
	for _, o := range c.cat.Objects() {
		if o.Routing == nil {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(o.Query.Refs)) {
			input := c.cat.ByID(o.Query.Refs[name].ID)
			if input != nil && input.Relation() && c.cat.Permit(o.OwnerID(), catalog.Select, input) == nil && after.Permit(o.OwnerID(), catalog.Select, input) != nil {
				c.notices = append(c.notices, sqlerr.Notice{
					Warning: true, Code: sqlerr.Warning, Hint: "Drop the router to stop it.",
					Message: fmt.Sprintf("router %q goes on reading %s %q, which its owner no longer may", o.Name, input.Kind, input.Name),
				})
			}
		}
	}
}
