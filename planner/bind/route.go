package bind

import (
	"maps"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/plan"
)

// routing is the branches of one router while they are bound.
type routing struct {
	*binder
	routes *plan.Routes
	query  *plan.ToStream
	scope  *scope
	time   plan.Column
}

// Routes binds the branches of a router. In one that is stored, o.Refs are those
// of its query and refs those of its branches.
func Routes(s *cql.CreateRouter, refs map[string]catalog.Ref, o Options) (routes *plan.Routes, err error) {
	defer catch(&err)
	o.Mode = DerivedStream
	b := newBinder(o)
	b.continuously(func() {
		r := &routing{binder: b, query: b.root(s.Query)}
		b.refs, b.plan.Refs = refs, nil
		routes = r.bind(s)
	})
	return routes, nil
}

func (r *routing) bind(s *cql.CreateRouter) *plan.Routes {
	r.routes = &plan.Routes{Input: r.query.Columns(), First: s.First}
	r.scope = &scope{namespace: namespaceOf(&table{name: soleRelation(s.Query), columns: visible(r.routes.Input)})}
	if !slices.Contains(plan.Names(r.routes.Input), elementTime) {
		r.time = r.plan.NewColumn(elementTime, r.timeType(r.query))
		r.scope.hide(r.time)
	}
	branches := s.Branches
	if s.Else != nil {
		branches = append(slices.Clip(branches), cql.RouterBranch{Targets: s.Else})
	}
	for _, written := range branches {
		branch := plan.Branch{Into: each(written.Targets, r.delivery)}
		if written.When != nil {
			branch.When = r.finished(r.clause(r.scope, "the WHEN of a router", nil).condition(written.When, "WHEN"))
			branch.Key, branch.Constants = plan.Equality(branch.When)
		}
		r.routes.Branches = append(r.routes.Branches, branch)
	}
	r.routes.Refs = r.plan.Refs
	return r.routes
}

// soleRelation returns the name of t in SELECT * FROM t, which may then qualify
// the query's columns, and otherwise "".
func soleRelation(q *cql.Query) string {
	s, ok := q.Body.(*cql.Select)
	if !ok || len(s.Items) != 1 || len(s.From) != 1 {
		return ""
	}
	if ref, ok := s.Items[0].Expr.(*cql.ColumnRef); !ok || !ref.Star {
		return ""
	}
	return itemName(s.From[0])
}

func (r *routing) finished(e *expr.Expr) *expr.Expr {
	if r.time.Used() {
		e = e.Substitute(map[expr.ColumnID]*expr.Expr{r.time.ID: expr.StepTime(r.time.Type)})
	}
	return expr.Fold(e, r.resolver.Env)
}

func (r *routing) delivery(t cql.RouterTarget) plan.Delivery {
	object, names := r.lookup(t.Name, catalog.Insert)
	d := plan.Delivery{Target: r.target(object, t.Name.Pos())}
	// The list names columns as they were called when the router was created.
	then := object.Clone()
	for i, name := range names {
		then.Columns[i].Name = name
	}
	in := &insertion{binder: r.binder, Insert: &cql.Insert{Table: t.Name, Columns: t.Columns}, object: then, scope: r.scope}
	c := r.clause(r.scope, "a router's target", nil)
	r.unrecorded(func() {
		switch {
		case t.Decode != nil:
			d.Values, d.Decoded = in.decoded()
		case t.Values != nil:
			in.place(len(t.Values), func(i int) int { return t.Values[i].Pos() })
		default:
			in.place(len(r.routes.Input), func(int) int { return t.Name.Pos() })
		}
	})
	if t.Decode != nil {
		d.Decode = r.finished(payload(c.resolver.Settle(c.expr(t.Decode))))
	} else {
		d.Values = in.defaults
	}
	for j, column := range object.Columns {
		switch i := in.from[j]; {
		case t.Decode != nil || i < 0:
		case t.Values == nil:
			d.Values[j] = r.assign(r.routes.Input[i].Ref().At(t.Name.Pos()), column)
		case isDefault(t.Values[i]):
			r.unrecorded(func() { d.Values[j] = c.stored(t.Values[i], column) })
		default:
			d.Values[j] = c.stored(t.Values[i], column)
		}
		d.Values[j] = r.finished(d.Values[j])
	}
	r.noteTimes(d)
	return d
}

