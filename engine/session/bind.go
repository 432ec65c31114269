package session

import (
	"context"
	"slices"

	"github.com/freshet-sql/freshet/internal/funcs"
	textio "github.com/freshet-sql/freshet/internal/funcs/core"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

// The format codes of the protocol.
const (
	textFormat   = 0
	binaryFormat = 1
)

// Bind makes a portal of a prepared statement and its arguments, of which a nil
// one is null. A list of formats is empty for text, or has one code for all, or
// one for each. Nothing that Bind is given is kept.
func (s *Session) Bind(ctx context.Context, name string, st *Statement, args [][]byte, argFormats, resultFormats []int16) (p *Portal, err error) {
	defer s.settle(ctx, &err)
	if err := s.refresh(ctx, st); err != nil {
		return nil, err
	}
	if len(args) != len(st.params) {
		return nil, sqlerr.New(sqlerr.ProtocolViolation, "bind message supplies %d parameters, but the prepared statement requires %d", len(args), len(st.params))
	}
	if err := checkFormats(argFormats, len(args), "parameter"); err != nil {
		return nil, err
	}
	if p, err = s.newPortal(ctx, name, st); err != nil {
		return nil, err
	}
	p.columns, p.described = st.columns, true
	if slices.Contains(resultFormats, binaryFormat) {
		p.formats = slices.Clone(resultFormats)
	}
	if p.env.Params, err = readArgs(st.params, args, argFormats, &p.env); err == nil && st.undescribed {
		err = p.describeBound(ctx)
	}
	if err == nil && p.columns != nil {
		err = checkFormats(resultFormats, len(p.columns), "result")
	}
	if err != nil {
		s.ClosePortal(name)
		return nil, err
	}
	return p, nil
}

func checkFormats(formats []int16, n int, of string) error {
	if len(formats) > 1 && len(formats) != n {
		return sqlerr.New(sqlerr.ProtocolViolation, "bind message has %d %s formats but needs %d", len(formats), of, n)
	}
	for _, code := range formats {
		if code != textFormat && code != binaryFormat {
			return sqlerr.New(sqlerr.InvalidParameterValue, "unsupported format code: %d", code)
		}
	}
	return nil
}

func isBinary(formats []int16, i int) bool {
	return len(formats) > 0 && formats[min(i, len(formats)-1)] == binaryFormat
}

func readArgs(ts []types.Type, args [][]byte, formats []int16, env *funcs.Env) ([]types.Value, error) {
	values := make([]types.Value, len(args))
	// A value may point into its argument, so all are copied first.
	copied := slices.Concat(args...)
	for i, arg := range args {
		if arg == nil {
			values[i] = types.Null
			continue
		}
		arg, copied = copied[:len(arg):len(arg)], copied[len(arg):]
		var err error
		if isBinary(formats, i) {
			values[i], err = types.ParseBinary(nil, ts[i], arg)
		} else if err = types.CheckText(arg); err == nil {
			values[i], err = textio.Parse(nil, ts[i], arg, env)
		}
		if err != nil {
			return nil, sqlerr.From(err).WithWhere("parameter $%d", i+1)
		}
	}
	return values, nil
}
