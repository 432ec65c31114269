package plan

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/windows"
)

// Equality finds an expression that a condition holds to a few constants.
func Equality(cond *expr.Expr) (key *expr.Expr, constants []*expr.Expr) {
	switch {
	case cond.Op == expr.OpAnd:
		for _, conjunct := range cond.Args {
			if key, constants = Equality(conjunct); key != nil {
				break
			}
		}
		return key, constants
	case cond.Op == expr.OpOr:
		for _, choice := range cond.Args {
			same, more := Equality(choice)
			if same == nil || key != nil && !key.Equal(same) {
				return nil, nil
			}
			key, constants = same, append(constants, more...)
		}
		return key, constants
	case cond.Comparison() == expr.Eq && cond.Args[0].Op == expr.OpConst:
		key, constants = cond.Args[1], cond.Args[:1]
	case cond.Comparison() == expr.Eq || cond.Op == expr.OpIn:
		key, constants = cond.Args[0], cond.Args[1:]
	}
	if key == nil || key.Fallible() || slices.ContainsFunc(constants, func(e *expr.Expr) bool { return e.Op != expr.OpConst }) {
		return nil, nil
	}
	return key, constants
}

// Selection says that a continuous query reads tables and one stream, and of that
// stream only the events that have one of some values in a column. To the query, any
// other event is at most a moment in time.
type Selection struct {
	Stream *catalog.Object
	Column int
	Values []types.Value
}

// SelectionOf returns the selection of a continuous plan, or nil if it has none.
func SelectionOf(p *Plan) *Selection {
	root, ok := p.Root.(*ToStream)
	if !ok || root.Emit == Rstream {
		return nil
	}
	var found *Selection
	streams, plain := 0, true
	Walk(root.Input, func(n Node) bool {
		switch n := n.(type) {
		case *Scan:
			if n.Object.Kind != catalog.Table {
				streams++
			}
		case *Filter:
			found = selection(n.Input, n.Cond, found)
		case *Window:
			found, plain = selection(n.Input, n.Admit, found), plain && slices.Contains(heeding, n.Spec.Kind)
		case *Values, *Project, *Expand, *Bounds, *Aggregate, *Join, *TopN, *Over:
		default:
			plain = false
		}
		return plain
	})
	if !plain || streams != 1 {
		return nil
	}
	return found
}

// heeding are the windows that time does not move, and those that are a windows.Heeder.
var heeding = []windows.Kind{windows.Unbounded, windows.Rows, windows.RangeOn, windows.CalendarOn, windows.Range, windows.Slid, windows.Calendar}

// selection returns what a condition selects of its input, or else otherwise.
func selection(input Node, cond *expr.Expr, otherwise *Selection) *Selection {
	scan, ok := input.(*Scan)
	if !ok || cond == nil || scan.Object.Kind != catalog.Stream {
		return otherwise
	}
	for _, conjunct := range cond.Conjuncts() {
		if conjunct.Fallible() {
			break // it may reject an event that a later one would not select
		}
		key, constants := Equality(conjunct)
		if key == nil || key.Op != expr.OpColumn {
			continue
		}
		at := slices.Index(IDs(scan.Cols), key.Column)
		if at < 0 || slices.ContainsFunc(constants, func(c *expr.Expr) bool { return c.Type.Kind != key.Type.Kind }) {
			continue
		}
		s := &Selection{Stream: scan.Object, Column: scan.Ordinals[at]}
		for _, c := range constants {
			s.Values = append(s.Values, c.Value)
		}
		if cond.Fallible() {
			s.Values = append(s.Values, types.Null) // a null does not settle an AND
		}
		return s
	}
	return otherwise
}
