package rank

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// sorter sorts rows stably, one key at a time: it turns the key's values into
// numbers, sorts those by radix, and goes on to the next key only among ties.
// Keys that have no such numbers are sorted by comparison.
type sorter struct {
	keys         vec.Chunk
	by           ordering
	items, spare []item
}

// item is a row, and a number that orders it.
type item struct {
	code uint64
	row  int32
}

const (
	// fewItems is the size up to which insertion beats radix.
	fewItems = 48
	// deepestByte bounds the passes over texts that begin alike.
	deepestByte = 8 * vec.MaxShort
)

func (s *sorter) sort(c *vec.Chunk, by ordering, rows []int32) {
	s.keys.Pick(c, by.columns)
	s.by, s.items, s.spare = by, vec.Sized(s.items, len(rows)), vec.Sized(s.spare, len(rows))
	s.sortFrom(0, rows, s.items)
}

// sortFrom sorts rows that tie on the keys before key. items is as long as rows.
func (s *sorter) sortFrom(key int, rows []int32, items []item) {
	if key == len(s.keys.Cols) || len(rows) < 2 {
		return
	}
	v := s.keys.Cols[key]
	if len(v.Nulls) == 0 {
		s.sortValues(key, 0, rows, items)
		return
	}
	first := s.by.directions[key].NullsFirst
	front, back := 0, 0
	for _, row := range rows {
		if v.Nulls[row] == first {
			rows[front] = row
			front++
		} else {
			items[back].row = row
			back++
		}
	}
	for i, it := range items[:back] {
		rows[front+i] = it.row
	}
	nulls, values := rows[:front], rows[front:]
	if !first {
		nulls, values = values, nulls
	}
	s.sortFrom(key+1, nulls, items[:len(nulls)])
	s.sortValues(key, 0, values, items[:len(values)])
}

// sortValues is sortFrom for rows whose key is not null, and ties in its first
// depth bytes.
func (s *sorter) sortValues(key, depth int, rows []int32, items []item) {
	v := s.keys.Cols[key]
	if !hasCodes(v.Type) || depth > deepestByte {
		s.by.directions[key:].Sort(&vec.Chunk{Cols: s.keys.Cols[key:]}, rows)
		return
	}
	var flip uint64
	if s.by.directions[key].Descending {
		flip = math.MaxUint64
	}
	encode(items, v, rows, depth, flip)
	s.sortItems(items)
	for i, it := range items {
		rows[i] = it.row
	}
	for lo, hi := 0, 0; lo < len(rows); lo = hi {
		code := items[lo].code
		for hi++; hi < len(rows) && items[hi].code == code; {
			hi++
		}
		switch {
		case hi-lo == 1:
		case v.Type.IsBytes() && uint8(code^flip) > vec.MaxShort:
			s.sortValues(key, depth+vec.MaxShort, rows[lo:hi], items[lo:hi])
		default:
			s.sortFrom(key+1, rows[lo:hi], items[lo:hi])
		}
	}
}

func hasCodes(t types.Type) bool {
	bytewise := []types.Kind{types.KindText, types.KindVarchar, types.KindBytea, types.KindUUID}
	return !t.IsBytes() || !t.Array && slices.Contains(bytewise, t.Kind)
}

func encode(items []item, v *vec.Vector, rows []int32, depth int, flip uint64) {
	switch {
	case v.Type.IsBytes():
		for i, row := range rows {
			items[i] = item{bytesCode(v.Bytes(int(row))[depth:]) ^ flip, row}
		}
	case v.Type.IsFloat():
		floats := v.Floats()
		for i, row := range rows {
			items[i] = item{floatCode(floats[row]) ^ flip, row}
		}
	default:
		for i, row := range rows {
			items[i] = item{uint64(v.Words[row]) ^ 1<<63 ^ flip, row}
		}
	}
}

// bytesCode returns the first seven bytes, and then how many there are, up to 8.
func bytesCode(b []byte) uint64 {
	var code [8]byte
	copy(code[:], b)
	code[vec.MaxShort] = byte(min(len(b), len(code)))
	return binary.BigEndian.Uint64(code[:])
}

// floatCode puts NaN last, and makes the two zeros one.
func floatCode(f float64) uint64 {
	switch {
	case math.IsNaN(f):
		return math.MaxUint64
	case f < 0:
		return ^math.Float64bits(f)
	}
	return math.Float64bits(f) | 1<<63
}

// sortItems sorts stably by code. It splits on the highest bits that differ, so
// that all but the first passes work within the CPU's cache.
func (s *sorter) sortItems(items []item) {
	if len(items) <= fewItems {
		insertionSort(items)
		return
	}
	var differing uint64
	ascending := true
	for i := 1; i < len(items); i++ {
		differing |= items[i].code ^ items[0].code
		ascending = ascending && items[i-1].code <= items[i].code
	}
	if ascending {
		return
	}
	shift := 0
	for differing>>shift > math.MaxUint8 {
		shift++
	}
	var ends [math.MaxUint8 + 1]int32
	for _, it := range items {
		ends[uint8(it.code>>shift)]++
	}
	var at int32
	for digit, n := range ends {
		ends[digit], at = at, at+n
	}
	for _, it := range items {
		end := &ends[uint8(it.code>>shift)]
		s.spare[*end] = it
		*end++
	}
	copy(items, s.spare)
	at = 0
	for _, end := range ends {
		if end-at > 1 && shift > 0 {
			s.sortItems(items[at:end])
		}
		at = end
	}
}

func insertionSort(items []item) {
	for i := 1; i < len(items); i++ {
		it, j := items[i], i
		for ; j > 0 && items[j-1].code > it.code; j-- {
			items[j] = items[j-1]
		}
		items[j] = it
	}
}
