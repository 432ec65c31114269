package group

import (
	"github.com/freshet-sql/freshet/internal/aggs"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// call is an aggregate that gives one column of the output.
type call struct {
	*aggs.Accumulator
	column int
	inputs []*expr.Expr
	filter *expr.Expr
}

func newCall(c plan.AggCall, column int, leaving aggs.Leaving, env *funcs.Env) call {
	spec, inputs := c.Spec(leaving, env)
	return call{Accumulator: aggs.New(spec), column: column, inputs: inputs, filter: c.Filter}
}

// table is the groups: a slot for each key, and each call's state by slot.
type table struct {
	keys *state.Keys
	// calls are the plan's, then one for each key whose equal values can differ.
	// keys holds those in a canonical form, which the output must not show.
	calls []call
	// plain are the other keys.
	plain []int

	slots []int32
}

func newTable(n *plan.Aggregate, leaving aggs.Leaving, env *funcs.Env) table {
	var t table
	for i, c := range n.Calls {
		t.calls = append(t.calls, newCall(c, len(n.Keys)+i, leaving, env))
	}
	for i, k := range n.Keys {
		if k.Type.HasAliases() {
			t.calls = append(t.calls, newCall(plan.AggCall{Func: aggs.Spelling(k.Type), Args: []*expr.Expr{k.Expr}}, i, leaving, env))
		} else {
			t.plain = append(t.plain, i)
		}
	}
	t.keys = state.NewKeys(plan.Types(n.Columns()[:len(n.Keys)]))
	return t
}

// assign returns the slot of each row of keys, good until the next call.
func (t *table) assign(keys *vec.Chunk) []int32 {
	if len(keys.Cols) > 0 {
		t.slots = t.keys.Assign(keys, t.slots)
	} else {
		// The only group has slot 0, so slots never holds anything else.
		if t.keys.Len() == 0 && keys.N > 0 {
			t.slots = t.keys.Assign(&vec.Chunk{N: 1}, t.slots)
		}
		t.slots = vec.Sized(t.slots, keys.N)
	}
	for _, c := range t.calls {
		c.Grow(t.keys.Cap())
	}
	return t.slots
}

// add takes in the rows that in has just read, and gives no result.
func (t *table) add(in *input) {
	slots := t.assign(&in.keys.values)
	for i, c := range t.calls {
		c.Update(in.changes(i, slots, nil), nil)
	}
}

// changes returns the rows that were last read, as one call sees them.
func (in *input) changes(call int, slots []int32, marks []bool) aggs.Changes {
	c := &in.calls[call]
	return aggs.Changes{Slots: slots, Signs: c.signs, Args: c.args.values.Cols, Marks: marks}
}

func (t *table) reset() {
	t.keys.Reset()
	for _, c := range t.calls {
		c.Reset()
	}
}

func (t *table) size() (rows, bytes int) {
	if t.keys.Len() == 0 {
		return 0, 0
	}
	rows, bytes = t.keys.Len(), t.keys.Size()
	for _, c := range t.calls {
		kept, size := c.Size()
		rows, bytes = rows+kept, bytes+size
	}
	return rows, bytes
}

// snapshot writes the groups that have the given slots, in that order.
func (t *table) snapshot(w *snap.Writer, slots []int32) {
	w.Rows(t.keys.Rows(), slots)
	for _, c := range t.calls {
		c.Snapshot(w, slots)
	}
}

// restore reads groups into an empty table, and returns their slots, which
// count from 0.
func (t *table) restore(r *snap.Reader) []int32 {
	keys := r.Chunk(t.keys.Rows().Types())
	if len(keys.Cols) == 0 {
		keys.N = min(keys.N, 1)
	}
	slots := t.assign(keys)
	for _, c := range t.calls {
		c.Restore(r, slots)
	}
	return slots
}
