package streamjoin

import (
	"math"
	"slices"
	"sort"

	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/funcs"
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
	// keys has those of the events, and up to spareKeys more than as many again.
	keys *state.Keys
	// newest has, by key, where each side's chain starts.
	newest [][2]chainHead
	// padding is no later than the end of any band whose event may need padding.
	padding int64

	residual         *residual
	result           *assembler
	candidates, kept pairs
	slots            []int32
	fanout           int
}

// spareKeys saves forgetting a key between one of its events and the next.
const spareKeys = 4 * vec.ChunkRows

// bandSide is the events of one input. They come and go in time order, so one
// queue serves all keys. A chain runs back through it for each key, and is not
// told when an event goes: whoever follows it stops at the first that has.
type bandSide struct {
	*input
	reach int64
	pads  bool
	// delayed is set if an event is at first too recent to be a partner.
	delayed bool
	queue   *state.Queue
	rows    *vec.Batch
	// entries has one for each row of the queue. It moves through room.
	entries, room []entry
	// base is the number of the first row of the queue.
	base int64
	// Of the queue, so many rows have entered, are in their chains, and have gone.
	entered, linked, gone int
}

type entry struct {
	// until is the last time at which a partner may come.
	until int64
	// slot is none if the row can match nothing.
	slot int32
	// back is how many rows earlier the next of the chain is. That may have gone.
	back    int32
	matched bool
}

// chainHead is the number and the until of a chain's newest event.
type chainHead struct{ number, until int64 }

var emptyChain = chainHead{number: none, until: vec.Dawn}

func newBand(n *plan.StreamJoin, c op.Config) *band {
	j := &band{Band: n.Band, kind: n.Kind, padding: vec.Dawn, residual: newResidual(n, c), result: resultAssembler(n)}
	for side := range j.sides {
		in := newInput(n, side, nil, c)
		j.sides[side] = bandSide{
			input: in, reach: n.Band.Reach(side == left), pads: n.Kind.Pads(side == left), delayed: n.Band.Reach(side != left) < 0,
			queue: state.NewQueue(in.types),
		}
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
		j.fanout, j.padding = 0, vec.Dawn
		j.enterAll()
	}
	now := round.Through.Time
	if round.Closed {
		now = vec.Never
	} else if round.Through.Step == vec.LastStep && now != vec.Never {
		now++
	}
	j.pad(now, round.Through)
	out := j.result.assemble(j.decide(), &l.rows.Chunk, &r.rows.Chunk)
	l.release(now)
	r.release(now)
	if j.keys.Len() > 2*(len(l.entries)+len(r.entries))+spareKeys {
		j.forgetKeys()
	}
	return out
}

// push queues events, which have yet to enter.
func (j *band) push(s *bandSide, b *vec.Batch) {
	s.queue.Push(b, 0, b.N)
	s.rows = s.queue.Rows()
	s.entries, s.room = state.Lengthen(s.entries, s.room, b.N)
	added := s.entries[len(s.entries)-b.N:]
	for i := range added {
		e := &added[i]
		if e.until, e.matched = b.Time[i], false; s.reach >= 0 {
			e.until = min(lastTime(e.until, s.reach, j.Grain), vec.Never-1)
		}
	}
	j.assign(s, &b.Chunk, added)
}

// assign gives entries the slots of their rows' keys.
func (j *band) assign(s *bandSide, rows *vec.Chunk, entries []entry) {
	keys := s.keysOf(rows)
	j.slots = s.strikeNulls(keys, j.keys.Assign(keys, j.slots))
	for i, slot := range j.slots {
		entries[i].slot = slot
	}
	for len(j.newest) < j.keys.Cap() {
		j.newest = append(j.newest, [2]chainHead{emptyChain, emptyChain})
	}
}

// forgetKeys drops the keys that no event has, and makes the chains anew.
func (j *band) forgetKeys() {
	j.keys, j.newest = state.NewKeys(j.sides[right].keyTypes()), nil
	for side := range j.sides {
		s := &j.sides[side]
		j.assign(s, &s.queue.Rows().Chunk, s.entries)
		for row := range s.linked {
			j.link(side, row)
		}
	}
}

