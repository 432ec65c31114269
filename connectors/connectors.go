// Package connectors declares the roles that an outside system can play for the
// engine. Each system has a sub-package, package builtin lists them, and package
// format holds the encodings that they share. None of them is API.
package connectors

import (
	"context"

	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Clock is the engine's clock, real or manual, in nanoseconds since the Unix epoch.
type Clock interface {
	Now() int64
	// Sleep returns once Now has reached until, or with the error of ctx.
	Sleep(ctx context.Context, until int64) error
}

// Source feeds a stream.
type Source interface {
	// Run passes events to emit until there are no more, emit fails or ctx ends.
	// A chunk has all of the stream's columns, and is good during the call.
	Run(ctx context.Context, clock Clock, emit func(*vec.Chunk) error) error
}

// Table is outside data that is read whole. It is for one goroutine at a time.
type Table interface {
	// Describe returns the columns that the data has.
	Describe(ctx context.Context) ([]types.Field, error)
	// Read returns all the rows, with the given columns, which it finds by name.
	Read(ctx context.Context, columns []types.Field) (*vec.Chunk, error)
}

// Lookup is outside data that is read by key. It is safe for concurrent use.
type Lookup interface {
	// Check says whether lookups would work now.
	Check(ctx context.Context) error
	// Fetch answers each row of keys, which has no null, in one round trip. An error
	// says nothing about any key.
	Fetch(ctx context.Context, keys *vec.Chunk) ([]Answer, error)
	Close()
}

// Answer is what an outside system has for a key. The zero Answer is "no row".
type Answer struct {
	// Row has a value for each of the cache's columns, with bytes of its own.
	Row []types.Value
	// Invalid is set if the system has something that is not such a row.
	Invalid error
}

// ParseValue reads the text of a column's value, and keeps none of that text.
func ParseValue(column types.Field, text []byte) (types.Value, error) {
	err := types.CheckText(text)
	if err == nil {
		var v types.Value
		if v, err = types.Parse(nil, column.Type, text, nil); err == nil {
			return v.Clone(), nil
		}
	}
	return types.Null, InColumn(column, err)
}

// InColumn returns err with the name of the column whose value caused it.
func InColumn(column types.Field, err error) error {
	e := sqlerr.From(err)
	return sqlerr.New(e.Code, "column %q: %s", column.Name, e.Message)
}
