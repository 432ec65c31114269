package basic

import (
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// Union passes the rows of all its inputs. In a step they go in the inputs' order.
type Union struct {
	out *vec.Batch
	at  []int
}

// NewUnion returns the operator for n.
func NewUnion(n *plan.Union) *Union {
	return &Union{out: vec.NewBatch(plan.Types(n.Cols)), at: make([]int, len(n.Parts))}
}

// Run implements op.Operator.
func (u *Union) Run(in []*vec.Batch, _ op.Round) *vec.Batch {
	u.out.Reset()
	clear(u.at)
	for {
		first := u.earliest(in, -1)
		if first < 0 {
			return u.out
		}
		b, lo := in[first], u.at[first]
		hi := b.N
		if second := u.earliest(in, first); second >= 0 {
			until := in[second].Stamp(u.at[second])
			for hi = b.StepEnd(lo); hi < b.N && b.Stamp(hi).Before(until); {
				hi++
			}
		}
		u.out.AppendChanges(b, lo, hi)
		u.at[first] = hi
	}
}

// earliest returns the input, other than skip, whose next row is earliest, or -1.
func (u *Union) earliest(in []*vec.Batch, skip int) int {
	best := -1
	for i, b := range in {
		if i != skip && u.at[i] < b.N && (best < 0 || b.Stamp(u.at[i]).Before(in[best].Stamp(u.at[best]))) {
			best = i
		}
	}
	return best
}
