package streamjoin

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// gate passes left events while the last right event of their key met a condition.
//
// State: the keys whose gate is open. Cost: one hash lookup for each event.
type gate struct {
	inputs  [2]*input
	lockout int64
	keys    *state.Keys
	doors   []door // by key
	opened  int64

	slots, found, passed []int32
	out                  *vec.Batch
	// verdicts is set if every event is given, with whether it passed.
	verdicts *vec.Vector
}

type door struct {
	// number counts the openings of all doors up to this one's, and is 0 if it is shut.
	number int64
	since  int64
	// known is set while the key is in use.
	known bool
}

func newGate(n *plan.StreamJoin, c op.Config) *gate {
	r := newInput(n, right, n.Cond, c)
	g := &gate{
		inputs: [2]*input{newInput(n, left, nil, c), r}, lockout: n.Lockout,
		keys: state.NewKeys(r.keyTypes()), out: vec.NewBatch(plan.Types(n.Columns())),
	}
	if n.Passed.Used() {
		g.verdicts = vec.New(n.Passed.Type)
	}
	return g
}

func (g *gate) Run(in []*vec.Batch, _ op.Round) *vec.Batch {
	l, r := g.inputs[left].Apply(in[left]), g.inputs[right].Apply(in[right])
	g.slots = g.keys.Assign(g.inputs[right].keysOf(&r.Chunk), g.slots)
	g.doors = vec.Extended(g.doors, g.keys.Cap())
	keys := g.inputs[left].keysOf(&l.Chunk)
	g.found, g.passed = g.inputs[left].strikeNulls(keys, g.keys.Find(keys, g.found)), g.passed[:0]
	next := 0
	for i, slot := range g.found {
		next = g.control(r, next, l.Stamp(i))
		if slot != none && g.doors[slot].number > 0 && uint64(l.Time[i]-g.doors[slot].since) >= uint64(g.lockout) {
			g.passed = append(g.passed, int32(i))
		}
	}
	g.control(r, next, vec.EndOf(vec.Never))
	for _, slot := range g.slots {
		if d := &g.doors[slot]; d.known && d.number == 0 {
			d.known = false
			g.keys.Free(slot)
		}
	}
	if g.verdicts != nil {
		return g.withVerdicts(l)
	}
	g.out.Select(l, g.passed)
	return g.out
}

func (g *gate) withVerdicts(l *vec.Batch) *vec.Batch {
	g.verdicts.Words = vec.Extended(g.verdicts.Words[:0], l.N)
	for _, row := range g.passed {
		g.verdicts.Words[row] = 1
	}
	g.out.ShareMarks(l)
	g.out.Cols = append(append(g.out.Cols[:0], l.Cols[:g.inputs[left].width]...), g.verdicts)
	return g.out
}

// control applies the right events from next on, up to a step, and returns where it stopped.
func (g *gate) control(r *vec.Batch, next int, through vec.Stamp) int {
	for holds := r.Cols[len(r.Cols)-1].Words; comesBy(r, next, through); next++ {
		switch d := &g.doors[g.slots[next]]; {
		case holds[next] == 0:
			*d = door{known: true}
		case d.number == 0:
			g.open(d, r.Time[next])
		}
	}
	return next
}

func (g *gate) open(d *door, time int64) {
	g.opened++
	*d = door{number: g.opened, since: time, known: true}
}

func (g *gate) Size() (rows, bytes int) {
	if g.keys.Len() == 0 {
		return 0, 0
	}
	return g.keys.Len(), g.keys.Size() + 24*len(g.doors)
}

func (g *gate) Snapshot(w *snap.Writer) {
	var open []int32
	for slot, d := range g.doors {
		if d.known {
			open = append(open, int32(slot))
		}
	}
	slices.SortFunc(open, func(a, b int32) int { return cmp.Compare(g.doors[a].number, g.doors[b].number) })
	w.Rows(g.keys.Rows(), open)
	for _, slot := range open {
		w.Int(g.doors[slot].since)
	}
}

func (g *gate) Restore(r *snap.Reader) {
	g.keys.Assign(r.Chunk(g.keys.Rows().Types()), nil)
	g.doors = make([]door, g.keys.Cap())
	for slot := range g.doors {
		g.open(&g.doors[slot], r.Int())
	}
}
