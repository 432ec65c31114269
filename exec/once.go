package exec

import (
	"context"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/windows"
)

// Result is the rows of a one-shot query, computed as they are asked for.
type Result struct {
	*builder
	ctx     context.Context
	store   Store
	present *present
	root    cursor
	closers []func()
	// shared has the rows of each plan.Shared that has run.
	shared map[expr.ColumnID]*vec.Chunk
	// previous has the last round of each recursion whose step is being built.
	previous map[int]*vec.Chunk
}

// cursor gives the rows of a plan node, good until the next call; nil is the end.
type cursor func() (*vec.Batch, error)

// Once starts a one-shot plan. The caller must close the result.
func Once(ctx context.Context, p *plan.Plan, o Options, s Store) (*Result, error) {
	r := &Result{builder: newBuilder(p.Root, o), ctx: ctx, store: s}
	r.meter = o.Budget.Meter()
	if caches, ok := s.(Caches); ok {
		r.lookUp = func(o *catalog.Object, q Question) (*vec.Chunk, error) { return caches.LookUp(ctx, o, q) }
	}
	var err error
	if r.present, err = r.openPresent(p.Root); err == nil {
		r.root, err = r.cursor(p.Root)
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// Next returns more rows, good until the next call, or nil at the end.
func (r *Result) Next() (*vec.Chunk, error) {
	for {
		b, err := r.root()
		if b == nil || err != nil {
			return nil, err
		}
		if b.N > 0 {
			return &b.Chunk, nil
		}
	}
}

// Close lets go of what the query reads.
func (r *Result) Close() {
	for _, c := range r.closers {
		c()
	}
	r.closers = nil
	r.meter.Release()
}

func (r *Result) err() error {
	if r.failure != nil {
		return r.failure
	}
	if err := r.ctx.Err(); err != nil {
		return err
	}
	return r.weigh()
}

func (r *Result) cursor(n plan.Node) (cursor, error) {
	switch n := n.(type) {
	case *plan.Shared:
		return r.sharedCursor(n)
	case *plan.Scan:
		return r.scanCursor(n)
	case *plan.Window:
		if n.Spec.Kind != windows.Unbounded || !r.shardable(n.Input) || len(r.present.pacing(n)) > 0 {
			return r.windowCursor(n)
		}
	case *plan.ToStream:
		return r.shardedCursor(n)
	case *plan.Recursion:
		return r.recursionCursor(n)
	case *plan.Previous:
		rows := r.previous[n.Recursion]
		r.track(n, nil).rows += int64(rows.N)
		return chunkCursor(rows), nil
	}
	c := &operatorCursor{result: r}
	for i, input := range plan.InputsOf(n) {
		rows, err := r.cursor(input)
		if err != nil {
			return nil, err
		}
		c.feeds = append(c.feeds, feed{input: i, rows: rows})
		c.none = append(c.none, vec.NewBatch(plan.Types(input.Columns())))
	}
	if _, union := n.(*plan.Union); !union {
		slices.Reverse(c.feeds)
	}
	var err error
	if c.op, err = r.operator(n, r.strict(true)); err != nil {
		return nil, err
	}
	c.stats = r.track(n, c.op)
	return c.next, nil
}

func (r *Result) scanCursor(n *plan.Scan) (cursor, error) {
	reader, err := r.store.Open(n.Object, n.Ordinals, vec.Dawn)
	if err != nil {
		return nil, err
	}
	r.closers = append(r.closers, reader.Close)
	stats, marks := r.track(n, nil), new(marker)
	return func() (*vec.Batch, error) {
		b, err := reader.Next()
		if b == nil || err != nil {
			return nil, err
		}
		stats.rows += int64(b.N)
		return marks.mark(&b.Chunk), r.err()
	}, nil
}

// marker makes batches of chunks whose rows all enter in the one step.
type marker struct {
	marks, out vec.Batch
}

func (m *marker) mark(c *vec.Chunk) *vec.Batch {
	m.marks.N = max(m.marks.N, c.N)
	m.marks.MarkRest(vec.Initial, 1)
	m.out = vec.Batch{Chunk: *c, Time: m.marks.Time[:c.N], Step: m.marks.Step[:c.N], Sign: m.marks.Sign[:c.N]}
	return &m.out
}

// operatorCursor feeds an operator its inputs, one after the other.
type operatorCursor struct {
	result   *Result
	op       op.Operator
	stats    *stats
	feeds    []feed // those not yet at their end
	none, in []*vec.Batch
	started  bool
	finished bool
}

type feed struct {
	input int
	rows  cursor
}

func (c *operatorCursor) next() (*vec.Batch, error) {
	for {
		b, err := c.advance()
		if err == nil {
			err = c.result.err()
		}
		if b == nil || err != nil {
			return nil, err
		}
		if c.stats.rows += int64(b.N); b.N > 0 {
			return b, nil
		}
	}
}

// advance returns the operator's next output, perhaps empty, or nil at the end.
func (c *operatorCursor) advance() (*vec.Batch, error) {
	if paged, ok := c.op.(op.Paged); ok && c.started {
		if b := paged.More(); b != nil {
			return b, nil
		}
	}
	if c.finished {
		return nil, nil
	}
	if s, ok := c.op.(op.Sated); ok && s.Sated() {
		c.feeds = nil
	}
	c.in, c.started = append(c.in[:0], c.none...), true
	for ; len(c.feeds) > 0; c.feeds = c.feeds[1:] {
		b, err := c.feeds[0].rows()
		if err != nil {
			return nil, err
		}
		if b != nil {
			c.in[c.feeds[0].input] = b
			return c.op.Run(c.in, op.Round{Through: vec.Initial, Partial: true}), nil
		}
	}
	c.finished = true
	return c.op.Run(c.in, op.Round{Through: vec.Initial}), nil
}
