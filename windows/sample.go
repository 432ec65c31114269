package windows

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Sampling says which of a partition's events a sampler passes.
type Sampling struct {
	// The first Skip events are dropped. Of the rest, the first and then each
	// Every-th is passed, or none if Every is 0.
	Skip, Every int64
	// KeepLast also passes the final event when the stream closes, unless it has been.
	KeepLast bool
	// Gap, if not 0, stands in place of all these: an event is passed if it is the
	// first, or at least so many nanoseconds after the last one passed.
	Gap int64
}

// Sampler turns a stream into a thinner stream.
type Sampler interface {
	// Advance takes the events up to a step, with their keys, and returns those
	// that pass, good until the next call. closed says that no more will come.
	Advance(events *vec.Batch, keys *vec.Chunk, through vec.Stamp, closed bool) *vec.Batch
	// Due returns the time at which the sampler will have forgotten all keys.
	Due() (vec.Stamp, bool)
	Size() (rows, bytes int)
	Snapshot(w *snap.Writer)
	Restore(r *snap.Reader)
}

// NewSampler returns a sampler of events with the given columns and keys.
func NewSampler(s Sampling, columns, keys []types.Type) Sampler {
	sieve := sieve{Sampling: s, keys: state.NewKeys(keys), out: vec.NewBatch(columns)}
	if s.Gap > 0 {
		return &timeSampler{sieve: sieve}
	}
	if !s.KeepLast {
		columns = nil
	}
	return &countSampler{sieve: sieve, last: vec.NewChunk(columns)}
}

// sieve is what all samplers have.
type sieve struct {
	Sampling
	keys          *state.Keys
	slots, passed []int32
	out           *vec.Batch
}

// countSampler passes events by their number in their partition.
//
// State: a count for every key ever seen, and with KeepLast its last event,
// until the stream closes. Cost: one hash lookup for each event.
type countSampler struct {
	sieve
	// By slot: how many events it has had, and the last of them with its number
	// among those of all keys.
	counts, numbers []int64
	last            *vec.Chunk
	seen            int64
}

func (s *countSampler) passes(before int64) bool {
	return before >= s.Skip && s.Every > 0 && (before-s.Skip)%s.Every == 0
}

func (s *countSampler) Advance(events *vec.Batch, keys *vec.Chunk, through vec.Stamp, closed bool) *vec.Batch {
	s.slots, s.passed = s.keys.Assign(keys, s.slots), s.passed[:0]
	s.counts, s.numbers = vec.Extended(s.counts, s.keys.Cap()), vec.Extended(s.numbers, s.keys.Cap())
	for i, slot := range s.slots {
		if s.passes(s.counts[slot]) {
			s.passed = append(s.passed, int32(i))
		}
		s.seen++
		s.counts[slot]++
		s.numbers[slot] = s.seen
	}
	s.out.Select(events, s.passed)
	s.last.Extend(s.keys.Cap())
	for k, v := range s.last.Cols {
		state.Scatter(v, events.Cols[k], s.slots)
	}
	if closed && s.keys.Len() > 0 {
		s.finish(through)
	}
	return s.out
}

// finish passes the final events, in the order they came, and forgets all.
func (s *countSampler) finish(at vec.Stamp) {
	if s.KeepLast {
		var final []int32
		for slot, count := range s.counts {
			if !s.passes(count - 1) {
				final = append(final, int32(slot))
			}
		}
		slices.SortFunc(final, func(a, b int32) int { return cmp.Compare(s.numbers[a], s.numbers[b]) })
		s.out.AppendRows(s.last, final)
		s.out.MarkRest(at, 1)
	}
	s.keys, s.last = state.NewKeys(s.keys.Rows().Types()), vec.NewChunk(s.last.Types())
	s.counts, s.numbers = nil, nil
}

func (s *countSampler) Due() (vec.Stamp, bool) { return vec.Stamp{}, false }

func (s *countSampler) Size() (rows, bytes int) {
	if s.keys.Len() == 0 {
		return 0, 0
	}
	return s.keys.Len(), s.keys.Size() + s.last.Size() + 16*len(s.counts)
}

// Snapshot writes keys by slot, which is the order in which they first came.
func (s *countSampler) Snapshot(w *snap.Writer) {
	w.Chunk(s.keys.Rows())
	w.Chunk(s.last)
	w.Ints(s.counts)
	w.Ints(s.numbers)
	w.Int(s.seen)
}

func (s *countSampler) Restore(r *snap.Reader) {
	s.keys.Assign(r.Chunk(s.keys.Rows().Types()), nil)
	s.last, s.counts, s.numbers, s.seen = r.Chunk(s.last.Types()), r.Ints(), r.Ints(), r.Int()
}

// timeSampler is [EVERY T].
//
// State: the keys that have passed an event within T. Cost: one hash lookup for
// each event.
type timeSampler struct {
	sieve
	// until has, by slot, the last time at which events are dropped, or vec.Dawn.
	until []int64
	// recent has an entry for each event passed, oldest first from head.
	recent []pause
	head   int
}

type pause struct {
	until int64
	slot  int32
}

func (s *timeSampler) Advance(events *vec.Batch, keys *vec.Chunk, through vec.Stamp, closed bool) *vec.Batch {
	s.slots, s.passed = s.keys.Assign(keys, s.slots), s.passed[:0]
	for len(s.until) < s.keys.Cap() {
		s.until = append(s.until, vec.Dawn)
	}
	for i, slot := range s.slots {
		if t := events.Time[i]; t > s.until[slot] {
			s.until[slot] = min(t, vec.Never-s.Gap) + s.Gap - 1
			s.recent, s.passed = append(s.recent, pause{s.until[slot], slot}), append(s.passed, int32(i))
		}
	}
	for ; s.head < len(s.recent) && (closed || !through.Before(vec.EndOf(s.recent[s.head].until))); s.head++ {
		if p := s.recent[s.head]; s.until[p.slot] == p.until {
			s.until[p.slot] = vec.Dawn
			s.keys.Free(p.slot)
		}
	}
	if 2*s.head >= len(s.recent) {
		s.recent, s.head = slices.Delete(s.recent, 0, s.head), 0
	}
	s.out.Select(events, s.passed)
	return s.out
}

func (s *timeSampler) Due() (vec.Stamp, bool) {
	if len(s.recent) == 0 {
		return vec.Stamp{}, false
	}
	return vec.EndOf(s.recent[len(s.recent)-1].until), true
}

func (s *timeSampler) Size() (rows, bytes int) {
	if s.keys.Len() == 0 {
		return 0, 0
	}
	return s.keys.Len(), s.keys.Size() + 8*len(s.until) + 16*len(s.recent)
}

func (s *timeSampler) Snapshot(w *snap.Writer) {
	var slots []int32
	var until []int64
	for _, p := range s.recent[s.head:] {
		slots, until = append(slots, p.slot), append(until, p.until)
	}
	w.Rows(s.keys.Rows(), slots)
	w.Ints(until)
}

func (s *timeSampler) Restore(r *snap.Reader) {
	s.keys.Assign(r.Chunk(s.keys.Rows().Types()), nil)
	s.until = r.Ints()
	for slot, until := range s.until {
		s.recent = append(s.recent, pause{until, int32(slot)})
	}
}
