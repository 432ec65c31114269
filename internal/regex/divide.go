package regex

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// divide shares a span that n's automaton matches among n's groups. It fails only
// for a back reference that does not hold, or for too much work.
func (r *Regex) divide(n *node, begin, end int) bool {
	if n.traits&(captures|refers) == 0 {
		return true
	}
	if r.exhausted() {
		return false
	}
	switch n.op {
	case opCapture:
		if !r.divide(n.parts[0], begin, end) {
			return false
		}
		r.match[2*n.number], r.match[2*n.number+1] = begin, end
		return true
	case opReference:
		return r.repeats(n.number, begin, end, 1, 1)
	case opChoice:
		return slices.ContainsFunc(n.parts, func(part *node) bool { return r.spans(part, begin, end) && r.divide(part, begin, end) })
	case opRepeat:
		if atom := n.parts[0]; atom.op == opReference {
			return r.repeats(atom.number, begin, end, n.least, n.most)
		}
		return r.divideTurns(n, begin, end)
	}
	return r.dividePair(n.parts[0], n.parts[1], begin, end)
}

// ends returns where n's matches from begin end, up to a limit, with the preferred one last.
func (r *Regex) ends(dst []int, n *node, begin, limit int) []int {
	start := len(dst)
	n.automaton(forward, false).scan(r, begin, limit, func(place int) bool {
		dst = append(dst, place)
		return true
	})
	if n.traits&shortest != 0 {
		slices.Reverse(dst[start:])
	}
	return dst
}

func (r *Regex) spans(n *node, begin, end int) (found bool) {
	n.automaton(forward, false).scan(r, begin, end, func(place int) bool {
		found = place == end
		return true
	})
	return found
}

func (r *Regex) dividePair(left, right *node, begin, end int) bool {
	var buffers [2][16]int
	starts := buffers[0][:0] // of right's matches, descending
	right.automaton(backward, false).scan(r, end, begin, func(place int) bool {
		starts = append(starts, place)
		return true
	})
	for _, middle := range slices.Backward(r.ends(buffers[1][:0], left, begin, end)) {
		if _, ok := slices.BinarySearchFunc(starts, middle, func(a, b int) int { return b - a }); !ok {
			continue
		}
		if r.divide(left, begin, middle) && r.divide(right, middle, end) {
			return true
		}
		if r.forget(left); r.exhausted() {
			break
		}
	}
	return false
}

// forget undoes what the groups within n have captured.
func (r *Regex) forget(n *node) {
	if n.traits&captures == 0 || n.op == opReference {
		return
	}
	if r.work++; n.op == opCapture {
		r.match[2*n.number], r.match[2*n.number+1] = -1, -1
	}
	for _, part := range n.parts {
		r.forget(part)
	}
}

// divideTurns parts a span into turns of a repetition, each as its atom prefers. A
// turn is empty only where the least number of turns needs that.
func (r *Regex) divideTurns(n *node, begin, end int) bool {
	atom, least := n.parts[0], max(n.least, 1)
	if begin == end && n.least == 0 {
		// One empty turn sets the groups, which a reluctant atom would rather not.
		_ = atom.traits&shortest == 0 && r.spans(atom, begin, end) && r.divide(atom, begin, end)
		return true
	}
	// A turn begins at a place, and the ends that it has yet to try start at an index of pending.
	type turn struct{ begin, first int }
	turns, pending := []turn{{begin, 0}}, r.ends(nil, atom, begin, end)
	// hopeless has the places from which no further turns reach the end, however many there have been.
	hopeless := map[int]bool{}
	for len(turns) > 0 && !r.exhausted() {
		k, t := len(turns), turns[len(turns)-1]
		if len(pending) == t.first {
			turns, hopeless[t.begin] = turns[:k-1], k > least && n.most == unbounded
			continue
		}
		stop := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if stop == end && k < least || stop < end && (k == n.most || hopeless[stop] || stop == t.begin && least-k < utf8.RuneCountInString(r.text[stop:min(end, stop+4*least)])) {
			continue
		}
		if r.forget(atom); !r.divide(atom, t.begin, stop) {
			continue
		}
		if stop == end {
			return true
		}
		turns = append(turns, turn{stop, len(pending)})
		pending = r.ends(pending, atom, stop, end)
	}
	return false
}

// repeats reports whether a span is a group's text, from least to most times over.
func (r *Regex) repeats(group, begin, end, least, most int) bool {
	want, ok := r.match.Group(r.text, group)
	if !ok || want == "" {
		return ok && begin == end
	}
	r.work += end - begin
	times := (end - begin) / len(want)
	if times*len(want) != end-begin || times < least || times > most {
		return false
	}
	for ; begin < end; begin += len(want) {
		if got := r.text[begin : begin+len(want)]; got != want && (!r.ignoreCase || !strings.EqualFold(got, want)) {
			return false
		}
	}
	return true
}
