package format

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/connectors/option"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

var copyOptionNames = []string{
	"format", "header", "delimiter", "null", "quote", "escape",
	"force_quote", "force_null", "force_not_null", "encoding", "freeze",
}

// CopyOptions checks the options of a COPY of some fields from or to a relation.
// It skips the options named in own, which are the caller's.
func CopyOptions(options []cql.Option, from bool, relation string, fields []types.Field, own ...string) (Options, error) {
	kind, err := copyKind(options)
	if err != nil {
		return Options{}, err
	}
	c := copyOptions{Options: Defaults(kind), from: from, fields: fields}
	c.Name, c.Columns = "COPY "+relation, make([]Column, len(fields))
	for _, o := range options {
		switch {
		case slices.Contains(own, o.Name):
		case !slices.Contains(copyOptionNames, o.Name):
			return Options{}, sqlerr.New(sqlerr.SyntaxError, "option %q not recognized", o.Name).
				Suggest(o.Name, slices.Concat(copyOptionNames, own)).At(o.Pos())
		default:
			if err := c.set(o); err != nil {
				return Options{}, sqlerr.From(err).At(o.Pos())
			}
		}
	}
	if !c.hasEscape {
		c.Escape = c.Quote
	}
	return c.Options, c.Check()
}

func copyKind(options []cql.Option) (Kind, error) {
	i := slices.IndexFunc(options, func(o cql.Option) bool { return o.Name == "format" })
	if i < 0 {
		return Text, nil
	}
	switch strings.ToLower(options[i].Value) {
	case "text":
		return Text, nil
	case "csv":
		return CSV, nil
	case "binary":
		return Binary, nil
	case "json":
		return JSON, nil
	}
	return 0, sqlerr.New(sqlerr.InvalidParameterValue, "COPY format %q not recognized", options[i].Value).
		WithHint("The formats are text, csv, binary and json, and for COPY FROM also auto and parquet.").At(options[i].Pos())
}

type copyOptions struct {
	Options
	from      bool
	fields    []types.Field
	hasEscape bool
}

func (c *copyOptions) set(o cql.Option) (err error) {
	if err := c.checkApplies(o.Name); err != nil {
		return err
	}
	switch o.Name {
	case "header":
		return c.setHeader(o)
	case "delimiter":
		c.Delimiter, err = oneByte(o)
	case "null":
		c.Null = o.Value
	case "quote":
		c.Quote, err = oneByte(o)
	case "escape":
		c.hasEscape = true
		c.Escape, err = oneByte(o)
	case "force_quote":
		return c.force(o, func(c *Column) { c.ForceQuote = true })
	case "force_null":
		return c.force(o, func(c *Column) { c.ForceNull = true })
	case "force_not_null":
		return c.force(o, func(c *Column) { c.ForceNotNull = true })
	case "encoding":
		if !slices.Contains([]string{"utf8", "utf-8", "unicode", "sql_ascii"}, strings.ToLower(o.Value)) {
			return sqlerr.Unsupported("COPY in an encoding other than UTF8", "Convert the data first, or use read_file(path, encoding => ...).")
		}
	case "freeze":
		_, err = option.Bool(o)
	}
	return err
}

// checkApplies refuses an option that means nothing in this format or direction.
func (c *copyOptions) checkApplies(name string) error {
	forces, spaced := strings.HasPrefix(name, "force_"), strings.ReplaceAll(name, "_", " ")
	switch {
	case c.Kind == Binary && (name == "delimiter" || name == "null"):
		return sqlerr.New(sqlerr.SyntaxError, "cannot specify %s in BINARY mode", strings.ToUpper(name))
	case c.Kind == JSON && (name == "delimiter" || name == "null" || name == "header"):
		return sqlerr.New(sqlerr.SyntaxError, "cannot specify %s in JSON mode", strings.ToUpper(name))
	case c.Kind != CSV && (forces || name == "quote" || name == "escape"):
		return sqlerr.New(sqlerr.FeatureNotSupported, "COPY %s available only in CSV mode", spaced).WithHint("Add FORMAT csv.")
	case c.from && name == "force_quote":
		return sqlerr.New(sqlerr.FeatureNotSupported, "COPY force quote only available using COPY TO")
	case !c.from && forces && name != "force_quote":
		return sqlerr.New(sqlerr.FeatureNotSupported, "COPY %s only available using COPY FROM", spaced)
	}
	return nil
}

