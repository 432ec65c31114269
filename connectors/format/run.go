package format

// A run is some lines that are parsed a column at a time, with a cursor in each.
// The loops are then small, and one row's work does not wait for another's.

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/internal/vec"
)

// maxStride is the most lines in a run: few enough to stay in the nearest cache.
const maxStride = 256

// parseRun parses some rows from start on that take one line each and have nothing
// wrong with them. It returns where it stopped, and whether that row is not such a one.
func (b *block) parseRun(start int) (next int, stuck bool) {
	tried := b.findLines(start)
	cursors := b.cursors[:copy(b.cursors[:], b.starts[:tried])]
	for i := range b.columns {
		cursors = cursors[:b.parseColumn(&b.columns[i], cursors)]
	}
	n, lineFeed := 0, int32(0)
	if b.crlf {
		lineFeed = 1
	}
	for n < len(cursors) && cursors[n]+lineFeed == b.starts[n+1] {
		n++
	}
	b.clearNulls(b.rows.N+n, b.rows.N+tried)
	// Work on the lines after a stop is lost, so runs are short where stops are common.
	b.rows.N, b.stride = b.rows.N+n, min(2*n, maxStride)
	return int(b.starts[n]), n < tried || n == 0
}

// findLines sets starts for the lines of a run and the one after, and counts the
// former. It looks for no line break nearer than the shortest line so far. If it
// thus misses one, the cursor of that line ends short of the next start.
func (b *block) findLines(at int) int {
	data, padded, breaks := b.data, b.data[:cap(b.data)], uint64(b.eol)*ones
	n, skip := 0, max(b.shortest-1, 0)
	for most := min(max(b.stride, 1), b.room-b.rows.N); n < most && at < len(data) && !b.mayBeSpecial(data[at]); n++ {
		b.starts[n] = int32(at)
		at = min(at+skip, len(data)-1)
		x := load(padded, int32(at)) ^ breaks
		if found := (x - ones) &^ x & highs; found != 0 {
			at += bits.TrailingZeros64(found)>>3 + 1
		} else {
			at += bytes.IndexByte(data[at:], b.eol) + 1
		}
	}
	b.starts[n] = int32(at)
	return n
}

// mayBeSpecial reports whether a line that starts with a byte could be blank, or
// the end marker.
func (b *block) mayBeSpecial(first byte) bool {
	return first == '\\' || len(b.columns) == 0 || b.loose && (first <= ' ' || first == b.delimiter || first == b.quote)
}

// parseColumn parses the field at each cursor and moves the cursor past it. It stops
// at a row that needs parseRow, and returns the number of rows before that.
func (b *block) parseColumn(c *column, cursors []int32) int {
	data, words := b.data[:cap(b.data)], b.unkept[:]
	if c.out != nil {
		words = c.words[b.rows.N:]
	}
	for i := 0; ; i++ {
		switch c.path {
		case textPath, skipPath:
			i += b.shortTexts(c, cursors[i:], words[i:])
		case integerPath:
			i += shortIntegers(data, cursors[i:], words[i:], c.end, c.quick.limit)
		case floatPath:
			i += shortFloats(data, cursors[i:], words[i:], c.end)
		case timestampPath:
			i += c.quick.sameMinute(data, cursors[i:], words[i:], c.end)
		}
		if i == len(cursors) {
			return i
		}
		at := int(cursors[i])
		word, n := b.quickField(c, at)
		if n > 0 && data[at+n] == c.end {
			words[i], at = word, at+n+1
		} else if at = b.plainField(c, b.rows.N+i, at); at < 0 {
			return i
		}
		cursors[i] = int32(at)
	}
}

// plainField parses a field that its path declined. It returns the position after
// the byte that ends it, or -1 if the row needs parseRow.
func (b *block) plainField(c *column, row, start int) int {
	f := b.field(b.data, start, &b.text)
	if f.err != nil || f.end == len(b.data) || b.data[f.end] != c.end ||
		f.quoted && b.countLines(start, f.end) > 0 || b.store(c, row, start, &f) != nil {
		return -1
	}
	return f.end + 1
}

// Each loop below takes the commonest fields of a type, if the right byte ends them,
// and returns the number that it took before any other.

func load(data []byte, at int32) uint64 {
	return binary.LittleEndian.Uint64(data[int(at) : int(at)+8 : int(at)+8])
}

func (b *block) shortTexts(c *column, cursors []int32, words []int64) int {
	data, words := b.data[:cap(b.data)], words[:len(cursors)]
	delimiters, quotes := uint64(b.delimiter)*ones, uint64(b.quote)*ones
	end, null, longest := c.end, len(b.o.Null), int(min(c.quick.limit, vec.MaxShort))
	for i, at := range cursors {
		x := load(data, at)
		n := plainBytes(x, delimiters, quotes)
		if byte(x>>(8*n&63)) != end || n > longest || n == null {
			return i
		}
		words[i], cursors[i] = int64(x&(1<<(8*n&63)-1))|int64(n)<<56, at+int32(n)+1
	}
	return len(cursors)
}

func shortIntegers(data []byte, cursors []int32, words []int64, end byte, limit int64) int {
	words, end = words[:len(cursors)], end^'0'
	for i, at := range cursors {
		x := load(data, at) ^ zeros
		n := digitCount(x)
		value := digitValue(x, n)
		if byte(x>>(8*n&63)) != end || n == 0 || value > limit || byte(x) == 0 && n > 1 {
			return i
		}
		words[i], cursors[i] = value, at+int32(n)+1
	}
	return len(cursors)
}

func shortFloats(data []byte, cursors []int32, words []int64, end byte) int {
	words, end = words[:len(cursors)], end^'0'
	for i, at := range cursors {
		x := load(data, at) ^ zeros
		whole := digitCount(x)
		if byte(x>>(8*whole&63)) != '.'^'0' || whole == 0 || byte(x) == 0 && whole > 1 {
			return i
		}
		// With the point squeezed out, the number is one run of digits.
		before := uint64(1)<<(8*whole&63) - 1
		x = x&before | (x>>8|0xff<<56)&^before
		n := digitCount(x)
		if byte(x>>(8*n&63)) != end || n > 6 {
			return i
		}
		words[i] = int64(math.Float64bits(float64(digitValue(x, n)) / floatPowers[(n-whole)&15]))
		cursors[i] = at + int32(n) + 2
	}
	return len(cursors)
}

// sameMinute takes timestamps in the minute of the last one, that have three decimals.
func (q *quickState) sameMinute(data []byte, cursors []int32, words []int64, end byte) int {
	words = words[:len(cursors)]
	// The last word is :05.000, and digits is 1 in the bytes that hold digits.
	const digits, millis = 0x0001010100010100, 0x003030302e30303a
	want := millis | uint64(end)<<56
	for i, at := range cursors {
		w := (*[24]byte)(data[int(at) : int(at)+24])
		x := binary.LittleEndian.Uint64(w[16:]) ^ want
		if binary.LittleEndian.Uint64(w[:]) != q.day || binary.LittleEndian.Uint64(w[8:]) != q.minute ||
			(x|(x+6*digits+4<<8))&^(0xf*digits) != 0 {
			return i
		}
		// Less its point, it is a number of five digits.
		words[i] = q.micros + eightDigits(x&0xffff00<<16|x>>32<<40)*(datetime.MicrosPerSecond/1000)
		cursors[i] = at + int32(len(w))
	}
	return len(cursors)
}
