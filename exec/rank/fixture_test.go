package rank

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// row has a partition, a sort key that may be null, and a text.
type row struct {
	part, key int64
	text      string
}

const null = 99 // sorts last

var columns = []plan.Column{{ID: 1, Name: "part", Type: types.Int8}, {ID: 2, Name: "key", Type: types.Int8}, {ID: 3, Name: "text", Type: types.Text}}

func (r row) String() string { return fmt.Sprint(r.part, " ", number(r.key), " ", r.text) }

func number(n int64) string {
	if n == null {
		return "NULL"
	}
	return fmt.Sprint(n)
}

func input(appendOnly bool) plan.Node {
	if appendOnly {
		return &plan.Scan{Object: &catalog.Object{Kind: catalog.Stream}, Cols: columns}
	}
	return &plan.Scan{Object: &catalog.Object{Kind: catalog.Table}, Cols: columns}
}

func bigint(n int) *expr.Expr { return expr.Const(types.Int8, types.IntValue(int64(n))) }

func randomRow(rng *rand.Rand) row {
	keys := []int64{-3, 0, 1, 2, 2, 4, 7, null}
	return row{rng.Int64N(3), keys[rng.IntN(len(keys))], []string{"a", "b", "a text too long for a word"}[rng.IntN(3)]}
}

type change struct {
	row
	sign int8
}

// step is some changes, and the rows after them, oldest first.
type step struct {
	changes []change
	after   []row
}

// randomSteps ends with no rows, unless they only enter.
func randomSteps(rng *rand.Rand, appendOnly bool) (steps []step) {
	var rows []row
	for i := range 60 {
		var s step
		for n := 1 + rng.IntN(2)*rng.IntN(12); n > 0 || i == 59 && !appendOnly && len(rows) > 0; n-- {
			if appendOnly || i < 59 && rng.IntN(40) >= len(rows) {
				rows = append(rows, randomRow(rng))
				s.changes = append(s.changes, change{rows[len(rows)-1], 1})
			} else if len(rows) > 0 {
				at := slices.Index(rows, rows[rng.IntN(len(rows))])
				s.changes = append(s.changes, change{rows[at], -1})
				rows = slices.Delete(rows, at, at+1)
			}
		}
		s.after = slices.Clone(rows)
		steps = append(steps, s)
	}
	return steps
}

func add(b *vec.Batch, c change, step int) {
	key := types.IntValue(c.key)
	if c.key == null {
		key = types.Null
	}
	b.Append(types.IntValue(c.part), key, types.BytesValue([]byte(c.text)))
	b.Mark(vec.Stamp{Time: int64(step)}, c.sign)
}

// line is one change of a result.
type line struct {
	step int
	sign int8
	row  string
}

func appendLines(lines []line, b *vec.Batch) []line {
	for i := range b.N {
		texts := make([]string, len(b.Cols))
		for k, v := range b.Cols {
			if texts[k] = "NULL"; !v.IsNull(i) {
				texts[k] = string(types.AppendText(nil, v.Type, v.Value(i), time.UTC))
			}
		}
		lines = append(lines, line{int(b.Time[i]), b.Sign[i], strings.Join(texts, " ")})
	}
	return lines
}

// pipeline makes operators, each of which reads the one before.
type pipeline func(c op.Config) []op.Operator

// run gives a pipeline the steps in rounds of a size, and carries on from a
// snapshot after every few.
func (p pipeline) run(t *testing.T, steps []step, size, restoreEvery int) (out, rejected []line, kept int) {
	t.Helper()
	c := op.Config{Env: new(funcs.Env), Reject: func(rows *vec.Batch, _ []string, failures []expr.Failure) {
		for _, f := range failures {
			rejected = append(rejected, appendLines(nil, rows)[f.Row])
		}
	}}
	ops := p(c)
	for lo := 0; lo < len(steps); lo += size {
		b := vec.NewBatch(plan.Types(columns))
		for i := lo; i < min(lo+size, len(steps)); i++ {
			for _, c := range steps[i].changes {
				add(b, c, i)
			}
		}
		for _, o := range ops {
			b = o.Run([]*vec.Batch{b}, op.Round{})
		}
		if out = appendLines(out, b); lo/size%restoreEvery == restoreEvery-1 {
			ops = restored(t, ops, p(c))
		}
	}
	kept, _ = ops[0].(op.Stateful).Size()
	return out, rejected, kept
}

