package bind

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/planner/plan"
)

// Modify binds a *cql.Insert, a *cql.Update or a *cql.Delete.
func Modify(s cql.Statement, o Options) (w *Write, err error) {
	defer catch(&err)
	b := newBinder(o)
	switch s := s.(type) {
	case *cql.Insert:
		w = b.insert(s)
	case *cql.Update:
		w = b.change(s, "update")
	case *cql.Delete:
		w = b.change(&cql.Update{With: s.With, Table: s.Table, Alias: s.Alias, From: s.Using, Where: s.Where, Returning: s.Returning}, "delete from")
	default:
		panic("bind: not a statement that writes")
	}
	w.Params = b.paramTypes()
	return w, nil
}

var privilegeTo = map[string]catalog.Privilege{inserting: catalog.Insert, "update": catalog.Update, "delete from": catalog.Delete}

// destination finds the table, or for an INSERT the stream, that a statement writes.
func (b *binder) destination(name cql.ObjectName, verb string) *catalog.Object {
	object, _ := b.lookup(name, privilegeTo[verb])
	check(object.Unattached(), name.Pos())
	switch object = object.Written(); {
	case object.Kind == catalog.Table, object.Kind == catalog.Stream && verb == inserting:
		return object
	case object.Kind == catalog.Stream:
		fail(sqlerr.New(sqlerr.WrongObjectType, "cannot %s stream %q", verb, object.Name).
			WithHint("A stream only grows. Insert a newer event, or keep data that changes in a table.").At(name.Pos()))
	}
	panic(failure{sqlerr.New(sqlerr.WrongObjectType, "cannot %s %s %q", verb, object.Kind, object.Name).
		WithHint("Write to a table or a stream.").At(name.Pos())})
}

// change binds an UPDATE, or a DELETE as one that sets nothing.
func (b *binder) change(s *cql.Update, verb string) *Write {
	outer := b.with(s.With, nil)
	w := &Write{Target: b.destination(s.Table, verb)}
	b.permit(catalog.Select, w.Target, s.Table.Pos()) // its count and its errors tell of the rows
	scan := b.scan(w.Target, columnNames(w.Target), s.Table.Pos())
	r := relation{node: scan}
	var others namespace
	sc := &scope{parent: outer, namespace: namespaceOf(tableOf(w.Target, s.Alias, scan.Cols))}
	if s.From == nil {
		b.where(&r, sc, s.Where)
	} else {
		// A row that matches several of FROM changes once, by the first.
		from := b.from(s.From, outer)
		others = from.namespace
		sc.namespace = sc.merge(others, s.From[0].Pos())
		b.settle(&from.relation)
		b.where(&from.relation, sc, s.Where)
		r.node = &plan.Apply{Input: scan, Subquery: &plan.TopN{Input: from.node, Limit: bigint(1)}, Kind: plan.LateralInner}
	}
	written, last := scan.Cols, scan.Cols
	if s.Set != nil {
		var subqueries stage
		row := b.clause(sc, "UPDATE", &subqueries).updated(s.Set, w.Target, scan.Cols)
		b.attach(&r, &subqueries)
		last = b.rowOf(w.Target)
		r.node, written = extend(r.node, plan.Bindings(last, row)...), slices.Concat(written, last)
	}
	after := &scope{parent: outer, namespace: namespaceOf(tableOf(w.Target, s.Alias, last)).merge(others, 0)}
	b.planWrite(w, r, written, after, s.Returning)
	b.checkUnused(outer, nil)
	return w
}

// planWrite gives w the plan of some columns of r, followed by those of RETURNING.
func (b *binder) planWrite(w *Write, r relation, written []plan.Column, sc *scope, returning []cql.SelectItem) {
	var subqueries stage
	bindings := kept(written)
	for _, t := range b.clause(sc, "RETURNING", &subqueries).returning(returning) {
		binding := b.binding(t.name, t.expr)
		bindings, w.Returning = append(bindings, binding), append(w.Returning, binding.Column)
	}
	b.attach(&r, &subqueries)
	w.Plan = b.finish(&plan.Project{Input: r.node, Bindings: bindings})
}

func (c clause) returning(items []cql.SelectItem) []target {
	ts := c.targets(items, true)
	for i := range ts {
		if t := &ts[i]; t.expr == nil {
			t.expr = c.value(t.written)
		}
	}
	return ts
}

// updated returns the row that SET makes of an old one.
func (c clause) updated(set []cql.Assignment, object *catalog.Object, old []plan.Column) []*expr.Expr {
	row := plan.Refs(old)
	assigned := make([]bool, len(row))
	for _, a := range set {
		i := columnOf(object, a.Column, a.Pos())
		if assigned[i] {
			failAt(a.Pos(), sqlerr.SyntaxError, "multiple assignments to same column %q", a.Column)
		}
		assigned[i], row[i] = true, c.stored(a.Value, object.Columns[i])
	}
	return row
}

func columnOf(object *catalog.Object, name string, pos int) int {
	i := slices.IndexFunc(object.Columns, func(c catalog.Column) bool { return c.Name == name })
	if i < 0 {
		fail(sqlerr.New(sqlerr.UndefinedColumn, "column %q of relation %q does not exist", name, object.Name).
			Suggest(name, columnNames(object)).At(pos))
	}
	return i
}

// stored binds a value, or DEFAULT, that goes into a column.
func (c clause) stored(x cql.Expr, to catalog.Column) *expr.Expr {
	if _, ok := x.(*cql.Default); ok {
		return c.storedDefault(to, x.Pos())
	}
	return c.assign(c.adapted(x, to), to)
}

// storedDefault is defaultOf for a default whose text is not the statement's.
func (b *binder) storedDefault(c catalog.Column, pos int) (e *expr.Expr) {
	elsewhere(pos, func() { e = b.defaultOf(c) })
	return e
}

// assign converts a value to a column's type.
func (b *binder) assign(e *expr.Expr, to catalog.Column) *expr.Expr {
	if !expr.CanCoerce(e.Type, to.Type, funcs.Assignment) {
		fail(sqlerr.New(sqlerr.DatatypeMismatch, "column %q is of type %s but expression is of type %s", to.Name, to.Type.Base(), e.Type.Base()).
			WithHint("You will need to rewrite or cast the expression.").At(e.Pos))
	}
	return must(b.resolver.Coerce(e, to.Type, funcs.Assignment))
}
