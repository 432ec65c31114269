package timefn

import (
	"cmp"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/internal/vec"
)

func registerSeries(r *funcs.Registry, t types.Type) {
	r.Set("generate_series", funcs.Args{t, t, types.Interval}, t, func(s *funcs.Site) funcs.Generator {
		return &series{zone: calendar(s, t)}
	}).Is(volatility(t))
}

// series adds its step again and again, so months drift as they do in
// PostgreSQL: January 31 is followed by February 28, and then March 28.
type series struct {
	zone       *datetime.Zone
	next, stop int64
	step       datetime.Interval
	direction  int
}

func (s *series) Start(args []types.Value) error {
	s.next, s.stop, s.step = args[0].Word, args[1].Word, interval(args[2].Bytes)
	switch s.direction = s.step.Compare(datetime.Interval{}); {
	case s.direction == 0:
		return sqlerr.New(sqlerr.InvalidParameterValue, "step size cannot equal zero")
	case !datetime.IsFinite(s.next) && !s.done():
		return sqlerr.New(sqlerr.InvalidParameterValue, "start value cannot be infinity")
	}
	return nil
}

func (s *series) done() bool { return cmp.Compare(s.next, s.stop) == s.direction }

func (s *series) Next(out *vec.Chunk, limit int) (more bool, err error) {
	for ; limit > 0 && !s.done(); limit-- {
		out.Append(types.IntValue(s.next))
		if s.next, err = datetime.AddInterval(s.next, s.step, s.zone); err != nil {
			return false, err
		}
	}
	return !s.done(), nil
}
