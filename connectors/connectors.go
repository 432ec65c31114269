// Package connectors declares the roles that an outside system can play for the
// engine. Each system has a sub-package, package builtin lists them, and package
// format holds the encodings that they share. None of them is API.
package connectors

import (
	"context"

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
