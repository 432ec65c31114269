package expr

import (
	"cmp"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/funcs/builtin"
	"github.com/freshet-sql/freshet/internal/types"
)

// SetCall is a resolved call of a function that returns rows.
type SetCall struct {
	Func *funcs.SetFunc
	Args []*Expr
	// Columns have actual types, and all have names.
	Columns []types.Field
}

// ReturnsSet reports whether a name is that of a function that returns rows.
func ReturnsSet(name string) bool { return len(builtin.Registry().Sets(name)) > 0 }

// SetCall resolves a call of a function that returns rows.
func (r *Resolver) SetCall(call Call) (*SetCall, error) {
	overloads := builtin.Registry().Sets(call.Name)
	if len(overloads) == 0 {
		return nil, call.unknownName()
	}
	signatures := make([]*funcs.Signature, len(overloads))
	for i, f := range overloads {
		signatures[i] = &f.Signature
	}
	choice, err := r.Choose(call, signatures)
	if err != nil {
		return nil, err
	}
	s := &SetCall{Func: overloads[choice.Index], Args: choice.Args}
	for _, c := range s.Func.Columns {
		s.Columns = append(s.Columns, types.Field{Name: cmp.Or(c.Name, call.Name), Type: choice.binding.apply(c.Type)})
	}
	return s, nil
}

// Open returns a generator for the call. The caller evaluates Args, and starts
// it for each row of them; unless Func.OnNull is set, it skips rows with a null.
func (s *SetCall) Open(env *funcs.Env) funcs.Generator {
	result := s.Columns[0].Type
	if len(s.Columns) > 1 {
		result = types.Type{Kind: types.KindRecord, Row: &types.RowType{Fields: s.Columns}}
	}
	site := siteOf(s.Args, result, env)
	return s.Func.Open(&site)
}

// String returns the call as EXPLAIN shows it.
func (s *SetCall) String() string { return s.Func.Name + "(" + Join(s.Args) + ")" }
