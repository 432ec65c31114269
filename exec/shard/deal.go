// Package shard deals a stream's rows out by key, and puts the results of the
// shards back in step order. It is not API.
package shard

import (
	"math/bits"

	"github.com/freshet-sql/freshet/internal/vec"
)

// Dealer sends the rows of equal keys to the same shard. Which one that is differs
// from run to run, and never shows in a result.
type Dealer struct {
	keys   vec.Chunk
	hashes []uint64
	rows   []int32
	ends   []int
}

// Deal replaces each of hands with a copy of its share of b. columns are the key.
func (d *Dealer) Deal(b *vec.Batch, columns []int, hands []*vec.Batch) {
	d.keys.Pick(&b.Chunk, columns)
	d.hashes = d.keys.Hash(d.hashes)
	d.rows, d.ends = vec.Sized(d.rows, len(hands)*b.N), vec.Sized(d.ends, len(hands))
	rows, ends := d.rows, d.ends
	for s := range ends {
		ends[s] = s * b.N
	}
	for i, hash := range d.hashes {
		// The high bits choose, as a shard's own tables use the low ones.
		s, _ := bits.Mul64(hash, uint64(len(ends)))
		rows[ends[s]] = int32(i)
		ends[s]++
	}
	for s, hand := range hands {
		share := rows[s*b.N : ends[s]]
		hand.Reset()
		hand.AppendRows(&b.Chunk, share)
		hand.SelectMarks(b, share)
	}
}
