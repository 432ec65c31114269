package jsonb

import (
	"bytes"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// Each function here appends a changed copy of a value. All but StripNulls
// take canonical text, and give it.

func invalid(message string) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidParameterValue, "%s", message)
}

// separate appends a comma unless the container that dst ends in is still empty.
func separate(dst []byte) []byte {
	if last := dst[len(dst)-1]; last == '[' || last == '{' {
		return dst
	}
	return append(dst, ", "...)
}

func appendElement(dst, v []byte) []byte { return append(separate(dst), v...) }

func appendMember(dst, key, v []byte) []byte {
	return append(append(appendElement(dst, key), ": "...), v...)
}

// Concat implements a || b: two objects merge, and anything else joins as arrays.
func Concat(dst, a, b []byte) []byte {
	if KindOf(a) == Object && KindOf(b) == Object {
		return merge(dst, cursor{text: a}, cursor{text: b})
	}
	dst = append(dst, '[')
	for _, v := range [...][]byte{a, b} {
		if KindOf(v) == Array {
			v = v[1 : len(v)-1]
		}
		if len(v) > 0 {
			dst = appendElement(dst, v)
		}
	}
	return append(dst, ']')
}

func merge(dst []byte, a, b cursor) []byte {
	dst = append(dst, '{')
	for x, y := a.next(), b.next(); x != nil || y != nil; {
		switch {
		case y == nil || x != nil && compareKeys(x, y) < 0:
			dst = appendMember(dst, x, a.next())
			x = a.next()
		case bytes.Equal(x, y):
			a.next()
			x = a.next()
		default:
			dst = appendMember(dst, y, b.next())
			y = b.next()
		}
	}
	return append(dst, '}')
}

// Delete removes an object's members, or an array's strings, that are among keys.
// A nil key is a null, and matches nothing.
func Delete(dst, v []byte, keys ...[]byte) ([]byte, error) {
	kind := KindOf(v)
	if kind < Array {
		return dst, invalid("cannot delete from scalar")
	}
	dst = append(dst, v[0])
	c := cursor{text: v}
	for item := c.next(); item != nil; item = c.next() {
		start, keep := c.pos-len(item), true
		for _, key := range keys {
			keep = keep && (key == nil || !isString(item, key))
		}
		if kind == Object {
			c.next()
		}
		if keep {
			dst = appendElement(dst, v[start:c.pos])
		}
	}
	return append(dst, v[len(v)-1]), nil
}

// DeleteIndex removes an array's element, counted from the end if i is negative.
func DeleteIndex(dst, v []byte, i int) ([]byte, error) {
	switch KindOf(v) {
	case Array:
		return (&edit{mode: Remove}).element(dst, v, i, nil)
	case Object:
		return dst, invalid("cannot delete from object using integer index")
	}
	return dst, invalid("cannot delete from scalar")
}

// Mode says what Edit does at the end of its path.
type Mode uint8

// The modes. All that add a value put it at the nearer end of an array that is
// too short for the index.
const (
	Remove Mode = iota
	Replace
	ReplaceOrAdd
	InsertBefore
	InsertAfter
)

type edit struct {
	mode  Mode
	value []byte
	steps int
}

// Edit changes v at a path, in which a nil step is a null. If the path leads
// nowhere before its last step, v stays as it is.
func Edit(dst, v []byte, path [][]byte, mode Mode, value []byte) ([]byte, error) {
	switch {
	case KindOf(v) < Array && mode == Remove:
		return dst, invalid("cannot delete path in scalar")
	case KindOf(v) < Array:
		return dst, invalid("cannot set path in scalar")
	case len(path) == 0, len(v) == len("[]") && mode <= Replace:
		return append(dst, v...), nil
	case len(path)+depth(value) > MaxDepth:
		return dst, errDepth
	}
	return (&edit{mode: mode, value: value, steps: len(path)}).descend(dst, v, path)
}

func depth(v []byte) (deepest int) {
	level := 0
	for i := 0; i < len(v); i++ {
		switch v[i] {
		case '"':
			i = stringEnd(v, i) - 1
		case '[', '{':
			level++
			deepest = max(deepest, level)
		case ']', '}':
			level--
		}
	}
	return deepest
}

