package exec

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// Logged is a Reader that knows when its events were written.
type Logged interface {
	// Turns returns a number for each row that Next last gave, in dst's memory if
	// there is room. Events of any streams have the same number if they reached
	// running queries together, and a greater one if they came later.
	Turns(dst []int64) []int64
}

// fileTurn is the turn of a file's events, unless they are looked up: it follows
// all of the log.
const fileTurn = 1<<62 - 1

// noteTurns tells the merge when the rows just read from a tape were written.
func (r *replay) noteTurns(t *tape, rows int) {
	if !slices.ContainsFunc(r.tapes, func(t *tape) bool { return t.aside }) {
		return
	}
	if logged, ok := t.reader.(Logged); ok {
		r.turns = logged.Turns(r.turns)
	} else if r.turns = vec.Extended(r.turns[:0], rows); !t.aside {
		for i := range r.turns {
			r.turns[i] = fileTurn
		}
	}
	t.input.SetTurns(r.turns)
	if !t.aside {
		r.turn = max(r.turn, t.input.Turn())
	}
}

// laggard returns a tape that is set aside and may still have rows from before
// one that has been read from another, or nil.
func (r *replay) laggard() *tape {
	for _, t := range r.tapes {
		if t.aside && !t.done && r.turn > 0 && t.input.Turn() <= r.turn {
			return t
		}
	}
	return nil
}

// lateTies reports whether, on event time, a right event of a join may be taken
// after a left event of the same time.
func (d *dataflow) lateTies(n *plan.StreamJoin) bool {
	rights, seenLeft := rankOrigins(scansOf(n.Right)), false
	lefts := rankOrigins(scansOf(n.Left))
	for _, origin := range d.merge.Origins() {
		if seenLeft = seenLeft || slices.Contains(lefts, origin); seenLeft && slices.Contains(rights, origin) {
			return !d.merge.Clocked()
		}
	}
	return false
}
