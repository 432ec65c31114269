// Package vec holds rows as columns. Vectors and batches are what operators
// pass to each other, and also what they keep as state.
//
// Every vector is a slice of 64-bit words with no pointers in it. For a type
// that is held as bytes, a word is the bytes themselves if there are at most
// seven, and otherwise a span of the vector's heap:
//
//	short  | 0 | length: 7 bits  | bytes, first in the lowest: 56 bits |
//	long   | 1 | length: 27 bits | offset in the heap: 36 bits         |
//
// So short keys hash and compare as integers, and selecting rows copies words
// alone. The word of a null is 0.
package vec

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

const (
	// MaxShort is the most bytes that a word holds by itself.
	MaxShort = 7
	// MaxValueSize is the most bytes in one value. A vector that is given more
	// panics with ErrValueSize.
	MaxValueSize = 1<<27 - 1

	offsetBits = 36
	offsetMask = 1<<offsetBits - 1
)

// ErrValueSize reports a value of more than MaxValueSize bytes.
var ErrValueSize = sqlerr.New(sqlerr.ProgramLimitExceeded, "a value exceeds the limit of 128 MiB")

// Vector is one column of values.
type Vector struct {
	Type  types.Type
	Words []int64
	// Nulls is empty if no value is null, and otherwise has a flag for each word.
	Nulls []bool

	heap     []byte
	borrowed bool // heap belongs to another vector
	garbage  int  // bytes of heap that no word points to
}

// New returns an empty vector.
func New(t types.Type) *Vector { return &Vector{Type: t} }

// Len returns the number of values.
func (v *Vector) Len() int { return len(v.Words) }

// Size returns the bytes of memory that the values take.
func (v *Vector) Size() int { return 8*len(v.Words) + len(v.Nulls) + len(v.heap) }

// HasHeap reports whether some word may be a span of the heap. If not, two
// values that are not null are identical exactly when their words are.
func (v *Vector) HasHeap() bool { return len(v.heap) > 0 }

// Reset empties v and keeps its memory for reuse.
func (v *Vector) Reset() {
	if v.borrowed {
		v.heap, v.borrowed = nil, false
	}
	v.Words, v.Nulls, v.heap, v.garbage = v.Words[:0], v.Nulls[:0], v.heap[:0], 0
}

// Fresh empties v and returns n words of no particular content, for the caller
// to fill.
func (v *Vector) Fresh(n int) []int64 {
	v.Reset()
	v.Words = Sized(v.Words, n)
	return v.Words
}

// Extend adds zero words until v has n values.
func (v *Vector) Extend(n int) {
	v.Words = Extended(v.Words, n)
	v.padNulls()
}

func (v *Vector) padNulls() {
	if len(v.Nulls) > 0 {
		v.Nulls = Extended(v.Nulls, len(v.Words))
	}
}

// IsNull reports whether value i is null.
func (v *Vector) IsNull(i int) bool { return len(v.Nulls) > 0 && v.Nulls[i] }

// Bytes returns value i of a type held as bytes. It points into v.
func (v *Vector) Bytes(i int) []byte {
	w := v.Words[i]
	if w >= 0 {
		return shortBytes(&v.Words[i])
	}
	start := int(w & offsetMask)
	end := start + spanLen(w)
	return v.heap[start:end:end]
}

func spanLen(w int64) int { return int(w >> offsetBits & MaxValueSize) }

// Value returns value i. Its bytes point into v.
func (v *Vector) Value(i int) types.Value {
	switch {
	case v.IsNull(i):
		return types.Null
	case v.Type.IsBytes():
		return types.Value{Bytes: v.Bytes(i)}
	}
	return types.Value{Word: v.Words[i]}
}

// Short returns the word for at most MaxShort bytes.
func Short(b []byte) int64 {
	n := len(b)
	var w uint64
	switch {
	case n >= 4:
		w = uint64(binary.LittleEndian.Uint32(b)) | uint64(binary.LittleEndian.Uint32(b[n-4:]))<<(8*(n-4))
	case n > 0:
		w = uint64(b[0]) | uint64(b[n/2])<<(8*(n/2)) | uint64(b[n-1])<<(8*(n-1))
	}
	return int64(w) | int64(n)<<56
}

// Store returns a word that stands for b in v, copying b to the heap if it is
// long. The caller puts the word in Words.
func (v *Vector) Store(b []byte) int64 {
	if len(b) <= MaxShort {
		return Short(b)
	}
	if len(b) > MaxValueSize {
		panic(ErrValueSize)
	}
	w := -1<<63 | int64(len(b))<<offsetBits | int64(len(v.heap))
	v.heap, v.borrowed = append(Grown(v.heap, len(b)), b...), false
	return w
}

// AppendWord adds a value that is held as a word, or a word made by Store.
func (v *Vector) AppendWord(w int64) {
	v.Words = append(v.Words, w)
	if len(v.Nulls) > 0 {
		v.Nulls = append(v.Nulls, false)
	}
}

// AppendBytes adds a value that is held as bytes.
func (v *Vector) AppendBytes(b []byte) { v.AppendWord(v.Store(b)) }

// AppendNull adds a null.
func (v *Vector) AppendNull() {
	v.Nulls = append(Extended(v.Nulls, len(v.Words)), true)
	v.Words = append(v.Words, 0)
}

// Append adds a value.
func (v *Vector) Append(x types.Value) {
	switch {
	case x.Null:
		v.AppendNull()
	case v.Type.IsBytes():
		v.AppendBytes(x.Bytes)
	default:
		v.AppendWord(x.Word)
	}
}

