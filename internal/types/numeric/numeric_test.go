package numeric

import (
	"bytes"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

func mustParse(t *testing.T, text string) Decimal {
	t.Helper()
	d, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// randomDecimal favours coefficients next to the sizes at which the representation changes.
func randomDecimal(r *rand.Rand) Decimal {
	coef := new(big.Int).Lsh(big.NewInt(1), []uint{0, 20, 47, 63, 64, 100, 127, 128, 200}[r.IntN(9)])
	coef.Add(coef, big.NewInt(r.Int64N(3)-1))
	if r.IntN(2) == 0 {
		coef.Mul(coef, big.NewInt(r.Int64N(1000))).Rsh(coef, 10)
	}
	if r.IntN(2) == 0 {
		coef.Neg(coef)
	}
	return FromBig(coef, []int{0, 0, 1, 2, 19, 20, 39, 255, 256}[r.IntN(9)])
}

func rational(d Decimal) *big.Rat { return new(big.Rat).SetFrac(d.Coefficient(), bigPow10(d.Scale())) }

func TestArithmeticAgreesWithRationals(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		a, b := randomDecimal(r), randomDecimal(r)
		x, y := rational(a), rational(b)
		check := func(op string, got Decimal, exact *big.Rat) {
			if want := mustParse(t, exact.FloatString(got.Scale())); got.String() != want.String() {
				t.Fatalf("%v %s %v = %v, want %v", a, op, b, got, want)
			}
		}
		check("+", a.Add(b), new(big.Rat).Add(x, y))
		check("-", a.Sub(b), new(big.Rat).Sub(x, y))
		check("*", a.Mul(b), new(big.Rat).Mul(x, y))
		check("rounded like", a.Round(b.Scale()), x)
		if q, err := a.Div(b); err == nil {
			check("/", q, new(big.Rat).Quo(x, y))
		} else if !b.IsZero() {
			t.Fatalf("%v / %v: %v", a, b, err)
		}
		if got := Compare(a.Append(nil), b.Append(nil)); got != x.Cmp(y) {
			t.Fatalf("Compare(%v, %v) = %d", a, b, got)
		}
		if want, _ := x.Float64(); a.Float64() != want {
			t.Fatalf("%v as a float is %v, want %v", a, a.Float64(), want)
		}
	}
}

func TestEveryFormComesBack(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	values := []Decimal{NaN(), Inf(1), Inf(-1), {}}
	for range 2000 {
		values = append(values, randomDecimal(r))
	}
	for _, d := range values {
		held := d.Append(nil)
		received, err := ParseWire(d.AppendWire(nil))
		if err != nil {
			t.Fatal(err)
		}
		for form, back := range map[string]Decimal{"held": Decode(held), "text": mustParse(t, d.String()), "wire": received} {
			if !bytes.Equal(back.Append(nil), held) {
				t.Fatalf("%v came back from its %s form as %v", d, form, back)
			}
		}
		coef := d.Coefficient()
		word, small := SmallWord(coef.Int64(), d.Scale())
		if small = small && coef.IsInt64() && d.IsFinite(); small != (len(held) == smallSize) || len(held) < smallSize {
			t.Fatalf("%v is held in %d bytes", d, len(held))
		}
		if c, scale, ok := FromWord(word); small && (!ok || New(c, scale) != d) {
			t.Fatalf("%v came back from its word as %v", d, New(c, scale))
		}
	}
}

func TestLimits(t *testing.T) {
	for text, want := range map[string]sqlerr.Code{
		"1e131071": "", "1e131072": sqlerr.NumericValueOutOfRange, "1e-16383": "", "1e-16384": sqlerr.NumericValueOutOfRange,
		"0e1000000": "", "1e99999999999999999999": sqlerr.NumericValueOutOfRange,
		strings.Repeat("9", 1<<22): sqlerr.NumericValueOutOfRange,
	} {
		var got sqlerr.Code
		if _, err := Parse([]byte(text)); err != nil {
			got = sqlerr.From(err).Code
		}
		if got != want {
			t.Errorf("Parse(%.30q) has code %q, want %q", text, got, want)
		}
	}
	largest := mustParse(t, "9e131071")
	if _, err := largest.Add(largest).Checked(); err == nil {
		t.Error("a sum past the limit passed the check")
	}
}

func TestOrdinaryArithmeticDoesNotAllocate(t *testing.T) {
	buf, text := make([]byte, 0, 64), []byte("123456789012.3456")
	allocations := testing.AllocsPerRun(10, func() {
		d, _ := Parse(text)
		mean, _ := d.Mul(New(10825, 4)).Add(d).Div(FromInt64(7))
		buf = Decode(mean.Append(buf[:0])).Round(2).Trim().AppendText(buf[:0])
	})
	if allocations != 0 || string(buf) != "36728394731.17" {
		t.Errorf("got %s with %v allocations", buf, allocations)
	}
}
