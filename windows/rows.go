package windows

import (
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/vec"
)

// rowsWindow implements [PARTITION BY k ROWS n SLIDE m], of which the partition
// and the slide may be left out.
//
// State: up to n rows for every key ever seen, and up to n more that wait for
// the slide. Cost: one hash lookup and two changes for each event.
type rowsWindow struct {
	partitions
	untimed
	n, slide int64
	marks    []Mark
}

func (w *rowsWindow) Advance(in Events, _ vec.Stamp) (*vec.Batch, []Mark) {
	w.marks = w.marks[:0]
	slots, keys := w.take(in)
	if w.slide == 0 && !sharesSteps(in.Rows) {
		w.replace(in.Rows, slots, keys)
		return w.deliver(), nil
	}
	slide := max(w.slide, 1)
	for i, slot := range slots {
		part := &w.byKey[keys[i]]
		if part.count++; slide-part.count < w.n {
			w.rows[slot].key = keys[i]
			part.waiting.push(w.rows, slot)
		} else {
			w.drop(slot)
		}
		if part.count == slide {
			w.evaluate(part, in.Rows.Stamp(i))
		}
	}
	return w.finish(), w.marks
}

// sharesSteps reports whether some step has more than one of the events.
func sharesSteps(events *vec.Batch) bool {
	time, step := events.Time[:events.N], events.Step[:events.N]
	for i := 1; i < len(time); i++ {
		if (time[i]^time[i-1])|(step[i]^step[i-1]) == 0 {
			return true
		}
	}
	return false
}

// replace shows each event at once, in place of its key's oldest if need be.
// Each has a step to itself, so the changes need no tidying and are written out
// as they come.
func (w *rowsWindow) replace(events *vec.Batch, slots, keys []int32) {
	picks, time, step, sign := w.room(2 * len(slots))
	rows, byKey, dead, n := w.rows, w.byKey, w.dead, 0
	for i, slot := range slots {
		t, s, shown := events.Time[i], events.Step[i], &byKey[keys[i]].shown
		if int64(shown.n) == w.n {
			oldest := shown.pop(rows)
			picks[n], time[n], step[n], sign[n] = oldest, t, s, -1
			dead = append(dead, oldest)
			n++
		}
		rows[slot].key = keys[i]
		shown.push(rows, slot)
		picks[n], time[n], step[n], sign[n] = slot, t, s, 1
		n++
	}
	w.dead = dead
	w.room(n)
}

func (w *rowsWindow) evaluate(part *partition, at vec.Stamp) {
	part.count = 0
	for int64(part.shown.n)+int64(part.waiting.n) > w.n {
		w.retract(part.shown.pop(w.rows), at)
	}
	for part.waiting.n > 0 {
		slot := part.waiting.pop(w.rows)
		part.shown.push(w.rows, slot)
		w.show(slot, at)
	}
	if n := len(w.marks); w.slide > 0 && (n == 0 || w.marks[n-1].At != at) {
		w.marks = append(w.marks, Mark{At: at})
	}
}

func (w *rowsWindow) Restore(r *snap.Reader) { w.restore(r, func(int32, bool) {}) }

// rowsRangeWindow implements [PARTITION BY k ROWS n RANGE T]. Every row is on
// the timeline.
//
// State: up to n rows for each key seen in the last T. Cost: one hash lookup
// and two changes for each event.
type rowsRangeWindow struct {
	partitions
	n, size int64
}

func (w *rowsRangeWindow) Advance(in Events, through vec.Stamp) (*vec.Batch, []Mark) {
	slots, keys := w.take(in)
	for i, slot := range slots {
		at, part := in.Rows.Stamp(i), &w.byKey[keys[i]]
		w.expireThrough(at)
		if int64(part.shown.n) == w.n {
			w.evict(part, at)
		}
		w.rows[slot].key = keys[i]
		part.shown.push(w.rows, slot)
		w.link(slot)
		w.show(slot, at)
	}
	w.expireThrough(through)
	return w.finish(), nil
}

func (w *rowsRangeWindow) expireThrough(through vec.Stamp) {
	for at, ok := w.Due(); ok && !through.Before(at); at, ok = w.Due() {
		w.expire(at)
	}
}

func (w *rowsRangeWindow) Due() (vec.Stamp, bool) {
	if w.oldest == none {
		return vec.Stamp{}, false
	}
	return expiry(w.rows[w.oldest].time, w.size)
}

func (w *rowsRangeWindow) Horizon(int64) int64 {
	return w.timelineHorizon(w.size, func(int32) int32 { return 1 })
}

func (w *rowsRangeWindow) Pending() (int64, bool) { return 0, false }

func (w *rowsRangeWindow) Restore(r *snap.Reader) {
	w.restore(r, func(slot int32, _ bool) { w.link(slot) })
}

// rowsSlidWindow implements [PARTITION BY k ROWS n RANGE T SLIDE S]. The
// timeline has the rows that are shown, then those that wait.
//
// State: up to n shown and n waiting rows for each key in the window. Cost: one
// hash lookup and at most two changes for each event.
type rowsSlidWindow struct {
	partitions
	schedule
	n            int64
	firstWaiting int32
}

func (w *rowsSlidWindow) Advance(in Events, through vec.Stamp) (*vec.Batch, []Mark) {
	marks := w.run(in.Times, through)
	slots, keys := w.take(in)
	rest, pane := marks, Pane{End: vec.Dawn}
	for i, slot := range slots {
		if t := in.Rows.Time[i]; t >= pane.End {
			pane = w.pane(t)
			for ; len(rest) > 0 && w.events(rest[0]).end <= t; rest = rest[1:] {
				w.slideTo(rest[0])
			}
		}
		if pane.Held {
			w.wait(slot, keys[i])
		} else {
			w.drop(slot)
			w.vacate(keys[i])
		}
	}
	for _, m := range rest {
		w.slideTo(m)
	}
	return w.finish(), marks
}

// wait keeps a row for the next boundary, in place of one that it overtakes.
func (w *rowsSlidWindow) wait(slot, key int32) {
	w.rows[slot].key = key
	w.link(slot)
	if w.firstWaiting == none {
		w.firstWaiting = slot
	}
	waiting := &w.byKey[key].waiting
	if int64(waiting.n) == w.n {
		overtaken := waiting.pop(w.rows)
		if overtaken == w.firstWaiting {
			w.firstWaiting = w.rows[overtaken].newer
		}
		w.unlink(overtaken)
		w.drop(overtaken)
	}
	waiting.push(w.rows, slot)
}

func (w *rowsSlidWindow) slideTo(m Mark) {
	for start := w.events(m).start; w.oldest != w.firstWaiting && w.rows[w.oldest].time < start; {
		w.expire(m.At)
	}
	for ; w.firstWaiting != none; w.firstWaiting = w.rows[w.firstWaiting].newer {
		part := &w.byKey[w.rows[w.firstWaiting].key]
		if int64(part.shown.n) == w.n {
			w.evict(part, m.At)
		}
		part.shown.push(w.rows, part.waiting.pop(w.rows))
		w.show(w.firstWaiting, m.At)
	}
}

func (w *rowsSlidWindow) Snapshot(s *snap.Writer) {
	w.partitions.Snapshot(s)
	w.snapshot(s)
}

func (w *rowsSlidWindow) Restore(r *snap.Reader) {
	w.partitions.restore(r, func(slot int32, shown bool) {
		w.link(slot)
		if !shown && w.firstWaiting == none {
			w.firstWaiting = slot
		}
	})
	w.schedule.restore(r)
}
