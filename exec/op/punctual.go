package op

import "github.com/freshet-sql/freshet/internal/vec"

// Punctual is the rest of Timed for an operator that has a Due, takes any stretch
// of time in one round, and has finished once its inputs have closed.
type Punctual struct{}

// Horizon implements Timed.
func (Punctual) Horizon(int64) int64 { return vec.Never }

// Pending implements Timed.
func (Punctual) Pending() (int64, bool) { return 0, false }
