package exec

import (
	"context"
	"slices"

	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/exec/shard"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// maxWorkers is about as many as one dealer can keep busy.
const maxWorkers = 16

// sharded runs a keyed stream over the history on several cores. One goroutine
// merges the inputs into steps and deals each round out by key, a worker for each
// core runs the operators, and the reader weaves their results together. Steps are
// numbered before they are dealt, so no result depends on the number of workers.
type sharded struct {
	ctx     context.Context
	workers []*worker
	weaver  *shard.Weaver
	// parts has each worker's part in hand, of which taken rows have been woven.
	parts []*part
	taken []int
	runs  []vec.Batch
	width int
	out   vec.Batch

	// err and panicked are what ended the dealer, and are set before dealt is closed.
	dealt    chan struct{}
	err      error
	panicked any
}

// shardable reports whether n only filters and projects a keyed stream.
func (r *Result) shardable(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.ToStream:
		return n.Keyed && !plan.LooksUp(n) && r.options.Cores >= coresWorthSharing(n)
	case *plan.Filter, *plan.Project:
		return r.shardable(plan.InputsOf(n)[0])
	}
	return false
}

// coresWorthSharing returns the fewest cores on which dealing pays. A stream join
// costs about as much as dealing does, and two cores are kept busy by reading.
func coresWorthSharing(n *plan.ToStream) int {
	if plan.Has(n, func(*plan.StreamJoin) bool { return true }) {
		return 3
	}
	return 2
}

func (r *Result) shardedCursor(n *plan.ToStream) (cursor, error) {
	ctx, cancel := context.WithCancel(r.ctx)
	r.closers = append(r.closers, cancel)
	s := &sharded{ctx: ctx, width: len(n.Output), dealt: make(chan struct{})}
	sorted, places := withSortColumns(n)
	_, order := plan.Sorting(n.Order)
	empty := vec.NewBatch(plan.Types(sorted.Columns()))
	s.weaver = shard.NewWeaver(empty.Types(), places, order)
	for range min(r.options.Cores, maxWorkers) {
		b := newBuilder(sorted, r.options)
		flow, roots, err := b.dataflow(b.lenient(), sorted)
		if err != nil {
			return nil, err
		}
		b.meter = r.options.Budget.Meter()
		s.workers = append(s.workers, newWorker(flow, roots[0], empty, b.meter))
	}
	s.parts, s.taken, s.runs = make([]*part, len(s.workers)), make([]int, len(s.workers)), make([]vec.Batch, len(s.workers))
	history := &replay{flow: dealingFlow(ctx, n, s.workers), once: true}
	history.flow.merge.CutAt(r.present.now)
	if err := history.open(ctx, r.store, nil); err != nil {
		history.close()
		return nil, err
	}
	go s.deal(history)
	for _, w := range s.workers {
		go w.work(ctx)
	}
	return s.next, nil
}

// withSortColumns returns n with all the columns that it sorts by, and their places.
func withSortColumns(n *plan.ToStream) (*plan.ToStream, []int) {
	wide := *n
	var ids []expr.ColumnID
	for _, k := range n.Order {
		if ids = append(ids, k.Expr.Column); !slices.Contains(plan.IDs(wide.Output), k.Expr.Column) {
			wide.Output = append(slices.Clip(wide.Output), plan.Column{ID: k.Expr.Column, Type: k.Expr.Type})
		}
	}
	return &wide, plan.Places(wide.Output, ids)
}

// deal runs until the history ends. Nothing waits for it, since it may be stuck
// reading a pipe.
func (s *sharded) deal(history *replay) {
	defer func() {
		s.panicked = recover()
		history.close()
		close(s.dealt)
		for _, w := range s.workers {
			close(w.tasks)
		}
	}()
	for more := true; more && s.err == nil; {
		more, s.err = history.next(s.ctx)
	}
}

