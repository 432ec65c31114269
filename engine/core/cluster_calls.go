package core

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"sync"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/engine/core/partitions"
	"github.com/freshet-sql/freshet/engine/core/stored"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// request is one call of an engine. At most one of the fields from Follow on is set.
type request struct {
	// After is the post that a partition must have first.
	After   int64
	Receipt journal.Receipt
	Labels  []string

	Follow     *followCall
	Write      *writeCall
	Command    *statementCall
	Subscribe  *subscribeCall
	Fetch      *fetchCall
	Pin        *pinCall
	Scan       *scanCall
	Part       *partCall
	Feed       []feedCall
	Explain    *explainCall
	Frontier   catalog.ID
	Closable   catalog.ID
	Checkpoint bool
	Standing   bool
}

// Serve answers the request of another member, with as many replies as that takes.
func (c *Core) Serve(ctx context.Context, data []byte, send func([]byte) error) {
	ctx, done := c.during(ctx)
	defer done()
	answer := func(r *reply) error {
		data, err := stored.Append(nil, r)
		if err != nil {
			return err
		}
		return send(data)
	}
	r, err := c.serve(ctx, data, answer)
	if err == nil && r != nil {
		err = answer(r)
	}
	if err != nil {
		_ = answer(&reply{Err: sqlerr.From(err)}) // the caller has gone otherwise
	}
}

func (c *Core) serve(ctx context.Context, data []byte, send func(*reply) error) (_ *reply, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = sqlerr.Recovered(r)
		}
	}()
	r, err := stored.Decode[request](data)
	if err == nil {
		err = c.reach(ctx, r.After, r.Write != nil || r.Frontier != 0)
	}
	switch {
	case err != nil:
		return nil, err
	case r.Follow != nil:
		return c.serveFollow(ctx, r.Follow)
	case r.Write != nil:
		return c.serveWrite(ctx, r)
	case r.Command != nil:
		return c.serveCommand(ctx, r)
	case r.Subscribe != nil:
		return nil, c.serveSubscribe(ctx, r.Subscribe, send)
	case r.Fetch != nil:
		return c.serveFetch(ctx, r.Fetch)
	case r.Pin != nil:
		return nil, c.servePin(ctx, r.Pin, send)
	case r.Scan != nil:
		return nil, c.serveScan(r.Scan, send)
	case r.Part != nil:
		return nil, c.servePart(ctx, r.Part, send)
	case r.Feed != nil:
		return c.serveFeed(r.Feed)
	case r.Explain != nil:
		return c.serveExplain(r.Explain)
	case r.Frontier != 0:
		return c.serveFrontier(r.Frontier, r.Labels)
	case r.Closable != 0:
		return c.serveClosable(r.Closable)
	case r.Checkpoint:
		return &reply{}, c.Checkpoint(ctx)
	case r.Standing:
		return c.standing()
	}
	return &reply{}, nil
}

// reply has the fields that its request calls for.
type reply struct {
	Err     *sqlerr.Error
	Notices []sqlerr.Notice
	// Followed is the home engine's last post, and Count is as in a receipt, or is the
	// frontier or the subscription's seq that was asked for.
	Followed, Count int64
	// Repeated says that another node has run a statement that is to run once.
	Repeated bool

	Posts    *posts
	Feeds    []partitions.Feed
	Standing *Standing
	Lines    []string

	// Handle names what an engine holds for as long as the request lasts.
	Handle  string
	Extents []partitions.Extent
	Columns []types.Field
	Events  bool
	Stream  catalog.ID
	Rows    *vec.Chunk
	Batch   *vec.Batch
	Turns   []int64
}

// answers are the replies to a request.
type answers struct{ Replies }

// next returns nil at the end.
func (a answers) next(ctx context.Context) (*reply, error) {
	data, err := a.Next(ctx)
	if data == nil || err != nil {
		return nil, err
	}
	r, err := stored.Decode[reply](data)
	if err == nil && r.Err != nil {
		return nil, r.Err
	}
	return r, err
}

