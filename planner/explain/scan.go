package explain

import (
	"fmt"
	"strings"
	"time"

	"github.com/freshet-sql/freshet/planner/plan"
)

func scan(n *plan.Scan) (string, details) {
	verb, d := "Scan", details{}.with("Columns", names(n.Columns()))
	if l := n.Lookup; l != nil {
		verb, d = "Lookup in", d.with("Key", list(l.Key, func(k int) string { return n.Object.Columns[k].Name }))
	}
	if n.During != nil {
		d = d.with("History", span(*n.During))
	}
	return fmt.Sprintf("%s %s %s", verb, n.Object.Kind, n.Object.Name), d
}

func span(s plan.Span) string {
	if s.First > s.Last {
		return "none"
	}
	utc := func(t int64) string { return time.Unix(0, t).UTC().Format("2006-01-02 15:04:05.999999") }
	var ends []string
	if s.First != plan.Always.First {
		ends = append(ends, "from "+utc(s.First))
	}
	if s.Last != plan.Always.Last {
		ends = append(ends, "through "+utc(s.Last))
	}
	return strings.Join(ends, " ")
}
