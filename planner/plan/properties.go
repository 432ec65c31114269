package plan

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/windows"
)

// AppendOnly reports whether rows only ever enter the result of n.
func AppendOnly(n Node) bool {
	inputs := func() bool {
		return !slices.ContainsFunc(InputsOf(n), func(in Node) bool { return !AppendOnly(in) })
	}
	switch n := n.(type) {
	case *Scan:
		return n.Object.Kind == catalog.Stream
	case *Match, *StreamJoin, *Sample:
		return true
	case *ToStream:
		return n.Emit != Net
	case *Window:
		return n.Spec.Kind == windows.Unbounded
	case *Values, *Filter, *Project, *Expand, *Union, *Running, *CacheLookup:
		return inputs()
	case *Join:
		return n.Probe || (n.Kind == Inner || n.Kind == Semi) && inputs()
	case *Aggregate:
		return len(n.Calls) == 0 && inputs()
	}
	return false
}

// Grows reports whether the result of n may get ever larger as events come,
// because they never leave it or because it has a row for every key.
func Grows(n Node) bool {
	switch n := n.(type) {
	case *Scan:
		return n.Object.Kind == catalog.Stream
	case *ToStream:
		return n.Emit != Net || Grows(n.Input)
	case *Window:
		return n.Spec.Kind == windows.Unbounded || KeepsKeys(n)
	case *Aggregate:
		return len(n.Keys) > 0 && Grows(n.Input)
	case *TopN:
		return (n.Limit == nil || len(n.Partition) > 0) && Grows(n.Input)
	case *Join:
		return Grows(n.Left) || n.Kind != Semi && n.Kind != Anti && Grows(n.Right)
	}
	return slices.ContainsFunc(InputsOf(n), Grows)
}

// KeepsKeys reports whether a window holds rows for every key ever seen.
func KeepsKeys(n *Window) bool { return n.Spec.Kind == windows.Rows && len(n.Partition) > 0 }

// KeepsValues reports whether an aggregation's state grows with a group's rows.
func KeepsValues(n *Aggregate) bool {
	return slices.ContainsFunc(n.Calls, func(c AggCall) bool { return c.Distinct || c.Func.Collects })
}

// Unbounded reports whether nothing bounds the state of n's own operator in a
// continuous query.
func Unbounded(n Node) bool {
	switch n := n.(type) {
	case *Window:
		return KeepsKeys(n)
	case *ToStream:
		return (n.Emit == Rstream || len(n.Difference) > 0) && Grows(n.Input)
	case *Aggregate:
		return (len(n.Keys) > 0 || KeepsValues(n)) && Grows(n.Input)
	case *TopN:
		return Grows(n) || Grows(n.Input) && !AppendOnly(n.Input)
	case *Join:
		return Grows(n.Right) || !n.Probe && Grows(n.Left)
	case *Running:
		return n.unbounded()
	case *StreamJoin:
		return n.KeepsKeys()
	case *Match:
		return n.Lingers() || n.KeepsKeys()
	case *Sample:
		return n.KeepsKeys()
	case *Over, *Bounds:
		return Grows(n)
	}
	return false
}
