package streamjoin

import (
	"slices"

	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// asOf joins each left event to the last right event of its key.
//
// State: the last right event of each key, until it is too stale to match, and
// those that are still too recent. Cost: one hash lookup for each event.
type asOf struct {
	op.Punctual
	single
	band   plan.Band
	inputs [2]*input
	// waiting is set if left events wait for the end of their instant.
	waiting *state.Queue

	keys *state.Keys
	// events are right events in order, some of them superseded; slots has their keys.
	// Those below shown are old enough to match, and those below stale too old.
	events, spare *vec.Batch
	slots         []int32
	shown, stale  int
	// By slot: the last event that is shown, or none, and the last of all.
	latest, newest []int32

	found, partners, live []int32
	ready                 vec.Batch
}

func newAsOf(n *plan.StreamJoin, lateTies bool, c op.Config) *asOf {
	a := &asOf{single: newSingle(n, c), band: n.Band, inputs: [2]*input{newInput(n, left, nil, c), newInput(n, right, nil, c)}}
	r := a.inputs[right]
	a.keys, a.events, a.spare = state.NewKeys(r.keyTypes()), vec.NewBatch(r.types), vec.NewBatch(r.types)
	if lateTies && n.Band.High == 0 {
		a.waiting = state.NewQueue(a.inputs[left].types)
	}
	return a
}

func (a *asOf) Run(in []*vec.Batch, r op.Round) *vec.Batch {
	if a.events.N > 2*(a.keys.Len()+a.events.N-a.shown)+4*vec.ChunkRows {
		a.compact()
	}
	a.add(a.inputs[right].Apply(in[right]))
	l := a.release(a.inputs[left].Apply(in[left]), r)
	keys := a.inputs[left].keysOf(&l.Chunk)
	a.found = a.inputs[left].strikeNulls(keys, a.keys.Find(keys, a.found))
	a.partners = vec.Sized(a.partners, l.N)
	done := 0
	if a.band.High == 0 && a.waiting == nil {
		done = a.interleave(l)
	}
	a.candidates.reset()
	for i, slot := range a.found {
		at, row := l.Stamp(i), int32(none)
		if a.waiting != nil {
			at = vec.EndOf(at.Time)
		}
		if i < done {
			row = a.partners[i]
		} else if a.show(at); slot != none {
			row = a.latest[slot]
		}
		if row != none && a.band.Low != plan.NoLow && a.usableUntil(int(row)) < at.Time {
			row = none
		}
		a.offer(int32(i), row, at)
	}
	out := a.finish(&l.Chunk, &a.events.Chunk)
	a.show(r.Through)
	a.expire(r)
	return out
}

// interleave is the fast path for a band that ends at the left event. It finds the
// partners of left events until either side runs out, and returns how many.
func (a *asOf) interleave(l *vec.Batch) int {
	i, shown, events, latest, slots, found, partners := 0, a.shown, a.events, a.latest, a.slots, a.found, a.partners
	for i < len(found) && shown < len(slots) {
		shows := int32(atOrBefore(events.Stamp(shown), l.Stamp(i)))
		last := &latest[slots[shown]]
		*last ^= (*last ^ int32(shown)) & -shows
		unknown := found[i] >> 31 // none has all its bits set
		partners[i] = latest[found[i]&^unknown] | unknown
		i, shown = i+1-int(shows), shown+int(shows)
	}
	a.shown = shown
	return i
}

// release returns the left events whose right events have all come.
func (a *asOf) release(l *vec.Batch, r op.Round) *vec.Batch {
	if a.waiting == nil {
		return l
	}
	a.waiting.Push(l, 0, l.N)
	l = a.waiting.Rows()
	n := l.N
	if n > 0 && !r.Closed && !passed(l.Time[n-1], r.Through) {
		n, _ = slices.BinarySearch(l.Time, l.Time[n-1])
	}
	a.ready.ViewChanges(l, 0, n)
	a.waiting.Pop(n)
	return &a.ready
}

func (a *asOf) add(b *vec.Batch) {
	first := a.events.N
	a.events.AppendChanges(b, 0, b.N)
	a.found = a.keys.Assign(a.inputs[right].keysOf(&b.Chunk), a.found)
	a.slots = append(a.slots, a.found...)
	for len(a.latest) < a.keys.Cap() {
		a.latest, a.newest = append(a.latest, none), append(a.newest, none)
	}
	for i, slot := range a.found {
		a.newest[slot] = int32(first + i)
	}
}

// show brings latest up to a step.
func (a *asOf) show(at vec.Stamp) {
	if a.band.High < 0 {
		if at.Time <= vec.Dawn-a.band.High+a.band.Grain {
			return
		}
		at = vec.EndOf(cut(at.Time, a.band.Grain) + a.band.High + a.band.Grain - 1)
	}
	for ; comesBy(a.events, a.shown, at); a.shown++ {
		a.latest[a.slots[a.shown]] = int32(a.shown)
	}
}

// usableUntil returns the last time of a left event that a right event can match.
func (a *asOf) usableUntil(row int) int64 {
	return lastTime(a.events.Time[row], max(-a.band.Low, 0), a.band.Grain)
}

func (a *asOf) expire(r op.Round) {
	if a.band.Low == plan.NoLow && !r.Closed {
		return
	}
	for ; a.stale < a.events.N && (r.Closed || passed(a.usableUntil(a.stale), r.Through)); a.stale++ {
		slot := a.slots[a.stale]
		if a.latest[slot] == int32(a.stale) {
			a.latest[slot] = none
		}
		if a.newest[slot] == int32(a.stale) {
			a.keys.Free(slot)
		}
	}
	a.shown = max(a.shown, a.stale)
}

// needed returns the events that may still match, in order.
func (a *asOf) needed() []int32 {
	a.live = a.live[:0]
	for i := a.stale; i < a.events.N; i++ {
		if i >= a.shown || a.latest[a.slots[i]] == int32(i) {
			a.live = append(a.live, int32(i))
		}
	}
	return a.live
}

func (a *asOf) compact() {
	live := a.needed()
	a.spare.Reset()
	a.spare.AppendRows(&a.events.Chunk, live)
	a.spare.SelectMarks(a.events, live)
	a.shown, a.stale = len(live)-(a.events.N-a.shown), 0
	for i, row := range live {
		slot := a.slots[row]
		if a.slots[i], a.newest[slot] = slot, int32(i); i < a.shown {
			a.latest[slot] = int32(i)
		}
	}
	a.events, a.spare, a.slots = a.spare, a.events, a.slots[:len(live)]
}

// Due implements op.Timed. Unless left events wait, it only lets the state of
// idle streams go.
func (a *asOf) Due() (vec.Stamp, bool) {
	switch {
	case a.waiting != nil && a.waiting.Len() > 0:
		return vec.EndOf(a.waiting.Stamp(0).Time), true
	case a.band.Low == plan.NoLow || a.stale == a.events.N:
		return vec.Stamp{}, false
	}
	return vec.EndOf(a.usableUntil(a.events.N - 1)), true
}

func (a *asOf) Size() (rows, bytes int) {
	if a.waiting != nil {
		rows, bytes = a.waiting.Len(), a.waiting.Size()
	}
	if a.keys.Len() == 0 {
		return rows, bytes
	}
	return rows + len(a.needed()), bytes + a.keys.Size() + a.events.Size() + 21*a.events.N + 8*len(a.latest)
}

func (a *asOf) Snapshot(w *snap.Writer) {
	live, events := a.needed(), vec.NewBatch(a.events.Types())
	events.Select(a.events, live)
	w.Batch(events)
	w.Int(int64(len(live) - (a.events.N - a.shown)))
	if a.waiting != nil {
		a.waiting.Snapshot(w)
	}
}

func (a *asOf) Restore(r *snap.Reader) {
	a.add(r.Batch(a.events.Types()))
	a.shown = int(r.Int())
	for i, slot := range a.slots[:a.shown] {
		a.latest[slot] = int32(i)
	}
	if a.waiting != nil {
		a.waiting.Restore(r)
	}
}
