package plan

import (
	"math"

	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/windows"
)

// Matching is the rule by which a StreamJoin finds an event's partners.
type Matching uint8

// The rules.
const (
	// Lookup takes the right row of the event's key that has the greatest By, and
	// of those the last to enter. Right may be any changing result.
	Lookup Matching = iota
	// AsOf takes the last right event of its key that is within Band.
	AsOf
	// InBand takes every right event of its key that is within Band.
	InBand
	// Positional takes the right event that has the same number.
	Positional
	// Gate passes an event if the last right event of its key met Cond, and a run
	// of such events began at least Lockout before. Kind is Semi.
	Gate
)

// StreamJoin is a join whose left input and whose result are streams: no row of
// it ever leaves. Only InBand has every Kind.
type StreamJoin struct {
	// Join has the inputs and the condition. Probe is not used.
	Join
	Matching Matching
	Band     Band
	By       *expr.Expr
	Lockout  int64
	// Passed, if used, makes a Gate give every event, and says whether it passed.
	Passed Column
}

// Columns implements Node.
func (n *StreamJoin) Columns() []Column {
	if n.Passed.Used() {
		return with(n.Join.Columns(), n.Passed)
	}
	return n.Join.Columns()
}

// Exprs implements Node.
func (n *StreamJoin) Exprs() []**expr.Expr { return places(n.Join.Exprs()).each(&n.By) }

// Band bounds a right event's time less a left event's, in nanoseconds.
type Band struct {
	// Low and High are both within the band.
	Low, High int64
	// Grain is what times are first cut to, as a timestamp is to microseconds. It
	// is 1 if that would change nothing.
	Grain int64
}

// The ends of a Band that has none.
const (
	NoLow  = -math.MaxInt64
	NoHigh = math.MaxInt64
)

// Bounded reports whether the band has both ends.
func (b Band) Bounded() bool { return b.Low != NoLow && b.High != NoHigh }

// Reach returns for how long after an event of the left input, or else of the
// right, a partner may still come. It is negative if all came before.
func (b Band) Reach(left bool) int64 {
	if left {
		return b.High
	}
	return -b.Low
}

// Pads reports whether a join gives the rows of its left input, or else of its
// right, that have no partner.
func (k JoinKind) Pads(left bool) bool {
	return k == Full || left && (k == Left || k == Anti) || !left && k == Right
}

// KeepsKeys reports whether n may have state for every key ever seen.
func (n *StreamJoin) KeepsKeys() bool {
	switch n.Matching {
	case Lookup:
		return Grows(n.Right) && (len(n.Keys) > 0 || !AppendOnly(n.Right))
	case AsOf:
		return n.Band.Low == NoLow
	case Gate:
		return len(n.Keys) > 0
	default:
		return false
	}
}

// KeyOf returns cond as an equality of an expression of each side, if it is one.
// left and right tell the sides' columns.
func KeyOf(cond *expr.Expr, left, right func(expr.ColumnID) bool) (JoinKey, bool) {
	comparison := cond.Comparison()
	if comparison != expr.Eq && comparison != expr.NotDistinct {
		return JoinKey{}, false
	}
	for i, a := range cond.Args {
		if b := cond.Args[1-i]; Within(a, left) && Within(b, right) && b.Contains(expr.OpColumn) {
			return JoinKey{Left: a, Right: b, NullsMatch: comparison == expr.NotDistinct}, true
		}
	}
	return JoinKey{}, false
}

// Within reports whether e reads only columns for which has is true.
func Within(e *expr.Expr, has func(expr.ColumnID) bool) bool {
	return e.Find(func(e *expr.Expr) bool { return e.Op == expr.OpColumn && !has(e.Column) }) == nil
}

// Sample passes some of the events of each partition of a stream.
type Sample struct {
	Input     Node
	Partition []*expr.Expr
	Spec      windows.Sampling
}

// Columns implements Node.
func (n *Sample) Columns() []Column { return n.Input.Columns() }

// Inputs implements Node.
func (n *Sample) Inputs() []*Node { return []*Node{&n.Input} }

// Exprs implements Node.
func (n *Sample) Exprs() []**expr.Expr { return places{}.list(n.Partition) }

// KeepsKeys reports whether n has state for every key ever seen.
func (n *Sample) KeepsKeys() bool { return len(n.Partition) > 0 && n.Spec.Gap == 0 }
