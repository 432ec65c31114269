package journal

// Log keeps entries in order, at positions that count from 1. Sync and Drop are
// for any goroutine; only the sequencer calls the rest.
type Log interface {
	// Replay gives apply the entries after a position, which is 0 or one at which
	// the log was cut. It is called once, first. The entries are apply's to keep.
	Replay(after int64, apply func(*Entry) error) error
	// Append adds an entry, which is good only during the call. If it fails, the
	// entry has not happened. It becomes durable soon, even if nobody asks.
	Append(e *Entry) error
	// Sync returns once the entries up to a position are durable.
	Sync(position int64) error
	// Size returns the bytes that have come since the last cut.
	Size() int64
	// Cut makes every entry so far durable, and lets Drop remove exactly those.
	Cut() error
	// Drop removes the entries up to a position at which the log was cut.
	Drop(through int64) error
	Close() error
}

// Store keeps whole files by name: the checkpoint, histories, and the rows of large
// writes. It is safe for concurrent use.
type Store interface {
	// Put makes or replaces a file, all at once, and returns when that is durable.
	Put(name string, data []byte) error
	Get(name string) ([]byte, error)
	// List returns the names that have a prefix, in order.
	List(prefix string) ([]string, error)
	// Remove takes a missing file as removed.
	Remove(name string) error
}

// Memory is the log of an engine that lives in memory. The state that its
// entries built lasts exactly as long as the log would, and so stands for all of
// them: it keeps none.
type Memory struct{}

// Replay implements Log.
func (Memory) Replay(int64, func(*Entry) error) error { return nil }

// Append implements Log.
func (Memory) Append(*Entry) error { return nil }

// Sync implements Log.
func (Memory) Sync(int64) error { return nil }

// Size implements Log.
func (Memory) Size() int64 { return 0 }

// Cut implements Log.
func (Memory) Cut() error { return nil }

// Drop implements Log.
func (Memory) Drop(int64) error { return nil }

// Close implements Log.
func (Memory) Close() error { return nil }
