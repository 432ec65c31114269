package core

import (
	"context"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/engine/core/order"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/internal/vec"
)

// The clock moves in whole microseconds, so a timestamp shows an arrival time exactly.
const tick = int64(time.Microsecond)

var manualStart = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC).UnixNano()

// Nanos returns the time of a timestamp.
func Nanos(micros int64) (int64, error) { return order.Nanos(micros, tick) }

func wallClock() int64 { return time.Now().UnixMicro() * tick }

// Now returns the server's time, in nanoseconds since the Unix epoch.
func (c *Core) Now() int64 {
	if c.options.ManualClock {
		return c.clock.Load()
	}
	return max(c.clock.Load(), wallClock())
}

// stamp returns an empty entry. The real clock moves with each, even if the wall
// clock has not, and so finishes the instant of the one before.
func (c *Core) stamp() *journal.Entry {
	if c.options.ManualClock {
		return c.blank(max(c.state.Clock(), manualStart))
	}
	return c.blank(max(c.state.Clock()+tick, wallClock()))
}

// passTime logs that the real clock has moved. Writes move it too, but leave idle
// frontiers alone, so that an event is never made late by its own commit.
func (c *Core) passTime() error {
	if c.options.ManualClock {
		return nil
	}
	e := c.stamp()
	e.Frontiers = c.state.AppendIdleMoves(e.Frontiers, e.Clock)
	owed, bare := c.owed, len(e.Frontiers) == 0
	position := c.state.Position()
	err := c.commit(e)
	if bare && c.state.Position() == position+1 {
		c.owed = owed // a restart finds the time again, so a reader need not wait for the disk
	}
	return err
}

// setTimer makes the real clock move when something is next due.
func (c *Core) setTimer() {
	if c.options.ManualClock {
		return
	}
	if due := c.state.Wake(); due < c.wakeAt {
		c.wakeAt = due
		c.sleep(time.Duration(due - wallClock()))
	}
}

// minSleep keeps a window that is due every few nanoseconds from taking a core.
const minSleep = 200 * time.Microsecond

func (c *Core) sleep(d time.Duration) {
	if d = max(d, minSleep); c.timer == nil {
		c.timer = time.AfterFunc(d, c.wake)
	} else {
		c.timer.Reset(d)
	}
}

func (c *Core) wake() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.wakeAt = vec.Never; !c.closed && c.state.Lost() == nil && c.passTime() != nil {
		c.sleep(time.Second) // the log may take entries again later
	}
}

// AdvanceClock moves the manual clock to a time, and runs all that is due by then.
func (c *Core) AdvanceClock(to int64) error {
	return c.advanceClock(func(int64) (int64, error) { return to, nil })
}

// AdvanceClockBy moves the manual clock by an interval, in UTC.
func (c *Core) AdvanceClockBy(iv datetime.Interval) error {
	return c.advanceClock(func(now int64) (int64, error) {
		micros, err := datetime.AddInterval(vec.Micros(now), iv, datetime.UTC)
		if err != nil {
			return 0, err
		}
		return Nanos(micros)
	})
}

func (c *Core) advanceClock(target func(now int64) (int64, error)) error {
	if !c.options.ManualClock {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "the server's clock is not manual").
			WithHint("Start the server with --clock manual.")
	}
	if c.is(flow.Front) {
		return c.advanceClockAtHome(target)
	}
	defer c.refreshDue()
	return c.sequence(func(e *journal.Entry) error {
		to, err := target(e.Clock)
		if err != nil {
			return err
		}
		if to < e.Clock {
			return sqlerr.New(sqlerr.InvalidParameterValue, "the clock cannot go back").
				WithDetail("It is %s.", datetime.AppendTimestampTZ(nil, vec.Micros(e.Clock), datetime.UTC))
		}
		e.Clock, e.Frontiers = to, c.state.AppendIdleMoves(e.Frontiers, to)
		c.ticked.signal()
		return nil
	})
}

// sourceClock is the server's clock as a connectors.Clock.
type sourceClock struct{ *Core }

func (c sourceClock) Sleep(ctx context.Context, until int64) error {
	for ctx.Err() == nil {
		var moved <-chan struct{}
		var due <-chan time.Time
		if c.options.ManualClock {
			moved = c.nextTick()
		}
		now := c.Now()
		if now >= until {
			return nil
		}
		if moved == nil {
			due = time.After(time.Duration(until - now))
		}
		select {
		case <-moved:
		case <-due:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

func (c *Core) nextTick() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.ticked.next()
}

// TimeType returns the type of the time to which a stream can be advanced.
func TimeType(s *catalog.Object) (types.Type, error) {
	if err := baseStream(s); err != nil {
		return types.Unknown, err
	}
	if s.Timing.Column < 0 {
		return types.Unknown, sqlerr.New(sqlerr.WrongObjectType, "stream %q runs on arrival time", s.Name).
			WithHint("Its frontier is the server's clock, which ADVANCE CLOCK moves if it is manual.")
	}
	return s.Columns[s.Timing.Column].Type, nil
}

// AdvanceStream says that a stream is complete up to and including a time, which
// has its TimeType. A frontier that has passed that time stays where it is.
// If the transaction has events for the stream, the move follows them at commit.
func (t *Txn) AdvanceStream(s *catalog.Object, to types.Value) error {
	if _, err := TimeType(s); err != nil {
		return err
	}
	if to.Null {
		return sqlerr.New(sqlerr.NullValueNotAllowed, "a stream cannot be advanced to a null time")
	}
	through, err := order.Nanos(to.Word, order.Unit(s))
	if err != nil {
		return err
	}
	if t.hasEvents(s.ID) {
		t.moves = append(t.moves, move{stream: s.ID, to: through + 1})
		return t.stillOpen(s)
	}
	if t.core.is(flow.Front) {
		return t.core.moveAtHome(move{stream: s.ID, to: through + 1})
	}
	return t.core.sequence(func(e *journal.Entry) error {
		e.Frontiers = append(e.Frontiers, journal.Frontier{Stream: s.ID, Time: through + 1})
		_, _, err := t.core.openStream(s)
		return err
	})
}

// CloseStream ends a stream, at commit if the transaction has events for it. Closing
// it again does nothing.
func (t *Txn) CloseStream(s *catalog.Object) error {
	if err := baseStream(s); err != nil {
		return err
	}
	if t.hasEvents(s.ID) {
		t.moves = append(t.moves, move{stream: s.ID, closes: true})
		return nil
	}
	c := t.core
	if c.is(flow.Front) {
		return c.moveAtHome(move{stream: s.ID, closes: true})
	}
	if err := c.locked(func() error { return c.unrouted(s) }); err != nil {
		return err
	}
	return c.closeStreams(func(o *catalog.Object) bool { return o.ID == s.ID })
}

// CloseStreams ends every stream that can be written to.
func (c *Core) CloseStreams() error {
	return c.closeStreams(func(o *catalog.Object) bool { return baseStream(o) == nil })
}

func (c *Core) closeStreams(chosen func(*catalog.Object) bool) error {
	return c.sequence(func(e *journal.Entry) error {
		for _, o := range c.state.Catalog().Objects() {
			if chosen(o) && c.state.Router(o.ID) == nil {
				if _, closed := c.state.Frontier(o.ID); !closed {
					e.Closes = append(e.Closes, o.ID)
				}
			}
		}
		return nil
	})
}
