package aggs

import (
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/internal/types"
)

// Stored is an aggregate as a stored plan holds it.
type Stored struct {
	Name string
	// Overload is the argument types that it was declared with.
	Overload []types.Type
	Args     []types.Type
	Result   types.Type
}

// Stored returns f as it is stored.
func (f *Func) Stored() (Stored, error) {
	return Stored{Name: f.Name, Overload: f.declared, Args: f.Args, Result: f.Result}, nil
}

// Func finds the aggregate again.
func (s Stored) Func() (*Func, error) {
	for _, overload := range builtins()[s.Name] {
		if slices.Equal(overload.Args, s.Overload) {
			f := *overload
			f.declared, f.Args, f.Result = f.Args, s.Args, s.Result
			return &f, nil
		}
	}
	if f := Spelling(s.Result); f.Name == s.Name {
		return f, nil
	}
	return nil, fmt.Errorf("aggregate %q is not built in", s.Name)
}
