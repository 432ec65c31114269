package history

import (
	"sort"

	"github.com/freshet-sql/freshet/internal/vec"
)

// Pinned is the retained events at one moment. Any goroutine may read it while
// the history goes on changing. The zero Pinned has no events.
type Pinned struct {
	full        []*segment
	last        segment
	first, next int64
	dropped     int64
}

// Pin returns the retained events, at a cost that does not grow with them.
func (h *History) Pin() *Pinned {
	p := &Pinned{first: h.first, next: h.next, dropped: h.dropped}
	if n := len(h.segments); n > 0 {
		last := h.segments[n-1]
		p.full, p.last.first, p.last.entries = h.segments[:n-1], last.first, last.entries
		p.last.rows.ViewChanges(&last.rows, 0, last.rows.N)
	}
	return p
}

// Len returns the number of events.
func (p *Pinned) Len() int64 { return p.next - p.first }

// Dropped returns the time of the latest event that was trimmed, if any was.
func (p *Pinned) Dropped() (int64, bool) { return p.dropped, p.dropped != vec.Dawn }

func (p *Pinned) segment(seq int64) *segment {
	if seq >= p.last.first {
		return &p.last
	}
	return p.full[find(p.full, seq)]
}

// Reader reads the given columns of the events at or after a time.
func (p *Pinned) Reader(columns []int, since int64) *Reader {
	skipped := sort.Search(int(p.Len()), func(i int) bool {
		seq := p.first + int64(i)
		s := p.segment(seq)
		return s.rows.Time[seq-s.first] >= since
	})
	return &Reader{pinned: p, columns: columns, seq: p.first + int64(skipped)}
}

// Reader gives pinned events in order, without copying them.
type Reader struct {
	pinned    *Pinned
	columns   []int
	seq       int64
	view, out vec.Batch
}

// Next returns more events, good until the next call, or nil at the end.
func (r *Reader) Next() *vec.Batch {
	if r.seq >= r.pinned.next {
		return nil
	}
	s := r.pinned.segment(r.seq)
	lo := int(r.seq - s.first)
	r.view.ViewChanges(&s.rows, lo, min(s.rows.N, lo+vec.ChunkRows))
	r.out.Pick(&r.view.Chunk, r.columns)
	r.out.ShareMarks(&r.view)
	r.seq += int64(r.view.N)
	return &r.out
}

// Positions returns the position with which each event that Next last gave was
// appended, in dst's memory if there is room.
func (r *Reader) Positions(dst []int64) []int64 {
	first := r.seq - int64(r.view.N)
	entries := r.pinned.segment(first).entries
	at := sort.Search(len(entries), func(i int) bool { return entries[i].first > first }) - 1
	dst = vec.Sized(dst, r.view.N)
	for i := range dst {
		if at+1 < len(entries) && entries[at+1].first == first+int64(i) {
			at++
		}
		dst[i] = entries[at].position
	}
	return dst
}
