package property

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"pgregory.net/rapid"
)

// scale is the size of a scenario's times.
type scale struct {
	unit    int64
	periods []string // the calendar periods that a log may cross a few of
	starts  []string
}

var scales = []scale{
	{int64(time.Second), nil, []string{"2026-01-05 10:00:00", "1969-12-31 23:59:50"}},
	{hour / 3, []string{"Hour", "Day"}, []string{"2025-12-31 21:00:00"}},
	// Clocks change in New York and in Paris.
	{6 * hour, []string{"Day", "Day", "Month"}, []string{"2024-03-08 05:00:00", "2024-11-01 04:00:00", "2024-03-29 00:00:00"}},
	{10 * day, []string{"Month", "Year"}, []string{"2023-11-02 00:00:00"}},
	// Here an instant's ticks and evaluations meet those of its neighbours.
	{1, nil, []string{"1970-01-01 00:00:00", "2026-01-05 09:59:59.99999999"}},
}

// rerun is a second way to run a log, which must give the same output. Planning is
// most of a scenario's cost, so each takes only one.
type rerun uint8

const (
	overHistory rerun = iota
	createdLate
	recut
)

// scenario is a set of objects and a log of what happens to them.
type scenario struct {
	scale   scale
	start   int64
	arrival bool
	// zoned is set if times are timestamptz, and counts if the time column is an integer.
	zoned, counts bool
	objects       []*object
	initial       map[*object][]*row
	log           []entry
	rerun         rerun
	// lateAt is the place in the log at which the queries are created a second
	// time. At pauses all are compared, and at restarts restored from snapshots.
	lateAt           int
	pauses, restarts []int

	// fails is set if some expression may fail, and restless if some window goes on
	// without events. reach is the sum of the windows'.
	fails, restless bool
	reach           int64
}

// GoString keeps rapid from printing the scenario, which a failure does as a script.
func (s *scenario) GoString() string { return "the script above" }

func (s *scenario) timeType() string {
	if s.zoned {
		return "timestamptz"
	}
	return "timestamp"
}

// timeLiteral writes a time for a stream's time column.
func (s *scenario) timeLiteral(t int64) string {
	switch {
	case !s.counts:
		return literal(microsOf(t))
	case s.scale.unit == 1:
		return literal(t)
	}
	return literal(t / int64(time.Second))
}

const mostQueries, mostDrafts = 4, 24

var scenarios = rapid.Custom(func(t *rapid.T) *scenario {
	g := &generator{dice: dice{t}, scenario: &scenario{initial: map[*object][]*row{}}}
	// These come first and shrink to false, so that shrinking starts by leaving
	// out whole queries and entries.
	kept := func(int) bool { return g.below(1<<30) != 0 }
	queries, entries := each(make([]int, mostQueries), kept), each(make([]int, mostDrafts), kept)
	g.drawTime()
	g.crowded = g.oneIn(50)
	for i := range pick(g.dice, 1, 2, 2, 3) {
		g.addStream(fmt.Sprintf("s%d", i+1))
	}
	for i := range pick(g.dice, 0, 1, 1, 2) {
		g.addTable(fmt.Sprintf("t%d", i+1))
	}
	for i, n := 1, 1+g.below(mostQueries); i <= n; i++ {
		g.addQuery(fmt.Sprintf("q%d", i), i < n)
	}
	g.drawLog(entries)
	g.keep(queries)
	places := len(g.log) + 1
	g.lateAt, g.pauses, g.restarts = g.below(places), g.some(places, 1, 2), g.some(places, 1, 2)
	g.rerun = pick(g.dice, overHistory, createdLate, recut)
	return g.scenario
})

// keep drops the queries that are neither marked nor read by one that stays.
func (s *scenario) keep(marked []bool) {
	for i, stays := range slices.Backward(marked) {
		name := fmt.Sprintf("q%d", i+1)
		if !stays && len(only(s.objects, func(o *object) bool { return strings.Contains(o.create, name) })) == 1 {
			s.objects = only(s.objects, func(o *object) bool { return o.name != name })
		}
	}
}

