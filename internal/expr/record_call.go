package expr

import (
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/funcs/jsonfn"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

// RecordCall resolves a call in FROM that has a column definition list, as in
// jsonb_to_record(doc) AS r(id integer, name text).
func (r *Resolver) RecordCall(call Call, columns []types.Field) (*SetCall, error) {
	f := jsonfn.RecordFunc(call.Name, columns)
	if f == nil {
		return nil, sqlerr.New(sqlerr.SyntaxError, `a column definition list is only allowed for functions returning "record"`).
			At(call.Pos)
	}
	choice, err := r.Choose(call, []*funcs.Signature{&f.Signature})
	if err != nil {
		return nil, err
	}
	return &SetCall{Func: f, Args: choice.Args, Columns: columns}, nil
}
