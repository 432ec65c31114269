package rank

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/aggs"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/plan"
)

// window is an Over with one call, which reads key or text.
type window struct {
	sorting
	f       plan.OverFunc
	agg     string
	filter  bool
	unit    plan.FrameUnit
	kinds   [2]plan.BoundKind
	offsets [2]int
	exclude plan.FrameExclusion
}

func randomWindow(rng *rand.Rand) window {
	w := window{sorting: randomSorting(rng), offsets: [2]int{rng.IntN(4), rng.IntN(4)}, unit: plan.FrameRows}
	if rng.IntN(2) == 0 {
		w.f = plan.OverFunc(1 + rng.IntN(int(plan.NthValue)))
	} else {
		w.agg, w.filter = []string{"count", "min", "string_agg"}[rng.IntN(3)], rng.IntN(3) == 0
	}
	if w.ordered {
		w.unit = plan.FrameUnit(rng.IntN(3))
	}
	start := rng.IntN(4)
	w.kinds = [2]plan.BoundKind{plan.BoundKind(start), plan.BoundKind(max(start, 1+rng.IntN(4)))}
	w.exclude = plan.FrameExclusion(rng.IntN(2) * rng.IntN(4))
	return w
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (w window) bound(r *expr.Resolver, end int) plan.FrameBound {
	b := plan.FrameBound{Kind: w.kinds[end]}
	if b.Kind != plan.Preceding && b.Kind != plan.Following {
		return b
	}
	if b.Offset = bigint(w.offsets[end]); w.unit == plan.FrameRange {
		b.Offset = must(r.Operator(map[bool]string{true: "-", false: "+"}[(b.Kind == plan.Preceding) != w.descending], columns[1].Ref(), b.Offset, 0))
	}
	return b
}

func (w window) build(c op.Config) op.Operator {
	r, key, text := &expr.Resolver{Env: new(funcs.Env)}, columns[1].Ref(), columns[2].Ref()
	call := plan.OverCall{
		Column: plan.Column{ID: 4, Type: types.Int8}, Func: w.f,
		Frame: plan.Frame{Unit: w.unit, Start: w.bound(r, 0), End: w.bound(r, 1), Exclude: w.exclude},
	}
	switch w.f {
	case plan.Aggregated:
		args := []*expr.Expr{key}
		if w.agg == "string_agg" {
			args = []*expr.Expr{text, text}
		}
		var err error
		if call.Agg, call.Args, err = aggs.Resolve(r, expr.Call{Name: w.agg, Args: args}); err != nil {
			panic(err)
		}
		if call.Type = call.Agg.Result; w.filter {
			call.Filter = expr.Compare(expr.Gt, key, bigint(0))
		}
	case plan.PercentRank, plan.CumeDist:
		call.Type = types.Float8
	case plan.Ntile:
		call.Args = []*expr.Expr{bigint(w.offsets[0] + 1)}
	case plan.Lag, plan.Lead:
		call.Args = []*expr.Expr{key, bigint(w.offsets[0] - 1), bigint(50)}
	case plan.FirstValue, plan.LastValue, plan.NthValue:
		call.Type, call.Args = types.Text, []*expr.Expr{text, bigint(2)}
	}
	n := &plan.Over{Input: input(false), Calls: []plan.OverCall{call}}
	n.Partition, n.Order = w.plan()
	return NewOver(n, c)
}

// group returns how many different keys come before that of part[i].
func (w window) group(part []row, i int) int {
	return len(slices.CompactFunc(slices.Clone(part[:i+1]), func(a, b row) bool { return w.compare(a, b) == 0 })) - 1
}

// distance returns how far part[j] is after part[i], in the frame's unit.
func (w window) distance(part []row, i, j int) int {
	switch {
	case w.unit == plan.FrameRows:
		return j - i
	case w.unit == plan.FrameGroups:
		return w.group(part, j) - w.group(part, i)
	case w.descending:
		return int(part[i].key - part[j].key)
	}
	return int(part[j].key - part[i].key)
}

func (w window) frame(part []row, i int) (frame []row) {
	if w.unit == plan.FrameRange && part[i].key == null {
		w.offsets = [2]int{} // a null plus an offset is null
	}
	limit := func(end int) int { return []int{-endless, -w.offsets[end], 0, w.offsets[end], endless}[w.kinds[end]] }
	for j, r := range part {
		peer, d := w.compare(r, part[i]) == 0, w.distance(part, i, j)
		if excluded := []bool{false, i == j, peer, peer && i != j}[w.exclude]; !excluded && d >= limit(0) && d <= limit(1) {
			frame = append(frame, r)
		}
	}
	return frame
}

func (w window) aggregate(frame []row) any {
	var keys []int64
	var texts []string
	for _, r := range frame {
		if w.filter && (r.key == null || r.key <= 0) {
			continue
		}
		if texts = append(texts, r.text, r.text); r.key != null {
			keys = append(keys, r.key)
		}
	}
	switch {
	case w.agg == "count":
		return len(keys)
	case w.agg == "min":
		return number(slices.Min(append(keys, null)))
	case texts == nil:
		return "NULL"
	}
	return strings.Join(texts[1:], "")
}

func (w window) value(part []row, i int) any {
	n := len(part)
	before := slices.IndexFunc(part, func(r row) bool { return w.compare(r, part[i]) == 0 })
	switch w.f {
	case plan.RowNumber:
		return i + 1
	case plan.Rank:
		return before + 1
	case plan.DenseRank:
		return w.group(part, i) + 1
	case plan.PercentRank:
		return float64(before) / float64(max(n-1, 1))
	case plan.CumeDist:
		return float64(len(slices.DeleteFunc(slices.Clone(part), func(r row) bool { return w.compare(r, part[i]) > 0 }))) / float64(n)
	case plan.Ntile:
		dealt := make([]int, n)
		for j := range dealt {
			dealt[j] = j%(w.offsets[0]+1) + 1
		}
		slices.Sort(dealt)
		return dealt[i]
	case plan.Lag, plan.Lead:
		if j := i + map[plan.OverFunc]int{plan.Lag: -1, plan.Lead: 1}[w.f]*(w.offsets[0]-1); j >= 0 && j < n {
			return number(part[j].key)
		}
		return 50
	case plan.Aggregated:
		return w.aggregate(w.frame(part, i))
	}
	frame := w.frame(part, i)
	if at := map[plan.OverFunc]int{plan.LastValue: len(frame) - 1, plan.NthValue: 1}[w.f]; at >= 0 && at < len(frame) {
		return frame[at].text
	}
	return "NULL"
}

func (w window) model(rows []row) (result []string) {
	for _, part := range w.partitions(rows) {
		for i, r := range part {
			result = append(result, fmt.Sprintf("%v %v", r, w.value(part, i)))
		}
	}
	return result
}

func TestOverAgainstModel(t *testing.T) {
	for seed := range uint64(250) {
		rng := rand.New(rand.NewPCG(seed, 4))
		w := randomWindow(rng)
		t.Run(fmt.Sprintf("%+v", w), func(t *testing.T) {
			steps := randomSteps(rng, false)
			if got, _ := once(t, w.build, steps[30].after); !slices.Equal(got, w.model(steps[30].after)) {
				t.Errorf("once: got %q, want %q", got, w.model(steps[30].after))
			}
			p := pipeline(func(c op.Config) []op.Operator { return []op.Operator{w.build(c)} })
			if _, kept := p.check(t, steps, w.model); kept > 0 {
				t.Errorf("keeps %d rows of none", kept)
			}
		})
	}
}

func TestOverOfSeveralPages(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 5))
	rows := make([]row, 3000)
	for i := range rows {
		rows[i] = randomRow(rng)
	}
	for _, partitioned := range []bool{false, true} {
		w := window{
			sorting: sorting{partitioned: partitioned, ordered: true}, agg: "min",
			unit: plan.FrameRows, kinds: [2]plan.BoundKind{plan.Preceding, plan.Following}, offsets: [2]int{3, 2},
		}
		if got, _ := once(t, w.build, rows); !slices.Equal(got, w.model(rows)) {
			t.Errorf("%+v differs from the model", w)
		}
	}
}

