package windows

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/internal/vec"
)

// sessionWindow implements [PARTITION BY k SESSION T]. An open session is its
// key's waiting rows, and the last of them is on the timeline.
//
// State: the events of the open sessions. Cost: one hash lookup and two changes
// for each event.
type sessionWindow struct {
	partitions
	gap     int64
	bounded bool
	// ended has the rows of the sessions that ended at endedAt, which are shown.
	ended   []int32
	endedAt int64
}

func newSession(c Config) *sessionWindow {
	if c.Bounded {
		c.Columns = append(slices.Clip(c.Columns), c.Time, c.Time)
	}
	return &sessionWindow{partitions: newPartitions(c), gap: c.Range, bounded: c.Bounded}
}

func (w *sessionWindow) Advance(in Events, through vec.Stamp) (*vec.Batch, []Mark) {
	slots, keys := w.take(in)
	for i, slot := range slots {
		// An event that comes before its instant's expiries brings them forward:
		// it must not join a session that ends at its time.
		at := in.Rows.Stamp(i)
		w.tick(vec.EndOf(at.Time), at)
		open := &w.byKey[keys[i]].waiting
		if open.n > 0 {
			w.unlink(open.tail)
		}
		w.rows[slot].key = keys[i]
		open.push(w.rows, slot)
		w.link(slot)
	}
	w.tick(through, through)
	return w.finish(), nil
}

// tick runs what is due up to through, in steps no later than latest.
func (w *sessionWindow) tick(through, latest vec.Stamp) {
	for at, ok := w.Due(); ok && !through.Before(at); at, ok = w.Due() {
		if len(w.ended) > 0 && at.Time > w.endedAt {
			for _, slot := range w.inOrder(w.ended) {
				w.retract(slot, earlier(at, latest))
			}
			w.ended = recycled(w.ended, 0)
		} else {
			w.end(at.Time, earlier(at, latest))
		}
	}
}

// end shows the session whose last event is the oldest.
func (w *sessionWindow) end(time int64, at vec.Stamp) {
	key := w.rows[w.oldest].key
	w.unlink(w.oldest)
	open := &w.byKey[key].waiting
	start, cols := w.rows[open.head].time, w.slab.Rows().Cols
	for open.n > 0 {
		slot := open.pop(w.rows)
		if w.bounded {
			cols[len(cols)-2].Words[slot] = datetime.FloorDiv(start, nanosPerMicro)
			cols[len(cols)-1].Words[slot] = datetime.FloorDiv(time, nanosPerMicro)
		}
		w.show(slot, at)
		w.ended = append(w.ended, slot)
	}
	w.endedAt = time
	w.vacate(key)
}

func (w *sessionWindow) Due() (vec.Stamp, bool) {
	end, open := w.Pending()
	if len(w.ended) > 0 && (!open || end > w.endedAt) {
		return expiry(w.endedAt, 1)
	}
	return vec.Stamp{Time: end}, open
}

func (w *sessionWindow) Horizon(int64) int64 {
	return w.timelineHorizon(w.gap, func(last int32) int32 { return w.byKey[w.rows[last].key].waiting.n })
}

func (w *sessionWindow) Pending() (int64, bool) {
	if w.oldest == none {
		return 0, false
	}
	at, ok := expiry(w.rows[w.oldest].time, w.gap)
	return at.Time, ok
}

func (w *sessionWindow) Contents() *vec.Chunk { return w.contents(w.ended) }

func (w *sessionWindow) Snapshot(s *snap.Writer) {
	s.Int(w.endedAt)
	s.Chunk(w.Contents())
	w.partitions.Snapshot(s)
}

func (w *sessionWindow) Restore(r *snap.Reader) {
	w.endedAt = r.Int()
	ended := r.Chunk(w.out.Types())
	w.ended = slices.Clone(w.admit(ended, make([]int64, ended.N)))
	last := make(map[int32]int32)
	w.restore(r, func(slot int32, _ bool) {
		key := w.rows[slot].key
		if previous, ok := last[key]; ok {
			w.unlink(previous)
		}
		last[key] = slot
		w.link(slot)
	})
}