func isDefault(x cql.Expr) bool {
	_, ok := x.(*cql.Default)
	return ok
}

// unrecorded binds a target's own defaults or checks, whose functions go by their
// present names and are not the router's.
func (r *routing) unrecorded(bind func()) {
	refs, recorded := r.refs, maps.Clone(r.plan.Refs)
	r.refs = nil
	bind()
	r.refs, r.plan.Refs = refs, recorded
}

// decoded returns the default of each column, and the columns that a payload may fill.
func (in *insertion) decoded() (defaults []*expr.Expr, columns []int) {
	width := len(in.Columns)
	if width == 0 {
		width = len(in.object.Columns)
	}
	in.place(width, nil)
	for j, column := range in.object.Columns {
		if defaults = append(defaults, in.storedDefault(column, in.Table.Pos())); in.from[j] >= 0 {
			columns = append(columns, j)
		}
	}
	return defaults, columns
}

func payload(e *expr.Expr) *expr.Expr {
	kinds := []types.Kind{types.KindJSON, types.KindJSONB, types.KindText, types.KindVarchar, types.KindBytea}
	if e.Type.Array || !slices.Contains(kinds, e.Type.Kind) {
		fail(sqlerr.New(sqlerr.DatatypeMismatch, "argument of DECODE must be json, jsonb, text or bytea, not type %s", e.Type.Base()).
			WithHint("To fill columns from expressions, write INTO target VALUES (...).").At(e.Pos))
	}
	return e
}

// target returns the place of an object among the targets, adding it if it is new.
func (r *routing) target(object *catalog.Object, pos int) int {
	if i := slices.IndexFunc(r.routes.Targets, func(t plan.Target) bool { return t.Object.ID == object.ID }); i >= 0 {
		return i
	}
	check(object.Unattached(), pos)
	switch {
	case object.System():
		failAt(pos, sqlerr.InsufficientPrivilege, "permission denied: %s.%s belongs to the server", object.Schema, object.Name)
	case object.Kind == catalog.Sink && object.Outlet.Shape != catalog.Events:
		fail(sqlerr.New(sqlerr.WrongObjectType, "a router cannot write to sink %q, which follows a relation", object.Name).
			WithHint("Give the router a sink of its own: CREATE SINK name (columns) WITH (...).").At(pos))
	case object.Kind == catalog.Sink:
	case object.Query != nil || object.Kind != catalog.Stream && object.Kind != catalog.Table:
		fail(sqlerr.New(sqlerr.WrongObjectType, "a router cannot write to %s %q", object.Kind, object.Name).
			WithHint("A target is a table, a sink, or a stream that is not the output of a query.").At(pos))
	}
	row := r.rowOf(object)
	t := plan.Target{Object: object, Row: plan.IDs(row), Units: slices.Repeat([]int64{plan.AnyUnit}, len(row))}
	sc := &scope{namespace: namespaceOf(tableOf(object, "", row))}
	for _, check := range object.Checks {
		r.unrecorded(func() {
			elsewhere(pos, func() { t.Checks = append(t.Checks, r.standalone(check.Cond, sc, types.Bool, "CHECK")) })
		})
	}
	r.routes.Targets = append(r.routes.Targets, t)
	return len(r.routes.Targets) - 1
}

// noteTimes narrows a target's Units to what one more delivery keeps true.
func (r *routing) noteTimes(d plan.Delivery) {
	units := r.routes.Targets[d.Target].Units
	for j, value := range d.Values {
		if slices.Contains(d.Decoded, j) {
			continue
		}
		// What leaves a window may do so between two microseconds.
		if unit := r.timeUnit(r.query, value); plan.AppendOnly(r.query.Input) && (units[j] == plan.AnyUnit || units[j] == unit) {
			units[j] = unit
		} else {
			units[j] = 0
		}
	}
}
