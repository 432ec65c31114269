package join

import (
	"math/bits"

	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/vec"
)

// twins finds a stored row by all of its values, so that removing one does not
// walk its key's chain. A bucket lists its rows in order of entry, and the first
// that fits is the oldest of its kind.
type twins struct {
	slab    *state.Slab
	buckets []chain
	entries []twin // by row slot
	n       int
}

type twin struct {
	hash uint32
	next int32
}

func newTwins(slab *state.Slab, slots []int32) *twins {
	t := &twins{slab: slab, buckets: make([]chain, 1<<bits.Len(uint(len(slots))))}
	for _, slot := range slots {
		t.add(slot)
	}
	return t
}

func (t *twins) bucket(hash uint32) *chain { return &t.buckets[int(hash)&(len(t.buckets)-1)] }

func (t *twins) add(slot int32) {
	if t.n++; t.n > len(t.buckets) {
		t.grow()
	}
	t.entries = vec.Extended(t.entries, t.slab.Cap())
	t.entries[slot].hash = uint32(t.slab.Rows().HashRow(int(slot)))
	t.push(slot)
}

func (t *twins) push(slot int32) {
	b := t.bucket(t.entries[slot].hash)
	if b.n == 0 {
		b.head = slot
	} else {
		t.entries[b.tail].next = slot
	}
	t.entries[slot].next = none
	b.tail = slot
	b.n++
}

func (t *twins) grow() {
	old := t.buckets
	t.buckets = make([]chain, 2*len(old))
	for _, b := range old {
		for slot := b.first(); slot != none; {
			next := t.entries[slot].next
			t.push(slot)
			slot = next
		}
	}
}

// take forgets the oldest row that is identical to the one in slot like, and
// returns its slot, or none.
func (t *twins) take(like int32) int32 {
	rows := t.slab.Rows()
	hash := uint32(rows.HashRow(int(like)))
	b := t.bucket(hash)
	for prev, slot := int32(none), b.first(); slot != none; prev, slot = slot, t.entries[slot].next {
		e := t.entries[slot]
		if e.hash != hash || !rows.Identical(int(slot), rows, int(like)) {
			continue
		}
		if prev == none {
			b.head = e.next
		} else {
			t.entries[prev].next = e.next
		}
		if e.next == none {
			b.tail = prev
		}
		b.n--
		t.n--
		return slot
	}
	return none
}

func (t *twins) size() int {
	if t == nil {
		return 0
	}
	return 12*len(t.buckets) + 8*len(t.entries)
}
