package expr

import (
	"fmt"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/funcs/core"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

// When is a branch of a CASE.
type When struct {
	Cond, Then *Expr
}

// Case returns CASE [operand] WHEN … [ELSE otherwise] END. Either may be nil.
func (r *Resolver) Case(operand *Expr, whens []When, otherwise *Expr, pos int) (*Expr, error) {
	if otherwise == nil {
		otherwise = Null(types.Unknown)
	}
	results := []*Expr{otherwise} // first, because PostgreSQL gives it the most weight
	for _, w := range whens {
		results = append(results, w.Then)
	}
	build := func(operand *Expr) (_ *Expr, err error) {
		args := make([]*Expr, 2*len(whens))
		for i, w := range whens {
			if args[2*i], err = r.when(operand, w.Cond); err != nil {
				return nil, err
			}
		}
		if results, err = r.Unify("CASE", results); err != nil {
			return nil, err
		}
		for i := range whens {
			args[2*i+1] = results[i+1]
		}
		return Case(append(args, results[0])...).At(pos), nil
	}
	if operand == nil {
		return build(nil)
	}
	return Share(r.Settle(operand), build)
}

func (r *Resolver) when(operand, cond *Expr) (*Expr, error) {
	if operand == nil {
		return r.Boolean(cond, "CASE/WHEN")
	}
	return r.compare(Eq, operand, cond, cond.Pos)
}

// special resolves the calls that have typing rules of their own.
func (r *Resolver) special(call Call) (e *Expr, ok bool, err error) {
	switch n := len(call.Args); {
	case call.Name == "nullif" && n == 2:
		e, err = r.nullIf(call.Args[0], call.Args[1], call.Pos)
	case n > 0 && (call.Name == "coalesce" || call.Name == "greatest" || call.Name == "least"):
		e, err = r.oneOf(call)
	case call.Name == "pg_typeof" && n == 1:
		e = Const(types.RegType, types.IntValue(int64(call.Args[0].Type.OID()))).At(call.Pos).after(call.Args[0])
	default:
		return nil, false, nil
	}
	return e, true, err
}

func (r *Resolver) nullIf(left, right *Expr, pos int) (*Expr, error) {
	equal, err := r.compare(Eq, left, right, pos)
	if err != nil {
		return nil, err
	}
	if equal.Comparison() == Eq && !keepsType(left.Type, equal.Args[0].Type) {
		t := equal.Args[0].Type
		if t.Base() == types.Varchar {
			t = types.Text
		}
		return Apply(core.NullIf, t, equal.Args...).At(pos), nil
	}
	return Share(left, func(left *Expr) (*Expr, error) {
		equal, err := r.compare(Eq, left, right, pos)
		return Case(equal, Null(left.Type), left), err
	})
}

// keepsType reports whether an operand that was cast for a comparison is one that
// PostgreSQL compares as it is, so that NULLIF gives it back unchanged.
func keepsType(operand, compared types.Type) bool {
	return !samePlain(operand, compared) && (operand.IsFloat() || operand == types.Date || operand.Base() == types.Timestamp)
}

func (r *Resolver) oneOf(call Call) (*Expr, error) {
	args, err := r.Unify(strings.ToUpper(call.Name), call.Args)
	if err != nil {
		return nil, err
	}
	switch t := args[0].Type; {
	case call.Name == "coalesce":
		return Coalesce(args...).At(call.Pos), nil
	case !t.Comparable():
		return nil, sqlerr.New(sqlerr.UndefinedFunction, "could not identify a comparison function for type %s", t).At(call.Pos)
	case call.Name == "least":
		return Apply(core.Least, t, args...).At(call.Pos), nil
	default:
		return Apply(core.Greatest, t, args...).At(call.Pos), nil
	}
}

// Row returns ROW(fields). Without names they are f1, f2 and so on. A literal
// among them counts as text, unless the row is compared with another.
func Row(fields []*Expr, names []string) *Expr {
	row := &types.RowType{Fields: make([]types.Field, len(fields))}
	for i, e := range fields {
		f := types.Field{Name: fmt.Sprintf("f%d", i+1), Type: e.Type}
		if i < len(names) {
			f.Name = names[i]
		}
		if f.Type == types.Unknown {
			f.Type = types.Text
		}
		row.Fields[i] = f
	}
	return Apply(core.Row, types.Type{Kind: types.KindRecord, Row: row}, fields...)
}

// Field returns (e).name.
func (r *Resolver) Field(e *Expr, name string, pos int) (*Expr, error) {
	if plain(e.Type) != types.Record {
		return nil, sqlerr.New(sqlerr.WrongObjectType, "column notation .%s applied to type %s, which is not a composite type",
			name, e.Type.Base()).At(pos)
	}
	var names []string
	if e.Type.Row != nil {
		for _, f := range e.Type.Row.Fields {
			names = append(names, f.Name)
		}
	}
	i := slices.Index(names, name)
	if i < 0 {
		return nil, sqlerr.New(sqlerr.UndefinedColumn, "could not identify column %q in record data type", name).
			Suggest(name, names).At(pos)
	}
	return FieldAt(e, i).At(pos), nil
}

// FieldAt returns field i, counted from 0, of a record whose fields are known.
func FieldAt(e *Expr, i int) *Expr {
	t := e.Type.Row.Fields[i].Type
	if e.isRow() && e.Args[i].Type == t {
		return e.Args[i]
	}
	return Apply(core.Field, t, e, Const(types.Int4, types.IntValue(int64(i))))
}

// Array returns ARRAY[elems]. If it is the operand of a cast to an array type,
// want is that type; otherwise want is types.Unknown.
func (r *Resolver) Array(elems []*Expr, want types.Type, pos int) (e *Expr, err error) {
	switch {
	case slices.ContainsFunc(elems, func(e *Expr) bool { return e.Type.Array }):
		return nil, types.ErrDimensions.At(pos)
	case want.Array:
		elems, err = r.coerceAll(elems, want.Elem(), funcs.Explicit)
	case len(elems) == 0:
		return nil, sqlerr.New(sqlerr.IndeterminateDatatype, "cannot determine type of empty array").
			WithHint("Explicitly cast to the desired type, for example ARRAY[]::integer[].").At(pos)
	default:
		if elems, err = r.Unify("ARRAY", elems); err == nil {
			want = types.ArrayOf(elems[0].Type)
		}
	}
	if err != nil {
		return nil, err
	}
	return Apply(core.Array, want, elems...).At(pos), nil
}

// elements returns the elements of an array constructor or a constant array.
func elements(e *Expr) ([]*Expr, bool) {
	if e.Func == core.Array {
		return e.Args, true
	}
	if e.Op != OpConst || e.Value.Null || !e.Type.Array {
		return nil, false
	}
	var elems []*Expr
	for v := range types.Elements(e.Type.Elem(), e.Value.Bytes) {
		elems = append(elems, Const(e.Type.Elem(), v))
	}
	return elems, true
}

// Index returns e[index], of an array or a jsonb value.
func (r *Resolver) Index(e, index *Expr, pos int) (*Expr, error) {
	if e.Type == types.JSONB {
		return r.Call(Call{Name: "jsonb_subscript", Args: []*Expr{e, index}, Pos: pos})
	}
	return r.subscript(core.Subscript, e.Type.Elem(), pos, e, index)
}

// Slice returns e[low:high]. Either bound may be nil.
func (r *Resolver) Slice(e, low, high *Expr, pos int) (*Expr, error) {
	if low == nil {
		low = Const(types.Int4, types.IntValue(0))
	}
	if high == nil {
		high = Const(types.Int4, types.IntValue(1<<31-1))
	}
	return r.subscript(core.Slice, types.ArrayOf(e.Type.Elem()), pos, e, low, high)
}

func (r *Resolver) subscript(f *funcs.Func, result types.Type, pos int, e *Expr, bounds ...*Expr) (*Expr, error) {
	if !e.Type.HasElements() {
		return nil, sqlerr.New(sqlerr.DatatypeMismatch, "cannot subscript type %s because it does not support subscripting",
			e.Type.Base()).At(pos)
	}
	for _, b := range bounds {
		if !CanCoerce(b.Type, types.Int4, funcs.Assignment) {
			return nil, sqlerr.New(sqlerr.DatatypeMismatch, "array subscript must have type integer").At(b.Pos)
		}
	}
	bounds, err := r.coerceAll(bounds, types.Int4, funcs.Assignment)
	if err != nil {
		return nil, err
	}
	return Apply(f, result, slices.Concat([]*Expr{e}, bounds)...).At(pos), nil
}
