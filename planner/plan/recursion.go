package plan

import (
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// ErrContinuousRecursion is for a Recursion that would have to be kept up to date.
var ErrContinuousRecursion = sqlerr.Unsupported("a recursive WITH query in a continuous query",
	"Store its rows with CREATE TABLE ... AS, and join that table.")

// Recursion is WITH RECURSIVE, in a one-shot query. It gives the rows of Start,
// and then those of Step, again and again until a round has none. Both have the
// types of Cols, in their order.
type Recursion struct {
	ID          int
	Start, Step Node
	Cols        []Column
	// Distinct leaves out a row that has been given before.
	Distinct bool
}

// Columns implements Node.
func (n *Recursion) Columns() []Column { return n.Cols }

// Inputs implements Node.
func (n *Recursion) Inputs() []*Node { return []*Node{&n.Start, &n.Step} }

// Exprs implements Node.
func (n *Recursion) Exprs() []**expr.Expr { return nil }

// Previous stands in the Step of a Recursion for the rows of the round before,
// with all their columns.
type Previous struct {
	Recursion int
	Cols      []Column
}

// Columns implements Node.
func (n *Previous) Columns() []Column { return n.Cols }

// Inputs implements Node.
func (n *Previous) Inputs() []*Node { return nil }

// Exprs implements Node.
func (n *Previous) Exprs() []**expr.Expr { return nil }
