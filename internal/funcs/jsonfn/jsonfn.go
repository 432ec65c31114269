// Package jsonfn holds the operators, casts and functions of json and jsonb.
// Both types are held as text, so most functions serve both, and differ only
// in whether their result is made canonical. It is not API.
package jsonfn

import (
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/jsonb"
)

var textArray = types.ArrayOf(types.Text)

// Register adds the package's functions to r.
func Register(r *funcs.Registry) {
	for _, t := range []types.Type{types.JSON, types.JSONB} {
		registerAccess(r, t)
		registerBuilders(r, t)
		registerExpansion(r, t)
	}
	registerSearch(r)
	registerEdits(r)
	registerPaths(r)
	registerCasts(r)
	registerJSONOnly(r)
}

func invalid(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidParameterValue, format, args...)
}

// part returns a piece of a document as the call's result type. A nil piece is
// a null, and so is JSON's null as text. The result may be in c.Buf.
func part(c *funcs.Call, piece []byte) ([]byte, error) {
	return partAs(c.Result, &c.Buf, piece)
}

func partAs(t types.Type, buf *[]byte, piece []byte) (_ []byte, err error) {
	switch {
	case piece == nil || t.Kind == types.KindText && jsonb.KindOf(piece) == jsonb.Null:
		return nil, funcs.ErrNull
	case t.Kind != types.KindText:
		return piece, nil
	}
	*buf, err = jsonb.AppendText((*buf)[:0], piece)
	return *buf, err
}

// built adapts a function that appends JSON text, and makes that canonical if
// the result is jsonb.
func built(f func(c *funcs.Call, dst []byte, args []types.Value) ([]byte, error)) funcs.Impl {
	return funcs.AppendN(func(c *funcs.Call, dst []byte, args []types.Value) (_ []byte, err error) {
		if c.Result.Kind == types.KindJSON {
			if dst, err = f(c, dst, args); err != nil || len(dst) <= 2*jsonb.MaxDepth {
				return dst, err
			}
			return dst, jsonb.Validate(dst) // it is long enough to nest too deep
		}
		if c.Buf, err = f(c, c.Buf[:0], args); err != nil {
			return dst, err
		}
		return jsonb.Parse(dst, c.Buf)
	})
}
