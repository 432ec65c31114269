package engine

import (
	"fmt"
	"slices"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/internal/aggs"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner"
)

// Value is a Go type that a [Function] may take or return. In SQL they are
// boolean, bigint, double precision, text, bytea, timestamptz, and arrays of
// bigint, double precision and text.
type Value interface {
	bool | int64 | float64 | string | []byte | time.Time | []int64 | []float64 | []string
}

// Function is Go code that SQL can call, for [Options.Functions]. Its name is
// spelt as SQL folds it, and may be shared by functions with other arguments.
//
// The code must give the same result whenever it gets the same arguments, since a
// row that leaves a window is computed again in order to be taken back. It may run
// on several goroutines at once, and must not use the engine. It is not called
// with a null: a function then gives null, and an aggregate skips the row. An
// error or a panic fails that row alone, with SQLSTATE 38000.
type Function struct {
	scalar    *funcs.Func
	aggregate *aggs.Func
}

// Func1 returns a function of one argument.
func Func1[A, R Value](name string, f func(A) (R, error)) Function {
	a := codecOf[A]()
	return scalar(name, funcs.Args{a.typ}, func(v []types.Value) (R, error) { return f(a.read(v[0])) })
}

// Func2 returns a function of two arguments.
func Func2[A, B, R Value](name string, f func(A, B) (R, error)) Function {
	a, b := codecOf[A](), codecOf[B]()
	return scalar(name, funcs.Args{a.typ, b.typ}, func(v []types.Value) (R, error) { return f(a.read(v[0]), b.read(v[1])) })
}

// Func3 returns a function of three arguments.
func Func3[A, B, C, R Value](name string, f func(A, B, C) (R, error)) Function {
	a, b, c := codecOf[A](), codecOf[B](), codecOf[C]()
	return scalar(name, funcs.Args{a.typ, b.typ, c.typ}, func(v []types.Value) (R, error) {
		return f(a.read(v[0]), b.read(v[1]), c.read(v[2]))
	})
}

// Aggregate returns an aggregate that takes a state from initial through its rows,
// in event order, and gives what final makes of it. Each call gets its own copy of
// the state, which it may change. A failure in step is that of the group's result,
// for as long as the row is in the group.
func Aggregate[S, A, R Value](name string, initial S, step func(S, A) (S, error), final func(S) (R, error)) Function {
	s, a, r := codecOf[S](), codecOf[A](), codecOf[R]()
	steps := aggs.Steps{
		Next: func(state types.Value, args []types.Value) (types.Value, error) {
			return guarded(name, s, func() (S, error) { return step(s.read(state), a.read(args[0])) })
		},
		Final: func(state types.Value) (types.Value, error) {
			return guarded(name, r, func() (R, error) { return final(s.read(state)) })
		},
	}
	fold := aggs.Fold{State: s.typ, Initial: s.write(initial), Strict: true, Open: func([]types.Type, *funcs.Env) aggs.Steps { return steps }}
	return Function{aggregate: aggs.Define(name, funcs.Args{a.typ}, r.typ, fold)}
}

func scalar[R Value](name string, args funcs.Args, f func([]types.Value) (R, error)) Function {
	r := codecOf[R]()
	return Function{scalar: &funcs.Func{
		Signature: funcs.Signature{Name: name, Args: args, Result: r.typ},
		Native:    true,
		Impl: funcs.TryN(func(_ *funcs.Call, v []types.Value) (types.Value, error) {
			return guarded(name, r, func() (R, error) { return f(v) })
		}),
	}}
}

// guarded runs the caller's code, and checks what it returns.
func guarded[R Value](name string, r codec[R], f func() (R, error)) (v types.Value, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%v", p)
		}
		if err != nil {
			v, err = types.Null, sqlerr.New(sqlerr.ExternalRoutineException, "function %s failed: %v", name, err)
		}
	}()
	result, err := f()
	if err == nil && r.check != nil {
		err = r.check(result)
	}
	return r.write(result), err
}

