package match_test

import (
	"fmt"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/freshet-sql/freshet/internal/rowpattern"
)

func oneOf[T any](t *rapid.T, label string, choices ...T) T {
	return rapid.SampledFrom(choices).Draw(t, label)
}

// drawPattern takes variables from unused before it repeats one.
func drawPattern(t *rapid.T, depth int, unused *[]int) rowpattern.Pattern {
	p := rowpattern.Pattern{Kind: rowpattern.Row}
	if depth > 0 {
		p.Kind = oneOf(t, "kind", rowpattern.Row, rowpattern.Repeat, rowpattern.Repeat, rowpattern.Sequence, rowpattern.Choice)
	}
	switch {
	case p.Kind == rowpattern.Row && len(*unused) > 0:
		p.Variable, *unused = (*unused)[0], (*unused)[1:]
	case p.Kind == rowpattern.Row:
		p.Variable = oneOf(t, "variable", 0, 1, 2)
	case p.Kind == rowpattern.Repeat:
		bounds := oneOf(t, "bounds", [][2]int{{1, -1}, {0, -1}, {0, 1}, {2, -1}, {2, 2}, {0, 2}, {1, 3}}...)
		p.Min, p.Max, p.Reluctant = bounds[0], bounds[1], rapid.Bool().Draw(t, "reluctant")
		p.Items = []rowpattern.Pattern{drawPattern(t, depth-1, unused)}
	default:
		p.Items = []rowpattern.Pattern{drawPattern(t, depth-1, unused), drawPattern(t, depth-1, unused)}
	}
	return p
}

func qualified(variable, column string) string { return strings.TrimPrefix(variable+"."+column, ".") }

func constant(n int64) value { return value{fmt.Sprint(n), func(view) int64 { return n }} }

func navigation(function, variable string, offset, back int, semantics string) value {
	sql := fmt.Sprintf("%s %s(%s, %d)", semantics, function, qualified(variable, "v"), offset)
	if function == "LAST" && offset == 0 && semantics == "" {
		sql = qualified(variable, "v")
	}
	if back > 0 {
		sql = fmt.Sprintf("PREV(%s, %d)", sql, back)
	}
	return value{sql, func(w view) int64 {
		at := w.places(variable, semantics == "FINAL")
		if function == "LAST" {
			slices.Reverse(at)
		}
		if offset >= len(at) || at[offset] < back {
			return null
		}
		return w.partition[at[offset]-back].v
	}}
}

func aggregate(form, variable, semantics string) value {
	return value{semantics + " " + strings.NewReplacer("$v", qualified(variable, "v"), "$*", qualified(variable, "*")).Replace(form), func(w view) int64 {
		at := w.places(variable, semantics == "FINAL")
		var values []int64
		var sum int64
		for _, i := range at {
			if v := w.partition[i].v; v != null && (v > 1 || !strings.Contains(form, "FILTER")) {
				values, sum = append(values, v), sum+v
			}
		}
		switch slices.Sort(values); {
		case form == "count($*)":
			return int64(len(at))
		case form == "count(DISTINCT $v)":
			return int64(len(slices.Compact(values)))
		case len(values) == 0:
			return null
		case form == "min($v)":
			return values[0]
		}
		return sum
	}}
}

func classifier(back int) value {
	return value{fmt.Sprintf("ascii(PREV(CLASSIFIER(), %d)) - 97", back), func(w view) int64 {
		if w.current < back {
			return null
		}
		return int64(w.variables[w.current-back])
	}}
}

func drawValue(t *rapid.T, semantics ...string) value {
	variable, when := oneOf(t, "of", "", "a", "b", "c", "u"), oneOf(t, "semantics", semantics...)
	switch oneOf(t, "value", "column", "constant", "navigation", "navigation", "aggregate", "classifier") {
	case "column":
		return navigation("LAST", variable, 0, oneOf(t, "back", 0, 1), "")
	case "navigation":
		return navigation(oneOf(t, "end", "LAST", "FIRST"), variable, oneOf(t, "offset", 0, 1, 2), oneOf(t, "back", 0, 0, 1, 2), when)
	case "aggregate":
		return aggregate(oneOf(t, "aggregate", "count($*)", "sum($v)", "min($v)", "count(DISTINCT $v)", "sum($v) FILTER (WHERE $v > 1)"), variable, when)
	case "classifier":
		return classifier(oneOf(t, "back", 0, 1))
	}
	return constant(oneOf[int64](t, "constant", 1, 2, 3))
}

func drawQuery(t *rapid.T) *query {
	q := &query{
		pattern:  rowpattern.Pattern{Kind: rowpattern.Sequence},
		rows:     oneOf(t, "rows", "ONE ROW PER MATCH", "ALL ROWS PER MATCH", "ALL ROWS PER MATCH WITH UNMATCHED ROWS"),
		skip:     oneOf(t, "skip", "PAST LAST ROW", "TO NEXT ROW", "TO FIRST", "TO LAST"),
		within:   oneOf[int64](t, "within", 0, 0, 3, 8),
		numbered: rapid.Bool().Draw(t, "numbered"),
	}
	for unused := []int{0, 1, 2}; len(unused) > 0; {
		q.pattern.Items = append(q.pattern.Items, drawPattern(t, 3, &unused))
	}
	if q.skip == "TO FIRST" || q.skip == "TO LAST" {
		q.target = oneOf(t, "target", "c", "b", "a", "u")
	}
	q.timeouts = q.within > 0 && rapid.Bool().Draw(t, "timeouts")
	for v := range q.defines {
		for range oneOf(t, "conditions", 1, 0, 1, 2) {
			c := comparison{navigation("LAST", "", 0, 0, ""), drawValue(t, "", "RUNNING"), oneOf(t, "operator", "IS DISTINCT FROM", ">=", "<", "<>")}
			if oneOf(t, "left", false, false, true) {
				c.left = drawValue(t, "")
			}
			q.defines[v] = append(q.defines[v], c)
		}
	}
	q.measures = []value{classifier(0), aggregate("count($*)", "a", "FINAL"), aggregate("count($*)", "", "FINAL")}
	for range 2 {
		q.measures = append(q.measures, drawValue(t, "", "RUNNING", "FINAL"))
	}
	return q
}

func drawEvents(t *rapid.T) []event {
	events, now := make([]event, 24-rapid.IntRange(0, 23).Draw(t, "fewer")), int64(0)
	for i := range events {
		now += oneOf[int64](t, "gap", 1, 0, 1, 0, 2, 9)
		events[i] = event{time: now, key: oneOf[int64](t, "key", 0, 0, 1), id: int64(i), v: oneOf[int64](t, "v", 1, 2, 0, 3, 4, null)}
	}
	return events
}
