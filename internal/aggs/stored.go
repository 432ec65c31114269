package aggs

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

// Written is a Fold that was written in SQL, which a stored plan can hold.
type Written struct {
	State   types.Type
	Initial types.Value
	Strict  bool
	// Final is nil if the result is the state.
	Step, Final *expr.Routine
}

// Define returns the aggregate.
func (w *Written) Define(name string, args []types.Type, result types.Type) *Func {
	takes := append([]types.Type{w.State}, args...)
	f := Define(name, args, result, Fold{State: w.State, Initial: w.Initial, Strict: w.Strict, Open: func(_ []types.Type, env *funcs.Env) Steps {
		steps := Steps{Next: w.Step.ByRow(takes, env)}
		if w.Final != nil {
			finish := w.Final.ByRow(takes[:1], env)
			steps.Final = func(state types.Value) (types.Value, error) { return finish(state, nil) }
		}
		return steps
	}})
	f.written = w
	return f
}

// Stored is an aggregate as a stored plan holds it.
type Stored struct {
	Name string
	// Overload is the argument types that it was declared with.
	Overload []types.Type
	Args     []types.Type
	Result   types.Type
	Written  *Written
}

// Stored returns f as it is stored.
func (f *Func) Stored() (Stored, error) {
	return Stored{Name: f.Name, Overload: f.declared, Args: f.Args, Result: f.Result, Written: f.written}, nil
}

// Func finds the aggregate again, among the built-in ones and some native ones.
func (s Stored) Func(native map[string][]*Func) (*Func, error) {
	overloads := slices.Concat(builtins()[s.Name], native[s.Name])
	if s.Written != nil {
		overloads = []*Func{s.Written.Define(s.Name, s.Overload, s.Result)}
	}
	for _, overload := range overloads {
		if slices.Equal(overload.Args, s.Overload) {
			f := *overload
			f.declared, f.Args, f.Result = f.Args, s.Args, s.Result
			return &f, nil
		}
	}
	for _, arg := range s.Args {
		for _, f := range []*Func{Spelling(s.Result), Terms(arg), SumOfTerms(s.Result)} {
			if f.Name == s.Name {
				return f, nil
			}
		}
	}
	return nil, sqlerr.New(sqlerr.UndefinedFunction, "aggregate %s, which a stored query calls, does not exist", s.Name)
}
