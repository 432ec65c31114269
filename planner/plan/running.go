package plan

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/expr"
)

// Running is OVER on a stream. It adds to each event the Calls over a frame of
// the events that its partition has had so far, so its result is a stream too.
type Running struct {
	Input     Node
	Partition []*expr.Expr
	Frame     Lookback
	// Calls have neither Direct arguments, Distinct nor an Order.
	Calls []AggCall
}

// Lookback is a frame that ends at or before the current event.
type Lookback struct {
	// Timed is set if Far and Near count nanoseconds, and not events.
	Timed bool
	// The frame has the events that are at most Far and at least Near before the
	// current one. Far is never less than Near.
	Far, Near int64
	// Others leaves the current event out of a Timed frame.
	Others bool
}

// Forever is the Far of a frame that starts with the first event.
const Forever = 1<<63 - 1

// Expires reports whether all events leave the frame as time passes.
func (l Lookback) Expires() bool { return l.Timed && l.Far != Forever }

// Columns implements Node.
func (n *Running) Columns() []Column {
	return with(n.Input.Columns(), each(n.Calls, func(c AggCall) Column { return c.Column })...)
}

// Inputs implements Node.
func (n *Running) Inputs() []*Node { return []*Node{&n.Input} }

// Exprs implements Node.
func (n *Running) Exprs() []**expr.Expr {
	es := places{}.list(n.Partition)
	for i := range n.Calls {
		es = es.list(n.Calls[i].Args).each(&n.Calls[i].Filter)
	}
	return es
}

// KeepsKeys reports whether n has state for every key ever seen.
func (n *Running) KeepsKeys() bool { return len(n.Partition) > 0 && !n.Frame.Expires() }

func (n *Running) unbounded() bool {
	return n.KeepsKeys() || n.Frame.Far == Forever && slices.ContainsFunc(n.Calls, func(c AggCall) bool { return c.Func.Collects })
}

// Guarded returns an aggregate's arguments, made so that they cannot fail for a
// row that its filter, which may be nil, leaves out.
func Guarded(args []*expr.Expr, filter *expr.Expr) []*expr.Expr {
	return each(args, func(arg *expr.Expr) *expr.Expr {
		if filter == nil || !arg.Fallible() {
			return arg
		}
		return expr.Case(filter, arg, expr.Null(arg.Type))
	})
}
