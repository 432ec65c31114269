package file

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"

	"github.com/freshet-sql/freshet/connectors/format"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// maxFooter is the most bytes in a footer and the blank rows below it.
const maxFooter = 4 << 10

var (
	totalLabel = regexp.MustCompile(`(?i)^[ "]*(?:(?:grand )?totals?|sum|summe|gesamt|totaal|totale):?[ "]*(?:[,;\t|]|$)`)
	endMarker  = regexp.MustCompile(`(?m)^\\\.\r?$`)
)

// totalsRow is the error for a last row that adds up the others.
type totalsRow string

func (t totalsRow) Error() string { return "a row of totals: " + string(t) }

func totalsError(line int64) *sqlerr.Error {
	return sqlerr.New(sqlerr.BadCopyFileFormat, "line %d looks like a row of totals", line).
		WithHint("Give footer => true to leave it out, or footer => false if it is data.")
}

// lastLine returns where the last line with anything in it starts.
func (f *File) lastLine(text []byte) int {
	return bytes.LastIndexAny(bytes.TrimRight(text, " \r\n\""+string(f.format.Delimiter)), "\r\n") + 1
}

// isTotals reports whether a line has a label such as "Total" and else nothing but numbers.
func (f *File) isTotals(line []byte) bool {
	if f.settings.hasFooter || f.format.Kind != format.CSV || !totalLabel.Match(line) {
		return false
	}
	row := format.Records(line, true, 1, f.format)[0]
	for _, field := range row.Fields[1:] {
		if isWord(field) || !isBlank(field) && shapeOf(field).isDate() {
			return false
		}
	}
	return filled(row) > 1
}

// trimSample takes from a sample the lines at either end that are not the table's.
func (f *File) trimSample(sample *sample) error {
	s := f.settings
	skip := s.skip
	if m := separatorLine.FindSubmatch(sample.text); m != nil {
		if skip = max(skip, 1); f.format.Delimiter == 0 {
			f.format.Delimiter = m[1][0]
		}
	}
	for _, line := range lineBreak.FindAllIndex(sample.text, skip) {
		f.offset, f.format.LinesBefore = line[1], f.format.LinesBefore+1
	}
	switch {
	case f.format.LinesBefore == int64(skip):
	case f.input.growing && sample.whole:
		f.offset = len(sample.text)
	default:
		return sqlerr.New(sqlerr.InvalidParameterValue, "cannot skip %d lines: the start of the file has only %d", skip, f.format.LinesBefore)
	}
	text := sample.text[f.offset:]
	if f.input.marked {
		if at := endMarker.FindIndex(text); at != nil && len(bytes.TrimSpace(text[at[1]:])) > 0 {
			return sqlerr.New(sqlerr.BadCopyFileFormat, `more data follows the end marker \.`).
				WithHint(`With FORMAT auto, psql sends all the rest of a script as data. Use \copy from a file, or FORMAT csv.`)
		} else if at != nil {
			text, sample.whole = text[:at[0]], true
		}
	}
	// Half a line would mislead. JSON shows by itself what is whole, and may be all one line.
	end := bytes.LastIndexAny(text, "\r\n") + 1
	if f.format.Kind == format.CSV && (!sample.whole && end > 0 || sample.whole && f.input.growing) || !sample.whole && end > len(text)/2 {
		text = text[:end]
	}
	if sample.whole && s.footer {
		text = text[:f.lastLine(text)]
	}
	sample.text = text
	return nil
}

// footless is text less its footer. It holds back a line that would be one if nothing
// followed, and so needs room for more than maxFooter in each Read.
type footless struct {
	file *File
	text io.Reader
	held []byte
	err  error
}

func (f *File) withoutFooter(text io.Reader) io.Reader {
	if f.format.Kind == format.JSON && !f.input.marked && !f.settings.footer {
		return text
	}
	return bufio.NewReaderSize(&footless{file: f, text: text}, 2*maxFooter)
}

func (r *footless) Read(p []byte) (n int, _ error) {
	for n == 0 && r.err == nil {
		n = copy(p, r.held)
		var more int
		more, r.err = r.text.Read(p[n:])
		n += more
		from := max(n-maxFooter, 0)
		start := from + r.footer(p[from:n], from == 0)
		r.held, n = append(r.held[:0], p[start:n]...), start
	}
	if n > 0 {
		return n, nil
	}
	return 0, r.err
}

// footer returns where what is held back or dropped starts in the end of the text so far.
func (r *footless) footer(text []byte, startsLine bool) int {
	f, ended := r.file, errors.Is(r.err, io.EOF) && !r.file.input.growing
	end := len(text)
	if !ended {
		end = bytes.LastIndexAny(text, "\r\n") + 1
	}
	start := f.lastLine(text[:end])
	if f.input.marked && endMarker.Match(text[start:end]) {
		end, start = start, f.lastLine(text[:start])
	}
	switch line := text[start:end]; {
	case end == 0 && !startsLine:
		return len(text)
	case start == 0 && !startsLine:
		return end
	case f.settings.footer:
		return start
	case f.isTotals(line):
		if ended {
			r.err = totalsRow(bytes.TrimSpace(line))
		}
		return start
	}
	return end
}