// followed returns the last of the home engine's posts that this one knows of.
func (c *Core) followed() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.state.Ledger().Followed
}

// send starts a request, which a partition will see after all that this engine has.
func (c *Core) send(ctx context.Context, engine int, r *request) (answers, error) {
	own := *r
	if engine != HomeEngine && !r.Standing {
		own.After = c.followed()
	}
	data, err := stored.Append(nil, &own)
	if err != nil {
		return answers{}, err
	}
	replies, err := c.member.Call(ctx, engine, data)
	return answers{replies}, err
}

// open sends a request and waits for its first reply. Unless it fails, the caller must close the rest.
func (c *Core) open(ctx context.Context, engine int, r *request) (*reply, answers, error) {
	rest, err := c.send(ctx, engine, r)
	if err != nil {
		return nil, rest, err
	}
	first, err := rest.next(ctx)
	if first == nil {
		rest.Close()
		return nil, answers{}, cmp.Or[error](err, ErrMoved)
	}
	return first, rest, nil
}

// call is for a request that has one reply.
func (c *Core) call(ctx context.Context, engine int, r *request) (*reply, error) {
	first, rest, err := c.open(ctx, engine, r)
	if err == nil {
		rest.Close()
	}
	return first, err
}

// together calls f for the numbers below n at once, and returns the error of the least that has one.
func together(n int, f func(int) error) error {
	var group sync.WaitGroup
	errs := make([]error, n)
	for i := range n {
		group.Go(func() { errs[i] = f(i) })
	}
	group.Wait()
	return cmp.Or(errs...)
}

// callEach sends one request to the first n partitions.
func (c *Core) callEach(ctx context.Context, n int, r *request) error {
	return together(n, func(i int) error {
		_, err := c.call(ctx, i, r)
		return err
	})
}

// lane returns the receipt for a new request, and what to call once that is over.
func (m *member) lane() (journal.Receipt, func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	r := journal.Receipt{Lane: rand.Text()}
	if n := len(m.lanes); n > 0 {
		r, m.lanes = m.lanes[n-1], m.lanes[:n-1]
	}
	r.Number++
	return r, func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.lanes = append(m.lanes, r)
	}
}

// repeated returns the reply to a request that has taken effect already, or nil. The lock is held.
func (c *Core) repeated(r *request) *reply {
	l := c.state.Ledger()
	if kept := l.Receipts[r.Receipt.Lane].Receipt; kept.Number >= r.Receipt.Number {
		return &reply{Count: kept.Count}
	}
	if c.hasRun(r.Labels) {
		return &reply{Repeated: true}
	}
	return nil
}

// hasRun reports whether there are labels, and their statements have taken effect. The lock is held.
func (c *Core) hasRun(labels []string) bool {
	return len(labels) > 0 && !slices.ContainsFunc(labels, func(label string) bool { return !c.state.Done(label) })
}

// handle is what an engine holds for another's statement: a snapshot or a subscription.
type handle struct {
	snapshot     *Snapshot
	subscription *Subscription
	reads        []*catalog.Object // those of the subscription
	// using is held while a subscription is read, and ended ends with the handle.
	using sync.Mutex
	ended context.Context
	// given is the seq of the last row that has been fetched.
	given int64
}

// hold sends a reply that names a handle, and keeps that until the request ends.
func (m *member) hold(ctx context.Context, h *handle, r *reply, send func(*reply) error) error {
	h.ended, r.Handle = ctx, rand.Text()
	m.mu.Lock()
	m.handles[r.Handle] = h
	m.mu.Unlock()
	err := send(r)
	if err == nil {
		<-ctx.Done()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.handles, r.Handle)
	return err
}

func (m *member) held(name string) (*handle, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if h := m.handles[name]; h != nil {
		return h, nil
	}
	return nil, ErrMoved
}
