// Package catalogfn has the functions with which PostgreSQL's clients ask about
// definitions, privileges and sessions. It knows their names and arguments, and
// leaves the answers to the session. A continuous query may use none that needs one.
package catalogfn

import (
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

// Class is a kind of object that has oids, as messages spell it.
type Class string

// The classes. A Procedure is a Function that is named with its arguments' types.
const (
	Relation   Class = "relation"
	Type       Class = "type"
	Function   Class = "function"
	Procedure  Class = "procedure"
	Operator   Class = "operator"
	Schema     Class = "schema"
	Role       Class = "role"
	Database   Class = "database"
	Tablespace Class = "tablespace"
	Language   Class = "language"
	Collation  Class = "collation"
)

// Catalog answers questions about objects by their oids. An empty text means that
// there is no such thing.
type Catalog interface {
	funcs.Session
	Name(class Class, oid int64) (string, bool)
	Find(class Class, name string) (int64, error)
	Visible(class Class, oid int64) bool
	Identify(class Class, oid, column int64) (Identity, bool)

	Columns(relation int64) []string
	Comment(relation, column int64) string
	Size(relation int64) (rows, bytes int64)
	Writable(relation int64) (insert, update bool)

	ViewDefinition(oid int64) string
	RuleDefinition(oid int64) string
	IndexDefinition(oid int64, pretty bool) string
	ConstraintDefinition(oid int64, pretty bool) string
	Routine(oid int64) (Routine, bool)

	Superuser(role int64) bool
	Member(role, of int64) bool
	Holds(role int64, privilege string, object int64) bool
}

// Routine is a function's definition, and parts of it. Identity is Arguments
// without the defaults.
type Routine struct{ Definition, Arguments, Identity, Result string }

// Identity is what pg_identify_object says. Text names the object beyond doubt.
type Identity struct{ Type, Schema, Name, Text string }

// Session is what these functions need of funcs.Env.Session.
type Session interface {
	User() string
	PID() int32
	Catalog() Catalog
	Settings() []Setting
	Prepared() []Prepared
	Cursors() []Cursor
	// Backends returns the engine's sessions, in order of process ID.
	Backends() []Backend
	// Started returns the time at which the engine did.
	Started() int64
}

// Register adds the family's functions.
func Register(r *funcs.Registry) {
	registerNames(r)
	registerDefinitions(r)
	registerAbsent(r)
	registerTypes(r)
	registerSizes(r)
	registerPrivileges(r)
	registerSessions(r)
	registerLists(r)
}

var (
	oid     = types.OID
	text    = types.Text
	integer = types.Int4
	boolean = types.Bool
)

type args = funcs.Args

func sessionOf(env *funcs.Env) (Session, error) {
	if s, ok := env.Session.(Session); ok {
		return s, nil
	}
	return nil, sqlerr.Unsupported("a function of the catalog here", "Call it in a one-shot query.")
}

func withSession[R funcs.Scalar](f func(Session, []types.Value) (R, error)) funcs.Impl {
	return funcs.TryN(func(c *funcs.Call, in []types.Value) (result R, err error) {
		s, err := sessionOf(c.Env)
		if err != nil {
			return result, err
		}
		return f(s, in)
	})
}

// ask adds a function that the catalog answers.
func ask[R funcs.Scalar](r *funcs.Registry, name string, in args, result types.Type, f func(Catalog, []types.Value) (R, error)) funcs.Decl {
	return r.Func(name, in, result, withSession(func(s Session, in []types.Value) (R, error) { return f(s.Catalog(), in) })).Is(funcs.Stable)
}

// askText adds a function whose text is null if it is empty.
func askText(r *funcs.Registry, name string, in args, f func(Catalog, []types.Value) string) funcs.Decl {
	return ask(r, name, in, text, func(c Catalog, in []types.Value) (string, error) { return orNull(f(c, in)) })
}

func orNull(s string) (string, error) {
	if s == "" {
		return "", funcs.ErrNull
	}
	return s, nil
}

// constant adds a function whose result is the same for any arguments.
func constant(r *funcs.Registry, name string, in args, result types.Type, v types.Value) funcs.Decl {
	return r.Func(name, in, result, funcs.Try0(func(*funcs.Call) (types.Value, error) { return v, nil }).Safe())
}

var no = types.BoolValue(false)
