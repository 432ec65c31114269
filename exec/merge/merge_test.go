package merge_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/exec/merge"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/vec"
)

const a, b catalog.ID = 1, 2

// rows returns a batch of times and causes, in turn.
func rows(marks ...int64) *vec.Batch {
	out := vec.NewBatch(nil)
	for ; len(marks) > 0; marks = marks[2:] {
		out.N++
		out.Mark(vec.Stamp{Time: marks[0], Step: marks[1]}, 1)
	}
	return out
}

func frontier(time int64, open ...int64) merge.Progress {
	return merge.Progress{Time: time, Open: open}
}

// expect takes rounds of one step, and checks "input@time.step" for each row.
func expect(t *testing.T, m *merge.Merge, want string, inputs ...*merge.Input) {
	t.Helper()
	var got []string
	for m.Take(vec.Never, 1) {
		for i, in := range inputs {
			for row := range in.Taken().N {
				s := in.Taken().Stamp(row)
				got = append(got, fmt.Sprintf("%d@%d.%d", i, s.Time, max(s.Step, -1)))
			}
		}
	}
	if strings.Join(got, " ") != want {
		t.Errorf("took %q, want %q", got, want)
	}
}

func TestAnEventWaitsForTheStreamsThatTakeTies(t *testing.T) {
	m := merge.New([]catalog.ID{b, a})
	left, right := m.Add(nil, []catalog.ID{a}), m.Add(nil, []catalog.ID{b})
	left.Push(rows(1, merge.Cause(a, 1), 5, merge.Cause(a, 2)))
	left.Advance(frontier(5, merge.Cause(a, 3)))
	expect(t, m, "", left, right)
	if m.Waiting() != right {
		t.Error("the merge should wait for the stream without events")
	}
	right.Push(rows(5, merge.Cause(b, 1)))
	right.Advance(frontier(5, merge.Cause(b, 2)))
	expect(t, m, "0@1.0 1@5.0", left, right)

	var w snap.Writer
	m.Snapshot(&w)
	m = merge.New([]catalog.ID{b, a})
	left, right = m.Add(nil, []catalog.ID{a}), m.Add(nil, []catalog.ID{b})
	m.Restore(snap.NewReader(w.Data()))
	right.Advance(merge.Progress{Time: 5, Closed: true})
	expect(t, m, "0@5.1", left, right)
}

func TestAStreamThatComesTwiceMakesOneStep(t *testing.T) {
	m := merge.New([]catalog.ID{a})
	direct, view := m.Add(nil, []catalog.ID{a}), m.Add(nil, []catalog.ID{a})
	direct.Push(rows(3, merge.Cause(a, 1), 3, merge.Cause(a, 2)))
	view.Push(rows(3, merge.Cause(a, 2), 3, merge.Cause(a, 2)))
	direct.Advance(frontier(3, merge.Cause(a, 3)))
	view.Advance(frontier(3, merge.Cause(a, 3)))
	expect(t, m, "0@3.0 0@3.1 1@3.1 1@3.1", direct, view)
}

func TestAViewsExpiryJoinsTheFirstEventOfItsInstant(t *testing.T) {
	m := merge.New([]catalog.ID{b, a})
	view, other := m.Add(nil, []catalog.ID{a}), m.Add(nil, []catalog.ID{b})
	view.Push(rows(4, merge.Tick))
	view.Advance(frontier(9, merge.Cause(a, 1)))
	other.Advance(frontier(4, merge.Cause(b, 1)))
	expect(t, m, "", view, other)
	other.Push(rows(4, merge.Cause(b, 1)))
	other.Advance(frontier(4, merge.Cause(b, 2)))
	expect(t, m, "0@4.0 1@4.0", view, other)
}

func TestATableChangeWaitsForNothingAndRunsNoTick(t *testing.T) {
	m := merge.New([]catalog.ID{a})
	stream, table := m.Add(nil, []catalog.ID{a}), m.Add(nil, nil)
	stream.Advance(frontier(7, merge.Cause(a, 1)))
	table.Push(rows(vec.Dawn, merge.Cause(catalog.Arrival, 1)))
	expect(t, m, "1@7.-1", stream, table)
	if !m.Through().Before(vec.Stamp{Time: 7}) {
		t.Errorf("the merge has run through %v", m.Through())
	}
}

func TestArrivalsFollowTheirInstantsTicks(t *testing.T) {
	arrival := []catalog.ID{catalog.Arrival}
	m := merge.New(arrival)
	first, second := m.Add(nil, arrival), m.Add(nil, arrival)
	first.Push(rows(2, merge.Cause(catalog.Arrival, 2)))
	second.Push(rows(2, merge.Cause(catalog.Arrival, 1)))
	first.Advance(frontier(6, merge.Cause(catalog.Arrival, 3)))
	second.Advance(frontier(6, merge.Cause(catalog.Arrival, 3)))
	expect(t, m, "1@2.1 0@2.2", first, second)
	if got := m.Through(); got != (vec.Stamp{Time: 6}) {
		t.Errorf("the merge has run through %v, want the ticks of 6", got)
	}
}
