package aggs

import (
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/jsonb"
)

// opener makes the code of a Fold.
type opener = func(args []types.Type, env *funcs.Env) Steps

// collector returns a fold whose state is the bytes collected so far, or null.
func collector(open opener) Fold { return Fold{State: types.Bytea, Initial: types.Null, Open: open} }

// joinStrings is string_agg. Each value but the first comes after its delimiter.
func joinStrings([]types.Type, *funcs.Env) Steps {
	return Steps{Next: func(state types.Value, args []types.Value) (types.Value, error) {
		if args[0].Null {
			return state, nil
		}
		if !state.Null {
			state.Bytes = append(state.Bytes, args[1].Bytes...)
		}
		return types.BytesValue(append(state.Bytes, args[0].Bytes...)), nil
	}}
}

func gatherArray(ts []types.Type, _ *funcs.Env) Steps {
	return Steps{Next: func(state types.Value, args []types.Value) (types.Value, error) {
		return types.BytesValue(types.AppendArray(state.Bytes, ts[0], args[0])), nil
	}}
}

// continued returns a JSON text that is ready for its next member.
func continued(state types.Value, opening string) []byte {
	if state.Null {
		return append(state.Bytes, opening...)
	}
	return append(state.Bytes, ", "...)
}

func closedBy(closing string) func(types.Value) (types.Value, error) {
	return func(state types.Value) (types.Value, error) {
		if !state.Null {
			state.Bytes = append(state.Bytes, closing...)
		}
		return state, nil
	}
}

func isComposite(t types.Type) bool { return t.HasElements() || t.Kind == types.KindRecord }

func gatherJSONArray(ts []types.Type, env *funcs.Env) Steps {
	next := func(state types.Value, args []types.Value) (types.Value, error) {
		text := continued(state, "[")
		if !state.Null && !args[0].Null && isComposite(ts[0]) {
			text = append(text, "\n "...)
		}
		return types.BytesValue(types.AppendJSON(text, ts[0], args[0], env.Location())), nil
	}
	return Steps{Next: next, Final: closedBy("]")}
}

var (
	errNullKey      = sqlerr.New(sqlerr.InvalidParameterValue, "field name must not be null")
	errCompositeKey = sqlerr.New(sqlerr.InvalidParameterValue, "key value must be scalar, not array, composite, or json")
)

func gatherJSONObject(ts []types.Type, env *funcs.Env) Steps {
	var key []byte
	next := func(state types.Value, args []types.Value) (types.Value, error) {
		switch {
		case args[0].Null:
			return types.Null, errNullKey
		case isComposite(ts[0]) || ts[0].Kind == types.KindJSON || ts[0].Kind == types.KindJSONB:
			return types.Null, errCompositeKey
		}
		text := continued(state, "{ ")
		if key = types.AppendJSON(key[:0], ts[0], args[0], env.Location()); key[0] == '"' {
			text = append(text, key...)
		} else {
			text = jsonb.AppendString(text, key)
		}
		return types.BytesValue(types.AppendJSON(append(text, " : "...), ts[1], args[1], env.Location())), nil
	}
	return Steps{Next: next, Final: closedBy(" }")}
}

// binary turns a fold that gives json into one that gives jsonb.
func binary(open opener) opener {
	return func(ts []types.Type, env *funcs.Env) Steps {
		steps := open(ts, env)
		var buf []byte
		return Steps{Next: steps.Next, Final: func(state types.Value) (types.Value, error) {
			text, err := steps.Final(state)
			if err != nil || text.Null {
				return text, err
			}
			buf, err = jsonb.Parse(buf[:0], text.Bytes)
			return types.BytesValue(buf), err
		}}
	}
}
