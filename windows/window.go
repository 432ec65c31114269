package windows

import (
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Config is what a window needs to know of its query.
type Config struct {
	Spec
	// Columns are the types of the rows that it holds, Keys those of its
	// partition, and On that of its ON column.
	Columns, Keys []types.Type
	On            types.Type
	// Time is the type of element_time, and so of a session's bounds.
	Time types.Type
	// Clocked is set if the events run on arrival time, where an instant's ticks
	// come before its events. A CLOSED RIGHT window is then evaluated at step 0
	// of its boundary, and the events of that instant fall in the next one.
	Clocked bool
	// Bounded is set if the query reads window_start or window_end. A calendar
	// window then marks every period after its first event, even an empty one,
	// and a session window adds the two as last columns of each row.
	Bounded bool
	// Forget is set if the reader of a calendar window starts afresh at each of
	// its marks. The window then keeps no rows, and retracts none. An Unbounded
	// window keeps none either: it would need them only for Contents. A Slid one, which
	// must then tumble, drops its rows once it has shown them, and retracts none.
	Forget bool
	// Shared is set if other queries may have the same window for a long time. One
	// whose rows leave in the order they came then keeps most of them in common.
	Shared bool
}

// Events is what arrives at a window in one round.
type Events struct {
	// Times has the time of every event, even one that the query's filter kept
	// out of Rows: it still makes a slid window hold events, and starts a period.
	// Steps has their steps, which only a Calendar window reads.
	Times, Steps []int64
	// Rows are the events that enter. Only Range, Slid, Calendar and Unbounded
	// windows are given fewer than Times has. A Slid window may be given partial
	// aggregates in place of events: each is timed within its pane, and comes in
	// the round that ends the pane.
	Rows *vec.Batch
	// Keys and On have the partition and the ON column of each of Rows.
	Keys *vec.Chunk
	On   *vec.Vector
}

// Mark is a step at which a window was evaluated or began a new period.
type Mark struct {
	At vec.Stamp
	// Start and End are window_start and window_end from that step on, in
	// nanoseconds. A count window has none.
	Start, End int64
}

// Window holds the events that a query can see.
type Window interface {
	// Advance takes events, and runs every step up to and including through,
	// which never goes back. It returns the rows that left and entered, in step
	// order, and the marks of a window that slides or follows the calendar. In a
	// step, rows leave oldest first, then enter oldest first. Both results are
	// good until the next call.
	Advance(in Events, through vec.Stamp) (*vec.Batch, []Mark)
	// Due returns the next step at which the window may change by itself.
	Due() (vec.Stamp, bool)
	// Horizon returns the time up to which one Advance may go without giving
	// very many rows or marks, if no event comes before next. It is at least
	// the time of Due, or next if that is earlier; vec.Never means no limit.
	Horizon(next int64) int64
	// Pending returns the time to which a window must still run after its stream
	// has closed: the next evaluation that holds events, or a session's end.
	Pending() (int64, bool)
	// Contents returns the rows that the window shows, in event order.
	Contents() *vec.Chunk
	// Size returns how many rows and bytes the window keeps.
	Size() (rows, bytes int)
	// Snapshot writes the window's state, and Restore reads it into a new one.
	Snapshot(w *snap.Writer)
	Restore(r *snap.Reader)
}

// New returns an empty window.
func New(c Config) Window {
	switch c.Kind {
	case Range:
		return &rangeWindow{fifo: newFIFO(c), size: c.Range, clocked: c.Clocked}
	case Slid:
		return &slidWindow{fifo: newFIFO(c), schedule: newSchedule(c), forget: c.Forget}
	case Rows:
		if len(c.Keys) == 0 && c.RowSlide == 0 {
			return &lastRowsWindow{fifo: newFIFO(c), n: c.Rows}
		}
		return &rowsWindow{partitions: newPartitions(c), n: c.Rows, slide: c.RowSlide}
	case RowsRange:
		return &rowsRangeWindow{partitions: newPartitions(c), n: c.Rows, size: c.Range}
	case RowsSlid:
		return &rowsSlidWindow{partitions: newPartitions(c), schedule: newSchedule(c), n: c.Rows, firstWaiting: none}
	case Calendar:
		return &calendarWindow{periodRows: newPeriodRows(c), everyPeriod: c.Bounded}
	case RangeOn:
		return newRangeOn(c)
	case CalendarOn:
		return &calendarOnWindow{periodRows: newPeriodRows(c), unit: unitOf(c)}
	case Session:
		return newSession(c)
	}
	return &unboundedWindow{fifo: newFIFO(c), forget: c.Forget}
}

// untimed is the part of a Window that only events change.
type untimed struct{}

func (untimed) Due() (vec.Stamp, bool) { return vec.Stamp{}, false }
func (untimed) Horizon(int64) int64    { return vec.Never }
func (untimed) Pending() (int64, bool) { return 0, false }
