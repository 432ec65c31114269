package rank

import (
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// evaluator computes window functions over one sorted partition at a time.
type evaluator struct {
	*layout
	calls []*call
	// backward is set if no row's results depend on a later row, or on peers.
	backward bool
	// results has a column for each call. failures name rows of it.
	results  *vec.Chunk
	failures []expr.Failure

	// The partition is the rows of data that part names. Places count along part.
	data *vec.Chunk
	part []int32
	// groups has the place at which each group of peers starts, and then the end;
	// group has each place's group. Both are empty until they are needed.
	groups, group []int32
	gathered      *vec.Batch
	picked        []int32
}

// call is one window function. Its arguments are columns of the layout.
type call struct {
	plan.OverCall
	args       []int
	start, end bound
	aggregate  *aggregate
	// base is what turns a place into a row of the evaluator's results.
	base int
}

func newEvaluator(n *plan.Over, l *layout, c op.Config) *evaluator {
	e := &evaluator{layout: l, backward: true, gathered: vec.NewBatch(plan.Types(l.input))}
	e.results = vec.NewChunk(plan.Types(n.Columns()[len(l.input):]))
	for _, over := range n.Calls {
		call := &call{
			OverCall: over, args: l.places(plan.Guarded(over.Args, over.Filter)),
			start: newBound(over.Frame, over.Frame.Start, l, c), end: newBound(over.Frame, over.Frame.End, l, c),
		}
		call.end.after = 1
		if over.Func == plan.Aggregated {
			call.aggregate = newAggregate(over, l, c)
		}
		e.calls, e.backward = append(e.calls, call), e.backward && looksBack(over)
	}
	return e
}

func looksBack(c plan.OverCall) bool {
	switch c.Func {
	case plan.RowNumber:
		return true
	case plan.Lag:
		return len(c.Args) == 1 || c.Args[1].Op == expr.OpConst && c.Args[1].Value.Word >= 0
	case plan.Aggregated, plan.FirstValue, plan.LastValue, plan.NthValue:
		return c.Frame.Unit == plan.FrameRows && c.Frame.End.Kind <= plan.CurrentRow && c.Frame.Exclude <= plan.ExcludeCurrentRow
	}
	return false
}

func (e *evaluator) reset() {
	e.results.Reset()
	e.failures = e.failures[:0]
}

// evaluate appends the results of a partition's rows, from a place on.
func (e *evaluator) evaluate(data *vec.Chunk, part []int32, from int) {
	if from == len(part) {
		return
	}
	e.data, e.part, e.groups = data, part, e.groups[:0]
	for i, c := range e.calls {
		c.base = e.results.N - from
		switch out := e.results.Cols[i]; c.Func {
		case plan.RowNumber:
			for at := from; at < len(part); at++ {
				out.AppendWord(int64(at + 1))
			}
		case plan.Rank, plan.DenseRank, plan.PercentRank, plan.CumeDist:
			e.rank(c, out)
		case plan.Ntile:
			e.ntile(c, out)
		case plan.Lag, plan.Lead:
			e.shift(c, from, out)
		case plan.FirstValue, plan.LastValue, plan.NthValue:
			e.pick(c, from, out)
		case plan.Aggregated:
			e.aggregate(c, from, out)
		}
	}
	e.results.N += len(part) - from
}

func (e *evaluator) fail(c *call, at int, err *sqlerr.Error) {
	e.failures = append(e.failures, expr.Failure{Row: int32(c.base + at), Err: err})
}

// arg returns an argument's value at a place.
func (e *evaluator) arg(c *call, i, at int) types.Value {
	return e.data.Cols[c.args[i]].Value(int(e.part[at]))
}

func (e *evaluator) findPeers() {
	if len(e.groups) > 0 {
		return
	}
	e.group = e.group[:0]
	for at := 0; at < len(e.part); at = len(e.group) {
		for range e.order.run(e.data, e.part[at:]) {
			e.group = append(e.group, int32(len(e.groups)))
		}
		e.groups = append(e.groups, int32(at))
	}
	e.groups = append(e.groups, int32(len(e.part)))
}

func (e *evaluator) rank(c *call, out *vec.Vector) {
	e.findPeers()
	n := float64(len(e.part))
	for g, end := range e.groups[1:] {
		start := e.groups[g]
		v := types.IntValue(int64(start) + 1)
		switch c.Func {
		case plan.DenseRank:
			v = types.IntValue(int64(g) + 1)
		case plan.PercentRank:
			v = types.FloatValue(float64(start) / max(n-1, 1))
		case plan.CumeDist:
			v = types.FloatValue(float64(end) / n)
		}
		out.AppendCopies(v, int(end-start))
	}
}

var (
	errNtile    = sqlerr.New(sqlerr.InvalidArgumentForNtile, "argument of ntile must be greater than zero")
	errNthValue = sqlerr.New(sqlerr.InvalidArgumentForNthValue, "argument of nth_value must be greater than zero")
)

// ntile deals rows into as many buckets as the first row says, the larger first.
func (e *evaluator) ntile(c *call, out *vec.Vector) {
	n, buckets := len(e.part), e.arg(c, 0, 0)
	if buckets.Null || buckets.Word <= 0 {
		out.AppendCopies(types.Null, n)
		for at := 0; at < n && !buckets.Null; at++ {
			e.fail(c, at, errNtile)
		}
		return
	}
	count := min(int(buckets.Word), n)
	for bucket := range count {
		size := n / count
		if bucket < n%count {
			size++
		}
		out.AppendCopies(types.IntValue(int64(bucket+1)), size)
	}
}

// shift computes lag and lead.
func (e *evaluator) shift(c *call, from int, out *vec.Vector) {
	for at := from; at < len(e.part); at++ {
		by := types.IntValue(1)
		if len(c.args) > 1 {
			by = e.arg(c, 1, at)
		}
		other := at + int(by.Word)
		if c.Func == plan.Lag {
			other = at - int(by.Word)
		}
		switch {
		case !by.Null && other >= 0 && other < len(e.part):
			out.AppendRow(e.data.Cols[c.args[0]], int(e.part[other]))
		case !by.Null && len(c.args) > 2:
			out.Append(e.arg(c, 2, at))
		default:
			out.AppendNull()
		}
	}
}

// pick computes first_value, last_value and nth_value.
func (e *evaluator) pick(c *call, from int, out *vec.Vector) {
	e.openFrames(c)
	e.picked = e.picked[:0]
	for at := from; at < len(e.part); at++ {
		f, nth := e.frame(c, at), 1
		switch c.Func {
		case plan.LastValue:
			nth = f.len()
		case plan.NthValue:
			v := e.arg(c, 1, at)
			if nth = int(v.Word); !v.Null && nth <= 0 {
				e.fail(c, at, errNthValue)
			}
		}
		row := int32(none)
		if nth >= 1 && nth <= f.len() {
			row = e.part[f.at(nth-1)]
		}
		e.picked = append(e.picked, row)
	}
	out.AppendRows(e.data.Cols[c.args[0]], e.picked)
}
