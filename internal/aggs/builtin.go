package aggs

import (
	"sync"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
)

// table holds the overloads of each name.
type table map[string][]*Func

var builtins = sync.OnceValue(func() table {
	t := table{}
	t.sums()
	t.logic()
	t.statistics()
	t.picks()
	t.orderedSets()
	t.folds()
	return t
})

var integers = []types.Type{types.Int2, types.Int4, types.Int8}

func (t table) add(f *Func) *Func {
	t[f.Name] = append(t[f.Name], f)
	return f
}

// mergeable adds an aggregate that skips nulls and has partial results.
func (t table) mergeable(name string, result types.Type, open func(Spec) states, args ...types.Type) *Func {
	return t.add(&Func{Name: name, Args: args, Result: result, Mergeable: true, strict: true, open: open})
}

func (t table) sums() {
	t.mergeable("count", types.Int8, openCount)
	t.mergeable("count", types.Int8, openCount, funcs.Any)
	t.mergeable("sum", types.Int8, openIntegerSum(asBigint), types.Int2)
	t.mergeable("sum", types.Int8, openIntegerSum(asBigint), types.Int4)
	t.mergeable("sum", types.Numeric, openIntegerSum(asNumeric), types.Int8)
	t.mergeable("sum", types.Float4, openFloatSum(asReal), types.Float4)
	t.mergeable("sum", types.Float8, openFloatSum(asDouble), types.Float8)
	t.mergeable("sum", types.Numeric, openNumericSum(asNumeric), types.Numeric)
	t.mergeable("sum", types.Interval, openIntervalSum(asInterval), types.Interval)
	for _, arg := range integers {
		t.mergeable("avg", types.Numeric, openIntegerSum(asMean), arg)
	}
	t.mergeable("avg", types.Float8, openFloatSum(asMean), types.Float4)
	t.mergeable("avg", types.Float8, openFloatSum(asMean), types.Float8)
	t.mergeable("avg", types.Numeric, openNumericSum(asMean), types.Numeric)
	t.mergeable("avg", types.Interval, openIntervalSum(asMean), types.Interval)
}

func (t table) logic() {
	t.mergeable("bool_and", types.Bool, openBits(1, inAll), types.Bool).idempotent = true
	t.mergeable("every", types.Bool, openBits(1, inAll), types.Bool).idempotent = true
	t.mergeable("bool_or", types.Bool, openBits(1, inSome), types.Bool).idempotent = true
	for _, arg := range integers {
		t.mergeable("bit_and", arg, openBits(64, inAll), arg).idempotent = true
		t.mergeable("bit_or", arg, openBits(64, inSome), arg).idempotent = true
		t.mergeable("bit_xor", arg, openBits(64, inOdd), arg)
	}
}

func (t table) statistics() {
	for name, s := range map[string]spread{
		"var_pop": {}, "var_samp": {sample: 1}, "variance": {sample: 1},
		"stddev_pop": {root: true}, "stddev_samp": {sample: 1, root: true}, "stddev": {sample: 1, root: true},
	} {
		for _, arg := range append([]types.Type{types.Numeric}, integers...) {
			t.mergeable(name, types.Numeric, s.openNumeric, arg).takes = types.Numeric
		}
		t.mergeable(name, types.Float8, openMoments(s.ofFloats), types.Float4)
		t.mergeable(name, types.Float8, openMoments(s.ofFloats), types.Float8)
	}
	for name, s := range map[string]statistic{
		"corr": correlation, "covar_pop": covariance(0), "covar_samp": covariance(1),
		"regr_avgx": mean(axisX), "regr_avgy": mean(axisY),
		"regr_sxx": products(axisX, axisX), "regr_syy": products(axisY, axisY), "regr_sxy": products(axisY, axisX),
		"regr_slope": slope, "regr_intercept": intercept, "regr_r2": determination,
	} {
		t.mergeable(name, types.Float8, openMoments(s), types.Float8, types.Float8)
	}
	t.mergeable("regr_count", types.Int8, openCount, types.Float8, types.Float8)
}

func (t table) picks() {
	for _, arg := range []types.Type{
		types.Bool, types.Int2, types.Int4, types.Int8, types.Float4, types.Float8, types.Numeric, types.OID,
		types.Text, types.Char, types.Bytea, types.UUID, types.JSONB, types.Record, funcs.AnyArray,
		types.Date, types.Time, types.Timestamp, types.TimestampTZ, types.Interval,
	} {
		for name, open := range map[string]func(Spec) states{"min": openMin, "max": openMax} {
			f := t.mergeable(name, arg, open, arg)
			f.idempotent, f.sorts = true, true
		}
	}
	for name, open := range map[string]func(Spec) states{"first": openFirst, "last": openLast} {
		f := t.mergeable(name, funcs.AnyElement, open, funcs.AnyElement)
		f.Ordered, f.strict = true, false
	}
}

func (t table) orderedSets() {
	add := func(name string, result types.Type, open func(Spec) states, args ...types.Type) {
		t.add(&Func{Name: name, Args: args, Result: result, Direct: len(args) - 1, Collects: true, strict: true, sorts: true, open: open})
	}
	fractions := types.ArrayOf(types.Float8)
	for _, arg := range []types.Type{types.Float8, types.Interval} {
		add("percentile_cont", arg, openPercentile(continuous), types.Float8, arg)
		add("percentile_cont", types.ArrayOf(arg), openPercentiles(continuous), fractions, arg)
		add("median", arg, openMedian, arg)
	}
	add("percentile_disc", funcs.AnyElement, openPercentile(discrete), types.Float8, funcs.AnyElement)
	add("percentile_disc", funcs.AnyArray, openPercentiles(discrete), fractions, funcs.AnyElement)
	add("mode", funcs.AnyElement, openMode, funcs.AnyElement)
}

func (t table) folds() {
	t.add(Define("string_agg", funcs.Args{types.Text, types.Text}, types.Text, collector(joinStrings))).Collects = true
	t.add(Define("string_agg", funcs.Args{types.Bytea, types.Bytea}, types.Bytea, collector(joinStrings))).Collects = true
	t.add(Define("array_agg", funcs.Args{funcs.AnyElement}, funcs.AnyArray, collector(gatherArray))).Collects = true
	t.add(Define("json_agg", funcs.Args{funcs.AnyElement}, types.JSON, collector(gatherJSONArray))).Collects = true
	t.add(Define("jsonb_agg", funcs.Args{funcs.AnyElement}, types.JSONB, collector(binary(gatherJSONArray)))).Collects = true
	t.add(Define("json_object_agg", funcs.Args{funcs.Any, funcs.Any}, types.JSON, collector(gatherJSONObject))).Collects = true
	t.add(Define("jsonb_object_agg", funcs.Args{funcs.Any, funcs.Any}, types.JSONB, collector(binary(gatherJSONObject)))).Collects = true
	t.add(Define("ema", funcs.Args{types.Float8, types.Float8}, types.Float8,
		Fold{State: types.Float8, Initial: types.Null, Strict: true, Open: smooth}))
}
