package flow

import (
	"sync"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/planner/plan"
)

// Still is the tables and materialized views that have ever been read, as they were
// between two entries. It answers their readers while a long entry is applied, and is
// safe for concurrent use.
type Still struct {
	relations map[catalog.ID]*stillRelation
}

type stillRelation struct {
	object   *catalog.Object
	rows     *state.Pinned
	version  int64
	progress exec.Progress

	mu   sync.Mutex
	copy *state.Bag // made for the first who reads by key
}

// Still returns the relations as they are now.
func (s *State) Still() *Still {
	still := &Still{relations: map[catalog.ID]*stillRelation{}}
	for id, n := range s.nodes {
		if n.read && n.rows != nil && (n.query == nil || n.query.err == nil) {
			still.relations[id] = &stillRelation{object: n.object, rows: n.rows.Pin(), version: n.rows.Version(), progress: kept(s.progress(n))}
		}
	}
	return still
}

// Pin pins the objects that a plan scans, or returns nil if it lacks one.
func (s *Still) Pin(p *plan.Plan, scanned []*catalog.Object) *Pins {
	pins := &Pins{pinned: map[catalog.ID]*pinned{}}
	for _, o := range scanned {
		r := s.relations[o.ID]
		if r == nil || r.object != o && !readsAs(r.object, o) {
			return nil
		}
		pin := &pinned{rows: r.rows, progress: r.progress}
		if pin.narrow(p, o.ID); pin.lookup != nil {
			pin.rows = r.find(pin.lookup)
		}
		pins.pinned[o.ID] = pin
	}
	return pins
}

// Version returns that of the rows of a table that it has.
func (s *Still) Version(id catalog.ID) int64 { return s.relations[id].version }

func (r *stillRelation) find(l *plan.KeyLookup) *state.Pinned {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.copy == nil {
		r.copy = state.NewBag(r.object.Types())
		reader := r.rows.Reader(AllColumns(r.object))
		for rows := reader.Next(); rows != nil; rows = reader.Next() {
			r.copy.Add(rows, 0, rows.N)
		}
	}
	return r.copy.Lookup(l.Key, l.Values)
}

// AllColumns returns the position of each of an object's columns.
func AllColumns(o *catalog.Object) []int {
	columns := make([]int, len(o.Columns))
	for i := range columns {
		columns[i] = i
	}
	return columns
}
