// Package emit turns a changing result into a stream: ISTREAM, DSTREAM, RSTREAM
// and CHANGES, and the net changes that keep a materialized view. It is not API.
package emit

import (
	"slices"

	"github.com/freshet-sql/freshet/exec/basic"
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// Pace says at which steps a result speaks.
type Pace struct {
	// Pulses tell the steps.
	Pulses []op.Pulse
	// Slides is set if all the result's windows slide. It then speaks at their
	// evaluations alone, and other changes wait for the next.
	Slides bool
	// Windowless is set if it reads no stream, so that it need not wait for an
	// event before it shows what its tables hold.
	Windowless bool
	// Quiet, if set, reports whether an instant of the round had no event. Its
	// expiries and its evaluations are then one tick, at its end.
	Quiet func(time int64) bool
}

// steps returns the round's steps in order, in dst's memory. What happens before
// time has begun is part of the initial state, and no step.
func (p *Pace) steps(dst []vec.Stamp, r op.Round) []vec.Stamp {
	dst = dst[:0]
	for _, pulse := range p.Pulses {
		dst = pulse.Steps(dst)
	}
	if r.Nudge && p.Windowless {
		dst = append(dst, r.Through)
	}
	dst = slices.DeleteFunc(dst, func(s vec.Stamp) bool { return s.Time == vec.Dawn })
	slices.SortFunc(dst, vec.Stamp.Compare)
	dst = slices.Compact(dst)
	kept := dst[:0]
	for i, s := range dst {
		if s.Step != 0 || p.Quiet == nil || i+1 == len(dst) || dst[i+1] != vec.EndOf(s.Time) || !p.Quiet(s.Time) {
			kept = append(kept, s)
		}
	}
	return kept
}

// evaluates reports whether expiries may have to wait for an evaluation in this
// round. It uses scratch, which it returns.
func (p *Pace) evaluates(scratch []vec.Stamp) ([]vec.Stamp, bool) {
	if p.Quiet == nil {
		return scratch, false
	}
	for _, pulse := range p.Pulses {
		scratch = pulse.Steps(scratch[:0])
		if slices.ContainsFunc(scratch, func(s vec.Stamp) bool { return s.Step == vec.LastStep && s.Time != vec.Dawn }) {
			return scratch, true
		}
	}
	return scratch, false
}

// New returns the operator for n.
func New(n *plan.ToStream, pace Pace, c op.Config) op.Operator {
	keys, order := plan.Sorting(n.Order)
	s := shape{
		project: basic.NewProject(append(plan.Refs(n.Output), keys...), n.Input.Columns(), c),
		width:   len(n.Output),
		order:   order,
	}
	ts := plan.Types(n.Output)
	for _, k := range keys {
		ts = append(ts, k.Type)
	}
	if n.Emit == plan.Rstream {
		return &whole{shape: s, pace: pace, result: state.NewBag(ts), out: vec.NewBatch(ts[:s.width])}
	}
	return newChanges(n, s, pace, ts)
}

// shape lays out a result's rows as its output columns, then its sort keys.
type shape struct {
	project *basic.Project
	width   int
	order   state.Order
}

func (s *shape) output(c *vec.Chunk) vec.Chunk { return vec.Chunk{Cols: c.Cols[:s.width], N: c.N} }

func (s *shape) sort(c *vec.Chunk, rows []int32) {
	if len(s.order) > 0 && len(rows) > 1 {
		s.order.Sort(&vec.Chunk{Cols: c.Cols[s.width:], N: c.N}, rows)
	}
}