func restored(t *testing.T, old, fresh []op.Operator) []op.Operator {
	t.Helper()
	for i, o := range old {
		var w snap.Writer
		o.(op.Stateful).Snapshot(&w)
		r := snap.NewReader(w.Data())
		if fresh[i].(op.Stateful).Restore(r); r.Err() != nil {
			t.Fatal(r.Err())
		}
	}
	return fresh
}

// check compares a pipeline's result with a model's after every step, however
// the steps are cut into rounds. It returns the output and the rows kept.
func (p pipeline) check(t *testing.T, steps []step, model func([]row) []string) ([]line, int) {
	t.Helper()
	out, rejected, kept := p.run(t, steps, 1, len(steps)+1)
	for _, cut := range [][2]int{{1, 3}, {7, 2}, {len(steps), 1}} {
		again, rejectedAgain, keptAgain := p.run(t, steps, cut[0], cut[1])
		if !slices.Equal(again, out) || !slices.Equal(rejectedAgain, rejected) || keptAgain != kept {
			t.Fatalf("rounds of %d steps, restored every %d, change the output or the state", cut[0], cut[1])
		}
	}
	shown, rest := map[string]int{}, out
	for i, s := range steps {
		for ; len(rest) > 0 && rest[0].step == i; rest = rest[1:] {
			if shown[rest[0].row] += int(rest[0].sign); shown[rest[0].row] < 0 {
				t.Fatalf("%v leaves before it has entered", rest[0])
			}
		}
		maps.DeleteFunc(shown, func(_ string, n int) bool { return n == 0 })
		want := map[string]int{}
		for _, r := range model(s.after) {
			want[r]++
		}
		if !maps.Equal(shown, want) {
			t.Fatalf("step %d: got %v, want %v", i, shown, want)
		}
	}
	return out, kept
}

// once returns the result of a one-shot operator, and how many rows it read.
func once(t *testing.T, build func(op.Config) op.Operator, rows []row) (result []string, read int) {
	t.Helper()
	o := build(op.Config{Env: new(funcs.Env), Once: true, Reject: func(_ *vec.Batch, _ []string, f []expr.Failure) { t.Error(f[0].Err) }})
	for partial := true; partial; {
		b := vec.NewBatch(plan.Types(columns))
		if s, ok := o.(op.Sated); !ok || !s.Sated() {
			for ; read < len(rows) && b.N < 700; read++ {
				add(b, change{rows[read], 1}, 0)
			}
		}
		partial = b.N > 0
		for page := o.Run([]*vec.Batch{b}, op.Round{Partial: partial}); page != nil; {
			if page.N > vec.ChunkRows {
				t.Fatalf("a page of %d rows", page.N)
			}
			for _, l := range appendLines(nil, page) {
				result = append(result, l.row)
			}
			paged, ok := o.(op.Paged)
			if !ok {
				break
			}
			page = paged.More()
		}
	}
	return result, read
}

// sorting is how a test orders rows.
type sorting struct{ partitioned, ordered, descending bool }

func randomSorting(rng *rand.Rand) sorting {
	return sorting{rng.IntN(2) == 0, rng.IntN(6) > 0, rng.IntN(2) == 0}
}

func (s sorting) plan() (partition []*expr.Expr, order []plan.SortKey) {
	if s.partitioned {
		partition = plan.Refs(columns[:1])
	}
	if s.ordered {
		order = []plan.SortKey{{Expr: columns[1].Ref(), Descending: s.descending, NullsFirst: s.descending}}
	}
	return partition, order
}

func (s sorting) compare(a, b row) int {
	switch {
	case !s.ordered:
		return 0
	case s.descending:
		return cmp.Compare(b.key, a.key)
	}
	return cmp.Compare(a.key, b.key)
}

// partitions returns the partitions that have rows, each sorted.
func (s sorting) partitions(rows []row) (parts [][]row) {
	for key := range int64(3) {
		part := slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return s.partitioned && r.part != key || !s.partitioned && key > 0 })
		if slices.SortStableFunc(part, s.compare); len(part) > 0 {
			parts = append(parts, part)
		}
	}
	return parts
}
