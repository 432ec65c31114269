package datetime

import (
	"strings"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// Unit is a length of time, or another field that extract knows.
type Unit uint8

// The lengths of time from the least up, and then the other fields.
const (
	Microseconds Unit = iota + 1
	Milliseconds
	Seconds
	Minutes
	Hours
	WholeDays
	Weeks
	Months
	Quarters
	Years
	Decades
	Centuries
	Millennia
	zoneSeconds
	zoneHour
	zoneMinute
	epochField
	dowField
	isoDowField
	doyField
	isoYearField
	julianField
)

// unitNames gives each unit's name, and then its other spellings.
var unitNames = [...]string{
	Microseconds: "microseconds microsecond us usec usecs usecond useconds",
	Milliseconds: "milliseconds millisecond ms msec msecs msecond mseconds",
	Seconds:      "second seconds s sec secs",
	Minutes:      "minute minutes m min mins",
	Hours:        "hour hours h hr hrs",
	WholeDays:    "day days d",
	Weeks:        "week weeks w",
	Months:       "month months mon mons",
	Quarters:     "quarter qtr",
	Years:        "year years y yr yrs",
	Decades:      "decade decades dec decs",
	Centuries:    "century centuries c cent",
	Millennia:    "millennium millennia millenniums mil mils",
	zoneSeconds:  "timezone",
	zoneHour:     "timezone_hour timezone_h",
	zoneMinute:   "timezone_minute timezone_m",
	epochField:   "epoch",
	dowField:     "dow",
	isoDowField:  "isodow",
	doyField:     "doy",
	isoYearField: "isoyear",
	julianField:  "julian j jd",
}

var unitsByName = func() map[string]Unit {
	m := map[string]Unit{}
	for u, names := range unitNames {
		for name := range strings.FieldsSeq(names) {
			m[name] = Unit(u)
		}
	}
	return m
}()

var unitMicros = [...]int64{
	Microseconds: 1, Milliseconds: 1000, Seconds: MicrosPerSecond, Minutes: MicrosPerMinute,
	Hours: MicrosPerHour, WholeDays: MicrosPerDay,
}

var unitMonths = [...]int64{Months: 1, Quarters: 3, Years: 12, Decades: 120, Centuries: 1200, Millennia: 12000}

// ParseUnit returns the unit of a name in any letter case.
func ParseUnit(name []byte) (Unit, error) {
	var buf [16]byte
	if u, ok := unitsByName[string(appendLower(buf[:0], name))]; ok {
		return u, nil
	}
	var known []string
	for u := Microseconds; u <= julianField; u++ {
		known = append(known, u.String())
	}
	return 0, sqlerr.New(sqlerr.InvalidParameterValue, "unit %q not recognized", string(name)).Suggest(string(name), known)
}

func (u Unit) String() string {
	name, _, _ := strings.Cut(unitNames[u], " ")
	return name
}

// Micros returns the length of a day or a lesser unit, and 0 for any other.
func (u Unit) Micros() int64 {
	if u > WholeDays {
		return 0
	}
	return unitMicros[u]
}

func (u Unit) unsupported(typeName string) error {
	return sqlerr.New(sqlerr.FeatureNotSupported, "unit %q not supported for type %s", u, typeName)
}

// cannotTruncate returns the error for a unit that date_trunc does not take.
func (u Unit) cannotTruncate(typeName string) error {
	if u >= epochField {
		return sqlerr.New(sqlerr.InvalidParameterValue, "unit %q not recognized for type %s", u, typeName)
	}
	return u.unsupported(typeName)
}

// Trunc drops the parts of iv that are finer than a unit.
func (iv Interval) Trunc(u Unit) (Interval, error) {
	switch {
	case u <= Hours:
		iv.Micros -= iv.Micros % unitMicros[u]
		return iv, nil
	case u == WholeDays:
		return Interval{Months: iv.Months, Days: iv.Days}, nil
	case u == Weeks || u > Millennia:
		return Interval{}, u.cannotTruncate("interval")
	}
	return Interval{Months: iv.Months - iv.Months%int32(unitMonths[u])}, nil
}

// Trunc returns the start of the unit of time that holds ts, in a zone.
func Trunc(ts int64, u Unit, z *Zone) (int64, error) {
	if !IsFinite(ts) {
		return ts, nil
	}
	if u > Millennia {
		return 0, u.cannotTruncate("timestamp")
	}
	local := z.ToLocal(ts)
	if u <= Hours {
		// Keeping the offset keeps the two passes through a repeated hour apart.
		return checked(ts - FloorMod(local, unitMicros[u]))
	}
	return checked(z.ToUTC(truncDate(FloorDiv(local, MicrosPerDay), u) * MicrosPerDay))
}

func truncDate(days int64, u Unit) int64 {
	switch u {
	case WholeDays:
		return days
	case Weeks:
		return monday(days)
	}
	year, month, _ := Civil(days)
	n := int64(year)*12 + int64(month) - 1
	var first int64
	if u >= Centuries {
		first = 12 // centuries and millennia begin with a year 1
	}
	n -= FloorMod(n-first, unitMonths[u])
	return Days(int(FloorDiv(n, 12)), int(FloorMod(n, 12))+1, 1)
}
