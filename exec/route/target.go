package route

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// target gathers the rows that one batch of events gives an object.
type target struct {
	object *catalog.Object
	checks []*expr.Program // true where a row breaks one
	rows   *vec.Batch
	from   []int32 // each row's event

	picked []int32
	sorted *vec.Batch
}

func newTarget(p plan.Target, env *funcs.Env) target {
	t := target{object: p.Object, rows: vec.NewBatch(p.Object.Types()), sorted: vec.NewBatch(p.Object.Types())}
	for _, cond := range p.Checks {
		t.checks = append(t.checks, expr.Compile(expr.IsFalse(cond), p.Row, env))
	}
	return t
}

// check finds the rows that break a constraint.
func (t *target) check(rows *vec.Batch, found *faults) {
	for j := range t.object.Columns {
		if column := &t.object.Columns[j]; column.NotNull {
			for i, null := range rows.Cols[j].Nulls {
				if null {
					found.add(i, "error", t.object.NullViolation(j))
				}
			}
		}
	}
	for k, p := range t.checks {
		var failures []expr.Failure
		t.picked, failures = p.Select(rows, t.picked[:0])
		found.addAll(failures)
		for _, i := range t.picked {
			found.add(int(i), "error", t.object.CheckViolation(k))
		}
	}
}

func (t *target) add(rows *vec.Batch, from []int32, lo, hi int) {
	t.rows.AppendChanges(rows, lo, hi)
	t.from = append(t.from, from[lo:hi]...)
}

// inOrder returns the rows by event, and those of one event by branch.
func (t *target) inOrder() *vec.Batch {
	if slices.IsSorted(t.from) {
		return t.rows
	}
	t.picked = vec.Sequence(t.picked, 0, len(t.from))
	slices.SortFunc(t.picked, func(i, j int32) int { return cmp.Or(cmp.Compare(t.from[i], t.from[j]), cmp.Compare(i, j)) })
	t.sorted.Select(t.rows, t.picked)
	return t.sorted
}

// delivery makes a target's rows from events.
type delivery struct {
	target  int
	values  []*expr.Program
	decoder *decoder // nil without DECODE
	out     vec.Batch
	faults  faults
}

func newDelivery(p plan.Delivery, object *catalog.Object, layout []expr.ColumnID, env *funcs.Env) *delivery {
	d := &delivery{target: p.Target}
	for _, e := range p.Values {
		d.values = append(d.values, expr.Compile(e, layout, env))
	}
	if p.Decode != nil {
		d.decoder = newDecoder(p, object, layout, env)
	}
	d.out.Cols = make([]*vec.Vector, len(d.values))
	return d
}

// make returns a row for each event, and leaves in d.faults those that are no good.
func (d *delivery) make(events *vec.Batch) *vec.Batch {
	d.faults.reset(events.N)
	d.out.ShareMarks(events)
	for j, p := range d.values {
		var failures []expr.Failure
		d.out.Cols[j], failures = p.Eval(events)
		d.faults.addAll(failures)
	}
	if d.decoder != nil {
		d.decoder.decode(events, d.out.Cols, &d.faults)
	}
	return &d.out
}

// faults has the first thing that is wrong with each row.
type faults struct {
	list []fault
	has  []bool
}

type fault struct {
	row    int
	reason string
	err    *sqlerr.Error
}

func (f *faults) reset(rows int) {
	f.list, f.has = f.list[:0], vec.Sized(f.has, rows)
	clear(f.has)
}

func (f *faults) add(row int, reason string, err *sqlerr.Error) {
	if !f.has[row] {
		f.has[row], f.list = true, append(f.list, fault{row, reason, err})
	}
}

func (f *faults) addAll(failures []expr.Failure) {
	for _, failure := range failures {
		f.add(int(failure.Row), "error", failure.Err)
	}
}

func (f *faults) sorted() []fault {
	slices.SortFunc(f.list, func(a, b fault) int { return a.row - b.row })
	return f.list
}
