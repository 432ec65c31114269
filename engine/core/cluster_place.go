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
	"github.com/freshet-sql/freshet/planner/spread"
)

// These are the home engine's part in DDL. On a single server each does nothing.

// copyOrigins returns the origins of the merged copy of an object that has some in a
// partition. It has one, and never the clock, since its rows bring their times along.
func copyOrigins(id catalog.ID, origins []catalog.ID) []catalog.ID {
	if len(origins) > 0 && origins[0] != catalog.Arrival {
		id = origins[0] // which tells the planner the type of its times
	}
	return []catalog.ID{id}
}

// partition spreads a new stream out, if its options say so.
func (d *definition) partition(o *catalog.Object) (err error) {
	if d.member == nil || o.Kind != catalog.Stream {
		return nil
	}
	if o.Spread, err = define.Partitioning(o); o.Spread == nil || err != nil {
		return err
	}
	if key := o.Columns[o.Spread.Keys[0]]; key.Type.HasAliases() {
		return notInCluster(fmt.Sprintf("partitioning by a column of type %s", key.Type),
			"Its equal values can be written differently. Use text, an integer, a uuid or a date.")
	}
	o.Origins = copyOrigins(o.ID, o.Origins)
	return nil
}

// repartition keeps what ALTER makes of a partitioned object like the old.
func (d *definition) repartition(o, old *catalog.Object) error {
	if old.Spread == nil {
		return nil
	}
	if o.Origins = old.Origins; !writesAs(o, old) {
		return notInCluster("adding a column or a constraint to a partitioned stream", "Create another stream, and INSERT ... SELECT into it.")
	}
	return nil
}

// replaceable refuses to replace a view or a routine that partitions have in their plans.
func (d *definition) replaceable(o *catalog.Object) error {
	for _, dependant := range d.cat.Dependants(o.ID) {
		if flow.Partitions(dependant) > 0 {
			return notInCluster(fmt.Sprintf("replacing what partitioned %s depends on", define.Describe(dependant)), "Drop that first, and create it again afterwards.")
		}
	}
	return nil
}

// routeFrom says whether a router may run, and merges what it reads.
func (d *definition) routeFrom(ctx context.Context, p *plan.Plan, targets []plan.Target) error {
	for _, t := range targets {
		if d.member != nil && (t.Object.Kind == catalog.Table || t.Object.Spread != nil) {
			return notInCluster("a router that writes to a table or to a partitioned stream", "Route into a stream that is not partitioned, and make a view of it.")
		}
	}
	return d.mergeFor(ctx, flow.Scanned(p))
}

// place starts a materialized view or a derived stream in the partitions, and reports
// whether it has. One that must run whole is left to the caller.
func (d *definition) place(ctx context.Context, o, old *catalog.Object, q *cql.Query) (bool, error) {
	if d.member == nil {
		return false, nil
	}
	if old != nil && flow.Partitions(old) > 0 {
		if d.cat.Definition(old) == d.cat.With(o).Definition(o) {
			return true, nil
		}
		return true, notInCluster("replacing a query that runs in partitions", "Drop it, and create it again.")
	}
	cat := d.cat
	for _, other := range d.cat.Objects() {
		if other.Spread != nil {
			cat = cat.With(flow.Unmerged(other))
		}
	}
	p, err := planner.Query(q, planner.Options{Schema: d.guard(cat, d.options.Env), Env: d.options.Env, Mode: flow.Mode(o.Kind)})
	if err != nil {
		return true, err
	}
	where := spread.Place(p, o.ID)
	if old != nil && where.Part != nil {
		where = spread.Placement{Why: "it replaces a query that did"}
	}
	if o.Query.Placement = where.String(); where.Part == nil {
		return false, nil
	}
	whole, err := exec.New(p, exec.Options{Env: d.options.Env})
	if err != nil {
		return true, err
	}
	if o.Origins = copyOrigins(o.ID, whole.Origins()); where.Top == nil {
		o.Spread = &catalog.Spread{Partitions: where.Partitions, Keys: where.Keys, Origins: whole.Origins()}
	} else {
		o.Query.Stage, where.Partial.Origins = where.Partitions, o.Origins
	}
	// This also has each partition start before the query does.
	if err := d.callEach(ctx, where.Partitions, &request{Part: &partCall{Plan: where.Part, Check: o}}); err != nil {
		return true, err
	}
	d.Notices = append(d.Notices, waitNotices(cat, p)...)
	err = d.sequence(func(e *journal.Entry) error {
		e.Cluster = &journal.Cluster{Placed: &journal.Placed{Object: o, Partial: where.Partial, Part: where.Part, Top: where.Top}}
		return nil
	})
	if err == nil && opensAtOnce(cat, o) {
		_, _ = d.mergePass(ctx) // so that its first step comes before later writes; it exists whatever this gives
	}
	return true, err
}

// Placement returns the line of EXPLAIN that says where a plan would run, in a cluster.
func (c *Core) Placement(p *plan.Plan, mode planner.Mode) []string {
	if c.member == nil {
		return nil
	}
	where := spread.Place(p, 1)
	if mode == planner.Subscription && where.Part != nil {
		where = spread.Placement{Why: "a subscription's own query reads merged rows; a view or a stream of it would run in partitions"}
	}
	return []string{where.String()}
}

type explainCall struct {
	Object  catalog.ID
	Analyze bool
}

// explainElsewhere is Explain for a front.
func (c *Core) explainElsewhere(o *catalog.Object, analyze bool) (lines []string, err error) {
	r := &request{Explain: &explainCall{o.ID, analyze}}
	if o.Spread == nil {
		home, err := c.call(c.life, HomeEngine, r)
		if err != nil {
			return nil, err
		}
		lines = home.Lines
	}
	if flow.Partitions(o) > 0 {
		first, err := c.call(c.life, 0, r)
		if err != nil {
			return nil, err
		}
		lines = slices.Concat(lines, []string{"In partition 0:"}, first.Lines)
	}
	if o.Query.Placement == "" {
		return append(lines, spread.Placement{Why: "it is a router's, or was made by freshet.live"}.String()), nil
	}
	return append(lines, o.Query.Placement), nil
}

func (c *Core) serveExplain(call *explainCall) (*reply, error) {
	o := c.Catalog().ByID(call.Object)
	if o == nil {
		return nil, sqlerr.New(sqlerr.UndefinedTable, "the query has been dropped")
	}
	lines, err := c.Explain(o, call.Analyze)
	return &reply{Lines: lines}, err
}
