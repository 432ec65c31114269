package deliver

import (
	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/engine/core/order"
	"github.com/freshet-sql/freshet/internal/vec"
)

// cutter finds where the next batch ends. It looks at each row once, however long the
// batch takes to fill.
type cutter struct {
	connectors.Batching
	// The rows from first up to end belong to the batch. It is complete if the next does not.
	first, end int64
	complete   bool
	// window is the start of its window, came the clock at its first row, and last the
	// step of its last.
	window, came int64
	last         vec.Stamp
}

// extend takes in the rows that have come since it last looked.
func (c *cutter) extend(b flow.Backlog) error {
	if c.first != b.Next {
		*c = cutter{Batching: c.Batching, first: b.Next, end: b.Next}
	}
	var clocks []int64
	for reader := b.Rows.From(c.end, nil); !c.complete; {
		rows, err := reader.Next()
		if rows == nil {
			return err
		}
		clocks = reader.Positions(clocks)
		for i := 0; i < rows.N && !c.complete; i++ {
			c.take(rows.Stamp(i), clocks[i])
		}
	}
	return nil
}

func (c *cutter) take(step vec.Stamp, clock int64) {
	switch {
	case c.end == c.first:
		c.window, c.came = c.windowOf(step.Time), clock
	case c.windowOf(step.Time) != c.window,
		c.Interval > 0 && clock >= c.deadline(),
		c.full() && (!c.WholeSteps || step != c.last):
		c.complete = true
		return
	}
	c.end, c.last = c.end+1, step
}

func (c *cutter) windowOf(t int64) int64 {
	if c.Window == 0 {
		return 0
	}
	return t - (t%c.Window+c.Window)%c.Window
}

func (c *cutter) full() bool { return c.end-c.first >= c.Rows }

func (c *cutter) deadline() int64 {
	if c.Interval == vec.Never {
		return vec.Never
	}
	return order.Later(c.came, c.Interval)
}

func (c *cutter) windowEnd() int64 {
	if c.Window == 0 {
		return vec.Never
	}
	return order.Later(c.window, c.Window)
}

// due reports whether a batch that has rows should wait no longer.
func (c *cutter) due(b flow.Backlog) bool {
	return c.complete || c.full() || b.Closed || b.Clock >= c.deadline() || b.Time >= c.windowEnd()
}

// wake returns the next time at which the clock alone could make the batch due.
func (c *cutter) wake(b flow.Backlog) int64 {
	switch {
	case c.end == c.first:
		return vec.Never
	case b.Clock < c.windowEnd():
		return min(c.deadline(), c.windowEnd())
	}
	return c.deadline()
}

// time returns connectors.Delivery.Time.
func (c *cutter) time() int64 {
	if c.Window == 0 {
		return c.came
	}
	return c.window
}
