package cql

import (
	"math/big"
	"strings"
	"time"

	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types/datetime"
)

var unitLengths = map[Unit]time.Duration{
	Nanosecond: time.Nanosecond, Microsecond: time.Microsecond, Millisecond: time.Millisecond,
	Second: time.Second, Minute: time.Minute, Hour: time.Hour, Day: 24 * time.Hour,
}

// durationUnit recognizes a unit in the singular or the plural.
func durationUnit(word string) (Unit, bool) {
	unit := Unit(strings.TrimSuffix(word, "s"))
	_, ok := unitLengths[unit]
	return unit, ok
}

// String returns the qualifier in lower case, "day to second", or "" for none.
func (f IntervalFields) String() string {
	if f.From == f.To {
		return string(f.From)
	}
	return string(f.From) + " to " + string(f.To)
}

// Nanoseconds returns the exact length of d, which may be zero or negative. A day
// is 24 hours. Months, a bare number, a fraction of a nanosecond and more than
// 292 years are errors.
func (d *Duration) Nanoseconds() (int64, error) {
	n, err := d.exactLength()
	switch {
	case err != nil:
		return 0, sqlerr.From(err).At(d.Pos())
	case !n.IsInt():
		return 0, d.invalid("is not a whole number of nanoseconds")
	case !n.Num().IsInt64():
		return 0, d.invalid("is out of range").WithHint("A duration is at most 292 years.")
	}
	return n.Num().Int64(), nil
}

func (d *Duration) exactLength() (*big.Rat, error) {
	switch d.Kind {
	case NumberDuration:
		return nil, d.invalid("needs a unit").WithHint("Write it as %s SECONDS, for example.", d.Text)
	case IntervalDuration:
		return d.intervalLength()
	}
	// No count that is in range needs more digits, and more would be slow to convert.
	const maxLen = 64
	if len(d.Text) <= maxLen {
		if count, ok := new(big.Rat).SetString(d.Text); ok {
			return count.Mul(count, big.NewRat(int64(unitLengths[d.Unit]), 1)), nil
		}
	}
	return nil, d.invalid("is out of range")
}

func (d *Duration) intervalLength() (*big.Rat, error) {
	fields, _ := datetime.FieldsNamed(d.Fields.String())
	interval, err := datetime.ParseInterval([]byte(d.Text), fields)
	if err != nil {
		return nil, err
	}
	if interval.Months != 0 {
		return nil, d.invalid("has months, whose length varies").WithHint("Count days, or use [CurrentMonth] or [CurrentYear].")
	}
	n := big.NewRat(int64(interval.Days), 1)
	n.Mul(n, big.NewRat(datetime.MicrosPerDay, 1)).Add(n, big.NewRat(interval.Micros, 1))
	return n.Mul(n, big.NewRat(int64(time.Microsecond), 1)), nil
}

func (d *Duration) invalid(problem string) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidParameterValue, "duration %s %s", Format(d), problem).At(d.Pos())
}
