package types

// An array is its elements one after another, so the empty array has no bytes,
// and joining or slicing arrays is joining or slicing bytes. A record is its
// fields in the same way, each after a byte that gives its type.
//
//	element held as a word   | 1, or 0 if null | word: 8 bytes, little-endian |
//	element held as bytes    | uvarint: length + 1, or 0 if null | bytes |
//	field                    | kind, plus 128 for an array | element |

import (
	"encoding/binary"
	"iter"
)

const (
	wordElementSize = 9
	arrayFlag       = 0x80
	maxHeaderSize   = 1 + binary.MaxVarintLen64
)

// AppendArray appends elements of type elem to dst, which is empty or an array.
func AppendArray(dst []byte, elem Type, values ...Value) []byte {
	for _, v := range values {
		switch {
		case elem.IsBytes() && v.Null:
			dst = append(dst, 0)
		case elem.IsBytes():
			dst = append(binary.AppendUvarint(dst, uint64(len(v.Bytes))+1), v.Bytes...)
		case v.Null:
			dst = binary.LittleEndian.AppendUint64(append(dst, 0), 0)
		default:
			dst = binary.LittleEndian.AppendUint64(append(dst, 1), uint64(v.Word))
		}
	}
	return dst
}

// CutElement returns the first element of an array that is not empty, and the
// array of the others. Both point into array.
func CutElement(elem Type, array []byte) (first Value, rest []byte) {
	if !elem.IsBytes() {
		return Value{Null: array[0] == 0, Word: int64(binary.LittleEndian.Uint64(array[1:]))}, array[wordElementSize:]
	}
	length, start := binary.Uvarint(array)
	if length == 0 {
		return Null, array[start:]
	}
	end := start + int(length) - 1
	return BytesValue(array[start:end:end]), array[end:]
}

// Elements iterates over an array whose elements have type elem.
func Elements(elem Type, array []byte) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for rest := array; len(rest) > 0; {
			var v Value
			if v, rest = CutElement(elem, rest); !yield(v) {
				return
			}
		}
	}
}

// ArrayLen returns the number of elements. Like ArrayAt and ArraySlice, it
// takes constant time if they are words, and otherwise steps over them.
func ArrayLen(elem Type, array []byte) int {
	if !elem.IsBytes() {
		return len(array) / wordElementSize
	}
	n := 0
	for ; len(array) > 0; n++ {
		_, array = CutElement(elem, array)
	}
	return n
}

// ArrayAt returns element i, counted from 0, or a null if there is none.
func ArrayAt(elem Type, array []byte, i int) Value {
	if array = skipElements(elem, array, i); i < 0 || len(array) == 0 {
		return Null
	}
	v, _ := CutElement(elem, array)
	return v
}

// ArraySlice returns the array of those elements from lo up to hi, counted from
// 0, that exist. It points into array.
func ArraySlice(elem Type, array []byte, lo, hi int) []byte {
	lo = max(lo, 0)
	array = skipElements(elem, array, lo)
	return array[:len(array)-len(skipElements(elem, array, max(hi, lo)-lo))]
}

func skipElements(elem Type, array []byte, n int) []byte {
	if !elem.IsBytes() {
		return array[min(max(n, 0), len(array)/wordElementSize)*wordElementSize:]
	}
	for ; n > 0 && len(array) > 0; n-- {
		_, array = CutElement(elem, array)
	}
	return array
}

// AppendRecord appends fields of types ts to dst, which is empty or a record.
func AppendRecord(dst []byte, ts []Type, values []Value) []byte {
	for i, t := range ts {
		dst = AppendField(dst, t, values[i])
	}
	return dst
}

// AppendField appends one field to dst, which is empty or a record.
func AppendField(dst []byte, t Type, v Value) []byte {
	tag := byte(t.Kind)
	if t.Array {
		tag |= arrayFlag
	}
	return AppendArray(append(dst, tag), t, v)
}

func cutField(record []byte) (t Type, first Value, rest []byte) {
	t = Type{Kind: Kind(record[0] &^ arrayFlag), Array: record[0]&arrayFlag != 0}
	first, rest = CutElement(t, record[1:])
	return t, first, rest
}

// Fields iterates over a record. The types have no modifier and no Row.
func Fields(record []byte) iter.Seq2[Type, Value] {
	return func(yield func(Type, Value) bool) {
		for rest := record; len(rest) > 0; {
			t, v, after := cutField(rest)
			if rest = after; !yield(t, v) {
				return
			}
		}
	}
}

// FieldAt returns field i of a record, counted from 0, or a null if there is none.
func FieldAt(record []byte, i int) Value {
	for _, v := range Fields(record) {
		if i--; i == -1 {
			return v
		}
	}
	return Null
}

// spare returns dst's unused memory, as scratch for the element or field that is
// appended next. It leaves room for the header that goes in front of that.
func spare(dst []byte) []byte {
	start := min(len(dst)+maxHeaderSize, cap(dst))
	return dst[start:start]
}
