package core

import (
	"context"
	"strconv"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner"
)

// Subscriptions run at home, and a front fetches their rows. One of a named stream goes on
// where it was if home moves.

type subscribeCall struct {
	Call *statementCall
	// Resume, if set, is what an earlier subscription to Stream had been through.
	Resume *resume
}

type resume struct {
	Stream      catalog.ID
	After, Rows int64
	Elapsed     time.Duration
}

// fetchCall is a call of Fetch or, without a limit, of Next.
type fetchCall struct {
	Handle string
	Limit  int
	Wait   bool
	// After is the seq of the last row that the front has.
	After int64
}

// remoteSubscription is a front's end of one.
type remoteSubscription struct {
	core    *Core
	call    subscribeCall
	held    answers
	handle  string
	past    resume
	started time.Time
	// lost is set if home may have given rows that did not arrive.
	lost bool
}

func (c *Core) subscribeAtHome(ctx context.Context, stmt *cql.Subscribe, env *funcs.Env, params []types.Type) (*Subscription, error) {
	r := &remoteSubscription{core: c, call: subscribeCall{Call: c.statementCall(stmt, env, params)}}
	first, err := r.start(ctx)
	if err != nil {
		return nil, err
	}
	r.past, r.started = resume{Stream: first.Stream, After: first.Count}, time.Now()
	return &Subscription{core: c, remote: r, columns: first.Columns, events: first.Events, notices: first.Notices}, nil
}

func (r *remoteSubscription) start(ctx context.Context) (first *reply, err error) {
	if first, r.held, err = r.core.open(ctx, HomeEngine, &request{Subscribe: &r.call}); err == nil {
		r.handle, r.lost = first.Handle, false
	}
	return first, err
}

func (r *remoteSubscription) fetch(ctx context.Context, limit int, wait bool) (*vec.Chunk, error) {
	for {
		if r.lost {
			if err := r.resume(ctx); err != nil {
				return nil, r.core.interrupted(err)
			}
		}
		answer, err := r.core.call(ctx, HomeEngine, &request{Fetch: &fetchCall{r.handle, limit, wait, r.past.After}})
		if err == nil {
			if rows := answer.Rows; rows != nil {
				r.past.After, r.past.Rows = lastSeq(rows), r.past.Rows+int64(rows.N)
			}
			return answer.Rows, nil
		}
		if r.lost = true; *sqlerr.From(err) != *ErrMoved {
			return nil, r.core.interrupted(err)
		}
	}
}

func lastSeq(rows *vec.Chunk) int64 { return rows.Cols[0].Words[rows.N-1] }

func (r *remoteSubscription) resume(ctx context.Context) error {
	if r.close(); r.past.Stream == 0 {
		return sqlerr.New(sqlerr.SerializationFailure, "the subscription has ended: its query is no longer where it ran").
			WithDetail("The last row sent has seq %d.", r.past.After).
			WithHint("Subscribe again. A subscription to a named stream (CREATE STREAM ... AS) goes on by itself.")
	}
	r.past.Elapsed, r.call.Resume = time.Since(r.started), &r.past
	_, err := r.start(ctx)
	return err
}

func (r *remoteSubscription) close() {
	if r.held.Replies != nil {
		r.held.Close()
		r.held.Replies = nil
	}
}

func (c *Core) serveSubscribe(ctx context.Context, call *subscribeCall, send func(*reply) error) error {
	h, r := &handle{}, &reply{}
	err := call.Call.run(ctx, c, func(stmt cql.Statement, env *funcs.Env) (err error) {
		subscribe := stmt.(*cql.Subscribe)
		if call.Resume != nil {
			if subscribe, err = call.Resume.statement(c.Catalog(), subscribe); err != nil {
				return err
			}
		}
		what, err := c.subject(subscribe, planner.Options{Env: env, Params: call.Call.Types})
		if err != nil {
			return err
		}
		if h.reads = []*catalog.Object{what.stream}; what.stream == nil {
			h.reads = flow.Scanned(what.plan)
		} else {
			r.Stream = what.stream.ID
		}
		if err := c.mergeForSubscription(ctx, h.reads); err != nil {
			return err
		}
		h.subscription, err = c.Subscribe(ctx, subscribe, env, call.Call.Types)
		return err
	})
	if err != nil {
		return err
	}
	s := h.subscription
	defer func() {
		h.using.Lock()
		defer h.using.Unlock()
		s.Close()
	}()
	if past := call.Resume; past != nil {
		s.left, s.started = s.left-past.Rows, s.started.Add(-past.Elapsed)
	}
	r.Columns, r.Events, r.Notices, r.Count = s.columns, s.events, append(s.notices, c.rejectsNotice(h.reads)...), s.cursor.Last()
	h.given = r.Count
	return c.member.hold(ctx, h, r, send)
}

// statement returns a SUBSCRIBE that goes on from where another had come to.
func (r *resume) statement(cat *catalog.Catalog, earlier *cql.Subscribe) (*cql.Subscribe, error) {
	stream := cat.ByID(r.Stream)
	if stream == nil {
		return nil, sqlerr.New(sqlerr.UndefinedTable, "the subscription has ended: stream %q was dropped", earlier.Name.Name)
	}
	stmt := *earlier
	stmt.Name = cql.ObjectName{Schema: stream.Schema, Name: stream.Name}
	stmt.Options = append(stmt.Options, cql.Option{Name: "after", Value: strconv.FormatInt(r.After, 10)})
	return &stmt, nil
}

func (c *Core) mergeForSubscription(ctx context.Context, objects []*catalog.Object) error {
	for _, o := range objects {
		if lacksCopy(o) {
			if err := c.exclusively(ctx, func(context.Context) error { return c.startMerging(objects) }); err != nil {
				return err
			}
		}
	}
	return c.awaitMerged(ctx, objects)
}

func (c *Core) serveFetch(ctx context.Context, call *fetchCall) (*reply, error) {
	h, err := c.member.held(call.Handle)
	if err != nil {
		return nil, err
	}
	h.using.Lock()
	defer h.using.Unlock()
	if call.After != h.given {
		return nil, ErrMoved // the request has come again, and its first answer was lost
	}
	ctx, done := until(ctx, h.ended)
	defer done()
	r := &reply{}
	if call.Limit == 0 {
		r.Rows, err = h.subscription.Next(ctx)
	} else if err = c.awaitMerged(ctx, h.reads); err == nil {
		r.Rows, err = h.subscription.Fetch(ctx, call.Limit, call.Wait)
	}
	if h.ended.Err() != nil {
		return nil, ErrMoved
	}
	if r.Rows != nil {
		h.given = lastSeq(r.Rows)
	}
	return r, err
}
