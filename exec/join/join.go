// Package join joins two changing results by hashing their keys. It decides
// which pairs of rows match and which rows stand alone; the planner has chosen
// the keys and which side is which. It is not API.
//
// A round is worked in phases, so that its thousands of steps cost few calls:
// keys become slots; one pass in step order links and unlinks stored rows and
// lists candidate pairs; the rest of the condition is tested on a piece of those
// at a time; and the rows of the result are gathered at the end.
package join

import (
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// The sides of a join, as indexes.
const (
	left  = 0
	right = 1
)

// none is the slot of no row. Gathered, it gives nulls.
const none = -1

// Join is the operator of a plan.Join. In a one-shot query it is also an op.Paged.
type Join interface {
	op.Operator
	op.Stateful
	// Fanout returns about the most rows that one change may give.
	Fanout() int
}

// New returns the operator for n.
func New(n *plan.Join, c op.Config) Join {
	switch {
	case c.Once:
		return &once{prober: newProber(n, c)}
	case n.Probe:
		return &probe{newProber(n, c)}
	}
	return newSymmetric(n, c)
}

// keepsUnmatched reports whether a row of a side is shown if nothing matches it.
func keepsUnmatched(kind plan.JoinKind, side int) bool {
	if side == left {
		return kind == plan.Left || kind == plan.Full || kind == plan.Anti
	}
	return kind == plan.Right || kind == plan.Full
}

// showsPairs reports whether a join's result has the right side's columns.
func showsPairs(kind plan.JoinKind) bool { return kind != plan.Semi && kind != plan.Anti }

// pairs lists a row of each side, or none in place of one.
type pairs [2][]int32

func (p *pairs) add(l, r int32) { p[left], p[right] = append(p[left], l), append(p[right], r) }
func (p *pairs) len() int       { return len(p[left]) }
func (p *pairs) reset()         { p[left], p[right] = p[left][:0], p[right][:0] }

// gather makes dst the paired rows of two chunks. It has the left's columns and
// then, if there is room, the right's.
func (p *pairs) gather(dst *vec.Chunk, from [2]*vec.Chunk) {
	width := len(from[left].Cols)
	for k, v := range dst.Cols {
		if k < width {
			v.Gather(from[left].Cols[k], p[left])
		} else {
			v.Gather(from[right].Cols[k-width], p[right])
		}
	}
	dst.N = p.len()
}

// result is the output of a round: first as pairs, then gathered.
type result struct {
	shown pairs
	out   *vec.Batch
}

func newResult(ts []types.Type) result { return result{out: vec.NewBatch(ts)} }

// handOver returns the gathered batch. One that a burst has made far larger than
// the join's state is left to the caller, so that an idle join does not pin it.
func (r *result) handOver(held int) *vec.Batch {
	out := r.out
	if oversized(cap(r.shown[left]), held) {
		*r = newResult(out.Types())
	}
	return out
}

// oversized reports whether a buffer was sized by a burst that has passed.
func oversized(capacity, held int) bool { return capacity > 32*vec.ChunkRows+16*held }
