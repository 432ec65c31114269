// Package jsonpath reads, prints and runs SQL/JSON paths as PostgreSQL does, over
// canonical jsonb text. It is not API.
package jsonpath

import (
	"strconv"
	"strings"

	"github.com/freshet-sql/freshet/internal/regex"
	"github.com/freshet-sql/freshet/internal/types/jsonb"
)

// Path is a parsed path. It runs one search at a time.
type Path struct {
	strict bool
	root   *node
}

// op is what a node does. An operator is its own spelling.
type op string

const (
	opRoot      op = "$"
	opCurrent   op = "@"
	opLast      op = "last"
	opConstant  op = "constant" // text is its JSON
	opVariable  op = "variable" // text is its name
	opAnd       op = "&&"
	opOr        op = "||"
	opNot       op = "!"
	opExists    op = "exists"
	opUnknown   op = "is unknown"
	opStarts    op = "starts with"
	opLikeRegex op = "like_regex" // text is the pattern

	// These follow the path on their left.
	opKey         op = "key" // text is its name
	opMembers     op = ".*"
	opDescendants op = ".**"
	opElements    op = "[*]"
	opSubscripts  op = "subscripts"
	opFilter      op = "?"      // right is the condition
	opMethod      op = "method" // text is its name
)

// node is a part of a path. A prefix operator has only a right operand.
type node struct {
	op          op
	left, right *node
	text        string
	// ranges are subscripts, each with or without an end.
	ranges [][2]*node
	// levels are the first and the last of descendants.
	levels [2]int
	flags  string
	regex  *regex.Regex
}

var priorities = map[op]int{
	opOr: 1, opAnd: 2, "==": 3, "!=": 3, "<": 3, "<=": 3, ">": 3, ">=": 3, opStarts: 3, "+": 4, "-": 4, "*": 5, "/": 5, "%": 5,
}

const (
	comparing = 3
	prefix    = 6
	atomic    = 7
)

func (n *node) priority() int {
	switch p := priorities[n.op]; {
	case p == 0:
		return atomic
	case n.left == nil:
		return prefix
	default:
		return p
	}
}

func (n *node) isPredicate() bool {
	return n.priority() <= comparing || n.op == opNot || n.op == opExists || n.op == opUnknown || n.op == opLikeRegex
}

// String returns the path's canonical text.
func (p *Path) String() string {
	var b strings.Builder
	if p.strict {
		b.WriteString("strict ")
	}
	p.root.print(&b, true)
	return b.String()
}

func quoted(s string) string { return string(jsonb.AppendString(nil, []byte(s))) }

// print writes n, in parentheses if it is an operation and they are asked for.
func (n *node) print(b *strings.Builder, enclose bool) {
	if enclose && (n.priority() < atomic || n.op == opLikeRegex) {
		b.WriteByte('(')
		defer b.WriteByte(')')
	}
	within := func(before string, inner *node, after string) {
		b.WriteString(before)
		inner.print(b, false)
		b.WriteString(after)
	}
	switch {
	case n.op == opConstant:
		b.WriteString(n.text)
	case n.op == opVariable:
		b.WriteString("$" + quoted(n.text))
	case n.op == opNot:
		within("!(", n.right, ")")
	case n.op == opExists:
		within("exists (", n.right, ")")
	case n.op == opUnknown:
		within("(", n.left, ") is unknown")
	case n.op == opLikeRegex:
		n.left.print(b, true)
		if b.WriteString(" like_regex " + quoted(n.text)); n.flags != "" {
			b.WriteString(" flag " + quoted(n.flags))
		}
	case n.priority() == prefix:
		b.WriteString(string(n.op))
		n.right.print(b, n.right.priority() <= prefix)
	case n.priority() < prefix:
		n.left.print(b, n.left.priority() <= n.priority())
		b.WriteString(" " + string(n.op) + " ")
		n.right.print(b, n.right.priority() <= n.priority())
	case n.left == nil:
		b.WriteString(string(n.op))
	case n.left.isPredicate() || n.left.op == opConstant && jsonb.KindOf([]byte(n.left.text)) == jsonb.Number:
		within("(", n.left, ")")
		n.printAccessor(b)
	default:
		n.left.print(b, true)
		n.printAccessor(b)
	}
}

func (n *node) printAccessor(b *strings.Builder) {
	switch n.op {
	case opKey:
		b.WriteString("." + quoted(n.text))
	case opMethod:
		b.WriteString("." + n.text + "()")
	case opFilter:
		b.WriteString("?(")
		n.right.print(b, false)
		b.WriteByte(')')
	case opSubscripts:
		for i, r := range n.ranges {
			b.WriteByte("[,"[min(i, 1)])
			if r[0].print(b, false); r[1] != nil {
				b.WriteString(" to ")
				r[1].print(b, false)
			}
		}
		b.WriteByte(']')
	case opDescendants:
		b.WriteString(".**" + printLevels(n.levels[0], n.levels[1]))
	default:
		b.WriteString(string(n.op))
	}
}

func printLevels(first, last int) string {
	level := func(n int) string {
		if n == lastLevel {
			return "last"
		}
		return strconv.Itoa(n)
	}
	switch {
	case first == 0 && last == lastLevel:
		return ""
	case first == last:
		return "{" + level(first) + "}"
	}
	return "{" + level(first) + " to " + level(last) + "}"
}
