package aggs

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// forest keeps the rows of each group in order, ties as they came, for the
// aggregates that need them all. Each group is a treap whose nodes know how many
// rows lie beneath them. Identical rows that follow each other share a node.
//
// State: at worst every row. Cost: logarithmic to add a row or to find the n-th.
// A row that leaves also passes over the older rows that are tied with it.
type forest struct {
	cells[int32] // the roots
	store
	nodes pool[node]
	// loose has tied rows share a node even if they are not identical.
	loose bool
	read  func(tree) (types.Value, error)

	// Rows that enter while no result is wanted wait here. They are sorted before
	// they go in, which spares a large tree most of its cache misses.
	waiting  *vec.Chunk
	arrivals []arrival
}

// arrival is a row that waits.
type arrival struct {
	rank      int64
	slot, row int32
}

const maxWaiting = 1 << 20

type node struct {
	rank int64
	// weight counts the node's own rows, total those of its subtree, and
	// heaviest is the greatest weight there.
	weight, total, heaviest int64
	left, right             int32
	priority                uint32
}

func newForest(s Spec, keys []sortKey, read func(tree) (types.Value, error)) *forest {
	f := &forest{store: newStore(s, keys), read: read, waiting: vec.NewChunk(s.columns())}
	f.reset()
	return f
}

func (f *forest) reset() {
	f.cells.reset()
	f.rows.Reset()
	f.waiting.Reset()
	f.arrivals = f.arrivals[:0]
	f.nodes.empty()
	f.nodes.item = append(f.nodes.item, node{}) // the empty tree
}

func (f *forest) size() (rows, bytes int) {
	f.settle()
	_, bytes = f.cells.size()
	return f.nodes.taken(), bytes + f.nodes.bytes() + f.rows.Size()
}

func (f *forest) update(in Changes, out *Results) {
	ranks := f.rank(in.Args, in.Signs[:len(in.Slots)])
	if !slices.Contains(in.Marks, true) && !slices.Contains(in.Signs, -1) {
		f.postpone(in, ranks)
		return
	}
	f.settle()
	for i, slot := range in.Slots {
		switch root, r := &f.cell[slot], (row{in.Args, i, ranks[i]}); {
		case in.Signs[i] > 0:
			*root = f.insert(*root, 0, &r, 1)
		case in.Signs[i] < 0:
			*root, _ = f.remove(*root, &r)
		}
		if in.Marks[i] {
			f.result(slot, out)
		}
	}
}

func (f *forest) postpone(in Changes, ranks []int64) {
	for i, slot := range in.Slots {
		if in.Signs[i] > 0 {
			f.arrivals = append(f.arrivals, arrival{rank: ranks[i], slot: slot, row: int32(f.waiting.N + i)})
		}
	}
	if f.waiting.AppendRange(&vec.Chunk{Cols: in.Args}, 0, len(in.Slots)); f.waiting.N >= maxWaiting {
		f.settle()
	}
}

// settle puts in the rows that wait. Tied rows have one rank, so they stay in order.
func (f *forest) settle() {
	if f.waiting.N == 0 {
		return
	}
	slices.SortFunc(f.arrivals, func(a, b arrival) int {
		switch {
		case a.slot != b.slot:
			return int(a.slot - b.slot)
		case a.rank != b.rank:
			return cmp.Compare(a.rank, b.rank)
		}
		return int(a.row - b.row)
	})
	for _, a := range f.arrivals {
		f.cell[a.slot] = f.insert(f.cell[a.slot], 0, &row{f.waiting.Cols, int(a.row), a.rank}, 1)
	}
	f.waiting.Reset()
	f.arrivals = f.arrivals[:0]
}

func (f *forest) result(slot int32, out *Results) {
	f.settle()
	out.put(f.read(tree{f, f.cell[slot]}))
}

