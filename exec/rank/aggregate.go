package rank

import (
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/aggs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// aggregate slides one accumulator along a partition. Each row enters and
// leaves it at most three times, however large the frames.
type aggregate struct {
	accumulator *aggs.Accumulator
	// filter is a column of the layout, or none.
	filter int
	// changes wait to be applied; rows are theirs. If the accumulator must be
	// told the order of its rows, places is its last argument.
	changes aggs.Changes
	rows    []int32
	places  *vec.Vector
	// distinct has a result for each run of rows with one frame.
	distinct aggs.Results
}

func newAggregate(c plan.OverCall, l *layout, config op.Config) *aggregate {
	a := &aggregate{filter: none, distinct: aggs.Results{Values: vec.New(c.Type)}, places: vec.New(types.Int8)}
	if c.Filter != nil {
		a.filter = l.place(c.Filter)
	}
	for _, arg := range c.Args {
		a.changes.Args = append(a.changes.Args, vec.New(arg.Type))
	}
	spec := aggs.Spec{Func: c.Agg, Leaving: aggs.InOrder, Env: config.Env}
	switch {
	case c.Frame.Exclude != plan.ExcludeNothing:
		if spec.Leaving = aggs.AnyOrder; c.Agg.Ordered {
			spec.Order, a.changes.Args = []aggs.SortKey{{Type: types.Int8}}, append(a.changes.Args, a.places)
		}
	case c.Frame.Start.Kind == plan.UnboundedPreceding:
		spec.Leaving = aggs.Never
	}
	a.accumulator = aggs.New(spec)
	return a
}

func (e *evaluator) aggregate(c *call, from int, out *vec.Vector) {
	a := c.aggregate
	a.accumulator.Reset()
	a.accumulator.Grow(1)
	a.distinct.Values.Reset()
	a.distinct.Failures = a.distinct.Failures[:0]
	e.openFrames(c)
	e.picked = e.picked[:0]
	var held frame
	result := int32(none)
	for at := from; at < len(e.part) && (!c.Type.IsBytes() || a.distinct.Values.Size() <= maxResults); at++ {
		if f := e.frame(c, at); f != held || at == from {
			e.slide(c, held, f)
			held = f
			result++
		}
		e.picked = append(e.picked, result)
	}
	if e.flush(c); a.tooLarge(e.picked) {
		for at := from; at < len(e.part); at++ {
			out.AppendNull()
			e.fail(c, at, errResults)
		}
		return
	}
	out.AppendRows(a.distinct.Values, e.picked)
	at := 0
	for _, f := range a.distinct.Failures {
		for ; at < len(e.picked) && e.picked[at] <= f.Row; at++ {
			if e.picked[at] == f.Row {
				e.fail(c, from+at, f.Err)
			}
		}
	}
}

// maxResults bounds a partition's results, which for array_agg and its like grow with the square of its rows.
const maxResults = 1 << 29

var errResults = sqlerr.New(sqlerr.ProgramLimitExceeded, "the results of a window function exceed 512 MiB for one partition").
	WithHint("Use a narrower frame, or GROUP BY.")

func (a *aggregate) tooLarge(picked []int32) bool {
	values, size := a.distinct.Values, 0
	if !values.Type.IsBytes() {
		return false
	}
	for _, row := range picked {
		size += len(values.Bytes(int(row)))
	}
	return max(size, values.Size()) > maxResults
}

// slide takes the accumulator from one frame to the next, and asks for its result.
func (e *evaluator) slide(c *call, from, to frame) {
	for i, s := range from {
		e.change(c, s.lo, min(s.hi, to[i].lo), -1)
	}
	for i, s := range to {
		e.change(c, max(from[i].hi, s.lo), s.hi, 1)
	}
	a := c.aggregate
	if last := len(a.rows) - 1; last < 0 || a.changes.Marks[last] {
		a.add(e.part[0], 0, 0)
	}
	a.changes.Marks[len(a.rows)-1] = true
}

func (e *evaluator) change(c *call, lo, hi int, sign int8) {
	a := c.aggregate
	for at := lo; at < hi; at++ {
		if len(a.rows) >= vec.ChunkRows {
			e.flush(c)
		}
		if row := e.part[at]; a.filter == none || e.data.Cols[a.filter].Words[row] != 0 {
			a.add(row, at, sign)
		}
	}
}

func (a *aggregate) add(row int32, at int, sign int8) {
	a.rows = append(a.rows, row)
	a.places.AppendWord(int64(at))
	a.changes.Signs, a.changes.Marks = append(a.changes.Signs, sign), append(a.changes.Marks, false)
}

func (e *evaluator) flush(c *call) {
	a := c.aggregate
	for i, column := range c.args {
		a.changes.Args[i].Gather(e.data.Cols[column], a.rows)
	}
	a.changes.Slots = vec.Extended(a.changes.Slots[:0], len(a.rows))
	a.accumulator.Update(a.changes, &a.distinct)
	a.rows, a.changes.Signs, a.changes.Marks = a.rows[:0], a.changes.Signs[:0], a.changes.Marks[:0]
	a.places.Reset()
}
