package order

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Frontier is how far a stream has come.
type Frontier struct {
	// Time is the frontier: an event before it is late.
	Time int64
	// Greatest is the greatest time seen.
	Greatest int64
}

// Start is the frontier of a stream without events.
var Start = Frontier{Time: vec.Dawn, Greatest: vec.Dawn}

// Admit moves f over events in arrival order. It stops at the first that is
// late or after the time limit, and returns how many came before that.
func (f *Frontier) Admit(times []int64, lateness, limit int64) int {
	for i, t := range times {
		if t < f.Time || t > limit {
			return i
		}
		if t > f.Greatest {
			f.Greatest, f.Time = t, max(f.Time, Earlier(t, lateness))
		}
	}
	return len(times)
}

// Explain says why a time is late for a stream, and what lateness it needs.
func (f *Frontier) Explain(s *catalog.Object, t int64) string {
	shown := FormatTime(s, t)
	if f.Time != Earlier(f.Greatest, s.Policy.Lateness) {
		return fmt.Sprintf("the stream was already complete up to %s, so no lateness would admit time %s", FormatTime(s, f.Time-1), shown)
	}
	needed := f.Greatest - t
	if needed < 0 {
		needed = math.MaxInt64
	}
	return fmt.Sprintf("time %s comes after %s, and needs lateness = '%s'", shown, FormatTime(s, f.Greatest), FormatDuration(needed))
}

// Buffer holds events until the frontier reaches them, and releases them in
// time order, ties in arrival order.
//
// State: the events after the frontier. Cost: nothing for events that come in
// order and need not wait; otherwise two copies, a sort of each batch that is
// out of order, and a move of the waiting events that it precedes.
type Buffer struct {
	held    *vec.Chunk
	waiting []waiter // in order of release
	fresh   []waiter

	rows  []int32
	out   *vec.Chunk
	times []int64
}

type waiter struct {
	time int64
	row  int32
}

// NewBuffer returns an empty buffer.
func NewBuffer(ts []types.Type) *Buffer {
	return &Buffer{held: vec.NewChunk(ts), out: vec.NewChunk(ts)}
}

// Len returns the number of events that wait.
func (b *Buffer) Len() int { return len(b.waiting) }

// Add takes at least one event. It reports true, and keeps nothing, if they are
// released just as they are; otherwise they come out of Release.
func (b *Buffer) Add(rows *vec.Chunk, times []int64, frontier int64) bool {
	sorted := slices.IsSorted(times)
	if sorted && len(b.waiting) == 0 && times[len(times)-1] <= frontier {
		return true
	}
	b.pack()
	b.fresh = b.fresh[:0]
	for i, t := range times {
		b.fresh = append(b.fresh, waiter{t, int32(b.held.N + i)})
	}
	b.held.AppendRange(rows, 0, rows.N)
	if !sorted {
		slices.SortFunc(b.fresh, func(x, y waiter) int { return cmp.Or(cmp.Compare(x.time, y.time), cmp.Compare(x.row, y.row)) })
	}
	b.merge()
	return false
}

// merge works from the back, so it touches only the events that are overtaken.
func (b *Buffer) merge() {
	old := len(b.waiting)
	b.waiting = append(b.waiting, b.fresh...)
	for i, w := range slices.Backward(b.fresh) {
		stay := old
		if old > 0 && b.waiting[old-1].time > w.time {
			stay = sort.Search(old, func(j int) bool { return b.waiting[j].time > w.time })
			copy(b.waiting[stay+i+1:], b.waiting[stay:old])
		}
		b.waiting[stay+i], old = w, stay
	}
}

// pack drops the rows of released events once they outnumber the rest.
func (b *Buffer) pack() {
	if b.held.N <= 2*len(b.waiting) {
		return
	}
	b.gather(b.waiting)
	b.held, b.out = b.out, b.held
	for i := range b.waiting {
		b.waiting[i].row = int32(i)
	}
}

func (b *Buffer) gather(events []waiter) {
	b.rows, b.times = b.rows[:0], b.times[:0]
	for _, w := range events {
		b.rows, b.times = append(b.rows, w.row), append(b.times, w.time)
	}
	b.out.Reset()
	b.out.AppendRows(b.held, b.rows)
}

// Release returns the next events that the frontier has reached, and their
// times, good until the buffer is next used. It returns nil if there are none.
func (b *Buffer) Release(frontier int64) (*vec.Chunk, []int64) {
	n := sort.Search(min(len(b.waiting), vec.ChunkRows), func(i int) bool { return b.waiting[i].time > frontier })
	if n == 0 {
		return nil, nil
	}
	b.gather(b.waiting[:n])
	b.waiting = b.waiting[n:]
	return b.out, b.times
}

// Waiting returns a copy of the events that wait, in order of release.
func (b *Buffer) Waiting() (*vec.Chunk, []int64) {
	b.gather(b.waiting)
	return b.out.Clone(), slices.Clone(b.times)
}

// Widen adds a last column, in which the waiting events have the given value.
func (b *Buffer) Widen(t types.Type, fill types.Value) {
	b.held.Cols = append(b.held.Cols, vec.Repeat(t, fill, b.held.N))
	b.out.Cols = append(b.out.Cols, vec.New(t))
}

// Numbered makes batches of released events.
type Numbered struct{ batch vec.Batch }

// Batch returns events with their times, and with causes that count up from
// first. It shares their memory, and is good until the next call.
func (n *Numbered) Batch(rows *vec.Chunk, times []int64, first int64) *vec.Batch {
	b := &n.batch
	b.Chunk, b.Time, b.Step = *rows, times, vec.Sized(b.Step, rows.N)
	for i := range b.Step {
		b.Step[i] = first + int64(i)
	}
	b.Sign = vec.Ones(b.Sign, rows.N)
	return b
}
