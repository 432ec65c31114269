package history

import (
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
		p.full, p.last = h.segments[:n-1], segment{Extent: last.Extent, open: last.open.view()}
	}
	return p
}

// Counted returns what stands for events that are elsewhere: it has only Len and Dropped.
func Counted(events, dropped int64) *Pinned { return &Pinned{next: events, dropped: dropped} }

// Len returns the number of events.
func (p *Pinned) Len() int64 { return p.next - p.first }

// Dropped returns the time of the latest event that was trimmed, if any was.
func (p *Pinned) Dropped() (int64, bool) { return p.dropped, p.dropped != vec.Dawn }

// Reader reads the given columns of the events at or after a time.
func (p *Pinned) Reader(columns []int, since int64) *Reader {
	r := &Reader{pinned: p, columns: columns}
	if r.seq, r.err = seek(p.full, p.first, since); r.err == nil && r.seq >= p.last.First {
		r.seq, r.err = seek([]*segment{&p.last}, r.seq, since)
	}
	return r
}

// From reads the given columns of the events from a number on, which is retained or the next.
func (p *Pinned) From(seq int64, columns []int) *Reader {
	return &Reader{pinned: p, columns: columns, seq: seq}
}

// Reader gives pinned events in order, without copying them.
type Reader struct {
	pinned    *Pinned
	columns   []int
	seq       int64
	segment   *segment
	contents  *contents
	err       error
	view, out vec.Batch
}

// Next returns more events, good until the next call, or nil at the end.
func (r *Reader) Next() (*vec.Batch, error) {
	p := r.pinned
	if r.err != nil || r.seq >= p.next {
		return nil, r.err
	}
	if r.segment == nil || r.seq >= r.segment.End {
		if r.segment = &p.last; r.seq < p.last.First {
			r.segment = p.full[find(p.full, r.seq)]
		}
		if r.contents, r.err = r.segment.load(); r.err != nil {
			return nil, r.err
		}
	}
	rows, lo := &r.contents.Rows, int(r.seq-r.segment.First)
	r.view.ViewChanges(rows, lo, min(rows.N, lo+vec.ChunkRows))
	r.out.Pick(&r.view.Chunk, r.columns)
	r.out.ShareMarks(&r.view)
	r.seq += int64(r.view.N)
	return &r.out, nil
}

// Positions returns the position with which each event that Next last gave was
// appended, in dst's memory if there is room.
func (r *Reader) Positions(dst []int64) []int64 {
	first, c := r.seq-int64(r.view.N), r.contents
	at := c.run(first)
	dst = vec.Sized(dst, r.view.N)
	for i := range dst {
		if at+1 < len(c.Firsts) && c.Firsts[at+1] == first+int64(i) {
			at++
		}
		dst[i] = c.Positions[at]
	}
	return dst
}
