package exec

import (
	"context"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// Options are what a plan is run with.
type Options struct {
	Env *funcs.Env
	// Reject, if set, is told of each row that a continuous query drops because
	// an expression failed for it.
	Reject func(Rejected)
	// Cores is how many a one-shot query may share a keyed stream's work among. If it
	// is more than one, Reject is called from several, and such a stream has no Stats.
	Cores int
	// Lasting is set for a query that runs beside others until it is dropped.
	Lasting bool
	// Budget, if set, bounds what a one-shot query keeps.
	Budget *Budget
}

// Input is an object that a continuous query reads.
type Input struct {
	Object *catalog.Object
}

// Query is a running continuous query. After Backfill or Restore, its owner
// gives it each change of its inputs with Push and Advance, and then calls Run.
// It is for one goroutine at a time.
type Query struct {
	*builder
	flow    *dataflow
	root    *node
	sources []*source // of all its dataflows
	origins []catalog.ID
	merger  merger

	pushed, out vec.Batch
	causes      []int64
	open        []int64
}

// New returns a query for a continuous plan.
func New(p *plan.Plan, o Options) (*Query, error) {
	q := &Query{builder: newBuilder(p.Root, o), origins: rankOrigins(scansOf(p.Root))}
	root, ok := p.Root.(*plan.ToStream)
	if relation := ok && root.Emit == plan.Net; len(q.origins) == 0 && !relation {
		q.origins = []catalog.ID{catalog.Arrival}
	}
	flow, roots, err := q.dataflow(q.lenient(), p.Root)
	if err != nil {
		return nil, err
	}
	q.flow, q.root = flow, roots[0]
	q.sources, q.merger = q.allSources(), q.mergerOf(p)
	return q, nil
}

// Clocked reports whether a plan's output would run on arrival time alone.
func Clocked(p *plan.Plan) bool {
	return !slices.ContainsFunc(rankOrigins(scansOf(p.Root)), func(id catalog.ID) bool { return id != catalog.Arrival })
}

// Inputs returns the objects that the query reads. Push and Advance number them
// in this order.
func (q *Query) Inputs() []Input {
	var inputs []Input
	for _, s := range q.sources {
		inputs = append(inputs, Input{Object: s.object})
	}
	return inputs
}

// Columns returns those of an input that the query reads. Push looks at no other.
func (q *Query) Columns(input int) []int { return q.sources[input].columns }

// Origins returns the origins of the query's result.
func (q *Query) Origins() []catalog.ID { return q.origins }

// Backfill loads the query's relations and runs it over its streams' history.
func (q *Query) Backfill(ctx context.Context, s Store, emit func(*vec.Batch)) error {
	for _, stage := range q.stages {
		if err := stage.backfill(ctx, s); err != nil {
			return err
		}
	}
	return q.flow.backfill(ctx, s, func() { q.emit(emit) })
}

func (d *dataflow) backfill(ctx context.Context, s Store, afterRound func()) error {
	r := &replay{flow: d}
	defer r.close()
	if err := r.open(ctx, s, nil); err != nil {
		return err
	}
	for {
		if ran, err := r.next(ctx); err != nil || !ran {
			return err
		}
		afterRound()
	}
}

// Push queues a copy of whole steps of an input. b has all the object's columns,
// and causes in place of steps. If the object has no origins, times are ignored.
func (q *Query) Push(input int, b *vec.Batch) {
	s := q.sources[input]
	q.pushed.Pick(&b.Chunk, s.columns)
	q.pushed.ShareMarks(b)
	s.input.Push(&q.pushed)
}

// Advance says what may still come from an input that has origins.
func (q *Query) Advance(input int, p Progress) { q.sources[input].input.Advance(p) }

// SetClock gives the time to a query whose inputs have none.
func (q *Query) SetClock(p Progress) { q.flow.setClock(p) }

// Run runs every step that is ready. Each batch of output is good during the
// call of emit, and has causes in place of steps.
func (q *Query) Run(emit func(*vec.Batch)) {
	for _, s := range q.stages {
		s.run()
	}
	q.flow.merge.NextTurn()
	for q.flow.step() {
		q.emit(emit)
	}
}

// emit passes on the last round's output.
func (q *Query) emit(emit func(*vec.Batch)) {
	b := q.root.out
	if b.N == 0 {
		return
	}
	q.causes = q.flow.merge.Causes(b, q.causes)
	q.out = *b
	q.out.Step = q.causes
	emit(&q.out)
}

// Progress returns what may still come of the query. It is good until the next
// call.
func (q *Query) Progress() Progress {
	p := q.flow.merge.Progress(q.open)
	q.open = p.Open
	return p
}

// Due returns the time that the query's inputs must reach for it to change by
// itself.
func (q *Query) Due() (int64, bool) {
	due, ok := q.flow.due()
	for _, s := range q.stages {
		if t, has := s.flow.due(); has {
			due, ok = min(due, t), true
		}
	}
	return due, ok
}

func (d *dataflow) due() (int64, bool) {
	due, ok := int64(vec.Never), false
	if d.merge.Ended() {
		return due, false
	}
	for _, n := range d.timed {
		s, has := n.op.(op.Timed).Due()
		if has && s.Time != vec.Never {
			if s.Step > 0 || !d.merge.Clocked() {
				s.Time++
			}
			due, ok = min(due, s.Time), true
		}
	}
	if t, has := d.merge.Queued(); has {
		due, ok = min(due, t+1), true
	}
	return due, ok
}

// WaitingFor returns the input that holds the query's time back, if any does.
func (q *Query) WaitingFor() *catalog.Object { return q.flow.waitingFor() }

// Queued returns how many rows have come in and wait, for another input or for a cache.
func (q *Query) Queued() int { return q.flow.queued() }

// Size returns how many rows and bytes the query keeps.
func (q *Query) Size() (rows, bytes int) { return q.flow.size() }

// Snapshot returns the query's state, between calls of Run.
func (q *Query) Snapshot() []byte {
	var w snap.Writer
	q.flow.snapshot(&w)
	return w.Data()
}

// Restore gives a new query of the same plan the state of a snapshot.
func (q *Query) Restore(data []byte) error {
	r := snap.NewReader(data)
	q.flow.restore(r)
	return r.Err()
}
