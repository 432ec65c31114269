package timefn

import (
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
)

func registerOverlaps(r *funcs.Registry) {
	for _, t := range []types.Type{types.Time, types.Timestamp, types.TimestampTZ} {
		for _, firstEnd := range []types.Type{t, types.Interval} {
			for _, secondEnd := range []types.Type{t, types.Interval} {
				r.Func("overlaps", funcs.Args{t, firstEnd, t, secondEnd}, types.Bool, inCalendar(t, overlaps)).
					OnNull().Is(volatility(t))
			}
		}
	}
}

// period has its ends in order. If only one is known, that is its start.
type period struct{ start, end types.Value }

func newPeriod(ts []types.Type, args []types.Value, z *datetime.Zone) (p period, err error) {
	p = period{args[0], args[1]}
	switch by := interval(p.end.Bytes); {
	case ts[1].Kind != types.KindInterval || p.end.Null:
	case p.start.Null:
		p.end = types.Null
	case ts[0].Kind == types.KindTime:
		p.end.Word = datetime.FloorMod(p.start.Word+by.Micros%datetime.MicrosPerDay, datetime.MicrosPerDay)
	default:
		p.end.Word, err = datetime.AddInterval(p.start.Word, by, z)
	}
	if p.start.Null || !p.end.Null && p.end.Word < p.start.Word {
		p.start, p.end = p.end, p.start
	}
	return p, err
}

func overlaps(z *datetime.Zone) funcs.Impl {
	return funcs.TryN(func(c *funcs.Call, args []types.Value) (bool, error) {
		first, err := newPeriod(c.Args, args, z)
		if err != nil {
			return false, err
		}
		second, err := newPeriod(c.Args[2:], args[2:], z)
		if err != nil {
			return false, err
		}
		if first.start.Word > second.start.Word {
			first, second = second, first
		}
		switch together := first.start.Word == second.start.Word; {
		case first.end.Null || second.start.Null:
			return false, funcs.ErrNull
		case !together && second.start.Word < first.end.Word:
			return true, nil
		case second.end.Null:
			return false, funcs.ErrNull
		default:
			return together, nil
		}
	})
}
