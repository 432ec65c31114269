package rewrite

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/planner/plan"
)

// noteKeys marks the streams whose keys can be computed apart, on several cores.
// The rows of a step must come in one order however that is done, so where a step
// may have several keys they are sorted by them.
func noteKeys(n plan.Node) bool {
	s, ok := n.(*plan.ToStream)
	if !ok || s.Emit != plan.Istream && s.Emit != plan.Dstream || len(s.Difference) > 0 || !keepsByKey(s) {
		return true
	}
	output := setOf(s.Output)
	if slices.ContainsFunc(s.Order, func(k plan.SortKey) bool { return k.Expr.Op != expr.OpColumn || !output[k.Expr.Column] }) ||
		plan.Has(s, func(scan *plan.Scan) bool { return !hasOwnEvents(scan.Object) }) {
		return true
	}
	sorted := !oneKeyPerStep(s)
	for _, c := range s.Output {
		places, ok := plan.KeyedBy(s.Input, c.ID)
		if !ok {
			continue
		}
		for scan, ordinal := range places {
			scan.Keys = append(scan.Keys, ordinal)
		}
		if s.Keyed = true; sorted {
			s.Order = append(s.Order, plan.SortKey{Expr: c.Ref()})
		}
	}
	return true
}

// keepsByKey reports whether there is work beneath s that is worth sharing out.
func keepsByKey(s *plan.ToStream) bool {
	return plan.Has(s, func(n plan.Node) bool {
		switch n.(type) {
		case *plan.Aggregate, *plan.Join, *plan.StreamJoin, *plan.Running, *plan.Match, *plan.TopN:
			return true
		}
		return false
	})
}

// oneKeyPerStep reports whether all of a step's rows come of its one event.
func oneKeyPerStep(s *plan.ToStream) bool {
	matches := plan.Has(s, func(*plan.Match) bool { return true })
	return plan.AppendOnly(s.Input) && !matches && !plan.Has(s, func(j *plan.StreamJoin) bool {
		return j.Matching == plan.InBand && j.Kind != plan.Inner && j.Kind != plan.Semi
	})
}

// hasOwnEvents reports whether each row of o is a step to itself, with no order
// within a step that sorting could upset.
func hasOwnEvents(o *catalog.Object) bool {
	return o.Kind == catalog.Stream && o.Query == nil && !o.Timing.Routed && !o.System()
}
