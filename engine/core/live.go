package core

import (
	"context"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core/define"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/planner"
	"github.com/freshet-sql/freshet/planner/plan"
)

// LiveView is the materialized view that a call of freshet.live asks for.
type LiveView struct {
	Name  cql.ObjectName
	Query *cql.Query
}

// DescribeLive returns the view that Live would, without creating it.
func (c *Core) DescribeLive(v LiveView, env *funcs.Env) (*catalog.Object, error) {
	cat := c.Catalog()
	if o := v.in(cat); o != nil {
		return o, nil
	}
	o, _, err := c.planLive(cat, v, env)
	return o, err
}

// Live returns a view, which it first creates or replaces if need be. Of many
// who ask at once one does that, and a view that is there takes no lock.
func (c *Core) Live(ctx context.Context, v LiveView, env *funcs.Env) (o *catalog.Object, notices []sqlerr.Notice, err error) {
	if o = v.in(c.Catalog()); o != nil {
		return o, nil, nil
	}
	if c.is(flow.Front) {
		return c.liveAtHome(ctx, v, env)
	}
	d := &definition{Core: c, txn: &Txn{core: c}, actor: actorOf(env)} // the view is no part of the reader's transaction
	err = c.exclusively(ctx, func(ctx context.Context) error {
		d.cat = c.Catalog()
		if o = v.in(d.cat); o != nil {
			return nil
		}
		made, p, err := c.planLive(d.cat, v, env)
		if err != nil {
			return err
		}
		o, d.Notices = made, p.Notices
		return d.createRunning(ctx, o, p)
	})
	return o, d.Notices, err
}

// in returns the materialized view that has v's name and query, or nil.
func (v LiveView) in(cat *catalog.Catalog) *catalog.Object {
	o, err := cat.Resolve(v.Name)
	if err != nil || o.Kind != catalog.MaterializedView || cat.QueryText(o.Query) != cat.QueryText(&catalog.Query{Body: v.Query}) {
		return nil
	}
	return o
}

func (c *Core) planLive(cat *catalog.Catalog, v LiveView, env *funcs.Env) (*catalog.Object, *plan.Plan, error) {
	stmt := &cql.CreateAs{Create: cql.Create{Name: v.Name, OrReplace: true}, Kind: cql.MaterializedViewObject, Query: v.Query}
	o, old, err := define.Name(cat, stmt.Create, catalog.MaterializedView)
	if err != nil {
		return nil, nil, err
	}
	if old != nil && !old.Query.Live {
		return nil, nil, define.Taken(old.Name).WithDetail("It has another query, and freshet.live replaces only the views that it has made.").
			WithHint("Choose another name, or use CREATE OR REPLACE MATERIALIZED VIEW.")
	}
	if err := claim(cat, actorOf(env).Role, o, old); err != nil {
		return nil, nil, err
	}
	own := *env
	own.Params = nil // they are those of the statement that reads the view
	p, err := planner.Query(v.Query, planner.Options{Schema: c.guard(cat, env), Env: &own, Mode: planner.MaterializedView})
	if err != nil {
		return nil, nil, err
	}
	if err := define.FromQuery(o, stmt, p, env.Location()); err != nil {
		return nil, nil, err
	}
	if o.Query.Live = true; old != nil {
		err = define.Replaceable(cat, old, o)
	}
	return o, p, err
}
