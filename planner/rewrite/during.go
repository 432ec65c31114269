package rewrite

import (
	"slices"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/windows"
)

const day = 24 * time.Hour

// narrowTimes gives a span to the scan of each bare stream whose time is
// compared with constants. It leaves alone those where an event that is filtered
// out still matters, as a step or by its place.
func narrowTimes(root plan.Node, zone *time.Location) {
	plan.Walk(root, func(n plan.Node) bool {
		w, ok := n.(*plan.Window)
		if !ok || w.Spec.Kind != windows.Unbounded {
			return !ok
		}
		switch input := plan.BeneathRowwise(w.Input).(type) {
		case *plan.Scan:
			if input.Object.Kind == catalog.Stream && input.Object.File == nil && !input.Aside {
				input.During = timeline{w.Input, input, zone}.admitted(w.Admit)
			}
		case *plan.ToStream:
			if inner, ok := plan.BeneathRowwise(input.Input).(*plan.Window); ok && input.Emit == plan.Istream {
				narrowTimes(inner, zone)
			}
		}
		return false
	})
}

// hull returns the span that holds those of all scans, or nil if one has none.
func hull(scans []*plan.Scan) *plan.Span {
	if slices.ContainsFunc(scans, func(s *plan.Scan) bool { return s.During == nil }) {
		return nil
	}
	all := *scans[0].During
	for _, s := range scans[1:] {
		all = either(all, *s.During)
	}
	return limited(all)
}

func either(a, b plan.Span) plan.Span {
	return plan.Span{First: min(a.First, b.First), Last: max(a.Last, b.Last)}
}

func limited(s plan.Span) *plan.Span {
	if s == plan.Always {
		return nil
	}
	return &s
}

// timeline reads conditions on the rows of top, which are a scan's but for
// filters and projections.
type timeline struct {
	top  plan.Node
	scan *plan.Scan
	zone *time.Location
}

func (t timeline) admitted(cond *expr.Expr) *plan.Span {
	if cond == nil {
		return nil
	}
	for n := t.top; n != t.scan; n = plan.InputsOf(n)[0] {
		if p, ok := n.(*plan.Project); ok {
			cond = cond.Substitute(definitions(p.Bindings))
		}
	}
	return limited(t.span(cond))
}

// span returns times outside which cond cannot hold.
func (t timeline) span(cond *expr.Expr) plan.Span {
	s := plan.Always
	switch cond.Op {
	case expr.OpAnd:
		for _, arg := range cond.Args {
			part := t.span(arg)
			s = plan.Span{First: max(s.First, part.First), Last: min(s.Last, part.Last)}
		}
	case expr.OpOr:
		s = t.span(cond.Args[0])
		for _, arg := range cond.Args[1:] {
			s = either(s, t.span(arg))
		}
	case expr.OpCall:
		if c := cond.Comparison(); c != "" && cond.Args[1].Op == expr.OpConst {
			s = t.compared(cond.Args[0], c, cond.Args[1].Value)
		} else if c != "" && cond.Args[0].Op == expr.OpConst {
			s = t.compared(cond.Args[1], c.Commute(), cond.Args[0].Value)
		}
	}
	return s
}

func (t timeline) compared(e *expr.Expr, c expr.Comparison, v types.Value) plan.Span {
	s := plan.Always
	equal, ok := t.when(widened(e), v)
	if !ok {
		return s
	}
	switch c {
	case expr.Eq:
		s = equal
	case expr.Gt, expr.Ge:
		s.First = equal.First
	case expr.Lt, expr.Le:
		s.Last = equal.Last
	}
	return s
}

// when returns the times at which e can have a value, if e tells the time.
func (t timeline) when(e *expr.Expr, v types.Value) (plan.Span, bool) {
	shown := e.Type
	if e.IsCast() && isMoment(shown) && shown == shown.Base() && isMoment(e.Args[0].Type) {
		e = e.Args[0]
	}
	timing := t.scan.Object.Timing
	at := slices.Index(t.scan.Ordinals, timing.Column)
	if v.Null || e.Op != expr.OpStepTime && (at < 0 || e.Op != expr.OpColumn || e.Column != t.scan.Cols[at].ID) {
		return plan.Span{}, false
	}
	unit := int64(time.Microsecond)
	switch {
	case shown.IsInteger():
		unit = timing.Unit
	case shown.Kind == types.KindDate:
		unit = int64(day)
	}
	// A year's margin leaves room for the zone.
	if limit := (plan.Always.Last - int64(365*day)) / unit; v.Word > limit || v.Word < -limit {
		return plan.Span{}, false
	}
	s := plan.Span{First: v.Word * unit, Last: v.Word*unit + unit - 1}
	least, most := t.offsets(s.First)
	switch zoned := e.Type.Kind == types.KindTimestampTZ; {
	case zoned == (shown.Kind == types.KindTimestampTZ):
	case zoned:
		s = plan.Span{First: s.First - most, Last: s.Last - least}
	default:
		s = plan.Span{First: s.First + least, Last: s.Last + most}
	}
	return s, true
}

// offsets returns the least and the greatest offset of the zone in the days around a time.
func (t timeline) offsets(at int64) (least, most int64) {
	var all []int64
	for d := -2 * day; d <= 3*day; d += day {
		_, seconds := time.Unix(0, at).Add(d).In(t.zone).Zone()
		all = append(all, int64(seconds)*int64(time.Second))
	}
	return slices.Min(all), slices.Max(all)
}

func isMoment(t types.Type) bool {
	return t.Kind == types.KindDate || t.Kind == types.KindTimestamp || t.Kind == types.KindTimestampTZ
}
