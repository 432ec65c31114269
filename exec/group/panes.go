package group

import (
	"slices"

	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/aggs"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/windows"
)

// Panes goes in front of a slid window, and replaces the events of each pane with
// a row for each group: its keys, then the partial result of each call. The
// Aggregate behind the window merges these as they enter, and takes them out as
// they leave.
//
// State: the groups of the open pane. Cost: a hash lookup an event, and that of
// aggregates whose rows never leave.
type Panes struct {
	table
	input *input
	grid  windows.Panes
	// pane is the open one, if there are groups.
	pane windows.Pane

	// give appends to out a row for each of some groups.
	give func(slots []int32)
	out  *vec.Batch
	part vec.Batch
	all  []int32
}

// NewPanes returns the Panes of n, whose input must be a slid window. clocked is
// set if its events run on arrival time.
func NewPanes(n *plan.Aggregate, c op.Config, clocked bool) *Panes {
	window, _ := n.Input.(*plan.Window)
	p := &Panes{table: newTable(n, aggs.Never, c.Env), grid: windows.Config{Spec: window.Spec, Clocked: clocked}.Panes()}
	p.input, p.give = newInput(n, p.calls, c), p.givePartials
	p.out = vec.NewBatch(append(p.keys.Rows().Types(), slices.Repeat([]types.Type{aggs.Partial}, len(p.calls))...))
	return p
}

// Types returns the types of the rows that Fold gives.
func (p *Panes) Types() []types.Type { return p.out.Types() }

// Fold takes events, with the window's columns, and every step up to and
// including through. It returns the rows of the panes that have ended, each at its
// pane's last step, in order of first appearance. They are good until the next call.
func (p *Panes) Fold(events *vec.Batch, through vec.Stamp) *vec.Batch {
	p.out.Reset()
	for lo := 0; lo < events.N; {
		if p.keys.Len() == 0 || events.Time[lo] >= p.pane.End {
			p.flush()
			p.pane = p.grid.At(events.Time[lo])
		}
		n, _ := slices.BinarySearch(events.Time[lo:events.N], p.pane.End)
		hi := lo + max(n, 1) // the last pane of all cannot end after its events
		if p.pane.Held {
			p.part.ViewChanges(events, lo, hi)
			p.input.read(&p.part)
			p.add(p.input)
		}
		lo = hi
	}
	if !through.Before(p.pane.Done) {
		p.flush()
	}
	return p.out
}

func (p *Panes) flush() {
	if p.keys.Len() == 0 {
		return
	}
	p.all = vec.Sequence(p.all, 0, p.keys.Len())
	p.give(p.all)
	p.out.MarkRest(p.pane.Done, 1)
	p.reset()
}

func (p *Panes) givePartials(slots []int32) {
	keys := p.keys.Rows()
	for k, v := range keys.Cols {
		p.out.Cols[k].AppendRows(v, slots)
	}
	for i, c := range p.calls {
		c.Partials(slots, p.out.Cols[len(keys.Cols)+i])
	}
	p.out.N += len(slots)
}

// Due returns the step at which the open pane ends, if it holds rows. A stream
// that has closed must still be run that far.
func (p *Panes) Due() (vec.Stamp, bool) { return p.pane.Done, p.keys.Len() > 0 }

// Size implements op.Stateful.
func (p *Panes) Size() (rows, bytes int) { return p.size() }

// Snapshot implements op.Stateful.
func (p *Panes) Snapshot(w *snap.Writer) {
	p.snapshot(w, vec.Sequence(nil, 0, p.keys.Len()))
	if p.keys.Len() > 0 {
		w.Int(p.pane.Done.Time)
	}
}

// Restore implements op.Stateful.
func (p *Panes) Restore(r *snap.Reader) {
	if len(p.restore(r)) > 0 {
		p.pane = p.grid.At(r.Int())
	}
}
