package script

import (
	"errors"

	"github.com/freshet-sql/freshet/connectors/format"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Format is a way of printing rows. A pointer to one is a flag's value.
type Format string

// The formats.
const (
	Table Format = "table" // aligned, as psql prints
	CSV   Format = "csv"   // with a header line
	JSON  Format = "json"  // an object on each line
)

func (f *Format) String() string { return string(*f) }

// Type names the value in help.
func (f *Format) Type() string { return "FORMAT" }

// Set chooses a format by its name.
func (f *Format) Set(name string) error {
	if *f = Format(name); *f != Table && *f != CSV && *f != JSON {
		return errors.New("expected table, csv or json")
	}
	return nil
}

// layout turns one result's rows into text.
type layout interface {
	// add takes rows, and reports whether they should be printed at once.
	add(rows *vec.Chunk) bool
	// take appends the text of the rows added since the last call. interrupted
	// says that something else has been printed since; final, that no more come.
	take(dst []byte, interrupted, final bool) []byte
	// gap returns what sets an unfinished result apart from other output.
	gap() string
}

func (f Format) layout(columns []types.Field, env *funcs.Env) layout {
	switch f {
	case CSV:
		o := format.Defaults(format.CSV)
		o.Header = format.HeaderLine
		return newEncoded(columns, o, env)
	case JSON:
		return newEncoded(columns, format.Defaults(format.JSON), env)
	default:
		return newTable(columns, env)
	}
}

func copyLayout(options []cql.Option, columns []types.Field, env *funcs.Env) (layout, error) {
	o, err := format.CopyOptions(options, false, "", columns)
	if err != nil {
		return nil, err
	}
	return newEncoded(columns, o, env), nil
}

// encoded is a layout in one of COPY's formats.
type encoded struct {
	encoder *format.Encoder
	text    []byte
}

func newEncoded(columns []types.Field, o format.Options, env *funcs.Env) *encoded {
	o.Time.Zone = datetime.FromLocation(env.Location())
	encoder := format.NewEncoder(columns, o)
	return &encoded{encoder, encoder.AppendHeader(nil)}
}

func (e *encoded) add(rows *vec.Chunk) bool {
	for i := range rows.N {
		e.text = e.encoder.AppendRow(e.text, rows, i)
	}
	return true
}

func (*encoded) gap() string { return "" }

func (e *encoded) take(dst []byte, _, final bool) []byte {
	dst, e.text = append(dst, e.text...), e.text[:0]
	if final {
		dst = e.encoder.AppendTrailer(dst)
	}
	return dst
}
