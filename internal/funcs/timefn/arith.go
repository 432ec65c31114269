package timefn

import (
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
)

// commutative adds an operator with its operands in both orders. code is told
// the position of the operand of type a; the other is at 1 - k.
func commutative(r *funcs.Registry, symbol string, a, b, result types.Type, code func(k int) funcs.Impl) {
	r.Operator(symbol, a, b, result, code(0)).Is(volatility(result))
	r.Operator(symbol, b, a, result, code(1)).Is(volatility(result))
}

// registerShifts adds t + other, other + t and t - other.
func registerShifts(r *funcs.Registry, t, other, result types.Type, code func(k int, sign int64) funcs.Impl) {
	commutative(r, "+", t, other, result, func(k int) funcs.Impl { return code(k, 1) })
	r.Operator("-", t, other, result, code(0, -1)).Is(volatility(result))
}

func registerDateArithmetic(r *funcs.Registry) {
	registerShifts(r, types.Date, types.Int4, types.Date, shiftDate)
	registerShifts(r, types.Date, types.Interval, types.Timestamp, shiftMidnight)
	registerShifts(r, types.Time, types.Interval, types.Time, shiftTime)
	commutative(r, "+", types.Date, types.Time, types.Timestamp, func(k int) funcs.Impl {
		return funcs.Each(func(c *funcs.Call, i int) (int64, error) {
			return datetime.At(c.In[k].Words[i], c.In[1-k].Words[i], nil)
		})
	})
	r.Operator("-", types.Date, types.Date, types.Int4, funcs.Try2(subtractDates))
	r.Operator("-", types.Time, types.Time, types.Interval, intervalResult(func(c *funcs.Call, i int) (datetime.Interval, error) {
		return datetime.Interval{Micros: c.In[0].Words[i] - c.In[1].Words[i]}, nil
	}).Safe())
}

func shiftDate(k int, sign int64) funcs.Impl {
	return funcs.Each(func(c *funcs.Call, i int) (int64, error) {
		days := c.In[k].Words[i]
		if datetime.IsFinite(days) {
			days += sign * c.In[1-k].Words[i]
		}
		return days, datetime.CheckDate(days)
	})
}

func subtractDates(_ *funcs.Call, a, b int64) (int64, error) {
	if !datetime.IsFinite(a) || !datetime.IsFinite(b) {
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "cannot subtract infinite dates")
	}
	return a - b, nil
}

func shiftTime(k int, sign int64) funcs.Impl {
	return funcs.Each(func(c *funcs.Call, i int) (int64, error) {
		by := interval(c.In[1-k].Bytes(i)).Micros % datetime.MicrosPerDay
		return datetime.FloorMod(c.In[k].Words[i]+sign*by, datetime.MicrosPerDay), nil
	}).Safe()
}

func move(ts int64, iv datetime.Interval, sign int64, z *datetime.Zone) (int64, error) {
	if sign < 0 {
		return datetime.SubInterval(ts, iv, z)
	}
	return datetime.AddInterval(ts, iv, z)
}

func shiftMidnight(k int, sign int64) funcs.Impl {
	return funcs.Each(func(c *funcs.Call, i int) (int64, error) {
		ts, err := datetime.At(c.In[k].Words[i], 0, nil)
		if err != nil {
			return 0, err
		}
		return move(ts, interval(c.In[1-k].Bytes(i)), sign, nil)
	})
}

func shiftTimestamp(k int, sign int64) funcs.Impl {
	return funcs.Prepare(func(s *funcs.Site) funcs.Impl {
		z := calendar(s, s.Result)
		general := funcs.TryN(func(_ *funcs.Call, args []types.Value) (int64, error) {
			return move(args[k].Word, interval(args[1-k].Bytes), sign, z)
		})
		if v, ok := s.Const(1 - k); ok {
			if micros, ok := fixedLength(interval(v.Bytes), z); ok {
				return withLoop(general, k, shiftLoop(sign*micros))
			}
		}
		return general
	})
}

// fixedLength returns an interval's length if that is ordinary, and the same
// on every date of a zone.
func fixedLength(iv datetime.Interval, z *datetime.Zone) (micros int64, ok bool) {
	const mostDays = 1 << ordinaryBits / datetime.MicrosPerDay
	_, fixed := z.Fixed()
	days := int64(iv.Days)
	ok = iv.Months == 0 && (days == 0 || fixed) && max(days, -days) <= mostDays && ordinary(iv.Micros)
	return days*datetime.MicrosPerDay + iv.Micros, ok
}

func registerTimestampArithmetic(r *funcs.Registry, t types.Type) {
	registerShifts(r, t, types.Interval, t, shiftTimestamp)
	r.Operator("-", t, t, types.Interval, funcs.Vectorized(subtractTimestamps))
	r.Func("age", funcs.Args{t, t}, types.Interval, inCalendar(t, func(z *datetime.Zone) funcs.Impl {
		return intervalResult(func(c *funcs.Call, i int) (datetime.Interval, error) {
			return datetime.Age(c.In[0].Words[i], c.In[1].Words[i], z)
		})
	})).Is(volatility(t))
}

func registerIntervalArithmetic(r *funcs.Registry) {
	iv := types.Interval
	r.Operator("+", iv, iv, iv, binaryInterval(datetime.Interval.Add))
	r.Operator("-", iv, iv, iv, binaryInterval(datetime.Interval.Sub))
	r.Prefix("-", iv, iv, unaryInterval(datetime.Interval.Neg))
	commutative(r, "*", iv, types.Float8, iv, func(k int) funcs.Impl { return scaleInterval(k, datetime.Interval.Mul) })
	r.Operator("/", iv, types.Float8, iv, scaleInterval(0, datetime.Interval.Div))
	r.Func("justify_hours", funcs.Args{iv}, iv, unaryInterval(datetime.Interval.JustifyHours))
	r.Func("justify_days", funcs.Args{iv}, iv, unaryInterval(datetime.Interval.JustifyDays))
	r.Func("justify_interval", funcs.Args{iv}, iv, unaryInterval(datetime.Interval.Justify))
}

func unaryInterval(f func(datetime.Interval) (datetime.Interval, error)) funcs.Impl {
	return intervalResult(func(c *funcs.Call, i int) (datetime.Interval, error) { return f(interval(c.In[0].Bytes(i))) })
}

func binaryInterval(f func(a, b datetime.Interval) (datetime.Interval, error)) funcs.Impl {
	return intervalResult(func(c *funcs.Call, i int) (datetime.Interval, error) {
		return f(interval(c.In[0].Bytes(i)), interval(c.In[1].Bytes(i)))
	})
}

func scaleInterval(k int, f func(datetime.Interval, float64) (datetime.Interval, error)) funcs.Impl {
	return intervalResult(func(c *funcs.Call, i int) (datetime.Interval, error) {
		return f(interval(c.In[k].Bytes(i)), c.In[1-k].Floats()[i])
	})
}
