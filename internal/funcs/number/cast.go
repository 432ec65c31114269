package number

import (
	"math"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/numeric"
)

func registerCasts(r *funcs.Registry) {
	for _, t := range integers {
		r.Cast(t, types.Numeric, funcs.Implicit, funcs.Vectorized(integersToNumeric).Safe())
		r.Cast(types.Numeric, t, funcs.Assignment, funcs.Each(numericToInteger))
	}
	r.Cast(types.Float4, types.Numeric, funcs.Assignment, yielding(func(c *funcs.Call, i int) (decimal, error) {
		return numeric.FromFloat32(float32(c.In[0].Floats()[i])), nil
	}).Safe())
	r.Cast(types.Float8, types.Numeric, funcs.Assignment, yielding(func(c *funcs.Call, i int) (decimal, error) {
		return numeric.FromFloat64(c.In[0].Floats()[i]), nil
	}).Safe())
	r.Cast(types.Numeric, types.Float4, funcs.Implicit, toFloat(func(d decimal) float64 { return float64(d.Float32()) }))
	r.Cast(types.Numeric, types.Float8, funcs.Implicit, toFloat(decimal.Float64))
}

func integersToNumeric(c *funcs.Call) {
	out := c.Out.Words
	for i, n := range c.In[0].Words[:len(out)] {
		var ok bool
		if out[i], ok = numeric.SmallWord(n, 0); !ok {
			c.Buf = numeric.FromInt64(n).Append(c.Buf[:0])
			c.SetBytes(i, c.Buf)
		}
	}
}

func numericToInteger(c *funcs.Call, i int) (int64, error) {
	d := argument(c, 0, i)
	switch n, ok := d.Int64(); {
	case ok && max(n, ^n) <= greatest(c.Result):
		return n, nil
	case d.IsNaN():
		return 0, sqlerr.New(sqlerr.FeatureNotSupported, "cannot convert NaN to %s", c.Result)
	case d.IsInf():
		return 0, sqlerr.New(sqlerr.FeatureNotSupported, "cannot convert infinity to %s", c.Result)
	}
	return 0, outOfRange(c.Result)
}

func toFloat(nearest func(decimal) float64) funcs.Impl {
	return funcs.Each(func(c *funcs.Call, i int) (float64, error) {
		d := argument(c, 0, i)
		f := nearest(d)
		if f == 0 && !d.IsZero() || math.IsInf(f, 0) && d.IsFinite() {
			return 0, sqlerr.New(sqlerr.NumericValueOutOfRange, `"%s" is out of range for type %s`, d, c.Result)
		}
		return f, nil
	})
}
