// Package core holds what SQL's own syntax needs: comparisons, null tests, casts,
// rows and arrays, and the arithmetic of integers and floats. Most of these are
// kernels whose loops have no branch that depends on the data.
//
// The exported functions are not found by name. Package expr applies them by
// typing rules of its own, so their signatures list no types.
package core

import (
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
)

// Register adds the family's operators and casts.
func Register(r *funcs.Registry) {
	registerIntegers(r)
	registerFloats(r)
	registerNumberCasts(r)
	registerTextCasts(r)
	registerNullCounts(r)
}

// IsPlainText reports whether t is text, varchar or name, whose values are
// ordered and equal exactly as their bytes are.
func IsPlainText(t types.Type) bool {
	return !t.Array && (t.Kind == types.KindText || t.Kind == types.KindVarchar || t.Kind == types.KindName)
}

func strict(form funcs.Form, name string, impl funcs.Impl) *funcs.Func {
	return &funcs.Func{Signature: funcs.Signature{Name: name}, Impl: impl, Form: form}
}

func onNull(form funcs.Form, name string, impl funcs.Impl) *funcs.Func {
	f := strict(form, name, impl)
	f.OnNull = true
	return f
}

// cheap returns the Impl of a quick kernel that cannot fail.
func cheap(bind func(*funcs.Site) funcs.Kernel) funcs.Impl {
	return funcs.Impl{Bind: bind, Cheap: true}
}
