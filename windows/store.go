package windows

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// none is the slot of no row.
const none = -1

// store is the state of a window whose rows leave in any order. A round admits
// all of its rows at once, lists changes by slot, and gathers them at its end.
// No slot is used again before then.
type store struct {
	output
	slab *state.Slab
	rows []row // by slot
	// oldest and newest are the ends of the timeline: a list, in order of entry,
	// of the rows that the window has put on it.
	oldest, newest int32
	seq            int64

	fresh, dead []int32
	changes     []change
}

// row is what a store knows of one row.
type row struct {
	seq, time    int64
	key, next    int32 // its partition, and the next row of its chain there
	older, newer int32 // its neighbours on the timeline
}

const rowBytes = 32

type change struct {
	at   vec.Stamp
	slot int32
	sign int8
}

// newStore returns a store that shows the given columns and also keeps hidden.
func newStore(columns []types.Type, hidden ...types.Type) store {
	return store{
		output: output{out: vec.NewBatch(columns)}, slab: state.NewSlab(slices.Concat(columns, hidden)),
		oldest: none, newest: none,
	}
}

// admit stores events and returns their slots. Each must be dropped in time.
func (s *store) admit(events *vec.Chunk, times []int64) []int32 {
	s.fresh = s.slab.Add(events, s.fresh)
	s.rows = vec.Extended(s.rows, s.slab.Cap())
	rows, seq := s.rows, s.seq
	for i, slot := range s.fresh {
		rows[slot].seq, rows[slot].time = seq+int64(i), times[i]
	}
	s.seq += int64(events.N)
	return s.fresh
}

func (s *store) show(slot int32, at vec.Stamp) { s.changes = append(s.changes, change{at, slot, 1}) }

// retract makes a row leave, and drops it.
func (s *store) retract(slot int32, at vec.Stamp) {
	s.changes = append(s.changes, change{at, slot, -1})
	s.drop(slot)
}

func (s *store) drop(slot int32) { s.dead = append(s.dead, slot) }

// link puts a row at the new end of the timeline.
func (s *store) link(slot int32) {
	s.rows[slot].older, s.rows[slot].newer = s.newest, none
	if s.newest == none {
		s.oldest = slot
	} else {
		s.rows[s.newest].newer = slot
	}
	s.newest = slot
}

// unlink takes a row off the timeline.
func (s *store) unlink(slot int32) {
	older, newer := s.rows[slot].older, s.rows[slot].newer
	if older == none {
		s.oldest = newer
	} else {
		s.rows[older].newer = newer
	}
	if newer == none {
		s.newest = older
	} else {
		s.rows[newer].older = older
	}
}

// finish ends a round and returns its changes.
func (s *store) finish() *vec.Batch {
	changes := s.tidy(s.changes)
	picks, time, step, sign := s.room(len(changes))
	for i := range changes {
		c := &changes[i]
		picks[i], time[i], step[i], sign[i] = c.slot, c.at.Time, c.at.Step, c.sign
	}
	return s.deliver()
}

// deliver gathers the rows of the output, and frees those that were dropped.
func (s *store) deliver() *vec.Batch {
	s.out.Gather(s.slab.Rows(), s.picks)
	s.slab.Free(s.dead)
	if s.slab.Cap() == 0 {
		s.rows = nil
	}
	held := s.slab.Len()
	s.changes, s.dead = recycled(s.changes, held), recycled(s.dead, held)
	return s.handOver(held)
}

// tidy puts each step's changes in the order that Advance promises.
func (s *store) tidy(changes []change) []change {
	kept, from := 0, 0 // changes[from:] have yet to move down to kept
	for i := 1; i < len(changes); i++ {
		a, b := &changes[i-1], &changes[i]
		if a.at != b.at || a.sign < b.sign || a.sign == b.sign && s.rows[a.slot].seq < s.rows[b.slot].seq {
			continue
		}
		lo, hi := i-1, i+1
		for lo > from && changes[lo-1].at == b.at {
			lo--
		}
		for hi < len(changes) && changes[hi].at == b.at {
			hi++
		}
		end := lo + len(s.net(changes[lo:hi]))
		kept += copy(changes[kept:], changes[from:end])
		from, i = hi, hi
	}
	if kept == from {
		return changes
	}
	return changes[:kept+copy(changes[kept:], changes[from:])]
}

// net sorts the changes of one step, and leaves out rows that came and went.
func (s *store) net(step []change) []change {
	byAge := func(a, b change) int { return cmp.Compare(s.rows[a.slot].seq, s.rows[b.slot].seq) }
	slices.SortFunc(step, byAge)
	kept := step[:0]
	for _, c := range step {
		if last := len(kept) - 1; last >= 0 && kept[last].slot == c.slot {
			kept = kept[:last]
		} else {
			kept = append(kept, c)
		}
	}
	slices.SortStableFunc(kept, func(a, b change) int { return cmp.Compare(a.sign, b.sign) })
	return kept
}

// inOrder sorts slots by their rows' order of entry.
func (s *store) inOrder(slots []int32) []int32 {
	slices.SortFunc(slots, func(a, b int32) int { return cmp.Compare(s.rows[a].seq, s.rows[b].seq) })
	return slots
}

// contents returns the given rows in order of entry.
func (s *store) contents(slots []int32) *vec.Chunk {
	rows := vec.NewChunk(s.out.Types())
	rows.AppendRows(s.slab.Rows(), s.inOrder(slots))
	return rows
}

func (s *store) Size() (rows, bytes int) {
	if s.slab.Len() == 0 {
		return 0, 0
	}
	return s.slab.Len(), s.slab.Size() + rowBytes*len(s.rows)
}
