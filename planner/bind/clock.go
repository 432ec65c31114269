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
}

// timeUnit returns the unit of e if it is exactly the time of a stream, and otherwise 0.
func (b *binder) timeUnit(stream plan.Node, e *expr.Expr) int64 {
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
// its time if its query hands on the time of its input.
func (b *binder) columnClock(o *catalog.Object, ordinal int) clock {
	switch {
	case o.Kind != catalog.Stream:
		return clock{}
	case o.Query != nil:
		aside := newBinder(b.opts)
		aside.continuous = true
		r := aside.view(o, columnNames(o), 0)
		return aside.clockOf(r.node, r.cols[ordinal].Ref())
	case o.Timing == nil || o.Timing.Column != ordinal:
		return clock{}
	case o.Columns[ordinal].Type.IsInteger():
		return clock{unit: o.Timing.Unit}
	}
	return clock{unit: int64(time.Microsecond)}
}
