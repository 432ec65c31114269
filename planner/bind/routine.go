package bind

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/aggs"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/funcs/builtin"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/planner/plan"
)

// routine is a user's function or aggregate, bound.
type routine struct {
	body     expr.Routine
	defaults []*expr.Expr // by parameter; nil where there is none
	fold     *aggs.Func
	// volatility is the greatest of an aggregate's functions.
	volatility funcs.Volatility
}

// Routine checks the definition of a function or an aggregate, and fills in its
// Args, Result and Refs.
func Routine(object *catalog.Object, o Options) (err error) {
	defer catch(&err)
	b, def := newBinder(o), object.Routine
	if def.Function != nil {
		def.Args, def.Result = parameterTypes(def.Function.Params), routineType(def.Function.Returns)
		b.functionBody(object)
	} else {
		def.Args = parameterTypes(def.Aggregate.Params)
		def.Result = b.foldOf(object).fold.Result
	}
	def.Refs = b.plan.Refs
	return nil
}

// routineType resolves a type in a signature, where a modifier counts for nothing.
func routineType(name *cql.TypeName) types.Type {
	polymorphic := []string{"any", "anyelement", "anyarray", "anynonarray", "anycompatible", "anycompatiblearray"}
	if slices.Contains(polymorphic, name.Name) {
		unsupported(name.Pos(), "a polymorphic function or aggregate", "Create one for each type: they may share a name.")
	}
	t := must(Type(name)).Base()
	if t.Kind == types.KindRecord || t.Kind == types.KindVoid || t.Kind == types.KindUnknown {
		unsupported(name.Pos(), "type "+t.String()+" in a function or an aggregate", "Keep several values in an array or in jsonb.")
	}
	return t
}

func parameterTypes(params []cql.FuncParam) []types.Type {
	for i, p := range params {
		if p.Name != "" && slices.ContainsFunc(params[:i], func(q cql.FuncParam) bool { return q.Name == p.Name }) {
			failAt(p.Pos(), sqlerr.InvalidFunctionDefinition, "parameter name %q used more than once", p.Name)
		}
		if i > 0 && p.Default == nil && params[i-1].Default != nil {
			failAt(p.Pos(), sqlerr.InvalidFunctionDefinition, "input parameters after one with a default value must also have defaults")
		}
	}
	return each(params, func(p cql.FuncParam) types.Type { return routineType(p.Type) })
}

// functionBody binds a function, with a binder of its own.
func (b *binder) functionBody(object *catalog.Object) *routine {
	def, r := object.Routine, &routine{}
	f := def.Function
	for i, p := range f.Params {
		var preset *expr.Expr
		if p.Default != nil {
			preset = b.standalone(p.Default, &scope{}, def.Args[i], "DEFAULT")
		}
		r.defaults = append(r.defaults, preset)
	}
	for i, p := range f.Params {
		b.formals = append(b.formals, b.plan.NewColumn(p.Name, def.Args[i]))
	}
	cql.Inspect(f.Body, func(n cql.Node) bool {
		if _, ok := n.(*cql.Query); ok {
			unsupported(n.Pos(), "a query in a function's body", "The body is one expression of the parameters. Put the query in a view, and join to it.")
		}
		return true
	})
	sc := &scope{namespace: namespaceOf(&table{name: f.Name.Name, columns: visible(b.formals)})}
	body := b.clause(sc, "a function's body", nil).expr(f.Body)
	if !expr.CanCoerce(body.Type, def.Result, funcs.Assignment) {
		fail(sqlerr.New(sqlerr.InvalidFunctionDefinition, "return type mismatch in function declared to return %s", def.Result).
			WithDetail("Actual return type is %s.", body.Type.Base()).At(f.Body.Pos()))
	}
	if body = b.convert(body, def.Result, "RETURN"); f.Strict {
		body = strictly(body, b.formals)
	}
	r.body = expr.Routine{Name: object.Name, Params: plan.IDs(b.formals), Body: body}
	return r
}

// strictly returns an expression that is null when any of some columns is.
func strictly(body *expr.Expr, params []plan.Column) *expr.Expr {
	var nulls []*expr.Expr
	for _, p := range params {
		if body.Fallible() || !body.NullIfNull(func(id expr.ColumnID) bool { return id == p.ID }) {
			nulls = append(nulls, expr.IsNull(p.Ref()))
		}
	}
	if nulls == nil {
		return body
	}
	return expr.Case(expr.Or(nulls...), expr.Null(body.Type), body)
}

// created returns the routines that a name may mean. In a stored definition they
// are those that it meant at first, whatever has been created or renamed since.
func (b *binder) created(name string) []*catalog.Object {
	schema := b.opts.Schema
	switch {
	case schema == nil:
		return nil
	case b.refs != nil || b.inView:
		return each(catalog.Called(b.refs, name), schema.RelationByID)
	}
	return schema.Routines(name)
}

func (b *binder) native(name string) ([]*funcs.Func, []*aggs.Func) {
	if b.opts.Schema != nil {
		return b.opts.Schema.Native(name)
	}
	return nil, nil
}

func (b *binder) isAggregate(name string) bool {
	_, native := b.native(name)
	created := b.created(name)
	return aggs.Is(name) || len(native) > 0 || len(created) > 0 && created[0].Kind == catalog.Aggregate
}

