package history

import (
	"crypto/rand"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"weak"

	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/internal/codec"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

const filePrefix = "history-"

var rules = codec.New()

// File is the contents of a full segment, in memory until a Shelf has written
// them. It is safe for concurrent use.
type File struct {
	name    string
	shelf   *Shelf // nil if it stays in memory
	writing sync.Mutex

	mu   sync.Mutex
	held *contents
	// cached spares readers the disk until memory is next collected.
	cached weak.Pointer[contents]
}

func newFile(c *contents, shelf *Shelf) *File {
	f := &File{name: filePrefix + strings.ToLower(rand.Text()), shelf: shelf, held: c, cached: weak.Make(c)}
	if shelf != nil {
		shelf.add(f)
	}
	return f
}

func (f *File) load() (*contents, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if c := f.cached.Value(); c != nil {
		return c, nil
	}
	data, err := f.shelf.store.Get(f.name)
	if err != nil {
		return nil, err
	}
	c, err := codec.Decode[contents](rules, data)
	if err != nil {
		return nil, sqlerr.New(sqlerr.DataCorrupted, "%q is damaged: %v", f.name, err)
	}
	f.cached = weak.Make(c)
	return c, nil
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// CopyTo puts the file in a store.
func (f *File) CopyTo(store journal.Store) error {
	c, err := f.load()
	if err != nil {
		return err
	}
	buf := buffers.Get().(*[]byte)
	defer buffers.Put(buf)
	if *buf, err = codec.Append(rules, (*buf)[:0], c); err != nil {
		return err
	}
	return store.Put(f.name, *buf)
}

// Write returns once the file is on its shelf, and no longer held in memory.
func (f *File) Write() error {
	f.writing.Lock()
	defer f.writing.Unlock()
	if f.held == nil {
		return nil
	}
	err := f.CopyTo(f.shelf.store)
	if err == nil {
		f.held = nil
	}
	return err
}

// writers is how many files are written at once. One more waits, which slows a
// stream to the speed of the disk.
const writers = 8

// Shelf moves the full segments of an engine's histories to a store, and removes
// the files that nothing can read any more. It is safe for concurrent use.
//
// Readers pin a history without saying when they are done, so a file is in use for
// as long as the garbage collector finds its File.
type Shelf struct {
	store   journal.Store
	slots   chan struct{}
	writing sync.WaitGroup

	mu    sync.Mutex
	files map[string]weak.Pointer[File]
}

// NewShelf returns a shelf that knows no file.
func NewShelf(store journal.Store) *Shelf {
	return &Shelf{store: store, slots: make(chan struct{}, writers), files: map[string]weak.Pointer[File]{}}
}

func (s *Shelf) track(f *File) *File {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[f.name] = weak.Make(f)
	return f
}

func (s *Shelf) add(f *File) {
	s.track(f)
	s.slots <- struct{}{}
	s.writing.Go(func() {
		_ = f.Write() // it stays in memory, and the next checkpoint tries again
		<-s.slots
	})
}

// Files returns the names of the files that have been made or restored so far.
func (s *Shelf) Files() map[string]bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	names := make(map[string]bool, len(s.files))
	for name := range s.files {
		names[name] = true
	}
	return names
}

// Sweep removes those of some files that are not needed and that nobody reads.
func (s *Shelf) Sweep(names map[string]bool, needed []*File) (err error) {
	for _, f := range needed {
		delete(names, f.name)
	}
	if len(names) > 0 {
		runtime.GC()
	}
	for name := range names {
		s.mu.Lock()
		dead := s.files[name].Value() == nil
		if dead {
			delete(s.files, name)
		}
		s.mu.Unlock()
		if dead {
			err = errors.Join(err, s.store.Remove(name))
		}
	}
	return err
}

// Wait returns once no file is being written. No history may grow meanwhile.
func (s *Shelf) Wait() { s.writing.Wait() }

// Reconcile checks that the store has the needed files, and removes those that a
// crash has left. No history may grow meanwhile.
func (s *Shelf) Reconcile(needed []*File) error {
	s.Wait()
	names, err := s.store.List(filePrefix)
	if err != nil {
		return err
	}
	for _, f := range needed {
		if _, found := slices.BinarySearch(names, f.name); !found {
			return sqlerr.New(sqlerr.DataCorrupted, "%q, which the checkpoint needs, is missing", f.name).
				WithHint("Restore the data folder from a backup.")
		}
	}
	known := s.Files()
	for _, name := range names {
		if !known[name] {
			err = errors.Join(err, s.store.Remove(name))
		}
	}
	return err
}
