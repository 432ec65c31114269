// Package window puts the windows of package windows to work as operators: it
// computes what they need of each event, and gives rows their window's bounds.
// It is not API.
package window

import (
	"slices"

	"github.com/freshet-sql/freshet/exec/basic"
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/windows"
)

// Folder turns events into partial aggregates, which a slid window then holds
// in their place.
type Folder interface {
	op.Stateful
	Types() []types.Type
	Fold(rows *vec.Batch, through vec.Stamp) *vec.Batch
}

// Options say how the rest of the query uses a window.
type Options struct {
	// These are as in windows.Config.
	Clocked, Bounded, Forget, Shared bool
	// Unretracted is set if nothing needs rows to leave with their old bounds.
	Unretracted bool

	Pulsing Pulsing
	Folder  Folder
}

// Pulsing says which steps a window reports to its result.
type Pulsing uint8

// The ways to pulse.
const (
	// EveryStep is each event, each evaluation and each change.
	EveryStep Pulsing = iota
	// Evaluations is for a result whose windows all slide.
	Evaluations
	// Instants makes each instant that has events one step, at its end.
	Instants
)

// Operator is a window over its input's events.
//
// State and cost: the window's.
type Operator struct {
	node    *plan.Window
	options Options
	window  windows.Window
	admit   *basic.Filter
	// prepare gives the kept columns, then the partition, then the ON column.
	prepare *basic.Project

	seq     int64
	through vec.Stamp
	bounds  windows.Mark
	marked  bool

	events, out *vec.Batch
	marks       []windows.Mark
	rows, moved vec.Batch
	keys        vec.Chunk
	seqs        *vec.Vector
}

// New returns the operator for n.
func New(n *plan.Window, o Options, c op.Config) *Operator {
	w := &Operator{node: n, options: o, through: vec.Initial, seqs: vec.New(types.Int8)}
	config := windows.Config{
		Spec: n.Spec, Columns: plan.Types(n.Keep), Time: n.Start.Type, Clocked: o.Clocked, Shared: o.Shared,
		Bounded: o.Bounded || n.Start.Used(), Forget: o.Forget || n.Spec.Kind == windows.Unbounded,
	}
	if n.Seq.Used() {
		config.Columns = append(config.Columns, types.Int8)
	}
	if o.Folder != nil {
		config.Columns = o.Folder.Types()
	}
	exprs := append(plan.Refs(n.Keep), n.Partition...)
	for _, e := range n.Partition {
		config.Keys = append(config.Keys, e.Type)
	}
	if n.On != nil {
		exprs, config.On = append(exprs, n.On), n.On.Type
	}
	input := n.Input.Columns()
	if n.Admit != nil {
		w.admit = basic.NewFilter(n.Admit, input, c)
	}
	w.prepare, w.window = basic.NewProject(exprs, input, c), windows.New(config)
	return w
}

// Run implements op.Operator.
func (w *Operator) Run(in []*vec.Batch, r op.Round) *vec.Batch {
	w.events = in[0]
	switch {
	case !r.Draining || w.node.Spec.Outlasts():
		w.through = r.Through
	case w.events.N > 0:
		w.through = w.events.Stamp(w.events.N - 1)
	}
	w.out, w.marks = w.window.Advance(w.arrivals(), w.through)
	if len(w.marks) > 0 {
		w.bounds, w.marked = w.marks[len(w.marks)-1], true
	}
	return w.out
}

// Spec returns what the window holds.
func (w *Operator) Spec() windows.Spec { return w.node.Spec }

// placed returns the events at the times that decide their windows. On arrival
// time a CLOSED RIGHT window is evaluated at the tick of its boundary, so of that
// instant it holds only what the tick itself gives, such as a finer window's bar.
func (w *Operator) placed() *vec.Batch {
	if !w.options.Clocked || !w.node.Spec.ClosedRight || !slices.Contains(w.events.Step, 0) {
		return w.events
	}
	m := &w.moved
	m.Chunk, m.Sign = w.events.Chunk, w.events.Sign
	m.Time, m.Step = append(m.Time[:0], w.events.Time...), append(m.Step[:0], w.events.Step...)
	for i, step := range m.Step {
		if step == 0 {
			m.Time[i], m.Step[i] = m.Time[i]-1, vec.LastStep
		}
	}
	return m
}

