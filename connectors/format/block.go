package format

import (
	"bytes"
	"slices"
	"sort"

	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// block is some whole rows of the input, and what they parse to. It belongs to
// the goroutine that cuts and parses it until done is signalled.
type block struct {
	o *Options
	syntax
	data        []byte
	end         int64 // of the data in the input
	first, last bool
	readErr     error // follows the data
	tooLong     bool  // the row that follows the data is

	columns  []column
	rows     *vec.Chunk // the vectors of fields that are not kept stay empty
	lines    int
	gaps     []gap
	rejected []fault
	fault    *fault // follows the rows
	done     chan struct{}

	room       int // the most rows that the vectors can hold
	stride     int // the rows to try in the next run
	shortest   int // of the lines so far
	starts     [maxStride + 1]int32
	cursors    [maxStride]int32
	unkept     [maxStride]int64 // takes the words of fields that are not kept
	extra      int              // lines so far on which no row starts
	text, held []byte
	members    members
}

// gap says that extra lines on which no row starts come before a row. They are
// fewer than none if rows share lines.
type gap struct{ row, extra int }

// column is where one field's values go.
type column struct {
	words []int64
	path  path
	end   byte // what follows the field in an ordinary row
	quick quickState
	out   *vec.Vector // nil if the field is not kept
	types.Field
	Column

	// filledBy is the number of the last JSON object that had a member for the field,
	// and folded says whether its name was not quite the field's.
	filledBy int64
	folded   bool
	absent   []int32 // the rows whose objects had none
}

func newBlock(fields []types.Field, o *Options) *block {
	b := &block{o: o, shortest: MaxLine, rows: vec.NewChunk(types.Of(fields)), done: make(chan struct{}, 1)}
	b.columns, b.held = make([]column, len(fields)), make([]byte, 0, 256)
	for i, f := range fields {
		c := &b.columns[i]
		c.Field, c.Column = f, o.column(i)
		if slices.Contains(o.Keep, i) {
			c.out = b.rows.Cols[i]
		}
		c.choosePath(o)
	}
	if o.Kind == JSON {
		b.members.index(b.columns)
	}
	return b
}

func (b *block) lineOf(row int) int {
	if i := sort.Search(len(b.gaps), func(i int) bool { return b.gaps[i].row > row }); i > 0 {
		return row + b.gaps[i-1].extra
	}
	return row
}

// skipLines notes lines that come before row, and on which no row starts.
func (b *block) skipLines(row, lines int) {
	b.extra += lines
	if n := len(b.gaps); n > 0 && b.gaps[n-1].row == row {
		b.gaps[n-1].extra = b.extra
	} else if lines != 0 {
		b.gaps = append(b.gaps, gap{row, b.extra})
	}
}

func (b *block) parse() {
	defer func() {
		if r := recover(); r != nil {
			b.rows.Reset()
			b.fault = &fault{err: sqlerr.Recovered(r)}
		}
		b.done <- struct{}{}
	}()
	switch {
	case b.o.Unparsed:
		b.clear(0)
		b.extra = b.countLines(0, len(b.data))
	case b.kind == JSON:
		b.clear(0)
		b.parseObjects()
	case b.kind == Binary:
		b.clear(b.mostRows() + 1)
		b.parseTuples()
	default:
		if b.clear(b.mostRows() + 1); len(b.data) > 0 {
			b.parseLines()
		}
	}
	b.trim()
	b.lines = b.rows.N + b.extra
	if b.tooLong {
		b.fault = &fault{err: errLongLine, line: b.lines}
	}
}

// mostRows returns how many rows the data can hold, in a format of COPY.
func (b *block) mostRows() int {
	most := len(b.data) / max(len(b.columns), 1)
	if b.kind == Binary {
		return most / 4
	}
	return min(most, bytes.Count(b.data, []byte{b.eol}))
}

// clear drops the rows, and makes room for some.
func (b *block) clear(room int) {
	b.room = room
	for i := range b.columns {
		if c := &b.columns[i]; c.out != nil {
			c.words, c.absent = c.out.Fresh(room), c.absent[:0]
		}
	}
	b.rows.N, b.extra, b.gaps, b.rejected, b.fault = 0, 0, b.gaps[:0], b.rejected[:0], nil
}

// makeRoom makes room for more rows.
func (b *block) makeRoom(more int) {
	if b.rows.N+more > b.room {
		b.grow(b.rows.N + max(more, maxStride))
	}
}

func (b *block) grow(room int) {
	// A few bytes of JSON stand for a whole row of nulls.
	if b.kind == JSON && room*len(b.o.Keep) > MaxLine {
		panic(sqlerr.New(sqlerr.ProgramLimitExceeded, "too many JSON objects at once for %d columns", len(b.o.Keep)))
	}
	b.room = room
	for i := range b.columns {
		if c := &b.columns[i]; c.out != nil {
			c.out.Extend(room)
			c.words = c.out.Words
		}
	}
}

// trim gives the vectors the length of the rows, which leaves no room.
func (b *block) trim() {
	b.room = b.rows.N
	for _, v := range b.rows.Cols {
		v.Words, v.Nulls = v.Words[:min(b.room, len(v.Words))], v.Nulls[:min(b.room, len(v.Nulls))]
	}
}

func (c *column) set(row int, v types.Value) {
	switch {
	case v.Null:
		c.out.Nulls = vec.Extended(c.out.Nulls, len(c.words))
		c.words[row], c.out.Nulls[row] = 0, true
	case c.Type.IsBytes():
		c.words[row] = c.out.Store(v.Bytes)
	default:
		c.words[row] = v.Word
	}
}

// abandon takes back the row being parsed, which spans the given lines.
func (b *block) abandon(lines int) {
	b.clearNulls(b.rows.N, b.rows.N+1)
	b.skipLines(b.rows.N, lines)
}

func (b *block) clearNulls(lo, hi int) {
	for _, v := range b.rows.Cols {
		if len(v.Nulls) > 0 {
			clear(v.Nulls[lo:hi])
		}
	}
}

// refuse reports the row being parsed as bad, and fails unless bad rows are handed over.
func (b *block) refuse(f fault, lines int) {
	if b.o.Reject == nil {
		b.fail(f)
		return
	}
	f.line = b.rows.N + b.extra
	b.rejected = append(b.rejected, f)
	b.abandon(lines)
}

// fail ends the input with an error at the row being parsed.
func (b *block) fail(f fault) {
	f.line = b.rows.N + b.extra
	b.fault = &f
}
