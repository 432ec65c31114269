package bind

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/plan"
)

// funcTable binds a function in FROM.
func (b *binder) funcTable(f *cql.FuncTable, lateral *scope) source {
	call := f.Call
	if len(f.Beside) > 0 {
		checkRowsFrom(f)
	}
	if isSchemaCall(call.Name) {
		return b.schemaCall(f)
	}
	var subqueries stage
	c := b.clause(&scope{parent: lateral}, "functions in FROM", &subqueries)
	r := result{relation: relation{node: unit()}}
	// A lone column with no name of its own goes by the alias.
	nameless := true
	if (expr.ReturnsSet(call.Name.Name) || definesColumns(f)) && call.Over == nil {
		expand := &plan.Expand{Calls: c.tableCalls(f, call)}
		for _, other := range f.Beside {
			expand.Calls = append(expand.Calls, c.tableCalls(f, other)...)
		}
		for _, set := range expand.Calls {
			r.cols = append(r.cols, set.Cols...)
			nameless = set.Func.Columns[0].Name == ""
		}
		if f.Ordinality {
			expand.Ordinality = b.plan.NewColumn("ordinality", types.Int8)
		}
		b.attach(&r.relation, &subqueries)
		expand.Input, r.node = r.node, expand
	} else {
		bindings := []plan.Binding{b.binding(call.Name.Name, c.value(call))}
		if f.Ordinality {
			bindings = append(bindings, b.binding("ordinality", bigint(1)))
		}
		b.attach(&r.relation, &subqueries)
		r.node, r.cols = &plan.Project{Input: r.node, Bindings: bindings}, []plan.Column{bindings[0].Column}
	}
	return b.nameFunction(f, r, nameless)
}

// nameFunction makes an item of FROM of a function's result. If there is an
// ordinality, it is the node's last column.
func (b *binder) nameFunction(f *cql.FuncTable, r result, nameless bool) source {
	all := r.node.Columns()
	t := &table{name: f.Call.Name.Name}
	switch first := r.cols[0]; {
	case len(r.cols) > 1 || definesColumns(f):
	case first.Type.Row != nil && !first.Type.Array:
		fields := each(fieldsOf(first.Ref(), f.Pos()), func(field target) plan.Binding { return b.binding(field.name, field.expr) })
		r.node, r.cols = extend(r.node, fields...), each(fields, func(field plan.Binding) plan.Column { return field.Column })
	default:
		t.scalar = !f.Ordinality
		if nameless && f.Alias != nil {
			r.cols[0].Name = cmp.Or(f.Alias.Name, first.Name)
		}
	}
	if f.Ordinality {
		r.cols = append(r.cols, all[len(all)-1])
	}
	return aliased(r, t, f.Alias)
}

// tableCalls binds a set-returning call in FROM, where unnest takes several arrays.
func (c clause) tableCalls(f *cql.FuncTable, x *cql.Call) []plan.SetCall {
	checkFunctionSchema(x.Name)
	checkPlain(x)
	call := c.arguments(x)
	if definesColumns(f) {
		return []plan.SetCall{c.planSet(must(c.resolver.RecordCall(call, definedColumns(f.Alias))), call.Pos)}
	}
	if call.Name != "unnest" || len(call.Args) < 2 {
		return []plan.SetCall{c.setCall(call)}
	}
	return each(call.Args, func(array *expr.Expr) plan.SetCall {
		return c.setCall(expr.Call{Name: call.Name, Args: []*expr.Expr{array}, Pos: call.Pos})
	})
}

func checkRowsFrom(f *cql.FuncTable) {
	for _, call := range append([]*cql.Call{f.Call}, f.Beside...) {
		if !expr.ReturnsSet(call.Name.Name) || call.Over != nil || definesColumns(f) {
			unsupported(call.Pos(), "this call in ROWS FROM", "Give it a FROM item of its own, and join the items WITH ORDINALITY.")
		}
	}
}

func definesColumns(f *cql.FuncTable) bool { return f.Alias != nil && f.Alias.Types != nil }

