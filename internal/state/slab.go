package state

import (
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Slab holds rows that leave in any order. Each stays in one numbered slot, by
// which its owner links it to others. A freed slot is used again.
type Slab struct {
	rows *vec.Chunk
	free []int32
}

// NewSlab returns an empty slab for rows of the given types.
func NewSlab(ts []types.Type) *Slab { return &Slab{rows: vec.NewChunk(ts)} }

// Len returns the number of rows.
func (s *Slab) Len() int { return s.rows.N - len(s.free) }

// Cap returns a number above every slot.
func (s *Slab) Cap() int { return s.rows.N }

// Rows returns the rows by slot. What is gathered from them stays good whatever
// the slab does next.
func (s *Slab) Rows() *vec.Chunk { return s.rows }

// Size returns the bytes that the slab takes.
func (s *Slab) Size() int { return s.rows.Size() + 4*len(s.free) }

// Add stores every row of c and returns their slots, in dst's memory if there
// is room. If c has fewer columns than the slab, the caller sets the rest.
func (s *Slab) Add(c *vec.Chunk, dst []int32) []int32 {
	dst = vec.Sized(dst, c.N)
	kept := max(len(s.free)-c.N, 0)
	reused := copy(dst, s.free[kept:])
	s.free = s.free[:kept]
	for i := reused; i < c.N; i++ {
		dst[i] = int32(s.rows.N + i - reused)
	}
	s.rows.Extend(s.rows.N + c.N - reused)
	for k, v := range c.Cols {
		Scatter(s.rows.Cols[k], v, dst)
	}
	return dst
}

// Scatter copies value i of src to position slots[i] of dst.
func Scatter(dst, src *vec.Vector, slots []int32) {
	if src.HasHeap() || dst.HasHeap() || len(src.Nulls) > 0 || len(dst.Nulls) > 0 {
		for i, slot := range slots {
			dst.SetRow(int(slot), src, i)
		}
		return
	}
	words := dst.Words
	for i, w := range src.Words[:len(slots)] {
		words[slots[i]] = w
	}
}

// Free drops the rows in the given slots. A slab that becomes empty gives up
// the memory of a burst, and counts its slots from 0 again.
func (s *Slab) Free(slots []int32) {
	if len(slots) == s.Len() && s.Cap() > 4*vec.ChunkRows {
		*s = *NewSlab(s.rows.Types())
		return
	}
	for _, v := range s.rows.Cols {
		if v.HasHeap() {
			for _, slot := range slots {
				v.Clear(int(slot))
			}
		}
	}
	s.free = append(s.free, slots...)
}
