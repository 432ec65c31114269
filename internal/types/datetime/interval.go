package datetime

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// Interval is a length of time in three parts, which are kept apart because
// months and days vary in length.
type Interval struct {
	Months, Days int32
	Micros       int64
}

// An encoded interval takes the first of these forms that fits, so each value
// has one encoding and the length tells the form. All are little-endian.
//
//	0 bytes    zero
//	7 bytes    | days: 12 bits | micros: 44 bits |   up to 5 years and 101 days
//	6 bytes    | months: 24 bits | days: 24 bits |
//	16 bytes   | micros: 64 bits | months: 32 bits | days: 32 bits |
const (
	shortSize, calendarSize, fullSize = 7, 6, 16

	shortMicrosBits, shortDaysBits, calendarBits = 44, 12, 24
)

func fits(n int64, width int) bool { return n == signed(uint64(n), width) }

// signed returns the low bits of w as a signed number.
func signed(w uint64, width int) int64 { return int64(w) << (64 - width) >> (64 - width) }

// Encode appends the bytes that hold iv.
func (iv Interval) Encode(dst []byte) []byte {
	months, days, le := int64(iv.Months), int64(iv.Days), binary.LittleEndian
	var word [8]byte
	switch {
	case iv == Interval{}:
		return dst
	case months == 0 && fits(days, shortDaysBits) && fits(iv.Micros, shortMicrosBits):
		le.PutUint64(word[:], uint64(days<<shortMicrosBits|iv.Micros&(1<<shortMicrosBits-1)))
		return append(dst, word[:shortSize]...)
	case iv.Micros == 0 && fits(months, calendarBits) && fits(days, calendarBits):
		le.PutUint64(word[:], uint64(months<<calendarBits|days&(1<<calendarBits-1)))
		return append(dst, word[:calendarSize]...)
	}
	dst = le.AppendUint64(dst, uint64(iv.Micros))
	return le.AppendUint32(le.AppendUint32(dst, uint32(iv.Months)), uint32(iv.Days))
}

// DecodeInterval is the inverse of Encode.
func DecodeInterval(b []byte) Interval {
	le := binary.LittleEndian
	switch len(b) {
	case shortSize:
		w := uint64(le.Uint32(b)) | uint64(le.Uint32(b[3:]))<<24
		return Interval{Days: int32(signed(w>>shortMicrosBits, shortDaysBits)), Micros: signed(w, shortMicrosBits)}
	case calendarSize:
		w := uint64(le.Uint32(b)) | uint64(le.Uint16(b[4:]))<<32
		return Interval{Months: int32(signed(w>>calendarBits, calendarBits)), Days: int32(signed(w, calendarBits))}
	case fullSize:
		return Interval{Micros: int64(le.Uint64(b)), Months: int32(le.Uint32(b[8:])), Days: int32(le.Uint32(b[12:]))}
	}
	return Interval{}
}

// Span returns iv's length as whole days and a remainder that is not negative,
// taking a month as 30 days and a day as 24 hours.
func (iv Interval) Span() (days, micros int64) {
	days = int64(iv.Months)*DaysPerMonth + int64(iv.Days) + FloorDiv(iv.Micros, MicrosPerDay)
	return days, FloorMod(iv.Micros, MicrosPerDay)
}

// Compare orders intervals by their spans.
func (iv Interval) Compare(other Interval) int {
	d1, m1 := iv.Span()
	d2, m2 := other.Span()
	return cmp.Or(cmp.Compare(d1, d2), cmp.Compare(m1, m2))
}

// Canonical returns the same interval for all that compare equal to iv.
func (iv Interval) Canonical() Interval {
	days, micros := iv.Span()
	if days < 0 && micros > 0 {
		days, micros = days+1, micros-MicrosPerDay
	}
	clamp := func(n int64) int64 { return min(max(n, math.MinInt32), math.MaxInt32) }
	if days == clamp(days) {
		return Interval{Days: int32(days), Micros: micros}
	}
	months := clamp(days / DaysPerMonth)
	days -= months * DaysPerMonth
	return Interval{Months: int32(months), Days: int32(clamp(days)), Micros: micros + (days-clamp(days))*MicrosPerDay}
}

// total adds up the parts of an interval, and remembers an overflow.
type total struct {
	months, days, micros int64
	overflow             bool
}

func (iv Interval) total() total {
	return total{months: int64(iv.Months), days: int64(iv.Days), micros: iv.Micros}
}

// add adds n times a positive scale to one of t's parts.
func (t *total) add(part *int64, n, scale int64) {
	hi, _ := bits.Mul64(magnitude(n), uint64(scale))
	product := n * scale
	sum := *part + product
	if hi != 0 || (product < 0) != (n < 0) || (sum < *part) != (product < 0) {
		t.overflow = true
	}
	*part = sum
}

// whole returns f without its fraction.
func (t *total) whole(f float64) int64 {
	if !(f >= math.MinInt64 && f < math.MaxInt64) {
		t.overflow = true
		return 0
	}
	return int64(f)
}

func (t *total) interval() (Interval, error) {
	if t.overflow || !fits(t.months, 32) || !fits(t.days, 32) {
		return Interval{}, ErrIntervalRange
	}
	return Interval{Months: int32(t.months), Days: int32(t.days), Micros: t.micros}, nil
}

// Add returns the sum of two intervals.
func (iv Interval) Add(other Interval) (Interval, error) {
	t := iv.total()
	t.months += int64(other.Months)
	t.days += int64(other.Days)
	t.add(&t.micros, other.Micros, 1)
	return t.interval()
}

