// Package pgcatalog presents a catalog as PostgreSQL's clients expect to find
// one: as the tables and views of pg_catalog and information_schema, which the
// planner reads like any others. It is not API.
//
// The files in sql/ declare every relation's columns and give the views' queries.
// The tables that have something to say are filled here, afresh for each query.
// Many tools list nothing but tables and views, so a stream is shown as a table,
// and a materialized view as a view.
package pgcatalog

import (
	"cmp"
	"embed"
	"slices"
	"strconv"
	"sync"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/types"
)

// The schemas of this package's relations.
const (
	systemSchema      = "pg_catalog"
	informationSchema = "information_schema"
)

// firstViewID is the least ID of a relation that PostgreSQL has as a view. One
// that is empty needs no query, and is a table to the planner.
const firstViewID catalog.ID = 13000

//go:embed sql/*.sql
var files embed.FS

// Relations returns the tables and views. The caller must not change them.
func Relations() []*catalog.Object { return relations() }

var relations = sync.OnceValue(func() []*catalog.Object {
	queries := map[string]*cql.Query{}
	for _, view := range statements[*cql.CreateAs]("pg_queries", "information_queries") {
		queries[view.Name.Schema+"."+view.Name.Name] = view.Query
	}
	var objects []*catalog.Object
	for _, declared := range statements[*cql.CreateRelation]("pg_tables", "pg_views", "information_views") {
		id := must(strconv.ParseInt(declared.Options[0].Value, 10, 32))
		o := &catalog.Object{ID: catalog.ID(id), Schema: declared.Name.Schema, Name: declared.Name.Name, Kind: catalog.Table}
		for _, c := range declared.Columns {
			o.Columns = append(o.Columns, catalog.Column{Name: c.Name, Type: must(typeOf(c.Type)), NotNull: c.NotNull})
		}
		if q := queries[o.Schema+"."+o.Name]; q != nil {
			conform(q.Body.(*cql.Select), declared.Columns)
			o.Kind, o.Query = catalog.View, &catalog.Query{Body: q}
		}
		objects = append(objects, o)
	}
	slices.SortFunc(objects, func(a, b *catalog.Object) int { return cmp.Compare(a.ID, b.ID) })
	return objects
})

func statements[T cql.Statement](names ...string) []T {
	var all []T
	for _, name := range names {
		for _, p := range must(cql.Parse(string(must(files.ReadFile("sql/" + name + ".sql"))))) {
			all = append(all, p.Statement.(T))
		}
	}
	return all
}

// conform gives a view's query the declared columns, in their order and of their
// types. A column that its select list does not name is null. SELECT * has them all.
func conform(s *cql.Select, columns []cql.ColumnDef) {
	given := map[string]cql.Expr{}
	for _, item := range s.Items {
		if ref, ok := item.Expr.(*cql.ColumnRef); ok && ref.Star {
			return
		}
		given[cmp.Or(item.Alias, cql.ColumnName(item.Expr))] = item.Expr
	}
	s.Items = nil
	for _, c := range columns {
		x := cmp.Or[cql.Expr](given[c.Name], &cql.Literal{Kind: cql.NullLiteral})
		s.Items = append(s.Items, cql.SelectItem{Expr: &cql.Cast{X: x, Type: c.Type}, Alias: c.Name})
		delete(given, c.Name)
	}
	for name := range given {
		panic("pgcatalog: a view's query has the undeclared column " + name)
	}
}

// typeOf returns a named type, without its modifier.
func typeOf(name *cql.TypeName) (types.Type, error) {
	mods := make([]int64, len(name.Mods))
	for i, n := range name.Mods {
		mods[i] = int64(n)
	}
	t, err := types.Lookup(name.Name, mods)
	t.Array = t.Array || name.Array
	return t.Base(), err
}

// must is for errors in the embedded files, which any test finds.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
