package script

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/freshet-sql/freshet/cql"
)

// once runs a statement unless another run has made it take effect. It is known
// by its text, layout and comments aside, and by how many like it come before it.
func (r *Runner) once(ctx context.Context, parsed cql.Parsed) error {
	if !r.options.Once || !lasting(parsed.Statement) {
		return r.statement(ctx, parsed)
	}
	if r.met == nil {
		r.met = map[[sha256.Size]byte]int{}
	}
	hash := sha256.Sum256([]byte(cql.Format(parsed.Statement)))
	r.met[hash]++
	label := fmt.Sprintf("%x/%d", hash[:16], r.met[hash])
	if first, err := r.session.Once(label); !first || err != nil {
		return err
	}
	failure := r.statement(ctx, parsed)
	if failure != nil && r.session.Status() == 'I' && r.core.CatchUp(ctx) == nil {
		// Another node of a cluster may have run it meanwhile, and so made it fail here.
		if first, err := r.session.Once(label); !first && err == nil {
			return nil
		}
	}
	return failure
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
