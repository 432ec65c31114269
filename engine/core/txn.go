package core

import (
	"context"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/engine/core/order"
	"github.com/freshet-sql/freshet/engine/core/table"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/spread"
)

// Txn is writes that will happen together, or not at all. It is for one goroutine
// at a time, and is empty and ready for more after Commit or Rollback. After a
// method has failed, only RollbackTo and Rollback may follow.
//
// It reads committed data, with its own changes of tables laid over it. Commit
// fails with 40001 if a row that it changes was changed by another meanwhile,
// which Lock prevents.
type Txn struct {
	// Asynchronous lets Commit return before its writes are durable.
	Asynchronous bool

	core   *Core
	checks checker

	// events are in the order they were written. Beyond its length lie some that
	// are spare, and those below sealed take no more rows.
	events []*events
	sealed int
	moves  []move
	drafts []*table.Draft
	// seen has the version of each table when the transaction first looked at it.
	seen map[catalog.ID]int64
	// undo reverses the changes of drafts since the first Mark.
	undo   []func()
	marked bool
	// dropped are the objects that it has dropped itself, whose drafts are void.
	dropped []catalog.ID

	held    []catalog.ID
	waiting catalog.ID // under writers.mu

	times   []int64 // those of the rows being inserted
	intakes []intake
	labels  []string
	// split is the placement of the plan that Split last gave.
	split *spread.Placement

	// loose counts the bytes of events since some were last staged.
	loose   int64
	writing *staged
	encoded []byte
}

// events are rows on their way into a stream.
type events struct {
	stream *catalog.Object
	rows   *vec.Chunk
	times  []int64
	// staged, if set, stands for the rows.
	staged *staged
}

// keptBuffers is how many batches of events a transaction keeps the memory of.
const keptBuffers = 4

// NewTxn returns an empty transaction.
func (c *Core) NewTxn() *Txn { return &Txn{core: c, seen: map[catalog.ID]int64{}} }

// Dirty reports whether the transaction has written anything.
func (t *Txn) Dirty() bool { return len(t.events)+len(t.drafts)+len(t.labels) > 0 }

// Insert adds a copy of rows, which have all its columns, to a stream or a table. If
// a row is at fault it adds none, and the transaction may go on.
func (t *Txn) Insert(o *catalog.Object, rows *vec.Chunk) error {
	if o.Kind != catalog.Stream {
		return t.Change(o, nil, rows)
	}
	if err := baseStream(o); err != nil {
		return err
	}
	if err := t.stillOpen(o); err != nil {
		return err
	}
	if err := t.checks.check(t.core, o, rows); err != nil {
		return err
	}
	if n := len(t.events); n == 0 || t.events[n-1].stream != o {
		err := t.core.peek(func() error {
			_, _, err := t.core.openStream(o)
			return err
		})
		if err != nil {
			return err
		}
	}
	if o.Timing.Column >= 0 {
		var err *sqlerr.Error
		if t.times, err = order.AppendTimes(t.times[:0], o, new(rows.Cols[o.Timing.Column].Slice(0, rows.N)), 0); err != nil {
			return err
		}
	}
	for lo := 0; lo < rows.N; {
		e := t.room(o)
		hi := min(rows.N, lo+vec.ChunkRows-e.rows.N)
		if e.rows.AppendRange(rows, lo, hi); o.Timing.Column >= 0 {
			e.times = append(e.times, t.times[lo:hi]...)
		}
		lo = hi
	}
	return t.stage(o, rows.Size())
}

// room returns a batch that can take more events of a stream.
func (t *Txn) room(s *catalog.Object) *events {
	n := len(t.events)
	if n > t.sealed && t.events[n-1].stream == s && t.events[n-1].rows.N < vec.ChunkRows {
		return t.events[n-1]
	}
	t.events = slices.Grow(t.events, 1)[:n+1]
	e := t.events[n]
	if e == nil || e.stream != s {
		e = &events{stream: s, rows: vec.NewChunk(s.Types())}
		t.events[n] = e
	}
	e.rows.Reset()
	e.times = e.times[:0]
	return e
}

// Reject adds a row to freshet.rejects. data is jsonb, or nil.
func (t *Txn) Reject(o *catalog.Object, reason, detail string, data []byte) {
	flow.AppendReject(t.room(flow.Rejects).rows, o.Name, reason, detail, data)
}

// Change takes whole rows out of a table and puts others in. Either may be nil.
// Keys are checked once all of before has left.
func (t *Txn) Change(o *catalog.Object, before, after *vec.Chunk) error {
	if before == nil {
		before = &vec.Chunk{}
	}
	if after == nil {
		after = &vec.Chunk{}
	}
	if err := baseTable(o); err != nil {
		return err
	}
	if before.N+after.N == 0 {
		return nil
	}
	if err := t.checks.check(t.core, o, after); err != nil {
		return err
	}
	return t.withDraft(o, func(d *table.Draft, base *table.Table) error {
		err := d.Change(base, before, after)
		if err == nil && t.marked {
			before, after := before.Clone(), after.Clone()
			t.undo = append(t.undo, func() { d.Undo(before, after) })
		}
		return err
	})
}

