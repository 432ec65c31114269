package timefn

import (
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
)

// registerClock adds the functions that tell the time. All give the server's
// clock as the statement found it, and all are Stable, which keeps them out of
// continuous queries.
func registerClock(r *funcs.Registry) {
	for _, name := range []string{"now", "transaction_timestamp", "statement_timestamp", "clock_timestamp"} {
		r.Func(name, nil, types.TimestampTZ, funcs.Prepare(now)).Is(funcs.Stable)
	}
	r.Func("current_date", nil, types.Date, funcs.Prepare(now)).Is(funcs.Stable)
	for _, precision := range []funcs.Args{nil, {types.Int4}} {
		r.Func("current_timestamp", precision, types.TimestampTZ, funcs.Prepare(now)).Is(funcs.Stable)
		r.Func("localtimestamp", precision, types.Timestamp, funcs.Prepare(now)).Is(funcs.Stable)
		r.Func("localtime", precision, types.Time, funcs.Prepare(now)).Is(funcs.Stable)
		r.Func("current_time", precision, types.Time, funcs.Try0(func(*funcs.Call) (int64, error) {
			return 0, sqlerr.Unsupported("time with time zone", "Use LOCALTIME or CURRENT_TIMESTAMP.")
		})).Is(funcs.Stable)
	}
	for _, t := range []types.Type{types.Timestamp, types.TimestampTZ} {
		r.Func("age", funcs.Args{t}, types.Interval, funcs.Prepare(ageToday)).Is(funcs.Stable)
	}
}

// now gives the time as the site's result type, to a precision if there is one.
func now(s *funcs.Site) funcs.Impl {
	z := calendar(s, types.TimestampTZ)
	return funcs.TryN(func(c *funcs.Call, args []types.Value) (int64, error) {
		ts := c.Env.Now
		if len(args) > 0 {
			ts = datetime.RoundTimestamp(ts, int(args[0].Word))
		}
		days, micros := datetime.Split(z.ToLocal(ts))
		switch c.Result.Kind {
		case types.KindDate:
			return days, nil
		case types.KindTime:
			return micros, nil
		case types.KindTimestamp:
			return z.ToLocal(ts), nil
		}
		return ts, nil
	})
}

func ageToday(s *funcs.Site) funcs.Impl {
	session, z := calendar(s, types.TimestampTZ), calendar(s, s.Args[0])
	return intervalResult(func(c *funcs.Call, i int) (datetime.Interval, error) {
		today, err := datetime.At(datetime.DateOf(session.ToLocal(c.Env.Now)), 0, z)
		if err != nil {
			return datetime.Interval{}, err
		}
		return datetime.Age(today, c.In[0].Words[i], z)
	})
}
