package numeric

import (
	"cmp"
	"encoding/binary"
	"math/bits"
)

type uint128 struct{ hi, lo uint64 }

// wordDigits is the greatest power of ten that fits a uint64.
const wordDigits = 19

// pow10 holds every power of ten that fits.
var pow10 = func() (p [39]uint128) {
	p[0].lo = 1
	for i := 1; i < len(p); i++ {
		p[i], _ = p[i-1].mul(uint128{lo: 10})
	}
	return p
}()

// uint128FromBytes reads at most 16 big-endian bytes.
func uint128FromBytes(b []byte) uint128 {
	var full [16]byte
	copy(full[16-len(b):], b)
	return uint128{hi: binary.BigEndian.Uint64(full[:]), lo: binary.BigEndian.Uint64(full[8:])}
}

func (a uint128) bytes() (b [16]byte) {
	binary.BigEndian.PutUint64(b[:], a.hi)
	binary.BigEndian.PutUint64(b[8:], a.lo)
	return b
}

func (a uint128) isZero() bool { return a.hi|a.lo == 0 }

func (a uint128) bitLen() int {
	if a.hi != 0 {
		return 64 + bits.Len64(a.hi)
	}
	return bits.Len64(a.lo)
}

func (a uint128) digits() int {
	n := a.bitLen() * 1233 >> 12 // 1233/4096 is just under log10(2)
	if a.cmp(pow10[n]) >= 0 {
		n++
	}
	return n
}

func (a uint128) cmp(b uint128) int {
	if a.hi != b.hi {
		return cmp.Compare(a.hi, b.hi)
	}
	return cmp.Compare(a.lo, b.lo)
}

func (a uint128) add(b uint128) (sum uint128, ok bool) {
	var carry uint64
	sum.lo, carry = bits.Add64(a.lo, b.lo, 0)
	sum.hi, carry = bits.Add64(a.hi, b.hi, carry)
	return sum, carry == 0
}

func (a uint128) sub(b uint128) (diff uint128) {
	var borrow uint64
	diff.lo, borrow = bits.Sub64(a.lo, b.lo, 0)
	diff.hi, _ = bits.Sub64(a.hi, b.hi, borrow)
	return diff
}

func (a uint128) mul(b uint128) (product uint128, ok bool) {
	if b.hi != 0 {
		a, b = b, a
	}
	over, middle := bits.Mul64(a.hi, b.lo)
	hi, lo := bits.Mul64(a.lo, b.lo)
	hi, carry := bits.Add64(hi, middle, 0)
	return uint128{hi: hi, lo: lo}, b.hi|over|carry == 0
}

func (a uint128) mulPow10(n int) (uint128, bool) {
	switch {
	case n == 0:
		return a, true
	case n >= len(pow10):
		return a, a.isZero()
	}
	return a.mul(pow10[n])
}

func (a uint128) divMod(b uint64) (quotient uint128, rest uint64) {
	rest = a.hi
	if rest >= b {
		quotient.hi, rest = a.hi/b, a.hi%b
	}
	quotient.lo, rest = bits.Div64(rest, a.lo, b)
	return quotient, rest
}