// AppendCopies adds a value n times.
func (v *Vector) AppendCopies(x types.Value, n int) {
	if x.Null || v.Type.IsBytes() {
		for range n {
			v.Append(x)
		}
		return
	}
	v.Words = appendCopies(v.Words, x.Word, n)
	v.padNulls()
}

// AppendRow adds value i of src.
func (v *Vector) AppendRow(src *Vector, i int) {
	switch w := src.Words[i]; {
	case src.IsNull(i):
		v.AppendNull()
	case w < 0 && src.HasHeap():
		v.AppendBytes(src.Bytes(i))
	default:
		v.AppendWord(w)
	}
}

// AppendRange adds the values of src from lo up to hi.
func (v *Vector) AppendRange(src *Vector, lo, hi int) {
	at := len(v.Words)
	v.Words = append(Grown(v.Words, hi-lo), src.Words[lo:hi]...)
	if len(src.Nulls) > 0 && slices.Contains(src.Nulls[lo:hi], true) {
		v.Nulls = append(Extended(v.Nulls, at), src.Nulls[lo:hi]...)
	} else {
		v.padNulls()
	}
	v.adopt(at, src.heap)
}

// AppendRows adds the given values of src. A negative row adds a null.
func (v *Vector) AppendRows(src *Vector, rows []int32) {
	at := len(v.Words)
	v.appendWords(src, rows)
	v.adopt(at, src.heap)
}

// Gather makes v the given values of src; a negative row gives a null. Long
// values are not copied, so v is good only until src is next reset.
func (v *Vector) Gather(src *Vector, rows []int32) {
	v.Reset()
	v.appendWords(src, rows)
	if src.HasHeap() {
		v.heap, v.borrowed = slices.Clip(src.heap), true
	}
}

func (v *Vector) appendWords(src *Vector, rows []int32) {
	at := len(v.Words)
	v.Words = Grown(v.Words, len(rows))[:at+len(rows)]
	dst, from := v.Words[at:][:len(rows)], src.Words
	nullable := len(src.Nulls) > 0
	for i, r := range rows {
		switch {
		case uint(r) < uint(len(from)): // one test serves as the bounds check too
			dst[i] = from[r]
		case r < 0:
			dst[i], nullable = 0, true
		default:
			panic("vec: a row is out of range")
		}
	}
	v.padNulls()
	if !nullable {
		return
	}
	for i, r := range rows {
		if r < 0 || src.IsNull(int(r)) {
			v.Nulls = Extended(v.Nulls, len(v.Words))
			v.Nulls[at+i] = true
		}
	}
}

// adopt copies into v's heap the long values from position at on, whose words
// still point into another heap.
func (v *Vector) adopt(at int, heap []byte) {
	if len(heap) == 0 {
		return
	}
	for i, w := range v.Words[at:] {
		if w < 0 {
			start := int(w & offsetMask)
			v.Words[at+i] = v.Store(heap[start : start+spanLen(w)])
		}
	}
}

// Slice returns a read-only view of the values from lo up to hi. It stays good
// while v is only appended to. A view must not be reset or written.
func (v *Vector) Slice(lo, hi int) Vector {
	s := Vector{Type: v.Type, Words: v.Words[lo:hi:hi], heap: slices.Clip(v.heap), borrowed: true}
	if len(v.Nulls) > 0 {
		s.Nulls = v.Nulls[lo:hi:hi]
	}
	return s
}

// SetNull makes value i null.
func (v *Vector) SetNull(i int) {
	v.replace(i, 0)
	v.Nulls = Extended(v.Nulls, len(v.Words))
	v.Nulls[i] = true
}

// Set replaces value i. The heap is packed once half of it is garbage.
func (v *Vector) Set(i int, x types.Value) {
	switch {
	case x.Null:
		v.SetNull(i)
	case v.Type.IsBytes():
		v.replace(i, v.Store(x.Bytes))
	default:
		v.replace(i, x.Word)
	}
}

// SetRow replaces value i with value j of src.
func (v *Vector) SetRow(i int, src *Vector, j int) {
	switch w := src.Words[j]; {
	case src.IsNull(j):
		v.SetNull(i)
	case w < 0 && src.HasHeap():
		v.replace(i, v.Store(src.Bytes(j)))
	default:
		v.replace(i, w)
	}
}

// Clear makes value i a zero word, which frees its bytes.
func (v *Vector) Clear(i int) { v.replace(i, 0) }

func (v *Vector) replace(i int, w int64) {
	old := v.Words[i]
	v.Words[i] = w
	if len(v.Nulls) > 0 {
		v.Nulls[i] = false
	}
	if old < 0 && v.HasHeap() {
		v.garbage += spanLen(old)
		if v.garbage > max(len(v.heap)/2, len(v.Words), 1024) {
			v.pack()
		}
	}
}

// pack moves the live values to a new heap. The old one is left as it is,
// because gathered vectors may still read it.
func (v *Vector) pack() {
	old := v.heap
	v.heap, v.garbage = make([]byte, 0, len(old)-v.garbage), 0
	v.adopt(0, old)
}

// Identical reports whether value i of v and value j of u are held the same way.
func (v *Vector) Identical(i int, u *Vector, j int) bool {
	a, b := v.Words[i], u.Words[j]
	if a < 0 && b < 0 && v.HasHeap() {
		return bytes.Equal(v.Bytes(i), u.Bytes(j))
	}
	return a == b && (a != 0 || v.IsNull(i) == u.IsNull(j))
}
