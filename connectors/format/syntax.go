package format

import (
	"bytes"
	"strings"
)

// endMarker, alone on a line, ends the data of a COPY.
const endMarker = `\.`

var (
	errUnterminated = badFormat("unterminated CSV quoted field")
	errEndMarker    = badFormat("end-of-copy marker corrupt")
	errAfterQuote   = badFormat("text follows the closing quote of a field").
			WithHint("A quote inside a quoted field is written twice. If this file puts a backslash before it, give escape => '\\'.")
)

// syntax splits the text and csv formats into fields.
type syntax struct {
	kind           Kind
	delimiter      byte
	quote          byte // a backslash in the text format
	escape         byte
	loose, trimmed bool
	eol            byte // the last byte of every line, or 0 until that is known
	crlf           bool
	layout         Layout
}

func newSyntax(o *Options) syntax {
	s := syntax{kind: o.Kind, delimiter: o.Delimiter, quote: o.Quote, escape: o.Escape, loose: o.Loose, trimmed: o.Trim}
	switch o.Kind {
	case Text:
		s.quote = '\\'
	case JSON:
		s.eol, s.layout = '\n', o.Layout
	}
	return s
}

func isLineBreak(b byte) bool { return b == '\n' || b == '\r' }

func (s *syntax) endsField(b byte) bool { return b == s.delimiter || isLineBreak(b) }

// nextOpening returns the position of the first quote that opens, or len(data).
func (s *syntax) nextOpening(data []byte, from int) int {
	for {
		i := bytes.IndexByte(data[from:], s.quote)
		if i < 0 {
			return len(data)
		}
		if from += i; !s.loose || s.startsField(data, from) {
			return from
		}
		from++
	}
}

// startsField reports whether only spaces lie between a field's start and position i.
func (s *syntax) startsField(data []byte, i int) bool {
	for i > 0 && data[i-1] == ' ' && s.delimiter != ' ' {
		i--
	}
	return i == 0 || s.endsField(data[i-1])
}

// closingQuote returns the position of the quote that ends a quoted stretch, or len(data).
func (s *syntax) closingQuote(data []byte, from int) int {
	for i := from; i < len(data); i++ {
		if s.escapes(data, i) {
			i++
		} else if data[i] == s.quote {
			return i
		}
	}
	return len(data)
}

// escapes reports whether the byte at i, inside quotes, makes the next one plain.
func (s *syntax) escapes(data []byte, i int) bool {
	return data[i] == s.escape && i+1 < len(data) && (data[i+1] == s.quote || data[i+1] == s.escape)
}

// field is one field of a row.
type field struct {
	text []byte // without quotes and escapes
	// end is the position of the delimiter or line break that follows. It is the
	// length of the data if the field never ends.
	end    int
	quoted bool // or escaped
	err    error
}

// field reads the field at start. Its text is in data or in *buf.
func (s *syntax) field(data []byte, start int, buf *[]byte) field {
	i := start
	for i < len(data) && !s.endsField(data[i]) {
		if data[i] == s.quote && (!s.loose || s.startsField(data, i)) {
			return s.quotedField(data, start, i, buf)
		}
		i++
	}
	if s.trimmed {
		return field{text: bytes.Trim(data[start:i], " "), end: i}
	}
	return field{text: data[start:i], end: i}
}

// quotedField reads a field whose first quote or backslash is at i.
func (s *syntax) quotedField(data []byte, start, i int, buf *[]byte) field {
	f := field{text: (*buf)[:0], quoted: true}
	if !s.loose {
		f.text = append(f.text, data[start:i]...)
	}
	for opening := i; i < len(data) && !s.endsField(data[i]); i++ {
		switch {
		case s.loose && i > opening:
			if data[i] != ' ' {
				f.err = errAfterQuote
			}
		case data[i] != s.quote:
			f.text = append(f.text, data[i])
		case s.kind == CSV:
			f.text, i = s.appendQuoted(f.text, data, i+1)
		case i+1 < len(data):
			if data[i+1] == '.' {
				f.err = errEndMarker
			}
			b, n := unescape(data[i+1:])
			f.text, i = append(f.text, b), i+n
		}
	}
	if f.end, *buf = min(i, len(data)), f.text; f.end == len(data) {
		f.err = errUnterminated
		if s.kind == Text {
			f.err = badFormat("the data ends in a backslash")
		}
	}
	return f
}

