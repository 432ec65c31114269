package expr

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// logicNode is AND or OR. Each operand runs over the whole batch, and is told
// which rows are settled only if it could fail or is costly.
type logicNode struct {
	args    []node
	guarded []bool
	// decisive is the word that settles a row: 0 for AND, 1 for OR.
	decisive int64
	out      *vec.Vector
	skip     []bool
}

func (c *compiler) logic(e *Expr) node {
	n := &logicNode{decisive: funcs.Bit(e.Op == OpOr), out: vec.New(types.Bool)}
	for _, a := range e.Args {
		before := c.guarded
		n.args = append(n.args, c.node(a))
		n.guarded = append(n.guarded, c.guarded > before)
	}
	return n
}

func (n *logicNode) eval(r *run, skip []bool) *vec.Vector {
	// Until the end, a word is 1 if an operand has settled its row, and a null
	// flag says that some operand was null.
	settled := n.out.Fresh(r.in.N)
	clear(settled)
	for k, a := range n.args {
		reached := skip
		if k > 0 && n.guarded[k] {
			reached = n.unreached(settled, skip)
		}
		if !n.absorb(settled, a.eval(r, reached)) {
			break
		}
	}
	flip := n.decisive ^ 1
	if len(n.out.Nulls) == 0 {
		for i := range settled {
			settled[i] ^= flip
		}
		return n.out
	}
	for i, null := range n.out.Nulls {
		open := funcs.Bit(null) &^ settled[i]
		n.out.Nulls[i], settled[i] = open != 0, (settled[i]^flip)&^open
	}
	return n.out
}

// absorb takes in an operand, and reports whether some row is still unsettled.
func (n *logicNode) absorb(settled []int64, v *vec.Vector) bool {
	words, flip, all := v.Words[:len(settled)], n.decisive^1, int64(1)
	if len(v.Nulls) == 0 {
		for i, w := range words {
			s := settled[i] | (w ^ flip)
			settled[i], all = s, all&s
		}
		return all == 0
	}
	n.out.Nulls = vec.Extended(n.out.Nulls, len(settled))
	for i, w := range words {
		null := funcs.Bit(v.Nulls[i])
		s := settled[i] | (w^flip)&^null
		settled[i], all = s, all&s
		n.out.Nulls[i] = funcs.Bit(n.out.Nulls[i])|null != 0
	}
	return all == 0
}

func (n *logicNode) unreached(settled []int64, skip []bool) []bool {
	n.skip = vec.Sized(n.skip, len(settled))
	for i, s := range settled {
		n.skip[i] = s != 0
	}
	for i, s := range skip {
		n.skip[i] = funcs.Bit(s)|settled[i] != 0
	}
	return n.skip
}

// branches assembles a result whose rows come from different operands.
type branches struct {
	out *vec.Vector
	// done marks the rows that have their operand, or are skipped.
	done []bool
	// others marks the rows that do not take the operand at hand.
	others []bool
}

func (b *branches) start(n int, skip []bool) {
	clear(b.out.Fresh(n))
	b.others = vec.Sized(b.others, n)
	b.done = vec.Extended(append(b.done[:0], skip...), n)
}

func (b *branches) finished() bool { return !slices.Contains(b.done, false) }

// take copies the rows of v that others does not mark. Their words are still zero.
func (b *branches) take(v *vec.Vector, others []bool) {
	out, words := b.out.Words[:len(others)], v.Words[:len(others)]
	for i, other := range others {
		out[i] |= words[i] & (funcs.Bit(other) - 1)
	}
	if v.HasHeap() {
		for i, other := range others {
			if !other && words[i] < 0 {
				out[i] = b.out.Store(v.Bytes(i))
			}
		}
	}
	if len(v.Nulls) == 0 {
		return
	}
	for i, other := range others {
		if !other && v.Nulls[i] {
			b.out.Nulls = vec.Extended(b.out.Nulls, len(out))
			b.out.Nulls[i] = true
		}
	}
}

type caseNode struct {
	branches
	args []node
}

func (n *caseNode) eval(r *run, skip []bool) *vec.Vector {
	n.start(r.in.N, skip)
	done, others, last := n.done, n.others, len(n.args)-1
	for k := 0; k < last; k += 2 {
		var chosen int64
		for i, w := range n.args[k].eval(r, done).Words[:len(done)] {
			was := funcs.Bit(done[i])
			chosen |= w &^ was
			others[i], done[i] = w&^was == 0, w|was != 0
		}
		if chosen != 0 {
			n.take(n.args[k+1].eval(r, others), others)
		}
		if n.finished() {
			return n.out
		}
	}
	n.take(n.args[last].eval(r, done), done)
	return n.out
}

type coalesceNode struct {
	branches
	args []node
}

func (n *coalesceNode) eval(r *run, skip []bool) *vec.Vector {
	n.start(r.in.N, skip)
	for k, a := range n.args {
		v := a.eval(r, n.done)
		if len(v.Nulls) == 0 || k == len(n.args)-1 {
			n.take(v, n.done)
			break
		}
		for i, null := range v.Nulls[:r.in.N] {
			was := funcs.Bit(n.done[i])
			n.others[i], n.done[i] = was|funcs.Bit(null) != 0, was|funcs.Bit(!null) != 0
		}
		n.take(v, n.others)
		if n.finished() {
			break
		}
	}
	return n.out
}
