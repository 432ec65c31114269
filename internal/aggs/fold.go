package aggs

import (
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Fold is an aggregate that takes a state through its rows, one after another.
// It cannot take a row back. So where rows leave, or must be sorted, they are
// kept, and folded afresh for each result; otherwise only the state is.
type Fold struct {
	State   types.Type
	Initial types.Value
	// Strict means what it does for PostgreSQL's transition functions. Rows with
	// a null are skipped; if Initial is null the first argument of the first row
	// becomes the state; and a state that a step makes null stays so.
	Strict bool
	// Open returns the code for one call. What it captures belongs to that call.
	Open func(args []types.Type, env *funcs.Env) Steps
}

// Steps is the code of a Fold. The bytes that it returns need only be good until
// it is next called, and it may append to those of the state.
type Steps struct {
	// Next returns the state after one more row.
	Next func(state types.Value, args []types.Value) (types.Value, error)
	// Final returns the result for a state. If it is nil, that is the state.
	Final func(state types.Value) (types.Value, error)
}

// folder runs a Fold.
type folder struct {
	Fold
	Steps
	args []types.Value
}

// progress is how far a fold has come. The zero progress has seen no row.
type progress struct {
	state types.Value // its bytes are its own
	begun bool
	err   *sqlerr.Error
}

func (f Fold) open(s Spec) states {
	run := &folder{Fold: f, Steps: f.Open(s.Func.Args, s.Env), args: make([]types.Value, len(s.Func.Args))}
	keys := s.orderBy()
	if s.Leaving == Never && len(keys) == 0 {
		return &runningFolds{folder: run}
	}
	var p progress
	return newForest(s, keys, func(t tree) (types.Value, error) {
		p.begun, p.err = false, nil
		t.walk(func(at int32, weight int64) {
			for range weight {
				run.step(&p, t.rows.Cols, int(at))
			}
		})
		return run.finish(&p)
	})
}

// set copies v, unless a step made it by appending to the state in place.
func (p *progress) set(v types.Value) {
	own := p.state.Bytes[:0]
	if len(v.Bytes) == 0 || cap(own) == 0 || &v.Bytes[0] != &own[:1][0] {
		v.Bytes = append(own, v.Bytes...)
	}
	p.state, p.begun = v, true
}

func (f *folder) step(p *progress, cols []*vec.Vector, i int) {
	for k := range f.args {
		f.args[k] = cols[k].Value(i)
	}
	if !p.begun {
		if f.Strict && f.Initial.Null && len(f.args) > 0 {
			p.set(f.args[0])
			return
		}
		p.set(f.Initial)
	}
	if p.err != nil || f.Strict && p.state.Null {
		return
	}
	next, err := limited(f.Next(p.state, f.args))
	if err != nil {
		p.err = sqlerr.From(err)
	}
	p.set(next)
}

func (f *folder) finish(p *progress) (types.Value, error) {
	state := p.state
	switch {
	case p.err != nil:
		return types.Null, p.err
	case !p.begun:
		state = f.Initial.Clone()
	}
	if f.Final == nil {
		return state, nil
	}
	return limited(f.Final(state))
}

func limited(v types.Value, err error) (types.Value, error) {
	if err == nil && len(v.Bytes) > vec.MaxValueSize {
		err = vec.ErrValueSize
	}
	if err != nil {
		return types.Null, err
	}
	return v, nil
}

// runningFolds folds rows that never leave, as they come. A step that fails
// makes the group fail for good, as its row would if it were kept.
type runningFolds struct {
	cells[progress]
	*folder
}

func (f *runningFolds) size() (rows, bytes int) {
	_, bytes = f.cells.size()
	for i := range f.cell {
		bytes += len(f.cell[i].state.Bytes)
	}
	return 0, bytes
}

func (f *runningFolds) update(in Changes, out *Results) { updateByRow(f, in, out) }

func (f *runningFolds) change(slot int32, args []*vec.Vector, i int, _ int64) {
	f.step(&f.cell[slot], args, i)
}

func (f *runningFolds) result(slot int32, out *Results) { out.put(f.finish(&f.cell[slot])) }

func (f *runningFolds) save(w *snap.Writer, slot int32) {
	p := &f.cell[slot]
	w.Bool(p.begun)
	w.Value(f.State, p.state)
	w.Bool(p.err != nil)
	if p.err != nil {
		for _, text := range []string{string(p.err.Code), p.err.Message, p.err.Detail, p.err.Hint} {
			w.Bytes([]byte(text))
		}
	}
}

func (f *runningFolds) merge(r *snap.Reader, slot int32, _ int64) {
	p := &f.cell[slot]
	p.begun, p.state = r.Bool(), r.Value(f.State).Clone()
	if r.Bool() {
		text := func() string { return string(r.Bytes()) }
		p.err = &sqlerr.Error{Code: sqlerr.Code(text()), Message: text(), Detail: text(), Hint: text()}
	}
}

// smooth is ema(x, alpha), which moves its state by alpha of the way to each x.
func smooth([]types.Type, *funcs.Env) Steps {
	return Steps{Next: func(state types.Value, args []types.Value) (types.Value, error) {
		x, alpha := args[0].Float(), args[1].Float()
		if !(alpha >= 0 && alpha <= 1) {
			return types.Null, sqlerr.New(sqlerr.InvalidParameterValue, "smoothing factor %g is not between 0 and 1", alpha).
				WithHint("For an average over about n values, use 2.0 / (n + 1).")
		}
		return floatResult(float64(alpha*x) + float64((1-alpha)*state.Float())), nil
	}}
}
