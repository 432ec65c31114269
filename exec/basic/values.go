package basic

import (
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// Values gives constant rows in the initial step.
type Values struct {
	node   *plan.Values
	config op.Config
	given  bool
	none   *vec.Batch
}

// NewValues returns the operator for n.
func NewValues(n *plan.Values, c op.Config) *Values {
	return &Values{node: n, config: c, none: vec.NewBatch(plan.Types(n.Cols))}
}

// Run implements op.Operator.
func (v *Values) Run([]*vec.Batch, op.Round) *vec.Batch {
	if v.given {
		return v.none
	}
	v.given = true
	out, one := vec.NewBatch(plan.Types(v.node.Cols)), &vec.Batch{Chunk: vec.Chunk{N: 1}}
	one.Mark(vec.Initial, 1)
	row := make([]types.Value, len(v.node.Cols))
	for _, exprs := range v.node.Rows {
		if v.evaluate(exprs, one, row) {
			out.Append(row...)
		}
	}
	out.MarkRest(vec.Initial, 1)
	return out
}

func (v *Values) evaluate(exprs []*expr.Expr, one *vec.Batch, row []types.Value) bool {
	for i, e := range exprs {
		if e.Op == expr.OpConst {
			row[i] = e.Value
			continue
		}
		result, failures := expr.Compile(e, nil, v.config.Env).Eval(one)
		if len(failures) > 0 {
			v.config.Reject(one, nil, failures)
			return false
		}
		row[i] = result.Value(0)
	}
	return true
}

// Size implements op.Stateful.
func (v *Values) Size() (rows, bytes int) { return 0, 0 }

// Snapshot implements op.Stateful.
func (v *Values) Snapshot(w *snap.Writer) { w.Bool(v.given) }

// Restore implements op.Stateful.
func (v *Values) Restore(r *snap.Reader) { v.given = r.Bool() }
