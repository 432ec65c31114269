package explain

import (
	"strings"
	"time"

	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/rowpattern"
	"github.com/freshet-sql/freshet/planner/plan"
)

var skipNames = [...]string{
	plan.SkipPastLast: "PAST LAST ROW", plan.SkipToNext: "TO NEXT ROW", plan.SkipToFirst: "TO FIRST ", plan.SkipToLast: "TO LAST ",
}

func match(n *plan.Match) (string, details) {
	variables := make([]string, len(n.Variables))
	for i, v := range n.Variables {
		variables[i] = v.Name
	}
	set := func(s rowpattern.Set) string { return list(s, func(v int) string { return variables[v] }) }
	term := func(t plan.MatchTerm) string {
		text := t.Name
		if t.Kind == plan.AggregateTerm {
			if text = aggregate(t.AggCall); len(t.Of) > 0 {
				text += " of " + set(t.Of)
			}
		}
		if t.Final {
			return "FINAL " + text
		}
		return text
	}
	tracked := map[expr.ColumnID]*expr.Expr{}
	for _, t := range n.Tracked {
		tracked[t.ID] = expr.Col(t.ID, term(t), t.Type)
	}
	d := details{}.ordering(n.Partition, nil)
	for _, v := range n.Variables {
		if !v.Cond.IsBool(true) {
			d = d.expr("Define "+v.Name, v.Cond.Substitute(tracked))
		}
	}
	name := []string{"Match (" + n.Pattern.Format(variables) + ")"}
	if n.AllRows {
		name = append(name, "all rows")
	}
	if n.Unmatched {
		name = append(name, "with unmatched rows")
	}
	if n.Timeouts {
		name = append(name, "with timeouts")
	}
	return strings.Join(name, ", "), d.with("Measures", list(n.Measures, term)).with("Skip", skipNames[n.Skip]+set(n.SkipTo))
}

// matchState is streamJoinState for a row pattern.
func matchState(n *plan.Match) (kept, limit string) {
	kept, limit = "partial matches and their events", "the pattern's length"
	if n.KeepsKeys() {
		kept += ", and the last events or a count of every key ever seen"
	}
	if n.Within > 0 {
		limit = "WITHIN " + time.Duration(n.Within).String()
	}
	return kept, limit
}
