package core

import (
	"context"
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core/define"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/planner"
	"github.com/freshet-sql/freshet/planner/plan"
)

const oneWriter = "A stream has one kind of writer: routers, or else clients and sources."

func (d *definition) createRouter(ctx context.Context, s *cql.CreateRouter) error {
	o, _, err := d.name(s.Create, catalog.Router, true)
	if o == nil {
		return err
	}
	options := d.options
	options.Mode = flow.Mode(o.Kind)
	p, err := planner.Query(s.Query, options)
	if err != nil {
		return err
	}
	routes, err := planner.Routes(s, nil, options)
	if err != nil {
		return err
	}
	// A router takes over a stream's time, and replaces a table's rows.
	for _, t := range routes.Targets {
		if err := d.cat.PermitOwner(d.actor.Role, t.Object); err != nil {
			return err
		}
	}
	if err := define.Router(o, s, p, routes, options.Env.Location()); err != nil {
		return err
	}
	if err := define.Acyclic(d.cat, o); err != nil {
		return err
	}
	if err := d.routeFrom(ctx, p, routes.Targets); err != nil {
		return err
	}
	d.Notices = slices.Concat(d.Notices, p.Notices, waitNotices(d.cat, p))
	return d.sequence(func(e *journal.Entry) error {
		e.Defines = []journal.Define{{Object: o}}
		for _, t := range routes.Targets {
			if t.Object.Kind == catalog.Stream {
				if err := d.adopt(t, o, p); err != nil {
					return err
				}
			}
		}
		return d.startable(o, p)
	})
}

// adopt says whether a stream can take its events and its time from a router, and
// whether what reads the stream can follow. The lock is held.
func (d *definition) adopt(t plan.Target, router *catalog.Object, p *plan.Plan) error {
	old := t.Object
	if _, closed := d.state.Frontier(old.ID); closed {
		return streamClosed(old)
	}
	for _, o := range d.cat.Objects() {
		if o.Kind == catalog.Source && o.Into == old.ID {
			return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "a router cannot write to stream %q, which source %q feeds", old.Name, o.Name).
				WithDetail(oneWriter).WithHint("Route into a new stream, and read both with UNION ALL.")
		}
	}
	s, err := d.state.Retimed(t, router.ID, exec.Clocked(p), p.TimeType)
	if err != nil || flow.SameTime(s, old) {
		return err
	}
	if column := old.Timing.Column; column >= 0 && s.Timing.Column < 0 {
		d.Notices = append(d.Notices, sqlerr.Notice{
			Code:    sqlerr.SuccessfulCompletion,
			Message: fmt.Sprintf("stream %q takes its time from the router's input, and no longer from column %q", s.Name, s.Columns[column].Name),
			Hint:    "element_time shows it.",
		})
	}
	cat := d.cat.With(s)
	for _, o := range d.cat.Downstream(func(*catalog.Object) bool { return false }, s.ID) {
		if _, _, err := flow.Plan(o, d.schemaOf(cat)); err != nil {
			return broken(err, o, s)
		}
		if o.Running() {
			now, _, err := flow.Plan(o, d.schemaOf(d.cat))
			if err == nil {
				err = d.startable(o, now)
			}
			if err != nil {
				return broken(err, o, s)
			}
		}
	}
	return nil
}

// broken returns the error of a stored definition that a change would break.
func broken(err error, dependant, changed *catalog.Object) error {
	placeless := *sqlerr.From(err)
	placeless.Position = 0
	return placeless.WithWhere("%s, which depends on the %s", define.Describe(dependant), changed.Kind)
}

// routable says whether every router could go on once an object has changed.
func (d *definition) routable(changed *catalog.Object) error {
	cat, old := d.cat.With(changed), d.cat.ByID(changed.ID)
	for _, o := range cat.Objects() {
		if o.Routing == nil || old == nil {
			continue
		}
		if o.Feeds(old.ID) && len(changed.Uniques) != len(old.Uniques) {
			return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "cannot add a key to table %q while router %q writes to it", old.Name, o.Name).
				WithHint("Drop the router, add the key, and create the router again.")
		}
		if _, err := flow.Routes(o, d.schemaOf(cat)); err != nil {
			return broken(err, o, changed)
		}
	}
	return nil
}

// unrouted fails if routers write to a stream. The lock is held.
func (c *Core) unrouted(s *catalog.Object) error {
	if router := c.state.Router(s.ID); router != nil {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "stream %q is fed by router %q", s.Name, router.Name).
			WithDetail(oneWriter).WithHint("It follows the router's input: write to that, advance it or close it.")
	}
	return nil
}
