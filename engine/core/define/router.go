package define

import (
	"slices"
	"strings"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core/order"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/plan"
)

// Router fills in a router, given the plans of its query and of its branches.
func Router(o *catalog.Object, stmt *cql.CreateRouter, p *plan.Plan, routes *plan.Routes, zone *time.Location) error {
	for _, c := range p.Root.Columns() {
		o.Columns = append(o.Columns, catalog.Column{Name: c.Name, Type: c.Type})
	}
	o.Query = &catalog.Query{Body: stmt.Query, Refs: p.Refs, Zone: zone.String(), History: catalog.NoHistory}
	o.Routing = &catalog.Routing{Statement: stmt, Refs: routes.Refs}
	for _, t := range routes.Targets {
		o.Routing.Targets = append(o.Routing.Targets, t.Object.ID)
	}
	return Known(stmt.Options)
}

// Acyclic fails if a definition would let rows come back to where they have been.
func Acyclic(cat *catalog.Catalog, o *catalog.Object) error {
	reached := cat.With(o).Downstream(catalog.AnyTarget, o.ID)
	if !slices.Contains(reached, o) {
		return nil
	}
	var read []string
	for _, r := range reached {
		if o.Reads(r.ID) {
			read = append(read, Describe(r))
		}
	}
	return sqlerr.New(sqlerr.InvalidRecursion, "%s %q would feed itself", o.Kind, o.Name).
		WithDetail("Its output reaches %s, which it reads.", strings.Join(read, " and ")).
		WithHint("Route into a new stream, and read both with UNION ALL.")
}

// Routed returns a stream as it is once a router gives it its time. That is the
// clock's, or else the stream is an origin of its own. Its time column stays one
// only if it will agree with that time. shown is the type for element_time.
func Routed(t plan.Target, clocked bool, shown types.Type) *catalog.Object {
	s := t.Object.Clone()
	if err := Stream(s); err != nil {
		panic(err) // it was created with these options
	}
	timing := s.Timing
	if timing.Routed = true; timing.Column >= 0 && !clocked {
		unit := int64(time.Microsecond)
		if s.Columns[timing.Column].Type.IsInteger() {
			unit = order.Unit(s)
		}
		if given := t.Units[timing.Column]; given == unit || given == plan.AnyUnit {
			return s
		}
	}
	timing.Column, timing.Type, timing.Sparse, s.Origins = -1, shown, clocked, []catalog.ID{s.ID}
	if clocked {
		s.Origins[0] = catalog.Arrival
	}
	return s
}
