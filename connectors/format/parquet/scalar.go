package parquet

import (
	"encoding/binary"
	"math"
	"math/big"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/internal/types/numeric"
)

// julianEpoch is the Julian day of 1970-01-01.
const julianEpoch = 2440588

// scalar reads the values of one Parquet type that are not null.
type scalar struct {
	typ types.Type
	// read may use buf.
	read func(buf []byte, v pq.Value) (types.Value, error)
}

func word(t types.Type, f func(pq.Value) int64) scalar {
	return scalar{t, func(_ []byte, v pq.Value) (types.Value, error) { return types.IntValue(f(v)), nil }}
}

// parsed reads values that are written as text.
func parsed(t types.Type) scalar {
	return scalar{t, func(buf []byte, v pq.Value) (types.Value, error) { return types.Parse(buf, t, v.ByteArray(), nil) }}
}

func raw(t types.Type) scalar {
	return scalar{t, func(_ []byte, v pq.Value) (types.Value, error) { return types.BytesValue(v.ByteArray()), nil }}
}

func integer(v pq.Value) int64 {
	if v.Kind() == pq.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func scalarOf(t pq.Type) scalar {
	var logical format.LogicalTypeValue
	if l := t.LogicalType(); l != nil {
		logical = l.Value
	}
	switch l := logical.(type) {
	case *format.StringType, *format.EnumType:
		return parsed(types.Text)
	case *format.NullType:
		return scalar{types.Text, func([]byte, pq.Value) (types.Value, error) { return types.Null, nil }}
	case *format.JsonType:
		return parsed(types.JSONB)
	case *format.UUIDType:
		return sized(types.UUID, 16, func(_, b []byte) []byte { return b })
	case *format.DateType:
		return word(types.Date, date)
	case *format.TimeType:
		return moment(types.Time, l.Unit)
	case *format.TimestampType:
		if l.IsAdjustedToUTC {
			return moment(types.TimestampTZ, l.Unit)
		}
		return moment(types.Timestamp, l.Unit)
	case *format.DecimalType:
		return decimal(int(l.Scale))
	case *format.IntType:
		return sizedInteger(l)
	}
	return physical(t)
}

func physical(t pq.Type) scalar {
	switch t.Kind() {
	case pq.Boolean:
		return word(types.Bool, func(v pq.Value) int64 { return types.BoolValue(v.Boolean()).Word })
	case pq.Int32:
		return word(types.Int4, integer)
	case pq.Int64:
		return word(types.Int8, integer)
	case pq.Int96: // the timestamps of Spark and Impala: nanoseconds, then a Julian day
		return word(types.Timestamp, func(v pq.Value) int64 {
			parts := v.Int96()
			return (int64(parts[2])-julianEpoch)*datetime.MicrosPerDay + (int64(parts[1])<<32|int64(parts[0]))/1000
		})
	case pq.Float:
		return word(types.Float4, func(v pq.Value) int64 { return types.FloatValue(float64(v.Float())).Word })
	case pq.Double:
		return word(types.Float8, func(v pq.Value) int64 { return types.FloatValue(v.Double()).Word })
	}
	if t.String() == pq.IntervalNode().Type().String() {
		return sized(types.Interval, 12, func(buf, b []byte) []byte {
			part := func(i int) uint32 { return binary.LittleEndian.Uint32(b[4*i:]) }
			return datetime.Interval{Months: int32(part(0)), Days: int32(part(1)), Micros: int64(part(2)) * 1000}.Encode(buf[:0])
		})
	}
	return raw(types.Bytea)
}

// sized reads values of a fixed length.
func sized(t types.Type, size int, f func(buf, b []byte) []byte) scalar {
	return scalar{t, func(buf []byte, v pq.Value) (types.Value, error) {
		if len(v.ByteArray()) != size {
			return types.Null, damaged("a value of type %s has %d bytes", t, len(v.ByteArray()))
		}
		return types.BytesValue(f(buf, v.ByteArray())), nil
	}}
}

func sizedInteger(l *format.IntType) scalar {
	switch {
	case l.BitWidth == 64 && !l.IsSigned:
		return scalar{types.Numeric, func(buf []byte, v pq.Value) (types.Value, error) {
			return types.BytesValue(numeric.FromInt128(0, v.Uint64(), 0).Append(buf[:0])), nil
		}}
	case l.BitWidth == 32 && !l.IsSigned:
		return word(types.Int8, func(v pq.Value) int64 { return int64(v.Uint32()) })
	case l.BitWidth == 64:
		return word(types.Int8, integer)
	case l.BitWidth == 32 || l.BitWidth == 16 && !l.IsSigned:
		return word(types.Int4, integer)
	}
	return word(types.Int2, func(v pq.Value) int64 { return int64(int16(v.Int32())) })
}

func date(v pq.Value) int64 {
	switch days := v.Int32(); {
	case days == math.MaxInt32:
		return math.MaxInt64
	case days <= -math.MaxInt32:
		return math.MinInt64
	default:
		return int64(days)
	}
}

// moment reads times and timestamps. Nanoseconds are rounded down.
func moment(t types.Type, unit format.TimeUnit) scalar {
	return scalar{t, func(_ []byte, v pq.Value) (types.Value, error) {
		n, fits := integer(v), true
		switch unit.Value.(type) {
		case *format.MilliSeconds:
			n, fits = n*1000, n < math.MaxInt64/1000 && n > math.MinInt64/1000
		case *format.NanoSeconds:
			n = datetime.FloorDiv(n, 1000)
		}
		if !fits || t == types.Time && (n < 0 || n > datetime.MicrosPerDay) {
			return types.Null, sqlerr.New(sqlerr.DatetimeFieldOverflow, "%s out of range", t)
		}
		return types.IntValue(n), nil
	}}
}

func decimal(scale int) scalar {
	const mostScale = 1000
	return scalar{types.Numeric, func(buf []byte, v pq.Value) (types.Value, error) {
		switch {
		case scale < 0 || scale > mostScale:
			return types.Null, damaged("a decimal has the scale %d", scale)
		case v.Kind() == pq.Int32 || v.Kind() == pq.Int64:
			return types.BytesValue(numeric.New(integer(v), scale).Append(buf[:0])), nil
		}
		b := v.ByteArray()
		digits := new(big.Int).SetBytes(b)
		if len(b) > 0 && b[0] >= 0x80 {
			digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		}
		d, err := numeric.FromBig(digits, scale).Checked()
		return types.BytesValue(d.Append(buf[:0])), err
	}}
}
