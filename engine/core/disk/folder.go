// Package disk keeps an engine's log and files in a folder. It decides when bytes
// are durable, and tells a torn tail from damage. What the bytes mean is left to
// its callers. It is not API.
//
// Every file but the lock is a series of Pebble's checksummed records:
//
//	any file    "freshet <version> <name>\n", then:
//	format      an empty record
//	synced      outside any record: a durable position of the log in 8 bytes, and their CRC-32
//	log-<n>     for each entry from position n on: its position in 8 bytes, the entry, "\n"
//	the others  what Put was given
//
// Positions are written with the lowest byte first.
package disk

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

const (
	lockFile   = "lock"
	formatFile = "format"
	syncedFile = "synced"
)

// Folder is a data folder that this process has locked. It is a journal.Store.
type Folder struct {
	fs   vfs.FS
	dir  string
	lock io.Closer
}

// Open locks a data folder, and first makes it if it is missing or empty. A nil
// fs is the operating system's.
func Open(fs vfs.FS, dir string) (*Folder, error) {
	f, names, err := claim(fs, dir, func(names []string) error {
		if !slices.Contains(names, formatFile) && slices.ContainsFunc(names, isContent) {
			return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "%q is not empty, and is not a data folder or a finished backup", dir).
				WithHint("Name a new or an empty folder.")
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if slices.Contains(names, formatFile) {
		err = f.resume(names)
	} else {
		err = f.Put(formatFile, nil)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// resume checks the format, and settles what a process that died has left.
func (f *Folder) resume(names []string) error {
	if _, err := f.Get(formatFile); err != nil {
		return err
	}
	for _, name := range names {
		if strings.HasSuffix(name, partial) {
			if err := f.Remove(name); err != nil {
				return err
			}
		}
	}
	return failure("sync", f.dir, syncDir(f.fs, f.dir))
}

// Export makes a new data folder whose log is empty and starts after a position.
// Open refuses the folder until fill has put all its files there.
func Export(fs vfs.FS, dir string, position int64, fill func(*Folder) error) (err error) {
	f, _, err := claim(fs, dir, func(names []string) error {
		if slices.ContainsFunc(names, isContent) {
			return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "folder %q is not empty", dir).
				WithHint("Name a new or an empty folder.")
		}
		return nil
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	if err := f.putSynced(position); err != nil {
		return err
	}
	if err := fill(f); err != nil {
		return err
	}
	return f.Put(formatFile, nil)
}

func isContent(name string) bool {
	return name != lockFile && name != formatFile+partial && name != "lost+found" && !strings.HasPrefix(name, ".")
}

// claim makes and locks a folder whose files suit, and lists them.
func claim(fs vfs.FS, dir string, suits func(names []string) error) (f *Folder, names []string, err error) {
	if fs == nil {
		// A process may lock a file twice under two names, and would not be told.
		if fs, dir = vfs.Default, filepath.Clean(dir); !filepath.IsAbs(dir) {
			if dir, err = filepath.Abs(dir); err != nil {
				return nil, nil, failure("find", dir, err)
			}
		}
	}
	f = &Folder{fs: fs, dir: dir}
	if err := makeDir(fs, dir); err != nil {
		return nil, nil, failure("create", dir, err)
	}
	if names, err = f.List(""); err == nil {
		err = suits(names)
	}
	if err != nil {
		return nil, nil, err
	}
	if f.lock, err = fs.Lock(f.path(lockFile)); err != nil {
		return nil, nil, lockFailure(dir, err)
	}
	// The last holder of the lock may have written until just now.
	if names, err = f.List(""); err != nil {
		return nil, nil, errors.Join(err, f.Close())
	}
	return f, names, nil
}

func lockFailure(dir string, err error) error {
	if _, ok := errors.AsType[*fs.PathError](err); ok {
		return failure("lock", dir, err)
	}
	return sqlerr.New(sqlerr.ObjectInUse, "data folder %q is in use by another Freshet", dir).
		WithHint("Stop that one, or name another folder.")
}

// makeDir makes a folder for its owner alone, and sees that a crash leaves it.
func makeDir(files vfs.FS, dir string) error {
	if _, err := files.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	parent := files.PathDir(dir)
	if err := makeDir(files, parent); err != nil {
		return err
	}
	if err := files.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	err := syncDir(files, parent)
	if err != nil {
		_ = files.Remove(dir) // so that the next try syncs it
	}
	return err
}

func (f *Folder) path(name string) string { return f.fs.PathJoin(f.dir, name) }

// Put implements journal.Store.
func (f *Folder) Put(name string, data []byte) error {
	file, err := f.create(name, func(file vfs.File) error { return writeWhole(file, name, data) })
	if err != nil {
		return err
	}
	return failure("close", f.path(name), file.Close())
}

// Get implements journal.Store.
func (f *Folder) Get(name string) ([]byte, error) {
	r, err := f.open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, Unreadable(f.path(name), errors.New("it is missing"))
	}
	if err != nil {
		return nil, failure("open", f.path(name), err)
	}
	defer r.close()
	info, err := r.file.Stat()
	if err != nil {
		return nil, failure("read", r.path, err)
	}
	r.buf.Grow(int(info.Size()) + bytes.MinRead)
	return r.whole()
}

// List implements journal.Store.
func (f *Folder) List(prefix string) ([]string, error) {
	names, err := f.fs.List(f.dir)
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, prefix) }), failure("list", f.dir, err)
}

// Remove implements journal.Store.
func (f *Folder) Remove(name string) error {
	if err := f.fs.Remove(f.path(name)); !errors.Is(err, fs.ErrNotExist) {
		return failure("remove", f.path(name), err)
	}
	return nil
}

// Close lets go of the lock.
func (f *Folder) Close() error { return failure("unlock", f.dir, f.lock.Close()) }
