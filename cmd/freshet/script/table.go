package script

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/freshet-sql/freshet/internal/funcs"
	fn "github.com/freshet-sql/freshet/internal/funcs/core"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

const (
	// tablePage bounds the cells that a table holds back to learn their widths.
	tablePage = 1 << 16
	// Where more rows will come, columns start wide enough for most of them.
	numberRoom, timestampRoom = 6, len("2000-01-01 00:00:00.000000+00")

	numberCategory = 'N'
	tabStop        = 8
)

// table is psql's aligned layout, printed before all rows are known: a column
// widens when a later value needs it, and never narrows.
type table struct {
	columns []types.Field
	env     *funcs.Env
	widths  []int
	// cells holds the rows not yet printed, one after another.
	cells   []string
	rows    int
	scratch []byte
}

func newTable(columns []types.Field, env *funcs.Env) *table {
	t := &table{columns: columns, env: env, widths: make([]int, len(columns))}
	for j, c := range columns {
		t.widths[j] = displayWidth(c.Name)
	}
	return t
}

func (t *table) add(rows *vec.Chunk) bool {
	for i := range rows.N {
		for j, c := range t.columns {
			t.scratch = t.scratch[:0]
			if v := rows.Cols[j].Value(i); !v.Null {
				t.scratch = fn.AppendText(t.scratch, c.Type, v, t.env)
			}
			cell := escaped(string(t.scratch))
			for line := range strings.SplitSeq(cell, "\n") {
				t.widths[j] = max(t.widths[j], displayWidth(line))
			}
			t.cells = append(t.cells, cell)
		}
	}
	t.rows += rows.N
	return len(t.cells) >= tablePage
}

func (t *table) take(dst []byte, interrupted, final bool) []byte {
	if interrupted && (len(t.cells) > 0 || t.rows == 0) {
		if !final {
			t.leaveRoom()
		}
		dst = t.appendHeader(dst)
	}
	for row := range slices.Chunk(t.cells, max(len(t.columns), 1)) {
		dst = t.appendRow(dst, row)
	}
	t.cells = t.cells[:0]
	switch {
	case !final:
		return dst
	case t.rows == 1:
		return append(dst, "(1 row)\n\n"...)
	}
	return fmt.Appendf(dst, "(%d rows)\n\n", t.rows)
}

func (*table) gap() string { return "\n" }

func (t *table) leaveRoom() {
	for j, c := range t.columns {
		switch {
		case c.Type.Category() == numberCategory:
			t.widths[j] = max(t.widths[j], numberRoom)
		case c.Type.Base() == types.TimestampTZ:
			t.widths[j] = max(t.widths[j], timestampRoom)
		}
	}
}

func (t *table) appendHeader(dst []byte) []byte {
	names, rules := make([]string, len(t.columns)), make([]string, len(t.columns))
	for j, c := range t.columns {
		spare := t.widths[j] - displayWidth(c.Name)
		names[j] = strings.Repeat(" ", 1+spare/2) + c.Name + strings.Repeat(" ", 1+spare-spare/2)
		rules[j] = strings.Repeat("-", t.widths[j]+2)
	}
	return fmt.Appendf(dst, "%s\n%s\n", strings.TrimRight(strings.Join(names, "|"), " "), strings.Join(rules, "+"))
}

// appendRow uses up row. A value of several lines has a + after all but the last.
func (t *table) appendRow(dst []byte, row []string) []byte {
	for again := true; again; {
		again = false
		start := len(dst)
		for j := range row {
			if j > 0 {
				dst = append(dst, '|')
			}
			line, rest, more := strings.Cut(row[j], "\n")
			row[j], again = rest, again || more
			dst = t.appendCell(dst, j, line, more)
		}
		dst = append(dst[:start+len(bytes.TrimRight(dst[start:], " "))], '\n')
	}
	return dst
}

func (t *table) appendCell(dst []byte, j int, text string, more bool) []byte {
	left, right := 0, t.widths[j]-displayWidth(text)
	if t.columns[j].Type.Category() == numberCategory {
		left, right = right, left
	}
	dst = appendSpaces(append(appendSpaces(dst, 1+left), text...), right)
	if more {
		return append(dst, '+')
	}
	return append(dst, ' ')
}

func appendSpaces(dst []byte, n int) []byte {
	for range n {
		dst = append(dst, ' ')
	}
	return dst
}

// escaped spells out the characters that would move a terminal's cursor, apart
// from line feeds.
func escaped(text string) string {
	if !strings.ContainsFunc(text, unicode.IsControl) {
		return text
	}
	var out []byte
	stop := 0 // the last place in out that is on a tab stop
	for _, r := range text {
		switch {
		case r == '\t':
			out = appendSpaces(out, tabStop-displayWidth(string(out[stop:]))%tabStop)
			stop = len(out)
		case r == '\n':
			out = append(out, '\n')
			stop = len(out)
		case r == '\r':
			out = append(out, `\r`...)
		case unicode.IsControl(r):
			out = fmt.Appendf(out, `\x%02X`, r)
		default:
			out = utf8.AppendRune(out, r)
		}
	}
	return string(out)
}

// displayWidth returns the number of a terminal's columns that text takes.
func displayWidth(text string) int {
	n := 0
	for _, r := range text {
		switch {
		case r < utf8.RuneSelf:
			n++
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case width.LookupRune(r).Kind() == width.EastAsianWide, width.LookupRune(r).Kind() == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}
