// Package running computes OVER on a stream: for each event, aggregates of the
// events that came before it. It decides when an event joins a frame and when it
// leaves; the aggregates are those of package aggs. It is not API.
package running

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/exec/basic"
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/aggs"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// Operator gives one row for each event. An event for which a result fails is
// rejected, but still is in the frames of later ones.
//
// State: each key's aggregates, and the arguments of the events that have yet to
// join or leave its frame. A key whose frame expires goes with its last event.
// Cost: constant for each event and call, amortised; an aggregate that cannot
// take a row back, such as string_agg, costs the size of a frame that slides.
type Operator struct {
	names  []string
	reject func(*vec.Batch, []string, []expr.Failure)
	// prepare gives the input's columns, the partition, then the calls' operands.
	prepare *basic.Project
	keys    *state.Keys
	frames  frames
	calls   []call

	script   script
	slots    []int32
	operands *vec.Chunk // by change of the script
	signs    []int8
	failures []expr.Failure
	sound    []int32

	partition, values vec.Chunk
	all               vec.Batch
	out               *vec.Batch
}

type call struct {
	accumulator *aggs.Accumulator
	// args and filter are among the operator's operands. filter may be nil.
	args    []*vec.Vector
	filter  *vec.Vector
	results aggs.Results
}

// frames holds the events of each key's frame.
type frames interface {
	// advance takes events, with their operands and their keys' slots, and writes
	// to s how the frames change. No later event is before now. It returns the rows
	// that s names, which are good until release.
	advance(s *script, operands *vec.Chunk, slots []int32, times []int64, now int64) *vec.Chunk
	// release drops the events that are done with, and frees each key that
	// is left with nothing.
	release(keys *state.Keys)
	// due returns the time at which nothing will be left, if there is one.
	due() (int64, bool)
	size() (rows, bytes int)
	// live returns the slots that are in use, of those below n.
	live(n int) []int32
	// snapshot writes the events. restore reads them for keys that have the
	// slots from 0, in the order of live.
	snapshot(w *snap.Writer, live []int32)
	restore(r *snap.Reader)
}

// script is the rows that join and leave frames. It has a mark for each event,
// where its key's frame is that event's.
type script struct {
	rows, slots []int32
	signs       []int8
	marks       []bool
}

// resize makes the script n changes long. It keeps them only if it does not grow.
func (s *script) resize(n int) {
	s.rows, s.slots, s.signs, s.marks = vec.Sized(s.rows, n), vec.Sized(s.slots, n), vec.Sized(s.signs, n), vec.Sized(s.marks, n)
}

func (s *script) add(row, slot int32, sign int8, mark bool) {
	s.rows, s.slots = append(s.rows, row), append(s.slots, slot)
	s.signs, s.marks = append(s.signs, sign), append(s.marks, mark)
}

// New returns the operator of n.
func New(n *plan.Running, c op.Config) *Operator {
	input := n.Input.Columns()
	o := &Operator{
		names: plan.Names(input), reject: c.Reject, keys: state.NewKeys(expr.Types(n.Partition)),
		operands: new(vec.Chunk), out: vec.NewBatch(plan.Types(n.Columns())),
	}
	var operands []*expr.Expr
	operand := func(e *expr.Expr) *vec.Vector {
		i := slices.IndexFunc(operands, e.Equal)
		if i < 0 {
			i, operands, o.operands.Cols = len(operands), append(operands, e), append(o.operands.Cols, vec.New(e.Type))
		}
		return o.operands.Cols[i]
	}
	leaving := aggs.InOrder
	if n.Frame.Far == plan.Forever {
		leaving = aggs.Never
	}
	for _, agg := range n.Calls {
		call := call{
			accumulator: aggs.New(aggs.Spec{Func: agg.Func, Leaving: leaving, Env: c.Env}),
			results:     aggs.Results{Values: vec.New(agg.Type)},
		}
		for _, arg := range plan.Guarded(agg.Args, agg.Filter) {
			call.args = append(call.args, operand(arg))
		}
		if agg.Filter != nil {
			call.filter = operand(agg.Filter)
		}
		o.calls = append(o.calls, call)
	}
	o.prepare = basic.NewProject(slices.Concat(plan.Refs(input), n.Partition, operands), input, c)
	if n.Frame.Timed {
		o.frames = newByTime(n.Frame, expr.Types(operands))
	} else {
		o.frames = newByCount(n.Frame, expr.Types(operands))
	}
	return o
}

