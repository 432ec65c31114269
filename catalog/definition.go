package catalog

import (
	"strings"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/secret"
)

// Definition returns the statement that would create an object as it is now.
func (c *Catalog) Definition(o *Object) string {
	text := "CREATE " + string(o.Kind.Keyword()) + " " + cql.QuoteIdent(o.Name)
	switch {
	case o.Routine != nil:
		return c.routineDefinition(o)
	case o.Routing != nil:
		return c.routerDefinition(o)
	case o.Kind == Source:
		text += " INTO " + cql.QuoteIdent(c.ByID(o.Into).Name) + withOptions(o.Options)
		if r := o.Reading; r != nil && r.Body != nil {
			text += " AS " + c.text(r.Body, r.Refs)
		}
		return text
	case o.Kind == Sink && o.Outlet.From != 0:
		from := c.ByID(o.Outlet.From)
		if text += " FROM "; from.Schema != Public {
			text += from.Schema + "."
		}
		return text + cql.QuoteIdent(from.Name) + withOptions(o.Options)
	case o.Query == nil:
		return text + " (" + strings.Join(o.elements(), ", ") + ")" + withOptions(o.Options)
	}
	if !o.namedByQuery() {
		all := make([]int, len(o.Columns))
		for i := range all {
			all[i] = i
		}
		text += " " + o.columnList(all)
	}
	return text + withOptions(o.Options) + " AS " + c.QueryText(o.Query)
}

// QueryText returns a stored query, with the names that its relations have now.
func (c *Catalog) QueryText(q *Query) string { return c.text(q.Body, q.Refs) }

func (c *Catalog) text(stmt cql.Statement, refs map[string]Ref) string {
	text := cql.Format(stmt)
	copied, err := cql.Parse(text)
	if err != nil {
		return text
	}
	cql.Inspect(copied[0].Statement, func(n cql.Node) bool {
		switch n := n.(type) {
		case *cql.TableRef:
			c.followRename(n, refs)
		case *cql.CreateRouter:
			c.followTargets(n, refs)
		case *cql.Call:
			n.Name.Name = c.calledNow(n.Name.Name, refs)
		}
		return true
	})
	return cql.Format(copied[0].Statement)
}

func (c *Catalog) followRename(t *cql.TableRef, refs map[string]Ref) {
	key := cql.QuoteIdent(t.Name.Name)
	if t.Name.Schema != "" {
		key = cql.QuoteIdent(t.Name.Schema) + "." + key
	}
	if o := c.ByID(refs[key].ID); o != nil && !o.System() && o.Name != t.Name.Name {
		if t.Alias == nil {
			t.Alias = &cql.Alias{Name: t.Name.Name}
		}
		t.Name.Name = o.Name
	}
}

// namedByQuery reports whether the query's select list gives the columns' names,
// as far as its text shows.
func (o *Object) namedByQuery() bool {
	body, columns := o.Query.Body.Body, o.Columns
	if op, ok := body.(*cql.StreamOp); ok {
		if body = op.Query.Body; op.Op == cql.Changes {
			columns = columns[1:]
		}
	}
	s, ok := body.(*cql.Select)
	if !ok {
		return false
	}
	for i, item := range s.Items {
		name := item.Alias
		if ref, ok := item.Expr.(*cql.ColumnRef); ok && ref.Star {
			return true
		}
		if name == "" {
			name = cql.ColumnName(item.Expr)
		}
		if name != columns[i].Name {
			return false
		}
	}
	return true
}

func (o *Object) elements() []string {
	var list []string
	for _, c := range o.Columns {
		text := cql.QuoteIdent(c.Name) + " " + c.Type.String()
		if c.NotNull {
			text += " NOT NULL"
		}
		if c.Default != nil {
			text += " DEFAULT " + cql.Format(c.Default)
		}
		list = append(list, text)
	}
	for i, u := range o.Uniques {
		kind := " UNIQUE "
		if i == 0 && o.Key != nil {
			kind = " PRIMARY KEY "
		}
		list = append(list, "CONSTRAINT "+cql.QuoteIdent(u.Name)+kind+o.columnList(u.Columns))
	}
	for _, c := range o.Checks {
		list = append(list, "CONSTRAINT "+cql.QuoteIdent(c.Name)+" CHECK ("+cql.Format(c.Cond)+")")
	}
	return list
}

func (o *Object) columnList(columns []int) string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = cql.QuoteIdent(o.Columns[c].Name)
	}
	return "(" + strings.Join(names, ", ") + ")"
}

func withOptions(options []cql.Option) string {
	if len(options) == 0 {
		return ""
	}
	list := make([]string, len(options))
	for i, o := range options {
		list[i] = o.Name + " = " + cql.QuoteString(secret.Option(o.Name, o.Value))
	}
	return " WITH (" + strings.Join(list, ", ") + ")"
}
