package types

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/internal/types/jsonb"
	"github.com/freshet-sql/freshet/internal/types/numeric"
)

// Comparable reports whether SQL can test values of t for equality, and order them.
func (t Type) Comparable() bool {
	if t.Row != nil {
		return !slices.ContainsFunc(t.Row.Fields, func(f Field) bool { return !f.Type.Comparable() })
	}
	return t.Kind != KindJSON && t.Kind != KindJSONPath && t.Kind != KindVoid
}

// Compare returns -1, 0 or 1 as a sorts before, with or after b. Neither may be
// null. NaN equals itself and follows all numbers, text sorts by its bytes, and
// nulls inside arrays and records sort last. Even a type that is not Comparable
// gets some fixed order.
func Compare(t Type, a, b Value) int {
	switch {
	case t.IsFloat():
		return CompareFloats(a.Float(), b.Float())
	case !t.IsBytes():
		return cmp.Compare(a.Word, b.Word)
	case t.HasElements():
		return compareArrays(t.Elem(), a.Bytes, b.Bytes)
	}
	switch t.Kind {
	case KindNumeric:
		return numeric.Compare(a.Bytes, b.Bytes)
	case KindChar:
		return bytes.Compare(trimBlanks(a.Bytes), trimBlanks(b.Bytes))
	case KindInterval:
		return datetime.DecodeInterval(a.Bytes).Compare(datetime.DecodeInterval(b.Bytes))
	case KindJSONB:
		return jsonb.Compare(a.Bytes, b.Bytes)
	case KindRecord:
		return compareRecords(a.Bytes, b.Bytes)
	}
	return bytes.Compare(a.Bytes, b.Bytes)
}

// CompareFloats is Compare for real and double precision.
func CompareFloats(a, b float64) int {
	// Go puts NaN first, so it comes last when the order is reversed twice.
	return cmp.Compare(-b, -a)
}

// CompareNullsLast is Compare for values that may be null.
func CompareNullsLast(t Type, a, b Value) int {
	switch {
	case a.Null && b.Null:
		return 0
	case a.Null:
		return 1
	case b.Null:
		return -1
	}
	return Compare(t, a, b)
}

func compareArrays(elem Type, a, b []byte) int {
	for len(a) > 0 && len(b) > 0 {
		x, aRest := CutElement(elem, a)
		y, bRest := CutElement(elem, b)
		if c := CompareNullsLast(elem, x, y); c != 0 {
			return c
		}
		a, b = aRest, bRest
	}
	return cmp.Compare(len(a), len(b))
}

// compareRecords orders fields of different types by their types.
func compareRecords(a, b []byte) int {
	for len(a) > 0 && len(b) > 0 {
		if a[0] != b[0] {
			return cmp.Compare(a[0], b[0])
		}
		t, x, aRest := cutField(a)
		_, y, bRest := cutField(b)
		if c := CompareNullsLast(t, x, y); c != 0 {
			return c
		}
		a, b = aRest, bRest
	}
	return cmp.Compare(len(a), len(b))
}

// HasAliases reports whether two values of t may be equal without being
// identical, as 1.0 and 1.00 are.
func (t Type) HasAliases() bool {
	switch t.Kind {
	case KindFloat4, KindFloat8, KindNumeric, KindChar, KindInterval, KindJSONB:
		return true
	case KindRecord:
		return t.Row == nil || slices.ContainsFunc(t.Row.Fields, func(f Field) bool { return f.Type.HasAliases() })
	}
	return false
}

// Canonical returns the one value that stands for all those equal to v, whatever
// t's modifier, so that keys can be hashed. The result may use buf, which must
// not hold v, and may alias v.
func Canonical(buf []byte, t Type, v Value) Value {
	switch {
	case v.Null || !t.HasAliases():
		return v
	case t.Array:
		return BytesValue(canonicalArray(buf[:0], t.Elem(), v.Bytes))
	}
	switch t.Kind {
	case KindNumeric:
		return BytesValue(numeric.Decode(v.Bytes).Trim().Append(buf[:0]))
	case KindChar:
		return BytesValue(trimBlanks(v.Bytes))
	case KindInterval:
		return BytesValue(datetime.DecodeInterval(v.Bytes).Canonical().Encode(buf[:0]))
	case KindJSONB:
		return BytesValue(jsonb.AppendKey(buf[:0], v.Bytes))
	case KindRecord:
		return BytesValue(canonicalRecord(buf[:0], v.Bytes))
	}
	switch f := v.Float(); {
	case f == 0:
		return FloatValue(0)
	case math.IsNaN(f):
		return FloatValue(math.NaN())
	}
	return v
}

func canonicalArray(dst []byte, elem Type, array []byte) []byte {
	for v := range Elements(elem, array) {
		dst = AppendArray(dst, elem, Canonical(spare(dst), elem, v))
	}
	return dst
}

func canonicalRecord(dst, record []byte) []byte {
	for t, v := range Fields(record) {
		dst = AppendField(dst, t, Canonical(spare(dst), t, v))
	}
	return dst
}
