package exec

import (
	"context"
	"slices"

	"github.com/freshet-sql/freshet/exec/merge"
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/exec/window"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/windows"
)

// dataflow is operators that move through time together, round by round.
type dataflow struct {
	merge   *merge.Merge
	sources []*source
	nodes   []*node // each after its inputs
	timed   []*node
	paced   []*node  // those that have a slide
	stages  []*Stage // those that feed it
	// windowless is set if some result in it reads no stream.
	windowless bool
	// failure is where a one-shot query's failing rows leave their error.
	failure *error
	// weigh, if set, fails once the query keeps too much.
	weigh func() error
}

// node is an operator in a dataflow.
type node struct {
	op     op.Operator
	inputs []*node
	source *source // of a scan
	stats  *stats
	// emits is set for a ToStream, where a result ends and a stream begins.
	emits bool
	// closes is set if that is not a view's changes, which follow its tables for ever.
	closes bool
	// probes is set for a join that has rows only for events of its first input.
	probes bool
	// slide is set if the node's Fanout is for each evaluation of windows that slide
	// by about that much. It then limits a round's time, and not its events.
	slide int64

	in      []*vec.Batch
	out     *vec.Batch
	silence vec.Batch
	// streams is set if a timed input is beneath the node, and ended once all of
	// those have closed and the node has said all that it will about them.
	streams, ended bool
	// stopped is set once time no longer moves for the node.
	stopped bool
	flowing bool // what flows gave before the round in hand
	through vec.Stamp
}

// roundRows is about the most rows that an operator should give in a round.
const roundRows = 32 * vec.ChunkRows

// load runs the initial step, with the rows of the relations in their sources.
func (d *dataflow) load() {
	d.run(op.Round{Through: vec.Initial})
	for _, s := range d.sources {
		s.given = nil
	}
}

// step runs one round, and reports whether there was one to run.
func (d *dataflow) step() bool {
	if d.merge.Take(d.horizon(), d.limit()) {
		d.run(op.Round{Through: d.merge.Through()})
		return true
	}
	if !d.merge.Ended() {
		return false
	}
	next := d.pending()
	if next != vec.Never {
		d.merge.Jump(next)
		d.run(op.Round{Through: d.merge.Through(), Draining: true})
	}
	return next != vec.Never
}

// pending returns the next time to which d must run once its streams have closed,
// or vec.Never.
func (d *dataflow) pending() int64 {
	next := int64(vec.Never)
	for _, n := range d.timed {
		if t, ok := n.pending(); ok {
			next = min(next, t)
		}
	}
	return next
}

// nudge runs the step that follows the backfill, unless time has not begun.
func (d *dataflow) nudge() bool {
	if d.merge.Now() == vec.Dawn {
		return false
	}
	d.merge.Nudge()
	d.run(op.Round{Through: d.merge.Through(), Nudge: true})
	return true
}

func (d *dataflow) horizon() int64 {
	if len(d.timed) == 0 || d.merge.Ended() {
		return vec.Never
	}
	return d.horizonFrom(d.merge.NextTime())
}

// horizonFrom returns the time up to which a round may go if no event comes before next.
func (d *dataflow) horizonFrom(next int64) int64 {
	horizon := int64(vec.Never)
	for _, n := range d.timed {
		horizon = min(horizon, n.op.(op.Timed).Horizon(next))
	}
	for _, n := range d.paced {
		evaluations := max(roundRows/max(n.op.(op.Multiplying).Fanout(), 1), 1)
		horizon = min(horizon, windows.Later(next, n.slide, int64(evaluations)))
	}
	return horizon
}

// limit returns how many input rows a round may have.
func (d *dataflow) limit() int {
	limit := roundRows
	for _, n := range d.nodes {
		if m, ok := n.op.(op.Multiplying); ok && n.slide == 0 {
			limit /= max(m.Fanout(), 1)
		}
	}
	return min(max(limit, 1), vec.ChunkRows)
}

func (d *dataflow) run(r op.Round) {
	// A table may change after the streams have ended; that moves no window.
	r.Draining = r.Draining || d.drained()
	if r.Draining {
		for _, n := range d.nodes {
			n.flowing = n.flows()
		}
	}
	for _, n := range d.nodes {
		n.run(r)
	}
	if !d.merge.Ended() {
		return
	}
	// A result that has ended must not run on while those above it finish.
	for _, n := range d.nodes {
		if n.emits && n.ended {
			n.stop()
		}
	}
}