// use binds a routine that the text calls by a name, once for the statement.
func (b *binder) use(object *catalog.Object, name string, pos int) *routine {
	if !b.inView {
		if b.plan.Refs == nil {
			b.plan.Refs = map[string]catalog.Ref{}
		}
		b.plan.Refs[catalog.Signature(name, object.Routine.Args)] = catalog.Ref{ID: object.ID}
	}
	if b.routines == nil {
		b.routines = map[catalog.ID]*routine{}
	}
	if b.routines[object.ID] == nil {
		env := *b.opts.Env
		env.Zone = must(datetime.LoadZone(object.Routine.Zone)).Location()
		own := newBinder(Options{Schema: b.opts.Schema, Env: &env, Refs: object.Routine.Refs})
		own.inView, own.routines = true, b.routines
		bind := own.foldOf
		if object.Kind == catalog.Function {
			bind = own.functionBody
		}
		elsewhere(pos, func() { b.routines[object.ID] = bind(object) })
	}
	return b.routines[object.ID]
}

func signatureOf(object *catalog.Object) *funcs.Signature {
	def := object.Routine
	s := &funcs.Signature{Name: object.Name, Args: def.Args, Result: def.Result}
	if def.Function == nil {
		return s
	}
	for _, p := range def.Function.Params {
		if s.ArgNames = append(s.ArgNames, p.Name); p.Default != nil {
			s.Defaults = append(s.Defaults, types.Null) // inline puts the expression in its place
		}
	}
	return s
}

// anyFunction resolves a call among the built-in functions and the users'. It also
// reports whether the function is strict.
func (b *binder) anyFunction(call expr.Call) (e *expr.Expr, strict bool, err error) {
	created := slices.DeleteFunc(slices.Clone(b.created(call.Name)), func(o *catalog.Object) bool { return o.Kind != catalog.Function })
	offered := each(created, func(o *catalog.Object) *funcs.Func { return &funcs.Func{Signature: *signatureOf(o)} })
	native, _ := b.native(call.Name)
	b.resolver.Lookup = func(string) []*funcs.Func { return slices.Concat(native, offered) }
	e, err = b.resolver.Call(call)
	if b.resolver.Lookup = nil; err != nil {
		return nil, false, err
	}
	if i := slices.Index(offered, e.Func); i >= 0 {
		return b.inline(created[i], call, e.Args), created[i].Routine.Function.Strict, nil
	}
	return e, e.Op == expr.OpCall && !e.Func.OnNull, nil
}

// inline writes out a call, whose arguments have been put in order.
func (b *binder) inline(object *catalog.Object, call expr.Call, args []*expr.Expr) *expr.Expr {
	r := b.use(object, call.Name, call.Pos)
	for i, p := range object.Routine.Function.Params {
		positional := i < len(call.Args) && (call.Names == nil || call.Names[i] == "")
		if !positional && (p.Name == "" || !slices.Contains(call.Names, p.Name)) {
			args[i] = r.defaults[i]
		}
	}
	if b.writtenOut += r.body.Body.Size(); b.writtenOut > maxWrittenOut/10 {
		failAt(call.Pos, sqlerr.StatementTooComplex, "statement is too large once its functions are written out")
	}
	e := r.body.Call(args, call.Pos)
	b.checkRepeatable(call.Name, e.Volatility(), call.Pos)
	return e
}

// anyAggregate resolves a call among the built-in aggregates and the users'.
func (b *binder) anyAggregate(call expr.Call) (*aggs.Func, []*expr.Expr, error) {
	created := slices.DeleteFunc(slices.Clone(b.created(call.Name)), func(o *catalog.Object) bool { return o.Kind != catalog.Aggregate })
	_, native := b.native(call.Name)
	offered := each(created, func(o *catalog.Object) *aggs.Func { return &aggs.Func{Args: o.Routine.Args, Result: o.Routine.Result} })
	f, args, err := aggs.Resolve(&b.resolver, call, slices.Concat(native, offered)...)
	if err != nil || f.Name != "" {
		return f, args, err
	}
	// Only the one that was chosen, which has no name yet, is bound.
	given := each(f.Args, types.Type.Base)
	i := slices.IndexFunc(created, func(o *catalog.Object) bool { return slices.Equal(o.Routine.Args, given) })
	r := b.use(created[i], call.Name, call.Pos)
	b.checkRepeatable(call.Name, r.volatility, call.Pos)
	return r.fold, args, nil
}

// Reserved says what else has a name that a routine of some kind therefore cannot
// have, or returns "".
func Reserved(name string, kind catalog.Kind, o Options) string {
	functions, aggregates := newBinder(o).native(name)
	_, windowOnly := overFuncs[name]
	switch {
	case len(functions)+len(aggregates) > 0:
		return "a function of the program that runs the engine"
	case kind == catalog.Function && aggs.Is(name), aggs.IsOrderedSet(name):
		return "a built-in aggregate"
	case windowOnly, name == "grouping", expr.ReturnsSet(name), isSchemaCall(cql.ObjectName{Name: name}),
		kind == catalog.Aggregate && len(builtin.Registry().Funcs(name)) > 0:
		return "a built-in function"
	}
	return ""
}

// Calls returns the users' functions that a default or a check of an object calls.
func Calls(x cql.Expr, row *catalog.Object, o Options) (ids []catalog.ID) {
	defer catch(new(error)) // what does not bind calls nothing
	b := newBinder(o)
	b.standalone(x, &scope{namespace: namespaceOf(tableOf(row, "", b.rowOf(row)))}, types.Unknown, "a constraint")
	for _, ref := range b.plan.Refs {
		ids = append(ids, ref.ID)
	}
	slices.Sort(ids)
	return ids
}
