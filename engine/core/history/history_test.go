package history

import (
	"testing"

	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// grow appends events whose time and one column are their number.
func grow(h *History, n int, position int64) {
	b := vec.NewBatch([]types.Type{types.Int8})
	for seq := h.Next(); b.N < n; seq++ {
		b.Append(types.IntValue(seq))
		b.Mark(vec.Stamp{Time: seq}, 1)
	}
	h.Append(b, position)
}

func wantRun(t *testing.T, r *Reader, from, to int64) {
	t.Helper()
	for b := r.Next(); b != nil; b = r.Next() {
		for _, seq := range b.Cols[0].Words {
			if from++; seq != from-1 {
				t.Fatalf("got event %d, want %d", seq, from-1)
			}
		}
	}
	if from != to+1 {
		t.Errorf("ended at %d, want %d", from-1, to)
	}
}

func TestPinsOutliveChanges(t *testing.T) {
	h := New([]types.Type{types.Int8}, 1)
	for position := range int64(10) {
		grow(h, 3000, position)
	}
	before := h.Pin()
	grow(h, 100, 10)
	h.Trim(h.Excess(1000*(8+markBytes), vec.Dawn))
	h.Release(vec.Never)
	if h.First() != 29101 || len(h.segments) != 1 || h.Position(30000) != 9 || h.Position(30001) != 10 {
		t.Errorf("first %d in %d segments, positions %d and %d", h.First(), len(h.segments), h.Position(30000), h.Position(30001))
	}
	h.Widen(types.Text, types.TextValue("a value too long for a word"))

	wantRun(t, before.Reader([]int{0}, vec.Dawn), 1, 30000)
	wantRun(t, before.Reader([]int{0}, 20000), 20000, 30000)
	after := h.Pin()
	wantRun(t, after.Reader([]int{0}, 5), 29101, 30100)
	if last, ok := after.Dropped(); !ok || last != 29100 {
		t.Errorf("dropped through %d", last)
	}
	if got := after.Reader([]int{1}, 0).Next().Cols[0].Value(0).Text(); got != "a value too long for a word" {
		t.Errorf("the new column holds %q", got)
	}
}
