package pgcatalog

import (
	"regexp"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/funcs/catalogfn"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

// bare reports whether Name and Find take a class's names as they are, and not as SQL writes them.
func bare(class catalogfn.Class) bool { return class == catalogfn.Role || fixed[class] != nil }

// ObjectName returns the name that a value of a reg type shows.
func (l *Listing) ObjectName(kind types.Kind, oid int64) (string, bool) {
	class := catalogfn.RegClasses[kind]
	name, ok := l.Name(class, oid)
	return pick(bare(class), cql.QuoteIdent(name), name), ok
}

// ObjectID reads a value of a reg type.
func (l *Listing) ObjectID(kind types.Kind, text string) (int64, error) {
	class := catalogfn.RegClasses[kind]
	if !bare(class) {
		return l.Find(class, text)
	}
	name, err := ParseName(text)
	if err != nil || name.Schema != "" {
		return 0, invalidName(text)
	}
	return l.Find(class, name.Name)
}

// Name returns the name of an object, with its schema if that is needed.
func (l *Listing) Name(class catalogfn.Class, oid int64) (string, bool) {
	switch class {
	case catalogfn.Relation:
		if p := l.part(oid, indexPart); p != nil {
			return cql.QuoteIdent(p.name), true
		}
		if o := l.object(oid); o != nil && o.Routine == nil {
			return pick(l.Visible(class, oid), cql.QuoteIdent(o.Name), qualified(o)), true
		}
	case catalogfn.Type:
		return typeName(oid)
	case catalogfn.Role:
		if r := l.cat.Roles().ByID(catalog.RoleID(oid)); r != nil {
			return r.Name, true
		}
	case catalogfn.Function, catalogfn.Procedure, catalogfn.Operator:
		r := l.routines().byOID[oid]
		switch {
		case r == nil || (r.kind == operatorKind) != (class == catalogfn.Operator):
			return "", false
		case class != catalogfn.Function:
			return r.identity(), true
		}
		return pick(len(l.routines().named[r.Name]) > 1, r.schema()+".", "") + cql.QuoteIdent(r.Name), true
	}
	return nameOf(fixed[class], oid)
}

// fixed has the classes whose members never change.
var fixed = map[catalogfn.Class][]named{
	catalogfn.Schema: namespaces, catalogfn.Database: databases, catalogfn.Tablespace: tablespaces,
	catalogfn.Language: languages, catalogfn.Collation: collations,
}

func qualified(o *catalog.Object) string {
	return cql.QuoteIdent(o.Schema) + "." + cql.QuoteIdent(o.Name)
}

// Visible reports whether an object that exists is found without its schema.
func (l *Listing) Visible(class catalogfn.Class, oid int64) bool {
	if o := l.object(oid); class == catalogfn.Relation && o != nil {
		return l.cat.Find("", o.Name) == o
	}
	return class != catalogfn.Function || l.routines().byOID[oid].schema() != informationSchema
}

// Identify says what an object, or a relation's column, is and where.
func (l *Listing) Identify(class catalogfn.Class, oid, column int64) (catalogfn.Identity, bool) {
	name, exists := l.Name(class, oid)
	id := catalogfn.Identity{Type: string(class), Text: name}
	switch {
	case !exists:
	case bare(class):
		id.Name, id.Text = cql.QuoteIdent(name), cql.QuoteIdent(name)
	case class == catalogfn.Type:
		id.Schema = systemSchema
	case class == catalogfn.Relation:
		id.Type, id.Schema, id.Name = "index", catalog.Public, name
		if o := l.object(oid); o != nil {
			id.Type, id.Schema, id.Name = pick(relationKind(o) == "v", "view", "table"), o.Schema, cql.QuoteIdent(o.Name)
		}
		id.Text = id.Schema + "." + id.Name
		columns := l.Columns(oid)
		if exists = column >= 0 && column <= int64(len(columns)); exists && column > 0 {
			id.Type, id.Text = id.Type+" column", id.Text+"."+cql.QuoteIdent(columns[column-1])
		}
	default:
		r := l.routines().byOID[oid]
		id.Type = map[string]string{functionKind: "function", windowKind: "function", aggregateKind: "aggregate", operatorKind: "operator"}[r.kind]
		id.Schema, id.Text = r.schema(), r.schema()+"."+name
	}
	return id, exists
}

// Find returns the oid of the object that has a name.
func (l *Listing) Find(class catalogfn.Class, name string) (int64, error) {
	oid, code := oidOf(fixed[class], name), sqlerr.UndefinedObject
	switch class {
	case catalogfn.Relation:
		return l.findRelation(name)
	case catalogfn.Type:
		return findType(name)
	case catalogfn.Function:
		return l.findFunction(name)
	case catalogfn.Procedure, catalogfn.Operator:
		return l.findSignature(class, name)
	case catalogfn.Role:
		if r := l.cat.Roles().Named(name); r != nil {
			oid = int64(r.ID)
		}
	case catalogfn.Schema:
		code = sqlerr.InvalidSchemaName
	case catalogfn.Database:
		code = sqlerr.InvalidCatalogName
	}
	if oid == 0 {
		return 0, sqlerr.New(code, "%s %q does not exist", class, name)
	}
	return oid, nil
}

// ParseName reads a name that is written as in SQL.
func ParseName(text string) (cql.ObjectName, error) {
	name, err := cql.ParseObjectName(text)
	if err != nil {
		return name, invalidName(text)
	}
	return name, nil
}

func invalidName(text string) error {
	return sqlerr.New(sqlerr.InvalidName, "invalid name syntax: %q", text)
}

func (l *Listing) findRelation(text string) (int64, error) {
	name, err := ParseName(text)
	if err != nil {
		return 0, err
	}
	o, err := l.cat.Resolve(name)
	if err == nil {
		return int64(o.ID), nil
	}
	for _, p := range l.partsOf(indexPart) {
		if p.name == name.Name && (name.Schema == "" || name.Schema == p.of.Schema) {
			return p.oid, nil
		}
	}
	return 0, err
}

func findType(text string) (int64, error) {
	name, err := cql.ParseTypeName(text)
	if err != nil {
		return 0, err
	}
	if name.Schema != "" && name.Schema != systemSchema {
		return 0, sqlerr.New(sqlerr.UndefinedObject, "type %q does not exist", text)
	}
	for _, p := range pseudoTypes {
		if p.name == name.Name {
			return p.oid, nil
		}
	}
	t, err := typeOf(name)
	return int64(t.OID()), err
}

func (l *Listing) findFunction(text string) (int64, error) {
	name, err := ParseName(text)
	if err != nil {
		return 0, err
	}
	switch found := l.routines().named[name.Name]; len(found) {
	case 0:
		return 0, sqlerr.New(sqlerr.UndefinedFunction, "function %q does not exist", text)
	case 1:
		return found[0].oid, nil
	}
	return 0, sqlerr.New(sqlerr.AmbiguousFunction, "more than one function named %q", text)
}

var (
	signaturePattern = regexp.MustCompile(`(?s)^\s*(?:pg_catalog\.)?([^(]*?)\s*\((.*)\)\s*$`)
	argumentPattern  = regexp.MustCompile(`[^,(\s](?:[^,(]|\([^)]*\))*`)
)

// findSignature finds a routine by its name and the types of its arguments.
func (l *Listing) findSignature(class catalogfn.Class, text string) (int64, error) {
	match := signaturePattern.FindStringSubmatch(text)
	if match == nil {
		return 0, sqlerr.New(sqlerr.InvalidTextRepresentation, "expected a name and a list of types in parentheses: %q", text)
	}
	name := match[1]
	if parsed, err := ParseName(name); err == nil {
		name = parsed.Name
	}
	var args []int64
	for _, arg := range argumentPattern.FindAllString(match[2], -1) {
		if class == catalogfn.Operator && strings.EqualFold(strings.TrimSpace(arg), "none") {
			continue
		}
		oid, err := findType(arg)
		if err != nil {
			return 0, err
		}
		args = append(args, oid)
	}
	for _, r := range l.routines().named[name] {
		if slices.EqualFunc(r.Args, args, func(t types.Type, oid int64) bool { return typeOID(t) == oid }) {
			return r.oid, nil
		}
	}
	return 0, sqlerr.New(sqlerr.UndefinedFunction, "%s %q does not exist", pick(class == catalogfn.Operator, class, catalogfn.Function), text)
}
