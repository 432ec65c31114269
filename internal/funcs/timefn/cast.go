package timefn

import (
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
)

func registerCasts(r *funcs.Registry) {
	for _, t := range []types.Type{types.Timestamp, types.TimestampTZ} {
		r.Cast(types.Date, t, funcs.Implicit, inCalendar(t, midnight)).Is(volatility(t))
		r.Cast(t, types.Date, funcs.Assignment, inCalendar(t, dateOf).Safe()).Is(volatility(t))
		r.Cast(t, types.Time, funcs.Assignment, inCalendar(t, timeOf).Safe()).Is(volatility(t))
		r.Func("date", funcs.Args{t}, types.Date, inCalendar(t, dateOf).Safe()).Is(volatility(t))
	}
	registerZoneShift(r, types.Timestamp, types.TimestampTZ, funcs.Implicit, (*datetime.Zone).ToUTC)
	registerZoneShift(r, types.TimestampTZ, types.Timestamp, funcs.Assignment, (*datetime.Zone).ToLocal)
	r.Cast(types.Time, types.Interval, funcs.Implicit, intervalResult(func(c *funcs.Call, i int) (datetime.Interval, error) {
		return datetime.Interval{Micros: c.In[0].Words[i]}, nil
	}).Safe())
	r.Cast(types.Interval, types.Time, funcs.Assignment, funcs.Pure1(func(iv []byte) int64 {
		return datetime.FloorMod(interval(iv).Micros, datetime.MicrosPerDay)
	}))
}

func midnight(z *datetime.Zone) funcs.Impl {
	return funcs.Try1(func(_ *funcs.Call, days int64) (int64, error) { return datetime.At(days, 0, z) })
}

var comparedDates = map[types.Type]*funcs.Func{types.Timestamp: comparedDate(types.Timestamp), types.TimestampTZ: comparedDate(types.TimestampTZ)}

// ComparedDate returns the cast of a date that is compared with a t, or nil if t is no
// timestamp. It cannot fail: a date past the last timestamp sorts before infinity.
func ComparedDate(t types.Type) *funcs.Func { return comparedDates[t] }

func comparedDate(t types.Type) *funcs.Func {
	impl := inCalendar(t, func(z *datetime.Zone) funcs.Impl {
		return funcs.Pure1(func(days int64) int64 {
			ts, err := datetime.At(days, 0, z)
			switch {
			case err == nil:
				return ts
			case days < 0:
				return datetime.MinTimestamp - 1
			}
			return datetime.EndTimestamp
		})
	})
	signature := funcs.Signature{Name: "date compared as " + t.Name(), Args: funcs.Args{types.Date}, Result: t}
	return funcs.Intrinsic(&funcs.Func{Signature: signature, Impl: impl.Safe(), Form: funcs.FormCast, Volatility: volatility(t)})
}

func dateOf(z *datetime.Zone) funcs.Impl {
	general := funcs.Pure1(func(ts int64) int64 { return datetime.DateOf(z.ToLocal(ts)) })
	if offset, ok := z.Fixed(); ok {
		return withLoop(general, 0, dateLoop(offset))
	}
	return general
}

func timeOf(z *datetime.Zone) funcs.Impl {
	general := funcs.Try1(func(_ *funcs.Call, ts int64) (int64, error) {
		if !datetime.IsFinite(ts) {
			return 0, funcs.ErrNull
		}
		return datetime.FloorMod(z.ToLocal(ts), datetime.MicrosPerDay), nil
	})
	if offset, ok := z.Fixed(); ok {
		return withLoop(general, 0, timeLoop(offset))
	}
	return general
}

// registerZoneShift adds the cast between the two kinds of timestamp, and AT
// TIME ZONE, which does the same in a zone that it is given.
func registerZoneShift(r *funcs.Registry, from, to types.Type, coercion funcs.Coercion, shift func(*datetime.Zone, int64) int64) {
	checked := func(z *datetime.Zone, ts int64) (int64, error) {
		ts = shift(z, ts)
		return ts, datetime.CheckTimestamp(ts)
	}
	r.Cast(from, to, coercion, inCalendar(types.TimestampTZ, func(z *datetime.Zone) funcs.Impl {
		general := funcs.Try1(func(_ *funcs.Call, ts int64) (int64, error) { return checked(z, ts) })
		if _, ok := z.Fixed(); ok {
			return withLoop(general, 0, shiftLoop(shift(z, 0)))
		}
		return general
	})).Is(funcs.Zoned)

	atTimeZone := func(find func([]byte) (*datetime.Zone, error)) funcs.Impl {
		return funcs.Prepare(func(*funcs.Site) funcs.Impl {
			zone := remembered(find)
			return funcs.Try2(func(_ *funcs.Call, name []byte, ts int64) (int64, error) {
				z, err := zone(name)
				if err != nil && datetime.IsFinite(ts) {
					return 0, err
				}
				return checked(z, ts)
			})
		})
	}
	r.Func("timezone", funcs.Args{types.Text, from}, to, atTimeZone(datetime.ZoneOf))
	r.Func("timezone", funcs.Args{types.Interval, from}, to, atTimeZone(intervalZone))
}

func intervalZone(b []byte) (*datetime.Zone, error) {
	iv := interval(b)
	if iv.Months != 0 || iv.Days != 0 {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue,
			"interval time zone %q must not include months or days", datetime.AppendInterval(nil, iv))
	}
	return datetime.Ahead(iv.Micros / datetime.MicrosPerSecond)
}
