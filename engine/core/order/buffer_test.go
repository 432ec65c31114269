package order

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

func TestBufferIsAStableSort(t *testing.T) {
	ts := []types.Type{types.Int8}
	for _, lateness := range []int64{0, 1, 30, 5000} {
		r := rand.New(rand.NewPCG(uint64(lateness), 0))
		b, f := NewBuffer(ts), Start
		var all, got, want []int64 // each event's time, and events by their numbers
		release := func(through int64) {
			for rows, times := b.Release(through); rows != nil; rows, times = b.Release(through) {
				if got = append(got, rows.Cols[0].Words...); times[len(times)-1] > through {
					t.Fatalf("released %d at frontier %d", times[len(times)-1], through)
				}
			}
		}
		for range 500 {
			rows, from := vec.NewChunk(ts), len(all)
			for range 1 + r.IntN(40) {
				n := int64(len(all))
				rows.Append(types.IntValue(n))
				all, want = append(all, n/3-r.Int64N(lateness+1)), append(want, n)
			}
			if f.Admit(all[from:], lateness, vec.Never) != rows.N {
				t.Fatal("an event within the lateness is late")
			}
			if b.Add(rows, all[from:], f.Time) {
				got = append(got, rows.Cols[0].Words...)
			} else if lateness == 0 {
				t.Fatal("events in order were copied")
			}
			release(f.Time)
		}
		release(vec.Never)
		slices.SortStableFunc(want, func(x, y int64) int { return cmp.Compare(all[x], all[y]) })
		if !slices.Equal(got, want) {
			t.Errorf("lateness %d: events are out of order", lateness)
		}
	}
}
