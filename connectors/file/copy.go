package file

import (
	"io"
	"os"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/connectors/format"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

// Copy is the options of a COPY FROM whose data is read as a file is.
type Copy struct{ settings *settings }

// IsCopy reports whether the options of a COPY FROM name a format of this package.
func IsCopy(options []cql.Option) bool {
	return slices.ContainsFunc(options, func(o cql.Option) bool {
		return o.Name == "format" && slices.Contains([]string{"auto", jsonKind, parquetKind}, strings.ToLower(o.Value))
	})
}

// NewCopy checks the options of a COPY of some columns, less those named in own. With
// partial, the data need not have them all.
func NewCopy(options []cql.Option, columns []types.Field, partial bool, own ...string) (*Copy, error) {
	s := newSettings(" ")
	s.columns, s.partial = columns, partial
	return &Copy{s}, s.setAll(options, optionNames, own)
}

// Binary reports whether the data may have bytes that text does not.
func (c *Copy) Binary() bool { return c.settings.kind != jsonKind || c.settings.encoding != nil }

// Read looks at the start of the data, and returns the columns that it has and their
// reader. Of o it uses Name, Time, Reject and ReadAhead. It tells notify of columns that
// do not match.
func (c *Copy) Read(data io.Reader, o format.Options, notify func(...sqlerr.Notice)) ([]types.Field, *Reader, error) {
	s := c.settings
	if s.format.Time.Zone != nil {
		o.Time.Zone = s.format.Time.Zone
	}
	s.format.Time, s.lenient = o.Time, o.Reject != nil
	in := input{name: o.Name, pipe: &pipe{file: io.NopCloser(data)}, slow: !o.ReadAhead, marked: true}
	if file, ok := data.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			in = input{name: o.Name, path: file.Name(), opened: io.NewSectionReader(file, 0, info.Size())}
		}
	}
	f, err := s.open(in)
	if err != nil {
		return nil, nil, err
	}
	for _, note := range f.notes {
		notify(sqlerr.Notice{Code: sqlerr.SuccessfulCompletion, Message: note})
	}
	f.format.ReadAhead, f.format.Reject = o.ReadAhead, o.Reject
	r, err := f.read(nil, f.format, place{})
	return f.fields, r, err
}
