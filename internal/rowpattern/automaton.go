package rowpattern

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

const (
	// maxStates bounds the variables of a pattern whose repetitions are written out.
	maxStates = 10_000
	// maxWork bounds the ways to get from one of them to another, which are
	// quadratic in a run of optional parts.
	maxWork = 2_000_000
)

// Start is the state of a match that has no row yet.
const Start = 0

// Automaton has, after Start, a state for each variable of the pattern with its
// counted repetitions written out, from left to right. Snapshots hold these numbers.
type Automaton []State

// State is where a match stands once it has taken a row as Variable.
type State struct {
	Variable int32
	// Accepts is set if the match may end here, which it does only if none of Next
	// leads to an end.
	Accepts bool
	// Next are the states that the next row may lead to, the most preferred first.
	Next []int32
}

// Compile returns the automaton of a pattern, unless it would be too large.
func Compile(p Pattern) (Automaton, error) {
	c := compiler{states: Automaton{{Variable: -1}}}
	whole := c.fragment(p)
	if c.exhausted() {
		return nil, sqlerr.New(sqlerr.StatementTooComplex, "the row pattern is too large once its repetitions are written out").
			WithDetail("It may have %d variables, and fewer if most are optional.", maxStates).
			WithHint("Use + and limit the rows in DEFINE, as in count(a.*) <= 50000.")
	}
	c.states[Start].Next = whole.first
	for i := range c.states {
		s := &c.states[i]
		// Ending always succeeds, so what is less preferred is never tried.
		if end := slices.Index(s.Next, exit); end >= 0 {
			s.Next, s.Accepts = s.Next[:end], true
		}
	}
	return c.states, nil
}

// exit stands, in a list of states, for whatever follows a fragment.
const exit = -1

// fragment is the states of a part of the pattern.
type fragment struct {
	// first are those that it may begin with, and last those whose Next has exit.
	first, last []int32
}

func nothing() fragment { return fragment{first: []int32{exit}} }

type compiler struct {
	states Automaton
	work   int
}

func (c *compiler) exhausted() bool { return c.work > maxWork || len(c.states) > maxStates+1 }

func (c *compiler) fragment(p Pattern) fragment {
	c.work++
	f := nothing()
	switch p.Kind {
	case Row:
		state := int32(len(c.states))
		c.states = append(c.states, State{Variable: int32(p.Variable), Next: []int32{exit}})
		return fragment{first: []int32{state}, last: []int32{state}}
	case Sequence:
		for _, item := range p.Items {
			f = c.then(f, c.fragment(item))
		}
	case Choice:
		f.first = nil
		for _, item := range p.Items {
			g := c.fragment(item)
			f = fragment{first: c.union(f.first, g.first), last: append(f.last, g.last...)}
		}
	case Repeat:
		for i := 0; i < p.Min && !c.exhausted(); i++ {
			f = c.then(f, c.fragment(p.Items[0]))
		}
		f = c.then(f, c.optional(p))
	}
	return f
}

// optional returns the repetitions of p beyond its least.
func (c *compiler) optional(p Pattern) fragment {
	enter := func(body fragment) []int32 {
		if p.Reluctant {
			return c.union([]int32{exit}, body.first)
		}
		return c.union(body.first, []int32{exit})
	}
	if p.Max == Endless {
		body := c.fragment(p.Items[0])
		body.first = enter(body)
		c.link(body.last, body.first)
		return body
	}
	var bodies []fragment
	for len(bodies) < p.Max-p.Min && !c.exhausted() {
		bodies = append(bodies, c.fragment(p.Items[0]))
	}
	rest := nothing()
	for _, body := range slices.Backward(bodies) {
		c.link(body.last, rest.first)
		rest = fragment{first: enter(body), last: append(rest.last, body.last...)}
	}
	return rest
}

func (c *compiler) then(f, g fragment) fragment {
	c.link(f.last, g.first)
	if slices.Contains(g.first, exit) {
		g.last = append(f.last, g.last...)
	}
	return fragment{first: c.continued(f.first, g.first), last: g.last}
}

func (c *compiler) link(last, next []int32) {
	for _, state := range last {
		c.states[state].Next = c.continued(c.states[state].Next, next)
	}
}

// continued returns a list with next in the place of its exit.
func (c *compiler) continued(list, next []int32) []int32 {
	at := slices.Index(list, exit)
	if at < 0 {
		return list
	}
	return c.union(list[:at], next, list[at+1:])
}

// union returns the states of lists in order, each at its first place.
func (c *compiler) union(lists ...[]int32) []int32 {
	if c.exhausted() {
		return nil
	}
	all, seen := slices.Concat(lists...), map[int32]bool{}
	c.work += len(all)
	return slices.DeleteFunc(all, func(state int32) bool {
		again := seen[state]
		seen[state] = true
		return again
	})
}
