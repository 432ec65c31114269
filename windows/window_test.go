package windows

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

var testColumns = []types.Type{types.Int8, types.Text}

// label is the second column of an event: null, short, or long enough for the heap.
func label(i int) string {
	return [...]string{"NULL", "a", strings.Repeat("long", 100+i%7), "bc"}[i%4]
}

// eventsOf returns the events from lo up to hi as a window takes them.
func eventsOf(c Config, events []event, lo, hi int) Events {
	in := Events{Rows: vec.NewBatch(testColumns), Keys: vec.NewChunk(c.Keys), On: vec.New(c.On)}
	for i := lo; i < hi; i++ {
		e := events[i]
		in.Times, in.Steps = append(in.Times, e.at.Time), append(in.Steps, e.at.Step)
		if e.filtered {
			continue
		}
		text := types.TextValue(label(i))
		text.Null = label(i) == "NULL"
		in.Rows.Append(types.IntValue(int64(i)), text)
		in.Rows.Mark(e.at, 1)
		in.Keys.Append(types.Value{Null: e.key == 0, Word: int64(e.key)})
		in.On.Append(types.Value{Null: e.onNull, Word: e.on})
	}
	return in
}

func rowText(c *vec.Chunk, i int) string {
	text := "NULL"
	if !c.Cols[1].IsNull(i) {
		text = string(c.Cols[1].Bytes(i))
	}
	return fmt.Sprint(c.Cols[0].Words[i], " ", text)
}

func restored(t *testing.T, c Config, w Window) Window {
	t.Helper()
	var s snap.Writer
	w.Snapshot(&s)
	w, r := New(c), snap.NewReader(s.Data())
	if w.Restore(r); r.Err() != nil {
		t.Fatal(r.Err())
	}
	return w
}

// drive runs a window through the steps. It ends a round after one in every so
// many, and checks Due and Contents against the changes.
func drive(t *testing.T, m model, steps []vec.Stamp, every int, rng *rand.Rand) (changes, marks []string) {
	t.Helper()
	w, lo := New(m.Config), 0
	var shown []string
	for n, through := range steps {
		if n < len(steps)-1 && rng.IntN(every) > 0 {
			continue
		}
		hi := lo
		for hi < len(m.events) && !through.Before(m.events[hi].at) {
			hi++
		}
		due, timed := w.Due()
		out, ms := w.Advance(eventsOf(m.Config, m.events, lo, hi), through)
		if lo == hi && out.N > 0 && (!timed || out.Stamp(0).Before(due)) {
			t.Fatalf("a change at %v, though Due gave %v, %v", out.Stamp(0), due, timed)
		}
		for i := range out.N {
			row := rowText(&out.Chunk, i)
			changes = append(changes, fmt.Sprint(out.Stamp(i), out.Sign[i], " ", row))
			if shown = slices.DeleteFunc(shown, func(s string) bool { return s == row }); out.Sign[i] > 0 {
				shown = append(shown, row)
			}
		}
		for _, mark := range ms {
			marks = append(marks, fmt.Sprint(mark))
		}
		if due, timed = w.Due(); timed && !through.Before(due) {
			t.Fatalf("%v is still due after %v", due, through)
		}
		if lo = hi; rng.IntN(4) == 0 {
			w = restored(t, m.Config, w)
			checkContents(t, w.Contents(), shown)
		}
	}
	if rows, bytes := w.Size(); m.Range > 0 && m.Kind != RangeOn && rows+bytes > 0 {
		t.Errorf("an empty window keeps %d rows and %d bytes", rows, bytes)
	}
	return changes, marks
}

func checkContents(t *testing.T, got *vec.Chunk, shown []string) {
	t.Helper()
	if got.N != len(shown) || !slices.IsSorted(got.Cols[0].Words) {
		t.Fatalf("the contents are %v, want %d rows in event order", got.Cols[0].Words, len(shown))
	}
	for i := range got.N {
		if !slices.Contains(shown, rowText(got, i)) {
			t.Fatalf("the contents have %.20s, which is not shown", rowText(got, i))
		}
	}
}

