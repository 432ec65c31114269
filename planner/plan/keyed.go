package plan

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/windows"
)

// KeyPlaces has, for each scan beneath a node, the place in its stream of the column
// that some key of the node's result comes from.
type KeyPlaces map[*Scan]int

// KeyedBy reports whether the rows of n that have one value of a column follow
// from the events with that value alone. The events can then be dealt out by it
// to several copies of n, which between them give the same changes, in the same
// steps, as long as all are told the same time.
func KeyedBy(n Node, column expr.ColumnID) (KeyPlaces, bool) {
	r := KeyPlaces{}
	if !r.trace(n, column) {
		return nil, false
	}
	// An event goes one way, however many times its stream is read.
	for a, i := range r {
		for b, j := range r {
			if a.Object.ID == b.Object.ID && i != j {
				return nil, false
			}
		}
	}
	return r, true
}

func (r KeyPlaces) trace(n Node, column expr.ColumnID) bool {
	switch n := n.(type) {
	case *Scan:
		at := slices.Index(IDs(n.Cols), column)
		// Equal keys must be held alike, or they would go different ways.
		if at < 0 || n.Aside || n.Object.Kind != catalog.Stream || n.Cols[at].Type.HasAliases() {
			return false
		}
		r[n] = n.Ordinals[at]
		return true
	case *Filter, *Expand:
		return r.trace(InputsOf(n)[0], column)
	case *Project:
		return r.through(n.Input, n.Bindings, column)
	case *Aggregate:
		return r.through(n.Input, n.Keys, column)
	case *Window:
		return windowKeeps(n, column) && r.trace(n.Input, column)
	case *Bounds:
		return !joinsWindows(n) && r.trace(n.Input, column)
	case *Running:
		return names(n.Partition, column) && r.trace(n.Input, column)
	case *Match:
		// Where terms are tracked, a limit on partial matches counts those of all keys.
		return len(n.Tracked) == 0 && names(n.Partition, column) && r.trace(n.Input, column)
	case *TopN:
		return names(n.Partition, column) && r.trace(n.Input, column)
	case *Over:
		return names(n.Partition, column) && r.trace(n.Input, column)
	case *Join:
		return !slides(n) && r.join(n, column)
	case *StreamJoin:
		return n.Matching != Positional && r.join(&n.Join, column)
	}
	return false
}

func (r KeyPlaces) through(input Node, bindings []Binding, column expr.ColumnID) bool {
	at := slices.IndexFunc(bindings, func(b Binding) bool { return b.ID == column })
	return at >= 0 && bindings[at].Expr.Op == expr.OpColumn && r.trace(input, bindings[at].Expr.Column)
}

// join traces a key of a side that is never padded with nulls, and its partner.
func (r KeyPlaces) join(n *Join, column expr.ColumnID) bool {
	for _, k := range n.Keys {
		if k.Left.Op != expr.OpColumn || k.Right.Op != expr.OpColumn {
			continue
		}
		if k.Left.Column == column && !n.Kind.Pads(false) || k.Right.Column == column && !n.Kind.Pads(true) {
			return r.trace(n.Left, k.Left.Column) && r.trace(n.Right, k.Right.Column)
		}
	}
	return false
}

// windowKeeps reports whether events of other keys have no say in what n holds.
func windowKeeps(n *Window, column expr.ColumnID) bool {
	switch n.Spec.Kind {
	case windows.Unbounded, windows.Range, windows.Slid, windows.Calendar:
		return true
	default:
		return names(n.Partition, column)
	}
}

func names(es []*expr.Expr, column expr.ColumnID) bool {
	return slices.ContainsFunc(es, func(e *expr.Expr) bool { return e.Op == expr.OpColumn && e.Column == column })
}

// slides reports whether a window beneath n slides. It is evaluated while it has
// events of any key, and that would show in the rows of what it is joined to.
func slides(n Node) bool {
	return Has(n, func(w *Window) bool { return w.Spec.Slides() })
}

// joinsWindows reports whether n may have rows while its window has had none.
func joinsWindows(n *Bounds) bool { return Has(n, func(*Join) bool { return true }) }

// Has reports whether n, or a node beneath it, is a T that matches.
func Has[T Node](n Node, match func(T) bool) bool {
	found := false
	Walk(n, func(n Node) bool {
		if t, ok := n.(T); ok && match(t) {
			found = true
		}
		return !found
	})
	return found
}
