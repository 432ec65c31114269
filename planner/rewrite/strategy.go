package rewrite

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/windows"
)

// dropInstant removes a [NOW] window whose events are only filtered, projected
// and emitted, each once: nothing then comes of their leaving.
func dropInstant(n plan.Node) bool {
	s, ok := n.(*plan.ToStream)
	if !ok || len(s.Difference) > 0 {
		return true
	}
	w, ok := plan.BeneathRowwise(s.Input).(*plan.Window)
	if ok && isInstant(w) && (s.Emit == plan.Istream && sparse(w) || s.Emit == plan.Rstream && len(s.Order) == 0) {
		w.Spec, s.Emit = windows.Spec{Kind: windows.Unbounded}, plan.Istream
	}
	return true
}

// sparse reports whether no event beneath n can enter [NOW] in the step in which
// another leaves, where the two might cancel.
func sparse(n plan.Node) bool {
	streams, ok := 0, true
	plan.Walk(n, func(n plan.Node) bool {
		switch n := n.(type) {
		case *plan.ToStream:
			ok = false
		case *plan.Scan:
			if n.Object.Kind == catalog.Stream {
				streams++
				ok = ok && n.Object.Timing.Sparse
			}
		}
		return ok
	})
	return ok && streams == 1
}

// chooseStrategies tells each aggregation how rows leave it. They do so only if
// live is set: beneath a stream, or in a continuous query.
func chooseStrategies(p *plan.Plan, n plan.Node, live bool) {
	switch n := n.(type) {
	case *plan.Window, *plan.ToStream:
		live = true
	case *plan.Aggregate:
		if n.Strategy = plan.Accumulating; live {
			n.Strategy = strategy(n)
		}
		if n.Strategy == plan.Retracting || !live && !inEventOrder(n.Input) {
			orderByEvents(p, n)
		}
	}
	for _, input := range plan.InputsOf(n) {
		chooseStrategies(p, input, live)
	}
	// New bounds replace every row anyway, so none need be compared with its last.
	if b, ok := n.(*plan.Bounds); ok && live {
		if a, w := b.AggregateBeneath(); a != nil && !a.Always && w.Spec.Tumbles() {
			a.Strategy = plan.Bars
		}
	}
}

func inEventOrder(n plan.Node) bool {
	_, joined := plan.BeneathRowwise(n).(*plan.Join)
	return !joined
}

func strategy(n *plan.Aggregate) plan.Strategy {
	w, ok := plan.BeneathRowwise(n.Input).(*plan.Window)
	switch {
	case plan.AppendOnly(n.Input):
		return plan.Accumulating
	case !ok || w.Spec.Kind == windows.RangeOn:
		return plan.Retracting
	case w.Spec.Kind == windows.Calendar || w.Spec.Kind == windows.CalendarOn:
		return plan.Periods
	case w.Spec.Kind == windows.Slid && n.Input == w &&
		!slices.ContainsFunc(n.Calls, func(c plan.AggCall) bool { return c.Distinct || !c.Func.Mergeable }):
		return plan.Panes
	}
	// Each partition's rows leave in order, so a group's do if it is within one.
	for _, e := range w.Partition {
		if !slices.ContainsFunc(n.Keys, func(k plan.Binding) bool { return k.Expr.Equal(e) }) {
			return plan.Retracting
		}
	}
	return plan.InOrder
}

// orderByEvents breaks the ties of n's order-dependent calls by event number.
func orderByEvents(p *plan.Plan, n *plan.Aggregate) {
	var numbers []*expr.Expr
	for i := range n.Calls {
		call := &n.Calls[i]
		if !call.Func.Ordered || call.Distinct {
			continue
		}
		if numbers == nil {
			numbers = plan.Refs(eventNumbers(p, n.Input))
		}
		for _, e := range numbers {
			call.Order = append(slices.Clip(call.Order), plan.SortKey{Expr: e})
		}
	}
}

// eventNumbers adds to n's result the number of each event that a row is made
// of, and returns those columns.
func eventNumbers(p *plan.Plan, n plan.Node) []plan.Column {
	switch n := n.(type) {
	case *plan.Window:
		if !n.Seq.Used() {
			n.Seq = p.NewColumn("event_number", types.Int8)
		}
		return []plan.Column{n.Seq}
	case *plan.Project:
		numbers := eventNumbers(p, n.Input)
		n.Bindings = slices.Concat(n.Bindings, passing(numbers))
		return numbers
	case *plan.Join:
		if n.Kind == plan.Semi || n.Kind == plan.Anti {
			return eventNumbers(p, n.Left)
		}
		return append(eventNumbers(p, n.Left), eventNumbers(p, n.Right)...)
	case *plan.Filter, *plan.Bounds, *plan.Expand, *plan.Over, *plan.Running, *plan.CacheLookup:
		return eventNumbers(p, plan.InputsOf(n)[0])
	}
	return nil
}
