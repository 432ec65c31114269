package precise

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/freshet-sql/freshet/internal/types/numeric"
)

func TestExactResults(t *testing.T) {
	for name, c := range map[string]struct{ got, want float64 }{
		"log10(1000)": {Log10(1000), 3}, "log10(1e-5)": {Log10(1e-5), -5}, "10^22": {Pow(10, 22), 1e22},
		"10^-3": {Pow(10, -3), 0.001}, "(-3)^5": {Pow(-3, 5), -243}, "81^0.25": {Pow(81, 0.25), 3},
		"2^-1074": {Pow(2, -1074), math.SmallestNonzeroFloat64}, "exp(1)": {Exp(1), math.E}, "ln(e)": {Log(math.E), 1},
		"sin(pi)": {Radians.Sin(math.Pi), 1.2246467991473532e-16}, "acos(-1)": {Radians.Acos(-1), math.Pi},
		"sin(30°)": {Degrees.Sin(30), 0.5}, "cos(420°)": {Degrees.Cos(420), 0.5}, "cos(90°)": {Degrees.Cos(90), 0},
		"tan(135°)": {Degrees.Tan(135), -1}, "tan(90°)": {Degrees.Tan(90), math.Inf(1)},
		"asin(0.5)°": {Degrees.Asin(0.5), 30}, "atan2(1, -1)°": {Degrees.Atan2(1, -1), 135},
		"cosh(0)": {Cosh(0), 1}, "tanh(-inf)": {Tanh(math.Inf(-1)), -1},
	} {
		if c.got != c.want {
			t.Errorf("%s = %v, want %v", name, c.got, c.want)
		}
	}
}

func TestRoundsAsLongArithmeticDoes(t *testing.T) {
	must := func(d numeric.Decimal, err error) numeric.Decimal {
		if err != nil {
			t.Fatal(err)
		}
		return d
	}
	exact := func(x float64) numeric.Decimal { return must(numeric.Parse(strconv.AppendFloat(nil, x, 'f', 70, 64))) }
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		x, y := 0.01+random.Float64()*30, random.Float64()*20-10
		if got, want := Exp(y), must(exact(y).Exp()).Float64(); got != want {
			t.Errorf("Exp(%v) = %v, want %v", y, got, want)
		}
		if got, want := Log(x), must(exact(x).Ln()).Float64(); got != want {
			t.Errorf("Log(%v) = %v, want %v", x, got, want)
		}
		if got, want := Pow(x, y), must(exact(x).Pow(exact(y))).Float64(); got != want {
			t.Errorf("Pow(%v, %v) = %v, want %v", x, y, got, want)
		}
	}
}
