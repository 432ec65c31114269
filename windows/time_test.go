package windows

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/internal/types/numeric"
	"github.com/freshet-sql/freshet/internal/vec"
)

const hour = int64(time.Hour)

func zone(t *testing.T, name string) *datetime.Zone {
	t.Helper()
	z, err := datetime.LoadZone(name)
	if err != nil {
		t.Fatal(err)
	}
	return z
}

func utc(t *testing.T, text string) int64 {
	t.Helper()
	at, err := time.Parse("2006-01-02 15:04", text)
	if err != nil {
		t.Fatal(err)
	}
	return at.UnixNano()
}

// feed gives a window one event at each time, and runs it through the end of another.
func feed(w Window, c Config, through int64, times ...int64) (*vec.Batch, []Mark) {
	events := make([]event, len(times))
	for i, time := range times {
		events[i].at = vec.Stamp{Time: time}
	}
	return w.Advance(eventsOf(c, events, 0, len(events)), vec.EndOf(through))
}

func configOf(s Spec) Config { return Config{Spec: s, Columns: testColumns, On: types.Int8} }

func TestPeriods(t *testing.T) {
	for _, test := range []struct {
		period               Period
		offset               int64
		zone, at, start, end string
	}{
		{Day, 0, "UTC", "1969-12-31 23:59", "1969-12-31 00:00", "1970-01-01 00:00"},
		{Month, 0, "UTC", "1904-02-29 12:00", "1904-02-01 00:00", "1904-03-01 00:00"},
		{Month, 6 * hour, "UTC", "2026-01-01 05:59", "2025-12-01 06:00", "2026-01-01 06:00"},
		{Year, 0, "Europe/Paris", "2025-12-31 23:00", "2025-12-31 23:00", "2026-12-31 23:00"},
		{Day, 0, "America/New_York", "2013-11-04 04:59", "2013-11-03 04:00", "2013-11-04 05:00"},
		{Day, 6 * hour, "America/New_York", "2024-03-10 09:59", "2024-03-09 11:00", "2024-03-10 10:00"},
		{Hour, 0, "America/New_York", "2013-11-03 05:30", "2013-11-03 05:00", "2013-11-03 06:00"},
		{Hour, 0, "America/New_York", "2013-11-03 06:30", "2013-11-03 06:00", "2013-11-03 07:00"},
		{Hour, 0, "Asia/Kolkata", "2026-01-01 00:10", "2025-12-31 23:30", "2026-01-01 00:30"},
		// Half an hour is skipped; midnight is skipped; midnight comes twice; a day is skipped.
		{Hour, 0, "Australia/Lord_Howe", "2024-10-05 15:45", "2024-10-05 15:30", "2024-10-05 16:00"},
		{Day, 0, "America/Sao_Paulo", "2017-10-15 12:00", "2017-10-15 03:00", "2017-10-16 02:00"},
		{Day, 0, "America/Havana", "2023-11-05 04:30", "2023-11-05 04:00", "2023-11-06 05:00"},
		{Day, 0, "Pacific/Apia", "2011-12-30 10:00", "2011-12-30 10:00", "2011-12-31 10:00"},
	} {
		at, start, end := utc(t, test.at), utc(t, test.start), utc(t, test.end)
		c := configOf(Spec{Kind: Calendar, Period: test.period, Offset: test.offset, Zone: zone(t, test.zone)})
		out, marks := feed(New(c), c, vec.Never, at)
		if len(marks) != 2 || marks[0] != (Mark{vec.Stamp{Time: at}, start, end}) || marks[1].Start != end ||
			out.N != 2 || out.Stamp(1) != (vec.Stamp{Time: end}) {
			t.Errorf("%v at %s: got marks %v and changes at %v", c.Spec, test.at, marks, out.Time)
		}
		if earliest, _ := c.Earliest(at); earliest != start {
			t.Errorf("%v at %s: the earliest time is %d", c.Spec, test.at, earliest)
		}
		if test.period != Day {
			continue
		}
		c.Kind, c.Range, c.Slide = Slid, nanosPerDay, nanosPerDay
		if _, marks = feed(New(c), c, vec.Never, at); len(marks) != 2 || marks[0] != (Mark{vec.EndOf(end - 1), start, end}) {
			t.Errorf("%v at %s: got marks %v", c.Spec, test.at, marks)
		}
	}
}

func TestSkippedDayIsNoBoundary(t *testing.T) {
	c := configOf(Spec{Kind: Slid, Range: nanosPerDay, Slide: nanosPerDay, Zone: zone(t, "Pacific/Apia")})
	out, _ := feed(New(c), c, vec.Never, utc(t, "2011-12-30 09:00"))
	if want := []int64{utc(t, "2011-12-30 10:00") - 1, utc(t, "2011-12-31 10:00") - 1}; !slices.Equal(out.Time, want) {
		t.Errorf("changes at %v, want %v", out.Time, want)
	}
}

