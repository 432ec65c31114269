package cql

import (
	"strings"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

var objectKinds = []ObjectKind{
	StreamObject, TableObject, CacheObject, ViewObject, MaterializedViewObject,
	SourceObject, SinkObject, RouterObject, FunctionObject, AggregateObject, IndexObject,
}

// objectKind reads the kind of object after verb, which is at loc.
func (p *parser) objectKind(loc Loc, verb string) ObjectKind {
	if hint, ok := missingObjects[p.tok.key]; ok {
		p.unsupported(loc, verb+" "+spell(p.tok.key), hint)
	}
	if p.accept("materialized", "view") {
		return MaterializedViewObject
	}
	return expectPhrase(p, objectKinds...)
}

func (p *parser) create() Statement {
	loc := p.take()
	if p.atRoleKind() {
		return p.createRole(loc)
	}
	c := Create{OrReplace: p.accept("or", "replace")}
	if p.acceptAny("global", "local") && !p.isAny("temporary", "temp") {
		p.fail("TEMPORARY")
	}
	c.Temporary = !p.accept("unlogged") && p.acceptAny("temporary", "temp")
	unique := p.accept("unique")
	if unique && !p.is("index") {
		p.fail("INDEX")
	}
	kind := p.objectKind(loc, "CREATE")
	if kind == IndexObject {
		p.accept("concurrently")
	}
	if c.OrReplace && p.isSeq("if", "not") {
		p.failHint("Use either OR REPLACE or IF NOT EXISTS.")
	}
	c.IfNotExists = p.ifNotExists()
	if kind == IndexObject {
		return p.createIndex(&CreateIndex{Loc: loc, Create: c, Unique: unique})
	}
	if kind == FunctionObject || kind == AggregateObject {
		c.Name = p.routineName()
	} else {
		c.Name = p.objectName()
	}
	return p.createNamed(loc, kind, c)
}

func (p *parser) ifNotExists() bool { return p.isSeq("if", "not") && p.accept("if", "not", "exists") }

// createNamed reads what follows the new object's name.
func (p *parser) createNamed(loc Loc, kind ObjectKind, c Create) Statement {
	switch kind {
	case SourceObject:
		p.expect("into")
		s := &CreateSource{Loc: loc, Create: c, Into: p.objectName(), Options: p.connectorOptions()}
		if p.accept("as") {
			s.Query = p.query()
		}
		return s
	case SinkObject:
		if p.is("(") {
			s := &CreateRelation{Loc: loc, Create: c, Kind: kind}
			p.tableElements(s)
			s.Options = p.connectorOptions()
			return s
		}
		p.expect("from")
		return &CreateSink{Loc: loc, Create: c, From: p.objectName(), Options: p.connectorOptions()}
	case RouterObject:
		return p.createRouter(&CreateRouter{Loc: loc, Create: c})
	case FunctionObject:
		return p.createFunction(&CreateFunction{Loc: loc, Create: c})
	case AggregateObject:
		return p.createAggregate(&CreateAggregate{Loc: loc, Create: c})
	case ViewObject, MaterializedViewObject:
		return p.createAs(&CreateAs{Loc: loc, Create: c, Kind: kind, Columns: p.optNameList(), Options: p.optWithOptions()})
	}
	return p.createRelation(&CreateRelation{Loc: loc, Create: c, Kind: kind})
}

func (p *parser) connectorOptions() []Option {
	if !p.is("with") {
		p.fail("WITH (connector = ...)")
	}
	return p.optWithOptions()
}

// createAs starts at AS.
func (p *parser) createAs(s *CreateAs) Statement {
	p.expect("as")
	p.refuse("Write the query itself.", "execute")
	s.Query = p.query()
	if p.is("with") && p.peek(1).key == "(" {
		p.failHint("WITH (...) goes before AS.")
	}
	if p.accept("with") {
		if p.isAny("check", "cascaded", "local") {
			p.unsupported(p.loc(), "WITH CHECK OPTION", "Views cannot be written to. Leave the clause out.")
		}
		s.NoData = p.accept("no")
		p.expect("data")
	}
	return s
}

// createRelation reads a stream, a table or a cache. The first two may yet turn
// out to be defined by a query.
func (p *parser) createRelation(s *CreateRelation) Statement {
	p.refuse(noInheritance, "partition", "of")
	p.refuse(noTypes, "of")
	var names []Ident
	hasElements := p.is("(")
	if after := p.peek(2).key; hasElements && s.Kind != CacheObject && p.peek(1).isName() && (after == "," || after == ")") {
		names, hasElements = p.nameList(), false
	} else if hasElements {
		p.tableElements(s)
	}
	p.refuse(noInheritance, "inherits")
	p.refuse(noInheritance, "partition", "by")
	p.accept("without", "oids")
	s.Options = p.optWithOptions()
	p.acceptSeq("on", "commit", "preserve", "rows")
	p.refuse("Drop or truncate the table yourself.", "on", "commit")
	p.refuse(noSchemas, "tablespace")
	switch {
	case hasElements && p.tok.key == "as":
		p.failHint("A query decides the types of its columns. List their names alone, or nothing.")
	case !hasElements && s.Kind != CacheObject && p.is("as"):
		return p.createAs(&CreateAs{Loc: s.Loc, Create: s.Create, Kind: s.Kind, Columns: names, Options: s.Options})
	case names != nil:
		p.fail("a type for each column, or AS and a query")
	case !hasElements && s.Options == nil:
		p.fail("a list of columns, or AS and a query")
	}
	return s
}

func (p *parser) tableElements(s *CreateRelation) {
	p.expect("(")
	for more := !p.is(")"); more; more = p.accept(",") {
		p.refuse("Use CREATE TABLE ... AS SELECT * FROM source WITH NO DATA.", "like")
		if p.atTableConstraint() {
			s.Constraints = append(s.Constraints, p.tableConstraint())
			continue
		}
		column, constraints := p.columnDef()
		s.Columns, s.Constraints = append(s.Columns, column), append(s.Constraints, constraints...)
	}
	p.closeList()
}

func (p *parser) atTableConstraint() bool {
	return p.isAny("constraint", "primary", "unique", "check", "foreign") || p.isSeq("exclude", "using") || p.isSeq("exclude", "(")
}

func (p *parser) constraintName() Constraint {
	c := Constraint{Loc: p.loc()}
	if p.accept("constraint") {
		c.Name = p.name().Name
	}
	return c
}

func (p *parser) tableConstraint() Constraint {
	c := p.constraintName()
	if !p.constraintBody(&c, p.nameList) {
		p.fail("PRIMARY KEY, UNIQUE or CHECK")
	}
	return c
}

// constraintBody reads a key or a check, if there is one. columns yields a key's columns.
func (p *parser) constraintBody(c *Constraint, columns func() []Ident) bool {
	p.refuse(noForeignKeys, "foreign", "key")
	p.refuse(noForeignKeys, "references")
	p.refuse("Use a primary key.", "exclude")
	switch {
	case p.accept("primary", "key"):
		c.Kind, c.Columns = PrimaryKey, columns()
	case p.accept("unique"):
		p.refuse("Declare the columns NOT NULL.", "nulls", "not", "distinct")
		p.accept("nulls", "distinct")
		c.Kind, c.Columns = Unique, columns()
	case p.accept("check"):
		c.Kind, c.Check = Check, inParens(p, p.expr)
	default:
		return false
	}
	const immediate = "Constraints are checked at once. Leave the clause out."
	p.refuse(immediate, "deferrable")
	p.acceptSeq("not", "deferrable")
	p.refuse(immediate, "initially", "deferred")
	p.accept("initially", "immediate")
	return true
}

// columnDef reads a column, and the keys and checks that are written on it.
func (p *parser) columnDef() (ColumnDef, []Constraint) {
	name := p.name()
	column := ColumnDef{Loc: name.Loc, Name: name.Name, Type: p.typeName()}
	var constraints []Constraint
	for nullable := false; ; {
		c := p.constraintName()
		p.refuse("Use a DEFAULT, or compute the column in a view.", "generated")
		switch {
		case p.accept("not", "null"):
			column.NotNull = true
		case p.accept("null"):
			nullable = true
		case p.accept("default"):
			if column.Default != nil {
				p.errorAt(c, sqlerr.SyntaxError, "multiple default values specified for column %q", name.Name)
			}
			column.Default = p.narrowExpr()
		case p.accept("collate"):
			p.columnCollation()
		case p.constraintBody(&c, func() []Ident { return []Ident{name} }):
			constraints = append(constraints, c)
		case c.Name != "":
			p.fail("a constraint")
		default:
			return column, constraints
		}
		if nullable && column.NotNull {
			p.errorAt(c, sqlerr.SyntaxError, "conflicting NULL/NOT NULL declarations for column %q", name.Name)
		}
	}
}

// columnCollation accepts the names of the one order that text has.
func (p *parser) columnCollation() {
	switch name := p.objectName(); name.Name {
	case "C", "POSIX", "default", "ucs_basic":
	default:
		p.unsupported(name, "collation "+QuoteIdent(name.Name), `Text sorts as in the "C" collation.`)
	}
}

func (p *parser) createIndex(s *CreateIndex) Statement {
	if s.IfNotExists || !p.is("on") {
		s.Name = p.objectName()
	}
	p.expect("on")
	s.Table = p.relationName()
	if p.accept("using") {
		if method := p.name(); method.Name != "btree" && method.Name != "hash" {
			p.unsupported(method, "index method "+strings.ToUpper(method.Name), "Leave USING out.")
		}
	}
	s.Keys = parenList(p, p.orderItem)
	if p.accept("include") {
		p.nameList()
	}
	s.Where = p.exprAfter("where")
	return s
}
