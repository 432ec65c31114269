package format

import (
	"bytes"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/types"
)

var errExtraData = badFormat("extra data after last expected column")

// parseLines parses a block of the text or csv format. parseRun takes the
// ordinary rows, and parseRow, which knows all the rules, takes the others.
func (b *block) parseLines() {
	at := 0
	if b.first && b.o.Header != NoHeader {
		at = b.parseHeader()
	}
	for i := range b.columns {
		b.columns[i].end = b.delimiter
	}
	if n := len(b.columns); n > 0 && b.crlf {
		b.columns[n-1].end = '\r'
	} else if n > 0 {
		b.columns[n-1].end = b.eol
	}
	for at < len(b.data) && b.fault == nil {
		var stuck bool
		if at, stuck = b.parseRun(at); stuck {
			b.shortest = min(b.shortest, bytes.IndexByte(b.data[at:], b.eol)+1)
			at = b.parseRow(at)
		}
	}
}

// atEndMarker reports whether the line at start ends the data, and if so ends it.
func (b *block) atEndMarker(start int) bool {
	rest := b.data[start:]
	if b.loose || !bytes.HasPrefix(rest, []byte(endMarker)) || !isLineBreak(rest[len(endMarker)]) {
		return false
	}
	b.last = true
	return true
}

func (b *block) countLines(start, next int) int {
	return bytes.Count(b.data[start:next], []byte{b.eol})
}

func (b *block) parseHeader() (next int) {
	if b.atEndMarker(0) {
		return len(b.data)
	}
	var mismatch error
	n := 0
	end, next, err := b.split(b.data, 0, &b.text, func(f field) {
		if n < len(b.columns) && mismatch == nil && string(f.text) != b.columns[n].Name {
			mismatch = badFormat(`column name mismatch in header line field %d: got "%s", expected "%s"`, n+1, excerpt(f.text), b.columns[n].Name)
		}
		n++
	})
	if n != len(b.columns) {
		mismatch = badFormat("wrong number of fields in header line: got %d, expected %d", n, len(b.columns))
	}
	if err == nil && b.o.Header == HeaderMatch {
		err = mismatch
	}
	if err != nil {
		b.fail(fault{err: err, row: b.data[:end]})
	}
	b.skipLines(0, b.countLines(0, next))
	return next
}

// parseRow parses the row at start, and returns where the next one starts.
func (b *block) parseRow(start int) int {
	if b.atEndMarker(start) {
		return len(b.data)
	}
	var bad fault
	n, at, blank := 0, start, b.loose
	end, next, err := b.split(b.data, start, &b.text, func(f field) {
		empty := len(bytes.TrimSpace(f.text)) == 0
		switch {
		case n < len(b.columns) && bad.err == nil:
			if err := b.store(&b.columns[n], b.rows.N, at, &f); err != nil {
				bad = fault{err: err, column: &b.columns[n], value: append([]byte{}, f.text...)}
			}
		case n >= len(b.columns) && (!empty || !b.loose && f.end > start):
			bad = fault{err: errExtraData}
		}
		n, at, blank = n+1, f.end+1, blank && empty
	})
	lines := b.countLines(start, next)
	switch {
	case err != nil:
		bad = fault{err: err}
	case blank:
		b.abandon(lines)
		return next
	case bad.err == nil && n < len(b.columns):
		bad.err = badFormat("missing data for column %q", b.columns[n].Name)
	case bad.err == nil:
		b.rows.N++
		b.skipLines(b.rows.N, lines-1)
		return next
	}
	bad.row = bytes.TrimRight(b.data[start:end], "\r\n")
	b.refuse(bad, lines)
	return next
}

// store parses f, which starts at start, as the value of c in a row.
func (b *block) store(c *column, row, start int, f *field) (err error) {
	if c.out == nil {
		return nil
	}
	if b.o.Recode != nil && !utf8.Valid(f.text) {
		if text, ok := b.o.Recode(f.text); ok {
			f.text = text
		}
	}
	v := types.Null
	switch {
	case b.isNull(c, start, f):
	case c.Parse != nil:
		v, err = c.Parse(b.held, f.text)
	default:
		v, err = types.ParseIn(b.held, c.Type, f.text, b.o.Time)
	}
	if err == nil {
		c.set(row, v)
	}
	return err
}

func (b *block) isNull(c *column, start int, f *field) bool {
	switch {
	case b.kind == Text:
		return string(b.data[start:f.end]) == b.o.Null
	case f.quoted:
		return c.ForceNull && string(f.text) == b.o.Null
	}
	return !c.ForceNotNull && string(f.text) == b.o.Null
}
