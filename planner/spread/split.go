package spread

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/planner/plan"
)

// split cuts a plan in two above the most that partitions can do, if that is worth
// anything and what is left depends on neither the order of rows nor on windows.
func split(whole *plan.Plan, id catalog.ID) Placement {
	top := new(*whole)
	var above []*plan.Node // the places of copies of the nodes above the cut
	cut := &top.Root
	for !shareOf(*cut).spread() {
		n := secondStage(*cut)
		if n == nil {
			return Placement{}
		}
		*cut = n
		above, cut = append(above, cut), n.Inputs()[0]
	}
	part, partitions := *cut, shareOf(*cut).partitions
	reduced := plan.Has(part, func(*plan.Aggregate) bool { return true })
	if len(above) > 0 {
		switch n := (*above[len(above)-1]).(type) {
		case *plan.Aggregate:
			if first, input := splitAggregate(top, n, above); first != nil {
				part, cut, reduced = first, input, true
			}
		case *plan.TopN:
			if n.Limit != nil && n.Offset == nil {
				part, reduced = new(*n), true
			}
		}
	}
	for at := &top.Root; at != cut; at = (*at).Inputs()[0] {
		switch n := (*at).(type) {
		case *plan.Aggregate:
			n.Strategy = plan.Retracting
		case *plan.Bounds:
			return Placement{}
		}
	}
	if !reduced || len(part.Columns()) == 0 {
		return Placement{}
	}
	placed := Placement{Part: new(*top), Partitions: partitions, Top: top, Partial: partial(whole, part, id)}
	scan := &plan.Scan{Object: placed.Partial, Cols: part.Columns()}
	for i := range scan.Cols {
		scan.Ordinals = append(scan.Ordinals, i)
	}
	if *cut, placed.Part.Root = scan, part; whole.Continuous {
		placed.Part.Root = &plan.ToStream{Input: part, Emit: plan.Net, Output: part.Columns()}
	}
	return placed
}

// secondStage returns a copy of a node that could run on partial results, or nil.
func secondStage(n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Filter:
		return new(*n)
	case *plan.Project:
		return new(*n)
	case *plan.Bounds:
		return new(*n)
	case *plan.TopN:
		if len(n.Order) > 0 {
			return new(*n)
		}
	case *plan.Aggregate:
		if !slices.ContainsFunc(n.Calls, func(c plan.AggCall) bool { return c.Func.Ordered }) {
			return new(*n)
		}
	case *plan.ToStream:
		if n.Emit != plan.Rstream {
			return new(*n)
		}
	}
	return nil
}

// partial returns the relation that holds a first stage's results.
func partial(whole *plan.Plan, part plan.Node, id catalog.ID) *catalog.Object {
	o := &catalog.Object{ID: -id, Name: "partitions", Kind: catalog.Table}
	if whole.Continuous {
		o.Kind, o.Origins = catalog.MaterializedView, []catalog.ID{id}
	}
	for _, c := range part.Columns() {
		o.Columns = append(o.Columns, catalog.Column{Name: c.Name, Type: c.Type})
	}
	return o
}
