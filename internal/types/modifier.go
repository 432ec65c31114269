package types

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/internal/types/numeric"
)

// Modifiers are packed as PostgreSQL packs them, because clients unpack them.
const (
	modifierBias  = 4 // added to those of character and numeric types
	scaleBits     = 11
	allFields     = 0x7fff
	fullPrecision = 0xffff

	maxLength        = 10 << 20
	maxTimePrecision = 6
)

// Modifier returns PostgreSQL's typmod, which is -1 if there is none.
func (t Type) Modifier() int32 { return t.Mod - 1 }

// WithModifier returns t with one of PostgreSQL's typmods.
func (t Type) WithModifier(typmod int32) Type {
	t.Mod = max(typmod, -1) + 1
	return t
}

// Length returns the n of varchar(n) or char(n).
func (t Type) Length() (n int, ok bool) {
	return int(t.Modifier() - modifierBias), t.Mod != 0 && (t.Kind == KindVarchar || t.Kind == KindChar)
}

// Digits returns the p and s of numeric(p, s).
func (t Type) Digits() (precision, scale int, ok bool) {
	m := t.Modifier() - modifierBias
	return int(m >> 16), int(m << (32 - scaleBits) >> (32 - scaleBits)), t.Mod != 0 && t.Kind == KindNumeric
}

// TimePrecision returns the digits that a time, timestamp or interval keeps
// after the seconds, or -1 if t does not say.
func (t Type) TimePrecision() int { return int(int16(t.Modifier())) }

// IntervalFields returns an interval's qualifier, or zero if it has none.
func (t Type) IntervalFields() datetime.Fields {
	if fields := t.Modifier() >> 16; t.Mod != 0 && fields != allFields {
		return datetime.Fields(fields)
	}
	return 0
}

// IntervalOf returns t, an interval or an array of them, with a qualifier such
// as "day to second".
func IntervalOf(t Type, qualifier string) (Type, error) {
	fields, ok := datetime.FieldsNamed(qualifier)
	if !ok {
		return Unknown, invalidModifier("invalid INTERVAL type modifier")
	}
	return t.WithModifier(int32(fields)<<16 | t.Modifier()&fullPrecision), nil
}

func (t Type) modifierText() string {
	if n, ok := t.Length(); ok {
		return fmt.Sprintf("(%d)", n)
	}
	if precision, scale, ok := t.Digits(); ok {
		return fmt.Sprintf("(%d,%d)", precision, scale)
	}
	text := ""
	if fields := t.IntervalFields(); fields != 0 {
		text = " " + fields.String()
	}
	if precision := t.TimePrecision(); precision >= 0 {
		text += fmt.Sprintf("(%d)", precision)
	}
	return text
}

func invalidModifier(format string, args ...any) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, format, args...)
}

func (t Type) withModifiers(mods []int64) (Type, error) {
	var typmod int64
	var err error
	switch t.Kind {
	case KindVarchar:
		typmod, err = lengthModifier("varchar", mods)
	case KindChar:
		typmod, err = lengthModifier("char", mods)
	case KindNumeric:
		typmod, err = numericModifier(mods)
	case KindTime, KindTimestamp, KindTimestampTZ:
		typmod, err = precisionModifier(mods)
	case KindInterval:
		typmod, err = precisionModifier(mods)
		typmod |= allFields << 16
	default:
		err = sqlerr.New(sqlerr.SyntaxError, `type modifier is not allowed for type "%s"`, t.Name())
	}
	if err != nil {
		return Unknown, err
	}
	return t.WithModifier(int32(typmod)), nil
}

func lengthModifier(name string, mods []int64) (int64, error) {
	switch {
	case len(mods) != 1:
		return 0, invalidModifier("invalid type modifier")
	case mods[0] < 1:
		return 0, invalidModifier("length for type %s must be at least 1", name)
	case mods[0] > maxLength:
		return 0, invalidModifier("length for type %s cannot exceed %d", name, maxLength)
	}
	return mods[0] + modifierBias, nil
}

