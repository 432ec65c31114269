package flow

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/order"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/windows"
)

// reach is which of a stream's past events still affect a result.
type reach struct {
	// since is the time of the earliest, or vec.Never if none does.
	since int64
	// rows, if not 0, says that they are instead the last so many of the stream.
	rows int64
}

var (
	nothing    = reach{since: vec.Never}
	everything = reach{since: vec.Dawn}
)

// Gap returns a stream from which retention has dropped events that would be in
// a plan's windows or aggregates, or nil. Where it cannot tell, they would be.
func (p *Pins) Gap(pl *plan.Plan) *catalog.Object {
	var gap *catalog.Object
	trace(pl, p.now(), func(o *catalog.Object, r reach) {
		pin := p.pinned[o.ID]
		if pin == nil || gap != nil {
			return
		}
		last, dropped := pin.events.Dropped()
		if dropped && last >= max(r.since, pin.during.First) && (r.rows == 0 || pin.events.Len() < r.rows) {
			gap = o
		}
	})
	return gap
}

// now returns the time of a query over the pinned objects.
func (p *Pins) now() int64 {
	least, greatest := int64(vec.Never), int64(vec.Dawn)
	for _, pin := range p.pinned {
		if pin.events == nil && pin.progress.Time == vec.Dawn {
			continue
		}
		greatest = max(greatest, pin.progress.Time)
		if !pin.progress.Closed {
			least = min(least, pin.progress.Time)
		}
	}
	return min(least, greatest)
}

// Forgetful reports whether no past event affects what a plan emits from now on.
func Forgetful(pl *plan.Plan) bool {
	forgetful := true
	trace(pl, 0, func(_ *catalog.Object, r reach) { forgetful = forgetful && r == nothing })
	return forgetful
}

// trace calls found with each scan of a stream and its reach.
func trace(pl *plan.Plan, now int64, found func(*catalog.Object, reach)) {
	t := tracer{now: now, found: found}
	t.node(pl.Root, nothing, false)
}

type tracer struct {
	now   int64
	found func(*catalog.Object, reach)
}

// node traces n, of whose past output r is needed. held says that something above
// keeps, or sums up, the rows that n's windows show.
func (t tracer) node(n plan.Node, r reach, held bool) {
	switch n := n.(type) {
	case *plan.Scan:
		if n.Object.Kind == catalog.Stream {
			t.found(n.Object, r)
		}
		return
	case *plan.Window:
		t.node(n.Input, t.window(n, r, held), false)
		return
	case *plan.Join:
		t.node(n.Left, reach{since: r.since}, held || !n.Probe)
		t.node(n.Right, reach{since: r.since}, true)
		return
	case *plan.StreamJoin:
		left, right := t.streamJoin(n, r)
		t.node(n.Left, left, held)
		t.node(n.Right, right, !plan.AppendOnly(n.Right))
		return
	case *plan.Match:
		// As with a session, what an earlier match has skipped is not seen here.
		if n.Within > 0 && !n.Remembers() && r.rows == 0 {
			r = reach{since: order.Earlier(min(t.now, r.since), n.Within)}
		} else {
			r = everything
		}
	case *plan.Sample:
		r = everything
	case *plan.ToStream:
		r.rows, held = 0, n.Emit == plan.Net
	case *plan.TopN:
		r.rows, held = 0, held || n.Limit != nil && len(n.Order) > 0
	case *plan.Running:
		switch now := min(t.now, r.since); {
		case n.Frame.Expires() && r.rows == 0:
			r = reach{since: order.Earlier(now, n.Frame.Far)}
		case !n.Frame.Timed && n.Frame.Far != plan.Forever && len(n.Partition) == 0 && r == nothing:
			r = reach{since: vec.Dawn, rows: n.Frame.Far}
		default:
			r = everything
		}
	case *plan.Aggregate, *plan.Over:
		r.rows, held = 0, true
	case *plan.Project, *plan.Bounds:
	default:
		r.rows = 0
	}
	for _, in := range n.Inputs() {
		t.node(*in, r, held)
	}
}

// streamJoin returns the reach of a join's inputs.
func (t tracer) streamJoin(n *plan.StreamJoin, r reach) (left, right reach) {
	if n.Matching == plan.Positional {
		return everything, everything
	}
	left, right = reach{since: r.since}, everything
	now := min(t.now, r.since)
	if n.Matching == plan.InBand {
		// An event that is padded from now on met its partners up to a band ago.
		span := max(n.Band.High, 0) + max(-n.Band.Low, 0)
		left = reach{since: order.Earlier(now, span)}
		return left, left
	}
	if n.Matching == plan.AsOf && n.Band.Low != plan.NoLow {
		right = reach{since: order.Earlier(now, max(-n.Band.Low, 0))}
	}
	return left, right
}

// window returns the reach of a window's input.
func (t tracer) window(n *plan.Window, r reach, held bool) reach {
	spec := n.Spec
	if passes := spec.Kind == windows.Unbounded || spec.Kind == windows.Range && spec.Range == 1; passes && !held {
		return r
	}
	now := min(t.now, r.since)
	if now == vec.Dawn {
		return everything
	}
	if since, bounded := spec.Earliest(now); bounded {
		return reach{since: since}
	}
	switch {
	case spec.Kind == windows.Session:
		// A session that is still open may have begun earlier, which is not seen here.
		return reach{since: order.Earlier(now, spec.Range)}
	case spec.Kind == windows.Rows && len(n.Partition) == 0 && spec.RowSlide == 0 && r == nothing:
		return reach{since: vec.Dawn, rows: spec.Rows}
	}
	return everything
}
