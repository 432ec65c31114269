package running

import (
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// byCount is ROWS frames. Each key has a list of its last events: those in its
// frame, unless they never leave, and then those that wait to join it.
type byCount struct {
	plan.Lookback
	events *state.Slab
	// newer has, for each of events, the next of its key.
	newer []int32
	lists []list

	added, done []int32
}

// list's links mean nothing where its counts say that there is no such event.
type list struct {
	oldest, firstWaiting, newest int32
	held, waiting                int32
}

func newByCount(frame plan.Lookback, operands []types.Type) *byCount {
	return &byCount{Lookback: frame, events: state.NewSlab(operands)}
}

func (f *byCount) advance(s *script, operands *vec.Chunk, slots []int32, _ []int64, _ int64) *vec.Chunk {
	if f.Far == plan.Forever && f.Near == 0 {
		for i, slot := range slots {
			s.add(int32(i), slot, 1, true)
		}
		return operands
	}
	f.store(operands)
	for i, slot := range slots {
		l := f.push(slot, f.added[i])
		if int64(l.held-1) > f.Far {
			s.add(l.oldest, slot, -1, false)
			f.pop(l)
		}
		if int64(l.waiting) <= f.Near {
			s.add(l.newest, slot, 0, true)
			continue
		}
		s.add(l.firstWaiting, slot, 1, true)
		l.firstWaiting, l.waiting = f.newer[l.firstWaiting], l.waiting-1
		if f.Far == plan.Forever {
			f.pop(l)
		}
	}
	return f.events.Rows()
}

func (f *byCount) store(operands *vec.Chunk) {
	f.added = f.events.Add(operands, f.added)
	f.newer = vec.Extended(f.newer, f.events.Cap())
}

// push makes an event the last to wait in a key's list.
func (f *byCount) push(slot, event int32) *list {
	if int(slot) >= len(f.lists) {
		f.lists = vec.Extended(f.lists, int(slot)+1)
	}
	l := &f.lists[slot]
	if l.held == 0 {
		l.oldest = event
	} else {
		f.newer[l.newest] = event
	}
	if l.waiting == 0 {
		l.firstWaiting = event
	}
	l.newest, l.held, l.waiting = event, l.held+1, l.waiting+1
	return l
}

func (f *byCount) pop(l *list) {
	f.done = append(f.done, l.oldest)
	l.oldest, l.held = f.newer[l.oldest], l.held-1
}

func (f *byCount) release(*state.Keys) {
	f.events.Free(f.done)
	f.done = f.done[:0]
}

func (f *byCount) due() (int64, bool) { return 0, false }

func (f *byCount) size() (rows, bytes int) {
	return f.events.Len(), f.events.Size() + 4*len(f.newer) + 20*len(f.lists)
}

func (f *byCount) live(n int) []int32 { return vec.Sequence(nil, 0, n) }

func (f *byCount) snapshot(w *snap.Writer, _ []int32) {
	var events []int32
	w.Len(len(f.lists))
	for _, l := range f.lists {
		w.Int(int64(l.held))
		for event := l.oldest; l.held > 0; event, l.held = f.newer[event], l.held-1 {
			events = append(events, event)
		}
	}
	w.Rows(f.events.Rows(), events)
}

func (f *byCount) restore(r *snap.Reader) {
	counts := r.Ints()
	f.store(r.Chunk(f.events.Rows().Types()))
	slot := 0
	for _, event := range f.added {
		l := f.push(int32(slot), event)
		if int64(l.waiting) > f.Near {
			l.firstWaiting, l.waiting = f.newer[l.firstWaiting], l.waiting-1
		}
		if int64(l.held) == counts[slot] {
			slot++
		}
	}
}
