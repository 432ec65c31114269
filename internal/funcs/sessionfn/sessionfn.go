// Package sessionfn has the functions that tell of the session, or change its
// settings. None may be used in a continuous query, which has no session.
package sessionfn

import (
	"runtime"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

// Session is what these functions need of funcs.Env.Session.
type Session interface {
	User() string
	Database() string
	PID() int32
	Setting(name string) (string, error)
	// SetSetting resets the setting if value is nil.
	SetSetting(name string, value *string, local bool) error
}

const userSchema = "public"

// Register adds the family's functions.
func Register(r *funcs.Registry) {
	for _, name := range []string{"current_user", "current_role", "user"} {
		r.Func(name, nil, types.Name, fact(Session.User)).Is(funcs.Stable)
	}
	r.Func("session_user", nil, types.Name, withSession(sessionUser)).Is(funcs.Stable)
	for _, name := range []string{"current_catalog", "current_database"} {
		r.Func(name, nil, types.Name, fact(Session.Database)).Is(funcs.Stable)
	}
	r.Func("current_schema", nil, types.Name, fact(func(Session) string { return userSchema })).Is(funcs.Stable)
	r.Func("current_schemas", funcs.Args{types.Bool}, types.ArrayOf(types.Name), funcs.Append1(schemas)).Is(funcs.Stable)
	r.Func("pg_backend_pid", nil, types.Int4, fact(func(s Session) int64 { return int64(s.PID()) })).Is(funcs.Stable)
	r.Func("version", nil, types.Text, withSession(version)).Is(funcs.Stable)
	r.Func("current_setting", funcs.Args{types.Text, types.Bool}, types.Text, withSession(currentSetting)).
		Defaults(types.BoolValue(false)).Is(funcs.Stable)
	r.Func("set_config", funcs.Args{types.Text, types.Text, types.Bool}, types.Text, withSession(setConfig)).
		OnNull().Is(funcs.Volatile)
}

func withSession[R funcs.Scalar](f func(Session, []types.Value) (R, error)) funcs.Impl {
	return funcs.TryN(func(c *funcs.Call, args []types.Value) (result R, err error) {
		s, ok := c.Env.Session.(Session)
		if !ok {
			return result, sqlerr.Unsupported("a function of the session here", "Call it in a one-shot query.")
		}
		return f(s, args)
	})
}

func fact[R funcs.Scalar](f func(Session) R) funcs.Impl {
	return withSession(func(s Session, _ []types.Value) (R, error) { return f(s), nil })
}

func schemas(_ *funcs.Call, dst []byte, implicit bool) ([]byte, error) {
	if implicit {
		dst = types.AppendArray(dst, types.Name, types.TextValue("pg_catalog"))
	}
	return types.AppendArray(dst, types.Name, types.TextValue(userSchema)), nil
}

// version starts as PostgreSQL's does, because clients read a number from it.
func version(s Session, _ []types.Value) (string, error) {
	number, err := s.Setting("server_version")
	return "PostgreSQL " + number + " (Freshet) on " + runtime.GOARCH + "-" + runtime.GOOS, err
}

func sessionUser(s Session, _ []types.Value) (string, error) {
	return s.Setting("session_authorization")
}

func currentSetting(s Session, args []types.Value) (string, error) {
	value, err := s.Setting(args[0].Text())
	if missingOK := args[1].Bool(); err != nil && missingOK {
		return "", funcs.ErrNull
	}
	return value, err
}

func setConfig(s Session, args []types.Value) (string, error) {
	if args[0].Null {
		return "", sqlerr.New(sqlerr.NullValueNotAllowed, "SET requires parameter name")
	}
	var value *string
	if !args[1].Null {
		value = new(args[1].Text())
	}
	if err := s.SetSetting(args[0].Text(), value, args[2].Bool()); err != nil {
		return "", err
	}
	return s.Setting(args[0].Text())
}
