package windows

import (
	"sort"

	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/internal/vec"
)

const (
	nanosPerMicro = 1000
	nanosPerDay   = datetime.MicrosPerDay * nanosPerMicro
	// maxMicros keeps a period, with any offset, clear of the ends of an int64.
	maxMicros = 9e18
)

// add returns a + b, stopping at vec.Dawn and vec.Never.
func add(a, b int64) int64 {
	switch sum := a + b; {
	case b > 0 && sum < a:
		return vec.Never
	case b < 0 && sum > a:
		return vec.Dawn
	default:
		return sum
	}
}

// Later returns t plus a positive count of lengths, stopping at vec.Never.
func Later(t, length, count int64) int64 { return add(t, times(length, count)) }

// times returns a * b for a positive b, stopping at vec.Dawn and vec.Never.
func times(a, b int64) int64 {
	switch {
	case a > vec.Never/b:
		return vec.Never
	case a < vec.Dawn/b:
		return vec.Dawn
	}
	return a * b
}

// span is the times from start up to end.
type span struct{ start, end int64 }

// calendar cuts time into local hours, days, months or years. It counts in
// microseconds, because an ON column reaches further than nanoseconds do.
type calendar struct {
	period Period
	zone   *datetime.Zone
	// A period starts when local clocks show its beginning plus offset
	// microseconds and rest nanoseconds.
	offset, rest int64
}

func newCalendar(period Period, s Spec) calendar {
	return calendar{
		period: period, zone: s.Zone,
		offset: datetime.FloorDiv(s.Offset, nanosPerMicro), rest: datetime.FloorMod(s.Offset, nanosPerMicro),
	}
}

// micros and nanos convert between event times and the calendar's own.
func (c calendar) micros(t int64) int64 { return datetime.FloorDiv(add(t, -c.rest), nanosPerMicro) }

func (c calendar) nanos(ts int64) int64 {
	t := times(ts, nanosPerMicro)
	if t == vec.Dawn {
		return t
	}
	return add(t, c.rest)
}

// around returns the period that holds ts.
func (c calendar) around(ts int64) span {
	if c.period == Hour {
		return c.hourAround(ts)
	}
	n := c.number(ts)
	return span{c.start(n), c.start(n + 1)}
}

// hourAround ends an hour wherever the zone's offset changes too, so an hour
// that the clocks repeat is two periods.
func (c calendar) hourAround(ts int64) span {
	start := ts - datetime.FloorMod(c.zone.ToLocal(ts)-c.offset, datetime.MicrosPerHour)
	hour, offset := span{start, start + datetime.MicrosPerHour}, c.zone.Offset(ts)
	if c.zone.Offset(hour.start) != offset {
		hour.start = c.change(hour.start, ts)
	}
	if c.zone.Offset(hour.end-1) != offset {
		hour.end = c.change(ts, hour.end-1)
	}
	return hour
}

// change returns the instant between lo and hi at which the zone's offset changes.
func (c calendar) change(lo, hi int64) int64 {
	before, second := c.zone.Offset(lo), datetime.FloorDiv(lo, datetime.MicrosPerSecond)
	n := sort.Search(int((hi-lo)/datetime.MicrosPerSecond)+1, func(i int) bool {
		return c.zone.Offset((second+int64(i))*datetime.MicrosPerSecond) != before
	})
	return (second + int64(n)) * datetime.MicrosPerSecond
}

// number returns which day, month or year holds ts.
func (c calendar) number(ts int64) int64 {
	n := datetime.FloorDiv(c.zone.ToLocal(ts)-c.offset, datetime.MicrosPerDay)
	switch year, month, _ := datetime.Civil(n); c.period {
	case Month:
		n = int64(year)*12 + int64(month) - 1
	case Year:
		n = int64(year)
	}
	// Clocks that skip or repeat the start of a period put the guess one off.
	for c.start(n) > ts {
		n--
	}
	for c.start(n+1) <= ts {
		n++
	}
	return n
}

// start returns when a day, month or year begins: the first time, if the clocks
// show that moment twice.
func (c calendar) start(n int64) int64 {
	switch c.period {
	case Month:
		n = datetime.Days(int(datetime.FloorDiv(n, 12)), int(datetime.FloorMod(n, 12))+1, 1)
	case Year:
		n = datetime.Days(int(n), 1, 1)
	}
	local := n*datetime.MicrosPerDay + c.offset
	earlier := c.zone.Offset(local - datetime.MicrosPerDay)
	if ts := local - int64(earlier)*datetime.MicrosPerSecond; c.zone.Offset(ts) == earlier {
		return ts
	}
	return c.zone.ToUTC(local)
}
