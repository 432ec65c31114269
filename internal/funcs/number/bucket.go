package number

import (
	"math"
	"sort"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/numeric"
)

func registerBuckets(r *funcs.Registry) {
	const name = "width_bucket"
	r.Func(name, funcs.Args{types.Float8, types.Float8, types.Float8, types.Int4}, types.Int4, funcs.Try4(floatBucket))
	r.Func(name, funcs.Args{types.Numeric, types.Numeric, types.Numeric, types.Int4}, types.Int4, funcs.Each(numericBucket))
	r.Func(name, funcs.Args{funcs.AnyCompatible, funcs.AnyCompatibleArray}, types.Int4, funcs.Try2(thresholdBucket))
}

// histogram is the question that width_bucket is asked, in any type of number.
type histogram struct {
	count         int64
	nan, infinite bool // of any argument, and of a bound
	// These compare the end with the start, and the value with each of them.
	direction, toStart, toEnd int
}

// outer returns the bucket of a value that is outside the bounds, and reports
// whether it is.
func (h histogram) outer() (bucket int64, outside bool, err error) {
	var problem string
	switch {
	case h.count <= 0:
		problem = "count must be greater than zero"
	case h.nan:
		problem = "operand, lower bound, and upper bound cannot be NaN"
	case h.infinite:
		problem = "lower and upper bounds must be finite"
	case h.direction == 0:
		problem = "lower bound cannot equal upper bound"
	case h.toEnd != -h.direction:
		bucket, err = natural(types.Int4, uint64(h.count+1))
		return bucket, true, err
	default:
		return 0, h.toStart == -h.direction, nil
	}
	return 0, true, sqlerr.New(sqlerr.InvalidArgumentForWidthBucket, "%s", problem)
}

func floatBucket(_ *funcs.Call, x, start, end float64, count int64) (int64, error) {
	bucket, outside, err := histogram{
		count: count, nan: math.IsNaN(x) || math.IsNaN(start) || math.IsNaN(end),
		infinite:  math.IsInf(start, 0) || math.IsInf(end, 0),
		direction: types.CompareFloats(end, start), toStart: types.CompareFloats(x, start), toEnd: types.CompareFloats(x, end),
	}.outer()
	if outside {
		return bucket, err
	}
	position := float64(count) * (x - start) / (end - start)
	if math.IsInf(end-start, 0) || math.IsInf(position, 0) {
		position = float64(count) * ((x/2 - start/2) / (end/2 - start/2))
	}
	return int64(position) + 1, nil
}

func numericBucket(c *funcs.Call, i int) (int64, error) {
	x, start, end, count := argument(c, 0, i), argument(c, 1, i), argument(c, 2, i), c.In[3].Words[i]
	bucket, outside, err := histogram{
		count: count, nan: x.IsNaN() || start.IsNaN() || end.IsNaN(), infinite: start.IsInf() || end.IsInf(),
		direction: end.Cmp(start), toStart: x.Cmp(start), toEnd: x.Cmp(end),
	}.outer()
	if outside {
		return bucket, err
	}
	position, err := x.Sub(start).Mul(numeric.FromInt64(count)).Div(end.Sub(start))
	bucket, _ = position.Floor().Int64()
	return bucket + 1, err
}

// thresholdBucket counts the thresholds, which are sorted, that x has reached.
func thresholdBucket(c *funcs.Call, x types.Value, thresholds []byte) (int64, error) {
	t, n := c.Args[0], 0
	for v := range types.Elements(t, thresholds) {
		if n++; v.Null {
			return 0, sqlerr.New(sqlerr.NullValueNotAllowed, "thresholds array must not contain NULLs")
		}
	}
	if !t.Comparable() {
		return 0, sqlerr.New(sqlerr.UndefinedFunction, "could not identify a comparison function for type %s", t)
	}
	return int64(sort.Search(n, func(i int) bool { return types.Compare(t, x, types.ArrayAt(t, thresholds, i)) < 0 })), nil
}
