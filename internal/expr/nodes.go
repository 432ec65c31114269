package expr

import (
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// columnNode is the index of an input column.
type columnNode int

func (n columnNode) eval(r *run, _ []bool) *vec.Vector { return r.in.Cols[n] }

// constNode repeats a value, for a reader that did not take it as a constant.
// The repeats are written once, and share their bytes.
type constNode struct {
	value types.Value
	all   *vec.Vector
	view  vec.Vector
}

func (n *constNode) eval(r *run, _ []bool) *vec.Vector {
	if n.all.Len() == 0 {
		n.all.Append(n.value)
	}
	for n.all.Len() < r.in.N {
		if n.value.Null {
			n.all.AppendNull()
		} else {
			n.all.AppendWord(n.all.Words[0])
		}
	}
	n.view = n.all.Slice(0, r.in.N)
	return &n.view
}

type callNode struct {
	call *funcs.Call
	args []node // nil where the kernel took a constant
}

func (n *callNode) eval(r *run, skip []bool) *vec.Vector {
	for k, a := range n.args {
		if a != nil {
			n.call.In[k] = a.eval(r, skip)
		}
	}
	out := n.call.Run(r.in.N, skip)
	r.failures = append(r.failures, n.call.Failures...)
	return out
}

type stepTimeNode struct {
	out *vec.Vector
}

func (n *stepTimeNode) eval(r *run, _ []bool) *vec.Vector {
	out := n.out.Fresh(r.in.N)
	for i, nanos := range r.in.Time[:len(out)] {
		out[i] = nanos/1000 + nanos%1000>>63
	}
	return n.out
}

type letNode struct {
	operand, body node
	bound         boundNode
}

func (n *letNode) eval(r *run, skip []bool) *vec.Vector {
	n.bound.value = n.operand.eval(r, skip)
	return n.body.eval(r, skip)
}

type boundNode struct {
	value *vec.Vector
}

func (n *boundNode) eval(*run, []bool) *vec.Vector { return n.value }
