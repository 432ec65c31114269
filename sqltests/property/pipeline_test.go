package property

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// tap is a base stream or a table of a pipeline.
type tap struct {
	name  string
	table bool
	// Each of deletes removes a table's rows of its version.
	data, deletes []datum
}

func versionOf(e datum) int64 { return int64(e.written*7) % 5 }

// plumber draws a pipeline, and the events of each tap as the text comes to name it.
type plumber struct {
	dice
	// single is set if every leaf is the same stream.
	arrival, single bool
	// start and end are the log's first second, and that at which the streams close.
	start, end int64
	// repeats is how many times over the log happens.
	repeats int
	taps    []*tap
}

const (
	mostTaps = 32
	// lap is the seconds that one repeat of the log takes.
	lap = 24
)

func (g *plumber) newTap(table bool) *tap {
	t := &tap{name: fmt.Sprintf("s%d", len(g.taps)), table: table}
	pattern := each(make([]datum, pick(g.dice, 2, 6, 12, 18)), func(datum) datum {
		return datum{k: pick[value](g.dice, "a", "b", "a-text-too-long-to-be-inline", "a", nil), second: int64(g.below(lap)), step: int64(g.below(4))}
	})
	slices.SortStableFunc(pattern, bySteps)
	lead := pick(g.dice, 0, 0, 5, 30)
	for i := range len(pattern) * g.repeats {
		e, round := pattern[i%len(pattern)], int64(i/len(pattern))
		if e.second += round * lap; e.k == "b" {
			e.k = fmt.Sprint("b", round/2) // keys come and go
		}
		// On event time, one stream may be written well before another.
		e.written = ((int(e.second)+30-lead*count(!g.arrival))*4+int(e.step))*1024 + i%len(pattern)*mostTaps + len(g.taps)
		if e.second, e.step = g.start+e.second, int64(e.written); !g.arrival {
			e.step -= int64(len(g.taps)) << 40 // a tie goes to the stream named later
		}
		if i%11 != 10 {
			e.v = int64(i*37+len(g.taps)) % 101
		}
		if table && i%4 == 3 {
			t.deletes = append(t.deletes, e)
		} else {
			t.data = append(t.data, e)
		}
	}
	g.taps = append(g.taps, t)
	return t
}

func (g *plumber) leaf() pipe {
	if !g.single || len(g.taps) == 0 {
		g.newTap(false)
	}
	t := g.taps[len(g.taps)-1]
	return pipe{"SELECT k, v FROM " + t.name, t.data, true}
}

// draw returns a pipeline of at most some depth, which is ordered if need be.
func (g *plumber) draw(depth int, ordered, outermost bool) pipe {
	if depth == 0 {
		return g.leaf()
	}
	input := func(ordered bool) pipe { return g.draw(pick(g.dice, depth-1, 0), ordered, false) }
	switch n := g.below(8 - 3*count(ordered)); n {
	case 0:
		return g.sample(input(true), outermost)
	case 1:
		return g.over(input(true))
	case 2:
		return g.asOf(input(ordered), input(true))
	case 3:
		return g.gate(input(ordered), input(true))
	case 4:
		return g.positional(input(true), input(true))
	}
	return g.band(input(false), input(false))
}

// lookups returns a pipeline that waits for nothing, so that the log's order is its own.
func (g *plumber) lookups() pipe {
	p := g.leaf()
	if g.oneIn(2) {
		p = g.sample(p, false)
	}
	if p = g.lookup(p); g.oneIn(3) {
		p = g.lookup(p)
	}
	if g.oneIn(3) {
		p = g.over(p)
	}
	return p
}

func secondSQL(second int64) string { return literal(microsOf(second * int64(time.Second))) }

// statements returns the log, with up to size events in an INSERT.
func (g *plumber) statements(size int, apart bool) (sql []string) {
	type write struct {
		datum
		tap     *tap
		deletes bool
	}
	var log []write
	for _, t := range g.taps {
		log = append(log, each(t.data, func(e datum) write { return write{e, t, false} })...)
		log = append(log, each(t.deletes, func(e datum) write { return write{e, t, true} })...)
	}
	if !apart {
		slices.SortFunc(log, func(a, b write) int { return cmp.Compare(a.written, b.written) })
	}
	for len(log) > 0 {
		w, n := log[0], 1
		if g.arrival {
			sql = append(sql, "ADVANCE CLOCK TO "+secondSQL(w.second))
		}
		if w.deletes {
			sql, log = append(sql, fmt.Sprintf("DELETE FROM %s WHERE version = %d", w.tap.name, versionOf(w.datum))), log[1:]
			continue
		}
		for n < min(size, len(log)) && log[n].tap == w.tap && !log[n].deletes && (!g.arrival || log[n].second == w.second) {
			n++
		}
		rows := each(log[:n], func(w write) string {
			return fmt.Sprintf("(%s, %s, %s, %d)", secondSQL(w.second), literal(w.k), literal(w.v), versionOf(w.datum))
		})
		sql, log = append(sql, "INSERT INTO "+w.tap.name+" VALUES "+strings.Join(rows, ", ")), log[n:]
	}
	return sql
}

