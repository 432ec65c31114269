package file

import (
	"hash/crc32"
	"io"
	"os"
	"time"
)

// printSize is the most bytes at each end of a file that go into its fingerprint.
const printSize = 4 << 10

// progress is how much of a file has been read.
type progress uint8

const (
	unread progress = iota
	// linesRead: all but a last line that may not be whole, or may be a footer.
	linesRead
	allRead
)

// mark is what a source keeps of a file beside its offset. It is stored, as JSON.
//
// A name says little, since logs are renamed, cut short and replaced, and an inode
// little more, since it is reused. So a file is also known by its bytes.
type mark struct {
	Path  string `json:"path"`
	Inode uint64 `json:"inode"`
	// Size is the file's when it was last looked at. First and Modified are its time of
	// change when it was first and last looked at, in nanoseconds.
	Size     int64 `json:"size"`
	First    int64 `json:"first"`
	Modified int64 `json:"modified"`
	// Head is the CRC-32 of the first HeadSize bytes, unzipped, and Tail that of the
	// bytes just before Size.
	Head     uint32 `json:"head"`
	HeadSize int64  `json:"head_size"`
	Tail     uint32 `json:"tail"`

	// Line is the number of lines before the offset, and Read is of the first Size bytes.
	Line int64    `json:"line"`
	Read progress `json:"read"`
	// Rotated is set once it has been found under another name.
	Rotated bool `json:"rotated,omitempty"`
}

// headOf returns the checksum of up to limit bytes, and their number.
func headOf(f io.ReaderAt, size, limit int64) (uint32, int64, error) {
	r, _, err := unzip(io.NewSectionReader(f, 0, size))
	if err != nil {
		return 0, 0, err
	}
	sum := crc32.NewIEEE()
	n, err := io.Copy(sum, io.LimitReader(r, limit))
	return sum.Sum32(), n, err
}

func tailOf(f io.ReaderAt, size int64) (uint32, bool) {
	tail := make([]byte, min(size, printSize))
	n, _ := f.ReadAt(tail, size-int64(len(tail)))
	return crc32.ChecksumIEEE(tail), n == len(tail)
}

// unchanged reports whether e is the file, just as it was.
func (m *mark) unchanged(e entry) bool {
	return e.id.inode == m.Inode && e.size == m.Size && e.modified.UnixNano() == m.Modified
}

// continues reports whether f has what the file had, and perhaps more.
func (m *mark) continues(f io.ReaderAt) bool {
	tail, ok := tailOf(f, m.Size)
	head, _, _ := headOf(f, m.Size, m.HeadSize)
	return ok && tail == m.Tail && head == m.Head
}

// continuedBy is continues for a file that is not open. One that cannot be read is
// given the benefit of the doubt, so that it is its reading that fails.
func (m *mark) continuedBy(e entry) bool {
	f, err := os.Open(e.resolved)
	if err != nil {
		return true
	}
	defer func() { _ = f.Close() }() // it was only read
	return m.continues(f)
}

// copiedTo reports whether e is a copy that rotation has made of the file, compressed
// or not. It is unsure while too little of e has been written.
func (m *mark) copiedTo(e entry) (copied, unsure bool) {
	if m.HeadSize == 0 || e.path == m.Path || stem(e.path) != stem(m.Path) || e.modified.Add(time.Second).UnixNano() < m.Modified {
		return false, false
	}
	f, err := os.Open(e.resolved)
	if err != nil {
		return false, true
	}
	defer func() { _ = f.Close() }() // it was only read
	head, n, err := headOf(f, e.size, m.HeadSize)
	return n == m.HeadSize && head == m.Head, err != nil
}

// note makes the mark that of e, which is open as f.
func (m *mark) note(e entry, f io.ReaderAt) {
	if m.Size == 0 {
		m.First = e.modified.UnixNano()
	}
	if e.size != m.Size {
		m.Read = unread
	}
	m.Rotated = m.Rotated || e.path != m.Path
	m.Path, m.Inode, m.Size, m.Modified = e.path, e.id.inode, e.size, e.modified.UnixNano()
	m.Head, m.HeadSize, _ = headOf(f, e.size, printSize) // what stops it also stops the reading
	m.Tail, _ = tailOf(f, e.size)
}
