package core

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/connectors/option"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core/define"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner"
	"github.com/freshet-sql/freshet/planner/plan"
)

// subscriptionBuffer is how many bytes of rows a subscriber may fall behind by.
const subscriptionBuffer = 32 << 20

const noTimeout = time.Duration(math.MaxInt64)

// Subscription is the future of a stream or of a query's result. It is for one
// goroutine at a time, and must be closed.
type Subscription struct {
	core    *Core
	cursor  *flow.Cursor
	reader  reader
	columns []types.Field
	notices []sqlerr.Notice
	events  bool
	// remote, on a node of a cluster, stands for the cursor and all that follows.
	remote *remoteSubscription

	snapshot bool
	history  catalog.History
	after    int64 // negative for none
	left     int64
	timeout  time.Duration
	started  time.Time

	view vec.Batch
	own  *vec.Chunk // seq, time and op
	out  vec.Chunk
}

// subject is what a SUBSCRIBE statement follows: a named stream, or else a plan.
type subject struct {
	stream *catalog.Object
	plan   *plan.Plan
}

func (c *Core) subject(stmt *cql.Subscribe, o planner.Options) (subject, error) {
	cat, query := c.Catalog(), stmt.Query
	if query == nil {
		named, err := cat.Resolve(stmt.Name)
		if err != nil {
			return subject{}, err
		}
		if named.Kind == catalog.Stream {
			return subject{stream: named}, cat.Permit(actorOf(o.Env).Role, catalog.Select, named)
		}
		query = &cql.Query{Body: &cql.Select{
			Items: []cql.SelectItem{{Expr: &cql.ColumnRef{Star: true}}},
			From:  []cql.TableExpr{&cql.TableRef{Loc: stmt.Name.Loc, Name: stmt.Name}},
		}}
	}
	o.Schema, o.Mode = c.guard(cat, o.Env), planner.Subscription
	p, err := planner.Query(query, o)
	return subject{plan: p}, err
}

func (s subject) isStream() bool {
	return s.stream != nil || s.plan.Root.(*plan.ToStream).Emit != plan.Net
}

// named returns what the statement names.
func (s subject) named() (ids []catalog.ID) {
	if s.stream != nil {
		return []catalog.ID{s.stream.ID}
	}
	for _, ref := range s.plan.Refs {
		ids = append(ids, ref.ID)
	}
	slices.Sort(ids)
	return ids
}

func (s subject) columns() []types.Field {
	fields := []types.Field{{Name: "seq", Type: types.Int8}, {Name: "time"}, {Name: "op", Type: types.Text}}
	if s.stream != nil {
		fields[1].Type = s.stream.Timing.Type
		return append(fields, s.stream.Fields()...)
	}
	fields[1].Type = s.plan.TimeType
	for _, c := range s.plan.Root.Columns() {
		fields = append(fields, types.Field{Name: c.Name, Type: c.Type})
	}
	return fields
}

// DescribeSubscription returns the columns of a subscription and the types of its
// parameters, without starting it.
func (c *Core) DescribeSubscription(stmt *cql.Subscribe, env *funcs.Env, params []types.Type) ([]types.Field, []types.Type, error) {
	s, err := c.subject(stmt, planner.Options{Env: env, Params: params, Describe: true})
	if err != nil {
		return nil, nil, err
	}
	if s.plan != nil {
		params = s.plan.Params
	}
	return s.columns(), params, nil
}

// Subscribe starts a subscription. ctx covers only its start.
func (c *Core) Subscribe(ctx context.Context, stmt *cql.Subscribe, env *funcs.Env, params []types.Type) (*Subscription, error) {
	if c.is(flow.Front) {
		return c.subscribeAtHome(ctx, stmt, env, params)
	}
	what, err := c.subject(stmt, planner.Options{Env: env, Params: params})
	if err != nil {
		return nil, err
	}
	s := &Subscription{core: c, columns: what.columns(), events: what.isStream(), snapshot: true, after: -1, left: math.MaxInt64, timeout: noTimeout}
	s.reader = reader{role: actorOf(env).Role, reads: what.named()}
	if err := s.configure(stmt.Options, what); err != nil {
		return nil, err
	}
	if what.stream != nil {
		err = c.locked(func() (err error) {
			s.cursor, err = c.state.Follow(what.stream, s.after, subscriptionBuffer)
			return err
		})
	} else {
		// The query outlives the statement, and runs on writers' goroutines.
		err = s.startQuery(ctx, what.plan, &funcs.Env{Zone: env.Zone})
	}
	if err != nil {
		return nil, err
	}
	s.own, s.started = vec.NewChunk(types.Of(s.columns[:3])), time.Now()
	return s, nil
}

func (s *Subscription) configure(options []cql.Option, what subject) error {
	err := define.Known(options, "snapshot", "after", "limit", "timeout", "history")
	for _, o := range options {
		if err != nil {
			break
		}
		switch o.Name {
		case "snapshot":
			s.snapshot, err = option.Bool(o)
		case "history":
			s.history, err = define.History(o)
		case "limit":
			s.left, err = option.Int(o, 0, math.MaxInt64)
		case "timeout":
			var d int64
			d, err = option.Duration(o)
			s.timeout = time.Duration(d)
		case "after":
			if s.after, err = option.Int(o, 0, math.MaxInt64); what.stream == nil {
				err = sqlerr.New(sqlerr.InvalidParameterValue, "only a named stream can be resumed with \"after\"").At(o.Pos()).
					WithHint("Give the query a name and a history with CREATE STREAM name AS ..., and subscribe to that.")
			}
		}
	}
	return err
}

