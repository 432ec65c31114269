package timefn

import (
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
)

func registerRounding(r *funcs.Registry, t types.Type) {
	r.Func("date_trunc", funcs.Args{types.Text, t}, t, funcs.Prepare(truncate)).Is(volatility(t))
	r.Func("date_bin", funcs.Args{types.Interval, t, t}, t, funcs.Prepare(bin))
	if t == types.TimestampTZ {
		r.Func("date_trunc", funcs.Args{types.Text, t, types.Text}, t, funcs.Prepare(truncateInZone))
		r.Func("date_trunc", funcs.Args{types.Text, types.Interval}, types.Interval, intervalResult(truncateInterval))
	}
}

func truncateTo(unit func([]byte) (datetime.Unit, error), name []byte, ts int64, z *datetime.Zone) (int64, error) {
	u, err := unit(name)
	if err != nil && datetime.IsFinite(ts) {
		return 0, err
	}
	return datetime.Trunc(ts, u, z)
}

func truncate(s *funcs.Site) funcs.Impl {
	z, unit := calendar(s, s.Result), remembered(datetime.ParseUnit)
	general := funcs.TryN(func(_ *funcs.Call, args []types.Value) (int64, error) {
		return truncateTo(unit, args[0].Bytes, args[1].Word, z)
	})
	name, constant := s.Const(0)
	if offset, fixed := z.Fixed(); constant && fixed {
		if u, err := unit(name.Bytes); err == nil && u.Micros() != 0 {
			return withLoop(general, 1, binLoop(u.Micros(), -offset))
		}
	}
	return general
}

func truncateInZone(*funcs.Site) funcs.Impl {
	unit, zone := remembered(datetime.ParseUnit), remembered(datetime.ZoneOf)
	return funcs.Try3(func(_ *funcs.Call, name []byte, ts int64, zoneName []byte) (int64, error) {
		z, err := zone(zoneName)
		if err != nil && datetime.IsFinite(ts) {
			return 0, err
		}
		return truncateTo(unit, name, ts, z.Region())
	})
}

func truncateInterval(c *funcs.Call, i int) (datetime.Interval, error) {
	u, err := datetime.ParseUnit(c.In[0].Bytes(i))
	if err != nil {
		return datetime.Interval{}, err
	}
	return interval(c.In[1].Bytes(i)).Trunc(u)
}

func bin(s *funcs.Site) funcs.Impl {
	general := funcs.TryN(func(_ *funcs.Call, args []types.Value) (int64, error) {
		return datetime.Bin(interval(args[0].Bytes), args[1].Word, args[2].Word)
	})
	stride, constantStride := s.Const(0)
	origin, constantOrigin := s.Const(2)
	if constantStride && constantOrigin && datetime.IsFinite(origin.Word) {
		if size, err := datetime.Stride(interval(stride.Bytes)); err == nil && ordinary(size) {
			return withLoop(general, 1, binLoop(size, origin.Word%size))
		}
	}
	return general
}
