package group

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// input computes the keys and the calls' arguments of a batch.
type input struct {
	keys  exprList
	calls []callInput

	config   op.Config
	names    []string
	failures []expr.Failure
	sound    *vec.Batch // the rows that did not fail
	spare    *vec.Batch
	kept     []int32
}

// exprList is some expressions, and their values for the last batch.
type exprList struct {
	programs []*expr.Program
	values   vec.Chunk
}

type callInput struct {
	args   exprList
	filter *expr.Program
	// signs are those of the batch, with 0 where the filter does not hold.
	signs, filtered []int8
}

func newInput(n *plan.Aggregate, calls []call, c op.Config) *input {
	columns := n.Input.Columns()
	ids, ts := plan.IDs(columns), plan.Types(columns)
	in := &input{config: c, names: plan.Names(columns), sound: vec.NewBatch(ts), spare: vec.NewBatch(ts)}
	for _, k := range n.Keys {
		in.keys.add(expr.Compile(k.Expr, ids, c.Env))
	}
	in.calls = make([]callInput, len(calls))
	for i, call := range calls {
		for _, e := range call.inputs {
			in.calls[i].args.add(expr.Compile(e, ids, c.Env))
		}
		if call.filter != nil {
			in.calls[i].filter = expr.Compile(call.filter, ids, c.Env)
		}
	}
	return in
}

func (l *exprList) add(p *expr.Program) {
	l.programs, l.values.Cols = append(l.programs, p), append(l.values.Cols, nil)
}

// eval appends the failures of the rows whose sign is not 0.
func (l *exprList) eval(b *vec.Batch, signs []int8, failures []expr.Failure) []expr.Failure {
	l.values.N = b.N
	for i, p := range l.programs {
		var failed []expr.Failure
		l.values.Cols[i], failed = p.Eval(b)
		for _, f := range failed {
			if signs[f.Row] != 0 {
				failures = append(failures, f)
			}
		}
	}
	return failures
}

// read evaluates everything for the rows of b that nothing fails for, and
// returns those. It rejects the others.
func (in *input) read(b *vec.Batch) *vec.Batch {
	for {
		in.failures = in.keys.eval(b, b.Sign, in.failures[:0])
		for i := range in.calls {
			in.failures = in.calls[i].eval(b, in.failures)
		}
		if len(in.failures) == 0 {
			return b
		}
		in.failures = byRow(in.failures)
		in.config.Reject(b, in.names, in.failures)
		b = in.withoutFailures(b)
	}
}

func (c *callInput) eval(b *vec.Batch, failures []expr.Failure) []expr.Failure {
	c.signs = b.Sign
	if c.filter != nil {
		holds, failed := c.filter.Eval(b)
		failures = append(failures, failed...)
		c.filtered = vec.Sized(c.filtered, b.N)
		for i, word := range holds.Words[:b.N] {
			c.filtered[i] = b.Sign[i] * int8(word)
		}
		c.signs = c.filtered
	}
	return c.args.eval(b, c.signs, failures)
}

func (in *input) withoutFailures(b *vec.Batch) *vec.Batch {
	in.kept = in.kept[:0]
	failures := in.failures
	for i := range int32(b.N) {
		if len(failures) > 0 && failures[0].Row == i {
			failures = failures[1:]
		} else {
			in.kept = append(in.kept, i)
		}
	}
	in.sound, in.spare = in.spare, in.sound
	in.sound.Select(b, in.kept)
	return in.sound
}

// byRow puts failures in row order, and keeps the first of each row.
func byRow(failures []expr.Failure) []expr.Failure {
	slices.SortStableFunc(failures, func(a, b expr.Failure) int { return cmp.Compare(a.Row, b.Row) })
	return slices.CompactFunc(failures, func(a, b expr.Failure) bool { return a.Row == b.Row })
}