// A TopN beneath row_number must leave the numbers of the rows that it keeps.
func TestTopNKeepsRowNumbers(t *testing.T) {
	for seed := range uint64(100) {
		rng := rand.New(rand.NewPCG(seed, 6))
		s := top{sorting: randomSorting(rng), limit: 1 + rng.IntN(6), appendOnly: seed%3 == 0}
		w := window{sorting: s.sorting, f: plan.RowNumber}
		p := pipeline(func(c op.Config) []op.Operator { return []op.Operator{s.build(c), w.build(c)} })
		p.check(t, randomSteps(rng, s.appendOnly), func(rows []row) (result []string) {
			for _, part := range s.partitions(rows) {
				result = append(result, w.model(part[:min(s.limit, len(part))])...)
			}
			return result
		})
	}
}

func TestFailingRowIsLeftOutWhileItFails(t *testing.T) {
	// The first row of the partition says how many buckets there are.
	p := pipeline(func(c op.Config) []op.Operator {
		call := plan.OverCall{Column: plan.Column{ID: 4, Type: types.Int8}, Func: plan.Ntile, Args: plan.Refs(columns[1:2])}
		return []op.Operator{NewOver(&plan.Over{Input: input(false), Order: []plan.SortKey{{Expr: columns[1].Ref()}}, Calls: []plan.OverCall{call}}, c)}
	})
	good, bad, late := row{key: 1, text: "a"}, row{key: 0, text: "b"}, row{key: 2, text: "c"}
	steps := []step{{changes: []change{{good, 1}}}, {changes: []change{{bad, 1}}}, {changes: []change{{late, 1}}}, {changes: []change{{bad, -1}}}}
	out, rejected, _ := p.run(t, steps, 1, 2)
	if want := []line{{0, 1, "0 1 a 1"}, {1, -1, "0 1 a 1"}, {3, 1, "0 1 a 1"}, {3, 1, "0 2 c 1"}}; !slices.Equal(out, want) {
		t.Errorf("got %v, want %v", out, want)
	}
	if want := []line{{1, 1, "0 0 b"}, {1, 1, "0 1 a"}, {2, 1, "0 2 c"}}; !slices.Equal(rejected, want) {
		t.Errorf("rejected %v, want %v", rejected, want)
	}
}
