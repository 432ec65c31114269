// Package history keeps a stream's released events in column segments. It
// decides how they are stored and found, not which are worth keeping. It is
// not API.
package history

import (
	"slices"
	"sort"

	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// A segment is full at either of these.
const (
	segmentRows  = 4 * vec.ChunkRows
	segmentBytes = 4 << 20
)

// markBytes is what an event takes beside its columns: time, cause and sign.
const markBytes = 17

// Size returns the bytes that the events of b take in a history.
func Size(b *vec.Batch) int64 { return int64(b.Size() + markBytes*b.N) }

// segment is a run of events. Only the last one of a history grows, and none
// changes a row that it has, so a reader needs no lock.
type segment struct {
	rows  vec.Batch // Step holds each event's cause
	first int64     // the number of its first event
	// before is the size of all earlier segments, released ones included.
	before int64
	// entries says which log entry gave each run of rows.
	entries []entry
}

type entry struct{ first, position int64 }

func (s *segment) end() int64 { return s.first + int64(s.rows.N) }

// History is a stream's events, numbered from 1. Those below First have been
// trimmed, but stay readable by number until they are released.
//
// State: the events that have not been released, rounded up to whole segments.
// Cost: one copy for each event.
type History struct {
	types       []types.Type
	segments    []*segment
	first, next int64
	dropped     int64
}

// New returns an empty history whose first event will have the given number.
func New(ts []types.Type, next int64) *History {
	return &History{types: ts, first: next, next: next, dropped: vec.Dawn}
}

// First returns the number of the oldest retained event, or Next if there is none.
func (h *History) First() int64 { return h.first }

// Next returns the number that the next event will have.
func (h *History) Next() int64 { return h.next }

// Append adds events, which the log entry at position gave.
func (h *History) Append(b *vec.Batch, position int64) {
	for lo := 0; lo < b.N; {
		s := h.tail()
		hi := min(b.N, lo+segmentRows-s.rows.N)
		if n := len(s.entries); n == 0 || s.entries[n-1].position != position {
			s.entries = append(s.entries, entry{h.next, position})
		}
		s.rows.AppendChanges(b, lo, hi)
		h.next += int64(hi - lo)
		lo = hi
	}
}

// tail returns a segment with room.
func (h *History) tail() *segment {
	var last *segment
	if n := len(h.segments); n > 0 {
		last = h.segments[n-1]
		if last.rows.N < segmentRows && Size(&last.rows) < segmentBytes {
			return last
		}
	}
	s := &segment{rows: *vec.NewBatch(h.types), first: h.next}
	if last != nil {
		s.before = last.before + Size(&last.rows)
		reserve(&s.rows, last.rows.N)
	}
	h.segments = append(h.segments, s)
	return s
}

// reserve spares a segment the copies of growing, once the stream has shown
// that it fills them.
func reserve(b *vec.Batch, rows int) {
	for _, v := range b.Cols {
		v.Words = make([]int64, 0, rows)
	}
	b.Time, b.Step, b.Sign = make([]int64, 0, rows), make([]int64, 0, rows), make([]int8, 0, rows)
}

// Skip counts events without keeping them, and releases all earlier ones.
func (h *History) Skip(b *vec.Batch) {
	h.next += int64(b.N)
	h.segments, h.first, h.dropped = nil, h.next, b.Time[b.N-1]
}

// find returns the place of the segment that has an event.
func find(segments []*segment, seq int64) int {
	return sort.Search(len(segments), func(i int) bool { return segments[i].end() > seq })
}

// Position returns the position of the log entry that gave a retained event.
func (h *History) Position(seq int64) int64 {
	entries := h.segments[find(h.segments, seq)].entries
	return entries[sort.Search(len(entries), func(i int) bool { return entries[i].first > seq })-1].position
}

// Bytes returns the size of the events from seq on. Those of one segment count
// alike.
func (h *History) Bytes(seq int64) int64 {
	if seq >= h.next {
		return 0
	}
	s, last := h.segments[find(h.segments, seq)], h.segments[len(h.segments)-1]
	return last.before + Size(&last.rows) - s.before - Size(&s.rows)*(seq-s.first)/int64(s.rows.N)
}

// Excess returns the number of the oldest event to keep, if no more than the
// given bytes are kept, and nothing before the given time.
func (h *History) Excess(bytes, since int64) int64 {
	keep := func(seq int64) bool { return h.Bytes(seq) <= bytes && h.time(seq) >= since }
	if h.first == h.next || keep(h.first) {
		return h.first
	}
	return h.first + int64(sort.Search(int(h.next-h.first), func(i int) bool { return keep(h.first + int64(i)) }))
}

func (h *History) time(seq int64) int64 {
	s := h.segments[find(h.segments, seq)]
	return s.rows.Time[seq-s.first]
}

// Trim ends the retention of the events numbered below first.
func (h *History) Trim(first int64) {
	if first = min(first, h.next); first > h.first {
		h.first, h.dropped = first, h.time(first-1)
	}
}

// Clear ends the retention of every event, as if there had been none.
func (h *History) Clear() { h.first, h.dropped = h.next, vec.Dawn }

// Release frees trimmed events that are numbered below seq. The last segment
// stays to be filled.
func (h *History) Release(seq int64) {
	if n := min(find(h.segments, min(seq, h.first)), len(h.segments)-1); n > 0 {
		h.segments = slices.Clone(h.segments[n:]) // readers share the old list
	}
}

// Read makes view the events from seq on, at most limit and perhaps fewer than
// there are. It stays good whatever happens to the history.
func (h *History) Read(view *vec.Batch, seq int64, limit int) {
	s := h.segments[find(h.segments, seq)]
	lo := int(seq - s.first)
	view.ViewChanges(&s.rows, lo, lo+min(s.rows.N-lo, limit))
}

// Widen adds a last column, in which the events so far have the given value.
func (h *History) Widen(t types.Type, fill types.Value) {
	h.types = append(slices.Clip(h.types), t)
	shared := vec.New(t)
	h.segments = slices.Clone(h.segments)
	for i, old := range h.segments {
		for shared.Len() < old.rows.N {
			shared.Append(fill)
		}
		s, column := *old, vec.New(t)
		if i < len(h.segments)-1 {
			*column = shared.Slice(0, old.rows.N)
		} else {
			column.AppendRange(shared, 0, old.rows.N)
		}
		s.rows.Cols = append(slices.Clip(old.rows.Cols), column)
		if i > 0 {
			s.before = h.segments[i-1].before + Size(&h.segments[i-1].rows)
		}
		h.segments[i] = &s
	}
}
