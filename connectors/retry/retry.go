// Package retry spaces out the attempts to reach a system that is failing. It
// follows the wall clock, since a system comes back whatever the engine's clock
// does. It is not API.
package retry

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"
)

const first, longest = 50 * time.Millisecond, 2 * time.Second

// Backoff is a pause that doubles with each failure. Its zero value starts afresh.
type Backoff struct{ pause time.Duration }

// Wait pauses, or returns the error of ctx. It takes up to a quarter off at random,
// so that those who failed together do not come back together.
func (b *Backoff) Wait(ctx context.Context) error {
	b.pause = min(max(2*b.pause, first), longest)
	select {
	case <-time.After(b.pause - rand.N(b.pause/4)):
	case <-ctx.Done():
	}
	return ctx.Err()
}

// NotBefore returns err with the time that its system has asked to be left alone for.
func NotBefore(err error, pause time.Duration) error { return asked{err, min(pause, longestAsked)} }

const longestAsked = 10 * time.Minute

type asked struct {
	error
	pause time.Duration
}

func (a asked) Unwrap() error { return a.error }

// After is Wait after a failure, for which it first pauses as NotBefore has said.
func (b *Backoff) After(ctx context.Context, failure error) error {
	if a, ok := errors.AsType[asked](failure); ok {
		select {
		case <-time.After(a.pause):
		case <-ctx.Done():
		}
	}
	return b.Wait(ctx)
}
