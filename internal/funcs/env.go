package funcs

import (
	"context"
	"time"

	"github.com/freshet-sql/freshet/internal/types"
)

// Env is what functions may know of the statement that calls them. The zero Env
// is in UTC, has no session and is never cancelled.
type Env struct {
	// Zone is the session's time zone. Read it with Location.
	Zone *time.Location
	// Now is the statement's time, in microseconds since the Unix epoch.
	Now int64
	// Context ends when the statement is cancelled. Read it with Err.
	Context context.Context
	// Session is nil in a continuous query.
	Session Session
	// Params are the values of $1, $2 and so on, once they are bound.
	Params []types.Value
}

// Session is the part of a session and its catalog that casts need. A family of
// functions that needs more declares a wider interface and asserts it.
type Session interface {
	// ObjectName returns the name that a regclass, or another reg kind, shows.
	ObjectName(kind types.Kind, oid int64) (string, bool)
	// ObjectID finds the object that a regclass, or another reg kind, names.
	ObjectID(kind types.Kind, name string) (int64, error)
}

// Location returns the session's time zone.
func (e *Env) Location() *time.Location {
	if e.Zone == nil {
		return time.UTC
	}
	return e.Zone
}

// Err returns an error once the statement has been cancelled.
func (e *Env) Err() error {
	if e.Context == nil {
		return nil
	}
	return e.Context.Err()
}
