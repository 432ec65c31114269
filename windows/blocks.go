package windows

// Equal windows store their rows once. They need not know of each other for that:
// each cuts its rows into blocks at places that the rows' times alone decide, and
// looks up each column of a block by its contents.

import (
	"runtime"
	"slices"
	"sync"
	"weak"

	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

const (
	// blockRows is the most rows in a block, and usualRows about their mean.
	blockRows = vec.ChunkRows
	usualRows = blockRows / 2
)

// blockLength returns how many rows make the next block, or 0 if that takes more.
// Two windows that begin at different rows soon cut at the same one.
func blockLength(times []int64) int {
	instant := 0 // where the last began
	for i := 1; i < min(len(times), blockRows); i++ {
		if times[i] == times[instant] {
			continue
		}
		if int(vec.HashWord(times[i])%usualRows) < i-instant {
			return i
		}
		instant = i
	}
	if len(times) >= blockRows {
		return blockRows
	}
	return 0
}

// The rows of a block have entered, and their steps no longer matter.
var blockSteps, blockSigns = make([]int64, blockRows), slices.Repeat([]int8{1}, blockRows)

// block is rows in memory that nobody changes.
type block struct {
	vec.Batch
	times *vec.Vector // holds Time in the pool
}

// newBlock returns a block of the rows from lo up to hi.
func newBlock(rows *vec.Batch, lo, hi int) *block {
	b := &block{times: columns.share(vec.Vector{Type: types.Int8, Words: rows.Time[lo:hi]})}
	b.N, b.Time, b.Step, b.Sign = hi-lo, b.times.Words, blockSteps[:hi-lo], blockSigns[:hi-lo]
	b.Cols = make([]*vec.Vector, len(rows.Cols))
	for k, v := range rows.Cols {
		b.Cols[k] = columns.share(v.Slice(lo, hi))
	}
	return b
}

// columns has the columns of all the blocks in the process.
var columns = columnPool{byHash: map[uint64]weak.Pointer[vec.Vector]{}}

// columnPool finds vectors by their contents, for as long as something else has them.
type columnPool struct {
	mu     sync.Mutex
	byHash map[uint64]weak.Pointer[vec.Vector]
	hashes []uint64
}

// share returns a vector that has the values of a view.
func (p *columnPool) share(view vec.Vector) *vec.Vector {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.hashes = (&vec.Chunk{Cols: []*vec.Vector{&view}, N: view.Len()}).Hash(p.hashes)
	hash := uint64(view.Type.Kind)
	for _, h := range p.hashes {
		hash = 31*hash + h
	}
	if known := p.byHash[hash].Value(); known != nil && identical(known, &view) {
		return known
	}
	own := vec.New(view.Type)
	own.AppendRange(&view, 0, view.Len())
	p.byHash[hash] = weak.Make(own)
	runtime.AddCleanup(own, p.forget, hash)
	return own
}

func (p *columnPool) forget(hash uint64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byHash[hash].Value() == nil {
		delete(p.byHash, hash)
	}
}

func identical(a, b *vec.Vector) bool {
	if a.Type != b.Type || a.Len() != b.Len() {
		return false
	}
	if !a.HasHeap() && !b.HasHeap() && len(a.Nulls)+len(b.Nulls) == 0 {
		return slices.Equal(a.Words, b.Words)
	}
	for i := range a.Words {
		if !a.Identical(i, b, i) {
			return false
		}
	}
	return true
}
