package rowpattern

import (
	"math"
	"slices"
)

// maxDistance is how many rows back Distance looks.
const maxDistance = 16

// Shape answers what holds of every match, whatever the rows are.
type Shape struct {
	states Automaton
	// depth has the fewest rows that lead to each state, and from the states
	// that it may come after. Only states that a match can reach count.
	depth []int
	from  [][]int32
}

// Shape analyses the automaton.
func (a Automaton) Shape() Shape {
	s := Shape{states: a, depth: make([]int, len(a)), from: make([][]int32, len(a))}
	for queue := []int32{Start}; len(queue) > 0; queue = queue[1:] {
		for _, next := range a[queue[0]].Next {
			if s.from[next] = append(s.from[next], queue[0]); s.depth[next] == 0 {
				s.depth[next], queue = s.depth[queue[0]]+1, append(queue, next)
			}
		}
	}
	return s
}

func (s Shape) has(set Set, state int32) bool { return set.Has(int(s.states[state].Variable)) }

func (s Shape) statesOf(set Set) []int32 {
	var states []int32
	for state, depth := range s.depth {
		if depth > 0 && s.has(set, int32(state)) {
			states = append(states, int32(state))
		}
	}
	return states
}

// RowsBefore returns the fewest rows that a match has before a row of set.
func (s Shape) RowsBefore(set Set) int {
	fewest := math.MaxInt32
	for _, state := range s.statesOf(set) {
		fewest = min(fewest, s.depth[state]-1)
	}
	return fewest
}

// Begins reports whether the first row of every match is of set.
func (s Shape) Begins(set Set) bool {
	return !slices.ContainsFunc(s.states[Start].Next, func(state int32) bool { return !s.has(set, state) })
}

// Follows reports whether a row of set can come after another row of its match.
func (s Shape) Follows(set Set) bool {
	return slices.ContainsFunc(s.statesOf(set), func(state int32) bool { return slices.Max(s.from[state]) != Start })
}

// Distance returns how far before a row of a variable the last row of set is, or
// the one that is offset rows of set earlier, if that is always the same.
func (s Shape) Distance(variable int, set Set, offset int) (rows int, fixed bool) {
	level := s.statesOf(Set{variable})
	for ; rows <= maxDistance && len(level) > 0 && level[0] != Start; rows++ {
		in := s.has(set, level[0])
		var earlier []int32
		for _, state := range level {
			if s.has(set, state) != in {
				return 0, false
			}
			earlier = append(earlier, s.from[state]...)
		}
		if in {
			if offset--; offset < 0 {
				return rows, true
			}
		}
		slices.Sort(earlier)
		level = slices.Compact(earlier)
	}
	return 0, false
}
