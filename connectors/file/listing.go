package file

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// entry is a regular file that a source may read.
type entry struct {
	// path is as statements write it, and resolved is where that leads.
	path, resolved string
	id             identity
	size           int64
	modified       time.Time
}

// identity tells a file from others, whatever its name.
type identity struct {
	device, inode uint64
	resolved      string // on a system that has no inodes
}

// folder lists the files that a source's path stands for.
type folder struct {
	path    string
	resolve func(string) (string, error)
}

const wildcards = "*?["

// unready matches the names of hidden files, and those that programs give to a file
// until it is complete.
var unready = regexp.MustCompile(`(?i)^[._]|^~\$|(?:~|\.(?:tmp|temp|part|partial|crdownload|swp))$`)

// list returns the files, and whether the path stands for more than one.
func (d folder) list() (_ []entry, many bool, _ error) {
	path := filepath.Clean(d.path)
	resolved, err := d.resolve(path)
	if err != nil {
		return nil, false, err
	}
	switch info, err := os.Stat(resolved); {
	case err == nil && info.IsDir():
		entries, err := d.match(path, "*")
		return entries, true, err
	case err == nil && info.Mode().IsRegular():
		return []entry{entryOf(path, resolved, info)}, false, nil
	case err == nil:
		return nil, false, errNotRegular(path)
	case !errors.Is(err, fs.ErrNotExist):
		return nil, false, openError(path, err)
	case !strings.ContainsAny(path, wildcards):
		return nil, false, nil
	}
	dir, _ := filepath.Split(path[:strings.IndexAny(path, wildcards)])
	entries, err := d.match(filepath.Clean(dir), filepath.ToSlash(path[len(dir):]))
	return entries, true, err
}

// match returns the files below a folder that match a pattern.
func (d folder) match(dir, pattern string) (entries []entry, _ error) {
	resolved, err := d.resolve(dir)
	if err != nil {
		return nil, err
	}
	// Glob takes a folder that it cannot read for an empty one.
	if f, err := os.Open(resolved); err == nil {
		_ = f.Close()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, openError(dir, err)
	}
	names, err := fs.Glob(os.DirFS(resolved), pattern)
	if err != nil {
		return nil, errPattern(d.path)
	}
	for _, name := range names {
		if e, ok := d.stat(filepath.Join(dir, name)); ok && !unready.MatchString(filepath.Base(name)) {
			entries = append(entries, e)
		}
	}
	return entries, nil
}

// stat reports whether a path leads to a regular file that may be read.
func (d folder) stat(path string) (entry, bool) {
	resolved, err := d.resolve(path)
	if err != nil {
		return entry{}, false
	}
	info, err := os.Stat(resolved)
	if err != nil || !info.Mode().IsRegular() {
		return entry{}, false
	}
	return entryOf(path, resolved, info), true
}

func entryOf(path, resolved string, info fs.FileInfo) entry {
	return entry{path: path, resolved: resolved, id: identityOf(resolved, info), size: info.Size(), modified: info.ModTime()}
}

// rotationSuffix is what rotation adds to the name of a log: .1, -20260105 or .2.gz.
var rotationSuffix = regexp.MustCompile(`(?:[._-]\d+)*(?:\.old)?(?:\.gz)?$`)

// stem returns a path as it was before any rotation.
func stem(path string) string { return rotationSuffix.ReplaceAllString(path, "") }
