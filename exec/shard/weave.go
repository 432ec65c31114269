package shard

import (
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Weaver merges runs of a stream's rows that are each in step order, and within a
// step in the order of some columns.
type Weaver struct {
	types   []types.Type
	order   state.Order
	columns []int

	runs   []*vec.Batch
	merged []*vec.Batch // one for each merge of a Weave
	keys   [2]vec.Chunk
	places [2][]int32
}

// NewWeaver returns a Weaver for rows of the given types.
func NewWeaver(ts []types.Type, columns []int, order state.Order) *Weaver {
	return &Weaver{types: ts, order: order, columns: columns}
}

// Weave returns the rows of some runs in order, or nil if they have none. They are
// good until its next call, and as long as the runs are.
func (w *Weaver) Weave(runs []vec.Batch) *vec.Batch {
	w.runs = w.runs[:0]
	for i := range runs {
		if runs[i].N > 0 {
			w.runs = append(w.runs, &runs[i])
		}
	}
	if len(w.runs) == 0 {
		return nil
	}
	for i := 0; 2*i+1 < len(w.runs); i++ {
		if i == len(w.merged) {
			w.merged = append(w.merged, vec.NewBatch(w.types))
		}
		w.merge(w.merged[i], w.runs[2*i], w.runs[2*i+1])
		w.runs = append(w.runs, w.merged[i])
	}
	return w.runs[len(w.runs)-1]
}

func (w *Weaver) merge(dst, a, b *vec.Batch) {
	w.place(a, b)
	n := a.N + b.N
	dst.Chunk.Reset()
	dst.Extend(n)
	dst.Time, dst.Step, dst.Sign = vec.Sized(dst.Time, n), vec.Sized(dst.Step, n), vec.Ones(dst.Sign, n)
	for side, run := range [...]*vec.Batch{a, b} {
		places := w.places[side]
		for k, v := range run.Cols {
			state.Scatter(dst.Cols[k], v, places)
		}
		time, step := dst.Time[:n], dst.Step[:n]
		times, steps := run.Time[:len(places)], run.Step[:len(places)]
		for i, at := range places {
			time[at], step[at] = times[i], steps[i]
		}
	}
}

// place finds where each row of two runs goes.
func (w *Weaver) place(a, b *vec.Batch) {
	for side, run := range [...]*vec.Batch{a, b} {
		w.keys[side].Pick(&run.Chunk, w.columns)
		w.places[side] = vec.Sized(w.places[side], run.N)
	}
	toA, toB := w.places[0], w.places[1]
	i, j := 0, 0
	for {
		if i, j = placeByStep(a, b, toA, toB, i, j); i == a.N || j == b.N {
			break
		}
		toA[i], toB[j] = int32(i+j), int32(i+j)
		second := int(funcs.Bit(w.order.Compare(&w.keys[1], j, &w.keys[0], i) < 0))
		i, j = i+1-second, j+second
	}
	vec.Sequence(toA[i:], i+j, a.N+j)
	vec.Sequence(toB[j:], i+j, i+b.N)
}

// placeByStep goes on from rows i and j until a run ends or the two share a step.
// Which run goes next follows no pattern, so it is decided without a branch.
func placeByStep(a, b *vec.Batch, toA, toB []int32, i, j int) (int, int) {
	timesA, stepsA, timesB, stepsB := a.Time[:len(toA)], a.Step[:len(toA)], b.Time[:len(toB)], b.Step[:len(toB)]
	for uint(i) < uint(len(toA)) && uint(j) < uint(len(toB)) {
		x, y := timesA[i], timesB[j]
		if x == y {
			if x, y = stepsA[i], stepsB[j]; x == y {
				break
			}
		}
		toA[i], toB[j] = int32(i+j), int32(i+j)
		i, j = i+int(funcs.Bit(x < y)), j+int(funcs.Bit(y < x))
	}
	return i, j
}
