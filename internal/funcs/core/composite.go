package core

import (
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// The functions that build rows and arrays, and take them apart.
var (
	Row   = funcs.Intrinsic(onNull(funcs.FormFunction, "ROW", funcs.AppendN(appendRow)))
	Array = funcs.Intrinsic(onNull(funcs.FormFunction, "ARRAY", funcs.AppendN(appendArray)))
	// Field takes a record and the place of a field, counted from 0.
	Field = funcs.Intrinsic(strict(funcs.FormFunction, "field", funcs.Pure2(field)))
	// Subscript is array[i].
	Subscript = funcs.Intrinsic(strict(funcs.FormFunction, "subscript", funcs.Try2(subscript).Safe()))
	// Slice is array[low:high].
	Slice = funcs.Intrinsic(strict(funcs.FormFunction, "slice", funcs.Try3(slice).Safe()))
)

func appendRow(c *funcs.Call, dst []byte, args []types.Value) ([]byte, error) {
	for k, v := range args {
		if dst = types.AppendField(dst, c.Result.Row.Fields[k].Type, v); len(dst) > vec.MaxValueSize {
			return nil, vec.ErrValueSize
		}
	}
	return dst, nil
}

func appendArray(c *funcs.Call, dst []byte, args []types.Value) ([]byte, error) {
	for _, v := range args {
		if dst = types.AppendArray(dst, c.Result.Elem(), v); len(dst) > vec.MaxValueSize {
			return nil, vec.ErrValueSize
		}
	}
	return dst, nil
}

func field(record []byte, i int64) types.Value { return types.FieldAt(record, int(i)) }

func subscript(c *funcs.Call, array []byte, i int64) (types.Value, error) {
	return types.ArrayAt(c.Result, array, int(i)-c.Args[0].LowerBound()), nil
}

func slice(c *funcs.Call, array []byte, low, high int64) ([]byte, error) {
	first := c.Args[0].LowerBound()
	return types.ArraySlice(c.Result.Elem(), array, int(low)-first, int(high)-first+1), nil
}

// ArrayCast returns the cast of an array that applies another to each element.
func ArrayCast(elem *funcs.Func) *funcs.Func {
	if elem.Bind == nil {
		return Relabel
	}
	impl := funcs.Prepare(func(s *funcs.Site) funcs.Impl {
		from, to := s.Args[0].Elem(), s.Result.Elem()
		each := funcs.NewCall(elem, funcs.Site{Env: s.Env, Args: funcs.Args{from}, Result: to})
		elems := vec.New(from)
		each.In[0] = elems
		return funcs.Append1(func(_ *funcs.Call, dst, array []byte) ([]byte, error) {
			elems.Reset()
			appendElements(elems, array)
			out := each.Run(elems.Len(), nil)
			if len(each.Failures) > 0 {
				return nil, each.Failures[0].Err
			}
			for i := range out.Len() {
				dst = types.AppendArray(dst, to, out.Value(i))
			}
			return dst, nil
		})
	})
	f := strict(funcs.FormCast, "array cast", impl)
	f.Volatility = elem.Volatility
	return f
}

func appendElements(dst *vec.Vector, array []byte) {
	for v := range types.Elements(dst.Type, array) {
		dst.Append(v)
	}
}
