package join

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// line is one change of a result.
type line struct {
	step int64
	sign int8
	row  string
}

func lineOf(b *vec.Batch, i int) line { return line{b.Time[i], b.Sign[i], render(b.Row(nil, i))} }

func appendLines(lines []line, b *vec.Batch) []line {
	for i := range b.N {
		lines = append(lines, lineOf(b, i))
	}
	return lines
}

// run gives a join the steps in rounds of a size. After some it carries on from
// a snapshot, if rng is set.
func run(t *testing.T, s shape, steps []step, size int, rng *rand.Rand) (out, rejected []line, j Join) {
	t.Helper()
	c := op.Config{Env: new(funcs.Env), Reject: func(rows *vec.Batch, columns []string, failures []expr.Failure) {
		if len(columns) != len(rows.Cols) {
			t.Errorf("%d names for %d rejected columns", len(columns), len(rows.Cols))
		}
		for _, f := range failures {
			rejected = append(rejected, lineOf(rows, int(f.Row)))
		}
	}}
	j = New(s.plan(), c)
	for lo := 0; lo < len(steps); lo += size {
		out = appendLines(out, j.Run(batches(steps, lo, min(lo+size, len(steps))), op.Round{}))
		if rng != nil && rng.IntN(3) == 0 {
			var w snap.Writer
			j.Snapshot(&w)
			j = New(s.plan(), c)
			r := snap.NewReader(w.Data())
			if j.Restore(r); r.Err() != nil {
				t.Fatal(r.Err())
			}
		}
	}
	return out, rejected, j
}

// bag counts rows.
type bag map[string]int

func bagOf(rows []string) bag {
	b := bag{}
	for _, row := range rows {
		b[row]++
	}
	return b
}

// apply makes the changes of one step, and returns the later ones.
func (b bag) apply(t *testing.T, lines []line, step int) []line {
	t.Helper()
	for ; len(lines) > 0 && lines[0].step == int64(step); lines = lines[1:] {
		l := lines[0]
		if b[l.row] += int(l.sign); b[l.row] < 0 {
			t.Fatalf("%v leaves before it has entered", l)
		} else if b[l.row] == 0 {
			delete(b, l.row)
		}
	}
	return lines
}

// runAlike checks that neither rounds nor snapshots change the output or its
// order, and that nothing is kept at the end.
func runAlike(t *testing.T, s shape, steps []step, rng *rand.Rand) (out, rejected []line) {
	t.Helper()
	out, rejected, _ = run(t, s, steps, 1, nil)
	for size, rng := range map[int]*rand.Rand{3: rng, 11: nil, len(steps): nil} {
		again, _, j := run(t, s, steps, size, rng)
		if !slices.Equal(again, out) {
			t.Fatalf("%+v: rounds of %d steps change the output", s, size)
		}
		if rows, bytes := j.Size(); rows+bytes > 0 {
			t.Fatalf("%+v: an empty join keeps %d rows and %d bytes", s, rows, bytes)
		}
	}
	return out, rejected
}

func TestSymmetricAgainstModel(t *testing.T) {
	for seed, s := range slices.Concat(shapes(), shapes()) {
		rng := rand.New(rand.NewPCG(uint64(seed), 1))
		steps := randomSteps(rng, false)
		out, rejected := runAlike(t, s, steps, rng)
		shown, failing := bag{}, bag{}
		for i, step := range steps {
			out, rejected = shown.apply(t, out, i), failing.apply(t, rejected, i)
			want, failed := s.join(step.after)
			if !maps.Equal(shown, bagOf(want)) || !maps.Equal(failing, bagOf(failed)) {
				t.Fatalf("%+v, step %d: got %v and failures %v, want %v and %v", s, i, shown, failing, bagOf(want), bagOf(failed))
			}
		}
	}
}

func TestProbeAgainstModel(t *testing.T) {
	for seed, s := range slices.Concat(shapes(), shapes()) {
		if s.probe = true; keepsUnmatched(s.kind, right) {
			continue
		}
		rng := rand.New(rand.NewPCG(uint64(seed), 2))
		steps := randomSteps(rng, true)
		var want []line
		for i, step := range steps {
			rows, _ := s.join(step.after)
			for _, row := range rows {
				want = append(want, line{int64(i), 1, row})
			}
		}
		if got, _ := runAlike(t, s, steps, rng); !slices.Equal(got, want) {
			t.Fatalf("%+v: got %v, want %v", s, got, want)
		}
	}
}

