package catalog

import (
	"maps"
	"slices"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// Permit fails unless a role has a privilege on a relation. To read a view or a
// derived stream takes none on what that reads, but its owner must still have them.
func (c *Catalog) Permit(role RoleID, p Privilege, o *Object) error {
	roles := c.Roles()
	switch {
	case roles.Superuser(role):
		return nil
	case !roles.Holds(role, p, o):
		return c.denied(role, p, o)
	case p == Select && o.Query != nil && !o.System():
		return c.permitOwner(o, map[ID]bool{})
	}
	return nil
}

func (c *Catalog) permitOwner(o *Object, seen map[ID]bool) error {
	for _, name := range slices.Sorted(maps.Keys(o.Query.Refs)) {
		input := c.ByID(o.Query.Refs[name].ID)
		if input == nil || !input.Relation() {
			continue
		}
		if !c.Roles().Holds(o.OwnerID(), Select, input) {
			return c.denied(o.OwnerID(), Select, input).WithDetail("The owner of %s %q may not read it.", o.Kind, o.Name)
		}
		if input.Query != nil && !input.System() && !seen[input.ID] {
			seen[input.ID] = true
			if err := c.permitOwner(input, seen); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Catalog) denied(role RoleID, p Privilege, o *Object) *sqlerr.Error {
	err := sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied for %s %s", o.Kind, o.Name)
	if o.System() && p != Select {
		return err
	}
	name := cql.ObjectName{Name: o.Name}
	if o.Schema != Public {
		name.Schema = o.Schema
	}
	return c.remedy(err, role, "Its owner can GRANT "+p.String()+" ON "+cql.Format(name))
}

func (c *Catalog) remedy(err *sqlerr.Error, role RoleID, grant string) *sqlerr.Error {
	if r := c.Roles().ByID(role); r != nil {
		return err.WithHint("%s TO %s.", grant, cql.QuoteIdent(r.Name))
	}
	return err.WithDetail("The session's role has been dropped, or taken from its user.")
}

// PermitCreate fails unless a role may create objects.
func (c *Catalog) PermitCreate(role RoleID) error {
	if c.Roles().Holds(role, Create, nil) {
		return nil
	}
	return c.remedy(sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied for schema public"), role, "A superuser can GRANT CREATE ON SCHEMA public")
}

// PermitOwner fails unless a role acts for the owner of an object.
func (c *Catalog) PermitOwner(role RoleID, o *Object) error {
	if c.Roles().ActsFor(role, o.OwnerID()) {
		return nil
	}
	return sqlerr.New(sqlerr.InsufficientPrivilege, "must be owner of %s %s", o.Kind, o.Name)
}

// PermitSuperuser fails unless a role is a superuser. to says what it was about to do.
func (c *Catalog) PermitSuperuser(role RoleID, to string) error {
	if c.Roles().Superuser(role) {
		return nil
	}
	return sqlerr.New(sqlerr.InsufficientPrivilege, "must be superuser to %s", to)
}
