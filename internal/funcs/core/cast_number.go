package core

import (
	"math"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

var errOIDRange = sqlerr.New(sqlerr.NumericValueOutOfRange, "OID out of range")

func registerNumberCasts(r *funcs.Registry) {
	for i, t := range integers {
		for _, wider := range integers[i+1:] {
			r.Cast(t.Type, wider.Type, funcs.Implicit, funcs.Relabel)
			r.Cast(wider.Type, t.Type, funcs.Assignment, funcs.Vectorized(t.narrow))
		}
		r.Cast(t.Type, types.Float4, funcs.Implicit, funcs.Pure1(func(n int64) float64 { return float64(float32(n)) }))
		r.Cast(t.Type, types.Float8, funcs.Implicit, funcs.Vectorized(integerToDouble).Safe())
		for _, f := range floats {
			r.Cast(f, t.Type, funcs.Assignment, funcs.Vectorized(t.round))
		}
	}
	r.Cast(types.Float4, types.Float8, funcs.Implicit, funcs.Relabel)
	r.Cast(types.Float8, types.Float4, funcs.Assignment, funcs.Try1(doubleToReal))
	r.Cast(types.Bool, types.Int4, funcs.Explicit, funcs.Relabel)
	r.Cast(types.Int4, types.Bool, funcs.Explicit, funcs.Pure1(func(n int64) bool { return n != 0 }))
	r.Cast(types.Byte, types.Int4, funcs.Explicit, funcs.Pure1(byteToInteger))
	r.Cast(types.Int4, types.Byte, funcs.Explicit, funcs.Append1(integerToByte))
	registerOIDCasts(r)
	r.Cast(types.RegProc, types.RegProcedure, funcs.Implicit, funcs.Relabel)
	r.Cast(types.RegProcedure, types.RegProc, funcs.Implicit, funcs.Relabel)
}

func registerOIDCasts(r *funcs.Registry) {
	unsigned := funcs.Pure1(func(n int64) int64 { return int64(uint32(n)) })
	for _, t := range []types.Type{
		types.OID, types.RegClass, types.RegType, types.RegProc, types.RegNamespace, types.RegRole, types.RegProcedure, types.RegOperator,
	} {
		r.Cast(types.Int2, t, funcs.Implicit, unsigned)
		r.Cast(types.Int4, t, funcs.Implicit, unsigned)
		r.Cast(types.Int8, t, funcs.Implicit, funcs.Try1(bigintToOID))
		r.Cast(t, types.Int4, funcs.Assignment, funcs.Pure1(func(n int64) int64 { return int64(int32(n)) }))
		r.Cast(t, types.Int8, funcs.Assignment, funcs.Relabel)
		if t != types.OID {
			r.Cast(t, types.OID, funcs.Implicit, funcs.Relabel)
			r.Cast(types.OID, t, funcs.Implicit, funcs.Relabel)
		}
	}
}

func (t integer) narrow(c *funcs.Call) {
	out := c.Out.Words
	for i, n := range c.In[0].Words[:len(out)] {
		if out[i] = n; t.wrap(n) != n {
			c.Fail(i, t.overflow)
		}
	}
}

func (t integer) round(c *funcs.Call) {
	out, limit := c.Out.Words, math.Ldexp(1, t.bits-1)
	for i, f := range c.In[0].Floats()[:len(out)] {
		if f = math.RoundToEven(f); f >= -limit && f < limit {
			out[i] = int64(f)
		} else {
			c.Fail(i, t.overflow)
		}
	}
}

func integerToDouble(c *funcs.Call) {
	out := c.Out.Floats()
	for i, n := range c.In[0].Words[:len(out)] {
		out[i] = float64(n)
	}
}

func doubleToReal(_ *funcs.Call, f float64) (float64, error) {
	if math.IsNaN(f) {
		return f, nil
	}
	rounded := float64(float32(f))
	return rounded, checkProduct(f, 1, rounded)
}

func bigintToOID(_ *funcs.Call, n int64) (int64, error) {
	if n < 0 || n > math.MaxUint32 {
		return 0, errOIDRange
	}
	return n, nil
}

func byteToInteger(b []byte) int64 {
	if len(b) == 0 {
		return 0
	}
	return int64(int8(b[0]))
}

func integerToByte(_ *funcs.Call, dst []byte, n int64) ([]byte, error) {
	switch {
	case n != int64(int8(n)):
		return nil, sqlerr.New(sqlerr.NumericValueOutOfRange, `"char" out of range`)
	case n == 0:
		return dst, nil
	}
	return append(dst, byte(n)), nil
}
