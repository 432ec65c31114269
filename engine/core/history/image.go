package history

import (
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Image is a history as a checkpoint holds it. It stays good while the history
// goes on changing.
type Image struct {
	First, Next, Dropped int64
	Segments             []SegmentImage
}

// SegmentImage has a segment's events, or names the file that has them.
type SegmentImage struct {
	Extent
	Events *contents
	File   string
	// Added has the value of each last column that the file lacks.
	Added []types.Value
}

// Image returns the retained events, and the files that it names.
func (h *History) Image() (*Image, []*File) {
	m := &Image{First: h.first, Next: h.next, Dropped: h.dropped}
	var files []*File
	for _, s := range h.segments[find(h.segments, h.first):] {
		saved := SegmentImage{Extent: s.Extent}
		if s.open != nil {
			saved.Events = s.open.view()
		} else {
			saved.File, files = s.file.name, append(files, s.file)
		}
		for _, column := range s.added {
			saved.Added = append(saved.Added, column.Value(0))
		}
		m.Segments = append(m.Segments, saved)
	}
	return m, files
}

// Restore returns the history of an image whose files are on a shelf.
func (m *Image) Restore(ts []types.Type, shelf *Shelf) *History {
	h := &History{Shelf: shelf, types: ts, first: m.First, next: m.Next, dropped: m.Dropped}
	shared := make([]*vec.Vector, len(ts))
	for _, saved := range m.Segments {
		s := &segment{Extent: saved.Extent, open: saved.Events}
		if s.open == nil {
			s.file = shelf.track(&File{name: saved.File, shelf: shelf})
		}
		for i, fill := range saved.Added {
			at := len(ts) - len(saved.Added) + i
			if shared[at] == nil {
				shared[at] = vec.New(ts[at])
			}
			s.added = append(s.added, filled(shared[at], fill, s))
		}
		h.segments = append(h.segments, s)
	}
	return h
}
