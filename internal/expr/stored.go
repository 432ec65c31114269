package expr

import (
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/funcs/builtin"
	"github.com/freshet-sql/freshet/internal/funcs/core"
	"github.com/freshet-sql/freshet/internal/funcs/jsonfn"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

// Stored is a node as a stored plan holds it: with a name in place of its
// function's code, and without its position.
type Stored struct {
	Op     Op
	Type   types.Type
	Args   []*Expr
	Column ColumnID
	Name   string
	Value  types.Value
	Param  int
	Func   *StoredFunc
}

// StoredFunc names one overload of a function, an operator or a cast.
type StoredFunc struct {
	Name   string
	Form   funcs.Form
	Args   []types.Type
	Result types.Type
	// Relabel is set for a cast that changes only the type.
	Relabel bool
	// Native is set for a function of the program that runs the engine.
	Native bool
	// Routine is set for a user's function that was not written out.
	Routine *Routine
}

// Stored returns e's own node as it is stored.
func (e *Expr) Stored() (Stored, error) {
	s := Stored{Op: e.Op, Type: e.Type, Args: e.Args, Column: e.Column, Name: e.Name, Value: e.Value, Param: e.Param}
	if f := e.Func; f != nil {
		s.Func = &StoredFunc{Name: f.Name, Form: f.Form, Args: f.Args, Result: f.Result, Relabel: f == core.Relabel, Native: f.Native}
		s.Func.Routine, _ = f.Routine.(*Routine)
	}
	return s, nil
}

// Expr finds the node's function again, among the built-in ones and some native ones.
func (s Stored) Expr(native map[string][]*funcs.Func) (*Expr, error) {
	e := &Expr{Op: s.Op, Type: s.Type, Args: s.Args, Column: s.Column, Name: s.Name, Value: s.Value, Param: s.Param}
	if s.Func != nil {
		if e.Func = s.Func.find(e, native); e.Func == nil {
			return nil, sqlerr.New(sqlerr.UndefinedFunction, "function %s, which a stored query calls, does not exist", s.Func.Name)
		}
	}
	return e, nil
}

func (s *StoredFunc) find(call *Expr, native map[string][]*funcs.Func) *funcs.Func {
	if s.Routine != nil && s.Routine.Body != nil {
		return s.Routine.function()
	}
	overloads := builtin.Registry().Funcs(s.Name)
	if s.Native {
		overloads = native[s.Name]
	}
	for _, f := range overloads {
		if f.Form == s.Form && slices.Equal(f.Args, s.Args) {
			return f
		}
	}
	intrinsic, comparison := funcs.FindIntrinsic(s.Name), core.Comparison(s.Name)
	switch {
	case s.Native:
		return nil
	case s.Relabel:
		return core.Relabel
	case intrinsic != nil:
		return intrinsic
	case comparison != nil && len(s.Args) == 0:
		return comparison
	case s.Form != funcs.FormCast || len(call.Args) != 1 || call.Args[0] == nil:
		return nil
	case len(s.Args) == 1:
		cast, _ := builtin.Registry().FindCast(s.Args[0], s.Result)
		return cast.Func
	}
	// Casts of arrays and through text are made for their types.
	cast, _ := findCast(plain(call.Args[0].Type), plain(call.Type))
	return cast.Func
}

// StoredSet names one overload of a function that returns rows.
type StoredSet struct {
	Name    string
	Args    []types.Type
	Columns []types.Field
}

// StoreSet returns f as it is stored.
func StoreSet(f *funcs.SetFunc) (StoredSet, error) { return StoredSet{f.Name, f.Args, f.Columns}, nil }

// Func finds the function again.
func (s StoredSet) Func() (*funcs.SetFunc, error) {
	for _, f := range builtin.Registry().Sets(s.Name) {
		if slices.Equal(f.Args, s.Args) {
			return f, nil
		}
	}
	if f := jsonfn.RecordFunc(s.Name, s.Columns); f != nil {
		return f, nil
	}
	return nil, fmt.Errorf("function %q is not built in", s.Name)
}
