package file

import (
	"errors"
	"strings"

	"github.com/freshet-sql/freshet/connectors/format"
	"github.com/freshet-sql/freshet/internal/vec"
)

// place is how far a reading has got: the bytes of decoded text and the lines that
// lie before it. In Parquet both count rows.
type place struct{ offset, line int64 }

// decoder is what a Reader needs of a format.
type decoder interface {
	Next() (*vec.Chunk, error)
	Line(i int) int64
	Absent(dst []int32, column int) []int32
	Position() (offset, line int64)
}

// Reader reads a file's rows in order.
type Reader struct {
	decoder
	file   *File
	start  int64 // of the decoder's input
	reject func(format.BadRow)
	close  func()
}

// read starts to read some columns, or all if that is nil, from a place on.
func (f *File) read(columns []int, o format.Options, from place) (*Reader, error) {
	if o.Keep = f.positions; columns != nil {
		o.Keep = make([]int, len(columns))
		for i, c := range columns {
			o.Keep[i] = f.positions[c]
		}
	}
	r := &Reader{file: f, reject: o.Reject}
	if f.parquet {
		rows, err := f.readParquet(o, from.offset)
		if err != nil {
			return nil, f.explain(err)
		}
		r.decoder, r.close = rows, rows.close
		return r, nil
	}
	if r.start = int64(f.offset); from.offset > r.start {
		r.start, o.LinesBefore, o.Header = from.offset, from.line, format.NoHeader
	}
	text, done, err := f.input.text(r.start)
	if err != nil {
		return nil, f.explain(err)
	}
	o.Unfinished = f.input.growing
	r.decoder, r.close = format.NewDecoder(f.withoutFooter(text), f.stored, o), done
	return r, nil
}

// Next returns some rows, or nil after the last. They are good until the next call.
func (r *Reader) Next() (*vec.Chunk, error) {
	rows, err := r.decoder.Next()
	if err == nil {
		return rows, nil
	}
	if totals, ok := errors.AsType[totalsRow](err); ok {
		line := r.place().line + 1
		e := r.file.explain(totalsError(line))
		if err = e; r.reject != nil {
			r.reject(format.BadRow{Line: line, Text: []byte(totals), Err: e})
			return nil, nil
		}
	}
	return nil, r.file.explain(err)
}

// place returns where the last stretch that was read ends.
func (r *Reader) place() place {
	offset, line := r.Position()
	return place{r.start + offset, line}
}

// records returns the lines or the JSON values of the last stretch of a linesKind.
func (r *Reader) records() (records []format.Record) {
	o, text := &r.file.format, r.decoder.(*format.Decoder).Text()
	if o.Layout == format.Spread {
		return format.Objects(text, o.Layout, o.Recode)
	}
	n := 0
	for line := range strings.Lines(string(text)) {
		if !isBlank(line) {
			records = append(records, format.Record{Fields: []string{recoded(strings.TrimRight(line, "\r\n"), o.Recode)}, Line: n})
		}
		n++
	}
	return records
}

// Close releases the file.
func (r *Reader) Close() { r.close() }
