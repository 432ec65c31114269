package codec

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"
)

type writer struct {
	codec *Codec
	buf   []byte
	err   error
}

func (w *writer) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

func (w *writer) int(n int64) { w.buf = binary.AppendVarint(w.buf, n) }

func (w *writer) count(n int) { w.int(int64(n)) }

// flag writes b, and returns it.
func (w *writer) flag(b bool) bool {
	if b {
		w.int(1)
	} else {
		w.int(0)
	}
	return b
}

func (w *writer) string(s string) {
	w.count(len(s))
	w.buf = append(w.buf, s...)
}

func (w *writer) value(v reflect.Value) {
	if rule, ok := w.codec.custom[v.Type()]; ok {
		rule.write(w, v)
		return
	}
	switch kind := v.Kind(); {
	case v.CanInt():
		w.int(v.Int())
	case v.CanUint():
		w.int(int64(v.Uint()))
	case v.CanFloat():
		w.int(int64(math.Float64bits(v.Float())))
	case kind == reflect.Bool:
		w.flag(v.Bool())
	case kind == reflect.String:
		w.string(v.String())
	case kind == reflect.Struct:
		w.fields(v)
	case kind == reflect.Array:
		w.items(v)
	case kind == reflect.Slice || kind == reflect.Map:
		w.collection(v)
	case kind == reflect.Pointer:
		if w.flag(!v.IsNil()) {
			w.value(v.Elem())
		}
	case kind == reflect.Interface:
		w.member(v)
	default:
		w.fail(fmt.Errorf("a %s cannot be stored", v.Type()))
	}
}

func (w *writer) fields(v reflect.Value) {
	l := w.codec.layoutOf(v.Type())
	w.fail(l.err)
	for _, f := range l.fields {
		if x := v.Field(f.index); !x.IsZero() {
			w.string(f.name)
			w.value(x)
		}
	}
	w.string("")
}

func (w *writer) items(v reflect.Value) {
	for i := range v.Len() {
		w.value(v.Index(i))
	}
}

func (w *writer) collection(v reflect.Value) {
	if v.IsNil() {
		w.int(0)
		return
	}
	w.count(v.Len() + 1)
	switch {
	case v.Kind() == reflect.Map:
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
		for _, key := range keys {
			w.value(key)
			w.value(v.MapIndex(key))
		}
	case v.Type().Elem().Kind() == reflect.Uint8:
		w.buf = append(w.buf, v.Bytes()...)
	default:
		w.items(v)
	}
}

func (w *writer) member(v reflect.Value) {
	if v.IsNil() {
		w.string("")
		return
	}
	t := v.Elem().Type()
	if t.Kind() != reflect.Pointer || w.codec.unions[v.Type()][t.Elem().Name()] != t {
		w.fail(fmt.Errorf("%s is not listed among the stored kinds of %s", t, v.Type()))
		return
	}
	w.string(t.Elem().Name())
	w.value(v.Elem().Elem())
}
