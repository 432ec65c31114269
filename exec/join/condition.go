package join

import (
	"slices"

	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// What a row may have in place of its key's slot.
const (
	// noKey is for a row that can match nothing.
	noKey = -1
	// skipped is for a row whose key failed, or that has been dealt with.
	skipped = -2
)

// keyer computes the keys of one side's rows.
type keyer struct {
	programs []*expr.Program
	strict   []bool // a null matches nothing
	names    []string
	config   op.Config

	keys     vec.Chunk
	failures []expr.Failure
}

func newKeyer(n *plan.Join, side int, c op.Config) *keyer {
	columns := (*n.Inputs()[side]).Columns()
	k := &keyer{names: plan.Names(columns), config: c}
	for _, key := range n.Keys {
		e := [2]*expr.Expr{key.Left, key.Right}[side]
		k.programs = append(k.programs, expr.Compile(e, plan.IDs(columns), c.Env))
		k.strict = append(k.strict, !key.NullsMatch)
	}
	return k
}

// eval returns the keys of in. It rejects the rows whose key fails, and leaves
// them in k.failures.
func (k *keyer) eval(in *vec.Batch) *vec.Chunk {
	k.keys.Cols, k.keys.N, k.failures = k.keys.Cols[:0], in.N, k.failures[:0]
	for _, p := range k.programs {
		v, failures := p.Eval(in)
		k.keys.Cols, k.failures = append(k.keys.Cols, v), append(k.failures, failures...)
	}
	if len(k.failures) > 0 {
		slices.SortStableFunc(k.failures, func(a, b expr.Failure) int { return int(a.Row - b.Row) })
		k.failures = slices.CompactFunc(k.failures, func(a, b expr.Failure) bool { return a.Row == b.Row })
		k.config.Reject(in, k.names, k.failures)
	}
	return &k.keys
}

// residual tests the part of a join's condition that is not its keys. A nil
// residual is always true.
type residual struct {
	program *expr.Program
	// reads has the columns of each side that the program needs. Only those are
	// gathered, unless a pair fails.
	reads  [2][]int
	picked [2]vec.Chunk
	in     *vec.Batch
	// timed is set if the program reads the time of its step.
	timed bool

	failed *vec.Batch
	names  []string
	config op.Config
}

func newResidual(n *plan.Join, c op.Config) *residual {
	if n.Cond == nil {
		return nil
	}
	r := &residual{config: c, timed: n.Cond.Contains(expr.OpStepTime)}
	var all, layout []plan.Column
	used := n.Cond.Columns()
	for side, input := range n.Inputs() {
		for i, column := range (*input).Columns() {
			if all = append(all, column); slices.Contains(used, column.ID) {
				r.reads[side], layout = append(r.reads[side], i), append(layout, column)
			}
		}
	}
	r.program = expr.Compile(n.Cond, plan.IDs(layout), c.Env)
	r.in, r.failed, r.names = vec.NewBatch(plan.Types(layout)), vec.NewBatch(plan.Types(all)), plan.Names(all)
	return r
}

// test returns a word for each pair, 1 if it matches and else 0. The step
// and sign of pair i are those of row causes[i] of marks.
func (r *residual) test(p *pairs, from [2]*vec.Chunk, marks *vec.Batch, causes []int32) verdicts {
	if r == nil || p.len() == 0 {
		return nil
	}
	for side := range r.picked {
		r.picked[side].Pick(from[side], r.reads[side])
	}
	p.gather(&r.in.Chunk, [2]*vec.Chunk{&r.picked[left], &r.picked[right]})
	if r.timed {
		r.in.SelectMarks(marks, causes)
	}
	v, failures := r.program.Eval(r.in)
	if len(failures) > 0 {
		p.gather(&r.failed.Chunk, from)
		r.failed.SelectMarks(marks, causes)
		r.config.Reject(r.failed, r.names, failures)
	}
	return v.Words
}

// verdicts says which candidates match. If it is nil, all do.
type verdicts []int64

func (v verdicts) match(i int) bool { return v == nil || v[i] != 0 }
