package core

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/engine/core/table"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// DDL takes effect at once, also in the middle of a transaction. The methods here
// make what the transaction has written so far follow its own DDL. Writes that
// another's DDL overtakes fail at commit.

func (t *Txn) followDrop(ids []catalog.ID) {
	t.dropped = append(t.dropped, ids...)
	for _, id := range ids {
		t.discardEvents(id)
	}
}

// discardEvents forgets the events that were written to a stream, and the moves that
// wait for them, for good.
func (t *Txn) discardEvents(stream catalog.ID) {
	for _, e := range t.events {
		if e.stream.ID == stream {
			t.unstage(e)
			e.rows.Reset()
			e.times = e.times[:0]
		}
	}
	for i, m := range t.moves {
		if m.stream == stream {
			t.moves[i] = move{}
		}
	}
}

// wrote reports whether the transaction has touched an object.
func (t *Txn) wrote(id catalog.ID) bool {
	return t.draft(id) >= 0 || slices.ContainsFunc(t.events, func(e *events) bool { return e.stream.ID == id })
}

// followAlter checks the rows written to an object against its new definition. It
// returns a function that makes them follow it.
func (t *Txn) followAlter(old *catalog.Object, def journal.Define) (func(), error) {
	o := def.Object
	if i := t.draft(o.ID); i >= 0 {
		if !writesAs(t.drafts[i].Object, old) {
			return nil, flow.Changed(o)
		}
		d, err := t.drafts[i].Redefined(o, def.Fill)
		if err != nil {
			return nil, err
		}
		return func() { t.setDraft(d) }, t.checks.check(t.core, o, d.Added())
	}
	widened := slices.Clone(t.events)
	for i, e := range t.events {
		if e.stream.ID != o.ID || !writesAs(e.stream, old) {
			continue
		}
		if e.staged != nil {
			return nil, sqlerr.Unsupported("altering a stream in the transaction that has loaded much into it", "Commit first.")
		}
		widened[i] = &events{stream: o, rows: table.Widened(e.rows, o, def.Fill), times: e.times}
		if err := t.checks.check(t.core, o, widened[i].rows); err != nil {
			return nil, err
		}
	}
	return func() { t.events = widened }, nil
}
