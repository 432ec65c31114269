package cql

import (
	"slices"
	"strconv"
	"strings"

	"github.com/freshet-sql/freshet/internal/keyword"
)

// Format returns a node as SQL. If the parser made the node, the text parses back
// to an [Equal] tree. Statements put each clause on a line of its own; an
// expression takes one line.
func Format(node Node) string {
	var p printer
	p.node(node)
	return p.out.String()
}

// formatter is implemented by every node.
type formatter interface{ format(p *printer) }

type printer struct {
	out    strings.Builder
	indent int
	inline bool // line breaks are spaces
}

func (p *printer) text(parts ...string) *printer {
	for _, part := range parts {
		p.out.WriteString(part)
	}
	return p
}

func (p *printer) textIf(condition bool, parts ...string) *printer {
	if condition {
		p.text(parts...)
	}
	return p
}

func (p *printer) name(name string) *printer { return p.text(QuoteIdent(name)) }

// nameAvoiding also quotes a name that would be taken for a keyword in this place.
func (p *printer) nameAvoiding(name string, words ...string) {
	if slices.Contains(words, name) {
		p.text(doubleQuote(name))
	} else {
		p.name(name)
	}
}

// optName writes a name after its keywords, if there is one.
func (p *printer) optName(before, name string) *printer {
	if name != "" {
		p.text(before).name(name)
	}
	return p
}

func (p *printer) dotted(parts ...string) *printer {
	for i, part := range parts {
		p.textIf(i > 0, ".").name(part)
	}
	return p
}

// dottedText writes a name whose parts were joined with dots.
func (p *printer) dottedText(name string) *printer {
	if parts := strings.Split(name, "."); !slices.Contains(parts, "") {
		return p.dotted(parts...)
	}
	return p.name(name)
}

func (p *printer) number(n int64) *printer { return p.text(strconv.FormatInt(n, 10)) }

func (p *printer) node(n Node) *printer {
	if f, ok := n.(formatter); ok {
		f.format(p)
	}
	return p
}

func (p *printer) parens(n Node) *printer { return p.text("(").node(n).text(")") }

func (p *printer) parensIf(condition bool, n Node) *printer {
	if condition {
		return p.parens(n)
	}
	return p.node(n)
}

// line starts a new line with text.
func (p *printer) line(text ...string) *printer {
	if p.inline {
		return p.text(" ").text(text...)
	}
	return p.text("\n", strings.Repeat("  ", p.indent)).text(text...)
}

// block writes parentheses, with body indented between them.
func (p *printer) block(body func()) *printer {
	if p.inline {
		p.text("(")
		body()
		return p.text(")")
	}
	p.text("(").indented(func() {
		p.line()
		body()
	})
	return p.line(")")
}

func (p *printer) indented(body func()) {
	p.indent++
	body()
	p.indent--
}

// subquery writes a query or a statement as a block.
func (p *printer) subquery(n Node) *printer { return p.block(func() { p.node(n) }) }

// optExpr writes an expression after its keywords, if there is one.
func (p *printer) optExpr(before string, x Expr) *printer {
	if x != nil {
		p.text(before).node(x)
	}
	return p
}

// clause is optExpr on a new line.
func (p *printer) clause(before string, x Expr) *printer {
	if x != nil {
		p.line(before).node(x)
	}
	return p
}

// opt writes a node after its keywords, unless it is nil.
func opt[T any, P interface {
	*T
	Node
}](p *printer, before string, n P) {
	if n != nil {
		p.text(before).node(n)
	}
}

// list writes nodes with commas between them. An empty list writes nothing at all.
func list[T Node](p *printer, before string, items []T, after string) *printer {
	for i, item := range items {
		p.textIf(i == 0, before).textIf(i > 0, ", ").node(item)
	}
	return p.textIf(len(items) > 0, after)
}

// listClause is list on a new line.
func listClause[T Node](p *printer, before string, items []T) {
	if len(items) > 0 {
		list(p.line(), before, items, "")
	}
}

func (n Ident) format(p *printer) { p.name(n.Name) }

func (n ObjectName) format(p *printer) {
	for _, qualifier := range []string{n.Catalog, n.Schema} {
		p.textIf(qualifier != "", QuoteIdent(qualifier), ".")
	}
	p.name(n.Name)
}

func (o Option) format(p *printer) { o.formatWith(p, " = ") }

func (o Option) formatWith(p *printer, separator string) {
	if _, isKeyword := keyword.Lookup(o.Name); isKeyword {
		p.text(o.Name)
	} else if separator == " " {
		p.name(o.Name)
	} else {
		p.dottedText(o.Name)
	}
	p.text(separator)
	switch {
	case o.List != nil:
		list(p, "(", o.List, ")")
	case o.Value == "true" || o.Value == "false":
		p.text(o.Value)
	default:
		p.text(QuoteString(o.Value))
	}
}

func (p *printer) withOptions(options []Option) *printer { return list(p, " WITH (", options, ")") }

func (p *printer) utilityOptions(options []Option) *printer {
	for i, o := range options {
		o.formatWith(p.textIf(i == 0, " (").textIf(i > 0, ", "), " ")
	}
	return p.textIf(len(options) > 0, ")")
}

// standardTypes spells the types that take no modifiers.
var standardTypes = map[string]string{
	"bool": "boolean", "int2": "smallint", "int4": "integer", "int8": "bigint", "float4": "real", "float8": "double precision",
}

func (t *TypeName) format(p *printer) {
	switch standard, ok := standardTypes[t.Name]; {
	case t.Schema != "":
		p.dotted(t.Schema, t.Name)
	case ok && t.Mods == nil:
		p.text(standard)
	case t.Name == "bpchar" && t.Mods != nil:
		p.text("char")
	case keywordTypes[t.Name] == t.Name && t.Name != "bit":
		p.text(t.Name)
	default:
		p.name(t.Name)
	}
	p.intervalFields(t.Fields).typeMods(t.Mods).textIf(t.Array, "[]")
}

func (p *printer) intervalFields(f IntervalFields) *printer {
	return p.textIf(f.From != "", " ", strings.ToUpper(f.String()))
}

func (p *printer) typeMods(mods []int) *printer {
	for i, mod := range mods {
		p.textIf(i == 0, "(").textIf(i > 0, ", ").number(int64(mod))
	}
	return p.textIf(len(mods) > 0, ")")
}
