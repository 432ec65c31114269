package plan

import (
	"slices"
	"time"

	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/windows"
)

// BeneathRowwise returns the node that n only filters and projects.
func BeneathRowwise(n Node) Node {
	switch n := n.(type) {
	case *Filter:
		return BeneathRowwise(n.Input)
	case *Project:
		return BeneathRowwise(n.Input)
	}
	return n
}

// SlidingBeneath returns the Bounds that n only filters and projects, if their input
// changes only when its window slides, so that each step replaces all the rows.
func SlidingBeneath(n Node) *Bounds {
	if b, ok := BeneathRowwise(n).(*Bounds); ok {
		if _, w := b.AggregateBeneath(); w != nil && w.Spec.Kind == windows.Slid {
			return b
		}
	}
	return nil
}

// Unretracted returns the Bounds beneath n whose rows need never leave, or nil. That is
// so if n emits what enters, and shows a bound that tells it from all that leaves.
func (n *ToStream) Unretracted() *Bounds {
	b := SlidingBeneath(n.Input)
	if b == nil || n.Emit != Istream || len(n.Difference) > 0 {
		return nil
	}
	// A row that fails beneath b is reported again unless it is seen to leave.
	for f, ok := b.Input.(*Filter); ok; f, ok = f.Input.(*Filter) {
		if f.Cond.Fallible() {
			return nil
		}
	}
	// Two windows must not show the same bound. Bounds have whole microseconds, and the
	// start of one longer than a day may be cut off at the earliest time that there is.
	a, w := b.AggregateBeneath()
	if a.Always || w.Spec.Zone != nil || w.Spec.Slide < int64(time.Microsecond) {
		return nil
	}
	if !slices.ContainsFunc(n.Output, func(c Column) bool {
		return passes(n.Input, b.End, c.ID) || passes(n.Input, b.Start, c.ID) && w.Spec.Range <= int64(24*time.Hour)
	}) {
		return nil
	}
	return b
}

// passes reports whether a column of n is one beneath its filters and projections.
func passes(n Node, from Column, to expr.ColumnID) bool {
	switch n := n.(type) {
	case *Filter:
		return passes(n.Input, from, to)
	case *Project:
		return slices.ContainsFunc(n.Bindings, func(b Binding) bool {
			return b.ID == to && b.Expr.Op == expr.OpColumn && passes(n.Input, from, b.Expr.Column)
		})
	}
	return from.Used() && from.ID == to
}
