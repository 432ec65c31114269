package expr

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/funcs/core"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// in looks the constant items up in a set, and compares the others one by one.
func (c *compiler) in(e *Expr) node {
	x, items := e.Args[0], e.Args[1:]
	// A binding for x would hide an outer one from an item that refers to it.
	if every(items, isConst) || slices.ContainsFunc(items, func(item *Expr) bool { return item.Contains(OpBound) }) {
		return c.node(membership(x, items))
	}
	return c.let(&Expr{Op: OpLet, Args: []*Expr{x, membership(&Expr{Op: OpBound, Type: x.Type}, items)}})
}

func membership(x *Expr, items []*Expr) *Expr {
	var constants []types.Value
	tests := []*Expr{nil}
	for _, item := range items {
		if isConst(item) {
			constants = append(constants, item.Value)
		} else {
			tests = append(tests, Compare(Eq, x, item))
		}
	}
	if len(constants) > 0 {
		tests[0] = Apply(core.Member(constants), types.Bool, x)
	}
	return Or(tests...)
}

// quantifiedNode is ANY or ALL over an array. It lays out pairs of an operand
// and an element as vectors, and runs the operator over those.
type quantifiedNode struct {
	left, array node
	// decisive is the operator's result that settles a row: 1 for ANY, 0 for ALL.
	decisive     int64
	call         *funcs.Call
	rows         []int32 // the row of each pair
	lefts, elems *vec.Vector
	out          *vec.Vector
}

func (c *compiler) quantified(e *Expr) node {
	left, elem := e.Args[0].Type, e.Args[1].Type.Elem()
	n := &quantifiedNode{
		left: c.node(e.Args[0]), array: c.node(e.Args[1]), decisive: funcs.Bit(e.Op == OpAny),
		call:  funcs.NewCall(e.Func, funcs.Site{Env: c.env, Args: funcs.Args{left, elem}, Result: types.Bool}),
		lefts: vec.New(left), elems: vec.New(elem), out: vec.New(types.Bool),
	}
	n.call.In[0], n.call.In[1] = n.lefts, n.elems
	c.guarded++
	return n
}

func (n *quantifiedNode) eval(r *run, skip []bool) *vec.Vector {
	left, array := n.left.eval(r, skip), n.array.eval(r, skip)
	out := n.out.Fresh(r.in.N)
	for i := range out {
		out[i] = n.decisive ^ 1
		if array.IsNull(i) || len(skip) > 0 && skip[i] {
			n.out.SetNull(i)
			continue
		}
		for v := range types.Elements(n.elems.Type, array.Bytes(i)) {
			n.rows = append(n.rows, int32(i))
			n.elems.Append(v)
		}
		if len(n.rows) >= vec.ChunkRows {
			n.flush(r, left)
		}
	}
	n.flush(r, left)
	return n.out
}

func (n *quantifiedNode) flush(r *run, left *vec.Vector) {
	n.lefts.Gather(left, n.rows)
	results := n.call.Run(len(n.rows), nil)
	settled := func(i int) bool { return n.out.Words[i] == n.decisive && !n.out.IsNull(i) }
	failures := n.call.Failures
	for k, row := range n.rows {
		i := int(row)
		if len(failures) > 0 && int(failures[0].Row) == k {
			if !settled(i) {
				r.failures = append(r.failures, Failure{Row: row, Err: failures[0].Err})
			}
			failures = failures[1:]
		}
		switch {
		case settled(i):
		case results.IsNull(k):
			n.out.SetNull(i)
		case results.Words[k] == n.decisive:
			n.out.Set(i, types.IntValue(n.decisive))
		}
	}
	n.rows = n.rows[:0]
	n.elems.Reset()
}
