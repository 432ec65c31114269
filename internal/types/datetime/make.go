package datetime

import (
	"math"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// MakeDate returns a date from its fields. A negative year is BC.
func MakeDate(year, month, day int) (int64, error) {
	y := year
	if y < 0 {
		y++
	}
	if year == 0 || month < 1 || month > 12 || day < 1 || day > DaysInMonth(y, month) {
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "date field value out of range: %d-%02d-%02d", year, month, day)
	}
	days := Days(y, month, day)
	return days, CheckDate(days)
}

// MakeTime returns a time from its fields.
func MakeTime(hour, minute int64, seconds float64) (int64, error) {
	micros := math.RoundToEven(seconds * MicrosPerSecond)
	if hour >= 0 && minute >= 0 && micros >= 0 && micros <= MicrosPerMinute {
		if c := (clockReading{hour: hour, minute: minute, micros: int64(micros)}); c.isTimeOfDay() {
			return c.sinceMidnight(), nil
		}
	}
	return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "time field value out of range: %d:%02d:%02g", hour, minute, seconds)
}

// MakeInterval returns an interval from its fields, which fit in 32 bits.
func MakeInterval(years, months, weeks, days, hours, minutes int64, seconds float64) (Interval, error) {
	t := total{months: 12*years + months, days: 7*weeks + days}
	t.add(&t.micros, 60*hours+minutes, MicrosPerMinute)
	t.add(&t.micros, t.whole(math.RoundToEven(seconds*MicrosPerSecond)), 1)
	return t.interval()
}

// FromUnix returns the instant that is some seconds after the Unix epoch.
func FromUnix(seconds float64) (int64, error) {
	switch {
	case math.IsInf(seconds, 1):
		return Infinity, nil
	case math.IsInf(seconds, -1):
		return NegInfinity, nil
	case !(seconds >= MinTimestamp/MicrosPerSecond && seconds < EndTimestamp/MicrosPerSecond):
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, `timestamp out of range: "%g"`, seconds)
	}
	// Rounding from PostgreSQL's epoch gives its last digit.
	return int64(math.RoundToEven((seconds-y2k/MicrosPerSecond)*MicrosPerSecond)) + y2k, nil
}

// ZoneOrOffset returns a zone as make_timestamptz reads it. It differs from
// ZoneOf in that a signed number is an ISO offset, which counts eastward.
func ZoneOrOffset(name []byte) (*Zone, error) {
	switch seconds, ok := isoOffset(name); {
	case ok:
		return FixedZone(seconds)
	case isDigit(at(name, 0)), isDigit(at(name, 1)) && !isLetter(name[0]) && name[0] != '<':
		return nil, unknownZone(string(name)).WithHint(`An offset starts with "+" or "-", and is less than 16 hours.`)
	}
	return ZoneOf(name)
}

// Stride returns the length of date_bin's bins in microseconds.
func Stride(iv Interval) (int64, error) {
	t := total{micros: iv.Micros}
	t.add(&t.micros, int64(iv.Days), MicrosPerDay)
	switch {
	case iv.Months != 0:
		return 0, sqlerr.New(sqlerr.FeatureNotSupported, "timestamps cannot be binned into intervals containing months or years").
			WithHint("Use date_trunc for months and years.")
	case t.overflow:
		return 0, ErrIntervalRange
	case t.micros <= 0:
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "stride must be greater than zero")
	}
	return t.micros, nil
}

// Bin returns the start of the bin that holds ts, where one bin starts at origin.
func Bin(stride Interval, ts, origin int64) (int64, error) {
	if !IsFinite(ts) {
		return ts, nil
	}
	if !IsFinite(origin) {
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "origin out of range")
	}
	size, err := Stride(stride)
	if err != nil {
		return 0, err
	}
	past := FloorMod(FloorMod(ts, size)-FloorMod(origin, size), size)
	return AddInterval(ts, Interval{Micros: -past}, nil)
}