// Sub returns iv less other.
func (iv Interval) Sub(other Interval) (Interval, error) {
	t := iv.total()
	t.months -= int64(other.Months)
	t.days -= int64(other.Days)
	t.micros -= other.Micros
	t.overflow = (t.micros > iv.Micros) != (other.Micros < 0)
	return t.interval()
}

// Neg returns iv with the opposite sign.
func (iv Interval) Neg() (Interval, error) { return Interval{}.Sub(iv) }

// Mul returns iv times f. Fractions of months become days, and of days, time.
func (iv Interval) Mul(f float64) (Interval, error) {
	return spill(float64(iv.Months)*f, float64(iv.Days)*f, float64(iv.Micros)*f)
}

// Div returns iv divided by f, with fractions as in Mul.
func (iv Interval) Div(f float64) (Interval, error) {
	if f == 0 {
		return Interval{}, sqlerr.New(sqlerr.DivisionByZero, "division by zero")
	}
	return spill(float64(iv.Months)/f, float64(iv.Days)/f, float64(iv.Micros)/f)
}

// spill makes an interval of fractional parts. The conversions to float64 keep
// the compiler from fusing operations, which would round differently.
func spill(months, days, micros float64) (Interval, error) {
	sixPlaces := func(f float64) float64 { return math.RoundToEven(f*1e6) / 1e6 }
	var t total
	t.months, t.days = t.whole(months), t.whole(days)
	extraDays := sixPlaces((months - math.Trunc(months)) * DaysPerMonth)
	seconds := sixPlaces((days - math.Trunc(days) + extraDays - math.Trunc(extraDays)) * secondsPerDay)
	carried := math.Trunc(seconds / secondsPerDay)
	t.add(&t.days, t.whole(extraDays)+t.whole(carried), 1)
	t.micros = t.whole(math.RoundToEven(micros + float64((seconds-carried*secondsPerDay)*MicrosPerSecond)))
	return t.interval()
}

// carry moves whole multiples of size from low to high, and then gives both
// the same sign.
func carry(high, low, size int64) (newHigh, newLow int64) {
	high, low = high+low/size, low%size
	switch {
	case high > 0 && low < 0:
		return high - 1, low + size
	case high < 0 && low > 0:
		return high + 1, low - size
	}
	return high, low
}

// JustifyHours turns each 24 hours into a day.
func (iv Interval) JustifyHours() (Interval, error) {
	t := iv.total()
	t.days, t.micros = carry(t.days, t.micros, MicrosPerDay)
	return t.interval()
}

// JustifyDays turns each 30 days into a month.
func (iv Interval) JustifyDays() (Interval, error) {
	t := iv.total()
	t.months, t.days = carry(t.months, t.days, DaysPerMonth)
	return t.interval()
}

// Justify carries hours into days and days into months, leaving one sign.
func (iv Interval) Justify() (Interval, error) {
	var t total
	t.days, t.micros = iv.Span()
	t.days, t.micros = carry(t.days, t.micros, MicrosPerDay)
	t.months, t.days = t.days/DaysPerMonth, t.days%DaysPerMonth
	return t.interval()
}

// Fields is an interval's qualifier, such as DAY TO SECOND, as the set of the
// fields that it spans. Zero is no qualifier. The bits are those in the upper
// half of PostgreSQL's type modifier.
type Fields uint16

// The fields of a qualifier.
const (
	Month  Fields = 1 << 1
	Year   Fields = 1 << 2
	Day    Fields = 1 << 3
	Hour   Fields = 1 << 10
	Minute Fields = 1 << 11
	Second Fields = 1 << 12
)

var qualifiers = []struct {
	name   string
	fields Fields
}{
	{"year", Year}, {"month", Month}, {"day", Day}, {"hour", Hour}, {"minute", Minute}, {"second", Second},
	{"year to month", Year | Month}, {"day to hour", Day | Hour}, {"day to minute", Day | Hour | Minute},
	{"day to second", Day | Hour | Minute | Second}, {"hour to minute", Hour | Minute},
	{"hour to second", Hour | Minute | Second}, {"minute to second", Minute | Second},
}

// FieldsNamed returns the qualifier of a name in lower case, such as "day to second".
func FieldsNamed(name string) (Fields, bool) {
	for _, q := range qualifiers {
		if q.name == name {
			return q.fields, true
		}
	}
	return 0, false
}

// String returns the qualifier's name, or "" if there is none.
func (f Fields) String() string {
	for _, q := range qualifiers {
		if q.fields == f {
			return q.name
		}
	}
	return ""
}

// least returns the smallest unit that the qualifier keeps.
func (f Fields) least() Unit {
	switch {
	case f == 0 || f&Second != 0:
		return Seconds
	case f&Minute != 0:
		return Minutes
	case f&Hour != 0:
		return Hours
	case f&Day != 0:
		return WholeDays
	case f&Month != 0:
		return Months
	}
	return Years
}

// Restrict drops what is finer than a qualifier's last field, and rounds the
// seconds to some decimal places unless precision is negative.
func (iv Interval) Restrict(f Fields, precision int) (Interval, error) {
	if u := f.least(); u != Seconds {
		return iv.Trunc(u)
	}
	rounded := RoundTime(iv.Micros, precision)
	if rounded != 0 && (rounded < 0) != (iv.Micros < 0) {
		return Interval{}, ErrIntervalRange
	}
	iv.Micros = rounded
	return iv, nil
}
