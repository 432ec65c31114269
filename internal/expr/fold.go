package expr

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
)

// Fold returns e with bound parameters replaced, and with what depends only on
// constants and the zone computed. A part that fails is left as it is.
func Fold(e *Expr, env *funcs.Env) *Expr {
	f := folder{env: env, limit: funcs.Zoned}
	return f.fold(e)
}

// FoldStatement is Fold for one run of a one-shot statement. It also computes
// stable functions, such as now(), and like PostgreSQL's planner it reports an
// immutable part that fails, even if no row would reach it.
func FoldStatement(e *Expr, env *funcs.Env) (*Expr, error) {
	f := folder{env: env, limit: funcs.Stable}
	folded := f.fold(e)
	return folded, f.err
}

type folder struct {
	env   *funcs.Env
	limit funcs.Volatility
	err   error // the first failure of an immutable part
}

func (f *folder) fold(e *Expr) *Expr {
	if e == nil {
		return nil
	}
	switch e.Op {
	case OpColumn, OpConst, OpStepTime, OpBound:
		return e
	case OpParam:
		if e.Param > len(f.env.Params) {
			return e
		}
		return constFor(e, f.env.Params[e.Param-1])
	case OpAnd, OpOr:
		return f.logic(e)
	case OpCase:
		return f.choice(e)
	case OpCoalesce:
		return f.coalesce(e)
	default:
		return f.compute(e)
	}
}

func constFor(e *Expr, v types.Value) *Expr {
	return &Expr{Op: OpConst, Type: e.Type, Value: v, Pos: e.Pos}
}

func isConst(e *Expr) bool { return e.Op == OpConst }

func (f *folder) compute(original *Expr) *Expr {
	e := original.mapArgs(f.fold)
	switch {
	case e.Op == OpLet && isConst(e.Args[0]):
		return f.fold(inline(e.Args[1], e.Args[0]))
	case e.Op == OpCall && !e.Func.OnNull && slices.ContainsFunc(fixedArgs(e), (*Expr).IsNullConst):
		return constFor(e, types.Null)
	case e.Func != nil && e.Func.Volatility > f.limit:
		return e
	case !every(e.Args, isConst):
		return quantifiedAsList(e)
	}
	v, err := evaluate(e, f.env)
	if err == nil {
		return constFor(e, v.Clone())
	}
	if f.err == nil && original.Volatility() == funcs.Immutable {
		f.err = err
	}
	return e
}

// fixedArgs returns a call's arguments but for the variadic ones, which PostgreSQL passes as one array.
func fixedArgs(call *Expr) []*Expr {
	if call.Func.Variadic {
		return call.Args[:len(call.Func.Args)-1]
	}
	return call.Args
}

// inline replaces the references to the operand of an OpLet in its body.
func inline(body, operand *Expr) *Expr {
	return body.Replace(func(n *Expr) *Expr {
		if n.Op == OpLet {
			return n.WithArgs([]*Expr{inline(n.Args[0], operand), n.Args[1]})
		}
		if n.Op == OpBound {
			return operand
		}
		return nil
	})
}

// quantifiedAsList turns = ANY and <> ALL of a constant array into IN, which hashes.
func quantifiedAsList(e *Expr) *Expr {
	isList := e.Op == OpAny && comparisonOf(e.Func) == Eq || e.Op == OpAll && comparisonOf(e.Func) == Ne
	if !isList || !isConst(e.Args[1]) {
		return e
	}
	items, _ := elements(e.Args[1])
	if len(items) == 0 {
		return e
	}
	in := &Expr{Op: OpIn, Type: types.Bool, Args: slices.Concat(e.Args[:1], items), Pos: e.Pos}
	if e.Op == OpAll {
		return Not(in)
	}
	return in
}

func (f *folder) logic(e *Expr) *Expr {
	args := make([]*Expr, len(e.Args))
	for i, a := range e.Args {
		if args[i] = f.fold(a); args[i].IsBool(e.Op == OpOr) {
			return args[i]
		}
	}
	folded := logical(e.Op, args)
	if folded.Op == e.Op && every(folded.Args, isConst) {
		return constFor(e, types.Null)
	}
	return folded
}

// choice folds a CASE, without looking into the branches that it drops.
func (f *folder) choice(e *Expr) *Expr {
	var args []*Expr
	otherwise := e.Args[len(e.Args)-1]
	for k := 0; k+1 < len(e.Args); k += 2 {
		cond := f.fold(e.Args[k])
		if cond.IsBool(true) {
			otherwise = e.Args[k+1]
			break
		}
		if !isConst(cond) {
			args = append(args, cond, f.fold(e.Args[k+1]))
		}
	}
	return withBranches(e, append(args, f.fold(otherwise)))
}

func (f *folder) coalesce(e *Expr) *Expr {
	var args []*Expr
	for _, a := range e.Args {
		if a = f.fold(a); a.IsNullConst() {
			continue
		}
		if args = append(args, a); isConst(a) {
			break
		}
	}
	if len(args) == 0 {
		return constFor(e, types.Null)
	}
	return withBranches(e, args)
}

func withBranches(e *Expr, args []*Expr) *Expr {
	if len(args) == 1 {
		return relabel(args[0], e.Type)
	}
	return e.WithArgs(args)
}