func (c *copyOptions) setHeader(o cql.Option) error {
	on, err := option.Bool(o)
	switch {
	case strings.EqualFold(o.Value, "match") && !c.from:
		return sqlerr.New(sqlerr.FeatureNotSupported, `cannot use "match" with HEADER in COPY TO`)
	case strings.EqualFold(o.Value, "match"):
		c.Header = HeaderMatch
	case err != nil:
		return sqlerr.New(sqlerr.SyntaxError, `header requires a Boolean value or "match"`)
	case on:
		c.Header = HeaderLine
	}
	if c.Kind == Binary && c.Header != NoHeader {
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot specify HEADER in BINARY mode")
	}
	return nil
}

func oneByte(o cql.Option) (byte, error) {
	if len(o.Value) != 1 {
		return 0, sqlerr.New(sqlerr.FeatureNotSupported, "COPY %s must be a single one-byte character", o.Name).
			WithHint(`A tab is written E'\t'.`)
	}
	return o.Value[0], nil
}

func (c *copyOptions) force(o cql.Option, mark func(*Column)) error {
	if o.Value == "*" {
		for i := range c.Columns {
			mark(&c.Columns[i])
		}
		return nil
	}
	if len(o.List) == 0 {
		return sqlerr.New(sqlerr.InvalidParameterValue, "argument to option %q must be a list of column names", o.Name)
	}
	for _, name := range o.List {
		i := slices.IndexFunc(c.fields, func(f types.Field) bool { return f.Name == name.Name })
		if i < 0 {
			return sqlerr.New(sqlerr.InvalidColumnReference, "%s column %q not referenced by COPY", strings.ToUpper(o.Name), name.Name).At(name.Pos())
		}
		mark(&c.Columns[i])
	}
	return nil
}

// Check returns an error if the delimiter, the quote and the null string could be
// taken for each other or for the end of a line.
func (o *Options) Check() error {
	switch {
	case o.Delimiter == '\n' || o.Delimiter == '\r':
		return sqlerr.New(sqlerr.InvalidParameterValue, "COPY delimiter cannot be newline or carriage return")
	case strings.ContainsAny(o.Null, "\r\n"):
		return sqlerr.New(sqlerr.InvalidParameterValue, "COPY null representation cannot use newline or carriage return")
	case o.Kind == Text && strings.IndexByte(`\.abcdefghijklmnopqrstuvwxyz0123456789`, o.Delimiter) >= 0:
		return sqlerr.New(sqlerr.InvalidParameterValue, `COPY delimiter cannot be "%c"`, o.Delimiter)
	case strings.IndexByte(o.Null, o.Delimiter) >= 0:
		return sqlerr.New(sqlerr.FeatureNotSupported, "COPY delimiter must not appear in the NULL specification")
	case o.Kind != CSV:
		return nil
	case o.Delimiter == o.Quote:
		return sqlerr.New(sqlerr.InvalidParameterValue, "COPY delimiter and quote must be different")
	case isLineBreak(o.Quote) || isLineBreak(o.Escape):
		return sqlerr.New(sqlerr.InvalidParameterValue, "COPY quote and escape cannot be newline or carriage return")
	case strings.IndexByte(o.Null, o.Quote) >= 0:
		return sqlerr.New(sqlerr.FeatureNotSupported, "CSV quote character must not appear in the NULL specification")
	}
	return nil
}
