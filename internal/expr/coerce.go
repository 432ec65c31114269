package expr

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/funcs/builtin"
	"github.com/freshet-sql/freshet/internal/funcs/core"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

// CanCoerce reports whether a coercion turns one type into another.
func CanCoerce(from, to types.Type, coercion funcs.Coercion) bool {
	if from == types.Unknown || samePlain(from, to) {
		return true
	}
	cast, ok := findCast(plain(from), plain(to))
	return ok && cast.Coercion <= coercion
}

func findCast(from, to types.Type) (funcs.Cast, bool) {
	if cast, ok := builtin.Registry().FindCast(from, to); ok {
		return cast, true
	}
	switch {
	case from.HasElements() && to.Array && from.Elem() == to.Elem():
		return funcs.Cast{Func: core.Relabel, Coercion: funcs.Implicit}, true
	case from.HasElements() && to.Array:
		cast, ok := findCast(from.Elem(), to.Elem())
		if ok {
			cast.Func = core.ArrayCast(cast.Func)
		}
		return cast, ok
	case categoryOf(to) == categoryString:
		return funcs.Cast{Func: core.TextCast(from, to), Coercion: funcs.Assignment}, true
	case categoryOf(from) == categoryString || from == types.Unknown:
		return funcs.Cast{Func: core.TextCast(from, to), Coercion: funcs.Explicit}, true
	}
	return funcs.Cast{}, false
}

// Cast returns CAST(e AS to), written at pos.
func (r *Resolver) Cast(e *Expr, to types.Type, pos int) (*Expr, error) {
	if !CanCoerce(e.Type, to, funcs.Explicit) {
		return nil, cannotCast(e.Type, to).At(pos)
	}
	return r.Coerce(e, to, funcs.Explicit)
}

func cannotCast(from, to types.Type) *sqlerr.Error {
	return sqlerr.New(sqlerr.CannotCoerce, "cannot cast type %s to %s", from.Base(), to.Base())
}

// Coerce returns e as a value of a type, modifier included. A literal is read at
// once, and a parameter without a type takes this one. Where [CanCoerce] is
// false the error is 42846 for an explicit cast, and otherwise 42804.
func (r *Resolver) Coerce(e *Expr, to types.Type, coercion funcs.Coercion) (*Expr, error) {
	if e.Op == OpParam && e.Type == types.Unknown && to != types.Unknown {
		if r.Param(e.Param, e.Pos).Type == types.Unknown {
			r.Params[e.Param-1] = plain(to)
		}
		e = r.Param(e.Param, e.Pos)
	}
	switch {
	case e.Type == to:
		return e, nil
	case e.Op == OpConst && e.Type == types.Unknown:
		return r.literal(e, to, coercion)
	case !CanCoerce(e.Type, to, coercion) && coercion == funcs.Explicit:
		return nil, cannotCast(e.Type, to).At(e.Pos)
	case !CanCoerce(e.Type, to, coercion):
		return nil, sqlerr.New(sqlerr.DatatypeMismatch, "expected type %s, but the expression is of type %s", to.Base(), e.Type.Base()).
			WithHint("You will need to rewrite or cast the expression.").At(e.Pos)
	case to.Kind == types.KindRecord && samePlain(e.Type, to):
		return r.record(e, to, coercion)
	case !samePlain(e.Type, to):
		cast, _ := findCast(plain(e.Type), plain(to))
		e = castWith(cast.Func, e, to.Base())
	}
	return fit(e, to, coercion), nil
}

func castWith(f *funcs.Func, e *Expr, to types.Type) *Expr {
	return &Expr{Op: OpCall, Type: to, Func: f, Args: []*Expr{e}, Pos: e.Pos}
}

// relabel gives e another type that is held the same way.
func relabel(e *Expr, to types.Type) *Expr {
	switch {
	case e.Type == to:
		return e
	case e.Op == OpConst:
		return Const(to, e.Value).At(e.Pos)
	}
	return castWith(core.Relabel, e, to)
}

func fit(e *Expr, to types.Type, coercion funcs.Coercion) *Expr {
	switch {
	case to.Mod == 0 || e.Type == to:
		return relabel(e, to)
	case coercion == funcs.Explicit:
		return castWith(core.FitExplicit, e, to)
	}
	return castWith(core.Fit, e, to)
}