// Conflict appends to dst the row of a table, as the transaction sees it, that
// shares the key Uniques[unique] with row i. It reports whether there is one.
func (t *Txn) Conflict(o *catalog.Object, unique int, rows *vec.Chunk, i int, dst *vec.Chunk) (found bool, err error) {
	if err := baseTable(o); err != nil {
		return false, err
	}
	err = t.withDraft(o, func(d *table.Draft, base *table.Table) error {
		in, at := d.Find(base, unique, rows, i)
		if found = in != nil; found {
			dst.AppendRow(in, at)
		}
		return nil
	})
	return found, err
}

func (t *Txn) draft(id catalog.ID) int {
	return slices.IndexFunc(t.drafts, func(d *table.Draft) bool { return d.Object.ID == id })
}

func (t *Txn) withDraft(o *catalog.Object, f func(*table.Draft, *table.Table) error) error {
	i := t.draft(o.ID)
	if i < 0 {
		i, t.drafts = len(t.drafts), append(t.drafts, table.NewDraft(o))
	}
	return t.core.peek(func() error {
		d := t.drafts[i]
		if _, err := t.core.current(o); err != nil {
			return err
		}
		if !writesAs(o, d.Object) {
			return flow.Changed(o)
		}
		return f(d, t.look(o.ID))
	})
}

// look returns a table's committed rows. The lock is held.
func (t *Txn) look(id catalog.ID) *table.Table {
	base := t.core.state.Table(id)
	if _, ok := t.seen[id]; !ok {
		t.seen[id] = base.Version()
	}
	return base
}

// Truncate empties tables within the transaction, and streams at once.
func (t *Txn) Truncate(ctx context.Context, stmt *cql.Truncate) error {
	var streams, tables []*catalog.Object
	for _, name := range stmt.Tables {
		o, err := t.core.Catalog().Resolve(name)
		if err != nil {
			return err
		}
		if o.Kind == catalog.Stream {
			streams, err = append(streams, o), baseStream(o)
		} else {
			tables, err = append(tables, o), baseTable(o)
		}
		if err != nil {
			return sqlerr.From(err).At(name.Pos())
		}
	}
	for _, o := range tables {
		t.clear(o)
	}
	if len(streams) == 0 {
		return nil
	}
	if t.core.is(flow.Front) {
		return t.truncateAtHome(ctx, streams)
	}
	return t.core.exclusively(ctx, func(context.Context) error {
		return t.core.sequence(func(e *journal.Entry) error {
			for _, o := range streams {
				if _, err := t.core.current(o); err != nil {
					return err
				}
				e.Truncates = append(e.Truncates, o.ID)
				t.discardEvents(o.ID)
			}
			return nil
		})
	})
}

func (t *Txn) clear(o *catalog.Object) {
	cleared := table.NewDraft(o)
	cleared.Cleared = true
	t.setDraft(cleared)
}

func (t *Txn) setDraft(d *table.Draft) {
	i := t.draft(d.Object.ID)
	if i < 0 {
		t.drafts = append(t.drafts, d)
		return
	}
	old := t.drafts[i]
	if t.drafts[i] = d; t.marked {
		t.undo = append(t.undo, func() { t.drafts[i] = old })
	}
}

// Mark is a point in a transaction.
type Mark struct{ events, moves, drafts, undo int }

// Mark returns the point that the transaction has reached.
func (t *Txn) Mark() Mark {
	t.sealed, t.marked = len(t.events), t.marked || len(t.drafts) > 0
	return Mark{len(t.events), len(t.moves), len(t.drafts), len(t.undo)}
}

// RollbackTo discards what was written after a mark, which stays good.
func (t *Txn) RollbackTo(m Mark) {
	for _, undo := range slices.Backward(t.undo[m.undo:]) {
		undo()
	}
	for _, e := range t.events[m.events:] {
		t.unstage(e)
	}
	t.moves = t.moves[:m.moves]
	clear(t.undo[m.undo:])
	clear(t.drafts[m.drafts:])
	if len(t.events) > m.events {
		t.dropSpares(max(m.events, keptBuffers))
	}
	t.events, t.sealed, t.drafts, t.undo = t.events[:m.events], m.events, t.drafts[:m.drafts], t.undo[:m.undo]
}

// dropSpares frees the batches from a place on.
func (t *Txn) dropSpares(from int) {
	all := t.events[:cap(t.events)]
	for i := from; i < len(all) && all[i] != nil; i++ {
		all[i] = nil
	}
}

// Rollback discards everything, and lets go of the tables that it has locked.
func (t *Txn) Rollback() {
	t.RollbackTo(Mark{})
	t.marked, t.dropped, t.labels, t.loose = false, nil, nil, 0
	if len(t.seen) > 0 {
		clear(t.seen)
	}
	t.core.writers.release(t)
}
