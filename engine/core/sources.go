package core

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/connectors/builtin"
	"github.com/freshet-sql/freshet/connectors/retry"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
)

// source is the goroutine that feeds a stream from a connector.
type source struct {
	// object and stream are the definitions that it started with.
	object, stream *catalog.Object
	stop           context.CancelFunc
	done           chan struct{}

	health   connectors.Health
	lag      atomic.Int64
	finished atomic.Bool
	// generated counts a generator's events.
	generated atomic.Int64
	// quiet is when it last had nothing to read, or nil if it has had since.
	quiet atomic.Pointer[time.Time]
}

// syncSources makes the links and the running sources those of the catalog. One whose
// options have changed, or whose stream has gained columns, starts again. The DDL lock is held.
func (c *Core) syncSources() {
	c.syncLinks()
	cat, open := c.Catalog(), c.life.Err() == nil && !c.options.Detached
	for id, s := range c.sources {
		if o := cat.ByID(id); !open || o == nil || o.Paused || !sameOptions(o.Options, s.object.Options) || !writesAs(cat.ByID(o.Into), s.stream) {
			c.stopSource(id)
		}
	}
	for _, o := range cat.Objects() {
		if open && o.Kind == catalog.Source && c.connects(o) && !o.Paused && c.sources[o.ID] == nil {
			ctx, stop := context.WithCancel(c.life)
			s := &source{object: o, stream: cat.ByID(o.Into), stop: stop, done: make(chan struct{})}
			s.lag.Store(connectors.UnknownLag)
			c.setSource(o.ID, s)
			go c.runSource(ctx, s)
		}
	}
}

// stopSource returns once a source is not running. The DDL lock is held.
func (c *Core) stopSource(id catalog.ID) {
	if s := c.sources[id]; s != nil {
		s.stop()
		<-s.done
		c.setSource(id, nil)
	}
}

// WaitSources returns once no source is running.
func (c *Core) WaitSources(ctx context.Context) error {
	for {
		var running chan struct{}
		err := c.exclusively(ctx, func(context.Context) error {
			for _, s := range c.sources {
				select {
				case <-s.done:
				default:
					running = s.done
				}
			}
			return nil
		})
		if running == nil {
			return err
		}
		select {
		case <-running:
		case <-ctx.Done():
			return sqlerr.From(ctx.Err())
		}
	}
}

// connectorOf checks a source's options. It connects to nothing.
func (c *Core) connectorOf(o, stream *catalog.Object) (*builtin.Source, error) {
	t := connectors.Target{Stream: stream, Resolve: c.options.Files.Resolve}
	if r := o.Reading; r != nil {
		t.Queried, t.Zone = r.Body != nil, r.Zone
	}
	return builtin.NewSource(o, t, c.options.Detached)
}

// runSource feeds a stream until the source has finished or is stopped. A consumer is
// tried again and again, each time with its options read anew, so that it sees a key
// file that has changed. A generator that fails says so in freshet.rejects.
func (c *Core) runSource(ctx context.Context, s *source) {
	defer close(s.done)
	for backoff := (retry.Backoff{}); ; {
		began := time.Now()
		err := c.attempt(ctx, s)
		if s.finished.Store(err == nil); err == nil || ctx.Err() != nil {
			return
		}
		failure := sqlerr.From(err)
		if o := c.Catalog().ByID(s.object.ID); o == nil || !writesAs(c.Catalog().ByID(o.Into), s.stream) {
			return // DDL overtook it, and is about to stop it
		}
		if !s.health.Status().Failing {
			cmp.Or(c.options.Logger, slog.Default()).Warn("a source is failing", "source", s.object.Name, "error", failure.Message)
		}
		s.quiet.Store(nil)
		s.lag.Store(connectors.UnknownLag)
		if s.health.Note(c.Now(), failure); s.object.Connector() == "generator" {
			t := c.NewTxn()
			t.Reject(s.object, "stopped", failure.Message, nil)
			_, _ = t.Commit(ctx) // there is nowhere else to say it
			return
		}
		if time.Since(began) > steady {
			backoff = retry.Backoff{}
		}
		if backoff.Wait(ctx) != nil {
			return
		}
	}
}

// steady is how long a source must run for its next failure to count as its first.
const steady = 5 * time.Second

// attempt runs a source from its committed positions. Its error holds no secret.
func (c *Core) attempt(ctx context.Context, s *source) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = sqlerr.Recovered(r)
		}
	}()
	connector, err := c.connectorOf(s.object, s.stream)
	if err != nil {
		return err
	}
	if connector.Generator != nil {
		return c.generate(ctx, s, connector.Generator)
	}
	f, err := c.newFeed(s, connector)
	if err != nil {
		return err
	}
	from, err := c.positions(s.object.ID)
	if err != nil {
		return err
	}
	if err := connector.Consumer.Consume(ctx, from, f); err != nil || ctx.Err() != nil {
		return connector.Redact(cmp.Or(err, ctx.Err()))
	}
	return c.sequence(func(e *journal.Entry) error {
		read := c.state.Source(s.object.ID)
		if read == nil {
			return flow.Dropped(s.object)
		}
		e.Readings = []journal.Reading{{Source: s.object.ID, Stream: s.stream.ID, Hold: vec.Never, Events: read.Events}}
		return nil
	})
}

func (c *Core) generate(ctx context.Context, s *source, generator connectors.Source) error {
	t := c.NewTxn()
	return generator.Run(ctx, sourceClock{c}, func(rows *vec.Chunk) error {
		if err := t.Insert(s.stream, rows); err != nil {
			return err
		}
		done, err := t.commit(ctx, true)
		if err == nil {
			s.generated.Add(int64(rows.N) - done.Rejected)
		}
		return err
	})
}

// positions returns those that a source has committed, once they are durable.
func (c *Core) positions(id catalog.ID) (map[string]connectors.Position, error) {
	at := map[string]connectors.Position{}
	return at, c.locked(func() error {
		read := c.state.Source(id)
		if read == nil {
			return errors.New("the source has no positions, as it was created while connectors were detached")
		}
		for name, p := range read.Partitions {
			at[name] = connectors.Position{Offset: p.Offset, Mark: p.Mark}
		}
		return nil
	})
}
