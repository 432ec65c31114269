package group

import (
	"slices"

	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/aggs"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// output turns the results of a round into changes.
type output struct {
	config op.Config
	names  []string
	out    *vec.Batch
	// last has, by slot, the values in each group's row of the calls listed in kept.
	// Those of the others are computed again when they are needed.
	last *vec.Chunk
	kept []int

	// touched are the round's groups, and shown counts those at its front that have a
	// row. verdicts are the points at which one may change.
	touched  []int32
	shown    int
	verdicts []verdict
	// values has the calls' values: a row for each of touched as it was, and then
	// one for each verdict. results append to its columns.
	values  *vec.Chunk
	results []aggs.Results
	// present says, for each row of values, whether its group then has an output row.
	present []bool

	differences []int64
	slots, rows []int32
	inputs      []int32
	failures    []expr.Failure
	rejected    *vec.Batch
}

// verdict is the end of a group's rows in one step.
type verdict struct {
	slot int32
	// step is the group's last row of the input in that step.
	step int32
	// before is the row of values that the group had until then.
	before int32
}

func newOutput(n *plan.Aggregate, calls []call, c op.Config) output {
	columns := n.Columns()
	ts := make([]types.Type, len(calls))
	last, kept := new(vec.Chunk), []int(nil)
	for i, call := range calls {
		// A row that is always there outlasts a restart of its aggregates.
		if ts[i] = columns[call.column].Type; n.Always || !call.Quick() {
			last.Cols, kept = append(last.Cols, vec.New(ts[i])), append(kept, i)
		}
	}
	o := output{
		config: c, names: plan.Names(columns), last: last, kept: kept, values: vec.NewChunk(ts),
		out: vec.NewBatch(plan.Types(columns)), rejected: vec.NewBatch(plan.Types(columns)),
	}
	for _, v := range o.values.Cols {
		o.results = append(o.results, aggs.Results{Values: v})
	}
	return o
}

// begin empties values, and puts there the rows of the touched groups.
func (o *output) begin(t *table) {
	o.values.Reset()
	shown, k := o.touched[:o.shown], 0
	for i, c := range t.calls {
		r := &o.results[i]
		if r.Failures = r.Failures[:0]; k < len(o.kept) && o.kept[k] == i {
			r.Values.AppendRows(o.last.Cols[k], shown)
			k++
		} else {
			c.Results(shown, r)
		}
	}
	o.values.Extend(len(o.touched))
}

// compute appends the present values of some groups.
func (o *output) compute(t *table, slots []int32) {
	for i, c := range t.calls {
		c.Results(slots, &o.results[i])
	}
}

// failed returns a failure for each row of values that has any.
func (o *output) failed() []expr.Failure {
	o.failures = o.failures[:0]
	for _, r := range o.results {
		o.failures = append(o.failures, r.Failures...)
	}
	return byRow(o.failures)
}

// emit appends the changes that the verdicts make, and remembers the new rows.
// keys has those of the rows of steps.
func (o *output) emit(t *table, groups []group, steps *vec.Batch, keys *vec.Chunk) {
	o.reject(t, steps)
	o.compare()
	o.decide(steps)
	t.appendKeyed(o.out, keys, o.inputs, o.values, o.rows)
	o.rows = vec.Sized(o.rows, len(o.touched))
	for i, slot := range o.touched {
		g := &groups[slot]
		o.rows[i], g.shown = g.row, o.present[g.row]
	}
	for k, v := range o.last.Cols {
		scatter(v, o.touched, o.values.Cols[o.kept[k]], o.rows)
	}
}

// compare finds the verdicts whose values differ from those before them.
func (o *output) compare() {
	o.differences = vec.Extended(o.differences[:0], len(o.verdicts))
	differences, first := o.differences[:len(o.verdicts)], len(o.touched)
	for _, column := range o.values.Cols {
		words := column.Words
		if column.HasHeap() || len(column.Nulls) > 0 {
			for i, v := range o.verdicts {
				if differences[i] == 0 && !column.Identical(int(v.before), column, first+i) {
					differences[i] = 1
				}
			}
			continue
		}
		for i, v := range o.verdicts {
			differences[i] |= words[v.before] ^ words[first+i]
		}
	}
}

// decide gives out the stamps and signs of the changes, and lists their rows of
// the input and of values.
func (o *output) decide(steps *vec.Batch) {
	out, at, most := o.out, o.out.N, 2*len(o.verdicts)
	out.Time, out.Step, out.Sign = slices.Grow(out.Time, most), slices.Grow(out.Step, most), slices.Grow(out.Sign, most)
	times, numbers, signs := out.Time[at:][:most], out.Step[at:][:most], out.Sign[at:][:most]
	inputs, rows := vec.Sized(o.inputs, most)[:most], vec.Sized(o.rows, most)[:most]
	present, differences, first, n := o.present, o.differences[:len(o.verdicts)], len(o.touched), 0
	for i, v := range o.verdicts {
		was, is := present[v.before], present[first+i]
		if was == is && differences[i] == 0 {
			continue
		}
		time, number := steps.Time[v.step], steps.Step[v.step]
		if was {
			inputs[n], rows[n], times[n], numbers[n], signs[n] = v.step, v.before, time, number, -1
			n++
		}
		if is {
			inputs[n], rows[n], times[n], numbers[n], signs[n] = v.step, int32(first+i), time, number, 1
			n++
		}
	}
	out.Time, out.Step, out.Sign = out.Time[:at+n], out.Step[:at+n], out.Sign[:at+n]
	o.inputs, o.rows = inputs[:n], rows[:n]
}

// scatter replaces some values of dst with as many of src.
func scatter(dst *vec.Vector, to []int32, src *vec.Vector, from []int32) {
	if dst.HasHeap() || src.HasHeap() || len(dst.Nulls)+len(src.Nulls) > 0 {
		for i, row := range from {
			dst.SetRow(int(to[i]), src, int(row))
		}
		return
	}
	for i, row := range from {
		dst.Words[to[i]] = src.Words[row]
	}
}

// appendRows adds output rows to dst, each with the key of a slot and a row of values.
func (t *table) appendRows(dst *vec.Batch, slots []int32, values *vec.Chunk, rows []int32) {
	t.appendKeyed(dst, t.keys.Rows(), slots, values, rows)
}

// appendKeyed is appendRows with keys from anywhere.
func (t *table) appendKeyed(dst *vec.Batch, keys *vec.Chunk, keyRows []int32, values *vec.Chunk, rows []int32) {
	for _, k := range t.plain {
		dst.Cols[k].AppendRows(keys.Cols[k], keyRows)
	}
	for i, c := range t.calls {
		dst.Cols[c.column].AppendRows(values.Cols[i], rows)
	}
	dst.N += len(rows)
}

// reject reports the verdicts whose row has a failure, and leaves them without one.
func (o *output) reject(t *table, steps *vec.Batch) {
	o.rejected.Reset()
	o.slots, o.rows = o.slots[:0], o.rows[:0]
	failures := o.failed()
	for _, f := range failures {
		if v := o.verdicts[int(f.Row)-len(o.touched)]; o.present[f.Row] {
			o.present[f.Row] = false
			failures[len(o.rows)] = expr.Failure{Row: int32(len(o.rows)), Err: f.Err}
			o.slots, o.rows = append(o.slots, v.slot), append(o.rows, f.Row)
			o.rejected.Mark(steps.Stamp(int(v.step)), 1)
		}
	}
	if len(o.rows) > 0 {
		t.appendRows(o.rejected, o.slots, o.values, o.rows)
		o.config.Reject(o.rejected, o.names, failures[:len(o.rows)])
	}
}
