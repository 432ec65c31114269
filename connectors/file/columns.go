package file

import (
	"fmt"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/connectors/format"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

var errEmpty = sqlerr.New(sqlerr.BadCopyFileFormat, "the file is empty, so its columns are not known").
	WithHint("Give them, as in columns => 'ts timestamp, sym text'.")

// nameColumns makes a column, of a type that is not yet known, for each of the file's
// names. A name may be blank, or repeat another.
func (f *File) nameColumns(names []string) {
	taken := map[string]bool{}
	for i, name := range names {
		base := format.ColumnName(name)
		if base == "" {
			base = fmt.Sprintf("column%d", i+1)
		}
		name = base
		for n := 2; taken[name]; n++ {
			name = fmt.Sprintf("%s_%d", base, n)
		}
		taken[name] = true
		f.stored, f.positions = append(f.stored, types.Field{Name: name}), append(f.positions, i)
	}
}

var joiners = strings.NewReplacer("_", "", "-", "", ".", "")

// findNames returns where each column is among some names, or -1. A name may differ in
// case, and failing that in how its words are joined.
func findNames(columns []types.Field, names []string) []int {
	found, taken := slices.Repeat([]int{-1}, len(columns)), make([]bool, len(names))
	for _, fold := range []func(string) string{
		strings.TrimSpace, format.ColumnName, func(name string) string { return joiners.Replace(format.ColumnName(name)) },
	} {
		places := map[string]int{}
		for p, name := range slices.Backward(names) {
			if !taken[p] {
				places[fold(name)] = p
			}
		}
		for i, c := range columns {
			if p, ok := places[fold(c.Name)]; ok && found[i] < 0 && !taken[p] {
				found[i], taken[p] = p, true
			}
		}
	}
	return found
}

func countFound(found []int) int {
	return len(slices.DeleteFunc(slices.Clone(found), func(p int) bool { return p < 0 }))
}

// place puts the given columns where they were found, and leaves out any that were not.
func (f *File) place(found []int) {
	f.positions = f.positions[:0]
	for i, p := range found {
		if p >= 0 {
			f.stored[p], f.positions = f.settings.columns[i], append(f.positions, p)
		} else {
			f.note("the data has no column %q, which takes its default", f.settings.columns[i].Name)
		}
	}
	for p, field := range f.stored {
		if !slices.Contains(f.positions, p) {
			f.note("column %q of the data is left out", field.Name)
		}
	}
}

func (f *File) note(format string, args ...any) {
	f.notes = append(f.notes, fmt.Sprintf(format, args...))
}

// placeColumns finds the given columns by name if the header has them all, or has no
// others and they may be left out. Otherwise it takes them in order.
func (f *File) placeColumns(header []string) error {
	given := f.settings.columns
	names := make([]string, 0, len(f.stored))
	for _, field := range f.stored[:min(len(header), len(f.stored))] {
		names = append(names, field.Name)
	}
	found := findNames(given, names)
	if n := countFound(found); n == len(given) || f.settings.partial && n > 0 && n == len(names) {
		f.place(found)
		return nil
	}
	for i, p := range found {
		if p >= 0 && (p != i || len(names) != len(given)) {
			return sqlerr.New(sqlerr.BadCopyFileFormat, "the header has no column %q", given[slices.Index(found, -1)].Name).
				WithDetail("It has %s.", strings.Join(names, ", ")).
				WithHint("Use the header's name for every column, or give header => false, skip => %d to take them in order.", f.lineOf(0))
		}
	}
	if header != nil && !f.settings.hasHeader && countFound(found) == 0 {
		f.note("line %d is taken for a header, though it has none of the columns' names", f.lineOf(0))
	}
	for i := range found {
		found[i] = i
	}
	f.stored = make([]types.Field, len(given))
	f.place(found)
	return nil
}

// columnList returns fields as the option columns lists them.
func columnList(fields []types.Field) string {
	list := make([]string, len(fields))
	for i, field := range fields {
		list[i] = cql.QuoteIdent(field.Name) + " " + field.Type.Name()
	}
	return strings.Join(list, ", ")
}
