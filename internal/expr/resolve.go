package expr

import (
	"errors"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/funcs/builtin"
	"github.com/freshet-sql/freshet/internal/funcs/core"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

// Resolver builds the typed expressions of one statement. Its errors are
// *sqlerr.Error values with positions.
type Resolver struct {
	// Env reads literals, such as those of timestamptz and regclass.
	Env *funcs.Env
	// Params holds the types of $1, $2 and so on. The caller may declare some.
	// It grows as parameters are met, and an unknown one takes the type of its use.
	Params []types.Type
	// Lookup, if set, returns functions besides the built-in ones. One without
	// code is for the caller to replace, when it finds it in a call's Func.
	Lookup func(name string) []*funcs.Func
}

// Call is a call as it was written.
type Call struct {
	Name string
	Args []*Expr
	// Names is empty, or has each argument's name: "" for a positional one.
	Names []string
	// Variadic says that the last argument is an array, marked VARIADIC.
	Variadic bool
	Pos      int
}

// Choice is the overload that a call means.
type Choice struct {
	// Index is its place among the signatures that were offered.
	Index int
	// Args are in the signature's order, with casts and defaults added.
	Args   []*Expr
	Result types.Type

	binding binding
}

// Param returns $n.
func (r *Resolver) Param(n, pos int) *Expr {
	for len(r.Params) < n {
		r.Params = append(r.Params, types.Unknown)
	}
	return &Expr{Op: OpParam, Type: r.Params[n-1], Param: n, Pos: pos}
}

// Choose picks among the overloads of any kind of routine.
func (r *Resolver) Choose(call Call, signatures []*funcs.Signature) (Choice, error) {
	args, err := r.spread(call)
	if err != nil {
		return Choice{}, err
	}
	c, err := choose(signatures, Types(args), call.Names, false)
	switch {
	case errors.Is(err, errAmbiguous):
		return Choice{}, sqlerr.New(sqlerr.AmbiguousFunction, "function %s is not unique", call.shape()).
			WithHint("Could not choose a best candidate function. You might need to add explicit type casts.").At(call.Pos)
	case err != nil || call.Variadic && !c.signature.Variadic:
		return Choice{}, call.undefined()
	}
	return r.bind(c, args, call.Pos)
}

func (call Call) undefined() *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedFunction, "function %s does not exist", call.shape()).
		WithHint("No function matches the given name and argument types. You might need to add explicit type casts.").At(call.Pos)
}

func (call Call) shape() string {
	parts := make([]string, len(call.Args))
	for i, a := range call.Args {
		parts[i] = a.Type.Base().String()
		if i < len(call.Names) && call.Names[i] != "" {
			parts[i] = call.Names[i] + " => " + parts[i]
		}
	}
	return call.Name + "(" + strings.Join(parts, ", ") + ")"
}

// spread returns a call's arguments, with a VARIADIC array's elements in its place.
func (r *Resolver) spread(call Call) ([]*Expr, error) {
	if !call.Variadic {
		return call.Args, nil
	}
	last := len(call.Args) - 1
	elems, ok := elements(call.Args[last])
	if !ok {
		return nil, sqlerr.Unsupported("VARIADIC with a computed array",
			"Write the elements as separate arguments, or as ARRAY[…].").At(call.Args[last].Pos)
	}
	return slices.Concat(call.Args[:last], elems), nil
}

// bind coerces the arguments of a chosen candidate, and puts them in order.
func (r *Resolver) bind(c candidate, args []*Expr, pos int) (Choice, error) {
	s := c.signature
	b, _ := unify(c.params, Types(args))
	choice := Choice{Index: c.index, Args: make([]*Expr, max(len(args), len(s.Args))), Result: b.apply(s.Result), binding: b}
	for i, arg := range args {
		want := b.apply(c.params[i])
		if want.Kind == types.KindUnknown {
			return Choice{}, sqlerr.New(sqlerr.DatatypeMismatch, "could not determine polymorphic type because input has type unknown").
				WithHint("Add a cast to the argument.").At(pos)
		}
		if funcs.IsPseudo(c.params[i]) && want.Array && arg.Type.HasElements() && arg.Type.Elem() == want.Elem() {
			want = arg.Type // an int2vector keeps its subscripts
		}
		coerced, err := r.argument(arg, want)
		if err != nil {
			return Choice{}, err
		}
		choice.Args[c.places[i]] = coerced
	}
	for place, arg := range choice.Args {
		if arg == nil {
			choice.Args[place] = Const(b.apply(s.Args[place]), s.Defaults[place-len(s.Args)+len(s.Defaults)])
		}
	}
	return choice, nil
}

