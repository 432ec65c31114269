// Package precise computes exponentials, logarithms and trigonometry that are
// correctly rounded in all but rare cases.
//
// Package math is often wrong in the last digit, which SQL's output shows: its
// Log10(1000) is 2.9999999999999996. It also differs between processors, and a
// replayed log must give the same results. So these functions carry about 75
// bits in a pair of float64s, and round once.
package precise

import "math"

// pair is the number hi + lo, where hi is that sum rounded.
type pair struct{ hi, lo float64 }

func of(x float64) pair { return pair{hi: x} }

func exactSum(a, b float64) pair {
	sum := a + b
	part := sum - a
	return pair{sum, (a - (sum - part)) + (b - part)}
}

func exactProduct(a, b float64) pair {
	product := float64(a * b) // the conversion forbids fusing this into a later sum
	return pair{product, math.FMA(a, b, -product)}
}

// settle returns hi + lo, where lo is the smaller.
func settle(hi, lo float64) pair {
	sum := hi + lo
	return pair{sum, lo - (sum - hi)}
}

func (a pair) neg() pair { return pair{-a.hi, -a.lo} }

func (a pair) add(b pair) pair {
	sum := exactSum(a.hi, b.hi)
	return exactSum(sum.hi, sum.lo+(a.lo+b.lo))
}

func (a pair) sub(b pair) pair { return a.add(b.neg()) }

func (a pair) mul(b pair) pair {
	product := exactProduct(a.hi, b.hi)
	return settle(product.hi, product.lo+(a.hi*b.lo+a.lo*b.hi))
}

func (a pair) div(b pair) pair {
	q := a.hi / b.hi
	if q == 0 || math.IsInf(q, 0) {
		return of(q)
	}
	return settle(q, a.sub(b.mul(of(q))).hi/b.hi)
}

func (a pair) sqrt() pair {
	root := math.Sqrt(a.hi)
	if root == 0 {
		return pair{}
	}
	return settle(root, a.sub(exactProduct(root, root)).hi/(2*root))
}
