// Package codec turns Go values into bytes that later versions can read. It
// decides how each kind of value is laid out, and leaves which values are stored
// to its callers. It is not API.
//
//	integer, flag  a signed varint
//	float          its bits, as an integer
//	string         a length, then that many bytes
//	slice, map     0 for nil, or the length plus one and then the items; a map's in order of key
//	pointer        0 for nil, or 1 and then the value
//	interface      the name of the value's type, empty for nil, and then the value
//	struct         the name and value of each field that is not zero, then an empty name
//
// Fields go by name, so one may be added or moved at any time, provided that its
// zero value means what its absence did. A name that the reader does not know is
// an error, because what it says cannot be ignored. The tag `stored:"Old"` keeps
// a renamed field's name, and `stored:"-"` leaves a field out.
package codec

import (
	"fmt"
	"reflect"
	"sync"
)

// Codec is a set of rules for the types that reflection cannot store by itself.
// Once the rules are added, it is safe for concurrent use.
type Codec struct {
	custom  map[reflect.Type]rule
	unions  map[reflect.Type]map[string]reflect.Type
	layouts sync.Map // of *layout, by struct type
}

type rule struct {
	write func(*writer, reflect.Value)
	read  func(*reader, reflect.Value)
}

// New returns a codec that knows types, chunks and lists of 64-bit integers.
func New() *Codec {
	c := &Codec{custom: map[reflect.Type]rule{}, unions: map[reflect.Type]map[string]reflect.Type{}}
	addRows(c)
	return c
}

// As has values of type T stored as values of type S. Neither function is given
// a nil T or asked for one.
func As[T, S any](c *Codec, to func(T) (S, error), from func(S) (T, error)) {
	custom(c, func(w *writer, v T) {
		s, err := to(v)
		w.fail(err)
		w.value(reflect.ValueOf(&s).Elem())
	}, func(r *reader) (v T) {
		var s S
		if r.value(reflect.ValueOf(&s).Elem()); r.err == nil {
			v, r.err = from(s)
		}
		return v
	})
}

func custom[T any](c *Codec, write func(*writer, T), read func(*reader) T) {
	t := reflect.TypeFor[T]()
	optional := t.Kind() == reflect.Pointer || t.Kind() == reflect.Interface
	c.custom[t] = rule{
		write: func(w *writer, v reflect.Value) {
			if !optional || w.flag(!v.IsNil()) {
				x, _ := reflect.TypeAssert[T](v)
				write(w, x)
			}
		},
		read: func(r *reader, v reflect.Value) {
			if !optional || r.flag() {
				p, _ := reflect.TypeAssert[*T](v.Addr())
				*p = read(r)
			}
		},
	}
}

// Union lists the pointers to structs that a value of interface I may be. They
// are stored under their types' names.
func Union[I any](c *Codec, members ...I) {
	byName := map[string]reflect.Type{}
	for _, m := range members {
		byName[reflect.TypeOf(m).Elem().Name()] = reflect.TypeOf(m)
	}
	c.unions[reflect.TypeFor[I]()] = byName
}

// layout is the stored fields of a struct.
type layout struct {
	fields []field
	byName map[string]int
	err    error
}

type field struct {
	name  string
	index int
}

func (c *Codec) layoutOf(t reflect.Type) *layout {
	if known, ok := c.layouts.Load(t); ok {
		return known.(*layout)
	}
	l := &layout{byName: map[string]int{}}
	for i := range t.NumField() {
		f := t.Field(i)
		name, tagged := f.Tag.Lookup("stored")
		if !tagged {
			name = f.Name
		}
		switch {
		case name == "-":
		case !f.IsExported():
			l.err = fmt.Errorf("field %s of %s cannot be stored: export it, or tag it `stored:\"-\"`", f.Name, t)
		default:
			l.fields, l.byName[name] = append(l.fields, field{name, i}), i
		}
	}
	c.layouts.Store(t, l)
	return l
}

// Append appends the encoding of what v points to.
func Append[T any](c *Codec, dst []byte, v *T) ([]byte, error) {
	w := &writer{codec: c, buf: dst}
	w.value(reflect.ValueOf(v).Elem())
	return w.buf, w.err
}

// Decode reads a value that takes up all of data, and shares no memory with it.
func Decode[T any](c *Codec, data []byte) (*T, error) {
	r, v := &reader{codec: c, data: data}, new(T)
	if r.value(reflect.ValueOf(v).Elem()); len(r.data) > 0 {
		r.fail(errMalformed)
	}
	return v, r.err
}
