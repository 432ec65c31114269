package property

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// The command line, which is parsed later, overrides these.
	for name, setting := range map[string]string{"rapid.seed": "1", "rapid.checks": "1500", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, setting); err != nil {
			panic(err)
		}
	}
	debug.SetGCPercent(400) // the heap is small, and nearly all garbage
	os.Exit(m.Run())
}

func TestEngineAgreesWithModel(t *testing.T) {
	var cases, queries, speaking int
	rapid.Check(t, func(t *rapid.T) {
		sc := scenarios.Draw(t, "scenario")
		c := &check{scenario: sc, server: start(t, sc), model: newWorld(sc, t.SkipNow), seen: map[*object][][]value{}}
		c.follow()
		switch sc.rerun {
		case createdLate:
			c.compareLate()
		case overHistory:
			c.compareHistory()
		case recut:
			c.compareRecut(t)
		}
		c.compareState()
		cases++
		for _, r := range c.model.order {
			queries++
			speaking += count(len(c.model.said[r.object])+len(c.model.contents[r.object]) > 0)
		}
	})
	t.Logf("%d scenarios with %d continuous queries, of which %d gave rows", cases, queries, speaking)
	if !t.Failed() && cases >= 100 && speaking < queries/2 {
		t.Error("most queries gave no rows, so they test little")
	}
}

// check is one scenario, run on the engine and on the model.
type check struct {
	*scenario
	*server
	model *world
	// idle is the state_rows of each query before the first event.
	idle map[*object]int64
	// seen is what each query gave when it was last compared.
	seen map[*object][][]value
}

// follow runs the log. A view is compared after each statement that should change
// it. A stream keeps its steps, so it is compared at a few places and at the end.
func (c *check) follow() {
	c.idle = c.stateRows()
	c.compareViews()
	done := 0
	for _, entries := range statements(c.log, func(e entry) bool { return e.joins }) {
		here := func(at int) bool { return done <= at && at < done+len(entries) }
		if slices.ContainsFunc(c.pauses, here) {
			c.compareAll()
		}
		if here(c.lateAt) {
			c.createLate()
		}
		for _, e := range entries {
			e.apply(c.model)
		}
		c.model.settle()
		c.exec(statementSQL(entries))
		c.compareViews()
		done += len(entries)
	}
	c.compareAll()
	if c.lateAt == done {
		c.createLate()
	}
}

func reading(o *object, name string) string {
	if o.stream {
		return "SELECT element_time, * FROM " + name
	}
	return "SELECT * FROM " + name
}

func valuesOf(rows []*row) [][]value { return each(rows, func(r *row) []value { return r.values }) }

// expected returns the model's output of a query, step by step.
func (c *check) expected(o *object) (steps [][][]value) {
	if !o.stream {
		return [][][]value{valuesOf(c.model.contents[o])}
	}
	for _, step := range c.model.said[o] {
		rows := each(step.rows, func(r *row) []value { return slices.Concat([]value{microsOf(r.time)}, r.values) })
		if o.ordered {
			steps = append(steps, inOrder(rows)...)
		} else {
			steps = append(steps, rows)
		}
	}
	return steps
}

func (c *check) compare(o *object) {
	sql := reading(o, o.name)
	c.seen[o] = c.query(sql)
	c.expect("the engine and the model differ", sql, c.seen[o], c.expected(o))
}

func (c *check) compareViews() {
	for _, r := range c.model.order {
		o := r.object
		if seen, ok := c.seen[o]; !o.stream && (!ok || !sameBag(each(seen, line), each(c.model.contents[o], lineOf))) {
			c.compare(o)
		}
	}
}

func (c *check) compareAll() {
	for _, r := range c.model.order {
		o := r.object
		c.compare(o)
		// A one-shot query does not wait for a tie, fails where a view goes on, and
		// joins all events with a plain view as it is now.
		joinsView := o.form.body.joinsOnce && slices.ContainsFunc(c.objects, func(v *object) bool { return v.body != nil && !v.stream })
		if !o.stream && c.replayable(o) && !r.waits() && !c.fails && !joinsView {
			c.expect("a one-shot SELECT and its view differ", o.form.sql(), c.query(o.form.sql()), c.expected(o))
		}
	}
}

