package core

import (
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
)

// Negation, and the tests that never give null.
var (
	Not       = funcs.Intrinsic(strict(funcs.FormOperator, "NOT", funcs.Vectorized(not).Safe()))
	IsNull    = funcs.Intrinsic(onNull(funcs.FormPostfix, "IS NULL", nullTest(true)))
	IsNotNull = funcs.Intrinsic(onNull(funcs.FormPostfix, "IS NOT NULL", nullTest(false)))
	IsTrue    = funcs.Intrinsic(onNull(funcs.FormPostfix, "IS TRUE", funcs.Vectorized(isTrue).Safe()))
	IsFalse   = funcs.Intrinsic(onNull(funcs.FormPostfix, "IS FALSE", funcs.Vectorized(isFalse).Safe()))
)

func not(c *funcs.Call) {
	out := c.Out.Words
	for i, w := range c.In[0].Words[:len(out)] {
		out[i] = w ^ 1
	}
}

func isTrue(c *funcs.Call) { copy(c.Out.Words, c.In[0].Words) }

func isFalse(c *funcs.Call) {
	in := c.In[0]
	for i := range c.Out.Words {
		c.Out.Words[i] = in.Words[i] ^ 1 ^ funcs.Bit(in.IsNull(i))
	}
}

func nullTest(null bool) funcs.Impl {
	return cheap(func(s *funcs.Site) funcs.Kernel {
		if s.Args[0].Kind == types.KindRecord && !s.Args[0].Array {
			return funcs.Pure1(func(v types.Value) bool { return fieldsAre(null, v) }).Bind(s)
		}
		return func(c *funcs.Call) {
			in, out := c.In[0], c.Out.Words
			for i := range out {
				out[i] = funcs.Bit(in.IsNull(i) == null)
			}
		}
	})
}

// fieldsAre reports whether all of a record's fields are null, or all are not.
func fieldsAre(null bool, record types.Value) bool {
	if record.Null {
		return null
	}
	for _, v := range types.Fields(record.Bytes) {
		if v.Null != null {
			return false
		}
	}
	return true
}

func registerNullCounts(r *funcs.Registry) {
	counting := func(null bool) funcs.Impl {
		return funcs.Each(func(c *funcs.Call, i int) (n int64, _ error) {
			for _, in := range c.In {
				n += funcs.Bit(in.IsNull(i) == null)
			}
			return n, nil
		}).Safe()
	}
	r.Func("num_nulls", funcs.Args{funcs.Any}, types.Int4, counting(true)).Variadic().OnNull()
	r.Func("num_nonnulls", funcs.Args{funcs.Any}, types.Int4, counting(false)).Variadic().OnNull()
}
