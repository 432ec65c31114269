package types

// This file is PostgreSQL's binary format, in which numbers are big-endian and
// time counts from the year 2000. Arrays and records are made of 32-bit words
// and items, where an item is a length (-1 for a null) and that many bytes:
//
//	array   | dimensions | has nulls | element OID | length | lower bound | items |
//	record  | fields | OID | item | OID | item | ...

import (
	"encoding/binary"
	"math"

	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/internal/types/numeric"
)

const (
	epochDays    = 10957 // from 1970 to 2000
	epochMicros  = epochDays * datetime.MicrosPerDay
	jsonbVersion = 1
)

var (
	errShortBinary = sqlerr.New(sqlerr.ProtocolViolation, "insufficient data left in message")
	errLongBinary  = sqlerr.New(sqlerr.InvalidBinaryRepresentation, "incorrect binary data format")
)

// AppendBinary appends the binary form of v, which must not be null.
func AppendBinary(dst []byte, t Type, v Value) []byte {
	switch {
	case t.HasElements():
		return appendArrayBinary(dst, t, v.Bytes)
	case t.Kind == KindVoid:
		return dst
	case !t.IsBytes():
		return appendInt(dst, toWire(t.Kind, v), int(t.Size()))
	}
	switch t.Kind {
	case KindNumeric:
		return numeric.Decode(v.Bytes).AppendWire(dst)
	case KindInterval:
		iv := datetime.DecodeInterval(v.Bytes)
		return appendInt(appendInt(appendInt(dst, iv.Micros, 8), int64(iv.Days), 4), int64(iv.Months), 4)
	case KindRecord:
		return appendRecordBinary(dst, v.Bytes)
	case KindJSONB, KindJSONPath:
		dst = append(dst, jsonbVersion)
	case KindByte:
		if len(v.Bytes) == 0 {
			return append(dst, 0)
		}
	}
	return append(dst, v.Bytes...)
}

func appendInt(dst []byte, n int64, size int) []byte {
	var b [8]byte
	binary.BigEndian.PutUint64(b[:], uint64(n))
	return append(dst, b[8-size:]...)
}

// readInt returns b as a signed number.
func readInt(b []byte) int64 {
	n := int64(int8(b[0]))
	for _, c := range b[1:] {
		n = n<<8 | int64(c)
	}
	return n
}

func isInfinite(word int64) bool { return word == datetime.Infinity || word == datetime.NegInfinity }

// toWire returns the number that is sent for a value held as a word.
func toWire(k Kind, v Value) int64 {
	switch {
	case k == KindFloat4:
		return int64(math.Float32bits(float32(v.Float())))
	case k == KindDate && isInfinite(v.Word):
		return v.Word >> 32
	case k == KindDate:
		return v.Word - epochDays
	case (k == KindTimestamp || k == KindTimestampTZ) && !isInfinite(v.Word):
		return v.Word - epochMicros
	}
	return v.Word
}

func appendItem(dst []byte, t Type, v Value) []byte {
	if dst = appendInt(dst, -1, 4); v.Null {
		return dst
	}
	start := len(dst)
	dst = AppendBinary(dst, t, v)
	binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	return dst
}

func appendArrayBinary(dst []byte, t Type, array []byte) []byte {
	elem := t.Elem()
	var length, hasNulls int64
	for v := range Elements(elem, array) {
		if length++; v.Null {
			hasNulls = 1
		}
	}
	header := []int64{1, hasNulls, int64(elem.OID()), length, int64(t.LowerBound())}
	if length == 0 && t.Array {
		header[0], header = 0, header[:3]
	}
	for _, word := range header {
		dst = appendInt(dst, word, 4)
	}
	for v := range Elements(elem, array) {
		dst = appendItem(dst, elem, v)
	}
	return dst
}

func appendRecordBinary(dst, record []byte) []byte {
	start, count := len(dst), uint32(0)
	dst = appendInt(dst, 0, 4)
	for t, v := range Fields(record) {
		dst = appendItem(appendInt(dst, int64(t.OID()), 4), t, v)
		count++
	}
	binary.BigEndian.PutUint32(dst[start:], count)
	return dst
}

