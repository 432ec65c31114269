// Package journal is the input log: the one ordered list of everything that
// happens to an engine. It decides what an entry may say, and leaves what that
// does to package flow. It is not API.
package journal

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Entry is one atomic input. It has been checked against the state that the
// entries before it built, so applying it cannot fail. Its parts take effect in
// the order in which they are declared.
type Entry struct {
	// Clock is the server's time, which never goes back.
	Clock int64
	// Pauses fell within the entry before.
	Pauses []Pause
	// Changes are together one step.
	Changes   []Change
	Events    []Events
	Answers   []Answer
	Readings  []Reading
	Frontiers []Frontier
	Closes    []catalog.ID
	Trims     []Trim
	// Deliveries are what sinks have sent.
	Deliveries []Delivery
	// Truncates are streams that start afresh, with all that depends on them.
	Truncates []catalog.ID

	// Begin starts a materialized view or a derived stream, which reads its inputs
	// as they are at this entry and misses nothing afterwards. An entry that has
	// Publish then adds it, or replaces the object that has its ID; one that has
	// Abandon drops it. At most one is under way.
	Begin            *catalog.Object
	Publish, Abandon bool
	Defines          []Define
	Drops            []catalog.ID
	// Roles take the place of all roles and privileges.
	Roles *catalog.Roles

	// Done has the labels of statements that are to run only once.
	Done []string

	// Cluster is nil on a single server.
	Cluster *Cluster
}

// Pause stops a query whose state has passed the memory budget.
type Pause struct {
	Query catalog.ID
	// Part counts the batches of events, and then the rest, that its entry had applied.
	Part          int64
	Bytes, Budget int64
}

// Change takes rows out of a table, and then puts rows in.
type Change struct {
	Table          catalog.ID
	Removed, Added *vec.Chunk
}

// Events are rows for a stream, in arrival order. None is late.
type Events struct {
	Stream catalog.ID
	Rows   *vec.Chunk
	// Times is empty on arrival time.
	Times []int64
	// Staged, in place of rows, names a file of the Store that holds a list of Events.
	Staged string
}

// Answer releases the first events that wait at one of a query's cache lookups.
type Answer struct {
	// Query is a view or a derived stream. With Building, it is the one under way.
	Query    catalog.ID
	Building bool
	// Lookup counts the query's lookups, each after those that feed it.
	Lookup, Events int
	// Rows has a row for each distinct key of those events, in order of first
	// appearance, laid out as plan.AnswerTypes says.
	Rows *vec.Chunk
}

// Reading says how far a source has read, with the events of its entry.
type Reading struct {
	Source, Stream catalog.ID
	// Partitions are those that have moved, and Gone those to forget.
	Partitions []Partition
	Gone       []string
	// Hold is the time that all its partitions have reached. Events do not move the stream's
	// frontier past that, less its lateness. It is vec.Never once the source has finished.
	Hold int64
	// Events counts all that it has added to the stream.
	Events int64
}

// Partition is where a source goes on in one partition, and the greatest time that has come of it.
type Partition struct {
	Name     string
	Offset   int64
	Mark     string
	Greatest int64
}

// Frontier moves a stream's frontier forward to Time.
type Frontier struct {
	Stream catalog.ID
	Time   int64
	// Idle is set if it moved because no event came.
	Idle bool
	// Greatest, in a partition of a cluster, is the greatest time that any has seen.
	Greatest *int64
}

// Trim drops the events of a stream's history that are numbered below First.
type Trim struct {
	Stream catalog.ID
	First  int64
}

// Delivery says that a sink is done with its rows that are numbered below Next. Mark is
// its connector's own note of where that is in the outside system.
type Delivery struct {
	Sink       catalog.ID
	Next, Mark int64
}

// Define adds an object, or replaces the one that has its ID.
type Define struct {
	Object *catalog.Object
	// Fill is what existing rows have in each column that is new.
	Fill []types.Value
	// Rows, if set, are what a new table starts with.
	Rows *vec.Chunk
}
