// Package file reads a CSV file as a table, for read_file and read_stream. From
// the start of the file it works out what its options leave unsaid: the encoding,
// the delimiter, the header, and the columns' names, types and spellings. Where
// two readings are possible it returns an error that names the option which
// settles it. It is not API.
package file

import (
	"io"

	"github.com/freshet-sql/freshet/connectors/format"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// File is a file whose columns are known. It is safe for concurrent use.
type File struct {
	input  input
	offset int // of the first row in the decoded text
	format format.Options

	stored    []types.Field // as they lie in the file
	fields    []types.Field // as queries see them
	positions []int         // of fields in stored
}

// Open looks at the start of a file. It skips the options named in own, which are
// the caller's. A pipe may be opened many times, but read only once.
func Open(path string, options []cql.Option, own ...string) (*File, error) {
	s, err := parseSettings(options, own)
	if err != nil {
		return nil, err
	}
	f := &File{input: input{path: path, encoding: s.encoding}, format: s.format}
	f.format.Name = "file " + cql.QuoteString(path)
	sample, err := f.input.sample(s.columns == nil)
	if err != nil {
		return nil, err
	}
	if err := f.describe(sample, s); err != nil {
		e := sqlerr.From(err)
		if e.Where == "" {
			e = e.WithWhere("%s", f.format.Name)
		}
		return nil, e
	}
	return f, nil
}

// Fields returns the file's columns.
func (f *File) Fields() []types.Field { return f.fields }

// Read starts to read the given columns, from the first row.
func (f *File) Read(columns []int) (*Reader, error) {
	text, closer, err := f.input.open(f.offset)
	if err != nil {
		return nil, err
	}
	o := f.format
	o.Background, o.Keep = true, make([]int, len(columns))
	for i, c := range columns {
		o.Keep[i] = f.positions[c]
	}
	return &Reader{decoder: format.NewDecoder(text, f.stored, o), closer: closer, path: f.input.path}, nil
}

// Reader reads a file's rows in order.
type Reader struct {
	decoder *format.Decoder
	closer  io.Closer
	path    string
}

// Next returns some rows, or nil after the last. They are good until the next call.
func (r *Reader) Next() (*vec.Chunk, error) {
	rows, err := r.decoder.Next()
	if err == nil {
		return rows, nil
	}
	e := readError(r.path, err)
	switch {
	case e.Hint != "":
	case e.Code == sqlerr.CharacterNotInRepertoire:
		e = e.WithHint("Name the file's encoding, as in encoding => 'windows-1252'.")
	case e.Code == sqlerr.BadCopyFileFormat:
		e = e.WithHint("Each row needs one field for each column. Check its quotes, or give delimiter => ';', quote => '' or skip => the number of lines above the header.")
	}
	return nil, e
}

// Line returns the line on which row i of the last chunk starts.
func (r *Reader) Line(i int) int64 { return r.decoder.Line(i) }

// Close releases the file.
func (r *Reader) Close() { _ = r.closer.Close() }
