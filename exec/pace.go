package exec

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/exec/emit"
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/exec/window"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/windows"
)

// pacers returns what gives a result its steps: its feet, and those of the join
// that a [NOW] window has been put above.
func pacers(n plan.Node) (ws []*plan.Window, scans []*plan.Scan) {
	ws, scans = feet(n)
	ws = slices.DeleteFunc(ws, func(w *plan.Window) bool { return w.Domain })
	for _, w := range ws {
		if w.AboveJoin {
			inner, innerScans := pacers(w.Input)
			ws, scans = append(ws, inner...), append(scans, innerScans...)
		}
	}
	return ws, scans
}

// slideOf returns the shortest slide beneath n, or 0 if n may change between evaluations.
func slideOf(n plan.Node) int64 {
	ws, scans := pacers(n)
	if len(ws) == 0 || len(scans) > 0 || slices.ContainsFunc(ws, func(w *plan.Window) bool { return w.Spec.Kind != windows.Slid }) {
		return 0
	}
	return slices.MinFunc(ws, func(a, b *plan.Window) int { return cmp.Compare(a.Spec.Slide, b.Spec.Slide) }).Spec.Slide
}

// pulsing returns which steps the windows of a result are to report.
func pulsing(n *plan.ToStream, ws []*plan.Window) window.Pulsing {
	isNow := func(w *plan.Window) bool { return w.Spec.Kind == windows.Range && w.Spec.Range == 1 }
	switch {
	case n.Emit == plan.Rstream && slices.ContainsFunc(ws, isNow):
		return window.Instants
	case len(ws) > 0 && !slices.ContainsFunc(ws, func(w *plan.Window) bool { return !w.Spec.Slides() }):
		return window.Evaluations
	}
	return window.EveryStep
}

// pace returns the steps at which the result beneath n speaks.
func (b *builder) pace(d *dataflow, n *plan.ToStream) emit.Pace {
	ws, scans := pacers(n)
	how := pulsing(n, ws)
	pace := emit.Pace{Slides: how == window.Evaluations, Windowless: len(ws) == 0}
	for _, w := range ws {
		pace.Pulses = append(pace.Pulses, b.windows[w.ID])
	}
	if how == window.EveryStep {
		for _, s := range scans {
			pace.Pulses = append(pace.Pulses, b.stats[s].op.(op.Pulse))
		}
	}
	if !d.merge.Clocked() && seesEvaluations(n.Input) {
		pace.Quiet = d.merge.Quiet
	}
	return pace
}

// seesEvaluations reports whether n may change after an instant's last event.
func seesEvaluations(n plan.Node) bool {
	found := false
	plan.Walk(n, func(n plan.Node) bool {
		switch n := n.(type) {
		case *plan.ToStream:
			found = true
		case *plan.Window:
			found = found || n.Spec.Slides()
		case *plan.Scan:
			found = found || !slices.Equal(originsOf(n.Object), []catalog.ID{n.Object.ID}) && len(n.Object.Origins) > 0
		}
		return !found
	})
	return found
}
