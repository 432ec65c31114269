package core

import (
	"context"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/connectors/builtin"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
)

// source is the goroutine that feeds a stream from a connector.
type source struct {
	stream *catalog.Object
	stop   context.CancelFunc
	done   chan struct{}
	health connectors.Health
}

func (d *definition) createSource(s *cql.CreateSource) error {
	o, _, err := d.name(s.Create, catalog.Source, false)
	if o == nil {
		return err
	}
	if s.Query != nil {
		return sqlerr.Unsupported("a source with a query", "Feed a stream, and derive another from it with CREATE STREAM ... AS.").At(s.Query.Pos())
	}
	stream, err := d.cat.Resolve(s.Into)
	if err != nil {
		return err
	}
	if err := baseStream(stream); err != nil {
		return sqlerr.From(err).At(s.Into.Pos())
	}
	if _, err := builtin.NewSource(s.Options, stream); err != nil {
		return err
	}
	o.Into, o.Options = stream.ID, s.Options
	return d.sequence(func(e *journal.Entry) error {
		e.Defines = []journal.Define{{Object: o}}
		_, _, err := d.openStream(stream)
		return err
	})
}

// syncSources makes the links and the running sources those of the catalog. One whose stream has
// gained columns starts again. The DDL lock is held.
func (c *Core) syncSources() {
	c.syncLinks()
	cat, open := c.Catalog(), c.life.Err() == nil && !c.options.Detached
	for id, s := range c.sources {
		if !open || cat.ByID(id) == nil || cat.ByID(id).Paused || !writesAs(cat.ByID(s.stream.ID), s.stream) {
			s.stop()
			<-s.done
			c.setSource(id, nil)
		}
	}
	for _, o := range cat.Objects() {
		if open && o.Kind == catalog.Source && !o.Paused && c.sources[o.ID] == nil {
			ctx, stop := context.WithCancel(c.life)
			s := &source{stream: cat.ByID(o.Into), stop: stop, done: make(chan struct{})}
			c.setSource(o.ID, s)
			go c.runSource(ctx, o, s)
		}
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

// runSource feeds a stream until the source ends. If that is a failure, it says
// so in freshet.rejects.
func (c *Core) runSource(ctx context.Context, o *catalog.Object, s *source) {
	defer close(s.done)
	err := c.feed(ctx, o, s.stream)
	if err == nil || ctx.Err() != nil {
		return
	}
	failure := sqlerr.From(err)
	if failure.Code == sqlerr.SerializationFailure || failure.Code == sqlerr.UndefinedTable {
		return // DDL overtook it, and is about to stop it
	}
	s.health.Note(c.Now(), failure)
	t := c.NewTxn()
	t.Reject(o, "stopped", failure.Message, nil)
	_, _ = t.Commit(ctx) // there is nowhere else to say it
}

func (c *Core) feed(ctx context.Context, o, stream *catalog.Object) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = sqlerr.Recovered(r)
		}
	}()
	connector, err := builtin.NewSource(o.Options, stream)
	if err != nil {
		return err
	}
	t := c.NewTxn()
	return connector.Run(ctx, sourceClock{c}, func(rows *vec.Chunk) error {
		if err := t.Insert(stream, rows); err != nil {
			return err
		}
		_, err := t.commit(ctx, true)
		return err
	})
}
