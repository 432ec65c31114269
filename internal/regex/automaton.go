package regex

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"
)

type direction uint8

const (
	forward direction = iota
	backward
)

// instruction is a state of the nondeterministic automaton. Without a test, it
// goes on to both next and fork. Instruction 0 is the match.
type instruction struct {
	test       *node
	next, fork int32
}

// automaton recognizes a node's matches, taking a back reference for anything that
// its group could match. Its deterministic states are made as texts reach them.
type automaton struct {
	direction direction
	// floating lets a match begin anywhere, not only where the scan does.
	floating bool
	code     []instruction
	entry    int32
	// looks is set if a move depends on its place in the text, and so cannot be kept.
	looks bool

	states map[string]*state
	starts [other + 1]*state
	kept   int // about the bytes of states

	seen           []bool
	stack, reached []int32
	key            []byte
}

// state is the instructions that the characters so far lead to.
type state struct {
	at   []int32
	last side
	// matched is set if a match ended before the last character.
	matched bool
	ascii   [utf8.RuneSelf + 1]*state
	wide    map[rune]*state
}

const (
	endOfText = -1
	// maxKept bounds an automaton's states. Past it they are all dropped.
	maxKept = 512 << 10
)

func (n *node) automaton(d direction, floating bool) *automaton {
	slot := &n.automata[d]
	if floating {
		slot = &n.automata[2+d]
	}
	if *slot == nil {
		a := &automaton{direction: d, floating: floating, code: make([]instruction, 1), states: map[string]*state{}}
		a.entry = a.compile(n, 0, true)
		a.seen = make([]bool, len(a.code))
		*slot = a
	}
	return *slot
}

func (a *automaton) emit(i instruction) int32 {
	a.code = append(a.code, i)
	return int32(len(a.code) - 1)
}

// compile returns the entry of code that matches n and goes on to next.
func (a *automaton) compile(n *node, next int32, constrained bool) int32 {
	switch n.op {
	case opCharacter:
		return a.emit(instruction{test: n, next: next})
	case opAnchor, opLook:
		if !constrained {
			return next
		}
		a.looks = a.looks || n.op == opLook
		return a.emit(instruction{test: n, next: next})
	case opChoice:
		entry := a.compile(n.parts[0], next, constrained)
		for _, part := range n.parts[1:] {
			entry = a.emit(instruction{next: entry, fork: a.compile(part, next, constrained)})
		}
		return entry
	case opRepeat:
		return a.compileRepeat(n, next, constrained)
	}
	for i := range n.parts {
		if a.direction == forward {
			i = len(n.parts) - 1 - i
		}
		next = a.compile(n.parts[i], next, constrained && n.op != opReference)
	}
	return next
}

func (a *automaton) compileRepeat(n *node, next int32, constrained bool) int32 {
	entry := next
	if n.most == unbounded {
		entry = a.emit(instruction{next: next})
		body := a.compile(n.parts[0], entry, constrained)
		a.code[entry].fork = body
	} else {
		for range n.most - n.least {
			entry = a.emit(instruction{next: next, fork: a.compile(n.parts[0], entry, constrained)})
		}
	}
	for range n.least {
		entry = a.compile(n.parts[0], entry, constrained)
	}
	return entry
}

func (a *automaton) intern(at []int32, last side, matched bool) *state {
	a.key = append(a.key[:0], byte(last), 0)
	if matched {
		a.key[1] = 1
	}
	for _, pc := range at {
		a.key = binary.AppendUvarint(a.key, uint64(pc))
	}
	s := a.states[string(a.key)]
	if s == nil {
		s = &state{at: slices.Clone(at), last: last, matched: matched}
		a.spend(8 * (len(s.ascii) + len(at)))
		a.states[string(a.key)] = s
	}
	return s
}

func (a *automaton) spend(bytes int) {
	if a.kept += bytes; a.kept > maxKept {
		clear(a.states)
		clear(a.starts[:])
		a.kept = 0
	}
}

// move returns the state after the character c, which lies next from a place in the text.
func (a *automaton) move(r *Regex, s *state, place int, c rune) *state {
	if known := s.wide[c]; known != nil {
		return known
	}
	before, after := s.last, sideOf(c)
	if a.direction == backward {
		before, after = after, before
	}
	clear(a.seen)
	a.stack, a.reached = append(a.stack[:0], s.at...), a.reached[:0]
	for len(a.stack) > 0 {
		pc := a.stack[len(a.stack)-1]
		if a.stack = a.stack[:len(a.stack)-1]; a.seen[pc] {
			continue
		}
		a.seen[pc] = true
		switch i := a.code[pc]; {
		case pc == 0:
		case i.test == nil:
			a.stack = append(a.stack, i.next, i.fork)
		case i.test.op == opCharacter:
			if c != endOfText && i.test.set.has(c) {
				a.reached = append(a.reached, i.next)
			}
		case i.test.op == opAnchor && i.test.anchor(before, after), i.test.op == opLook && r.sees(i.test, place):
			a.stack = append(a.stack, i.next)
		}
	}
	if a.floating {
		a.reached = append(a.reached, a.entry)
	}
	slices.Sort(a.reached)
	next := a.intern(slices.Compact(a.reached), sideOf(c), a.seen[0])
	switch {
	case a.looks:
	case c < utf8.RuneSelf:
		s.ascii[c+1] = next
	default:
		if s.wide == nil {
			s.wide = map[rune]*state{}
		}
		s.wide[c] = next
		a.spend(32)
	}
	return next
}

// peek returns the character that lies next from a place, and how far it is to the place beyond.
func peek(text string, place int, d direction) (c rune, step int) {
	switch {
	case d == forward && place < len(text):
		return utf8.DecodeRuneInString(text[place:])
	case d == backward && place > 0:
		c, step = utf8.DecodeLastRuneInString(text[:place])
		return c, -step
	}
	return endOfText, 0
}

// scan reads the text from one place to another, and yields each place where a
// match ends, until yield returns false.
func (a *automaton) scan(r *Regex, from, to int, yield func(place int) bool) {
	c, _ := peek(r.text, from, backward-a.direction)
	last := sideOf(c)
	s := a.starts[last]
	if s == nil {
		s = a.intern([]int32{a.entry}, last, false)
		a.starts[last] = s
	}
	for place := from; ; {
		c, step := peek(r.text, place, a.direction)
		var next *state
		if c < utf8.RuneSelf {
			next = s.ascii[c+1]
		}
		if next == nil {
			next = a.move(r, s, place, c)
		}
		r.work += 1 + len(next.at)
		if s = next; s.matched && !yield(place) || place == to || len(s.at) == 0 {
			return
		}
		place += step
	}
}
