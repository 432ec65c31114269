package rewrite

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/planner/plan"
)

// pruneMatch drops the measures and earlier values that nothing needs, and returns
// the columns that n still reads.
func pruneMatch(n *plan.Match, needed columnSet) columnSet {
	n.Keep = needed.only(n.Keep)
	n.Measures = slices.DeleteFunc(n.Measures, func(t plan.MatchTerm) bool { return !needed[t.ID] })
	read := setOf(n.Keep)
	for _, e := range n.Exprs() {
		read.add(*e)
	}
	n.Lags = slices.DeleteFunc(n.Lags, func(l plan.MatchLag) bool { return !read[l.ID] })
	for _, l := range n.Lags {
		read[l.Of.ID] = true
	}
	return read
}

// blamePatterns makes a notice of unbounded state speak of a row pattern, if one
// is a cause.
func blamePatterns(root plan.Node, notice *sqlerr.Notice) {
	plan.Walk(root, func(n plan.Node) bool {
		switch m, ok := n.(*plan.Match); {
		case ok && m.Lingers():
			notice.Detail = "A row pattern keeps a partial match for as long as an event could still complete it."
			notice.Hint = "Limit its time after the pattern, as in PATTERN (a b) WITHIN 1 HOUR."
		case ok && m.KeepsKeys():
			notice.Detail = "MATCH_NUMBER(), and a PREV that can read before the match, keep something for every key ever seen."
			notice.Hint = "That is little unless keys keep changing. In place of such a PREV, begin the pattern with one more variable."
		}
		return true
	})
}
