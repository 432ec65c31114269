package jsonfn

import (
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/jsonb"
)

func registerEdits(r *funcs.Registry) {
	j := types.JSONB
	r.Operator("||", j, j, j, funcs.Append2(func(_ *funcs.Call, dst, a, b []byte) ([]byte, error) {
		return jsonb.Concat(dst, a, b), nil
	}))
	r.Operator("-", j, types.Text, j, funcs.Append2(func(_ *funcs.Call, dst, v, key []byte) ([]byte, error) {
		return jsonb.Delete(dst, v, key)
	}))
	r.Operator("-", j, types.Int4, j, funcs.Append2(func(_ *funcs.Call, dst, v []byte, i int64) ([]byte, error) {
		return jsonb.DeleteIndex(dst, v, int(i))
	}))
	r.Operator("-", j, textArray, j, withTexts(func(dst []byte, args []types.Value, keys [][]byte) ([]byte, error) {
		return jsonb.Delete(dst, args[0].Bytes, keys...)
	}))
	r.Operator("#-", j, textArray, j, withTexts(func(dst []byte, args []types.Value, path [][]byte) ([]byte, error) {
		return jsonb.Edit(dst, args[0].Bytes, path, jsonb.Remove, nil)
	}))
	args := funcs.Args{j, textArray, j, types.Bool}
	r.Func("jsonb_set", args, j, place(jsonb.Replace, jsonb.ReplaceOrAdd)).
		Named("jsonb_in", "path", "replacement", "create_if_missing").Defaults(types.BoolValue(true))
	r.Func("jsonb_set_lax", funcs.Args{j, textArray, j, types.Bool, types.Text}, j, withTexts(setLax)).OnNull().
		Named("jsonb_in", "path", "replacement", "create_if_missing", "null_value_treatment").
		Defaults(types.BoolValue(true), types.TextValue("use_json_null"))
	r.Func("jsonb_insert", args, j, place(jsonb.InsertBefore, jsonb.InsertAfter)).
		Named("jsonb_in", "path", "replacement", "insert_after").Defaults(types.BoolValue(false))
	r.Func("jsonb_pretty", funcs.Args{j}, types.Text, funcs.Append1(func(_ *funcs.Call, dst, v []byte) ([]byte, error) {
		return jsonb.Pretty(dst, v)
	}))
}

// withTexts adapts a function whose second argument is an array of text, which
// it gets as a slice in which only the nulls are nil.
func withTexts(f func(dst []byte, args []types.Value, texts [][]byte) ([]byte, error)) funcs.Impl {
	return funcs.Prepare(func(*funcs.Site) funcs.Impl {
		var texts [][]byte
		return funcs.AppendN(func(_ *funcs.Call, dst []byte, args []types.Value) ([]byte, error) {
			texts = texts[:0]
			for v := range types.Elements(types.Text, args[1].Bytes) {
				if !v.Null && v.Bytes == nil {
					v.Bytes = []byte{}
				}
				texts = append(texts, v.Bytes)
			}
			return f(dst, args, texts)
		})
	})
}

// place puts a value at a path, in the mode that the fourth argument chooses.
func place(ifFalse, ifTrue jsonb.Mode) funcs.Impl {
	return withTexts(func(dst []byte, args []types.Value, path [][]byte) ([]byte, error) {
		mode := ifFalse
		if args[3].Bool() {
			mode = ifTrue
		}
		return jsonb.Edit(dst, args[0].Bytes, path, mode, args[2].Bytes)
	})
}

// setLax is jsonb_set, but its fifth argument says what a null replacement means.
func setLax(dst []byte, args []types.Value, path [][]byte) ([]byte, error) {
	mode, value := jsonb.Replace, args[2].Bytes
	if args[3].Bool() {
		mode = jsonb.ReplaceOrAdd
	}
	switch treatment := funcs.String(args[4].Bytes); {
	case args[0].Null || args[1].Null || args[3].Null:
		return nil, funcs.ErrNull
	case !args[2].Null && !args[4].Null:
	case treatment == "use_json_null":
		value = []byte("null")
	case treatment == "delete_key":
		mode = jsonb.Remove
	case treatment == "return_target":
		return append(dst, args[0].Bytes...), nil
	case treatment == "raise_exception":
		return nil, sqlerr.New(sqlerr.NullValueNotAllowed, "JSON value must not be null")
	default:
		return nil, invalid(`null_value_treatment must be "delete_key", "return_target", "use_json_null", or "raise_exception"`)
	}
	return jsonb.Edit(dst, args[0].Bytes, path, mode, value)
}