func randomConfig(kind Kind, rng *rand.Rand) Config {
	c := Config{Spec: Spec{Kind: kind}, Columns: testColumns, On: types.Int8, Clocked: rng.IntN(3) == 0}
	is := func(kinds ...Kind) bool { return slices.Contains(kinds, kind) }
	if is(Range, Slid, RowsRange, RowsSlid, RangeOn, Session) {
		c.Range, c.Unit = 1+rng.Int64N(12), 1
	}
	if is(Slid, RowsSlid) {
		c.Slide, c.Offset, c.ClosedRight, c.Fill = 1+rng.Int64N(8), rng.Int64N(21)-10, rng.IntN(2) == 0, rng.IntN(3) == 0
	}
	if is(Rows, RowsRange, RowsSlid) {
		c.Rows = 1 + rng.Int64N(4)
	}
	if is(Rows) {
		c.RowSlide = max(rng.Int64N(9)-2, 0)
	}
	if is(Rows, RowsRange, RowsSlid, Session) && rng.IntN(4) > 0 {
		c.Keys = []types.Type{types.Int4}
	}
	if is(CalendarOn) {
		c.Period, c.Unit = Hour, 600e9
	}
	return c
}

// randomEvents has ties, shared steps, gaps, and times on both sides of zero.
func randomEvents(c Config, rng *rand.Rand) []event {
	events, at, first := make([]event, 40), vec.Stamp{Time: -40, Step: 1}, int64(0)
	if c.Clocked {
		first = 1
	}
	shared := rng.IntN(3) > 0
	for i := range events {
		switch n := rng.IntN(20); {
		case n == 0:
			at = vec.Stamp{Time: at.Time + 15 + rng.Int64N(15), Step: first}
		case n < 11:
			at = vec.Stamp{Time: at.Time + 1 + rng.Int64N(3), Step: first + rng.Int64N(2)}
		case n < 15 || !shared:
			at.Step++
		}
		events[i] = event{at: at, key: rng.IntN(4), on: int64(i) - 20 - rng.Int64N(12), onNull: rng.IntN(8) == 0}
		events[i].filtered = c.Kind <= Slid && rng.IntN(4) == 0
	}
	return events
}

func sameLines(t *testing.T, what string, got, want []string) {
	t.Helper()
	got, want = append(got, "nothing"), append(slices.Clip(want), "nothing")
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("%s, line %d: got %.70s, want %.70s", what, i, got[i], want[i])
		}
	}
}

func TestAgainstModel(t *testing.T) {
	for _, kind := range []Kind{Unbounded, Range, Slid, Rows, RowsRange, RowsSlid, RangeOn, CalendarOn, Session} {
		for seed := range uint64(30) {
			rng := rand.New(rand.NewPCG(seed, uint64(kind)))
			m := model{Config: randomConfig(kind, rng)}
			m.events = randomEvents(m.Config, rng)
			end := m.events[len(m.events)-1].at.Time + 30
			wantChanges, wantMarks := m.lines(end)
			for _, every := range []int{1, 7, 60, 10000} {
				what := fmt.Sprintf("%v, seed %d, a round in %d steps", m.Spec, seed, every)
				changes, marks := drive(t, m, m.steps(end), every, rng)
				sameLines(t, what, changes, wantChanges)
				if kind != CalendarOn {
					sameLines(t, what+", marks", marks, wantMarks)
				}
			}
		}
	}
}

func TestPanesAndEarliestAgainstModel(t *testing.T) {
	for seed := range uint64(200) {
		m := model{Config: randomConfig(Slid, rand.New(rand.NewPCG(seed, 0)))}
		windowsOf := func(time int64) (ends []int64) {
			for b := m.Offset - 80*m.Slide; b < 80; b += m.Slide {
				if m.inSlide(event{at: vec.Stamp{Time: time}}, b) {
					ends = append(ends, b)
				}
			}
			return ends
		}
		for time := int64(-20); time < 20; time++ {
			pane, ends := m.Panes().At(time), windowsOf(time)
			if pane.End <= time || pane.Held != (ends != nil) || pane.Done != vec.EndOf(pane.End-1) ||
				!slices.Equal(windowsOf(pane.End-1), ends) || slices.Equal(windowsOf(pane.End), ends) {
				t.Fatalf("%v: the pane of %d is %+v", m.Spec, time, pane)
			}
			// The last window of an event is shown until the next boundary.
			earliest, _ := m.Earliest(time)
			if old := windowsOf(earliest - 1); old != nil && old[len(old)-1]+m.Slide > time || earliest < time-m.Range-m.Slide {
				t.Fatalf("%v: the earliest time at %d is %d", m.Spec, time, earliest)
			}
		}
	}
}
