package session

import (
	"context"
	"slices"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/engine/session/settings"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// transaction is the one that a session is always in. Unless BEGIN has made it a
// block, it ends with the last statement before a Sync.
type transaction struct {
	txn             *core.Txn
	inBlock, failed bool
	savepoints      []savepoint
	// caughtUp is set while a node of a cluster need not ask what other nodes have defined.
	caughtUp bool
}

type savepoint struct {
	name     string
	writes   core.Mark
	settings settings.Mark
	opened   int64
}

var errAborted = sqlerr.New(sqlerr.InFailedSQLTransaction,
	"current transaction is aborted, commands ignored until end of transaction block").WithHint("Send ROLLBACK.")

// Status returns 'I' outside a transaction block, 'T' in one, and 'E' in one
// that has failed.
func (s *Session) Status() byte {
	switch {
	case s.failed:
		return 'E'
	case s.inBlock:
		return 'T'
	}
	return 'I'
}

// Fail aborts the transaction, as the error of a statement does.
func (s *Session) Fail() {
	if !s.inBlock {
		s.rollback()
		return
	}
	if s.failed = true; len(s.savepoints) == 0 {
		s.txn.Rollback()
	}
}

// Sync commits what has been run outside a transaction block.
func (s *Session) Sync(ctx context.Context) (err error) {
	if s.inBlock {
		return nil
	}
	defer s.settle(ctx, &err)
	return s.commit(ctx)
}

// Once reports whether no statement with a label has taken effect on this data. If
// none has, the next statement gets the label.
func (s *Session) Once(label string) (bool, error) { return s.txn.Once(label) }

// admit says whether a statement may run in the transaction as it is.
func (s *Session) admit(stmt cql.Statement) error {
	switch stmt.(type) {
	case nil, *cql.Commit, *cql.Rollback:
	default:
		if s.failed {
			return errAborted
		}
	}
	return nil
}

// catchUp lets a statement see the definitions and tables that any node has acknowledged.
func (s *Session) catchUp(ctx context.Context, stmt cql.Statement) error {
	switch stmt.(type) {
	case nil, *cql.Begin, *cql.Commit, *cql.Rollback:
		return nil
	}
	if s.caughtUp {
		return nil
	}
	err := s.core.CatchUp(ctx)
	s.caughtUp = err == nil
	return err
}

// writable says whether a statement may change data or definitions.
func (s *Session) writable(verb string) error {
	if s.settings.ReadOnly() {
		return sqlerr.New(sqlerr.ReadOnlySQLTransaction, "cannot execute %s in a read-only transaction", verb)
	}
	return nil
}

func (s *Session) needBlock(verb string) error {
	if !s.inBlock {
		return sqlerr.New(sqlerr.NoActiveSQLTransaction, "%s can only be used in transaction blocks", verb).WithHint("Send BEGIN first.")
	}
	return nil
}

func (s *Session) needNoBlock(verb string) error {
	if s.inBlock {
		return sqlerr.New(sqlerr.ActiveSQLTransaction, "%s cannot run inside a transaction block", verb)
	}
	return nil
}

// commit ends the transaction, even if its writes fail.
func (s *Session) commit(ctx context.Context) error {
	s.txn.Asynchronous = s.settings.Values().Asynchronous
	done, err := s.txn.Commit(ctx)
	s.notify(done.Notices...)
	s.end(err == nil)
	return err
}

func (s *Session) rollback() {
	s.txn.Rollback()
	s.end(false)
}

func (s *Session) end(committed bool) {
	s.inBlock, s.failed, s.savepoints, s.caughtUp = false, false, nil, false
	s.settings.End(committed)
	s.closePortals(func(p *Portal) bool {
		p.held = p.held || p.hold && committed
		return !p.held
	})
}

func (p *Portal) begin(stmt *cql.Begin) error {
	s := p.session
	if p.verb = "BEGIN"; stmt.Start {
		p.verb = "START TRANSACTION"
	}
	if s.inBlock {
		s.warn(sqlerr.ActiveSQLTransaction, "there is already a transaction in progress")
	}
	s.inBlock = true
	return s.setModes("", stmt.Modes)
}

func (p *Portal) setTransaction(stmt *cql.SetTransaction) error {
	s := p.session
	if p.verb = "SET"; stmt.Session {
		return s.setModes(settings.Default, stmt.Modes)
	}
	if !s.inBlock {
		s.warn(sqlerr.NoActiveSQLTransaction, "SET TRANSACTION can only be used in transaction blocks")
	}
	return s.setModes("", stmt.Modes)
}

// setModes sets the modes of this transaction, or with a prefix those of later ones.
func (s *Session) setModes(prefix string, m cql.TransactionModes) error {
	if m.Isolation != "" {
		if err := s.set(prefix+settings.Isolation, m.Isolation, false); err != nil {
			return err
		}
	}
	switch {
	case m.ReadOnly:
		return s.set(prefix+settings.ReadOnly, "on", false)
	case m.ReadWrite:
		return s.set(prefix+settings.ReadOnly, "off", false)
	}
	return nil
}

// endBlock runs COMMIT or ROLLBACK, whichever verb is.
func (p *Portal) endBlock(ctx context.Context, verb string, chain bool) error {
	s := p.session
	var modes []Setting
	if chain {
		if err := s.needBlock(verb + " AND CHAIN"); err != nil {
			return err
		}
		modes = s.settings.Modes()
	} else if !s.inBlock {
		s.warn(sqlerr.NoActiveSQLTransaction, "there is no transaction in progress")
	}
	if p.verb = verb; verb == "ROLLBACK" || s.failed {
		p.verb = "ROLLBACK"
		s.rollback()
	} else if err := s.commit(ctx); err != nil {
		return err
	}
	s.inBlock = chain
	s.settings.SetModes(modes)
	return nil
}

func (s *Session) savepoint(name string) error {
	err := s.needBlock("SAVEPOINT")
	if err == nil {
		s.savepoints = append(s.savepoints, savepoint{name, s.txn.Mark(), s.settings.Mark(), s.opened})
	}
	return err
}

// findSavepoint returns the place of the latest savepoint that has a name.
func (s *Session) findSavepoint(verb, name string) (int, error) {
	if err := s.needBlock(verb); err != nil {
		return 0, err
	}
	for i, point := range slices.Backward(s.savepoints) {
		if point.name == name {
			return i, nil
		}
	}
	return 0, sqlerr.New(sqlerr.InvalidSavepoint, "savepoint %q does not exist", name)
}

func (s *Session) release(name string) error {
	i, err := s.findSavepoint("RELEASE SAVEPOINT", name)
	if err == nil {
		s.savepoints = s.savepoints[:i]
	}
	return err
}

func (s *Session) rollbackTo(name string) error {
	i, err := s.findSavepoint("ROLLBACK TO SAVEPOINT", name)
	if err != nil {
		return err
	}
	point := s.savepoints[i]
	s.savepoints, s.failed = s.savepoints[:i+1], false
	s.txn.RollbackTo(point.writes)
	s.settings.RollbackTo(point.settings)
	s.closePortals(func(p *Portal) bool { return p.number > point.opened })
	return nil
}