func (s *sharded) next() (*vec.Batch, error) {
	for {
		if !s.refill() {
			return nil, s.ending()
		}
		through := vec.EndOf(vec.Never)
		for _, p := range s.parts {
			if !p.last && p.through.Before(through) {
				through = p.through
			}
		}
		for i, p := range s.parts {
			end := rowsThrough(p.rows, through)
			s.runs[i].ViewChanges(p.rows, s.taken[i], end)
			s.taken[i] = end
		}
		if b := s.weaver.Weave(s.runs); b != nil {
			s.out.ShareMarks(b)
			s.out.Cols = b.Cols[:s.width]
			return &s.out, nil
		}
	}
}

// refill replaces the parts that are used up, and reports whether there are more.
// All workers begin their next task together.
func (s *sharded) refill() bool {
	afresh := !slices.ContainsFunc(s.parts, func(p *part) bool { return p != nil && !p.last })
	for i, w := range s.workers {
		p := s.parts[i]
		if !afresh && (p.last || s.taken[i] < p.rows.N) {
			continue
		}
		if p != nil {
			w.spareParts <- p
		}
		if s.parts[i], s.taken[i] = <-w.parts, 0; s.parts[i] == nil {
			if clear(s.parts); w.panicked != nil {
				panic(w.panicked)
			}
			return false
		}
	}
	return true
}

// ending returns why the rows have ended, and passes on a panic of the dealer.
func (s *sharded) ending() error {
	if receive(s.ctx, s.dealt); s.ctx.Err() != nil {
		return s.ctx.Err()
	}
	if s.panicked != nil {
		panic(s.panicked)
	}
	return s.err
}

// dealer is the one operator of the dataflow that feeds the workers.
type dealer struct {
	op.Punctual
	shard.Dealer
	ctx     context.Context
	workers []*worker
	sources []*source
	keys    [][]int // by source

	tasks   []*task
	hands   []*vec.Batch
	pending int64
	none    vec.Batch
}

// dealingFlow returns a dataflow that reads the inputs of n and deals them out.
func dealingFlow(ctx context.Context, n *plan.ToStream, workers []*worker) *dataflow {
	scans := scansOf(n)
	flow := new(dataflow)
	flow.connect(scans, rankOrigins(scans))
	d := &dealer{
		ctx: ctx, workers: workers, sources: flow.sources, pending: vec.Never,
		tasks: make([]*task, len(workers)), hands: make([]*vec.Batch, len(workers)),
	}
	top := &node{op: d, stats: new(stats), streams: true, through: vec.Initial, in: make([]*vec.Batch, len(flow.sources))}
	for _, s := range flow.sources {
		scan := scans[slices.IndexFunc(scans, func(scan *plan.Scan) bool { return flow.sourceOf(scan) == s })]
		d.keys = append(d.keys, s.places(scan.Keys))
		top.inputs = append(top.inputs, &node{
			op: newScanner(&plan.Scan{Ordinals: s.columns}, s), source: s, stats: new(stats), streams: true,
		})
	}
	flow.nodes, flow.timed = append(slices.Clone(top.inputs), top), []*node{top}
	return flow
}

func (d *dealer) Run(in []*vec.Batch, r op.Round) *vec.Batch {
	d.pending = vec.Never
	for i, w := range d.workers {
		if d.tasks[i] = receive(d.ctx, w.spareTasks); d.tasks[i] == nil {
			return &d.none
		}
	}
	for k, rows := range in {
		for i, t := range d.tasks {
			d.hands[i], t.closed[k] = t.rows[k], d.sources[k].ended()
		}
		d.Deal(rows, d.keys[k], d.hands)
	}
	for i, w := range d.workers {
		d.tasks[i].round = r
		w.tasks <- d.tasks[i]
	}
	if r.Closed {
		for _, w := range d.workers {
			d.pending = min(d.pending, receive(d.ctx, w.pending))
		}
	}
	return &d.none
}

func (d *dealer) Due() (vec.Stamp, bool) { return vec.Stamp{}, false }
func (d *dealer) Pending() (int64, bool) { return d.pending, d.pending != vec.Never }