// drained reports whether every stream had ended before the round in hand.
func (d *dataflow) drained() bool {
	return d.merge.Ended() && !slices.ContainsFunc(d.nodes, func(n *node) bool {
		return n.source != nil && n.streams && !n.ended
	})
}

// flows reports whether the node's events come from a result that has more to
// say, though the streams have closed. Time goes on for it until then.
func (n *node) flows() bool {
	switch {
	case n.emits:
		return n.streams && !n.ended
	case n.probes:
		return n.inputs[0].flowing
	}
	return slices.ContainsFunc(n.inputs, func(input *node) bool { return input.flowing })
}

func (n *node) run(r op.Round) {
	r.Draining = r.Draining && !n.flowing
	r.Closed = n.streams
	for i, input := range n.inputs {
		n.in[i] = input.out
		r.Closed = r.Closed && (input.ended || !input.streams)
	}
	if n.source != nil {
		r.Closed = n.source.ended()
	}
	if n.stopped {
		r.Through = n.through
	}
	n.out, n.through = n.op.Run(n.in, r), r.Through
	if n.closes && n.ended && r.Draining {
		// A stream that has closed stays silent, whatever its tables do.
		n.silence.ViewChanges(n.out, 0, 0)
		n.out = &n.silence
	}
	n.stats.rows += int64(n.out.N)
	if n.ended = r.Closed; n.ended {
		_, pending := n.pending()
		n.ended = !pending
	}
}

func (n *node) pending() (int64, bool) {
	if t, ok := n.op.(op.Timed); ok && !n.stopped {
		if at, ok := t.Pending(); ok {
			return at, true
		}
		return n.outlasting()
	}
	return 0, false
}

// outlasting keeps a window in one partition of a cluster going for as long as it would
// if it had the last event of all.
func (n *node) outlasting() (int64, bool) {
	w, ok := n.op.(*window.Operator)
	if !ok || !w.Spec().Outlasts() {
		return 0, false
	}
	scan := n
	for len(scan.inputs) == 1 {
		scan = scan.inputs[0]
	}
	if scan.source == nil || scan.source.input.Last() == nil {
		return 0, false
	}
	until, ok := w.Spec().Until(*scan.source.input.Last())
	return until, ok && n.through.Before(vec.EndOf(until))
}

// stop ends time for the windows beneath n.
func (n *node) stop() {
	if _, timed := n.op.(op.Timed); timed && !n.emits {
		n.stopped = true
	}
	for _, input := range n.inputs {
		input.stop()
	}
}

// err returns why the dataflow must not go on, if it must not.
func (d *dataflow) err(ctx context.Context) error {
	if d.failure != nil && *d.failure != nil {
		return *d.failure
	}
	if d.weigh != nil && ctx.Err() == nil {
		return d.weigh()
	}
	return ctx.Err()
}

func (d *dataflow) size() (rows, bytes int) {
	rows, bytes = d.merge.Size()
	for _, s := range d.stages {
		r, b := s.flow.size()
		waiting, held := s.queue.Size()
		rows, bytes = rows+r+waiting, bytes+b+held
	}
	for _, n := range d.nodes {
		if s, ok := n.op.(op.Stateful); ok {
			r, b := s.Size()
			rows, bytes = rows+r, bytes+b
		}
	}
	return rows, bytes
}

func (d *dataflow) snapshot(w *snap.Writer) {
	d.merge.Snapshot(w)
	for _, s := range d.stages {
		s.flow.snapshot(w)
		s.queue.Snapshot(w)
	}
	for _, n := range d.nodes {
		w.Bool(n.ended)
		w.Bool(n.stopped)
		w.Stamp(n.through)
		if s, ok := n.op.(op.Stateful); ok {
			s.Snapshot(w)
		}
	}
}

func (d *dataflow) restore(r *snap.Reader) {
	d.merge.Restore(r)
	for _, s := range d.stages {
		s.flow.restore(r)
		s.queue.Restore(r)
	}
	for _, n := range d.nodes {
		n.ended, n.stopped, n.through = r.Bool(), r.Bool(), r.Stamp()
		if s, ok := n.op.(op.Stateful); ok {
			s.Restore(r)
		}
	}
}
