package plan

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/types"
)

// CacheLookup adds to each row what a cache has for its key, or nulls. Its columns are
// the input's, Cols and Found. In a continuous query its input is a stream, and it
// is beneath a Window.
type CacheLookup struct {
	Input Node
	Cache *catalog.Object
	// Keys has a value for each column of the cache's key. One of another type is
	// converted, perhaps with a loss, so the plan above must compare it again.
	Keys []*expr.Expr
	// Cols are the cache's columns that are read, and Ordinals their places in it.
	Cols     []Column
	Ordinals []int
	// Found says whether the cache has a row.
	Found Column
	// Cond, if set, drops the events that fail it once they have their answers. They
	// are then no steps of the plan above.
	Cond *expr.Expr
}

// Columns implements Node.
func (n *CacheLookup) Columns() []Column { return with(with(n.Input.Columns(), n.Cols...), n.Found) }

// Inputs implements Node.
func (n *CacheLookup) Inputs() []*Node { return []*Node{&n.Input} }

// Exprs implements Node.
func (n *CacheLookup) Exprs() []**expr.Expr { return places{}.list(n.Keys).each(&n.Cond) }

// LooksUp reports whether n, or a node beneath it, asks a cache.
func LooksUp(n Node) bool { return Has(n, func(*CacheLookup) bool { return true }) }

// The columns of a cache's answers, which have a row for each key. The log holds them.
const (
	// AnswerFound says whether there is a row.
	AnswerFound = iota
	// AnswerProblem is null, or says why what is there cannot be read.
	AnswerProblem
	// AnswerRow is the first of the cache's own columns.
	AnswerRow
)

// AnswerTypes returns the types of a cache's answers.
func AnswerTypes(cache *catalog.Object) []types.Type {
	return append([]types.Type{types.Bool, types.Text}, cache.Types()...)
}
