package file

import (
	"bytes"
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/connectors/format"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

const (
	delimiters = ",;\t|"
	// layoutRows is the number of rows that decide the delimiter and the header.
	layoutRows = 200
)

var (
	// separatorLine is how a file tells spreadsheets its delimiter.
	separatorLine = regexp.MustCompile(`^"?sep=([[:punct:]\t])"?[\r\n]`)
	lineBreak     = regexp.MustCompile(`\r\n?|\n`)
	looseComma    = regexp.MustCompile(`(^|\D),|,(\D|$)`)
)

// describeCSV works out the syntax, the header and the columns.
func (f *File) describeCSV(sample sample) error {
	s := f.settings
	if err := f.chooseSyntax(sample); err != nil {
		return err
	}
	if last := f.lastLine(sample.text); sample.whole && last > 0 && f.isTotals(sample.text[last:]) {
		if !s.lenient {
			return totalsError(f.lineOf(len(lineBreak.FindAllIndex(sample.text[:last], -1))))
		}
		sample.text = sample.text[:last]
	}
	header, rows, err := f.findHeader(sample, s)
	if err != nil {
		return err
	}
	names := make([]string, tableWidth(header, rows))
	if err := checkWidth(len(names)); err != nil {
		return err
	}
	copy(names, header)
	switch f.nameColumns(names); {
	case s.columns != nil:
		err = f.placeColumns(header)
	case len(names) == 0:
		err = errEmpty
	}
	if err == nil && header != nil {
		err = f.checkUnits(rows[:min(len(rows), layoutRows)])
	}
	if err != nil {
		return err
	}
	values := make([][]value, len(f.stored))
	for _, p := range f.positions {
		values[p] = valuesOf(rows, p, f.format.Null)
	}
	// A program that quotes every field has no other way to write a null.
	return f.typeColumns(values, len(rows) > 0 && !slices.ContainsFunc(rows, func(r format.Record) bool { return r.Quoted < len(r.Fields) }))
}

// lineOf returns the number in the file of a line of the sample.
func (f *File) lineOf(line int) int64 { return f.format.LinesBefore + int64(line) + 1 }

// checkUnits refuses a row of units below the header, where it would pass for data.
// Words above given types do not, so they are left to fail as any bad row does.
func (f *File) checkUnits(rows []format.Record) error {
	if len(rows) < 2 || len(rows[0].Fields) < 2 || f.settings.hasSkip {
		return nil
	}
	first := rows[0].Fields
	dashes := !slices.ContainsFunc(first, func(field string) bool { return !isBlank(field) && strings.TrimSpace(field) != "-" })
	if dashes || f.settings.columns == nil && len(rows) > 2 && !slices.ContainsFunc(first, looksTyped) && namesTypedColumn(rows) {
		line := f.lineOf(rows[0].Line)
		return sqlerr.New(sqlerr.BadCopyFileFormat, "line %d looks like a second header, such as a row of units", line).
			WithHint("To leave out both, give header => false, skip => %d. If it is data, give skip => %d.", line, f.format.LinesBefore)
	}
	return nil
}

// records returns the sample's rows that are not blank.
func (s sample) records(limit int, o format.Options) []format.Record {
	rows := slices.DeleteFunc(format.Records(s.text, s.whole, limit, o), func(r format.Record) bool { return filled(r) == 0 })
	for _, r := range rows {
		for i, field := range r.Fields {
			r.Fields[i] = recoded(field, o.Recode)
		}
	}
	return rows
}

func isBlank(field string) bool { return strings.TrimSpace(field) == "" }

// filled counts the fields of r that are not blank.
func filled(r format.Record) int {
	n := 0
	for _, field := range r.Fields {
		if !isBlank(field) {
			n++
		}
	}
	return n
}

// reach counts the fields of r up to the last that is not blank.
func reach(r format.Record) int {
	n := len(r.Fields)
	for n > 0 && isBlank(r.Fields[n-1]) {
		n--
	}
	return n
}

// usualWidth returns the commonest number of fields, and how many rows have it.
func usualWidth(rows []format.Record) (width, count int) {
	counts := map[int]int{}
	for _, r := range rows {
		if n := len(r.Fields); !r.Broken {
			if counts[n]++; counts[n] > count || counts[n] == count && n > width {
				width, count = n, counts[n]
			}
		}
	}
	return width, count
}

func (f *File) chooseSyntax(s sample) (err error) {
	o, columns := &f.format, len(f.settings.columns)
	if o.Delimiter == 0 {
		o.Delimiter, err = chooseDelimiter(s, *o, columns)
	}
	if o.Delimiter == 0 && err == nil && columns > 2 {
		o.Delimiter, err = chooseDelimiter(s, *o, 2) // the file lacks some
	}
	if err != nil {
		return err
	}
	if o.Delimiter = cmp.Or(o.Delimiter, ','); !f.settings.hasTrim {
		o.Trim = isPadded(s.records(layoutRows, *o))
	}
	return o.Check()
}

// chooseDelimiter returns the delimiter that gives the most rows the same fields, or 0
// if none gives them enough.
func chooseDelimiter(s sample, o format.Options, columns int) (byte, error) {
	var best []byte
	most := 0
	for _, o.Delimiter = range []byte(delimiters) {
		rows := s.records(layoutRows, o)
		switch width, count := usualWidth(rows); {
		case width < max(columns, 2) || count < most:
		case count > most:
			best, most = []byte{o.Delimiter}, count
		default:
			best = append(best, o.Delimiter)
		}
	}
	// Commas that only ever stand between digits are part of numbers.
	if len(best) > 1 && best[0] == ',' && !looseComma.Match(bytes.TrimSuffix(s.text, []byte(","))) {
		best = best[1:]
	}
	switch len(best) {
	case 0:
		return 0, nil
	case 1:
		return best[0], nil
	}
	return 0, sqlerr.New(sqlerr.BadCopyFileFormat, "cannot tell whether %q or %q separates the fields", best[0], best[1]).
		WithHint("Give delimiter => %q or delimiter => %q.", best[0], best[1])
}

// isPadded reports whether spaces stand beside the delimiters as a rule.
func isPadded(rows []format.Record) bool {
	padded, all := 0, 0
	for _, r := range rows {
		for i := 1; i < len(r.Fields) && r.Quoted == 0; i++ {
			if r.Fields[i] == "" {
				continue
			}
			if all++; strings.HasPrefix(r.Fields[i], " ") || strings.HasSuffix(r.Fields[i-1], " ") {
				padded++
			}
		}
	}
	return padded > 0 && padded*10 >= all*9
}

// findHeader returns the names in the header, if there is one, and the rows below
// it. It moves the file's offset past the header and any titles above it.
func (f *File) findHeader(sample sample, s *settings) (header []string, rows []format.Record, err error) {
	rows = sample.records(math.MaxInt, f.format)
	if len(rows) == 0 && !sample.whole {
		return nil, nil, sqlerr.New(sqlerr.BadCopyFileFormat, "the first row does not end").WithHint("Look for a quote that is never closed.")
	}
	if len(rows) == 0 || s.hasHeader && !s.header {
		return nil, rows, nil
	}
	top := rows[:min(len(rows), layoutRows)]
	at := 0
	if !s.hasSkip {
		at = countTitles(top, s)
	}
	// The names of groups of columns may stand above those of the columns.
	if n := len(s.columns); n > 0 && !s.hasSkip && at+1 < len(top) && !slices.ContainsFunc(top[at].Fields, looksTyped) &&
		countFound(findNames(s.columns, top[at].Fields)) < n && countFound(findNames(s.columns, top[at+1].Fields)) == n {
		at++
	}
	// A lone row with none of the given names is more likely a bad row than a header.
	lone := len(top) == 1 && sample.whole && !f.input.growing && s.columns != nil && countFound(findNames(s.columns, top[0].Fields)) == 0
	if at == 0 && !s.hasHeader && (lone || !isHeader(top, s)) {
		return nil, rows, nil
	}
	if rows[at].Broken {
		return nil, nil, sqlerr.New(sqlerr.BadCopyFileFormat, "the quotes of the header do not match").
			WithHint("Correct them, or give quote => '' if quotes mean nothing in this file.")
	}
	f.offset, f.format.LinesBefore = f.offset+rows[at].Offset, f.format.LinesBefore+int64(rows[at].Line)
	f.format.Header = format.HeaderLine
	for i := range rows {
		if i != at {
			rows[i].Line -= rows[at].Line
		}
	}
	return rows[at].Fields, rows[at+1:], nil
}

// countTitles counts the rows above the header. They are titles only if they are
// narrower than the table, and the next row is plainly a header.
func countTitles(rows []format.Record, s *settings) int {
	width, _ := usualWidth(rows)
	used := 0
	for _, r := range rows {
		if len(r.Fields) == width {
			used = max(used, reach(r))
		}
	}
	at := slices.IndexFunc(rows, func(r format.Record) bool {
		return reach(r) == used && (filled(r) == used || filled(r) > 1 && filled(r) == used-1 && isBlank(r.Fields[0]))
	})
	if at <= 0 || !isHeader(rows[at:], s) {
		return 0
	}
	if s.columns != nil || namesTypedColumn(rows[at:]) ||
		used > 2 && !slices.ContainsFunc(rows[:at], func(r format.Record) bool { return filled(r) > 1 }) {
		return at
	}
	return 0
}

// isHeader reports whether the first row names the columns. A table of nothing but
// text has a header, unless its columns are given and it has none of their names.
func isHeader(rows []format.Record, s *settings) bool {
	first := rows[0].Fields
	if s.columns == nil {
		// A year may name a column, but a fraction or a time of day is data.
		isData := func(field string) bool {
			sh := shapeOf(field)
			return sh == floatShape || sh == timestampShape || sh == zonedShape
		}
		return !slices.ContainsFunc(first, looksTyped) || namesTypedColumn(rows) && !slices.ContainsFunc(first, isData)
	}
	named, typed, misfits := countFound(findNames(s.columns, first)), 0, 0
	for i, field := range first {
		if i < len(s.columns) && s.columns[i].Type.Category() != 'S' && field != s.format.Null {
			typed++
			if _, err := types.Parse(nil, s.columns[i].Type, []byte(field), nil); err != nil && isWord(field) {
				misfits++
			}
		}
	}
	return named == len(s.columns) || named == filled(rows[0]) || misfits == typed && misfits+named > 0
}

// isWord reports whether a field is text, and does not stand for a null.
func isWord(field string) bool { return !isMissing(field) && !looksTyped(field) }

// namesTypedColumn reports whether the first row has a word above numbers or dates.
func namesTypedColumn(rows []format.Record) bool {
	for i, name := range rows[0].Fields {
		below := valuesOf(rows[1:], i, "")
		if isWord(name) && slices.ContainsFunc(below, func(v value) bool { return looksTyped(v.text) }) &&
			!slices.ContainsFunc(below, func(v value) bool { return isWord(v.text) }) {
			return true
		}
	}
	return false
}

// tableWidth counts the columns, less any at the right with neither name nor value.
func tableWidth(header []string, rows []format.Record) int {
	if header == nil {
		width, _ := usualWidth(rows)
		return width
	}
	width := reach(format.Record{Fields: header})
	for _, r := range rows {
		width = max(width, min(reach(r), len(header)))
	}
	return width
}
