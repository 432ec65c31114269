package timefn

import (
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
)

func registerConstruction(r *funcs.Registry) {
	n, zero := types.Int4, types.Value{}
	r.Func("make_date", funcs.Args{n, n, n}, types.Date, funcs.TryN(makeDate)).Named("year", "month", "day")
	r.Func("make_time", funcs.Args{n, n, types.Float8}, types.Time, funcs.TryN(makeTime)).Named("hour", "min", "sec")
	r.Func("make_interval", funcs.Args{n, n, n, n, n, n, types.Float8}, types.Interval, funcs.AppendN(makeInterval)).
		Named("years", "months", "weeks", "days", "hours", "mins", "secs").Defaults(zero, zero, zero, zero, zero, zero, zero)

	args := funcs.Args{n, n, n, n, n, types.Float8, types.Text}
	names := []string{"year", "month", "mday", "hour", "min", "sec", "timezone"}
	r.Func("make_timestamp", args[:6], types.Timestamp, funcs.Prepare(makeTimestamp)).Named(names[:6]...)
	r.Func("make_timestamptz", args[:6], types.TimestampTZ, funcs.Prepare(makeTimestamp)).Named(names[:6]...).Is(funcs.Zoned)
	r.Func("make_timestamptz", args, types.TimestampTZ, funcs.Prepare(makeTimestamp)).Named(names...)

	r.Func("to_timestamp", funcs.Args{types.Float8}, types.TimestampTZ,
		funcs.Try1(func(_ *funcs.Call, seconds float64) (int64, error) { return datetime.FromUnix(seconds) }))
}

func makeDate(_ *funcs.Call, a []types.Value) (int64, error) {
	return datetime.MakeDate(int(a[0].Word), int(a[1].Word), int(a[2].Word))
}

func makeTime(_ *funcs.Call, a []types.Value) (int64, error) {
	return datetime.MakeTime(a[0].Word, a[1].Word, a[2].Float())
}

func makeInterval(_ *funcs.Call, dst []byte, a []types.Value) ([]byte, error) {
	iv, err := datetime.MakeInterval(a[0].Word, a[1].Word, a[2].Word, a[3].Word, a[4].Word, a[5].Word, a[6].Float())
	return iv.Encode(dst), err
}

func makeTimestamp(s *funcs.Site) funcs.Impl {
	z, zone := calendar(s, s.Result), remembered(datetime.ZoneOrOffset)
	return funcs.TryN(func(c *funcs.Call, args []types.Value) (int64, error) {
		days, err := makeDate(c, args)
		if err != nil {
			return 0, err
		}
		micros, err := makeTime(c, args[3:])
		if err == nil && len(args) > 6 {
			z, err = zone(args[6].Bytes)
		}
		if err != nil {
			return 0, err
		}
		return datetime.At(days, micros, z)
	})
}
