package plan

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Span is the times from First to Last, in nanoseconds and both included.
type Span struct{ First, Last int64 }

// Always is the span of all times.
var Always = Span{vec.Dawn, vec.Never}

// KeyLookup is some values of one of an object's keys.
type KeyLookup struct {
	// Key is places in the object, and Values has a column for each.
	Key    []int
	Values *vec.Chunk
}

// Keys returns lists of columns by which to find the rows of a running query's
// result: those of its groups and partitions, and the keys of the tables that it
// shows. Few rows share a value of one, though nothing depends on that.
func Keys(n Node) [][]int {
	var keys [][]int
	columns := n.Columns()
	for _, key := range keysOf(n) {
		var places []int
		for _, id := range key {
			places = append(places, slices.IndexFunc(columns, func(c Column) bool { return c.ID == id }))
		}
		if len(places) > 0 && !slices.Contains(places, -1) {
			keys = append(keys, places)
		}
	}
	return keys
}

func keysOf(n Node) [][]expr.ColumnID {
	var keys [][]expr.ColumnID
	add := func(es []*expr.Expr) {
		key := make([]expr.ColumnID, len(es))
		for i, e := range es {
			key[i] = e.Column // 0, which no column has, if it is computed
		}
		keys = append(keys, key)
	}
	switch n := n.(type) {
	case *Scan:
		for _, key := range n.Object.Lookups() {
			ids := make([]expr.ColumnID, len(key))
			for i, k := range key {
				if at := slices.Index(n.Ordinals, k); at >= 0 {
					ids[i] = n.Cols[at].ID
				}
			}
			keys = append(keys, ids)
		}
		return keys
	case *Aggregate:
		add(Refs(bound(n.Keys)))
		return keys
	case *Project:
		keys = keysOf(n.Input)
		for _, key := range keys {
			for i, id := range key {
				if at := slices.IndexFunc(n.Bindings, func(b Binding) bool { return b.Expr.Op == expr.OpColumn && b.Expr.Column == id }); at >= 0 {
					key[i] = n.Bindings[at].ID
				}
			}
		}
		return keys
	case *TopN:
		add(n.Partition)
	case *Window:
		add(n.Partition)
	}
	for _, input := range InputsOf(n) {
		keys = append(keys, keysOf(input)...)
	}
	return keys
}
