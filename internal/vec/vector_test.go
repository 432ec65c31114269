package vec_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

func randomText(r *rand.Rand) types.Value {
	if r.IntN(5) == 0 {
		return types.Null
	}
	b := make([]byte, r.IntN(20))
	for i := range b {
		b[i] = byte(r.IntN(3) * 127)
	}
	return types.BytesValue(b)
}

func expect(t *testing.T, v *vec.Vector, want []types.Value) {
	t.Helper()
	if v.Len() != len(want) {
		t.Fatalf("%d values, want %d", v.Len(), len(want))
	}
	for i, w := range want {
		if got := v.Value(i); !got.Identical(w) {
			t.Fatalf("value %d is %v, want %v", i, got, w)
		}
	}
}

func TestVectorAgreesWithASlice(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	src, values := vec.New(types.Bytea), []types.Value(nil)
	for range 50 {
		values = append(values, randomText(r))
		src.Append(values[len(values)-1])
	}
	v, want := vec.New(types.Bytea), []types.Value(nil)
	for range 5000 {
		i := r.IntN(len(values) - 3)
		switch choice := r.IntN(200); {
		case choice == 0:
			v.Reset()
			want = nil
		case choice < 5 || len(want) == 0:
			v.AppendRange(src, i, i+3)
			want = append(want, values[i:i+3]...)
		case choice < 10:
			v.AppendRows(src, []int32{int32(i), -1})
			want = append(want, values[i], types.Null)
		case choice < 15:
			v.AppendRow(src, i)
			want = append(want, values[i])
		default:
			at := r.IntN(len(want))
			v.SetRow(at, src, i)
			want[at] = values[i]
		}
		expect(t, v, want)
	}
}

func TestReplacedValuesDoNotPileUp(t *testing.T) {
	v := vec.New(types.Text)
	v.Extend(10)
	for i := range 100_000 {
		v.Set(i%10, types.TextValue("longer than one word"))
	}
	if v.Size() > 4096 {
		t.Errorf("ten values take %d bytes", v.Size())
	}
}

func TestAGatheredVectorLeavesItsSourceAlone(t *testing.T) {
	long := types.TextValue("longer than one word")
	src, v := vec.New(types.Text), vec.New(types.Text)
	src.Append(long)
	v.Gather(src, []int32{0, -1})
	expect(t, v, []types.Value{long, types.Null})
	v.Reset()
	v.AppendBytes(bytes.Repeat([]byte("x"), 20))
	expect(t, src, []types.Value{long})
}

func TestIdenticalRowsHashAlike(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	ts := []types.Type{types.Bytea, types.Int8}
	a, b := vec.NewChunk(ts), vec.NewChunk(ts)
	for range 200 {
		a.Append(randomText(r), types.IntValue(-r.Int64N(2)))
	}
	for i := a.N - 1; i >= 0; i-- {
		b.AppendRow(a, i)
	}
	hashes := a.Hash(nil)
	for i := range a.N {
		for j := range b.N {
			same := a.Cols[0].Value(i).Identical(b.Cols[0].Value(j)) && a.Cols[1].Words[i] == b.Cols[1].Words[j]
			if a.Identical(i, b, j) != same || same && hashes[i] != b.HashRow(j) {
				t.Fatalf("rows %d and %d: identical is %v, want %v with equal hashes", i, j, a.Identical(i, b, j), same)
			}
		}
	}
}
