package merge

import (
	"math"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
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
	// opening is the cause of what a query on arrival time says as it is created. That
	// follows the instant's ticks, and counts as before its events.
	opening int64 = 1
	// FirstArrival is where the count of arrival-time events and table changes begins.
	FirstArrival = opening + 1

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
	// Struck is set if an event at Time, which another partition of a cluster has, has
	// taken that instant's expiries.
	Struck bool
	// Last, in a partition of a stream that has closed, is the time of the last event of any.
	Last *int64
}

// Awaits reports whether a row of some time and cause is among what may still come. On
// the clock, an instant's expiries do not wait for its events.
func (p Progress) Awaits(time, cause int64, clocked bool) bool {
	switch {
	case p.Closed || time != p.Time:
		return !p.Closed && time > p.Time
	case cause == Tick || cause == Evaluation:
		return cause == Evaluation || !clocked
	}
	return slices.ContainsFunc(p.Open, func(least int64) bool { return originOf(least) == originOf(cause) && least <= cause })
}

// key is the place of a step in the order of one query.
type key struct {
	time  int64
	rank  int
	cause int64
}

// Within an instant the origins of events have ranks from 0 up, among these.
const (
	rankChange     = -2 // a table change, which waits for nothing
	rankTick       = -1
	rankEvaluation = math.MaxInt - 2
	rankClose      = math.MaxInt - 1
	rankBeyond     = math.MaxInt
)

func (k key) before(l key) bool {
	if k.time != l.time {
		return k.time < l.time
	}
	return k.rank < l.rank || k.rank == l.rank && k.cause < l.cause
}

func (k key) isEvent() bool { return k.rank >= 0 && k.rank < rankEvaluation }

// keyOf places a cause by the query's order of origins.
func (m *Merge) keyOf(time, cause int64) key {
	k := key{time: time, cause: cause}
	switch cause {
	case Tick:
		k.rank = rankTick
	case Evaluation:
		k.rank = rankEvaluation
	default:
		origin := originOf(cause)
		if k.rank = slices.Index(m.origins, origin); k.rank >= 0 {
			break
		}
		// A view may have been replaced by one of other streams.
		if k.rank = len(m.origins); origin == catalog.Arrival {
			k.rank = rankChange
		}
	}
	return k
}