// enterAll pairs each new event with those of the other side that came before it.
func (j *band) enterAll() {
	l, r := &j.sides[left], &j.sides[right]
	for l.entered < l.rows.N || r.entered < r.rows.N {
		side := int(funcs.Bit(l.entered == l.rows.N))
		if l.entered < l.rows.N && r.entered < r.rows.N {
			side = int(atOrBefore(r.rows.Stamp(r.entered), l.rows.Stamp(l.entered)))
		}
		s := &j.sides[side]
		row := s.entered
		now, slot := s.rows.Time[row], s.entries[row].slot
		if now > j.padding {
			j.pad(now, s.rows.Stamp(row))
		}
		if s.reach < 0 {
			j.linkRipe(1-side, now)
		}
		if slot != none && j.newest[slot][1-side].until >= now {
			j.probe(side, row, slot)
		}
		switch s.entered++; {
		case s.reach < 0:
			j.leave(side, s.rows.Stamp(row))
		case !s.delayed:
			j.link(side, row)
			s.linked++
		}
	}
}

// link puts a row at the head of its key's chain.
func (j *band) link(side, row int) {
	s := &j.sides[side]
	if e := &s.entries[row]; e.slot != none {
		head, number := &j.newest[e.slot][side], s.base+int64(row)
		e.back, head.number, head.until = int32(min(number-head.number, math.MaxInt32)), number, e.until
	}
}

// linkRipe links the events of a delayed side that are old enough to be partners now.
func (j *band) linkRipe(side int, now int64) {
	s, reach := &j.sides[side], j.sides[1-side].reach
	if now <= vec.Dawn-reach+j.Grain {
		return
	}
	last := cut(now, j.Grain) + reach + j.Grain - 1
	for s.linked = max(s.linked, s.gone); s.linked < s.entered && s.rows.Time[s.linked] <= last; s.linked++ {
		j.link(side, s.linked)
	}
}

// probe lists the pairs of an event, oldest partner first.
func (j *band) probe(side, row int, slot int32) {
	other, at, before := &j.sides[1-side], j.sides[side].rows.Stamp(row), j.candidates.len()
	oneWillDo := side == left && j.residual == nil && (j.kind == plan.Semi || j.kind == plan.Anti)
	partner := j.newest[slot][1-side].number - other.base
	for ; partner >= int64(other.gone) && other.entries[partner].until >= at.Time; partner -= int64(other.entries[partner].back) {
		var rows [2]int32
		rows[side], rows[1-side] = int32(row), int32(partner)
		if j.candidates.add(rows[left], rows[right], at); oneWillDo {
			break
		}
	}
	slices.Reverse(j.candidates.rows[1-side][before:])
	j.fanout = max(j.fanout, j.candidates.len()-before)
}

// nextPad returns the end of the first band whose event may need padding.
func (s *bandSide) nextPad() int64 {
	if !s.pads || s.reach < 0 || s.gone == len(s.entries) {
		return vec.Never
	}
	return s.entries[s.gone].until
}

// pad lets go the events of padded sides whose band ends before now, in the order
// in which their bands end. None does so later than the step latest.
func (j *band) pad(now int64, latest vec.Stamp) {
	for {
		l, r := j.sides[left].nextPad(), j.sides[right].nextPad()
		if j.padding = min(l, r); j.padding >= now {
			return
		}
		at := vec.EndOf(j.padding)
		if latest.Before(at) {
			at = latest
		}
		j.leave(int(funcs.Bit(r < l)), at)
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
	lefts, rights := l.entries, r.entries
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

// release drops the events that have gone, and those whose band ends before now.
func (s *bandSide) release(now int64) {
	n := max(s.gone, sort.Search(len(s.entries), func(i int) bool { return s.entries[i].until >= now }))
	s.queue.Pop(n)
	s.entries, s.base = s.entries[n:], s.base+int64(n)
	s.entered, s.linked, s.gone = s.entered-n, max(s.linked-n, 0), 0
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
			due = min(due, s.entries[0].until)
		default:
			due = min(due, s.entries[len(s.entries)-1].until)
		}
	}
	return vec.EndOf(due), due != vec.Never
}

func (j *band) Size() (rows, bytes int) {
	for side := range j.sides {
		s := &j.sides[side]
		rows, bytes = rows+s.queue.Len(), bytes+s.queue.Size()+24*len(s.entries)
	}
	if rows == 0 {
		return 0, 0
	}
	return rows, bytes + j.keys.Size() + 32*len(j.newest)
}

func (j *band) Snapshot(w *snap.Writer) {
	for side := range j.sides {
		s := &j.sides[side]
		s.queue.Snapshot(w)
		for _, e := range s.entries {
			w.Bool(e.matched)
		}
	}
}

func (j *band) Restore(r *snap.Reader) {
	for side := range j.sides {
		s := &j.sides[side]
		j.push(s, r.Batch(s.types))
		for ; s.entered < len(s.entries); s.entered++ {
			if s.entries[s.entered].matched = r.Bool(); !s.delayed {
				j.link(side, s.entered)
				s.linked++
			}
		}
	}
}
