package funcs

import (
	"maps"
	"slices"

	"github.com/freshet-sql/freshet/internal/types"
)

// Registry holds functions, operators and casts. It is filled once and then
// only read. Operators go by their symbols.
type Registry struct {
	funcs map[string][]*Func
	sets  map[string][]*SetFunc
	casts map[[2]types.Type]Cast
}

// Cast is a conversion, and the least coercion that applies it.
type Cast struct {
	Func     *Func
	Coercion Coercion
}

// NewRegistry returns an empty registry.
func NewRegistry() *Registry {
	return &Registry{funcs: map[string][]*Func{}, sets: map[string][]*SetFunc{}, casts: map[[2]types.Type]Cast{}}
}

// Func adds a function, which is strict and immutable unless told otherwise.
func (r *Registry) Func(name string, args Args, result types.Type, impl Impl) Decl {
	return r.add(FormFunction, name, args, result, impl)
}

// Operator adds an infix operator.
func (r *Registry) Operator(symbol string, left, right, result types.Type, impl Impl) Decl {
	return r.add(FormOperator, symbol, Args{left, right}, result, impl)
}

// Prefix adds a prefix operator.
func (r *Registry) Prefix(symbol string, arg, result types.Type, impl Impl) Decl {
	return r.add(FormOperator, symbol, Args{arg}, result, impl)
}

func (r *Registry) add(form Form, name string, args Args, result types.Type, impl Impl) Decl {
	f := &Func{Signature: Signature{Name: name, Args: args, Result: result}, Impl: impl, Form: form}
	r.funcs[name] = append(r.funcs[name], f)
	return f.decl()
}

func (f *Func) decl() Decl { return Decl{&f.Signature, &f.Volatility, &f.OnNull} }

// Cast adds a conversion between two types without modifiers. Those to and from
// text types, between arrays, and to a modifier exist without being added.
func (r *Registry) Cast(from, to types.Type, coercion Coercion, impl Impl) Decl {
	f := &Func{Signature: Signature{Name: "cast", Args: Args{from}, Result: to}, Impl: impl, Form: FormCast}
	r.casts[[2]types.Type{from, to}] = Cast{Func: f, Coercion: coercion}
	return f.decl()
}

// Set adds a function that returns rows of one column, named after it.
func (r *Registry) Set(name string, args Args, result types.Type, open func(*Site) Generator) Decl {
	return r.Table(name, args, []types.Field{{Type: result}}, open)
}

// Table adds a function that returns rows of named columns.
func (r *Registry) Table(name string, args Args, columns []types.Field, open func(*Site) Generator) Decl {
	f := &SetFunc{Signature: Signature{Name: name, Args: args, Result: types.Record}, Columns: columns, Open: open}
	if len(columns) == 1 {
		f.Result = columns[0].Type
	}
	r.sets[name] = append(r.sets[name], f)
	return Decl{&f.Signature, &f.Volatility, &f.OnNull}
}

// Funcs returns the overloads of a function or an operator.
func (r *Registry) Funcs(name string) []*Func { return slices.Clip(r.funcs[name]) }

// Sets returns the overloads of a function that returns rows.
func (r *Registry) Sets(name string) []*SetFunc { return slices.Clip(r.sets[name]) }

// FindCast returns the conversion that was added for two types.
func (r *Registry) FindCast(from, to types.Type) (Cast, bool) {
	c, ok := r.casts[[2]types.Type{from.Base(), to.Base()}]
	return c, ok
}

// Names returns the name of every function and operator, sorted.
func (r *Registry) Names() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(r.funcs)), maps.Keys(r.sets))
	slices.Sort(names)
	return slices.Compact(names)
}

// Decl refines what was just added to a registry. Its methods chain.
type Decl struct {
	signature  *Signature
	volatility *Volatility
	onNull     *bool
}

// Is sets the volatility.
func (d Decl) Is(v Volatility) Decl {
	*d.volatility = v
	return d
}

// OnNull has the function called for null arguments too.
func (d Decl) OnNull() Decl {
	*d.onNull = true
	return d
}

// Variadic lets the last argument be given once or more.
func (d Decl) Variadic() Decl {
	d.signature.Variadic = true
	return d
}

// Named names all the arguments.
func (d Decl) Named(names ...string) Decl {
	d.signature.ArgNames = names
	return d
}

// Defaults gives values to the last arguments.
func (d Decl) Defaults(values ...types.Value) Decl {
	d.signature.Defaults = values
	return d
}
