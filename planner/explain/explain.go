// Package explain writes a plan as EXPLAIN shows it: a line for each operator,
// above its inputs, with the state that it keeps and what bounds that. It is not
// API.
package explain

import (
	"fmt"
	"strings"

	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/windows"
)

// Stats is what a running operator has done and what it keeps.
type Stats struct {
	Rows                  int64
	StateRows, StateBytes int
}

// Lines returns the text of a plan. stats is nil unless the plan has run.
func Lines(p *plan.Plan, stats func(plan.Node) (Stats, bool)) []string {
	w := &writer{stats: stats}
	w.node(p.Root, place{live: p.Continuous}, 0)
	return w.lines
}

type writer struct {
	stats func(plan.Node) (Stats, bool)
	lines []string
}

// place is what a node's description depends on besides the node.
type place struct {
	// live is set if the node follows changes, and does not run once.
	live bool
	// strategy is that of the aggregation which the node feeds, if any.
	strategy plan.Strategy
}

func (w *writer) node(n plan.Node, at place, depth int) {
	indent, arrow := "", ""
	if depth > 0 {
		indent, arrow = strings.Repeat(" ", 6*depth-4), "->  "
	}
	switch n.(type) {
	case *plan.Window, *plan.ToStream:
		at.live = true
	}
	if all, ok := n.(*plan.Window); ok && all.Spec.Kind == windows.Unbounded && all.Admit == nil {
		w.node(all.Input, at, depth) // it only marks where a stream is read as a relation
		return
	}
	head, details := describe(n)
	kept := ""
	if at.live {
		kept = state(n, at.strategy)
	}
	if kept != "" {
		details = append(details, "State: "+kept)
	}
	w.lines = append(w.lines, indent+arrow+head+w.figures(n, kept != ""))
	for _, d := range details {
		w.lines = append(w.lines, strings.Repeat(" ", 6*depth+2)+d)
	}
	switch n := n.(type) {
	case *plan.Aggregate:
		at.strategy = n.Strategy
	case *plan.Filter, *plan.Project:
	default:
		at.strategy = plan.Retracting
	}
	for _, input := range plan.InputsOf(n) {
		w.node(input, at, depth+1)
	}
}

func (w *writer) figures(n plan.Node, stateful bool) string {
	if w.stats == nil {
		return ""
	}
	s, ok := w.stats(n)
	switch {
	case !ok:
		return ""
	case stateful || s.StateRows > 0:
		return fmt.Sprintf("  (rows=%d state_rows=%d state_bytes=%d)", s.Rows, s.StateRows, s.StateBytes)
	}
	return fmt.Sprintf("  (rows=%d)", s.Rows)
}
