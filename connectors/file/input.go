package file

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"

	"golang.org/x/text/encoding"

	"github.com/freshet-sql/freshet/connectors/format"
	"github.com/freshet-sql/freshet/connectors/format/parquet"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// A sample is large where types have to be inferred from it, and grows to the largest
// while it leaves a spelling in doubt.
const (
	smallSample   = 32 << 10
	largeSample   = 1 << 20
	largestSample = 16 << 20
)

const (
	gzipMagic = "\x1f\x8b"
	// maxHeld is the most bytes of a Parquet file that has to be held in memory.
	maxHeld = 256 << 20
)

// input is where a file's bytes come from: a pipe, an open file, or else the path.
type input struct {
	name, path string
	pipe       *pipe
	opened     *io.SectionReader
	encoding   encoding.Encoding // nil if neither the options nor the first bytes give one

	slow    bool // the rows that have come should not wait for more
	growing bool // its end may be the middle of a row
	marked  bool // it may end in the marker of a COPY
}

func nameOf(path string) string { return "file " + cql.QuoteString(path) }

func inputAt(path string) (input, error) {
	in := input{name: nameOf(path), path: path}
	switch info, err := os.Stat(path); {
	case err != nil:
		return in, openError(path, err)
	case info.IsDir():
		return in, sqlerr.New(sqlerr.WrongObjectType, "%q is a directory", path)
	case !info.Mode().IsRegular():
		in.pipe = pipeAt(path)
	}
	return in, nil
}

// sample is the start of a file's text.
type sample struct {
	text  []byte
	whole bool
}

// sample reads about size bytes of the text, and notes an encoding that its start shows.
func (in *input) sample(size int) (s sample, _ error) {
	raw, done, err := in.raw(true)
	if err != nil {
		return s, err
	}
	defer done()
	text, err := in.decode(raw)
	buf := make([]byte, smallSample)
	for lines, least := 0, 2; err == nil && len(s.text) <= format.MaxLine; {
		if lines >= least && (len(s.text) >= size || in.slow) || len(s.text) >= size && bytes.HasPrefix(s.text, []byte("[")) {
			break
		}
		var n int
		n, err = text.Read(buf)
		s.text = append(s.text, buf[:n]...)
		if lines += max(bytes.Count(buf[:n], []byte("\n")), bytes.Count(buf[:n], []byte("\r"))); bytes.HasPrefix(s.text, []byte(`{"`)) {
			least = 1 // JSON has no header
		}
	}
	if s.whole = errors.Is(err, io.EOF); err != nil && !s.whole {
		return s, err
	}
	in.encoding = text.encoding
	return s, nil
}

// text returns the text from an offset on, and what releases it.
func (in *input) text(offset int64) (io.Reader, func(), error) {
	raw, done, err := in.raw(false)
	if err != nil {
		return nil, nil, err
	}
	text, err := in.decode(raw)
	if file, ok := raw.(*io.SectionReader); ok && err == nil && text.plain {
		_, err = file.Seek(text.mark+offset, io.SeekStart)
		text.Reset(file)
	} else if err == nil {
		_, err = io.CopyN(io.Discard, text, offset)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		done()
		return nil, nil, err
	}
	return text, done, nil
}

// whole returns all the bytes, for a format that is not read from start to end.
func (in *input) whole() (*io.SectionReader, func(), error) {
	raw, done, err := in.raw(true)
	if err != nil {
		return nil, nil, err
	}
	r, zipped, err := unzip(raw)
	if file, ok := raw.(*io.SectionReader); ok && !zipped {
		if outer, _, _ := file.Outer(); in.opened == nil {
			size, _ := outer.(io.Seeker).Seek(0, io.SeekEnd) // a size of 0 fails as Parquet
			file = io.NewSectionReader(outer, 0, size)
		}
		return file, done, nil
	}
	defer done()
	var data []byte
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(r, maxHeld+1))
	}
	if len(data) > maxHeld {
		err = sqlerr.New(sqlerr.ProgramLimitExceeded, "Parquet that is piped or in gzip can have at most 256 MiB").WithHint("Read it from a plain file.")
	}
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), func() {}, err
}

// raw returns the bytes from the first, and what releases them.
func (in *input) raw(sampling bool) (io.Reader, func(), error) {
	switch {
	case in.pipe != nil:
		return in.pipe.open(sampling)
	case in.opened != nil:
		return io.NewSectionReader(in.opened, 0, in.opened.Size()), func() {}, nil
	}
	f, err := os.Open(in.path)
	if err != nil {
		return nil, nil, openError(in.path, err)
	}
	// On some systems, all who open /dev/stdin share one position in it.
	return io.NewSectionReader(f, 0, math.MaxInt64), func() { _ = f.Close() }, nil
}

func unzip(raw io.Reader) (_ *bufio.Reader, zipped bool, _ error) {
	r := bufio.NewReaderSize(raw, smallSample)
	if !startsWith(r, gzipMagic) {
		return r, false, nil
	}
	unzipped, err := gzip.NewReader(r)
	return bufio.NewReaderSize(unzipped, smallSample), true, err
}

// decoded is a file's text.
type decoded struct {
	*bufio.Reader
	encoding encoding.Encoding
	// plain is set if it is the file's very bytes, after those of a mark.
	plain bool
	mark  int64
}

// decode undoes compression and encoding, and drops a byte-order mark.
func (in *input) decode(raw io.Reader) (decoded, error) {
	r, zipped, err := unzip(raw)
	if err != nil {
		return decoded{}, err
	}
	d := decoded{Reader: r, plain: !zipped}
	if d.encoding, d.mark = announcedEncoding(r, in.encoding); d.encoding != nil && d.encoding != utf8Encoding {
		d.Reader, d.plain = bufio.NewReaderSize(d.encoding.NewDecoder().Reader(r), smallSample), false
	}
	return d, nil
}

// startsWith waits for no more bytes than it must. It leaves any error for the next
// read to meet again.
func startsWith(r *bufio.Reader, prefix string) bool {
	for n := 1; n <= len(prefix); n++ {
		if start, _ := r.Peek(n); string(start) != prefix[:n] {
			return false
		}
	}
	return true
}

// ErrorCode returns the SQLSTATE of an error of the file system.
func ErrorCode(err error) sqlerr.Code {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return sqlerr.UndefinedFile
	case errors.Is(err, fs.ErrPermission):
		return sqlerr.InsufficientPrivilege
	}
	return sqlerr.IOError
}

func openError(path string, err error) error {
	return sqlerr.New(ErrorCode(err), "could not open file %q for reading: %v", path, cause(err))
}

func readError(name string, err error) *sqlerr.Error {
	_, failed := errors.AsType[*fs.PathError](err)
	switch e := sqlerr.From(err); {
	case failed:
		return sqlerr.New(sqlerr.IOError, "could not read %s: %v", name, cause(err))
	case e.Code == sqlerr.InternalError && e.Hint == "":
		return sqlerr.New(sqlerr.BadCopyFileFormat, "could not read the data: %v", err).WithHint(parquet.DamageHint)
	default:
		return e
	}
}

func cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}
