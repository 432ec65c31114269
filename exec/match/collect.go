package match

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/vec"
)

// slack is the bytes that a store may waste however little is in use.
const slack = 512 << 10

// collector is what dropping the unused parts of the stores works with.
type collector struct {
	// The sizes of the stores after they were last collected.
	eventsKept, pathsKept int
	moves                 moves
	spareEvents           *vec.Chunk
	spareMemos            *vec.Chunk
	sparePartials         []partial
}

// moves renumbers the items of a store that are in use, keeping their order.
type moves struct {
	// to is by an item's old number, and from by its new one.
	to, from []int32
	// padded is a place for none, and then to. It spares the loops a branch, behind
	// which each of their cache misses would wait for the last.
	padded []int32
}

func (m *moves) reset(items int) {
	m.padded = repeated(m.padded, none, items+1)
	m.to = m.padded[1:]
}

// mark keeps an item, which may be none.
func (m *moves) mark(item int32) { m.padded[item+1] = 0 }

func (m *moves) number() {
	from, kept := vec.Sized(m.from, len(m.to)), int32(0)
	for item, to := range m.to {
		// to is 0 or none, which is all ones; a branch on it would often be mispredicted.
		m.to[item], from[kept] = kept|to, int32(item)
		kept += 1 + to
	}
	m.from, m.padded[0] = from[:kept], none
}

func (m *moves) moved(item int32) int32 { return m.padded[item+1] }

// compacted moves the items that are kept to the front, in place.
func compacted[T any](items []T, m *moves) []T { return vec.Picked(items, items, m.from) }

// compactedRows is compacted for a chunk, which changes places with a spare one.
func compactedRows(rows, spare *vec.Chunk, m *moves) (kept, unused *vec.Chunk) {
	if spare == nil {
		spare = vec.NewChunk(rows.Types())
	}
	spare.Reset()
	spare.AppendRows(rows, m.from)
	if rows.Size() > 4*(spare.Size()+slack) {
		return spare, nil // the memory of a burst is given up
	}
	return spare, rows
}

func (o *Operator) pathBytes() int {
	size := 20*len(o.partials) + 16*len(o.runs)
	if o.memory != nil {
		size += o.memory.memos.Size()
	}
	return size
}

// tidy ends a round.
func (o *Operator) tidy() {
	idle := o.live == 0 && o.eventsKept > slack && !o.node.Remembers()
	if idle || o.events.size() > 2*o.eventsKept+slack+len(o.partitions) {
		o.collect()
	}
	o.tidyPaths()
	for o.oldest < o.events.len() && !o.leads(o.oldest) {
		o.oldest++
	}
}

func (o *Operator) tidyPaths() {
	if o.pathBytes() > 2*o.pathsKept+slack+len(o.partitions) {
		o.collectPaths()
	}
}

func (o *Operator) collect() {
	o.collectPaths()
	o.collectEvents()
}

// collectPaths drops the blocks, runs and memos that no partial match has.
func (o *Operator) collectPaths() {
	packed := vec.Sized(o.sparePartials, len(o.partials))[:0]
	for some := range slices.Chunk(o.partitions, vec.ChunkRows) {
		o.places = o.places[:0]
		for i := range some {
			o.places = some[i].appendEnds(o.places)
		}
		vec.Warm(o.partials, o.places)
		for i := range some {
			at := len(packed)
			packed, some[i].at = append(packed, o.block(&some[i])...), int32(at)
		}
	}
	o.partials, o.sparePartials = packed, o.partials
	m := &o.moves
	m.reset(len(o.runs))
	for _, p := range o.partials {
		m.mark(p.path)
	}
	for path, r := range slices.Backward(o.runs) { // a run comes after the one before it
		m.padded[r.before+1] &= m.to[path] // marks it if the later one is
	}
	m.number()
	o.runs = compacted(o.runs, m)
	for i := range o.runs {
		o.runs[i].before = m.moved(o.runs[i].before)
	}
	for i := range o.partials {
		p := &o.partials[i]
		p.path = m.moved(p.path)
	}
	if o.memory != nil {
		o.collectMemos()
	}
	o.pathsKept = o.pathBytes()
}

func (o *Operator) collectMemos() {
	m := &o.moves
	m.reset(o.memory.memos.N)
	m.mark(0)
	for _, p := range o.partials {
		m.mark(p.memo)
	}
	m.number()
	o.memory.memos, o.spareMemos = compactedRows(o.memory.memos, o.spareMemos, m)
	for i := range o.partials {
		p := &o.partials[i]
		p.memo = m.moved(p.memo)
	}
}

