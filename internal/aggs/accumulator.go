package aggs

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Leaving says how rows leave a group. The more is promised, the less is kept.
type Leaving uint8

// The ways to leave.
const (
	// AnyOrder promises nothing. Of identical rows, the oldest leaves first.
	AnyOrder Leaving = iota
	// InOrder promises that a group's rows leave in the order they came.
	InOrder
	// Never promises that no row leaves.
	Never
)

// SortKey is one column of an aggregate's ORDER BY.
type SortKey struct {
	Type types.Type
	state.Direction
}

// Spec describes one call of an aggregate.
type Spec struct {
	Func    *Func
	Leaving Leaving
	// Order is the order in which the aggregate sees rows; ties go as they came.
	// Unless Func.Ordered is set, only an ordered set's direction is read.
	Order    []SortKey
	Distinct bool
	// Direct has the values of the direct arguments.
	Direct []types.Value
	Env    *funcs.Env
}

// columns returns the types of the Args of the call's Changes.
func (s Spec) columns() []types.Type {
	ts := slices.Clone(s.Func.Args)
	if s.Func.Ordered {
		for _, k := range s.Order {
			ts = append(ts, k.Type)
		}
	}
	return ts
}

// orderBy returns the keys by which an Ordered aggregate sees rows. As in
// PostgreSQL, DISTINCT sorts them by their arguments.
func (s Spec) orderBy() []sortKey {
	var keys []sortKey
	for i, k := range s.Order {
		keys = append(keys, sortKey{len(s.Func.Args) + i, k.Direction})
	}
	if s.Distinct {
		for i := range s.Func.Args {
			keys = append(keys, sortKey{column: i})
		}
	}
	return keys
}

// Changes are rows that enter and leave groups, in order.
type Changes struct {
	// Slots has the group of each row.
	Slots []int32
	// Signs is 1 for a row that enters, -1 for one that leaves, and 0 for one to skip.
	Signs []int8
	// Args has the arguments and then, if the aggregate is Ordered, its sort keys.
	Args []*vec.Vector
	// Marks is nil, or flags the rows after which the group's result is wanted.
	Marks []bool
}

// Results collects an aggregate's values.
type Results struct {
	Values *vec.Vector
	// Failures name those of Values that could not be computed, which are null.
	Failures []expr.Failure
}

func (r *Results) put(v types.Value, err error) {
	if err != nil {
		r.Failures = append(r.Failures, expr.Failure{Row: int32(r.Values.Len()), Err: sqlerr.From(err)})
		v = types.Null
	}
	r.Values.Append(v)
}

// states is one aggregate's state for every slot.
type states interface {
	grow(slots int)
	// warm fetches the state of slots that are about to change.
	warm(slots []int32)
	reset()
	size() (rows, bytes int)
	// update is given a mark for every row, and no null that it should skip.
	update(in Changes, out *Results)
	result(slot int32, out *Results)
	// save writes what a slot stands for. merge adds that to a slot or, if the
	// aggregate is mergeable and sign is -1, takes it out.
	save(w *snap.Writer, slot int32)
	merge(r *snap.Reader, slot int32, sign int64)
}

// Accumulator computes one call of an aggregate for many groups, which the
// caller numbers densely. A slot whose rows have all left is as good as new.
type Accumulator struct {
	states   states
	strict   int // how many of the first Args may not be null
	distinct *distinct

	signs    []int8
	unmarked []bool
	writer   snap.Writer
	reader   snap.Reader
}

// New returns an accumulator without slots.
func New(s Spec) *Accumulator {
	a := new(Accumulator)
	if s.Func.strict {
		a.strict = len(s.Func.Args)
	}
	if s.Distinct && !s.Func.idempotent {
		a.distinct = newDistinct(s.columns())
		if s.Leaving == InOrder {
			s.Leaving = AnyOrder
		}
	}
	a.states = s.Func.open(s)
	return a
}

// Grow makes the slots below n usable.
func (a *Accumulator) Grow(n int) { a.states.grow(n) }

// Reset forgets all rows and all slots.
func (a *Accumulator) Reset() {
	a.states.reset()
	if a.distinct != nil {
		a.distinct.reset()
	}
}

// Size returns how many rows are kept, besides one state for each slot, and the
// bytes of both.
func (a *Accumulator) Size() (rows, bytes int) {
	rows, bytes = a.states.size()
	if a.distinct != nil {
		rows, bytes = rows+a.distinct.keys.Len(), bytes+a.distinct.size()
	}
	return rows, bytes
}

// Update applies changes, and appends a result to out after each marked row.
// out may be nil if there are no marks.
func (a *Accumulator) Update(in Changes, out *Results) {
	if len(in.Slots) == 0 {
		return
	}
	if in.Marks == nil {
		a.unmarked = vec.Extended(a.unmarked, len(in.Slots))
		in.Marks = a.unmarked[:len(in.Slots)]
	}
	for _, arg := range in.Args[:a.strict] {
		if len(arg.Nulls) == 0 {
			continue
		}
		a.signs = append(a.signs[:0], in.Signs[:len(in.Slots)]...)
		in.Signs = a.signs
		for i := range a.signs {
			if arg.Nulls[i] {
				a.signs[i] = 0
			}
		}
	}
	if a.distinct != nil {
		in = a.distinct.filter(in)
	}
	a.states.warm(in.Slots)
	a.states.update(in, out)
}

// Results appends the result of each of slots to out.
func (a *Accumulator) Results(slots []int32, out *Results) {
	for some := range slices.Chunk(slots, vec.ChunkRows) {
		a.states.warm(some)
		for _, slot := range some {
			a.states.result(slot, out)
		}
	}
}

// Quick reports whether a result costs less to compute again than to fetch from memory.
func (a *Accumulator) Quick() bool {
	switch s := a.states.(type) {
	case *counts, *wordLeaders, *wordDeques:
		return true
	case *integerSums:
		return s.reading != asMean
	case *floatSums:
		return s.reading == asDouble || s.reading == asMean
	}
	return false
}

// Partial is the type of a partial result.
var Partial = types.Bytea

// Partials appends the partial result of each of slots to out. The aggregate
// must be mergeable.
func (a *Accumulator) Partials(slots []int32, out *vec.Vector) {
	for _, slot := range slots {
		a.writer.Reset()
		a.states.save(&a.writer, slot)
		out.AppendBytes(a.writer.Data())
	}
}

// Merge is Update for partial results, which are the only column of in.Args and
// must leave InOrder.
func (a *Accumulator) Merge(in Changes, out *Results) {
	for i, slot := range in.Slots {
		if i%vec.ChunkRows == 0 {
			a.states.warm(in.Slots[i:min(i+vec.ChunkRows, len(in.Slots))])
		}
		if sign := in.Signs[i]; sign != 0 {
			a.reader = *snap.NewReader(in.Args[0].Bytes(i))
			a.states.merge(&a.reader, slot, int64(sign))
		}
		if in.Marks != nil && in.Marks[i] {
			a.states.result(slot, out)
		}
	}
}

// Snapshot writes the contents of slots, which must include all that hold rows.
func (a *Accumulator) Snapshot(w *snap.Writer, slots []int32) {
	for _, slot := range slots {
		a.states.save(w, slot)
	}
	if a.distinct != nil {
		a.distinct.snapshot(w, slots)
	}
}

// Restore reads what Snapshot wrote into as many empty slots.
func (a *Accumulator) Restore(r *snap.Reader, slots []int32) {
	for _, slot := range slots {
		a.states.merge(r, slot, 1)
	}
	if a.distinct != nil {
		a.distinct.restore(r, slots)
	}
}
