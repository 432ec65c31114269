// Package exec runs plans: it merges a query's inputs into steps and drives the
// operators through them. One-shot queries, history, backfill and live queries
// all run the same operators. It is not API.
package exec

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/exec/merge"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Progress says what may still come from a stream or a materialized view.
type Progress = merge.Progress

// The causes that are no event's, and the limits on those that are.
const (
	Tick         = merge.Tick
	Evaluation   = merge.Evaluation
	FirstArrival = merge.FirstArrival
	MaxOrigin    = merge.MaxOrigin
)

// Cause returns what stands in Batch.Step for a base stream's event while it is
// outside any query. See merge.Cause.
func Cause(origin catalog.ID, seq int64) int64 { return merge.Cause(origin, seq) }

// Store gives a query what its inputs hold, all as of one point of the log.
type Store interface {
	// Open starts to read the given columns of a stream's retained history, or of
	// a relation's rows. Events before since may be left out.
	Open(object *catalog.Object, columns []int, since int64) (Reader, error)
	// Progress returns what a reader of the object would, without reading it.
	Progress(object *catalog.Object) (Progress, error)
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
