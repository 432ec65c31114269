package property

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
)

// function is an aggregate function.
type function struct {
	// call has a place for the argument, and around one for the call and its FILTER.
	call, around string
	// args are the kinds that it takes, or nil for any.
	args []kind
	// result is the kind that it gives, unless same is set.
	result kind
	same   bool
	// inOrder is set if it depends on the order of events, and small if the
	// argument must be a stored column.
	inOrder, small bool
	// eval is given the arguments that are not null: at least one.
	eval  func(values []value) value
	empty value
}

var (
	integers  = []kind{integer}
	orderable = []kind{integer, text, float, timestamp}
)

// hundredths rounds a statistic to an integer, away from the halves at which the
// last digit of a division would matter.
const hundredths = "floor(%s * 100 + 0.0123)::bigint"

func inHundredths(f float64) value { return int64(math.Floor(f*100 + 0.0123)) }

var functions = []function{
	{call: "count(%s)", eval: size, empty: int64(0)},
	{call: "sum(%s)", around: "%s::bigint", args: integers, eval: total},
	{call: "min(%s)", args: orderable, same: true, eval: func(v []value) value { return slices.MinFunc(v, compare) }},
	{call: "max(%s)", args: orderable, same: true, eval: func(v []value) value { return slices.MaxFunc(v, compare) }},
	{call: "sum(%s)", args: []kind{float}, result: float, eval: func(v []value) value { return exactSum(v) }},
	{call: "avg(%s)", args: []kind{float}, result: float, eval: func(v []value) value { return exactSum(v) / float64(len(v)) }},
	{call: "count(DISTINCT %s)", eval: func(v []value) value { return size(unique(v)) }, empty: int64(0)},
	{call: "sum(DISTINCT %s)", around: "%s::bigint", args: integers, eval: func(v []value) value { return total(unique(v)) }},
	{call: "avg(%s)", around: hundredths, args: integers, small: true, eval: func(v []value) value { return inHundredths(mean(v)) }},
	{call: "var_pop(%s)", around: hundredths, args: integers, small: true, eval: populationVariance},
	{call: "covar_pop(%[1]s, %[1]s)", around: hundredths, args: integers, small: true, eval: populationVariance},
	{call: "stddev_samp(%s::float8)", around: hundredths, args: integers, small: true, eval: sampleDeviation},
	{call: "var_samp(%s)", around: hundredths, args: integers, small: true, eval: withSquares(func(n, xx, _, _ float64) float64 { return xx / (n - 1) })},
	{call: "covar_samp(%[1]s, %[1]s * %[1]s)", around: hundredths, args: integers, small: true, eval: withSquares(func(n, _, xy, _ float64) float64 { return xy / (n - 1) })},
	{call: "regr_slope(%[1]s * %[1]s, %[1]s)", around: hundredths, args: integers, small: true, eval: withSquares(func(_, xx, xy, _ float64) float64 { return xy / xx })},
	{call: "corr(%[1]s, %[1]s * %[1]s)", around: hundredths, args: integers, small: true, eval: withSquares(func(_, xx, xy, yy float64) float64 { return xy / math.Sqrt(xx*yy) })},
	{call: "median(%s)", around: "%s::float8", args: integers, result: float, eval: median},
	{
		call: "jsonb_agg(%[1]s ORDER BY %[1]s)", around: "nullif(translate(replace(%s::text, 'null', ''), '[], ', ''), '')", args: integers, result: text, small: true,
		eval: func(v []value) value { return strings.Join(each(ascending(v), show), "") },
	},
	{call: "bool_and(%s)", args: []kind{boolean}, same: true, eval: func(v []value) value { return decide(false, v) }},
	{call: "bool_or(%s)", args: []kind{boolean}, same: true, eval: func(v []value) value { return decide(true, v) }},
	{call: "first(%s)", same: true, inOrder: true, eval: func(v []value) value { return v[0] }},
	{call: "last(%s)", same: true, inOrder: true, eval: func(v []value) value { return v[len(v)-1] }},
	{call: "string_agg(%s, '+')", args: []kind{text}, same: true, inOrder: true, small: true, eval: concatenation},
	{call: "string_agg(%[1]s, '+' ORDER BY %[1]s)", args: []kind{text}, same: true, small: true, eval: func(v []value) value { return concatenation(ascending(v)) }},
	{call: "array_agg(%[1]s ORDER BY %[1]s)", around: "nullif(array_to_string(%s, '+'), '')", args: integers, result: text, eval: func(v []value) value { return concatenation(ascending(v)) }},
	{call: "percentile_disc(0.5) WITHIN GROUP (ORDER BY %s)", args: orderable, same: true, eval: func(v []value) value { return ascending(v)[(len(v)-1)/2] }},
	{call: "percentile_cont(0.5) WITHIN GROUP (ORDER BY %s)", args: integers, result: float, eval: median},
	{call: "mode() WITHIN GROUP (ORDER BY %s)", args: orderable, same: true, eval: mode},
}

