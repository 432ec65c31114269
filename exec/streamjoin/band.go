package streamjoin

import (
	"slices"

	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// band joins events of one key whose times are near. A pair is given at the step
// of its later event, and an event without a partner when its band has passed.
//
// State: the events whose band has not passed. Cost: one hash lookup for each
// event, and a step for each pair.
type band struct {
	op.Punctual
	plan.Band
	kind  plan.JoinKind
	sides [2]bandSide
	keys  *state.Keys
	// held counts each key's events.
	held []int32

	residual         *residual
	result           *assembler
	candidates, kept pairs
	slots            []int32
	fanout           int
}

// bandSide is the events of one input. They come and go in time order, so one
// queue serves all keys, and a chain runs through it for each.
type bandSide struct {
	*input
	reach int64
	pads  bool
	queue *state.Queue
	rows  *vec.Batch
	// entries has one for each row of the queue, from head on.
	entries []entry
	head    int
	// base is the number of the first row of the queue. Numbers wrap around.
	base uint32
	// Of the queue, so many rows have entered, and so many have gone.
	entered, gone int
	ends          []ends // by key
}

type entry struct {
	// until is the last time at which a partner may come.
	until int64
	slot  int32
	// next is how many rows on the next of the chain is, or 0.
	next int32
	// keyless is set if the row can match nothing, and so is in no chain.
	keyless, matched bool
}

// ends are the numbers of the first and last row of a chain, unless it is empty.
type ends struct {
	first, last uint32
	some        bool
}

func newBand(n *plan.StreamJoin, c op.Config) *band {
	j := &band{Band: n.Band, kind: n.Kind, residual: newResidual(n, c), result: resultAssembler(n)}
	for side := range j.sides {
		in := newInput(n, side, nil, c)
		j.sides[side] = bandSide{input: in, reach: n.Band.Reach(side == left), pads: n.Kind.Pads(side == left), queue: state.NewQueue(in.types)}
	}
	j.keys = state.NewKeys(j.sides[right].keyTypes())
	return j
}

func (j *band) Run(in []*vec.Batch, round op.Round) *vec.Batch {
	l, r := &j.sides[left], &j.sides[right]
	j.push(l, l.Apply(in[left]))
	j.push(r, r.Apply(in[right]))
	j.candidates.reset()
	if l.entered < l.rows.N || r.entered < r.rows.N {
		j.fanout = 0
	}
	for l.entered < l.rows.N || r.entered < r.rows.N {
		if l.entered == l.rows.N || comesBy(r.rows, r.entered, l.rows.Stamp(l.entered)) {
			j.enter(right)
		} else {
			j.enter(left)
		}
	}
	if round.Through.Step == vec.LastStep && round.Through.Time != vec.Never {
		j.expire(round.Through.Time+1, round.Through)
	} else {
		j.expire(round.Through.Time, round.Through)
	}
	if round.Closed {
		j.expire(vec.Never, round.Through)
	}
	out := j.result.assemble(j.decide(), &l.rows.Chunk, &r.rows.Chunk)
	j.release(l)
	j.release(r)
	return out
}

// push queues events, which have yet to enter.
func (j *band) push(s *bandSide, b *vec.Batch) {
	s.queue.Push(b, 0, b.N)
	s.rows = s.queue.Rows()
	keys := s.keysOf(&b.Chunk)
	j.slots = j.keys.Assign(keys, j.slots)
	j.held = vec.Extended(j.held, j.keys.Cap())
	for side := range j.sides {
		j.sides[side].ends = vec.Extended(j.sides[side].ends, j.keys.Cap())
	}
	first := len(s.entries)
	for i, slot := range j.slots {
		j.held[slot]++
		until := b.Time[i]
		if s.reach >= 0 {
			until = min(lastTime(until, s.reach, j.Grain), vec.Never-1)
		}
		s.entries = append(s.entries, entry{until: until, slot: slot})
	}
	for i, slot := range s.strikeNulls(keys, j.slots) {
		s.entries[first+i].keyless = slot == none
	}
}

// enter pairs a side's next event with those of the other that came before it.
func (j *band) enter(side int) {
	s, other := &j.sides[side], &j.sides[1-side]
	row := s.entered
	at, e := s.rows.Stamp(row), &s.entries[s.head+row]
	if s.expires(at.Time) || other.expires(at.Time) {
		j.expire(at.Time, at)
	}
	if !e.keyless && other.ends[e.slot].some {
		j.probe(side, int32(row), e.slot, at)
	}
	if s.entered++; s.reach < 0 {
		j.leave(side, at)
	} else {
		s.link(row)
	}
}

func (s *bandSide) expires(now int64) bool {
	return s.gone < s.entered && s.entries[s.head+s.gone].until < now
}

func (s *bandSide) link(row int) {
	e := &s.entries[s.head+row]
	if e.keyless {
		return
	}
	chain, number := &s.ends[e.slot], s.base+uint32(row)
	if chain.some {
		s.entries[s.head+int(chain.last-s.base)].next = int32(number - chain.last)
	} else {
		chain.first, chain.some = number, true
	}
	chain.last = number
}

// probe lists the pairs of an event. The events that are too old for it have
// gone, so it need only stop at the first that is too recent.
func (j *band) probe(side int, row, slot int32, at vec.Stamp) {
	s, other := &j.sides[side], &j.sides[1-side]
	last := int64(vec.Never)
	if s.reach < 0 {
		if at.Time <= vec.Dawn-s.reach+j.Grain {
			return
		}
		last = cut(at.Time, j.Grain) + s.reach + j.Grain - 1
	}
	oneWillDo := side == left && j.residual == nil && (j.kind == plan.Semi || j.kind == plan.Anti)
	entries, before := other.entries[other.head:], j.candidates.len()
	for partner := int32(other.ends[slot].first - other.base); other.rows.Time[partner] <= last; {
		if side == left {
			j.candidates.add(row, partner, at)
		} else {
			j.candidates.add(partner, row, at)
		}
		next := entries[partner].next
		if next == 0 || oneWillDo {
			break
		}
		partner += next
	}
	j.fanout = max(j.fanout, j.candidates.len()-before)
}

// expire lets go the events whose band ends before now, in the order in which
// their bands end. None does so later than the step latest.
func (j *band) expire(now int64, latest vec.Stamp) {
	l, r := &j.sides[left], &j.sides[right]
	for {
		side := right
		switch leftDue, rightDue := l.expires(now), r.expires(now); {
		case leftDue && (!rightDue || l.entries[l.head+l.gone].until <= r.entries[r.head+r.gone].until):
			side = left
		case !rightDue:
			return
		}
		s := &j.sides[side]
		e := &s.entries[s.head+s.gone]
		if !e.keyless {
			chain := &s.ends[e.slot]
			chain.first, chain.some = chain.first+uint32(e.next), e.next != 0
		}
		if at := vec.EndOf(e.until); at.Before(latest) {
			j.leave(side, at)
		} else {
			j.leave(side, latest)
		}
	}
}

// leave lets a side's oldest event go, and lists it in case it has no partner.
func (j *band) leave(side int, at vec.Stamp) {
	s := &j.sides[side]
	if s.pads {
		rows := [2]int32{none, none}
		rows[side] = int32(s.gone)
		j.candidates.add(rows[left], rows[right], at)
	}
	s.gone++
}

// decide returns those of the candidates that are rows of the result.
func (j *band) decide() *pairs {
	p, l, r := &j.candidates, &j.sides[left], &j.sides[right]
	if j.kind == plan.Inner && j.residual == nil {
		return p
	}
	j.residual.test(p, &l.rows.Chunk, &r.rows.Chunk)
	j.kept.reset()
	lefts, rights := l.entries[l.head:], r.entries[r.head:]
	for i, a := range p.rows[left] {
		b, keep := p.rows[right][i], false
		switch {
		case b == none:
			keep = !lefts[a].matched
		case a == none:
			keep = !rights[b].matched
		case j.residual.next():
			keep = j.kind != plan.Anti && (j.kind != plan.Semi || !lefts[a].matched)
			lefts[a].matched, rights[b].matched = true, true
		}
		if keep {
			j.kept.add(a, b, p.stamp(i))
		}
	}
	return &j.kept
}

// release frees the events that have gone, and the keys that have none left.
func (j *band) release(s *bandSide) {
	for _, e := range s.entries[s.head:][:s.gone] {
		if j.held[e.slot]--; j.held[e.slot] == 0 {
			j.keys.Free(e.slot)
		}
	}
	s.queue.Pop(s.gone)
	s.head, s.base, s.entered, s.gone = s.head+s.gone, s.base+uint32(s.gone), s.entered-s.gone, 0
	if 2*s.head >= len(s.entries) {
		s.entries, s.head = slices.Delete(s.entries, 0, s.head), 0
	}
}

// Fanout implements op.Multiplying. Without a pair to go by, it guesses from the
// events that each key has.
func (j *band) Fanout() int {
	return max(j.fanout, (j.sides[left].queue.Len()+j.sides[right].queue.Len())/max(j.keys.Len(), 1))
}

// Due implements op.Timed. If nothing comes of an event's going, that can wait
// until the last has gone.
func (j *band) Due() (vec.Stamp, bool) {
	due := int64(vec.Never)
	for side := range j.sides {
		switch s := &j.sides[side]; {
		case s.queue.Len() == 0:
		case s.pads:
			due = min(due, s.entries[s.head].until)
		default:
			due = min(due, s.entries[len(s.entries)-1].until)
		}
	}
	return vec.EndOf(due), due != vec.Never
}

func (j *band) Size() (rows, bytes int) {
	if j.keys.Len() == 0 {
		return 0, 0
	}
	bytes = j.keys.Size() + 4*len(j.held)
	for side := range j.sides {
		s := &j.sides[side]
		rows, bytes = rows+s.queue.Len(), bytes+s.queue.Size()+24*len(s.entries)+12*len(s.ends)
	}
	return rows, bytes
}

func (j *band) Snapshot(w *snap.Writer) {
	for side := range j.sides {
		s := &j.sides[side]
		s.queue.Snapshot(w)
		for _, e := range s.entries[s.head:] {
			w.Bool(e.matched)
		}
	}
}

func (j *band) Restore(r *snap.Reader) {
	for side := range j.sides {
		s := &j.sides[side]
		j.push(s, r.Batch(s.types))
		for ; s.entered < len(s.entries); s.entered++ {
			s.entries[s.entered].matched = r.Bool()
			s.link(s.entered)
		}
	}
}
