package file

import (
	"bytes"
	"fmt"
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
	totalLabel    = regexp.MustCompile(`(?i)^\s*((grand )?totals?|sum):?\s*$`)
	looseComma    = regexp.MustCompile(`(^|\D),|,(\D|$)`)
)

// describe works out how to read the file.
func (f *File) describe(sample sample, s *settings) error {
	skip := s.skip
	if m := separatorLine.FindSubmatch(sample.text); m != nil {
		if skip = max(skip, 1); f.format.Delimiter == 0 {
			f.format.Delimiter = m[1][0]
		}
	}
	for _, line := range lineBreak.FindAllIndex(sample.text, skip) {
		f.offset, f.format.LinesBefore = line[1], f.format.LinesBefore+1
	}
	if f.format.LinesBefore < int64(skip) {
		return sqlerr.New(sqlerr.InvalidParameterValue, "cannot skip %d lines: the start of the file has only %d", skip, f.format.LinesBefore)
	}
	sample.text = sample.text[f.offset:]
	if err := f.chooseSyntax(sample, len(s.columns)); err != nil {
		return err
	}
	header, rows, err := f.findHeader(sample, s)
	if err != nil {
		return err
	}
	if err := f.nameColumns(header, rows, s.columns); err != nil {
		return err
	}
	if err := f.checkMargins(rows, sample.whole); err != nil && s.columns == nil {
		return err
	}
	if err := f.typeColumns(rows, s); err != nil {
		return err
	}
	for _, p := range f.positions {
		f.fields = append(f.fields, f.stored[p])
	}
	return nil
}

// checkMargins refuses a row of units below the header and a row of totals at the
// end, which would otherwise pass for data.
func (f *File) checkMargins(rows []format.Record, whole bool) error {
	if len(rows) < 2 {
		return nil
	}
	line := func(r format.Record) int64 { return f.format.LinesBefore + int64(r.Line) + 1 }
	if last := rows[len(rows)-1]; whole && totalLabel.MatchString(last.Fields[0]) && filled(last) < filled(rows[0]) {
		return sqlerr.New(sqlerr.BadCopyFileFormat, "line %d looks like a row of totals", line(last)).
			WithHint("Remove it. If it is data, give the columns, as in columns => 'name text, amount float8'.")
	}
	top := rows[:min(len(rows), layoutRows)]
	if f.format.Header != format.NoHeader && !slices.ContainsFunc(top[0].Fields, looksTyped) && len(top) > 2 && len(top[0].Fields) > 1 && namesTypedColumn(top) {
		return sqlerr.New(sqlerr.BadCopyFileFormat, "line %d looks like a second header, such as a row of units", line(top[0])).
			WithHint("Give the columns, with header => false, skip => %d.", line(top[0]))
	}
	return nil
}

// records returns the sample's rows that are not blank.
func (s sample) records(limit int, o format.Options) []format.Record {
	return slices.DeleteFunc(format.Records(s.text, s.whole, limit, o), func(r format.Record) bool { return filled(r) == 0 })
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

func (f *File) chooseSyntax(s sample, columns int) (err error) {
	o := &f.format
	if o.Delimiter == 0 {
		if o.Delimiter, err = chooseDelimiter(s, *o, columns); err != nil {
			return err
		}
	}
	rows := s.records(layoutRows, *o)
	o.Trim = isPadded(rows)
	return o.Check()
}

// chooseDelimiter returns the delimiter that gives the most rows the same fields.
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
		return ',', nil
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
	if at == 0 && !s.hasHeader && !isHeader(top, s) {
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
	named, typed, misfits := 0, 0, 0
	for i, field := range first {
		if slices.ContainsFunc(s.columns, func(c types.Field) bool { return columnName(c.Name) == columnName(field) }) {
			named++
		}
		if i < len(s.columns) && s.columns[i].Type.Category() != 'S' && field != s.format.Null {
			typed++
			if _, err := types.Parse(nil, s.columns[i].Type, []byte(field), nil); err != nil && isWord(field) {
				misfits++
			}
		}
	}
	return named == len(s.columns) || misfits == typed && misfits+named > 0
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

// columnName returns a header's name as SQL would fold it, so that it needs no quotes.
func columnName(name string) string {
	return strings.ToLower(strings.Join(strings.Fields(strings.ToValidUTF8(name, "?")), "_"))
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

// nameColumns sets stored and positions. Types that are not given are left as text.
func (f *File) nameColumns(header []string, rows []format.Record, given []types.Field) error {
	width := tableWidth(header, rows)
	if err := checkWidth(width); err != nil {
		return err
	}
	taken := map[string]bool{}
	for i := range width {
		base := fmt.Sprintf("column%d", i+1)
		if i < len(header) && !isBlank(header[i]) {
			base = columnName(header[i])
		}
		name := base
		for n := 2; taken[name]; n++ {
			name = fmt.Sprintf("%s_%d", base, n)
		}
		taken[name] = true
		f.stored, f.positions = append(f.stored, types.Field{Name: name, Type: types.Text}), append(f.positions, i)
	}
	switch {
	case given != nil:
		return f.placeColumns(given, header != nil)
	case width == 0:
		return sqlerr.New(sqlerr.BadCopyFileFormat, "the file is empty, so its columns are not known").
			WithHint("Give them, as in columns => 'ts timestamp, sym text'.")
	}
	return nil
}

// placeColumns finds the given columns by name if the header has them all, and
// otherwise takes them in order.
func (f *File) placeColumns(given []types.Field, hasHeader bool) error {
	f.positions = make([]int, len(given))
	for i, c := range given {
		f.positions[i] = slices.IndexFunc(f.stored, func(s types.Field) bool { return hasHeader && s.Name == columnName(c.Name) })
		if slices.Contains(f.positions[:i], f.positions[i]) {
			f.positions[i] = -1
		}
	}
	if slices.Contains(f.positions, -1) {
		for i, p := range f.positions {
			if p >= 0 && p != i {
				return sqlerr.New(sqlerr.BadCopyFileFormat, "column %q is number %d in the header, but number %d in columns", given[i].Name, p+1, i+1).
					WithHint("Use the header's name for every column, or give header => false, skip => 1 to take them in order.")
			}
			f.positions[i] = i
		}
		f.stored = make([]types.Field, len(given))
	}
	for i, p := range f.positions {
		f.stored[p] = given[i]
	}
	return nil
}
