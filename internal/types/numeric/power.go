package numeric

// Logarithms and powers are computed in binary floating point, with enough
// spare digits to round correctly to the scale that PostgreSQL would choose.

import (
	"math"
	"math/big"
	"strconv"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

const (
	guardDigits = 12
	// maxExpArgument bounds the natural logarithm of an inexact power.
	maxExpArgument = 6000
)

// The errors that numeric shares with double precision.
var (
	ErrLogOfZero     = sqlerr.New(sqlerr.InvalidArgumentForLog, "cannot take logarithm of zero")
	ErrLogOfNegative = sqlerr.New(sqlerr.InvalidArgumentForLog, "cannot take logarithm of a negative number")
	ErrNegativeRoot  = sqlerr.New(sqlerr.InvalidArgumentForPower, "cannot take square root of a negative number")
	ErrPowerOfZero   = sqlerr.New(sqlerr.InvalidArgumentForPower, "zero raised to a negative power is undefined")
	ErrComplexPower  = sqlerr.New(sqlerr.InvalidArgumentForPower,
		"a negative number raised to a non-integer power yields a complex result")
)

// precisionFor returns the bits to compute with, for a result of some digits.
func precisionFor(digits int) uint { return uint(max(digits, 0)+2*guardDigits) * 10 / 3 }

func newFloat(prec uint, n int64) *big.Float { return new(big.Float).SetPrec(prec).SetInt64(n) }

func (d Decimal) bigFloat(prec uint) *big.Float {
	f := new(big.Float).SetPrec(prec).SetInt(d.Coefficient())
	return f.Quo(f, new(big.Float).SetInt(bigPow10(d.Scale())))
}

// roundFloat rounds twice, so that a result that is exactly a half is seen as one.
func roundFloat(f *big.Float, scale int) Decimal {
	shifted := new(big.Float).Mul(f, new(big.Float).SetInt(bigPow10(scale+guardDigits+1)))
	coef, _ := shifted.Int(nil)
	return FromBig(coef, scale+guardDigits+1).Round(scale + guardDigits).Round(scale)
}

func negligible(term, sum *big.Float) bool {
	return term.Sign() == 0 || term.MantExp(nil) < sum.MantExp(nil)-int(sum.Prec())
}

// log1p returns ln(1 + x) for x from -1/2 to 1, as 2 atanh(x / (x + 2)).
func log1p(x *big.Float) *big.Float {
	z := newFloat(x.Prec(), 2)
	z.Quo(x, z.Add(z, x))
	square, sum := new(big.Float).Mul(z, z), new(big.Float).Set(z)
	term, odd := new(big.Float).Set(z), new(big.Float)
	for n := int64(3); !negligible(term, sum); n += 2 {
		sum.Add(sum, term.Quo(z.Mul(z, square), odd.SetInt64(n)))
	}
	return sum.Add(sum, sum)
}

// ln returns the natural logarithm of a positive d, with a small relative error.
func (d Decimal) ln(prec uint) *big.Float {
	if excess := d.Sub(one); excess.Abs().Cmp(New(5, 1)) <= 0 {
		return log1p(excess.bigFloat(prec))
	}
	mantissa := d.bigFloat(prec)
	twos := newFloat(prec, int64(mantissa.MantExp(mantissa)))
	twos.Mul(twos, log1p(newFloat(prec, 1)))
	return twos.Add(twos, log1p(mantissa.Sub(mantissa, big.NewFloat(1))))
}

// exp sums the series for x halved until it is small, and squares the sum back.
func exp(x *big.Float) *big.Float {
	halvings := max(x.MantExp(nil)+8, 0)
	small := new(big.Float).SetMantExp(x, -halvings)
	sum, term, divisor := newFloat(x.Prec(), 1), newFloat(x.Prec(), 1), new(big.Float)
	for n := int64(1); !negligible(term, sum); n++ {
		sum.Add(sum, term.Quo(term.Mul(term, small), divisor.SetInt64(n)))
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum
}

// roughLn returns the natural logarithm of a positive d to about 15 digits.
func (d Decimal) roughLn() float64 {
	if excess := d.Sub(one); excess.Abs().Cmp(New(5, 1)) <= 0 {
		return math.Log1p(excess.Float64())
	}
	exponent := d.exponent()
	return math.Log(d.placed(d.Scale()+exponent).Float64()) + float64(exponent)*math.Ln10
}

// lnExponent estimates the power of ten of ln(d), as PostgreSQL does.
func (d Decimal) lnExponent() int {
	switch excess := d.Sub(one); {
	case excess.IsZero():
		return 0
	case excess.Abs().Cmp(New(1, 1)) <= 0:
		return excess.exponent()
	}
	// PostgreSQL's estimate reads only the first two digits of base 10,000.
	digits, weight := d.magnitude().String(), d.exponent()>>2-1
	lead, _ := strconv.ParseFloat((digits + "00000000")[:d.exponent()&3+5], 64)
	return int(math.Log10(math.Abs(math.Log(lead) + float64(float64(4*weight)*2.302585092994046))))
}

// Ln returns the natural logarithm of d.
func (d Decimal) Ln() (Decimal, error) {
	switch {
	case d.neg:
		return Decimal{}, ErrLogOfNegative
	case d.IsZero():
		return Decimal{}, ErrLogOfZero
	case d.form != finite:
		return d, nil
	}
	exponent := d.lnExponent()
	scale := resultScale(significant-exponent, d, d)
	return roundFloat(d.ln(precisionFor(exponent+scale)), scale), nil
}

// Log returns the logarithm of d to a base.
func (d Decimal) Log(base Decimal) (Decimal, error) {
	switch special := d.form != finite || base.form != finite; {
	case d.IsNaN() || base.IsNaN():
		return NaN(), nil
	case base.neg || d.neg && (special || !base.IsZero()):
		return Decimal{}, ErrLogOfNegative
	case base.IsZero() || d.IsZero():
		return Decimal{}, ErrLogOfZero
	case special:
		return divideSpecial(d, base)
	case base.Cmp(one) == 0:
		return Decimal{}, errDivideByZero
	}
	exponent := d.lnExponent() - base.lnExponent()
	scale := resultScale(significant-exponent, d, base)
	prec := precisionFor(exponent + scale)
	result := d.ln(prec)
	return roundFloat(result.Quo(result, base.ln(prec)), scale), nil
}

// Exp returns e to the power of d.
func (d Decimal) Exp() (Decimal, error) {
	switch {
	case d.IsInf() && d.neg:
		return Decimal{}, nil
	case d.form != finite:
		return d, nil
	}
	switch x := d.Float64(); {
	case x >= maxExpArgument:
		return Decimal{}, errOverflow
	case x <= -maxExpArgument:
		return New(0, MaxPrecision), nil
	default:
		exponent := int(x * math.Log10E)
		scale := resultScale(significant-exponent, d, d)
		return roundFloat(exp(d.bigFloat(precisionFor(exponent+scale))), scale), nil
	}
}

func (d Decimal) isWhole() bool { return d.Trunc(0).Cmp(d) == 0 }

func (d Decimal) isOdd() bool { return d.IsFinite() && d.Trunc(0).magnitude().Bit(0) == 1 }

// Pow returns d to the power of e.
func (d Decimal) Pow(e Decimal) (Decimal, error) {
	switch {
	case d.IsZero() && e.neg:
		return Decimal{}, ErrPowerOfZero
	case d.neg && e.IsNaN():
		return e, nil
	case d.neg && !e.isWhole():
		return Decimal{}, ErrComplexPower
	case d.neg:
		power, err := d.Abs().Pow(e)
		if e.isOdd() {
			power = power.Neg()
		}
		return power, err
	case d.form != finite || e.form != finite:
		return powerSpecial(d, e), nil
	}
	if n, ok := e.Int64(); ok && int64(int32(n)) == n && e.isWhole() {
		return d.wholePower(n)
	}
	if d.IsZero() {
		return New(0, significant), nil
	}
	// The scale comes from PostgreSQL's estimate of the result, which has eight digits.
	places := max(8-d.lnExponent(), 0)
	logarithm := exactProduct(roundFloat(d.ln(precisionFor(0)), places), e).Round(places).Float64()
	switch {
	case logarithm >= maxExpArgument:
		return Decimal{}, errOverflow
	case logarithm <= -maxExpArgument:
		return New(0, MaxPrecision), nil
	}
	exponent := int(logarithm * 0.434294481903252)
	scale := resultScale(significant-exponent, d, e)
	x := d.ln(precisionFor(exponent + scale))
	return roundFloat(exp(x.Mul(x, e.bigFloat(x.Prec()))), scale), nil
}

// powerSpecial is Pow where d is not negative, and d or e is not finite.
func powerSpecial(d, e Decimal) Decimal {
	switch size := d.Cmp(one); {
	case size == 0 || e.IsZero():
		return one
	case d.IsNaN() || e.IsNaN():
		return NaN()
	case size == e.Sign():
		return Inf(1)
	}
	return Decimal{}
}

func (d Decimal) wholePower(n int64) (Decimal, error) {
	scale := resultScale(significant, d, d)
	if n == 0 {
		return one.Round(scale), nil
	}
	if d.IsZero() {
		return New(0, scale), nil
	}
	if n > 0 && n*int64(max(d.digits(), d.Scale())) < int64(len(pow10)) {
		power := d
		for range n - 1 {
			power = exactProduct(power, d)
		}
		return power.Round(scale), nil
	}
	exponent := float64(n) * d.roughLn() * math.Log10E
	switch {
	case exponent > MaxWhole+1:
		return Decimal{}, errOverflow
	case exponent < float64(-scale-2):
		return New(0, scale), nil
	}
	prec := precisionFor(int(exponent) + scale + guardDigits)
	power, square := newFloat(prec, 1), d.bigFloat(prec)
	for rest := max(n, -n); rest > 0; rest >>= 1 {
		if rest&1 == 1 {
			power.Mul(power, square)
		}
		square.Mul(square, square)
	}
	if n < 0 {
		power.Quo(big.NewFloat(1), power)
	}
	return roundFloat(power, scale).Checked()
}

// Factorial returns n!.
func Factorial(n int64) (Decimal, error) {
	const greatest = 32177 // the last whose factorial has at most MaxWhole digits
	switch {
	case n < 0:
		return Decimal{}, sqlerr.New(sqlerr.NumericValueOutOfRange, "factorial of a negative number is undefined")
	case n > greatest:
		return Decimal{}, errOverflow
	}
	return ofBig(new(big.Int).MulRange(1, n), false, 0), nil
}
