// Package planner turns a statement's syntax tree into a plan that package exec
// can run: package bind resolves its names and types, and package rewrite then
// makes it cheap. It is not API.
package planner

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/bind"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/planner/rewrite"
)

// These are described in package bind.
type (
	// Schema is what the planner needs to know of the catalog.
	Schema = bind.Schema
	// TableCall is a call in FROM that the Schema answers.
	TableCall = bind.TableCall
	// Options say how a statement is planned.
	Options = bind.Options
	// Mode says what a query is for.
	Mode = bind.Mode
	// Write is an INSERT, an UPDATE or a DELETE.
	Write = bind.Write
	// Conflict is the ON CONFLICT clause of an INSERT.
	Conflict = bind.Conflict
)

// The modes.
const (
	OneShot          = bind.OneShot
	View             = bind.View
	MaterializedView = bind.MaterializedView
	DerivedStream    = bind.DerivedStream
	Subscription     = bind.Subscription
)

// Query plans a query. A continuous one has a *plan.ToStream for its root, which
// emits plan.Net unless the result is a stream.
func Query(q *cql.Query, o Options) (*plan.Plan, error) {
	p, err := bind.Query(q, o)
	if err != nil {
		return nil, err
	}
	return p, finish(p, o)
}

// Modify plans a *cql.Insert, a *cql.Update or a *cql.Delete.
func Modify(s cql.Statement, o Options) (*Write, error) {
	w, err := bind.Modify(s, o)
	if err != nil || w.Plan == nil {
		return w, err
	}
	return w, finish(w.Plan, o)
}

// Constant evaluates an expression that reads no column, and converts it as if
// it were stored in a column of type want. If want is types.Unknown it keeps its
// own type, which stays unknown for a string in quotes. what names the clause.
func Constant(e cql.Expr, want types.Type, what string, o Options) (types.Value, types.Type, error) {
	return bind.Constant(e, want, what, o)
}

// Default binds a column's default, which is null if it has none.
func Default(c catalog.Column, o Options) (*expr.Expr, error) { return bind.Default(c, o) }

// Scalar binds an expression over one row of an object, and converts it as
// Constant does. It also returns the IDs that stand for the object's columns.
func Scalar(e cql.Expr, row *catalog.Object, want types.Type, what string, o Options) (*expr.Expr, []expr.ColumnID, error) {
	return bind.Scalar(e, row, want, what, o)
}

// Type resolves a type's name.
func Type(name *cql.TypeName) (types.Type, error) { return bind.Type(name) }

func finish(p *plan.Plan, o Options) error {
	if o.Describe || o.Mode == View {
		return nil
	}
	return rewrite.Plan(p, o.Env)
}
