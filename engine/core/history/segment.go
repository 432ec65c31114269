package history

import (
	"slices"
	"sort"

	"github.com/freshet-sql/freshet/internal/vec"
)

// A segment is full at either of these.
const (
	segmentRows  = 64 << 10
	segmentBytes = 4 << 20
)

// markBytes is what an event takes beside its columns: time, cause and sign.
const markBytes = 17

// Size returns the bytes that the events of b take in a history.
func Size(b *vec.Batch) int64 { return int64(b.Size() + markBytes*b.N) }

// contents are the events of a segment.
type contents struct {
	Rows vec.Batch // Step holds each event's cause
	// The run of events that starts at number Firsts[i] was given at Positions[i].
	Firsts, Positions []int64
}

// view returns the events so far, which later ones leave as they are.
func (c *contents) view() *contents {
	v := &contents{Firsts: c.Firsts, Positions: c.Positions}
	v.Rows.ViewChanges(&c.Rows, 0, c.Rows.N)
	return v
}

// run returns the place in Firsts of the run that has an event.
func (c *contents) run(seq int64) int {
	return sort.Search(len(c.Firsts), func(i int) bool { return c.Firsts[i] > seq }) - 1
}

// Extent is what is known of a segment without reading it.
type Extent struct {
	// First and End are the numbers of its first event and of the one after its last.
	First, End          int64
	FirstTime, LastTime int64
	// Before is the size of all earlier segments, released ones included.
	Size, Before int64
}

// segment is a run of events. Only the last one of a history grows, and none
// changes a row that it has, so a reader needs no lock.
type segment struct {
	Extent
	// It has one of these: the last is open.
	open *contents
	file *File
	// added are the columns that have come since its file was made.
	added []*vec.Vector
}

func (s *segment) load() (*contents, error) {
	if s.open != nil {
		return s.open, nil
	}
	c, err := s.file.load()
	if err != nil || len(s.added) == 0 {
		return c, err
	}
	wide := *c
	wide.Rows.Cols = slices.Concat(c.Rows.Cols, s.added)
	return &wide, nil
}

// find returns the place of the segment that has an event.
func find(segments []*segment, seq int64) int {
	return sort.Search(len(segments), func(i int) bool { return segments[i].End > seq })
}

// seek returns the number of the first event from seq on that is at or after a
// time, or the end of the segments. It reads at most one of them, and if that
// fails returns an earlier number.
func seek(segments []*segment, seq, since int64) (int64, error) {
	segments = segments[find(segments, seq):]
	if len(segments) == 0 {
		return seq, nil
	}
	at := sort.Search(len(segments), func(i int) bool { return segments[i].LastTime >= since })
	if at == len(segments) {
		return segments[at-1].End, nil
	}
	s := segments[at]
	if seq = max(seq, s.First); s.FirstTime >= since {
		return seq, nil
	}
	c, err := s.load()
	if err != nil {
		return seq, err
	}
	skipped, _ := slices.BinarySearch(c.Rows.Time, since)
	return max(seq, s.First+int64(skipped)), nil
}
