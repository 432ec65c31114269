// Package snap writes and reads the logical contents of operators: numbers,
// values and rows, never slots or hashes.
//
//	integer  a signed varint
//	bytes    an integer length, then that many bytes
//	list     an integer length, then the integers
//	value    0 for a null, or 1 and then an integer or bytes, as the type is held
//	chunk    an integer count of rows, then each column's values in turn
//	batch    a chunk, then the time, step and sign of each row
//
// Types are not written: the reader has them from the plan.
package snap

import (
	"encoding/binary"

	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Writer builds a snapshot in memory. Its zero value is ready for use.
type Writer struct {
	buf []byte
}

// Data returns what has been written.
func (w *Writer) Data() []byte { return w.buf }

// Int writes an integer.
func (w *Writer) Int(n int64) { w.buf = binary.AppendVarint(w.buf, n) }

// Len writes the number of items that follow.
func (w *Writer) Len(n int) { w.Int(int64(n)) }

// Bool writes a flag.
func (w *Writer) Bool(b bool) { w.Int(types.BoolValue(b).Word) }

// Bytes writes a run of bytes.
func (w *Writer) Bytes(b []byte) {
	w.Len(len(b))
	w.buf = append(w.buf, b...)
}

// Ints writes a list of integers.
func (w *Writer) Ints(ns []int64) {
	w.Len(len(ns))
	for _, n := range ns {
		w.Int(n)
	}
}

// Stamp writes a step.
func (w *Writer) Stamp(s vec.Stamp) {
	w.Int(s.Time)
	w.Int(s.Step)
}

// Value writes a value of type t.
func (w *Writer) Value(t types.Type, v types.Value) {
	w.Bool(!v.Null)
	switch {
	case v.Null:
	case t.IsBytes():
		w.Bytes(v.Bytes)
	default:
		w.Int(v.Word)
	}
}

// Chunk writes rows.
func (w *Writer) Chunk(c *vec.Chunk) {
	w.Len(c.N)
	for _, v := range c.Cols {
		for i := range c.N {
			w.Value(v.Type, v.Value(i))
		}
	}
}

// Rows writes the given rows of c as a chunk.
func (w *Writer) Rows(c *vec.Chunk, rows []int32) {
	picked := vec.NewChunk(c.Types())
	picked.Gather(c, rows)
	w.Chunk(picked)
}

// Batch writes changes.
func (w *Writer) Batch(b *vec.Batch) {
	w.Chunk(&b.Chunk)
	for i := range b.N {
		w.Stamp(b.Stamp(i))
		w.Int(int64(b.Sign[i]))
	}
}

// Reader reads what a Writer wrote. After the data runs out every read gives
// zero, so a caller need only check Err at the end.
type Reader struct {
	data    []byte
	damaged bool
}

// NewReader returns a reader of data.
func NewReader(data []byte) *Reader { return &Reader{data: data} }

// Err reports data that ended early or that was not all read.
func (r *Reader) Err() error {
	if r.damaged || len(r.data) > 0 {
		return sqlerr.New(sqlerr.DataCorrupted, "the snapshot does not fit its query")
	}
	return nil
}

func (r *Reader) fail() { r.data, r.damaged = nil, true }

// Int reads an integer.
func (r *Reader) Int() int64 {
	n, size := binary.Varint(r.data)
	if size <= 0 {
		r.fail()
		return 0
	}
	r.data = r.data[size:]
	return n
}

// Len reads the number of items that follow, each of at least one byte.
func (r *Reader) Len() int {
	n := r.Int()
	if n < 0 || n > int64(len(r.data)) {
		r.fail()
		return 0
	}
	return int(n)
}

// Bool reads a flag.
func (r *Reader) Bool() bool { return r.Int() != 0 }

// Bytes reads a run of bytes, which points into the data.
func (r *Reader) Bytes() []byte {
	n := r.Len()
	b := r.data[:n:n]
	r.data = r.data[n:]
	return b
}

// Ints reads a list of integers.
func (r *Reader) Ints() []int64 {
	ns := make([]int64, r.Len())
	for i := range ns {
		ns[i] = r.Int()
	}
	return ns
}

// Stamp reads a step.
func (r *Reader) Stamp() vec.Stamp { return vec.Stamp{Time: r.Int(), Step: r.Int()} }

// Value reads a value of type t, whose bytes point into the data.
func (r *Reader) Value(t types.Type) types.Value {
	switch {
	case !r.Bool():
		return types.Null
	case t.IsBytes():
		return types.BytesValue(r.Bytes())
	}
	return types.IntValue(r.Int())
}

// Chunk reads rows with columns of the given types.
func (r *Reader) Chunk(ts []types.Type) *vec.Chunk {
	c := vec.NewChunk(ts)
	if len(ts) == 0 {
		c.N = int(max(r.Int(), 0))
		return c
	}
	c.N = r.Len()
	for _, v := range c.Cols {
		for range c.N {
			v.Append(r.Value(v.Type))
		}
	}
	return c
}

// Batch reads changes with columns of the given types.
func (r *Reader) Batch(ts []types.Type) *vec.Batch {
	b := &vec.Batch{Chunk: *r.Chunk(ts)}
	for range b.N {
		b.Mark(r.Stamp(), int8(r.Int()))
	}
	return b
}
