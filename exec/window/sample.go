package window

import (
	"github.com/freshet-sql/freshet/exec/basic"
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/windows"
)

// Sample is a sampler over its input's events.
//
// State and cost: the sampler's.
type Sample struct {
	windows.Sampler
	op.Punctual
	// prepare gives the input's columns, of which there are width, then the partition.
	prepare *basic.Project
	width   int

	events vec.Batch
	keys   vec.Chunk
}

// NewSample returns the operator for n.
func NewSample(n *plan.Sample, c op.Config) *Sample {
	input := n.Input.Columns()
	return &Sample{
		Sampler: windows.NewSampler(n.Spec, plan.Types(input), expr.Types(n.Partition)),
		prepare: basic.NewProject(append(plan.Refs(input), n.Partition...), input, c),
		width:   len(input),
	}
}

// Run implements op.Operator.
func (s *Sample) Run(in []*vec.Batch, r op.Round) *vec.Batch {
	b := s.prepare.Apply(in[0])
	s.events.ShareMarks(b)
	s.events.Cols, s.keys = b.Cols[:s.width], vec.Chunk{Cols: b.Cols[s.width:], N: b.N}
	return s.Advance(&s.events, &s.keys, r.Through, r.Closed)
}
