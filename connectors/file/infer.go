package file

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/connectors/format"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
)

// value is one field of the sample.
type value struct {
	text string
	line int
}

// valuesOf returns a column's values, less its nulls.
func valuesOf(rows []format.Record, column int, null string) []value {
	var values []value
	for _, r := range rows {
		if column < len(r.Fields) && !r.Broken && r.Fields[column] != null && !isMissing(r.Fields[column]) {
			values = append(values, value{strings.TrimSpace(r.Fields[column]), r.Line})
		}
	}
	return values
}

// reading is one way to read a column.
type reading struct {
	spelling
	typ   types.Type
	shape shape // noShape if the type is given
	time  datetime.Context
}

// parse reads one value that is not null.
func (r reading) parse(buf []byte, text string) (types.Value, error) {
	plain, err := r.rewrite(r.typ, text)
	if err != nil {
		return types.Null, err
	}
	if r.shape != noShape && r.shape.with(shapeOf(plain)) != r.shape {
		return types.Null, sqlerr.New(sqlerr.InvalidTextRepresentation, "%q is not of type %s, as the first rows of its column are", text, r.typ)
	}
	return types.ParseIn(buf, r.typ, []byte(plain), r.time)
}

// infer sets the type to the narrowest that holds the values, and reports whether
// that is other than text.
func (r *reading) infer(values []value) bool {
	for _, v := range values {
		plain, ok := r.number(v.text)
		if r.order != "" {
			plain, ok = r.date(v.text)
		}
		if r.shape = r.shape.with(shapeOf(plain)); !ok || r.shape == textShape {
			return false
		}
	}
	r.typ = shapeTypes[r.shape]
	return r.shape != noShape
}

// fits reports whether every value is a value of the type.
func (r reading) fits(values []value) bool {
	return !slices.ContainsFunc(values, func(v value) bool {
		plain, err := r.rewrite(r.typ, v.text)
		if err == nil {
			_, err = types.ParseIn(nil, r.typ, []byte(plain), r.time)
		}
		return err != nil
	})
}

// guess is the readings that fit a column's sample: none for text, and two if they
// differ on a value.
type guess struct {
	readings []reading
	differ   *value
	// telling is set if the sample rules out the other decimal mark or order.
	telling bool
}

// guessColumn tries each spelling that the options allow. The type is Unknown unless given.
func guessColumn(values []value, t types.Type, s *settings) guess {
	for _, pair := range [][2]spelling{{{decimal: point}, {decimal: comma}}, {{order: dayFirst}, {order: monthFirst}}} {
		var g guess
		for _, sp := range pair {
			r := reading{spelling: sp, typ: t, time: s.format.Time}
			if !s.spelling.allows(sp) || t == types.Unknown && !r.infer(values) {
				continue
			}
			if isDate := r.typ.Category() == 'D' && r.typ.Kind != types.KindTime; isDate == (sp.order != "") && r.fits(values) {
				g.readings = append(g.readings, r)
			}
		}
		if len(g.readings) > 0 {
			g.compare(values, s.spelling)
			return g
		}
	}
	return guess{}
}

func (s spelling) allows(t spelling) bool {
	return (s.decimal == "" || t.decimal == "" || s.decimal == t.decimal) && (s.order == "" || t.order == "" || s.order == t.order)
}

// compare finds a value on which two readings differ. If there is none, the sample
// says nothing of the spelling, and one reading is left that assumes nothing.
func (g *guess) compare(values []value, given spelling) {
	if g.telling = len(g.readings) == 1; g.telling {
		return
	}
	a, b, needed := g.readings[0], g.readings[1], false
	for i, v := range values {
		x, _ := a.rewrite(a.typ, v.text)
		y, _ := b.rewrite(b.typ, v.text)
		z, err := given.rewrite(a.typ, v.text)
		if x != y && (err != nil || a.order == "") {
			g.differ = &values[i]
			return
		}
		needed = needed || err != nil || x != z
	}
	if !needed {
		a.spelling = given
	}
	g.readings = []reading{a}
}

// settle chooses between two readings by how the file's other columns are spelt.
func (g guess) settle(others []guess, delimiter byte) (reading, *sqlerr.Error) {
	if g.differ == nil {
		return g.readings[0], nil
	}
	seen := func(r reading) bool {
		return slices.ContainsFunc(others, func(o guess) bool { return o.telling && o.readings[0].spelling == r.spelling })
	}
	a, b := g.readings[0], g.readings[1]
	switch {
	case seen(a) && !seen(b):
		return a, nil
	case seen(b) && !seen(a):
		return b, nil
	case a.order != "":
		return a, ambiguousDate(g.differ.text)
	case !seen(b) && delimiter != ';' && !strings.Contains(g.differ.text, comma):
		return a, nil // 1.234 is thousands only where a comma is the decimal mark
	}
	return a, ambiguousNumber(g.differ.text)
}

// typeColumns sets the types that are not given, and how to parse each column.
func (f *File) typeColumns(rows []format.Record, s *settings) error {
	guesses := make([]guess, len(f.stored))
	for _, p := range f.positions {
		t := types.Unknown
		if s.columns != nil {
			t = f.stored[p].Type
		}
		if t == types.Unknown || hasSpellings(t) {
			guesses[p] = guessColumn(valuesOf(rows, p, f.format.Null), t, s)
		}
	}
	// A program that quotes every field has no other way to write a null.
	allQuoted := len(rows) > 0 && !slices.ContainsFunc(rows, func(r format.Record) bool { return r.Quoted < len(r.Fields) })
	f.format.Columns = make([]format.Column, len(f.stored))
	for _, p := range f.positions {
		field, c := &f.stored[p], &f.format.Columns[p]
		r := reading{spelling: s.spelling, typ: field.Type, time: s.format.Time}
		if g := guesses[p]; len(g.readings) > 0 {
			var err *sqlerr.Error
			if r, err = g.settle(guesses, f.format.Delimiter); err != nil {
				return err.WithWhere("%s, line %d, column %s", f.format.Name, f.format.LinesBefore+int64(g.differ.line)+1, field.Name)
			}
		}
		field.Type, c.ForceNull = r.typ, allQuoted || r.typ.Category() != 'S'
		if hasSpellings(r.typ) || r.typ == types.Bool {
			c.Parse, c.AlwaysParse = f.parser(p, r), r.decimal == comma
		}
	}
	return nil
}

func hasSpellings(t types.Type) bool { return t.Category() == 'N' || t.Category() == 'D' }

func (f *File) parser(column int, r reading) func(buf, text []byte) (types.Value, error) {
	return func(buf, field []byte) (types.Value, error) {
		text := strings.TrimSpace(string(field))
		if isMissing(text) {
			return types.Null, nil
		}
		v, err := r.parse(buf, text)
		if err == nil {
			return v, nil
		}
		if err := types.CheckText(field); err != nil {
			return v, err
		}
		e := sqlerr.From(err)
		if r.shape != noShape && e.Hint == "" {
			e = e.WithHint("Give the types: columns => %s.", cql.QuoteString(f.widened(column, shapeTypes[r.shape.with(shapeOf(text))])))
		}
		return v, e
	}
}

// widened returns the file's columns as the option columns lists them, with one
// changed to a type that is wider, or else to text.
func (f *File) widened(column int, wider types.Type) string {
	if wider == f.stored[column].Type {
		wider = types.Text
	}
	list := make([]string, len(f.stored))
	for i, field := range f.stored {
		if i == column {
			field.Type = wider
		}
		list[i] = cql.QuoteIdent(field.Name) + " " + field.Type.Name()
	}
	return strings.Join(list, ", ")
}