func (g *plumber) create(s *server) {
	for _, t := range g.taps {
		sql := "CREATE STREAM " + t.name + " (ts timestamp, k text, v bigint, version bigint)"
		if t.table {
			sql = strings.Replace(sql, "STREAM", "TABLE", 1)
		} else if !g.arrival {
			sql += " WITH (time = 'ts')"
		}
		s.exec(sql)
	}
}

// forStreams runs a statement for each stream, whose name it has in place of $.
func (g *plumber) forStreams(s *server, sql string) {
	for _, t := range g.taps {
		if !t.table {
			s.exec(strings.Replace(sql, "$", t.name, 1))
		}
	}
}

// instants returns the rows of events, in groups within which any order will do.
func instants(data []datum, ordered bool) (steps [][][]value) {
	for i, e := range data {
		if i == 0 || ordered || e.second != data[i-1].second {
			steps = append(steps, nil)
		}
		steps[len(steps)-1] = append(steps[len(steps)-1], []value{microsOf(e.second * int64(time.Second)), e.k, e.v})
	}
	return steps
}

func TestPipelinesAgreeWithModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := &plumber{dice: dice{t}, start: 1767607200, repeats: 1}
		g.arrival, g.single = g.oneIn(3), g.oneIn(4)
		depth, looksUp := pick(g.dice, 1, 2, 3), g.oneIn(6)
		if !g.arrival && g.oneIn(3) {
			g.start = -lap / 2
		}
		// A long log fills whole batches.
		if !g.arrival && !looksUp && depth == 1 && g.oneIn(20) {
			g.repeats = 150
		}
		// Where no operator follows, the close may cut bands short.
		if g.end = g.start + lap*int64(g.repeats); depth > 1 || g.oneIn(2) {
			g.end += 100
		}
		if looksUp {
			g.check(g.lookups(), false)
		} else {
			g.check(g.draw(depth, false, true), !g.arrival && (g.repeats > 1 || g.oneIn(2)))
		}
	})
}

// check runs a pipeline live, created late and over history, through restarts.
// With apart, each stream is written whole before the next.
func (g *plumber) check(p pipe, apart bool) {
	s := start(g.t, &scenario{zoned: g.arrival})
	g.create(s)
	s.exec("CREATE STREAM live AS " + p.sql)
	// A kept event has its own element_time until it leaves the query, at the close.
	subquery, keepsLast := p.as("p"), strings.Contains(p.sql, "KEEP LAST")
	if keepsLast {
		subquery = "ISTREAM" + subquery
	}
	if p.ordered {
		s.exec("CREATE MATERIALIZED VIEW recent AS SELECT element_time AS at, * FROM " + subquery + " [ROWS 3]")
	}
	log := g.statements(pick(g.dice, 1, 3, 50)*g.repeats, apart)
	lateAt, restarts := g.below(len(log)), g.some(len(log), 0, 5)
	for i, sql := range log {
		if s.exec(sql); i == lateAt {
			s.exec("CREATE STREAM late AS " + p.sql)
		}
		if slices.Contains(restarts, i) {
			s.restart()
		}
	}
	expect := func(from string, steps [][][]value) {
		sql := "SELECT element_time, * FROM " + from
		s.expect("the engine and the model differ", sql, s.query(sql), steps)
	}
	if g.arrival {
		s.exec("ADVANCE CLOCK TO " + secondSQL(g.end))
	} else {
		g.forStreams(s, "ADVANCE STREAM $ TO "+secondSQL(g.end))
	}
	expect(fmt.Sprintf("live WHERE element_time < %s", secondSQL(g.end)), instants(only(p.data, func(e datum) bool { return e.second < g.end }), p.ordered))
	if !keepsLast && g.end > g.start+lap*int64(g.repeats) {
		expect("live", instants(p.data, p.ordered))
	}
	g.forStreams(s, "CLOSE STREAM $")
	want := instants(p.data, p.ordered)
	expect("live", want)
	if p.ordered {
		const sql = "SELECT * FROM recent"
		s.expect("a window of the result differs", sql, s.query(sql), [][][]value{slices.Concat(lastN(want, 3)...)})
	}
	if !slices.ContainsFunc(g.taps, func(t *tap) bool { return t.table }) {
		expect("late", want)
		expect("ISTREAM("+p.sql+") h", want)
		// In a one-shot SELECT a frame is PostgreSQL's, and has later peers.
		if !strings.Contains(p.sql, " OVER ") {
			expect(subquery, want)
		}
	}
}
