package property

import (
	"fmt"
	"slices"
	"strings"
)

// entry is a statement of the log, and what it does to the model.
type entry struct {
	// target is the stream or table, or nil for the clock.
	target *object
	// sql is the statement, or one row of an INSERT if event is set.
	sql   string
	event bool
	// joins is set if the event shares a statement with the one before, if it can.
	joins bool
	apply func(*world)
}

func (e entry) closes() bool { return strings.HasPrefix(e.sql, "CLOSE") }

// draft is an entry that does not yet know its time, so that any can be left out.
type draft struct {
	action, target, gap, disorder, payload int
	values                                 []value
	joins                                  bool
}

func (d dice) draft() draft {
	return draft{
		action: d.below(12), target: d.below(6), gap: pick(d, 0, 1, 0, 1, 2, 1, 0, 3, 5, 14), disorder: pick(d, 0, 0, 1, 2, 5),
		payload: d.below(9), values: d.drawValues(), joins: d.oneIn(3),
	}
}

// logger turns drafts into entries that are neither late nor sent to a closed stream.
type logger struct {
	*scenario
	now             int64
	streams, tables []*object
	frontiers       map[*object]int64
	// apart is set if no two streams may have events at one time.
	apart bool
}

func (g *generator) drawLog(kept []bool) {
	l := &logger{scenario: g.scenario, now: g.start, frontiers: map[*object]int64{}, apart: !g.arrival && g.tiesConflict()}
	l.streams = only(g.objects, func(o *object) bool { return slices.Contains(o.origins, o) })
	if g.oneIn(2) {
		l.tables = only(g.objects, (*object).isTable)
	}
	kept = kept[:len(kept)*pick(g.dice, 1, 2, 2, 3)/3]
	burstAt := g.below(len(kept))
	for i, stays := range kept {
		if d := g.draft(); stays {
			l.add(d)
		}
		if g.crowded && i == burstAt {
			for _, stream := range g.some(len(l.streams), 1, 2) {
				g.burst(l, stream)
			}
		}
	}
	for closing := g.oneIn(2); len(l.streams) > 0; l.streams = l.streams[1:] {
		if closing {
			l.close(l.streams[0])
		} else if l.now += g.scale.unit; !g.arrival {
			l.advance(l.streams[0])
		}
	}
	if len(l.tables) > 0 && g.oneIn(2) {
		l.change(g.draft())
	}
}

// burst adds one INSERT so long that a view with no reader takes its steps together.
func (g *generator) burst(l *logger, stream int) {
	for range 66 + g.below(40) {
		d := g.draft()
		if d.action, d.target, d.joins = 0, stream, true; g.arrival || !g.oneIn(4) {
			d.gap = 0
		}
		l.add(d)
	}
}

func (l *logger) add(d draft) {
	if l.now += int64(d.gap) * l.scale.unit; l.arrival && d.gap > 0 {
		now := l.now
		l.log = append(l.log, entry{sql: "ADVANCE CLOCK TO " + literal(microsOf(now)), apply: func(w *world) { w.clock = now }})
	}
	o := l.streams[d.target%len(l.streams)]
	switch {
	case d.action >= 10 && len(l.tables) > 0:
		l.change(d)
	case d.action == 9 && d.payload > 6 && len(l.streams) > 1:
		l.close(o)
		l.streams = only(l.streams, func(x *object) bool { return x != o })
	case d.action == 9 && !l.arrival:
		l.advance(o)
	case d.action != 9:
		l.event(o, d)
	}
}

func (l *logger) frontier(o *object) int64 {
	if t, ok := l.frontiers[o]; ok {
		return t
	}
	return dawn
}

// place returns the first time from t on that an event of a stream may have.
func (l *logger) place(o *object, t int64) int64 {
	for t < l.frontier(o) || l.apart && (t-l.start+30*l.scale.unit)/l.scale.unit%3 != int64(slices.Index(l.objects, o)) {
		t += l.scale.unit
	}
	return t
}

