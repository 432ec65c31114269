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

func next(t *testing.T, r *Reader) *vec.Batch {
	b, err := r.Next()
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func wantRun(t *testing.T, r *Reader, from, to int64) {
	t.Helper()
	for b := next(t, r); b != nil; b = next(t, r) {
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
		grow(h, 30000, position)
	}
	before := h.Pin()
	grow(h, 100, 10)
	h.Trim(h.Excess(1000*(8+markBytes), vec.Dawn))
	h.Release(vec.Never)
	r := h.Pin().Reader([]int{0}, 300000)
	next(t, r)
	if positions := r.Positions(nil); h.First() != 299101 || len(h.segments) != 1 || positions[0] != 9 || positions[1] != 10 {
		t.Errorf("first %d in %d segments, positions %d", h.First(), len(h.segments), positions[:2])
	}
	h.Widen(types.Text, types.TextValue("a value too long for a word"))

	wantRun(t, before.Reader([]int{0}, vec.Dawn), 1, 300000)
	wantRun(t, before.Reader([]int{0}, 20000), 20000, 300000)
	after := h.Pin()
	wantRun(t, after.Reader([]int{0}, 5), 299101, 300100)
	if last, ok := after.Dropped(); !ok || last != 299100 {
		t.Errorf("dropped through %d", last)
	}
	if got := next(t, after.Reader([]int{1}, 0)).Cols[0].Value(0).Text(); got != "a value too long for a word" {
		t.Errorf("the new column holds %q", got)
	}
}
