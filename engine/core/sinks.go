package core

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/connectors/builtin"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core/define"
	"github.com/freshet-sql/freshet/engine/core/deliver"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
)

func (d *definition) createSink(ctx context.Context, s *cql.CreateSink) error {
	o, _, err := d.name(s.Create, catalog.Sink, false)
	if o == nil {
		return err
	}
	from, err := d.cat.Resolve(s.From)
	if err != nil {
		return err
	}
	o.Options = s.Options
	if err := define.SinkFrom(o, from, builtin.Mirrors(o)); err != nil {
		return sqlerr.From(err).At(s.From.Pos())
	}
	if err := d.mergeFor(ctx, []*catalog.Object{from}); err != nil {
		return err
	}
	return d.startSink(ctx, o)
}

func (d *definition) createRoutedSink(ctx context.Context, o *catalog.Object, s *cql.CreateRelation) error {
	if err := define.RoutedSink(o, s, d.options); err != nil {
		return err
	}
	return d.startSink(ctx, o)
}

// startSink defines a sink, once its system has been tried.
func (d *definition) startSink(ctx context.Context, o *catalog.Object) error {
	var random [4]byte
	rand.Read(random[:])
	// The labels of later sinks sort later, and so do the files that they name.
	o.Outlet.Label, o.Detached = fmt.Sprintf("%011x%x", time.Now().UnixMilli(), random), d.Core.options.Detached
	sink, err := builtin.NewSink(o, d.Files().Resolve)
	if err != nil {
		return err
	}
	defer sink.Close()
	if !o.Detached {
		if _, err := sink.Resume(ctx, connectors.Progress{Next: 1}, 1); err != nil {
			return sink.Redact(err)
		}
	}
	return d.sequence(func(e *journal.Entry) error {
		e.Defines = []journal.Define{{Object: o}}
		if !slices.ContainsFunc(o.Options, func(o cql.Option) bool { return o.Name == "after" }) {
			return nil
		}
		return d.state.Resumable(d.cat.ByID(o.Outlet.From), o.Outlet.After)
	})
}

// sinkEngine is the engine as the runner of a sink sees it.
type sinkEngine struct {
	sourceClock
	id catalog.ID
}

// startRunner has a link send the rows of a sink. The DDL lock is held.
func (c *Core) startRunner(id catalog.ID, l *link) {
	e := sinkEngine{sourceClock{c}, id}
	if b, err := e.Backlog(vec.Never); err == nil { // else the engine has stopped
		runner := deliver.New(e, l.sink, &l.health, b.Next)
		l.runner.Store(runner)
		l.work(func() { runner.Run(l.life) })
	}
}

// object returns the sink, unless DDL has overtaken its runner. The lock is held.
func (e sinkEngine) object() (*catalog.Object, error) {
	if o := e.state.Catalog().ByID(e.id); o != nil {
		return o, nil
	}
	return nil, sqlerr.New(sqlerr.UndefinedTable, "the sink has been dropped")
}

func (e sinkEngine) Backlog(wake int64) (b flow.Backlog, err error) {
	err = e.peek(func() error {
		_, err := e.object()
		if err == nil && e.state.Clock() < wake && wake <= e.Now() {
			err = e.passTime()
		}
		if err == nil {
			b = e.state.Backlog(e.id)
		}
		return err
	})
	return b, err
}

func (e sinkEngine) Sync(position int64) error { return e.log.Sync(position) }

func (e sinkEngine) Record(at connectors.Progress) error { return e.Reject(at, nil, nil) }

func (e sinkEngine) Reject(at connectors.Progress, row *vec.Chunk, cause error) error {
	return e.sequence(func(entry *journal.Entry) error {
		o, err := e.object()
		if err != nil {
			return err
		}
		entry.Deliveries = []journal.Delivery{{Sink: e.id, Next: at.Next, Mark: at.Mark}}
		if row != nil && !e.state.Mute(e.id) {
			rejects := flow.NewRejects()
			flow.AppendReject(rejects, o.Name, "refused", sqlerr.From(cause).Message, flow.RowData(o.ColumnNames(), row, 0))
			entry.Events = append(entry.Events, journal.Events{Stream: flow.Rejects.ID, Rows: rejects})
		}
		return nil
	})
}

// sinkCounts returns how many rows an attached sink is done with, and how many wait. The
// lock is held.
func (c *Core) sinkCounts(id catalog.ID) (sent, unsent int64) {
	b := c.state.Backlog(id)
	if l := c.link(id); l != nil && l.runner.Load() != nil {
		b.Next = l.runner.Load().Next()
	}
	return b.Next - 1, b.End - b.Next
}

// noteUnsent tells of the rows that are lost with the sinks among some objects.
func (d *definition) noteUnsent(ids []catalog.ID) {
	for _, id := range ids {
		if o := d.cat.ByID(id); o.Kind == catalog.Sink && !o.Detached {
			if _, lag := d.sinkCounts(id); lag > 0 {
				d.notify("sink %q is dropped with %d of its rows unsent", o.Name, lag)
			}
		}
	}
}

// FlushSinks returns once the running sinks have sent the rows that they have, in
// batches that need not be full. It gives up on one whose system keeps failing.
func (c *Core) FlushSinks(ctx context.Context) error {
	var failures []error
	for _, o := range c.Catalog().Objects() {
		if l := c.link(o.ID); l != nil && l.runner.Load() != nil {
			if err := c.flushSink(ctx, o, l); err != nil {
				e := *sqlerr.From(err)
				e.Message = fmt.Sprintf("sink %q has rows that it could not send: %s", o.Name, e.Message)
				failures = append(failures, &e)
			}
		}
	}
	return errors.Join(failures...)
}

func (c *Core) flushSink(ctx context.Context, o *catalog.Object, l *link) error {
	ctx, done := until(ctx, l.life)
	defer done()
	feeders := []*catalog.Object{o}
	if from := c.Catalog().ByID(o.Outlet.From); from != nil {
		feeders = append(feeders, from)
	}
	if err := c.awaitAll(ctx, func() []*flow.Lookup { return c.state.Upstream(feeders) }); err != nil {
		return err
	}
	b, err := sinkEngine{sourceClock{c}, o.ID}.Backlog(vec.Never)
	if err != nil {
		return err
	}
	return l.runner.Load().Flush(ctx, b.End)
}

// lastFlush is how long an engine that saves nothing waits for its sinks as it closes.
const lastFlush = 5 * time.Second

// flushUnsaved sends the rows that would be lost with an engine in memory.
func (c *Core) flushUnsaved() error {
	if c.options.Log != nil || c.member != nil || c.life.Err() != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), lastFlush)
	defer cancel()
	return c.FlushSinks(ctx)
}
