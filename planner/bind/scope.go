package bind

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/planner/plan"
)

// The hidden columns.
const (
	elementTime = "element_time"
	windowStart = "window_start"
	windowEnd   = "window_end"
)

// column is a plan's column under the name that the query knows it by.
type column struct {
	plan.Column
	// hidden leaves it out of *, and lets a visible column of its name win.
	hidden bool
}

// table is a name that may qualify columns.
type table struct {
	name    string
	columns []column
	// object is set if the columns are, in order, those of a stored relation.
	object *catalog.Object
	// aliased is set if the relation's own name no longer reaches it.
	aliased bool
	// scalar is set for a function of one column, which the name also stands for.
	scalar bool
	// nullable is set if an outer join may leave the whole row out.
	nullable bool
}

// namespace is the names that items of FROM bring in.
type namespace struct {
	tables []*table
	// columns are those that need no qualifier.
	columns []column
	bounds  []bounds
}

// bounds is the window_start and window_end of one window.
type bounds struct {
	window     *plan.Window
	start, end plan.Column
}

// scope is one layer of names. A nil scope is the empty one.
type scope struct {
	parent *scope
	namespace
	ctes []*cte
	// clause is the expression whose subquery is being bound, if there is one.
	clause *clause
	// sealed is set if columns of the scopes outside are out of reach.
	sealed bool
	// used is set once a column has been found here, and escaped once one has been
	// found further out.
	used, escaped bool
}

func visible(cols []plan.Column) []column {
	return each(cols, func(c plan.Column) column { return column{Column: c} })
}

func shown(cols []column) []column {
	return slices.DeleteFunc(slices.Clone(cols), func(c column) bool { return c.hidden })
}

func namespaceOf(t *table) namespace {
	ns := namespace{columns: t.columns}
	if t.name != "" {
		ns.tables = []*table{t}
	}
	return ns
}

// merge returns the names of two items of FROM, side by side.
func (ns namespace) merge(other namespace, pos int) namespace {
	for _, t := range other.tables {
		if slices.ContainsFunc(ns.tables, t.clashes) {
			failAt(pos, sqlerr.DuplicateAlias, "table name %q specified more than once", t.name)
		}
	}
	return namespace{
		tables:  slices.Concat(ns.tables, other.tables),
		columns: slices.Concat(ns.columns, other.columns),
		bounds:  slices.Concat(ns.bounds, other.bounds),
	}
}

func (t *table) clashes(u *table) bool {
	return t.name == u.name && (t.schema() == "" || u.schema() == "" || t.schema() == u.schema())
}

func (t *table) schema() string {
	if t.object == nil || t.aliased {
		return ""
	}
	return t.object.Schema
}

// hide adds a hidden column to an item of FROM.
func (ns *namespace) hide(c plan.Column) {
	ns.columns = append(slices.Clip(ns.columns), column{Column: c, hidden: true})
	for _, t := range ns.tables {
		t.columns = append(slices.Clip(t.columns), column{Column: c, hidden: true})
	}
}

// owner returns the table that has a column, or nil.
func (ns namespace) owner(id expr.ColumnID) *table {
	for _, t := range ns.tables {
		if indexOf(t.columns, id) >= 0 {
			return t
		}
	}
	return nil
}

func (ns namespace) has(id expr.ColumnID) bool {
	return ns.owner(id) != nil || indexOf(ns.columns, id) >= 0
}

func indexOf(cols []column, id expr.ColumnID) int {
	return slices.IndexFunc(cols, func(c column) bool { return c.ID == id })
}

// named returns a column that has a name, and how many do.
func named(cols []column, name string) (found column, n int) {
	for _, c := range cols {
		switch {
		case c.Name != name:
		case n == 0 || found.hidden && !c.hidden:
			found, n = c, 1
		case found.hidden == c.hidden:
			n++
		}
	}
	return found, n
}

func findColumn(cols []column, name string, pos int) (column, bool) {
	c, n := named(cols, name)
	if n > 1 {
		failAt(pos, sqlerr.AmbiguousColumn, "column reference %q is ambiguous", name)
	}
	return c, n == 1
}

// reach records that a name used in s was found in a scope at or outside it.
func (s *scope) reach(found *scope, pos int) {
	for ; s != found; s = s.parent {
		if s.sealed {
			unsupported(pos, "a reference to an outer query from beneath a window or inside ISTREAM and its like",
				"Move the condition to the WHERE of a query around it.")
		}
		s.escaped = true
	}
	found.used = true
}

// column finds an unqualified name.
func (s *scope) column(name string, pos int) (column, bool) {
	for in := s; in != nil; in = in.parent {
		if c, ok := findColumn(in.columns, name, pos); ok {
			s.reach(in, pos)
			return c, true
		}
	}
	return column{}, false
}

// table finds a qualifier, which is [[database.]schema.]name, or returns nil.
func (s *scope) table(parts []string, pos int) *table {
	name := objectName(parts, pos)
	checkDatabase(name)
	for in := s; in != nil; in = in.parent {
		var found *table
		for _, t := range in.tables {
			if t.name != name.Name || name.Schema != "" && name.Schema != t.schema() {
				continue
			}
			if found != nil {
				failAt(pos, sqlerr.AmbiguousAlias, "table reference %q is ambiguous", name.Name)
			}
			found = t
		}
		if found != nil {
			s.reach(in, pos)
			return found
		}
	}
	return nil
}

func objectName(parts []string, pos int) cql.ObjectName {
	if len(parts) > 3 {
		failAt(pos, sqlerr.SyntaxError, "improper qualified name (too many dotted names): %s", strings.Join(parts, "."))
	}
	var full [3]string
	copy(full[3-len(parts):], parts)
	return cql.ObjectName{Loc: cql.Loc(pos), Catalog: full[0], Schema: full[1], Name: full[2]}
}

func checkDatabase(name cql.ObjectName) {
	if name.Catalog != "" && name.Catalog != catalog.Database {
		unsupported(name.Pos(), "a reference to database "+cql.QuoteIdent(name.Catalog), "The one database is "+catalog.Database+".")
	}
}

// mustTable is table for a qualifier that has no other meaning.
func (s *scope) mustTable(parts []string, pos int) *table {
	if t := s.table(parts, pos); t != nil {
		return t
	}
	name := parts[len(parts)-1]
	var names []string
	for in := s; in != nil; in = in.parent {
		for _, t := range in.tables {
			if t.aliased && t.object != nil && t.object.Name == name {
				fail(sqlerr.New(sqlerr.UndefinedTable, "invalid reference to FROM-clause entry for table %q", name).
					WithHint("Perhaps you meant to reference the table alias %q.", t.name).At(pos))
			}
			names = append(names, t.name)
		}
	}
	panic(failure{sqlerr.New(sqlerr.UndefinedTable, "missing FROM-clause entry for table %q", name).Suggest(name, names).At(pos)})
}

// noColumn returns the error for a name that none of cols has.
func noColumn(written, name string, cols []column) *sqlerr.Error {
	err := sqlerr.New(sqlerr.UndefinedColumn, "column %s does not exist", written)
	switch name {
	case elementTime:
		return err.WithHint("Only the rows of a stream have element_time.")
	case windowStart, windowEnd:
		return err.WithHint("Only a window with RANGE … SLIDE, a calendar window or a session has %s.", name)
	}
	return err.Suggest(name, each(cols, func(c column) string { return c.Name }))
}

// reachable returns the columns that an unqualified name could have meant.
func (s *scope) reachable() []column {
	var cols []column
	for ; s != nil; s = s.parent {
		cols = append(cols, s.columns...)
	}
	return cols
}
