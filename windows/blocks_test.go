package windows

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/freshet-sql/freshet/internal/vec"
)

const second = int64(time.Second)

// manyEvents has about eight events a second, one instant that has thousands, and a gap.
func manyEvents(rng *rand.Rand) []event {
	events, at := make([]event, 60_000), vec.Stamp{}
	for i := range events {
		switch {
		case i == 50_000:
			at = vec.Stamp{Time: at.Time + 10_000*second}
		case rng.IntN(8) == 0 && (i < 30_000 || i > 36_000):
			at = vec.Stamp{Time: at.Time + second}
		case rng.IntN(50) > 0:
			at.Step++
		}
		events[i].at = at
	}
	return events
}

var largeWindows = []Spec{
	{Kind: Range, Range: 2000 * second},
	{Kind: Slid, Range: 2000 * second, Slide: 70 * second},
	{Kind: Rows, Rows: 15_000},
	{Kind: Calendar, Period: Hour},
}

func TestFoldingChangesNothing(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	events := manyEvents(rng)
	for _, spec := range largeWindows {
		c := Config{Spec: spec, Columns: testColumns}
		plain := New(c)
		c.Shared = true
		shared, folded := New(c), false
		for lo, hi := 0, 0; lo < len(events); lo = hi {
			for hi = min(lo+1+rng.IntN(3000), len(events)); hi < len(events) && events[hi].at == events[hi-1].at; {
				hi++
			}
			in, through := eventsOf(c, events, lo, hi), events[hi-1].at
			want, _ := plain.Advance(in, through)
			got, _ := shared.Advance(in, through)
			sameRows(t, fmt.Sprint(spec, " at ", lo), &got.Chunk, &want.Chunk)
			for i := range want.N {
				if got.Stamp(i) != want.Stamp(i) || got.Sign[i] != want.Sign[i] {
					t.Fatalf("%v at %d: change %d is in the wrong step", spec, lo, i)
				}
			}
			if a, b := shared.Horizon(through.Time), plain.Horizon(through.Time); a != b {
				t.Fatalf("%v at %d: the horizon is %d, want %d", spec, lo, a, b)
			}
			if folded = folded || len(blocksOf(shared)) > 0; rng.IntN(12) == 0 {
				shared = restored(t, c, shared)
				sameRows(t, fmt.Sprint(spec, " restored at ", lo), shared.Contents(), plain.Contents())
			}
		}
		if !folded {
			t.Errorf("%v never folded a row", spec)
		}
	}
}

func sameRows(t *testing.T, what string, got, want *vec.Chunk) {
	t.Helper()
	if got.N != want.N {
		t.Fatalf("%s: got %d rows, want %d", what, got.N, want.N)
	}
	for i := range want.N {
		if !got.Identical(i, want, i) {
			t.Fatalf("%s, row %d: got %.20s, want %.20s", what, i, rowText(got, i), rowText(want, i))
		}
	}
}

func (f *fifo) blocks() []*block { return f.folded }

func blocksOf(w Window) []*block { return w.(interface{ blocks() []*block }).blocks() }

func TestWindowsThatBeginApartShareTheirRows(t *testing.T) {
	events := manyEvents(rand.New(rand.NewPCG(2, 2)))[:50_000]
	c := Config{Spec: Spec{Kind: Range, Range: 1e6 * second}, Columns: testColumns, Shared: true}
	fill := func(from, round int) Window {
		w := New(c)
		for lo := from; lo < len(events); lo += round {
			hi := min(lo+round, len(events))
			w.Advance(eventsOf(c, events, lo, hi), events[hi-1].at)
		}
		return w
	}
	first, known := fill(0, 2048), map[*vec.Vector]bool{}
	for _, b := range blocksOf(first) {
		known[b.Cols[1]] = true
	}
	common := 0
	for _, b := range blocksOf(fill(777, 100)) {
		if known[b.Cols[1]] {
			common += b.N
		}
	}
	if common < len(events)/2 {
		t.Errorf("they have %d of %d rows in common", common, len(events))
	}
}
