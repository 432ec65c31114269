package windows

import (
	"github.com/freshet-sql/freshet/internal/vec"
)

const (
	// roundRows is about the most rows that should expire in one Advance.
	roundRows = 4 * vec.ChunkRows
	// spareRows is the room that a buffer may keep however little is in use.
	spareRows = 16 * vec.ChunkRows
)

// oversized reports whether a buffer was sized by a burst that has passed.
func oversized(capacity, held int) bool { return capacity > spareRows+16*held }

// recycled returns s emptied, or nil if it is oversized for a window that holds
// so many rows.
func recycled[T any](s []T, held int) []T {
	if oversized(cap(s), held) {
		return nil
	}
	return s[:0]
}

// output is the batch that Advance returns, and the stored rows that make it up.
type output struct {
	out   *vec.Batch
	picks []int32
}

// handOver returns the batch. One that is oversized is left to the caller, so
// that a window that has emptied does not pin it.
func (o *output) handOver(held int) *vec.Batch {
	out := o.out
	if oversized(cap(out.Sign), held) {
		*o = output{out: vec.NewBatch(out.Types())}
	}
	return out
}

// room makes the output n changes long, for the caller to fill in. Making it
// shorter keeps what it has.
func (o *output) room(n int) (picks []int32, time, step []int64, sign []int8) {
	b := o.out
	o.picks, b.Time, b.Step, b.Sign = vec.Sized(o.picks, n), vec.Sized(b.Time, n), vec.Sized(b.Step, n), vec.Sized(b.Sign, n)
	return o.picks[:n], b.Time[:n], b.Step[:n], b.Sign[:n]
}

// emitRange adds the rows of src from lo up to hi, all in one step.
func (o *output) emitRange(src *vec.Batch, lo, hi int, at vec.Stamp, sign int8) {
	if lo < hi {
		o.out.AppendRange(&src.Chunk, lo, hi)
		o.out.MarkRest(at, sign)
	}
}

// expiry returns the step in which an event of time t has stayed for size.
func expiry(t, size int64) (vec.Stamp, bool) {
	t = add(t, size)
	return vec.Stamp{Time: t}, t != vec.Never
}

// lastExpired returns the latest time whose step 0 is at or before a step.
func lastExpired(at vec.Stamp) int64 {
	if at.Step < 0 || at.Time == vec.Never {
		return add(at.Time, -1)
	}
	return at.Time
}

// earlier returns the first of two steps.
func earlier(a, b vec.Stamp) vec.Stamp {
	if b.Before(a) {
		return b
	}
	return a
}
