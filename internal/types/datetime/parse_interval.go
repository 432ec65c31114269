package datetime

import (
	"bytes"
	"math"
	"strconv"
	"strings"
)

// ParseInterval reads an interval in PostgreSQL's style ("1 day 2 hours ago"),
// the SQL standard's ("1-2 3 4:05:06") or ISO 8601's ("P1DT2H"). A qualifier
// gives its unit to a last number that has none, and drops finer parts.
func ParseInterval(s []byte, f Fields) (Interval, error) {
	var r intervalReading
	if at(s, 0) == 'P' {
		r.iso(s[1:])
	} else {
		r.words(s, f)
	}
	if r.fault == noFault && (r.overflow || !fits(r.years, 32) || !fits(r.months, 32) || !fits(r.days, 32)) {
		r.fault = badInterval
	}
	if r.fault != noFault {
		return Interval{}, r.fault.explain("interval", s)
	}
	r.months += 12 * r.years
	iv, err := r.interval()
	if err != nil {
		return Interval{}, err
	}
	return iv.Restrict(f, -1)
}

type intervalReading struct {
	total
	years int64
	// seen has a bit for each Unit that has had its number.
	seen  uint32
	fault fault
}

func (r *intervalReading) fail(f fault) {
	switch {
	case r.fault != noFault:
	case f == badField || f != noFault && r.overflow:
		r.fault = badInterval
	default:
		r.fault = f
	}
}

func (r *intervalReading) claim(units ...Unit) {
	for _, u := range units {
		if r.seen&(1<<u) != 0 {
			r.fail(badSyntax)
		}
		r.seen |= 1 << u
	}
}

// words reads from the right, so that each unit comes before its number.
func (r *intervalReading) words(s []byte, f Fields) {
	var text [usualText]byte
	tokens, count, fault := tokenize(appendLower(text[:0], s))
	r.fail(fault)
	unit, ago := f.least(), false
	for i := count - 1; i >= 0; i-- {
		switch t := tokens[i]; {
		case t.kind == wordToken && t.sign == 0 && string(t.text) == "ago":
			unit, ago = 0, true
		case t.kind == wordToken:
			if unit = unitsByName[string(t.text)]; unit == 0 || t.sign != 0 {
				r.fail(badSyntax)
			}
		case bytes.IndexByte(t.text, ':') >= 0:
			r.clock(t, f == Minute|Second)
			unit = WholeDays
		default:
			if unit = r.quantity(t, unit); unit == Hours {
				unit = WholeDays
			}
		}
	}
	if r.seen == 0 {
		r.fail(badSyntax)
	}
	if ago {
		r.overflow = r.overflow || r.micros == math.MinInt64
		r.years, r.months, r.days, r.micros = -r.years, -r.months, -r.days, -r.micros
	}
}

func (t token) factor() int64 { return int64(t.sign | 1) }

func (r *intervalReading) clock(t token, minutesFirst bool) {
	c, f := readClock(t.text, minutesFirst)
	if f != noFault && t.sign != 0 {
		f = badSyntax
	}
	r.fail(f)
	hours := c.hour
	c.hour = 0
	r.add(&r.micros, t.factor()*hours, MicrosPerHour)
	r.add(&r.micros, t.factor()*c.sinceMidnight(), 1)
	r.claim(Hours, Minutes, Seconds, Milliseconds, Microseconds)
}

// quantity reads a number of some unit, or years-months, and returns the unit
// that it had.
func (r *intervalReading) quantity(t token, u Unit) Unit {
	n, rest := leadingNumber(t.text)
	if n == math.MaxInt64 && !bytes.Contains(t.text, []byte("9223372036854775807")) {
		r.fail(badInterval)
	}
	if at(rest, 0) == '-' {
		var months int64
		if months, rest = leadingNumber(rest[1:]); months > 11 {
			r.fail(badInterval)
		}
		if len(rest) > 0 {
			r.fail(badSyntax)
		}
		r.add(&months, n, 12)
		n, u = months, Months
	}
	f, ok := fraction(rest)
	if !ok || u == 0 || u == Quarters || u > Millennia {
		r.fail(badSyntax)
		return u
	}
	r.amount(t.factor()*n, float64(t.factor())*f, u)
	if r.claim(u); u == Seconds && f != 0 {
		r.claim(Milliseconds, Microseconds)
	}
	return u
}

