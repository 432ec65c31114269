package emit

import (
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/vec"
)

// whole is RSTREAM: it emits all of a result at each of its steps.
//
// State: the result. Cost: its size, for each step.
type whole struct {
	shape
	pace   Pace
	result *state.Bag
	// ahead are steps that a pulse has promised and the query has not reached: the
	// end of an instant that may get more events.
	ahead []vec.Stamp

	steps []vec.Stamp
	rows  []int32
	out   *vec.Batch
}

func (w *whole) Run(in []*vec.Batch, r op.Round) *vec.Batch {
	w.out.Reset()
	b, at := w.project.Apply(in[0]), 0
	w.steps = w.pace.steps(w.steps, r)
	for _, s := range w.steps {
		if len(w.ahead) == 0 || w.ahead[len(w.ahead)-1].Before(s) {
			w.ahead = append(w.ahead, s)
		}
	}
	done := 0
	for ; done < len(w.ahead) && !r.Through.Before(w.ahead[done]); done++ {
		s, from := w.ahead[done], at
		for at < b.N && !s.Before(b.Stamp(at)) {
			at++
		}
		w.result.ApplyRange(b, from, at)
		w.emit(s)
	}
	w.result.ApplyRange(b, at, b.N)
	w.ahead = append(w.ahead[:0], w.ahead[done:]...)
	return w.out
}

func (w *whole) emit(s vec.Stamp) {
	contents := w.result.Contents()
	w.rows = vec.Sequence(w.rows, 0, contents.N)
	w.sort(contents, w.rows)
	w.out.AppendRows(contents, w.rows)
	w.out.MarkRest(s, 1)
}

func (w *whole) Fanout() int { return w.result.Len() }

func (w *whole) Due() (vec.Stamp, bool) {
	if len(w.ahead) == 0 {
		return vec.Stamp{}, false
	}
	return w.ahead[0], true
}

func (w *whole) Horizon(int64) int64 { return vec.Never }

func (w *whole) Pending() (int64, bool) {
	s, ok := w.Due()
	return s.Time, ok
}

func (w *whole) Size() (rows, bytes int) { return w.result.Len(), w.result.Size() }

func (w *whole) Snapshot(sw *snap.Writer) {
	w.result.Snapshot(sw)
	sw.Len(len(w.ahead))
	for _, s := range w.ahead {
		sw.Stamp(s)
	}
}

func (w *whole) Restore(r *snap.Reader) {
	w.result.Restore(r)
	for range r.Len() {
		w.ahead = append(w.ahead, r.Stamp())
	}
}
