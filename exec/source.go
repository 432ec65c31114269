package exec

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/exec/merge"
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// source is an object that a dataflow reads, however many times it is scanned.
type source struct {
	object  *catalog.Object // nil for the clock
	columns []int           // those that some scan reads
	input   *merge.Input
	// aside is as in a plan.Scan. An object that is read both ways has two sources.
	aside bool
	// given stands in for the merge's rows: it is a relation's while the initial step
	// runs, and a worker's share of a stream. closed is set once that has ended.
	given  *vec.Batch
	closed bool
}

func (s *source) ended() bool { return s.closed || s.input.Ended() }

// places returns where some columns of the object are in the source's rows.
func (s *source) places(ordinals []int) []int {
	places := make([]int, len(ordinals))
	for i, k := range ordinals {
		places[i] = slices.Index(s.columns, k)
	}
	return places
}

func (s *source) types() []types.Type {
	ts := make([]types.Type, len(s.columns))
	for i, k := range s.columns {
		ts[i] = s.object.Columns[k].Type
	}
	return ts
}

// scansOf returns the scans beneath some nodes, the last in the text first.
func scansOf(roots ...plan.Node) []*plan.Scan {
	var scans []*plan.Scan
	for _, root := range roots {
		plan.Walk(root, func(n plan.Node) bool {
			if s, ok := n.(*plan.Scan); ok {
				scans = append(scans, s)
			}
			return true
		})
	}
	slices.SortStableFunc(scans, func(a, b *plan.Scan) int { return cmp.Compare(b.Position, a.Position) })
	return scans
}

func originsOf(o *catalog.Object) []catalog.ID {
	if o.Kind == catalog.Stream && len(o.Origins) == 0 {
		return []catalog.ID{o.ID}
	}
	return o.Origins
}

// rankOrigins returns the origins of scans in the order in which they take a tie.
func rankOrigins(scans []*plan.Scan) []catalog.ID {
	var origins []catalog.ID
	for _, s := range scans {
		for _, origin := range originsOf(s.Object) {
			if !s.Aside && !slices.Contains(origins, origin) {
				origins = append(origins, origin)
			}
		}
	}
	return origins
}

// connect gives d its merge and a source for each object that scans read. If
// none has a time, the clock is a last source.
func (d *dataflow) connect(scans []*plan.Scan, origins []catalog.ID) {
	for _, scan := range scans {
		s := d.sourceOf(scan)
		if s == nil {
			s = &source{object: scan.Object, aside: scan.Aside}
			d.sources = append(d.sources, s)
		}
		s.columns = append(s.columns, scan.Ordinals...)
		slices.Sort(s.columns)
		s.columns = slices.Compact(s.columns)
	}
	clock := []catalog.ID{catalog.Arrival}
	if len(origins) == 0 {
		d.merge = merge.New(clock)
	} else {
		d.merge = merge.New(origins)
	}
	for _, s := range d.sources {
		if s.aside {
			s.input = d.merge.AddAside(s.types())
		} else {
			s.input = d.merge.Add(s.types(), originsOf(s.object))
		}
	}
	if len(origins) == 0 {
		d.sources = append(d.sources, &source{input: d.merge.Add(nil, clock)})
	}
}

func (d *dataflow) sourceOf(scan *plan.Scan) *source {
	for _, s := range d.sources {
		if s.object != nil && s.object.ID == scan.Object.ID && s.aside == scan.Aside {
			return s
		}
	}
	return nil
}

// setClock moves the time of a dataflow that has no other.
func (d *dataflow) setClock(p Progress) {
	if n := len(d.sources); n > 0 && d.sources[n-1].object == nil {
		d.sources[n-1].input.Advance(p)
	}
	for _, s := range d.stages {
		s.flow.setClock(p)
	}
}

// scanner gives one scan's columns of its source's rows.
type scanner struct {
	source  *source
	columns []int
	times   *vec.Vector // nil unless the scan has a Time
	out     vec.Batch
}

func newScanner(n *plan.Scan, s *source) *scanner {
	sc := &scanner{source: s, columns: s.places(n.Ordinals)}
	if n.Time.Used() {
		sc.times = vec.New(n.Time.Type)
	}
	return sc
}

func (s *scanner) Run([]*vec.Batch, op.Round) *vec.Batch {
	b := cmp.Or(s.source.given, s.source.input.Taken())
	s.out.Pick(&b.Chunk, s.columns)
	s.out.ShareMarks(b)
	if s.times != nil {
		for i := range s.times.Fresh(b.N) {
			s.times.Words[i] = vec.Micros(s.source.input.OwnTimes()[i])
		}
		s.out.Cols = append(s.out.Cols, s.times)
	}
	return &s.out
}

func (s *scanner) Steps(dst []vec.Stamp) []vec.Stamp { return s.out.AppendSteps(dst) }
