package session

import (
	"context"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner"
)

// writer takes the rows of a planner.Write to the transaction.
type writer struct {
	*planner.Write
	portal *Portal
	// before and after gather the rows that leave and enter a table; each is nil
	// if there are none such. An INSERT gathers nothing.
	before, after *vec.Chunk
	returned      *vec.Chunk // nil without RETURNING
	upsert        *upsert    // nil without ON CONFLICT
}

// modify runs INSERT, UPDATE or DELETE.
func (p *Portal) modify(ctx context.Context, st *Statement) error {
	s, verb := p.session, writeVerb(st.tree)
	if p.verb, p.counted, p.wrote = verb, true, true; verb == "INSERT" {
		p.verb = "INSERT 0" // the tag has a place for an oid
	}
	if err := s.writable(verb); err != nil {
		return err
	}
	if d := st.direct; d != nil && st.against == s.core.Catalog() {
		if err := s.permit(catalog.Insert, d.target); err != nil {
			return err
		}
		p.count = int64(d.rows.N)
		return d.insert(s.txn, p.env.Params)
	}
	planned, err := planner.Modify(st.tree, p.planning())
	if err != nil {
		return err
	}
	w := p.newWriter(planned, verb)
	// Inside a block the client could keep the lock for ever, so there the
	// commit finds conflicts instead.
	if (w.before != nil || w.upsert != nil) && !s.inBlock {
		if err := s.txn.Lock(ctx, w.Target); err != nil {
			return err
		}
	}
	return w.run(ctx)
}

func writeVerb(stmt cql.Statement) string {
	switch stmt.(type) {
	case *cql.Update:
		return "UPDATE"
	case *cql.Delete:
		return "DELETE"
	}
	return "INSERT"
}

func (p *Portal) newWriter(planned *planner.Write, verb string) *writer {
	w := &writer{Write: planned, portal: p}
	if verb != "INSERT" {
		w.before = vec.NewChunk(w.Target.Types())
	}
	if verb == "UPDATE" {
		w.after = vec.NewChunk(w.Target.Types())
	}
	if w.Returning != nil {
		p.columns = fieldsOf(w.Returning)
		w.returned = vec.NewChunk(types.Of(p.columns))
		p.rows.source = &computed{w.returned}
	}
	if w.Conflict != nil {
		w.upsert = newUpsert(w)
	}
	return w
}

func (w *writer) run(ctx context.Context) error {
	if w.Plan == nil {
		return w.take(w.Rows)
	}
	rows, err := w.portal.once(ctx, w.Plan)
	if err != nil {
		return err
	}
	defer rows.close()
	if err := each(ctx, rows, w.take); err != nil || w.before == nil {
		return err
	}
	// Keys are checked once every old row has left, so a statement can shift them.
	return w.portal.session.txn.Change(w.Target, w.before, w.after)
}

// take handles rows with the columns that planner.Write.Plan describes.
func (w *writer) take(rows *vec.Chunk) error {
	width := len(w.Target.Columns)
	first, rest := &vec.Chunk{Cols: rows.Cols[:width], N: rows.N}, &vec.Chunk{Cols: rows.Cols[width:], N: rows.N}
	switch {
	case w.upsert != nil:
		return w.upsert.take(rows)
	case w.before == nil:
		if err := w.portal.session.txn.Insert(w.Target, first); err != nil {
			return err
		}
	default:
		w.before.AppendRange(first, 0, rows.N)
	}
	if w.after != nil {
		w.after.AppendRange(&vec.Chunk{Cols: rest.Cols[:width], N: rows.N}, 0, rows.N)
		rest.Cols = rest.Cols[width:]
	}
	w.report(rest, 0, rows.N)
	return nil
}

// report counts some rows as written, given what RETURNING makes of them.
func (w *writer) report(returning *vec.Chunk, lo, hi int) {
	if w.portal.count += int64(hi - lo); w.returned != nil {
		w.returned.AppendRange(returning, lo, hi)
	}
}
