package exact

import (
	"math"
	"math/big"
	"slices"

	"github.com/freshet-sql/freshet/internal/snap"
)

// TwoSum returns a + b rounded, and the error of that rounding, which together
// are exact. The error is NaN if the sum is not finite.
func TwoSum(a, b float64) (sum, err float64) {
	sum = a + b
	taken := sum - a
	return sum, (a - (sum - taken)) + (b - taken)
}

// Dyadic is a whole number times a power of two, so it holds any sum of products
// of finite floats. It is as long as its digits are far apart, and reuses its
// memory. The zero Dyadic is 0.
type Dyadic struct {
	whole big.Int
	power int
}

const (
	mantissaBits = 53
	// roundingBits is how many leading bits a result is cut to before it is
	// rounded. The last of them is set if any that were cut off was.
	roundingBits = 62
	// maxPower is beyond the power of any sum of products of two floats.
	maxPower = 1 << 13
)

// SetInt makes d equal to n.
func (d *Dyadic) SetInt(n int64) *Dyadic {
	d.whole.SetInt64(n)
	d.power = 0
	return d
}

// SetFloat makes d equal to f, which must be finite.
func (d *Dyadic) SetFloat(f float64) *Dyadic {
	fraction, power := math.Frexp(f)
	d.whole.SetInt64(int64(fraction * (1 << mantissaBits)))
	d.power = power - mantissaBits
	return d
}

// Set makes d equal to x.
func (d *Dyadic) Set(x *Dyadic) *Dyadic {
	d.whole.Set(&x.whole)
	d.power = x.power
	return d
}

// Mul makes d the product of two other numbers.
func (d *Dyadic) Mul(x, y *Dyadic) *Dyadic {
	d.whole.Mul(&x.whole, &y.whole)
	d.power = x.power + y.power
	return d
}

// Sign returns -1, 0 or 1.
func (d *Dyadic) Sign() int { return d.whole.Sign() }

// Size returns the bytes that d's digits take.
func (d *Dyadic) Size() int { return 8 * len(d.whole.Bits()) }

// Calc has the scratch space for arithmetic on Dyadics.
type Calc struct {
	a, b, quotient, remainder big.Int
	term                      Dyadic
	buf                       []byte
}

// Add adds x to d if sign is 1, and subtracts it if sign is -1.
func (c *Calc) Add(d, x *Dyadic, sign int64) *Dyadic {
	if x.Sign() == 0 {
		return d
	}
	term := &x.whole
	switch {
	case d.Sign() == 0:
		d.power = x.power
	case x.power < d.power:
		d.whole.Lsh(&d.whole, uint(d.power-x.power))
		d.power = x.power
	case x.power > d.power:
		term = c.a.Lsh(term, uint(x.power-d.power))
	}
	if sign > 0 {
		d.whole.Add(&d.whole, term)
	} else {
		d.whole.Sub(&d.whole, term)
	}
	// A tiny term that has left should not keep d long.
	if words := d.whole.Bits(); len(words) > 2 && words[0]|words[1] == 0 {
		zeros := d.whole.TrailingZeroBits()
		d.whole.Rsh(&d.whole, zeros)
		d.power += int(zeros)
	}
	return d
}

// AddFloat adds a finite f to d.
func (c *Calc) AddFloat(d *Dyadic, f float64) *Dyadic { return c.Add(d, c.term.SetFloat(f), 1) }

// leading returns the first bits of d, ready to be rounded, and their power.
func (c *Calc) leading(d *Dyadic) (bits int64, power int) {
	cut := uint(max(d.whole.BitLen()-roundingBits, 0))
	bits = c.a.Rsh(c.a.Abs(&d.whole), cut).Int64()
	if d.whole.TrailingZeroBits() < cut {
		bits |= 1
	}
	return bits * int64(d.Sign()), d.power + int(cut)
}

// Float64 returns the float nearest to d, which is infinite if d is too large.
func (c *Calc) Float64(d *Dyadic) float64 {
	bits, power := c.leading(d)
	return math.Ldexp(float64(bits), power)
}

// Float32 is Float64 for single precision. It rounds only once.
func (c *Calc) Float32(d *Dyadic) float32 {
	bits, power := c.leading(d)
	return float32(math.Ldexp(float64(float32(bits)), power))
}

// Ratio returns the float nearest to x / y, for a positive y.
func (c *Calc) Ratio(x, y *Dyadic) float64 {
	shift := roundingBits - 1 + y.whole.BitLen() - x.whole.BitLen()
	c.a.Lsh(c.a.Abs(&x.whole), uint(max(shift, 0)))
	c.b.Lsh(&y.whole, uint(max(-shift, 0)))
	c.quotient.QuoRem(&c.a, &c.b, &c.remainder)
	bits := c.quotient.Int64() | int64(c.remainder.Sign())
	return math.Ldexp(float64(bits*int64(x.Sign())), x.power-y.power-shift)
}

// Save writes d.
func (c *Calc) Save(w *snap.Writer, d *Dyadic) {
	size := (d.whole.BitLen() + 7) / 8
	c.buf = d.whole.FillBytes(slices.Grow(c.buf[:0], size)[:size])
	w.Bytes(c.buf)
	w.Bool(d.Sign() < 0)
	w.Int(int64(d.power))
}

// Merge reads a number, and adds it to d as Add does.
func (c *Calc) Merge(r *snap.Reader, d *Dyadic, sign int64) {
	c.term.whole.SetBytes(r.Bytes())
	if r.Bool() {
		sign = -sign
	}
	c.term.power = int(min(max(r.Int(), -maxPower), maxPower))
	c.Add(d, &c.term, sign)
}
