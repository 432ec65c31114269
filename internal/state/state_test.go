package state_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

var oneText = []types.Type{types.Text}

// texts returns a column of text, in which "" stands for null.
func texts(values ...string) *vec.Chunk {
	c := vec.NewChunk(oneText)
	for _, s := range values {
		if s == "" {
			c.Append(types.Null)
		} else {
			c.Append(types.TextValue(s))
		}
	}
	return c
}

func read(c *vec.Chunk) []string {
	var out []string
	for i := range c.N {
		out = append(out, c.Cols[0].Value(i).Text())
	}
	return out
}

func someText(r *rand.Rand, distinct int) string {
	n := r.IntN(distinct)
	return strings.Repeat(fmt.Sprint(n), n%7)
}

func TestKeysAgreeWithAMap(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	keys, want := state.NewKeys(oneText), map[string]int32{}
	for range 20_000 {
		s := someText(r, 300)
		slot, known := want[s]
		if found := keys.Find(texts(s), nil)[0]; known != (found >= 0) || known && found != slot {
			t.Fatalf("Find(%q) = %d; want %d, %v", s, found, slot, known)
		}
		if known && r.IntN(2) == 0 {
			keys.Free(slot)
			delete(want, s)
			continue
		}
		want[s] = keys.Assign(texts("long enough for the heap", s), nil)[1]
		if keys.Len() != len(want)+1 || keys.Cap() > 301 {
			t.Fatalf("%d keys in %d slots, want %d in at most 301", keys.Len(), keys.Cap(), len(want)+1)
		}
	}
}

func TestEqualKeysShareASlot(t *testing.T) {
	c := vec.NewChunk([]types.Type{types.Numeric, types.Float8})
	for _, row := range [][2]string{{"1.0", "0"}, {"1.00", "-0"}, {"1.01", "0"}} {
		n, _ := types.Parse(nil, types.Numeric, []byte(row[0]), nil)
		f, _ := types.Parse(nil, types.Float8, []byte(row[1]), nil)
		c.Append(n, f)
	}
	if got := state.NewKeys(c.Types()).Assign(c, nil); !slices.Equal(got, []int32{0, 0, 1}) {
		t.Errorf("slots %v, want [0 0 1]", got)
	}
}

func TestBagKeepsOrderAndPinsStayPut(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	bag, want := state.NewBag(oneText), []string(nil)
	pinned, wantPinned := bag.Pin(), []string(nil)
	for i := range 20_000 {
		s := someText(r, 40)
		if at := slices.Index(want, s); r.IntN(100) < 45+i/2000%2*10 {
			bag.Add(texts(s), 0, 1)
			want = append(want, s)
		} else if bag.Remove(texts(s), 0) != (at >= 0) {
			t.Fatalf("Remove(%q) should give %v", s, at >= 0)
		} else if at >= 0 {
			want = slices.Delete(want, at, at+1)
		}
		if i%500 != 0 {
			continue
		}
		var got []string
		for c := pinned.Next(); c != nil; c = pinned.Next() {
			got = append(got, read(c)...)
		}
		if !slices.Equal(got, wantPinned) || !slices.Equal(read(bag.Contents()), want) {
			t.Fatalf("after %d changes the bag or its pin has the wrong rows", i)
		}
		pinned, wantPinned = bag.Pin(), slices.Clone(want)
		if i%1500 == 0 {
			var w snap.Writer
			bag.Snapshot(&w)
			bag = state.NewBag(oneText)
			bag.Restore(snap.NewReader(w.Data()))
		}
	}
}

func TestQueueIsFirstInFirstOut(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	q, want := state.NewQueue(oneText), []string(nil)
	for range 2000 {
		b := &vec.Batch{Chunk: *texts(someText(r, 100), someText(r, 100))}
		b.MarkRest(vec.Initial, 1)
		q.Push(b, 0, 2)
		want = append(want, read(&b.Chunk)...)
		n := min(r.IntN(5), len(want))
		q.Pop(n)
		if want = want[n:]; !slices.Equal(read(&q.Rows().Chunk), want) {
			t.Fatalf("the queue has %q, want %q", read(&q.Rows().Chunk), want)
		}
	}
}

func TestOrderSortsTextAsBytes(t *testing.T) {
	c := texts("b", "", "abcdefgh", "ab", "abcdefg", "é", "ab")
	for d, want := range map[state.Direction][]int32{
		{}:                                   {3, 6, 4, 2, 0, 5, 1},
		{Descending: true, NullsFirst: true}: {1, 5, 0, 2, 4, 3, 6},
	} {
		rows := []int32{0, 1, 2, 3, 4, 5, 6}
		if (state.Order{d}).Sort(c, rows); !slices.Equal(rows, want) {
			t.Errorf("%+v gives %v, want %v", d, rows, want)
		}
	}
}

// TestLargeBatches reaches the sizes at which memory is fetched ahead, piece by piece.
func TestLargeBatches(t *testing.T) {
	const n = 60_000
	values := make([]string, n)
	for i := range values {
		values[i] = strings.Repeat("x", i%5) + fmt.Sprint(i)
	}
	rows, keys := texts(values...), state.NewKeys(oneText)
	want := vec.Sequence(nil, 0, n)
	if !slices.Equal(keys.Assign(rows, nil), want) || !slices.Equal(keys.Find(rows, nil), want) {
		t.Error("slots do not count the keys in order")
	}

	bag, changes, kept := state.NewBag(oneText), vec.NewBatch(oneText), []string(nil)
	bag.Add(rows, 0, n)
	var again []string
	for i, s := range values {
		if i%3 == 0 {
			kept = append(kept, s)
			continue
		}
		changes.AppendRow(rows, i)
		changes.Mark(vec.Initial, -1)
		if i%3 == 1 {
			changes.AppendRow(rows, i)
			changes.Mark(vec.Initial, 1)
			again = append(again, s)
		}
	}
	if bag.Apply(changes); !slices.Equal(read(bag.Contents()), append(kept, again...)) {
		t.Error("the bag has the wrong rows")
	}
}
