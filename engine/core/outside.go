package core

import (
	"context"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core/define"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/engine/core/order"
	"github.com/freshet-sql/freshet/engine/core/table"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
)

// createOutside creates a cache, or a table that has a connector. The one has been
// tried and the other loaded before anything can join it.
func (d *definition) createOutside(ctx context.Context, o *catalog.Object, s *cql.CreateRelation) (err error) {
	o.Detached = d.Core.options.Detached
	if err := define.Outside(o, s, d.options); err != nil {
		return err
	}
	l := d.newLink(o)
	defer func() {
		if err != nil || o.Detached {
			l.close()
		} else {
			d.setLink(o.ID, l)
		}
	}()
	if l.broken != nil {
		return l.broken
	}
	if len(o.Columns) == 0 {
		if err := d.inferColumns(ctx, o, s, l); err != nil {
			return err
		}
	}
	def := journal.Define{Object: o}
	switch {
	case o.Detached:
	case o.Kind == catalog.Cache:
		err = l.cache.Check(ctx)
	default:
		l.schedule(d.Now())
		def.Rows, err = d.load(ctx, o, l)
	}
	if err != nil {
		return err
	}
	l.health.Note(d.Now(), nil)
	return d.define(def)
}

func (d *definition) inferColumns(ctx context.Context, o *catalog.Object, s *cql.CreateRelation, l *link) error {
	if o.Detached && o.Connector() != "file" {
		return sqlerr.New(sqlerr.InvalidTableDefinition, "the columns of table %q cannot be inferred while connectors are detached", o.Name).
			WithHint("List them: CREATE TABLE %s (name type, ...) WITH (...).", cql.QuoteIdent(o.Name)).At(s.Name.Pos())
	}
	fields, err := l.table.Describe(ctx)
	if err != nil {
		return err
	}
	return define.Inferred(o, fields, s, d.options)
}

// checkAltered says whether the new options of an object are ones that its
// connector takes. It does not try them, as the system may be down.
func (d *definition) checkAltered(o *catalog.Object) error {
	if !o.Attached() && !o.Detached && o.Kind != catalog.Sink {
		return nil
	}
	l := d.newLink(o)
	l.close()
	return l.broken
}

// load reads a table's rows from outside, and holds them to its constraints.
func (c *Core) load(ctx context.Context, o *catalog.Object, l *link) (*vec.Chunk, error) {
	if l.broken != nil {
		return nil, l.broken
	}
	rows, err := l.table.Read(ctx, o.Fields())
	if err == nil {
		err = new(checker).check(c, o, rows)
	}
	if err == nil {
		err = table.CheckKeys(o, rows)
	}
	return rows, err
}

// Refresh reads a table's rows from outside again. What has changed is one step. If
// it fails, the table stays as it was.
func (c *Core) Refresh(ctx context.Context, o *catalog.Object) error {
	switch {
	case o.Kind == catalog.Cache:
		return define.WrongKind(o, catalog.Table).WithHint("A cache asks again for each key once its ttl has passed.")
	case o.Kind != catalog.Table:
		return define.WrongKind(o, catalog.Table)
	case o.Detached:
		return nil
	case !o.Attached():
		return sqlerr.New(sqlerr.WrongObjectType, "table %q has no connector to be refreshed from", o.Name).
			WithHint("It holds what was written to it.")
	}
	if c.is(flow.Front) {
		_, err := c.command(ctx, &statementCall{Refresh: o.ID}, nil)
		return err
	}
	l := c.link(o.ID)
	if l == nil {
		return flow.Changed(o)
	}
	return c.interrupted(c.refresh(ctx, o.ID, l))
}

func (c *Core) refresh(ctx context.Context, id catalog.ID, l *link) error {
	ctx, done := until(ctx, l.life)
	defer done()
	select {
	case l.reading <- struct{}{}:
		defer func() { <-l.reading }()
	case <-ctx.Done():
		return ctx.Err()
	}
	o := c.Catalog().ByID(id)
	if o == nil {
		return sqlerr.New(sqlerr.UndefinedTable, "the table has been dropped")
	}
	l.schedule(c.Now())
	rows, err := c.load(ctx, o, l)
	if err == nil {
		err = c.replaceRows(o, rows)
	}
	if ctx.Err() == nil {
		l.health.Note(c.Now(), err)
	}
	return err
}

// replaceRows logs how rows differ from a table's. They are compared without the lock.
func (c *Core) replaceRows(o *catalog.Object, rows *vec.Chunk) error {
	var old *table.Copy
	err := c.locked(func() (err error) {
		if _, err = c.current(o); err == nil {
			old = c.state.Table(o.ID).Copy()
		}
		return err
	})
	if err != nil {
		return err
	}
	removed, added := flow.Difference(old.Rows(o), rows)
	if removed.N+added.N == 0 {
		return nil
	}
	return c.sequence(func(e *journal.Entry) error {
		e.Changes = append(e.Changes, journal.Change{Table: o.ID, Removed: removed, Added: added})
		if _, err := c.current(o); err != nil || c.state.Table(o.ID).Version() == old.Version {
			return err
		}
		return flow.Changed(o)
	})
}

// schedule notes that a table is being read now. One that never was is due at once.
func (l *link) schedule(now int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.table != nil {
		l.due = order.Later(now, l.table.Refresh)
	}
}

func (l *link) nextRefresh() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.table == nil || l.table.Refresh == 0 {
		return vec.Never
	}
	return l.due
}

// keepFresh refreshes a table by the real clock.
func (c *Core) keepFresh(id catalog.ID, l *link) {
	for (sourceClock{c}).Sleep(l.life, l.nextRefresh()) == nil {
		if c.Now() >= l.nextRefresh() {
			l.schedule(c.Now())
			_ = c.refresh(l.life, id, l) // freshet.connectors shows it
		}
	}
}

// refreshDue refreshes the tables that a move of the manual clock has made due.
func (c *Core) refreshDue() {
	for _, o := range c.Catalog().Objects() {
		if l := c.link(o.ID); l != nil && c.Now() >= l.nextRefresh() {
			_ = c.refresh(l.life, o.ID, l) // freshet.connectors shows it
		}
	}
}
