package core

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/connectors/cache"
	"github.com/freshet-sql/freshet/connectors/retry"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/exec/lookup"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// ask puts in e an answer that memory has for waiting events, if there is one. For
// the others that it meets it starts a fetch, which logs its own. The lock is held.
func (c *Core) ask(e *journal.Entry) {
	for len(e.Answers) == 0 {
		l := c.state.Unasked()
		if l == nil {
			return
		}
		if l.Cache.Detached {
			q := l.Question()
			c.state.Answer(e, l, q.Rows, c.state.Table(l.Cache.ID).Answers(l.Cache, q.Keys))
			continue
		}
		link := c.link(l.Cache.ID)
		if link == nil || link.broken != nil {
			l.Asked, c.stalled = true, append(c.stalled, l)
			continue
		}
		q := l.Question()
		if b := link.cache.Find(q.Keys, q.Rows, e.Clock); b.Complete() {
			c.state.Answer(e, l, q.Rows, b.Rows())
		} else {
			if l.Asked = true; !link.work(func() { c.fetch(link, l, q.Rows, b) }) {
				c.stalled = append(c.stalled, l)
			}
		}
	}
}

// askAgain serves the lookups that no entry has called for: a new subscription's,
// and those that had no link. The lock is held.
func (c *Core) askAgain() error {
	for _, l := range c.stalled {
		l.Asked = false
	}
	if c.stalled = nil; c.state.Unasked() == nil {
		return nil
	}
	return c.commit(c.stamp())
}

