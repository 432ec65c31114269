package plan

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/expr"
)

// Routes says what a router does with each event of its query.
type Routes struct {
	// Input are the query's columns, which the branches read.
	Input []Column
	// First stops an event at the first branch that takes it.
	First    bool
	Branches []Branch
	Targets  []Target
	// Refs are as in a Plan, for the targets and the functions of the branches.
	Refs map[string]catalog.Ref
}

// Branch takes the events that meet a condition.
type Branch struct {
	// When is nil for a last branch, which takes what no other has.
	When *expr.Expr
	// Key is set if When holds only where it is one of Constants. It cannot fail.
	Key       *expr.Expr
	Constants []*expr.Expr
	Into      []Delivery
}

// Delivery makes a row of a target from an event.
type Delivery struct {
	// Target is a place among the Targets.
	Target int
	// Values has one for each of the target's columns.
	Values []*expr.Expr
	// Decode, if set, is a JSON object. Those of its members that are named after
	// one of the columns Decoded take the place of its value.
	Decode  *expr.Expr
	Decoded []int
}

// Target is an object that a router writes to.
type Target struct {
	Object *catalog.Object
	// Checks are the object's, as expressions of Row.
	Row    []expr.ColumnID
	Checks []*expr.Expr
	// Units has, for each column that is sure to hold the event's time, the
	// nanoseconds that it counts. Otherwise it has 0, or AnyUnit.
	Units []int64
}

// AnyUnit marks a column that is decoded, so that only its value can tell.
const AnyUnit = -1
