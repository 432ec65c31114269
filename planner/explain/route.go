package explain

import (
	"strings"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/planner/plan"
)

// Routes describes a router's branches, a line for each.
func Routes(r *plan.Routes) []string {
	lines := []string{"Route to all branches that hold"}
	if r.First {
		lines[0] = "Route to the first branch that holds"
	}
	for _, b := range r.Branches {
		var targets []string
		for _, d := range b.Into {
			targets = append(targets, cql.QuoteIdent(r.Targets[d.Target].Object.Name))
		}
		line := "  Into " + strings.Join(targets, ", ")
		switch {
		case b.Key != nil:
			line += " when " + b.When.String() + ", indexed by " + b.Key.String()
		case b.When != nil:
			line += " when " + b.When.String()
		case len(r.Branches) > 1:
			line += " otherwise"
		}
		lines = append(lines, line)
	}
	return lines
}
