// Package regex matches PostgreSQL's advanced regular expressions. It is not API.
//
// They differ from Go's in having back references, look-ahead and look-behind, and in
// which match they choose: the whole pattern takes the longest one, or the shortest
// if its first quantifier is reluctant, and then each part in turn takes its share
// in the same way.
//
// So a search has two stages. Automata find where a match begins and ends, in time
// linear in the text. The match is then divided among the groups, which is where
// back references are checked. That can take far longer, and is given up with an
// error after an amount of work that depends only on the pattern and the text.
package regex

import (
	"iter"
	"slices"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// Regex is a compiled pattern, and the state of its one search at a time.
type Regex struct {
	// Global is set by the flag g.
	Global bool
	// Groups is the number of capturing groups.
	Groups int

	root       *node
	ignoreCase bool

	text string
	// starts marks where a match may begin, and looks where each look-ahead or
	// look-behind finds its pattern. One of those is empty until it is asked.
	starts []bool
	looks  [][]bool
	match  Match
	ending []int
	work   int
}

// Match holds the start and the end of a match, and then of each group, in bytes.
// Those of a group that took no part are negative.
type Match []int

// Group returns the text of group k, or for 0 of the whole match.
func (m Match) Group(text string, k int) (string, bool) {
	if 2*k >= len(m) || m[2*k] < 0 {
		return "", false
	}
	return text[m[2*k]:m[2*k+1]], true
}

// IsGlobal checks flags, and reports whether they ask for every match.
func IsGlobal(flags string) (bool, error) {
	var o options
	err := o.apply(flags)
	return o.global, err
}

// Compile reads a pattern under PostgreSQL's flags.
func Compile(pattern, flags string) (*Regex, error) {
	p := parser{rest: pattern}
	if err := p.apply(flags); err != nil {
		return nil, err
	}
	p.syntax = min(p.syntax, basic) // As an argument, PostgreSQL takes the flag e for b.
	root, err := p.pattern()
	switch {
	case err != nil:
		return nil, err
	case root.size > maxSize || len(p.groups)*root.size > 20*maxSize: // each group has automata of its own
		return nil, errTooComplex
	}
	return &Regex{
		Global: p.global, Groups: len(p.groups), root: root, ignoreCase: p.ignoreCase,
		looks: make([][]bool, p.looks), match: make(Match, 2+2*len(p.groups)),
	}, nil
}

func (r *Regex) reset(text string) {
	r.text, r.work = text, 0
	for i := range r.looks {
		r.looks[i] = r.looks[i][:0]
	}
}

// Matches reports whether the pattern matches anywhere in a text.
func (r *Regex) Matches(text string) (found bool) {
	if r.root.traits&refers != 0 {
		return r.Find(text) != nil
	}
	r.reset(text)
	r.root.automaton(forward, true).scan(r, 0, len(text), func(int) bool {
		found = true
		return false
	})
	r.work = 0 // It has finished, whatever that took.
	return found
}

// Find returns the first match or nil. It is good until the next search.
func (r *Regex) Find(text string) Match {
	for m := range r.All(text, 0) {
		return m
	}
	return nil
}

// All yields the matches from a byte on, each good until the next. An empty one may follow another directly.
func (r *Regex) All(text string, from int) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		r.reset(text)
		r.starts = r.mark(r.starts, r.root, backward)
		for begin := from; begin <= len(text) && !r.exhausted(); begin++ {
			if !r.starts[begin] || !r.matchAt(begin) {
				continue
			}
			if !yield(r.match) {
				return
			}
			begin = max(begin, r.match[1]-1)
		}
	}
}

func (r *Regex) matchAt(begin int) bool {
	if r.root.traits&(shortest|refers) == shortest {
		r.root.automaton(forward, false).scan(r, begin, len(r.text), func(place int) bool {
			r.ending = append(r.ending[:0], place)
			return false
		})
	} else {
		r.ending = r.ends(r.ending[:0], r.root, begin, len(r.text))
	}
	for _, end := range slices.Backward(r.ending) {
		for i := range r.match {
			r.match[i] = -1
		}
		if r.match[0], r.match[1] = begin, end; r.divide(r.root, begin, end) {
			return true
		}
	}
	return false
}

// mark returns the places where n's matches end, or begin if the text is read backward.
func (r *Regex) mark(places []bool, n *node, d direction) []bool {
	places = append(places[:0], make([]bool, len(r.text)+1)...)
	from, to := 0, len(r.text)
	if d == backward {
		from, to = to, from
	}
	n.automaton(d, true).scan(r, from, to, func(place int) bool {
		places[place] = true
		return true
	})
	return places
}

// sees reports whether a look-ahead or a look-behind holds at a place.
func (r *Regex) sees(look *node, place int) bool {
	if len(r.looks[look.number]) == 0 {
		d := backward
		if look.behind {
			d = forward
		}
		r.looks[look.number] = r.mark(r.looks[look.number], look.parts[0], d)
	}
	return r.looks[look.number][place] != look.negated
}

func (r *Regex) exhausted() bool { return r.work > 1<<27+len(r.text)*(64+4*r.root.size) }

// Err returns an error if the last search was given up.
func (r *Regex) Err() error {
	if !r.exhausted() {
		return nil
	}
	return sqlerr.New(sqlerr.ProgramLimitExceeded, "the regular expression takes too long for this text").
		WithHint("Back references, and groups that are repeated, can take time far beyond the text's length.")
}