func (e *edit) descend(dst, v []byte, path [][]byte) ([]byte, error) {
	position := e.steps - len(path) + 1
	if path[0] == nil {
		return dst, sqlerr.New(sqlerr.NullValueNotAllowed, "path element at position %d is null", position)
	}
	switch KindOf(v) {
	case Object:
		return e.member(dst, v, path[0], path[1:])
	case Array:
		i, ok := pathIndex(path[0])
		if !ok {
			return dst, sqlerr.New(sqlerr.InvalidTextRepresentation,
				"path element at position %d is not an integer: %q", position, path[0])
		}
		return e.element(dst, v, i, path[1:])
	}
	return append(dst, v...), nil
}

func (e *edit) member(dst, object, key []byte, rest [][]byte) ([]byte, error) {
	old := Field(object, key, true)
	switch last := len(rest) == 0; {
	case old == nil && (!last || e.mode <= Replace):
		return append(dst, object...), nil
	case last && e.mode == Remove:
		return Delete(dst, object, key)
	case last && old != nil && e.mode >= InsertBefore:
		return dst, invalid("cannot replace existing key").WithHint("Use jsonb_set to replace a key's value.")
	}
	change, err := append(AppendString([]byte("{"), key), ": "...), error(nil)
	if len(rest) == 0 {
		change = append(change, e.value...)
	} else if change, err = e.descend(change, old, rest); err != nil {
		return dst, err
	}
	return Concat(dst, object, append(change, '}')), nil
}

func (e *edit) element(dst, array []byte, target int, rest [][]byte) (_ []byte, err error) {
	n, adds := Len(array), len(rest) == 0 && e.mode > Replace
	if target < 0 {
		target += n
	}
	if dst = append(dst, '['); adds && target < 0 {
		dst = appendElement(dst, e.value)
	}
	c := cursor{text: array}
	for i := range n {
		switch item := c.next(); {
		case i != target:
			dst = appendElement(dst, item)
		case len(rest) > 0:
			if dst, err = e.descend(separate(dst), item, rest); err != nil {
				return dst, err
			}
		case e.mode == InsertBefore:
			dst = appendElement(appendElement(dst, e.value), item)
		case e.mode == InsertAfter:
			dst = appendElement(appendElement(dst, item), e.value)
		case e.mode != Remove:
			dst = appendElement(dst, e.value)
		}
	}
	if adds && target >= n {
		dst = appendElement(dst, e.value)
	}
	return append(dst, ']'), nil
}

// StripNulls removes the members that are null, at every depth, and all white
// space. Its result is not canonical.
func StripNulls(dst, v []byte) []byte {
	kind := KindOf(v)
	if v = Trim(v); kind == String {
		return AppendString(dst, Unquote(v))
	} else if kind < Array {
		return append(dst, v...)
	}
	dst = append(dst, v[0])
	start, c := len(dst), cursor{text: v}
	for item := c.next(); item != nil; item = c.next() {
		var key []byte
		if kind == Object {
			if key, item = item, c.next(); KindOf(item) == Null {
				continue
			}
		}
		if len(dst) > start {
			dst = append(dst, ',')
		}
		if key != nil {
			dst = append(AppendString(dst, Unquote(key)), ':')
		}
		dst = StripNulls(dst, item)
	}
	return append(dst, v[len(v)-1])
}

// Pretty appends a value with each item on a line of its own, indented.
func Pretty(dst, v []byte) ([]byte, error) {
	level, limit := 0, len(dst)+maxSize
	newline := func() {
		dst = append(dst, '\n')
		for range level {
			dst = append(dst, "    "...)
		}
	}
	for i := 0; i < len(v); i++ {
		switch c := v[i]; c {
		case '"':
			end := stringEnd(v, i)
			dst, i = append(dst, v[i:end]...), end-1
		case '[', '{':
			dst, level = append(dst, c), level+1
			if v[i+1] != ']' && v[i+1] != '}' {
				newline()
			}
		case ']', '}':
			level--
			newline()
			dst = append(dst, c)
		case ',':
			dst, i = append(dst, c), i+1
			newline()
		default:
			dst = append(dst, c)
		}
		if len(dst) > limit {
			return dst, errSize
		}
	}
	return dst, nil
}
