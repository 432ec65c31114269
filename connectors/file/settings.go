package file

import (
	"math"
	"slices"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/freshet-sql/freshet/connectors/format"
	"github.com/freshet-sql/freshet/connectors/option"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/planner"
)

const maxColumns = 1600

// optionNames are the options of any file. Only a query can also give its columns.
var optionNames = []string{
	"header", "skip", "footer", "format", "encoding", "delimiter", "quote", "escape", "null", "trim",
	"decimal", "date_order", "timezone",
}

// settings are a file's options. A zero value leaves the choice to the sample.
type settings struct {
	kind     string
	format   format.Options
	columns  []types.Field
	encoding encoding.Encoding
	spelling spelling

	header, hasHeader bool
	footer, hasFooter bool
	hasTrim           bool
	skip              int
	hasSkip           bool

	// partial is set if the file may lack some of the columns, and lenient if its bad
	// rows are set aside.
	partial, lenient bool
	// assign is what stands between an option's name and its value.
	assign string
}

func newSettings(assign string) *settings {
	return &settings{format: format.Options{Kind: format.CSV, Quote: '"', Loose: true}, assign: assign}
}

// parseSettings reads the options of a read_file.
func parseSettings(options []cql.Option, own []string) (*settings, error) {
	s := newSettings(" => ")
	return s, s.setAll(options, append([]string{"columns"}, optionNames...), own)
}

// takeSettings takes some options of a table or a source.
func takeSettings(set *option.Set, names ...string) *settings {
	var options []cql.Option
	for _, name := range names {
		if o, ok := set.Take(name); ok {
			options = append(options, o)
		}
	}
	s := newSettings(" = ")
	set.Fail(s.setAll(options, names, nil))
	return s
}

func (s *settings) setAll(options []cql.Option, known, own []string) error {
	for _, o := range options {
		switch {
		case slices.Contains(own, o.Name):
		case !slices.Contains(known, o.Name):
			return option.Unknown(o, "a file", slices.Concat(known, own))
		default:
			if err := s.set(o); err != nil {
				return sqlerr.From(err).At(o.ValueLoc.Pos())
			}
		}
	}
	if s.format.Escape == 0 {
		s.format.Escape = s.format.Quote
	}
	return nil
}

// worded returns a hint with its options written as the statement writes them.
func (s *settings) worded(hint string) string { return strings.ReplaceAll(hint, " => ", s.assign) }

func (s *settings) set(o cql.Option) (err error) {
	switch o.Name {
	case "columns":
		s.columns, err = parseColumns(o)
	case "header":
		s.hasHeader = true
		s.header, err = option.Bool(o)
	case "skip":
		var n int64
		n, err = option.Int(o, 0, math.MaxInt32)
		s.skip, s.hasSkip = int(n), true
	case "footer":
		s.hasFooter = true
		s.footer, err = option.Bool(o)
	case "trim":
		s.hasTrim = true
		s.format.Trim, err = option.Bool(o)
	case "format":
		if s.kind, err = option.OneOf(o, "auto", csvKind, jsonKind, parquetKind); s.kind == "auto" {
			s.kind = ""
		}
	case "encoding":
		s.encoding, err = parseEncoding(o)
	case "delimiter":
		s.format.Delimiter, err = character(o)
	case "quote":
		// No text has a zero byte, so that is the quote of a file without quotes.
		if s.format.Quote = 0; o.Value != "" {
			s.format.Quote, err = character(o)
		}
	case "escape":
		s.format.Escape, err = character(o)
	case "null":
		s.format.Null = o.Value
	case "decimal":
		s.spelling.decimal, err = option.OneOf(o, point, comma)
	case "date_order":
		s.spelling.order, err = option.OneOf(o, dayFirst, monthFirst)
	case "timezone":
		s.format.Time.Zone, err = datetime.LoadZone(o.Value)
	}
	return err
}

func character(o cql.Option) (byte, error) {
	switch {
	case o.Value == `\t`:
		return '\t', nil
	case len(o.Value) != 1:
		return 0, option.Invalid(o, "one ASCII character")
	}
	return o.Value[0], nil
}

func parseColumns(o cql.Option) ([]types.Field, error) {
	fields, err := fieldsOf(o.Value)
	if err != nil {
		// Its position is in the option's value, not in the statement.
		e := *sqlerr.From(err)
		e.Position, e.Where = o.ValueLoc.Pos(), "columns => "+cql.QuoteString(o.Value)
		return nil, &e
	}
	return fields, nil
}

func fieldsOf(list string) ([]types.Field, error) {
	defs, err := cql.ParseColumnDefs(list)
	if err != nil {
		return nil, err
	}
	if err := checkWidth(len(defs)); err != nil {
		return nil, err
	}
	fields := make([]types.Field, len(defs))
	for i, def := range defs {
		if slices.ContainsFunc(fields[:i], func(f types.Field) bool { return f.Name == def.Name }) {
			return nil, sqlerr.New(sqlerr.DuplicateColumn, "column %q specified more than once", def.Name)
		}
		fields[i].Name = def.Name
		if fields[i].Type, err = planner.Type(def.Type); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

func checkWidth(columns int) error {
	if columns > maxColumns {
		return sqlerr.New(sqlerr.TooManyColumns, "a file can have at most %d columns", maxColumns)
	}
	return nil
}
