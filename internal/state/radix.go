package state

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/numeric"
	"github.com/freshet-sql/freshet/internal/vec"
)

// manyRows is the number from which a radix sort beats comparing.
const manyRows = 128

// ranked reports whether some values of v each have a number that sorts as they do.
func ranked(v *vec.Vector, rows []int32) bool {
	t := v.Type
	if len(v.Nulls) > 0 || t.IsFloat() {
		return false
	}
	if isNumeric(t) {
		return !slices.ContainsFunc(rows, func(row int32) bool { return !numeric.Alike(v.Words[row], v.Words[rows[0]]) })
	}
	return !t.IsBytes() || !t.Array && !v.HasHeap() && (t.Kind == types.KindText || t.Kind == types.KindVarchar)
}

func isNumeric(t types.Type) bool { return t.Kind == types.KindNumeric && !t.Array }

type rankedRow struct {
	rank uint64
	row  int32
}

var rankingRoom = sync.Pool{New: func() any { return new([]rankedRow) }}

// sortByRank sorts by the first key a byte at a time, and then its ties by the others.
func (o Order) sortByRank(keys *vec.Chunk, rows []int32) {
	room := rankingRoom.Get().(*[]rankedRow)
	defer rankingRoom.Put(room)
	*room = vec.Sized(*room, 2*len(rows))
	from, to := (*room)[:len(rows)], (*room)[len(rows):]
	var flip, varying uint64
	if o[0].Descending {
		flip = ^flip
	}
	words, text, decimal := keys.Cols[0].Words, keys.Cols[0].Type.IsBytes(), isNumeric(keys.Cols[0].Type)
	for i, row := range rows {
		rank := uint64(words[row]) ^ 1<<63
		if decimal {
			rank = uint64(numeric.Rank(words[row])) ^ 1<<63
		} else if text {
			rank = bits.ReverseBytes64(uint64(words[row]))
		}
		from[i] = rankedRow{rank ^ flip, row}
		varying |= from[i].rank ^ from[0].rank
	}
	for shift := 0; shift < 64; shift += 8 {
		if byte(varying>>shift) != 0 {
			spread(to, from, shift)
			from, to = to, from
		}
	}
	for i, r := range from {
		rows[i] = r.row
	}
	rest := vec.Chunk{Cols: keys.Cols[1:], N: keys.N}
	for lo, hi := 0, 0; lo < len(rows) && len(o) > 1; lo = hi {
		for hi = lo + 1; hi < len(rows) && from[hi].rank == from[lo].rank; {
			hi++
		}
		o[1:].Sort(&rest, rows[lo:hi])
	}
}

// spread copies rows in the order of one byte of their ranks, keeping ties as they are.
func spread(to, from []rankedRow, shift int) {
	var starts [256]int32
	for _, r := range from {
		starts[byte(r.rank>>shift)]++
	}
	at := int32(0)
	for b, count := range starts {
		starts[b], at = at, at+count
	}
	for _, r := range from {
		start := &starts[byte(r.rank>>shift)]
		to[*start] = r
		*start++
	}
}
