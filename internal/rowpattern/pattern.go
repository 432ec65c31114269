// Package rowpattern turns the PATTERN of MATCH_RECOGNIZE into an automaton that
// keeps the standard's order of preference. It knows variables by number, and
// nothing of rows. It is not API.
package rowpattern

import (
	"fmt"
	"slices"
	"strings"
)

// Kind says which fields of a Pattern apply.
type Kind uint8

// The kinds of pattern.
const (
	// Row is one row of Variable.
	Row Kind = iota
	// Sequence is its Items, one after another.
	Sequence
	// Choice is one of its Items, the earliest if it can.
	Choice
	// Repeat is its one item, from Min to Max times. Once it has had Min, a
	// repetition that takes no row is the last.
	Repeat
)

// Endless is the Max of a Repeat that has no upper bound.
const Endless = -1

// Pattern is a regular expression over variables.
type Pattern struct {
	Kind      Kind
	Variable  int
	Items     []Pattern
	Min, Max  int
	Reluctant bool
}

// Finite reports whether the length of a match has a bound.
func (p Pattern) Finite() bool {
	return p.Max != Endless && !slices.ContainsFunc(p.Items, func(item Pattern) bool { return !item.Finite() })
}

// Format returns p as SQL, given the names of the variables.
func (p Pattern) Format(names []string) string {
	if p.Kind == Row {
		return names[p.Variable]
	}
	items := make([]string, len(p.Items))
	for i, item := range p.Items {
		items[i] = item.Format(names)
		if item.Kind != Row && (item.Kind != Repeat || p.Kind == Repeat) {
			items[i] = "(" + items[i] + ")"
		}
	}
	switch {
	case p.Kind == Sequence:
		return strings.Join(items, " ")
	case p.Kind == Choice:
		return strings.Join(items, " | ")
	case p.Reluctant:
		return items[0] + p.quantifier() + "?"
	}
	return items[0] + p.quantifier()
}

func (p Pattern) quantifier() string {
	switch {
	case p.Min == 0 && p.Max == Endless:
		return "*"
	case p.Min == 1 && p.Max == Endless:
		return "+"
	case p.Min == 0 && p.Max == 1:
		return "?"
	case p.Max == Endless:
		return fmt.Sprintf("{%d,}", p.Min)
	case p.Min == p.Max:
		return fmt.Sprintf("{%d}", p.Min)
	}
	return fmt.Sprintf("{%d,%d}", p.Min, p.Max)
}

// Set is some variables. The empty Set stands for all of them.
type Set []int

// Has reports whether a variable is in s.
func (s Set) Has(variable int) bool { return len(s) == 0 || slices.Contains(s, variable) }
