package jsonpath

import (
	"bytes"
	"strings"

	"github.com/freshet-sql/freshet/internal/types/jsonb"
)

// truth is a value of three-valued logic, in the order in which AND is the least and OR the greatest.
type truth uint8

const (
	no truth = iota
	unknown
	yes
)

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

func unknownFor(err error) (truth, error) {
	if Suppressible(err) {
		err = nil
	}
	return unknown, err
}

func (s *search) test(n *node, at place) (truth, error) {
	at.silent = true
	switch n.op {
	case opAnd, opOr:
		left, err := s.test(n.left, at)
		if err != nil || left == truthOf(n.op == opOr) {
			return left, err
		}
		right, err := s.test(n.right, at)
		switch {
		case err != nil:
			return unknown, err
		case n.op == opOr:
			return max(left, right), nil
		}
		return min(left, right), nil
	case opNot:
		t, err := s.test(n.right, at)
		return yes - t, err
	case opUnknown:
		t, err := s.test(n.left, at)
		if err != nil {
			return unknown, err
		}
		return truthOf(t == unknown), nil
	case opExists:
		found, err := s.exists(n.right, at)
		if err != nil {
			return unknownFor(err)
		}
		return truthOf(found), nil
	}
	return s.anyPair(n, at)
}

// anyPair tries each item on the left with each on the right. A pair that holds
// decides in lax mode, and one that is unknown in strict mode.
func (s *search) anyPair(n *node, at place) (truth, error) {
	left, err := s.items(n.left, at, true)
	right := [][]byte{nil}
	if err == nil && n.right != nil {
		right, err = s.items(n.right, at, n.op != opStarts)
	}
	if err == nil {
		err = s.spend(len(left) * len(right))
	}
	if err != nil {
		return unknownFor(err)
	}
	result := no
	for _, x := range left {
		for _, y := range right {
			t, err := n.holds(x, y)
			if err != nil {
				return unknown, err
			}
			if t == unknown && s.strict || t == yes && !s.strict {
				return t, nil
			}
			result = max(result, t)
		}
	}
	return result, nil
}

func (n *node) holds(x, y []byte) (truth, error) {
	switch left, right := jsonb.KindOf(x), jsonb.KindOf(y); {
	case n.op == opLikeRegex && left == jsonb.String:
		found := n.regex.Matches(string(jsonb.Unquote(x)))
		return truthOf(found), n.regex.Err()
	case n.op == opStarts && left == jsonb.String && right == jsonb.String:
		return truthOf(bytes.HasPrefix(jsonb.Unquote(x), jsonb.Unquote(y))), nil
	case n.op == opLikeRegex || n.op == opStarts:
		return unknown, nil
	case left != right && (left == jsonb.Null || right == jsonb.Null):
		return truthOf(n.op == "!="), nil
	case left != right || left >= jsonb.Array:
		return unknown, nil
	}
	order := jsonb.Compare(x, y)
	if n.op == "!=" {
		return truthOf(order != 0), nil
	}
	return truthOf(strings.IndexByte(string(n.op), "<=>"[1+max(min(order, 1), -1)]) >= 0), nil
}
