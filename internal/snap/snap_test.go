package snap_test

import (
	"testing"

	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

func TestABatchComesBackOrIsReportedDamaged(t *testing.T) {
	ts := []types.Type{types.Text, types.Float8}
	b := vec.NewBatch(ts)
	b.Append(types.TextValue("longer than one word"), types.Null)
	b.Mark(vec.Initial, 1)
	b.Append(types.Null, types.FloatValue(-1.5))
	b.Mark(vec.EndOf(7), -1)
	var w snap.Writer
	w.Batch(b)

	r := snap.NewReader(w.Data())
	got := r.Batch(ts)
	if err := r.Err(); err != nil || got.N != b.N {
		t.Fatalf("read %d rows with error %v", got.N, err)
	}
	for i := range b.N {
		if !got.Identical(i, &b.Chunk, i) || got.Stamp(i) != b.Stamp(i) || got.Sign[i] != b.Sign[i] {
			t.Errorf("row %d differs", i)
		}
	}
	for n := range len(w.Data()) {
		r := snap.NewReader(w.Data()[:n])
		if r.Batch(ts); r.Err() == nil {
			t.Errorf("the first %d bytes were read without an error", n)
		}
	}
}