// An hourly window is compared with the hours of its events, worked out apart.
func TestCalendarAgainstModel(t *testing.T) {
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 0))
		m := model{Config: configOf(Spec{Kind: Calendar, Period: Hour})}
		m.Bounded = seed%2 == 0
		m.events = randomEvents(Config{}, rng)
		var steps []vec.Stamp
		var changes, marks, shown []string
		next, started, busy, marked := 0, false, false, int64(vec.Dawn)
		for tick := int64(-42); tick < 600; tick++ { // ten minutes each
			at, start := vec.Stamp{Time: tick * hour / 6}, datetime.FloorDiv(tick, 6)*hour
			mark := func(at vec.Stamp) { marks, marked = append(marks, fmt.Sprint(Mark{at, start, start + hour})), start }
			if steps = append(steps, at); at.Time == start && (busy || started && m.Bounded) {
				mark(at)
				changes, shown, busy = append(changes, missing(at, -1, shown, nil)...), nil, false
			}
			for ; next < len(m.events) && m.events[next].at.Time == tick; next++ {
				e := &m.events[next]
				if e.at.Time, started, busy = at.Time, true, true; marked != start {
					mark(e.at)
				}
				row := m.names([]int{next})
				steps, shown, changes = append(steps, e.at), append(shown, row...), append(changes, missing(e.at, 1, row, nil)...)
			}
		}
		for _, every := range []int{1, 9, 10000} {
			gotChanges, gotMarks := drive(t, m, slices.Compact(slices.Clone(steps)), every, rng)
			sameLines(t, fmt.Sprint("seed ", seed), gotChanges, changes)
			sameLines(t, fmt.Sprint("marks of seed ", seed), gotMarks, marks)
		}
	}
}

func TestForget(t *testing.T) {
	c := configOf(Spec{Kind: Calendar, Period: Hour})
	c.Forget = true
	w := New(c)
	out, marks := feed(w, c, hour+1, 1, 2, hour+1)
	if rows, _ := w.Size(); rows != 0 || !slices.Equal(out.Sign, []int8{1, 1, 1}) || len(marks) != 2 {
		t.Errorf("kept %d rows, gave signs %v and marks %v", rows, out.Sign, marks)
	}
}

func TestSessionBounds(t *testing.T) {
	c := configOf(Spec{Kind: Session, Range: 10_000})
	c.Bounded, c.Time = true, types.Timestamp
	w := New(c)
	out, _ := feed(w, c, 19_000, 0, 9_000, 19_000)
	if !slices.Equal(out.Cols[2].Words, []int64{0, 0}) || !slices.Equal(out.Cols[3].Words, []int64{19, 19}) {
		t.Errorf("bounds are %v and %v", out.Cols[2].Words, out.Cols[3].Words)
	}
	w = restored(t, c, w)
	if end, ok := w.Pending(); !ok || end != 29_000 {
		t.Errorf("Pending gives %d, %v", end, ok)
	}
	if out, _ = feed(w, c, 29_000); !slices.Equal(out.Cols[3].Words, []int64{19, 19, 29}) {
		t.Errorf("ends are %v", out.Cols[3].Words)
	}
}

func TestGapsAndLongRuns(t *testing.T) {
	c := configOf(Spec{Kind: Slid, Range: 1, Slide: 1})
	if _, marks := feed(New(c), c, vec.Never, -1e18, 1e18); len(marks) != 4 {
		t.Errorf("%d evaluations for two events", len(marks))
	}
	c.Range = 1e15
	w := New(c)
	_, marks := feed(w, c, w.Horizon(0), 0)
	if at, ok := w.Pending(); len(marks) > 2*vec.ChunkRows || !ok || at != int64(len(marks)) {
		t.Errorf("%d evaluations in one round, then %d is pending", len(marks), at)
	}
	c.Range, c.Fill = 1, true
	w = New(c)
	feed(w, c, 0, 0)
	if _, ok := w.Pending(); ok || w.Horizon(vec.Never) == vec.Never {
		t.Error("FILL keeps a closed stream running, or has no horizon")
	}
}

