// Package aggs holds the aggregate functions.
package aggs

import "github.com/freshet-sql/freshet/internal/types"

// Func is an aggregate, resolved for the types of its arguments.
type Func struct {
	Name   string
	Args   []types.Type
	Result types.Type
	// Mergeable is set if partial results can be combined, and taken out again.
	Mergeable bool
	// Ordered is set if the result depends on the order of the rows.
	Ordered bool
}
