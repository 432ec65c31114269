package rank

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/exec/basic"
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// none is the slot of no row.
const none = -1

// store holds the rows of a continuous operator in slots, each in a partition,
// and finds the slot of a row that leaves. Slots and partitions are freed only
// when a round ends, so that its output can still read them.
type store struct {
	*layout
	widen   *basic.Project
	slab    *state.Slab
	entries []entry
	entered int64
	// alike chains the rows of each hash, oldest first.
	alike index

	keys       *state.Keys
	partitions []partition
	// changed are the partitions that the step has changed, in the order it did.
	changed []int32

	round        *vec.Batch
	view         vec.Chunk
	entering     *vec.Chunk
	hashes       []uint64
	rows, fresh  []int32
	homes, freed []int32
}

type entry struct {
	// number counts rows as they enter, from 1. It is 0 once the row has left.
	number       int64
	hash         uint64
	partition    int32
	older, newer int32
	// shown is set while the row is in the operator's result.
	shown bool
}

type partition struct {
	// rows is none for a moment, while the partition is being freed.
	rows    int32
	changed bool
}

const entryBytes = 80 // an entry and its share of alike

// follower is the operator that a store tells of a round's changes.
type follower interface {
	// wants reports whether to keep a row that enters.
	wants(slot, partition int32) bool
	enter(slot int32)
	leave(slot int32, step vec.Stamp)
	// settle ends a step for the partitions that it changed.
	settle(partitions []int32, step vec.Stamp)
}

func newStore(l *layout, c op.Config) store {
	var keys vec.Chunk
	keys.Pick(vec.NewChunk(l.types()), l.partition.columns)
	return store{
		layout: l, widen: l.widener(c), slab: state.NewSlab(l.types()),
		keys: state.NewKeys(keys.Types()), entering: vec.NewChunk(l.types()),
	}
}

// begin finds slots for the widened rows of a round, and for their partitions.
func (s *store) begin(rows *vec.Batch) {
	s.round = rows
	s.view.Pick(&s.round.Chunk, s.partition.columns)
	s.homes = s.keys.Assign(&s.view, s.homes)
	s.partitions = vec.Extended(s.partitions, s.keys.Cap())
	s.hashes = s.round.Hash(s.hashes)
	s.rows = s.rows[:0]
	for i, sign := range s.round.Sign {
		if sign > 0 {
			s.rows = append(s.rows, int32(i))
		}
	}
	s.entering.Gather(&s.round.Chunk, s.rows)
	s.fresh = s.slab.Add(s.entering, s.fresh)
	s.entries = vec.Extended(s.entries, s.slab.Cap())
	s.alike.reserve(len(s.fresh))
}

// play tells f of the round's changes, step by step.
func (s *store) play(f follower) {
	b, fresh := s.round, s.fresh
	for i := 0; i < b.N; {
		step := b.Stamp(i)
		for end := b.StepEnd(i); i < end; i++ {
			if b.Sign[i] > 0 {
				s.offer(f, fresh[0], i)
				fresh = fresh[1:]
			} else if slot := s.find(i); slot != none {
				s.touch(s.homes[i])
				f.leave(slot, step)
				s.drop(slot)
			}
		}
		if len(s.changed) == 0 {
			continue
		}
		f.settle(s.changed, step)
		for _, p := range s.changed {
			s.partitions[p].changed = false
		}
		s.changed = s.changed[:0]
	}
}

// offer takes in row i of the round, which is in slot, if f wants it.
func (s *store) offer(f follower, slot int32, i int) {
	home, hash := s.homes[i], s.hashes[i]
	if !f.wants(slot, home) {
		s.freed = append(s.freed, slot)
		return
	}
	c := s.alike.chain(hash)
	if c.newest == none {
		c.oldest = slot
	} else {
		s.entries[c.newest].newer = slot
	}
	s.entered++
	s.entries[slot] = entry{number: s.entered, hash: hash, partition: home, older: c.newest, newer: none}
	c.newest = slot
	s.partitions[home].rows++
	s.touch(home)
	f.enter(slot)
}

func (s *store) touch(p int32) {
	if !s.partitions[p].changed {
		s.partitions[p].changed = true
		s.changed = append(s.changed, p)
	}
}

// find returns the oldest row that is identical to row i of the round.
func (s *store) find(i int) int32 {
	slot := s.alike.oldest(s.hashes[i])
	for slot != none && !s.slab.Rows().Identical(int(slot), &s.round.Chunk, i) {
		slot = s.entries[slot].newer
	}
	return slot
}

// hasTwin reports whether an older row is identical to the one in slot.
func (s *store) hasTwin(slot int32) bool {
	rows, older := s.slab.Rows(), s.entries[slot].older
	for older != none && !rows.Identical(int(older), rows, int(slot)) {
		older = s.entries[older].older
	}
	return older != none
}

func (s *store) drop(slot int32) {
	e := &s.entries[slot]
	if e.older == none && e.newer == none {
		s.alike.remove(e.hash)
	} else {
		s.unchain(e)
	}
	e.number, e.shown = 0, false
	s.partitions[e.partition].rows--
	s.freed = append(s.freed, slot)
}

func (s *store) unchain(e *entry) {
	c := s.alike.chain(e.hash)
	if e.older == none {
		c.oldest = e.newer
	} else {
		s.entries[e.older].newer = e.newer
	}
	if e.newer == none {
		c.newest = e.older
	} else {
		s.entries[e.newer].older = e.older
	}
}

func (s *store) holds(slot int32) bool { return s.entries[slot].number != 0 }

// end frees what the round has emptied. It reports whether the store has given
// up its memory, and counts slots and partitions from 0 again.
func (s *store) end() (shrunk bool) {
	s.slab.Free(s.freed)
	s.freed = s.freed[:0]
	if s.slab.Cap() == 0 {
		s.keys.Reset()
		s.entries, s.partitions, s.alike = nil, nil, index{}
		return true
	}
	for _, p := range s.homes {
		if s.partitions[p].rows == 0 {
			s.keys.Free(p)
			s.partitions[p].rows = none
		}
	}
	for _, p := range s.homes {
		s.partitions[p].rows = max(s.partitions[p].rows, 0)
	}
	return false
}

// compare orders two rows of one partition. Only a row ties with itself.
func (s *store) compare(a, b int32) int {
	if c := s.order.compare(s.slab.Rows(), a, s.slab.Rows(), b); c != 0 {
		return c
	}
	return cmp.Compare(s.entries[a].number, s.entries[b].number)
}

// size is Size, for an operator that keeps some more bytes for each row.
func (s *store) size(more int) (rows, bytes int) {
	if s.slab.Len() == 0 {
		return 0, 0
	}
	return s.slab.Len(), s.slab.Size() + s.keys.Size() + s.slab.Cap()*(entryBytes+more)
}

// Snapshot implements op.Stateful. It writes the input's rows, oldest first.
func (s *store) Snapshot(w *snap.Writer) {
	slots := slices.DeleteFunc(vec.Sequence(nil, 0, len(s.entries)), func(slot int32) bool { return !s.holds(slot) })
	slices.SortFunc(slots, func(a, b int32) int { return cmp.Compare(s.entries[a].number, s.entries[b].number) })
	w.Rows(&vec.Chunk{Cols: s.slab.Rows().Cols[:len(s.input)]}, slots)
}

// saved reads a snapshot as one step, in which all its rows enter.
func (s *store) saved(r *snap.Reader) []*vec.Batch {
	b := &vec.Batch{Chunk: *r.Chunk(plan.Types(s.input))}
	b.MarkRest(vec.Initial, 1)
	return []*vec.Batch{b}
}
