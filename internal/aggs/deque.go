package aggs

import "github.com/freshet-sql/freshet/internal/vec"

// chains is a deque of links for each slot, oldest first. Each link holds a T.
type chains[T any] struct {
	cells[deque]
	links pool[link[T]]
	// ends has the first and last links of the slots that were last warmed.
	ends []int32
}

type deque struct{ front, back int32 }

// link is a row of a deque. Its weight counts it and the rows that it beat, all
// of which leave before it does.
type link[T any] struct {
	held         T
	weight       int64
	older, newer int32
}

func (d *chains[T]) warm(slots []int32) {
	if d.ends = d.ends[:0]; !vec.Cold(d.links.item) {
		return
	}
	d.ends = vec.Sized(d.ends, 2*len(slots))
	for i, slot := range slots {
		d.ends[2*i], d.ends[2*i+1] = d.cell[slot].front, d.cell[slot].back
	}
	vec.Warm(d.links.item, d.ends)
}

func (d *chains[T]) reset() {
	d.cells.reset()
	d.links.empty()
}

func (d *chains[T]) size() (rows, bytes int) {
	_, bytes = d.cells.size()
	return d.links.taken(), bytes + d.links.bytes()
}

// attach makes l the newest link of c.
func (d *chains[T]) attach(c *deque, at int32, l link[T]) {
	d.links.item[at], c.back = l, at
	if l.older == 0 {
		c.front = at
	} else {
		d.links.item[l.older].newer = at
	}
}

// pop lets the oldest rows go. They never reach past the first link, which it returns
// if that has gone with them, and otherwise 0.
func (d *chains[T]) pop(c *deque, weight int64) int32 {
	at := c.front
	front := &d.links.item[at]
	if front.weight -= weight; front.weight > 0 {
		return 0
	}
	d.links.give(at)
	if c.front = front.newer; c.front == 0 {
		c.back = 0
	} else {
		d.links.item[c.front].older = 0
	}
	return at
}
