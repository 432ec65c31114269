package generator

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/internal/types/numeric"
)

// event is what the columns of one row have in common.
type event struct{ number, key, nanos int64 }

// column gives a column's value in each event. Its bytes are good until the next call.
type column func(event) types.Value

// columns chooses what each column holds, by its type and name:
//
//	times and dates, the time column    when the event is due
//	text                                the column's name less any _id, and the key: sensor-3
//	integers named id or seq            the number of the event
//	integers named like sensor_id       the key, from 1
//	other numbers                       a random walk for each key
//	boolean                             true nine times in ten
//	uuid                                random
//	anything else                       null
func (g *generator) columns(random *rand.Rand) ([]column, error) {
	columns := make([]column, len(g.stream.Columns))
	for i, c := range g.stream.Columns {
		if timing := g.stream.Timing; timing != nil && timing.Column == i && c.Type.Category() == 'N' {
			columns[i] = whole(c.Type, func(e event) int64 { return e.nanos / timing.Unit })
		} else {
			columns[i] = byType(c, random)
		}
		if columns[i] != nil {
			continue
		}
		if c.NotNull {
			return nil, sqlerr.Unsupported("generating values of type "+c.Type.String(), "Let column "+strconv.Quote(c.Name)+" be null.")
		}
		columns[i] = func(event) types.Value { return types.Null }
	}
	return columns, nil
}

// byType returns nil for a type that it cannot fill.
func byType(c catalog.Column, random *rand.Rand) column {
	switch t := c.Type; {
	case t.Array:
		return nil
	case t.Category() == 'D':
		return moment(t)
	case t.Category() == 'S':
		return label(t, strings.TrimSuffix(c.Name, "_id")+"-")
	case t.IsInteger() && (c.Name == "id" || c.Name == "seq"):
		return whole(t, func(e event) int64 { return e.number })
	case t.IsInteger() && (strings.HasSuffix(c.Name, "_id") || c.Name == "key" || c.Name == "sensor"):
		return whole(t, func(e event) int64 { return e.key + 1 })
	case t.IsInteger() || t.IsFloat() || t.Kind == types.KindNumeric:
		return reading(t, &walk{random: random})
	case t.Kind == types.KindBool:
		return func(event) types.Value { return types.BoolValue(random.IntN(10) > 0) }
	case t.Kind == types.KindUUID:
		id := make([]byte, 16)
		return func(event) types.Value {
			binary.BigEndian.PutUint64(id, random.Uint64()&^0xf000|0x4000)
			binary.BigEndian.PutUint64(id[8:], random.Uint64()>>2|1<<63)
			return types.BytesValue(id)
		}
	}
	return nil
}

// whole holds whole numbers in a numeric type. They wrap round in an integer that
// is too small.
func whole(t types.Type, number func(event) int64) column {
	var buf []byte
	return func(e event) types.Value {
		switch n := number(e); {
		case t.IsFloat():
			return types.FloatValue(float64(n))
		case t.IsInteger():
			return types.IntValue(n & (1<<(8*t.Size()-1) - 1))
		default:
			buf = numeric.FromInt64(n).Append(buf[:0])
			return types.BytesValue(buf)
		}
	}
}

func moment(t types.Type) column {
	unit := int64(1)
	if digits := t.TimePrecision(); digits >= 0 {
		unit = int64(math.Pow10(6 - digits))
	}
	return func(e event) types.Value {
		micros := e.nanos / 1000 / unit * unit
		switch days, time := datetime.Split(micros); t.Kind {
		case types.KindDate:
			return types.IntValue(days)
		case types.KindTime:
			return types.IntValue(time)
		}
		return types.IntValue(micros)
	}
}

func label(t types.Type, prefix string) column {
	var text []byte
	length, limited := t.Length()
	return func(e event) types.Value {
		text = strconv.AppendInt(append(text[:0], prefix...), e.key+1, 10)
		if limited && len(text) > length {
			text = text[len(prefix):]
		}
		// An explicit fit cuts and pads text, and cannot fail.
		v, _ := types.Fit(nil, t, types.BytesValue(text), true)
		return v
	}
}

// walk is a random walk for each key, between 0 and 100, that is drawn back to the
// level where it began.
type walk struct {
	random        *rand.Rand
	level, values []float64
}

// next needs the keys to appear first in order.
func (w *walk) next(key int64) float64 {
	if key == int64(len(w.level)) {
		level := 20 + 60*w.random.Float64()
		w.level, w.values = append(w.level, level), append(w.values, level)
	}
	v := w.values[key] + w.random.NormFloat64() + (w.level[key]-w.values[key])/50
	w.values[key] = min(max(v, 0), 99.99)
	return w.values[key]
}

func reading(t types.Type, w *walk) column {
	// A numeric gets its own scale, and is shrunk if it has too few digits for 99.
	scale, factor := 2, 100.0
	if precision, s, ok := t.Digits(); ok {
		scale, factor = s, math.Pow10(min(s, precision-2))
	}
	var buf []byte
	return func(e event) types.Value {
		switch v := w.next(e.key); t.Kind {
		case types.KindFloat8:
			return types.FloatValue(math.Round(v*100) / 100)
		case types.KindFloat4:
			return types.FloatValue(float64(float32(math.Round(v*100) / 100)))
		case types.KindNumeric:
			buf = numeric.New(int64(min(v*factor, 1e18)), max(scale, 0)).Append(buf[:0])
			return types.BytesValue(buf)
		default:
			return types.IntValue(int64(v))
		}
	}
}