func (l *logger) event(o *object, d draft) {
	e := &row{values: append(slices.Clip(d.values), nil), time: l.place(o, l.now-int64(d.disorder)*l.scale.unit)}
	if d.payload < 8 {
		e.values[len(d.values)] = microsOf(l.now + int64(d.payload-4)*l.scale.unit)
	}
	items := each(e.values, literal)
	if !l.arrival {
		items, l.frontiers[o] = append(items, l.timeLiteral(e.time)), max(l.frontier(o), e.time-o.lateness)
	}
	l.log = append(l.log, entry{o, "(" + strings.Join(items, ", ") + ")", true, d.joins, func(w *world) { w.insert(o, e) }})
}

func (l *logger) advance(o *object) {
	t := max(l.now, l.frontier(o))
	if t%l.scale.unit != l.start%l.scale.unit || l.apart {
		t = l.place(o, l.now)
	}
	l.frontiers[o] = t + 1
	l.log = append(l.log, entry{target: o, sql: fmt.Sprintf("ADVANCE STREAM %s TO %s", o.name, l.timeLiteral(t)), apply: func(w *world) { w.release(o, t+1) }})
}

func (l *logger) close(o *object) {
	l.log = append(l.log, entry{target: o, sql: "CLOSE STREAM " + o.name, apply: func(w *world) { w.close(o) }})
}

func tuples(rows []*row) string {
	return strings.Join(each(rows, func(r *row) string { return "(" + strings.Join(each(r.values, literal), ", ") + ")" }), ", ")
}

// change inserts into a table, or updates or deletes the rows of a key.
func (l *logger) change(d draft) {
	o, key := l.tables[d.target%len(l.tables)], d.values[0]
	where := " WHERE k IS NOT DISTINCT FROM " + literal(key)
	hit := func(r *row) bool { return r.values[0] == key }
	added := []*row{{values: d.values}}
	sql, rewrite := "INSERT INTO "+o.name+" VALUES "+tuples(added), func(rows []*row) []*row { return slices.Concat(rows, added) }
	switch d.payload % 3 {
	case 1:
		sql, rewrite = "DELETE FROM "+o.name+where, func(rows []*row) []*row { return slices.DeleteFunc(slices.Clone(rows), hit) }
	case 2:
		sql, rewrite = "UPDATE "+o.name+" SET v = "+literal(d.values[1])+where, func(rows []*row) []*row {
			return each(rows, func(r *row) *row {
				if hit(r) {
					return r.with(slices.Concat(d.values[:2], r.values[2:]))
				}
				return r
			})
		}
	}
	l.log = append(l.log, entry{target: o, sql: sql, apply: func(w *world) {
		// A statement that changes nothing is no step.
		if rows := rewrite(w.contents[o]); !sameBag(each(rows, lineOf), each(w.contents[o], lineOf)) {
			w.setTable(o, rows)
		}
	}})
}

// statements cuts a log into statements. Neighbouring events of one stream go
// together if the later one passes the test.
func statements(log []entry, together func(entry) bool) (cut [][]entry) {
	for i, e := range log {
		if i > 0 && e.event && log[i-1].event && log[i-1].target == e.target && together(e) {
			cut[len(cut)-1] = append(cut[len(cut)-1], e)
		} else {
			cut = append(cut, []entry{e})
		}
	}
	return cut
}

func statementSQL(entries []entry) string {
	if !entries[0].event {
		return entries[0].sql
	}
	return "INSERT INTO " + entries[0].target.name + " VALUES " + strings.Join(each(entries, func(e entry) string { return e.sql }), ", ")
}

// changes reports whether the log writes to a table.
func (s *scenario) changes(table *object) bool {
	return table.isTable() && slices.ContainsFunc(s.log, func(e entry) bool { return e.target == table })
}
