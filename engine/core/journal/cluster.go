package journal

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// Cluster is the part of an entry that only the engines of a cluster have.
type Cluster struct {
	Receipt Receipt
	// Followed is the position, in the home engine's log, of what the entry repeats.
	Followed int64
	// Plan is that of the entry's Begin, which was made elsewhere.
	Plan *plan.Plan
	// Failure is why the query that the entry publishes could not catch up.
	Failure *sqlerr.Error
	// Taken says which of the rows that a partition keeps for merging have been merged.
	Taken  []Trim
	Placed *Placed
	Merged []Merged
}

// Receipt names the request that an entry answers, so that it takes effect once however
// often it is sent. A lane has one request at a time, and numbers them upwards.
type Receipt struct {
	Lane   string
	Number int64
	// Count is the rows that were rejected, or that a new table starts with.
	Count int64
}

// Placed adds a materialized view or a derived stream whose Part runs in partitions. If
// there is a Top, that reads their results as Partial.
type Placed struct {
	Object, Partial *catalog.Object
	Part, Top       *plan.Plan
}

// Merged gives the home engine's copy of a partitioned object its next rows.
type Merged struct {
	Object catalog.ID
	Rows   *vec.Batch
	Copy   Copy
	// Dropped, with the first rows, is the time of the last event that is not retained.
	Dropped *int64
}

// Copy is how far the partitions of an object have been merged.
type Copy struct {
	// Next is the number of each partition's next row, or is empty before the first.
	Next     []int64
	Progress exec.Progress
	// Steps counts the steps of events so far, of which the last was at time Last.
	Steps, Last int64
	// Err is set if the query has failed in a partition.
	Err *sqlerr.Error
}
