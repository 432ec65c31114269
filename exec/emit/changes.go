package emit

import (
	"slices"

	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// changes emits what each step loses and gains, once rows that do both have
// cancelled: lost rows first, then gained ones, each in the query's order.
//
// State: changes that wait for a step at which the result speaks, and the counts
// of DIFFERENCE USING. Cost: a comparison or a hash for each row.
type changes struct {
	shape
	emit       plan.Emit
	pace       Pace
	held       *state.Queue
	difference *difference

	steps     []vec.Stamp
	restamped *vec.Batch
	netter    netter
	rows      []int32
	source    vec.Batch
	picked    *vec.Batch
	ops       *vec.Vector
	out       vec.Batch
}

func newChanges(n *plan.ToStream, s shape, pace Pace, ts []types.Type) *changes {
	c := &changes{
		shape: s, emit: n.Emit, pace: pace, held: state.NewQueue(ts),
		restamped: vec.NewBatch(ts), picked: vec.NewBatch(ts[:s.width]),
	}
	if n.Op.Used() {
		c.ops = vec.New(n.Op.Type)
	}
	if len(n.Difference) > 0 {
		c.difference = newDifference(plan.Places(n.Output, n.Difference), ts)
	}
	return c
}

func (c *changes) Run(in []*vec.Batch, r op.Round) *vec.Batch {
	b := c.release(c.project.Apply(in[0]), r)
	c.source.ShareMarks(b)
	c.source.Chunk = c.output(&b.Chunk)
	if (c.emit == plan.Istream || c.emit == plan.Net) && c.difference == nil && len(c.order) == 0 &&
		!slices.Contains(b.Sign, -1) {
		return &c.source
	}
	c.choose(b)
	c.picked.Select(&c.source, c.rows)
	if c.emit == plan.Net {
		return c.picked
	}
	c.out.ShareMarks(c.picked)
	c.out.Cols = c.out.Cols[:0]
	if c.ops != nil {
		c.out.Cols = append(c.out.Cols, c.signsAsText())
	}
	c.out.Cols = append(c.out.Cols, c.picked.Cols...)
	for i := range c.picked.Sign {
		c.picked.Sign[i] = 1
	}
	return &c.out
}

// choose sets rows to those of b that are emitted, in order.
func (c *changes) choose(b *vec.Batch) {
	c.rows = c.rows[:0]
	if c.difference != nil {
		c.difference.begin(&b.Chunk)
		defer c.difference.end()
	}
	n := &c.netter
	n.digest(&c.source)
	for lo, hi := 0, 0; lo < b.N; lo = hi {
		if c.difference == nil {
			if lo = c.choosePlain(b, lo); lo == b.N {
				break
			}
		}
		hi = b.StepEnd(lo)
		n.net(&c.source.Chunk, b.Sign, lo, hi)
		if c.difference != nil {
			n.gained = c.difference.step(n.lost, n.gained)
		}
		if c.emit != plan.Istream {
			c.sort(&b.Chunk, n.lost)
			c.rows = append(c.rows, n.lost...)
		}
		if c.emit != plan.Dstream {
			c.sort(&b.Chunk, n.gained)
			c.rows = append(c.rows, n.gained...)
		}
	}
}

// choosePlain takes, from lo on, the steps that need neither netting nor sorting:
// one row, or a row that leaves and a different one that enters. It returns where
// it stopped.
func (c *changes) choosePlain(b *vec.Batch, lo int) int {
	times, rows, n := b.Time[:b.N], slices.Grow(c.rows, b.N-lo), len(c.rows)
	steps, signs, digests := b.Step[:len(times)], b.Sign[:len(times)], c.netter.digests[:len(times)]
	joins := func(i int) bool { return i < len(times) && times[i] == times[i-1] && steps[i] == steps[i-1] }
	// By sign plus one: whether such a row is emitted.
	emitted := [3]int{0: int(funcs.Bit(c.emit != plan.Istream)), 2: int(funcs.Bit(c.emit != plan.Dstream))}
	rows = rows[:cap(rows)]
	for ; lo < len(times); lo++ {
		if joins(lo + 1) {
			if signs[lo] >= signs[lo+1] || digests[lo] == digests[lo+1] || joins(lo+2) {
				break
			}
			rows[n] = int32(lo)
			n, lo = n+emitted[0], lo+1
		}
		rows[n] = int32(lo)
		n += emitted[signs[lo]+1]
	}
	c.rows = rows[:n]
	return lo
}

func (c *changes) signsAsText() *vec.Vector {
	plus, minus := vec.Short([]byte("+")), vec.Short([]byte("-"))
	words := c.ops.Fresh(c.picked.N)
	for i, sign := range c.picked.Sign {
		if words[i] = plus; sign < 0 {
			words[i] = minus
		}
	}
	return c.ops
}

// release returns the changes that are due, each moved to the first step at or
// after its own at which the result speaks, and holds the rest. A stream's
// result counts as empty before its first step; a view's is shown at once.
func (c *changes) release(b *vec.Batch, r op.Round) *vec.Batch {
	if c.emit == plan.Net && r.Through == vec.Initial {
		return b
	}
	early := c.emit != plan.Net && b.N > 0 && b.Time[0] == vec.Dawn
	if c.held.Len() == 0 && !early && !c.pace.Slides {
		var evaluates bool
		if c.steps, evaluates = c.pace.evaluates(c.steps); !evaluates {
			return b
		}
	}
	c.steps = c.pace.steps(c.steps, r)
	if c.held.Len() == 0 && onSteps(b, c.steps) {
		return b
	}
	c.held.Push(b, 0, b.N)
	waiting, due := c.held.Rows(), c.restamped
	due.Reset()
	for _, s := range c.steps {
		end := due.N
		for end < waiting.N && !s.Before(waiting.Stamp(end)) {
			end++
		}
		due.AppendRange(&waiting.Chunk, due.N, end)
		for _, sign := range waiting.Sign[len(due.Sign):end] {
			due.Mark(s, sign)
		}
	}
	if !c.pace.Slides && len(c.steps) > 0 {
		due.AppendChanges(waiting, due.N, waiting.N)
	}
	c.held.Pop(due.N)
	return due
}

// onSteps reports whether each row of b is in one of steps.
func onSteps(b *vec.Batch, steps []vec.Stamp) bool {
	for i := 0; i < b.N; i = b.StepEnd(i) {
		at, found := slices.BinarySearchFunc(steps, b.Stamp(i), vec.Stamp.Compare)
		if !found {
			return false
		}
		steps = steps[at+1:]
	}
	return true
}

func (c *changes) Size() (rows, bytes int) {
	rows, bytes = c.held.Len(), c.held.Size()
	if d := c.difference; d != nil {
		rows, bytes = rows+d.keys.Len(), bytes+d.keys.Size()+8*len(d.counts)
	}
	return rows, bytes
}

func (c *changes) Snapshot(w *snap.Writer) {
	c.held.Snapshot(w)
	if c.difference != nil {
		c.difference.snapshot(w)
	}
}

func (c *changes) Restore(r *snap.Reader) {
	c.held.Restore(r)
	if c.difference != nil {
		c.difference.restore(r)
	}
}
