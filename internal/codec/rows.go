package codec

// Rows are most of what is stored, so they have a layout that costs about a copy:
//
//	words   a count; if that is not 0, the least word, a width of 1, 2, 4 or 8, and
//	        each word's excess over the least in that many bytes, the lowest first
//	type    its kind, whether it is an array, its modifier, and a pointer to its fields
//	column  its type, a count of null flags and a byte for each, and then either
//	        0 and the words, or 1, the values' lengths as words, and all their bytes
//	chunk   a count of rows, a count of columns, and the columns
//
// A word of a type that is held as bytes is a short value, as package vec draws it.

import (
	"encoding/binary"
	"math"
	"reflect"
	"slices"
	"sync"

	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// batch is how a vec.Batch is stored.
type batch struct {
	Rows       *vec.Chunk
	Time, Step []int64
	Sign       []int8
}

func storeBatch(b vec.Batch) (batch, error) { return batch{&b.Chunk, b.Time, b.Step, b.Sign}, nil }

func (b batch) restore() (vec.Batch, error) {
	if b.Rows == nil || len(b.Time) != b.Rows.N || len(b.Step) != b.Rows.N || len(b.Sign) != b.Rows.N {
		return vec.Batch{}, errMalformed
	}
	return vec.Batch{Chunk: *b.Rows, Time: b.Time, Step: b.Step, Sign: b.Sign}, nil
}

func addRows(c *Codec) {
	As(c, storeBatch, batch.restore)
	custom(c, (*writer).words, (*reader).words)
	custom(c, (*writer).sqlType, (*reader).sqlType)
	custom(c, (*writer).chunk, (*reader).chunk)
	custom(c, func(w *writer, signs []int8) {
		w.count(len(signs))
		for _, sign := range signs {
			w.buf = append(w.buf, byte(sign))
		}
	}, func(r *reader) []int8 {
		data := r.bytes()
		signs := make([]int8, len(data))
		for i, b := range data {
			signs[i] = int8(b)
		}
		return signs
	})
}

func (w *writer) words(words []int64) {
	if w.count(len(words)); len(words) == 0 {
		return
	}
	least, most := words[0], words[0]
	for _, x := range words {
		least, most = min(least, x), max(most, x)
	}
	width := 1
	for width < 8 && uint64(most-least)>>(8*width) != 0 {
		width *= 2
	}
	w.int(least)
	w.count(width)
	// Each word is written whole, and the next overwrites what was not needed.
	at := len(w.buf)
	buf := slices.Grow(w.buf, width*len(words)+8)
	for _, x := range words {
		binary.LittleEndian.PutUint64(buf[at:at+8], uint64(x-least))
		at += width
	}
	w.buf = buf[:at]
}

func (r *reader) words() []int64 {
	n := r.count()
	if n == 0 {
		return nil
	}
	least, width := r.int(), r.int()
	if width < 1 || width > 8 {
		r.fail(errMalformed)
	}
	data := r.take(int64(n) * width)
	if r.err != nil {
		return nil
	}
	words, mask := make([]int64, n), uint64(math.MaxUint64)>>(64-8*width)
	i := 0
	for ; len(data) >= 8; i, data = i+1, data[width:] {
		words[i] = least + int64(binary.LittleEndian.Uint64(data)&mask)
	}
	for ; i < n; i, data = i+1, data[width:] {
		var last [8]byte
		copy(last[:], data)
		words[i] = least + int64(binary.LittleEndian.Uint64(last[:])&mask)
	}
	return words
}

func (w *writer) sqlType(t types.Type) {
	w.int(int64(t.Kind))
	w.flag(t.Array)
	w.int(int64(t.Mod))
	if w.flag(t.Row != nil) {
		w.fields(reflect.ValueOf(t.Row).Elem())
	}
}

// rowTypes makes the records that were written alike compare equal again.
var rowTypes sync.Map

func (r *reader) sqlType() types.Type {
	t := types.Type{Kind: types.Kind(r.int()), Array: r.flag(), Mod: int32(r.int())}
	if r.flag() {
		row, from := new(types.RowType), r.data
		if r.fields(reflect.ValueOf(row).Elem()); r.err == nil {
			known, _ := rowTypes.LoadOrStore(string(from[:len(from)-len(r.data)]), row)
			t.Row = known.(*types.RowType)
		}
	}
	return t
}

func (w *writer) chunk(c *vec.Chunk) {
	w.count(c.N)
	w.count(len(c.Cols))
	for _, v := range c.Cols {
		w.column(v.Slice(0, c.N))
	}
}

func (w *writer) column(v vec.Vector) {
	w.sqlType(v.Type)
	w.count(len(v.Nulls))
	for _, null := range v.Nulls {
		if w.buf = append(w.buf, 0); null {
			w.buf[len(w.buf)-1] = 1
		}
	}
	if !w.flag(v.Type.IsBytes() && v.HasHeap()) {
		w.words(v.Words)
		return
	}
	lengths := make([]int64, v.Len())
	for i := range lengths {
		lengths[i] = int64(len(v.Bytes(i)))
	}
	w.words(lengths)
	for i := range lengths {
		w.buf = append(w.buf, v.Bytes(i)...)
	}
}

func (r *reader) chunk() *vec.Chunk {
	c := &vec.Chunk{N: int(r.int())}
	for n := r.count(); len(c.Cols) < n && r.err == nil; {
		v := r.column()
		if v.Len() != c.N || len(v.Nulls) != 0 && len(v.Nulls) != c.N {
			r.fail(errMalformed)
		}
		c.Cols = append(c.Cols, v)
	}
	return c
}

func (r *reader) column() *vec.Vector {
	v := vec.New(r.sqlType())
	if flags := r.bytes(); len(flags) > 0 {
		v.Nulls = make([]bool, len(flags))
		for i, b := range flags {
			v.Nulls[i] = b != 0
		}
	}
	long := r.flag()
	v.Words = r.words()
	switch {
	case long:
		for i, length := range v.Words {
			if length > vec.MaxValueSize {
				r.fail(errMalformed)
			}
			v.Words[i] = v.Store(r.take(length))
		}
	case v.Type.IsBytes() && slices.ContainsFunc(v.Words, func(w int64) bool { return uint64(w)>>56 > vec.MaxShort }):
		r.fail(errMalformed)
	}
	return v
}
