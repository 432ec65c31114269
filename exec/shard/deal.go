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
	if len(hands) == 2 {
		d.halve()
	} else {
		d.divide()
	}
	for s, hand := range hands {
		share := d.rows[s*b.N : d.ends[s]]
		hand.Chunk.Reset()
		hand.AppendRows(&b.Chunk, share)
		hand.Time, hand.Step = vec.Picked(hand.Time, b.Time, share), vec.Picked(hand.Step, b.Step, share)
		hand.Sign = vec.Ones(hand.Sign, len(share))
	}
}

// divide lists the rows of each shard in its part of rows. The high bits of a hash
// choose, as a shard's own tables use the low ones.
func (d *Dealer) divide() {
	rows, ends := d.rows, d.ends
	for s := range ends {
		ends[s] = s * len(d.hashes)
	}
	for i, hash := range d.hashes {
		s, _ := bits.Mul64(hash, uint64(len(ends)))
		rows[ends[s]] = int32(i)
		ends[s]++
	}
}

// halve is divide for two shards, where each row would wait for the count of the last
// to be stored and loaded again.
func (d *Dealer) halve() {
	rows, low, high := d.rows, 0, len(d.hashes)
	for i, hash := range d.hashes {
		rows[low], rows[high] = int32(i), int32(i)
		low, high = low+int(^hash>>63), high+int(hash>>63)
	}
	d.ends[0], d.ends[1] = low, high
}
