// Package datetime reads, writes and computes with dates, times, timestamps
// and intervals as PostgreSQL does with DateStyle "ISO, MDY" and IntervalStyle
// "postgres". It is not API.
//
// A date counts days from 1970-01-01, a time microseconds from midnight, and a
// timestamp microseconds from 1970-01-01 00:00. The calendar is proleptic
// Gregorian, and years are astronomical: year 0 is 1 BC. Timestamps end with
// the year 294246, thirty years before PostgreSQL's, whose epoch is later.
//
// Nothing here reads a clock.
package datetime

import (
	"math"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// The infinite dates and timestamps.
const (
	Infinity    = math.MaxInt64
	NegInfinity = math.MinInt64
)

// Lengths of time. A month has DaysPerMonth days wherever it has no date.
const (
	MicrosPerSecond = 1_000_000
	MicrosPerMinute = 60 * MicrosPerSecond
	MicrosPerHour   = 60 * MicrosPerMinute
	MicrosPerDay    = 24 * MicrosPerHour
	DaysPerMonth    = 30
)

const (
	secondsPerDay = 86400
	// julianEpoch is the Julian day of 1970-01-01.
	julianEpoch = 2440588
	// y2k is the timestamp of 2000-01-01, PostgreSQL's epoch.
	y2k = 10957 * MicrosPerDay

	minDate         = -julianEpoch // 4714-11-24 BC
	endDate         = 2145042906   // 5874898-01-01
	endTimestampDay = 106751982    // 294247-01-01

	// MinTimestamp is the first finite timestamp.
	MinTimestamp = minDate * MicrosPerDay
	// EndTimestamp is just after the last finite timestamp.
	EndTimestamp = endTimestampDay * MicrosPerDay
)

// The errors of arithmetic that leaves a type's range.
var (
	ErrDateRange      = sqlerr.New(sqlerr.DatetimeFieldOverflow, "date out of range")
	ErrTimestampRange = sqlerr.New(sqlerr.DatetimeFieldOverflow, "timestamp out of range")
	ErrIntervalRange  = sqlerr.New(sqlerr.DatetimeFieldOverflow, "interval out of range")
)

// IsFinite reports whether a date or a timestamp is neither infinity.
func IsFinite(w int64) bool { return w != Infinity && w != NegInfinity }

// CheckDate returns an error unless days is a date.
func CheckDate(days int64) error {
	if IsFinite(days) && (days < minDate || days >= endDate) {
		return ErrDateRange
	}
	return nil
}

// CheckTimestamp returns an error unless ts is a timestamp.
func CheckTimestamp(ts int64) error {
	if IsFinite(ts) && !inRange(ts) {
		return ErrTimestampRange
	}
	return nil
}

func inRange(ts int64) bool { return ts >= MinTimestamp && ts < EndTimestamp }

func checked(ts int64) (int64, error) {
	if !inRange(ts) {
		return 0, ErrTimestampRange
	}
	return ts, nil
}

// FloorDiv divides a by a positive b, rounding down.
func FloorDiv(a, b int64) int64 { return a/b + a%b>>63 }

// FloorMod returns what FloorDiv leaves over, which is never negative.
func FloorMod(a, b int64) int64 {
	r := a % b
	return r + b&(r>>63)
}

// Split returns a finite timestamp's date and time.
func Split(ts int64) (days, micros int64) {
	days = FloorDiv(ts, MicrosPerDay)
	return days, ts - days*MicrosPerDay
}

// join is the inverse of Split. It allows a week beyond the range of
// timestamps, which a zone's offset may yet take back.
func join(days, micros int64) (int64, bool) {
	return days*MicrosPerDay + micros, days >= minDate-7 && days <= endTimestampDay
}

// Both conversions count years from March, which puts the leap day last, in
// eras of 400 years.
const (
	daysPerEra = 146097
	marchEpoch = 719468 // days from 0000-03-01 to 1970-01-01
)

// Days returns the date of a day in a month from 1 to 12.
func Days(year, month, day int) int64 {
	y, m := int64(year), int64(month)-3
	if m < 0 {
		y, m = y-1, m+12
	}
	era := FloorDiv(y, 400)
	y -= era * 400
	return era*daysPerEra + y*365 + y/4 - y/100 + (153*m+2)/5 + int64(day) - 1 - marchEpoch
}

// Civil returns the year, month and day of a finite date.
func Civil(days int64) (year, month, day int) {
	era := FloorDiv(days+marchEpoch, daysPerEra)
	d := uint32(days + marchEpoch - era*daysPerEra)
	y := (d - d/1460 + d/36524 - d/146096) / 365
	d -= y*365 + y/4 - y/100
	m := (5*d + 2) / 153
	year, month, day = int(era*400)+int(y), int(m)+3, int(d-(153*m+2)/5)+1
	if month > 12 {
		return year + 1, month - 12, day
	}
	return year, month, day
}

// DaysInMonth returns the length of a month from 1 to 12.
func DaysInMonth(year, month int) int {
	switch {
	case month != 2:
		return 30 + (month+month/8)&1
	case year%4 == 0 && (year%100 != 0 || year%400 == 0):
		return 29
	}
	return 28
}

// weekday returns 0 for a Sunday, up to 6 for a Saturday.
func weekday(days int64) int { return int(FloorMod(days+4, 7)) }

func isoWeekday(days int64) int { return int(days-monday(days)) + 1 }

// monday returns the first day of a date's ISO week.
func monday(days int64) int64 { return days - FloorMod(days+3, 7) }

func dayOfYear(days int64) int {
	year, _, _ := Civil(days)
	return int(days-Days(year, 1, 1)) + 1
}

// isoWeek returns a date's ISO 8601 year and week, which are its Thursday's.
func isoWeek(days int64) (year, week int) {
	thursday := monday(days) + 3
	year, _, _ = Civil(thursday)
	return year, int(thursday-Days(year, 1, 1))/7 + 1
}

// eraYear returns a year as people count it, with 1 BC as -1.
func eraYear(year int) int {
	if year <= 0 {
		return year - 1
	}
	return year
}

func clock(micros int64) (hour, minute, second, fraction int64) {
	return micros / MicrosPerHour, micros / MicrosPerMinute % 60, micros / MicrosPerSecond % 60, micros % MicrosPerSecond
}

var powersOfTen = [...]int64{1, 10, 100, 1000, 10_000, 100_000, 1_000_000}

// RoundTime rounds microseconds to some decimal places of a second, halves
// away from zero. A negative precision means all places.
func RoundTime(micros int64, precision int) int64 {
	if precision < 0 || precision >= 6 {
		return micros
	}
	unit := powersOfTen[6-precision]
	rest := micros % unit
	return micros - rest + 2*rest/unit*unit
}

// RoundTimestamp rounds as RoundTime does. Halves go away from 2000-01-01,
// as they do in PostgreSQL.
func RoundTimestamp(ts int64, precision int) int64 {
	if !IsFinite(ts) {
		return ts
	}
	return RoundTime(ts-y2k, precision) + y2k
}
