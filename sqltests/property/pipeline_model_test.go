package property

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// A pipeline is a tree of the operators that turn streams into a stream. Each is
// modelled as a function of its inputs' whole lives, with a loop over all pairs.

// datum is an event of a pipeline, all of whose streams have the columns k and v.
type datum struct {
	k, v value
	// second is its time, and step its place among the steps of that instant.
	second, step int64
	// written is the place in the log of the base event that it comes of.
	written int
}

const endOfInstant = math.MaxInt64

func bySteps(a, b datum) int {
	return cmp.Or(cmp.Compare(a.second, b.second), cmp.Compare(a.step, b.step))
}

// pipe is a query that is a stream, and all that it will give.
type pipe struct {
	sql  string
	data []datum
	// ordered is set if the dialect fixes the order within an instant.
	ordered bool
}

func (p pipe) as(alias string) string { return "(" + p.sql + ") " + alias }

func sameKey(a, b datum) bool { return a.k != nil && a.k == b.k }

// pairSQL selects what paired gives.
const pairSQL = "SELECT coalesce(l.k, r.k) AS k, (coalesce(l.v, 0) * 1009 + coalesce(r.v, 0)) % 1000003 AS v FROM "

func paired(l, r, at datum) datum {
	a, _ := l.v.(int64)
	b, _ := r.v.(int64)
	at.k, at.v = cmp.Or(l.k, r.k), (a*1009+b)%1000003
	return at
}

func laterOf(a, b datum) datum { return slices.MaxFunc([]datum{a, b}, bySteps) }

// lastWhere returns the last event that passes a test.
func lastWhere(data []datum, test func(datum) bool) (datum, bool) {
	for _, e := range slices.Backward(data) {
		if test(e) {
			return e, true
		}
	}
	return datum{}, false
}

// pairTest is a condition of a join besides its keys and times.
type pairTest struct {
	sql   string
	holds func(l, r datum) bool
}

var pairTests = []pairTest{
	{"", func(_, _ datum) bool { return true }},
	{" AND r.v % 3 > 0", func(_, r datum) bool { return r.v != nil && r.v.(int64)%3 > 0 }},
	{" AND (l.v + r.v) % 3 <> 0", func(l, r datum) bool { return l.v != nil && r.v != nil && (l.v.(int64)+r.v.(int64))%3 != 0 }},
}

// matchOne joins each left event to the one partner that find gives it, if any.
func matchOne(l pipe, kind string, test pairTest, find func(datum) (datum, bool)) (out []datum) {
	for _, e := range l.data {
		if partner, ok := find(e); ok && test.holds(e, partner) {
			out = append(out, paired(e, partner, e))
		} else if kind == "LEFT" {
			out = append(out, paired(e, datum{}, e))
		}
	}
	return out
}

func secondsFromLeft(n int64) string {
	return fmt.Sprintf("l.element_time + INTERVAL '%d seconds'", n)
}

func (g *plumber) asOf(l, r pipe) pipe {
	kind, test, age, stale := pick(g.dice, "", "LEFT"), pick(g.dice, pairTests...), pick[int64](g.dice, 0, 0, 1, 3), pick[int64](g.dice, 0, 2, 6)
	on := " ON l.k = r.k AND r.element_time <= " + secondsFromLeft(-age)
	switch {
	case age == 1 && g.oneIn(2):
		on = " ON l.k = r.k AND l.element_time > r.element_time"
	case age == 0 && g.oneIn(2):
		on = " ON r.k = l.k"
	}
	if stale > 0 {
		on += " AND r.element_time > " + secondsFromLeft(-stale)
	}
	out := matchOne(l, kind, test, func(e datum) (datum, bool) {
		return lastWhere(r.data, func(p datum) bool {
			return p.second <= e.second-age && (stale == 0 || p.second > e.second-stale) && sameKey(e, p) && (!g.arrival || bySteps(p, e) <= 0)
		})
	})
	if g.single && !g.arrival && age == 0 {
		// The stream's own later events of the instant count, so the join waits for them.
		for i := range out {
			out[i].step = endOfInstant
		}
	}
	return pipe{pairSQL + l.as("l") + " ASOF " + kind + " JOIN " + r.as("r") + on + test.sql, out, l.ordered}
}

