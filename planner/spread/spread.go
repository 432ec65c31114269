// Package spread decides where in a cluster a plan runs: in each partition, in each
// partition and then once more on their results, or whole in one place. It is not API.
package spread

import (
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/aggs"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/windows"
)

// Placement is where a plan runs. With no Part it runs whole.
type Placement struct {
	// Part runs in each of so many partitions.
	Part       *plan.Plan
	Partitions int
	// Keys are the columns of Part's result that tell which partition a row is of.
	Keys []int
	// Top, if set, runs once. It reads the results of Part, together, as Partial.
	Top     *plan.Plan
	Partial *catalog.Object
	// Why says what keeps the plan from running in the partitions alone.
	Why string
}

// String returns the line that EXPLAIN shows.
func (p Placement) String() string {
	switch {
	case p.Part == nil:
		return "Placement: whole on one node, because " + p.Why
	case p.Why == "":
		return fmt.Sprintf("Placement: in each of %d partitions", p.Partitions)
	}
	return fmt.Sprintf("Placement: in each of %d partitions, and merged in a second stage, because %s", p.Partitions, p.Why)
}

// Reads reports whether a plan reads anything that is partitioned.
func Reads(p *plan.Plan) bool {
	return plan.Has(p.Root, func(s *plan.Scan) bool { return s.Object.Spread != nil })
}

// Place decides for a plan, which it leaves as it is. The partial results of the
// continuous query that has an ID are those of the object that has its negative.
func Place(p *plan.Plan, id catalog.ID) Placement {
	if !Reads(p) {
		return Placement{Why: "it reads nothing that is partitioned"}
	}
	whole := shareOf(p.Root)
	if whole.spread() && p.Continuous {
		placed := Placement{Part: p, Partitions: whole.partitions}
		for i, c := range p.Root.Columns() {
			if slices.Contains(whole.keys, c.ID) {
				placed.Keys = append(placed.Keys, i)
			}
		}
		return placed
	}
	placed := split(p, id)
	placed.Why = whole.why
	switch {
	case p.Continuous:
	case placed.Part != nil && !portable(placed.Part.Root):
		return Placement{Why: "it depends on the session, or on a window's present moment"}
	case placed.Part == nil && whole.spread():
		placed.Why = "it gives rows in the order of time"
	}
	return placed
}

// portable reports whether part of a one-shot query gives the same wherever it runs.
func portable(n plan.Node) bool {
	return Closable(n) && !plan.Has(n, func(n plan.Node) bool {
		if w, ok := n.(*plan.Window); ok && w.Spec.Kind != windows.Unbounded && w.Spec.Kind != windows.Slid {
			return true
		}
		for _, e := range n.Exprs() {
			if (*e).Volatility() != funcs.Immutable {
				return true
			}
		}
		return slices.ContainsFunc(aggregatesOf(n), heedsSession)
	})
}

// heedsSession reports whether an aggregate may read its session's settings, as one
// that writes a time as JSON does, or one that was written in SQL.
func heedsSession(f *aggs.Func) bool {
	return f != nil && f.Ordered && (!aggs.Is(f.Name) || f.Result == types.JSON || f.Result == types.JSONB)
}

// aggregatesOf returns what a node calls, with nil for a call that is of no aggregate.
func aggregatesOf(n plan.Node) (list []*aggs.Func) {
	var calls []plan.AggCall
	switch n := n.(type) {
	case *plan.Aggregate:
		calls = n.Calls
	case *plan.Running:
		calls = n.Calls
	case *plan.Match:
		for _, term := range n.Measures {
			calls = append(calls, term.AggCall)
		}
	case *plan.Over:
		for _, c := range n.Calls {
			list = append(list, c.Agg)
		}
	}
	for _, c := range calls {
		list = append(list, c.Func)
	}
	return list
}

// Closable reports whether each window that outlasts its stream can tell, in a partition,
// when the last event of all was: it must be of a stream that is written to, on event time.
func Closable(n plan.Node) bool {
	return !plan.Has(n, func(w *plan.Window) bool {
		return w.Spec.Outlasts() && plan.Has(w.Input, func(n plan.Node) bool {
			switch n := n.(type) {
			case *plan.Project:
				return false
			case *plan.Scan:
				return n.Object.Query != nil || n.Object.Timing.Column < 0
			}
			return true
		})
	})
}
