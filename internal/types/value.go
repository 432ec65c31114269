package types

import (
	"bytes"
	"math"
)

// Value is one SQL value. It does not know its type, which says whether Word
// or Bytes holds it. Bytes often points into a vector; Clone it to keep it.
type Value struct {
	Null  bool
	Word  int64
	Bytes []byte
}

// Null is the null of every type.
var Null = Value{Null: true}

// IntValue returns a value of any type that is held as a whole number.
func IntValue(n int64) Value { return Value{Word: n} }

// FloatValue returns a real or a double precision value.
func FloatValue(f float64) Value { return Value{Word: int64(math.Float64bits(f))} }

// BytesValue returns a value that is held as b, without copying it.
func BytesValue(b []byte) Value { return Value{Bytes: b} }

// TextValue returns a value of a text type.
func TextValue(s string) Value { return Value{Bytes: []byte(s)} }

// BoolValue returns a boolean.
func BoolValue(b bool) Value {
	if b {
		return Value{Word: 1}
	}
	return Value{}
}

// Bool reports whether v is true; a null is not.
func (v Value) Bool() bool { return v.Word != 0 }

// Float returns a real or a double precision value.
func (v Value) Float() float64 { return math.Float64frombits(uint64(v.Word)) }

// Text returns a copy of v's bytes as a string.
func (v Value) Text() string { return string(v.Bytes) }

// Clone returns v with bytes of its own.
func (v Value) Clone() Value {
	v.Bytes = bytes.Clone(v.Bytes)
	return v
}

// Identical reports whether two values of one type are held the same way.
// That is stricter than SQL's equality, for which 1.0 is 1.00.
func (v Value) Identical(w Value) bool {
	return v.Null == w.Null && v.Word == w.Word && bytes.Equal(v.Bytes, w.Bytes)
}
