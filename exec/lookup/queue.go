package lookup

import (
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// FullQuestion is about the most keys in one question, and so in one round trip.
const FullQuestion = 4 * vec.ChunkRows

// Queue is the lookup of a continuous query. Events wait in it, in order, until an
// answer releases them.
//
// State: the events that wait, with their keys. Cost: a copy and a hash lookup for
// each event.
type Queue struct {
	joiner
	events *state.Queue
	part   vec.Batch
}

// NewQueue returns the operator for n.
func NewQueue(n *plan.CacheLookup, c op.Config) *Queue {
	q := &Queue{joiner: newJoiner(n, c)}
	q.events = state.NewQueue(q.types)
	return q
}

// Push adds whole steps of events.
func (q *Queue) Push(b *vec.Batch) {
	b = q.prepare.Apply(b)
	q.events.Push(b, 0, b.N)
}

// Len returns the number of events that wait.
func (q *Queue) Len() int { return q.events.Len() }

// Head returns the time and the cause of the first of them.
func (q *Queue) Head() vec.Stamp { return q.events.Stamp(0) }

// Question returns what the first whole steps need. The keys are the caller's.
func (q *Queue) Question() Question {
	rows := q.events.Rows()
	for len(q.slots) < rows.N && q.distinct.Len() < FullQuestion {
		q.note(&rows.Chunk, rows.StepEnd(min(len(q.slots)+vec.ChunkRows, rows.N)-1))
	}
	return q.question()
}

// Release takes out the first events, given the answers to their question, and
// passes them on in parts. It does not need the question to have been asked.
func (q *Queue) Release(events int, answers *vec.Chunk, pass func(*vec.Batch)) {
	rows := q.events.Rows()
	for lo := 0; lo < events; lo += vec.ChunkRows {
		hi := min(lo+vec.ChunkRows, events)
		if len(q.slots) < hi {
			q.note(&rows.Chunk, hi)
		}
		q.part.ViewChanges(rows, lo, hi)
		pass(q.join(&q.part, q.slots[lo:hi], answers))
	}
	q.events.Pop(events)
	q.forget()
}

// Size implements op.Stateful.
func (q *Queue) Size() (rows, bytes int) { return q.events.Len(), q.events.Size() }

// Snapshot implements op.Stateful. A question that is under way is asked again.
func (q *Queue) Snapshot(w *snap.Writer) { q.events.Snapshot(w) }

// Restore implements op.Stateful.
func (q *Queue) Restore(r *snap.Reader) { q.events.Restore(r) }
