package partitions

import (
	"cmp"
	"math"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Feed is one partition's next rows of an object, the first of which has a number.
type Feed struct {
	Rows     *vec.Batch
	First    int64
	Progress exec.Progress
	// More is set if there are later rows already, from time Until on.
	More  bool
	Until int64
	// Dropped and Err are as in a journal.Merged.
	Dropped *int64
	Err     *sqlerr.Error
}

// horizon returns what may still come after the feed's rows.
func (f *Feed) horizon() exec.Progress {
	if f.More {
		return exec.Progress{Time: f.Until, Open: []int64{exec.Tick}}
	}
	return f.Progress
}

// Within an instant, expiries come first and evaluations last.
const rankTick, rankEvent, rankEvaluation = 0, 1, math.MaxInt32

func rankOf(cause int64) int32 {
	switch cause {
	case exec.Tick:
		return rankTick
	case exec.Evaluation:
		return rankEvaluation
	}
	return rankEvent
}

// place is where a row goes among those of all partitions.
type place struct {
	time                 int64
	rank, partition, row int32
}

// weaver puts rows of several partitions in order.
type weaver struct {
	all    *vec.Batch
	places []place
}

// add takes a partition's first rows, as long as they are ready, and returns how many.
func (w *weaver) add(partition int, b *vec.Batch, rank func(int64) int32, ready func(place) bool) (n int) {
	if w.all == nil {
		w.all = vec.NewBatch(b.Types())
	}
	for last := (place{time: vec.Never}); n < b.N; n++ {
		p := place{b.Time[n], rank(b.Step[n]), int32(partition), int32(w.all.N + n)}
		if p.time == last.time {
			p.rank = max(p.rank, last.rank) // a partition's own order stands
		}
		if !ready(p) {
			break
		}
		w.places, last = append(w.places, p), p
	}
	w.all.AppendChanges(b, 0, n)
	return n
}

// weave returns the rows in order, which places then has too.
func (w *weaver) weave() *vec.Batch {
	slices.SortFunc(w.places, func(a, b place) int {
		if a.time != b.time {
			return cmp.Compare(a.time, b.time)
		}
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.row, b.row))
	})
	rows, out := make([]int32, len(w.places)), vec.NewBatch(w.all.Types())
	for i, p := range w.places {
		rows[i] = p.row
	}
	out.Select(w.all, rows)
	return out
}

// open makes the last woven row from before the first event a step of its own, at a
// time or at that of the next row.
func (w *weaver) open(time int64) {
	next := slices.IndexFunc(w.places, func(p place) bool { return p.time != vec.Dawn })
	if next < 0 {
		next = len(w.places)
	} else {
		time = w.places[next].time
	}
	if next > 0 {
		w.places[next-1] = place{time: time, rank: rankEvent, partition: -1}
	}
}

// Merge returns the rows of feeds that no partition can still precede, for a copy whose
// events have an origin. Events at the least frontier do not wait for others there.
//
// With opens, the rows from before the first event end with a step at the feeds' time. A
// stream that is made of views has such a first step, in which it shows what they hold.
func Merge(was *journal.Copy, origin catalog.ID, feeds []Feed, opens bool) (m journal.Merged) {
	now, ticking := least(feeds)
	ready := func(p place) bool {
		return now.Closed || p.time < now.Time || p.time == vec.Dawn || p.time == now.Time && (p.rank == rankEvent || p.rank == rankTick && !ticking)
	}
	var w weaver
	m.Copy = journal.Copy{Steps: was.Steps, Last: was.Last, Err: was.Err}
	for i, f := range feeds {
		m.Copy.Next, m.Copy.Err = append(m.Copy.Next, f.First+int64(w.add(i, f.Rows, rankOf, ready))), cmp.Or(m.Copy.Err, f.Err)
		if f.Dropped != nil && (m.Dropped == nil || *f.Dropped > *m.Dropped) {
			m.Dropped = f.Dropped
		}
	}
	if m.Rows = w.weave(); opens && !now.Closed {
		w.open(now.Time)
	}
	var last place
	var lastCause int64
	for i, p := range w.places {
		cause, time := m.Rows.Step[i], max(p.time, was.Progress.Time)
		switch m.Rows.Time[i] = time; {
		case time == vec.Dawn: // before the first event, a result changes as a table does
			m.Rows.Step[i] = exec.Cause(catalog.Arrival, 1)
		case p.rank == rankEvaluation && p.time == time:
			m.Rows.Step[i] = exec.Evaluation
		case p.rank == rankTick && p.time == time && time != m.Copy.Last:
		default:
			if i == 0 || p.time != last.time || p.partition != last.partition || cause != lastCause {
				m.Copy.Steps++
			}
			m.Rows.Step[i], m.Copy.Last = exec.Cause(origin, m.Copy.Steps), time
		}
		last, lastCause = p, cause
	}
	now.Time, now.Open = max(now.Time, was.Progress.Time), []int64{exec.Cause(origin, m.Copy.Steps+1)}
	if ticking && m.Copy.Last != now.Time {
		now.Open = append([]int64{exec.Tick}, now.Open...)
	}
	m.Copy.Progress = now
	return m
}

// least returns the time of the partition that is furthest back, or the greatest if all
// have closed. It also reports whether one has yet to run the expiries of that time.
func least(feeds []Feed) (now exec.Progress, ticking bool) {
	now = exec.Progress{Time: vec.Dawn, Closed: true}
	for _, f := range feeds {
		switch p := f.horizon(); {
		case p.Closed && now.Closed:
			now.Time = max(now.Time, p.Time)
		case p.Closed:
		case now.Closed || p.Time < now.Time:
			now, ticking = exec.Progress{Time: p.Time, Struck: p.Struck}, slices.Contains(p.Open, exec.Tick)
		case p.Time == now.Time:
			now.Struck, ticking = now.Struck && p.Struck, ticking || slices.Contains(p.Open, exec.Tick)
		}
	}
	return now, ticking
}
