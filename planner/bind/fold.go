package bind

import (
	"regexp"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/aggs"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/plan"
)

// foldOf binds an aggregate, with a binder of its own.
func (b *binder) foldOf(object *catalog.Object) *routine {
	def := object.Routine
	options := map[string]cql.Option{}
	for _, o := range def.Aggregate.Options {
		options[o.Name] = o
	}
	sfunc, ok := options["sfunc"]
	if !ok {
		failAt(def.Aggregate.Name.Pos(), sqlerr.InvalidFunctionDefinition, "aggregate sfunc must be specified")
	}
	state := routineType(def.Aggregate.StateType)
	takes := append([]types.Type{state}, def.Args...)
	step, strict := b.support(sfunc, takes)
	if step.Body.Type.Base() != state {
		failAt(sfunc.Pos(), sqlerr.DatatypeMismatch, "return type of transition function %s is not %s", sfunc.Value, state)
	}
	fold := &aggs.Written{State: state, Initial: types.Null, Strict: strict, Step: step}
	if o, ok := options["initcond"]; ok {
		fold.Initial = b.evaluate(b.convert(expr.Const(types.Unknown, types.TextValue(o.Value)).At(o.ValueLoc.Pos()), state, "initcond"))
	} else if strict && (len(def.Args) == 0 || def.Args[0] != state) {
		failAt(sfunc.Pos(), sqlerr.InvalidFunctionDefinition,
			"must not omit initial value when transition function is strict and transition type is not compatible with input type")
	}
	r, result := &routine{volatility: step.Body.Volatility()}, state
	if o, ok := options["finalfunc"]; ok {
		fold.Final, _ = b.support(o, takes[:1])
		r.volatility, result = max(r.volatility, fold.Final.Body.Volatility()), fold.Final.Body.Type.Base()
	}
	r.fold = fold.Define(object.Name, def.Args, result)
	return r
}

// operatorFunction matches the names by which PostgreSQL's aggregates know its
// operators, such as int8pl and numeric_mul.
var operatorFunction = regexp.MustCompile(`^(?:int[248]{1,2}|float[48]|numeric_|text_?|bool)(pl|add|mi|sub|mul|div|cat|larger|smaller|and_statefunc|or_statefunc)$`)

var operatorOf = map[string]string{
	"pl": "+", "add": "+", "mi": "-", "sub": "-", "mul": "*", "div": "/", "cat": "||",
	"larger": "greatest", "smaller": "least", "or_statefunc": "greatest", "and_statefunc": "least",
}

// support binds a call of the function that an aggregate's option names, and
// reports whether it is strict.
func (b *binder) support(o cql.Option, takes []types.Type) (*expr.Routine, bool) {
	params := each(takes, func(t types.Type) plan.Column { return b.plan.NewColumn("", t) })
	name := strings.TrimPrefix(strings.TrimPrefix(o.Value, catalog.Public+"."), "pg_catalog.")
	call := expr.Call{Name: name, Args: plan.Refs(params), Pos: o.ValueLoc.Pos()}
	e, strict, err := b.anyFunction(call)
	if match := operatorFunction.FindStringSubmatch(name); err != nil && match != nil && len(takes) == 2 {
		if strict, call.Name = true, operatorOf[match[1]]; slices.Contains([]string{"greatest", "least"}, call.Name) {
			e, err = b.resolver.Call(call)
		} else {
			e, err = b.resolver.Operator(call.Name, call.Args[0], call.Args[1], call.Pos)
		}
	}
	check(err, call.Pos)
	return &expr.Routine{Name: name, Params: plan.IDs(params), Body: e}, strict
}
