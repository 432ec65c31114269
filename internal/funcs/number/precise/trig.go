package precise

import "math"

// Unit is the measure of angles.
type Unit bool

// The units.
const (
	Radians Unit = false
	Degrees Unit = true
)

const (
	halfPiTail = -1.4973849048591698e-33 // what halfPi leaves out
	// maxReduced bounds the angles from which those digits can take whole turns.
	maxReduced = 1 << 48
)

var (
	halfPi = pair{1.5707963267948966, 6.123233995736766e-17}
	degree = halfPi.div(of(90))
)

// sineSeries holds the coefficients of sin(x)/x in powers of x².
var sineSeries = func() (series [11]pair) {
	series[0] = of(1)
	for i := 1; i < len(series); i++ {
		series[i] = series[i-1].div(of(float64(-2 * i * (2*i + 1))))
	}
	return series
}()

// reduce returns a finite angle as whole quarter turns, and radians left over.
func (u Unit) reduce(x float64) (quarters int64, rest pair) {
	if u == Degrees {
		x = math.Mod(x, 360)
		n := math.RoundToEven(x / 90)
		return int64(n), of(x - 90*n).mul(degree)
	}
	n := math.RoundToEven(x / halfPi.hi)
	rest = of(x).sub(exactProduct(n, halfPi.hi)).sub(exactProduct(n, halfPi.lo))
	return int64(n), rest.sub(of(n * halfPiTail))
}

func (u Unit) sinCos(x float64) (sin, cos pair) {
	if size := math.Abs(x); !isOrdinary(size) || u == Radians && size > maxReduced {
		return of(math.Sin(x)), of(math.Cos(x))
	}
	quarters, rest := u.reduce(x)
	square := rest.mul(rest)
	for i := len(sineSeries) - 1; i >= 0; i-- {
		sin = sin.mul(square).add(sineSeries[i])
	}
	sin = sin.mul(rest)
	cos = of(1).sub(sin.mul(sin)).sqrt()
	for range quarters & 3 {
		sin, cos = cos, pair{}.sub(sin)
	}
	return sin, cos
}

// Sin returns the sine of x.
func (u Unit) Sin(x float64) float64 {
	sin, _ := u.sinCos(x)
	return sin.hi
}

// Cos returns the cosine of x.
func (u Unit) Cos(x float64) float64 {
	_, cos := u.sinCos(x)
	return cos.hi
}

// Tan returns the tangent of x.
func (u Unit) Tan(x float64) float64 {
	sin, cos := u.sinCos(x)
	return sin.div(cos).hi
}

// angle returns the direction of the point (x, y).
func (u Unit) angle(y, x pair) float64 {
	result := of(math.Atan2(y.hi, x.hi))
	if size := max(math.Abs(x.hi), math.Abs(y.hi)); isOrdinary(size) && result.hi != 0 {
		// Turning the point back by the estimate leaves the estimate's error.
		_, twos := math.Frexp(size)
		x = pair{math.Ldexp(x.hi, -twos), math.Ldexp(x.lo, -twos)}
		y = pair{math.Ldexp(y.hi, -twos), math.Ldexp(y.lo, -twos)}
		sin, cos := Radians.sinCos(result.hi)
		result = settle(result.hi, y.mul(cos).sub(x.mul(sin)).hi/(x.hi*cos.hi+y.hi*sin.hi))
	}
	if u == Degrees {
		result = result.div(degree)
	}
	return result.hi
}

// otherLeg returns √(1 - x²).
func otherLeg(x float64) pair { return exactSum(1, -x).mul(exactSum(1, x)).sqrt() }

// Asin returns the angle whose sine is x.
func (u Unit) Asin(x float64) float64 { return u.angle(of(x), otherLeg(x)) }

// Acos returns the angle whose cosine is x.
func (u Unit) Acos(x float64) float64 { return u.angle(otherLeg(x), of(x)) }

// Atan returns the angle whose tangent is x.
func (u Unit) Atan(x float64) float64 { return u.Atan2(x, 1) }

// Atan2 returns the direction of the point (x, y).
func (u Unit) Atan2(y, x float64) float64 { return u.angle(of(y), of(x)) }