func entering(rows []row) (changes []change) {
	for _, r := range rows {
		changes = append(changes, change{r, 1})
	}
	return changes
}

func TestOnceAgainstModel(t *testing.T) {
	for seed, s := range shapes() {
		// The last sizes have chains longer than a page.
		for _, size := range [][2]int{{0, 5}, {5, 0}, {30, 2}, {30, 20}, {2, vec.ChunkRows + 50}} {
			rng := rand.New(rand.NewPCG(uint64(seed), 3))
			var sides [2][]row
			for side := range sides {
				for range size[side] {
					sides[side] = append(sides[side], randomRow(rng))
				}
			}
			want, failed := s.join(sides)
			got, failures := runOnce(t, s, sides)
			if !slices.Equal(got, want) || (failures > 0) != (len(failed) > 0) {
				t.Fatalf("%+v, sizes %v: %d rows and %d failures, want %d and %d", s, size, len(got), failures, len(want), len(failed))
			}
		}
	}
}

func runOnce(t *testing.T, s shape, sides [2][]row) (rows []string, failures int) {
	t.Helper()
	j := New(s.plan(), op.Config{Env: new(funcs.Env), Once: true, Reject: func(*vec.Batch, []string, []expr.Failure) { failures++ }})
	var steps []step
	for _, side := range []int{right, left} {
		for part := range slices.Chunk(sides[side], len(sides[side])/2+1) {
			steps = append(steps, step{})
			steps[len(steps)-1].changes[side] = entering(part)
		}
	}
	steps = append(steps, step{})
	for i := range steps {
		for page := j.Run(batches(steps, i, i+1), op.Round{Partial: i < len(steps)-1}); page != nil; page = j.(op.Paged).More() {
			if page.N > 2*vec.ChunkRows {
				t.Fatalf("%+v: a page of %d rows", s, page.N)
			}
			for _, l := range appendLines(nil, page) {
				rows = append(rows, l.row)
			}
		}
	}
	return rows, failures
}

func TestNoNeedlessTransients(t *testing.T) {
	a, b, old, fresh := row{1, 1, ""}, row{1, 2, ""}, row{1, 8, ""}, row{1, 9, ""}
	steps := []step{
		{changes: [2][]change{{{a, 1}}, {{old, 1}}}},
		{changes: [2][]change{{{b, 1}}, {{old, -1}, {fresh, 1}}}},
		{changes: [2][]change{nil, {{fresh, -1}, {old, 1}}}},
		{changes: [2][]change{{{a, -1}, {b, -1}}, {{old, -1}}}},
	}
	pair := func(l, r row) string { return fmt.Sprint(l.String(), r.String()) }
	pairs := []line{
		{0, 1, pair(a, old)},
		{1, -1, pair(a, old)}, {1, 1, pair(a, fresh)}, {1, 1, pair(b, fresh)},
		{2, -1, pair(a, fresh)}, {2, -1, pair(b, fresh)}, {2, 1, pair(a, old)}, {2, 1, pair(b, old)},
		{3, -1, pair(a, old)}, {3, -1, pair(b, old)},
	}
	semi := []line{{0, 1, a.String()}, {1, 1, b.String()}, {3, -1, a.String()}, {3, -1, b.String()}}
	for kind, want := range map[plan.JoinKind][]line{plan.Left: pairs, plan.Full: pairs, plan.Semi: semi, plan.Anti: nil} {
		if got, _, _ := run(t, shape{kind: kind, keyed: true}, steps, 1, nil); !slices.Equal(got, want) {
			t.Errorf("kind %d: got %v, want %v", kind, got, want)
		}
	}
}

func TestFanoutFollowsTheLongestChain(t *testing.T) {
	rows := entering(slices.Repeat([]row{{1, 1, ""}}, 100))
	steps := []step{{changes: [2][]change{nil, rows}}, {changes: [2][]change{nil, slices.Repeat([]change{{rows[0].row, -1}}, 99)}}}
	if _, _, j := run(t, shape{keyed: true}, steps[:1], 1, nil); j.Fanout() < 100 || j.Fanout() > 200 {
		t.Errorf("the fanout is %d with 100 rows of a key", j.Fanout())
	}
	if _, _, j := run(t, shape{keyed: true}, steps, 1, nil); j.Fanout() != 1 {
		t.Errorf("the fanout is %d with one row left", j.Fanout())
	}
}