func definedColumns(alias *cql.Alias) []types.Field {
	checkWidth(len(alias.Columns), alias.Pos())
	fields := make([]types.Field, len(alias.Columns))
	for i, name := range alias.Columns {
		if slices.ContainsFunc(fields[:i], func(f types.Field) bool { return f.Name == name.Name }) {
			failAt(name.Pos(), sqlerr.DuplicateColumn, "column name %q specified more than once", name.Name)
		}
		fields[i] = types.Field{Name: name.Name, Type: must(Type(alias.Types[i]))}
	}
	return fields
}

// isSchemaCall reports whether a function is one that the Schema answers.
func isSchemaCall(name cql.ObjectName) bool {
	if name.Name == "live" {
		return name.Schema == "freshet"
	}
	return name.Name == "read_file" || name.Name == "read_stream"
}

func (b *binder) schemaCall(f *cql.FuncTable) source {
	name := f.Call.Name.Name
	checkFunctionSchema(f.Call.Name)
	checkPlain(f.Call)
	if definesColumns(f) {
		unsupported(f.Alias.Pos(), "a column definition list for "+name, "Give a file's columns as columns => 'ts timestamp, sym text'.")
	}
	if f.Ordinality {
		unsupported(f.Pos(), name+"() WITH ORDINALITY", "Number the rows with row_number() OVER ().")
	}
	positional, usage := 1, name+"('path' [, option => value …])"
	if name == "live" {
		positional, usage = 2, "freshet.live('name', 'query')"
		if b.opts.Mode != OneShot {
			unsupported(f.Pos(), "freshet.live in a view or a continuous query", "Create a materialized view, and read that.")
		}
	}
	call := b.tableCall(f.Call)
	if len(call.Args) != positional || name == "live" && call.Options != nil {
		fail(sqlerr.New(sqlerr.UndefinedFunction, "function %s does not take these arguments", name).WithHint("Write %s.", usage).At(f.Pos()))
	}
	if zone := b.resolver.Env.Zone; name != "live" && zone != nil && !call.has("timezone") {
		call.Options = append(call.Options, cql.Option{Name: "timezone", Value: zone.String()})
	}
	object, err := b.opts.Schema.Call(call)
	check(err, f.Pos())
	return b.read(object, columnNames(object), &table{name: name, aliased: true}, f.Alias, f.Pos())
}

// tableCall evaluates the arguments of a call that the Schema answers.
func (b *binder) tableCall(x *cql.Call) TableCall {
	call := TableCall{Name: x.Name.Name, InView: b.asOwner}
	for _, arg := range x.Args {
		named, ok := arg.(*cql.NamedArg)
		if !ok && call.Name == "live" && b.unbound(arg) {
			call.Args, call.Unbound = append(call.Args, ""), append(call.Unbound, len(call.Args))
			continue
		}
		if !ok {
			call.Args = append(call.Args, b.constantText(arg, call.Name))
			continue
		}
		if call.has(named.Name) {
			failAt(named.Pos(), sqlerr.SyntaxError, "argument name %q used more than once", named.Name)
		}
		call.Options = append(call.Options,
			cql.Option{Loc: named.Loc, Name: named.Name, Value: b.constantText(named.Value, call.Name), ValueLoc: cql.Loc(named.Value.Pos())})
	}
	return call
}

func (c TableCall) has(option string) bool {
	return slices.ContainsFunc(c.Options, func(o cql.Option) bool { return o.Name == option })
}

func (b *binder) constantText(x cql.Expr, function string) string {
	e := b.clause(&scope{}, "the arguments of "+function, nil).value(x)
	if e.Contains(expr.OpParam) {
		unsupported(x.Pos(), "a parameter as an argument of "+function, "The result's columns depend on it, so write its value in the query.")
	}
	v := b.evaluate(must(b.resolver.Coerce(e, types.Text, funcs.Explicit)))
	if v.Null {
		failAt(x.Pos(), sqlerr.NullValueNotAllowed, "an argument of %s cannot be null", function)
	}
	return v.Text()
}