func (g *plumber) band(l, r pipe) pipe {
	kind, test, keyed := pick(g.dice, "INNER", "LEFT", "RIGHT", "FULL", "EXISTS", "NOT EXISTS"), pick(g.dice, pairTests...), !g.oneIn(5)
	low := int64(g.below(8) - 5)
	high := low + int64(g.below(6))
	on := "r.element_time BETWEEN " + secondsFromLeft(low) + " AND " + secondsFromLeft(high) + test.sql
	if keyed {
		on += " AND l.k = r.k"
	}
	// An event is known to be alone once no partner can come.
	alone := func(e datum, reach int64) datum {
		if reach >= 0 {
			e.second, e.step = min(e.second+reach, g.end), endOfInstant
		}
		return e
	}
	p := pipe{sql: pairSQL + l.as("l") + " " + kind + " JOIN " + r.as("r") + " ON " + on}
	filters := kind == "EXISTS" || kind == "NOT EXISTS"
	if filters {
		p.sql = "SELECT k, v FROM " + l.as("l") + " WHERE " + kind + " (SELECT FROM " + r.as("r") + " WHERE " + on + ")"
	}
	met := make([]bool, len(r.data))
	for _, e := range l.data {
		found := false
		for i, partner := range r.data {
			if d := partner.second - e.second; d < low || d > high || keyed && !sameKey(e, partner) || !test.holds(e, partner) {
				continue
			}
			if at := laterOf(e, partner); !filters {
				p.data = append(p.data, paired(e, partner, at))
			} else if kind == "EXISTS" && !found {
				p.data = append(p.data, datum{k: e.k, v: e.v, second: at.second, step: at.step})
			}
			found, met[i] = true, true
		}
		if !found && kind == "NOT EXISTS" {
			p.data = append(p.data, alone(e, high))
		} else if !found && (kind == "LEFT" || kind == "FULL") {
			p.data = append(p.data, paired(e, datum{}, alone(e, high)))
		}
	}
	for i, e := range r.data {
		if !met[i] && (kind == "RIGHT" || kind == "FULL") {
			p.data = append(p.data, paired(datum{}, e, alone(e, -low)))
		}
	}
	slices.SortStableFunc(p.data, bySteps)
	return p
}

func (g *plumber) positional(l, r pipe) pipe {
	p := pipe{sql: pairSQL + l.as("l") + " POSITIONAL JOIN " + r.as("r"), ordered: true}
	for i := range min(len(l.data), len(r.data)) {
		p.data = append(p.data, paired(l.data[i], r.data[i], laterOf(l.data[i], r.data[i])))
	}
	return p
}

func (g *plumber) gate(l, r pipe) pipe {
	on, lockout := pick(g.dice, "", " ON l.k = r.k"), pick[int64](g.dice, 0, 1, 4)
	p := pipe{sql: "SELECT k, v FROM " + l.as("l") + " GATED BY " + r.as("r") + on + " WHEN r.v % 4 > 0", ordered: l.ordered}
	if lockout > 0 {
		p.sql += fmt.Sprintf(" LOCKOUT %d SECONDS", lockout)
	}
	for _, e := range l.data {
		open, since := false, int64(0)
		for _, c := range slices.Backward(r.data) {
			if bySteps(c, e) > 0 || on != "" && !sameKey(e, c) {
				continue
			}
			if c.v == nil || c.v.(int64)%4 == 0 {
				break
			}
			open, since = true, c.second
		}
		if open && e.second-since >= lockout {
			p.data = append(p.data, e)
		}
	}
	return p
}

// lookup joins to a stream or a table of its own.
func (g *plumber) lookup(l pipe) pipe {
	kind, test, by := pick(g.dice, "", "LEFT"), pick(g.dice, pairTests...), pick(g.dice, "", " LATEST BY version")
	r := g.newTap(g.oneIn(2))
	out := matchOne(l, kind, test, func(e datum) (latest datum, ok bool) {
		for _, p := range r.data {
			if p.written < e.written && sameKey(e, p) && !slices.ContainsFunc(r.deletes, func(d datum) bool {
				return p.written < d.written && d.written < e.written && versionOf(d) == versionOf(p)
			}) && (by == "" || !ok || versionOf(p) >= versionOf(latest)) {
				latest, ok = p, true
			}
		}
		return latest, ok
	})
	return pipe{pairSQL + l.as("l") + " LOOKUP " + kind + " JOIN " + r.name + " r" + by + " ON l.k = r.k" + test.sql, out, l.ordered}
}

// earlier returns the events of the i-th's partition, up to and including it.
func (p pipe) earlier(i int, partition string) []datum {
	return only(p.data[:i+1], func(e datum) bool { return partition == "" || e.k == p.data[i].k })
}

