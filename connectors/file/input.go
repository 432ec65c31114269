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
	"regexp"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/freshet-sql/freshet/connectors/format"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// A sample is large where types have to be inferred from it.
const (
	smallSample = 32 << 10
	largeSample = 1 << 20
)

const (
	gzipMagic = "\x1f\x8b"
	utf8Mark  = "\xef\xbb\xbf"
)

var otherFormats = []struct {
	name  string
	start *regexp.Regexp
}{
	{"Parquet", regexp.MustCompile(`^PAR1[\x00-\x08\x15]`)},
	{"a zip archive or a spreadsheet", regexp.MustCompile(`^PK\x03\x04`)},
	{"JSON", regexp.MustCompile(`^\s*(\[\s*)?\{\s*"[^"]*"\s*:`)},
}

// input gives a file's text as UTF-8.
type input struct {
	path     string
	pipe     *pipe             // nil for a regular file
	encoding encoding.Encoding // nil for UTF-8
}

// sample is the start of a file's text.
type sample struct {
	text  []byte
	whole bool
}

// sample reads the start of the text, and settles its encoding.
func (in *input) sample(large bool) (sample, error) {
	info, err := os.Stat(in.path)
	switch {
	case err != nil:
		return sample{}, openError(in.path, err)
	case info.IsDir():
		return sample{}, sqlerr.New(sqlerr.WrongObjectType, "%q is a directory", in.path)
	case !info.Mode().IsRegular():
		in.pipe = pipeAt(in.path)
	}
	s, err := in.readSample(large)
	if err != nil || in.encoding != nil {
		return s, err
	}
	for _, other := range otherFormats {
		if other.start.Match(s.text) {
			return s, unsupportedFormat(other.name)
		}
	}
	if in.encoding, err = encodingOf(in.path, s); err != nil || in.encoding == nil {
		return s, err
	}
	return in.readSample(large)
}

func (in *input) readSample(large bool) (sample, error) {
	raw, err := in.raw(true)
	if err != nil {
		return sample{}, err
	}
	defer raw.Close()
	text, err := in.decode(raw)
	size := smallSample
	if large {
		size = largeSample
	}
	var s sample
	buf := make([]byte, smallSample)
	for lines := 0; err == nil && len(s.text) <= format.MaxLine; {
		// A slow feed with given columns need not wait for a full sample.
		if lines >= 2 && (len(s.text) >= size || in.pipe != nil && !large) {
			break
		}
		var n int
		n, err = text.Read(buf)
		s.text = append(s.text, buf[:n]...)
		lines += max(bytes.Count(buf[:n], []byte("\n")), bytes.Count(buf[:n], []byte("\r")))
	}
	if s.whole = errors.Is(err, io.EOF); err != nil && !s.whole {
		return s, readError(in.path, err)
	}
	return s, nil
}

// open returns the text from an offset on.
func (in *input) open(offset int) (io.Reader, io.Closer, error) {
	raw, err := in.raw(false)
	if err != nil {
		return nil, nil, err
	}
	text, err := in.decode(raw)
	if err == nil {
		_, err = io.CopyN(io.Discard, text, int64(offset))
	}
	if err != nil {
		_ = raw.Close()
		return nil, nil, readError(in.path, err)
	}
	return text, raw, nil
}

func (in *input) raw(sampling bool) (io.ReadCloser, error) {
	if in.pipe != nil {
		return in.pipe.open(sampling)
	}
	f, err := os.Open(in.path)
	if err != nil {
		return nil, openError(in.path, err)
	}
	// On some systems, all who open /dev/stdin share one position in it.
	return readCloser{io.NewSectionReader(f, 0, math.MaxInt64), f}, nil
}

type readCloser struct {
	io.Reader
	io.Closer
}

// decode undoes compression and encoding, and drops a byte-order mark.
func (in *input) decode(raw io.Reader) (io.Reader, error) {
	r := bufio.NewReader(raw)
	if startsWith(r, gzipMagic) {
		unzipped, err := gzip.NewReader(r)
		if err != nil {
			return nil, err
		}
		r = bufio.NewReader(unzipped)
	}
	if in.encoding != nil && in.encoding != unicode.UTF8 {
		r = bufio.NewReader(in.encoding.NewDecoder().Reader(r))
	}
	if startsWith(r, utf8Mark) {
		_, _ = r.Discard(len(utf8Mark))
	}
	return r, nil
}

// startsWith leaves any error for the next read to meet again.
func startsWith(r *bufio.Reader, prefix string) bool {
	start, _ := r.Peek(len(prefix))
	return string(start) == prefix
}

// notWestern matches what bytes of other alphabets become in Windows-1252: whole
// words of accented letters, undefined codes, or the parts of UTF-8 sequences.
var notWestern = regexp.MustCompile(`[^\x00-\x7f]{4}|\x{fffd}|[ÂÃ][^\x00-\x7f]|â€`)

// encodingOf returns nil for UTF-8.
func encodingOf(path string, s sample) (encoding.Encoding, error) {
	text := s.text
	if !s.whole {
		text = text[:bytes.LastIndexAny(text, "\r\n")+1]
	}
	switch {
	case bytes.HasPrefix(text, []byte("\xff\xfe")), len(text) > 3 && text[1] == 0 && text[3] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), nil
	case bytes.HasPrefix(text, []byte("\xfe\xff")), len(text) > 3 && text[0] == 0 && text[2] == 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), nil
	case utf8.Valid(text):
		return nil, nil
	}
	if western, err := charmap.Windows1252.NewDecoder().Bytes(text); err == nil && !notWestern.Match(western) {
		return charmap.Windows1252, nil
	}
	return nil, sqlerr.New(sqlerr.CharacterNotInRepertoire, "file %q is not UTF-8 text", path).
		WithHint("Name its encoding, as in encoding => 'windows-1251'.")
}

func openError(path string, err error) error {
	code := sqlerr.IOError
	switch {
	case errors.Is(err, fs.ErrNotExist):
		code = sqlerr.UndefinedFile
	case errors.Is(err, fs.ErrPermission):
		code = sqlerr.InsufficientPrivilege
	}
	return sqlerr.New(code, "could not open file %q for reading: %v", path, cause(err))
}

func readError(path string, err error) *sqlerr.Error {
	if e, ok := errors.AsType[*sqlerr.Error](err); ok {
		return e
	}
	return sqlerr.New(sqlerr.IOError, "could not read file %q: %v", path, cause(err))
}

func cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}
