package numeric

// A value is held in one of two ways, and the first is used whenever it can be,
// so that each value and scale has one encoding:
//
//	small  | coefficient: 6 bytes, little-endian two's complement | scale |
//	long   | form<<1 + sign | scale: 2 bytes, little-endian | magnitude: 5 or more bytes, big-endian |

import (
	"cmp"
	"encoding/binary"
	"math/big"
)

const (
	smallSize    = 7
	longHeader   = 3
	minMagnitude = smallSize + 1 - longHeader
)

// SmallWord returns the vector word that holds coef / 10^scale, if one can.
func SmallWord(coef int64, scale int) (word int64, ok bool) {
	return smallSize<<56 | int64(scale)<<48 | coef&(1<<48-1), coef<<16>>16 == coef && uint(scale) <= 0xff
}

// FromWord returns the value that a numeric vector's word holds, unless the
// word is a null or a span of the heap.
func FromWord(word int64) (coef int64, scale int, ok bool) {
	return word << 16 >> 16, int(word >> 48 & 0xff), word>>56 == smallSize
}

// Alike reports whether two words each hold a value, and with the same scale.
func Alike(a, b int64) bool { return a>>56 == smallSize && a>>48 == b>>48 }

// Rank orders the values of words that are Alike.
func Rank(word int64) int64 { return word << 16 >> 16 }

// Word returns the vector word that holds d, if one can.
func (d Decimal) Word() (word int64, ok bool) {
	if d.form != finite || d.huge != nil || d.mag.hi != 0 || d.mag.lo > 1<<47 {
		return 0, false
	}
	coef := int64(d.mag.lo)
	if d.neg {
		coef = -coef
	}
	return SmallWord(coef, d.Scale())
}

// Append appends the bytes that hold d.
func (d Decimal) Append(dst []byte) []byte {
	if word, ok := d.Word(); ok {
		var b [8]byte
		binary.LittleEndian.PutUint64(b[:], uint64(word))
		return append(dst, b[:smallSize]...)
	}
	head := byte(d.form) << 1
	if d.neg {
		head++
	}
	dst = binary.LittleEndian.AppendUint16(append(dst, head), uint16(d.scale))
	if d.huge != nil {
		return append(dst, d.huge.Bytes()...)
	}
	b := d.mag.bytes()
	return append(dst, b[len(b)-max((d.mag.bitLen()+7)/8, minMagnitude):]...)
}

// Decode returns the value that Append wrote as b. It does not keep b.
func Decode(b []byte) Decimal {
	if len(b) == smallSize {
		return New(smallCoefficient(b), int(b[6]))
	}
	d := Decimal{form: form(b[0] >> 1), neg: b[0]&1 != 0, scale: int32(binary.LittleEndian.Uint16(b[1:]))}
	if mag := b[longHeader:]; len(mag) <= 16 {
		d.mag = uint128FromBytes(mag)
	} else {
		d.huge = new(big.Int).SetBytes(mag)
	}
	return d
}

func smallCoefficient(b []byte) int64 {
	return int64(binary.LittleEndian.Uint32(b)) | int64(int16(binary.LittleEndian.Uint16(b[4:])))<<32
}

// Compare is [Decimal.Cmp] for values that Append wrote.
func Compare(a, b []byte) int {
	if len(a) == smallSize && len(b) == smallSize && a[6] == b[6] {
		return cmp.Compare(smallCoefficient(a), smallCoefficient(b))
	}
	return Decode(a).Cmp(Decode(b))
}
