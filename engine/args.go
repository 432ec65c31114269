package engine

import (
	"database/sql/driver"
	"encoding/hex"
	"reflect"
	"strconv"
	"time"

	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

// textOf writes a Go value as SQL would read it for a type. A null is nil.
func textOf(arg any, t types.Type) ([]byte, error) {
	v := reflect.ValueOf(arg)
	if arg == nil || (v.Kind() == reflect.Pointer || v.Kind() == reflect.Slice) && v.IsNil() {
		return nil, nil
	}
	if valuer, ok := arg.(driver.Valuer); ok {
		value, err := valuer.Value()
		if err != nil {
			return nil, foreign(err)
		}
		return textOf(value, t)
	}
	switch kind := v.Kind(); {
	case kind == reflect.Pointer:
		return textOf(v.Elem().Interface(), t)
	case kind == reflect.Struct && v.CanConvert(timeType):
		instant, _ := reflect.TypeAssert[time.Time](v.Convert(timeType))
		return timeText(instant, t), nil
	case v.Type() == durationType:
		return append(strconv.AppendInt(nil, v.Int()/1000, 10), " microseconds"...), nil
	case kind == reflect.String:
		return []byte(v.String()), nil
	case kind == reflect.Bool:
		return strconv.AppendBool(nil, v.Bool()), nil
	case v.CanInt():
		return strconv.AppendInt(nil, v.Int(), 10), nil
	case v.CanUint():
		return strconv.AppendUint(nil, v.Uint(), 10), nil
	case v.CanFloat():
		return strconv.AppendFloat(nil, v.Float(), 'f', -1, v.Type().Bits()), nil
	case kind == reflect.Slice:
		return sliceText(v, t)
	}
	return nil, sqlerr.New(sqlerr.DatatypeMismatch, "cannot convert %T to %s", arg, t).WithHint("Any value can be given as a string.")
}

// timeText gives a date or a time of day as the clock of its own zone reads, and a
// timestamp as the instant in UTC, cut to microseconds.
func timeText(instant time.Time, t types.Type) []byte {
	switch t.Kind {
	case types.KindDate:
		return instant.AppendFormat(nil, time.DateOnly)
	case types.KindTime:
		return instant.AppendFormat(nil, "15:04:05.999999")
	}
	return types.AppendText(nil, types.TimestampTZ, types.IntValue(instant.UnixMicro()), nil)
}

func sliceText(v reflect.Value, t types.Type) ([]byte, error) {
	if v.Type().Elem().Kind() == reflect.Uint8 {
		if t == types.Bytea {
			return hex.AppendEncode([]byte(`\x`), v.Bytes()), nil
		}
		return v.Bytes(), nil
	}
	var array []byte
	for i := range v.Len() {
		text, err := textOf(v.Index(i).Interface(), t.Elem())
		if err != nil {
			return nil, err
		}
		array = types.AppendArray(array, types.Text, types.Value{Null: text == nil, Bytes: text})
	}
	return types.AppendText(nil, types.ArrayOf(types.Text), types.BytesValue(array), nil), nil
}
