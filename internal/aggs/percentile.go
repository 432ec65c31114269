package aggs

import (
	"math"

	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
)

// sorted keeps each group's values in the order of WITHIN GROUP.
func sorted(s Spec, read func(tree) (types.Value, error)) *forest {
	keys := []sortKey{{}}
	if len(s.Order) > 0 {
		keys[0].Direction = s.Order[0].Direction
	}
	return newForest(s, keys, read)
}

// quantile returns the value at a fraction of the way through a tree that has
// rows. It may use buf.
type quantile func(t tree, fraction float64, buf []byte) (types.Value, error)

// intervalSize is the most bytes that hold an interval.
const intervalSize = 16

func discrete(t tree, fraction float64, _ []byte) (types.Value, error) {
	return t.at(max(int64(math.Ceil(fraction*float64(t.len())))-1, 0)), nil
}

func continuous(t tree, fraction float64, buf []byte) (types.Value, error) {
	place, part := math.Modf(fraction * float64(t.len()-1))
	low := t.at(int64(place))
	if part == 0 {
		return low, nil
	}
	high := t.at(int64(place) + 1)
	if t.rows.Cols[0].Type.IsFloat() {
		// The conversion keeps the compiler from fusing the product and the sum.
		return floatResult(low.Float() + float64(part*(high.Float()-low.Float()))), nil
	}
	from := datetime.DecodeInterval(low.Bytes)
	iv, err := datetime.DecodeInterval(high.Bytes).Sub(from)
	if err == nil {
		iv, err = iv.Mul(part)
	}
	if err == nil {
		iv, err = iv.Add(from)
	}
	return types.BytesValue(iv.Encode(buf[:0])), err
}

// floatResult gives every NaN the same bits, so that one does not seem to change.
func floatResult(f float64) types.Value {
	if math.IsNaN(f) {
		return notANumber
	}
	return types.FloatValue(f)
}

func (q quantile) of(t tree, fraction types.Value, buf []byte) (types.Value, error) {
	switch f := fraction.Float(); {
	case fraction.Null:
	case !(f >= 0 && f <= 1):
		return types.Null, sqlerr.New(sqlerr.NumericValueOutOfRange, "percentile value %g is not between 0 and 1", f)
	case t.len() > 0:
		return q(t, f, buf)
	}
	return types.Null, nil
}

func openPercentile(q quantile) func(Spec) states {
	return func(s Spec) states {
		buf := make([]byte, intervalSize)
		return sorted(s, func(t tree) (types.Value, error) { return q.of(t, s.Direct[0], buf) })
	}
}

func openMedian(s Spec) states {
	s.Direct, s.Order = []types.Value{types.FloatValue(0.5)}, nil
	return openPercentile(continuous)(s)
}

func openPercentiles(q quantile) func(Spec) states {
	return func(s Spec) states {
		buf, array := make([]byte, intervalSize), []byte(nil)
		return sorted(s, func(t tree) (types.Value, error) {
			if s.Direct[0].Null || t.len() == 0 {
				return types.Null, nil
			}
			array = array[:0]
			for fraction := range types.Elements(types.Float8, s.Direct[0].Bytes) {
				v, err := q.of(t, fraction, buf)
				if err != nil {
					return types.Null, err
				}
				array = types.AppendArray(array, s.Func.Args[0], v)
			}
			return types.BytesValue(array), nil
		})
	}
}

func openMode(s Spec) states {
	f := sorted(s, func(t tree) (types.Value, error) {
		if t.len() == 0 {
			return types.Null, nil
		}
		return t.commonest(), nil
	})
	f.loose = true
	return f
}
