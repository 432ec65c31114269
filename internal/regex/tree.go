package regex

import "math"

type op uint8

const (
	opSequence op = iota
	opChoice
	opRepeat
	opCapture
	opCharacter
	opAnchor
	opLook
	opReference // its part is the group that it refers to
)

// node is a part of a pattern. A sequence that captures or refers has two parts.
type node struct {
	op     op
	parts  []*node
	traits traits
	// size is about the number of its instructions, up to just over maxSize.
	size int

	set    *charSet
	anchor anchor
	// number is that of a group, or counts the look-aheads and look-behinds.
	number          int
	least, most     int
	behind, negated bool

	automata [4]*automaton // by direction, and by whether a match may start anywhere
}

const (
	maxSize   = 100_000
	unbounded = math.MaxInt
)

func (n *node) add(parts ...*node) *node {
	for _, part := range parts {
		n.parts, n.size = append(n.parts, part), min(n.size+part.size+1, maxSize+1)
	}
	return n
}

// traits say how a node takes its share of a match.
type traits uint8

const (
	longest traits = 1 << iota
	shortest
	mixed // it has parts of both preferences
	captures
	refers

	preference = longest | shortest
)

// inherited returns what a node with such parts has of their traits.
func (t traits) inherited() traits {
	if t&preference == preference {
		t |= mixed
	}
	return t &^ preference
}

// then returns the traits of a sequence, which prefers what its first part with a preference does.
func (t traits) then(next traits) traits {
	first := t & preference
	if first == 0 {
		first = next & preference
	}
	return (t | next).inherited() | first
}

// piece is an atom and its quantifier.
type piece struct {
	atom        *node
	least, most int
	prefers     traits
}

// branch returns a sequence of pieces. Those that can share a match in any way
// stay together. The first that cannot parts the rest from them.
func branch(pieces []piece) *node {
	plain := &node{op: opSequence}
	for i, p := range pieces {
		if p.most == 0 {
			continue
		}
		if all := plain.traits | p.prefers | p.atom.traits; all.inherited() == 0 {
			plain.add(p.node()).traits = all
			continue
		}
		rest := p.node()
		if i+1 < len(pieces) {
			rest = pair(rest, branch(pieces[i+1:]))
		}
		if len(plain.parts) == 0 {
			return rest
		}
		return pair(plain, rest)
	}
	return plain
}

func pair(left, right *node) *node {
	return (&node{op: opSequence, traits: left.traits.then(right.traits)}).add(left, right)
}

func (p piece) node() *node {
	all, own := p.prefers.then(p.atom.traits), p.atom.traits&(preference|mixed)
	switch {
	case p.least == 1 && p.most == 1 && (p.prefers == 0 || p.prefers == own):
		return p.atom
	case p.least > 0 && all&(captures|refers) == captures:
		// Only the last turn is captured, so the earlier ones need not be told apart.
		if p.most != unbounded {
			p.most--
		}
		return (&node{op: opSequence, traits: all}).add(repeat(p.atom, p.least-1, p.most, all&preference), p.atom)
	}
	return repeat(p.atom, p.least, p.most, all)
}

func repeat(atom *node, least, most int, t traits) *node {
	copies := most
	if most == unbounded {
		copies = least + 1
	}
	return &node{op: opRepeat, parts: []*node{atom}, least: least, most: most, traits: t, size: min(copies*(atom.size+1), maxSize+1)}
}

// side is the kind of character on one side of a place in a text.
type side uint8

const (
	edge side = iota // none
	newline
	word
	other
)

func sideOf(c rune) side {
	switch {
	case c == endOfText:
		return edge
	case c == '\n':
		return newline
	case isWord(c):
		return word
	}
	return other
}

// anchor is a condition on the two sides of a place.
type anchor func(before, after side) bool

func textStart(before, _ side) bool       { return before == edge }
func textEnd(_, after side) bool          { return after == edge }
func lineStart(before, _ side) bool       { return before <= newline }
func lineEnd(_, after side) bool          { return after <= newline }
func wordStart(before, after side) bool   { return before != word && after == word }
func wordEnd(before, after side) bool     { return before == word && after != word }
func wordEdge(before, after side) bool    { return (before == word) != (after == word) }
func notWordEdge(before, after side) bool { return !wordEdge(before, after) }
