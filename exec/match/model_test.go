package match_test

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/rowpattern"
)

// The model is the standard's own account: try each start in turn, and backtrack.

const null = math.MinInt64

var names = []string{"a", "b", "c"}

type event struct{ time, key, id, v int64 }

// view is a match so far, as an expression sees it.
type view struct {
	partition []event
	start     int
	// variables has those of the events from start, and the current one is at current.
	variables []int
	current   int
}

// value is an integer expression.
type value struct {
	sql  string
	eval func(view) int64
}

// places returns where in the partition the events of a variable are. "" is any,
// and "u" is a or b.
func (w view) places(variable string, final bool) (at []int) {
	for i, v := range w.variables {
		if (final || i <= w.current) && (variable == "" || variable == names[v] || variable == "u" && v < 2) {
			at = append(at, w.start+i)
		}
	}
	return at
}

type query struct {
	pattern  rowpattern.Pattern
	defines  [3][]comparison
	measures []value
	rows     string
	skip     string
	target   string
	within   int64
	timeouts bool
	numbered bool
}

type comparison struct {
	left, right value
	operator    string
}

func (c comparison) holds(w view) bool {
	l, r := c.left.eval(w), c.right.eval(w)
	if c.operator == "IS DISTINCT FROM" {
		return l != r
	}
	return l != null && r != null && (c.operator == "<" && l < r || c.operator == ">=" && l >= r || c.operator == "<>" && l != r)
}

func (q *query) sql() string {
	var defines, measures []string
	for v, conds := range q.defines {
		parts := []string{"true"}
		for _, c := range conds {
			parts = append(parts, c.left.sql+" "+c.operator+" "+c.right.sql)
		}
		defines = append(defines, names[v]+" AS "+strings.Join(parts, " AND "))
	}
	columns, within := "k, late", ""
	for i, m := range q.measures {
		measures, columns = append(measures, fmt.Sprintf("(%s)::bigint AS m%d", m.sql, i)), fmt.Sprintf("%s, m%d", columns, i)
	}
	if q.numbered {
		measures, columns = append(measures, "MATCH_NUMBER() AS nth"), columns+", nth"
	}
	if q.rows != "ONE ROW PER MATCH" {
		columns += ", id"
	}
	if q.within > 0 {
		within = fmt.Sprintf("WITHIN %d NANOSECONDS", q.within)
	}
	if q.timeouts {
		within += " INCLUDE TIMEOUTS"
	}
	return fmt.Sprintf("SELECT %s FROM s MATCH_RECOGNIZE (PARTITION BY k MEASURES timed_out()::int AS late, %s %s AFTER MATCH SKIP %s %s PATTERN (%s) %s SUBSET u = (a, b) DEFINE %s)",
		columns, strings.Join(measures, ", "), q.rows, q.skip, q.target, q.pattern.Format(names), within, strings.Join(defines, ", "))
}

// attempt searches for the match that begins at one event.
type attempt struct {
	*query
	view
	// decided is the latest time that the search had to wait for, and stalled the
	// first path that would have taken an event which was not there in time.
	decided, closed int64
	stalled         []int
	steps           *int
}

func (a *attempt) match(p rowpattern.Pattern, then func() bool) bool {
	if *a.steps--; *a.steps < 0 {
		return false
	}
	switch p.Kind {
	case rowpattern.Row:
		return a.take(p.Variable, then)
	case rowpattern.Choice:
		return slices.ContainsFunc(p.Items, func(item rowpattern.Pattern) bool { return a.match(item, then) })
	case rowpattern.Sequence:
		if len(p.Items) == 0 {
			return then()
		}
		return a.match(p.Items[0], func() bool { return a.match(rowpattern.Pattern{Kind: p.Kind, Items: p.Items[1:]}, then) })
	}
	return a.repeat(p, 0, then)
}

func (a *attempt) repeat(p rowpattern.Pattern, done int, then func() bool) bool {
	before := len(a.variables)
	again := func() bool {
		return done != p.Max && a.match(p.Items[0], func() bool {
			if done >= p.Min && len(a.variables) == before {
				return then()
			}
			return a.repeat(p, done+1, then)
		})
	}
	switch {
	case done < p.Min:
		return again()
	case p.Reluctant:
		return then() || again()
	}
	return again() || then()
}

func (a *attempt) take(variable int, then func() bool) bool {
	at, deadline := a.start+len(a.variables), int64(math.MaxInt64)
	if a.within > 0 {
		deadline = a.partition[a.start].time + a.within
	}
	if at == len(a.partition) || a.partition[at].time >= deadline {
		if a.decided = min(deadline, a.closed); a.stalled == nil {
			a.stalled = slices.Clone(a.variables)
		}
		return false
	}
	a.decided, a.current = max(a.decided, a.partition[at].time), len(a.variables)
	a.variables = append(a.variables, variable)
	if !slices.ContainsFunc(a.defines[variable], func(c comparison) bool { return !c.holds(a.view) }) && then() {
		return true
	}
	a.variables = a.variables[:len(a.variables)-1]
	return false
}

// model returns the rows of one partition, each after its time, in the order of
// their matches' first events. It gives up once it has used its steps.
func (q *query) model(partition []event, closed int64, steps *int) (rows [][]int64) {
	unmatched := strings.HasSuffix(q.rows, "UNMATCHED ROWS")
	var number, now int64
	for start, covered := 0, 0; start < len(partition); {
		a := &attempt{query: q, view: view{partition: partition, start: start}, closed: closed, steps: steps}
		found := a.match(q.pattern, func() bool { return true })
		if now = max(now, a.decided); q.skip == "TO NEXT ROW" && !q.numbered && !unmatched {
			now = a.decided
		}
		switch start++; {
		case found:
			number++
			rows, start = append(rows, q.rowsOf(a.view, now, number)...), q.resume(a.view)
		case q.timeouts && a.stalled != nil:
			a.variables = a.stalled
			rows = append(rows, q.rowsOf(a.view, now, null)...)
		case unmatched && a.start >= covered:
			row := append([]int64{now, partition[0].key, null}, slices.Repeat([]int64{null}, len(q.measures))...)
			if q.numbered {
				row = append(row, null)
			}
			rows = append(rows, append(row, partition[a.start].id))
		}
		covered = max(covered, a.start+len(a.variables))
	}
	return rows
}

func (q *query) resume(w view) int {
	at := w.places(q.target, true)
	switch {
	case q.skip == "TO NEXT ROW":
		return w.start + 1
	case q.skip == "PAST LAST ROW" || len(at) == 0:
		return w.start + len(w.variables)
	case q.skip == "TO FIRST":
		return max(at[0], w.start+1)
	}
	return max(at[len(at)-1], w.start+1)
}

func (q *query) rowsOf(w view, time, number int64) (rows [][]int64) {
	for w.current = range w.variables {
		row := []int64{time, w.partition[0].key, 0}
		if number == null {
			row[2] = 1
		}
		for _, m := range q.measures {
			row = append(row, m.eval(w))
		}
		if q.numbered {
			row = append(row, number)
		}
		if q.rows == "ONE ROW PER MATCH" {
			rows = [][]int64{row}
		} else {
			rows = append(rows, append(row, w.partition[w.start+w.current].id))
		}
	}
	return rows
}
