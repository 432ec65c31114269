package explain

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/plan"
)

var (
	joinNames = [...]string{
		plan.Inner: "Join", plan.Left: "Left Join", plan.Right: "Right Join", plan.Full: "Full Join",
		plan.Semi: "Semi Join", plan.Anti: "Anti Join",
	}
	emitNames = [...]string{
		plan.Net: "Result", plan.Istream: "Istream", plan.Dstream: "Dstream", plan.Rstream: "Rstream", plan.Changes: "Changes",
	}
)

// details are the lines beneath an operator's name.
type details []string

func (d details) with(label, text string) details {
	if text == "" {
		return d
	}
	return append(d, label+": "+text)
}

func (d details) expr(label string, e *expr.Expr) details {
	if e == nil {
		return d
	}
	return d.with(label, e.String())
}

func (d details) ordering(partition []*expr.Expr, order []plan.SortKey) details {
	return d.with("Partition", expr.Join(partition)).with("Order", list(order, sortKey))
}

// describe returns what a node does.
func describe(n plan.Node) (string, details) {
	var d details
	switch n := n.(type) {
	case *plan.Scan:
		return scan(n)
	case *plan.Values:
		return "Values", d.with("Rows", fmt.Sprint(len(n.Rows)))
	case *plan.Filter:
		return "Filter " + n.Cond.String(), nil
	case *plan.Project:
		return strings.TrimSpace("Project " + list(n.Bindings, binding)), nil
	case *plan.Union:
		return "Union", nil
	case *plan.Recursion:
		if n.Distinct {
			return "Recursive Union, distinct", nil
		}
		return "Recursive Union", nil
	case *plan.Previous:
		return "Previous Round", nil
	case *plan.Shared:
		return "Computed Once", nil
	case *plan.Expand:
		return "Expand " + list(n.Calls, func(c plan.SetCall) string { return c.Func.Name + "(" + expr.Join(c.Args) + ")" }), nil
	case *plan.TopN:
		name := "Top-N"
		if n.Limit == nil && n.Offset == nil {
			name = "Sort"
		}
		return name, d.ordering(n.Partition, n.Order).expr("Limit", n.Limit).expr("Offset", n.Offset)
	case *plan.Window:
		return "Window " + window(n), d.expr("Admits", n.Admit)
	case *plan.Bounds:
		return "Window Bounds", nil
	case *plan.ToStream:
		difference := slices.DeleteFunc(slices.Clone(n.Output), func(c plan.Column) bool { return !slices.Contains(n.Difference, c.ID) })
		return emitNames[n.Emit], d.ordering(nil, n.Order).with("Difference", names(difference))
	case *plan.Join:
		return join(n), d.with("Keys", list(n.Keys, func(k plan.JoinKey) string { return k.Cond().String() })).expr("Condition", n.Cond)
	case *plan.StreamJoin:
		return streamJoin(n)
	case *plan.Match:
		return match(n)
	case *plan.CacheLookup:
		return "Lookup cache " + n.Cache.Name, d.with("Key", expr.Join(n.Keys)).with("Columns", names(n.Cols)).expr("Keeps", n.Cond)
	case *plan.Sample:
		return sample(n.Spec), d.ordering(n.Partition, nil)
	case *plan.Aggregate:
		return strings.TrimSpace("Aggregate " + list(n.Calls, aggregate)), d.with("Group", list(n.Keys, binding))
	case *plan.Running:
		return "Running " + list(n.Calls, aggregate), d.ordering(n.Partition, nil).with("Frame", lookback(n.Frame))
	case *plan.Over:
		return "Over " + list(n.Calls, func(c plan.OverCall) string { return c.Name }), d.ordering(n.Partition, n.Order)
	}
	return strings.TrimPrefix(fmt.Sprintf("%T", n), "*plan."), nil
}

func list[T any](items []T, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, ", ")
}

func names(columns []plan.Column) string { return strings.Join(plan.Names(columns), ", ") }

func binding(b plan.Binding) string {
	if text := b.Expr.String(); text == b.Name || b.Name == "" || b.Name == "?column?" {
		return text
	}
	return b.Expr.String() + " AS " + b.Name
}

func sortKey(k plan.SortKey) string {
	text := k.Expr.String()
	if k.Descending {
		text += " DESC"
	}
	switch {
	case k.NullsFirst && !k.Descending:
		text += " NULLS FIRST"
	case !k.NullsFirst && k.Descending:
		text += " NULLS LAST"
	}
	return text
}

func window(n *plan.Window) string {
	partition := make([]string, len(n.Partition))
	for i, e := range n.Partition {
		partition[i] = e.String()
	}
	var on types.Field
	if n.On != nil {
		on = types.Field{Name: n.On.String(), Type: n.On.Type}
	}
	return n.Spec.Describe(partition, on)
}

func lookback(l plan.Lookback) string {
	unit, bound := "ROWS", func(distance int64) string {
		switch {
		case distance == 0:
			return "CURRENT ROW"
		case distance == plan.Forever:
			return "UNBOUNDED PRECEDING"
		case l.Timed:
			return time.Duration(distance).String() + " PRECEDING"
		}
		return fmt.Sprint(distance, " PRECEDING")
	}
	if l.Timed {
		unit = "RANGE"
	}
	text := unit + " BETWEEN " + bound(l.Far) + " AND " + bound(l.Near)
	if l.Others {
		text += " EXCLUDE CURRENT ROW"
	}
	return text
}

func join(n *plan.Join) string {
	name := "Nested Loop "
	if len(n.Keys) > 0 {
		name = "Hash "
	}
	if name += joinNames[n.Kind]; n.Probe {
		name += ", once for each event"
	}
	return name
}

func aggregate(c plan.AggCall) string {
	args := expr.Join(slices.Concat(c.Direct, c.Args))
	switch {
	case c.Distinct:
		args = "DISTINCT " + args
	case args == "":
		args = "*"
	}
	if len(c.Order) > 0 && len(c.Direct) == 0 {
		args += " ORDER BY " + list(c.Order, sortKey)
	}
	if c.Filter != nil {
		return fmt.Sprintf("%s(%s) FILTER (WHERE %s)", c.Func.Name, args, c.Filter)
	}
	return c.Func.Name + "(" + args + ")"
}
