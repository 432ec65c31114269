package numeric

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"strconv"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// Parse reads a number as PostgreSQL does: with an optional sign, point and
// exponent, or as NaN or Infinity, between optional white space.
func Parse(text []byte) (Decimal, error) {
	s, neg := cutSign(bytes.Trim(text, " \t\n\r\v\f"))
	whole, rest := cutDigits(s)
	var fraction []byte
	if len(rest) > 0 && rest[0] == '.' {
		fraction, rest = cutDigits(rest[1:])
	}
	if len(whole)+len(fraction) == 0 {
		return parseSpecial(text)
	}
	exponent, ok := parseExponent(rest)
	if !ok {
		return Decimal{}, syntaxError(text)
	}
	if scale := len(fraction) - exponent; scale > MaxScale || exponent >= math.MaxInt32/2 {
		return Decimal{}, errOverflow
	}
	return assemble(whole, fraction, neg, len(fraction)-exponent)
}

// assemble returns the number that has these digits and this scale, which may
// be negative. It refuses one that is too large before computing it.
func assemble(whole, fraction []byte, neg bool, scale int) (Decimal, error) {
	if whole = trimZeros(whole); len(whole) == 0 {
		fraction = trimZeros(fraction)
	}
	if n := len(whole) + len(fraction); n > 0 && n-scale > MaxWhole {
		return Decimal{}, errOverflow
	}
	d := ofDigits(whole, fraction, neg)
	if scale < 0 {
		return d.shifted(-scale, towardZero), nil
	}
	d.scale = int32(scale)
	return d, nil
}

func trimZeros(s []byte) []byte {
	for len(s) > 0 && s[0] == '0' {
		s = s[1:]
	}
	return s
}

func cutSign(s []byte) (rest []byte, neg bool) {
	if len(s) > 0 && (s[0] == '-' || s[0] == '+') {
		return s[1:], s[0] == '-'
	}
	return s, false
}

func cutDigits(s []byte) (digits, rest []byte) {
	n := 0
	for n < len(s) && s[n]-'0' <= 9 {
		n++
	}
	return s[:n], s[n:]
}

// parseExponent reads all of s, which may be empty. A huge exponent is clamped.
func parseExponent(s []byte) (exponent int, ok bool) {
	if len(s) == 0 || s[0]|0x20 != 'e' {
		return 0, len(s) == 0
	}
	s, neg := cutSign(s[1:])
	digits, rest := cutDigits(s)
	for _, c := range digits {
		exponent = int(min(int64(exponent)*10+int64(c-'0'), math.MaxInt32/2))
	}
	if neg {
		exponent = -exponent
	}
	return exponent, len(digits) > 0 && len(rest) == 0
}

func parseSpecial(text []byte) (Decimal, error) {
	switch string(bytes.ToLower(bytes.TrimSpace(text))) {
	case "nan":
		return NaN(), nil
	case "inf", "+inf", "infinity", "+infinity":
		return Inf(1), nil
	case "-inf", "-infinity":
		return Inf(-1), nil
	}
	return Decimal{}, syntaxError(text)
}

func syntaxError(text []byte) error {
	return sqlerr.New(sqlerr.InvalidTextRepresentation, `invalid input syntax for type numeric: "%s"`, string(text))
}

// ofDigits returns the whole number that is written as high and then low.
func ofDigits(high, low []byte, neg bool) Decimal {
	if len(high)+len(low) >= len(pow10) {
		mag, _ := new(big.Int).SetString(string(high)+string(low), 10)
		return ofBig(mag, neg, 0)
	}
	var mag uint128
	for _, s := range [...][]byte{high, low} {
		for len(s) > 0 {
			n := min(len(s), wordDigits)
			mag, _ = mag.mul(pow10[n])
			mag, _ = mag.add(uint128{lo: wordOf(s[:n])})
			s = s[n:]
		}
	}
	return ofMag(mag, neg, 0)
}

func wordOf(digits []byte) (n uint64) {
	for _, c := range digits {
		n = n*10 + uint64(c-'0')
	}
	return n
}

// AppendText appends d with all the digits of its scale, and no exponent.
func (d Decimal) AppendText(dst []byte) []byte {
	if d.neg {
		dst = append(dst, '-')
	}
	switch d.form {
	case notANumber:
		return append(dst, "NaN"...)
	case infinite:
		return append(dst, "Infinity"...)
	}
	for range d.Scale() + 1 - max(d.digits(), 1) {
		dst = append(dst, '0')
	}
	dst = d.appendDigits(dst)
	if d.scale > 0 {
		point := len(dst) - d.Scale()
		dst = append(dst, 0)
		copy(dst[point+1:], dst[point:])
		dst[point] = '.'
	}
	return dst
}

// AppendScientific appends a finite d as d.ddde+dd, with some digits after the point.
func (d Decimal) AppendScientific(dst []byte, places int) []byte {
	exponent := 0
	if !d.IsZero() {
		exponent = d.exponent()
	}
	return fmt.Appendf(d.placed(d.Scale()+exponent).Round(places).AppendText(dst), "e%+03d", exponent)
}

func (d Decimal) String() string { return string(d.AppendText(nil)) }

func (d Decimal) appendDigits(dst []byte) []byte {
	switch {
	case d.huge != nil:
		return d.huge.Append(dst, 10)
	case d.mag.hi == 0:
		return strconv.AppendUint(dst, d.mag.lo, 10)
	}
	high, low := d.mag.divMod(pow10[wordDigits].lo)
	dst = Decimal{mag: high}.appendDigits(dst)
	for range wordDigits - max(uint128{lo: low}.digits(), 1) {
		dst = append(dst, '0')
	}
	return strconv.AppendUint(dst, low, 10)
}

// The significant digits that a float of each size always gets right.
const (
	Float32Digits = 6
	Float64Digits = 15
)

// FromFloat64 returns f rounded to 15 significant digits, as a cast does.
func FromFloat64(f float64) Decimal { return fromFloat(f, Float64Digits) }

// FromFloat32 returns f rounded to 6 significant digits, as a cast does.
func FromFloat32(f float32) Decimal { return fromFloat(float64(f), Float32Digits) }

func fromFloat(f float64, digits int) Decimal {
	var scratch [32]byte
	d, _ := Parse(strconv.AppendFloat(scratch[:0], f, 'g', digits, 64)) // every float is within the limits
	return d
}

// Float64 returns the nearest float64, which is an infinity or zero if d is
// beyond its range.
func (d Decimal) Float64() float64 {
	if d.form == finite && d.huge == nil && d.mag.bitLen() <= 53 && d.scale <= 22 {
		// Both operands are exact, so the quotient is rounded once.
		return float64(int64(d.mag.lo)*int64(d.Sign())) / math.Pow10(d.Scale())
	}
	return d.float(64)
}

// Float32 returns the nearest float32, as Float64 does.
func (d Decimal) Float32() float32 { return float32(d.float(32)) }

func (d Decimal) float(bitSize int) float64 {
	f, _ := strconv.ParseFloat(string(d.AppendText(make([]byte, 0, 48))), bitSize)
	return f
}
