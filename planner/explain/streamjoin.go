package explain

import (
	"fmt"
	"strings"
	"time"

	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/windows"
)

func streamJoin(n *plan.StreamJoin) (string, details) {
	d := details{}.with("Keys", list(n.Keys, func(k plan.JoinKey) string { return k.Cond().String() }))
	switch n.Matching {
	case plan.Lookup:
		return "Lookup " + joinNames[n.Kind], d.expr("Latest by", n.By).expr("Condition", n.Cond)
	case plan.AsOf:
		return "As-of " + joinNames[n.Kind], d.with("Band", band(n.Band)).expr("Condition", n.Cond)
	case plan.InBand:
		return "Band " + joinNames[n.Kind], d.with("Band", band(n.Band)).expr("Condition", n.Cond)
	case plan.Gate:
		if d = d.expr("When", n.Cond); n.Lockout > 0 {
			d = d.with("Lockout", time.Duration(n.Lockout).String())
		}
		return "Gate", d
	default:
		return "Positional Join", nil
	}
}

func band(b plan.Band) string {
	if b.Low == plan.NoLow {
		return fmt.Sprintf("right time - left time <= %s", time.Duration(b.High))
	}
	return fmt.Sprintf("right time - left time BETWEEN %s AND %s", time.Duration(b.Low), time.Duration(b.High))
}

// streamJoinState returns what a join keeps, and what bounds that if anything does.
func streamJoinState(n *plan.StreamJoin) (kept, limit string) {
	switch n.Matching {
	case plan.Lookup:
		if plan.AppendOnly(n.Right) && len(n.Keys) == 0 {
			return "the latest row of the second input", "that one row"
		}
		if plan.AppendOnly(n.Right) {
			return "the latest row of each key of the second input", bound(n.Right)
		}
		return "the rows of the second input", bound(n.Right)
	case plan.AsOf:
		return "the last event of each key of the second input", "its band"
	case plan.InBand:
		return "the events of both inputs", "its band"
	case plan.Gate:
		return "the time at which each open gate opened", "its one gate"
	default:
		return "the events that wait for a partner", "how far one input is ahead"
	}
}

func sample(s windows.Sampling) string {
	var words []string
	switch {
	case s.Gap > 0:
		words = append(words, "EVERY "+time.Duration(s.Gap).String())
	case s.Skip > 0:
		words = append(words, fmt.Sprintf("SKIP %d ROWS", s.Skip))
	case s.Every > 0:
		words = append(words, fmt.Sprintf("EVERY %d ROWS", s.Every))
	}
	if s.KeepLast {
		words = append(words, "KEEP LAST")
	}
	return "Sample [" + strings.Join(words, " ") + "]"
}

// sampleState is streamJoinState for a sampler.
func sampleState(s windows.Sampling) (kept, limit string) {
	switch {
	case s.Gap > 0:
		return "the time of each partition's last event passed", "the keys seen within " + time.Duration(s.Gap).String()
	case s.KeepLast:
		return "a count and the last event of each partition", "its one partition"
	}
	return "a count for each partition", "its one partition"
}
