package expr

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/funcs/core"
	"github.com/freshet-sql/freshet/internal/types"
)

// Walk calls visit for e and, where it returns true, for the nodes below. A nil
// e has no nodes.
func (e *Expr) Walk(visit func(*Expr) bool) {
	if e != nil && visit(e) {
		for _, a := range e.Args {
			a.Walk(visit)
		}
	}
}

// Find returns the first node, parents before children, that matches, or nil.
func (e *Expr) Find(match func(*Expr) bool) (found *Expr) {
	e.Walk(func(n *Expr) bool {
		if found == nil && match(n) {
			found = n
		}
		return found == nil
	})
	return found
}

// Transform returns e with each node replaced by what f returns for it,
// children before parents. Parts that do not change are shared.
func (e *Expr) Transform(f func(*Expr) *Expr) *Expr {
	if e == nil {
		return nil
	}
	return f(e.mapArgs(func(a *Expr) *Expr { return a.Transform(f) }))
}

// Replace returns e with each outermost node for which f returns an expression
// replaced by it. Where f returns nil, it is asked about the children.
func (e *Expr) Replace(f func(*Expr) *Expr) *Expr {
	if e == nil {
		return nil
	}
	if replacement := f(e); replacement != nil {
		return replacement
	}
	return e.mapArgs(func(a *Expr) *Expr { return a.Replace(f) })
}

func (e *Expr) mapArgs(f func(*Expr) *Expr) *Expr {
	result := e
	for i, a := range e.Args {
		if b := f(a); b != a {
			if result == e {
				result = e.WithArgs(slices.Clone(e.Args))
			}
			result.Args[i] = b
		}
	}
	return result
}

// Substitute returns e with columns replaced by expressions.
func (e *Expr) Substitute(by map[ColumnID]*Expr) *Expr {
	return e.Replace(func(n *Expr) *Expr {
		if n.Op != OpColumn {
			return nil
		}
		return by[n.Column]
	})
}

// Columns returns the columns that e reads, each once, in increasing order.
func (e *Expr) Columns() []ColumnID {
	var ids []ColumnID
	e.Walk(func(n *Expr) bool {
		if n.Op == OpColumn {
			ids = append(ids, n.Column)
		}
		return true
	})
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Contains reports whether e has a node of some kind.
func (e *Expr) Contains(op Op) bool {
	return e.Find(func(n *Expr) bool { return n.Op == op }) != nil
}

// Conjuncts returns the operands of e if it is an AND, nothing if it is nil or
// TRUE, and otherwise e alone.
func (e *Expr) Conjuncts() []*Expr {
	switch {
	case e == nil || e.IsBool(true):
		return nil
	case e.Op != OpAnd:
		return []*Expr{e}
	}
	var all []*Expr
	for _, a := range e.Args {
		all = append(all, a.Conjuncts()...)
	}
	return all
}

// Equal reports whether two expressions are the same but for positions and
// display names.
func (e *Expr) Equal(o *Expr) bool {
	if e == o || e == nil || o == nil {
		return e == o
	}
	return e.Op == o.Op && e.Column == o.Column && e.Param == o.Param && sameType(e.Type, o.Type) &&
		e.Value.Identical(o.Value) && sameFunc(e.Func, o.Func) && slices.EqualFunc(e.Args, o.Args, (*Expr).Equal)
}

// sameFunc allows for casts that are made on demand, which their types define.
func sameFunc(f, g *funcs.Func) bool {
	return f == g || f != nil && g != nil && f.Form == funcs.FormCast && g.Form == funcs.FormCast && f.Name == g.Name
}

// sameType is ==, except that records are alike if their fields' types are.
func sameType(a, b types.Type) bool {
	if a.Row == nil || b.Row == nil {
		return a == b
	}
	return a.Array == b.Array && slices.EqualFunc(a.Row.Fields, b.Row.Fields,
		func(f, g types.Field) bool { return sameType(f.Type, g.Type) })
}

// Fallible reports whether evaluating e can fail for some row.
func (e *Expr) Fallible() bool { return e.Find((*Expr).canFail) != nil }

func (e *Expr) canFail() bool {
	if e.Func == nil || !e.Func.Fallible {
		return false
	}
	if e.Op != OpCall || e.Func.SafeWith == nil {
		return true
	}
	last := e.Args[len(e.Args)-1]
	return last.Op != OpConst || !e.Func.SafeWith(last.Value)
}

// Volatility returns the greatest volatility of e's functions.
func (e *Expr) Volatility() funcs.Volatility {
	most := funcs.Immutable
	e.Walk(func(n *Expr) bool {
		if n.Func != nil {
			most = max(most, n.Func.Volatility)
		}
		return true
	})
	return most
}

// NullIfNull reports whether e is sure to be null when all the columns that
// match are. It may miss a case, but never claims a false one.
func (e *Expr) NullIfNull(match func(ColumnID) bool) bool {
	null := func(a *Expr) bool { return a.NullIfNull(match) }
	switch e.Op {
	case OpColumn:
		return match(e.Column)
	case OpConst:
		return e.Value.Null
	case OpCall:
		return !e.Func.OnNull && slices.ContainsFunc(e.Args, null)
	case OpAnd, OpOr, OpCoalesce:
		return every(e.Args, null)
	case OpIn:
		return null(e.Args[0])
	case OpAny, OpAll:
		return null(e.Args[1])
	default:
		return false
	}
}

// RejectsNull reports whether the predicate e is sure not to be true when all
// the columns that match are null.
func (e *Expr) RejectsNull(match func(ColumnID) bool) bool {
	rejects := func(a *Expr) bool { return a.RejectsNull(match) }
	switch {
	case e.Op == OpAnd:
		return slices.ContainsFunc(e.Args, rejects)
	case e.Op == OpOr:
		return every(e.Args, rejects)
	case e.Func == core.IsTrue:
		return rejects(e.Args[0])
	case e.Func == core.IsNotNull || e.Func == core.IsFalse:
		return e.Args[0].NullIfNull(match)
	}
	return e.NullIfNull(match)
}

func every(es []*Expr, holds func(*Expr) bool) bool {
	return !slices.ContainsFunc(es, func(e *Expr) bool { return !holds(e) })
}

// Types returns the types of expressions.
func Types(es []*Expr) []types.Type {
	ts := make([]types.Type, len(es))
	for i, e := range es {
		ts[i] = e.Type
	}
	return ts
}