// collectEvents drops the events that no match can read, and the keys that are left
// with nothing. Every partial match and run must be in use.
func (o *Operator) collectEvents() {
	m, e, remembers := &o.moves, &o.events, o.node.Remembers()
	m.reset(e.rows.N)
	firsts := repeated(o.places, e.len(), len(o.partitions))
	for slot := range o.partitions {
		switch p := &o.partitions[slot]; {
		case p.len > 0:
			firsts[slot] = o.partials[p.at].first
			o.markEarlier(firsts[slot], o.node.Before+1)
		case p.used && remembers:
			o.markEarlier(p.last, o.node.Before)
		case p.used:
			o.keys.Free(int32(slot))
			*p = partition{}
		}
	}
	for event, slot := range e.slots {
		m.to[event] &= (int32(event) - firsts[slot]) >> 31 // marks it unless it is earlier
	}
	o.places = firsts
	m.number()
	e.rows, o.spareEvents = compactedRows(e.rows, o.spareEvents, m)
	e.times, e.slots, e.previous, e.given = compacted(e.times, m), compacted(e.slots, m), compacted(e.previous, m), compacted(e.given, m)
	for i, event := range e.previous {
		e.previous[i] = m.moved(event)
	}
	for slot := range o.partitions {
		if p := &o.partitions[slot]; p.used {
			p.last = m.moved(p.last)
		}
	}
	for i := range o.partials {
		p := &o.partials[i]
		p.first, p.last = m.moved(p.first), m.moved(p.last)
	}
	for i := range o.runs {
		o.runs[i].first = m.moved(o.runs[i].first)
	}
	if o.keys.Len() == 0 && o.keys.Cap() > vec.ChunkRows {
		o.keys, o.partitions, o.partials, o.runs = state.NewKeys(o.keys.Rows().Types()), nil, nil, nil
		o.events, o.collector = events{rows: e.rows}, collector{}
	}
	o.oldest, o.eventsKept = 0, e.size()
}

// markEarlier keeps so many events of a partition, from one backwards.
func (o *Operator) markEarlier(event int32, n int) {
	for ; n > 0 && event != none; n-- {
		if o.moves.mark(event); n > 1 {
			event = o.events.previous[event]
		}
	}
}

// Snapshot implements op.Stateful. It writes the keys, the events, the runs, the
// memos, and each key's count of matches and partial matches. Each of those names
// the others by their places in these lists.
func (o *Operator) Snapshot(w *snap.Writer) {
	o.collect()
	o.tidy()
	var used []int32
	places := make([]int64, len(o.partitions))
	for slot, p := range o.partitions {
		if p.used {
			places[slot], used = int64(len(used)), append(used, int32(slot))
		}
	}
	w.Rows(o.keys.Rows(), used)
	w.Chunk(o.events.rows)
	for i, slot := range o.events.slots {
		w.Int(places[slot])
		w.Int(o.events.times[i])
		w.Bool(o.events.given[i])
	}
	w.Len(len(o.runs))
	for _, r := range o.runs {
		writeAll(w, r.variable, r.first, r.before)
	}
	if o.memory != nil {
		w.Chunk(o.memory.memos)
	}
	for _, slot := range used {
		p := &o.partitions[slot]
		w.Int(p.matches)
		w.Len(int(p.len))
		for _, m := range o.block(p) {
			writeAll(w, m.state, m.first, m.last, m.path, m.memo)
		}
	}
}

func writeAll(w *snap.Writer, numbers ...int32) {
	for _, n := range numbers {
		w.Int(int64(n))
	}
}

// Restore implements op.Stateful.
func (o *Operator) Restore(r *snap.Reader) {
	read := func() int32 { return int32(r.Int()) }
	used := o.keys.Assign(r.Chunk(o.keys.Rows().Types()), nil)
	o.partitions = repeated(nil, partition{last: none, used: true}, len(used))
	rows := r.Chunk(o.events.rows.Types())
	slots, times, given := make([]int32, rows.N), make([]int64, rows.N), make([]bool, rows.N)
	for i := range slots {
		slots[i], times[i], given[i] = used[read()], r.Int(), r.Bool()
	}
	o.link(rows, times, slots)
	o.events.given = given
	for range r.Len() {
		variable, first, before := read(), read(), read()
		o.turn(before, variable, first)
	}
	if o.memory != nil {
		o.memory.memos = r.Chunk(o.memory.memos.Types())
	}
	for _, slot := range used {
		o.partitions[slot].matches = r.Int()
		at := len(o.partials)
		for range r.Len() {
			o.partials = append(o.partials, partial{state: read(), first: read(), last: read(), path: read(), memo: read()})
		}
		o.keep(&o.partitions[slot], o.partials[at:])
	}
	o.tidy()
}
