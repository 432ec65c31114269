package merge

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/vec"
)

// lane is the rows that an input has in hand, the first of which is an event.
type lane struct {
	input         *Input
	times, causes []int64
	// origin is the first row's. bias, added to a cause of that origin, gives a
	// number that orders the events of an instant.
	origin catalog.ID
	bias   int64
}

func (l *lane) isOwn(cause int64) bool { return originOf(cause) == l.origin && cause != Tick }

// takeLanes is the fast path for two inputs whose events alternate. It takes steps,
// starting with k, for as long as each is an event and both inputs have a later
// one in hand.
func (m *Merge) takeLanes(k key, horizon int64, limit int) int {
	if !k.isEvent() || len(m.asides) > 0 || m.through == vec.EndOf(k.time) {
		return 0
	}
	lanes, last := m.openLanes(min(horizon, m.cut.time), limit)
	if k.time > last {
		return 0
	}
	a, b := &lanes[0], &lanes[1]
	fromA, fromB := len(a.input.steps), len(b.input.steps)
	stepsA, stepsB := slices.Grow(a.input.steps, len(a.times)), slices.Grow(b.input.steps, len(b.times))
	s := m.stamp(k)
	i, j := interleave(a, b, stepsA[fromA:cap(stepsA)], stepsB[fromB:cap(stepsB)], &s, m.stamp(key{time: vec.Never}).Step, last)
	a.input.steps, b.input.steps = stepsA[:fromA+i], stepsB[:fromB+j]
	m.now, m.through = s.Time, s
	return i + j
}

// interleave numbers the events of two lanes up to the time last, from step s on,
// and each later instant from first. It leaves s at the last step, and returns how
// many events each lane gave. Which lane is next cannot be predicted, so it
// chooses without a branch.
func interleave(a, b *lane, stepsA, stepsB []int64, s *vec.Stamp, first, last int64) (i, j int) {
	time, order, step := s.Time, int64(-1), s.Step-1
	for {
		timeA, timeB := a.times[i], b.times[j]
		if !a.isOwn(a.causes[i]) {
			timeA, last = vec.Never, min(last, timeA-1)
		}
		if !b.isOwn(b.causes[j]) {
			timeB, last = vec.Never, min(last, timeB-1)
		}
		orderA, orderB := a.causes[i]+a.bias, b.causes[j]+b.bias
		fromB := funcs.Bit(timeB < timeA) | funcs.Bit(timeB == timeA)&funcs.Bit(orderB < orderA)
		next, least := min(timeA, timeB), orderA^(orderA^orderB)&-fromB
		if next > last && (next != time || least != order) {
			*s = vec.Stamp{Time: time, Step: step}
			return i, j
		}
		step = first + (step+funcs.Bit(least != order)-first)&-funcs.Bit(next == time)
		time, order, stepsA[i], stepsB[j] = next, least, step, step
		i, j = i+1-int(fromB), j+int(fromB)
	}
}

// openLanes returns the two inputs that have an event in hand, and the last time, up
// to the given one, by which neither runs out and no other has a step. That is
// vec.Dawn if there are not two.
func (m *Merge) openLanes(last int64, limit int) (lanes [2]lane, _ int64) {
	n, start := 0, int64(vec.Dawn)
	for _, in := range m.inputs {
		if !in.Timed() {
			if len(in.steps) < in.whole {
				return lanes, vec.Dawn
			}
			continue
		}
		head, has := in.head()
		if !has || !head.isEvent() {
			last = min(last, max(head.time, vec.Dawn+1)-1)
			continue
		}
		if n == len(lanes) || head.rank >= len(m.origins) {
			return lanes, vec.Dawn
		}
		at := len(in.steps)
		end := min(in.whole, at+limit/2+1)
		origin := originOf(head.cause)
		lanes[n] = lane{in, in.rows.Time[at:end], in.rows.Step[at:end], origin, (int64(head.rank) - int64(origin)) << seqBits}
		n, start, last = n+1, max(start, head.time), min(last, max(in.rows.Time[end-1], vec.Dawn+1)-1)
	}
	if n < len(lanes) || start > last {
		return lanes, vec.Dawn
	}
	return lanes, last
}
