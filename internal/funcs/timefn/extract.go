package timefn

import (
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
)

func registerExtraction(r *funcs.Registry) {
	for _, t := range []types.Type{types.Date, types.Time, types.Timestamp, types.TimestampTZ, types.Interval} {
		r.Func("extract", funcs.Args{types.Text, t}, types.Numeric, funcs.Prepare(extract)).Is(volatility(t))
		r.Func("date_part", funcs.Args{types.Text, t}, types.Float8, funcs.Prepare(datePart)).Is(volatility(t))
	}
	for _, t := range []types.Type{types.Date, types.Timestamp, types.TimestampTZ} {
		r.Func("isfinite", funcs.Args{t}, types.Bool, funcs.Pure1(datetime.IsFinite))
	}
	r.Func("isfinite", funcs.Args{types.Interval}, types.Bool, funcs.Pure1(func([]byte) bool { return true }))
}

func extract(s *funcs.Site) funcs.Impl {
	e := newExtractor(s)
	return funcs.Each(func(c *funcs.Call, i int) (int64, error) {
		q, err := e.row(c, i)
		if err != nil {
			return 0, err
		}
		d := q.Decimal()
		if word, ok := d.Word(); ok {
			return word, nil
		}
		c.Buf = d.Append(c.Buf[:0])
		return c.Out.Store(c.Buf), nil
	})
}

func datePart(s *funcs.Site) funcs.Impl {
	e := newExtractor(s)
	e.dateHasTime = true
	return funcs.Each(func(c *funcs.Call, i int) (float64, error) {
		q, err := e.row(c, i)
		return q.Float(), err
	})
}

// extractor reads fields at one call site.
type extractor struct {
	kind types.Kind
	zone *datetime.Zone
	// unit is zero unless its name is a constant that is known.
	unit datetime.Unit
	// dateHasTime takes a date as its midnight, as date_part does and extract does not.
	dateHasTime bool
}

func newExtractor(s *funcs.Site) *extractor {
	e := &extractor{kind: s.Args[1].Kind, zone: calendar(s, s.Args[1])}
	if name, ok := s.Const(0); ok {
		if u, err := datetime.ParseUnit(name.Bytes); err == nil {
			e.unit = u
			s.TakeConst(0)
		}
	}
	return e
}

func (e *extractor) row(c *funcs.Call, i int) (q datetime.Quantity, err error) {
	u, w := e.unit, c.In[1].Words[i]
	widened := e.kind == types.KindDate && e.dateHasTime
	if widened {
		if w, err = datetime.At(w, 0, nil); err != nil {
			return q, err
		}
	}
	if u == 0 {
		if u, err = datetime.ParseUnit(c.In[0].Bytes(i)); err != nil {
			return q, err
		}
	}
	switch {
	case e.kind == types.KindTimestamp || widened:
		q, err = datetime.ExtractTimestamp(w, u)
	case e.kind == types.KindTimestampTZ:
		q = datetime.ExtractTimestampTZ(w, u, e.zone)
	case e.kind == types.KindInterval:
		q, err = interval(c.In[1].Bytes(i)).Extract(u)
	case e.kind == types.KindTime:
		q, err = datetime.ExtractTime(w, u)
	default:
		q, err = datetime.ExtractDate(w, u)
	}
	if q.Null {
		return q, funcs.ErrNull
	}
	return q, err
}
