package vec

import (
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
)

// The seeds differ in each process, so input cannot be chosen to collide. No
// hash may therefore be stored, or decide the order of a result.
var (
	bytesSeed = maphash.MakeSeed()
	wordSeed  = rand.Uint64()
)

// HashWord returns the hash of a row that is one word.
func HashWord(w int64) uint64 { return mix(wordSeed, uint64(w)) }

func mix(h, w uint64) uint64 {
	hi, lo := bits.Mul64(h^w, 0x9e3779b97f4a7c15)
	hi, lo = bits.Mul64(hi^lo, 0xd6e8feb86659fd93)
	return hi ^ lo
}

// Hash returns a hash of each row, in dst's memory if there is room. Identical
// rows have the same hash.
func (c *Chunk) Hash(dst []uint64) []uint64 {
	dst = Sized(dst, c.N)
	cols := c.Cols
	if len(cols) > 0 && !cols[0].HasHeap() {
		seed := wordSeed
		for i, w := range cols[0].Words[:len(dst)] {
			dst[i] = mix(seed, uint64(w))
		}
		cols = cols[1:]
	} else {
		dst = appendCopies(dst[:0], wordSeed, c.N)
	}
	for _, v := range cols {
		if !v.HasHeap() {
			for i, w := range v.Words[:len(dst)] {
				dst[i] = mix(dst[i], uint64(w))
			}
			continue
		}
		for i := range dst {
			dst[i] = mix(dst[i], v.digest(i))
		}
	}
	return dst
}

// HashRow returns what Hash gives for row i.
func (c *Chunk) HashRow(i int) uint64 {
	h := wordSeed
	for _, v := range c.Cols {
		h = mix(h, v.digest(i))
	}
	return h
}

func (v *Vector) digest(i int) uint64 {
	if w := v.Words[i]; w >= 0 || !v.HasHeap() {
		return uint64(w)
	}
	return maphash.Bytes(bytesSeed, v.Bytes(i))
}
