package script

import (
	"crypto/sha256"
	"fmt"

	"github.com/freshet-sql/freshet/cql"
)

// done reports whether an earlier run has made a statement take effect. It is known
// by its text, layout and comments aside, and by how many like it come before it.
func (r *Runner) done(stmt cql.Statement) (bool, error) {
	if !r.options.Once || !lasting(stmt) {
		return false, nil
	}
	if r.met == nil {
		r.met = map[[sha256.Size]byte]int{}
	}
	hash := sha256.Sum256([]byte(cql.Format(stmt)))
	r.met[hash]++
	first, err := r.session.Once(fmt.Sprintf("%x/%d", hash[:16], r.met[hash]))
	return !first, err
}

// lasting reports whether a statement may change more than its session.
func lasting(stmt cql.Statement) bool {
	switch stmt := stmt.(type) {
	case *cql.Copy:
		return stmt.From
	case *cql.Query, *cql.Subscribe, *cql.Explain, *cql.Show, *cql.ShowObjects, *cql.ShowCreate,
		*cql.Declare, *cql.Fetch, *cql.CloseCursor, *cql.Prepare, *cql.Deallocate,
		*cql.Begin, *cql.Commit, *cql.Rollback, *cql.Savepoint, *cql.Release,
		*cql.Set, *cql.SetTransaction, *cql.Reset, *cql.Discard, *cql.Checkpoint, *cql.Skipped:
		return false
	}
	return true
}
