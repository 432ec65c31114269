package jsonfn

import (
	"bytes"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/jsonb"
	"github.com/freshet-sql/freshet/internal/types/jsonpath"
	"github.com/freshet-sql/freshet/internal/vec"
)

func registerPaths(r *funcs.Registry) {
	args := funcs.Args{types.JSONB, types.JSONPath, types.JSONB, types.Bool}
	optional := func(d funcs.Decl) {
		d.Named("target", "path", "vars", "silent").Defaults(types.TextValue("{}"), types.BoolValue(false))
	}
	optional(r.Func("jsonb_path_exists", args, types.Bool, searching((*pathCall).exists)))
	optional(r.Func("jsonb_path_match", args, types.Bool, searching((*pathCall).match)))
	optional(r.Func("jsonb_path_query_first", args, types.JSONB, searching((*pathCall).first)))
	optional(r.Func("jsonb_path_query_array", args, types.JSONB, searching((*pathCall).array)))
	optional(r.Set("jsonb_path_query", args, types.JSONB, func(s *funcs.Site) funcs.Generator { return funcs.Rows(new(pathCall).rows)(s) }))
	r.Operator("@?", types.JSONB, types.JSONPath, types.Bool, searching((*pathCall).exists))
	r.Operator("@@", types.JSONB, types.JSONPath, types.Bool, searching((*pathCall).match))
}

// pathCall is the arguments of one row at a call site, which keeps the last path parsed.
type pathCall struct {
	text                string
	path                *jsonpath.Path
	document, variables []byte
	silent              bool
}

func searching[R funcs.Scalar](f func(*pathCall) (R, error)) funcs.Impl {
	return funcs.Prepare(func(*funcs.Site) funcs.Impl {
		var p pathCall
		return funcs.TryN(func(_ *funcs.Call, args []types.Value) (result R, _ error) {
			if err := p.open(args); err != nil {
				return result, err
			}
			return f(&p)
		})
	})
}

// open takes a row's arguments. The operators have only two, and are silent.
func (p *pathCall) open(args []types.Value) error {
	if p.document, p.variables, p.silent = args[0].Bytes, nil, true; len(args) > 2 {
		if p.variables, p.silent = args[2].Bytes, args[3].Bool(); jsonb.KindOf(p.variables) != jsonb.Object {
			return invalid(`"vars" argument is not an object`)
		}
	}
	if p.path == nil || p.text != string(args[1].Bytes) {
		path, err := jsonpath.Parse(args[1].Text())
		if err != nil {
			return err
		}
		p.text, p.path = args[1].Text(), path
	}
	return nil
}

func (p *pathCall) exists() (bool, error) {
	found, err := p.path.Exists(p.document, p.variables, p.silent)
	if p.silent && jsonpath.Suppressible(err) {
		err = funcs.ErrNull
	}
	return found, err
}

func (p *pathCall) items() ([][]byte, error) {
	items, err := p.path.Query(p.document, p.variables, p.silent)
	if p.silent && jsonpath.Suppressible(err) {
		err = nil
	}
	size := 0
	for _, item := range items {
		if size += len(item); size > vec.MaxValueSize {
			return nil, vec.ErrValueSize
		}
	}
	return items, err
}

func (p *pathCall) match() (bool, error) {
	items, err := p.items()
	switch one := len(items) == 1; {
	case err != nil:
		return false, err
	case one && jsonb.KindOf(items[0]) == jsonb.Boolean:
		return items[0][0] == 't', nil
	case one && jsonb.KindOf(items[0]) == jsonb.Null || p.silent:
		return false, funcs.ErrNull
	}
	return false, sqlerr.New(sqlerr.SingletonJSONItemRequired, "single boolean result is expected")
}

func (p *pathCall) first() (types.Value, error) {
	items, err := p.items()
	if len(items) == 0 {
		return types.Null, err
	}
	return types.BytesValue(items[0]), err
}

func (p *pathCall) array() ([]byte, error) {
	items, err := p.items()
	return append(append([]byte("["), bytes.Join(items, []byte(", "))...), ']'), err
}

func (p *pathCall) rows(_ *funcs.Site, args []types.Value, out *vec.Chunk) error {
	if err := p.open(args); err != nil {
		return err
	}
	items, err := p.items()
	for _, item := range items {
		out.Append(types.BytesValue(item))
	}
	return err
}