func (w *Operator) arrivals() windows.Events {
	placed := w.placed()
	b := placed
	if w.admit != nil {
		b = w.admit.Apply(b)
	}
	b = w.prepare.Apply(b)
	kept, keys := len(w.node.Keep), len(w.node.Partition)
	w.rows.ShareMarks(b)
	w.rows.Cols = append(w.rows.Cols[:0], b.Cols[:kept]...)
	if w.node.Seq.Used() {
		for i := range w.seqs.Fresh(b.N) {
			w.seq++
			w.seqs.Words[i] = w.seq
		}
		w.rows.Cols = append(w.rows.Cols, w.seqs)
	}
	w.keys = vec.Chunk{Cols: b.Cols[kept : kept+keys], N: b.N}
	e := windows.Events{Times: placed.Time, Steps: placed.Step, Rows: &w.rows, Keys: &w.keys}
	if w.node.On != nil {
		e.On = b.Cols[kept+keys]
	}
	if w.options.Folder != nil {
		e.Rows = w.options.Folder.Fold(e.Rows, w.through)
	}
	return e
}

// Steps implements op.Pulse.
func (w *Operator) Steps(dst []vec.Stamp) []vec.Stamp {
	if w.options.Pulsing == Instants {
		for _, t := range w.events.Time {
			if len(dst) == 0 || dst[len(dst)-1].Time != t {
				dst = append(dst, vec.EndOf(t))
			}
		}
		return dst
	}
	dst = w.MarkedSteps(dst)
	if w.options.Pulsing == Evaluations {
		return dst
	}
	if dst = w.events.AppendSteps(dst); w.node.Spec.Slides() {
		return dst
	}
	return w.out.AppendSteps(dst)
}

// MarkedSteps appends the steps of the last round at which the window was
// evaluated or began a period.
func (w *Operator) MarkedSteps(dst []vec.Stamp) []vec.Stamp {
	dst = slices.Grow(dst, len(w.marks))
	for _, m := range w.marks {
		dst = append(dst, m.At)
	}
	return dst
}

// Heed is that of a windows.Heeder. Any other window heeds no event.
func (w *Operator) Heed(events *windows.Instants, admitted []int32, stepless bool, dst []int32) (rows []int32, next int64) {
	if h, ok := w.window.(windows.Heeder); ok {
		return h.Heed(events, admitted, stepless, dst)
	}
	return dst, vec.Never
}

// Contents returns the rows that the window shows, in event order.
func (w *Operator) Contents() *vec.Chunk { return w.window.Contents() }

// Due implements op.Timed.
func (w *Operator) Due() (vec.Stamp, bool) { return w.window.Due() }

// Horizon implements op.Timed.
func (w *Operator) Horizon(next int64) int64 { return w.window.Horizon(next) }

// Pending implements op.Timed.
func (w *Operator) Pending() (int64, bool) { return w.window.Pending() }

// Size implements op.Stateful.
func (w *Operator) Size() (rows, bytes int) {
	rows, bytes = w.window.Size()
	if f := w.options.Folder; f != nil {
		r, b := f.Size()
		rows, bytes = rows+r, bytes+b
	}
	return rows, bytes
}

// Snapshot implements op.Stateful.
func (w *Operator) Snapshot(sw *snap.Writer) {
	sw.Int(w.seq)
	sw.Stamp(w.through)
	sw.Bool(w.marked)
	sw.Int(w.bounds.Start)
	sw.Int(w.bounds.End)
	w.window.Snapshot(sw)
	if f := w.options.Folder; f != nil {
		f.Snapshot(sw)
	}
}

// Restore implements op.Stateful.
func (w *Operator) Restore(r *snap.Reader) {
	w.seq, w.through, w.marked = r.Int(), r.Stamp(), r.Bool()
	w.bounds.Start, w.bounds.End = r.Int(), r.Int()
	w.window.Restore(r)
	if f := w.options.Folder; f != nil {
		f.Restore(r)
	}
}