func (g *generator) drawTime() {
	g.scale = pick(g.dice, scales...)
	start, err := time.Parse(time.DateTime, pick(g.dice, g.scale.starts...))
	if err != nil {
		panic(err)
	}
	g.start = start.UnixNano()
	g.arrival = g.scale.unit > 1 && g.start > 0 && g.oneIn(3)
	g.counts = !g.arrival && (g.scale.unit == 1 || g.oneIn(2))
	g.zoned = g.arrival || !g.counts && g.oneIn(2)
}

var storedColumns = []column{
	{name: "k", kind: integer, stored: true}, {name: "v", kind: integer, stored: true},
	{name: "w", kind: text, stored: true}, {name: "x", kind: float, stored: true},
}

const storedSQL = "k integer, v integer, w text, x float8"

// drawValues draws the stored columns of a row, from few values so that many meet.
func (d dice) drawValues() []value {
	return []value{
		pick[value](d, int64(1), int64(2), int64(0), int64(1), nil),
		pick[value](d, int64(1), int64(2), int64(3), int64(0), int64(-2), int64(7), nil),
		pick[value](d, "a", "b", "a", "a-text-too-long-to-be-inline", nil),
		pick[value](d, 1.0, 0.25, 0.1, 0.1, 1e16, 1e300, -1e300, 3.0, -0.1, nil, nil, math.NaN(), math.Inf(1), math.Inf(-1)),
	}
}

func (g *generator) addStream(name string) {
	o := &object{name: name, stream: true, ordered: true}
	// p is a time that the event carries, in no order.
	o.origins, o.columns = []*object{o}, append(slices.Clip(storedColumns), column{name: "p", kind: timestamp, hidden: true})
	o.create = fmt.Sprintf("CREATE STREAM %s (%s, p %s", name, storedSQL, g.timeType())
	switch {
	case g.arrival:
	case !g.counts:
		o.create += ", ts " + g.timeType() + ") WITH (time = 'ts'"
	case g.scale.unit == 1:
		o.create += ", ts bigint) WITH (time = 'ts', time_unit = 'ns'"
	default:
		o.create += ", ts bigint) WITH (time = 'ts', time_unit = 's'"
	}
	if !g.arrival && g.oneIn(3) {
		o.lateness = g.scale.unit * pick[int64](g.dice, 3, 6)
		o.create += fmt.Sprintf(", lateness = '%s'", strings.ToLower(duration(o.lateness)))
	}
	o.create += ")"
	g.objects = append(g.objects, o)
}

func (g *generator) addTable(name string) {
	o := &object{name: name, columns: storedColumns, create: fmt.Sprintf("CREATE TABLE %s (%s)", name, storedSQL)}
	for range pick(g.dice, 2, 3, 4, 0) {
		g.initial[o] = append(g.initial[o], &row{values: g.drawValues()})
	}
	g.objects = append(g.objects, o)
}

func (g *generator) addQuery(name string, mayBePlain bool) {
	o := &object{name: name}
	if g.depth = pick(g.dice, 1, 1, 2, 2, 3); g.crowded {
		g.depth = 0
	}
	switch n := g.below(8); {
	case n == 7 && mayBePlain:
		g.untimed = true
		o.body = g.query()
		o.columns, o.stream, o.create = o.body.columns, o.body.stream, "CREATE VIEW "+name+" AS "+o.body.sql
		o.link(g.writtenOut(o.body.sql), g.objects)
	default:
		word := ""
		if n%3 != 1 && (!g.crowded || g.oneIn(3)) {
			word = g.word()
		}
		o.form = g.form(word, true)
		o.columns, o.stream, o.ordered = o.form.columns(), word != "", word != "" && o.form.ordered()
		o.create = o.definition(name)
		o.link(g.writtenOut(o.form.sql()), g.objects)
	}
	g.objects = append(g.objects, o)
}

// definition creates a continuous query under a name.
func (o *object) definition(name string) string {
	if o.stream {
		return "CREATE STREAM " + name + " AS " + o.form.sql()
	}
	return "CREATE MATERIALIZED VIEW " + name + " AS " + o.form.sql()
}

// tiesConflict reports whether a query and one that it reads would give a tie to
// different streams, a case that the dialect leaves open.
func (s *scenario) tiesConflict() bool {
	for _, o := range s.objects {
		for _, in := range o.inputs {
			if !slices.Equal(in.origins, only(o.origins, func(x *object) bool { return slices.Contains(in.origins, x) })) {
				return true
			}
		}
	}
	return false
}
