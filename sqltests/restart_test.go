package sqltests

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core"
)

func TestGoldenRestartingFromACheckpoint(t *testing.T) {
	golden(t, func() Options { return restarting(false) })
}

func TestGoldenRestartingFromTheLog(t *testing.T) {
	golden(t, func() Options { return restarting(true) })
}

func restarting(logAlone bool) Options {
	return Options{
		engine:  core.Options{Data: "/data", FS: vfs.NewMem(), ManualCheckpoints: logAlone},
		between: new(restarter).between,
	}
}

// restarter restarts the server after each statement that is not a query, and gives
// the new session the settings and the prepared statements of the old.
type restarter struct {
	again []string
	// pending is what this transaction has done to the session, if matters is set.
	pending []string
	matters bool
	// cursors outlive their transaction, and could not outlive the server.
	cursors []string
	// outdated is set from an ALTER until a statement that was prepared before it is run.
	prepared, outdated bool
}

func (r *restarter) between(ctx context.Context, l *link, sql string, a answer) error {
	r.note(sql, a.failure != nil)
	if l.conn.TxStatus() != 'I' {
		return nil
	}
	if r.matters {
		r.again = append(r.again, r.pending...)
	}
	r.pending, r.matters = nil, false
	if len(r.cursors) > 0 || r.outdated || a.columns > 0 && !strings.Contains(sql, ";") && !strings.Contains(strings.ToUpper(sql), "RETURNING") {
		return nil
	}
	if err := errors.Join(l.disconnect(ctx), l.connect(ctx)); err != nil {
		return err
	}
	for _, sql := range r.again {
		if _, err := ask(ctx, l.conn, sql, defaultTimeout); err != nil {
			return err
		}
	}
	return nil
}

func (r *restarter) note(sql string, failed bool) {
	parsed, err := cql.Parse(sql)
	var kept []string
	if err != nil && !failed && (strings.HasPrefix(sql, "PREPARE") || strings.HasPrefix(sql, "SET")) { // in another dialect
		kept, r.matters = []string{sql}, true
	}
	for _, p := range parsed {
		text := cql.Format(p.Statement)
		switch stmt := p.Statement.(type) {
		case *cql.Set, *cql.SetTransaction, *cql.Reset, *cql.Discard, *cql.Prepare, *cql.Deallocate:
			kept, r.matters = append(kept, text), true
			r.prepared = r.prepared || strings.HasPrefix(text, "PREPARE")
		case *cql.Alter:
			r.outdated = r.prepared
		case *cql.Execute:
			r.outdated = false
		case *cql.Begin, *cql.Commit, *cql.Rollback, *cql.Savepoint, *cql.Release:
			kept = append(kept, text)
		case *cql.Query:
			if strings.Contains(text, "set_config") {
				kept, r.matters = append(kept, text), true
			}
		case *cql.Declare:
			if stmt.Hold && !failed {
				r.cursors = append(r.cursors, stmt.Name)
			}
		case *cql.CloseCursor:
			r.cursors = slices.DeleteFunc(r.cursors, func(name string) bool { return stmt.Name == "" || name == stmt.Name })
		}
	}
	if failed {
		kept = append(kept, "SELECT 1 / 0")
	}
	r.pending = append(r.pending, strings.Join(kept, "; "))
}
