package plan

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
)

// Shared gives the rows of Input, in a one-shot query. Of the nodes with one ID only
// the first that is read runs, and the others repeat its rows, column for column. It
// keeps the copies of a plan that calls random() or its like from disagreeing.
type Shared struct {
	Input Node
	ID    expr.ColumnID
}

// Columns implements Node.
func (n *Shared) Columns() []Column { return n.Input.Columns() }

// Inputs implements Node.
func (n *Shared) Inputs() []*Node { return []*Node{&n.Input} }

// Exprs implements Node.
func (n *Shared) Exprs() []**expr.Expr { return nil }

// NeedsSharing reports whether two runs of n could differ by chance, and by that alone.
func NeedsSharing(n Node) bool {
	volatile, recurs := false, false
	Walk(n, func(n Node) bool {
		_, shared := n.(*Shared)
		_, previous := n.(*Previous)
		recurs = recurs || previous
		volatile = volatile || slices.ContainsFunc(n.Exprs(), func(e **expr.Expr) bool { return (*e).Volatility() == funcs.Volatile })
		return !shared
	})
	return volatile && !recurs
}
