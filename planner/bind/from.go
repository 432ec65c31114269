package bind

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/planner/plan"
)

// source is a bound item of FROM.
type source struct {
	relation
	namespace
	// natural is the order in which a materialized view reads back.
	natural []plan.SortKey
}

// reach is what an item of FROM can see: a lateral one also has the items before it.
type reach struct{ outer, lateral *scope }

// after returns the reach of an item that follows left.
func (r reach) after(left source) reach {
	return reach{outer: r.outer, lateral: &scope{parent: r.lateral, namespace: left.namespace}}
}

func (b *binder) from(items []cql.TableExpr, outer *scope) source {
	if len(items) == 0 {
		return source{relation: relation{node: unit()}}
	}
	if len(items) > cql.MaxDepth {
		failAt(items[cql.MaxDepth].Pos(), sqlerr.StatementTooComplex, "FROM can have at most %d items", cql.MaxDepth)
	}
	at := reach{outer: outer, lateral: outer}
	left := b.fromItem(items[0], at)
	for _, item := range items[1:] {
		next := at.after(left)
		right := b.fromItem(item, next)
		left = source{
			namespace: left.merge(right.namespace, item.Pos()),
			relation:  b.combine(left.relation, right.relation, pairing{kind: plan.Inner, lateral: next.lateral.used}),
		}
	}
	return left
}

func (b *binder) fromItem(item cql.TableExpr, at reach) source {
	switch item := item.(type) {
	case *cql.TableRef:
		src := b.tableRef(item, at.outer)
		if item.Sample != nil {
			b.tableSample(&src.relation, item.Sample, at.outer)
		}
		return src
	case *cql.DerivedTable:
		sc := at.outer
		if item.Lateral {
			sc = at.lateral
		}
		return aliased(b.interleaved(b.query(item.Query, sc)), &table{}, item.Alias)
	case *cql.FuncTable:
		return b.funcTable(item, at.lateral)
	case *cql.Windowed:
		return b.windowed(item, at)
	case *cql.Join:
		return b.join(item, at)
	case *cql.Gate:
		return b.gate(item, at)
	case *cql.MatchRecognize:
		return b.matchRecognize(item, at)
	}
	panic("bind: unknown item of FROM")
}

// sourceOf makes a query's columns those of t, and an item of FROM.
func sourceOf(r result, t *table) source {
	t.columns = visible(r.cols)
	src := source{relation: r.relation, namespace: namespaceOf(t)}
	if r.time.Used() {
		src.hide(r.time)
	}
	return src
}

// aliased is sourceOf under an alias, which may be nil.
func aliased(r result, t *table, alias *cql.Alias) source {
	if alias == nil {
		return sourceOf(r, t)
	}
	t.name, t.aliased = cmp.Or(alias.Name, t.name), true
	checkAliases(alias, len(r.cols))
	r.cols = slices.Clone(r.cols)
	for i, name := range alias.Columns {
		r.cols[i].Name = name.Name
	}
	return sourceOf(r, t)
}

func checkAliases(alias *cql.Alias, columns int) {
	if len(alias.Columns) > columns {
		failAt(alias.Pos(), sqlerr.InvalidColumnReference, "table %q has %d columns available but %d columns specified",
			alias.Name, columns, len(alias.Columns))
	}
}

func (b *binder) tableRef(ref *cql.TableRef, outer *scope) source {
	t := &table{name: ref.Name.Name}
	if c, home := outer.cte(t.name); c != nil && ref.Name.Schema == "" {
		r, correlated := b.useCTE(c, ref.Pos())
		if correlated {
			outer.reach(home, ref.Pos())
		}
		return aliased(b.interleaved(r), t, ref.Alias)
	}
	object, names := b.lookup(ref.Name, catalog.Select)
	src := b.read(object, names, t, ref.Alias, ref.Pos())
	for i, c := range shown(t.columns) {
		b.origins[c.ID] = types.Origin{Relation: uint32(object.ID), Column: uint16(i + 1)}
	}
	return src
}

