package vec

import (
	"cmp"
	"math"

	"github.com/freshet-sql/freshet/internal/types"
)

// Stamp names one step of a query, and orders it among the others.
type Stamp struct {
	// Time is in nanoseconds since the Unix epoch.
	Time int64
	// Step orders the steps of one instant. The instant's expiries are step 0,
	// which is also its first event if that runs on event time; further events
	// count up from there. A table change that comes before them is negative.
	Step int64
}

const (
	// Never is a time after all others: the frontier of a closed stream.
	Never = math.MaxInt64
	// Dawn is a time before all others: the frontier of a stream without events.
	Dawn = math.MinInt64
	// LastStep follows every event of its instant. Slid windows speak at it.
	LastStep = math.MaxInt64
)

// Initial is the step before all others, in which a query sees its tables.
var Initial = Stamp{Time: Dawn, Step: math.MinInt64}

// EndOf returns the last step of an instant.
func EndOf(time int64) Stamp { return Stamp{Time: time, Step: LastStep} }

// Micros returns a time as a timestamp shows it, cut to microseconds.
func Micros(time int64) int64 {
	if time%1000 < 0 {
		return time/1000 - 1
	}
	return time / 1000
}

// Before reports whether s is an earlier step than t.
func (s Stamp) Before(t Stamp) bool {
	return s.Time < t.Time || s.Time == t.Time && s.Step < t.Step
}

// Compare orders s against t.
func (s Stamp) Compare(t Stamp) int {
	return cmp.Or(cmp.Compare(s.Time, t.Time), cmp.Compare(s.Step, t.Step))
}

// Batch is a run of changes in step order. Each row enters or leaves a result
// in some step; a stream's rows only enter.
type Batch struct {
	Chunk
	Time []int64
	Step []int64
	// Sign is 1 for a row that enters and -1 for one that leaves.
	Sign []int8
}

// NewBatch returns an empty batch.
func NewBatch(ts []types.Type) *Batch { return &Batch{Chunk: *NewChunk(ts)} }

// Stamp returns the step of row i.
func (b *Batch) Stamp(i int) Stamp { return Stamp{Time: b.Time[i], Step: b.Step[i]} }

// StepEnd returns the first row after row i that belongs to a later step, or N.
func (b *Batch) StepEnd(i int) int {
	time, step := b.Time[i], b.Step[i]
	for i++; i < b.N && b.Time[i] == time && b.Step[i] == step; {
		i++
	}
	return i
}

// AppendSteps appends the steps that b has rows in, each once.
func (b *Batch) AppendSteps(dst []Stamp) []Stamp {
	for i := 0; i < b.N; i = b.StepEnd(i) {
		dst = append(dst, b.Stamp(i))
	}
	return dst
}

// Reset empties b and keeps its memory for reuse.
func (b *Batch) Reset() {
	b.Chunk.Reset()
	b.Time, b.Step, b.Sign = b.Time[:0], b.Step[:0], b.Sign[:0]
}

// Mark adds the step and sign of one row. Its values are added apart.
func (b *Batch) Mark(s Stamp, sign int8) {
	b.Time, b.Step, b.Sign = append(b.Time, s.Time), append(b.Step, s.Step), append(b.Sign, sign)
}

// MarkRest gives one step and sign to the rows that have none yet.
func (b *Batch) MarkRest(s Stamp, sign int8) {
	if n := b.N - len(b.Sign); n > 0 {
		b.Time, b.Step, b.Sign = appendCopies(b.Time, s.Time, n), appendCopies(b.Step, s.Step, n), appendCopies(b.Sign, sign, n)
	}
}

// AppendChanges adds the rows of src from lo up to hi, with their steps and signs.
func (b *Batch) AppendChanges(src *Batch, lo, hi int) {
	b.AppendRange(&src.Chunk, lo, hi)
	b.AppendMarks(src, lo, hi)
}

// AppendMarks adds the steps and signs alone.
func (b *Batch) AppendMarks(src *Batch, lo, hi int) {
	b.Time = append(Grown(b.Time, hi-lo), src.Time[lo:hi]...)
	b.Step = append(Grown(b.Step, hi-lo), src.Step[lo:hi]...)
	b.Sign = append(Grown(b.Sign, hi-lo), src.Sign[lo:hi]...)
}

// Select makes b the given rows of src, with their steps and signs. It is good
// until src is next reset.
func (b *Batch) Select(src *Batch, rows []int32) {
	b.Gather(&src.Chunk, rows)
	b.SelectMarks(src, rows)
}

// SelectMarks gives b the steps and signs of the given rows of src.
func (b *Batch) SelectMarks(src *Batch, rows []int32) {
	n := len(rows)
	b.Time, b.Step, b.Sign = Sized(b.Time, n), Sized(b.Step, n), Sized(b.Sign, n)
	time, step, sign := b.Time[:n], b.Step[:n], b.Sign[:n]
	times := src.Time
	steps, signs := src.Step[:len(times)], src.Sign[:len(times)]
	for i, r := range rows {
		time[i], step[i], sign[i] = times[r], steps[r], signs[r]
	}
}

// ViewChanges makes b a read-only view of the changes of src from lo up to hi.
// b must be the zero Batch or an earlier view.
func (b *Batch) ViewChanges(src *Batch, lo, hi int) {
	b.View(&src.Chunk, lo, hi)
	b.Time, b.Step, b.Sign = src.Time[lo:hi:hi], src.Step[lo:hi:hi], src.Sign[lo:hi:hi]
}

// ShareMarks gives b the length, steps and signs of src, without copying them.
// b must not be reset afterwards.
func (b *Batch) ShareMarks(src *Batch) {
	b.N, b.Time, b.Step, b.Sign = src.N, src.Time, src.Step, src.Sign
}
