package flow

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core/history"
	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// Pins is what a plan scans, as of one point of the log. It is an exec.Store
// that any goroutine may read while entries are applied.
type Pins struct {
	pinned map[catalog.ID]*pinned
	files  exec.Store
}

type pinned struct {
	events   *history.Pinned
	rows     *state.Pinned
	progress exec.Progress
	// during is the times of the events that are needed.
	during plan.Span
	// lookup is set if only the rows of some keys were pinned.
	lookup *plan.KeyLookup
}

// Scanned returns the distinct objects that a plan scans.
func Scanned(p *plan.Plan) []*catalog.Object {
	var objects []*catalog.Object
	plan.Walk(p.Root, func(n plan.Node) bool {
		if scan, ok := n.(*plan.Scan); ok {
			if !slices.ContainsFunc(objects, func(o *catalog.Object) bool { return o.ID == scan.Object.ID }) {
				objects = append(objects, scan.Object)
			}
		}
		return true
	})
	return objects
}

// Changed returns the error for an object that is no longer what a statement
// took it for.
func Changed(o *catalog.Object) *sqlerr.Error {
	return sqlerr.New(sqlerr.SerializationFailure, "%s %q was changed by a concurrent statement", o.Kind, o.Name).
		WithHint("Run the statement again.")
}

// Dropped returns the error for an object that a statement found, and is gone.
func Dropped(o *catalog.Object) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedTable, "relation %q does not exist", o.Name)
}

// Pin pins what a plan scans. The caller adds system relations with SetRows.
func (s *State) Pin(p *plan.Plan) (*Pins, error) {
	pins := &Pins{pinned: map[catalog.ID]*pinned{}, files: s.config.Files}
	var nodes []*node
	for _, o := range Scanned(p) {
		n := s.nodes[o.ID]
		switch {
		case n == nil && (o.System() || o.File != nil || o.ID < 0 || s.config.Role == Front && s.catalog.ByID(o.ID) != nil):
			continue
		case n == nil:
			return nil, Dropped(o)
		case n.object != o && !readsAs(n.object, o):
			return nil, Changed(o)
		}
		s.refresh(n)
		nodes = append(nodes, n)
	}
	s.settle()
	for _, n := range nodes {
		if n.query != nil && n.query.err != nil {
			return nil, n.query.err
		}
		n.read = true
		pin := &pinned{progress: kept(s.progress(n))}
		pin.narrow(p, n.object.ID)
		switch {
		case n.history != nil:
			pin.events = n.history.Pin()
		case pin.lookup != nil:
			pin.rows = n.rows.Lookup(pin.lookup.Key, pin.lookup.Values)
		default:
			pin.rows = n.rows.Pin()
		}
		pins.pinned[n.object.ID] = pin
	}
	return pins, nil
}

// narrow notes how little of an object a plan needs.
func (p *pinned) narrow(pl *plan.Plan, id catalog.ID) {
	p.during = plan.Always
	plan.Walk(pl.Root, func(n plan.Node) bool {
		if scan, ok := n.(*plan.Scan); ok && scan.Object.ID == id {
			if p.lookup = scan.Lookup; scan.During != nil {
				p.during = *scan.During
			}
		}
		return true
	})
}

// Lookup returns the keys for which a relation's rows were pinned, or nil if all were.
func (p *Pins) Lookup(id catalog.ID) *plan.KeyLookup { return p.pinned[id].lookup }

// readsAs reports whether a plan made for an earlier definition still holds.
func readsAs(o, earlier *catalog.Object) bool {
	if earlier.Query != nil && earlier.Query.Live && o.Query != earlier.Query && !cql.Equal(o.Query.Body, earlier.Query.Body) {
		return false // its reader asked for a query, and not just for a name
	}
	n := len(earlier.Columns)
	return len(o.Columns) >= n && slices.Equal(o.Types()[:n], earlier.Types()) && slices.Equal(o.Origins, earlier.Origins)
}

// Rows returns the pinned rows of a relation.
func (p *Pins) Rows(id catalog.ID) *state.Pinned { return p.pinned[id].rows }

// SetRows gives a table or a system relation the rows that the plan will read.
func (p *Pins) SetRows(id catalog.ID, rows *state.Pinned) {
	p.pinned[id] = &pinned{rows: rows, progress: exec.Progress{Time: vec.Dawn}}
}

func (p *Pins) forgetHistory() {
	for _, pin := range p.pinned {
		if pin.events != nil {
			pin.events = history.New(nil, 1).Pin()
		}
	}
}

// Open implements exec.Store.
func (p *Pins) Open(o *catalog.Object, columns []int, since int64) (exec.Reader, error) {
	if o.File != nil {
		return p.files.Open(o, columns, since)
	}
	pin := p.pinned[o.ID]
	if pin.events != nil {
		since = max(since, pin.during.First)
		return &eventReader{pinned: pin, reader: pin.events.Reader(columns, since)}, nil
	}
	return &rowReader{pinned: pin, reader: pin.rows.Reader(columns)}, nil
}

// Progress implements exec.Store.
func (p *Pins) Progress(o *catalog.Object) (exec.Progress, error) {
	if o.File != nil {
		return p.files.Progress(o)
	}
	return p.pinned[o.ID].progress, nil
}

func (p *pinned) Progress() exec.Progress { return p.progress }
func (p *pinned) Close()                  {}

type eventReader struct {
	*pinned
	reader *history.Reader
	// past is set once it has given an event that is later than any needed.
	past bool
}

func (r *eventReader) Next() (*vec.Batch, error) {
	if r.past {
		return nil, nil
	}
	b, err := r.reader.Next()
	r.past = b != nil && b.Time[b.N-1] > r.during.Last
	return b, err
}

// Turns implements exec.Logged.
func (r *eventReader) Turns(dst []int64) []int64 { return r.reader.Positions(dst) }

type rowReader struct {
	*pinned
	reader *state.Pinned
	out    vec.Batch
}

func (r *rowReader) Next() (*vec.Batch, error) {
	rows := r.reader.Next()
	if rows == nil {
		return nil, nil
	}
	r.out.Chunk = *rows
	return &r.out, nil
}
