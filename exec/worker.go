package exec

import (
	"context"
	"sort"

	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/vec"
)

// queuedRounds is how far a worker's input may be ahead of it, and its output
// ahead of its reader. More would not stay in the cache.
const queuedRounds = 8

// worker runs a copy of a keyed stream's operators on its share of the keys.
type worker struct {
	flow  *dataflow
	root  *node
	meter *Meter
	// Tasks and parts go round: full one way, and spare the other.
	tasks, spareTasks chan *task
	parts, spareParts chan *part
	// pending answers each task in which all inputs have closed: to what time the
	// worker must still run, or vec.Never.
	pending chan int64
	// panicked is what ended the worker, and may be read once parts is closed.
	panicked any

	views []vec.Batch
	large *vec.Batch
}

// task is a worker's share of one round.
type task struct {
	round op.Round
	// rows and closed are by source, and taken counts the rows that have been run.
	rows   []*vec.Batch
	closed []bool
	taken  []int
}

// part is some of a task's output: the steps up to through.
type part struct {
	rows    *vec.Batch
	through vec.Stamp
	last    bool
}

func newWorker(flow *dataflow, root *node, empty *vec.Batch, meter *Meter) *worker {
	w := &worker{
		flow: flow, root: root, meter: meter, views: make([]vec.Batch, len(flow.sources)), pending: make(chan int64, 1),
		tasks: make(chan *task, queuedRounds), spareTasks: make(chan *task, queuedRounds),
		parts: make(chan *part, queuedRounds), spareParts: make(chan *part, queuedRounds),
	}
	root.closes = false // its stream ends when that of every worker has
	for range queuedRounds {
		t := &task{closed: make([]bool, len(flow.sources)), taken: make([]int, len(flow.sources))}
		for _, s := range flow.sources {
			t.rows = append(t.rows, vec.NewBatch(s.types()))
		}
		w.spareTasks <- t
		w.spareParts <- &part{rows: vec.NewBatch(empty.Types())}
	}
	return w
}

// receive is a channel's next value, or the zero one if it or ctx has ended.
func receive[T any](ctx context.Context, from <-chan T) (value T) {
	select {
	case value = <-from:
	case <-ctx.Done():
	}
	return value
}

func (w *worker) work(ctx context.Context) {
	defer close(w.parts)
	defer w.meter.Release()
	defer func() { w.panicked = recover() }()
	for t := receive(ctx, w.tasks); t != nil; t = receive(ctx, w.tasks) {
		clear(t.taken)
		for last := false; !last; {
			p := receive(ctx, w.spareParts)
			if p == nil {
				return
			}
			last = w.run(t, p)
			if err := w.flow.weigh(); err != nil {
				panic(err) // which the reader passes on
			}
			w.parts <- p
		}
		if t.round.Closed {
			w.pending <- w.flow.pending()
		}
		w.spareTasks <- t
	}
}

// run takes as much of t as makes one round, and reports whether that was all.
func (w *worker) run(t *task, p *part) bool {
	r := t.round
	r.Through = w.cut(t)
	p.through, p.last = r.Through, r.Through == t.round.Through
	for i, s := range w.flow.sources {
		w.views[i].ViewChanges(t.rows[i], t.taken[i], rowsThrough(t.rows[i], r.Through))
		t.taken[i] += w.views[i].N
		s.given, s.closed = &w.views[i], s.closed || p.last && t.closed[i]
	}
	// No node is stopped when it ends: the other workers may have further to go.
	for _, n := range w.flow.nodes {
		n.run(r)
	}
	w.fill(p, w.root.out)
	return p.last
}

// fill gives p a copy of some rows. One burst's memory is kept for the next, or in
// time every part would hold as much.
func (w *worker) fill(p *part, rows *vec.Batch) {
	switch burst, large := rows.N > roundRows, cap(p.rows.Sign) > roundRows; {
	case large && !burst:
		w.large, p.rows = p.rows, vec.NewBatch(p.rows.Types())
	case burst && !large && w.large != nil:
		w.large, p.rows = nil, w.large
	}
	p.rows.Reset()
	p.rows.AppendChanges(rows, 0, rows.N)
}

// cut returns the step of t at which a round must end, lest it give too many rows.
func (w *worker) cut(t *task) vec.Stamp {
	end, limit := t.round.Through, w.flow.limit()
	next := end.Time
	for i, rows := range t.rows {
		if at := t.taken[i]; at < rows.N {
			next = min(next, rows.Time[at])
		}
		if at := t.taken[i] + limit; at < rows.N && rows.Stamp(at-1).Before(end) {
			end = rows.Stamp(at - 1)
		}
	}
	if t.round.Draining {
		return end
	}
	if horizon := w.flow.horizonFrom(next); horizon < end.Time {
		return vec.EndOf(horizon)
	}
	return end
}

// rowsThrough returns how many rows of b are in steps up to and including s.
func rowsThrough(b *vec.Batch, s vec.Stamp) int {
	return sort.Search(b.N, func(i int) bool { return s.Before(b.Stamp(i)) })
}