// argument is an implicit coercion that lets a modifier stay.
func (r *Resolver) argument(e *Expr, want types.Type) (*Expr, error) {
	switch {
	case want == funcs.Any:
		return r.Settle(e), nil
	case e.Type.Base() == want:
		return e, nil
	}
	return r.Coerce(e, want.Base(), funcs.Implicit)
}

// Call resolves a call of a scalar function. COALESCE, NULLIF, GREATEST and
// LEAST are among them, and so is a cast written as a call.
func (r *Resolver) Call(call Call) (*Expr, error) {
	if e, ok, err := r.special(call); ok {
		return e, err
	}
	overloads := builtin.Registry().Funcs(call.Name)
	if r.Lookup != nil {
		overloads = append(overloads, r.Lookup(call.Name)...)
	}
	if to, ok := castByName(call, overloads); ok {
		return r.Cast(call.Args[0], to, call.Pos)
	}
	if len(overloads) == 0 {
		overloads = castsNamed(call.Name)
	}
	if len(overloads) == 0 {
		return nil, call.unknownName()
	}
	choice, err := r.Choose(call, signaturesOf(overloads))
	if err != nil {
		return nil, err
	}
	e := &Expr{Op: OpCall, Type: choice.Result, Func: overloads[choice.Index], Args: choice.Args, Pos: call.Pos}
	if slices.Contains(clockForms, call.Name) && len(e.Args) == 1 && isConst(e.Args[0]) {
		if e.Type, err = types.Lookup(e.Type.Name(), []int64{e.Args[0].Value.Word}); err != nil {
			return nil, sqlerr.From(err).At(call.Pos)
		}
	}
	return e, nil
}

// clockForms take a precision, which their type has too.
var clockForms = []string{"current_timestamp", "localtimestamp", "localtime"}

// castsNamed returns the casts to the type that has a name. They are functions of that name too.
func castsNamed(name string) (casts []*funcs.Func) {
	to, err := types.Lookup(name, nil)
	if err != nil || to.Name() != name {
		return nil
	}
	for _, from := range types.All() {
		if c, ok := builtin.Registry().FindCast(types.Type{Kind: from.Kind}, to); ok {
			casts = append(casts, c.Func)
		}
	}
	return casts
}

// castByName recognizes a call such as date(x) that no function takes as it is.
func castByName(call Call, overloads []*funcs.Func) (types.Type, bool) {
	if len(call.Args) != 1 {
		return types.Unknown, false
	}
	from := call.Args[0].Type
	if slices.ContainsFunc(overloads, func(f *funcs.Func) bool { return len(f.Args) == 1 && samePlain(f.Args[0], from) }) {
		return types.Unknown, false
	}
	to, err := types.Lookup(call.Name, nil)
	return to, err == nil && to.Name() == call.Name && CanCoerce(from, to, funcs.Explicit)
}

func signaturesOf(fs []*funcs.Func) []*funcs.Signature {
	signatures := make([]*funcs.Signature, len(fs))
	for i, f := range fs {
		signatures[i] = &f.Signature
	}
	return signatures
}

// Operator resolves an infix operator, or a prefix one if left is nil.
func (r *Resolver) Operator(symbol string, left, right *Expr, pos int) (*Expr, error) {
	if left != nil && core.Comparison(symbol) != nil {
		return r.compare(Comparison(symbol), left, right, pos)
	}
	args := []*Expr{left, right}
	if left == nil {
		args = args[1:]
	}
	overloads := builtin.Registry().Funcs(symbol)
	c, err := choose(signaturesOf(overloads), Types(args), nil, true)
	if err != nil {
		return nil, operatorError(err, symbol, args, pos)
	}
	choice, err := r.bind(c, args, pos)
	if err != nil {
		return nil, err
	}
	return &Expr{Op: OpCall, Type: choice.Result, Func: overloads[c.index], Args: choice.Args, Pos: pos}, nil
}

func operatorError(cause error, symbol string, args []*Expr, pos int) error {
	shape := symbol + " " + args[len(args)-1].Type.Base().String()
	hint := "No operator matches the given name and argument type. You might need to add an explicit type cast."
	if len(args) == 2 {
		shape = args[0].Type.Base().String() + " " + shape
		hint = "No operator matches the given name and argument types. You might need to add explicit type casts."
	}
	if errors.Is(cause, errAmbiguous) {
		return sqlerr.New(sqlerr.AmbiguousFunction, "operator is not unique: %s", shape).
			WithHint("Could not choose a best candidate operator. You might need to add explicit type casts.").At(pos)
	}
	return sqlerr.New(sqlerr.UndefinedFunction, "operator does not exist: %s", shape).WithHint("%s", hint).At(pos)
}
