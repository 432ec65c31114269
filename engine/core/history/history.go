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

// History is a stream's events, numbered from 1. Those below First have been
// trimmed, but stay readable by number until they are released.
//
// State: the events that have not been released, rounded up to whole segments;
// with a shelf, only the last segment. Cost: one copy for each event.
type History struct {
	// Shelf, if set, takes each segment that is full out of memory.
	Shelf *Shelf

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
		c := s.open
		hi := min(b.N, lo+segmentRows-c.Rows.N)
		if n := len(c.Positions); n == 0 || c.Positions[n-1] != position {
			c.Firsts, c.Positions = append(c.Firsts, h.next), append(c.Positions, position)
		}
		c.Rows.AppendChanges(b, lo, hi)
		h.next += int64(hi - lo)
		s.End, s.FirstTime, s.LastTime, s.Size = h.next, c.Rows.Time[0], b.Time[hi-1], Size(&c.Rows)
		lo = hi
	}
}

// tail returns a segment with room.
func (h *History) tail() *segment {
	var last *segment
	if n := len(h.segments); n > 0 {
		last = h.segments[n-1]
		if last.End-last.First < segmentRows && last.Size < segmentBytes {
			return last
		}
	}
	s := &segment{Extent: Extent{First: h.next}, open: &contents{Rows: *vec.NewBatch(h.types)}}
	if last != nil {
		s.Before = last.Before + last.Size
		reserve(&s.open.Rows, last.open.Rows.N)
		last.open, last.file = nil, newFile(last.open, h.Shelf)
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

// Bytes returns the size of the events from seq on. Those of one segment count
// alike.
func (h *History) Bytes(seq int64) int64 {
	if seq >= h.next {
		return 0
	}
	s, last := h.segments[find(h.segments, seq)], h.segments[len(h.segments)-1]
	return last.Before + last.Size - s.Before - s.Size*(seq-s.First)/(s.End-s.First)
}

// Excess returns the number of the oldest event to keep, if no more than the
// given bytes are kept, and nothing before the given time.
func (h *History) Excess(bytes, since int64) int64 {
	first, _ := seek(h.segments, h.first, since) // a segment that cannot be read goes whole, later
	if h.Bytes(first) <= bytes {
		return first
	}
	return first + int64(sort.Search(int(h.next-first), func(i int) bool { return h.Bytes(first+int64(i)) <= bytes }))
}

// Trim ends the retention of the events numbered below first.
func (h *History) Trim(first int64) {
	if first = min(first, h.next); first <= h.first {
		return
	}
	s := h.segments[find(h.segments, first-1)]
	h.first, h.dropped = first, s.LastTime // too late a time only reports a gap sooner
	if c, err := s.load(); err == nil {
		h.dropped = c.Rows.Time[first-1-s.First]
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
func (h *History) Read(view *vec.Batch, seq int64, limit int) error {
	s := h.segments[find(h.segments, seq)]
	c, err := s.load()
	if err != nil {
		return err
	}
	lo := int(seq - s.First)
	view.ViewChanges(&c.Rows, lo, lo+min(c.Rows.N-lo, limit))
	return nil
}

// Widen adds a last column, in which the events so far have the given value.
func (h *History) Widen(t types.Type, fill types.Value) {
	h.types = append(slices.Clip(h.types), t)
	shared := vec.New(t)
	h.segments = slices.Clone(h.segments)
	for i, old := range h.segments {
		s, column := *old, filled(shared, fill, old)
		if s.open == nil {
			s.added = append(slices.Clip(s.added), column)
		} else {
			s.open, column = new(*s.open), vec.Repeat(t, fill, column.Len())
			s.open.Rows.Cols = append(slices.Clip(s.open.Rows.Cols), column)
		}
		if s.Size += int64(column.Size()); i > 0 {
			s.Before = h.segments[i-1].Before + h.segments[i-1].Size
		}
		h.segments[i] = &s
	}
}

// filled returns a column of one value for a segment, in memory that others share.
func filled(shared *vec.Vector, fill types.Value, s *segment) *vec.Vector {
	rows := int(s.End - s.First)
	for shared.Len() < rows {
		shared.Append(fill)
	}
	return new(shared.Slice(0, rows))
}
