package basic

import (
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// Filter passes the rows for which a condition is true.
type Filter struct {
	cond   *expr.Program
	names  []string
	reject func(*vec.Batch, []string, []expr.Failure)

	rows []int32
	out  *vec.Batch
}

// NewFilter returns a filter of rows with the given columns.
func NewFilter(cond *expr.Expr, input []plan.Column, c op.Config) *Filter {
	return &Filter{
		cond:   expr.Compile(cond, plan.IDs(input), c.Env),
		names:  plan.Names(input),
		reject: c.Reject,
		out:    vec.NewBatch(plan.Types(input)),
	}
}

// Run implements op.Operator.
func (f *Filter) Run(in []*vec.Batch, _ op.Round) *vec.Batch { return f.Apply(in[0]) }

// Apply returns the rows of b that pass, good until the next call.
func (f *Filter) Apply(b *vec.Batch) *vec.Batch {
	if b.N == 0 {
		return b
	}
	var failures []expr.Failure
	if f.rows, failures = f.cond.Select(b, f.rows[:0]); len(failures) > 0 {
		f.reject(b, f.names, failures)
	}
	if len(f.rows) == b.N {
		return b
	}
	f.out.Select(b, f.rows)
	return f.out
}
