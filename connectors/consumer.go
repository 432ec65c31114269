package connectors

import (
	"context"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Consumer is a source that can go on from where it stopped. Its system has
// partitions, each in an order of its own: those of a topic, or the files of a
// folder. The engine decodes, keeps the positions, tells the time, and tries again.
type Consumer interface {
	// Start checks that the system can be read, when the source is created. It returns
	// the positions to begin at, by partition, and may leave out any that begins at its start.
	Start(ctx context.Context) (map[string]Position, error)
	// Consume delivers what follows the positions in from, which it may change. It
	// returns nil if no more can ever come. After an error, and after the engine
	// restarts, it is called again with the positions that were committed.
	Consume(ctx context.Context, from map[string]Position, to Feed) error
}

// Dropper is a Consumer that leaves something in its system while its source exists.
type Dropper interface {
	Drop(ctx context.Context, at map[string]Position) error
}

// Noter is a Consumer whose Start may find something that its creator should be told.
type Noter interface {
	Notes() []string
}

// Target is what a Consumer is made for.
type Target struct {
	Stream *catalog.Object
	// Queried is set if the source has a query, which reads Messages and not Rows.
	Queried bool
	// Zone names the time zone of the source's creator.
	Zone string
	// Resolve says where a path leads, if it may be used.
	Resolve func(path string) (string, error)
}

// Poll is about how often a Consumer that has nothing to read looks again, and
// delivers batches without events to say so.
const Poll = 200 * time.Millisecond

// Feed is the engine's side of a Consumer. It is for one goroutine at a time.
type Feed interface {
	// Deliver commits the events and the positions of some batches together, and returns
	// once they are durable. It keeps none of their memory, and blocks while the stream can
	// take no more. The first call must have a batch for every partition that is known,
	// if only an empty one: the stream's frontier waits for those that have been named.
	Deliver(ctx context.Context, batches ...Batch) error
	// Ahead reports whether many events wait for partitions that are further back in
	// time than this one, which should then be left unread for now.
	Ahead(partition string) bool
}

// Position is where the reading of a partition goes on. Both parts are the Consumer's own.
type Position struct {
	Offset int64
	// Mark has whatever else it needs, such as what tells a file from its successor.
	Mark string
}

// Batch is the next stretch of one partition, of up to about vec.ChunkRows events or a
// few megabytes. It has Messages, or Rows and Bad, or no events at all.
type Batch struct {
	// Partition names it among all of the source's, for as long as it exists.
	Partition string
	// Next is its position after the batch.
	Next  Position
	State State
	// Lag is how much is still to be read, in messages or in a file's bytes, or UnknownLag.
	Lag int64

	Messages []Message

	// Rows are events that the Consumer has decoded itself. Columns says which of the
	// stream's each of their columns is, nil for all in order; the others get their
	// defaults. Offsets has, for each row, the offset or line that a reject should name.
	Rows    *vec.Chunk
	Columns []int
	Offsets []int64
	Bad     []Bad
	// Absent, if set, has for each of the stream's columns the Rows that lack it, and take its default.
	Absent [][]int32

	// Gap, if set, says what was lost before it could be read. It goes to freshet.rejects.
	Gap string
}

// UnknownLag is the Lag of a system that does not tell.
const UnknownLag = -1

// State is what is known of a partition after a batch.
type State uint8

// The states.
const (
	// Behind: there is more to read, or may be.
	Behind State = iota
	// AtEnd: it has no more, as was seen after the previous Deliver returned. A
	// partition that stays so is idle, and the frontier moves on without it.
	AtEnd
	// Finished: it will have no more. Its position is kept.
	Finished
	// Gone: it no longer exists, and its position is forgotten.
	Gone
)

// Message is a payload with what its system knows of it. The options format, header
// and delimiter of the source, which are not the Consumer's, say how it is decoded.
type Message struct {
	// Topic is a topic, a subject or a path.
	Topic     string
	Partition int32
	Offset    int64
	// Time is when it was published, in nanoseconds since the Unix epoch, or 0.
	Time int64
	// Key is nil if there is none.
	Key, Payload []byte
	Headers      []Header
}

// Header is one header of a message. A name may come more than once.
type Header struct{ Name, Value string }

// Bad is a record that a Consumer could not decode.
type Bad struct {
	Offset int64
	Text   []byte
	Err    error
}
