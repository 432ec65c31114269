package cql

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// insert starts after INSERT INTO.
func (p *parser) insert(loc Loc, with *With) Statement {
	s := &Insert{Loc: loc, With: with, Table: p.objectName()}
	if p.accept("as") {
		s.Alias = p.name().Name
	}
	s.Columns = p.optColumnsBeforeQuery()
	p.refuse("Freshet has no identity columns. Leave the clause out.", "overriding")
	if s.Columns != nil || !p.accept("default", "values") {
		s.Source = p.query()
	}
	if p.is("on") {
		s.OnConflict = p.onConflict()
	}
	s.Returning = p.optReturning()
	return s
}

func (p *parser) optColumnsBeforeQuery() []Ident {
	if p.atParenQuery() {
		return nil
	}
	return p.optNameList()
}

func (p *parser) onConflict() *OnConflict {
	c := &OnConflict{Loc: p.take()}
	p.expect("conflict")
	if p.accept("on", "constraint") {
		c.Constraint = p.name()
	} else {
		c.Columns = p.optNameList()
		p.refuse("Freshet has no partial indexes. Name the key's columns alone.", "where")
	}
	p.expect("do")
	if p.expectAny("nothing", "update") == "nothing" {
		return c
	}
	if c.Columns == nil && c.Constraint.Name == "" {
		p.raise(sqlerr.New(sqlerr.SyntaxError, "ON CONFLICT DO UPDATE requires inference specification or constraint name").
			WithHint("For example, ON CONFLICT (column_name).").At(c.Pos()))
	}
	c.Set, c.Where = p.assignments(), p.exprAfter("where")
	return c
}

func (p *parser) optReturning() []SelectItem {
	if p.accept("returning") {
		return p.selectItems()
	}
	return nil
}

func (p *parser) assignments() []Assignment {
	p.expect("set")
	return slices.Concat(commaList(p, p.assignment)...)
}

func (p *parser) assignment() []Assignment {
	if !p.is("(") {
		column := p.name()
		if p.tok.key == "[" || p.tok.key == "." {
			p.unsupported(column, "assigning to a part of a column", "Assign the whole column, and name it without its table.")
		}
		return []Assignment{{Loc: column.Loc, Column: column.Name, Value: p.requiredExpr("=")}}
	}
	columns, source := p.nameList(), p.requiredExpr("=")
	row, ok := source.(*Row)
	if !ok {
		p.unsupported(source, "assigning several columns from anything but a row", "Write (a, b) = (x, y), or use UPDATE ... FROM.")
	}
	if len(row.Fields) != len(columns) {
		p.errorAt(row, sqlerr.SyntaxError, "number of columns does not match number of values")
	}
	set := make([]Assignment, len(columns))
	for i, column := range columns {
		set[i] = Assignment{Loc: column.Loc, Column: column.Name, Value: row.Fields[i]}
	}
	return set
}

// update starts after UPDATE.
func (p *parser) update(loc Loc, with *With) Statement {
	s := &Update{Loc: loc, With: with, Table: p.relationName(), Alias: p.optTargetAlias(), Set: p.assignments()}
	if p.accept("from") {
		s.From = commaList(p, p.tableExpr)
	}
	s.Where, s.Returning = p.optTargetWhere(), p.optReturning()
	return s
}

// deleteFrom starts after DELETE FROM.
func (p *parser) deleteFrom(loc Loc, with *With) Statement {
	s := &Delete{Loc: loc, With: with, Table: p.relationName(), Alias: p.optTargetAlias()}
	if p.accept("using") {
		s.Using = commaList(p, p.tableExpr)
	}
	s.Where, s.Returning = p.optTargetWhere(), p.optReturning()
	return s
}

func (p *parser) optTargetAlias() string {
	if !p.accept("as") {
		if !p.tok.isName() || p.tok.key == "set" {
			return ""
		}
		p.bareAlias = p.tok
	}
	return p.name().Name
}

func (p *parser) optTargetWhere() Expr {
	p.refuse("Find the row by its key.", "where", "current", "of")
	return p.exprAfter("where")
}

func (p *parser) truncate() Statement {
	s := &Truncate{Loc: p.take()}
	if !p.accept("table") {
		p.acceptBeforeName("stream")
	}
	s.Tables = commaList(p, p.relationName)
	if p.acceptAny("restart", "continue") {
		p.expect("identity")
	}
	s.Cascade = p.cascade()
	return s
}

func (p *parser) cascade() bool { return !p.accept("restrict") && p.accept("cascade") }

func (p *parser) copyStatement() Statement {
	c := &Copy{Loc: p.take()}
	if p.is("(") {
		c.Query = inParens(p, p.dataStatement)
		p.expect("to")
	} else {
		if p.is("binary") {
			c.Options = append(c.Options, p.oldCopyOption())
		}
		c.Table, c.Columns = p.objectName(), p.optNameList()
		c.From = p.expectAny("from", "to") == "from"
	}
	p.refuse(`Run the program on the client, with psql's \copy ... PROGRAM.`, "program")
	if !p.acceptAny("stdin", "stdout") {
		if p.tok.kind != stringToken {
			p.fail("STDIN, STDOUT or a file name in single quotes")
		}
		c.File = p.stringLiteral()
	}
	c.Options = p.distinctUtilityOptions(append(c.Options, p.copyOptions()...))
	if p.is("where") && !c.From {
		p.errorAt(p.loc(), sqlerr.SyntaxError, "WHERE clause not allowed with COPY TO")
	}
	c.Where = p.exprAfter("where")
	return c
}

func (p *parser) copyOptions() (options []Option) {
	if loc := p.loc(); p.accept("using", "delimiters") || p.accept("delimiters") {
		options = append(options, Option{Loc: loc, Name: "delimiter", ValueLoc: p.loc(), Value: p.stringLiteral().Text})
	}
	p.accept("with")
	if p.is("(") {
		return append(options, p.utilityOptions()...)
	}
	for p.isAny("binary", "csv", "header", "freeze", "delimiter", "null", "quote", "escape", "encoding", "force") {
		options = append(options, p.oldCopyOption())
	}
	return options
}

// oldCopyOption reads an option in the syntax that has no parentheses.
func (p *parser) oldCopyOption() Option {
	o := flagOption(p.loc(), p.takeText())
	switch o.Name {
	case "header", "freeze":
	case "binary", "csv":
		o.Name, o.Value = "format", o.Name
	case "force":
		if p.accept("not", "null") {
			o.Name = "force_not_null"
		} else {
			o.Name = "force_" + p.expectAny("quote", "null")
		}
		if o.ValueLoc, o.Value = p.loc(), "*"; !p.accept("*") {
			o.Value, o.List = "", commaList(p, p.name)
		}
	default:
		p.accept("as")
		o.ValueLoc, o.Value = p.loc(), p.stringLiteral().Text
	}
	return o
}
