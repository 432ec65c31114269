package rank

import (
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// overOnce is a one-shot Over. Its result is sorted by partition, then by order.
//
// State: every row. Cost: a sort, then O(1) for each row and call; O(log n) for
// an aggregate whose frame has an exclusion.
type overOnce struct {
	*evaluator
	sorted *sorted
	names  []string
	config op.Config
	// ready are the rows that have results, of which the first given have gone out.
	ready []int32
	given int
	out   *vec.Batch
}

func newOverOnce(n *plan.Over, e *evaluator, c op.Config) *overOnce {
	return &overOnce{
		evaluator: e, sorted: newSorted(e.layout, span{to: endless}, c),
		names: plan.Names(n.Columns()), config: c, out: vec.NewBatch(plan.Types(n.Columns())),
	}
}

// Run implements op.Operator.
func (o *overOnce) Run(in []*vec.Batch, r op.Round) *vec.Batch {
	o.sorted.take(in[0], r)
	return o.out
}

// Size returns the rows that it keeps, and their bytes.
func (o *overOnce) Size() (rows, bytes int) { return o.sorted.Size() }

// More implements op.Paged.
func (o *overOnce) More() *vec.Batch {
	if o.given == len(o.ready) {
		o.prepare()
	}
	if len(o.ready) == 0 {
		return nil
	}
	lo, hi := o.given, min(o.given+vec.ChunkRows, len(o.ready))
	o.given = hi
	o.out.Reset()
	o.narrow(&o.out.Chunk, o.sorted.rows, o.ready[lo:hi])
	for i, v := range o.results.Cols {
		o.out.Cols[len(o.input)+i].AppendRange(v, lo, hi)
	}
	o.out.MarkRest(vec.Initial, 1)
	for i, f := range o.failures {
		if int(f.Row) >= lo && int(f.Row) < hi {
			o.failures[i].Row -= int32(lo)
			o.config.Reject(o.out, o.names, o.failures[i:i+1])
			o.failures = nil
			break
		}
	}
	return o.out
}

// prepare evaluates whole partitions, until they fill a page.
func (o *overOnce) prepare() {
	o.reset()
	rows, rest := o.sorted.rows, o.sorted.result
	for len(rest) > 0 && o.results.N < vec.ChunkRows {
		n := o.partition.run(rows, rest)
		o.evaluate(rows, rest[:n], 0)
		rest = rest[n:]
	}
	o.ready, o.given, o.sorted.result = o.sorted.result[:o.results.N], 0, rest
}
