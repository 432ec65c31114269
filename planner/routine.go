package planner

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/planner/bind"
)

// Routine checks the definition of a function or an aggregate, and fills in its
// Args, Result and Refs.
func Routine(object *catalog.Object, o Options) error { return bind.Routine(object, o) }

// Reserved says what else has a name that a routine of some kind therefore cannot
// have, or returns "".
func Reserved(name string, kind catalog.Kind, o Options) string { return bind.Reserved(name, kind, o) }

// Calls returns the users' functions that a default or a check of an object calls.
func Calls(e cql.Expr, row *catalog.Object, o Options) []catalog.ID { return bind.Calls(e, row, o) }
