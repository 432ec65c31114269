package rank

import (
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// stretch is the places from lo up to hi. hi is never below lo.
type stretch struct{ lo, hi int }

// frame is the places that a row sees: those before what is excluded, the row
// itself if only its ties are, and those after. From one row to the next, no end
// of any of the three moves back.
type frame [3]stretch

func (f frame) len() int { return f[0].hi - f[0].lo + f[1].hi - f[1].lo + f[2].hi - f[2].lo }

// at returns the frame's i-th place.
func (f frame) at(i int) int {
	for _, s := range f[:2] {
		if i < s.hi-s.lo {
			return s.lo + i
		}
		i -= s.hi - s.lo
	}
	return f[2].lo + i
}

// bound is one end of a call's frames.
type bound struct {
	kind plan.BoundKind
	// after is 1 for an end, which is the place after the frame's last.
	after int
	// offset counts rows or groups, and is negative if they precede.
	offset int
	// A RANGE bound with an offset has a program, and its values by place.
	program *expr.Program
	values  *vec.Vector
	place   int
}

func newBound(f plan.Frame, b plan.FrameBound, l *layout, c op.Config) bound {
	out := bound{kind: b.Kind}
	switch {
	case b.Offset == nil:
	case f.Unit == plan.FrameRange:
		out.program = expr.Compile(b.Offset, plan.IDs(l.input), c.Env)
	case b.Kind == plan.Preceding:
		out.offset = -rowCount(b.Offset, 0, c)
	default:
		out.offset = rowCount(b.Offset, 0, c)
	}
	return out
}

// openFrames prepares to give a call's frames, for places in increasing order.
func (e *evaluator) openFrames(c *call) {
	if c.Frame.Unit != plan.FrameRows || c.Frame.Exclude > plan.ExcludeCurrentRow {
		e.findPeers()
	}
	if c.start.program == nil && c.end.program == nil {
		return
	}
	e.gathered.Reset()
	e.narrow(&e.gathered.Chunk, e.data, e.part)
	e.gathered.MarkRest(vec.Initial, 1)
	for _, b := range [...]*bound{&c.start, &c.end} {
		if b.place = 0; b.program != nil {
			b.values, _ = b.program.Eval(e.gathered) // reach knows an overflow by its null
		}
	}
}

func (e *evaluator) frame(c *call, at int) frame {
	lo := e.place(c, &c.start, at)
	hi := max(e.place(c, &c.end, at), lo)
	clip := func(place int) int { return min(max(place, lo), hi) }
	switch c.Frame.Exclude {
	case plan.ExcludeNothing:
		return frame{{lo, hi}}
	case plan.ExcludeCurrentRow:
		return frame{{lo, clip(at)}, {}, {clip(at + 1), hi}}
	}
	g := e.group[at]
	f := frame{{lo, clip(int(e.groups[g]))}, {}, {clip(int(e.groups[g+1])), hi}}
	if c.Frame.Exclude == plan.ExcludeTies {
		f[1] = stretch{clip(at), clip(at + 1)}
	}
	return f
}

// place returns where a bound is for the row at a place.
func (e *evaluator) place(c *call, b *bound, at int) int {
	switch {
	case b.kind == plan.UnboundedPreceding:
		return 0
	case b.kind == plan.UnboundedFollowing:
		return len(e.part)
	case c.Frame.Unit == plan.FrameRows:
		return min(max(at+b.offset+b.after, 0), len(e.part))
	case b.program == nil:
		return int(e.groups[min(max(int(e.group[at])+b.offset+b.after, 0), len(e.groups)-1)])
	}
	for b.place < len(e.part) && e.reach(b, at) < b.after {
		b.place++
	}
	return b.place
}

// reach orders the key at b's place against b's value for the row at a place.
func (e *evaluator) reach(b *bound, at int) int {
	keys, direction := e.data.Cols[e.order.columns[0]], e.order.directions[0]
	row, current := int(e.part[b.place]), int(e.part[at])
	switch overflowed := b.values.IsNull(at) && !keys.IsNull(current); {
	case !overflowed:
		return direction.Compare(keys, row, b.values, at)
	case keys.IsNull(row):
		return direction.Compare(keys, row, keys, current)
	case b.kind == plan.Preceding:
		return 1
	}
	return -1
}
