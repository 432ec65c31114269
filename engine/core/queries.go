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
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner"
	"github.com/freshet-sql/freshet/planner/plan"
)

func (d *definition) createAs(ctx context.Context, s *cql.CreateAs) error {
	o, old, err := d.name(s.Create, catalog.KindOf(s.Kind), true)
	if o == nil {
		return err
	}
	options := d.options
	if options.Mode = flow.Mode(o.Kind); o.Kind == catalog.Table {
		options.Params = d.params
	}
	p, err := planner.Query(s.Query, options)
	if err != nil {
		return err
	}
	d.Notices = append(d.Notices, p.Notices...)
	if err := define.FromQuery(o, s, p, options.Env.Location()); err != nil {
		return err
	}
	if o.Kind == catalog.Table {
		return d.createTableAs(ctx, o, p, s.NoData)
	}
	if old != nil {
		if err := define.Replaceable(d.cat, old, o); err != nil {
			return err
		}
	}
	if o.Kind == catalog.View {
		return d.createView(o)
	}
	if placed, err := d.place(ctx, o, old, s.Query); placed {
		return err
	}
	return d.createRunning(ctx, o, p)
}

func (d *definition) createTableAs(ctx context.Context, o *catalog.Object, p *plan.Plan, noData bool) error {
	rows := vec.NewChunk(o.Types())
	if !noData {
		if err := d.collect(ctx, p, rows); err != nil {
			return err
		}
	}
	d.Rows = int64(rows.N)
	return d.define(journal.Define{Object: o, Rows: rows})
}

func (d *definition) collect(ctx context.Context, p *plan.Plan, dst *vec.Chunk) error {
	if err := d.AwaitLookups(ctx, p); err != nil {
		return err
	}
	snapshot, err := d.txn.Read(ctx, p, actorOf(d.options.Env).Role)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	d.Notices = append(d.Notices, snapshot.Notices()...)
	result, err := exec.Once(ctx, p, exec.Options{Env: d.options.Env, Budget: d.budget}, snapshot)
	if err != nil {
		return err
	}
	defer result.Close()
	meter := d.budget.Meter()
	defer meter.Release()
	for {
		rows, err := result.Next()
		if rows == nil || err != nil {
			return err
		}
		dst.AppendRange(rows, 0, rows.N)
		if err := meter.Hold(dst.Size()); err != nil {
			return err
		}
	}
}

// createView defines a view or a routine. The running queries that have an earlier
// one written out in their plans will start again, so they must be able to.
func (d *definition) createView(o *catalog.Object) error {
	if err := d.replaceable(o); err != nil {
		return err
	}
	cat := d.cat.With(o)
	return d.sequence(func(e *journal.Entry) error {
		for _, dependant := range cat.Dependants(o.ID) {
			if dependant.Query == nil {
				continue
			}
			p, _, err := flow.Plan(dependant, d.schemaOf(cat))
			if err == nil && dependant.Running() {
				err = d.startable(dependant, p)
			}
			if err == nil && dependant.Kind == catalog.Stream && plan.LooksUp(p.Root) {
				err = sqlerr.Unsupported("replacing a view under a stream that looks up in a cache", "Replace the stream itself, or drop it first.")
			}
			if err != nil {
				return broken(err, dependant, o)
			}
		}
		e.Defines = []journal.Define{{Object: o}}
		return d.routable(o)
	})
}

// continuable says whether a continuous query may read all that a plan scans.
func (c *Core) continuable(p *plan.Plan, logged bool) error {
	for _, o := range flow.Scanned(p) {
		if _, ok := c.system[o.ID]; ok {
			return sqlerr.Unsupported(fmt.Sprintf("a continuous query of %s.%s", o.Schema, o.Name), "Read it with a plain SELECT.")
		}
		if o.File != nil && logged && c.options.Log != nil {
			return sqlerr.Unsupported("a file in a stored continuous query",
				"The file might differ after a restart. Load it into a table or a stream first.")
		}
	}
	return c.unmerged(flow.Scanned(p))
}

// startable says whether an object's query could start now. The lock is held.
func (d *definition) startable(o *catalog.Object, p *plan.Plan) error {
	if err := d.continuable(p, true); err != nil {
		return err
	}
	pins, err := d.state.Pin(p)
	if err != nil {
		return err
	}
	return refuseGap(pins, p, o.Query.History)
}

// refuseGap keeps a continuous query from being partial unless it asks to be.
func refuseGap(pins *flow.Pins, p *plan.Plan, h catalog.History) error {
	if s := pins.Gap(p); s != nil && h == catalog.WholeHistory {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "%s", gapText(s)).
			WithHint("Say WITH (history = 'partial') to start from what is retained, or WITH (history = 'none') to start with the next event.")
	}
	return nil
}

func (d *definition) createRunning(ctx context.Context, o *catalog.Object, p *plan.Plan) error {
	if err := d.mergeFor(ctx, flow.Scanned(p)); err != nil {
		return err
	}
	d.Notices = append(d.Notices, waitNotices(d.cat, p)...)
	err := d.sequence(func(e *journal.Entry) error {
		e.Begin = o
		return d.startable(o, p)
	})
	if err != nil {
		return err
	}
	q := d.state.Building() // only the holder of the DDL lock changes it
	if err = d.catchUp(ctx, q); err == nil {
		err = d.takeOn(ctx, q)
	}
	if err != nil {
		// If this fails too, the next Begin or the next Open abandons the query.
		_ = d.sequence(func(e *journal.Entry) error {
			e.Abandon = true
			return nil
		})
	}
	return err
}

// catchUps bounds how often a new query chases the log before writers wait for it.
const catchUps = 8

// catchUp runs a new query over its history, and over most of what comes
// meanwhile, without the lock.
func (c *Core) catchUp(ctx context.Context, q *flow.Query) error {
	meter := c.budget.Meter()
	q.Meter(meter)
	defer meter.Release()
	defer q.Meter(nil)
	for left := catchUps + len(q.Lookups()); left > 0; left-- {
		var rounds []flow.Round
		err := c.locked(func() (err error) {
			rounds, err = q.Missed()
			return err
		})
		if err != nil || len(rounds) == 0 {
			return err
		}
		if err := q.CatchUp(ctx, rounds); err != nil {
			return err
		}
		if full, err := c.answerAside(ctx, q); err != nil {
			return err
		} else if full {
			left++
		}
	}
	return nil
}

// waitNotices warns of each stream that could hold a query back for ever.
func waitNotices(cat *catalog.Catalog, p *plan.Plan) []sqlerr.Notice {
	var origins []catalog.ID
	for _, o := range flow.Scanned(p) {
		origins = append(origins, o.Origins...)
	}
	slices.Sort(origins)
	if origins = slices.Compact(origins); len(origins) < 2 {
		return nil
	}
	var notices []sqlerr.Notice
	for _, id := range origins {
		if s := cat.ByID(id); s != nil && s.Policy.IdleTimeout == 0 && !s.Timing.Routed {
			notices = append(notices, sqlerr.Notice{
				Code:    sqlerr.SuccessfulCompletion,
				Message: fmt.Sprintf("this query waits whenever stream %q is quiet, which has no idle_timeout", s.Name),
				Hint:    fmt.Sprintf("Use ALTER STREAM %s SET (idle_timeout = '1 minute'), or ADVANCE STREAM.", cql.QuoteIdent(s.Name)),
			})
		}
	}
	return notices
}
