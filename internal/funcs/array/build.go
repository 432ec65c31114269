package array

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

func registerBuilders(r *funcs.Registry) {
	array, element := funcs.AnyCompatibleArray, funcs.AnyCompatible
	join := func(name string, left, right types.Type, f func(*funcs.Call, []byte, types.Value, types.Value) ([]byte, error)) {
		r.Func(name, funcs.Args{left, right}, array, funcs.Append2(f)).OnNull()
		r.Operator("||", left, right, array, funcs.Append2(f)).OnNull()
	}
	join("array_cat", array, array, concatenate)
	join("array_append", array, element, appendElement)
	join("array_prepend", element, array, prependElement)
	r.Func("array_remove", funcs.Args{array, element}, array, comparing(funcs.AppendN(replace))).OnNull()
	r.Func("array_replace", funcs.Args{array, element, element}, array, comparing(funcs.AppendN(replace))).OnNull()
	r.Func("trim_array", funcs.Args{funcs.AnyArray, types.Int4}, funcs.AnyArray, funcs.Try2(trim))
	r.Func("array_reverse", funcs.Args{funcs.AnyArray}, funcs.AnyArray, funcs.Append1(reverse).Safe())
	sizes := types.ArrayOf(types.Int4)
	r.Func("array_fill", funcs.Args{funcs.AnyElement, sizes}, funcs.AnyArray, funcs.AppendN(fill)).OnNull()
	r.Func("array_fill", funcs.Args{funcs.AnyElement, sizes, sizes}, funcs.AnyArray, funcs.AppendN(fill)).OnNull()
}

func concatenate(_ *funcs.Call, dst []byte, a, b types.Value) ([]byte, error) {
	if a.Null && b.Null {
		return nil, funcs.ErrNull
	}
	return append(append(dst, a.Bytes...), b.Bytes...), nil
}

func appendElement(c *funcs.Call, dst []byte, array, v types.Value) ([]byte, error) {
	return types.AppendArray(append(dst, array.Bytes...), c.Result.Elem(), v), nil
}

func prependElement(c *funcs.Call, dst []byte, v, array types.Value) ([]byte, error) {
	return append(types.AppendArray(dst, c.Result.Elem(), v), array.Bytes...), nil
}

// replace puts the arguments after the second, if there are any, in the place
// of each element that equals the second.
func replace(c *funcs.Call, dst []byte, args []types.Value) ([]byte, error) {
	if args[0].Null {
		return nil, funcs.ErrNull
	}
	elem := elemOf(c)
	for v := range types.Elements(elem, args[0].Bytes) {
		if same(elem, v, args[1]) {
			dst = types.AppendArray(dst, elem, args[2:]...)
		} else {
			dst = types.AppendArray(dst, elem, v)
		}
		if len(dst) > vec.MaxValueSize {
			return nil, vec.ErrValueSize
		}
	}
	return dst, nil
}

func trim(c *funcs.Call, array []byte, n int64) ([]byte, error) {
	length := types.ArrayLen(elemOf(c), array)
	if n < 0 || n > int64(length) {
		return nil, sqlerr.New(sqlerr.ArraySubscriptError, "number of elements to trim must be between 0 and %d", length)
	}
	return types.ArraySlice(elemOf(c), array, 0, length-int(n)), nil
}

func reverse(c *funcs.Call, dst, array []byte) ([]byte, error) {
	dst = slices.Grow(dst, len(array))[:len(array)]
	for len(array) > 0 {
		_, rest := types.CutElement(elemOf(c), array)
		copy(dst[len(rest):len(array)], array)
		array = rest
	}
	return dst, nil
}

func fill(c *funcs.Call, dst []byte, args []types.Value) ([]byte, error) {
	length, err := lengthToFill(args[1:])
	if err != nil || length == 0 {
		return dst, err
	}
	dst = types.AppendArray(dst, c.Result.Elem(), args[0])
	size := len(dst)
	if length < 0 || length*int64(size) > vec.MaxValueSize {
		return nil, vec.ErrValueSize
	}
	for range length - 1 {
		dst = append(dst, dst[:size]...)
	}
	return dst, nil
}

// lengthToFill reads array_fill's lengths and, if they are given, its lower bounds.
func lengthToFill(shape []types.Value) (int64, error) {
	dimensions := types.ArrayLen(types.Int4, shape[0].Bytes)
	for _, list := range shape {
		switch {
		case list.Null:
			return 0, sqlerr.New(sqlerr.NullValueNotAllowed, "dimension array or low bound array cannot be null")
		case contains(types.Int4, list.Bytes, types.Null):
			return 0, sqlerr.New(sqlerr.NullValueNotAllowed, "dimension values cannot be null")
		case types.ArrayLen(types.Int4, list.Bytes) != dimensions:
			return 0, sqlerr.New(sqlerr.ArraySubscriptError, "wrong number of array subscripts").
				WithDetail("Low bound array has different size than dimensions array.")
		}
	}
	length := types.ArrayAt(types.Int4, shape[0].Bytes, 0).Word
	switch {
	case dimensions > 1:
		return 0, types.ErrDimensions
	case length > 0 && len(shape) > 1 && types.ArrayAt(types.Int4, shape[1].Bytes, 0).Word != 1:
		return 0, types.ErrLowerBound
	}
	return length, nil
}
