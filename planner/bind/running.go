package bind

import (
	"cmp"
	"math/big"
	"slices"
	"time"

	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/planner/plan"
)

const windowHint = "Give the stream a window, such as [RANGE 1 HOUR], and the function sees all that it holds."

// running turns the calls of one OVER on a stream into aggregates of earlier
// events, with a node for each frame.
type running struct {
	*binder
	over *plan.Over
	pos  int
	// unit is the nanoseconds that the ORDER BY key counts, or 0 if there is none.
	unit  int64
	nodes []*plan.Running
}

// perEvent returns a stream with the columns that over would add to it.
func (b *binder) perEvent(stream plan.Node, over *plan.Over, pos int) plan.Node {
	r := &running{binder: b, over: over, pos: pos}
	if len(over.Order) > 0 {
		key := over.Order[0]
		if r.unit = b.orderUnit(stream, key.Expr); r.unit == 0 || key.Descending || len(over.Order) > 1 {
			unsupported(cmp.Or(key.Expr.Pos, pos), "OVER on a stream in an order other than that of its time",
				"Order by the stream's time column or by element_time. For any other order, give the stream a window, such as [RANGE UNBOUNDED].")
		}
	}
	bindings := kept(stream.Columns())
	for _, call := range over.Calls {
		bindings = append(bindings, plan.Binding{Column: call.Column, Expr: r.value(call)})
	}
	for _, n := range r.nodes {
		n.Input, stream = stream, n
	}
	return &plan.Project{Input: stream, Bindings: bindings}
}

func (r *running) value(call plan.OverCall) *expr.Expr {
	switch call.Func {
	case plan.Aggregated:
		column := r.plan.NewColumn(call.Name, call.Type)
		return r.add(r.lookback(call), plan.AggCall{Column: column, Func: call.Agg, Args: call.Args, Filter: call.Filter})
	case plan.RowNumber:
		return r.add(plan.Lookback{Far: plan.Forever}, r.aggCall("count"))
	case plan.FirstValue:
		return r.add(r.lookback(call), r.aggCall("first", call.Args[0]))
	case plan.LastValue:
		return r.add(r.lookback(call), r.aggCall("last", call.Args[0]))
	case plan.Lag:
		return r.lag(call)
	case plan.Lead:
		r.needsFuture("lead", "Use lag, which gives the same pairs at the later event.")
	}
	unsupported(r.pos, call.Name+" on a stream with no window in a continuous query", windowHint)
	return nil
}

func (r *running) needsFuture(what, hint string) {
	fail(sqlerr.New(sqlerr.FeatureNotSupported, "%s needs events that have not come yet", what).
		WithDetail("In a continuous query, OVER gives each event of a stream its result at once.").WithHint("%s", hint).At(r.pos))
}

// add adds a call to the node of its frame, and returns its result.
func (r *running) add(frame plan.Lookback, call plan.AggCall) *expr.Expr {
	if frame.Far < frame.Near {
		frame, call.Filter = plan.Lookback{}, expr.Bool(false)
	}
	i := slices.IndexFunc(r.nodes, func(n *plan.Running) bool { return n.Frame == frame })
	if i < 0 {
		i, r.nodes = len(r.nodes), append(r.nodes, &plan.Running{Partition: slices.Clone(r.over.Partition), Frame: frame})
	}
	r.nodes[i].Calls = append(r.nodes[i].Calls, call)
	return call.Ref()
}

// lag is the last value of a frame of one event.
func (r *running) lag(call plan.OverCall) *expr.Expr {
	offset := types.IntValue(1)
	if len(call.Args) > 1 {
		if len(call.Args[1].Columns()) > 0 {
			unsupported(r.pos, "lag on a stream with an offset that is not a constant", windowHint)
		}
		offset = r.offsetValue(call.Args[1])
	}
	if offset.Null {
		return expr.Null(call.Type)
	}
	if offset.Word < 0 {
		r.needsFuture("lag with a negative offset", windowHint)
	}
	frame := plan.Lookback{Far: offset.Word, Near: offset.Word}
	value := r.add(frame, r.aggCall("last", call.Args[0]))
	if len(call.Args) < 3 {
		return value
	}
	return expr.Case(expr.Compare(expr.Eq, r.add(frame, r.aggCall("count")), bigint(0)), call.Args[2], value)
}

// offsetValue evaluates an offset. A plan that still has parameters is not run.
func (r *running) offsetValue(e *expr.Expr) types.Value {
	if r.opts.Describe && e.Contains(expr.OpParam) {
		return types.Null
	}
	return r.evaluate(e)
}

func (r *running) lookback(call plan.OverCall) plan.Lookback {
	f := call.Frame
	timed := f.Unit == plan.FrameRange
	switch {
	case f.End.Kind > plan.CurrentRow:
		r.needsFuture("a frame with FOLLOWING", "End the frame at CURRENT ROW, or give the stream a window, such as [RANGE 1 HOUR].")
	case timed && r.unit == 0:
		r.needsFuture(call.Name+" over a whole partition", "For a running result, write OVER (ROWS UNBOUNDED PRECEDING).")
	case f.Unit == plan.FrameGroups || f.Exclude > plan.ExcludeCurrentRow:
		unsupported(r.pos, "a frame that counts or excludes peers on a stream", windowHint)
	}
	l := plan.Lookback{Timed: timed, Far: r.distance(f.Start, timed), Near: r.distance(f.End, timed)}
	if l.Far == plan.Forever && l.Near == 0 {
		l.Timed = false // time says no more than order does
	}
	if f.Exclude == plan.ExcludeCurrentRow && l.Near == 0 {
		if l.Others = l.Timed; !l.Timed {
			l.Near = 1
		}
	}
	return l
}

// distance returns how far before the current event a bound is.
func (r *running) distance(b plan.FrameBound, timed bool) int64 {
	switch {
	case b.Kind == plan.UnboundedPreceding:
		return plan.Forever
	case b.Kind == plan.CurrentRow:
		return 0
	case !timed:
		return r.offsetValue(b.Offset).Word
	}
	offset := b.Offset.Args[1] // the bound is the key less the offset
	v := r.offsetValue(offset)
	if v.Null {
		return 0
	}
	count := big.NewInt(v.Word)
	if !offset.Type.IsInteger() {
		count = r.micros(datetime.DecodeInterval(v.Bytes), b.Offset.Type, offset.Pos)
	}
	if count.Mul(count, big.NewInt(r.unit)); !count.IsInt64() {
		return plan.Forever
	}
	return count.Int64()
}

// micros returns the length of an interval before a time of some type.
func (r *running) micros(v datetime.Interval, key types.Type, pos int) *big.Int {
	zone := r.resolver.Env.Zone
	if v.Months != 0 || v.Days != 0 && key == types.TimestampTZ && zone != nil && zone.String() != time.UTC.String() {
		unsupported(cmp.Or(pos, r.pos), "a RANGE of months or local days on a stream",
			"Their length varies. Give the offset in hours, such as INTERVAL '24 hours'.")
	}
	n := big.NewInt(int64(v.Days))
	return n.Add(n.Mul(n, big.NewInt((24*time.Hour).Microseconds())), big.NewInt(v.Micros))
}
