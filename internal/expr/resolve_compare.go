package expr

import (
	"slices"
	"sync"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/funcs/core"
	"github.com/freshet-sql/freshet/internal/funcs/timefn"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

// comparedTypes has a signature for each type in which operands are compared.
var comparedTypes = sync.OnceValue(func() []*funcs.Signature {
	var signatures []*funcs.Signature
	for _, t := range []types.Type{
		types.Bool, types.Int2, types.Int4, types.Int8, types.Float4, types.Float8, types.Numeric, types.OID,
		types.Text, types.Char, types.Name, types.Byte, types.Bytea, types.UUID, types.JSONB, types.Record,
		types.Date, types.Time, types.Timestamp, types.TimestampTZ, types.Interval, funcs.AnyArray,
	} {
		signatures = append(signatures, &funcs.Signature{Args: funcs.Args{t, t}, Result: t})
	}
	return signatures
})

// comparedAs returns the type in which two others are compared.
func comparedAs(left, right types.Type) (types.Type, error) {
	args := []types.Type{left, right}
	c, err := choose(comparedTypes(), args, nil, true)
	if err != nil {
		return types.Unknown, err
	}
	b, _ := unify(c.params, args)
	t := b.apply(c.signature.Result)
	_, alike := assumeKnown(args)
	switch {
	case !t.Comparable():
		return t, errNoOverload
	case t == types.Float4 && !alike:
		return types.Float8, nil // a real would lose digits of the other operand
	case t == types.Record && left.Row != nil:
		return left, nil
	}
	return t, nil
}

// comparand coerces an operand, unless it is already held as that type is.
func (r *Resolver) comparand(e *Expr, as types.Type) (*Expr, error) {
	if e.Type.IsInteger() && as.IsInteger() || core.IsPlainText(e.Type) && core.IsPlainText(as) {
		return e, nil
	}
	if f := timefn.ComparedDate(as); f != nil && e.Type == types.Date {
		return Apply(f, as, e).At(e.Pos), nil
	}
	return r.argument(e, as)
}

func (r *Resolver) compare(c Comparison, left, right *Expr, pos int) (*Expr, error) {
	if left.isRow() && right.isRow() {
		return r.compareRows(c, left.Args, right.Args, pos)
	}
	as, err := comparedAs(left.Type, right.Type)
	if err != nil {
		if c == NotDistinct {
			c = Eq
		}
		return nil, operatorError(err, string(c), []*Expr{left, right}, pos)
	}
	if left, err = r.comparand(left, as); err != nil {
		return nil, err
	}
	if right, err = r.comparand(right, as); err != nil {
		return nil, err
	}
	return Compare(c, left, right).At(pos), nil
}

// compareRows compares two row constructors field by field.
func (r *Resolver) compareRows(c Comparison, left, right []*Expr, pos int) (*Expr, error) {
	if len(left) != len(right) {
		return nil, sqlerr.New(sqlerr.SyntaxError, "unequal number of entries in row expressions").At(pos)
	}
	if len(left) == 0 {
		return nil, sqlerr.Unsupported("comparing rows of zero length", "Give each row a field.").At(pos)
	}
	pairs := make([]*Expr, len(left))
	for i := range pairs {
		var err error
		if pairs[i], err = r.compare(c, left[i], right[i], pos); err != nil {
			return nil, err
		}
	}
	switch c {
	case Eq, NotDistinct:
		return And(pairs...), nil
	case Ne:
		return Or(pairs...), nil
	default:
	}
	// The first pair that is not equal decides; a null in it gives null.
	var args []*Expr
	for i, pair := range pairs[:len(pairs)-1] {
		equal, err := r.compare(Eq, left[i], right[i], pos)
		if err != nil {
			return nil, err
		}
		args = append(args, Not(IsTrue(equal)), pair)
	}
	e := Case(append(args, pairs[len(pairs)-1])...)
	for _, field := range slices.Backward(slices.Concat(left, right)) {
		if !field.Contains(OpColumn) && field.Volatility() == funcs.Immutable {
			e = e.after(field) // A constant that fails does so even if an earlier pair decides.
		}
	}
	return e, nil
}

// NotDistinct returns left IS NOT DISTINCT FROM right.
func (r *Resolver) NotDistinct(left, right *Expr, pos int) (*Expr, error) {
	if left.IsNullConst() {
		left, right = right, left
	}
	if right.IsNullConst() && right.Type == types.Unknown && left.Type.Kind != types.KindRecord {
		return IsNull(r.Settle(left)), nil
	}
	return r.compare(NotDistinct, left, right, pos)
}

// Between returns x BETWEEN [SYMMETRIC] low AND high.
func (r *Resolver) Between(x, low, high *Expr, symmetric bool, pos int) (*Expr, error) {
	within := func(x, low, high *Expr) (*Expr, error) {
		above, err := r.compare(Ge, x, low, pos)
		if err != nil {
			return nil, err
		}
		below, err := r.compare(Le, x, high, pos)
		return And(above, below), err
	}
	return Share(x, func(x *Expr) (*Expr, error) {
		forward, err := within(x, low, high)
		if err != nil || !symmetric {
			return forward, err
		}
		backward, err := within(x, high, low)
		return Or(forward, backward), err
	})
}

// In returns x IN (list).
func (r *Resolver) In(x *Expr, list []*Expr, pos int) (*Expr, error) {
	isLiteral := func(e *Expr) bool { return e.Type == types.Unknown && isConst(e) && !e.Value.Null }
	readsColumn := func(e *Expr) bool { return e.Contains(OpColumn) }
	if slices.ContainsFunc(list, readsColumn) && (isLiteral(x) || slices.ContainsFunc(list, isLiteral)) {
		return r.anyEqual(x, list, pos) // An item that reads a column has no say in a literal's type.
	}
	all := slices.Concat([]*Expr{x}, list)
	common, err := CommonType("IN", all)
	if err != nil || len(list) == 1 || common.Kind == types.KindRecord || !common.Comparable() {
		return r.anyEqual(x, list, pos)
	}
	for i, e := range all {
		if all[i], err = r.comparand(e, common.Base()); err != nil {
			return nil, err
		}
	}
	return &Expr{Op: OpIn, Type: types.Bool, Args: all, Pos: pos}, nil
}

func (r *Resolver) anyEqual(x *Expr, list []*Expr, pos int) (*Expr, error) {
	return Share(x, func(x *Expr) (*Expr, error) {
		tests := make([]*Expr, len(list))
		for i, item := range list {
			var err error
			if tests[i], err = r.compare(Eq, x, item, pos); err != nil {
				return nil, err
			}
		}
		return Or(tests...), nil
	})
}

// Quantified returns left symbol ANY (array), or ALL.
func (r *Resolver) Quantified(symbol string, left, array *Expr, all bool, pos int) (*Expr, error) {
	elem := types.Unknown
	if array.Type.HasElements() {
		elem = array.Type.Elem()
	} else if array.Type != types.Unknown {
		return nil, sqlerr.New(sqlerr.WrongObjectType, "op ANY/ALL (array) requires array on right side").At(pos)
	}
	// The operator is resolved against a null that stands for an element.
	one, err := r.Operator(symbol, left, Null(elem), pos)
	if err != nil {
		return nil, err
	}
	if one.Type != types.Bool {
		return nil, sqlerr.New(sqlerr.WrongObjectType, "op ANY/ALL (array) requires operator to yield boolean").At(pos)
	}
	if one.Args[1].Type.Array {
		return nil, sqlerr.New(sqlerr.UndefinedObject, "could not find array type for data type %s", one.Args[1].Type).At(pos)
	}
	if array, err = r.Coerce(array, types.ArrayOf(one.Args[1].Type), funcs.Implicit); err != nil {
		return nil, err
	}
	e := &Expr{Op: OpAny, Type: types.Bool, Func: one.Func, Args: []*Expr{one.Args[0], array}, Pos: pos}
	if all {
		e.Op = OpAll
	}
	return e, nil
}
