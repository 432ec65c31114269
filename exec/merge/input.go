package merge

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Input is one object's way into a query.
type Input struct {
	merge    *Merge
	origins  []catalog.ID
	queue    *state.Queue
	progress Progress
	partial  bool // the last step in the queue may get more rows
	sealed   bool // nothing more will come, though the stream is open
	ended    bool // it has closed, and the query has taken that step
	aside    bool
	// turns has the turn of each row of the queue, from spent on, if the merge has
	// an input aside.
	turns []int64
	spent int

	// The round in hand.
	rows  *vec.Batch // the queue, with causes
	whole int        // how many of rows are of whole steps
	steps []int64    // the step of each row taken
	times []int64    // their times, if the input has no time of its own
	out   vec.Batch
	trace int // how far Causes has got
	// followed is how many rows taken the inputs aside have caught up with.
	followed int
}

// Add adds an input with columns of the given types. Its rows wait for their
// turn by time if it has origins; otherwise they are changes of a table, and are
// taken at once.
func (m *Merge) Add(ts []types.Type, origins []catalog.ID) *Input {
	in := &Input{merge: m, origins: origins, queue: state.NewQueue(ts), progress: Progress{Time: vec.Dawn}}
	in.out.ViewChanges(in.queue.Rows(), 0, 0)
	m.inputs = append(m.inputs, in)
	return in
}

// Timed reports whether the input has a time of its own.
func (in *Input) Timed() bool { return len(in.origins) > 0 }

// Ended reports whether the input has closed and the query has seen all of it.
func (in *Input) Ended() bool { return in.ended }

// Last returns that of the input's progress.
func (in *Input) Last() *int64 { return in.progress.Last }

// Taken returns the input's rows in the last round, with the query's own steps.
func (in *Input) Taken() *vec.Batch { return &in.out }

// Push queues a copy of whole steps.
func (in *Input) Push(b *vec.Batch) {
	if now := in.merge.now; in.Timed() && b.N > 0 && b.Time[0] < now {
		// A closed view still follows its tables, at a time that others have passed.
		moved := *b
		moved.Time = slices.Clone(b.Time)
		for i, t := range moved.Time {
			moved.Time[i] = max(t, now)
		}
		b = &moved
	}
	in.queue.Push(b, 0, b.N)
	in.noteTurns(b.N)
}

// PushHistory queues a copy of rows that may end in the middle of a step. More
// must follow, or Advance.
func (in *Input) PushHistory(b *vec.Batch) {
	if b.N > 0 {
		in.Push(b)
		in.partial = !in.aside
	}
}

// Advance says what may still come after the rows that have been pushed.
func (in *Input) Advance(p Progress) {
	p.Open = append(in.progress.Open[:0], p.Open...)
	in.progress, in.partial = p, false
	in.ended = in.ended && p.Closed
}

// Seal says that the rows pushed are all that a one-shot query will see, so that
// no other input need wait for this one.
func (in *Input) Seal() { in.sealed, in.partial = true, false }

// open starts a round.
func (in *Input) open() {
	in.rows = in.queue.Rows()
	in.steps, in.times, in.trace, in.followed = in.steps[:0], in.times[:0], 0, 0
	in.whole = in.rows.N
	if in.aside {
		in.whole = 0 // its rows make no steps of their own
	}
	if in.partial {
		for last := in.rows.Stamp(in.whole - 1); in.whole > 0 && in.rows.Stamp(in.whole-1) == last; {
			in.whole--
		}
	}
}

// close ends a round, leaving the rows taken in out.
func (in *Input) close() {
	n := len(in.steps)
	in.out.ViewChanges(in.rows, 0, n)
	in.out.Step = in.steps
	if !in.Timed() {
		in.out.Time = in.times
	}
	if in.queue.Pop(n); len(in.turns) > 0 {
		in.spent += n
	}
}

// head returns the key of a timed input's next step and true, or else the least
// key that its next step may have.
func (in *Input) head() (key, bool) {
	m, p := in.merge, &in.progress
	switch at := len(in.steps); {
	case at < in.rows.N:
		return m.keyOf(in.rows.Time[at], in.rows.Step[at]), at < in.whole
	case in.ended || in.sealed:
		return key{time: vec.Never, rank: rankBeyond}, false
	case p.Closed:
		return key{time: max(p.Time, m.now), rank: rankClose}, true
	}
	least := m.keyOf(max(p.Time, m.now), Evaluation)
	for _, cause := range p.Open {
		if k := m.keyOf(least.time, cause); k.before(least) {
			least = k
		}
	}
	return least, false
}

// appendOpen appends what Progress.Open would say of the instant of the first row that
// waits. An input gives an instant's events origin by origin, and then its evaluation.
func (in *Input) appendOpen(open []int64) []int64 {
	head, origins := in.queue.Stamp(0).Step, in.origins
	if head == Evaluation {
		return open
	}
	// Ticks and table changes have the origin of arrivals, but not their place.
	if at := slices.Index(origins, originOf(head)); at >= 0 && origins[at] != catalog.Arrival {
		open, origins = append(open, head), origins[at+1:]
	}
	for _, origin := range origins {
		open = append(open, Cause(origin, 1))
	}
	return open
}

// take gives a stamp to the rows at the head, if they belong to step k.
func (in *Input) take(k key, s vec.Stamp) int {
	from := len(in.steps)
	at := from
	for ; at < in.whole && in.rows.Step[at] == k.cause && (in.rows.Time[at] == k.time || !in.Timed()); at++ {
		in.steps = append(in.steps, s.Step)
		if !in.Timed() {
			in.times = append(in.times, s.Time)
		}
	}
	return at - from
}

// causeAt returns the cause of the input's rows in step s, or Tick if it had
// none. s must not go back within a round.
func (in *Input) causeAt(s vec.Stamp) int64 {
	if in.aside {
		return Tick
	}
	for in.trace < in.out.N && in.out.Stamp(in.trace).Before(s) {
		in.trace++
	}
	for at := in.trace; at < in.out.N && in.out.Stamp(at) == s; at++ {
		if cause := in.rows.Step[at]; cause != Tick {
			return cause
		}
	}
	return Tick
}
