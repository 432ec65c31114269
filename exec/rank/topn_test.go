package rank

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// top is a TopN. A negative limit is none.
type top struct {
	sorting
	offset, limit    int
	ties, appendOnly bool
}

func randomTop(rng *rand.Rand) top {
	s := top{sorting: randomSorting(rng), offset: rng.IntN(2) * rng.IntN(5), limit: rng.IntN(8) - 1, appendOnly: rng.IntN(3) == 0}
	s.ties = s.ordered && rng.IntN(3) == 0
	return s
}

func (s top) build(c op.Config) op.Operator {
	n := &plan.TopN{Input: input(s.appendOnly), Offset: bigint(s.offset), WithTies: s.ties}
	if n.Partition, n.Order = s.plan(); s.limit >= 0 {
		n.Limit = bigint(s.limit)
	}
	return NewTopN(n, c)
}

func (s top) pipeline() pipeline {
	return func(c op.Config) []op.Operator { return []op.Operator{s.build(c)} }
}

func (s top) model(rows []row) (result []string) {
	end := s.offset + s.limit
	for _, part := range s.partitions(rows) {
		for i, r := range part {
			if i >= s.offset && (s.limit < 0 || i < end || s.ties && s.limit > 0 && s.compare(r, part[end-1]) == 0) {
				result = append(result, r.String())
			}
		}
	}
	return result
}

func TestTopNAgainstModel(t *testing.T) {
	for seed := range uint64(150) {
		rng := rand.New(rand.NewPCG(seed, 1))
		s := randomTop(rng)
		t.Run(fmt.Sprintf("%+v", s), func(t *testing.T) {
			steps := randomSteps(rng, s.appendOnly)
			_, kept := s.pipeline().check(t, steps, s.model)
			leading := s
			if leading.offset = 0; s.limit > 0 {
				leading.limit += s.offset
			}
			if want := len(leading.model(steps[len(steps)-1].after)); kept != want {
				t.Errorf("keeps %d rows, want %d", kept, want)
			}
		})
	}
}

func TestOnceAgainstModel(t *testing.T) {
	for seed := range uint64(150) {
		rng := rand.New(rand.NewPCG(seed, 2))
		s := randomTop(rng)
		rows := make([]row, []int{0, 9, 5000}[seed%3])
		for i := range rows {
			rows[i] = randomRow(rng)
		}
		got, read := once(t, s.build, rows)
		if !slices.Equal(got, s.model(rows)) {
			t.Fatalf("%+v of %d rows differs from the model", s, len(rows))
		}
		if streams := !s.ordered && !s.partitioned && s.limit >= 0; streams && read > 700 {
			t.Errorf("%+v reads %d rows", s, read)
		}
	}
}

func TestLimitBoundsASort(t *testing.T) {
	s := top{sorting: sorting{ordered: true, descending: true}, limit: 5}.build(op.Config{Env: new(funcs.Env), Once: true}).(*sorted)
	b := vec.NewBatch(plan.Types(columns))
	for round := range int64(50) {
		b.Reset()
		for i := range int64(1000) {
			add(b, change{row{key: 100 + 1000*round + i}, 1}, 0)
		}
		if s.Run([]*vec.Batch{b}, op.Round{Partial: true}); s.rows.N > 2*vec.ChunkRows {
			t.Fatalf("keeps %d rows", s.rows.N)
		}
	}
}

func TestReplacingAPartitionGivesNoTransients(t *testing.T) {
	var first, second step
	for i := range int64(1000) {
		old, fresh := row{key: 5000 - i}, row{key: 3000 - i}
		first.changes = append(first.changes, change{old, 1})
		second.changes = append(second.changes, change{old, -1}, change{fresh, 1})
	}
	out, _, _ := top{sorting: sorting{ordered: true}, limit: 2}.pipeline().run(t, []step{first, second}, 1, 9)
	want := []line{{0, 1, "0 4001 "}, {0, 1, "0 4002 "}, {1, -1, "0 4002 "}, {1, -1, "0 4001 "}, {1, 1, "0 2001 "}, {1, 1, "0 2002 "}}
	if !slices.Equal(out, want) {
		t.Errorf("got %v, want %v", out, want)
	}
}

func TestSorterAgreesWithComparison(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 3))
	floats := []float64{math.NaN(), math.Inf(1), math.Inf(-1), 0, math.Copysign(0, -1), -1.5, 1e-300, 7}
	text := func() types.Value {
		b := slices.Repeat([]byte{'x'}, []int{0, 5, 12, 70}[rng.IntN(4)])
		for range rng.IntN(4) {
			b = append(b, []byte{0, 'a', 0xff}[rng.IntN(3)])
		}
		return types.BytesValue(b)
	}
	c := vec.NewChunk([]types.Type{types.Int8, types.Float8, types.Bytea, types.Int8})
	for range 3000 {
		values := []types.Value{types.IntValue(rng.Int64N(5) - 2), types.FloatValue(floats[rng.IntN(len(floats))]), text(), types.IntValue(int64(rng.Uint64()) >> rng.IntN(64))}
		if rng.IntN(3) == 0 {
			values[rng.IntN(len(values))] = types.Null
		}
		c.Append(values...)
	}
	var s sorter
	for range 60 {
		by := ordering{columns: rng.Perm(4)[:1+rng.IntN(4)]}
		for range by.columns {
			by.directions = append(by.directions, state.Direction{Descending: rng.IntN(2) == 0, NullsFirst: rng.IntN(2) == 0})
		}
		got, want := vec.Sequence(nil, 0, c.N), vec.Sequence(nil, 0, c.N)
		s.sort(c, by, got)
		if slices.SortStableFunc(want, func(i, j int32) int { return by.compare(c, i, c, j) }); !slices.Equal(got, want) {
			t.Fatalf("%+v sorts otherwise", by)
		}
	}
}

// BenchmarkTopN keeps the top ten of a count window. An op is one event, which
// is two changes.
func BenchmarkTopN(b *testing.B) {
	for _, window := range []int{1e2, 1e4, 1e6} {
		b.Run(fmt.Sprint(window), func(b *testing.B) {
			o := top{sorting: sorting{ordered: true}, limit: 10}.build(op.Config{Env: new(funcs.Env)})
			in, next := []*vec.Batch{vec.NewBatch(plan.Types(columns))}, 0
			event := func(n int) row { return row{key: int64(vec.HashWord(int64(n)))} }
			feed := func(events int) {
				for end := next + events; next < end; o.Run(in, op.Round{}) {
					for in[0].Reset(); next < end && in[0].N < vec.ChunkRows; next++ {
						if next >= window {
							add(in[0], change{event(next - window), -1}, next)
						}
						add(in[0], change{event(next), 1}, next)
					}
				}
			}
			feed(2 * window)
			b.ResetTimer()
			feed(b.N)
		})
	}
}

func BenchmarkSort(b *testing.B) {
	c := vec.NewChunk([]types.Type{types.Int8})
	for i := range int64(1e6) {
		c.Append(types.IntValue(int64(vec.HashWord(i))))
	}
	var s sorter
	for b.Loop() {
		s.sort(c, ordering{[]int{0}, make(state.Order, 1)}, vec.Sequence(nil, 0, c.N))
	}
}
