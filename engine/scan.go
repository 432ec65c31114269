package engine

import (
	"bytes"
	"database/sql"
	"math"
	"reflect"
	"strconv"
	"time"

	"github.com/freshet-sql/freshet/internal/funcs"
	textio "github.com/freshet-sql/freshet/internal/funcs/core"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
)

var (
	timeType     = reflect.TypeFor[time.Time]()
	durationType = reflect.TypeFor[time.Duration]()
)

// cell is one SQL value on its way to a Go variable.
type cell struct {
	types.Value
	typ types.Type
	env *funcs.Env
}

func (c cell) scan(dest any) error {
	if dest == nil {
		return nil
	}
	pointer := reflect.ValueOf(dest)
	if pointer.Kind() != reflect.Pointer || pointer.IsNil() {
		return sqlerr.New(sqlerr.InvalidParameterValue, "cannot scan into %T: it is nil, or not a pointer", dest)
	}
	switch dest := dest.(type) {
	case sql.Scanner:
		return foreign(dest.Scan(c.natural()))
	case *any:
		*dest = c.natural()
		return nil
	}
	switch to := pointer.Elem(); {
	case c.Null && (to.Kind() == reflect.Pointer || to.Kind() == reflect.Slice):
		to.SetZero()
		return nil
	case c.Null:
		return sqlerr.New(sqlerr.NullValueNotAllowed, "cannot scan a null into %s", to.Type()).WithHint("Scan it into a *%s.", to.Type())
	case to.Kind() == reflect.Pointer:
		to.Set(reflect.New(to.Type().Elem()))
		return c.scan(to.Interface())
	case to.Kind() == reflect.Slice && to.Type().Elem().Kind() != reflect.Uint8 && c.typ.HasElements():
		return c.scanElements(to)
	case !c.store(to):
		return sqlerr.New(sqlerr.DatatypeMismatch, "cannot scan the %s %s into %s", c.typ, c.text(), to.Type()).
			WithHint("Any value can be scanned into a string.")
	}
	return nil
}

func (c cell) scanElements(to reflect.Value) error {
	elem := c.typ.Elem()
	n, i := types.ArrayLen(elem, c.Bytes), 0
	to.Set(reflect.MakeSlice(to.Type(), n, n))
	for v := range types.Elements(elem, c.Bytes) {
		if err := (cell{v, elem, c.env}).scan(to.Index(i).Addr().Interface()); err != nil {
			return err
		}
		i++
	}
	return nil
}

// store reports whether a variable can hold the value, and then gives it that.
func (c cell) store(to reflect.Value) bool {
	switch {
	case to.Type() == durationType && c.typ.Base() != types.Interval:
		return false
	case to.Type() == durationType:
		d, ok := durationOf(datetime.DecodeInterval(c.Bytes))
		to.SetInt(int64(d))
		return ok
	case to.Kind() == reflect.Struct && timeType.ConvertibleTo(to.Type()):
		t, ok := c.time()
		to.Set(reflect.ValueOf(t).Convert(to.Type()))
		return ok
	case to.Kind() == reflect.String:
		to.SetString(string(c.text()))
	case to.Kind() == reflect.Slice && to.Type().Elem().Kind() == reflect.Uint8:
		to.SetBytes(c.bytes())
	case to.Kind() == reflect.Bool && c.typ == types.Bool:
		to.SetBool(c.Bool())
	default:
		return c.storeNumber(to)
	}
	return true
}

func (c cell) storeNumber(to reflect.Value) bool {
	if to.CanFloat() {
		f, ok := c.float()
		to.SetFloat(f)
		return ok && !to.OverflowFloat(f)
	}
	switch n, ok := c.integer(); {
	case ok && to.CanInt() && !to.OverflowInt(n):
		to.SetInt(n)
	case ok && to.CanUint() && n >= 0 && !to.OverflowUint(uint64(n)):
		to.SetUint(uint64(n))
	default:
		return false
	}
	return true
}

// integer also takes a whole numeric, which is what a sum of bigints is.
func (c cell) integer() (int64, bool) {
	if c.typ.Base() == types.Numeric {
		whole, fraction, _ := bytes.Cut(c.text(), []byte("."))
		n, err := strconv.ParseInt(string(whole), 10, 64)
		return n, err == nil && len(bytes.Trim(fraction, "0")) == 0
	}
	return c.Word, c.typ.IsInteger() || c.typ == types.OID
}

func (c cell) float() (float64, bool) {
	switch {
	case c.typ.IsFloat():
		return c.Float(), true
	case c.typ.Base() == types.Numeric:
		f, err := strconv.ParseFloat(string(c.text()), 64)
		return f, err == nil
	}
	return float64(c.Word), c.typ.IsInteger()
}

func (c cell) time() (time.Time, bool) {
	if c.Word != datetime.Infinity && c.Word != datetime.NegInfinity {
		switch c.typ.Base() {
		case types.Date:
			return time.Unix(0, 0).UTC().AddDate(0, 0, int(c.Word)), true
		case types.Timestamp:
			return time.UnixMicro(c.Word).UTC(), true
		case types.TimestampTZ:
			return time.UnixMicro(c.Word).In(c.env.Location()), true
		}
	}
	return time.Time{}, false
}

func durationOf(iv datetime.Interval) (time.Duration, bool) {
	const most = math.MaxInt64 / 1000
	if iv.Months != 0 || math.Abs(float64(iv.Days)*datetime.MicrosPerDay+float64(iv.Micros)) >= most {
		return 0, false
	}
	return time.Duration(int64(iv.Days)*datetime.MicrosPerDay+iv.Micros) * time.Microsecond, true
}

func (c cell) text() []byte { return textio.AppendText([]byte{}, c.typ, c.Value, c.env) }

func (c cell) bytes() []byte {
	if c.typ == types.Bytea {
		return append([]byte{}, c.Bytes...)
	}
	return c.text()
}

// natural returns the value as one of the types that database/sql deals in.
func (c cell) natural() any {
	switch t, isTime := c.time(); {
	case c.Null:
		return nil
	case isTime:
		return t
	case c.typ == types.Bool:
		return c.Bool()
	case c.typ.IsInteger():
		return c.Word
	case c.typ.IsFloat():
		return c.Float()
	case c.typ == types.Bytea:
		return c.bytes()
	}
	return string(c.text())
}
