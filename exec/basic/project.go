// Package basic has the operators that keep no state: each output row comes of
// one input row. It is not API.
package basic

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// Project computes expressions for each row. A row for which one fails is
// rejected and left out.
type Project struct {
	programs []*expr.Program
	names    []string
	reject   func(*vec.Batch, []string, []expr.Failure)

	all      vec.Batch
	good     *vec.Batch
	failures []expr.Failure
	rows     []int32
}

// NewProject returns a projection of rows with the given columns.
func NewProject(exprs []*expr.Expr, input []plan.Column, c op.Config) *Project {
	p := &Project{names: plan.Names(input), reject: c.Reject, good: new(vec.Batch)}
	layout := plan.IDs(input)
	for _, e := range exprs {
		p.programs = append(p.programs, expr.Compile(e, layout, c.Env))
		p.good.Cols = append(p.good.Cols, vec.New(e.Type))
	}
	p.all.Cols = make([]*vec.Vector, len(exprs))
	return p
}

// Run implements op.Operator.
func (p *Project) Run(in []*vec.Batch, _ op.Round) *vec.Batch { return p.Apply(in[0]) }

// Apply returns the projection of b, good until the next call.
func (p *Project) Apply(b *vec.Batch) *vec.Batch {
	if b.N == 0 {
		p.good.Reset()
		return p.good
	}
	p.failures = p.failures[:0]
	for i, program := range p.programs {
		var failed []expr.Failure
		p.all.Cols[i], failed = program.Eval(b)
		p.failures = append(p.failures, failed...)
	}
	p.all.ShareMarks(b)
	if len(p.failures) == 0 {
		return &p.all
	}
	slices.SortStableFunc(p.failures, func(a, b expr.Failure) int { return cmp.Compare(a.Row, b.Row) })
	p.failures = slices.CompactFunc(p.failures, func(a, b expr.Failure) bool { return a.Row == b.Row })
	p.reject(b, p.names, p.failures)
	p.rows = p.rows[:0]
	failures := p.failures
	for row := range int32(b.N) {
		if len(failures) > 0 && failures[0].Row == row {
			failures = failures[1:]
			continue
		}
		p.rows = append(p.rows, row)
	}
	p.good.Select(&p.all, p.rows)
	return p.good
}
