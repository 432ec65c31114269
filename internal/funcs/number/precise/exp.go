package precise

import "math"

const (
	stepBits = 6
	steps    = 1 << stepBits
	// beyondRange is an exponent whose power overflows, and whose inverse underflows.
	beyondRange = 750
)

var (
	ln2    = pair{0.6931471805599453, 2.3190468138462996e-17}
	log10E = of(1).div(log(10))
)

// rootsOfTwo holds 2^(i/steps).
var rootsOfTwo = func() (roots [steps]pair) {
	step := of(2)
	for range stepBits {
		step = step.sqrt()
	}
	roots[0] = of(1)
	for i := 1; i < steps; i++ {
		roots[i] = roots[i-1].mul(step)
	}
	return roots
}()

// exp returns e^x as mantissa × 2^twos.
func exp(x pair) (mantissa pair, twos int) {
	n := math.RoundToEven(x.hi * (steps / math.Ln2))
	r := x.sub(ln2.mul(of(n / steps)))
	h := r.hi
	tail := h * h * h * (1.0/6 + h*(1.0/24+h*(1.0/120+h*(1.0/720+h*(1.0/5040+h*(1.0/40320))))))
	square := r.mul(r)
	series := of(1).add(r.add(pair{square.hi / 2, square.lo/2 + tail}))
	return series.mul(rootsOfTwo[int(n)&(steps-1)]), int(n) >> stepBits
}

func roundedExp(x pair) float64 {
	mantissa, twos := exp(x)
	return math.Ldexp(mantissa.hi, twos)
}

// log returns the natural logarithm of a positive, finite x.
func log(x float64) pair {
	m, twos := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, twos = 2*m, twos-1
	}
	whole := ln2.mul(of(float64(twos)))
	if d := m - 1; math.Abs(d) < 1e-6 {
		return whole.add(of(d).add(exactProduct(d, -d/2)).add(of(d * d * d * (1.0/3 - d/4))))
	}
	// One step of Newton's method mends the estimate.
	estimate := math.Log(m)
	inverse, shift := exp(of(-estimate))
	residue := inverse.mul(of(math.Ldexp(m, shift))).sub(of(1))
	return whole.add(exactSum(estimate, residue.hi))
}

func isOrdinary(x float64) bool { return x > 0 && x <= math.MaxFloat64 }

// Exp returns e^x. Special cases here and below are those of package math.
func Exp(x float64) float64 {
	if !(math.Abs(x) < beyondRange) {
		return math.Exp(x)
	}
	return roundedExp(of(x))
}

// Log returns the natural logarithm of x.
func Log(x float64) float64 {
	if !isOrdinary(x) {
		return math.Log(x)
	}
	return log(x).hi
}

// Log10 returns the decimal logarithm of x.
func Log10(x float64) float64 {
	if !isOrdinary(x) {
		return math.Log10(x)
	}
	return log(x).mul(log10E).hi
}

// Pow returns x^y.
func Pow(x, y float64) float64 {
	switch {
	case y == 2:
		return x * x
	case !isOrdinary(math.Abs(x)) || !isOrdinary(math.Abs(y)) || math.Abs(x) == 1 || x < 0 && y != math.Trunc(y):
		return math.Pow(x, y)
	}
	var power float64
	switch logarithm := log(math.Abs(x)); {
	case logarithm.hi*y > beyondRange:
		power = math.Inf(1)
	case logarithm.hi*y > -beyondRange:
		power = roundedExp(logarithm.mul(of(y)))
	}
	if x < 0 && math.Mod(y, 2) != 0 {
		return -power
	}
	return power
}

// hyperbolic returns the sine and cosine of x, each as a mantissa × 2^twos.
func hyperbolic(x float64) (sinh, cosh pair, twos int) {
	x = min(max(x, -beyondRange), beyondRange)
	large, twos := exp(of(math.Abs(x)))
	small := of(math.Ldexp(1, -2*twos)).div(large)
	if sinh = large.sub(small); x < 0 {
		sinh = sinh.neg()
	}
	return sinh, large.add(small), twos - 1
}

// isOwnSine reports whether x is NaN, or so small that its hyperbolic sine and
// tangent round to it.
func isOwnSine(x float64) bool { return math.IsNaN(x) || math.Abs(x) < 0x1p-28 }

// Sinh returns the hyperbolic sine of x.
func Sinh(x float64) float64 {
	if isOwnSine(x) {
		return x
	}
	sinh, _, twos := hyperbolic(x)
	return math.Ldexp(sinh.hi, twos)
}

// Cosh returns the hyperbolic cosine of x.
func Cosh(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	_, cosh, twos := hyperbolic(x)
	return math.Ldexp(cosh.hi, twos)
}

// Tanh returns the hyperbolic tangent of x.
func Tanh(x float64) float64 {
	if isOwnSine(x) {
		return x
	}
	sinh, cosh, _ := hyperbolic(x)
	return sinh.div(cosh).hi
}
