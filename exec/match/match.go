// Package match runs MATCH_RECOGNIZE. It follows every way in which a pattern may
// still match, in the order of preference that package rowpattern gives, so it
// never goes back over an event. It is not API.
//
// Events, partial matches, paths and memos are only ever appended to, and are named by their place.
// Nothing is counted or freed one by one: once a store has doubled, what is still
// in use moves to its front.
package match

import (
	"slices"

	"github.com/freshet-sql/freshet/exec/basic"
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/rowpattern"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

const none = -1

// Operator gives a match at the step after which no event can change it. An event
// for which a condition fails is rejected, and is not taken as that variable.
//
// State: each partition's partial matches, and its events since the oldest of those
// began. Cost: for each event, a few instructions for each partial match of its
// partition, and the conditions that depend on the match; for each match, its length.
type Operator struct {
	op.Punctual
	node   *plan.Match
	states rowpattern.Automaton
	names  []string
	reject func(*vec.Batch, []string, []expr.Failure)
	// prepare gives the input's columns, then the partition.
	prepare *basic.Project

	keys       *state.Keys
	partitions []partition // by slot
	events     events
	// partials has a block for each partition, and live counts the entries in use.
	partials []partial
	live     int
	runs     []run
	// oldest is an event that no partial match began before.
	oldest int32

	conditions *conditions
	// memory is nil if no condition depends on the match.
	memory *memory
	output *output
	stepper
	collector

	slots     []int32
	places    []int32
	partition vec.Chunk
	rejected  *vec.Batch
}

type partition struct {
	// The block of its partial matches, which are in the order of their first events
	// and then of preference.
	at, len int32
	// last is its latest event, if that is kept.
	last    int32
	matches int64
	used    bool
}

// partial is one way to take the events from first to last.
type partial struct {
	// state is whole for a match, which waits for the partial ones before it to fail.
	state       int32
	first, last int32
	path, memo  int32
}

const whole = -1

// run is the events from first on that a path takes as one variable. It ends where
// the next run begins. Paths that begin alike share their runs.
type run struct {
	variable, first int32
	before          int32
	// depth counts the runs up to this one.
	depth int32
}

// New returns the operator of n.
func New(n *plan.Match, c op.Config) (*Operator, error) {
	states, err := rowpattern.Compile(n.Pattern)
	if err != nil {
		return nil, err
	}
	input := n.Input.Columns()
	o := &Operator{
		node: n, states: states, names: plan.Names(input), reject: c.Reject,
		prepare: basic.NewProject(slices.Concat(plan.Refs(input), n.Partition), input, c),
		keys:    state.NewKeys(expr.Types(n.Partition)),
		events:  events{rows: vec.NewChunk(plan.Types(input))},
		stepper: newStepper(n, len(states)), rejected: vec.NewBatch(plan.Types(input)),
	}
	src := source{node: n, events: &o.events, env: c.Env}
	o.conditions, o.memory, o.output = newConditions(src), newMemory(src), newOutput(src, o.refuse)
	return o, nil
}

// Run implements op.Operator.
func (o *Operator) Run(in []*vec.Batch, r op.Round) *vec.Batch {
	o.output.reset()
	b, base := o.prepare.Apply(in[0]), o.events.len()
	o.admit(b)
	o.conditions.evaluate(base, b.N)
	o.partials, o.runs = vec.Grown(o.partials, 4*b.N), vec.Grown(o.runs, 4*b.N)
	timed := o.node.Within > 0
	for i, slot := range o.slots {
		at, event := b.Stamp(i), base+int32(i)
		if timed {
			o.expire(event, at.Time, at)
		}
		o.step(&o.partitions[slot], event, o.conditions.of(i), at)
	}
	if r.Through.Step >= 0 && timed {
		o.expire(o.events.len(), r.Through.Time, r.Through)
	}
	if r.Closed {
		o.expire(o.events.len(), vec.Never, r.Through)
	}
	out := o.output.finish()
	o.tidy()
	return out
}

// admit stores events, each behind the last of its partition.
func (o *Operator) admit(b *vec.Batch) {
	o.partition = vec.Chunk{Cols: b.Cols[len(o.names):], N: b.N}
	o.slots = o.keys.Assign(&o.partition, o.slots)
	o.partitions = vec.Extended(o.partitions, o.keys.Cap())
	o.warm()
	o.link(&b.Chunk, b.Time[:b.N], o.slots)
}

// warm fetches the partial matches of the round's partitions, and the ends of their paths.
func (o *Operator) warm() {
	if !vec.Cold(o.partitions) {
		return
	}
	vec.Warm(o.partitions, o.slots)
	o.places = o.places[:0]
	for _, slot := range o.slots {
		o.places = o.partitions[slot].appendEnds(o.places)
	}
	vec.Warm(o.partials, o.places)
	o.places = o.places[:0]
	for _, slot := range o.slots {
		for _, m := range o.block(&o.partitions[slot]) {
			o.places = append(o.places, m.path)
		}
	}
	vec.Warm(o.runs, o.places)
}

// appendEnds appends where the block of p begins and ends.
func (p *partition) appendEnds(places []int32) []int32 { return append(places, p.at, p.at+p.len-1) }

func (o *Operator) link(rows *vec.Chunk, times []int64, slots []int32) {
	base := o.events.len()
	previous := o.events.append(rows, times, slots)
	for i, slot := range slots {
		p := &o.partitions[slot]
		if !p.used {
			p.last, p.used = none, true
		}
		previous[i], p.last = p.last, base+int32(i)
	}
}

func (o *Operator) block(p *partition) []partial { return o.partials[p.at : p.at+p.len] }

// keep makes list, which is a slice of o.partials, the block of p.
func (o *Operator) keep(p *partition, list []partial) {
	o.live += len(list) - int(p.len)
	p.at, p.len = int32(cap(o.partials)-cap(list)), int32(len(list))
}

// refuse rejects an event.
func (o *Operator) refuse(event int32, at vec.Stamp, err *sqlerr.Error) {
	o.rejected.Reset()
	o.rejected.AppendRow(o.events.rows, int(event))
	o.rejected.Mark(at, 1)
	o.reject(o.rejected, o.names, []expr.Failure{{Err: err}})
}

// Due implements op.Timed.
func (o *Operator) Due() (vec.Stamp, bool) {
	if o.live == 0 || o.node.Within == 0 {
		return vec.Stamp{}, false
	}
	due := o.deadline(o.oldest)
	return vec.Stamp{Time: due}, due != vec.Never
}

// Size implements op.Stateful. Its rows are the partial matches, and the keys that
// are kept without one.
func (o *Operator) Size() (rows, bytes int) {
	if rows = o.live; o.node.Remembers() {
		rows += o.keys.Len()
	}
	if rows == 0 {
		return 0, 0
	}
	return rows, o.keys.Size() + 32*len(o.partitions) + o.events.size() + o.pathBytes()
}