// lookup finds a relation, and the names of those columns that the text may see.
func (b *binder) lookup(name cql.ObjectName, needed catalog.Privilege) (*catalog.Object, []string) {
	checkDatabase(name)
	key := cql.QuoteIdent(name.Name)
	if name.Schema != "" {
		key = cql.QuoteIdent(name.Schema) + "." + key
	}
	ref, fixed := b.refs[key]
	var object *catalog.Object
	// The server's own relations keep their names from version to version, not their IDs.
	if fixed && ref.ID >= catalog.FirstUserID {
		object = b.opts.Schema.RelationByID(ref.ID)
	} else if object = b.opts.Schema.Relation(name.Schema, name.Name); object != nil {
		ref = catalog.Ref{ID: object.ID, Columns: columnNames(object)}
	}
	if object == nil {
		written := name.Name
		if name.Schema != "" {
			written = name.Schema + "." + written
		}
		fail(sqlerr.New(sqlerr.UndefinedTable, "relation %q does not exist", written).
			Suggest(name.Name, b.opts.Schema.RelationNames()).At(name.Pos()))
	}
	b.permit(needed, object, name.Pos())
	if !b.inView {
		if b.plan.Refs == nil {
			b.plan.Refs = map[string]catalog.Ref{}
		}
		b.plan.Refs[key] = ref
	}
	return object, ref.Columns[:min(len(ref.Columns), len(object.Columns))]
}

func (b *binder) permit(needed catalog.Privilege, object *catalog.Object, pos int) {
	if !b.asOwner {
		check(b.opts.Schema.Permit(needed, object), pos)
	}
}

func columnNames(object *catalog.Object) []string {
	return each(object.Columns, func(c catalog.Column) string { return c.Name })
}

// read makes an object's first columns, which have the given names, an item of FROM.
func (b *binder) read(object *catalog.Object, names []string, t *table, alias *cql.Alias, pos int) source {
	t.object = object
	switch object.Kind {
	case catalog.View:
		return aliased(b.interleaved(b.view(object, names, pos)), t, alias)
	case catalog.Stream:
		scan := b.scan(object, names, pos)
		return aliased(result{relation: b.events(scan), cols: scan.Cols}, t, alias)
	case catalog.Table, catalog.MaterializedView:
		scan := b.scan(object, names, pos)
		src := aliased(result{relation: relation{node: scan}, cols: scan.Cols}, t, alias)
		if object.Kind == catalog.MaterializedView && object.Query != nil && !b.continuous {
			src.natural = naturalOrder(object.Query.Body, scan.Cols)
		}
		if object.Schema == "pg_catalog" { // clients join descriptions to their objects by it
			oid := b.binding("tableoid", expr.Const(types.OID, types.IntValue(int64(object.ID))))
			src.node = extend(src.node, oid)
			src.hide(oid.Column)
		}
		return src
	case catalog.Sink:
		if object.Detached && !b.continuous {
			scan := b.scan(object, names, pos)
			return aliased(result{relation: relation{node: scan}, cols: scan.Cols}, t, alias)
		}
	case catalog.Cache:
		scan := b.scan(object, names, pos)
		scan.Pos = append(slices.Clip(b.path), pos)[0]
		return aliased(result{relation: relation{node: scan}, cols: scan.Cols}, t, alias)
	}
	panic(failure{sqlerr.New(sqlerr.WrongObjectType, "%q has no rows to read", object.Name).
		WithHint("Select from the stream that it reads or writes.").At(pos)})
}

func (b *binder) scan(object *catalog.Object, names []string, pos int) *plan.Scan {
	scan := &plan.Scan{Object: object}
	for i, name := range names {
		scan.Cols = append(scan.Cols, b.plan.NewColumn(name, object.Columns[i].Type))
		scan.Ordinals = append(scan.Ordinals, i)
	}
	b.scans = append(b.scans, placedScan{scan: scan, path: append(slices.Clone(b.path), pos)})
	return scan
}

// view writes a view out.
func (b *binder) view(object *catalog.Object, names []string, pos int) (r result) {
	refs, inView, asOwner, env := b.refs, b.inView, b.asOwner, b.resolver.Env
	b.refs, b.inView, b.asOwner, b.path = object.Query.Refs, true, true, append(b.path, pos)
	if object.Query.Zone != "" {
		// A literal keeps the instant that it had for the view's creator.
		creator := *env
		creator.Zone = must(datetime.LoadZone(object.Query.Zone)).Location()
		b.resolver.Env = &creator
	}
	elsewhere(pos, func() { r = b.query(object.Query.Body, nil) })
	b.refs, b.inView, b.asOwner, b.resolver.Env, b.path = refs, inView, asOwner, env, b.path[:len(b.path)-1]

	r.cols = slices.Clone(r.cols[:len(names)])
	for i, name := range names {
		r.cols[i].Name = name
	}
	r.streamed = r.isStream()
	return r
}
