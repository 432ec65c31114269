package bind

import (
	"slices"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/windows"
)

// clock says how a value of each event of a stream tells the event's time.
type clock struct {
	// unit is the nanoseconds that it counts, or 0 if it does not tell the time. Any
	// time but an integer counts microseconds, as an interval does.
	unit int64
	// lag is 0 if it is the time itself. Otherwise it is null, or at most so many
	// nanoseconds earlier, as a side's time is in the result of a band join.
	lag int64
	// shift is the nanoseconds by which it is always ahead of the time, as a bar's
	// window_end is. That of a window_start is negative.
	shift int64
}

// timeUnit returns the unit of e if it is exactly the time of a stream, and otherwise 0.
func (b *binder) timeUnit(stream plan.Node, e *expr.Expr) int64 {
	if c := b.clockOf(stream, e); c.lag == 0 && c.shift == 0 {
		return c.unit
	}
	return 0
}

// orderUnit is timeUnit for a key of ORDER BY, which may be a fixed way from the time.
func (b *binder) orderUnit(stream plan.Node, e *expr.Expr) int64 {
	if c := b.clockOf(stream, e); c.lag == 0 {
		return c.unit
	}
	return 0
}

func (b *binder) clockOf(stream plan.Node, e *expr.Expr) clock {
	switch {
	case e.Op == expr.OpStepTime:
		return clock{unit: int64(time.Microsecond)}
	case e.IsCast() && widens(e.Args[0].Type, e.Type):
		return b.clockOf(stream, e.Args[0])
	case e.Op != expr.OpColumn:
		return clock{}
	}
	at := slices.Index(plan.IDs(stream.Columns()), e.Column)
	if at < 0 {
		return clock{}
	}
	switch n := stream.(type) {
	case *plan.Scan:
		if n.Aside {
			return clock{}
		}
		return b.columnClock(n.Object, n.Ordinals[at])
	case *plan.Project:
		return b.clockOf(n.Input, n.Bindings[at].Expr)
	case *plan.Union:
		clocks := each(n.Parts, func(part plan.Node) clock { return b.clockOf(part, part.Columns()[at].Ref()) })
		if len(slices.Compact(clocks)) > 1 {
			return clock{}
		}
		return clocks[0]
	case *plan.StreamJoin:
		if n.Matching == plan.InBand {
			return b.bandClock(n, e, at < len(n.Left.Columns()))
		}
	case *plan.ToStream:
		if w := onlySlidWindow(n.Input); w != nil && (n.Emit == plan.Istream || n.Emit == plan.Rstream) {
			return boundClock(n.Input, e, w.Spec)
		}
	}
	if !passesAtOnce(stream) {
		return clock{}
	}
	return b.clockOf(plan.InputsOf(stream)[0], e)
}

// bandClock is clockOf for a column of a band join's left side, or else of its right.
func (b *binder) bandClock(n *plan.StreamJoin, column *expr.Expr, left bool) clock {
	side := n.Right
	if left {
		side = n.Left
	}
	c := b.clockOf(side, column)
	if c.lag += max(n.Band.Reach(left), 0); n.Kind.Pads(!left) {
		c.lag = max(c.lag, 1)
	}
	if c.lag >= maxOffset {
		return clock{}
	}
	return c
}

// onlySlidWindow returns the window at whose evaluations alone a result changes, or nil.
func onlySlidWindow(result plan.Node) *plan.Window {
	var found []*plan.Window
	plan.Walk(result, func(n plan.Node) bool {
		w, ok := n.(*plan.Window)
		if ok {
			found = append(found, w)
		}
		return !ok
	})
	if len(found) != 1 || found[0].Spec.Kind != windows.Slid && found[0].Spec.Kind != windows.RowsSlid {
		return nil
	}
	return found[0]
}

// boundClock is clockOf for the rows that a result gains as its one window slides.
func boundClock(n plan.Node, e *expr.Expr, s windows.Spec) clock {
	const micro = int64(time.Microsecond)
	if e.Op != expr.OpColumn || s.Range%micro != 0 || s.Slide%micro != 0 || s.Offset%micro != 0 {
		return clock{}
	}
	switch n := n.(type) {
	case *plan.Project:
		if at := slices.Index(plan.IDs(n.Columns()), e.Column); at >= 0 {
			return boundClock(n.Input, n.Bindings[at].Expr, s)
		}
	case *plan.Bounds:
		c := clock{unit: micro, shift: micro} // its last instant is cut to microseconds
		if s.ClosedRight {
			c.shift = 0
		}
		if e.Column == n.End.ID {
			return c
		}
		if c.shift -= s.Range; e.Column == n.Start.ID && s.Zone == nil {
			return c
		}
	case *plan.Join:
		if n.Kind.Pads(!columnsOf(n.Left)(e.Column)) {
			return clock{}
		}
	case *plan.Window, *plan.Union:
		return clock{}
	}
	for _, input := range plan.InputsOf(n) {
		if columnsOf(input)(e.Column) {
			return boundClock(input, e, s)
		}
	}
	return clock{}
}

// widens reports whether a cast is one that a RANGE frame makes of its key.
func widens(from, to types.Type) bool {
	from = from.Base()
	return from == to || from.IsInteger() && to == types.Int8 ||
		from == types.Date && to == types.Timestamp || from == types.Time && to == types.Interval
}

// passesAtOnce reports whether a row of n's first input gives rows only at its own time.
func passesAtOnce(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Filter, *plan.Expand, *plan.Running:
		return true
	case *plan.Window:
		return n.Spec.Kind == windows.Unbounded || n.Spec.Kind == windows.Range
	case *plan.ToStream:
		return n.Emit == plan.Istream
	case *plan.StreamJoin:
		return n.Matching != plan.Positional
	case *plan.Sample:
		return !n.Spec.KeepLast
	case *plan.Join:
		return n.Probe
	case *plan.Apply:
		return n.Probe
	}
	return false
}

// columnClock is clockOf for a column of an object. That of a derived stream is
// its time if its query hands on the time of its input, or a bound of its slid window.
func (b *binder) columnClock(o *catalog.Object, ordinal int) clock {
	switch {
	case o.Kind != catalog.Stream:
		return clock{}
	case o.Query != nil:
		aside := newBinder(b.opts)
		aside.continuous = true
		r := aside.view(o, columnNames(o), 0)
		if w := onlySlidWindow(r.node); w != nil {
			return boundClock(r.node, r.cols[ordinal].Ref(), w.Spec)
		}
		return aside.clockOf(r.node, r.cols[ordinal].Ref())
	case o.Timing == nil || o.Timing.Column != ordinal:
		return clock{}
	case o.Columns[ordinal].Type.IsInteger():
		return clock{unit: o.Timing.Unit}
	}
	return clock{unit: int64(time.Microsecond)}
}