// Run implements op.Operator.
func (o *Operator) Run(in []*vec.Batch, r op.Round) *vec.Batch {
	b := o.prepare.Apply(in[0])
	width, operands := len(o.names), len(b.Cols)-len(o.operands.Cols)
	o.partition, o.values = vec.Chunk{Cols: b.Cols[width:operands], N: b.N}, vec.Chunk{Cols: b.Cols[operands:], N: b.N}
	o.slots = o.keys.Assign(&o.partition, o.slots)
	now := r.Through.Time
	if r.Closed {
		now = vec.Never
	}
	o.script.resize(0)
	rows := o.frames.advance(&o.script, &o.values, o.slots, b.Time, now)
	o.operands.Gather(rows, o.script.rows)
	o.all.ShareMarks(b)
	o.all.Cols, o.failures = append(o.all.Cols[:0], b.Cols[:width]...), o.failures[:0]
	for i := range o.calls {
		c := &o.calls[i]
		o.update(c)
		o.all.Cols, o.failures = append(o.all.Cols, c.results.Values), append(o.failures, c.results.Failures...)
	}
	o.frames.release(o.keys)
	if o.keys.Len() == 0 && o.keys.Cap() > vec.ChunkRows {
		o.shrink()
	}
	if len(o.failures) > 0 {
		return o.withoutFailures()
	}
	return &o.all
}

func (o *Operator) update(c *call) {
	changes := aggs.Changes{Slots: o.script.slots, Signs: o.script.signs, Args: c.args, Marks: o.script.marks}
	if c.filter != nil {
		o.signs = vec.Sized(o.signs, len(changes.Signs))
		for i, holds := range c.filter.Words {
			o.signs[i] = changes.Signs[i] * int8(holds)
		}
		changes.Signs = o.signs
	}
	c.results.Values.Reset()
	c.results.Failures = c.results.Failures[:0]
	c.accumulator.Grow(o.keys.Cap())
	c.accumulator.Update(changes, &c.results)
}

// shrink forgets the slots of a burst of keys that have all gone.
func (o *Operator) shrink() {
	o.keys = state.NewKeys(o.keys.Rows().Types())
	for _, c := range o.calls {
		c.accumulator.Reset()
	}
}

func (o *Operator) withoutFailures() *vec.Batch {
	slices.SortStableFunc(o.failures, func(a, b expr.Failure) int { return cmp.Compare(a.Row, b.Row) })
	failures := slices.CompactFunc(o.failures, func(a, b expr.Failure) bool { return a.Row == b.Row })
	events := o.all
	events.Cols = events.Cols[:len(o.names)]
	o.reject(&events, o.names, failures)
	o.sound = o.sound[:0]
	for row := range int32(o.all.N) {
		if len(failures) > 0 && failures[0].Row == row {
			failures = failures[1:]
		} else {
			o.sound = append(o.sound, row)
		}
	}
	o.out.Select(&o.all, o.sound)
	return o.out
}

// Due implements op.Timed. No result changes by itself: this only lets the state
// of an idle stream go.
func (o *Operator) Due() (vec.Stamp, bool) {
	t, ok := o.frames.due()
	return vec.Stamp{Time: t}, ok
}

// Horizon implements op.Timed.
func (o *Operator) Horizon(int64) int64 { return vec.Never }

// Pending implements op.Timed.
func (o *Operator) Pending() (int64, bool) { return 0, false }

// Size implements op.Stateful.
func (o *Operator) Size() (rows, bytes int) {
	if o.keys.Len() == 0 {
		return 0, 0
	}
	rows, bytes = o.frames.size()
	rows, bytes = rows+o.keys.Len(), bytes+o.keys.Size()
	for _, c := range o.calls {
		r, b := c.accumulator.Size()
		rows, bytes = rows+r, bytes+b
	}
	return rows, bytes
}

// Snapshot implements op.Stateful.
func (o *Operator) Snapshot(w *snap.Writer) {
	live := o.frames.live(o.keys.Cap())
	w.Rows(o.keys.Rows(), live)
	for _, c := range o.calls {
		c.accumulator.Snapshot(w, live)
	}
	o.frames.snapshot(w, live)
}

// Restore implements op.Stateful.
func (o *Operator) Restore(r *snap.Reader) {
	live := o.keys.Assign(r.Chunk(o.keys.Rows().Types()), nil)
	for _, c := range o.calls {
		c.accumulator.Grow(o.keys.Cap())
		c.accumulator.Restore(r, live)
	}
	o.frames.restore(r)
}
