// Package merge puts the rows of a query's inputs into one order of steps. It
// is not API.
//
// Steps go by time; within an instant, by the rank of the stream that they came
// from; and within a stream, in the order of arrival. A step is taken once no
// input can still give an earlier one, so the order does not depend on when, or
// in what batches, the rows came.
package merge

import (
	"slices"
	"sort"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Merge cuts a query's inputs into rounds.
//
// State: the rows that wait for another input. Cost: a few instructions per row
// while one input is ahead, and a comparison for each input where they take turns.
type Merge struct {
	inputs  []*Input
	asides  []*Input
	origins []catalog.ID
	clocked bool
	cut     key

	now     int64
	turn    int64
	through vec.Stamp
	waiting *Input
	before  []int // each input's place before a tick that may have to be put back
	// midTick is set between an instant's expiries and its evaluations, if it has
	// no event. They are one tick, so no round ends there.
	midTick bool
	nudged  bool // the last round was Nudge's
}

// firstChange is the step of an instant's first table change, if that comes
// before its expiries.
const firstChange = -1 << 40

// New returns a merge whose ties go to the origins in the given order.
func New(origins []catalog.ID) *Merge {
	return &Merge{
		origins: origins,
		clocked: slices.Equal(origins, []catalog.ID{catalog.Arrival}),
		cut:     key{time: vec.Never, rank: rankBeyond},
		now:     vec.Dawn,
		through: vec.Initial,
	}
}

// Clocked reports whether the query runs on arrival time alone. An instant's
// ticks then come before its events, as a step of their own.
func (m *Merge) Clocked() bool { return m.clocked }

// Origins returns the origins in the order in which they take a tie.
func (m *Merge) Origins() []catalog.ID { return m.origins }

// CutAt makes the query's time stop at now, after that instant's events.
func (m *Merge) CutAt(now int64) { m.cut.time = now }

// Now returns the query's time.
func (m *Merge) Now() int64 { return m.now }

// Through returns the last step that is complete.
func (m *Merge) Through() vec.Stamp { return m.through }

// Waiting returns the input that the last round stopped for, if any.
func (m *Merge) Waiting() *Input { return m.waiting }

// Ended reports whether every timed input has ended.
func (m *Merge) Ended() bool {
	return !slices.ContainsFunc(m.inputs, func(in *Input) bool { return in.Timed() && !in.ended })
}

// NextTime returns a time that no row to come is before.
func (m *Merge) NextTime() int64 {
	m.open()
	k, _, _ := m.least()
	return k.time
}

// Queued returns the time of the earliest row or close that waits, if any does.
func (m *Merge) Queued() (time int64, ok bool) {
	time = vec.Never
	for _, in := range m.inputs {
		switch {
		case !in.Timed():
		case in.queue.Len() > 0:
			time = min(time, in.queue.Stamp(0).Time)
		case in.progress.Closed && !in.ended:
			time = min(time, max(in.progress.Time, m.now))
		}
	}
	return time, time != vec.Never
}

// Take makes the next round: the steps that are ready, up to the time horizon
// and until there are about limit rows. It reports whether there are any, or
// time has moved. Each input's Taken then has its rows.
func (m *Merge) Take(horizon int64, limit int) bool {
	m.open()
	start, rows, closing, closed := m.through, 0, false, false
	for (rows < limit || m.midTick) && !closing {
		k, from, ready := m.least()
		if !ready || k.time > horizon {
			break
		}
		m.midTick = false
		n := m.takeLanes(k, horizon, limit-rows)
		if n == 0 {
			n = m.takeRun(k, from, horizon, limit-rows)
		}
		if n == 0 {
			if n, ready = m.takeStep(k); !ready {
				break
			}
		}
		if rows += n; len(m.asides) > 0 {
			m.takeAsides()
		}
		closed = k.rank == rankClose
		closing = closed || m.through == start
	}
	// What comes of a close is stamped with the round's end, so that must be the close.
	if !closed {
		if m.passTime(horizon); len(m.asides) > 0 {
			rows += m.flushAsides()
		}
	}
	m.close()
	return rows > 0 || closing || m.through != start
}

// Jump makes a round without rows that runs to the end of the given time. It
// serves windows that outlast their closed streams.
func (m *Merge) Jump(time int64) {
	m.open()
	m.now = max(m.now, time)
	m.through = vec.EndOf(m.now)
	m.close()
}

// Nudge makes a round of one step without rows, at the query's time.
func (m *Merge) Nudge() {
	m.open()
	m.through, m.nudged = m.stamp(m.changeKey(m.now, Tick)), true
	m.close()
}

func (m *Merge) open() {
	m.nudged = false
	for _, in := range m.inputs {
		in.open()
	}
}

func (m *Merge) close() {
	for _, in := range m.inputs {
		in.close()
	}
}

// least returns the least key that any input has or may yet have, that input,
// and whether the step can be taken.
func (m *Merge) least() (key, *Input, bool) {
	least, from, ready := m.cut, (*Input)(nil), false
	for _, in := range m.inputs {
		if !in.Timed() {
			continue
		}
		// An input that may still add to a step holds it back.
		if k, has := in.head(); k.before(least) || k == least && ready && !has {
			least, from, ready = k, in, has
		}
	}
	now := least.time
	if now == vec.Never {
		now = m.now
	}
	for _, in := range m.inputs {
		if at := len(in.steps); !in.Timed() && at < in.whole {
			if k := m.changeKey(now, in.rows.Step[at]); k.before(least) {
				least, from, ready = k, in, true
			}
		}
	}
	return least, from, ready
}

func (m *Merge) changeKey(time, cause int64) key {
	if m.clocked {
		return key{time: time, cause: cause}
	}
	return key{time: time, rank: rankChange, cause: cause}
}

// stamp returns the query's own step for k, the next to be taken.
func (m *Merge) stamp(k key) vec.Stamp {
	last := int64(firstChange - 1)
	if k.time == m.through.Time {
		last = max(last, m.through.Step)
	}
	switch {
	case k.rank >= rankEvaluation || last == vec.LastStep:
		return vec.EndOf(k.time)
	case k.rank == rankChange:
	case k.rank == rankTick || !m.clocked:
		last = max(last, -1)
	default:
		last = max(last, 0)
	}
	return vec.Stamp{Time: k.time, Step: last + 1}
}

// takeStep takes one step from all the inputs that have rows in it.
func (m *Merge) takeStep(k key) (rows int, ok bool) {
	s := m.stamp(k)
	if k.rank == rankClose {
		for _, in := range m.inputs {
			if head, _ := in.head(); in.Timed() && head == k {
				in.ended = true
			}
		}
		m.now, m.through = k.time, s
		return 0, true
	}
	m.before = m.before[:0]
	for _, in := range m.inputs {
		m.before = append(m.before, len(in.steps))
		rows += in.take(k, s)
	}
	if k.rank == rankTick && s.Step == 0 && !m.clocked {
		// A view's expiry is one step with the instant's first event, so it must
		// be known whether there is one.
		next, _, ready := m.least()
		switch {
		case next.time > k.time || next.rank == rankBeyond:
		case !ready && m.struck(k.time):
		case !ready:
			for i, in := range m.inputs {
				in.steps = in.steps[:m.before[i]]
			}
			return 0, false
		case next.rank >= rankEvaluation:
			m.midTick = true
		case next.isEvent():
			for _, in := range m.inputs {
				rows += in.take(next, s)
			}
		}
	}
	m.now, m.through = k.time, s
	return rows, true
}

// takeRun is the fast path. It takes the events of one input that come before
// any instant at which another input could have a step, starting with k.
func (m *Merge) takeRun(k key, in *Input, horizon int64, limit int) int {
	if !k.isEvent() || !in.Timed() || m.through == vec.EndOf(k.time) {
		return 0
	}
	last := min(horizon, m.cut.time)
	for _, other := range m.inputs {
		switch {
		case other == in:
		case other.Timed():
			head, _ := other.head()
			if head.time <= k.time {
				return 0
			}
			last = min(last, head.time-1)
		case len(other.steps) < other.whole:
			return 0
		}
	}
	from, s := len(in.steps), m.stamp(k)
	first := m.stamp(key{time: vec.Never}).Step
	times, causes := in.rows.Time[:in.whole], in.rows.Step[:in.whole]
	steps, previous, origin := in.steps, k.cause, originOf(k.cause)
	for at := from; at < len(times); at++ {
		if time, cause := times[at], causes[at]; time != s.Time || cause != previous {
			if time > last || at-from >= limit || originOf(cause) != origin || cause == Tick {
				break
			}
			if s.Step++; time != s.Time {
				s = vec.Stamp{Time: time, Step: first}
			}
			previous = cause
		}
		steps = append(steps, s.Step)
	}
	in.steps, m.now, m.through = steps, s.Time, s
	return len(steps) - from
}

// passTime moves the query's time up to the first step that is not yet taken.
func (m *Merge) passTime(horizon int64) {
	k, from, ready := m.least()
	if m.waiting = from; ready {
		m.waiting = nil
	}
	if k.time == vec.Never {
		return
	}
	if k.time-1 > horizon && k.time != vec.Dawn {
		k = key{time: horizon + 1, rank: rankChange}
	}
	m.now = max(m.now, k.time)
	done := m.through
	switch {
	case m.now == vec.Dawn:
	case k.rank > rankTick && (m.clocked || k.time == m.now && m.struck(m.now)):
		done = vec.Stamp{Time: m.now}
	default:
		done = vec.EndOf(m.now - 1)
	}
	if m.through.Before(done) {
		m.through = done
	}
}

// struck reports whether an instant's expiries need wait for no event.
func (m *Merge) struck(time int64) bool {
	return len(m.origins) == 1 && slices.ContainsFunc(m.inputs, func(in *Input) bool { return in.progress.Struck && in.progress.Time == time })
}

// Causes returns the cause of each row of b, the last round's output, in dst's
// memory if there is room.
func (m *Merge) Causes(b *vec.Batch, dst []int64) []int64 {
	dst = vec.Sized(dst, b.N)
	for i := range dst {
		s := b.Stamp(i)
		if i > 0 && s == b.Stamp(i-1) {
			dst[i] = dst[i-1]
			continue
		}
		cause := Tick
		for _, in := range m.inputs {
			if cause = in.causeAt(s); cause != Tick {
				break
			}
		}
		switch {
		case cause != Tick:
		case s.Step == vec.LastStep:
			cause = Evaluation
		case m.nudged && m.clocked:
			cause = opening
		}
		dst[i] = cause
	}
	return dst
}

// Quiet reports whether no event took the expiries of an instant of the last round.
func (m *Merge) Quiet(time int64) bool {
	first := vec.Stamp{Time: time}
	for _, in := range m.inputs {
		at := sort.Search(in.out.N, func(i int) bool { return !in.out.Stamp(i).Before(first) })
		for ; at < in.out.N && in.out.Stamp(at) == first; at++ {
			if in.rows.Step[at] != Tick {
				return false
			}
		}
	}
	return true
}

// Progress returns what may still come of the query, with Open in open's memory.
func (m *Merge) Progress(open []int64) Progress {
	p := Progress{Time: m.now, Open: open[:0], Closed: m.Ended(), Struck: m.struck(m.now)}
	if m.through.Before(vec.Stamp{Time: m.now}) {
		p.Open = append(p.Open, Tick)
	}
	for _, in := range m.inputs {
		switch {
		case !in.Timed():
		case in.queue.Len() == 0:
			if in.progress.Time <= m.now && !in.progress.Closed {
				p.Open = append(p.Open, in.progress.Open...)
			}
		case in.queue.Stamp(0).Time == m.now:
			p.Open = in.appendOpen(p.Open)
		}
	}
	slices.Sort(p.Open)
	p.Open = slices.Compact(p.Open)
	return p
}

// Size returns how many rows and bytes wait.
func (m *Merge) Size() (rows, bytes int) {
	for _, in := range m.inputs {
		rows, bytes = rows+in.queue.Len(), bytes+in.queue.Size()
	}
	return rows, bytes
}

// Snapshot writes the query's time and what waits.
func (m *Merge) Snapshot(w *snap.Writer) {
	w.Int(m.now)
	w.Stamp(m.through)
	w.Int(m.turn)
	for _, in := range m.inputs {
		in.queue.Snapshot(w)
		w.Int(in.progress.Time)
		w.Ints(in.progress.Open)
		w.Bool(in.progress.Closed)
		w.Bool(in.ended)
		w.Ints(in.turns[in.spent:])
	}
}

// Restore reads a snapshot into a new merge of the same inputs.
func (m *Merge) Restore(r *snap.Reader) {
	m.now, m.through, m.turn = r.Int(), r.Stamp(), r.Int()
	for _, in := range m.inputs {
		in.queue.Restore(r)
		in.progress = Progress{Time: r.Int(), Open: r.Ints(), Closed: r.Bool()}
		in.ended, in.turns = r.Bool(), r.Ints()
	}
	m.open()
	if _, from, ready := m.least(); !ready {
		m.waiting = from
	}
}
