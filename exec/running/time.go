package running

import (
	"math"
	"slices"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// byTime is RANGE frames. Events come in time order, so those of all keys join
// and leave in the order they came, and one queue serves.
type byTime struct {
	plan.Lookback
	// events and slots have an entry for each event that is held, oldest first.
	events *state.Queue
	slots  []int32
	// room is the memory that slots moves through.
	room []int32
	// joined of the events have joined their frames, and left of those have left.
	joined, left int
	// held counts each key's events.
	held []int32

	batch vec.Batch
	steps []int64
	signs []int8
}

func newByTime(frame plan.Lookback, operands []types.Type) *byTime {
	return &byTime{Lookback: frame, events: state.NewQueue(operands)}
}

// since returns how long before now a time is, which may be more than an int64 holds.
func since(time, now int64) uint64 { return uint64(now) - uint64(time) }

func (f *byTime) advance(s *script, operands *vec.Chunk, slots []int32, times []int64, now int64) *vec.Chunk {
	first := f.events.Len()
	f.push(operands, slots, times)
	events := f.events.Rows()
	times = events.Time
	if f.Near > 0 || f.Others {
		for i := first; i < len(times); i++ {
			f.slide(s, times[:i], times[i])
			s.add(int32(i), f.slots[i], 0, true)
		}
	} else {
		f.joinAtOnce(s, times)
	}
	if len(times) > 0 {
		f.slide(s, times, max(now, times[len(times)-1]))
	}
	return &events.Chunk
}

// joinAtOnce writes a new script for frames that end at the current event. Whether
// an event joins or leaves next cannot be predicted, so it chooses without a branch.
func (f *byTime) joinAtOnce(s *script, times []int64) {
	far := uint64(math.MaxUint64)
	if f.Expires() {
		far = uint64(f.Far)
	}
	joined, left, n := f.joined, f.left, 0
	s.resize(2*len(times) - joined - left)
	rows, slots, signs, marks, held := s.rows, s.slots, s.signs, s.marks, f.slots
	for ; joined < len(times); n++ {
		leaves := int(funcs.Bit(since(times[left], times[joined]) > far))
		row := joined + (left-joined)&-leaves
		rows[n], slots[n], signs[n], marks[n] = int32(row), held[row], int8(1-2*leaves), leaves == 0
		joined, left = joined+1-leaves, left+leaves
	}
	f.joined, f.left = joined, left
	s.resize(n)
}

func (f *byTime) push(operands *vec.Chunk, slots []int32, times []int64) {
	n := operands.N
	f.steps, f.signs = vec.Extended(f.steps, n), vec.Extended(f.signs, n)
	f.batch = vec.Batch{Chunk: *operands, Time: times, Step: f.steps, Sign: f.signs}
	f.events.Push(&f.batch, 0, n)
	f.slots, f.room = state.Lengthen(f.slots, f.room, n)
	copy(f.slots[len(f.slots)-n:], slots)
	for _, slot := range slots {
		if int(slot) >= len(f.held) {
			f.held = vec.Extended(f.held, int(slot)+1)
		}
		f.held[slot]++
	}
}

// slide makes the frames, of the events that have the given times, those of now.
func (f *byTime) slide(s *script, times []int64, now int64) {
	for ; f.joined < len(times) && since(times[f.joined], now) >= uint64(f.Near); f.joined++ {
		s.add(int32(f.joined), f.slots[f.joined], 1, false)
	}
	if !f.Expires() {
		return
	}
	for ; f.left < f.joined && since(times[f.left], now) > uint64(f.Far); f.left++ {
		s.add(int32(f.left), f.slots[f.left], -1, false)
	}
}

func (f *byTime) release(keys *state.Keys) {
	done := f.joined
	if f.Expires() {
		done = f.left
		for _, slot := range f.slots[:done] {
			if f.held[slot]--; f.held[slot] == 0 {
				keys.Free(slot)
			}
		}
	}
	f.events.Pop(done)
	f.slots, f.joined, f.left = f.slots[done:], f.joined-done, 0
}

func (f *byTime) due() (int64, bool) {
	if !f.Expires() || f.events.Len() == 0 {
		return 0, false
	}
	last := f.events.Stamp(f.events.Len() - 1).Time
	return last + f.Far + 1, last < vec.Never-f.Far-1
}

func (f *byTime) size() (rows, bytes int) {
	return f.events.Len(), f.events.Size() + 4*(len(f.slots)+len(f.held))
}

func (f *byTime) live(n int) []int32 {
	slots := vec.Sequence(nil, 0, n)
	if !f.Expires() {
		return slots
	}
	return slices.DeleteFunc(slots, func(slot int32) bool { return f.held[slot] == 0 })
}

func (f *byTime) snapshot(w *snap.Writer, live []int32) {
	events := f.events.Rows()
	w.Rows(&events.Chunk, vec.Sequence(nil, 0, events.N))
	for i, slot := range f.slots {
		key, _ := slices.BinarySearch(live, slot)
		w.Int(int64(key))
		w.Int(events.Time[i])
	}
	w.Int(int64(f.joined))
}

func (f *byTime) restore(r *snap.Reader) {
	operands := r.Chunk(f.events.Rows().Types())
	slots, times := make([]int32, operands.N), make([]int64, operands.N)
	for i := range slots {
		slots[i], times[i] = int32(r.Int()), r.Int()
	}
	f.push(operands, slots, times)
	f.joined = int(r.Int())
}
