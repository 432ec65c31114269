package bind

import (
	"maps"
	"slices"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/aggs"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs/builtin"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/planner/plan"
)

// call binds a call of any kind of function.
func (c clause) call(x *cql.Call) *expr.Expr {
	name := x.Name.Name
	if x.Name.Schema == mysqlSchema {
		return c.mysqlCall(x)
	}
	checkFunctionSchema(x.Name)
	if x.Semantics != "" {
		failAt(x.Pos(), sqlerr.SyntaxError, "%s is allowed only in MATCH_RECOGNIZE", x.Semantics)
	}
	_, windowOnly := overFuncs[name]
	switch {
	case x.Over != nil:
		return c.over(x)
	case c.isAggregate(name):
		return c.aggregate(x)
	case windowOnly && x.WithinGroup:
		return c.hypothetical(x, overFuncs[name].kind)
	case windowOnly:
		failAt(x.Pos(), sqlerr.WrongObjectType, "window function %s requires an OVER clause", name)
	case name == "grouping":
		return c.groupingCall(x)
	case expr.ReturnsSet(name):
		return c.set(x)
	case isSchemaCall(x.Name):
		unsupported(x.Pos(), name+"() outside FROM", "Write SELECT * FROM "+name+"(…).")
	case name == "coalesce" && c.sets:
		c.sets, c.name = false, "COALESCE"
	}
	e := c.scalar(c.arguments(x))
	checkPlain(x)
	return e
}

// scalar resolves a call of a scalar function. An unknown name may be a misspelt aggregate.
func (c clause) scalar(call expr.Call) *expr.Expr {
	e, _, err := c.anyFunction(call)
	if err == nil {
		return e
	}
	failed := sqlerr.From(err)
	if failed.Code == sqlerr.UndefinedFunction && len(builtin.Registry().Funcs(call.Name))+len(c.created(call.Name)) == 0 {
		failed = failed.Suggest(call.Name, slices.Concat(builtin.Registry().Names(), aggs.Names(), slices.Collect(maps.Keys(overFuncs))))
		if hint, ok := notFunctions[call.Name]; ok {
			failed = failed.WithHint("%s", hint)
		}
	}
	panic(failure{failed})
}

// notFunctions has hints for what other streaming dialects write as a call.
var notFunctions = map[string]string{
	"istream":      "Put the whole query inside it: ISTREAM(SELECT …).",
	"dstream":      "Put the whole query inside it: DSTREAM(SELECT …).",
	"rstream":      "Put the whole query inside it: RSTREAM(SELECT …).",
	"tumble":       "A window follows its stream: FROM s [RANGE 1 MINUTE SLIDE 1 MINUTE].",
	"hop":          "A window follows its stream: FROM s [RANGE 5 MINUTES SLIDE 1 MINUTE].",
	"session":      "A window follows its stream: FROM s [PARTITION BY key SESSION 5 MINUTES].",
	"tumble_start": "Give the stream a window, such as [RANGE 1 MINUTE SLIDE 1 MINUTE], and select window_start.",
	"tumble_end":   "Give the stream a window, such as [RANGE 1 MINUTE SLIDE 1 MINUTE], and select window_end.",
}

func checkFunctionSchema(name cql.ObjectName) {
	checkDatabase(name)
	switch name.Schema {
	case "", "pg_catalog", "information_schema", "public", "freshet":
	default:
		failAt(name.Pos(), sqlerr.InvalidSchemaName, "schema %q does not exist", name.Schema)
	}
}

// checkPlain refuses what only an aggregate's call may have.
func checkPlain(x *cql.Call) {
	var what string
	switch {
	case x.Star:
		what = x.Name.Name + "(*)"
	case x.Distinct:
		what = "DISTINCT"
	case x.WithinGroup:
		what = "WITHIN GROUP"
	case x.OrderBy != nil:
		what = "ORDER BY"
	case x.Filter != nil:
		what = "FILTER"
	default:
		return
	}
	failAt(x.Pos(), sqlerr.WrongObjectType, "%s specified, but %s is not an aggregate function", what, x.Name.Name)
}

// arguments binds the arguments of a call.
func (c clause) arguments(x *cql.Call) expr.Call {
	call := expr.Call{Name: x.Name.Name, Variadic: x.Variadic, Pos: x.Pos()}
	for i, arg := range x.Args {
		if named, ok := arg.(*cql.NamedArg); ok {
			if call.Names == nil {
				call.Names = make([]string, len(x.Args))
			}
			call.Names[i], arg = named.Name, named.Value
		}
		call.Args = append(call.Args, c.expr(arg))
	}
	return call
}

// set binds a call of a set-returning function in an expression.
func (c clause) set(x *cql.Call) *expr.Expr {
	checkPlain(x)
	if !c.sets {
		fail(sqlerr.New(sqlerr.FeatureNotSupported, "set-returning functions are not allowed in %s", c.name).
			WithHint("You might be able to move the set-returning function into a LATERAL FROM item.").At(x.Pos()))
	}
	cols := c.stage.addSet(c.setCall(c.arguments(x)))
	if len(cols) == 1 {
		return cols[0].Ref()
	}
	return expr.Row(plan.Refs(cols), plan.Names(cols))
}

func (b *binder) setCall(call expr.Call) plan.SetCall {
	return b.planSet(must(b.resolver.SetCall(call)), call.Pos)
}

func (b *binder) planSet(resolved *expr.SetCall, pos int) plan.SetCall {
	b.checkRepeatable(resolved.Func.Name, resolved.Func.Volatility, pos)
	out := plan.SetCall{Func: resolved.Func, Args: resolved.Args}
	for _, f := range resolved.Columns {
		out.Cols = append(out.Cols, b.plan.NewColumn(f.Name, f.Type))
	}
	return out
}
