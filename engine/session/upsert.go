package session

import (
	"slices"

	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/vec"
)

// upsert is INSERT … ON CONFLICT. It goes a row at a time, because each may
// conflict with the one before.
type upsert struct {
	*writer
	txn *core.Txn
	// where is empty, or the one condition.
	where, update, returning []*expr.Program
	// written has the keys of the rows that DO UPDATE must not meet again.
	written *state.Keys

	existing             *vec.Chunk
	whole, proposed, key vec.Chunk
	asked                []*vec.Vector
	pair                 vec.Batch
	slots                []int32
}

var errSecondTime = sqlerr.New(sqlerr.CardinalityViolation, "ON CONFLICT DO UPDATE command cannot affect row a second time").
	WithHint("Give each key once in the statement, for instance with DISTINCT ON.")

func newUpsert(w *writer) *upsert {
	u := &upsert{writer: w, txn: w.portal.session.txn, existing: vec.NewChunk(w.Target.Types())}
	on := w.Conflict
	if on.Update == nil {
		return u
	}
	compile := func(exprs ...*expr.Expr) (programs []*expr.Program) {
		for _, e := range exprs {
			if e != nil {
				programs = append(programs, expr.Compile(e, on.Columns, &w.portal.env))
			}
		}
		return programs
	}
	u.where, u.update, u.returning = compile(on.Where), compile(on.Update...), compile(on.Returning...)
	u.written = state.NewKeys(u.keyOf(u.existing).Types())
	u.pair.Mark(vec.Initial, 1)
	return u
}

// take handles proposed rows, with the results of DO UPDATE's subqueries and then what
// RETURNING gives for those that are inserted.
func (u *upsert) take(rows *vec.Chunk) error {
	width := len(u.Target.Columns)
	read := max(len(u.Conflict.Columns)-width, width)
	returning := &vec.Chunk{Cols: rows.Cols[read:], N: rows.N}
	for i := range rows.N {
		u.whole.View(rows, i, i+1)
		u.proposed, u.asked = vec.Chunk{Cols: u.whole.Cols[:width], N: 1}, u.whole.Cols[width:read]
		found, err := u.findConflict()
		switch {
		case err != nil:
		case !found:
			err = u.write(nil, &u.proposed)
			u.report(returning, i, i+1)
		case u.written != nil:
			err = u.resolve()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// findConflict leaves in existing the row that has the proposed row's key.
func (u *upsert) findConflict() (bool, error) {
	u.existing.Reset()
	for i := range u.Target.Uniques {
		if arbiter := u.Conflict.Unique; arbiter >= 0 && arbiter != i {
			continue
		}
		if found, err := u.txn.Conflict(u.Target, i, &u.proposed, 0, u.existing); found || err != nil {
			return found, err
		}
	}
	return false, nil
}

// resolve does DO UPDATE.
func (u *upsert) resolve() error {
	if u.slots = u.written.Find(u.keyOf(u.existing), u.slots); u.slots[0] >= 0 {
		return errSecondTime
	}
	holds, err := u.evaluate(u.where, u.existing)
	if err != nil || len(holds.Cols) > 0 && !holds.Cols[0].Value(0).Bool() {
		return err
	}
	updated, err := u.evaluate(u.update, u.existing)
	if err != nil {
		return err
	}
	if err := u.write(u.existing, updated); err != nil {
		return err
	}
	returned, err := u.evaluate(u.returning, updated)
	if err == nil {
		u.report(returned, 0, 1)
	}
	return err
}

func (u *upsert) write(before, after *vec.Chunk) error {
	if u.written != nil {
		u.slots = u.written.Assign(u.keyOf(after), u.slots)
	}
	return u.txn.Change(u.Target, before, after)
}

func (u *upsert) keyOf(row *vec.Chunk) *vec.Chunk {
	u.key.Pick(row, u.Target.Uniques[u.Conflict.Unique].Columns)
	return &u.key
}

// evaluate computes a row from one of the table and the proposed one.
func (u *upsert) evaluate(programs []*expr.Program, row *vec.Chunk) (*vec.Chunk, error) {
	u.pair.Chunk = vec.Chunk{Cols: slices.Concat(row.Cols, u.proposed.Cols, u.asked), N: 1}
	out := &vec.Chunk{Cols: make([]*vec.Vector, len(programs)), N: 1}
	for i, program := range programs {
		var failures []expr.Failure
		if out.Cols[i], failures = program.Eval(&u.pair); len(failures) > 0 {
			return nil, failures[0].Err
		}
	}
	return out, nil
}