// ParseBinary reads the binary form of a value of t, and applies t's modifier.
// The result may use buf, which must not hold data, and may alias data.
func ParseBinary(buf []byte, t Type, data []byte) (Value, error) {
	if size := int(t.Size()); size > 0 && t.Kind != KindName && t.Kind != KindVoid {
		if len(data) < size {
			return Value{}, errShortBinary
		} else if len(data) > size {
			return Value{}, errLongBinary
		}
	}
	var v Value
	var err error
	switch {
	case t.HasElements():
		v.Bytes, err = readArray(buf[:0], t, data)
	case t.IsBytes():
		v.Bytes, err = readBytes(buf[:0], t, data)
	case t.Kind != KindVoid:
		v.Word, err = fromWire(t.Kind, readInt(data))
	}
	if err != nil || t.Array {
		return v, err
	}
	return Fit(buf, t, v, false)
}

func fromWire(k Kind, n int64) (int64, error) {
	switch k {
	case KindInt2, KindInt4, KindInt8, KindFloat8:
		return n, nil
	case KindBool:
		return BoolValue(n != 0).Word, nil
	case KindFloat4:
		return FloatValue(float64(math.Float32frombits(uint32(n)))).Word, nil
	case KindDate:
		return dateFromWire(n)
	case KindTime:
		if n < 0 || n > datetime.MicrosPerDay {
			return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "time out of range")
		}
		return n, nil
	case KindTimestamp, KindTimestampTZ:
		if isInfinite(n) {
			return n, nil
		}
		word := min(n, datetime.Infinity-1-epochMicros) + epochMicros
		return word, datetime.CheckTimestamp(word)
	}
	return int64(uint32(n)), nil
}

func dateFromWire(n int64) (int64, error) {
	switch n {
	case math.MaxInt32:
		return datetime.Infinity, nil
	case math.MinInt32:
		return datetime.NegInfinity, nil
	}
	return n + epochDays, datetime.CheckDate(n + epochDays)
}

func readBytes(dst []byte, t Type, data []byte) ([]byte, error) {
	switch t.Kind {
	case KindBytea, KindUUID:
		return data, nil
	case KindByte:
		return data[:min(data[0], 1)], nil
	case KindNumeric:
		d, err := numeric.ParseWire(data)
		return d.Append(dst), err
	case KindInterval:
		iv := datetime.Interval{Micros: readInt(data[:8]), Days: int32(readInt(data[8:12])), Months: int32(readInt(data[12:]))}
		return iv.Encode(dst), nil
	case KindJSONB, KindJSONPath:
		if len(data) == 0 || data[0] != jsonbVersion {
			return nil, sqlerr.New(sqlerr.InvalidBinaryRepresentation, "unsupported jsonb version number")
		}
		data = data[1:]
	}
	return parseBytes(dst, t, data)
}

// readArrayHeader returns the number of items, and their bytes.
func readArrayHeader(t Type, data []byte) (length int64, items []byte, err error) {
	word := func(i int) int64 { return readInt(data[4*i : 4*i+4]) }
	if len(data) < 12 {
		return 0, nil, errShortBinary
	}
	sent, known := FromOID(uint32(word(2)))
	switch dimensions := word(0); {
	case dimensions < 0 || word(1)&^1 != 0:
		return 0, nil, errLongBinary
	case dimensions > 1:
		return 0, nil, ErrDimensions
	case !known || sent.OID() != t.Elem().OID():
		return 0, nil, sqlerr.New(sqlerr.DatatypeMismatch, "binary data has array element type %d (%s) instead of expected %d (%s)",
			uint32(word(2)), sent, t.Elem().OID(), t.Elem().Base())
	case dimensions == 0:
		return 0, data[12:], nil
	case len(data) < 20:
		return 0, nil, errShortBinary
	case word(3) < 0:
		return 0, nil, errLongBinary
	case word(3) > 0 && word(4) != int64(t.LowerBound()):
		return 0, nil, ErrLowerBound
	}
	return word(3), data[20:], nil
}

func readArray(dst []byte, t Type, data []byte) ([]byte, error) {
	length, data, err := readArrayHeader(t, data)
	if err != nil {
		return nil, err
	}
	for range length {
		if len(data) < 4 {
			return nil, errShortBinary
		}
		size, v := readInt(data[:4]), Null
		if data = data[4:]; size < -1 || size > int64(len(data)) || size < 0 && !t.Array {
			return nil, errLongBinary
		}
		if size >= 0 {
			if v, err = ParseBinary(spare(dst), t.Elem(), data[:size]); err != nil {
				return nil, err
			}
			data = data[size:]
		}
		dst = AppendArray(dst, t.Elem(), v)
	}
	if len(data) > 0 {
		return nil, errLongBinary
	}
	return dst, nil
}
