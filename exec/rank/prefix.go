package rank

import "github.com/freshet-sql/freshet/internal/vec"

// prefix knows which rows are among the first n of their partition. It keeps
// three pairing heaps for each partition, linked through the rows' slots. Only
// the rows at the edge are ever in order, so one far from it costs a comparison
// or two, however many there are.
type prefix struct {
	store *store
	n     int
	ties  bool
	// moved is told of each row that crosses the edge.
	moved func(slot int32)

	nodes []node
	edges []edge
}

// zone says which heap of its partition a row is in.
type zone uint8

const (
	// beyond has the rows after the edge, the first on top.
	beyond zone = iota
	// tied has those after the first n that tie with the last of them.
	tied
	// within has the first n, the last on top.
	within
)

// node is a row's links. prev is its elder sibling, or else its parent.
type node struct {
	child, next, prev int32
	zone              zone
}

const nodeBytes = 16

type edge struct {
	top [within + 1]int32
	// count is the number of rows within.
	count int32
}

// grow makes room for all the store's slots and partitions.
func (p *prefix) grow() {
	p.nodes = vec.Extended(p.nodes, len(p.store.entries))
	for len(p.edges) < len(p.store.partitions) {
		p.edges = append(p.edges, edge{top: [...]int32{none, none, none}})
	}
}

func (p *prefix) has(slot int32) bool { return p.nodes[slot].zone != beyond }

func (p *prefix) edgeOf(slot int32) *edge { return &p.edges[p.store.entries[slot].partition] }

// add puts a row on the side of the edge that its order says, whatever the count.
func (p *prefix) add(slot int32) {
	e := p.edgeOf(slot)
	if last := e.top[within]; last != none && p.store.compare(slot, last) < 0 {
		p.push(e, within, slot)
		p.moved(slot)
	} else {
		p.push(e, beyond, slot)
	}
}

// trim moves rows out until at most n are within. If one of them is such that
// undo holds, those that tie with it go too, and fill brings them back.
func (p *prefix) trim(e *edge, undo func(slot int32) bool) {
	for int(e.count) > p.n {
		last := e.top[within]
		p.move(e, within, beyond)
		if undo != nil && undo(last) {
			for p.tie(e.top[within], last) {
				p.move(e, within, beyond)
			}
		}
	}
}

// fill moves rows in until n are within, and finds those that tie.
func (p *prefix) fill(e *edge) {
	for int(e.count) < p.n && (e.top[tied] != none || e.top[beyond] != none) {
		from := beyond
		if e.top[beyond] == none || e.top[tied] != none && p.store.compare(e.top[tied], e.top[beyond]) < 0 {
			from = tied
		}
		p.move(e, from, within)
	}
	if !p.ties {
		return
	}
	for e.top[tied] != none && !p.tie(e.top[tied], e.top[within]) {
		p.move(e, tied, beyond)
	}
	for p.tie(e.top[beyond], e.top[within]) {
		p.move(e, beyond, tied)
	}
}

func (p *prefix) tie(a, b int32) bool {
	rows := p.store.slab.Rows()
	return a != none && b != none && p.store.order.compare(rows, a, rows, b) == 0
}

// move takes the top of one heap to another.
func (p *prefix) move(e *edge, from, to zone) {
	slot := e.top[from]
	p.remove(slot)
	p.push(e, to, slot)
	p.moved(slot)
}

func (p *prefix) push(e *edge, z zone, slot int32) {
	p.nodes[slot] = node{child: none, next: none, prev: none, zone: z}
	e.top[z] = p.meld(z, e.top[z], slot)
	if z == within {
		e.count++
	}
}

// remove takes a row out of its heap. Its children, made one, take its place.
func (p *prefix) remove(slot int32) {
	e, n := p.edgeOf(slot), p.nodes[slot]
	if n.zone == within {
		e.count--
	}
	heir := p.combine(n.zone, n.child)
	before := n.prev // what n.next is to follow
	if heir == none {
		heir = n.next
	} else {
		p.nodes[heir].prev, p.nodes[heir].next, before = n.prev, n.next, heir
	}
	if n.next != none {
		p.nodes[n.next].prev = before
	}
	switch {
	case n.prev == none:
		e.top[n.zone] = heir
	case p.nodes[n.prev].child == slot:
		p.nodes[n.prev].child = heir
	default:
		p.nodes[n.prev].next = heir
	}
}

// meld makes one heap of two, and returns its top.
func (p *prefix) meld(z zone, a, b int32) int32 {
	if a == none || b == none {
		return max(a, b)
	}
	if (p.store.compare(a, b) < 0) == (z == within) {
		a, b = b, a
	}
	eldest := p.nodes[a].child
	if eldest != none {
		p.nodes[eldest].prev = b
	}
	p.nodes[a].child, p.nodes[b].prev, p.nodes[b].next = b, a, eldest
	return a
}

// combine makes one heap of siblings: it melds them in pairs, and then the pairs
// from the last to the first.
func (p *prefix) combine(z zone, first int32) int32 {
	var pairs, top int32 = none, none
	for first != none {
		a, b := first, p.nodes[first].next
		if first = none; b != none {
			first = p.nodes[b].next
		}
		pair := p.meld(z, a, b)
		p.nodes[pair].next, pairs = pairs, pair
	}
	for pairs != none {
		pair := pairs
		pairs = p.nodes[pair].next
		top = p.meld(z, top, pair)
	}
	return top
}
