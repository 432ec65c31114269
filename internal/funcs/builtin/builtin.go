// Package builtin gathers the families of functions into one registry.
package builtin

import (
	"sync"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/funcs/array"
	"github.com/freshet-sql/freshet/internal/funcs/catalogfn"
	"github.com/freshet-sql/freshet/internal/funcs/core"
	"github.com/freshet-sql/freshet/internal/funcs/jsonfn"
	"github.com/freshet-sql/freshet/internal/funcs/number"
	"github.com/freshet-sql/freshet/internal/funcs/pattern"
	"github.com/freshet-sql/freshet/internal/funcs/sessionfn"
	"github.com/freshet-sql/freshet/internal/funcs/text"
	"github.com/freshet-sql/freshet/internal/funcs/timefn"
)

// Registry returns the built-in functions, operators and casts.
func Registry() *funcs.Registry { return registry() }

var registry = sync.OnceValue(func() *funcs.Registry {
	r := funcs.NewRegistry()
	core.Register(r)
	text.Register(r)
	pattern.Register(r)
	number.Register(r)
	array.Register(r)
	timefn.Register(r)
	jsonfn.Register(r)
	sessionfn.Register(r)
	catalogfn.Register(r)
	return r
})