// appendQuoted appends a quoted stretch, and returns the position of its closing quote.
func (s *syntax) appendQuoted(dst, data []byte, i int) ([]byte, int) {
	for ; i < len(data); i++ {
		if s.escapes(data, i) {
			i++
		} else if data[i] == s.quote {
			break
		}
		dst = append(dst, data[i])
	}
	return dst, i
}

// unescape reads what follows a backslash in the text format, and returns its length too.
func unescape(text []byte) (byte, int) {
	if b, n := escapedNumber(text, 8, 3); n > 0 {
		return b, n
	}
	if b, n := escapedNumber(text[1:], 16, 2); n > 0 && text[0] == 'x' {
		return b, n + 1
	}
	if i := strings.IndexByte(controlLetters, text[0]); i >= 0 {
		return controls[i], 1
	}
	return text[0], 1
}

// escapedNumber reads at most the given number of digits.
func escapedNumber(text []byte, base, most int) (b byte, n int) {
	for ; n < min(most, len(text)); n++ {
		digit := strings.IndexByte("0123456789abcdefABCDEF", text[n])
		if digit >= 16 {
			digit -= 6
		}
		if digit < 0 || digit >= base {
			break
		}
		b = b*byte(base) + byte(digit)
	}
	return b, n
}

// nextLine returns the position after the line break at i, and an error unless
// the break is like that of the first line.
func (s *syntax) nextLine(data []byte, i int) (int, error) {
	pair := s.eol == '\n' && bytes.HasPrefix(data[i:], []byte("\r\n"))
	switch {
	case i == len(data):
		return i, nil
	case pair && (s.crlf || s.loose):
		return i + 2, nil
	case data[i] == s.eol && (!s.crlf || s.loose):
		return i + 1, nil
	}
	name, letter := "newline", "n"
	if data[i] == '\r' {
		name, letter = "carriage return", "r"
	}
	if s.kind == CSV {
		return i + 1, badFormat("unquoted %s found in data", name).WithHint("Use quoted CSV field to represent %s.", name)
	}
	return i + 1, badFormat("literal %s found in data", name).WithHint(`Use "\%s" to represent %s.`, letter, name)
}

// split passes each field of the row at start to visit. It returns where the
// row's text ends, where the next row starts, and the first error in its syntax.
func (s *syntax) split(data []byte, start int, buf *[]byte, visit func(field)) (end, next int, err error) {
	for next = start; ; {
		f := s.field(data, next, buf)
		visit(f)
		problem := f.err
		if end, next = f.end, f.end+1; end == len(data) || data[end] != s.delimiter {
			var stray error
			if next, stray = s.nextLine(data, end); problem == nil {
				problem = stray
			}
		}
		if err == nil {
			err = problem
		}
		if end == len(data) || data[next-1] == s.eol {
			return end, next, err
		}
	}
}

// Record is a row of CSV that is split but not parsed.
type Record struct {
	Fields []string
	Quoted int // how many of the fields were
	// Offset and Line are the numbers of bytes and lines that precede it.
	Offset, Line int
	// Broken is set if its quotes or its line break are wrong.
	Broken bool
}

// Records splits the start of some CSV into at most limit rows, so that a caller
// can work out the rest of its options. Unless data is the whole input, a last
// row with no line break is left out.
func Records(data []byte, whole bool, limit int, o Options) []Record {
	c := cutter{syntax: newSyntax(&o)}
	if end := c.wholeRows(data); whole {
		data = c.terminated(data[:len(data):len(data)], end)
	} else {
		data = data[:end]
	}
	var records []Record
	var buf []byte
	for at, line := 0, 0; at < len(data) && len(records) < limit; {
		r := Record{Offset: at, Line: line}
		_, next, err := c.split(data, at, &buf, func(f field) {
			r.Fields = append(r.Fields, string(f.text))
			if f.quoted {
				r.Quoted++
			}
		})
		r.Broken = err != nil
		records = append(records, r)
		at, line = next, line+bytes.Count(data[at:next], []byte{c.eol})
	}
	return records
}
