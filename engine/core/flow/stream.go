package flow

import (
	"slices"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/engine/core/order"
	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/internal/vec"
)

// stream is the time of a stream that is written to.
type stream struct {
	frontier order.Frontier
	waiting  *order.Buffer // nil on arrival time
	closed   bool
	// merging has, on arrival time, the rows of routers that wait for another router.
	merging *vec.Batch
	// heard is the clock at the last event, and moved at the last event or idle move.
	heard, moved int64
	// hold is the time that all its sources have reached, or vec.Never if it waits for none.
	hold int64
}

func newStream(o *catalog.Object) *stream {
	st := &stream{frontier: order.Start, hold: vec.Never}
	if !onClock(Unmerged(o).Origins) {
		st.waiting = order.NewBuffer(o.Types())
	}
	return st
}

// Frontier returns how far a stream that is written to has come, and whether it
// is closed.
func (s *State) Frontier(id catalog.ID) (order.Frontier, bool) {
	st := s.nodes[id].stream
	return st.frontier, st.closed
}

func (s *State) addEvents(e *journal.Events) {
	if e.Stream == Rejects.ID {
		s.addRejects(e.Rows)
		return
	}
	n := s.nodes[e.Stream]
	st := n.stream
	if st.waiting == nil {
		s.addArrivals(n, e.Rows)
		return
	}
	if len(e.Times) == 0 {
		// Routers have left it on event time, with no column to tell that.
		e = &journal.Events{Rows: e.Rows, Times: slices.Repeat([]int64{max(s.clock, st.frontier.Time)}, e.Rows.N)}
	}
	st.heard, st.moved = s.clock, s.clock
	if st.hold == vec.Never {
		st.frontier.Admit(e.Times, n.object.Policy.Lateness, vec.Never)
	} else {
		st.frontier.Greatest = max(st.frontier.Greatest, slices.Max(e.Times))
		st.follow(n.object.Policy)
	}
	if st.waiting.Add(e.Rows, e.Times, st.frontier.Time) {
		s.emitEvents(n, e.Rows, e.Times)
		return
	}
	s.releaseEvents(n, st.frontier.Time)
}

func (s *State) addArrivals(n *node, rows *vec.Chunk) {
	s.times = vec.Sized(s.times, rows.N)
	for i := range s.times {
		s.times[i] = s.clock
	}
	s.emit(n, s.numbered.Batch(rows, s.times, s.nextCause(rows.N)))
}

func (s *State) emitEvents(n *node, rows *vec.Chunk, times []int64) {
	s.emit(n, s.numbered.Batch(rows, times, exec.Cause(n.object.ID, n.history.Next())))
}

func (s *State) releaseEvents(n *node, through int64) {
	for rows, times := n.stream.waiting.Release(through); rows != nil; rows, times = n.stream.waiting.Release(through) {
		s.emitEvents(n, rows, times)
	}
	s.moved(n)
}

func (s *State) moveFrontier(f journal.Frontier) {
	n := s.nodes[f.Stream]
	st := n.stream
	st.frontier.Time, st.moved = max(st.frontier.Time, f.Time), s.clock
	if f.Greatest != nil {
		st.frontier.Greatest = max(st.frontier.Greatest, *f.Greatest)
	}
	if !f.Idle {
		st.heard = s.clock
	}
	s.releaseEvents(n, st.frontier.Time)
}

func (s *State) closeStream(n *node) {
	n.stream.closed = true
	if n.stream.waiting != nil {
		s.releaseEvents(n, vec.Never)
		return
	}
	n.stream.frontier.Time = s.clock
	s.moved(n)
}

// idleStep is the longest that an idle frontier stands still.
const idleStep = int64(time.Second)

func (n *node) mayIdle() bool {
	st := n.stream
	return !st.closed && st.frontier.Time != vec.Dawn && st.waiting != nil && len(n.routers) == 0
}

func (st *stream) nextIdleMove(p *catalog.Policy) int64 {
	return max(order.Later(st.heard, p.IdleTimeout), order.Later(st.moved, min(p.IdleTimeout, idleStep)))
}

// AppendIdleMoves appends the moves that idle time-outs call for at a time. It leaves
// out the streams that wait for a source, which alone can tell that no event is due.
func (s *State) AppendIdleMoves(dst []journal.Frontier, clock int64) []journal.Frontier {
	for _, n := range s.idling {
		if n.mayIdle() && n.stream.hold == vec.Never {
			dst = s.AppendIdleMove(dst, n.object.ID, clock)
		}
	}
	return dst
}

// AppendIdleMove appends the move of one stream that has an idle_timeout, if that is due.
func (s *State) AppendIdleMove(dst []journal.Frontier, id catalog.ID, clock int64) []journal.Frontier {
	n := s.nodes[id]
	if st := n.stream; n.mayIdle() && clock > st.moved && clock-st.heard >= n.object.Policy.IdleTimeout {
		dst = append(dst, journal.Frontier{Stream: id, Time: order.Later(st.frontier.Time, clock-st.moved), Idle: true})
	}
	return dst
}

// Idling reports whether some stream has an idle_timeout.
func (s *State) Idling() bool { return len(s.idling) > 0 }
