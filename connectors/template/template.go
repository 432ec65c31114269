// Package template fills in the names of keys and subjects, such as 'card:{id}', from
// rows. It is not API.
package template

import (
	"regexp"
	"slices"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Template is a text that has the names of columns in braces.
type Template []Piece

// Piece is fixed text, followed by a column unless that is negative.
type Piece struct {
	Text   string
	Column int
}

var placeholder = regexp.MustCompile(`\{([^{}]*)\}`)

// Parse reads an option that may name the given columns, which are those of owner.
func Parse(o cql.Option, columns []string, owner string) (Template, *sqlerr.Error) {
	var t Template
	end := 0
	for _, m := range placeholder.FindAllStringSubmatchIndex(o.Value, -1) {
		name := o.Value[m[2]:m[3]]
		k := slices.Index(columns, name)
		if k < 0 {
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, "option %q names %q, which is not a column of %s", o.Name, name, owner).
				At(o.ValueLoc.Pos()).Suggest(name, columns)
		}
		t, end = append(t, Piece{o.Value[end:m[0]], k}), m[1]
	}
	return append(t, Piece{o.Value[end:], -1}), nil
}

// Uses reports whether t names a column.
func (t Template) Uses(column int) bool {
	return slices.ContainsFunc(t, func(p Piece) bool { return p.Column == column })
}

// Append appends the text for row i, in which add appends the text of each value, or nil
// for a null. Braces in a value are only text.
func (t Template) Append(dst []byte, rows *vec.Chunk, i int, add func(dst, text []byte) []byte) []byte {
	for _, p := range t {
		if dst = append(dst, p.Text...); p.Column < 0 {
			continue
		}
		var text []byte
		if v := rows.Cols[p.Column]; !v.IsNull(i) {
			text = types.AppendText(make([]byte, 0, 32), v.Type, v.Value(i), nil)
		}
		dst = add(dst, text)
	}
	return dst
}

// Verbatim adds a value as it is, and a null as nothing.
func Verbatim(dst, text []byte) []byte { return append(dst, text...) }
