// Package numeric is PostgreSQL's numeric type: decimal numbers of any size
// that remember how many digits they show after the point, with NaN and the
// infinities. It decides the scale of each result, and how a value is held.
//
// Numbers of up to 38 digits are computed in machine words, without
// allocating. Longer ones use math/big.
package numeric

import (
	"math"
	"math/big"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

const (
	// MaxScale is the most digits after the point.
	MaxScale = 16383
	// MaxWhole is the most digits before the point.
	MaxWhole = 131072
	// MaxPrecision is the greatest precision that a column may declare, and the
	// greatest scale that an inexact operation chooses.
	MaxPrecision = 1000

	// significant is how many digits an inexact result has at least, so that it
	// is no coarser than a float64.
	significant = 16
)

var (
	errOverflow     = sqlerr.New(sqlerr.NumericValueOutOfRange, "value overflows numeric format")
	errDivideByZero = sqlerr.New(sqlerr.DivisionByZero, "division by zero")
)

type form uint8

const (
	finite form = iota
	infinite
	notANumber
)

// Decimal is a numeric value: a whole coefficient divided by ten to the power
// of its scale. It is immutable, and the zero Decimal is 0.
type Decimal struct {
	mag   uint128  // the coefficient's magnitude, if it fits
	huge  *big.Int // the magnitude otherwise
	scale int32    // never negative
	neg   bool     // never set for zero or NaN
	form  form
}

var one = FromInt64(1)

// NaN returns the value that is not a number.
func NaN() Decimal { return Decimal{form: notANumber} }

// Inf returns the infinity with the given sign.
func Inf(sign int) Decimal { return Decimal{form: infinite, neg: sign < 0} }

// FromInt64 returns n with no digits after the point.
func FromInt64(n int64) Decimal { return New(n, 0) }

// New returns coef / 10^scale. The scale must not be negative.
func New(coef int64, scale int) Decimal {
	mag := uint64(coef)
	if coef < 0 {
		mag = -mag
	}
	return Decimal{mag: uint128{lo: mag}, scale: int32(scale), neg: coef < 0}
}

// FromInt128 returns the two's-complement number hi:lo divided by 10^scale.
func FromInt128(hi int64, lo uint64, scale int) Decimal {
	mag := uint128{hi: uint64(hi), lo: lo}
	if hi < 0 {
		mag = uint128{}.sub(mag)
	}
	return Decimal{mag: mag, scale: int32(scale), neg: hi < 0}
}

// FromBig returns coef / 10^scale. It does not keep coef.
func FromBig(coef *big.Int, scale int) Decimal {
	return ofBig(new(big.Int).Abs(coef), coef.Sign() < 0, scale)
}

func ofMag(mag uint128, neg bool, scale int) Decimal {
	return Decimal{mag: mag, scale: int32(scale), neg: neg && !mag.isZero()}
}

// ofBig keeps mag, which must not change afterwards.
func ofBig(mag *big.Int, neg bool, scale int) Decimal {
	if scale < 0 {
		mag, scale = new(big.Int).Mul(mag, bigPow10(-scale)), 0
	}
	if mag.BitLen() <= 128 {
		var b [16]byte
		return ofMag(uint128FromBytes(mag.FillBytes(b[:])), neg, scale)
	}
	return Decimal{huge: mag, scale: int32(scale), neg: neg}
}

// magnitude returns the coefficient without its sign, for reading only.
func (d Decimal) magnitude() *big.Int {
	if d.huge != nil {
		return d.huge
	}
	b := d.mag.bytes()
	return new(big.Int).SetBytes(b[:])
}

// Coefficient returns a finite d multiplied by 10^Scale, in memory of its own.
func (d Decimal) Coefficient() *big.Int {
	c := new(big.Int).Set(d.magnitude())
	if d.neg {
		c.Neg(c)
	}
	return c
}

// Scale returns the number of digits shown after the point.
func (d Decimal) Scale() int { return int(d.scale) }

// IsNaN reports whether d is NaN.
func (d Decimal) IsNaN() bool { return d.form == notANumber }

// IsInf reports whether d is one of the infinities.
func (d Decimal) IsInf() bool { return d.form == infinite }

// IsFinite reports whether d is an ordinary number.
func (d Decimal) IsFinite() bool { return d.form == finite }

// IsZero reports whether d is zero, at any scale.
func (d Decimal) IsZero() bool { return d.form == finite && d.huge == nil && d.mag.isZero() }

// Sign returns -1, 0 or 1; it is 0 for NaN.
func (d Decimal) Sign() int {
	switch {
	case d.neg:
		return -1
	case d.IsZero() || d.IsNaN():
		return 0
	}
	return 1
}

// Neg returns -d.
func (d Decimal) Neg() Decimal {
	d.neg = d.Sign() > 0
	return d
}

// Abs returns d without its sign.
func (d Decimal) Abs() Decimal {
	d.neg = false
	return d
}

// Int64 returns d rounded to a whole number, halves away from zero. It reports
// false if that does not fit, or d is not finite.
func (d Decimal) Int64() (int64, bool) {
	d = d.Round(0)
	if d.form != finite || d.huge != nil || d.mag.hi != 0 {
		return 0, false
	}
	if d.neg {
		return -int64(d.mag.lo), d.mag.lo <= 1<<63
	}
	return int64(d.mag.lo), d.mag.lo <= math.MaxInt64
}

// Checked returns d, or an error if it is too large to be a SQL value. Add, Sub,
// Mul and Round do not check, so that a sum may pass the limit on its way.
func (d Decimal) Checked() (Decimal, error) {
	if d.huge != nil && d.huge.BitLen() > 3*MaxWhole && d.exponent() >= MaxWhole {
		return Decimal{}, errOverflow
	}
	return d, nil
}

// digits returns the length of the coefficient; zero has none.
func (d Decimal) digits() int {
	if d.huge == nil {
		return d.mag.digits()
	}
	n := int(float64(d.huge.BitLen()-1)*math.Log10(2)) + 1
	if d.huge.Cmp(bigPow10(n)) >= 0 {
		n++
	}
	return n
}

// exponent returns the power of ten of the first digit that is not zero.
func (d Decimal) exponent() int { return d.digits() - 1 - d.Scale() }

// leadingGroup returns the first digit of d in base 10000, and its power. The
// scales of PostgreSQL's results depend on them, because it computes in that base.
func (d Decimal) leadingGroup() (group uint64, weight int) {
	if d.IsZero() || d.form != finite {
		return 0, 0
	}
	weight = d.exponent() >> 2
	return d.shifted(-d.Scale()-4*weight, towardZero).mag.lo, weight
}

func bigPow10(n int) *big.Int {
	if n < len(pow10) {
		return Decimal{mag: pow10[n]}.magnitude()
	}
	p := big.NewInt(10)
	return p.Exp(p, big.NewInt(int64(n)), nil)
}