func TestEndsOfTime(t *testing.T) {
	for _, s := range []Spec{
		{Kind: Range, Range: math.MaxInt64},
		{Kind: RowsRange, Rows: math.MaxInt64, Range: hour},
		{Kind: Session, Range: hour},
		{Kind: Slid, Range: 2 * hour, Slide: hour, ClosedRight: true},
		{Kind: Slid, Range: math.MaxInt64, Slide: math.MaxInt64, Offset: 5},
		{Kind: RowsSlid, Rows: 1, Range: 2 * nanosPerDay, Slide: nanosPerDay, Zone: zone(t, "Asia/Tokyo")},
		{Kind: Calendar, Period: Year},
	} {
		c := configOf(s)
		w := New(c)
		out, _ := feed(w, c, vec.Never, vec.Dawn+1, vec.Never-1)
		if out.N < 2 || out.N > 3 || out.Sign[0] != 1 || out.Sign[1] != -1 || !slices.IsSorted(out.Time) {
			t.Errorf("%v: changes %v at %v", s, out.Sign, out.Time)
		}
		if at, ok := w.Due(); ok {
			t.Errorf("%v: %v is due", s, at)
		}
		if earliest, _ := s.Earliest(vec.Dawn + 1); earliest > vec.Dawn+1 {
			t.Errorf("%v: the earliest time is %d", s, earliest)
		}
	}
}

func TestOnColumns(t *testing.T) {
	n, f := types.IntValue, types.FloatValue
	tenths := func(n int64) types.Value { return types.BytesValue(numeric.New(n, 1).Append(nil)) }
	for _, test := range []struct {
		spec   Spec
		on     types.Type
		values []types.Value
		want   []int64
	}{
		{Spec{Kind: RangeOn, Range: 36 * hour}, types.Date, []types.Value{n(1), n(2), n(3)}, []int64{1, 2}},
		{Spec{Kind: RangeOn, Range: 2000}, types.Timestamp, []types.Value{n(datetime.NegInfinity), n(1), n(3), n(2)}, []int64{2, 3}},
		{Spec{Kind: RangeOn, Width: new(n(2))}, types.Int8, []types.Value{n(math.MinInt64), n(math.MaxInt64)}, []int64{1}},
		{Spec{Kind: RangeOn, Width: new(f(1))}, types.Float8, []types.Value{f(1), f(2), f(1.5)}, []int64{1, 2}},
		{Spec{Kind: RangeOn, Width: new(f(1))}, types.Float8, []types.Value{f(1), f(math.NaN()), f(2)}, []int64{1}},
		{Spec{Kind: RangeOn, Width: new(tenths(5))}, types.Numeric, []types.Value{tenths(10), tenths(11), tenths(15)}, []int64{1, 2}},
		{Spec{Kind: CalendarOn, Period: Month}, types.Date, []types.Value{n(-200_000), n(30), n(58), n(31), n(0)}, []int64{2, 3}},
		{Spec{Kind: CalendarOn, Period: Year}, types.Date, []types.Value{n(1), n(datetime.Infinity), n(2)}, []int64{1}},
	} {
		c := configOf(test.spec)
		in := eventsOf(c, make([]event, len(test.values)), 0, len(test.values))
		c.On, in.On = test.on, vec.New(test.on)
		for _, v := range test.values {
			in.On.Append(v)
		}
		w := New(c)
		w.Advance(in, vec.EndOf(0))
		if got := restored(t, c, w).Contents().Cols[0].Words; !slices.Equal(got, test.want) {
			t.Errorf("%v on %v holds %v, want %v", test.spec, test.on, got, test.want)
		}
	}
}

func TestDescribe(t *testing.T) {
	for want, s := range map[string]Spec{
		"[RANGE UNBOUNDED]":       {},
		"[NOW]":                   {Kind: Range, Range: 1},
		"[RANGE 90 SECONDS]":      {Kind: Range, Range: 90e9},
		"[ROWS 3 SLIDE 2]":        {Kind: Rows, Rows: 3, RowSlide: 2},
		"[ROWS 3 RANGE 1 HOUR]":   {Kind: RowsRange, Rows: 3, Range: hour},
		"[CurrentDay ON ...]":     {Kind: CalendarOn, Period: Day},
		"[SESSION 1 MILLISECOND]": {Kind: Session, Range: 1e6},
		"[RANGE 2 DAYS SLIDE 1 DAY OFFSET 6 HOURS CLOSED RIGHT TIME ZONE 'Europe/Paris' FILL]": {
			Kind: Slid, Range: 48 * hour, Slide: 24 * hour, Offset: 6 * hour, ClosedRight: true, Zone: zone(t, "Europe/Paris"), Fill: true,
		},
	} {
		if got := s.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	got := Spec{Kind: RangeOn, Width: new(types.IntValue(5))}.Describe(nil, types.Field{Name: "n", Type: types.Int4}) +
		Spec{Kind: Rows, Rows: 1}.Describe([]string{"a", "b"}, types.Field{})
	if want := "[RANGE 5 ON n][PARTITION BY a, b ROWS 1]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
