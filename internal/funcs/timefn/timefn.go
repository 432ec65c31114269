// Package timefn holds the operators, casts and functions of dates, times,
// timestamps and intervals. The calendar itself is package datetime's; this
// one gives it SQL names, and decides which calls get a vector loop. It is not API.
package timefn

import (
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
)

// Register adds the package's functions to r.
func Register(r *funcs.Registry) {
	registerCasts(r)
	registerDateArithmetic(r)
	registerIntervalArithmetic(r)
	for _, t := range []types.Type{types.Timestamp, types.TimestampTZ} {
		registerTimestampArithmetic(r, t)
		registerRounding(r, t)
		registerSeries(r, t)
	}
	registerExtraction(r)
	registerConstruction(r)
	registerClock(r)
	registerTemplates(r)
	registerOverlaps(r)
}

// volatility returns that of a function which reads the calendar of a type.
func volatility(t types.Type) funcs.Volatility {
	if t.Kind == types.KindTimestampTZ {
		return funcs.Zoned
	}
	return funcs.Immutable
}

// calendar returns the zone in which values of a type have their dates: the
// session's for a timestamptz, and otherwise nil.
func calendar(s *funcs.Site, t types.Type) *datetime.Zone {
	if t.Kind != types.KindTimestampTZ {
		return nil
	}
	if z := datetime.FromLocation(s.Env.Location()); z != nil {
		return z
	}
	return datetime.UTC
}

// inCalendar returns the code that choose gives for a type's calendar.
func inCalendar(t types.Type, choose func(*datetime.Zone) funcs.Impl) funcs.Impl {
	return funcs.Prepare(func(s *funcs.Site) funcs.Impl { return choose(calendar(s, t)) })
}

func interval(b []byte) datetime.Interval { return datetime.DecodeInterval(b) }

// intervalResult adapts a function that computes an interval for row i.
func intervalResult(f func(c *funcs.Call, i int) (datetime.Interval, error)) funcs.Impl {
	return funcs.AppendEach(func(c *funcs.Call, dst []byte, i int) ([]byte, error) {
		iv, err := f(c, i)
		return iv.Encode(dst), err
	})
}

// remembered returns f with a memory of its last argument, which is nearly
// always the same from row to row. Each call site needs its own.
func remembered[T any](f func([]byte) (T, error)) func([]byte) (T, error) {
	var (
		known  bool
		last   []byte
		result T
		err    error
	)
	return func(arg []byte) (T, error) {
		if !known || string(arg) != string(last) {
			result, err = f(arg)
			known, last = true, append(last[:0], arg...)
		}
		return result, err
	}
}