// replayable reports whether all that a query has seen is still there to read.
func (c *check) replayable(o *object) bool {
	return !slices.ContainsFunc(o.inputs, func(in *object) bool {
		// History does not tell where a table's change fell among another stream's events of its instant.
		return !in.stream && in.form != nil || c.changes(in) || len(o.inputs) > 1 && c.followsChanges(in)
	})
}

// followsChanges reports whether a table that changes is anywhere beneath an object.
func (c *check) followsChanges(o *object) bool {
	return c.changes(o) || slices.ContainsFunc(o.inputs, c.followsChanges)
}

func (c *check) createLate() {
	for _, r := range c.model.order {
		if o := r.object; c.rerun == createdLate && c.replayable(o) {
			c.exec(o.definition("late_" + o.name))
		}
	}
}

// same requires of a query on some server what another gives on the first.
func (c *check) same(claim string, o *object, s *server, sql string) {
	want := c.seen[o]
	steps := [][][]value{want}
	if o.stream {
		steps = inOrder(want)
	}
	s.expect(claim, sql, s.query(sql), steps)
}

func (c *check) compareLate() {
	for _, r := range c.model.order {
		if o := r.object; c.replayable(o) {
			c.same("a query created late differs from the live one", o, c.server, reading(o, "late_"+o.name))
		}
	}
}

func (c *check) compareHistory() {
	for _, r := range c.model.order {
		if o := r.object; o.stream && c.replayable(o) {
			c.same("history differs from the live output", o, c.server, reading(o, o.form.sql()+" h"))
		}
	}
}

// compareRecut runs the log in statements as large as they can be, and restores
// the queries from snapshots on the way.
func (c *check) compareRecut(t *rapid.T) {
	log := slices.Clone(c.log)
	if !c.arrival && !slices.ContainsFunc(c.objects, c.changes) {
		// On event time it does not matter how the streams interleave.
		slices.SortStableFunc(log, func(a, b entry) int { return cmp.Compare(a.target.name, b.target.name) })
	}
	other, done := start(t, c.scenario), 0
	for _, entries := range statements(log, func(entry) bool { return true }) {
		if slices.ContainsFunc(c.restarts, func(at int) bool { return done <= at && at < done+len(entries) }) {
			other.restart()
		}
		other.exec(statementSQL(entries))
		done += len(entries)
	}
	for _, r := range c.model.order {
		c.same("other statement sizes, or a snapshot, change the output", r.object, other, reading(r.object, r.object.name))
	}
}

const stateSQL = "SELECT state_rows FROM freshet.queries WHERE name = '%s'"

// forgets reports whether time bounds all that a query keeps.
func (c *check) forgets(r *run) bool {
	for w := range r.windows {
		// A row that shows a window's bounds outlives its events.
		if w.reach == 0 || w.shown {
			return false
		}
	}
	return c.replayable(r.object)
}

func (c *check) stateRows() map[*object]int64 {
	rows := map[*object]int64{}
	if c.restless || slices.ContainsFunc(c.log, entry.closes) {
		return rows
	}
	for _, r := range c.model.order {
		if c.forgets(r) {
			rows[r.object] = c.query(fmt.Sprintf(stateSQL, r.object.name))[0][0].(int64)
		}
	}
	return rows
}

// compareState lets every window empty, after which no query may keep more than
// it did at the start.
func (c *check) compareState() {
	if len(c.idle) == 0 {
		return
	}
	end := c.start
	for _, f := range c.model.feeds {
		end = max(end, f.frontier, c.model.clock)
	}
	end += 2*c.reach + 40*c.scale.unit
	for _, o := range c.objects {
		if c.model.feeds[o] != nil && !c.arrival {
			c.exec(fmt.Sprintf("ADVANCE STREAM %s TO %s", o.name, c.timeLiteral(end)))
		}
	}
	if c.arrival {
		c.exec("ADVANCE CLOCK TO " + literal(microsOf(end)))
	}
	now := c.stateRows()
	for _, o := range c.objects {
		if now[o] > c.idle[o] {
			c.fail("state is left after the windows have emptied", fmt.Sprintf(stateSQL, o.name), [][]value{{now[o]}}, [][][]value{{{c.idle[o]}}})
		}
	}
}
