package state

import (
	"bytes"
	"cmp"
	"math/bits"
	"slices"

	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/numeric"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Direction says how one column of an ordering sorts.
type Direction struct {
	Descending bool
	NullsFirst bool
}

// Order sorts rows of key columns, with a direction for each.
type Order []Direction

// Compare orders row i of a against row j of b.
func (o Order) Compare(a *vec.Chunk, i int, b *vec.Chunk, j int) int {
	for k, d := range o {
		if c := d.Compare(a.Cols[k], i, b.Cols[k], j); c != 0 {
			return c
		}
	}
	return 0
}

// Sort puts row numbers of keys in order. Equal rows stay as they were.
func (o Order) Sort(keys *vec.Chunk, rows []int32) {
	byKeys := func(i, j int32) int { return o.Compare(keys, int(i), keys, int(j)) }
	switch {
	case slices.IsSortedFunc(rows, byKeys):
	case len(rows) == 2:
		rows[0], rows[1] = rows[1], rows[0]
	case len(rows) >= manyRows && ranked(keys.Cols[0], rows):
		o.sortByRank(keys, rows)
	case slices.IsSorted(rows):
		// The row numbers can break ties, and an unstable sort is the quicker.
		slices.SortFunc(rows, func(i, j int32) int { return cmp.Or(byKeys(i, j), cmp.Compare(i, j)) })
	default:
		slices.SortStableFunc(rows, byKeys)
	}
}

// Compare orders value i of a against value j of b.
func (d Direction) Compare(a *vec.Vector, i int, b *vec.Vector, j int) int {
	if aNull, bNull := a.IsNull(i), b.IsNull(j); aNull || bNull {
		switch aNull {
		case bNull:
			return 0
		case d.NullsFirst:
			return -1
		}
		return 1
	}
	if d.Descending {
		return compare(b, j, a, i)
	}
	return compare(a, i, b, j)
}

func compare(a *vec.Vector, i int, b *vec.Vector, j int) int {
	t, x, y := a.Type, a.Words[i], b.Words[j]
	switch {
	case !t.IsBytes() && !t.IsFloat():
		return cmp.Compare(x, y)
	case isNumeric(t) && numeric.Alike(x, y):
		return cmp.Compare(numeric.Rank(x), numeric.Rank(y))
	case t.Array || t.Kind != types.KindText && t.Kind != types.KindVarchar:
		return types.Compare(t, a.Value(i), b.Value(j))
	case x >= 0 && y >= 0:
		// Reversed, a short text's word has its first byte highest and its length lowest.
		return cmp.Compare(bits.ReverseBytes64(uint64(x)), bits.ReverseBytes64(uint64(y)))
	}
	return bytes.Compare(a.Bytes(i), b.Bytes(j))
}
