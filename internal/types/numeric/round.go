package numeric

import (
	"bytes"
	"math/big"
	"strconv"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

type rounding uint8

const (
	towardZero rounding = iota
	halfAway            // to the nearest; halves go away from zero
)

// shifted returns d's coefficient times 10^n as a whole number.
func (d Decimal) shifted(n int, mode rounding) Decimal {
	d.scale = 0
	switch {
	case n == 0 || d.IsZero():
		return d
	case n < 0 && -n <= wordDigits:
		return quotient(d, Decimal{mag: pow10[-n]}, mode)
	case n < 0 && -n > d.digits():
		return Decimal{}
	case n < 0:
		return quotient(d, ofBig(bigPow10(-n), false, 0), mode)
	}
	if mag, ok := d.mag.mulPow10(n); ok && d.huge == nil {
		return ofMag(mag, d.neg, 0)
	}
	return ofBig(d.magnitude(), d.neg, -n)
}

// quotient divides the coefficient of a by that of b, giving a whole number.
func quotient(a, b Decimal, mode rounding) Decimal {
	neg := a.neg != b.neg
	if a.huge == nil && b.huge == nil && b.mag.hi == 0 {
		q, rest := a.mag.divMod(b.mag.lo)
		if mode == halfAway && rest >= b.mag.lo-rest {
			q, _ = q.add(one.mag)
		}
		return ofMag(q, neg, 0)
	}
	divisor := b.magnitude()
	q, rest := new(big.Int).QuoRem(a.magnitude(), divisor, new(big.Int))
	if mode == halfAway && rest.Lsh(rest, 1).Cmp(divisor) >= 0 {
		q.Add(q, big.NewInt(1))
	}
	return ofBig(q, neg, 0)
}

// placed returns d's coefficient divided by 10^scale, which may be negative.
func (d Decimal) placed(scale int) Decimal {
	if scale < 0 {
		return d.shifted(-scale, towardZero)
	}
	d.scale = int32(scale)
	return d
}

func (d Decimal) rescaled(scale int, mode rounding) Decimal {
	if d.form != finite || scale == d.Scale() {
		return d
	}
	return d.shifted(scale-d.Scale(), mode).placed(scale)
}

func clampScale(scale int) int { return min(max(scale, -MaxWhole-1), MaxScale) }

// Round returns d with this many digits after the point; halves go away from
// zero. A negative scale rounds to tens, hundreds and so on.
func (d Decimal) Round(scale int) Decimal { return d.rescaled(clampScale(scale), halfAway) }

// Trunc is like Round, but goes toward zero.
func (d Decimal) Trunc(scale int) Decimal { return d.rescaled(clampScale(scale), towardZero) }

// Floor returns the greatest whole number that is not above d.
func (d Decimal) Floor() Decimal {
	whole := d.Trunc(0)
	if d.neg && whole.Cmp(d) != 0 {
		return whole.Sub(one)
	}
	return whole
}

// Ceil returns the least whole number that is not below d.
func (d Decimal) Ceil() Decimal { return d.Neg().Floor().Neg() }

// Trim returns d without zeros at the end of its fraction. Equal values have
// the same trimmed form.
func (d Decimal) Trim() Decimal {
	if d.huge != nil {
		digits := d.appendDigits(nil)
		zeros := len(digits) - len(bytes.TrimRight(digits, "0"))
		return d.rescaled(max(d.Scale()-zeros, 0), towardZero)
	}
	for d.scale > 0 {
		q, rest := d.mag.divMod(10)
		if rest != 0 {
			break
		}
		d.mag, d.scale = q, d.scale-1
	}
	return d
}

// Fit returns d as a value of numeric(precision, scale).
func (d Decimal) Fit(precision, scale int) (Decimal, error) {
	d = d.Round(scale)
	whole := precision - scale
	if d.IsNaN() || d.IsZero() || d.IsFinite() && d.exponent() < whole {
		return d, nil
	}
	problem := "must round to an absolute value less than 10^" + strconv.Itoa(whole)
	if d.IsInf() {
		problem = "cannot hold an infinite value"
	} else if whole == 0 {
		problem = "must round to an absolute value less than 1"
	}
	return Decimal{}, sqlerr.New(sqlerr.NumericValueOutOfRange, "numeric field overflow").
		WithDetail("A field with precision %d, scale %d %s.", precision, scale, problem)
}
