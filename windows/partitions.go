package windows

import (
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/vec"
)

// chain is a list of rows, oldest first. Its zero value is empty.
type chain struct{ head, tail, n int32 }

func (c *chain) push(rows []row, slot int32) {
	if c.n == 0 {
		c.head = slot
	} else {
		rows[c.tail].next = slot
	}
	c.tail = slot
	c.n++
}

func (c *chain) pop(rows []row) int32 {
	slot := c.head
	c.head = rows[slot].next
	c.n--
	return slot
}

func (c chain) appendTo(slots []int32, rows []row) []int32 {
	for c.n > 0 {
		slots = append(slots, c.pop(rows))
	}
	return slots
}

// partition is the rows of one key: those that the window shows, and the later
// ones that wait to be shown.
type partition struct {
	shown, waiting chain
	// count is the number of events since a count window last slid.
	count int64
	// vacated is set while the key is on the list of those to look at.
	vacated bool
}

const partitionBytes = 40

func (p *partition) empty() bool { return p.shown.n == 0 && p.waiting.n == 0 && p.count == 0 }

// partitions is a store whose rows are chained by key. A key is kept only while
// its partition is not empty.
type partitions struct {
	store
	keys           *state.Keys
	byKey          []partition
	slots, vacated []int32
	ends           []int32
	// horizon is the time of a row some way along the timeline.
	horizon int64
}

func newPartitions(c Config) partitions {
	return partitions{store: newStore(c.Columns), keys: state.NewKeys(c.Keys), horizon: vec.Dawn}
}

// take stores events and returns their slots and their keys' slots.
func (p *partitions) take(in Events) (slots, keys []int32) {
	if in.Rows.N == 0 {
		return nil, nil
	}
	if len(p.keys.Rows().Cols) > 0 {
		p.slots = p.keys.Assign(in.Keys, p.slots)
	} else {
		p.slots = vec.Extended(p.keys.Assign(&vec.Chunk{N: 1}, p.slots), in.Rows.N)
	}
	p.byKey = vec.Extended(p.byKey, p.keys.Cap())
	p.warm()
	return p.admit(&in.Rows.Chunk, in.Rows.Time), p.slots
}

// warm fetches the first and last rows that the round's partitions show.
func (p *partitions) warm() {
	if !vec.Cold(p.rows) {
		return
	}
	p.ends = vec.Sized(p.ends, 2*len(p.slots))
	for i, key := range p.slots {
		shown := &p.byKey[key].shown
		p.ends[2*i], p.ends[2*i+1] = shown.head, shown.tail
	}
	vec.Warm(p.rows, p.ends)
}

// vacate notes that a partition may be empty. Its key goes only at the end of
// the round, because later events already have its slot.
func (p *partitions) vacate(key int32) {
	if part := &p.byKey[key]; part.empty() && !part.vacated {
		part.vacated = true
		p.vacated = append(p.vacated, key)
	}
}

// expire makes the oldest row of the timeline leave. It must be shown.
func (p *partitions) expire(at vec.Stamp) {
	key := p.rows[p.oldest].key
	p.evict(&p.byKey[key], at)
	p.vacate(key)
}

// evict makes a partition's oldest shown row leave, and the timeline too.
func (p *partitions) evict(part *partition, at vec.Stamp) {
	slot := part.shown.pop(p.rows)
	p.unlink(slot)
	p.retract(slot, at)
}

// finish ends a round and returns its changes.
func (p *partitions) finish() *vec.Batch {
	for _, key := range p.vacated {
		if p.byKey[key].vacated = false; p.byKey[key].empty() {
			p.keys.Free(key)
		}
	}
	p.vacated = recycled(p.vacated, p.keys.Len())
	if p.keys.Len() == 0 && p.keys.Cap() > roundRows {
		p.keys, p.byKey = state.NewKeys(p.keys.Rows().Types()), nil
	}
	return p.store.finish()
}

// timelineHorizon returns a time by which not very many rows have stayed for
// size. It walks the timeline only once the last answer is used up.
func (p *partitions) timelineHorizon(size int64, weight func(slot int32) int32) int64 {
	if p.slab.Len() <= roundRows || p.oldest == none {
		return vec.Never
	}
	if p.horizon < p.rows[p.oldest].time {
		for slot, n := p.oldest, 0; slot != none && n < roundRows; slot = p.rows[slot].newer {
			p.horizon, n = p.rows[slot].time, n+int(weight(slot))
		}
	}
	return add(p.horizon, size)
}

func (p *partitions) Contents() *vec.Chunk {
	var slots []int32
	for _, part := range p.byKey {
		slots = part.shown.appendTo(slots, p.rows)
	}
	return p.contents(slots)
}

func (p *partitions) Size() (rows, bytes int) {
	rows, bytes = p.store.Size()
	if p.keys.Len() > 0 {
		bytes += p.keys.Size() + partitionBytes*len(p.byKey)
	}
	return rows, bytes
}

// Snapshot writes the keys and their counts; then the rows in order of entry,
// with the time of each, the place of its key, and whether it is shown.
func (p *partitions) Snapshot(w *snap.Writer) {
	var keys, slots []int32
	places, shown := make([]int64, len(p.byKey)), make([]bool, len(p.rows))
	for key, part := range p.byKey {
		if part.empty() {
			continue
		}
		places[key], keys = int64(len(keys)), append(keys, int32(key))
		slots = part.shown.appendTo(slots, p.rows)
		for _, slot := range slots[len(slots)-int(part.shown.n):] {
			shown[slot] = true
		}
		slots = part.waiting.appendTo(slots, p.rows)
	}
	w.Rows(p.keys.Rows(), keys)
	for _, key := range keys {
		w.Int(p.byKey[key].count)
	}
	w.Rows(p.slab.Rows(), p.inOrder(slots))
	for _, slot := range slots {
		w.Int(p.rows[slot].time)
		w.Int(places[p.rows[slot].key])
		w.Bool(shown[slot])
	}
}

// restore reads what Snapshot wrote. It calls placed for each row, in order of
// entry, so that the window can build its timeline.
func (p *partitions) restore(r *snap.Reader, placed func(slot int32, shown bool)) {
	keys := p.keys.Assign(r.Chunk(p.keys.Rows().Types()), nil)
	p.byKey = make([]partition, p.keys.Cap())
	for _, key := range keys {
		p.byKey[key].count = r.Int()
	}
	rows := r.Chunk(p.slab.Rows().Types())
	for _, slot := range p.admit(rows, make([]int64, rows.N)) {
		time, place, shown := r.Int(), r.Int(), r.Bool()
		if place < 0 || place >= int64(len(keys)) {
			return // the reader reports the damage
		}
		p.rows[slot].time, p.rows[slot].key = time, keys[place]
		if part := &p.byKey[keys[place]]; shown {
			part.shown.push(p.rows, slot)
		} else {
			part.waiting.push(p.rows, slot)
		}
		placed(slot, shown)
	}
	p.fresh = nil
}
