package exec

import (
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// sharedCursor gives the rows of a plan.Shared, which are kept until the query ends.
func (r *Result) sharedCursor(n *plan.Shared) (cursor, error) {
	if r.shared == nil {
		r.shared = map[expr.ColumnID]*vec.Chunk{}
	}
	input, err := r.cursor(n.Input)
	var rows cursor
	return func() (*vec.Batch, error) {
		if r.shared[n.ID] == nil {
			all := vec.NewChunk(plan.Types(n.Columns()))
			for {
				b, err := input()
				if err != nil {
					return nil, err
				}
				if b == nil {
					break
				}
				all.AppendRange(&b.Chunk, 0, b.N)
			}
			r.shared[n.ID] = all
		}
		if rows == nil {
			rows = chunkCursor(r.shared[n.ID])
		}
		return rows()
	}, err
}
