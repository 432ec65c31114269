// Package exact has the numbers that sums are kept in so that nothing is rounded
// before the result, and whatever was added can be subtracted again. It is not API.
package exact

import (
	"math/bits"

	"github.com/freshet-sql/freshet/internal/snap"
)

// Int128 is a two's-complement integer, wide enough for any sum of bigints.
type Int128 struct {
	Hi int64
	Lo uint64
}

// AddTimes returns a + n×sign, for a sign of -1, 0 or 1.
func (a Int128) AddTimes(n, sign int64) Int128 {
	product := n * sign
	high := product >> 63
	if product&n&sign < 0 { // the least bigint has no negation
		high = 0
	}
	lo, carry := bits.Add64(a.Lo, uint64(product), 0)
	return Int128{Hi: a.Hi + high + int64(carry), Lo: lo}
}

// Int64 returns a, and whether it fits.
func (a Int128) Int64() (int64, bool) { return int64(a.Lo), a.Hi == int64(a.Lo)>>63 }

// Save writes a.
func (a Int128) Save(w *snap.Writer) {
	w.Int(int64(a.Lo))
	w.Int(a.Hi)
}

// Merge reads a number, and adds it if sign is 1 or subtracts it if sign is -1.
func (a *Int128) Merge(r *snap.Reader, sign int64) {
	lo, hi := uint64(r.Int()), r.Int()
	var carry uint64
	if sign > 0 {
		a.Lo, carry = bits.Add64(a.Lo, lo, 0)
	} else {
		a.Lo, carry = bits.Sub64(a.Lo, lo, 0)
	}
	a.Hi += sign * (hi + int64(carry))
}
