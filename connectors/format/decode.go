package format

import (
	"bytes"
	"io"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// maxBlocks bounds the blocks that one decoder parses at a time.
const maxBlocks = 8

// Decoder reads rows. It cuts its input into blocks of whole rows, parses each
// straight into vectors, and delivers them in order.
//
// State: up to maxBlocks blocks, which it reuses. A block grows to hold a long row.
type Decoder struct {
	o      Options
	fields []types.Field
	cutter cutter

	blocks  []*block // a ring, in which all but current are under way
	started int      // blocks started so far
	taken   int      // blocks that have been current
	// In the background, cutting guards the cutter, and cut counts its blocks.
	cutting sync.Mutex
	cut     int

	current      *block
	linesBefore  int64 // before current
	lo, hi       int   // the rows of current that were delivered last
	picked, view vec.Chunk
}

// NewDecoder returns a decoder of rows that have the given fields. Unless
// o.Background is set, it reads r only during Next.
func NewDecoder(r io.Reader, fields []types.Field, o Options) *Decoder {
	if o.Keep == nil {
		o.Keep = everyField(fields)
	}
	d := &Decoder{o: o, fields: fields, linesBefore: o.LinesBefore, blocks: make([]*block, 1)}
	d.cutter = cutter{r: r, syntax: newSyntax(&o), fill: o.ReadAhead, unfinished: o.Unfinished}
	if o.ReadAhead || o.Background {
		d.blocks = make([]*block, min(2*runtime.GOMAXPROCS(0), maxBlocks))
	}
	return d
}

func everyField(fields []types.Field) []int {
	all := make([]int, len(fields))
	for i := range all {
		all[i] = i
	}
	return all
}

// Next returns some rows, or nil after the last. They are good until the next
// call. The rows before a bad one are delivered before its error.
func (d *Decoder) Next() (*vec.Chunk, error) {
	for d.current == nil || d.hi == d.current.rows.N {
		if b := d.current; b != nil {
			if err := d.failure(b); err != nil || b.last {
				return nil, err
			}
			d.linesBefore += int64(b.lines)
		}
		if d.take(); d.o.Stretches {
			d.hi = d.current.rows.N
			return &d.picked, nil
		}
	}
	d.lo, d.hi = d.hi, min(d.hi+vec.ChunkRows, d.current.rows.N)
	d.view.View(&d.picked, d.lo, d.hi)
	return &d.view, nil
}

// Line returns the line on which row i of the last chunk starts, counted from 1.
// In the binary format it is the row's number.
func (d *Decoder) Line(i int) int64 { return d.linesBefore + int64(d.current.lineOf(d.lo+i)) + 1 }

// Text returns the input of the block that the last chunk came from.
func (d *Decoder) Text() []byte { return d.current.data }

// Position returns the bytes of input and the lines up to the end of the block that the
// last chunk came from.
func (d *Decoder) Position() (offset, line int64) {
	if d.current == nil {
		return 0, d.linesBefore
	}
	return d.current.end, d.linesBefore + int64(d.current.lines)
}

// Absent appends the rows of the last chunk whose objects had no member for one of its
// columns, and which hold a null in it.
func (d *Decoder) Absent(dst []int32, column int) []int32 {
	absent := d.current.columns[d.o.Keep[column]].absent
	from, _ := slices.BinarySearch(absent, int32(d.lo))
	to, _ := slices.BinarySearch(absent, int32(d.hi))
	for _, row := range absent[from:to] {
		dst = append(dst, row-int32(d.lo))
	}
	return dst
}

// take makes the next block current.
func (d *Decoder) take() {
	for ; d.started < d.taken+len(d.blocks); d.started++ {
		slot := &d.blocks[d.started%len(d.blocks)]
		if *slot == nil {
			*slot = newBlock(d.fields, &d.o)
		}
		d.start(*slot)
	}
	b := d.blocks[d.taken%len(d.blocks)]
	<-b.done
	d.taken++
	d.current, d.lo, d.hi = b, 0, 0
	d.picked.Pick(b.rows, d.o.Keep)
	for _, f := range b.rejected {
		d.o.Reject(BadRow{Line: d.linesBefore + int64(f.line) + 1, Text: f.row, Err: d.describe(f)})
	}
}

func (d *Decoder) start(b *block) {
	switch {
	case d.o.Background:
		go d.cutAndParse()
	case d.o.ReadAhead:
		d.cutter.cut(b)
		go b.parse()
	default:
		d.cutter.cut(b)
		b.parse()
	}
}

// cutAndParse takes the first block that is not yet cut, and parses it while what it has
// read is in its cache. If each goroutine waited for its own turn, a core would often idle.
func (d *Decoder) cutAndParse() {
	d.cutting.Lock()
	b := d.blocks[d.cut%len(d.blocks)]
	d.cut++
	d.cutter.cut(b)
	d.cutting.Unlock()
	b.parse()
}

// failure returns the error that follows b's rows, if one does.
func (d *Decoder) failure(b *block) error {
	if b.fault != nil {
		return d.describe(*b.fault)
	}
	return b.readErr
}

// fault is what is wrong with a row.
type fault struct {
	err  error
	line int // in its block, from 0
	row  []byte
	// column is set if one value is at fault.
	column *column
	value  []byte
}

func (d *Decoder) describe(f fault) *sqlerr.Error {
	where, shown := d.o.Name+", line "+strconv.FormatInt(d.linesBefore+int64(f.line)+1, 10), f.row
	if f.column != nil {
		where, shown = where+", column "+f.column.Name, f.value
	}
	if d.o.Kind != Binary && shown != nil {
		where += `: "` + excerpt(shown) + `"`
	}
	return sqlerr.From(f.err).WithWhere("%s", where)
}

// excerpt returns the start of text, in a form that is safe to send to a client.
func excerpt(text []byte) string {
	const most = 100
	s := string(bytes.ToValidUTF8(text[:min(len(text), most)], []byte("?")))
	if len(text) > most {
		s += "..."
	}
	return strings.ReplaceAll(s, "\x00", "?")
}

func badFormat(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.BadCopyFileFormat, format, args...)
}
