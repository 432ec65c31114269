// Package order puts a stream's events in time order. It decides what time an
// event has, whether it is late and when it is released, for streams and files
// alike. It is not API.
package order

import (
	"math"
	"strconv"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/internal/vec"
)

// maxTime bounds times on both sides of the epoch, leaving a day between them
// and vec.Dawn and vec.Never.
const maxTime = math.MaxInt64 - int64(24*time.Hour)

// ErrRange reports a time that the clock cannot count.
var ErrRange = sqlerr.New(sqlerr.DatetimeFieldOverflow, "time is out of range for a stream").
	WithHint("Clocks count nanoseconds, from the year 1678 to 2261. For an integer time, check time_unit.")

// Nanos returns count units in nanoseconds.
func Nanos(count, unit int64) (int64, error) {
	if limit := maxTime / unit; count > limit || count < -limit {
		return 0, ErrRange
	}
	return count * unit, nil
}

// Unit returns the nanoseconds that one of an event-time stream's time column counts.
func Unit(s *catalog.Object) int64 {
	switch t := s.Columns[s.Timing.Column].Type; {
	case t.IsInteger():
		return s.Timing.Unit
	case t.Kind == types.KindDate:
		return int64(24 * time.Hour)
	}
	return int64(time.Microsecond)
}

// AppendTimes appends the time that each value of a stream's time column gives, from
// a row on. If one gives none, it returns the times of those before it, and an error.
func AppendTimes(dst []int64, s *catalog.Object, column *vec.Vector, from int) ([]int64, *sqlerr.Error) {
	unit := Unit(s)
	limit := maxTime / unit
	for i := from; i < column.Len(); i++ {
		count := column.Words[i]
		if count == 0 && column.IsNull(i) {
			return dst, sqlerr.New(sqlerr.NotNullViolation, "null value in time column %q of stream %q",
				s.Columns[s.Timing.Column].Name, s.Name)
		}
		if count > limit || count < -limit {
			return dst, ErrRange.WithDetail("Column %q of stream %q is %s.", s.Columns[s.Timing.Column].Name,
				s.Name, types.AppendText(nil, column.Type, column.Value(i), time.UTC))
		}
		dst = append(dst, count*unit)
	}
	return dst, nil
}

// Earlier returns the time d before t, or vec.Dawn if there is none.
func Earlier(t, d int64) int64 {
	if t < vec.Dawn+d {
		return vec.Dawn
	}
	return t - d
}

// Later returns the time d after t, or the last one that the clock can count.
func Later(t, d int64) int64 {
	if t > maxTime-d {
		return maxTime
	}
	return t + d
}

// FormatTime writes a time of an event-time stream as its time column would.
func FormatTime(s *catalog.Object, t int64) string {
	count := types.IntValue(datetime.FloorDiv(t, Unit(s)))
	return string(types.AppendText(nil, s.Columns[s.Timing.Column].Type, count, time.UTC))
}

var units = []struct {
	name   string
	length time.Duration
}{
	{"day", 24 * time.Hour}, {"hour", time.Hour}, {"minute", time.Minute}, {"second", time.Second},
	{"millisecond", time.Millisecond}, {"microsecond", time.Microsecond}, {"nanosecond", time.Nanosecond},
}

// FormatDuration writes a duration exactly, as an option would give it.
func FormatDuration(d int64) string {
	for _, u := range units {
		switch n := d / int64(u.length); {
		case n == 0 || d%int64(u.length) != 0:
		case n == 1:
			return "1 " + u.name
		default:
			return strconv.FormatInt(n, 10) + " " + u.name + "s"
		}
	}
	return "0"
}
