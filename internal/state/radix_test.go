package state

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

func TestSortingByRankAgreesWithComparing(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	keys := vec.NewChunk([]types.Type{types.Int8, types.Text, types.Int8})
	for range 2000 {
		keys.Append(types.IntValue(rng.Int64N(5)-2), types.TextValue([]string{"", "a", "ab", "b", "é", "abcdefg"}[rng.IntN(6)]), types.IntValue(int64(rng.Uint64())>>rng.IntN(64)))
	}
	for range 20 {
		var picked vec.Chunk
		picked.Pick(keys, rng.Perm(3)[:1+rng.IntN(3)])
		order := make(Order, len(picked.Cols))
		for k := range order {
			order[k].Descending = rng.IntN(2) == 0
		}
		var got []int32
		for _, row := range rng.Perm(keys.N) {
			got = append(got, int32(row))
		}
		want := slices.Clone(got)
		slices.SortStableFunc(want, func(i, j int32) int { return order.Compare(&picked, int(i), &picked, int(j)) })
		if order.Sort(&picked, got); !slices.Equal(got, want) {
			t.Fatalf("%v of %v is out of order", order, picked.Types())
		}
	}
}
