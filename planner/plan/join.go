package plan

import "github.com/freshet-sql/freshet/internal/expr"

// JoinKind says which rows a join gives.
type JoinKind uint8

// The kinds of join. Semi and Anti give the left columns alone.
const (
	Inner JoinKind = iota
	Left
	Right
	Full
	Semi
	Anti
)

// Join is the join of two results. Its columns are the left's, then the right's.
type Join struct {
	Left, Right Node
	Kind        JoinKind
	// Keys are the equalities that find matches by hashing, and Cond is the rest
	// of the condition, or nil.
	Keys []JoinKey
	Cond *expr.Expr
	// Probe is set if each left row is joined once, as it enters, to the right
	// result as that step leaves it. Left is then a stream, nothing of it is
	// kept, and Kind is neither Right nor Full.
	Probe bool
}

// Columns implements Node.
func (n *Join) Columns() []Column {
	if n.Kind == Semi || n.Kind == Anti {
		return n.Left.Columns()
	}
	return with(n.Left.Columns(), n.Right.Columns()...)
}

// Inputs implements Node.
func (n *Join) Inputs() []*Node { return []*Node{&n.Left, &n.Right} }

// Exprs implements Node.
func (n *Join) Exprs() []**expr.Expr {
	var es places
	for i := range n.Keys {
		es = es.each(&n.Keys[i].Left, &n.Keys[i].Right)
	}
	return es.each(&n.Cond)
}

// JoinKey is an equality of two expressions whose equal values are held alike.
type JoinKey struct {
	Left, Right *expr.Expr
	// NullsMatch makes it IS NOT DISTINCT FROM.
	NullsMatch bool
}

// Cond returns the key as a condition.
func (k JoinKey) Cond() *expr.Expr {
	if k.NullsMatch {
		return expr.Compare(expr.NotDistinct, k.Left, k.Right)
	}
	return expr.Compare(expr.Eq, k.Left, k.Right)
}

// ApplyKind says what an Apply makes of its subquery's rows.
type ApplyKind uint8

// The kinds of Apply.
const (
	// LateralInner and LateralLeft join to the subquery on Cond.
	LateralInner ApplyKind = iota
	LateralLeft
	// Scalar adds Result: the subquery's one column in its one row, null if it
	// has none. More than one row is a failure.
	Scalar
	// Exists adds Result: whether the subquery has a row.
	Exists
	// Any adds Result: true if Cond is true for a row of the subquery, else null
	// if it is null for one, else false. IN, ANY and, negated, ALL come to this.
	Any
)

// Apply evaluates Subquery, which may name columns of Input, for each row of
// Input. The rewriter turns it into joins; it is never run.
type Apply struct {
	Input, Subquery Node
	Kind            ApplyKind
	Cond            *expr.Expr
	Result          Column
	// Probe is as in a Join.
	Probe bool
}

// Columns implements Node.
func (n *Apply) Columns() []Column {
	if n.Kind == LateralInner || n.Kind == LateralLeft {
		return with(n.Input.Columns(), n.Subquery.Columns()...)
	}
	return with(n.Input.Columns(), n.Result)
}

// Inputs implements Node.
func (n *Apply) Inputs() []*Node { return []*Node{&n.Input, &n.Subquery} }

// Exprs implements Node.
func (n *Apply) Exprs() []**expr.Expr { return places{}.each(&n.Cond) }
