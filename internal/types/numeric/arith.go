package numeric

import (
	"cmp"
	"math/big"
)

// aligned returns two finite values at the greater of their scales.
func aligned(a, b Decimal) (_, _ Decimal) {
	switch {
	case a.scale < b.scale:
		a = a.rescaled(b.Scale(), towardZero)
	case b.scale < a.scale:
		b = b.rescaled(a.Scale(), towardZero)
	}
	return a, b
}

// rank orders the classes of value: negative infinity, the negative numbers,
// zero, the positive numbers, infinity, NaN.
func (d Decimal) rank() int {
	if d.IsNaN() {
		return 3
	}
	return d.Sign() << d.form
}

// Cmp returns -1, 0 or 1 as d is less than, equal to or greater than e. NaN
// equals itself and is greater than all else.
func (d Decimal) Cmp(e Decimal) int {
	if c := cmp.Compare(d.rank(), e.rank()); c != 0 || d.form != finite {
		return c
	}
	return d.Sign() * compareMagnitudes(aligned(d, e))
}

func compareMagnitudes(a, b Decimal) int {
	if a.huge == nil && b.huge == nil {
		return a.mag.cmp(b.mag)
	}
	return a.magnitude().Cmp(b.magnitude())
}

// Add returns d + e, at the greater of their scales.
func (d Decimal) Add(e Decimal) Decimal {
	if d.form != finite || e.form != finite {
		return addSpecial(d, e)
	}
	d, e = aligned(d, e)
	if d.huge == nil && e.huge == nil {
		if d.neg != e.neg {
			if d.mag.cmp(e.mag) < 0 {
				d, e = e, d
			}
			return ofMag(d.mag.sub(e.mag), d.neg, d.Scale())
		}
		if sum, ok := d.mag.add(e.mag); ok {
			return ofMag(sum, d.neg, d.Scale())
		}
	}
	sum := new(big.Int)
	if d.neg == e.neg {
		return ofBig(sum.Add(d.magnitude(), e.magnitude()), d.neg, d.Scale())
	}
	neg := d.neg != (sum.Sub(d.magnitude(), e.magnitude()).Sign() < 0)
	return ofBig(sum.Abs(sum), neg, d.Scale())
}

func addSpecial(d, e Decimal) Decimal {
	switch {
	case d.IsFinite():
		return e
	case e.IsFinite() || d == e:
		return d
	}
	return NaN()
}

// Sub returns d - e, at the greater of their scales.
func (d Decimal) Sub(e Decimal) Decimal { return d.Add(e.Neg()) }

// Mul returns d × e, at the sum of their scales.
func (d Decimal) Mul(e Decimal) Decimal {
	if d.form != finite || e.form != finite {
		if sign := d.Sign() * e.Sign(); sign != 0 {
			return Inf(sign)
		}
		return NaN()
	}
	product := exactProduct(d, e)
	if product.scale > MaxScale {
		return product.Round(MaxScale)
	}
	return product
}

func exactProduct(d, e Decimal) Decimal {
	neg, scale := d.neg != e.neg, d.Scale()+e.Scale()
	if product, ok := d.mag.mul(e.mag); ok && d.huge == nil && e.huge == nil {
		return ofMag(product, neg, scale)
	}
	return ofBig(new(big.Int).Mul(d.magnitude(), e.magnitude()), neg, scale)
}

// Div returns d / e, with at least 16 significant digits and at least the scale
// of either.
func (d Decimal) Div(e Decimal) (Decimal, error) {
	if d.form != finite || e.form != finite || e.IsZero() {
		return divideSpecial(d, e)
	}
	return divide(d, e, DivScale(d, e), halfAway).Checked()
}

// DivScale returns the scale of d / e, where both are finite.
func DivScale(d, e Decimal) int {
	dFirst, dWeight := d.leadingGroup()
	eFirst, eWeight := e.leadingGroup()
	weight := dWeight - eWeight
	if dFirst <= eFirst {
		weight--
	}
	return resultScale(significant-4*weight, d, e)
}

// resultScale returns the scale wanted, within what the operands and the limits allow.
func resultScale(wanted int, d, e Decimal) int {
	return min(max(wanted, d.Scale(), e.Scale()), MaxPrecision)
}

// Quo returns the whole part of d / e.
func (d Decimal) Quo(e Decimal) (Decimal, error) {
	if d.form != finite || e.form != finite || e.IsZero() {
		return divideSpecial(d, e)
	}
	return divide(d, e, 0, towardZero).Checked()
}

func divide(d, e Decimal, scale int, mode rounding) Decimal {
	shift := scale + e.Scale() - d.Scale()
	return quotient(d.shifted(max(shift, 0), mode), e.shifted(max(-shift, 0), mode), mode).placed(scale)
}

func divideSpecial(d, e Decimal) (Decimal, error) {
	switch {
	case d.IsNaN() || e.IsNaN() || d.IsInf() && e.IsInf():
		return NaN(), nil
	case e.IsZero():
		return Decimal{}, errDivideByZero
	case d.IsInf():
		return Inf(d.Sign() * e.Sign()), nil
	}
	return Decimal{}, nil
}

// Mod returns what is left of d after Quo, which has d's sign.
func (d Decimal) Mod(e Decimal) (Decimal, error) {
	switch {
	case e.IsZero() && !d.IsNaN():
		return Decimal{}, errDivideByZero
	case d.form != finite || e.IsNaN():
		return NaN(), nil
	case e.IsInf():
		return d, nil
	}
	return d.Sub(exactProduct(divide(d, e, 0, towardZero), e)), nil
}

// Sqrt returns the square root of d, with about 16 significant digits and at
// least d's scale.
func (d Decimal) Sqrt() (Decimal, error) {
	_, weight := d.leadingGroup()
	return d.SqrtRound(resultScale(significant-2*weight-1, d, d))
}

// SqrtRound returns the square root of d rounded to a scale.
func (d Decimal) SqrtRound(scale int) (Decimal, error) {
	switch {
	case d.neg:
		return Decimal{}, ErrNegativeRoot
	case d.form != finite:
		return d, nil
	}
	// The root is cut off one digit late, which is enough to round it exactly.
	square := d.shifted(2*(scale+1)-d.Scale(), towardZero)
	return ofBig(new(big.Int).Sqrt(square.magnitude()), false, scale+1).Round(scale), nil
}

// GCD returns the greatest number that goes into both d and e a whole number of times.
func (d Decimal) GCD(e Decimal) Decimal {
	if d.form != finite || e.form != finite {
		return NaN()
	}
	d, e = aligned(d, e)
	return ofBig(new(big.Int).GCD(nil, nil, d.magnitude(), e.magnitude()), false, d.Scale())
}

// LCM returns the least positive number that both d and e go into, or zero if either is.
func (d Decimal) LCM(e Decimal) (Decimal, error) {
	gcd := d.GCD(e)
	if gcd.IsNaN() || gcd.IsZero() {
		return gcd, nil
	}
	return exactProduct(divide(d, gcd, 0, towardZero), e).Abs().Round(gcd.Scale()).Checked()
}
