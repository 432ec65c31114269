package aggs

import (
	"math"

	"github.com/freshet-sql/freshet/internal/aggs/exact"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// The arguments of a regression, in the order they are written. A variance has
// only the first.
const (
	axisY = iota
	axisX
)

// moments is the statistics of one or two columns of floats. It keeps exact sums
// of the values and of their products, so nothing cancels, and divides last.
type moments struct {
	cells[moment]
	axes      int
	statistic statistic

	calc    exact.Calc
	value   [2]exact.Dyadic
	product exact.Dyadic
	// scatters and terms hold the steps to a result.
	scatters [3]exact.Dyadic
	terms    [2]exact.Dyadic
}

type moment struct {
	n    int64
	sums [2]exact.Dyadic
	// products are indexed by the sum of their axes.
	products  [3]exact.Dyadic
	nonFinite [2]nonFinite
}

// statistic reads a group that has rows.
type statistic func(*moments, *moment) (types.Value, error)

func openMoments(s statistic) func(Spec) states {
	return func(spec Spec) states { return &moments{axes: len(spec.Func.Args), statistic: s} }
}

func (m *moments) update(in Changes, out *Results) { updateByRow(m, in, out) }

func (m *moments) change(slot int32, args []*vec.Vector, i int, sign int64) {
	c := &m.cell[slot]
	c.n += sign
	for a := range m.axes {
		x := args[a].Floats()[i]
		if x-x != 0 {
			c.nonFinite[a].count(direction(x), sign)
			x = 0
		}
		m.calc.Add(&c.sums[a], m.value[a].SetFloat(x), sign)
		for b := range a + 1 {
			m.calc.Add(&c.products[a+b], m.product.Mul(&m.value[a], &m.value[b]), sign)
		}
	}
}

func (m *moments) result(slot int32, out *Results) {
	if c := &m.cell[slot]; c.n > 0 {
		out.put(m.statistic(m, c))
	} else {
		out.Values.AppendNull()
	}
}

func (m *moments) save(w *snap.Writer, slot int32) {
	c := &m.cell[slot]
	w.Int(c.n)
	for a := range m.axes {
		c.nonFinite[a].save(w)
		m.calc.Save(w, &c.sums[a])
		for b := range a + 1 {
			m.calc.Save(w, &c.products[a+b])
		}
	}
}

func (m *moments) merge(r *snap.Reader, slot int32, sign int64) {
	c := &m.cell[slot]
	c.n += sign * r.Int()
	for a := range m.axes {
		c.nonFinite[a].merge(r, sign)
		m.calc.Merge(r, &c.sums[a], sign)
		for b := range a + 1 {
			m.calc.Merge(r, &c.products[a+b], sign)
		}
	}
}

var notANumber = types.FloatValue(math.NaN())

// scatter returns n times the sum of the products of two axes' deviations.
func (m *moments) scatter(c *moment, a, b int) *exact.Dyadic {
	d := m.scatters[a+b].Mul(m.value[0].SetInt(c.n), &c.products[a+b])
	return m.calc.Add(d, m.product.Mul(&c.sums[a], &c.sums[b]), -1)
}

func (c *moment) finite(a, b int) bool { return c.nonFinite[a].none() && c.nonFinite[b].none() }

// constant reports whether an axis has one finite value.
func (m *moments) constant(c *moment, a int) bool {
	return c.finite(a, a) && m.scatter(c, a, a).Sign() == 0
}

// comoment returns the sum of the products of deviations, over a divisor.
func (m *moments) comoment(c *moment, a, b int, divisor int64) (types.Value, error) {
	switch {
	case divisor == 0:
		return types.Null, nil
	case !c.finite(a, b):
		return notANumber, nil
	}
	below := m.terms[0].Mul(m.value[0].SetInt(c.n), m.value[1].SetInt(divisor))
	return finite(m.calc.Ratio(m.scatter(c, a, b), below))
}

func covariance(sample int64) statistic {
	return func(m *moments, c *moment) (types.Value, error) { return m.comoment(c, axisY, axisX, c.n-sample) }
}

func products(a, b int) statistic {
	return func(m *moments, c *moment) (types.Value, error) { return m.comoment(c, a, b, 1) }
}

func mean(a int) statistic {
	return func(m *moments, c *moment) (types.Value, error) {
		if direction, ok := c.nonFinite[a].sum(); ok {
			return types.FloatValue(nonFiniteFloat(direction)), nil
		}
		return finite(m.calc.Float64(&c.sums[a]) / float64(c.n))
	}
}

// unfitted returns the result of a regression through whose points no line can
// be fitted, and reports whether that is so.
func (m *moments) unfitted(c *moment) (types.Value, bool) {
	if m.constant(c, axisX) {
		return types.Null, true
	}
	return notANumber, !c.finite(axisY, axisX)
}

func slope(m *moments, c *moment) (types.Value, error) {
	if v, ok := m.unfitted(c); ok {
		return v, nil
	}
	return finite(m.calc.Ratio(m.scatter(c, axisY, axisX), m.scatter(c, axisX, axisX)))
}

func intercept(m *moments, c *moment) (types.Value, error) {
	if v, ok := m.unfitted(c); ok {
		return v, nil
	}
	above := m.terms[0].Mul(&c.sums[axisY], &c.products[axisX+axisX])
	m.calc.Add(above, m.terms[1].Mul(&c.sums[axisX], &c.products[axisX+axisY]), -1)
	return finite(m.calc.Ratio(above, m.scatter(c, axisX, axisX)))
}

func determination(m *moments, c *moment) (types.Value, error) {
	if !m.constant(c, axisX) && m.constant(c, axisY) {
		return types.FloatValue(1), nil
	}
	if v, ok := m.unfitted(c); ok {
		return v, nil
	}
	both := m.scatter(c, axisY, axisX)
	below := m.terms[1].Mul(m.scatter(c, axisX, axisX), m.scatter(c, axisY, axisY))
	return finite(m.calc.Ratio(m.terms[0].Mul(both, both), below))
}

func correlation(m *moments, c *moment) (types.Value, error) {
	if m.constant(c, axisY) {
		return types.Null, nil
	}
	if v, ok := m.unfitted(c); ok {
		return v, nil
	}
	square, err := determination(m, c)
	return types.FloatValue(math.Sqrt(square.Float()) * float64(m.scatter(c, axisY, axisX).Sign())), err
}
