package pgcatalog

import (
	"strings"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/funcs/catalogfn"
)

var _ catalogfn.Catalog = (*Listing)(nil)

// Comment returns the comment on a relation's column, or with 0 on any object.
func (l *Listing) Comment(relation, column int64) string {
	switch o := l.object(relation); {
	case o == nil || column < 0 || column > int64(len(o.Columns)):
		return ""
	case column == 0:
		return o.Comment
	default:
		return o.Columns[column-1].Comment
	}
}

// Columns returns the names of the columns of a relation or an index.
func (l *Listing) Columns(relation int64) []string {
	if o := l.object(relation); o != nil {
		return o.ColumnNames()
	}
	var names []string
	if p := l.part(relation, indexPart); p != nil {
		for _, at := range p.columns() {
			names = append(names, p.of.Columns[at].Name)
		}
	}
	return names
}

// Size returns what a relation holds now, or with 0 what all do.
func (l *Listing) Size(relation int64) (rows, bytes int64) {
	if o := l.object(relation); o != nil {
		return l.engine.Size(o.ID)
	}
	for _, o := range l.relations {
		if relation == 0 && !o.System() {
			r, b := l.engine.Size(o.ID)
			rows, bytes = rows+r, bytes+b
		}
	}
	return rows, bytes
}

// Writable reports whether INSERT, and whether UPDATE and DELETE, can change a relation.
func (l *Listing) Writable(relation int64) (insert, update bool) {
	o := l.object(relation)
	insert = o != nil && !o.System() && o.Query == nil && relationKind(o) == "r"
	return insert, insert && o.Timing == nil
}

// ViewDefinition returns the query of a view or of a derived stream.
func (l *Listing) ViewDefinition(oid int64) string {
	if o := l.object(oid); o != nil && o.Query != nil {
		return " " + l.cat.QueryText(o.Query) + ";"
	}
	return ""
}

// RuleDefinition returns the rule that stands for a view's query.
func (l *Listing) RuleDefinition(oid int64) string {
	p := l.part(oid, rulePart)
	if p == nil {
		return ""
	}
	return "CREATE RULE " + cql.QuoteIdent(p.name) + " AS ON SELECT TO " + qualified(p.of) + " DO INSTEAD" + l.ViewDefinition(int64(p.of.ID))
}

// IndexDefinition returns the statement that would create an index.
func (l *Listing) IndexDefinition(oid int64, pretty bool) string {
	p := l.part(oid, indexPart)
	if p == nil {
		return ""
	}
	table := pick(pretty, cql.QuoteIdent(p.of.Name), qualified(p.of))
	return "CREATE UNIQUE INDEX " + cql.QuoteIdent(p.name) + " ON " + table + " USING btree " + l.columnList(oid)
}

// ConstraintDefinition returns a constraint as CREATE TABLE would have it.
func (l *Listing) ConstraintDefinition(oid int64, pretty bool) string {
	if p := l.part(oid, keyPart); p != nil {
		return pick(p.primary(), "PRIMARY KEY ", "UNIQUE ") + l.columnList(p.index)
	}
	if p := l.part(oid, checkPart); p != nil {
		cond := "(" + cql.Format(p.of.Checks[p.at].Cond) + ")"
		return "CHECK " + pick(pretty, cond, "("+cond+")")
	}
	return ""
}

func (l *Listing) columnList(index int64) string {
	names := l.Columns(index)
	for i, name := range names {
		names[i] = cql.QuoteIdent(name)
	}
	return "(" + strings.Join(names, ", ") + ")"
}

// Routine returns the parts of a function's definition.
func (l *Listing) Routine(oid int64) (catalogfn.Routine, bool) {
	r := l.routines().byOID[oid]
	if r == nil || r.kind == operatorKind {
		return catalogfn.Routine{}, false
	}
	d := catalogfn.Routine{Arguments: r.arguments(true), Identity: r.arguments(false), Result: r.result()}
	if r.object != nil {
		d.Definition = strings.Replace(l.cat.Definition(r.object), "CREATE", "CREATE OR REPLACE", 1) + "\n"
		return d, true
	}
	d.Definition = "CREATE OR REPLACE FUNCTION " + systemSchema + "." + cql.QuoteIdent(r.Name) + "(" + d.Arguments + ")\n RETURNS " + d.Result +
		"\n LANGUAGE internal\nAS $function$" + r.Name + "$function$\n"
	return d, true
}
