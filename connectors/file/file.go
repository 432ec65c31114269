// Package file reads CSV, JSON and Parquet files, for read_file and read_stream, for
// tables and sources, and for COPY. From the start of a file it works out what its
// options leave unsaid: the format, the encoding, the delimiter, the header, and the
// columns' names, types and spellings. Where two readings are possible it returns an
// error that names the option which settles it. It is not API.
package file

import (
	"github.com/freshet-sql/freshet/connectors/format"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

// File is a file whose columns are known. It is safe for concurrent use.
type File struct {
	settings *settings
	input    input
	parquet  bool
	offset   int // of the header or the first row, in the decoded text
	format   format.Options

	stored    []types.Field // as they lie in the file
	fields    []types.Field // as queries see them
	positions []int         // of fields in stored

	// undecided is set if more of the file could show how it spells dates or numbers.
	undecided bool
	// sampled is set if the sample was not the whole file.
	sampled bool
	// notes say where its columns and the given ones do not match.
	notes []string
}

// Open looks at the start of a file. It skips the options named in own, which are
// the caller's. A pipe may be opened many times, but read only once.
func Open(path string, options []cql.Option, own ...string) (*File, error) {
	s, err := parseSettings(options, own)
	if err != nil {
		return nil, err
	}
	return s.openPath(path)
}

func (s *settings) openPath(path string) (*File, error) {
	in, err := inputAt(path)
	if err != nil {
		return nil, err
	}
	// A feed whose columns are given need not wait for a full sample.
	in.slow = in.pipe != nil && s.columns != nil
	return s.open(in)
}

// open describes an input from a sample, which it enlarges while that leaves a doubt.
func (s *settings) open(in input) (*File, error) {
	size := smallSample
	if s.columns == nil {
		size = largeSample
	}
	for in.encoding = s.encoding; ; size = min(8*size, largestSample) {
		f := &File{settings: s, input: in, format: s.format}
		f.format.Name = in.name
		sample, err := f.input.sample(size)
		if err == nil {
			err = f.describe(sample)
		}
		if f.undecided && !sample.whole && !in.slow && size < largestSample {
			continue
		}
		if err != nil {
			return nil, f.explain(err)
		}
		for _, p := range f.positions {
			f.fields = append(f.fields, f.stored[p])
		}
		f.sampled = !sample.whole
		return f, nil
	}
}

// describe works out how to read the file.
func (f *File) describe(sample sample) (err error) {
	kind := f.settings.kind
	if kind == "" {
		if kind, err = kindOf(f.input.path, sample.text); err != nil {
			return err
		}
	}
	if f.parquet = kind == parquetKind; f.parquet {
		return f.describeParquet()
	}
	if kind != csvKind {
		f.format.Kind = format.JSON
	}
	if err := f.trimSample(&sample); err != nil {
		return err
	}
	if f.input.encoding == nil {
		if f.format.Recode, err = recoder(sample); err != nil {
			return err
		}
	}
	switch kind {
	case jsonKind:
		return f.describeJSON(sample)
	case linesKind:
		if f.format.Unparsed = true; spreadJSON.Match(sample.text) {
			f.format.Layout = format.LayoutOf(sample.text)
		}
		return nil
	}
	return f.describeCSV(sample)
}

// explain says which file an error is about, and what may mend it.
func (f *File) explain(err error) *sqlerr.Error {
	e := *readError(f.input.name, err)
	if e.Where == "" && e.Code != sqlerr.IOError {
		e.Where = f.input.name
	}
	switch {
	case e.Hint != "" || f.parquet:
	case e.Code == sqlerr.CharacterNotInRepertoire:
		e.Hint = "Name the file's encoding, " + someEncodings
	case e.Code == sqlerr.BadCopyFileFormat && f.format.Kind == format.CSV:
		e.Hint = "Each row needs one field for each column. Check its quotes, or give delimiter => ';', quote => '' or skip => the number of lines above the header."
	}
	e.Hint = f.settings.worded(e.Hint)
	return &e
}

// Fields returns the file's columns. If they were given, it leaves out those that the
// file lacks and may lack.
func (f *File) Fields() []types.Field { return f.fields }

// Read starts to read the given columns, from the first row.
func (f *File) Read(columns []int) (*Reader, error) {
	o := f.format
	o.Background = true
	return f.read(append([]int{}, columns...), o, place{})
}
