package property

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

type kind uint8

const (
	integer kind = iota
	text
	float
	boolean
	timestamp
)

// value is nil for NULL, an int64, a string, a float64, a bool, a micros or a failure.
type value any

// micros is a timestamp, counted from the Unix epoch.
type micros int64

// failure is the value of an expression that fails.
type failure struct{}

func microsOf(nanos int64) micros { return micros(floorDiv(nanos, 1000)) }

func floorDiv(a, b int64) int64 {
	if a%b < 0 {
		return a/b - 1
	}
	return a / b
}

// row is a row of a result. An event keeps one address for as long as it is seen.
type row struct {
	values []value
	// time is an event's, in nanoseconds.
	time int64
	// afterTicks is set for an arrival-time event, which follows its instant's ticks.
	afterTicks bool
}

func (r *row) with(values []value) *row { return &row{values, r.time, r.afterTicks} }

func (r *row) failed() bool { return slices.Contains(r.values, value(failure{})) }

// compare orders values of one kind, with NaN after all numbers and NULL last.
func compare(a, b value) int {
	if a == nil || b == nil {
		return count(a == nil) - count(b == nil)
	}
	switch a := a.(type) {
	case int64:
		return cmp.Compare(a, b.(int64))
	case micros:
		return cmp.Compare(a, b.(micros))
	case string:
		return cmp.Compare(a, b.(string))
	case bool:
		return count(a) - count(b.(bool))
	}
	return cmp.Compare(-b.(float64), -a.(float64))
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// show gives a value as a golden file has it.
func show(v value) string {
	switch v := v.(type) {
	case nil:
		return "NULL"
	case int64:
		return strconv.FormatInt(v, 10)
	case string:
		return v
	case bool:
		return strconv.FormatBool(v)[:1]
	case micros:
		return time.UnixMicro(int64(v)).UTC().Format("2006-01-02 15:04:05.999999")
	case float64:
		if math.IsInf(v, 0) {
			return strings.TrimPrefix(fmt.Sprint(v), "+") + "inity"
		}
		if size := math.Abs(v); size >= 1e-4 && size < 1e15 {
			return strconv.FormatFloat(v, 'f', -1, 64)
		}
		return strconv.FormatFloat(v, 'g', -1, 64)
	}
	panic(fmt.Sprintf("a %T in a result", v))
}

// literal gives a value as SQL.
func literal(v value) string {
	switch v.(type) {
	case nil, int64:
		return show(v)
	}
	return "'" + show(v) + "'"
}

// line gives values as a golden file has them. Equal rows have equal lines.
func line(values []value) string { return strings.Join(each(values, show), " ") }

func lineOf(r *row) string { return line(r.values) }

func pickAt(values []value, places []int) []value {
	return each(places, func(i int) value { return values[i] })
}

func each[T, U any](list []T, f func(T) U) []U {
	out := make([]U, len(list))
	for i, x := range list {
		out[i] = f(x)
	}
	return out
}

func only[T any](list []T, keep func(T) bool) []T {
	var out []T
	for _, x := range list {
		if keep(x) {
			out = append(out, x)
		}
	}
	return out
}

func lastN[T any](list []T, n int) []T { return list[max(len(list)-n, 0):] }

// groups splits rows by a key, keeping their order.
func groups(rows []*row, key func(*row) string) [][]*row {
	var out [][]*row
	places := map[string]int{}
	for _, r := range rows {
		k := key(r)
		if _, ok := places[k]; !ok {
			places[k], out = len(out), append(out, nil)
		}
		out[places[k]] = append(out[places[k]], r)
	}
	return out
}

func keyAt(places []int) func(*row) string {
	return func(r *row) string { return line(pickAt(r.values, places)) }
}

// minus is the difference of two bags.
func minus(a, b []*row) []*row {
	left := map[string]int{}
	for _, r := range b {
		left[lineOf(r)]++
	}
	return only(a, func(r *row) bool {
		k := lineOf(r)
		left[k]--
		return left[k] < 0
	})
}

func distinct(rows []*row) []*row {
	return each(groups(rows, lineOf), func(g []*row) *row { return g[0] })
}