// amount adds n and a fraction f of a unit. A fraction of a year is rounded to
// months; any other spills into the lesser parts.
func (r *intervalReading) amount(n int64, f float64, u Unit) {
	switch {
	case u <= Hours:
		r.add(&r.micros, n, unitMicros[u])
		r.fractionalMicros(f * float64(unitMicros[u]))
	case u == WholeDays:
		r.add(&r.days, n, 1)
		r.fractionalDays(f)
	case u == Weeks:
		r.add(&r.days, n, 7)
		r.fractionalDays(f * 7)
	case u == Months:
		r.add(&r.months, n, 1)
		r.fractionalDays(f * DaysPerMonth)
	default:
		years := unitMonths[u] / 12
		r.add(&r.years, n, years)
		r.add(&r.months, int64(math.RoundToEven(f*float64(years)*12)), 1)
	}
}

func (r *intervalReading) fractionalDays(days float64) {
	whole, f := math.Modf(days)
	r.add(&r.days, int64(whole), 1)
	r.fractionalMicros(f * MicrosPerDay)
}

// fractionalMicros rounds halves toward zero.
func (r *intervalReading) fractionalMicros(micros float64) {
	whole, f := math.Modf(micros)
	r.add(&r.micros, int64(whole+math.RoundToEven(f)), 1)
}

// isoHalf describes the date or the time of an ISO 8601 duration.
type isoHalf struct {
	designators string
	units       []Unit
	separator   byte
	// packed is the number of digits when the three units run together.
	packed int
}

var (
	isoDateHalf = isoHalf{"YMDW", []Unit{Years, Months, WholeDays, Weeks}, '-', len("yyyymmdd")}
	isoTimeHalf = isoHalf{"HMS", []Unit{Hours, Minutes, Seconds}, ':', len("hhmmss")}
)

// iso reads what follows the P.
func (r *intervalReading) iso(s []byte) {
	if len(s) == 0 {
		r.fail(badSyntax)
	}
	date, time, _ := bytes.Cut(s, []byte("T"))
	r.isoHalf(date, isoDateHalf)
	r.isoHalf(time, isoTimeHalf)
}

func (r *intervalReading) isoHalf(s []byte, h isoHalf) {
	if len(s) == h.packed && skip(s, 0, isDigit) == len(s) {
		n, _ := leadingNumber(s)
		for i, part := range [...]int64{n / 10000, n / 100 % 100, n % 100} {
			r.amount(part, 0, h.units[i])
		}
		return
	}
	designated := bytes.ContainsAny(s, h.designators)
	for i := 0; len(s) > 0 && r.fault == noFault; i++ {
		n, f, rest := r.isoNumber(s)
		k := strings.IndexByte(h.designators, at(rest, 0))
		if !designated && i < 3 && (len(rest) == 0 || len(rest) > 1 && rest[0] == h.separator) {
			k = i
		}
		if k < 0 {
			r.fail(badSyntax)
			return
		}
		r.amount(n, f, h.units[k])
		s = rest[min(1, len(rest)):]
	}
}

func (r *intervalReading) isoNumber(s []byte) (n int64, f float64, rest []byte) {
	end := 0
	if s[0] == '-' {
		end++
	}
	end = skip(s, end, isDigit, '.')
	if at(s, end)|0x20 == 'e' {
		end = skip(s, min(end+2, len(s)), isDigit)
	}
	number, err := strconv.ParseFloat(string(s[:end]), 64)
	if err != nil {
		r.fail(badSyntax)
	}
	whole, f := math.Modf(number)
	return r.whole(whole), f, s[end:]
}
