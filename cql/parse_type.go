package cql

import "github.com/freshet-sql/freshet/internal/sqlerr"

// keywordTypes maps the first word of each of the standard's type names to the
// internal name, as far as that word decides it.
var keywordTypes = map[string]string{
	"boolean": "bool", "smallint": "int2", "int": "int4", "integer": "int4", "bigint": "int8",
	"real": "float4", "float": "float8", "double": "float8",
	"dec": "numeric", "decimal": "numeric", "numeric": "numeric",
	"char": "bpchar", "character": "bpchar", "nchar": "bpchar", "national": "bpchar", "varchar": "varchar",
	"bit": "bit", "time": "time", "timestamp": "timestamp", "interval": "interval",
}

func (p *parser) atKeywordType() bool {
	_, ok := keywordTypes[p.tok.key]
	return ok && (p.tok.key != "double" || p.peek(1).key == "precision")
}

func (p *parser) typeName() *TypeName {
	p.refuse("A function returns one value. Use a view for a set of rows.", "setof")
	var t *TypeName
	switch {
	case p.atKeywordType():
		t = p.keywordType()
		if t.Mods == nil && (t.Name == "bpchar" || t.Name == "bit") {
			t.Mods = []int{1}
		} else if t.Mods == nil && t.Name == "interval" {
			t.Fields, t.Mods = p.intervalFields()
		}
	case p.tok.isFuncName():
		t = p.namedType(p.objectNameFrom(p.label()))
		t.Mods = p.typeMods()
	default:
		p.fail("a type")
	}
	t.Array = p.accept("array")
	for p.accept("[") {
		if t.Array = true; p.tok.kind == intToken {
			p.next()
		}
		p.expect("]")
	}
	return t
}

func (p *parser) namedType(name ObjectName) *TypeName {
	if name.Catalog != "" {
		p.unsupported(name, "a database in a type's name", "Write the type's name alone.")
	}
	return &TypeName{Loc: name.Loc, Schema: name.Schema, Name: name.Name}
}

// keywordType reads a type up to where a typed literal has its string.
func (p *parser) keywordType() *TypeName {
	word := p.tok.key
	t := &TypeName{Loc: p.take(), Name: keywordTypes[word]}
	switch word {
	case "boolean", "smallint", "int", "integer", "bigint", "real":
		return t
	case "double":
		p.expect("precision")
		return t
	case "float":
		t.Name = p.floatType()
		return t
	case "national":
		p.expectAny("character", "char")
	}
	if t.Name == "bpchar" && p.accept("varying") {
		t.Name = "varchar"
	} else if t.Name == "bit" && p.accept("varying") {
		t.Name = "varbit"
	}
	t.Mods = p.typeMods()
	if t.Name == "time" || t.Name == "timestamp" {
		if p.acceptSeq("with", "time") {
			p.expect("zone")
			t.Name += "tz"
		} else {
			p.accept("without", "time", "zone")
		}
	}
	return t
}

// floatType reads the optional precision of FLOAT, in bits.
func (p *parser) floatType() string {
	if !p.accept("(") {
		return "float8"
	}
	loc, bits := p.loc(), p.integer(32)
	p.expect(")")
	switch {
	case bits < 1:
		p.errorAt(loc, sqlerr.InvalidParameterValue, "precision for type float must be at least 1 bit")
	case bits > 53:
		p.errorAt(loc, sqlerr.InvalidParameterValue, "precision for type float must be less than 54 bits")
	case bits <= 24:
		return "float4"
	}
	return "float8"
}

func (p *parser) typeMods() []int {
	if p.tok.key != "(" {
		return nil
	}
	return parenList(p, func() int { return int(p.integer(32)) })
}

// intervalEnds lists the units that may follow TO, for each that may precede it.
var intervalEnds = map[string][]string{
	"year": {"month"}, "month": nil,
	"day": {"hour", "minute", "second"}, "hour": {"minute", "second"}, "minute": {"second"}, "second": nil,
}

// intervalFields reads an optional qualifier, and the precision of its seconds.
func (p *parser) intervalFields() (fields IntervalFields, mods []int) {
	ends, ok := intervalEnds[p.tok.key]
	if !ok {
		return fields, nil
	}
	fields.From = Unit(p.takeText())
	fields.To = fields.From
	if ends != nil && p.accept("to") {
		fields.To = Unit(p.expectAny(ends...))
	}
	if fields.To == Second {
		mods = p.typeMods()
	}
	return fields, mods
}
