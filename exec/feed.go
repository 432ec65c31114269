// Package exec runs plans: it merges a query's inputs into steps and drives the
// operators through them. One-shot queries, history, backfill and live queries
// all run the same operators. It is not API.
package exec

import (
	"math"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/vec"
)

// A cause names what a step came from, in a way that every query understands.
// Step numbers are local to a query, so rows that travel between queries, and
// rows in a stream's history, have a cause in their Batch.Step. Rows of one time
// and cause that reach a query by two ways make one step there.
const (
	// Tick is the cause of an expiry that shared its step with no event.
	Tick int64 = 0
	// Evaluation is the cause of what happens after an instant's last event.
	Evaluation int64 = math.MaxInt64

	seqBits = 42
)

// MaxOrigin is the greatest ID that a base stream may have.
const MaxOrigin = 1<<(63-seqBits) - 2

// Cause returns the cause of a base stream's event, given its number in the
// stream, from 1. Arrival-time events and table changes have the origin
// catalog.Arrival, and one count for the whole engine, in log order.
func Cause(origin catalog.ID, seq int64) int64 { return int64(origin)<<seqBits | seq }

func originOf(cause int64) catalog.ID { return catalog.ID(cause >> seqBits) }

// Progress says what may still come from a stream or a materialized view.
type Progress struct {
	// Time is the frontier: every row before it has been given. It is vec.Dawn
	// until the first event. Once Closed, it is the greatest time reached.
	Time int64
	// Open has, for each origin that may still give rows at Time, the least cause
	// that those may have. For a base stream that is the cause of its next event.
	Open   []int64
	Closed bool
}

// Store gives a query what its inputs hold, all as of one point of the log.
type Store interface {
	// Open starts to read the given columns of a stream's retained history, or of
	// a relation's rows. Events before since may be left out.
	Open(object *catalog.Object, columns []int, since int64) (Reader, error)
}

// Reader gives an object's rows in order, about vec.ChunkRows at a time.
type Reader interface {
	// Next returns more rows, good until the next call, or nil at the end. A
	// stream's have their times and causes, and signs of 1; of a relation's only
	// the Chunk is read.
	Next() (*vec.Batch, error)
	// Progress returns the object's progress once all its rows are read. A file
	// need not know its Time before then, but says at once that it is Closed.
	Progress() Progress
	Close()
}
