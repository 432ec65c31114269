// Package builtin gathers the families of functions into one registry.
package builtin

import (
	"sync"

	"github.com/freshet-sql/freshet/internal/funcs"
)

// Registry returns the built-in functions, operators and casts.
func Registry() *funcs.Registry { return registry() }

var registry = sync.OnceValue(func() *funcs.Registry {
	r := funcs.NewRegistry()
	return r
})
