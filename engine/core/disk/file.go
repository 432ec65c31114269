package disk

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"syscall"

	"github.com/cockroachdb/pebble/v2/record"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/freshet-sql/freshet/internal/codec"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// Version is the format that is written, and the newest that can be read.
const Version = 1

const (
	headerFormat = "freshet %d %s\n"
	bufferSize   = 256 << 10
	category     = vfs.WriteCategoryUnspecified
	// partial ends the name of a file that is still being written.
	partial = ".tmp"
)

// errTorn says that what follows in a file is not a whole record.
var errTorn = errors.New("a record is cut short or fails its checksum")

// failure names the file and the action of an error of the file system.
func failure(action, path string, err error) error {
	var known *sqlerr.Error
	switch {
	case err == nil || errors.As(err, &known):
		return err
	case errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT):
		return sqlerr.New(sqlerr.DiskFull, "could not %s %q: no space left on device", action, path).
			WithHint("Free some space. Reads go on meanwhile, and writes need no restart.")
	}
	return sqlerr.New(sqlerr.IOError, "could not %s %q: %v", action, path, err)
}

// Unreadable returns the error for a file whose contents cannot be used.
func Unreadable(path string, cause error) error {
	if known, ok := errors.AsType[*sqlerr.Error](cause); ok && known.Code == sqlerr.UndefinedFunction {
		return known
	}
	if errors.Is(cause, codec.ErrUnknown) {
		return newer(path, cause.Error())
	}
	return sqlerr.New(sqlerr.DataCorrupted, "%q is damaged: %v", path, cause).
		WithHint("Restore the data folder from a backup.")
}

func newer(path, why string) error {
	return sqlerr.New(sqlerr.FeatureNotSupported, "%q was written by a newer Freshet: %s", path, why).
		WithHint("Use that version, or a later one.")
}

// writeRecord writes one record, and leaves none of it in a buffer.
func writeRecord(w *record.Writer, data []byte) error {
	to, err := w.Next()
	if err == nil {
		_, err = to.Write(data)
	}
	if err != nil {
		return err
	}
	return w.Flush()
}

// startFile writes a header, and returns a writer of the records after it.
func startFile(to io.Writer, name string, buffer int) (*record.Writer, error) {
	w := record.NewWriter(bufio.NewWriterSize(to, buffer))
	return w, writeRecord(w, fmt.Appendf(nil, headerFormat, Version, name))
}

// writeWhole writes a file that has one record.
func writeWhole(to io.Writer, name string, data []byte) error {
	w, err := startFile(to, name, min(len(data)+256, bufferSize))
	if err != nil {
		return err
	}
	return writeRecord(w, data)
}

// create makes a file that is, after any crash, absent or as fill left it. The
// file is returned open.
func (f *Folder) create(name string, fill func(vfs.File) error) (vfs.File, error) {
	path := f.path(name)
	file, err := f.fs.Create(path+partial, category)
	if err != nil {
		return nil, failure("create", path, err)
	}
	if err = fill(file); err == nil {
		err = file.SyncData()
	}
	if err == nil {
		err = f.fs.Rename(path+partial, path)
	}
	if err == nil {
		err = syncDir(f.fs, f.dir)
	}
	if err != nil {
		_, _ = file.Close(), f.fs.Remove(path+partial) // the next start removes it otherwise
		return nil, failure("write", path, err)
	}
	return file, nil
}

func syncDir(fs vfs.FS, path string) error {
	dir, err := fs.OpenDir(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// reader reads the records of a file.
type reader struct {
	path    string
	file    vfs.File
	records *record.Reader
	buf     bytes.Buffer
}

// open checks a file's header, and returns a reader of the records after it.
func (f *Folder) open(name string) (*reader, error) {
	r := &reader{path: f.path(name)}
	var err error
	if r.file, err = f.fs.Open(r.path); err != nil {
		return nil, err
	}
	r.records = record.NewReader(r.file, 0)
	if err := r.checkHeader(name); err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

func (r *reader) checkHeader(name string) error {
	header, err := r.whole()
	if err != nil {
		return err
	}
	var version int
	var written string
	_, err = fmt.Sscanf(string(header), headerFormat, &version, &written)
	switch {
	case version > Version:
		return newer(r.path, fmt.Sprintf("its format is %d, and this version reads up to %d", version, Version))
	case err != nil || written != name:
		return Unreadable(r.path, errors.New("its header is that of another file"))
	}
	return nil
}

// next returns a record, good until the next call, or errTorn if there is none.
func (r *reader) next() ([]byte, error) {
	from, err := r.records.Next()
	if r.buf.Reset(); err == nil {
		_, err = r.buf.ReadFrom(from)
	}
	for _, end := range []error{io.EOF, record.ErrUnexpectedEOF, record.ErrInvalidChunk, record.ErrZeroedChunk} {
		if errors.Is(err, end) {
			return nil, errTorn
		}
	}
	return r.buf.Bytes(), failure("read", r.path, err)
}

// whole returns a record that must be there.
func (r *reader) whole() ([]byte, error) {
	data, err := r.next()
	if errors.Is(err, errTorn) {
		return nil, Unreadable(r.path, err)
	}
	return data, err
}

func (r *reader) close() { _ = r.file.Close() } // nothing was written
