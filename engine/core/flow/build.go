package flow

import (
	"context"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/history"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/engine/core/table"
	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner"
	"github.com/freshet-sql/freshet/planner/plan"
)

// build is a query on its way to the present. It first runs over its inputs as
// they were when it began, and then through the rounds that it has missed since.
// Both may happen on another goroutine while entries are applied; the result is
// the same as if they had happened at the end.
type build struct {
	pins    *Pins // nil once it has run over them
	missed  []Round
	pushes  []pushed
	answers []journal.Answer
	clock   exec.Progress
}

// Round is one visit that a query has missed.
type Round struct {
	pushes   []pushed
	answers  []journal.Answer
	progress []*exec.Progress // by input; nil if it has no time
	clock    exec.Progress
}

type pushed struct {
	input int
	rows  *vec.Batch
}

func (b *build) push(input int, rows *vec.Batch) {
	own := vec.NewBatch(rows.Types())
	own.AppendChanges(rows, 0, rows.N)
	b.pushes = append(b.pushes, pushed{input, own})
}

func (s *State) noteRound(q *Query) {
	r := Round{pushes: q.build.pushes, progress: make([]*exec.Progress, len(q.inputs)), clock: kept(s.clockProgress())}
	for i, n := range q.inputs {
		if timed(n) {
			r.progress[i] = new(kept(s.progress(n)))
		}
	}
	r.answers, q.build.answers = q.build.answers, nil
	q.build.missed, q.build.pushes = append(q.build.missed, r), nil
}

func kept(p exec.Progress) exec.Progress {
	p.Open = slices.Clone(p.Open)
	return p
}

// Plan plans the stored query of a view or a derived stream.
func Plan(o *catalog.Object, schema planner.Schema) (*plan.Plan, *funcs.Env, error) {
	env, err := envOf(o)
	if err != nil {
		return nil, nil, err
	}
	p, err := planner.Query(o.Query.Body, planner.Options{Schema: schema, Env: env, Mode: Mode(o.Kind), Refs: o.Query.Refs})
	return p, env, err
}

func envOf(o *catalog.Object) (*funcs.Env, error) {
	zone, err := datetime.LoadZone(o.Query.Zone)
	if err != nil {
		return nil, err
	}
	return &funcs.Env{Zone: zone.Location()}, nil
}

// Mode returns the mode in which the query of a kind of object is planned.
func Mode(k catalog.Kind) planner.Mode {
	switch k {
	case catalog.View:
		return planner.View
	case catalog.MaterializedView:
		return planner.MaterializedView
	case catalog.Stream, catalog.Router:
		return planner.DerivedStream
	}
	return planner.OneShot
}

// begin starts the query of an object. If it cannot, the query has failed.
func (s *State) begin(o *catalog.Object) (q *Query) {
	q = &Query{out: s.newNode(o.Clone()), build: &build{}, due: vec.Never}
	q.out.whole = s.Paused(o.ID)
	defer s.contain(q)
	p, env, err := Plan(o, s.config.Schema(s.catalog))
	if err == nil {
		err = s.start(q, p, env, o.Query.History == catalog.NoHistory)
	}
	if err != nil {
		q.err = sqlerr.From(err)
	}
	if q.paused() { // That is its input's error. It has failed itself.
		q.err = q.failure(sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "%s", q.err.Message))
	}
	return q
}

// newNode returns the node of an object that the log knows.
func (s *State) newNode(o *catalog.Object) *node {
	n := newNode(o)
	if n.history != nil {
		n.history.Shelf = s.config.Shelf
	}
	return n
}

func newNode(o *catalog.Object) *node {
	if o.Kind == catalog.Stream {
		return &node{object: o, history: history.New(o.Types(), 1)}
	}
	return &node{object: o, rows: table.New(o)}
}

func (s *State) start(q *Query, p *plan.Plan, env *funcs.Env, noHistory bool) error {
	pins, err := s.Pin(p)
	if err != nil {
		return err
	}
	if noHistory {
		pins.forgetHistory()
	}
	if err := s.instantiate(q, p, env); err != nil {
		return err
	}
	out, turn := q.out, s.turn()
	out.object.Origins = slices.Clone(q.run.Origins())
	q.emit = func(b *vec.Batch) {
		if b.N > 0 {
			out.store(b, turn)
		}
	}
	q.clocked, q.eager = len(out.object.Origins) == 0 || Clocked(out.object), true
	q.build.pins, q.build.clock = pins, kept(s.clockProgress())
	s.attach(q)
	s.noteRound(q)
	return nil
}

// instantiate gives a query the operators of a plan, which hold nothing yet.
func (s *State) instantiate(q *Query, p *plan.Plan, env *funcs.Env) (err error) {
	q.plan, q.env, q.rejects, q.selection = p, env, NewRejects(), plan.SelectionOf(p)
	if q.run, err = exec.New(p, exec.Options{Env: env, Reject: q.reject, Lasting: true}); err != nil {
		return err
	}
	for _, in := range q.run.Inputs() {
		q.inputs = append(q.inputs, s.nodes[in.Object.ID])
	}
	return nil
}

// Building returns the query that the last Begin entry started.
func (s *State) Building() *Query { return s.building }

// Missed takes the rounds that a query has missed, or says why it has failed.
func (q *Query) Missed() ([]Round, error) {
	if q.err != nil {
		return nil, q.err
	}
	rounds := q.build.missed
	q.build.missed = nil
	return rounds, nil
}

// Meter has CatchUp fail once the query keeps more than a meter allows, which may be nil.
func (q *Query) Meter(m *exec.Meter) {
	if q.run != nil {
		q.run.Meter(m, q.resultSize)
	}
}

// CatchUp runs a query that has not yet been published over its history, if it
// has not been, and through rounds. It touches nothing else, so it needs no lock.
func (q *Query) CatchUp(ctx context.Context, rounds []Round) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = sqlerr.Recovered(r)
		}
	}()
	if pins := q.build.pins; pins != nil {
		q.build.pins = nil
		q.run.SetClock(q.build.clock)
		q.run.Merge(q.out.unwatched())
		if err := q.run.Backfill(ctx, pins, q.emit); err != nil {
			return err
		}
	}
	for _, r := range rounds {
		if err := ctx.Err(); err != nil {
			return err
		}
		q.runRound(r)
	}
	return nil
}

func (q *Query) runRound(r Round) {
	for _, a := range r.answers {
		q.release(a)
	}
	for _, p := range r.pushes {
		q.run.Push(p.input, p.rows)
	}
	for i, p := range r.progress {
		if p != nil {
			q.run.Advance(i, *p)
		}
	}
	q.run.SetClock(r.clock)
	q.run.Run(q.emit)
}

// finish brings a query to the present, from where the State runs it.
func (s *State) finish(q *Query) {
	rounds, err := q.Missed()
	if err == nil {
		err = q.CatchUp(context.Background(), rounds)
	}
	s.wiring++
	q.build, q.eager = nil, len(q.out.object.Origins) > 1
	q.emit = func(b *vec.Batch) { s.emit(q.out, b) }
	if err != nil {
		s.noteLoss(q, err)
		q.err, q.run = q.failure(sqlerr.From(err)), nil
		return
	}
	q.noteProgress()
	s.mark(q)
}
