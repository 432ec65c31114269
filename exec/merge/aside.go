package merge

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// An input that is set aside does not count for the query's time: its rows go
// in the order of the log. Each is taken in the first step whose own rows reached
// the query no earlier, so the order is the same live and over history.
//
// The log is counted in turns. The rows of one turn reach a query together, and
// go by time and cause.

// liveTurn is later than any turn of a history.
const liveTurn = 1 << 62

// AddAside adds an input that is set aside.
func (m *Merge) AddAside(ts []types.Type) *Input {
	in := m.Add(ts, nil)
	in.aside, m.asides = true, append(m.asides, in)
	return in
}

// NextTurn says that the rows pushed from now on came later than those before.
func (m *Merge) NextTurn() { m.turn++ }

// SetTurns gives their turns to the rows that were last pushed, in a merge that
// has an input aside.
func (in *Input) SetTurns(turns []int64) {
	copy(in.turns[len(in.turns)-len(turns):], turns)
}

// OwnTimes returns the times with which the rows of Taken were pushed.
func (in *Input) OwnTimes() []int64 { return in.rows.Time[:in.out.N] }

func (in *Input) noteTurns(rows int) {
	if m := in.merge; len(m.asides) > 0 {
		if 2*in.spent >= len(in.turns) {
			in.turns, in.spent = slices.Delete(in.turns, 0, in.spent), 0
		}
		for range rows {
			in.turns = append(in.turns, liveTurn+m.turn)
		}
	}
}

// precedes reports whether the input's next row came no later than a row of another.
func (in *Input) precedes(other *Input, row int) bool {
	at := len(in.steps)
	return at < in.rows.N && cmp.Or(
		cmp.Compare(in.turns[in.spent+at], other.turns[other.spent+row]),
		in.rows.Stamp(at).Compare(other.rows.Stamp(row))) <= 0
}

// takeAsides takes the rows that precede those which have just been taken.
func (m *Merge) takeAsides() {
	for _, in := range m.inputs {
		for ; in.Timed() && in.followed < len(in.steps); in.followed++ {
			for _, a := range m.asides {
				for a.precedes(in, in.followed) {
					a.steps, a.times = append(a.steps, in.steps[in.followed]), append(a.times, in.rows.Time[in.followed])
				}
			}
		}
	}
}

// flushAsides takes their rows, in a step of their own, if no earlier row waits.
func (m *Merge) flushAsides() (rows int) {
	if slices.ContainsFunc(m.inputs, func(in *Input) bool { return in.Timed() && len(in.steps) < in.rows.N }) {
		return 0
	}
	s := m.stamp(key{time: m.now, rank: rankChange})
	for _, a := range m.asides {
		for len(a.steps) < a.rows.N {
			a.steps, a.times, m.through = append(a.steps, s.Step), append(a.times, s.Time), s
			rows++
		}
	}
	return rows
}

// Turn returns the turn of the last row that waits, or vec.Dawn if none does.
func (in *Input) Turn() int64 {
	if in.queue.Len() == 0 {
		return vec.Dawn
	}
	return in.turns[len(in.turns)-1]
}
