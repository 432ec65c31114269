package vec

import "github.com/freshet-sql/freshet/internal/types"

// Repeat returns a vector of n equal values.
func Repeat(t types.Type, x types.Value, n int) *Vector {
	v := New(t)
	for range n {
		v.Append(x)
	}
	return v
}
