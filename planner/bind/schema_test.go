package bind_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/aggs"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/bind"
)

// schema is a catalog of a few objects, whose IDs count from the first that a user gets.
type schema struct {
	t       *testing.T
	objects []*catalog.Object
}

func newSchema(t *testing.T) *schema {
	s := &schema{t: t}
	dept := s.add(catalog.Table, "dept", "id int, name text")
	emp := s.add(catalog.Table, "emp", "id int, name varchar(8), dept int, pay numeric(8,2), hired date, doc json, tags text[]")
	for _, table := range []*catalog.Object{dept, emp} {
		table.Key, table.Uniques = []int{0}, []catalog.Unique{{Name: table.Name + "_pkey", Columns: []int{0}}}
	}
	s.add(catalog.Stream, "s", "ts timestamp, k int, v float8, n bigint").Timing = &catalog.Timing{Type: types.Timestamp}
	s.add(catalog.Stream, "clicks", "k int, page text").Timing = &catalog.Timing{Column: -1, Type: types.TimestampTZ}
	s.define(catalog.View, "big", "SELECT k, v FROM s WHERE v > 100")
	s.define(catalog.View, "latest", "SELECT k, v FROM s [PARTITION BY k ROWS 1]")
	s.define(catalog.View, "stamped", "SELECT k, now() FROM s")
	s.define(catalog.MaterializedView, "ranked", "SELECT k, sum(v) AS total FROM s GROUP BY k ORDER BY sum(v) DESC").Origins = []catalog.ID{catalog.FirstUserID + 2}
	return s
}

func (s *schema) add(kind catalog.Kind, name, columns string) *catalog.Object {
	object := &catalog.Object{ID: catalog.FirstUserID + catalog.ID(len(s.objects)), Schema: "public", Name: name, Kind: kind}
	s.objects = append(s.objects, object)
	if columns == "" {
		return object
	}
	defs, err := cql.ParseColumnDefs(columns)
	s.check(err)
	for _, def := range defs {
		t, err := bind.Type(def.Type)
		s.check(err)
		object.Columns = append(object.Columns, catalog.Column{Name: def.Name, Type: t})
	}
	return object
}

func (s *schema) define(kind catalog.Kind, name, query string) *catalog.Object {
	body := s.parse(query).(*cql.Query)
	p, err := bind.Query(body, bind.Options{Schema: s, Mode: bind.View})
	s.check(err)
	object := s.add(kind, name, "")
	object.Query = &catalog.Query{Body: body, Refs: p.Refs}
	for _, c := range p.Root.Columns() {
		object.Columns = append(object.Columns, catalog.Column{Name: c.Name, Type: c.Type})
	}
	return object
}

func (s *schema) parse(text string) cql.Statement {
	s.t.Helper()
	parsed, err := cql.Parse(text)
	if err != nil {
		s.t.Fatalf("%s: %v", text, err)
	}
	return parsed[0].Statement
}

func (s *schema) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *schema) find(match func(*catalog.Object) bool) *catalog.Object {
	if i := slices.IndexFunc(s.objects, match); i >= 0 {
		return s.objects[i]
	}
	return nil
}

func (s *schema) Relation(schema, name string) *catalog.Object {
	return s.find(func(o *catalog.Object) bool { return o.Name == name && (schema == "" || schema == o.Schema) })
}

func (s *schema) Routines(string) []*catalog.Object { return nil }

func (s *schema) Native(string) ([]*funcs.Func, []*aggs.Func) { return nil, nil }

func (s *schema) RelationByID(id catalog.ID) *catalog.Object {
	return s.find(func(o *catalog.Object) bool { return o.ID == id })
}

func (*schema) Permit(catalog.Privilege, *catalog.Object) error { return nil }

func (s *schema) RelationNames() (names []string) {
	for _, o := range s.objects {
		names = append(names, o.Name)
	}
	return names
}

// Call answers with an object whose name spells the call's arguments.
func (s *schema) Call(c bind.TableCall) (*catalog.Object, error) {
	args := c.Args
	for _, o := range c.Options {
		args = append(args, o.Name+"="+o.Value)
	}
	object := &catalog.Object{Name: strings.Join(args, ";"), Kind: catalog.Table, Columns: []catalog.Column{{Name: "x", Type: types.Int8}}}
	if c.Name == "read_stream" {
		object.Kind, object.Timing = catalog.Stream, &catalog.Timing{Unit: 1e9, Type: types.Timestamp}
	}
	return object, nil
}