// sample draws a sampler, which keeps the last event only if nothing follows it.
func (g *plumber) sample(in pipe, outermost bool) pipe {
	partition, kind, n := pick(g.dice, "", "PARTITION BY k "), g.below(3+2*count(outermost)), 1+g.below(4)
	words := []string{
		fmt.Sprintf("SKIP %d ROWS", n), fmt.Sprintf("EVERY %d ROWS", n), fmt.Sprintf("EVERY %d SECONDS", n),
		fmt.Sprintf("EVERY %d ROWS KEEP LAST", n), "KEEP LAST",
	}
	p := pipe{sql: "SELECT k, v FROM " + in.as("l") + " [" + partition + words[kind] + "]", ordered: true}
	var finals []datum
	for i, e := range in.data {
		mate := func(other datum) bool { return partition == "" || other.k == e.k }
		before := len(in.earlier(i, partition)) - 1
		passed, some := lastWhere(p.data, mate)
		if []bool{before >= n, before%n == 0, !some || e.second-passed.second >= int64(n), before%n == 0, false}[kind] {
			p.data = append(p.data, e)
		} else if kind >= 3 && !slices.ContainsFunc(in.data[i+1:], mate) {
			finals = append(finals, datum{k: e.k, v: e.v, second: g.end, step: endOfInstant})
		}
	}
	p.data = append(p.data, finals...)
	return p
}

// frameFunction is a function of the values in a frame, nulls included.
type frameFunction struct {
	sql string
	of  func([]value) value
}

func folding(step func(state, v int64) int64) func([]value) value {
	return func(frame []value) (state value) {
		for _, v := range frame {
			if state != nil && v != nil {
				v = step(state.(int64), v.(int64))
			}
			state = cmp.Or(v, state)
		}
		return state
	}
}

var frameFunctions = []frameFunction{
	{"sum(v) OVER w", folding(func(a, b int64) int64 { return a + b })},
	{"min(v) OVER w", folding(func(a, b int64) int64 { return min(a, b) })},
	{"max(v) OVER w", folding(func(a, b int64) int64 { return max(a, b) })},
	{"count(*) OVER w", func(frame []value) value { return int64(len(frame)) }},
	{"first_value(v) OVER w", func(frame []value) value { return append(frame, nil)[0] }},
	{"last_value(v) OVER w", func(frame []value) value { return append([]value{nil}, frame...)[len(frame)] }},
	{"floor(ema(v, 0.25) OVER w + 0.001)", func(frame []value) value {
		if frame = only(frame, func(v value) bool { return v != nil }); len(frame) == 0 {
			return nil
		}
		mean := float64(frame[0].(int64))
		for _, v := range frame[1:] {
			mean = 0.75*mean + 0.25*float64(v.(int64))
		}
		return int64(mean + 0.001)
	}},
}

func (g *plumber) over(in pipe) pipe {
	f, partition, timed := pick(g.dice, frameFunctions...), pick(g.dice, "", "PARTITION BY k "), g.oneIn(2)
	near := pick[int64](g.dice, 0, 0, 1, 2)
	far, forever := near+int64(g.below(6)), g.oneIn(4)
	mode, bound := "ROWS", "%d PRECEDING"
	if timed {
		mode, bound = "ORDER BY element_time RANGE", "INTERVAL '%d seconds' PRECEDING"
	}
	from, to := fmt.Sprintf(bound, far), "CURRENT ROW"
	if forever {
		from = "UNBOUNDED PRECEDING"
	}
	if near > 0 {
		to = fmt.Sprintf(bound, near)
	}
	frameSQL := mode + " BETWEEN " + from + " AND " + to
	if g.oneIn(5) {
		f.sql, f.of = fmt.Sprintf("lag(v, %d, 7::bigint) OVER w", far), func(frame []value) value { return append(frame, int64(7))[0] }
		frameSQL, near, timed, forever = "", far, false, false
	}
	p := pipe{sql: "SELECT k, (" + f.sql + ")::bigint AS v FROM " + in.as("l") + " WINDOW w AS (" + partition + frameSQL + ")", ordered: true}
	for i, e := range in.data {
		var frame []value
		mates := in.earlier(i, partition)
		for j, mate := range mates {
			distance := int64(len(mates) - 1 - j)
			if timed {
				distance = e.second - mate.second
			}
			if distance >= near && (forever || distance <= far) {
				frame = append(frame, mate.v)
			}
		}
		e.v = f.of(frame)
		p.data = append(p.data, e)
	}
	return p
}
