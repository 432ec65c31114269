package spread

import (
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/windows"
)

// share says what a partition gets if it runs a node on what it holds.
type share struct {
	// partitions is how many give a part of the result each. It is 0 if each gives all
	// of it, as for a table.
	partitions int
	// keys are the columns that tell which partition a row is of.
	keys []expr.ColumnID
	// why is set if a partition gets neither, and says what is in the way.
	why string
}

func across(format string, args ...any) share { return share{why: fmt.Sprintf(format, args...)} }

func (s share) spread() bool { return s.why == "" && s.partitions > 0 }

func (s share) isKey(e *expr.Expr) bool {
	return e.Op == expr.OpColumn && slices.Contains(s.keys, e.Column)
}

// within returns s if some of a list is the key, so that what is named keeps to it.
func (s share) within(list []*expr.Expr, what string) share {
	if slices.ContainsFunc(list, s.isKey) {
		return s
	}
	return across("%s across partition keys", what)
}

func (s share) through(bindings []plan.Binding) share {
	out := share{partitions: s.partitions}
	for _, b := range bindings {
		if s.isKey(b.Expr) {
			out.keys = append(out.keys, b.ID)
		}
	}
	return out
}

func shareOf(n plan.Node) share {
	var inputs []share
	for _, input := range plan.InputsOf(n) {
		s := shareOf(input)
		if s.why != "" {
			return s
		}
		inputs = append(inputs, s)
	}
	switch n := n.(type) {
	case *plan.Scan:
		return shareOfScan(n)
	case *plan.CacheLookup:
		return across("it looks up in a cache")
	}
	if !slices.ContainsFunc(inputs, share.spread) {
		return share{}
	}
	switch n := n.(type) {
	case *plan.Union:
		return shareOfUnion(n, inputs)
	case *plan.Join:
		return shareOfJoin(n, inputs[0], inputs[1])
	case *plan.StreamJoin:
		if n.Matching == plan.Positional {
			return across("it joins by position")
		}
		return shareOfJoin(&n.Join, inputs[0], inputs[1])
	}
	return shareAbove(n, inputs[0])
}

func shareOfScan(n *plan.Scan) share {
	o := n.Object
	switch {
	case o.Kind == catalog.Table && !o.System() && o.File == nil:
		return share{}
	case o.Spread == nil:
		return across("it reads %s, which is not partitioned", cql.QuoteIdent(o.Name))
	case n.Aside:
		return across("it reads %s in the order of one log", cql.QuoteIdent(o.Name))
	}
	s := share{partitions: o.Spread.Partitions}
	for i, ordinal := range n.Ordinals {
		if slices.Contains(o.Spread.Keys, ordinal) {
			s.keys = append(s.keys, n.Cols[i].ID)
		}
	}
	return s
}

// shareAbove is shareOf for a node of one input, which is spread.
func shareAbove(n plan.Node, in share) share {
	switch n := n.(type) {
	case *plan.Filter, *plan.Expand:
		return in
	case *plan.Project:
		return in.through(n.Bindings)
	case *plan.Aggregate:
		if s := in.within(plan.Exprs(n.Keys), "it groups rows"); s.why != "" {
			return s
		}
		return in.through(n.Keys)
	case *plan.Window:
		if slices.Contains([]windows.Kind{windows.Unbounded, windows.Range, windows.Slid, windows.Calendar}, n.Spec.Kind) {
			return in
		}
		return in.within(n.Partition, "a window looks")
	case *plan.Bounds:
		if plan.Has(n, func(*plan.Join) bool { return true }) && len(streamsOf(n)) > 1 {
			return across("it shows the bounds of a window that is joined to another")
		}
		return in
	case *plan.Sample:
		return in.within(n.Partition, "it samples")
	case *plan.Running:
		return in.within(n.Partition, "a window function looks")
	case *plan.Over:
		return in.within(n.Partition, "a window function looks")
	case *plan.TopN:
		return in.within(n.Partition, "it ranks rows")
	case *plan.Match:
		if len(n.Tracked) > 0 {
			return across("its pattern counts partial matches across partition keys")
		}
		return in.within(n.Partition, "it matches a pattern")
	case *plan.ToStream:
		return shareOfStream(n, in)
	}
	return across("it has an operator that needs all the events")
}

// shareOfStream heeds that a row which leaves one partition cancels one that enters another.
func shareOfStream(n *plan.ToStream, in share) share {
	compared := plan.IDs(n.Output)
	if len(n.Difference) > 0 {
		compared = n.Difference
	}
	switch {
	case n.Emit == plan.Rstream:
		stepwise := func(w *plan.Window) bool { return w.Spec.Kind != windows.Slid }
		if len(streamsOf(n)) > 1 || !plan.Has(n, func(*plan.Window) bool { return true }) || plan.Has(n, stepwise) {
			return across("RSTREAM gives the rows of all partition keys at each step")
		}
	case n.Emit == plan.Net || plan.AppendOnly(n.Input) && len(n.Difference) == 0:
	case !slices.ContainsFunc(compared, func(id expr.ColumnID) bool { return slices.Contains(in.keys, id) }):
		return across("it compares rows that lack the partition key")
	}
	return in
}

// streamsOf returns the scans beneath a node that are not of tables.
func streamsOf(n plan.Node) (scans []*plan.Scan) {
	plan.Walk(n, func(n plan.Node) bool {
		if scan, ok := n.(*plan.Scan); ok && scan.Object.Kind != catalog.Table {
			scans = append(scans, scan)
		}
		return true
	})
	return scans
}

const unlike = "its streams have different numbers of partitions"

func shareOfUnion(n *plan.Union, inputs []share) share {
	s := share{partitions: inputs[0].partitions, keys: plan.IDs(n.Cols)}
	for i, in := range inputs {
		switch {
		case !in.spread():
			return across("it unites a stream with rows that every partition has")
		case in.partitions != s.partitions:
			return across(unlike)
		}
		for j, c := range n.Parts[i].Columns() {
			if !slices.Contains(in.keys, c.ID) {
				s.keys = slices.DeleteFunc(s.keys, func(id expr.ColumnID) bool { return id == n.Cols[j].ID })
			}
		}
	}
	return s
}

func shareOfJoin(n *plan.Join, left, right share) share {
	switch {
	case !right.spread() && n.Kind != plan.Right && n.Kind != plan.Full:
		return left
	case !left.spread() && (n.Kind == plan.Inner || n.Kind == plan.Right):
		return right
	case !left.spread() || !right.spread():
		return across("a table's row needs to know of matches in all partitions")
	case left.partitions != right.partitions:
		return across(unlike)
	case plan.Has(n, func(w *plan.Window) bool { return w.Spec.Slides() }):
		return across("it joins a window that slides")
	case !slices.ContainsFunc(n.Keys, func(k plan.JoinKey) bool { return left.isKey(k.Left) && right.isKey(k.Right) }):
		return across("it joins across partition keys")
	}
	s := share{partitions: left.partitions}
	if !n.Kind.Pads(false) {
		s.keys = append(s.keys, left.keys...)
	}
	if !n.Kind.Pads(true) {
		s.keys = append(s.keys, right.keys...)
	}
	return s
}
