package format

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

const (
	// MaxLine is the most bytes in one row.
	MaxLine = 64 << 20
	// Blocks start small, so that a short input costs little, and double up to blockSize.
	firstBlockSize = 16 << 10
	blockSize      = 256 << 10
	// slack is the room after a block's data, which lets a parser load a whole
	// window from any position.
	slack = len(window{}) + 2
)

var errLongLine = sqlerr.New(sqlerr.ProgramLimitExceeded, "a row exceeds the limit of 64 MiB").
	WithHint("Look for a quote that is never closed.")

// cutter cuts input into blocks of whole rows.
type cutter struct {
	r io.Reader
	syntax
	fill       bool // read until a block is full, not just until it has a row
	unfinished bool
	offset     int64 // of rest

	size    int    // of the last block
	rest    []byte // the start of the row that follows the last block
	started bool   // a block has been cut
	ended   bool

	// Where the search for a row's end resumes, so that a long row costs linear time.
	scanned int
	quoted  bool
	nesting nesting
	// inValue and inArray say what spread JSON has begun and not ended.
	inValue, inArray bool
}

// cut gives b the next rows of the input.
func (c *cutter) cut(b *block) {
	b.first, b.last, b.readErr, b.tooLong = !c.started, c.ended, nil, false
	b.data = b.data[:0]
	if c.ended {
		return
	}
	c.size = min(max(2*c.size, firstBlockSize), blockSize)
	c.scanned, c.quoted, c.nesting, c.inValue = 0, false, nesting{}, false
	b.data = append(b.data, c.rest...)
	end, added := 0, 0
	for end == 0 && !c.ended {
		if len(b.data) > MaxLine {
			b.tooLong, c.ended = true, true
			break
		}
		err := c.read(b)
		end, c.ended = c.wholeRows(b.data), err != nil
		switch {
		case !errors.Is(err, io.EOF):
			b.readErr = err
		case !c.unfinished || c.kind == JSON && CheckObject(b.data[end:]) == nil:
			size := len(b.data)
			b.data = c.terminated(b.data, end)
			if end, added = len(b.data), len(b.data)-size; c.inArray && !c.unfinished {
				b.readErr = errOpenArray
			}
		}
	}
	c.rest, c.started = append(c.rest[:0], b.data[end:]...), true
	c.offset += int64(end - added)
	b.end = c.offset
	b.data, b.last, b.syntax = b.data[:end], c.ended, c.syntax
}

// read adds some input to b.
func (c *cutter) read(b *block) error {
	size := c.size
	for size <= len(b.data) {
		size *= 2
	}
	size = min(size, MaxLine+1)
	b.data = slices.Grow(b.data, size+slack-len(b.data))
	for {
		n, err := c.r.Read(b.data[len(b.data):size])
		b.data = b.data[:len(b.data)+n]
		if err != nil || !c.fill || len(b.data) == size {
			return err
		}
	}
}

// terminated returns the last of the input, whose whole rows reach to end, with
// the line break that it may lack.
func (c *cutter) terminated(data []byte, end int) []byte {
	switch {
	case c.kind == Binary || end == len(data):
		return data
	case c.eol == 0 && data[len(data)-1] == '\r':
		c.eol = '\r'
		return data
	case c.eol == 0:
		c.eol = '\n'
	case c.crlf && data[len(data)-1] != '\r':
		data = append(data, '\r')
	}
	return append(data, c.eol)
}

// wholeRows returns the length of the whole rows at the start of data.
func (c *cutter) wholeRows(data []byte) int {
	if c.kind == Binary {
		return wholeTuples(data, !c.started)
	}
	if c.kind == JSON {
		return c.wholeObjects(data)
	}
	if c.eol == 0 && !c.findLineBreak(data) {
		return 0
	}
	end := 0
	limit := c.scanned + bytes.LastIndexByte(data[c.scanned:], c.eol) + 1
	for lo, hi := range c.bare(data[:limit]) {
		if i := bytes.LastIndexByte(data[lo:hi], c.eol); i >= 0 {
			end = lo + i + 1
		}
	}
	return end
}

// findLineBreak learns from the first line how lines end, if data holds enough.
func (c *cutter) findLineBreak(data []byte) bool {
	// A carriage return means nothing until the next byte is known.
	known := bytes.TrimSuffix(data[c.scanned:], []byte("\r"))
	limit := c.scanned + max(bytes.LastIndexByte(known, '\n'), bytes.LastIndexByte(known, '\r')) + 1
	for lo, hi := range c.bare(data[:limit]) {
		if i := bytes.IndexAny(data[lo:hi], "\r\n"); i >= 0 {
			c.eol = data[lo+i]
			if c.crlf = bytes.HasPrefix(data[lo+i:], []byte("\r\n")); c.crlf {
				c.eol = '\n'
			}
			c.scanned, c.quoted = 0, false
			return true
		}
	}
	return false
}

// bare iterates over the stretches of data, from where the last search stopped,
// that are neither quoted nor escaped. A line break must end data.
func (c *cutter) bare(data []byte) func(yield func(lo, hi int) bool) {
	return func(yield func(lo, hi int) bool) {
		for c.scanned < len(data) {
			if c.quoted {
				end := c.closingQuote(data, c.scanned)
				c.scanned, c.quoted = min(end+1, len(data)), end == len(data)
				continue
			}
			lo, hi := c.scanned, c.nextOpening(data, c.scanned)
			switch {
			case hi == len(data):
				c.scanned = hi
			case c.kind == Text:
				c.scanned = hi + 2
			default:
				c.scanned, c.quoted = hi+1, true
			}
			if !yield(lo, hi) {
				return
			}
		}
	}
}
