package session

import (
	"context"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// run does a statement's work, short of reading its rows. It leaves the columns,
// the source of the rows and the tag in p.
func (p *Portal) run(ctx context.Context, st *Statement) error {
	switch stmt := st.tree.(type) {
	case nil:
		return nil
	case *cql.Query:
		return p.query(ctx, stmt)
	case *cql.Subscribe:
		return p.subscribe(ctx, stmt)
	case *cql.Insert, *cql.Update, *cql.Delete:
		return p.modify(ctx, st)
	case *cql.Copy:
		switch {
		case st.batch != nil:
			return p.appendBatch(ctx, st.batch)
		case stmt.From:
			return p.copyFrom(ctx, stmt)
		}
		return p.copyTo(ctx, stmt)
	case *cql.Explain:
		return p.explain(ctx, stmt)
	case *cql.Show, *cql.ShowObjects, *cql.ShowCreate:
		return p.show(stmt)
	case *cql.Execute:
		named, err := p.adopt(ctx, stmt)
		if err != nil {
			return err
		}
		return p.run(ctx, named)
	case *cql.Declare:
		return p.declare(ctx, stmt)
	case *cql.Fetch:
		return p.fetch(ctx, stmt)
	}
	return p.control(ctx, st.tree)
}

// control runs the statements that change the session alone, and hands on the rest.
func (p *Portal) control(ctx context.Context, stmt cql.Statement) error {
	s := p.session
	switch stmt := stmt.(type) {
	case *cql.Begin:
		return p.begin(stmt)
	case *cql.Commit:
		return p.endBlock(ctx, "COMMIT", stmt.Chain)
	case *cql.Rollback:
		if p.verb = "ROLLBACK"; stmt.Savepoint != "" {
			return s.rollbackTo(stmt.Savepoint)
		}
		return p.endBlock(ctx, "ROLLBACK", stmt.Chain)
	case *cql.Savepoint:
		p.verb = "SAVEPOINT"
		return s.savepoint(stmt.Name)
	case *cql.Release:
		p.verb = "RELEASE"
		return s.release(stmt.Name)
	case *cql.SetTransaction:
		return p.setTransaction(stmt)
	case *cql.Set:
		p.verb = "SET"
		return s.assign(stmt)
	case *cql.Reset:
		p.verb = "RESET"
		return s.reset(stmt.Name)
	case *cql.Discard:
		p.verb = "DISCARD " + stmt.What
		return s.discard(stmt.What)
	case *cql.Prepare:
		p.verb = "PREPARE"
		return s.prepareNamed(ctx, stmt)
	case *cql.Deallocate:
		return p.deallocate(stmt.Name)
	case *cql.CloseCursor:
		return p.closeCursor(stmt.Name)
	case *cql.Skipped:
		if p.verb = stmt.Tag; stmt.Warning != "" {
			s.warn(sqlerr.Warning, stmt.Warning)
		}
		return nil
	case *cql.Checkpoint:
		p.verb = "CHECKPOINT"
		if err := s.needSuperuser("run CHECKPOINT"); err != nil {
			return err
		}
		return s.core.Checkpoint(ctx)
	case *cql.Backup:
		p.verb = "BACKUP"
		if err := s.needSuperuser("run BACKUP"); err != nil {
			return err
		}
		return s.core.Backup(ctx, stmt.Path)
	case *cql.Unlisten:
		p.verb = "UNLISTEN" // nothing can be listened to, so nothing is
		return nil
	}
	return p.command(ctx, stmt)
}
