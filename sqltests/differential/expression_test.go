package differential

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// grammar has all the forms, and those that can be an operand by their type.
type grammar struct {
	forms    []form
	operands map[string][]form
}

func newGrammar(forms []form) *grammar {
	g := &grammar{forms: forms, operands: map[string][]form{}}
	for _, f := range g.forms {
		if f.place == anywhere && f.result != "any" {
			g.operands[f.result] = append(g.operands[f.result], f)
		}
	}
	// An operator has dozens of overloads, and a function that reads a small language has one.
	for _, f := range forms {
		if tastes[f.name] != "" || f.name == "to_char" {
			g.forms = append(g.forms, f)
		}
	}
	return g
}

// node is an expression, and its operands that are not leaves.
type node struct {
	form
	sql      string
	operands []node
}

// builder draws one expression.
type builder struct {
	*grammar
	dice
	// rows is how many rows the expression is computed for; 0 if it has only constants.
	rows int
	// columns holds the values of each leaf that is a column.
	columns [][]string
}

func (g *grammar) expression(d dice, f form) trial {
	b := &builder{grammar: g, dice: d, rows: pick(d, 0, 0, 2, 3)}
	depth := pick(d, 0, 0, 1, 2)
	if f.place == aggregate {
		b.rows = d.between(2, 6)
	}
	return b.trial(b.build(f, b.element(), depth))
}

func (b *builder) element() string {
	return pick(b.dice, pick(b.dice, scalarTypes...), pick(b.dice, "int4", "text", "numeric"))
}

func (b *builder) trial(n node) trial {
	list, from := n.sql, b.values(n.sql)
	if n.place == rowSource && b.chance(50) {
		list, from = "f.*", append(from, n.sql+b.maybe(30, " WITH ORDINALITY")+" AS f")
	}
	sql := "SELECT " + list
	if len(from) > 0 {
		sql += " FROM " + commas(from)
	}
	if n.place == typeOnly {
		sql += " LIMIT 0"
	}
	return trial{
		about: n.name, sql: sql, ordered: true,
		inexact: slices.Contains(transcendental, n.name) || n.place == aggregate && slices.Contains(floatAggregates, n.name),
		parts:   func() []trial { return each(n.operands, b.trial) },
	}
}

// values returns the item of FROM that has the columns which an expression reads, if it reads any.
func (b *builder) values(sql string) []string {
	var names []string
	rows := make([][]string, b.rows)
	for k, column := range b.columns {
		if name := columnName(k); strings.Contains(sql, name) {
			names = append(names, name)
			for i := range rows {
				rows[i] = append(rows[i], column[i])
			}
		}
	}
	if names == nil {
		return nil
	}
	return []string{"(VALUES (" + strings.Join(each(rows, commas), "), (") + ")) AS v (" + commas(names) + ")"}
}

func columnName(k int) string { return fmt.Sprintf("c%d_", k) }

var (
	holePattern   = regexp.MustCompile("‹[^›]+›")
	choicePattern = regexp.MustCompile("«[^»]+»")
)

// choose settles each «a|b» of a text.
func (d dice) choose(text string) string {
	return choicePattern.ReplaceAllStringFunc(text, func(choice string) string {
		return pick(d, strings.Split(strings.Trim(choice, "«»"), "|")...)
	})
}

func (b *builder) build(f form, element string, depth int) node {
	n := node{form: f}
	// A function that may be asked for too much keeps the overload that its flavours bound.
	exact := slices.ContainsFunc(holePattern.FindAllString(f.text, -1), func(hole string) bool {
		return flavours[strings.Trim(hole, "‹›")].bounded
	})
	// Nor may an operand of numerics turn into one of floats, which would be inexact.
	exact = exact || f.place == anywhere && slices.Contains(transcendental, f.name)
	n.sql = holePattern.ReplaceAllStringFunc(b.choose(f.text), func(hole string) string {
		hole = strings.Replace(strings.Trim(hole, "‹›"), "E", element, 1)
		if name, ok := strings.CutPrefix(hole, "="); ok {
			return name
		}
		if family, ok := families[hole]; ok {
			hole = pick(b.dice, family...)
		}
		return b.operand(&n, hole, depth, exact)
	})
	return n
}

func (b *builder) operand(parent *node, hole string, depth int, exact bool) string {
	if name, ok := strings.CutPrefix(hole, "spelt "); ok {
		return b.leaf(parent, "text", spellings[name])
	}
	if f, ok := flavours[hole]; ok {
		if f.bounded || b.chance(95) {
			return b.leaf(parent, f.of, f.draw)
		}
		hole = f.of
	}
	if hole == "record" || depth > 0 && b.chance(50) {
		return b.nested(parent, hole, depth-1)
	}
	if !exact && parent.place != aggregate {
		switch {
		case b.chance(3):
			hole = pick(b.dice, scalarTypes...)
		case b.chance(5):
			return quote(valuesOf(hole)(b.dice)) // Its place decides its type.
		}
	}
	return b.leaf(parent, hole, valuesOf(hole))
}

func (b *builder) nested(parent *node, typ string, depth int) string {
	element, isArray := strings.CutPrefix(typ, "_")
	forms := b.operands[typ]
	switch {
	case isArray && (forms == nil || b.chance(50)):
		forms = b.operands["_E"]
	case !isArray && typ != "record" && (forms == nil || b.chance(15)):
		forms, element = b.operands["E"], typ
	default:
		element = b.element()
	}
	n := b.build(pick(b.dice, forms...), element, depth)
	parent.operands = append(parent.operands, n)
	return n.sql
}

func valuesOf(typ string) source {
	if element, ok := strings.CutPrefix(typ, "_"); ok {
		return arrayOf(scalars[element])
	}
	return scalars[typ]
}

func (b *builder) leaf(parent *node, typ string, values source) string {
	var drawn []string
	constant := func() string {
		switch {
		case b.chance(5):
			return "NULL::" + typ
		case drawn != nil && b.chance(15):
			return pick(b.dice, drawn...)
		}
		drawn = append(drawn, quote(values(b.dice))+"::"+typ)
		return drawn[len(drawn)-1]
	}
	if b.rows == 0 || parent.place != aggregate && b.chance(35) {
		return constant()
	}
	b.columns = append(b.columns, several(b.dice, b.rows, b.rows, constant))
	return columnName(len(b.columns) - 1)
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
