package match

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/aggs"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// events holds the events of all partitions, in the order they came.
type events struct {
	rows  *vec.Chunk
	times []int64
	slots []int32
	// previous is the event before each in its partition, or none.
	previous []int32
	// given marks those that have been output, where unmatched ones are.
	given []bool
}

func (e *events) len() int32 { return int32(e.rows.N) }

func (e *events) size() int { return e.rows.Size() + 17*e.rows.N }

// append adds events, and returns their part of previous for the caller to fill.
func (e *events) append(rows *vec.Chunk, times []int64, slots []int32) []int32 {
	base := e.rows.N
	e.rows.AppendRange(rows, 0, len(slots))
	e.times, e.slots = append(vec.Grown(e.times, len(times)), times...), append(vec.Grown(e.slots, len(slots)), slots...)
	e.previous, e.given = vec.Extended(e.previous, e.rows.N), vec.Extended(e.given, e.rows.N)
	return e.previous[base:]
}

// source is what expressions are compiled for.
type source struct {
	node   *plan.Match
	events *events
	env    *funcs.Env
}

// reader gathers the columns that some expressions read, for any list of events.
type reader struct {
	events  *events
	layout  []expr.ColumnID
	columns []column
	labels  *vec.Vector // by variable
	shifted []int32
	batch   vec.Batch
}

// column is a stored column of the event that is some way back, or else the label.
type column struct{ stored, back int }

// reader leaves out the columns of es that events do not have.
func (s source) reader(es ...*expr.Expr) *reader {
	r := &reader{events: s.events, labels: vec.New(types.Text)}
	add := func(c plan.Column, from column) {
		if slices.ContainsFunc(es, func(e *expr.Expr) bool { return slices.Contains(e.Columns(), c.ID) }) {
			r.layout, r.columns, r.batch.Cols = append(r.layout, c.ID), append(r.columns, from), append(r.batch.Cols, vec.New(c.Type))
		}
	}
	for i, c := range s.node.Input.Columns() {
		add(c, column{stored: i})
		for _, lag := range s.node.Lags {
			if lag.Of.ID == c.ID {
				add(lag.Column, column{stored: i, back: lag.Offset})
			}
		}
	}
	if add(s.node.Label, column{stored: none}); slices.Contains(r.layout, s.node.Label.ID) {
		for _, v := range s.node.Variables {
			r.labels.AppendBytes([]byte(v.Name))
		}
	}
	return r
}

// read returns events, taken as variables. Where both are none, the row is null.
func (r *reader) read(events, variables []int32) *vec.Batch {
	r.batch.N = len(events)
	for k, c := range r.columns {
		if c.stored == none {
			r.batch.Cols[k].Gather(r.labels, variables)
		} else {
			r.batch.Cols[k].Gather(r.events.rows.Cols[c.stored], r.back(events, c.back))
		}
	}
	return &r.batch
}

func (r *reader) back(events []int32, rows int) []int32 {
	previous := r.events.previous
	for range rows {
		r.shifted = vec.Sized(r.shifted, len(events))
		for i, event := range events {
			if event != none {
				event = previous[event]
			}
			r.shifted[i] = event
		}
		events = r.shifted
	}
	return events
}

// term computes what a plan.MatchTerm needs of events.
type term struct {
	plan.MatchTerm
	// sees is by variable.
	sees   []bool
	reader *reader

	// The rest is for aggregates. operands are the accumulator's, then the filter.
	accumulator *aggs.Accumulator
	operands    []*expr.Program
	changes     aggs.Changes
	failures    []expr.Failure
	results     aggs.Results
}

func (s source) term(of plan.MatchTerm) *term {
	t := &term{MatchTerm: of}
	for v := range s.node.Variables {
		t.sees = append(t.sees, of.Of.Has(v))
	}
	if of.Kind != plan.AggregateTerm {
		t.reader = s.reader(of.Args...)
		return t
	}
	spec, operands := of.Spec(aggs.Never, s.env)
	if operands = plan.Guarded(operands, of.Filter); of.Filter != nil {
		operands = append(operands, of.Filter)
	}
	t.reader, t.accumulator, t.results.Values = s.reader(operands...), aggs.New(spec), vec.New(of.Type)
	for _, e := range operands {
		t.operands = append(t.operands, expr.Compile(e, t.reader.layout, s.env))
	}
	return t
}

// picked returns the column that FIRST or LAST picks from.
func (t *term) picked(events, variables []int32) *vec.Vector {
	return t.reader.read(events, variables).Cols[0]
}

// restart empties an aggregate, and gives it some slots.
func (t *term) restart(slots int) {
	t.accumulator.Reset()
	t.accumulator.Grow(slots)
}

// accumulate adds the prepared events to their slots, and to t.results a value
// after each that is marked.
func (t *term) accumulate() { t.accumulator.Update(t.changes, &t.results) }

// prepare computes the operands of events, and empties t.results. It returns the
// events, of those that t sees, whose operands failed.
func (t *term) prepare(events, variables, slots []int32, marks []bool) []expr.Failure {
	t.results.Values.Reset()
	t.results.Failures = t.results.Failures[:0]
	c := &t.changes
	c.Slots, c.Marks, c.Args, c.Signs = slots, marks, c.Args[:0], vec.Sized(c.Signs, len(events))
	for i, v := range variables {
		if c.Signs[i] = 0; v != none && t.sees[v] {
			c.Signs[i] = 1
		}
	}
	rows := t.reader.read(events, variables)
	t.failures = t.failures[:0]
	for _, operand := range t.operands {
		v, failures := operand.Eval(rows)
		for _, f := range failures {
			if c.Signs[f.Row] != 0 {
				t.failures, c.Signs[f.Row] = append(t.failures, f), 0
			}
		}
		c.Args = append(c.Args, v)
	}
	if last := len(c.Args) - 1; t.Filter != nil {
		for i := range c.Signs {
			c.Signs[i] *= int8(c.Args[last].Words[i])
		}
		c.Args = c.Args[:last]
	}
	return t.failures
}

// repeated returns n copies of a value, in dst's memory if there is room.
func repeated[T any](dst []T, value T, n int) []T {
	dst = vec.Sized(dst, n)
	for i := range dst {
		dst[i] = value
	}
	return dst
}
