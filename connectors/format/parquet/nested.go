package parquet

import (
	"strings"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/jsonb"
)

// shape is what a part of the schema is in JSON.
type shape uint8

const (
	scalarShape shape = iota
	objectShape
	// wrapperShape is its one child. A list is two wrappers, of which the inner repeats.
	wrapperShape
	// entryShape is a key and a value, and repeats to make an object.
	entryShape
)

// node is a part of the schema. Its values are spread over leaves, where the two
// levels of each say how much of its path is there, and which part has repeated.
type node struct {
	name                   string
	shape                  shape
	repeated               bool
	definition, repetition int
	children               []*node
	leaves                 []int // the numbers of the file's columns below it
	scalar
}

func newNode(c *pq.Column, parent *node) *node {
	n := &node{name: c.Name(), repeated: c.Repeated(), definition: parent.definition, repetition: parent.repetition}
	if !c.Required() {
		n.definition++
	}
	if n.repeated {
		n.repetition++
	}
	if c.Leaf() {
		n.leaves, n.scalar = []int{c.Index()}, scalarOf(c.Type())
		return n
	}
	n.shape = objectShape
	for _, column := range c.Columns() {
		if child := newNode(column, n); len(child.leaves) > 0 {
			n.children, n.leaves = append(n.children, child), append(n.leaves, child.leaves...)
		}
	}
	l := c.Type().LogicalType()
	if l == nil || len(n.children) != 1 || !n.children[0].repeated {
		return n
	}
	switch inner := n.children[0]; l.Value.(type) {
	case *format.ListType:
		// Old writers leave out the inner wrapper, and give the element one of these names.
		if n.shape = wrapperShape; len(inner.children) == 1 && inner.name != "array" && !strings.HasSuffix(inner.name, "_tuple") {
			inner.shape = wrapperShape
		}
	case *format.MapType:
		if n.shape = wrapperShape; len(inner.children) == 2 {
			inner.shape = entryShape
		}
	}
	return n
}

// sqlType is an array for one list of scalars, and jsonb for all else that is nested.
func (n *node) sqlType() (t types.Type, leaf *node) {
	for leaf = n; leaf.shape == wrapperShape; {
		leaf = leaf.children[0]
	}
	switch {
	case leaf.shape != scalarShape || leaf.repetition > 1:
		return types.JSONB, nil
	case leaf.repetition == 1:
		return types.ArrayOf(leaf.typ), leaf
	}
	return leaf.typ, leaf
}

// appendJSON takes the next value of n from its leaves.
func (r *Reader) appendJSON(dst []byte, n *node) []byte {
	first, brackets := &r.leaves[n.leaves[0]], "[]"
	if n.shape == entryShape {
		brackets = "{}"
	}
	switch {
	case first.peek().DefinitionLevel() < n.definition:
		for _, leaf := range n.leaves {
			r.leaves[leaf].take()
		}
		if n.repeated {
			return append(dst, brackets...)
		}
		return append(dst, "null"...)
	case !n.repeated:
		return r.appendPresent(dst, n)
	}
	dst = r.appendPresent(append(dst, brackets[0]), n)
	for first.more() && first.peek().RepetitionLevel() == n.repetition {
		dst = r.appendPresent(append(dst, ','), n)
	}
	return append(dst, brackets[1])
}

func (r *Reader) appendPresent(dst []byte, n *node) []byte {
	switch n.shape {
	case scalarShape:
		return types.AppendJSON(dst, n.typ, must(n.read(r.buf, r.leaves[n.leaves[0]].take())), nil)
	case wrapperShape:
		return r.appendJSON(dst, n.children[0])
	case entryShape:
		key := r.appendJSON(nil, n.children[0])
		if key[0] != '"' {
			key = jsonb.AppendString(nil, key)
		}
		return r.appendJSON(append(append(dst, key...), ':'), n.children[1])
	}
	for i, child := range n.children {
		dst = jsonb.AppendString(append(dst, "{,"[min(i, 1)]), []byte(child.name))
		dst = r.appendJSON(append(dst, ':'), child)
	}
	return append(dst, '}')
}