func numericModifier(mods []int64) (int64, error) {
	const limit = numeric.MaxPrecision
	precision, scale := mods[0], int64(0)
	if len(mods) > 1 {
		scale = mods[1]
	}
	switch {
	case len(mods) > 2:
		return 0, invalidModifier("invalid NUMERIC type modifier")
	case precision < 1 || precision > limit:
		return 0, invalidModifier("NUMERIC precision %d must be between 1 and %d", precision, limit)
	case scale < -limit || scale > limit:
		return 0, invalidModifier("NUMERIC scale %d must be between %d and %d", scale, -limit, limit)
	}
	return precision<<16 | scale&(1<<scaleBits-1) + modifierBias, nil
}

func precisionModifier(mods []int64) (int64, error) {
	switch {
	case len(mods) != 1:
		return 0, invalidModifier("invalid type modifier")
	case mods[0] < 0:
		return 0, invalidModifier("precision %d must not be negative", mods[0])
	}
	return min(mods[0], maxTimePrecision), nil
}

// Fit applies t's modifier to v: it rounds, pads, or fails. An explicit cast
// cuts off text that is too long, which is otherwise an error. The result may
// use buf, which must not hold v if v is an array, and may alias v.
func Fit(buf []byte, t Type, v Value, explicit bool) (Value, error) {
	switch {
	case t.Mod == 0 || v.Null:
		return v, nil
	case t.Array:
		return fitElements(buf[:0], t.Elem(), v.Bytes, explicit)
	}
	switch t.Kind {
	case KindVarchar, KindChar:
		return fitText(buf, t, v.Bytes, explicit)
	case KindNumeric:
		return numericValue(buf, t, numeric.Decode(v.Bytes))
	case KindTime:
		return IntValue(datetime.RoundTime(v.Word, t.TimePrecision())), nil
	case KindTimestamp, KindTimestampTZ:
		return IntValue(datetime.RoundTimestamp(v.Word, t.TimePrecision())), nil
	case KindInterval:
		iv, err := datetime.DecodeInterval(v.Bytes).Restrict(t.IntervalFields(), t.TimePrecision())
		return BytesValue(iv.Encode(buf[:0])), err
	}
	return v, nil
}

func fitElements(dst []byte, elem Type, array []byte, explicit bool) (Value, error) {
	for v := range Elements(elem, array) {
		v, err := Fit(spare(dst), elem, v, explicit)
		if err != nil {
			return Value{}, err
		}
		dst = AppendArray(dst, elem, v)
	}
	return BytesValue(dst), nil
}

func numericValue(buf []byte, t Type, d numeric.Decimal) (Value, error) {
	if precision, scale, ok := t.Digits(); ok {
		var err error
		if d, err = d.Fit(precision, scale); err != nil {
			return Value{}, err
		}
	}
	return BytesValue(d.Append(buf[:0])), nil
}

func fitText(buf []byte, t Type, text []byte, explicit bool) (Value, error) {
	room, _ := t.Length()
	if t.Kind == KindVarchar && len(text) <= room {
		return BytesValue(text), nil
	}
	end := 0
	for ; room > 0 && end < len(text); room-- {
		_, size := utf8.DecodeRune(text[end:])
		end += size
	}
	if !explicit && len(trimBlanks(text[end:])) > 0 {
		return Value{}, sqlerr.New(sqlerr.StringDataRightTruncation, "value too long for type %s", t)
	}
	if room == 0 || t.Kind == KindVarchar {
		return BytesValue(text[:end]), nil
	}
	buf = append(buf[:0], text...)
	for range room {
		buf = append(buf, ' ')
	}
	return BytesValue(buf), nil
}

func trimBlanks(text []byte) []byte { return bytes.TrimRight(text, " ") }
