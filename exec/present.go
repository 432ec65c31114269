package exec

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/windows"
)

// present is what the topmost windows of a one-shot query hold now. Those that
// events leave run together over the history before their rows are read. An
// unbounded one runs alone, and its rows are passed on as they come.
//
// If any window is bounded, be it beneath another, all the query's streams are cut
// at one time, the least of their frontiers. Otherwise each gives all that it has
// released.
type present struct {
	now     int64
	feet    []*plan.Window
	bounded *replay // nil once it has run
}

func (r *Result) openPresent(root plan.Node) (*present, error) {
	p := &present{now: vec.Never}
	p.feet, _ = feet(root)
	var all, bounded []plan.Node
	for _, w := range p.feet {
		if all = append(all, w); isBounded(w) {
			bounded = append(bounded, w)
		}
	}
	if len(bounded) == 0 && (len(all) < 2 || !plan.Has(root, isBounded)) {
		return p, nil
	}
	var err error
	if p.now, err = r.leastFrontier(all); err != nil || len(bounded) == 0 {
		return p, err
	}
	roots := append(bounded, p.stragglers()...)
	p.bounded, _, err = r.openReplay(p.now, append(roots, p.timekeepers(roots...)...)...)
	return p, err
}

func isBounded(w *plan.Window) bool { return w.Spec.Kind != windows.Unbounded }

func isFile(s *plan.Scan) bool { return s.Object.File != nil }

// timekeepers returns a scan of no columns for each scan of a stream that is
// not beneath some nodes. Its events still move the time of their windows, and take
// their expiries. A file is left out, since it may not be read twice.
func (p *present) timekeepers(beside ...plan.Node) (scans []plan.Node) {
	own := scansOf(beside...)
	for _, w := range p.feet {
		for _, s := range scansOf(w) {
			if !slices.Contains(own, s) && !s.Aside && s.Object.Kind == catalog.Stream && !isFile(s) {
				scans = append(scans, &plan.Scan{Object: s.Object, Position: s.Position})
			}
		}
	}
	return scans
}

// stragglers returns the unbounded windows whose events may go on after all streams
// have closed, if a bounded one would follow that time. They then run once more, with
// the bounded ones, only to tell how far it goes.
func (p *present) stragglers() (ws []plan.Node) {
	if p.now != vec.Never || !slices.ContainsFunc(p.feet, func(w *plan.Window) bool { return w.Spec.Outlasts() }) {
		return nil
	}
	for _, w := range p.feet {
		if !isBounded(w) && plan.Has(w, func(w *plan.Window) bool { return w.Spec.Outlasts() }) && !plan.Has(w, isFile) {
			ws = append(ws, w)
		}
	}
	return ws
}

// pacing returns the timekeepers that an unbounded window needs for those beneath it.
func (p *present) pacing(w *plan.Window) []plan.Node {
	if !plan.Has(w, isBounded) {
		return nil
	}
	return p.timekeepers(w)
}

// leastFrontier returns the time of the open streams beneath some nodes.
func (r *Result) leastFrontier(roots []plan.Node) (int64, error) {
	now := int64(vec.Never)
	for _, scan := range scansOf(roots...) {
		if scan.Object.Kind != catalog.Stream || scan.Aside {
			continue
		}
		p, err := r.store.Progress(scan.Object)
		if err != nil {
			return 0, err
		}
		if !p.Closed {
			now = min(now, p.Time)
		}
	}
	return now, nil
}

func (r *Result) openReplay(now int64, roots ...plan.Node) (*replay, []*node, error) {
	flow, nodes, err := r.dataflow(r.strict(false), roots...)
	if err != nil {
		return nil, nil, err
	}
	flow.merge.CutAt(now)
	history := &replay{flow: flow, once: true, seal: !slices.ContainsFunc(roots, waits)}
	r.closers = append(r.closers, history.close)
	since := func(o *catalog.Object) int64 {
		if now == vec.Never || !history.seal {
			return vec.Dawn
		}
		return r.earliest(roots, o, now)
	}
	return history, nodes, history.open(r.ctx, r.store, since)
}

// waits reports whether what n gives depends on the order of tied events or on
// the passing of time, so that it must wait as a live query would.
func waits(top plan.Node) bool {
	found := false
	plan.Walk(top, func(n plan.Node) bool {
		switch n := n.(type) {
		case *plan.Scan, *plan.Values, *plan.Filter, *plan.Project, *plan.Expand, *plan.Union, *plan.CacheLookup:
		case *plan.Window:
			found = found || n != top && n.Spec.Kind != windows.Unbounded
		case *plan.StreamJoin:
			// A pair stands whatever comes later, but a window needs the events before it.
			pairs := n.Matching == plan.InBand && (n.Kind == plan.Inner || n.Kind == plan.Semi)
			found = found || !pairs || !plan.AppendOnly(top)
		case *plan.Join:
			found = found || len(rankOrigins(scansOf(n.Right))) > 0
		default:
			found = found || len(rankOrigins(scansOf(n))) > 0
		}
		return !found
	})
	return found
}

// earliest returns the time of the first event of a stream that any of the
// windows can hold now.
func (r *Result) earliest(roots []plan.Node, o *catalog.Object, now int64) int64 {
	since := int64(vec.Never)
	for _, root := range roots {
		if !slices.ContainsFunc(scansOf(root), func(s *plan.Scan) bool { return s.Object.ID == o.ID }) {
			continue
		}
		w, ok := root.(*plan.Window)
		if !ok {
			since = min(since, now)
			continue
		}
		// Ticks at now may not have run, and bounds depend on events that have left.
		t, bounded := w.Spec.Earliest(max(now, vec.Dawn+1) - 1)
		if !bounded || r.use(w.ID).Bounded {
			return vec.Dawn
		}
		since = min(since, t)
	}
	return since
}

func (r *Result) windowCursor(n *plan.Window) (cursor, error) {
	if n.Spec.Kind != windows.Unbounded {
		return r.contentsCursor(n), nil
	}
	history, nodes, err := r.openReplay(r.present.now, append([]plan.Node{n}, r.present.pacing(n)...)...)
	if err != nil {
		return nil, err
	}
	return func() (*vec.Batch, error) {
		for {
			if ran, err := history.next(r.ctx); err != nil || !ran {
				return nil, err
			}
			if b := nodes[0].out; b.N > 0 {
				return b, nil
			}
		}
	}, nil
}

func (r *Result) contentsCursor(n *plan.Window) cursor {
	var contents cursor
	return func() (*vec.Batch, error) {
		for p := r.present; p.bounded != nil; {
			ran, err := p.bounded.next(r.ctx)
			if err != nil {
				return nil, err
			}
			if !ran {
				p.bounded = nil
			}
		}
		if contents == nil {
			contents = chunkCursor(r.windows[n.ID].Contents())
		}
		return contents()
	}
}
