package jsonfn

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/jsonb"
	"github.com/freshet-sql/freshet/internal/types/numeric"
)

func registerCasts(r *funcs.Registry) {
	r.Cast(types.JSONB, types.JSON, funcs.Assignment, funcs.Relabel)
	r.Cast(types.JSON, types.JSONB, funcs.Assignment, funcs.Append1(func(_ *funcs.Call, dst, v []byte) ([]byte, error) {
		return jsonb.Parse(dst, v)
	}))
	for _, t := range []types.Type{types.Bool, types.Int2, types.Int4, types.Int8, types.Float4, types.Float8, types.Numeric} {
		r.Cast(types.JSONB, t, funcs.Explicit, funcs.Try1(toScalar))
	}
}

func toScalar(c *funcs.Call, v []byte) (types.Value, error) {
	t, want := c.Result.Base(), jsonb.Number
	if t == types.Bool {
		want = jsonb.Boolean
	}
	if kind := jsonb.KindOf(v); kind != want {
		return types.Null, invalid("cannot cast jsonb %s to type %s", kind, t).
			WithHint("Take the value with ->>, and cast that text.")
	}
	if !t.IsInteger() {
		c.Buf = slices.Grow(c.Buf[:0], 32) // room for all but a huge numeric
		return types.Parse(c.Buf, t, v, nil)
	}
	d, err := numeric.Parse(v)
	if err != nil {
		return types.Null, err
	}
	unused := 64 - 8*t.Size()
	n, ok := d.Round(0).Int64()
	if !ok || n<<unused>>unused != n {
		return types.Null, sqlerr.New(sqlerr.NumericValueOutOfRange, "%s out of range", t)
	}
	return types.IntValue(n), nil
}
