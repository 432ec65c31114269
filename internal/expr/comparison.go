package expr

import (
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/funcs/core"
	"github.com/freshet-sql/freshet/internal/types"
)

// Comparison is the symbol of an operator that compares.
type Comparison string

// The comparisons.
const (
	Eq          Comparison = "="
	Ne          Comparison = "<>"
	Lt          Comparison = "<"
	Le          Comparison = "<="
	Gt          Comparison = ">"
	Ge          Comparison = ">="
	NotDistinct Comparison = "IS NOT DISTINCT FROM"
)

// Commute returns the comparison that holds with the operands swapped.
func (c Comparison) Commute() Comparison {
	switch c {
	case Lt:
		return Gt
	case Le:
		return Ge
	case Gt:
		return Lt
	case Ge:
		return Le
	default:
		return c
	}
}

// Comparison returns how e compares its two Args, or "" if it does not. The two
// are held the same way: they have one Kind, or are both integers, or are both
// of text, varchar and name. So those of an equality can be hash keys.
func (e *Expr) Comparison() Comparison {
	if e.Op != OpCall {
		return ""
	}
	return comparisonOf(e.Func)
}

func comparisonOf(f *funcs.Func) Comparison {
	if f != core.Comparison(f.Name) {
		return ""
	}
	return Comparison(f.Name)
}

// Compare returns a comparison of two expressions that are held the same way.
func Compare(c Comparison, left, right *Expr) *Expr {
	return Apply(core.Comparison(string(c)), types.Bool, left, right)
}
