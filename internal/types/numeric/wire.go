package numeric

// PostgreSQL's binary format is a run of big-endian 16-bit fields:
//
//	| count | weight | sign | scale | count digits in base 10000, the first worth 10000^weight |

import (
	"bytes"
	"encoding/binary"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

const (
	wirePositive = 0x0000
	wireNegative = 0x4000
	wireNaN      = 0xC000
	wirePlusInf  = 0xD000
	wireMinusInf = 0xF000
)

// AppendWire appends d in PostgreSQL's binary format.
func (d Decimal) AppendWire(dst []byte) []byte {
	var scratch [48]byte
	var digits []byte
	weight := 0
	if d.IsFinite() && !d.IsZero() {
		exponent := d.exponent()
		weight = exponent >> 2
		digits = append(scratch[:0], "000"[exponent&3:]...)
		digits = bytes.TrimRight(d.appendDigits(digits), "0")
		digits = append(digits, "000"[:-len(digits)&3]...)
	}
	for _, field := range [...]int{len(digits) / 4, weight, d.wireSign(), d.Scale()} {
		dst = binary.BigEndian.AppendUint16(dst, uint16(field))
	}
	for ; len(digits) > 0; digits = digits[4:] {
		dst = binary.BigEndian.AppendUint16(dst, uint16(wordOf(digits[:4])))
	}
	return dst
}

func (d Decimal) wireSign() int {
	switch {
	case d.IsNaN():
		return wireNaN
	case d.IsInf() && d.neg:
		return wireMinusInf
	case d.IsInf():
		return wirePlusInf
	case d.neg:
		return wireNegative
	}
	return wirePositive
}

// ParseWire reads PostgreSQL's binary format. Digits beyond the stated scale
// are cut off.
func ParseWire(b []byte) (Decimal, error) {
	field := func(i int) int { return int(binary.BigEndian.Uint16(b[2*i:])) }
	if len(b) < 8 || len(b) != 8+2*field(0) {
		return Decimal{}, wireError("length")
	}
	count, weight, sign, scale := field(0), int(int16(field(1))), field(2), field(3)
	switch {
	case sign == wireNaN:
		return NaN(), nil
	case sign == wirePlusInf:
		return Inf(1), nil
	case sign == wireMinusInf:
		return Inf(-1), nil
	case sign != wirePositive && sign != wireNegative:
		return Decimal{}, wireError("sign")
	case scale > MaxScale:
		return Decimal{}, wireError("scale")
	}
	digits := make([]byte, 0, 48)
	for i := range count {
		g := field(4 + i)
		if g > 9999 {
			return Decimal{}, wireError("digit")
		}
		digits = append(digits, byte('0'+g/1000), byte('0'+g/100%10), byte('0'+g/10%10), byte('0'+g%10))
	}
	d := ofDigits(digits, nil, sign == wireNegative).shifted(4*(weight+1-count)+scale, towardZero)
	d.scale = int32(scale)
	return d.Checked()
}

func wireError(part string) error {
	return sqlerr.New(sqlerr.InvalidBinaryRepresentation, `invalid %s in external "numeric" value`, part)
}
