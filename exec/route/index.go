package route

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// index finds the branches that hold one expression to constants, by its value.
type index struct {
	key      *expr.Expr
	program  *expr.Program
	keys     *state.Keys
	branches [][]int // by slot

	values vec.Chunk
	slots  []int32
}

// indexBranches returns the indexes, and the branches that are in none.
func indexBranches(branches []plan.Branch, layout []expr.ColumnID, env *funcs.Env) (indexes []*index, scanned []int) {
	for i, b := range branches {
		if b.Key == nil {
			scanned = append(scanned, i)
			continue
		}
		at := slices.IndexFunc(indexes, func(x *index) bool { return x.key.Equal(b.Key) })
		if at < 0 {
			x := &index{key: b.Key, program: expr.Compile(b.Key, layout, env), keys: state.NewKeys([]types.Type{b.Key.Type})}
			at, indexes = len(indexes), append(indexes, x)
		}
		indexes[at].add(i, b.Constants)
	}
	return indexes, scanned
}

func (x *index) add(branch int, constants []*expr.Expr) {
	values := vec.NewChunk([]types.Type{x.key.Type})
	for _, c := range constants {
		values.Append(c.Value)
	}
	slots := x.keys.Assign(values, nil)
	x.branches = vec.Extended(x.branches, x.keys.Cap())
	for _, slot := range slots {
		if !slices.Contains(x.branches[slot], branch) {
			x.branches[slot] = append(x.branches[slot], branch)
		}
	}
}

// find gives each branch its rows, and appends to active those that get any.
func (x *index) find(events *vec.Batch, branches []branch, active []int) []int {
	values, _ := x.program.Eval(events) // a key cannot fail
	x.values.Cols, x.values.N = append(x.values.Cols[:0], values), events.N
	x.slots = x.keys.Find(&x.values, x.slots)
	for row, slot := range x.slots {
		if slot < 0 {
			continue
		}
		for _, i := range x.branches[slot] {
			b := &branches[i]
			if b.rows = append(b.rows, int32(row)); len(b.rows) == 1 {
				active = append(active, i)
			}
		}
	}
	return active
}