func size(v []value) value { return int64(len(v)) }

func total(v []value) value {
	var sum int64
	for _, x := range v {
		sum += x.(int64)
	}
	return sum
}

// exactSum adds with more bits than any two doubles are apart, and rounds once.
func exactSum(v []value) float64 {
	sum, special := new(big.Float).SetPrec(2200), 0.0
	for _, x := range v {
		if f := x.(float64); math.IsNaN(f) || math.IsInf(f, 0) {
			special += f
		} else {
			sum.Add(sum, big.NewFloat(f))
		}
	}
	f, _ := sum.Float64()
	return f + special
}

func mean(v []value) float64 { return float64(total(v).(int64)) / float64(len(v)) }

func squares(v []value) (sum float64) {
	m := mean(v)
	for _, x := range v {
		d := float64(x.(int64)) - m
		sum += d * d
	}
	return sum
}

func populationVariance(v []value) value { return inHundredths(squares(v) / float64(len(v))) }

func sampleDeviation(v []value) value {
	if len(v) == 1 {
		return nil
	}
	return inHundredths(math.Sqrt(squares(v) / float64(len(v)-1)))
}

// withSquares is a statistic of the values x and their squares y. f is given the
// count and the sums of products about the means; 0 / 0 is NULL.
func withSquares(f func(n, xx, xy, yy float64) float64) func([]value) value {
	return func(x []value) value {
		y, xy := each(x, func(v value) value { return v.(int64) * v.(int64) }), 0.0
		for i := range x {
			xy += (float64(x[i].(int64)) - mean(x)) * (float64(y[i].(int64)) - mean(y))
		}
		if result := f(float64(len(x)), squares(x), xy, squares(y)); !math.IsNaN(result) {
			return inHundredths(result)
		}
		return nil
	}
}

func ascending(v []value) []value { return slices.SortedFunc(slices.Values(v), compare) }

func unique(v []value) []value {
	return slices.CompactFunc(ascending(v), func(a, b value) bool { return compare(a, b) == 0 })
}

func concatenation(v []value) value { return strings.Join(each(v, show), "+") }

func median(v []value) value {
	v = ascending(v)
	return mean([]value{v[(len(v)-1)/2], v[len(v)/2]})
}

func mode(v []value) value {
	often := func(x value) int { return len(only(v, func(y value) bool { return compare(x, y) == 0 })) }
	return slices.MaxFunc(unique(v), func(a, b value) int { return often(a) - often(b) })
}

// aggregate is a call of a function. That of count(*) has no argument.
type aggregate struct {
	function
	arg, filter *expression
}

func (a *aggregate) sql() string {
	sql := "count(*)"
	if a.arg != nil {
		sql = fmt.Sprintf(a.call, a.arg.sql)
	}
	if a.filter != nil {
		sql += " FILTER (WHERE " + a.filter.sql + ")"
	}
	if a.around != "" {
		sql = fmt.Sprintf(a.around, sql)
	}
	return sql
}

func (a *aggregate) kind() kind {
	if a.same {
		return a.arg.kind
	}
	return a.result
}

// argument returns what a row gives the function, or nil for nothing.
func (a *aggregate) argument(r *run, x *row) value {
	switch {
	case a.filter != nil && a.filter.eval(r, x.values) != true:
		return nil
	case a.arg == nil:
		return true
	}
	return a.arg.eval(r, x.values)
}

func (a *aggregate) fails(r *run, x *row) bool { return a.argument(r, x) == failure{} }

func (a *aggregate) eval(r *run, rows []*row) value {
	values := only(each(rows, func(x *row) value { return a.argument(r, x) }), func(v value) bool { return v != nil })
	if len(values) == 0 {
		return a.empty
	}
	return a.function.eval(values)
}
