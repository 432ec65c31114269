package datetime

import (
	"math"

	"github.com/freshet-sql/freshet/internal/types/numeric"
)

// Quantity is a field of a date, a time or an interval: whole + part/per,
// kept exact so that it can become either a numeric or a float.
type Quantity struct {
	whole, part, per int64
	// Null is set for a field that an infinite value does not have.
	Null bool
}

func count[N int | int64](n N) Quantity { return Quantity{whole: int64(n)} }

// Float returns q as date_part gives it.
func (q Quantity) Float() float64 {
	switch {
	case q.per != 0:
		return float64(q.whole) + float64(q.part)/float64(q.per)
	case !IsFinite(q.whole):
		return math.Inf(int(q.whole >> 62))
	}
	return float64(q.whole)
}

// Decimal returns q as extract gives it.
func (q Quantity) Decimal() numeric.Decimal {
	if !IsFinite(q.whole) {
		return numeric.Inf(int(q.whole >> 62))
	}
	var part numeric.Decimal
	switch q.per {
	case 0:
		return numeric.FromInt64(q.whole)
	case 1000:
		part = numeric.New(q.part, 3)
	case MicrosPerSecond:
		part = numeric.New(q.part, 6)
	default:
		part, _ = numeric.FromInt64(q.part).Div(numeric.FromInt64(q.per)) // per is not zero
	}
	if q.whole == 0 {
		return part
	}
	return part.Add(numeric.FromInt64(q.whole))
}

func clockField(micros int64, u Unit) Quantity {
	hour, minute, second, fraction := clock(micros)
	switch u {
	case Microseconds:
		return count(second*MicrosPerSecond + fraction)
	case Milliseconds:
		return Quantity{whole: second * 1000, part: fraction, per: 1000}
	case Seconds:
		return Quantity{whole: second, part: fraction, per: MicrosPerSecond}
	case Minutes:
		return count(minute)
	}
	return count(hour)
}

func (u Unit) ofZone() bool { return u >= zoneSeconds && u <= zoneMinute }

func infiniteField(w int64, u Unit) Quantity {
	grows := u >= Years && u <= Millennia || u == epochField || u == isoYearField || u == julianField
	return Quantity{whole: w, Null: !grows}
}

func dateField(days int64, u Unit) int {
	year, month, day := Civil(days)
	switch u {
	case WholeDays:
		return day
	case Weeks:
		_, week := isoWeek(days)
		return week
	case Months:
		return month
	case Quarters:
		return (month + 2) / 3
	case Decades:
		return int(FloorDiv(int64(year), 10))
	case dowField:
		return weekday(days)
	case isoDowField:
		return isoWeekday(days)
	case doyField:
		return dayOfYear(days)
	case isoYearField:
		year, _ = isoWeek(days)
		return eraYear(year)
	}
	// Years, centuries and millennia all count from 1, and back from -1.
	return eraYear(int(FloorDiv(int64(year)-1, unitMonths[u]/12)) + 1)
}

// ExtractDate returns a field of a date.
func ExtractDate(days int64, u Unit) (Quantity, error) {
	switch {
	case u <= Hours || u.ofZone():
		return Quantity{}, u.unsupported("date")
	case !IsFinite(days):
		return infiniteField(days, u), nil
	case u == epochField:
		return count(days * secondsPerDay), nil
	case u == julianField:
		return count(days + julianEpoch), nil
	}
	return count(dateField(days, u)), nil
}

// ExtractTime returns a field of a time.
func ExtractTime(micros int64, u Unit) (Quantity, error) {
	switch {
	case u <= Hours:
		return clockField(micros, u), nil
	case u == epochField:
		return Quantity{part: micros, per: MicrosPerSecond}, nil
	}
	return Quantity{}, u.unsupported("time without time zone")
}

// ExtractTimestamp returns a field of a timestamp without time zone.
func ExtractTimestamp(ts int64, u Unit) (Quantity, error) {
	if u.ofZone() && IsFinite(ts) {
		return Quantity{}, u.unsupported("timestamp without time zone")
	}
	return ExtractTimestampTZ(ts, u, nil), nil
}

// ExtractTimestampTZ returns a field of an instant, as seen in a zone.
func ExtractTimestampTZ(ts int64, u Unit, z *Zone) Quantity {
	switch {
	case !IsFinite(ts):
		return infiniteField(ts, u)
	case u == epochField:
		return Quantity{part: ts, per: MicrosPerSecond}
	case u == zoneSeconds:
		return count(z.Offset(ts))
	case u == zoneHour:
		return count(z.Offset(ts) / 3600)
	case u == zoneMinute:
		return count(z.Offset(ts) / 60 % 60)
	}
	days, micros := Split(z.ToLocal(ts))
	switch {
	case u <= Hours:
		return clockField(micros, u)
	case u == julianField:
		return Quantity{whole: days + julianEpoch, part: micros, per: MicrosPerDay}
	}
	return count(dateField(days, u))
}

// Extract returns a field of an interval. Its epoch takes a year as 365.25
// days, and a month left over as 30.
func (iv Interval) Extract(u Unit) (Quantity, error) {
	months := int64(iv.Months)
	switch {
	case u <= Hours:
		return clockField(iv.Micros, u), nil
	case u == WholeDays:
		return count(int64(iv.Days)), nil
	case u == Months:
		return count(months % 12), nil
	case u == Quarters:
		return count(months%12/3 + 1), nil
	case u >= Years && u <= Millennia:
		return count(months / unitMonths[u]), nil
	case u == epochField:
		seconds := months/12*(365.25*secondsPerDay) + (months%12*DaysPerMonth+int64(iv.Days))*secondsPerDay
		return Quantity{whole: seconds, part: iv.Micros, per: MicrosPerSecond}, nil
	}
	return Quantity{}, u.unsupported("interval")
}
