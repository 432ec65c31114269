package types

import (
	"bytes"
	"errors"
	"math"
	"math/bits"
	"strconv"
	"strings"
	"unsafe"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// scanInteger reads a signed decimal number between optional white space. With
// a syntax error comes the size of the number before it.
func scanInteger(text []byte) (n int64, err error) {
	s := trimSpace(text)
	neg := len(s) > 0 && s[0] == '-'
	if neg || len(s) > 0 && s[0] == '+' {
		s = s[1:]
	}
	if len(s) == 0 {
		return 0, strconv.ErrSyntax
	}
	var mag uint64
	for _, c := range s {
		if c-'0' > 9 {
			return int64(min(mag, math.MaxInt64)), strconv.ErrSyntax
		}
		if mag > math.MaxInt64/10 {
			return 0, strconv.ErrRange
		}
		mag = mag*10 + uint64(c-'0')
	}
	switch {
	case neg && mag <= 1<<63:
		return -int64(mag), nil
	case mag > math.MaxInt64:
		return 0, strconv.ErrRange
	}
	return int64(mag), nil
}

func parseBetween(t Type, text []byte, least, greatest int64) (int64, error) {
	n, err := scanInteger(text)
	switch {
	case err == nil && n >= least && n <= greatest:
		return n, nil
	case errors.Is(err, strconv.ErrSyntax) && (n-1 <= greatest || t.Kind == KindOID):
		return 0, invalidSyntax(t, text)
	}
	return 0, sqlerr.New(sqlerr.NumericValueOutOfRange, `value "%s" is out of range for type %s`, text, t)
}

func parseInteger(t Type, text []byte) (int64, error) {
	greatest := int64(math.MaxInt64) >> (64 - 8*infos[t.Kind].Size)
	return parseBetween(t, text, -greatest-1, greatest)
}

// parseOID takes a negative number as its 32 bits, and a dash as no object.
func parseOID(t Type, text []byte) (int64, error) {
	if t.Kind != KindOID && string(text) == "-" {
		return 0, nil
	}
	n, err := parseBetween(t, text, math.MinInt32, math.MaxUint32)
	return int64(uint32(n)), err
}

func parseFloat(t Type, text []byte) (float64, error) {
	trimmed := trimSpace(text)
	s := unsafe.String(unsafe.SliceData(trimmed), len(trimmed)) // ParseFloat keeps nothing
	bitSize := 8 * int(infos[t.Kind].Size)
	f, err := strconv.ParseFloat(s, bitSize)
	if errors.Is(err, strconv.ErrSyntax) {
		f, err = strconv.ParseFloat(respelled(s), bitSize)
	}
	switch {
	case err != nil && !errors.Is(err, strconv.ErrRange) || bytes.IndexByte(trimmed, '_') >= 0:
		return 0, invalidSyntax(t, text)
	case err != nil || f == 0 && !spellsZero(s):
		return 0, sqlerr.New(sqlerr.NumericValueOutOfRange, `"%s" is out of range for type %s`, trimmed, t)
	}
	return f, nil
}

// respelled turns the two forms that C reads and Go does not into ones that Go
// does: NaN with a sign, and hexadecimal without an exponent.
func respelled(s string) string {
	if strings.EqualFold(s, "-nan") || strings.EqualFold(s, "+nan") {
		return "nan"
	}
	return s + "p0"
}

func spellsZero(number string) bool {
	rest := strings.TrimLeft(number, "+-0.xX")
	if rest == "" || rest[0]|0x20 == 'p' {
		return true
	}
	return rest[0]|0x20 == 'e' && !strings.ContainsAny(number, "xX")
}

// appendFloat appends the fewest digits that are nearer to f than to any other
// float of its size.
func appendFloat(dst []byte, f float64, bitSize int) []byte {
	plainBelow, mantissaBits := 1e15, 53
	if bitSize == 32 {
		plainBelow, mantissaBits = 1e6, 24
	}
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case size < 1:
		return strconv.AppendFloat(dst, f, 'g', -1, bitSize)
	case size < plainBelow:
		return strconv.AppendFloat(dst, f, 'f', -1, bitSize)
	}
	// Go settles for digits halfway to the next float, if they would round to f.
	out := strconv.AppendFloat(dst, f, 'e', -1, bitSize)
	for {
		digits, halfway := isHalfway(out[len(dst):], mantissaBits)
		if !halfway {
			return out
		}
		out = strconv.AppendFloat(dst, f, 'e', digits, bitSize)
	}
}

// isHalfway reports whether a number of at least 1, written as d.ddde+dd, needs
// exactly one more bit than a float has. It also counts the digits.
func isHalfway(text []byte, mantissaBits int) (digits int, halfway bool) {
	mantissa, exponent, _ := bytes.Cut(text, []byte("e"))
	var odd uint64
	for _, c := range mantissa {
		if c >= '0' {
			odd, digits = odd*10+uint64(c-'0'), digits+1
		}
	}
	odd >>= bits.TrailingZeros64(odd)
	power, _ := scanInteger(exponent)
	tens := int(power) - digits + 1
	for i := 0; i < tens && bits.Len64(odd) <= mantissaBits+1; i++ {
		odd *= 5
	}
	return digits, tens >= 0 && bits.Len64(odd) == mantissaBits+1
}
