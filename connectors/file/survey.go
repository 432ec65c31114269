package file

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/freshet-sql/freshet/connectors"
)

// survey is one look at the files. It says which of them each partition now is.
type survey struct {
	*watch
	listed  []entry
	claimed map[identity]bool
	// beside has the files of the folders in which some partition was lost.
	beside map[string][]entry
}

// survey brings the partitions up to date, adding some for new files if it may. It
// returns a batch for each that is gone.
func (w *watch) survey(add bool) (gone []connectors.Batch, err error) {
	s := survey{watch: w, claimed: map[identity]bool{}, beside: map[string][]entry{}}
	if s.listed, w.many, err = w.folder.list(); err != nil {
		return nil, err
	}
	var kept, lost []*partition
	for _, p := range w.partitions {
		switch e, ok := w.folder.stat(p.Path); {
		case w.finished(p):
			kept = append(kept, p)
		case ok && (p.unchanged(e) || e.id.inode == p.Inode && p.continuedBy(e)):
			kept, p.at, s.claimed[e.id] = append(kept, p), e, true
		default:
			lost = append(lost, p)
		}
	}
	names := map[string]bool{}
	for _, p := range w.partitions {
		names[p.name] = true
	}
	for _, p := range lost {
		p.close()
		switch found, err := s.relocate(p); {
		case err != nil:
			return nil, err
		case found:
			kept = append(kept, p)
		default:
			gone = append(gone, p.goneBatch())
		}
	}
	if w.partitions = kept; add {
		err = s.addNew(names)
	}
	// Of the files that one name has had, the oldest comes first.
	slices.SortStableFunc(w.partitions, func(a, b *partition) int {
		return cmp.Or(strings.Compare(a.stem, b.stem), cmp.Compare(a.First, b.First))
	})
	return gone, err
}

// relocate looks for a partition's file under another name, or in another inode.
func (s *survey) relocate(p *partition) (found bool, err error) {
	dir := filepath.Dir(p.Path)
	if _, ok := s.beside[dir]; !ok {
		if s.beside[dir], err = s.folder.match(dir, "*"); err != nil {
			return false, err
		}
	}
	// A log may have been rotated more than once since the last look.
	for _, e := range s.beside[dir] {
		if stem(e.path) == stem(p.Path) && e.modified.UnixNano() > p.Modified {
			s.listed = append(s.listed, e)
		}
	}
	candidates := slices.DeleteFunc(slices.Concat(s.listed, s.beside[dir]), func(e entry) bool { return s.claimed[e.id] })
	for _, is := range []func(entry) bool{
		func(e entry) bool { return e.id.inode == p.Inode && p.Size > 0 && p.continuedBy(e) },
		func(e entry) bool { return e.path == p.Path && p.continuedBy(e) },
		func(e entry) bool { copied, _ := p.copiedTo(e); return copied },
	} {
		if i := slices.IndexFunc(candidates, is); i >= 0 {
			p.at, s.claimed[candidates[i].id] = candidates[i], true
			return true, p.adopt()
		}
	}
	return false, nil
}

// adopt makes a partition's mark that of the file at which it has been found.
func (p *partition) adopt() error {
	f, err := os.Open(p.at.resolved)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // it has moved on again
	} else if err != nil {
		return openError(p.at.path, err)
	}
	defer func() { _ = f.Close() }() // it was only read
	if info, err := f.Stat(); err == nil && identityOf(p.at.resolved, info) == p.at.id {
		p.note(p.at, f)
		p.described = nil
	}
	return nil
}

// addNew adds a partition for each file that has none. It must not have one of some names.
func (s *survey) addNew(names map[string]bool) error {
	var known map[string][]*partition
	for _, e := range s.listed {
		if s.claimed[e.id] || e.size == 0 {
			continue
		}
		if known == nil {
			known = map[string][]*partition{}
			for _, p := range s.partitions {
				known[p.stem] = append(known[p.stem], p)
			}
		}
		// A copy takes over when its original goes, and until then is left alone.
		if slices.ContainsFunc(known[stem(e.path)], func(p *partition) bool {
			copied, unsure := p.copiedTo(e)
			return copied || unsure && time.Since(e.modified) < s.settle
		}) {
			continue
		}
		p := &partition{name: e.path, stem: stem(e.path), mark: mark{Path: e.path}, at: e}
		for n := 2; names[p.name]; n++ {
			p.name = fmt.Sprintf("%s (%d)", e.path, n)
		}
		if err := p.adopt(); err != nil {
			return err
		}
		if p.Size > 0 {
			s.partitions, names[p.name], s.claimed[e.id] = append(s.partitions, p), true, true
		}
	}
	return nil
}
