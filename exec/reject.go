package exec

import (
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Rejected is a row that a continuous query dropped.
type Rejected struct {
	// Row is that one row, good during the call, and Columns its columns' names.
	Row     *vec.Chunk
	Columns []string
	Err     *sqlerr.Error
}

// lenient is the configuration of a continuous query's operators.
func (b *builder) lenient() op.Config {
	return op.Config{Env: b.options.Env, Reject: b.report}
}

// strict is that of operators whose first failure ends the statement.
func (b *builder) strict(once bool) op.Config {
	return op.Config{Env: b.options.Env, Once: once, Reject: func(_ *vec.Batch, _ []string, failures []expr.Failure) {
		if b.failure == nil && len(failures) > 0 {
			b.failure = failures[0].Err
		}
	}}
}

// report tells of the failing rows that enter. One that also leaves in the same
// step was never part of a result, or was failing already.
func (b *builder) report(rows *vec.Batch, columns []string, failures []expr.Failure) {
	if b.options.Reject == nil {
		return
	}
	var row vec.Chunk
	for len(failures) > 0 {
		step, n := rows.Stamp(int(failures[0].Row)), 1
		for n < len(failures) && rows.Stamp(int(failures[n].Row)) == step {
			n++
		}
		var left *state.Bag
		for _, f := range failures[:n] {
			if i := int(f.Row); rows.Sign[i] < 0 {
				if left == nil {
					left = state.NewBag(rows.Types())
				}
				left.Add(&rows.Chunk, i, i+1)
			}
		}
		for _, f := range failures[:n] {
			if i := int(f.Row); rows.Sign[i] > 0 && (left == nil || !left.Remove(&rows.Chunk, i)) {
				row.View(&rows.Chunk, i, i+1)
				b.options.Reject(Rejected{Row: &row, Columns: columns, Err: f.Err})
			}
		}
		failures = failures[n:]
	}
}
