package jsonb

import (
	"bytes"
	"cmp"
)

// Compare orders canonical values as PostgreSQL does: by kind, containers then
// by their lengths, and then by their contents.
func Compare(a, b []byte) int {
	if bytes.Equal(a, b) {
		return 0
	}
	// At the top level alone, an empty array comes before every scalar.
	switch {
	case string(a) == "[]":
		return -1
	case string(b) == "[]":
		return 1
	}
	return compare(a, b)
}

func compare(a, b []byte) int {
	kind := KindOf(a)
	if c := cmp.Compare(kind, KindOf(b)); c != 0 {
		return c
	}
	switch kind {
	case Null, Boolean:
		return bytes.Compare(a, b)
	case String:
		return bytes.Compare(Unquote(a), Unquote(b))
	case Number:
		return compareNumbers(trimZeros(a), trimZeros(b))
	}
	c := cmp.Compare(Len(a), Len(b))
	for x, y := (cursor{text: a}), (cursor{text: b}); c == 0; {
		item := x.next()
		if item == nil {
			break
		}
		c = compare(item, y.next())
	}
	return c
}

// trimZeros drops the zeros that end a canonical number's fraction.
func trimZeros(number []byte) []byte {
	if bytes.IndexByte(number, '.') < 0 {
		return number
	}
	return bytes.TrimSuffix(bytes.TrimRight(number, "0"), []byte("."))
}

func compareNumbers(a, b []byte) int {
	switch {
	case a[0] == '-' && b[0] == '-':
		a, b = b[1:], a[1:]
	case a[0] == '-':
		return -1
	case b[0] == '-':
		return 1
	}
	wholeA, _, _ := bytes.Cut(a, []byte("."))
	wholeB, _, _ := bytes.Cut(b, []byte("."))
	return cmp.Or(cmp.Compare(len(wholeA), len(wholeB)), bytes.Compare(a, b))
}

// AppendKey appends the same canonical text for all values that compare equal
// to the canonical v.
func AppendKey(dst, v []byte) []byte {
	for i := 0; i < len(v); {
		start := i
		switch {
		case v[i] == '"':
			i = stringEnd(v, i)
			dst = append(dst, v[start:i]...)
		case isDigit(v[i]):
			i = scalarEnd(v, i)
			dst = append(dst, trimZeros(v[start:i])...)
		default:
			dst = append(dst, v[i])
			i++
		}
	}
	return dst
}

// Contains implements a @> b on canonical values.
func Contains(a, b []byte) bool {
	if KindOf(a) == Array && KindOf(b) < Array {
		return anyContains(a, b)
	}
	return contains(a, b)
}

func contains(a, b []byte) bool {
	switch kind := KindOf(b); {
	case KindOf(a) != kind:
		return false
	case kind == Object:
		return containsMembers(cursor{text: a}, cursor{text: b})
	case kind == Array:
		c := cursor{text: b}
		for e := c.next(); e != nil; e = c.next() {
			if !anyContains(a, e) {
				return false
			}
		}
		return true
	}
	return compare(a, b) == 0
}

// containsMembers needs one pass, because both objects have their keys in order.
func containsMembers(a, b cursor) bool {
	for want := b.next(); want != nil; want = b.next() {
		key := a.next()
		for key != nil && !bytes.Equal(key, want) {
			a.next()
			key = a.next()
		}
		if key == nil || !contains(a.next(), b.next()) {
			return false
		}
	}
	return true
}

func anyContains(array, b []byte) bool {
	c := cursor{text: array}
	for e := c.next(); e != nil; e = c.next() {
		if contains(e, b) {
			return true
		}
	}
	return false
}

// Has implements v ? key on a canonical value: whether key is one of an
// object's keys, one of an array's strings, or the string itself.
func Has(v, key []byte) bool {
	if KindOf(v) != Array {
		return isString(v, key) || Field(v, key, true) != nil
	}
	for e := range Elements(v) {
		if isString(e, key) {
			return true
		}
	}
	return false
}

func isString(v, s []byte) bool { return KindOf(v) == String && bytes.Equal(Unquote(v), s) }
