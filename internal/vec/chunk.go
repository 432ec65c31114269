package vec

import "github.com/freshet-sql/freshet/internal/types"

// ChunkRows is the number of rows to aim for in a chunk: enough to make the
// cost of a call vanish, few enough for its columns to stay in the CPU's cache.
const ChunkRows = 2048

// Chunk is some rows, held as columns of equal length.
type Chunk struct {
	Cols []*Vector
	// N is the number of rows, which counts even when there is no column.
	N int
}

// NewChunk returns an empty chunk.
func NewChunk(ts []types.Type) *Chunk {
	c := &Chunk{Cols: make([]*Vector, len(ts))}
	for i, t := range ts {
		c.Cols[i] = New(t)
	}
	return c
}

// Types returns the columns' types.
func (c *Chunk) Types() []types.Type {
	ts := make([]types.Type, len(c.Cols))
	for i, v := range c.Cols {
		ts[i] = v.Type
	}
	return ts
}

// Size returns the bytes of memory that the rows take.
func (c *Chunk) Size() int {
	size := 0
	for _, v := range c.Cols {
		size += v.Size()
	}
	return size
}

// Reset empties c and keeps its memory for reuse.
func (c *Chunk) Reset() {
	for _, v := range c.Cols {
		v.Reset()
	}
	c.N = 0
}

// Extend adds rows of zero words until c has n rows.
func (c *Chunk) Extend(n int) {
	for _, v := range c.Cols {
		v.Extend(n)
	}
	c.N = max(c.N, n)
}

// Reserve makes room for n more rows.
func (c *Chunk) Reserve(n int) {
	for _, v := range c.Cols {
		v.Words = Grown(v.Words, n)
	}
}

// Append adds one row of values.
func (c *Chunk) Append(row ...types.Value) {
	for i, v := range c.Cols {
		v.Append(row[i])
	}
	c.N++
}

// Row appends row i's values to dst. Their bytes point into c.
func (c *Chunk) Row(dst []types.Value, i int) []types.Value {
	for _, v := range c.Cols {
		dst = append(dst, v.Value(i))
	}
	return dst
}

// AppendRow adds row i of src.
func (c *Chunk) AppendRow(src *Chunk, i int) {
	for k, v := range c.Cols {
		v.AppendRow(src.Cols[k], i)
	}
	c.N++
}

// AppendRange adds the rows of src from lo up to hi.
func (c *Chunk) AppendRange(src *Chunk, lo, hi int) {
	for k, v := range c.Cols {
		v.AppendRange(src.Cols[k], lo, hi)
	}
	c.N += hi - lo
}

// AppendRows adds the given rows of src. A negative row adds nulls.
func (c *Chunk) AppendRows(src *Chunk, rows []int32) {
	for k, v := range c.Cols {
		v.AppendRows(src.Cols[k], rows)
	}
	c.N += len(rows)
}

// Gather makes c the given rows of src, as Vector.Gather does.
func (c *Chunk) Gather(src *Chunk, rows []int32) {
	for k, v := range c.Cols {
		v.Gather(src.Cols[k], rows)
	}
	c.N = len(rows)
}

// SetRow replaces row i with row j of src.
func (c *Chunk) SetRow(i int, src *Chunk, j int) {
	for k, v := range c.Cols {
		v.SetRow(i, src.Cols[k], j)
	}
}

// Clear frees the bytes of row i.
func (c *Chunk) Clear(i int) {
	for _, v := range c.Cols {
		v.Clear(i)
	}
}

// Clone returns a copy of c that shares no memory with it.
func (c *Chunk) Clone() *Chunk {
	d := NewChunk(c.Types())
	d.AppendRange(c, 0, c.N)
	return d
}

// View makes c a read-only view of the rows of src from lo up to hi, as
// Vector.Slice does. c must be the zero Chunk or an earlier view.
func (c *Chunk) View(src *Chunk, lo, hi int) {
	for len(c.Cols) < len(src.Cols) {
		c.Cols = append(c.Cols, new(Vector))
	}
	c.Cols, c.N = c.Cols[:len(src.Cols)], hi-lo
	for k, v := range src.Cols {
		*c.Cols[k] = v.Slice(lo, hi)
	}
}

// Pick makes c the given columns of src, which it shares.
func (c *Chunk) Pick(src *Chunk, columns []int) {
	c.Cols, c.N = c.Cols[:0], src.N
	for _, k := range columns {
		c.Cols = append(c.Cols, src.Cols[k])
	}
}

// Identical reports whether row i of c and row j of d are held the same way.
func (c *Chunk) Identical(i int, d *Chunk, j int) bool {
	for k, v := range c.Cols {
		if !v.Identical(i, d.Cols[k], j) {
			return false
		}
	}
	return true
}