// insert adds r to a subtree, and returns its new root. before is the node that
// precedes the subtree, if that is tied with r.
func (f *forest) insert(at, before int32, r *row, weight int64) int32 {
	if at == 0 {
		return f.leaf(before, r, weight)
	}
	c := f.compare(*r, at, f.nodes.item[at].rank)
	if c < 0 {
		child := f.insert(f.nodes.item[at].left, before, r, weight)
		if nodes := f.nodes.item; nodes[child].priority > nodes[at].priority {
			nodes[at].left, nodes[child].right = nodes[child].right, at
			f.recount(at)
			return f.recount(child)
		}
		f.nodes.item[at].left = child
		return f.recount(at)
	}
	if c == 0 {
		before = at
	}
	child := f.insert(f.nodes.item[at].right, before, r, weight)
	if nodes := f.nodes.item; nodes[child].priority > nodes[at].priority {
		nodes[at].right, nodes[child].left = nodes[child].left, at
		f.recount(at)
		return f.recount(child)
	}
	f.nodes.item[at].right = child
	return f.recount(at)
}

func (f *forest) leaf(before int32, r *row, weight int64) int32 {
	if before != 0 && (f.loose || f.identical(*r, before)) {
		f.nodes.item[before].weight += weight
		return 0
	}
	at := f.nodes.take()
	// Priorities shape the tree, but never its order.
	f.nodes.item[at] = node{rank: r.rank, weight: weight, priority: rand.Uint32()}
	f.put(*r, at)
	return f.recount(at)
}

func (f *forest) recount(at int32) int32 {
	n := &f.nodes.item[at]
	left, right := &f.nodes.item[n.left], &f.nodes.item[n.right]
	n.total = left.total + n.weight + right.total
	n.heaviest = max(left.heaviest, n.weight, right.heaviest)
	return at
}

// remove takes the oldest row that is identical to r out of a subtree.
func (f *forest) remove(at int32, r *row) (root int32, found bool) {
	if at == 0 {
		return 0, false
	}
	n := &f.nodes.item[at]
	c := f.compare(*r, at, n.rank)
	if c <= 0 {
		n.left, found = f.remove(n.left, r)
	}
	if !found && c == 0 && (f.loose || f.identical(*r, at)) {
		if n.weight--; n.weight == 0 {
			f.drop(at)
			f.nodes.give(at)
			return f.join(n.left, n.right), true
		}
		found = true
	}
	if !found && c >= 0 {
		n.right, found = f.remove(n.right, r)
	}
	return f.recount(at), found
}

func (f *forest) join(left, right int32) int32 {
	nodes := f.nodes.item
	switch {
	case left == 0 || right == 0:
		return left | right
	case nodes[left].priority > nodes[right].priority:
		nodes[left].right = f.join(nodes[left].right, right)
		return f.recount(left)
	}
	nodes[right].left = f.join(left, nodes[right].left)
	return f.recount(right)
}

func (f *forest) save(w *snap.Writer, slot int32) {
	f.settle()
	tree{f, f.cell[slot]}.walk(func(at int32, weight int64) { f.saveRow(w, at, weight) })
	w.Int(0)
}

func (f *forest) merge(r *snap.Reader, slot int32, _ int64) {
	f.loadRows(r, func(r row, weight int64) { f.cell[slot] = f.insert(f.cell[slot], 0, &r, weight) })
}

// tree is the rows of one group.
type tree struct {
	*forest
	root int32
}

func (t tree) len() int64 { return t.nodes.item[t.root].total }

// at returns the first column of the row at a place, counted from 0.
func (t tree) at(place int64) types.Value {
	nodes := t.nodes.item
	for at := t.root; ; {
		n := &nodes[at]
		switch before := nodes[n.left].total; {
		case place < before:
			at = n.left
		case place < before+n.weight:
			return t.value(at)
		default:
			at, place = n.right, place-before-n.weight
		}
	}
}

// commonest returns the first column of the first of the heaviest nodes.
func (t tree) commonest() types.Value {
	nodes := t.nodes.item
	for at := t.root; ; {
		switch n := &nodes[at]; n.heaviest {
		case nodes[n.left].heaviest:
			at = n.left
		case n.weight:
			return t.value(at)
		default:
			at = n.right
		}
	}
}

// walk visits the nodes in order.
func (t tree) walk(visit func(at int32, weight int64)) {
	for at := t.root; at != 0; at = t.nodes.item[at].right {
		tree{t.forest, t.nodes.item[at].left}.walk(visit)
		visit(at, t.nodes.item[at].weight)
	}
}
