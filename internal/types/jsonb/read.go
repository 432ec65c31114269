package jsonb

import (
	"bytes"
	"iter"
	"strconv"
)

// Kind is a type of JSON value.
type Kind uint8

// The kinds, in the order in which jsonb sorts them.
const (
	Null Kind = iota
	String
	Number
	Boolean
	Array
	Object
)

// String returns the name that jsonb_typeof gives.
func (k Kind) String() string {
	return [...]string{"null", "string", "number", "boolean", "array", "object"}[k]
}

// KindOf returns the kind of a value.
func KindOf(v []byte) Kind {
	i := SkipSpace(v, 0)
	if i == len(v) {
		return Null
	}
	switch v[i] {
	case '{':
		return Object
	case '[':
		return Array
	case '"':
		return String
	case 't', 'f':
		return Boolean
	case 'n':
		return Null
	}
	return Number
}

// IsSpace reports whether c is white space in JSON.
func IsSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r') }

// SkipSpace returns the end of the white space that starts at i.
func SkipSpace(s []byte, i int) int {
	for i < len(s) && IsSpace(s[i]) {
		i++
	}
	return i
}

// Trim returns a value without the white space around it.
func Trim(v []byte) []byte {
	for len(v) > 0 && IsSpace(v[len(v)-1]) {
		v = v[:len(v)-1]
	}
	return v[SkipSpace(v, 0):]
}

// scalarEnd returns the end of the number or the word at i.
func scalarEnd(s []byte, i int) int {
	for i < len(s) && s[i] > ' ' && s[i] != ',' && s[i] != ']' && s[i] != '}' {
		i++
	}
	return i
}

// stringEnd returns the end of the string whose opening quote is at i.
func stringEnd(s []byte, i int) int {
	for i++; i < len(s); i++ {
		switch s[i] {
		case '"':
			return i + 1
		case '\\':
			i++
		}
	}
	return len(s)
}

// valueEnd returns the end of the value that starts at i.
func valueEnd(s []byte, i int) int {
	if c := s[i]; c == '"' {
		return stringEnd(s, i)
	} else if c != '[' && c != '{' {
		return scalarEnd(s, i)
	}
	for depth := 0; i < len(s); i++ {
		switch s[i] {
		case '"':
			i = stringEnd(s, i) - 1
		case '[', '{':
			depth++
		case ']', '}':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return i
}

// cursor walks an array's elements, or an object's keys and values in turn.
type cursor struct {
	text []byte
	// pos is at or before the punctuation that precedes the next item.
	pos int
}

// next returns the next item, or nil at the end.
func (c *cursor) next() []byte {
	s := c.text
	i := SkipSpace(s, c.pos)
	if i == len(s) || s[i] == ']' || s[i] == '}' {
		return nil
	}
	if i = SkipSpace(s, i+1); i == len(s) || s[i] == ']' || s[i] == '}' {
		return nil
	}
	c.pos = valueEnd(s, i)
	return s[i:c.pos:c.pos]
}

// Elements yields the elements of an array.
func Elements(array []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		c := cursor{text: array}
		for e := c.next(); e != nil && yield(e); {
			e = c.next()
		}
	}
}

// Members yields the keys of an object, still quoted, with their values.
func Members(object []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		c := cursor{text: object}
		for key := c.next(); key != nil && yield(key, c.next()); {
			key = c.next()
		}
	}
}

// Len returns the number of an array's elements or an object's members.
func Len(v []byte) int {
	n := 0
	for c := (cursor{text: v}); c.next() != nil; {
		n++
	}
	if KindOf(v) == Object {
		return n / 2
	}
	return n
}

// Field returns the value of a key, or nil if v is not an object with that key.
// The last of equal keys counts; canonical text has none, so its scan can stop early.
func Field(v, key []byte, canonical bool) (found []byte) {
	if KindOf(v) != Object {
		return nil
	}
	for k, value := range Members(v) {
		if len(k) >= len(key)+2 && bytes.Equal(Unquote(k), key) {
			if found = value; canonical {
				break
			}
		}
	}
	return found
}

// Index returns an element, counted from the end if i is negative, or nil if v
// is not an array that has it.
func Index(v []byte, i int) []byte {
	if KindOf(v) != Array {
		return nil
	}
	if i < 0 {
		i += Len(v)
	}
	for e := range Elements(v) {
		if i == 0 {
			return e
		}
		i--
	}
	return nil
}

// Step follows one element of a path: a key in an object, or a number in an
// array. It returns nil if there is nothing there.
func Step(v, step []byte, canonical bool) []byte {
	if KindOf(v) != Array {
		return Field(v, step, canonical)
	}
	if i, ok := pathIndex(step); ok {
		return Index(v, i)
	}
	return nil
}

func pathIndex(step []byte) (int, bool) {
	i, err := strconv.ParseInt(string(step[SkipSpace(step, 0):]), 10, 32)
	return int(i), err == nil
}
