package file

import (
	"cmp"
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
		return types.Null, sqlerr.New(sqlerr.InvalidTextRepresentation, "%q is not of type %s, as the rest of its column is", text, r.typ)
	}
	if r.typ.Base() != types.Timestamp || !namesZone(plain) {
		return types.ParseIn(buf, r.typ, []byte(plain), r.time)
	}
	// SQL's input would drop the offset, and so make one instant two different times.
	v, err := types.ParseIn(buf, types.TimestampTZ, []byte(plain), r.time)
	if err != nil {
		return v, err
	}
	return types.Fit(buf, r.typ, types.IntValue(r.time.Zone.ToLocal(v.Word)), false)
}

// namesZone reports whether an offset from UTC follows a time of day.
func namesZone(text string) bool {
	_, rest, _ := strings.Cut(text, ":")
	return strings.ContainsAny(rest, "+-Zz") || strings.HasSuffix(rest, "UTC") || strings.HasSuffix(rest, "GMT")
}

// infer sets the type to the narrowest that holds the values, and reports whether
// that is other than text.
func (r *reading) infer(values []value) bool {
	last, rewrite := "", r.number
	if r.order != "" {
		rewrite = r.date
	}
	for _, v := range values {
		plain, ok := rewrite(v.text)
		if ok && r.shape.isDate() && differsInDigits(plain, last) {
			continue
		}
		last = plain
		if r.shape = r.shape.with(shapeOf(plain)); !ok || r.shape == textShape || r.shape.isDate() != (r.order != "") {
			return false
		}
	}
	r.typ = shapeTypes[r.shape]
	return r.shape != noShape
}

// fits reports whether a value is one of the type.
func (r reading) fits(v value) bool {
	plain, err := r.rewrite(r.typ, v.text)
	if err == nil {
		_, err = types.ParseIn(nil, r.typ, []byte(plain), r.time)
	}
	return err == nil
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
			if s.spelling.allows(sp) && (t != types.Unknown || r.infer(values)) && isDate(r.typ) == (sp.order != "") {
				g.readings = append(g.readings, r)
			}
		}
		if values := g.narrow(values, t != types.Unknown); len(g.readings) > 0 {
			g.compare(values, s.spelling)
			return g
		}
	}
	return guess{}
}

func isDate(t types.Type) bool { return t.Category() == 'D' && t.Kind != types.KindTime }

// narrow drops the readings that some value does not fit, and returns the values that
// count. If the type is given, those that fit none are bad rows, and show nothing. Nor
// does a stray value in the other spelling.
func (g *guess) narrow(values []value, given bool) (good []value) {
	misfits := make([]int, len(g.readings))
	for _, v := range values {
		fitting := 0
		for i, r := range g.readings {
			if r.fits(v) {
				fitting++
			} else {
				misfits[i]++
			}
		}
		if fitting > 0 {
			good = append(good, v)
		}
	}
	allowed, all := 0, g.readings
	if given && len(misfits) > 0 {
		allowed = slices.Min(misfits)
	}
	g.readings = nil
	for i, r := range all {
		if misfits[i] == allowed {
			g.readings = append(g.readings, r)
		}
	}
	return good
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
	a, b := g.readings[0], g.readings[1]
	for i, v := range values {
		x, _ := a.rewrite(a.typ, v.text)
		y, _ := b.rewrite(b.typ, v.text)
		if x == y {
			continue
		}
		if _, err := given.rewrite(a.typ, v.text); err != nil || a.order == "" || !a.fits(v) || !b.fits(v) {
			g.differ = &values[i]
			return
		}
	}
	a.spelling = given
	g.readings = []reading{a}
}

