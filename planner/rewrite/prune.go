package rewrite

import (
	"maps"
	"slices"

	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/planner/plan"
)

// prune drops from n, and from the nodes beneath, the columns that are not
// needed. The result may still have more than those.
func prune(n plan.Node, needed columnSet) plan.Node {
	below := columnSet{}
	switch n := n.(type) {
	case *plan.Scan:
		n.Ordinals = keepAt(n.Ordinals, n.Cols, needed)
		n.Cols, n.Time = needed.only(n.Cols), optional(n.Time, needed)
	case *plan.Values:
		for i, row := range n.Rows {
			n.Rows[i] = keepAt(row, n.Cols, needed)
		}
		n.Cols = needed.only(n.Cols)
	case *plan.Union:
		for i, part := range n.Parts {
			p := pinned(part)
			p.Bindings = keepAt(p.Bindings, n.Cols, needed)
			n.Parts[i] = prune(p, setOf(p.Columns()))
		}
		n.Cols = needed.only(n.Cols)
		return n
	case *plan.Recursion, *plan.Shared:
		// The next round, or another reader, may read any column.
		for _, input := range n.Inputs() {
			p := pinned(*input)
			*input = prune(p, setOf(p.Columns()))
		}
		return n
	case *plan.Project:
		n.Bindings = keepAt(n.Bindings, n.Columns(), needed)
	case *plan.Aggregate:
		n.Calls = slices.DeleteFunc(n.Calls, func(c plan.AggCall) bool { return !needed[c.ID] })
	case *plan.Window:
		n.Keep, n.Seq = needed.only(n.Keep), optional(n.Seq, needed)
		if !needed[n.Start.ID] && !needed[n.End.ID] {
			n.Start, n.End = plan.Column{}, plan.Column{}
		}
		below = setOf(n.Keep)
	case *plan.StreamJoin:
		// Only all its columns tell which of a key's rows has left, and so which is latest.
		if below = maps.Clone(needed); !plan.AppendOnly(n.Right) {
			maps.Copy(below, setOf(n.Right.Columns()))
		}
	case *plan.Match:
		below = pruneMatch(n, needed)
	case *plan.ToStream:
		if n.Op = optional(n.Op, needed); n.Emit != plan.Rstream && len(n.Difference) == 0 && plan.AppendOnly(n.Input) {
			n.Output = needed.only(n.Output)
		}
		below = setOf(n.Output)
	default:
		if !pruneAdded(n, needed) {
			return prune(plan.InputsOf(n)[0], needed)
		}
		below = maps.Clone(needed)
	}
	for _, e := range n.Exprs() {
		below.add(*e)
	}
	for _, input := range n.Inputs() {
		if *input = prune(*input, below); keepsInput(n) {
			*input = narrowed(*input, below)
		}
	}
	return n
}

// pruneAdded drops the columns that n adds to its input's and that are not
// needed. It reports whether n still does anything.
func pruneAdded(n plan.Node, needed columnSet) bool {
	switch n := n.(type) {
	case *plan.CacheLookup:
		n.Ordinals = keepAt(n.Ordinals, n.Cols, needed)
		n.Cols, n.Found = needed.only(n.Cols), optional(n.Found, needed)
	case *plan.Expand:
		n.Ordinality = optional(n.Ordinality, needed)
	case *plan.Bounds:
		n.Start, n.End = optional(n.Start, needed), optional(n.End, needed)
		return n.Start.Used() || n.End.Used()
	case *plan.Running:
		n.Calls = slices.DeleteFunc(n.Calls, func(c plan.AggCall) bool { return !needed[c.ID] })
		return len(n.Calls) > 0
	case *plan.Over:
		n.Calls = slices.DeleteFunc(n.Calls, func(c plan.OverCall) bool { return !needed[c.ID] })
		return len(n.Calls) > 0
	}
	return true
}

// keepsInput reports whether n stores or repeats whole rows of its inputs.
func keepsInput(n plan.Node) bool {
	switch n.(type) {
	case *plan.Filter, *plan.Project, *plan.Aggregate, *plan.Window, *plan.ToStream:
		return false
	}
	return true
}

// narrowed returns n with the needed columns alone.
func narrowed(n plan.Node, needed columnSet) plan.Node {
	columns := n.Columns()
	if kept := needed.only(columns); len(kept) < len(columns) {
		return &plan.Project{Input: n, Bindings: passing(kept)}
	}
	return n
}

func optional(c plan.Column, needed columnSet) plan.Column {
	if needed[c.ID] {
		return c
	}
	return plan.Column{}
}

// keepAt returns the items that stand where columns has a needed one.
func keepAt[T any](items []T, columns []plan.Column, needed columnSet) []T {
	kept := make([]T, 0, len(items))
	for i, c := range columns {
		if needed[c.ID] {
			kept = append(kept, items[i])
		}
	}
	return kept
}

// mergeProjections writes each projection into a projection or an aggregation
// directly above it, and drops those that change nothing.
func mergeProjections(n plan.Node) plan.Node {
	for _, input := range n.Inputs() {
		*input = mergeProjections(*input)
	}
	switch n := n.(type) {
	case *plan.Aggregate:
		absorb(n, &n.Input)
	case *plan.Project:
		absorb(n, &n.Input)
		if slices.EqualFunc(n.Bindings, n.Input.Columns(), func(b plan.Binding, c plan.Column) bool {
			return b.Column == c && b.Expr.Op == expr.OpColumn && b.Expr.Column == c.ID
		}) {
			return n.Input
		}
	}
	return n
}

// absorb makes n compute its input, if that is a projection and no expression
// would then be computed twice.
func absorb(n plan.Node, input *plan.Node) {
	p, ok := (*input).(*plan.Project)
	if !ok {
		return
	}
	by, places := definitions(p.Bindings), n.Exprs()
	merged, used := make([]*expr.Expr, len(places)), columnSet{}
	for i, e := range places {
		twice := (*e).Find(func(e *expr.Expr) bool {
			if e.Op != expr.OpColumn || by[e.Column] == nil || len(by[e.Column].Args) == 0 {
				return false
			}
			again := used[e.Column]
			used[e.Column] = true
			return again
		})
		if merged[i], ok = inline(*e, by); !ok || twice != nil {
			return
		}
	}
	for i, e := range places {
		*e = merged[i]
	}
	*input = p.Input
}