// fetch completes a batch and logs it, however long that takes. It gives up only if
// the query or the link ends.
func (c *Core) fetch(link *link, l *flow.Lookup, events int, b *cache.Batch) {
	var backoff retry.Backoff
	for done := false; !done; done = backoff.Wait(link.life) != nil {
		var rows *vec.Chunk
		if b.Complete() || c.complete(link.life, link, b) == nil {
			rows = b.Rows()
		}
		closed := c.locked(func() error {
			defer c.attempted.signal()
			if done = !c.state.Live(l); done || rows == nil {
				return nil
			}
			e, released := c.stamp(), l.Released
			l.Asked = false
			c.state.Answer(e, l, events, rows)
			if done = c.commit(e) == nil || l.Released > released; !done {
				l.Asked = true // the log may take it later
			}
			return nil
		})
		if done || closed != nil {
			return
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stalled = append(c.stalled, l) // for the link that takes this one's place
	c.attempted.signal()
}

// complete makes one attempt to fetch a batch.
func (c *Core) complete(ctx context.Context, link *link, b *cache.Batch) error {
	err := link.cache.Fetch(ctx, b, c.Now())
	if ctx.Err() == nil {
		link.health.Note(c.Now(), err)
	}
	return err
}

// lookUp answers a question for a caller that can wait, but not through an outage.
func (c *Core) lookUp(ctx context.Context, o *catalog.Object, q exec.Question) (rows *vec.Chunk, err error) {
	if o.Detached {
		err = c.locked(func() (err error) {
			if _, err = c.current(o); err == nil {
				rows = c.state.Table(o.ID).Answers(o, q.Keys)
			}
			return err
		})
		return rows, err
	}
	link := c.link(o.ID)
	if link == nil {
		return nil, flow.Dropped(o)
	}
	if err = link.broken; err == nil {
		ctx, done := until(ctx, link.life)
		defer done()
		b := link.cache.Find(q.Keys, q.Rows, c.Now())
		if !b.Complete() {
			err = c.complete(ctx, link, b)
		}
		if err == nil {
			return b.Rows(), nil
		}
	}
	return nil, sqlerr.From(err).WithWhere("cache %q", o.Name)
}

// LookUp implements exec.Caches.
func (s *Snapshot) LookUp(ctx context.Context, o *catalog.Object, q exec.Question) (*vec.Chunk, error) {
	return s.core.lookUp(ctx, o, q)
}

// answerAside gives a query that is catching up one answer at each of its lookups, to
// find among the rounds that it has missed. It reports whether one was a full load,
// so that more of the same backlog may follow.
func (c *Core) answerAside(ctx context.Context, q *flow.Query) (full bool, err error) {
	for _, l := range q.Lookups() {
		if l.Waiting() == 0 {
			continue
		}
		question := l.Question()
		rows, err := c.lookUp(ctx, l.Cache, question)
		if err == nil {
			err = c.sequence(func(e *journal.Entry) error {
				c.state.Answer(e, l, question.Rows, rows)
				return nil
			})
		}
		if err != nil {
			return false, err
		}
		full = full || question.Keys.N >= lookup.FullQuestion
	}
	return full, nil
}

// handovers bounds how often a new stream tries to take the place of an old one.
const handovers = 64

// takeOn publishes a query that has caught up. A stream takes the place of another only
// at a moment when no event waits for a cache in either, or else that event would
// come out twice or never.
func (c *Core) takeOn(ctx context.Context, q *flow.Query) error {
	busy := sqlerr.New(sqlerr.ObjectInUse, "the stream cannot be replaced while events wait for a cache").
		WithHint("Try again once freshet.connectors shows that none is waiting.")
	for range handovers {
		err := c.locked(func() error {
			if old, stream := c.state.Replaced(q); stream && len(old)+len(q.Lookups()) > 0 {
				if err := c.level(ctx, q); err != nil {
					return err
				}
				if slices.ContainsFunc(slices.Concat(old, q.Lookups()), func(l *flow.Lookup) bool { return l.Waiting() > 0 }) {
					return busy
				}
			}
			e := c.stamp()
			if len(q.Lookups()) > 0 {
				e.Clock = c.state.Clock() // so that no tick comes in between
			}
			e.Publish = true
			return c.commit(e)
		})
		if !errors.Is(err, busy) {
			return err
		}
		if err := c.awaitAll(ctx, func() []*flow.Lookup { old, _ := c.state.Replaced(q); return old }); err != nil {
			return err
		}
		if err := c.catchUp(ctx, q); err != nil {
			return err
		}
	}
	return busy
}

// level runs a new query through all that it has missed, with the answers that memory
// has. The lock is held.
func (c *Core) level(ctx context.Context, q *flow.Query) error {
	for range len(q.Lookups()) + 1 {
		rounds, err := q.Missed()
		if err == nil {
			err = q.CatchUp(ctx, rounds)
		}
		if err != nil {
			return err
		}
		i := slices.IndexFunc(q.Lookups(), func(l *flow.Lookup) bool { return l.Waiting() > 0 })
		if i < 0 {
			break
		}
		l := q.Lookups()[i]
		link := c.link(l.Cache.ID)
		if link == nil || link.broken != nil {
			break
		}
		e, question := c.blank(c.state.Clock()), l.Question()
		b := link.cache.Find(question.Keys, question.Rows, e.Clock)
		if !b.Complete() {
			break
		}
		c.state.Answer(e, l, question.Rows, b.Rows())
		if err := c.commit(e); err != nil {
			return err
		}
	}
	return nil
}

// AwaitLookups returns once what a plan scans shows the events that are now waiting
// for a cache. It does not wait for a cache whose backend is failing. Writers never
// wait, so this is what lets a session read its own writes.
func (c *Core) AwaitLookups(ctx context.Context, p *plan.Plan) error {
	c.links.mu.Lock()
	none := len(c.links.byID) == 0
	c.links.mu.Unlock()
	if none {
		return nil
	}
	return c.awaitAll(ctx, func() []*flow.Lookup { return c.state.Upstream(flow.Scanned(p)) })
}

// awaitAll waits for some lookups in turn. list is called with the lock.
func (c *Core) awaitAll(ctx context.Context, list func() []*flow.Lookup) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, l := range list() {
		for target := l.Released + int64(l.Waiting()); l.Released < target && l.Asked && c.state.Live(l); {
			if link := c.link(l.Cache.ID); link == nil || link.health.Status().Failing {
				break
			}
			attempted := c.attempted.next()
			c.mu.Unlock()
			select {
			case <-attempted:
			case <-ctx.Done():
			case <-c.life.Done():
			}
			c.mu.Lock()
			if err := cmp.Or(ctx.Err(), c.life.Err()); err != nil {
				return c.interrupted(err)
			}
		}
	}
	return nil
}

// occasion lets goroutines wait for the next time that something happens. Its
// methods are called with the engine's lock.
type occasion struct{ waiting chan struct{} }

func (o *occasion) next() <-chan struct{} {
	if o.waiting == nil {
		o.waiting = make(chan struct{})
	}
	return o.waiting
}

func (o *occasion) signal() {
	if o.waiting != nil {
		close(o.waiting)
		o.waiting = nil
	}
}
