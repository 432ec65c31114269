package session

import (
	"context"
	"runtime"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/engine/session/settings"
	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner"
	"github.com/freshet-sql/freshet/planner/plan"
)

// replans bounds how often a query is planned, while others replace what it reads
// before it can start.
const replans = 16

func (p *Portal) query(ctx context.Context, q *cql.Query) error {
	for attempt := 1; ; attempt++ {
		planned, err := p.planQuery(q)
		if err != nil {
			return err
		}
		rows, err := p.once(ctx, planned)
		if err == nil {
			p.yield("SELECT", resultOf(planned), rows)
			return nil
		}
		if sqlerr.From(err).Code != sqlerr.SerializationFailure || attempt == replans {
			return err
		}
	}
}

// reuse is what a prepared query keeps from one run to the next, and what that depends on.
type reuse struct {
	catalog  *catalog.Catalog
	settings *settings.Values
	// runs counts up to 2. The second run makes the template, which may be nil.
	runs     int
	template *planner.Template
}

func (p *Portal) planQuery(q *cql.Query) (*plan.Plan, error) {
	s, r := p.session, &p.stmt.reuse
	if p.stmt.tree != q || p.stmt.undescribed {
		return planner.Query(q, p.planning())
	}
	if cat, values := s.core.Catalog(), s.settings.Values(); r.catalog != cat || r.settings != values {
		*r = reuse{catalog: cat, settings: values}
	}
	if r.template != nil {
		return r.template.Plan(&p.env)
	}
	planned, err := planner.Query(q, p.planning())
	if err == nil && r.runs < 2 {
		if r.runs++; r.runs == 2 {
			o := p.planning()
			o.Schema = s.schema(&p.env, false)
			r.template = planner.NewTemplate(q, o)
		}
	}
	return planned, err
}

// oneShot is the source of a plan's rows as of one point of the log. A cursor
// outlives the statement that opened it, so the query has a context of its own,
// which ends when that of any call does.
type oneShot struct {
	result   *exec.Result
	snapshot *core.Snapshot
	cancel   context.CancelFunc
	dropped  *dropped
}

// pin fixes what a plan will read.
func (s *Session) pin(ctx context.Context, planned *plan.Plan) (*core.Snapshot, error) {
	snapshot, err := s.txn.Read(ctx, planned, s.role())
	if err == nil {
		s.notify(planned.Notices...)
		s.notify(snapshot.Notices()...)
	}
	return snapshot, err
}

func (p *Portal) once(ctx context.Context, planned *plan.Plan) (*oneShot, error) {
	return p.onceOn(ctx, p.session.txn.Split(planned), runtime.GOMAXPROCS(0))
}

func (p *Portal) onceOn(ctx context.Context, planned *plan.Plan, cores int) (*oneShot, error) {
	if err := p.session.core.AwaitLookups(ctx, planned); err != nil {
		return nil, err
	}
	snapshot, err := p.session.pin(ctx, planned)
	if err != nil {
		return nil, err
	}
	own, stop := context.WithCancel(context.Background())
	cancel := func() {
		stop()
		snapshot.Interrupt()
	}
	defer context.AfterFunc(ctx, cancel)()
	lost := &dropped{session: p.session}
	result, err := exec.Once(own, planned, exec.Options{Env: &p.env, Reject: lost.add, Cores: cores, Budget: p.session.core.Budget()}, snapshot)
	if err != nil {
		cancel()
		snapshot.Close()
		return nil, err
	}
	return &oneShot{result, snapshot, cancel, lost}, nil
}

func (q *oneShot) next(ctx context.Context) (*vec.Chunk, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, q.cancel)()
	rows, err := q.result.Next()
	if rows == nil && err == nil {
		q.dropped.warn()
	}
	return rows, err
}

func (q *oneShot) close() {
	q.cancel()
	q.result.Close()
	q.snapshot.Close()
}

// each calls f with every chunk of a source that is left.
func each(ctx context.Context, from source, f func(*vec.Chunk) error) error {
	for {
		rows, err := from.next(ctx)
		if rows == nil || err != nil {
			return err
		}
		if err := f(rows); err != nil {
			return err
		}
	}
}

func drain(ctx context.Context, from source) error {
	return each(ctx, from, func(*vec.Chunk) error { return nil })
}

func (p *Portal) subscribe(ctx context.Context, stmt *cql.Subscribe) error {
	s := p.session
	sub, err := s.core.Subscribe(ctx, stmt, &p.env, p.params)
	if err != nil {
		return err
	}
	p.subscription = sub
	p.yield("SUBSCRIBE", sub.Columns(), live{sub, s.client})
	s.notify(sub.Notices()...)
	return nil
}

// live is the source of a subscription's rows, up to its end.
type live struct {
	subscription *core.Subscription
	client       Client
}

func (l live) next(ctx context.Context) (*vec.Chunk, error) {
	if err := l.client.Flush(); err != nil {
		return nil, err
	}
	return l.subscription.Next(ctx)
}

func (l live) close() { l.subscription.Close() }