// shown returns the spelling that some columns show, where they agree.
func shown(guesses []guess) (s spelling) {
	seen := map[spelling]bool{}
	for _, g := range guesses {
		if g.telling {
			seen[g.readings[0].spelling] = true
		}
	}
	switch hasPoint, hasComma := seen[spelling{decimal: point}], seen[spelling{decimal: comma}]; {
	case hasPoint && hasComma:
		s.decimal = either
	case hasPoint:
		s.decimal = point
	case hasComma:
		s.decimal = comma
	}
	switch hasDay, hasMonth := seen[spelling{order: dayFirst}], seen[spelling{order: monthFirst}]; {
	case hasDay && !hasMonth:
		s.order = dayFirst
	case hasMonth && !hasDay:
		s.order = monthFirst
	}
	return s
}

// settle chooses between two readings by how the file is spelt.
func (g guess) settle(file spelling) (reading, *sqlerr.Error) {
	a, b := g.readings[0], g.readings[len(g.readings)-1]
	switch {
	case g.telling:
		return a, nil
	case g.differ == nil:
		a.spelling = file
		return a, nil
	case a.order != "" && file.order == "":
		return a, ambiguousDate(g.differ.text)
	case a.order != "" && file.order == b.order, a.order == "" && file.decimal == b.decimal:
		return b, nil
	case a.order != "" || file.decimal == a.decimal:
		return a, nil
	case file.decimal == "" && !strings.Contains(g.differ.text, comma):
		a.decimal = "" // 1.234 is thousands only where a comma is the decimal mark
		return a, nil
	}
	return a, ambiguousNumber(g.differ.text)
}

// typeColumns sets the types that are not known, and how to parse each column, from
// the sample's values of each. With allQuoted, a quoted field can be a null.
func (f *File) typeColumns(values [][]value, allQuoted bool) error {
	s := f.settings
	guesses := make([]guess, len(f.stored))
	for _, p := range f.positions {
		if t := f.stored[p].Type; t == types.Unknown || hasSpellings(t) {
			// Such a value is an error in a column of numbers, and must not make it text.
			values[p] = slices.DeleteFunc(values[p], func(v value) bool { return isDisguised(v.text) })
			guesses[p] = guessColumn(values[p], t, s)
		}
	}
	file := shown(guesses)
	file = spelling{cmp.Or(s.spelling.decimal, file.decimal), cmp.Or(s.spelling.order, file.order)}
	if file.decimal == "" && f.format.Delimiter == ';' {
		file.decimal = either
	}
	f.format.Columns = make([]format.Column, len(f.stored))
	for _, p := range f.positions {
		field, c := &f.stored[p], &f.format.Columns[p]
		r := reading{spelling: file, typ: cmp.Or(field.Type, types.Text), time: s.format.Time}
		if g := guesses[p]; len(g.readings) > 0 {
			var err *sqlerr.Error
			if r, err = g.settle(file); err != nil {
				f.undecided = true
				return err.WithWhere("%s, line %d, column %s", f.format.Name, f.lineOf(g.differ.line), field.Name)
			}
		}
		if isDate(r.typ) && r.order == "" && len(values[p]) > 0 && needsOrder(values[p][0].text) {
			f.undecided = true // so far each day is the number of its month
		}
		field.Type, c.ForceNull = r.typ, allQuoted || r.typ.Category() != 'S'
		if hasSpellings(r.typ) || r.typ == types.Bool {
			c.Parse = f.parser(p, r)
			c.AlwaysParse = r.typ.Category() == 'N' && !r.typ.IsInteger() && (r.decimal == comma || r.decimal == either)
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
		if isDate(r.typ) && e.Hint == "" && numberShape(text) != textShape {
			e = e.WithHint("A number is not a date. Read it as a number and convert it: to_timestamp(n) for seconds since 1970, or date '1899-12-30' + n for a spreadsheet's days.")
		}
		return v, e.WithHint("%s", f.settings.worded(e.Hint))
	}
}

// widened returns the file's columns as the option columns lists them, with one
// changed to a type that is wider, or else to text.
func (f *File) widened(column int, wider types.Type) string {
	if wider == f.stored[column].Type {
		wider = types.Text
	}
	fields := slices.Clone(f.stored)
	fields[column].Type = wider
	return columnList(fields)
}
