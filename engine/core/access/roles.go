package access

import (
	"fmt"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core/define"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// Actor is whom a statement runs for: the role that signed in, and the one whose
// privileges count, which SET ROLE changes.
type Actor struct{ Login, Role catalog.RoleID }

// Server is the actor of what no session asks for.
var Server = Actor{Login: catalog.Admin, Role: catalog.Admin}

// change is one statement at work on a clone of a catalog's roles.
type change struct {
	cat     *catalog.Catalog
	roles   *catalog.Roles
	actor   Actor
	notices []sqlerr.Notice
}

// Change returns the roles that a statement about roles or privileges leaves.
func Change(cat *catalog.Catalog, actor Actor, stmt cql.Statement) (*catalog.Roles, []sqlerr.Notice, error) {
	c := &change{cat: cat, roles: cat.Roles().Clone(), actor: actor}
	var err error
	switch s := stmt.(type) {
	case *cql.CreateRole:
		err = c.create(s)
	case *cql.AlterRole:
		err = c.alter(s)
	case *cql.DropRole:
		err = c.drop(s)
	case *cql.GrantRole:
		err = c.grantRoles(s)
	case *cql.Grant:
		err = c.grant(s)
	}
	if err != nil {
		return nil, nil, err
	}
	c.warnOfRouters()
	return c.roles, c.notices, nil
}

// Find returns the role that a statement names.
func (a Actor) Find(roles *catalog.Roles, name cql.Ident) (*catalog.Role, error) {
	role := roles.Named(name.Name)
	switch name.Name {
	case cql.CurrentUser:
		role = roles.ByID(a.Role)
	case cql.SessionUser:
		role = roles.ByID(a.Login)
	}
	if role != nil {
		return role, nil
	}
	names := make([]string, len(roles.List))
	for i, r := range roles.List {
		names[i] = r.Name
	}
	return nil, sqlerr.New(sqlerr.UndefinedObject, "role %q does not exist", name.Name).At(name.Pos()).Suggest(name.Name, names)
}

func (c *change) find(name cql.Ident) (*catalog.Role, error) { return c.actor.Find(c.roles, name) }

func (c *change) superuser(to string) error { return c.cat.PermitSuperuser(c.actor.Role, to) }

func reserved(name cql.Ident) error {
	return sqlerr.New(sqlerr.ReservedName, "role name %q is reserved", name.Name).At(name.Pos())
}

func (c *change) free(name cql.Ident) error {
	if slices.Contains([]string{cql.PublicRole, cql.CurrentUser, cql.SessionUser, "none"}, name.Name) ||
		strings.HasPrefix(name.Name, "pg_") || cql.PrivilegeWord(name.Name) {
		return reserved(name)
	}
	if c.roles.Named(name.Name) != nil {
		return sqlerr.New(sqlerr.DuplicateObject, "role %q already exists", name.Name).At(name.Pos())
	}
	return nil
}

func (c *change) create(s *cql.CreateRole) error {
	if err := c.superuser("create roles"); err != nil {
		return err
	}
	if err := c.free(s.Name); err != nil {
		return err
	}
	role := catalog.Role{ID: c.roles.Next, Name: s.Name.Name}
	if err := setOptions(&role, s.Options); err != nil {
		return err
	}
	c.roles.List, c.roles.Next = append(c.roles.List, role), role.ID+1
	if role.Login && role.Verifier == "" && Guarded(c.roles) {
		c.notices = append(c.notices, sqlerr.Notice{
			Code: sqlerr.SuccessfulCompletion, Message: fmt.Sprintf("role %q cannot log in until it has a password", role.Name),
		})
	}
	return c.grantRoles(&cql.GrantRole{Groups: s.In, Members: []cql.Ident{s.Name}})
}

func setOptions(role *catalog.Role, o cql.RoleOptions) (err error) {
	if o.Superuser != nil {
		role.Superuser = *o.Superuser
	}
	if o.Login != nil {
		role.Login = *o.Login
	}
	if o.Password != nil {
		role.Verifier, err = Verifier(*o.Password)
	}
	return err
}

func (c *change) alter(s *cql.AlterRole) error {
	role, err := c.find(s.Name)
	if err != nil {
		return err
	}
	// A user may change its own password, but not give one up for the trust of loopback.
	o := s.Options
	if own := role.ID == c.actor.Role && o.Superuser == nil && o.Login == nil && o.Password != nil && *o.Password != ""; !own {
		if err := c.superuser("alter a role, other than to change one's own password"); err != nil {
			return err
		}
	}
	if role.ID == catalog.ReadAll {
		return reserved(s.Name)
	}
	if s.To.Name != "" {
		if err := c.free(s.To); err != nil {
			return err
		}
		role.Name = s.To.Name
	}
	if err := setOptions(role, o); err != nil {
		return err
	}
	if role.ID == catalog.Admin && (!role.Superuser || !role.Login || role.Name != catalog.Database) {
		return sqlerr.New(sqlerr.InsufficientPrivilege, "role %q must keep its name, LOGIN and SUPERUSER", catalog.Database).
			At(s.Name.Pos()).WithHint("To keep others from using it, give it a password.")
	}
	return nil
}

func (c *change) drop(s *cql.DropRole) error {
	if err := c.superuser("drop roles"); err != nil {
		return err
	}
	for _, name := range s.Names {
		role, err := c.find(name)
		switch {
		case err != nil && s.IfExists:
			c.notices = append(c.notices, define.Skipping(sqlerr.From(err)))
			continue
		case err != nil:
			return err
		}
		if err := c.droppable(role); err != nil {
			return err.At(name.Pos())
		}
		c.remove(role.ID)
	}
	return nil
}

func (c *change) droppable(role *catalog.Role) *sqlerr.Error {
	switch role.ID {
	case c.actor.Role, c.actor.Login:
		return sqlerr.New(sqlerr.ObjectInUse, "current user cannot be dropped")
	case catalog.Admin, catalog.ReadAll:
		return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop role %s because it is required by the database system", role.Name)
	}
	var owned []string
	for _, o := range c.cat.Objects() {
		if o.OwnerID() == role.ID {
			owned = append(owned, "owner of "+define.Describe(o))
		}
	}
	if owned == nil {
		return nil
	}
	return sqlerr.New(sqlerr.DependentObjectsStillExist, "role %q cannot be dropped because some objects depend on it", role.Name).
		WithDetail("%s", strings.Join(owned, "\n")).WithHint("Drop them, or hand them over with ALTER ... OWNER TO.")
}

// remove takes a role away, with all that it has been granted.
func (c *change) remove(id catalog.RoleID) {
	r := c.roles
	r.List = slices.DeleteFunc(r.List, func(role catalog.Role) bool { return role.ID == id })
	r.Grants = slices.DeleteFunc(r.Grants, func(g catalog.Grant) bool { return g.To == id })
	r.Defaults = slices.DeleteFunc(r.Defaults, func(d catalog.Default) bool { return d.To == id || d.Creator == id })
	for i := range r.List {
		leave(&r.List[i], id)
	}
}

func leave(member *catalog.Role, group catalog.RoleID) {
	member.MemberOf = slices.DeleteFunc(member.MemberOf, func(id catalog.RoleID) bool { return id == group })
}

func (c *change) grantRoles(s *cql.GrantRole) error {
	if err := c.superuser("grant or revoke roles"); err != nil {
		return err
	}
	for _, groupName := range s.Groups {
		group, err := c.find(groupName)
		if err != nil {
			return err
		}
		for _, name := range s.Members {
			member, err := c.find(name)
			if err != nil {
				return err
			}
			if leave(member, group.ID); s.Revoke {
				continue
			}
			if slices.Contains(c.roles.Groups(group.ID), member.ID) {
				return sqlerr.New(sqlerr.InvalidGrantOperation, "role %q is a member of role %q", group.Name, member.Name).At(name.Pos())
			}
			member.MemberOf = append(member.MemberOf, group.ID)
		}
	}
	return nil
}
