package cql

import "reflect"

var locType = reflect.TypeFor[Loc]()

// Inspect calls visit for node and, if that returns true, for each node below
// it, depth first and in the order of the fields. A struct that is held by
// value, such as a [SelectItem] or an [Ident], is visited through its address,
// so visit may change any node in place. A nil node is not visited.
func Inspect(node Node, visit func(Node) bool) {
	inspect(reflect.ValueOf(node), visit)
}

func inspect(v reflect.Value, visit func(Node) bool) {
	switch v.Kind() {
	case reflect.Interface, reflect.Pointer:
		inspect(v.Elem(), visit)
	case reflect.Slice:
		for i := range v.Len() {
			inspect(v.Index(i), visit)
		}
	case reflect.Struct:
		if node, ok := reflect.TypeAssert[Node](v.Addr()); ok && !visit(node) {
			return
		}
		for i := range v.NumField() {
			inspect(v.Field(i), visit)
		}
	}
}

// Equal reports whether two trees are the same but for their positions.
func Equal(a, b Node) bool {
	return equal(reflect.ValueOf(a), reflect.ValueOf(b))
}

func equal(a, b reflect.Value) bool {
	if !a.IsValid() || !b.IsValid() {
		return a.IsValid() == b.IsValid()
	}
	if a.Type() != b.Type() {
		return false
	}
	switch a.Kind() {
	case reflect.Interface, reflect.Pointer:
		return equal(a.Elem(), b.Elem())
	case reflect.Slice:
		return a.Len() == b.Len() && equalParts(a, b, a.Len(), reflect.Value.Index)
	case reflect.Struct:
		return equalParts(a, b, a.NumField(), reflect.Value.Field)
	}
	return a.Type() == locType || a.Equal(b)
}

func equalParts(a, b reflect.Value, n int, part func(reflect.Value, int) reflect.Value) bool {
	for i := range n {
		if !equal(part(a, i), part(b, i)) {
			return false
		}
	}
	return true
}
