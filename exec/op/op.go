// Package op is the contract between a query's operators and what drives them.
// It is not API.
//
// A continuous query runs in rounds. A round covers any number of whole steps,
// and each operator runs once in it, after its inputs. The first round is the
// step vec.Initial alone, which loads the tables. An operator's output, and its
// order, depend only on its input's rows: never on where the rounds were cut,
// on slot numbers, on hashes, or on whether it was restored from a snapshot.
//
// A one-shot query is one step, given to the same operators in parts. Rows only
// enter, and their stamps mean nothing. Each input of an operator is fed whole
// before the next, the last input first (a union's go in order), in Partial
// rounds; one more round, with no rows, ends the step.
package op

import (
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Round says how far a call takes an operator.
type Round struct {
	// Through is the last step that the round completes. It never goes back.
	Through vec.Stamp
	// Closed is set once no more events can reach the operator.
	Closed bool
	// Draining is set once all the query's streams have closed, and time moves
	// on only so that slid windows and sessions can finish. Nothing else expires.
	Draining bool
	// Nudge is set in a round whose one step, Through, has no rows. It follows the
	// backfill, so that a result which reads no stream has a first step.
	Nudge bool
	// Partial is set while a one-shot query has more rows to give.
	Partial bool
}

// Operator turns the changes of its inputs into the changes of its result.
type Operator interface {
	// Run takes one batch for each input, perhaps empty, which it must neither
	// change nor keep. The batch that it returns is in step order and is good
	// until the next call. Within a step a row may enter and leave again, but no
	// row leaves before it has entered.
	Run(in []*vec.Batch, r Round) *vec.Batch
}

// Stateful is an operator that remembers something between rounds.
type Stateful interface {
	// Size returns how many rows and bytes the operator keeps.
	Size() (rows, bytes int)
	// Snapshot writes the operator's logical contents, between rounds. Restore
	// reads them into a new operator of the same plan.
	Snapshot(w *snap.Writer)
	Restore(r *snap.Reader)
}

// Timed is an operator that changes as time passes. Its methods are those of
// windows.Window.
type Timed interface {
	Due() (vec.Stamp, bool)
	Horizon(next int64) int64
	Pending() (int64, bool)
}

// Paged is an operator that, in a one-shot query, may return only the first
// part of a large output from Run.
type Paged interface {
	// More returns the next part, or nil. The input stays good until then.
	More() *vec.Batch
}

// Sated is an operator that, in a one-shot query, may need no more input.
type Sated interface {
	Sated() bool
}

// Multiplying is an operator that may give many rows for one.
type Multiplying interface {
	// Fanout returns about the most rows that one change gives. The driver
	// shortens its rounds by it.
	Fanout() int
}

// Pulse is an operator at the foot of a changing result, a window or a scan,
// that tells which steps took place: a step need not change any row.
type Pulse interface {
	// Steps appends the steps of the last round, in any order and perhaps twice.
	Steps(dst []vec.Stamp) []vec.Stamp
}

// Config is what every operator is built with.
type Config struct {
	Env *funcs.Env
	// Once is set in a one-shot query.
	Once bool
	// Reject is told of rows whose expression failed, which the operator then
	// leaves out. That holds for rows that leave as for those that enter, so the
	// two still pair up. columns names the columns of rows. In a one-shot query
	// the failure ends the statement once Run has returned.
	Reject func(rows *vec.Batch, columns []string, failures []expr.Failure)
}