func (s *Subscription) startQuery(ctx context.Context, p *plan.Plan, env *funcs.Env) error {
	c := s.core
	if err := c.continuable(p, false); err != nil {
		return err
	}
	s.notices = append(p.Notices, waitNotices(c.Catalog(), p)...)
	var q *flow.Query
	err := c.locked(func() error {
		pins, err := c.pin(p, flow.Scanned(p))
		if err != nil {
			return err
		}
		if err := refuseGap(pins, p, s.history); err != nil {
			return err
		}
		q, err = c.state.BeginSubscription(p, env, s.history)
		return err
	})
	if err != nil {
		return err
	}
	ctx, done := c.during(ctx)
	defer done()
	failed := c.interrupted(c.catchUp(ctx, q))
	return c.locked(func() (err error) {
		if failed != nil {
			c.state.Unsubscribe(q)
			return failed
		}
		s.cursor, err = c.state.Subscribe(q, s.snapshot, subscriptionBuffer)
		_ = c.askAgain() // if this fails, the next entry asks
		c.setTimer()
		return err
	})
}

// Columns returns seq, time and op, and then the columns of what is followed.
func (s *Subscription) Columns() []types.Field { return s.columns }

// Events reports whether the rows are a stream's events, and not the changes of a result.
func (s *Subscription) Events() bool { return s.events }

// Notices returns what the subscriber should be told at the start.
func (s *Subscription) Notices() []sqlerr.Notice { return s.notices }

// Next waits for more rows, which are good until the next call. It returns nil at
// the end: when the limit is reached, when the streams have closed, or when the
// timeout has passed since the start and what had come by then has been read.
func (s *Subscription) Next(ctx context.Context) (*vec.Chunk, error) {
	if s.remote != nil {
		return s.remote.fetch(ctx, 0, true)
	}
	if left := s.timeout - time.Since(s.started); left > 0 {
		if rows, expired, err := s.await(ctx, vec.ChunkRows, left); !expired {
			return rows, err
		}
	}
	if s.cursor != nil {
		s.core.mu.Lock()
		s.cursor.Stop()
		s.core.mu.Unlock()
	}
	rows, _, err := s.await(ctx, vec.ChunkRows, 0)
	return rows, err
}

// Fetch returns at most limit rows, good until the next call, or nil if there are
// none. With wait it first waits, for as long as the timeout, until there is one.
// The timeout does not end the subscription.
func (s *Subscription) Fetch(ctx context.Context, limit int, wait bool) (*vec.Chunk, error) {
	if limit <= 0 {
		return nil, nil
	}
	if s.remote != nil {
		return s.remote.fetch(ctx, limit, wait)
	}
	patience := time.Duration(0)
	if wait {
		patience = s.timeout
	}
	rows, _, err := s.await(ctx, min(limit, vec.ChunkRows), patience)
	return rows, err
}

func (s *Subscription) await(ctx context.Context, limit int, patience time.Duration) (rows *vec.Chunk, expired bool, err error) {
	var timeout <-chan time.Time
	for ctx.Err() == nil {
		rows, done, err := s.read(limit)
		if denied := s.reader.permit(s.core.Catalog()); denied != nil {
			return nil, false, denied
		}
		if rows != nil || done || err != nil {
			return rows, false, err
		}
		if patience == 0 {
			return nil, true, nil
		}
		if timeout == nil && s.timeout != noTimeout {
			timeout = time.After(patience)
		}
		select {
		case <-s.cursor.Ready:
		case <-timeout:
			return nil, true, nil
		case <-s.core.life.Done():
			return nil, false, errClosed
		case <-ctx.Done():
		}
	}
	return nil, false, sqlerr.From(ctx.Err())
}

func (s *Subscription) read(limit int) (rows *vec.Chunk, done bool, err error) {
	if s.left == 0 || s.cursor == nil {
		s.Close()
		return nil, true, nil
	}
	var seq int64
	err = s.core.locked(func() (err error) {
		if seq, done, err = s.cursor.Read(&s.view, int(min(int64(limit), s.left))); s.view.N > 0 {
			s.core.owed = s.core.state.Position() // even a move of the clock may have numbered these
		}
		return err
	})
	if err != nil || s.view.N == 0 {
		return nil, done, err
	}
	s.left -= int64(s.view.N)
	return s.present(seq), false, nil
}

var gained, lost = vec.Short([]byte("+")), vec.Short([]byte("-"))

// present puts the columns of a subscription before those of the rows in view.
func (s *Subscription) present(seq int64) *vec.Chunk {
	s.own.Reset()
	for i, sign := range s.view.Sign {
		op := gained
		if sign < 0 {
			op = lost
		}
		s.own.Cols[0].AppendWord(seq + int64(i))
		s.own.Cols[1].Append(timeValue(s.view.Time[i]))
		s.own.Cols[2].AppendWord(op)
	}
	// The stream may have gained columns since the start.
	s.out.Cols = append(append(s.out.Cols[:0], s.own.Cols...), s.view.Cols[:len(s.columns)-len(s.own.Cols)]...)
	s.out.N = s.view.N
	return &s.out
}

// Close ends the subscription. Closing it again does nothing.
func (s *Subscription) Close() {
	if s.remote != nil {
		s.remote.close()
	}
	if s.cursor == nil {
		return
	}
	s.core.mu.Lock()
	defer s.core.mu.Unlock()
	s.cursor.Close()
	s.cursor = nil
}
