package core

import (
	"context"
	"net/netip"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core/access"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/planner"
)

// Acting is what the engine needs of funcs.Env.Session: whom a statement runs for.
type Acting interface{ Actor() access.Actor }

func actorOf(env *funcs.Env) access.Actor {
	if env == nil || env.Session == nil {
		return access.Server
	}
	return env.Session.(Acting).Actor()
}

// SignIn checks a user's password by the rules of the wire protocol.
func (c *Core) SignIn(user, password string, from netip.Addr) error {
	if err := c.CatchUp(c.life); err != nil {
		return err
	}
	return access.SignIn(c.Catalog().Roles(), user, password, from)
}

// SetPassword gives the first superuser a password, and reports whether it had another.
func (c *Core) SetPassword(ctx context.Context, password string) (replaced bool, err error) {
	roles := c.Catalog().Roles()
	if roles.ByID(catalog.Admin).Verifier == password || access.SignIn(roles, catalog.Database, password, netip.Addr{}) == nil {
		return false, nil
	}
	stmt := &cql.AlterRole{Name: cql.Ident{Name: catalog.Database}, Options: cql.RoleOptions{Password: &password}}
	_, err = (&Txn{core: c}).Define(ctx, stmt, nil, nil)
	return access.Guarded(roles), err
}

// guarded is a catalog as the planner sees it for one role.
type guarded struct {
	planner.Schema
	cat  *catalog.Catalog
	role catalog.RoleID
}

// SchemaFor is Schema for a statement, which can name only what its role may use.
func (c *Core) SchemaFor(env *funcs.Env) planner.Schema { return c.guard(c.Catalog(), env) }

func (c *Core) guard(cat *catalog.Catalog, env *funcs.Env) planner.Schema {
	return &guarded{Schema: c.schemaOf(cat), cat: cat, role: actorOf(env).Role}
}

func (g *guarded) Permit(p catalog.Privilege, o *catalog.Object) error {
	return g.cat.Permit(g.role, p, o)
}

func (g *guarded) Call(call planner.TableCall) (*catalog.Object, error) {
	if call.Name != "live" && !call.InView {
		if err := g.cat.PermitSuperuser(g.role, "read the server's files"); err != nil {
			return nil, err
		}
	}
	return g.Schema.Call(call)
}

// claim gives a new object its owner, if a role may create it. One that takes the
// place of an old one keeps that one's owner and grants.
func claim(cat *catalog.Catalog, role catalog.RoleID, o, old *catalog.Object) error {
	if err := cat.PermitCreate(role); err != nil {
		return err
	}
	if o.Owner = role; old == nil {
		return nil
	}
	o.Owner = old.Owner
	return cat.PermitOwner(role, old)
}

func (d *definition) changeRoles(stmt cql.Statement) error {
	roles, notices, err := access.Change(d.cat, d.actor, stmt)
	if err != nil {
		return err
	}
	d.Notices = append(d.Notices, notices...)
	return d.sequence(func(e *journal.Entry) error {
		e.Roles = roles
		return nil
	})
}

// permitAlter keeps what reaches outside the server to superusers, whoever owns it.
func (d *definition) permitAlter(o *catalog.Object, actions []cql.AlterAction) error {
	connects := func(options []cql.Option) bool {
		return slices.ContainsFunc(options, func(o cql.Option) bool { return o.Name == "connector" })
	}
	outside := connects(o.Options) || o.Kind == catalog.Source || o.Kind == catalog.Sink || o.Kind == catalog.Cache
	for _, action := range actions {
		if set, ok := action.(*cql.SetOptions); outside || ok && connects(set.Options) {
			return d.cat.PermitSuperuser(d.actor.Role, "alter what has a connector")
		}
	}
	return nil
}

func (d *definition) setOwner(old *catalog.Object, action *cql.SetOwner) error {
	role, err := d.actor.Find(d.cat.Roles(), action.Role)
	if err != nil {
		return err
	}
	if err := access.MustActFor(d.cat.Roles(), d.actor.Role, role); err != nil {
		return sqlerr.From(err).At(action.Role.Pos())
	}
	o := old.Clone()
	o.Owner = role.ID
	return d.define(journal.Define{Object: o})
}

// reader is a role that goes on reading some relations after its statement has begun.
type reader struct {
	role  catalog.RoleID
	reads []catalog.ID
	// permitted is the catalog in which it was last allowed to.
	permitted *catalog.Catalog
}

// permit fails once the role has lost a privilege that it needs.
func (r *reader) permit(cat *catalog.Catalog) error {
	if cat == r.permitted {
		return nil
	}
	for _, id := range r.reads {
		if o := cat.ByID(id); o != nil && o.Relation() {
			if err := cat.Permit(r.role, catalog.Select, o); err != nil {
				return err
			}
		}
	}
	r.permitted = cat
	return nil
}
