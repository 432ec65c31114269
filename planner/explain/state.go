package explain

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/windows"
)

// state says what a node keeps in a continuous query and what bounds that, or
// nothing if it keeps nothing. strategy is that of the aggregation above it.
func state(n plan.Node, strategy plan.Strategy) string {
	var what, limit string
	switch n := n.(type) {
	case *plan.StreamJoin:
		what, limit = streamJoinState(n)
	case *plan.Match:
		what, limit = matchState(n)
	case *plan.CacheLookup:
		return "the events that wait for an answer"
	case *plan.Sample:
		what, limit = sampleState(n.Spec)
	default:
		what, limit = kept(n, strategy), bound(n)
	}
	switch {
	case what == "":
		return ""
	case plan.Unbounded(n):
		return what + "; unbounded"
	}
	return what + "; bounded by " + limit
}

func kept(n plan.Node, strategy plan.Strategy) string {
	switch n := n.(type) {
	case *plan.Window:
		switch {
		case n.Spec.Kind == windows.Unbounded || strategy == plan.Periods:
			return ""
		case strategy == plan.Panes:
			return "a partial result for each group and pane"
		case strategy == plan.Bars:
			return "each group's result, shown and to come"
		case plan.KeepsKeys(n):
			return "the last rows of every key ever seen"
		}
		return "the window's rows"
	case *plan.Aggregate:
		if n.Strategy == plan.Bars {
			return ""
		}
		if plan.KeepsValues(n) {
			return "a result and the values it is made of, for each group"
		}
		return "a result for each group"
	case *plan.Join:
		if n.Probe {
			return "the rows of the second input"
		}
		return "the rows of both inputs"
	case *plan.TopN:
		if plan.AppendOnly(n.Input) {
			return "the leading rows"
		}
		return "its input's rows, in order"
	case *plan.Running:
		if n.Frame.Far == plan.Forever && n.Frame.Near == 0 {
			return "a result for each partition"
		}
		return "a result and the latest events of each partition"
	case *plan.Over:
		return "its input's rows"
	case *plan.Bounds:
		if !n.OverBars() {
			return "its input's rows"
		}
	case *plan.ToStream:
		switch {
		case n.Emit == plan.Rstream:
			return "the result"
		case len(n.Difference) > 0:
			return "a count for each value of the difference"
		}
	}
	return ""
}

// bound names the windows and relations whose sizes limit the state of n.
func bound(n plan.Node) string {
	var limits []string
	switch n := n.(type) {
	case *plan.Aggregate:
		if len(n.Keys) == 0 && !plan.KeepsValues(n) {
			return "its one group"
		}
	case *plan.TopN:
		if plan.AppendOnly(n.Input) && len(n.Partition) == 0 {
			return "its limit"
		}
	case *plan.Running:
		return "its frame"
	case *plan.Join:
		if n.Probe {
			return bound(n.Right)
		}
	}
	plan.Walk(n, func(n plan.Node) bool {
		limit := ""
		switch n := n.(type) {
		case *plan.Window:
			if n.Spec.Kind != windows.Unbounded {
				limit = window(n)
			}
		case *plan.Scan:
			if n.Object.Kind != catalog.Stream {
				limit = "the size of " + n.Object.Name
			}
		}
		if limit != "" && !slices.Contains(limits, limit) {
			limits = append(limits, limit)
		}
		return limit == ""
	})
	if len(limits) == 0 {
		return "its input"
	}
	return strings.Join(limits, " and ")
}
