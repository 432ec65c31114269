package session

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/engine/core/access"
	"github.com/freshet-sql/freshet/engine/core/define"
	"github.com/freshet-sql/freshet/engine/session/settings"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

var _ core.Acting = facts{}

func (f facts) Actor() access.Actor { return access.Actor{Login: f.s.login, Role: f.s.role()} }

// role returns whose privileges count: the user's, or those of the role that it has
// SET for as long as it may have that one.
func (s *Session) role() catalog.RoleID {
	name := s.settings.Values().Role
	if name == "" {
		return s.login
	}
	roles := s.core.Catalog().Roles()
	if r := roles.Named(name); r != nil && roles.ActsFor(s.login, r.ID) {
		return r.ID
	}
	return catalog.Nobody
}

// permitRole says whether the user may SET ROLE to a name.
func (s *Session) permitRole(name string) error {
	roles := s.core.Catalog().Roles()
	switch r := roles.Named(name); {
	case name == settings.NoRole:
	case r == nil:
		return sqlerr.New(sqlerr.InvalidParameterValue, "role %q does not exist", name)
	case !roles.ActsFor(s.login, r.ID):
		return sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied to set role %q", name)
	}
	return nil
}

func (s *Session) permit(p catalog.Privilege, o *catalog.Object) error {
	return s.core.Catalog().Permit(s.role(), p, o)
}

func (s *Session) needSuperuser(to string) error {
	return s.core.Catalog().PermitSuperuser(s.role(), to)
}

// permitCommand makes the checks of a command that neither the planner nor the catalog
// makes as it runs. A command that is not listed is for superusers.
func (s *Session) permitCommand(stmt cql.Statement, verb string) error {
	cat, role := s.core.Catalog(), s.role()
	owns := func(o *catalog.Object) error { return cat.PermitOwner(role, o) }
	holds := func(p catalog.Privilege) func(*catalog.Object) error {
		return func(o *catalog.Object) error { return cat.Permit(role, p, o) }
	}
	switch stmt := stmt.(type) {
	case *cql.CreateRelation:
		if stmt.Kind != cql.StreamObject && stmt.Kind != cql.TableObject || define.IsOutside(stmt) {
			return s.needSuperuser("create what has a connector")
		}
		return nil
	case *cql.CreateAs, *cql.CreateRouter, *cql.CreateFunction, *cql.CreateAggregate, *cql.CreateIndex, *cql.Alter, *cql.Drop,
		*cql.Comment, *cql.Replay, *cql.CreateRole, *cql.AlterRole, *cql.DropRole, *cql.Grant, *cql.GrantRole:
		return nil
	case *cql.Truncate:
		return permitEach(cat, holds(catalog.Truncate), stmt.Tables...)
	case *cql.AdvanceStream:
		return permitEach(cat, holds(catalog.Insert), stmt.Stream) // an event could move it as far
	case *cql.CloseStream:
		return permitEach(cat, owns, stmt.Stream)
	case *cql.RefreshTable:
		return permitEach(cat, owns, stmt.Table)
	}
	return s.needSuperuser("run " + verb)
}

func permitEach(cat *catalog.Catalog, permit func(*catalog.Object) error, names ...cql.ObjectName) error {
	for _, name := range names {
		o, err := cat.Resolve(name)
		if err != nil {
			return err
		}
		if err := permit(o); err != nil {
			return at(name, err)
		}
	}
	return nil
}