// codec carries values between SQL and Go. What read returns is the caller's.
type codec[T any] struct {
	typ   types.Type
	read  func(types.Value) T
	write func(T) types.Value
	// check, if set, refuses a value that the SQL type does not have.
	check func(T) error
}

var (
	integers = codec[int64]{typ: types.Int8, read: func(v types.Value) int64 { return v.Word }, write: types.IntValue}
	floats   = codec[float64]{typ: types.Float8, read: types.Value.Float, write: types.FloatValue}
	texts    = codec[string]{
		typ: types.Text, read: func(v types.Value) string { return string(v.Bytes) }, write: types.TextValue,
		check: func(s string) error { return types.CheckText(funcs.Bytes(s)) },
	}
	instants = codec[time.Time]{
		typ:   types.TimestampTZ,
		read:  func(v types.Value) time.Time { return time.UnixMicro(v.Word).UTC() },
		write: func(t time.Time) types.Value { return types.IntValue(t.UnixMicro()) },
		check: func(t time.Time) error {
			if t.Year() < 1 || t.Year() > 9999 {
				return fmt.Errorf("year %d is out of range", t.Year())
			}
			return nil
		},
	}
)

func codecOf[T Value]() (c codec[T]) {
	switch p := any(&c).(type) {
	case *codec[bool]:
		*p = codec[bool]{typ: types.Bool, read: types.Value.Bool, write: types.BoolValue}
	case *codec[int64]:
		*p = integers
	case *codec[float64]:
		*p = floats
	case *codec[string]:
		*p = texts
	case *codec[time.Time]:
		*p = instants
	case *codec[[]byte]:
		*p = codec[[]byte]{
			typ:   types.Bytea,
			read:  func(v types.Value) []byte { return slices.Clone(v.Bytes) },
			write: func(b []byte) types.Value { return types.BytesValue(slices.Clone(b)) },
		}
	case *codec[[]int64]:
		*p = arrayOf(integers)
	case *codec[[]float64]:
		*p = arrayOf(floats)
	case *codec[[]string]:
		*p = arrayOf(texts)
	}
	return c
}

func arrayOf[T any](elem codec[T]) codec[[]T] {
	return codec[[]T]{
		typ: types.ArrayOf(elem.typ),
		read: func(array types.Value) (list []T) {
			for v := range types.Elements(elem.typ, array.Bytes) {
				if v.Null {
					panic("an array has a null element") // guarded makes it the row's error
				}
				list = append(list, elem.read(v))
			}
			return list
		},
		write: func(list []T) types.Value {
			var array []byte
			for _, x := range list {
				array = types.AppendArray(array, elem.typ, elem.write(x))
			}
			return types.BytesValue(array)
		},
		check: func(list []T) (err error) {
			for i := 0; elem.check != nil && err == nil && i < len(list); i++ {
				err = elem.check(list[i])
			}
			return err
		},
	}
}

// native sorts functions by name, and refuses those that a call could not tell apart.
func native(functions []Function) (core.Native, error) {
	n := core.Native{Functions: map[string][]*funcs.Func{}, Aggregates: map[string][]*aggs.Func{}}
	seen := map[string]bool{}
	for _, f := range functions {
		var name string
		var args funcs.Args
		kind := catalog.Function
		if f.scalar != nil {
			name, args = f.scalar.Name, f.scalar.Args
			n.Functions[name] = append(n.Functions[name], f.scalar)
		} else if f.aggregate != nil {
			name, args, kind = f.aggregate.Name, f.aggregate.Args, catalog.Aggregate
			n.Aggregates[name] = append(n.Aggregates[name], f.aggregate)
		}
		signature := catalog.Signature(name, args)
		switch what := planner.Reserved(name, kind, planner.Options{}); {
		case name == "":
			return n, sqlerr.New(sqlerr.InvalidName, "a function needs a name")
		case what != "":
			return n, sqlerr.New(sqlerr.DuplicateFunction, "%q is the name of %s", name, what)
		case seen[signature] || n.Functions[name] != nil && n.Aggregates[name] != nil:
			return n, sqlerr.New(sqlerr.DuplicateFunction, "function %s is given twice", signature)
		}
		seen[signature] = true
	}
	return n, nil
}
