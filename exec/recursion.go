package exec

import (
	"maps"

	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// recursion gives the rows of a plan.Recursion as they come, so a LIMIT can end one
// that would not end.
//
// State: two rounds' rows, and for UNION without ALL every row.
// Cost: each round builds the step's operators anew, and reads its tables again.
type recursion struct {
	result *Result
	node   *plan.Recursion
	// previous is what each plan.Previous in the step reads.
	previous map[int]*vec.Chunk
	seen     *state.Keys
	slots    []int32

	// These belong to the round that is running.
	rows    cursor
	given   *vec.Chunk
	closers []func()

	page  vec.Chunk
	marks marker
}

func (r *Result) recursionCursor(n *plan.Recursion) (cursor, error) {
	c := &recursion{result: r, node: n, previous: map[int]*vec.Chunk{}}
	maps.Copy(c.previous, r.previous)
	if n.Distinct {
		c.seen = state.NewKeys(plan.Types(n.Cols))
	}
	r.closers = append(r.closers, c.close)
	stats := r.track(n, nil)
	return func() (*vec.Batch, error) {
		b, err := c.next()
		if b != nil {
			stats.rows += int64(b.N)
		}
		return b, err
	}, c.begin(n.Start)
}

// begin starts a round. What it opens is let go at its end, and not the query's.
func (c *recursion) begin(n plan.Node) (err error) {
	c.close()
	r := c.result
	closers, previous := r.closers, r.previous
	r.closers, r.previous = nil, c.previous
	c.rows, err = r.cursor(n)
	c.closers, r.closers, r.previous = r.closers, closers, previous
	c.given = vec.NewChunk(plan.Types(c.node.Cols))
	return err
}

func (c *recursion) close() {
	for _, f := range c.closers {
		f()
	}
	c.closers = nil
}

func (c *recursion) next() (*vec.Batch, error) {
	for {
		b, err := c.rows()
		switch {
		case err != nil:
			return nil, err
		case b != nil:
			from := c.given.N
			c.given.AppendRows(&b.Chunk, c.fresh(&b.Chunk))
			c.page.View(c.given, from, c.given.N)
			return c.marks.mark(&c.page), c.result.err()
		case c.given.N == 0:
			return nil, nil
		}
		c.previous[c.node.ID] = c.given
		if err := c.begin(c.node.Step); err != nil {
			return nil, err
		}
	}
}

// fresh returns the places of the rows that are to be given.
func (c *recursion) fresh(rows *vec.Chunk) []int32 {
	var known int32
	if c.seen != nil {
		known = int32(c.seen.Len())
		c.slots = c.seen.Assign(rows, c.slots)
	}
	places := make([]int32, 0, rows.N)
	for i := range int32(rows.N) {
		// No slot is ever freed, so a new row has the next one.
		if c.seen == nil || c.slots[i] == known {
			places, known = append(places, i), known+1
		}
	}
	return places
}

// chunkCursor gives rows that are already there, in pages.
func chunkCursor(rows *vec.Chunk) cursor {
	var (
		at    int
		page  vec.Chunk
		marks marker
	)
	return func() (*vec.Batch, error) {
		if at == rows.N {
			return nil, nil
		}
		page.View(rows, at, min(at+vec.ChunkRows, rows.N))
		at += page.N
		return marks.mark(&page), nil
	}
}
