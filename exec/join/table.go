package join

import (
	"math/bits"

	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// table holds the rows of one side, chained by key in order of entry.
//
// Every change of a round is given a slot, even one that leaves or has no key,
// so that all output is gathered from one place. No slot is used again before
// the round ends.
type table struct {
	slab   *state.Slab
	links  []link  // by row slot
	chains []chain // by key slot
	// lengths counts the chains that have at least 1, 2, 4, 8, … rows.
	lengths [32]int32
	// twins is nil until a row leaves from deep inside a chain.
	twins *twins

	// slots and keys have the row slot and the key slot of each change.
	slots, keys []int32
	dead        []int32
}

// link is what a table knows of one row.
type link struct {
	prev, next int32
	// matches counts the row's partners, if the join needs to know.
	matches int32
	// alone is set while the result shows the row without a partner.
	alone bool
	gone  bool
}

// chain is the rows of one key. Its zero value is empty.
type chain struct{ head, tail, n int32 }

func (c chain) first() int32 {
	if c.n == 0 {
		return none
	}
	return c.head
}

func newTable(ts []types.Type) *table { return &table{slab: state.NewSlab(ts)} }

// admit gives each change a slot.
func (t *table) admit(in *vec.Chunk) {
	t.slots = t.slab.Add(in, t.slots)
	t.links = vec.Extended(t.links, t.slab.Cap())
}

// insert puts a row at the end of its key's chain.
func (t *table) insert(slot, key int32) {
	c := &t.chains[key]
	if c.n == 0 {
		c.head, c.tail = slot, none
	} else {
		t.links[c.tail].next = slot
	}
	t.links[slot] = link{prev: c.tail, next: none}
	c.tail = slot
	if c.n++; c.n&(c.n-1) == 0 {
		t.lengths[bits.TrailingZeros32(uint32(c.n))]++
	}
	if t.twins != nil {
		t.twins.add(slot)
	}
}

// remove takes out the oldest row of a key that is identical to the one in slot
// like. It returns that row's slot, or none.
func (t *table) remove(like, key int32) int32 {
	slot := t.find(like, key)
	if slot == none {
		return none
	}
	c, l := &t.chains[key], t.links[slot]
	if l.prev == none {
		c.head = l.next
	} else {
		t.links[l.prev].next = l.next
	}
	if l.next == none {
		c.tail = l.prev
	} else {
		t.links[l.next].prev = l.prev
	}
	if c.n&(c.n-1) == 0 {
		t.lengths[bits.TrailingZeros32(uint32(c.n))]--
	}
	c.n--
	t.dead = append(t.dead, slot, like)
	return slot
}

// shortWalk is how far down a chain a row is looked for. Rows mostly leave in
// the order they came, or have a key to themselves, and then need no index.
const shortWalk = 8

func (t *table) find(like, key int32) int32 {
	if t.twins == nil {
		rows, slot := t.slab.Rows(), t.chains[key].first()
		for range shortWalk {
			if slot == none || rows.Identical(int(slot), rows, int(like)) {
				return slot
			}
			slot = t.links[slot].next
		}
		t.twins = newTwins(t.slab, t.stored())
	}
	return t.twins.take(like)
}

// stored returns the slots of the chained rows, each key's oldest first.
func (t *table) stored() []int32 {
	slots := make([]int32, 0, t.slab.Len())
	for _, c := range t.chains {
		for slot := c.first(); slot != none; slot = t.links[slot].next {
			slots = append(slots, slot)
		}
	}
	return slots
}

// sweep frees the slots that the round has finished with.
func (t *table) sweep() {
	t.slab.Free(t.dead)
	t.dead = t.dead[:0]
	if t.slab.Len() == 0 {
		t.twins = nil
	}
	if t.slab.Cap() == 0 {
		t.links = nil
	}
	if oversized(max(cap(t.dead), cap(t.slots)), t.slab.Len()) {
		t.slots, t.keys, t.dead = nil, nil, nil
	}
}

// longest returns a number between the length of the longest chain and twice
// that. It is 1 exactly if no key has two rows.
func (t *table) longest() int {
	n := 1
	for i := 1; t.lengths[i] > 0; i++ {
		n = 2*n + 1
	}
	return n
}

func (t *table) size() int {
	if t.slab.Len() == 0 {
		return 0
	}
	return t.slab.Size() + 16*len(t.links) + 12*len(t.chains) + t.twins.size()
}
