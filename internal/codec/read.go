package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"reflect"
)

var (
	errMalformed = errors.New("the bytes are not what was written")
	// ErrUnknown reports a name that only a later version would have written.
	ErrUnknown = errors.New("unknown to this version")
)

// maxDepth is far beyond what the limits on statements let through.
const maxDepth = 1 << 16

// reader gives zeros once it has failed, so its callers need not check each read.
type reader struct {
	codec *Codec
	data  []byte
	depth int
	err   error
}

func (r *reader) fail(err error) {
	if r.data = nil; r.err == nil {
		r.err = err
	}
}

func (r *reader) int() int64 {
	n, size := binary.Varint(r.data)
	if size <= 0 || r.err != nil {
		r.fail(errMalformed)
		return 0
	}
	r.data = r.data[size:]
	return n
}

func (r *reader) flag() bool { return r.int() != 0 }

// bounded returns n, if that many items of at least one byte can follow.
func (r *reader) bounded(n int64) int {
	if n < 0 || n > int64(len(r.data)) {
		r.fail(errMalformed)
		return 0
	}
	return int(n)
}

func (r *reader) count() int { return r.bounded(r.int()) }

func (r *reader) take(n int64) []byte {
	size := r.bounded(n)
	b := r.data[:size]
	r.data = r.data[size:]
	return b
}

func (r *reader) bytes() []byte { return r.take(r.int()) }

func (r *reader) value(v reflect.Value) {
	if rule, ok := r.codec.custom[v.Type()]; ok {
		rule.read(r, v)
		return
	}
	switch kind := v.Kind(); {
	case v.CanInt():
		v.SetInt(r.int())
	case v.CanUint():
		v.SetUint(uint64(r.int()))
	case v.CanFloat():
		v.SetFloat(math.Float64frombits(uint64(r.int())))
	case kind == reflect.Bool:
		v.SetBool(r.flag())
	case kind == reflect.String:
		v.SetString(string(r.bytes()))
	case kind == reflect.Struct:
		r.fields(v)
	case kind == reflect.Array:
		for i := range v.Len() {
			r.value(v.Index(i))
		}
	case kind == reflect.Slice || kind == reflect.Map:
		r.collection(v)
	case kind == reflect.Pointer:
		if r.flag() {
			v.Set(reflect.New(v.Type().Elem()))
			r.value(v.Elem())
		}
	case kind == reflect.Interface:
		r.member(v)
	default:
		r.fail(errMalformed)
	}
}

func (r *reader) fields(v reflect.Value) {
	if r.depth++; r.depth > maxDepth {
		r.fail(errMalformed)
	}
	l := r.codec.layoutOf(v.Type())
	for name := r.bytes(); len(name) > 0; name = r.bytes() {
		if i, ok := l.byName[string(name)]; ok {
			r.value(v.Field(i))
		} else {
			r.fail(fmt.Errorf("field %q of %s is %w", name, v.Type(), ErrUnknown))
		}
	}
	r.depth--
}

func (r *reader) collection(v reflect.Value) {
	size := r.int()
	if size == 0 {
		return
	}
	t, n := v.Type(), r.bounded(size-1)
	switch {
	case t.Kind() == reflect.Map:
		v.Set(reflect.MakeMap(t))
		for i := 0; i < n && r.err == nil; i++ {
			key, item := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
			r.value(key)
			r.value(item)
			v.SetMapIndex(key, item)
		}
	case t.Elem().Kind() == reflect.Uint8:
		v.SetBytes(append([]byte{}, r.take(int64(n))...))
	default:
		v.Set(reflect.MakeSlice(t, 0, 0))
		for i := 0; i < n && r.err == nil; i++ {
			v.Grow(1)
			v.SetLen(i + 1)
			r.value(v.Index(i))
		}
	}
}

func (r *reader) member(v reflect.Value) {
	name := r.bytes()
	if len(name) == 0 {
		return
	}
	t, ok := r.codec.unions[v.Type()][string(name)]
	if !ok {
		r.fail(fmt.Errorf("%q, a kind of %s, is %w", name, v.Type(), ErrUnknown))
		return
	}
	p := reflect.New(t.Elem())
	r.value(p.Elem())
	v.Set(p)
}
