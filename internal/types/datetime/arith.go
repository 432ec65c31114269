package datetime

import "github.com/freshet-sql/freshet/internal/sqlerr"

// AddInterval returns ts moved by an interval. Months and then days follow the
// calendar of z, which is nil for a timestamp without time zone. A day that
// the new month lacks becomes its last.
func AddInterval(ts int64, iv Interval, z *Zone) (int64, error) {
	if !IsFinite(ts) {
		return ts, nil
	}
	var err error
	if iv.Months != 0 {
		days, micros := Split(z.ToLocal(ts))
		if ts, err = instant(addMonths(days, int64(iv.Months)), micros, z); err != nil {
			return 0, err
		}
	}
	if iv.Days != 0 {
		days, micros := Split(z.ToLocal(ts))
		if ts, err = instant(days+int64(iv.Days), micros, z); err != nil {
			return 0, err
		}
	}
	sum := ts + iv.Micros
	if (sum < ts) != (iv.Micros < 0) {
		return 0, ErrTimestampRange
	}
	return checked(sum)
}

// SubInterval is AddInterval of the opposite interval.
func SubInterval(ts int64, iv Interval, z *Zone) (int64, error) {
	iv, err := iv.Neg()
	if err != nil {
		return 0, err
	}
	return AddInterval(ts, iv, z)
}

func addMonths(days, months int64) int64 {
	year, month, day := Civil(days)
	n := int64(year)*12 + int64(month) - 1 + months
	year, month = int(FloorDiv(n, 12)), int(FloorMod(n, 12))+1
	return Days(year, month, min(day, DaysInMonth(year, month)))
}

// instant returns the timestamp of a local date and time.
func instant(days, micros int64, z *Zone) (int64, error) {
	local, ok := join(days, micros)
	if !ok {
		return 0, ErrTimestampRange
	}
	return checked(z.ToUTC(local))
}

// At returns the timestamp of a date and a time in a zone.
func At(days, micros int64, z *Zone) (int64, error) {
	if !IsFinite(days) {
		return days, nil
	}
	ts, err := instant(days, micros, z)
	if err != nil {
		return 0, errDateForTimestamp
	}
	return ts, nil
}

var (
	errDateForTimestamp = sqlerr.New(sqlerr.DatetimeFieldOverflow, "date out of range for timestamp")
	errInfiniteSub      = sqlerr.New(sqlerr.DatetimeFieldOverflow, "cannot subtract infinite timestamps")
)

// DateOf returns the date of a timestamp.
func DateOf(ts int64) int64 {
	if !IsFinite(ts) {
		return ts
	}
	return FloorDiv(ts, MicrosPerDay)
}

// Sub returns the time from b to a, in days of 24 hours and a remainder.
func Sub(a, b int64) (Interval, error) {
	if !IsFinite(a) || !IsFinite(b) {
		return Interval{}, errInfiniteSub
	}
	d := a - b
	if (d > a) != (b < 0) {
		return Interval{}, ErrIntervalRange
	}
	return Interval{Days: int32(d / MicrosPerDay), Micros: d % MicrosPerDay}, nil
}

// Age returns the time from b to a in months, days and a remainder, by the
// calendar of z. A borrowed month is as long as the earlier timestamp's.
func Age(a, b int64, z *Zone) (Interval, error) {
	if !IsFinite(a) || !IsFinite(b) {
		return Interval{}, ErrTimestampRange
	}
	lateDays, lateMicros := Split(z.ToLocal(max(a, b)))
	earlyDays, earlyMicros := Split(z.ToLocal(min(a, b)))
	y1, m1, d1 := Civil(lateDays)
	y0, m0, d0 := Civil(earlyDays)
	iv := Interval{Months: int32((y1-y0)*12 + m1 - m0), Days: int32(d1 - d0), Micros: lateMicros - earlyMicros}
	if iv.Micros < 0 {
		iv.Days, iv.Micros = iv.Days-1, iv.Micros+MicrosPerDay
	}
	for iv.Days < 0 {
		iv.Months, iv.Days = iv.Months-1, iv.Days+int32(DaysInMonth(y0, m0))
	}
	if a < b {
		return iv.Neg()
	}
	return iv, nil
}
