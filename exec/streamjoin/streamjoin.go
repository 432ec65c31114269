// Package streamjoin has the joins whose result is a stream: lookup, as-of, band
// and positional joins, and gates. It decides which rows meet, at which step, and
// when a row is forgotten. It is not API.
//
// Within a step the right input's rows come before the left's.
package streamjoin

import (
	"math"

	"github.com/freshet-sql/freshet/exec/basic"
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// The inputs.
const (
	left = iota
	right
)

// none stands in place of a row or a slot.
const none = -1

// New returns the operator for n. lateTies is set if a right event may follow a
// left event of the same time, and should still count as being at that time.
func New(n *plan.StreamJoin, lateTies bool, c op.Config) op.Operator {
	switch n.Matching {
	case plan.Lookup:
		return newLookup(n, c)
	case plan.AsOf:
		return newAsOf(n, lateTies, c)
	case plan.InBand:
		return newBand(n, c)
	case plan.Gate:
		return newGate(n, c)
	default:
		return newPositional(n)
	}
}

// input computes what a join needs of one side's rows, and lays them out as
// their own columns, their keys, and one more value if there is one.
type input struct {
	*basic.Project
	types  []types.Type
	width  int
	strict []bool // by key: a null matches nothing

	keys vec.Chunk
}

func newInput(n *plan.StreamJoin, side int, more *expr.Expr, c op.Config) *input {
	columns := plan.InputsOf(n)[side].Columns()
	in, exprs := &input{width: len(columns)}, plan.Refs(columns)
	for _, k := range n.Keys {
		exprs, in.strict = append(exprs, [2]*expr.Expr{k.Left, k.Right}[side]), append(in.strict, !k.NullsMatch)
	}
	if more != nil {
		exprs = append(exprs, more)
	}
	in.Project, in.types = basic.NewProject(exprs, columns, c), expr.Types(exprs)
	return in
}

func (in *input) keyTypes() []types.Type { return in.types[in.width:][:len(in.strict)] }

// keysOf returns the keys of rows in the input's layout, good until the next call.
func (in *input) keysOf(rows *vec.Chunk) *vec.Chunk {
	in.keys = vec.Chunk{Cols: rows.Cols[in.width:][:len(in.strict)], N: rows.N}
	return &in.keys
}

// strikeNulls puts none in place of the slots of keys that can match nothing.
func (in *input) strikeNulls(keys *vec.Chunk, slots []int32) []int32 {
	for k, strict := range in.strict {
		for i, null := range keys.Cols[k].Nulls {
			if null && strict {
				slots[i] = none
			}
		}
	}
	return slots
}

// comesBy reports whether b has a row i, in step s or an earlier one.
func comesBy(b *vec.Batch, i int, s vec.Stamp) bool {
	return i < b.N && (b.Time[i] < s.Time || b.Time[i] == s.Time && b.Step[i] <= s.Step)
}

// atOrBefore is 1 if step a is no later than b, and else 0. Which of two streams is
// next cannot be predicted, so it has no branch.
func atOrBefore(a, b vec.Stamp) int64 {
	return funcs.Bit(a.Time < b.Time) | funcs.Bit(a.Time == b.Time)&funcs.Bit(a.Step <= b.Step)
}

// cut returns a time cut down to a multiple of grain.
func cut(time, grain int64) int64 {
	if grain == 1 {
		return time
	}
	rest := time % grain
	if rest < 0 {
		rest += grain
	}
	return time - rest
}

// lastTime returns the last time that is at most reach after another, once both
// are cut to grain. reach is not negative.
func lastTime(time, reach, grain int64) int64 {
	if time = cut(time, grain); time >= math.MaxInt64-reach-grain {
		return vec.Never
	}
	return time + reach + grain - 1
}

// passed reports whether every step of a time is at or before through.
func passed(time int64, through vec.Stamp) bool { return !through.Before(vec.EndOf(time)) }