func (r *Resolver) literal(e *Expr, to types.Type, coercion funcs.Coercion) (*Expr, error) {
	if e.Value.Null {
		return relabel(e, to), nil
	}
	// An interval's qualifier decides how its text is read. Other modifiers are
	// applied afterwards, because an explicit cast may cut what would not fit.
	parsed := to
	if to.Kind != types.KindInterval {
		parsed = to.Base()
	}
	v, err := core.Parse(nil, parsed, e.Value.Bytes, r.Env)
	if err != nil {
		return nil, sqlerr.From(err).At(e.Pos)
	}
	e = Const(parsed, v).At(e.Pos)
	if parsed == to {
		return e, nil
	}
	return Fold(fit(e, to, coercion), r.Env), nil
}

func (r *Resolver) record(e *Expr, to types.Type, coercion funcs.Coercion) (*Expr, error) {
	switch {
	case to.Row == nil:
		return e, nil
	case e.IsNullConst() || sameType(e.Type, to):
		return relabel(e, to), nil
	case !e.isRow() || len(e.Args) != len(to.Row.Fields):
		return nil, sqlerr.New(sqlerr.DatatypeMismatch, "records with different fields cannot be matched").
			WithHint("Cast the fields to the same types.").At(e.Pos)
	}
	fields := slices.Clone(e.Args)
	for i, f := range to.Row.Fields {
		var err error
		if fields[i], err = r.Coerce(fields[i], f.Type, coercion); err != nil {
			return nil, err
		}
	}
	return Apply(core.Row, to, fields...).At(e.Pos), nil
}

// Settle makes an expression of unknown type text, as a select list does.
func (r *Resolver) Settle(e *Expr) *Expr {
	switch {
	case e.Type != types.Unknown:
		return e
	case e.Op != OpParam:
		return relabel(e, types.Text)
	case r.Param(e.Param, e.Pos).Type == types.Unknown:
		r.Params[e.Param-1] = types.Text
	}
	return r.Param(e.Param, e.Pos)
}

// Boolean coerces the argument of a construct, such as WHERE or AND, to boolean.
func (r *Resolver) Boolean(e *Expr, construct string) (*Expr, error) {
	if !CanCoerce(e.Type, types.Bool, funcs.Assignment) {
		return nil, sqlerr.New(sqlerr.DatatypeMismatch, "argument of %s must be type boolean, not type %s",
			construct, e.Type.Base()).At(e.Pos)
	}
	return r.Coerce(e, types.Bool, funcs.Assignment)
}

// CommonType returns the type in which the members of a construct, such as
// UNION or VALUES, meet. It is text if they are all unknown.
func CommonType(construct string, es []*Expr) (types.Type, error) {
	common, clash := commonType(Types(es))
	if clash >= 0 {
		return common, sqlerr.New(sqlerr.DatatypeMismatch, "%s types %s and %s cannot be matched",
			construct, common.Base(), es[clash].Type.Base()).At(es[clash].Pos)
	}
	for _, e := range es {
		if e.Type == types.Unknown {
			common = common.Base()
		} else if !CanCoerce(e.Type, common, funcs.Implicit) {
			return common, sqlerr.New(sqlerr.CannotCoerce, "%s could not convert type %s to %s",
				construct, e.Type.Base(), common.Base()).At(e.Pos)
		}
	}
	return common, nil
}

// Unify coerces the members of a construct to their [CommonType].
func (r *Resolver) Unify(construct string, es []*Expr) ([]*Expr, error) {
	common, err := CommonType(construct, es)
	if err != nil {
		return nil, err
	}
	return r.coerceAll(es, common, funcs.Implicit)
}

func (r *Resolver) coerceAll(es []*Expr, to types.Type, coercion funcs.Coercion) ([]*Expr, error) {
	coerced := make([]*Expr, len(es))
	for i, e := range es {
		var err error
		if coerced[i], err = r.Coerce(e, to, coercion); err != nil {
			return nil, err
		}
	}
	return coerced, nil
}
