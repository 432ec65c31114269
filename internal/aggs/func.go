// Package aggs holds the aggregate functions: which there are, their types, and
// the accumulators that compute them for many groups at once. It is not API.
//
// Every aggregate retracts exactly. Once a row has left, the result is what it
// would be had the row never come.
package aggs

import (
	"maps"
	"slices"

	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

// Func is an aggregate, resolved for the types of its arguments.
type Func struct {
	Name   string
	Args   []types.Type
	Result types.Type
	// Direct is the number of an ordered-set aggregate's direct arguments. Once
	// the aggregate is resolved they are not among Args.
	Direct int
	// Mergeable is set if partial results can be combined, and taken out again.
	// Those of a call with DISTINCT never can.
	Mergeable bool
	// Ordered is set if the result depends on the order of the rows.
	Ordered bool
	// Collects is set if the state grows with the rows even when none can leave.
	Collects bool

	// declared is the Args of the overload that was resolved.
	declared []types.Type
	// written is set for an aggregate that was written in SQL.
	written *Written
	// strict has rows with a null argument skipped.
	strict bool
	// idempotent is set if duplicates cannot change the result.
	idempotent bool
	// sorts is set if the argument's type needs an order.
	sorts bool
	// takes, if set, is the type that the chosen overload's arguments are cast to.
	takes types.Type
	open  func(Spec) states
}

// Is reports whether a name is that of a built-in aggregate.
func Is(name string) bool { return len(builtins()[name]) > 0 }

// IsOrderedSet reports whether a name is that of an aggregate that is called
// with WITHIN GROUP.
func IsOrderedSet(name string) bool {
	return name == "percentile_cont" || name == "percentile_disc" || name == "mode"
}

// Names returns the names of the built-in aggregates, sorted.
func Names() []string { return slices.Sorted(maps.Keys(builtins())) }

// Overloads returns the built-in aggregates that have a name.
func Overloads(name string) []*Func { return slices.Clip(builtins()[name]) }

// Resolve chooses the aggregate that a call means, among the built-in ones and
// those of user. It returns the arguments cast to the types that it takes.
//
// count(*) has no arguments. Those of an ordered-set aggregate are the direct
// ones, then the WITHIN GROUP expression.
func Resolve(r *expr.Resolver, call expr.Call, user ...*Func) (*Func, []*expr.Expr, error) {
	overloads := slices.Concat(builtins()[call.Name], user)
	signatures := make([]*funcs.Signature, len(overloads))
	for i, f := range overloads {
		signatures[i] = &funcs.Signature{Name: f.Name, Args: f.Args, Result: f.Result}
	}
	choice, err := r.Choose(call, signatures)
	if err != nil {
		return nil, nil, err
	}
	f, args := *overloads[choice.Index], choice.Args
	if f.takes != types.Unknown {
		if args[0], err = r.Coerce(args[0], f.takes, funcs.Implicit); err != nil {
			return nil, nil, err
		}
	}
	if err := f.check(args); err != nil {
		return nil, nil, err.At(call.Pos)
	}
	f.declared, f.Args, f.Result = f.Args, expr.Types(args[f.Direct:]), choice.Result
	return &f, args, nil
}

// check refuses what the polymorphic types of an overload let through.
func (f *Func) check(args []*expr.Expr) *sqlerr.Error {
	if len(args) == 0 {
		return nil
	}
	switch last := len(args) - 1; {
	case f.sorts && !args[last].Type.Comparable():
		return sqlerr.New(sqlerr.UndefinedFunction, "could not identify an ordering operator for type %s", args[last].Type.Base())
	case f.Result == funcs.AnyArray && f.Args[last] == funcs.AnyElement && args[last].Type.HasElements():
		return sqlerr.Unsupported(f.Name+" of arrays", "Arrays have one dimension. Use jsonb_agg to collect them.")
	}
	return nil
}

// Spelling returns the aggregate that shows a key whose equal values can differ,
// as 1.0 and 1.00 do. It gives the value that the group began with.
func Spelling(t types.Type) *Func {
	return &Func{Name: "spelling", Args: []types.Type{t}, Result: t, Mergeable: true, open: openSpelling}
}

// Define returns an aggregate that folds its rows in order.
func Define(name string, args []types.Type, result types.Type, fold Fold) *Func {
	return &Func{Name: name, Args: args, declared: args, Result: result, Ordered: true, strict: fold.Strict, open: fold.open}
}
