package match

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// measuredEvents is about the most events of matches that wait to be measured.
const measuredEvents = 8 * vec.ChunkRows

// taken is events, and the variable that each is taken as. That is none for an
// event of no match.
type taken struct{ events, variables []int32 }

func (t *taken) add(event, variable int32) {
	t.events, t.variables = append(t.events, event), append(t.variables, variable)
}

func (t *taken) reset() { t.events, t.variables = t.events[:0], t.variables[:0] }

// result is a match, a partial one that timed out, or some events of no match.
type result struct {
	// Its events are from lo up to hi of the output's.
	lo, hi int
	// number is 0 for what is not a match.
	number   int64
	timedOut bool
	at       vec.Stamp
}

// output turns results into rows, many at a time.
type output struct {
	allRows  bool
	events   *events
	kept     []int
	measures []*term
	refuse   func(event int32, at vec.Stamp, err *sqlerr.Error)

	results []result
	taken   taken
	// rows has, for each row to be, its place in taken, and owners its result.
	rows, owners []int32
	picks        taken
	seen, slots  []int32
	marks        []bool
	failures     []expr.Failure
	sound        []int32
	all, out     *vec.Batch
}

func newOutput(s source, refuse func(int32, vec.Stamp, *sqlerr.Error)) *output {
	n := s.node
	o := &output{
		allRows: n.AllRows, events: s.events, kept: plan.Places(n.Input.Columns(), plan.IDs(n.Keep)), refuse: refuse,
		all: vec.NewBatch(plan.Types(n.Columns())), out: vec.NewBatch(plan.Types(n.Columns())),
	}
	for _, t := range n.Measures {
		o.measures = append(o.measures, s.term(t))
	}
	return o
}

func (o *output) reset() {
	o.all.Reset()
	o.failures = o.failures[:0]
}

// begin starts a result, whose events the caller adds from the last to the first.
func (o *output) begin() *taken {
	if len(o.taken.events) >= measuredEvents {
		o.measure()
	}
	return &o.taken
}

// end completes a result and returns its events, good until the next begins.
func (o *output) end(r result) taken {
	if r.hi = len(o.taken.events); len(o.results) > 0 {
		r.lo = o.results[len(o.results)-1].hi
	}
	t := taken{events: o.taken.events[r.lo:], variables: o.taken.variables[r.lo:]}
	slices.Reverse(t.events)
	slices.Reverse(t.variables)
	if r.lo < r.hi {
		o.results = append(o.results, r)
	}
	return t
}

// finish returns the rows of the round, less those for which an aggregate failed.
func (o *output) finish() *vec.Batch {
	if o.measure(); len(o.failures) == 0 {
		return o.all
	}
	o.sound = vec.Sequence(o.sound, 0, o.all.N)
	for _, f := range o.failures {
		o.sound[f.Row] = none
	}
	o.out.Select(o.all, slices.DeleteFunc(o.sound, func(row int32) bool { return row == none }))
	return o.out
}

// measure appends the rows of the results so far.
func (o *output) measure() {
	if len(o.results) == 0 {
		return
	}
	o.rows, o.owners = o.rows[:0], o.owners[:0]
	for i, r := range o.results {
		for at := o.firstRow(r); at < r.hi; at++ {
			o.rows, o.owners = append(o.rows, int32(at)), append(o.owners, int32(i))
			o.all.Mark(r.at, 1)
		}
	}
	o.picks.events = vec.Picked(o.picks.events, o.taken.events, o.rows)
	for k, stored := range o.kept {
		o.all.Cols[k].AppendRows(o.events.rows.Cols[stored], o.picks.events)
	}
	known := len(o.failures)
	for k, t := range o.measures {
		o.compute(t, o.all.Cols[len(o.kept)+k])
	}
	fresh := o.failures[known:]
	slices.SortStableFunc(fresh, func(a, b expr.Failure) int { return cmp.Compare(a.Row, b.Row) })
	fresh = slices.CompactFunc(fresh, func(a, b expr.Failure) bool { return a.Row == b.Row })
	for i, f := range fresh {
		o.refuse(o.taken.events[o.rows[f.Row]], o.results[o.owners[f.Row]].at, f.Err)
		fresh[i].Row += int32(o.all.N)
	}
	o.failures, o.results = o.failures[:known+len(fresh)], o.results[:0]
	o.all.N += len(o.rows)
	o.taken.reset()
}

// firstRow returns the place of the first event of r that gives a row.
func (o *output) firstRow(r result) int {
	if o.allRows {
		return r.lo
	}
	return r.hi - 1
}

func (o *output) compute(t *term, dst *vec.Vector) {
	switch t.Kind {
	case plan.FirstTerm, plan.LastTerm:
		o.pick(t)
		dst.AppendRange(t.picked(o.picks.events, o.picks.variables), 0, len(o.rows))
	case plan.AggregateTerm:
		o.aggregate(t)
		dst.AppendRange(t.results.Values, 0, len(o.rows))
	case plan.NumberTerm:
		for _, i := range o.owners {
			dst.Append(types.Value{Word: o.results[i].number, Null: o.results[i].number == 0})
		}
	case plan.TimedOutTerm:
		for _, i := range o.owners {
			dst.Append(types.BoolValue(o.results[i].timedOut))
		}
	}
}

// pick lists, for each row, the event that FIRST or LAST means.
func (o *output) pick(t *term) {
	o.picks.reset()
	for _, r := range o.results {
		seen, next := o.seen[:0], r.lo
		for row := o.firstRow(r); row < r.hi; row++ {
			for ; next <= row || t.Final && next < r.hi; next++ {
				if v := o.taken.variables[next]; v != none && t.sees[v] {
					seen = append(seen, int32(next))
				}
			}
			i := t.Offset
			if t.Kind == plan.LastTerm {
				i = len(seen) - 1 - i
			}
			if i < 0 || i >= len(seen) {
				o.picks.add(none, none)
			} else {
				o.picks.add(o.taken.events[seen[i]], o.taken.variables[seen[i]])
			}
		}
		o.seen = seen
	}
}

// aggregate leaves a value for each row in t.results.
func (o *output) aggregate(t *term) {
	o.slots, o.marks = o.slots[:0], repeated(o.marks, o.allRows && !t.Final, len(o.taken.events))
	for i, r := range o.results {
		for range r.hi - r.lo {
			o.slots = append(o.slots, int32(i))
		}
	}
	t.restart(len(o.results))
	failures := t.prepare(o.taken.events, o.taken.variables, o.slots, o.marks)
	if t.accumulate(); !o.allRows || t.Final {
		t.accumulator.Results(o.owners, &t.results)
	}
	// An operand that fails spoils each row that sees its event.
	for _, f := range failures {
		owner := o.slots[f.Row]
		row, _ := slices.BinarySearch(o.owners, owner)
		for ; row < len(o.rows) && o.owners[row] == owner; row++ {
			if t.Final || o.rows[row] >= f.Row {
				o.failures = append(o.failures, expr.Failure{Row: int32(row), Err: f.Err})
			}
		}
	}
	o.failures = append(o.failures, t.results.Failures...)
}
