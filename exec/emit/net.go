package emit

import (
	"math/bits"
	"slices"

	"github.com/freshet-sql/freshet/internal/vec"
)

// netter cancels the rows that both enter and leave in one step. Rows are the
// same only if they are held the same way, so that a row which leaves later is
// always one that was emitted.
type netter struct {
	lost, gained []int32
	// digests are by row of the round. Rows whose digests differ are not the same.
	digests []int64

	table  []int32 // open addressing: the first of some identical rows, from 1
	first  []int32 // for each row, the first that is identical to it
	counts []int32 // for each such first row, entries less exits
	hashes []uint64
	view   vec.Chunk
}

// fewRows is the size of step up to which comparing pairs beats hashing.
const fewRows = 8

// digest begins a round.
func (n *netter) digest(rows *vec.Batch) {
	if n.digests = vec.Sized(n.digests, rows.N); !slices.Contains(rows.Sign, -1) {
		return // none will be compared
	}
	clear(n.digests)
	for _, v := range rows.Cols {
		if digests := n.digests; !v.HasHeap() {
			for i, word := range v.Words[:len(digests)] {
				digests[i] = digests[i]*0x2545f4914f6cdd1d + word
			}
		}
	}
}

// net sets lost and gained to what is left of the step's rows from lo up to hi.
func (n *netter) net(rows *vec.Chunk, signs []int8, lo, hi int) {
	n.lost, n.gained = vec.Sized(n.lost, hi-lo)[:0], vec.Sized(n.gained, hi-lo)[:0]
	for i := lo; i < hi; i++ {
		if signs[i] > 0 {
			n.gained = append(n.gained, int32(i))
		} else {
			n.lost = append(n.lost, int32(i))
		}
	}
	switch {
	case len(n.lost) == 0 || len(n.gained) == 0:
	case hi-lo <= fewRows:
		n.cancelPairs(rows)
	case !slices.ContainsFunc(rows.Cols, n.separates):
		n.cancelHashed(rows, signs, lo, hi)
	}
}

// separates reports whether the rows that leave all have one value of v, and none
// that enters has it, as with a window's bounds.
func (n *netter) separates(v *vec.Vector) bool {
	word := v.Words[n.lost[0]]
	return !v.HasHeap() &&
		!slices.ContainsFunc(n.lost, func(row int32) bool { return v.Words[row] != word }) &&
		!slices.ContainsFunc(n.gained, func(row int32) bool { return v.Words[row] == word })
}

// cancelPairs cancels each row that leaves against the first like it to enter.
func (n *netter) cancelPairs(rows *vec.Chunk) {
	lost := n.lost[:0]
next:
	for _, l := range n.lost {
		for i, g := range n.gained {
			if n.digests[l] == n.digests[g] && rows.Identical(int(l), rows, int(g)) {
				n.gained = append(n.gained[:i], n.gained[i+1:]...)
				continue next
			}
		}
		lost = append(lost, l)
	}
	n.lost = lost
}

// cancelHashed does the same for a large step.
func (n *netter) cancelHashed(rows *vec.Chunk, signs []int8, lo, hi int) {
	n.view.View(rows, lo, hi)
	n.hashes = n.view.Hash(n.hashes)
	n.first, n.counts = vec.Sized(n.first, hi-lo), vec.Sized(n.counts, hi-lo)
	n.table = vec.Sized(n.table, 2<<bits.Len(uint(hi-lo)))
	clear(n.table)
	mask := uint64(len(n.table) - 1)
	for i, hash := range n.hashes {
		at := hash & mask
		for ; n.table[at] != 0; at = (at + 1) & mask {
			if j := int(n.table[at] - 1); n.hashes[j] == hash && n.view.Identical(i, &n.view, j) {
				break
			}
		}
		if n.table[at] == 0 {
			n.table[at], n.counts[i] = int32(i+1), 0
		}
		n.first[i] = n.table[at] - 1
		n.counts[n.first[i]] += int32(signs[lo+i])
	}
	n.lost, n.gained = n.keepLast(n.lost, lo, -1), n.keepLast(n.gained, lo, 1)
}

// keepLast keeps, of each set of identical rows, as many as its count has of
// the given sign: the last ones.
func (n *netter) keepLast(rows []int32, lo int, sign int32) []int32 {
	from := len(rows)
	for i := len(rows) - 1; i >= 0; i-- {
		if count := &n.counts[n.first[int(rows[i])-lo]]; *count*sign > 0 {
			*count -= sign
			from--
			rows[from] = rows[i]
		}
	}
	return append(rows[:0], rows[from:]...)
}
