package format

// The quick paths read the commonest spellings eight bytes at a time. Each gives
// exactly what types.Parse would, or declines.

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strings"

	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/internal/types/numeric"
)

// window is the input from the start of a field. It may run past the data, but
// no path reads beyond the line break that ends the data.
type window [48]byte

func (w *window) word(at int) uint64 { return binary.LittleEndian.Uint64(w[at&31:]) }

// path says how to try to read a field. Numbers follow text, and dates follow numbers.
type path uint8

const (
	noPath path = iota
	skipPath
	textPath
	integerPath
	floatPath
	numericPath
	datePath
	timestampPath
	zonedPath
)

// quickState is what a column's path needs to know.
type quickState struct {
	// limit is the greatest integer, or the greatest length of text.
	limit int64
	// day and minute are the first 16 bytes of the last timestamp, and micros their value.
	day, minute uint64
	micros      int64
}

// The multiples of ones have one value in every byte.
const (
	ones  = 0x0101010101010101
	highs = 0x80 * ones
	zeros = '0' * ones
)

// maxExactDigits is the most digits with which every integer is a float64.
const maxExactDigits = 15

var (
	powers      = [16]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}
	floatPowers = [16]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}
)

func (c *column) choosePath(o *Options) {
	const inNumbers = "0123456789.+-: TZ"
	t := c.Type
	length, limited := t.Length()
	switch {
	case c.out == nil && !o.Trim:
		c.path, c.quick.limit = skipPath, MaxLine
	case c.out == nil || c.AlwaysParse || t.Array:
	case t.Kind == types.KindText || t.Kind == types.KindVarchar:
		if c.quick.limit = MaxLine; limited {
			c.quick.limit = int64(length)
		}
		if !o.Trim {
			c.path = textPath
		}
	case strings.ContainsAny(string([]byte{o.Delimiter, o.Quote}), inNumbers), strings.ContainsAny(o.Null, inNumbers[:10]):
	case t.IsInteger():
		c.path, c.quick.limit = integerPath, 1<<(8*t.Size()-1)-1
	case t == types.Float8:
		c.path = floatPath
	case t == types.Numeric:
		c.path = numericPath
	case t == types.Date:
		c.path = datePath
	case t == types.Timestamp:
		c.path = timestampPath
	case t == types.TimestampTZ:
		c.path = zonedPath
	}
	c.quick.day, c.quick.minute = binary.LittleEndian.Uint64([]byte("1970-01-")), binary.LittleEndian.Uint64([]byte("01 00:00"))
}

// plainBytes counts the first bytes of x that are printable ASCII, and neither the
// delimiter nor the quote.
func plainBytes(x, delimiters, quotes uint64) int {
	// A borrow can mark a byte wrongly only after one that is marked rightly.
	return bits.TrailingZeros64((x|(x-' '*ones)|((x^delimiters)-ones)|((x^quotes)-ones))&highs) >> 3
}

func (b *block) quickText(c *column, start int) (int64, int) {
	data, n := b.data[start:cap(b.data)], 0
	for more := 8; more == 8; n += more {
		more = plainBytes(binary.LittleEndian.Uint64(data[n:]), uint64(b.delimiter)*ones, uint64(b.quote)*ones)
	}
	switch {
	case c.path == skipPath:
		return 0, n
	case data[n] != c.end || int64(n) > c.quick.limit || string(data[:n]) == b.o.Null:
		return 0, 0
	}
	return c.out.Store(data[:n]), n
}

// digitCount counts the first bytes of x that were digits before x was xored with zeros.
func digitCount(x uint64) int { return bits.TrailingZeros64((x+0x76*ones|x)&highs) >> 3 }

// digitValue returns the number in the first n bytes of x, where n is from 1 to 8.
func digitValue(x uint64, n int) int64 { return eightDigits(x << ((64 - 8*n) & 63)) }

// eightDigits joins digits into pairs, then fours, then all eight.
func eightDigits(x uint64) int64 {
	x = x * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	x = x * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return int64(x * (10000<<32 + 1) >> 32)
}

// digits reads up to 16 digits, and counts them.
func digits(w *window, at int) (int64, int) {
	x := w.word(at) ^ zeros
	n := digitCount(x)
	if n == 0 {
		return 0, 0
	}
	y := w.word(at+8) ^ zeros
	if more := digitCount(y); n == 8 && more > 0 {
		return eightDigits(x)*powers[more] + digitValue(y, more), n + more
	}
	return digitValue(x, n), n
}

// magnitude reads the digits after any minus sign, and returns where they end. It
// declines leading zeros, which some callers take for text.
func magnitude(w *window) (value int64, count, end int) {
	if w[0] == '-' {
		end = 1
	}
	if value, count = digits(w, end); count == 0 || count > 1 && w[end] == '0' {
		return 0, 0, 0
	}
	return value, count, end + count
}

func quickInteger(w *window) (int64, int) {
	value, _, end := magnitude(w)
	if w[0] == '-' {
		return -value, end
	}
	return value, end
}

// decimal reads a number, less its sign, as coefficient / 10^scale.
func decimal(w *window) (coefficient int64, scale, end int) {
	coefficient, count, end := magnitude(w)
	if end > 0 && w[end] == '.' {
		var fraction int64
		fraction, scale = digits(w, end+1)
		coefficient, end = coefficient*powers[scale&15]+fraction, end+1+scale
	}
	if count+scale > maxExactDigits {
		return 0, 0, 0
	}
	return coefficient, scale, end
}

// quickFloat divides one exact float64 by another, which rounds correctly.
func quickFloat(w *window) (int64, int) {
	coefficient, scale, end := decimal(w)
	f := float64(coefficient) / floatPowers[scale]
	if w[0] == '-' {
		f = -f
	}
	return int64(math.Float64bits(f)), end
}

// quickField reads the field at start. It returns its word and its length, which is
// 0 if it declines.
func (b *block) quickField(c *column, start int) (int64, int) {
	if c.path == textPath || c.path == skipPath {
		return b.quickText(c, start)
	}
	return c.quickWord((*window)(b.data[start:cap(b.data)]), b.o.Time.Zone)
}

// quickWord is quickField for numbers, dates and times.
func (c *column) quickWord(w *window, zone *datetime.Zone) (int64, int) {
	switch c.path {
	case integerPath:
		if value, n := quickInteger(w); value <= c.quick.limit && value >= -c.quick.limit {
			return value, n
		}
	case floatPath:
		return quickFloat(w)
	case timestampPath:
		return c.quick.timestamp(w)
	case numericPath:
		coefficient, scale, end := decimal(w)
		if w[0] == '-' {
			coefficient = -coefficient
		}
		if word, ok := numeric.SmallWord(coefficient, scale); ok {
			return word, end
		}
	case datePath:
		if days, ok := isoDate(w); ok {
			return days, len("2006-01-02")
		}
	case zonedPath:
		if local, n := c.quick.timestamp(w); n > 0 {
			return inZone(w, local, n, zone)
		}
	}
	return 0, 0
}
