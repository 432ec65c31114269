// Package funcs says what a function, an operator or a cast is, and how one is
// written and run over vectors. The functions themselves are in sub-packages by
// family, which package builtin gathers. Package expr chooses among overloads.
//
// Most functions are a scalar Go function behind an adapter, which deals with
// nulls, failures and buffers:
//
//	r.Func("strpos", funcs.Args{types.Text, types.Text}, types.Int4, funcs.Pure2(strpos))
//
// Those that hot queries use are a [Kernel], which loops over whole vectors.
package funcs

import "github.com/freshet-sql/freshet/internal/types"

// Volatility says what a result depends on besides the arguments. A greater one
// includes the lesser.
type Volatility uint8

// The volatilities. A continuous query may use the first two.
const (
	// Immutable results depend on nothing else.
	Immutable Volatility = iota
	// Zoned results depend on the time zone, or in PostgreSQL on another setting.
	Zoned
	// Stable results depend on the statement's time, the session or the catalog.
	Stable
	// Volatile results may differ at each call, or the call has an effect.
	Volatile
)

// Form is how a call is written.
type Form uint8

// The forms.
const (
	FormFunction Form = iota // name(a, b)
	FormOperator             // a name b, or name a
	FormPostfix              // a name, as in a IS NULL
	FormCast                 // a::type
)

// The kinds of the pseudo-types lie beyond those of package types.
const (
	kindAny types.Kind = 250 + iota
	kindAnyElement
	kindAnyNonArray
	kindAnyCompatible
)

// The pseudo-types, which occur only in a [Signature] and mean what they do in
// PostgreSQL. There, types.Record also stands for any record.
var (
	Any                = types.Type{Kind: kindAny}
	AnyElement         = types.Type{Kind: kindAnyElement}
	AnyArray           = types.ArrayOf(AnyElement)
	AnyNonArray        = types.Type{Kind: kindAnyNonArray}
	AnyCompatible      = types.Type{Kind: kindAnyCompatible}
	AnyCompatibleArray = types.ArrayOf(AnyCompatible)
)

// IsPseudo reports whether t is one of the pseudo-types.
func IsPseudo(t types.Type) bool { return t.Kind >= kindAny }

// Args lists the types of arguments.
type Args = []types.Type

// Signature is what overload resolution knows of a routine.
type Signature struct {
	Name   string
	Args   Args
	Result types.Type
	// Variadic lets the last argument be given once or more. Its entry in Args
	// is the type of each, and the routine gets them as separate arguments.
	Variadic bool
	// ArgNames is empty, or names every argument.
	ArgNames []string
	// Defaults are the values of the last len(Defaults) arguments.
	Defaults []types.Value
}

// Func is a function, an operator or a cast.
type Func struct {
	Signature
	Impl
	Form       Form
	Volatility Volatility
	// OnNull has the function called for null arguments too. Without it the
	// function is strict: a null argument gives a null result.
	OnNull bool
	// Native is set for a function of the program that runs the engine.
	Native bool
	// Routine is the *expr.Routine that Impl runs, if it was written in SQL.
	Routine any
}

// Impl is the code of a function.
type Impl struct {
	// Bind is called once for each call site. It is nil for [Relabel].
	Bind func(*Site) Kernel
	// Fallible is set if some arguments make the function fail.
	Fallible bool
	// SafeWith, if set, reports whether a constant last argument rules failure out.
	SafeWith func(last types.Value) bool
	// Cheap is set if computing a row costs less than deciding to skip it.
	Cheap bool
}

// Relabel is the code of a cast between types that are held the same way.
var Relabel = Impl{Cheap: true}

// Safe returns impl with the promise that it never fails.
func (impl Impl) Safe() Impl {
	impl.Fallible = false
	return impl
}

// SafeIf returns impl with the promise that it never fails when its last argument
// is a constant for which ok is true.
func (impl Impl) SafeIf(ok func(last types.Value) bool) Impl {
	impl.SafeWith = ok
	return impl
}

// Vectorized returns the fallible Impl of a kernel that takes about a
// nanosecond a row.
func Vectorized(k Kernel) Impl {
	return Impl{Bind: func(*Site) Kernel { return k }, Fallible: true, Cheap: true}
}

// Prepare returns a fallible Impl that is chosen once for each call site, when
// the types and the constant arguments are known. What choose captures belongs
// to that site alone, so it may be a cache or scratch space.
func Prepare(choose func(*Site) Impl) Impl {
	return Impl{Bind: func(s *Site) Kernel { return choose(s).Bind(s) }, Fallible: true}
}

// Coercion says where a cast may be applied. A greater one includes the lesser.
type Coercion uint8

// The coercions.
const (
	Implicit   Coercion = iota // anywhere
	Assignment                 // when a value is stored in a column
	Explicit                   // when the query asks
)
