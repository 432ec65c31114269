package bind

import (
	"math/big"
	"slices"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/planner/plan"
)

// timeConditions is what the condition of a join says of its two streams' times.
type timeConditions struct {
	band plan.Band
	// rest are the conditions that the band does not stand for.
	rest []*expr.Expr
	// ranged is set if an inequality is among those that it comes of.
	ranged bool
}

// maxOffset keeps the ends of a band far from overflow. It is 73 years.
const maxOffset = 1 << 61

// timesOf finds the band of a join among its conditions. With loose it also
// takes columns that trail their stream's time, and widens the band for them.
func (b *binder) timesOf(n *plan.StreamJoin, conds []*expr.Expr, loose bool) timeConditions {
	t := timeConditions{band: plan.Band{Low: plan.NoLow, High: plan.NoHigh, Grain: 1}}
	for _, cond := range conds {
		d, ok := b.difference(n, cond)
		if exact := d.lags == [2]int64{}; !ok || !exact {
			if t.rest = append(t.rest, cond); !ok || !loose {
				continue
			}
		}
		// The condition now reads: right time - left time, compared with offset.
		comparison, offset := cond.Comparison(), -d.offset.Int64()
		if d.counts[1] < 0 {
			comparison, offset = comparison.Commute(), -offset
		}
		low, high := offset-roundUp(d.lags[0], d.unit), offset+roundUp(d.lags[1], d.unit)
		switch comparison {
		case expr.Gt:
			low += d.unit
		case expr.Lt:
			high -= d.unit
		default:
		}
		if comparison != expr.Lt && comparison != expr.Le {
			t.band.Low = max(t.band.Low, low)
		}
		if comparison != expr.Gt && comparison != expr.Ge {
			t.band.High = min(t.band.High, high)
		}
		if t.ranged = t.ranged || comparison != expr.Eq; d.stamps && (b.finerThanMicros(n.Left) || b.finerThanMicros(n.Right)) {
			t.band.Grain = d.unit
		}
	}
	return t
}

func roundUp(n, unit int64) int64 { return (n + unit - 1) / unit * unit }

// finerThanMicros reports whether a stream's times may have digits that a
// timestamp cuts off.
func (b *binder) finerThanMicros(stream plan.Node) bool {
	found := false
	plan.Walk(stream, func(n plan.Node) bool {
		switch n := n.(type) {
		case *plan.ToStream:
			found = found || !plan.AppendOnly(n.Input)
		case *plan.Scan:
			if o := n.Object; o.Kind == catalog.Stream && o.Query != nil {
				aside := newBinder(b.opts)
				aside.continuous = true
				r := aside.view(o, columnNames(o), 0)
				found = found || !r.isStream() || aside.finerThanMicros(r.node)
			} else if o.Timing != nil && !n.Aside {
				found = found || o.Timing.Column < 0 || o.Columns[o.Timing.Column].Type.IsInteger() && o.Timing.Unit == 1
			}
		}
		return !found
	})
	return found
}

// timeSum is a sum of the times of a join's two sides, each so many times over,
// and of constants.
type timeSum struct {
	*binder
	sides  []plan.Node
	counts [2]int
	lags   [2]int64
	// offset counts units until the sum is complete, and then nanoseconds.
	offset *big.Int
	unit   int64
	// stamps is set if the times are not integers.
	stamps bool
}

// difference returns the first operand of a comparison less the second, if that
// is one stream's time less the other's, plus a constant.
func (b *binder) difference(n *plan.StreamJoin, cond *expr.Expr) (*timeSum, bool) {
	s := &timeSum{binder: b, sides: plan.InputsOf(n), offset: new(big.Int)}
	if !slices.Contains([]expr.Comparison{expr.Eq, expr.Lt, expr.Le, expr.Gt, expr.Ge}, cond.Comparison()) ||
		!s.add(cond.Args[0], 1) || !s.add(cond.Args[1], -1) {
		return s, false
	}
	s.offset.Mul(s.offset, big.NewInt(s.unit))
	return s, s.counts[0]*s.counts[1] == -1 && s.offset.CmpAbs(big.NewInt(maxOffset)) < 0
}

// add adds e to the sum, or takes it away, and reports whether it could.
func (s *timeSum) add(e *expr.Expr, sign int) bool {
	if !e.Contains(expr.OpColumn) {
		return s.addConstant(e, sign, e.Type)
	}
	for side, n := range s.sides {
		// A window_start is left out: the band would not follow a new RANGE under the join.
		if c := s.clockOf(n, e); c.unit != 0 && c.shift >= 0 {
			s.offset.Add(s.offset, big.NewInt(int64(sign)*c.shift/c.unit))
			same := s.unit == 0 || s.unit == c.unit
			s.counts[side], s.lags[side], s.unit = s.counts[side]+sign, max(s.lags[side], c.lag), c.unit
			s.stamps = !e.Type.IsInteger()
			return same
		}
	}
	switch {
	case e.IsCast():
		return e.Type == types.TimestampTZ && isTime(e.Args[0].Type) && s.inUTC() && s.add(e.Args[0], sign) ||
			widens(e.Args[0].Type, e.Type) && s.add(e.Args[0], sign)
	case !e.IsOperator("+") && !e.IsOperator("-") || e.Args[0].Type == types.Date && e.Args[1].Type == types.Date:
		return false
	}
	for i, arg := range e.Args {
		if i == 1 && e.IsOperator("-") {
			sign = -sign
		}
		if reads := arg.Contains(expr.OpColumn); reads && !s.add(arg, sign) || !reads && !s.addConstant(arg, sign, e.Type) {
			return false
		}
	}
	return true
}

// addConstant is add for a constant that is part of a sum of the given type.
func (s *timeSum) addConstant(e *expr.Expr, sign int, sum types.Type) bool {
	if e.Volatility() > funcs.Zoned || !e.Type.IsInteger() && e.Type.Base() != types.Interval {
		return false
	}
	if s.opts.Describe && e.Contains(expr.OpParam) {
		return true // the plan is not run
	}
	v, err := expr.Evaluate(e, s.opts.Env)
	if err != nil || v.Null {
		return false
	}
	n, day := big.NewInt(v.Word), big.NewInt((24 * time.Hour).Microseconds())
	if sum == types.Date {
		n.Mul(n, day)
	} else if !e.Type.IsInteger() {
		length := datetime.DecodeInterval(v.Bytes)
		if length.Months != 0 || length.Days != 0 && (sum == types.Time || sum == types.TimestampTZ && !s.inUTC()) {
			return false // its length varies
		}
		n.Add(day.Mul(day, big.NewInt(int64(length.Days))), big.NewInt(length.Micros))
	}
	s.offset.Add(s.offset, n.Mul(n, big.NewInt(int64(sign))))
	return true
}

func (b *binder) inUTC() bool {
	zone := b.resolver.Env.Zone
	return zone == nil || zone.String() == time.UTC.String()
}
